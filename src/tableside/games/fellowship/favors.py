"""The Move Talk Sense, and the favors that heroes owe because of it.

A hero rolls Talk Sense to persuade someone. Unless the roll is 10+, the listener wants a favor in return, which stays
listed until it is settled.
"""

from collections.abc import Sequence

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.private_text import audience_of
from tableside.engine.rolls import Outcome
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import sentence
from tableside.games.fellowship.characters import Target
from tableside.games.fellowship.content_types import Stat
from tableside.games.fellowship.move_wording import MISS, WEAK, wording_of
from tableside.games.fellowship.rolling import AttemptStep, read_attempt, read_hero, record_move
from tableside.games.fellowship.state import Campaign, Favor
from tableside.games.fellowship.targets import read_listener, who_answers_for

# The stat that each approach rolls, in the order of the Move's choices.
APPROACHES: dict[str, Stat] = {"plan": "insightful", "feeling": "charming", "lie": "charming"}


def _add_favor(play: Play[Campaign], hero: str, to: Target, name: str, promise: str = "") -> None:
    """Record and log that the hero with the id `hero` owes `to` the favor that `name` describes.

    `promise` is what the creditor will do once it is settled.
    """
    world = play.world
    world.favors.append(Favor(id=world.new_id("v"), debtor=hero, to=to, name=name, promise=promise))
    play.say(f"{world.hero(hero).name} owes {world.name_of(to)} a favor. {sentence(name)}")


class ListenerReply(Step[Campaign], tag="fellowship.reluctant"):
    """Asks, after a missed Talk Sense, whether the listener demands a costly favor first or cannot help."""

    hero: str
    listener: Target
    want: str

    def ask(self, world: Campaign) -> Ask:
        """Ask the listener's player if the listener is a hero, or else the GM. There is no default answer."""
        title = f"What does {world.name_of(self.listener)} say to {world.hero(self.hero).name}?"
        return Ask(title=title, text=self.want, who=who_answers_for(world, self.listener), rule="Talk Sense")

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read the listener's reply, and either record the favor that they want first or log why they cannot help."""
        replies = {"favor": "They want a costly, hard or demeaning favor first", "cannot": "They cannot help"}
        hero, listener = form.world.hero(self.hero), form.world.name_of(self.listener)
        if form.choose("reply", "Their reply", replies) == "cannot":
            why = form.sentence("why", "Why can’t they help?")
            form.will(f"{hero.name} gets no help from {listener}, and owes nothing")
            form.done().say(f"{listener} cannot help: {sentence(why)}")
        else:
            favor = form.sentence("favor", "What favor do they want?")
            form.will(f"{hero.name} owes {listener} this favor, and gets their help once it is done")
            _add_favor(form.done(), self.hero, self.listener, favor, self.want)
        return []


@action("Talk Sense", group="Moves", rule="Talk Sense", icon="speech", keywords="persuade convince")
def talk_sense(form: Form[Campaign]) -> Steps:
    """Persuade someone who is willing to listen. Say what you want them to do, and why they should."""
    hero = read_hero(form)
    listener = read_listener(form, hero, "Who do you talk to?")
    want = form.sentence("want", "What you want, and why")
    wording = wording_of(form.library, "Talk Sense")
    approach = form.pick(
        "approach",
        "Your approach",
        APPROACHES,
        called=dict(zip(APPROACHES, wording.choices, strict=True)).__getitem__,
        note=lambda key: form.world.stat_names()[APPROACHES[key]],
    )
    attempt = read_attempt(
        form, hero, "Talk Sense", f"Talk Sense: {listener.name}", APPROACHES[approach], wording.results, target=listener
    )
    play = form.done()
    record_move(play, attempt)
    play.say(f"{hero.name} makes a request of {listener.name}: {sentence(want)}")
    return TalkSenseRoll(attempt, listener, want).run(play)


class TalkSenseRoll(AttemptStep, tag="fellowship.talk_sense_roll"):
    """Rolls Talk Sense. On 7–9 the hero owes a favor, and on a miss the listener is asked for their reply."""

    listener: Target
    want: str

    def verdicts(self, world: Campaign) -> Sequence[str]:
        """Return the table's words for a 10+, a 7–9 and a miss on Talk Sense."""
        return wording_of(world.library, "Talk Sense").results

    def resolve(self, play: Play[Campaign], outcome: Outcome) -> Steps:
        """Record and log a favor on 7–9, or return the step that asks for the listener's reply on a miss.

        A 10+ changes nothing.
        """
        if outcome.band == WEAK:
            _add_favor(play, self.attempt.hero, self.listener, f"In return for: {self.want}")
        return [ListenerReply(self.attempt.hero, self.listener, self.want)] if outcome.band == MISS else []


def known_favors(context: SeatContext[Campaign]) -> list[Favor]:
    """Return the favors that the seat may see.

    A favor agreed in a private scene is visible only to those who were there. So is any favor whose debtor is in a
    private scene now.
    """
    world = context.world
    visible_characters = (favor for favor in world.favors if world.is_visible_from_here(world.character(favor.debtor)))
    return [favor for favor in visible_characters if audience_of(world, favor.name).includes(context.seat)]


def is_creditor(seat: Seat, world: Campaign, favor: Favor) -> bool:
    """Whether the seat may call in the favor: it is the GM, or plays the character who is owed."""
    creditor = world.find(favor.to.id)
    return seat.gm or (creditor is not None and world.plays(seat, creditor))


def _read_favor(form: Form[Campaign], favors: list[Favor], none: str) -> Favor:
    """Ask which favor, and limit the action's log entry to the seats that know of it.

    `none` is the refusal to show if there are no favors to choose from.
    """
    world = form.world
    favor = form.pick(
        "favor",
        "Favor",
        favors,
        note=lambda one: f"{world.hero(one.debtor).name} owes {world.name_of(one.to)}",
        none=none,
    )
    form.readers = form.context.within_scene(audience_of(world, favor.name))
    return favor


@action("Call in a favor", group="The world", rule="Talk Sense", icon="handshake")
def call_favor(form: Form[Campaign]) -> None:
    """Say what a hero must do to repay a favor. You can ask at any time, even before doing your own part."""
    # Records and logs what the creditor demands. The favor stays owed until `settle_favor`.
    owed = [one for one in known_favors(form.context) if is_creditor(form.seat, form.world, one)]
    favor = _read_favor(form, owed, "Nobody owes you a favor.")
    demand = form.sentence("demand", "What must they do?")
    play = form.save("Call it in")
    favor.demand = demand
    play.say(
        f"{play.world.name_of(favor.to)} calls in {play.world.hero(favor.debtor).name}’s favor: {sentence(demand)}"
    )


@action("Settle a favor", group="The world", rule="Talk Sense", icon="handshake")
def settle_favor(form: Form[Campaign]) -> None:
    """Repay a favor that you owe, by doing what was asked or by giving something Precious."""
    # Removes the favor, and spends a Use of the gift if there is one. If the creditor made a promise, it is logged.
    world = form.world
    owed = [one for one in known_favors(form.context) if form.plays(world.hero(one.debtor))]
    favor = _read_favor(form, owed, "You owe no favor.")
    hero, creditor = world.hero(favor.debtor), world.name_of(favor.to)
    gift = form.maybe(
        "gift",
        "How do you repay it?",
        hero.usable("Precious"),
        nothing="I have done what was asked",
        called=lambda item: f"Give 1 Use of {item.name}",
    )
    play = form.done()
    world.favors.remove(favor)
    if gift:
        gift.uses -= 1
    play.say(f"{hero.name} settles their favor to {creditor}{f', with {gift.name}' if gift else ''}.")
    if favor.promise:
        play.say(f"Now {creditor} does as they were asked: {sentence(favor.promise)}")
