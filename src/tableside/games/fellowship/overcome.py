"""The Move Overcome, and the threats that call for it.

A hero rolls Overcome to stop harm that is aimed at them or at an ally. On 7–9 they either pay a price or settle for a
temporary solution, which the GM can bring back later as a new threat.
"""

from collections.abc import Sequence

from msgspec import Struct

from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod, Outcome
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import listed, sentence
from tableside.games.fellowship.characters import Hero
from tableside.games.fellowship.move_wording import MISS, WEAK, wording_of
from tableside.games.fellowship.prices import helpers_of, read_payer, read_price, warn_of_take_out
from tableside.games.fellowship.rolling import AttemptStep, read_attempt, read_hero, read_stat, record_move
from tableside.games.fellowship.state import Campaign, TemporarySolution
from tableside.games.fellowship.trouble import KINDS, Trouble, goes_wrong, read_trouble
from tableside.kit.form_defaults import only_choice
from tableside.kit.homebrew.roll_forms import modifiers_in_words


class Danger(Struct):
    """Harm that is about to reach a hero. `target` is the hero's id, and `text` describes the harm."""

    target: str
    text: str
    # The consequence of a miss, if the GM set one in advance.
    trouble: Trouble | None = None
    # The GM's modifiers to the Overcome roll.
    mods: list[Mod] = []

    def land(self, play: Play[Campaign]) -> Steps:
        """Apply the consequence that the GM set, or else ask the GM for one. Returns the steps that follow."""
        hero = play.world.hero(self.target)
        return self.trouble.apply_consequence(play, hero) if self.trouble else goes_wrong(hero)


def _overcome(form: Form[Campaign], hero: Hero, danger: Danger) -> Steps:
    """Read the rest of the form for Overcome, finish it and roll at once. Returns the steps that follow the roll.

    `hero` is the one who rolls, who may be stepping in for the danger's target.
    """
    results = wording_of(form.library, "Overcome").results
    attempt = read_attempt(form, hero, "Overcome", "Overcome", read_stat(form, hero), results, danger.mods)
    target = form.world.hero(danger.target)
    whose = "" if target is hero else f" to {target.name}"
    form.will(
        f"{hero.name} rolls {attempt.roll.mods[0].reason}{modifiers_in_words(danger.mods)} to stop the harm{whose}"
    )
    warn_of_take_out(form, target)
    play = form.done()
    record_move(play, attempt)
    if danger.target != hero.id:
        play.say(f"{hero.name} steps in for {play.world.hero(danger.target).name}.")
    return OvercomeRoll(attempt, danger).run(play)


class OvercomeRoll(AttemptStep, tag="fellowship.overcome_roll"):
    """Rolls Overcome. On 10+ the harm is stopped, on 7–9 the hero has a choice to make, and on a miss it happens."""

    danger: Danger

    def verdicts(self, world: Campaign) -> Sequence[str]:
        """Return the table's words for a 10+, a 7–9 and a miss on Overcome."""
        return wording_of(world.library, "Overcome").results

    def resolve(self, play: Play[Campaign], outcome: Outcome) -> Steps:
        """On 7–9, return the step that asks the roller to pay a price or settle. A 10+ needs no steps.

        On a miss, the harm lands on the danger's target, who may not be the roller.
        """
        hero = play.world.hero(self.attempt.hero)
        if outcome.band == WEAK:
            return [
                PriceOrTemporarySolution(hero.id, self.danger.text, helpers_of(play.world, hero, self.attempt.partners))
            ]
        return self.danger.land(play) if outcome.band == MISS else []


class PriceOrTemporarySolution(Step[Campaign], tag="fellowship.overcame"):
    """Asks a hero who rolled 7–9 on Overcome whether they pay a price or settle for a temporary solution."""

    hero: str
    danger: str
    """The description of the harm."""
    helpers: list[str]
    """The ids of the partners who may pay the price in the hero's place."""

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who rolled. The helpers are not included."""
        return [self.hero]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, and let any helper who is in play pay instead. Return None if the hero has died.

        The default is the temporary solution.
        """
        hero = world.hero(self.hero)
        if hero.status == "dead":
            return None
        return Ask(
            title=f"{hero.name}: pay a price, or settle for a temporary solution?",
            text=self.danger,
            who=[hero.id],
            others=[one.id for one in world.active() if one.id in self.helpers],
            default={"choice": "temporary"},
            rule="Overcome",
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Take a price from the hero or a helper, or record a temporary solution that the GM can bring back.

        Only someone who plays the hero can choose the temporary solution.
        """
        hero = form.world.hero(self.hero)
        choices = {"price": "Pay a price"} | (
            {"temporary": "Settle for a temporary solution"} if form.plays(hero) else {}
        )
        if form.choose("choice", "Your choice", choices) == "price":
            form.will("The harm is stopped")
            pay = read_price(form, read_payer(form, hero, self.helpers))
            play = form.done()
            play.say("The harm is stopped, at a price.")
            pay(play)
            return []
        text = form.sentence("solution", "What danger do you hold off for now?", self.danger or "The danger")
        form.will(f"{hero.name} pays nothing, and the GM can bring the danger back later")
        play = form.done()
        play.world.stopgaps.append(TemporarySolution(play.world.new_id("t"), text, hero.id))
        play.say(f"{hero.name} holds off the danger for now: {sentence(text)}")
        return []


class Threat(Step[Campaign], tag="fellowship.threat"):
    """Asks a threatened hero to Overcome the danger or let it happen. Another hero may roll in their place."""

    danger: Danger

    def involves(self) -> Sequence[str]:
        """Return the id of the threatened hero, and not those of the heroes who could step in."""
        return [self.danger.target]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the threatened hero, and let any hero in play step in. Return None if the target is no longer in play.

        There is no default answer for a hero with every stat marked, because a miss could take them out.
        """
        hero = world.hero(self.danger.target)
        if hero.status != "active":
            return None
        others, trouble = [one.id for one in world.active()], self.danger.trouble
        return Ask(
            title=f"A threat to {hero.name}",
            text=f"{self.danger.text}{f' On a miss: {trouble.in_words(world)}.' if trouble else ''}",
            who=[hero.id],
            others=others,
            default={} if hero.unmarked else None,
            rule="Overcome",
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Roll Overcome for the target or for a hero who steps in. The target may instead let the harm land."""
        target = form.world.hero(self.danger.target)
        # The target may have moved to another scene since the threat was posed.
        heroes = [target, *(one for one in form.world.active() if one is not target)]
        hero = form.actor(heroes, default=target, why_not=lambda one: None if one is target else form.why_held(one))
        if (
            hero is target
            and form.choose("answer", "What do you do?", {"overcome": "Overcome it", "take": "Let it happen"}) == "take"
        ):
            form.will(f"{hero.name} does not roll, and the harm happens")
            warn_of_take_out(form, hero)
            play = form.done()
            play.say(f"{hero.name} lets it happen.")
            return self.danger.land(play)
        return _overcome(form, hero, self.danger)


@action("Overcome", group="Moves", rule="Overcome", icon="mountain")
def overcome(form: Form[Campaign]) -> Steps:
    """Stop harm that is about to hit you or a friend. Roll whichever stat fits. It never costs Ammo."""
    # This is for a danger that the player describes. One that the GM has posed is answered through `Threat`.
    hero = read_hero(form)
    ally = form.pick("protect", "Who is in danger?", form.world.active(), default=hero)
    if any(waiting.danger.target == ally.id for waiting in form.context.waiting(Threat)):
        form.problem("protect", f"A threat to {ally.name} is waiting. Answer that question to Overcome it.")
    return _overcome(form, hero, Danger(ally.id, form.sentence("harm", "What is the danger?", required=False)))


@action("Pose a threat", group="Danger", who="gm", rule="Overcome", icon="triangle-alert")
def threat(form: Form[Campaign]) -> None:
    """Describe a danger to some heroes. Each rolls Overcome, unless a friend steps in for them. If you choose now what
    a miss does, the game does not have to wait for you.
    """
    # Starts a separate question for each target. A temporary solution that the threat brings back is removed.
    world = form.world
    if not world.active():
        form.refuse("No hero is in play.")
    back = form.maybe("stopgap", "Earlier danger that returns", world.stopgaps, nothing="None: this is a new threat")
    heroes = form.picks(
        "targets",
        "To",
        world.active(),
        why_not=lambda hero: why_behind(world, hero),
        least=1,
        default=[one for one in world.active() if back and one.id == back.hero] or only_choice(form, world.active()),
    )
    text = sentence(form.sentence("threat", "The threat", back.name if back else ""))
    kind = form.optional("kind", "On a miss", KINDS, "Ask me after the roll", "damage")
    trouble = read_trouble(form, heroes[0] if len(heroes) == 1 else None, kind) if kind else None
    mods = read_modifier(form)
    play = form.done()
    world.stopgaps = [one for one in world.stopgaps if one is not back]
    play.say(
        f"{'An earlier danger returns. ' if back else ''}A threat to "
        f"{listed(hero.name for hero in heroes)}{modifiers_in_words(mods)}: {text}"
    )
    for hero in heroes:
        play.start("Overcome", [Threat(Danger(hero.id, text, trouble, mods))])


@action("Dismiss a danger", who="gm", rule="Overcome")
def drop_stopgap(form: Form[Campaign]) -> None:
    """Remove a danger that a hero held off with a temporary solution. It will not come back."""
    stopgap = form.pick("stopgap", "Danger", form.world.stopgaps, none="There is no temporary solution.")
    form.done().say(f"This danger is over for good: {sentence(stopgap.name)}")
    form.world.stopgaps.remove(stopgap)
