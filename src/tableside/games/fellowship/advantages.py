"""Advantages: gaining, claiming and losing them.

An Advantage is a named edge over one target, such as "the high ground". A hero needs one to make the Move Finish Them.
A player may simply claim one, but a claim against an enemy who outclasses the heroes needs the GM's approval.
"""

from collections.abc import Sequence
from typing import Literal

from tableside.engine.actions import action
from tableside.engine.errors import Refusal
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import sentence
from tableside.games.fellowship.characters import Answer, Hero, Outsider, Target
from tableside.games.fellowship.rolling import read_hero
from tableside.games.fellowship.state import Advantage, Campaign
from tableside.games.fellowship.targets import read_target
from tableside.games.fellowship.trouble import KINDS, read_trouble
from tableside.render.markdown import to_html
from tableside.render.markup import PLAIN
from tableside.render.posts import post_text

MOST_CLAIMS = 20
MARKED_BY_HELPING = "The stat becomes marked, so your Companion cannot use it again until it is healed."


def outclasses(world: Campaign, target: Target) -> bool:
    """Whether the target is an NPC who is marked as outclassing the heroes."""
    found = world.find(target.id)
    return isinstance(found, Outsider) and found.outclasses


def plain_text(markdown: str) -> str:
    """Convert Markdown to plain text, leaving out spoilers. Returns the Markdown itself if no text would be left."""
    return post_text(to_html(markdown), PLAIN, with_spoilers=False) or markdown


def gain_advantage(play: Play[Campaign], advantage: Advantage) -> Advantage:
    """Give the Advantage an id, add it to the scene, log it and return it. The GM's approval is not asked for.

    If its holder or the running action is still in the previous scene, the Advantage ends with that scene. Raises
    `Refusal` if it is a claimed Advantage and its holder already has `MOST_CLAIMS` of those.
    """
    held = [one for one in play.world.advantages if one.holder == advantage.holder and one.source == "claimed"]
    if advantage.source == "claimed" and len(held) >= MOST_CLAIMS:
        limit = f"A hero can hold at most {MOST_CLAIMS} claimed Advantages. Use one, or remove one."
        raise Refusal(limit, rule="Limits")
    advantage.id = play.world.new_id("a")
    advantage.lapsed = "scene" in play.action.outlived or play.world.hero(advantage.holder).behind is not None
    play.world.advantages.append(advantage)
    whose = "Every hero" if advantage.is_busy else play.world.hero(advantage.holder).name
    play.say(f"{whose} has an Advantage over {play.world.name_of(advantage.over)}: {sentence(advantage.name)}")
    return advantage


def lose_advantages(play: Play[Campaign], lost: list[Advantage]) -> None:
    """Remove the Advantages from the scene, and log each one."""
    for advantage in lost:
        play.world.advantages.remove(advantage)
        play.say(f"The Advantage over {play.world.name_of(advantage.over)} is lost: {sentence(advantage.name)}")


class ApproveAdvantage(Step[Campaign], tag="fellowship.claim"):
    """Asks the GM to approve an Advantage that a hero claims over an enemy who outclasses the heroes."""

    advantage: Advantage
    used_answer: Answer | None = None
    """The answer from Look Closely or Speak Softly that the hero used up to make the claim, if any."""

    def on_cancel(self, play: Play[Campaign]) -> None:
        """Give the hero back the answer that they used up, unless its scene has ended."""
        hero = play.world.find(self.advantage.holder)
        if self.used_answer and isinstance(hero, Hero) and "scene" not in play.action.outlived:
            hero.answers.append(self.used_answer)
            play.say(f"{hero.name} can still use that answer.")

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who claims the Advantage. Its target is not included."""
        return [self.advantage.holder]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the GM, or return None if the target no longer outclasses the heroes."""
        hero, over = world.hero(self.advantage.holder), self.advantage.over
        if not outclasses(world, over):
            return None
        title = f"Does {hero.name} have an Advantage over {world.name_of(over)}?"
        return Ask(title=title, text=self.advantage.name, rule="Advantage")

    def run(self, play: Play[Campaign]) -> Steps:
        """Grant the Advantage without asking, because it no longer needs approval."""
        gain_advantage(play, self.advantage)
        return []

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read the GM's yes or no. A yes grants the Advantage as an earned one, and a no is only logged."""
        agrees = form.choose("agree", "Allow the Advantage?", {"yes": "Yes", "no": "No"}) == "yes"
        holder, over = form.world.hero(self.advantage.holder), form.world.name_of(self.advantage.over)
        form.will(f"{holder.name} gains {'this' if agrees else 'no'} Advantage over {over}")
        play = form.done()
        if agrees:
            self.advantage.source = "earned"
            gain_advantage(play, self.advantage)
        else:
            play.say(f"The GM does not allow that Advantage over {play.world.name_of(self.advantage.over)}.")
        return []


@action("Claim an Advantage", group="Advantages", rule="Advantage", icon="trending-up")
def advantage(form: Form[Campaign]) -> Steps:
    """Say what gives you an edge over someone, such as higher ground or something that you learned. You need an
    Advantage to Finish Them. The GM can reject it.
    """
    # An answer from Look Closely or Speak Softly that becomes the Advantage is used up. A player's claim over an enemy
    # who outclasses the heroes waits for the GM's approval, and any other is granted at once.
    hero = read_hero(form)
    # The "answer" field is read below, but we need it now: its subject is the default target.
    about = next((one.about for one in hero.answers if one.name == form.args.get("answer")), None)
    is_a_friend = about and any(one.id == about.id for one in form.world.friends_of(hero))
    target = read_target(form, hero, "Advantage over", default=None if is_a_friend else about)
    answer = form.maybe(
        "answer",
        "Use an answer that you got",
        hero.answers,
        nothing="No, I will describe it",
        called=lambda one: plain_text(one.name),
        note=lambda one: one.question,
    )
    source: Literal["claimed", "earned"] = "earned" if answer or form.seat.gm else "claimed"
    name = (
        plain_text(answer.name)
        if answer
        else form.sentence("name", "What is your Advantage?", help="For example: I am behind them")
    )
    claimed = Advantage(name=name, over=target, holder=hero.id, source=source)
    needs_yes = outclasses(form.world, target) and not form.seat.gm
    if needs_yes:
        form.note(f"{target.name} outclasses you, so the GM must approve this Advantage.")
    form.button = "Claim it"
    play = form.done()
    hero.answers = [one for one in hero.answers if one is not answer]
    if needs_yes:
        play.say(f"{hero.name} claims an Advantage over {target.name}: {sentence(claimed.name)}")
        return [ApproveAdvantage(claimed, answer)]
    gain_advantage(play, claimed)
    return []


@action("Bound in Service", group="Advantages", rule="Bound in Service", icon="users")
def bound_in_service(form: Form[Campaign]) -> None:
    """Ask a Companion for help. Mark one of their stats, and gain an Advantage that comes from it."""
    hero = read_hero(form)
    companion = read_companion(form, hero)
    stat = form.pick("trait", f"Which of {companion.name}’s stats helps you?", companion.unmarked)
    form.layout.help(MARKED_BY_HELPING)
    target = read_target(form, hero, "Advantage over")
    name = form.sentence(
        "name",
        "What is your Advantage?",
        f"{companion.name}: {stat.name}",
        help="An Advantage is an edge over someone. You need one to Finish Them.",
    )
    form.cost(f"{companion.name} marks {stat.name}")
    play = form.done()
    stat.marked = True
    play.pay(f"{companion.name} marks {stat.name}.")
    gain_advantage(play, Advantage(name=name, over=target, holder=hero.id, source="earned"))


def why_cannot_serve(companion: Outsider) -> str | None:
    """Return why the Companion cannot mark a stat to help a hero, or None.

    They cannot if all their stats are marked, or if the GM hides their stats. No Bond with the hero is needed.
    """
    if companion.visibility != "shown":
        return f"The GM keeps {companion.name}’s stats hidden."
    return None if companion.unmarked else f"{companion.name} cannot help, because all their stats are marked."


def read_companion(form: Form[Campaign], hero: Hero) -> Outsider:
    """Ask which Companion in this scene helps the hero. Those with whom the hero has the most Bonds come first.

    No Bond is needed, but one whom `why_cannot_serve` refuses cannot be picked. Refuses if no Companion is here.
    """
    companions = sorted(form.world.companions(), key=lambda one: -len(hero.bonds_with(one)))
    return form.pick(
        "companion",
        "Companion",
        companions,
        why_not=why_cannot_serve,
        none="No Companion is here. Forge a Bond with an NPC to gain one.",
    )


@action("Remove an Advantage", rule="Advantage", upkeep=True)
def drop_advantage(form: Form[Campaign]) -> None:
    """The GM can remove any Advantage. A player can give up their own."""
    mine = [one for one in form.world.advantages if form.plays(form.world.hero(one.holder))]
    dropped = form.pick(
        "advantage",
        "Advantage",
        mine,
        why_not=lambda one: (
            "Only the GM can end this one, because the enemy then retaliates."
            if one.source == "briefly_busy" and not form.seat.gm
            else None
        ),
        none="You have no Advantage.",
    )
    lose_advantages(form.done(), [dropped])


@action("End a distraction", group="Danger", who="gm", rule="Moves", icon="hourglass")
def call_time(form: Form[Campaign]) -> Steps:
    """After a 7–9 on Keep Them Busy, say when time runs out. The Advantage ends, and the enemy retaliates."""
    # Removes an Advantage from a 7–9 on Keep Them Busy, and gives its holder the consequence that the GM chooses.
    brief = [one for one in form.world.advantages if one.source == "briefly_busy"]
    ending = form.pick(
        "advantage",
        "Distraction",
        brief,
        note=lambda one: form.world.name_of(one.over),
        none="Nobody is being kept busy after a 7–9.",
    )
    hero = form.world.hero(ending.holder)
    trouble = read_trouble(form, hero, form.choose("kind", f"What happens to {hero.name}?", KINDS, "damage"))
    play = form.done()
    lose_advantages(play, [ending])
    play.say(f"Time is up. {play.world.name_of(ending.over)} retaliates against {hero.name}.")
    return trouble.apply_consequence(play, hero)
