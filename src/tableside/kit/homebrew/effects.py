"""Bringing about what a move or a trait says: its effects on each party, and any choice that it leaves."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from msgspec import Struct, structs

from tableside.engine import limits
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome, Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import fold, listed, sentence
from tableside.engine.world import id_of
from tableside.kit.game import kit_game
from tableside.kit.homebrew import changes
from tableside.kit.homebrew.amounts import LARGEST, MOST, extent, settled
from tableside.kit.homebrew.effect_types import CORE_EFFECTS, Choice, Consequence, CoreEffects, Effects, Result
from tableside.kit.homebrew.holders import AnyHolderWorld, Clock, Gauge, Holder
from tableside.kit.homebrew.trait_types import OwnCounter, Trait
from tableside.kit.homebrew.wording import consequence_in_words


class Parties(Struct):
    """Whom some effects can fall on, by id, and the name of the move or trait that they come from."""

    you: str
    target: str | None = None
    targets: list[str] = []
    source: str = ""

    def each(self, world: AnyHolderWorld, what: Consequence) -> Iterator[tuple[Holder, Holder | None, Effects]]:
        """Each who is still here and whom a consequence touches, with the other party and their effects."""
        you, target = world.find(self.you), world.find(self.target)
        targets = [one for one in map(world.find, self.targets) if one]
        # Those who are down count too, but not those who are gone for good.
        heroes = [one for one in world.heroes() if world.lost_in(one) is None] if what.party else []
        groups = (([you], what.you), ([target], what.target), (targets, what.targets), (heroes, what.party))
        for group, effects in groups:
            for at, one in enumerate(filter(None, group) if effects else ()):
                # A clock moves once, however many are touched.
                own = {name: by for name, by in effects.change.items() if not (at and world.gauge(None, name))}
                other = you if one is not you else target or next(iter(targets), None)
                yield one, other, structs.replace(effects, change=own)


def _settled_for(world: AnyHolderWorld, parties: Parties, whom: Holder, effects: Effects) -> Effects:
    """Effects whose every amount is a number or plain dice. `@target` is whoever they fall on, unless that is you."""
    you = world.find(parties.you) or whom
    look_up = world.look_up(you, world.find(parties.target) if whom is you else whom)

    def settle(name: str, amount: int | str) -> int | str:
        number, dice = settled(amount, look_up, LARGEST)
        return dice or _within_bounds(world, name, number)

    return effects.with_amounts(settle)


def _within_bounds(world: AnyHolderWorld, name: str, number: int) -> int:
    if name in CORE_EFFECTS:
        return max(0, min(world.most_at_once, number))
    most = MOST if name == "next" else LARGEST
    return max(-most, min(most, number))


def worst_harm(world: AnyHolderWorld, parties: Parties, what: Consequence) -> dict[str, int]:
    """The most harm that a consequence can do to each whom it touches, by id."""
    harm: dict[str, int] = {}
    for whom, _, effects in parties.each(world, what):
        amount = _settled_for(world, parties, whom, effects).harm
        harm[whom.id] = harm.get(whom.id, 0) + max(0, *extent(amount))
    return harm


class Affect(Step[Any], tag="own.affect"):
    """Rolls the dice in some effects, one amount at a time, and then applies them to one character."""

    parties: Parties
    whom: str
    other: str | None
    effects: Effects

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        return [self.whom]

    def run(self, play: Play[Any]) -> Steps:
        whom, rolled = play.world.find(self.whom), list[Outcome]()
        if whom is None:
            return []

        def roll_first(name: str, amount: int | str) -> int | str:
            if isinstance(amount, int) or rolled:
                return amount
            by = self.parties.you if play.world.find(self.parties.you) else None
            label = f"{self.parties.source or play.action.title}: {name} for {whom.name}"
            rolled.append(play.roll(Roll(label=label, dice=amount, by=by)))
            return _within_bounds(play.world, name, rolled[0].total)

        effects = self.effects.with_amounts(roll_first)
        return [structs.replace(self, effects=effects)] if rolled else self.apply(play, whom)

    def has_dice(self) -> bool:
        """Whether anything is still to be rolled."""
        return any(isinstance(amount, str) for amount in self.effects.amounts())

    def apply(self, play: Play[Any], whom: Holder) -> Steps:
        """Apply effects that hold no dice."""
        effects, source = self.effects, (self.parties.source or play.action.title)[: limits.NAME]
        amounts = {name: getattr(effects, name) for name in CORE_EFFECTS}
        core, other = CoreEffects(source=source, **amounts), play.world.find(self.other)
        game = kit_game(play.sitting.game)
        steps = game.apply(play, whom, core, other) if any(amounts.values()) else []
        for name, by in effects.change.items():
            if whom.id == self.parties.you and _is_for_heroes_alone(play, whom, name):
                continue
            if gauge := changes.gauge_for(play, whom, name):
                change_gauge(play, whom, gauge, int(by))
            elif not game.change_score(play, whom, name, int(by)):
                play.say(f"{name} is no longer in this table’s content, so nothing is counted.", secret=True)
        for name in effects.take:
            changes.lose_trait(play, whom, name)
        for name in effects.give:
            _give(play, whom, name)
        if effects.next:
            changes.carry_forward(play, whom, int(effects.next), source)
        return steps


def _is_for_heroes_alone(play: Play[Any], whom: Holder, name: str) -> bool:
    """Whether a counter is every hero's and not theirs, as when a foe's miss would earn experience."""
    counter = play.library.find(OwnCounter, name)
    return bool(counter and counter.heroes and not whom.hero and play.world.gauge(whom, name) is None)


def _give(play: Play[Any], whom: Holder, name: str) -> None:
    trait = play.library.find(Trait, name)
    if trait is None:
        play.say(f"{name} is no longer in this table’s content, so it is only a name.", secret=True)
    if trait and (reason := changes.why_not_gained(whom, trait)):
        play.note(whom, reason)
    else:
        changes.gain_trait(play, whom, trait or Trait(name=name))


def befall(play: Play[Any], parties: Parties, what: Consequence) -> Steps:
    """Say a consequence's words, apply its effects, and give the steps that follow."""
    if what.text:
        play.say(sentence(what.text))
    world, steps = play.world, list[Step[Any]]()
    # All are settled first, so that no amount sees what another has done.
    affected = [
        (whom, effects, Affect(parties, whom.id, id_of(other), _settled_for(world, parties, whom, effects)))
        for whom, other, effects in parties.each(world, what)
    ]
    for whom, written, step in affected:
        if written.harm and not step.effects.harm:
            play.say(f"{whom.name} takes no harm.", secret=whom.is_hidden)
        steps += [step] if step.has_dice() else step.apply(play, whom)
    return steps


def bring_about(play: Play[Any], parties: Parties, result: Result) -> Steps:
    """Like `befall`, for a result, which may leave a choice."""
    choosing = [MoveChoice(parties.you, parties.target, result, parties.targets, parties.source)]
    return [*befall(play, parties, result), *(choosing if result.choices else [])]


class BringAbout(Step[Any], tag="own.bring_about"):
    """Brings about a result that was not rolled for."""

    parties: Parties
    result: Result
    # Its words are for the GM alone. What it does is seen as ever.
    is_secret: bool = False

    def involves(self) -> Sequence[str]:
        return list(filter(None, [self.parties.you]))

    def run(self, play: Play[Any]) -> Steps:
        if self.is_secret:
            play.say(self.result.text, secret=True)
            return befall(play, self.parties, structs.replace(self.result, text=""))
        return bring_about(play, self.parties, self.result)


def warn_of_harm(form: Form[Any], harm: dict[str, int]) -> None:
    """Say so, for each whom some harm, given by their id, could put out of play."""
    for whom, amount in ((form.world.character(id), amount) for id, amount in harm.items()):
        if form.knows_numbers(whom) and (warning := kit_game(form.sitting.game).foresee(form.world, whom, amount)):
            form.warn(warning)


def going_out(world: AnyHolderWorld, parties: Parties, possible: Sequence[Consequence]) -> Iterator[tuple[Holder, str]]:
    """Each whom any of some consequences could put out by a trait, with its name.

    It can be given outright, or by a counter or a stat that runs out.
    """
    library = world.library
    touched = (one for what in possible for one in parties.each(world, what)) if library.once(_has_outs) else ()
    for whom, _, effects in touched:
        effects = _settled_for(world, parties, whom, effects)
        following = [effects, *world.set_off_by_harm(whom, extent(effects.harm)[1])]
        for name, by in effects.change.items():
            if (gauge := world.gauge(whom, name)) and not gauge.counter.secret:
                ends = {gauge.counter.bounded(gauge.value + one) for one in extent(by)} - {gauge.value}
                following += map(gauge.counter.at, ends)
        given = whom.lacks([name for one in following for name in one.give])
        yield from ((whom, one.name) for one in library.named(Trait, given) if one.out)


def _has_outs(library: Library) -> bool:
    return any(one.out for one in library.all(Trait))


def warn_of_perils(form: Form[Any], parties: Parties, possible: Sequence[Consequence]) -> None:
    """Say so, for each whom any one of some consequences could put out of play."""
    for what in possible:
        warn_of_harm(form, worst_harm(form.world, parties, what))
    for whom, name in going_out(form.world, parties, possible):
        if form.knows_numbers(whom):
            form.warn(f"{whom.name} could be {name}.")


def read_choices(form: Form[Any], parties: Parties, label: str, choices: list[Choice], pick: int) -> list[Choice]:
    """Ask for some of a list of choices, and say what they will do."""
    by_text, world = {choice.text: choice for choice in choices}, form.world
    texts = form.picks(
        "choices",
        label,
        by_text,
        least=pick,
        most=pick,
        default=by_text if len(by_text) == pick else (),
        note=lambda text: consequence_in_words(by_text[text], form.library, with_text=False),
    )
    # Two harms can fell someone whom neither would.
    harm: dict[str, int] = {}
    for id, amount in (pair for text in texts for pair in worst_harm(world, parties, by_text[text]).items()):
        harm[id] = harm.get(id, 0) + amount
    harmed = listed(world.character(id).name for id, amount in harm.items() if amount)
    named = listed(f"“{text.rstrip('.')}”" for text in texts) or "nothing yet"
    form.will(f"{world.character(parties.you).name} picks {named}{', which harms ' + harmed if harmed else ''}.")
    warn_of_harm(form, harm)
    warn_of_perils(form, parties, [by_text[text] for text in texts])
    return [by_text[text] for text in texts]


class MoveChoice(Step[Any], tag="own.choice"):
    """Asks the mover to pick among a result's choices, and applies them."""

    character: str
    target: str | None
    result: Result
    targets: list[str] = []
    source: str = ""

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        groups: dict[str, Sequence[str | None]] = {
            "you": [self.character],
            "target": [self.target],
            "targets": self.targets,
        }
        touched = (ids for party, ids in groups.items() if any(getattr(one, party) for one in self.result.choices))
        return [id for ids in touched for id in ids if id]

    def ask(self, world: Any) -> Ask:
        name, standing = world.character(self.character).name, len(self.result.choices) == self.result.pick
        marked = [one.text for one in self.result.choices if one.default]
        return Ask(
            title=f"{name} picks {self.result.pick}",
            who=[self.character],
            default={"choices": marked} if marked else None,
            standing={} if standing else None,
        )

    def answer(self, form: Form[Any]) -> Steps:
        parties, result = Parties(self.character, self.target, self.targets, self.source), self.result
        picked = read_choices(form, parties, result.text, result.choices, result.pick)
        play = form.done()
        return [step for choice in picked for step in befall(play, parties, choice)]


class Chain(Step[Any], tag="own.chain"):
    """Marks the end of all that one event has set off, and remembers what has had its say, so that nothing has two."""

    answered: list[str] = []


def once_in_a_chain(play: Play[Any], answers: dict[str, Callable[[], Step[Any]]]) -> Steps:
    """The steps of those of some answers to an event, given by keys of their own, that its causes have not set off."""
    running = next((step for step in play.action.steps if isinstance(step, Chain)), None)
    chain = running or Chain()
    fresh = [key for key in answers if key not in chain.answered]
    chain.answered += fresh
    return [*(answers[key]() for key in fresh), *([chain] if fresh and not running else [])]


class AtTheEdge(Step[Any], tag="own.at_the_edge"):
    """Brings about what a counter does when it fills or empties."""

    key: str
    then: BringAbout
    # It is the table's clock, so the heroes of every scene feel it.
    everywhere: bool = False

    def run(self, play: Play[Any]) -> Steps:
        steps, world = once_in_a_chain(play, {self.key: lambda: self.then}), play.world
        answered = next((step.answered for step in [*steps, *play.action.steps] if isinstance(step, Chain)), [])
        for id in [id for id in world.scene_ids() if id != world.thread_id] if steps and self.everywhere else ():
            with world.in_scene(id):
                if world.heroes():
                    play.start(self.then.parties.source, [_without_clocks(world, self.then), Chain(list(answered))])
        return steps


def _without_clocks(world: AnyHolderWorld, then: BringAbout) -> BringAbout:
    """The same for a further scene. The table's clocks have moved once already."""
    effects, moved = then.result.party, {clock.id for clock in world.clocks}
    effects = structs.replace(
        effects, change={name: by for name, by in effects.change.items() if fold(name) not in moved}
    )
    return structs.replace(then, result=structs.replace(then.result, party=effects))


def change_gauge(play: Play[Any], holder: Holder | None, gauge: Gauge, by: int) -> None:
    """Add to a counter, and set going what it does if it fills or empties. A clock's effects fall on the party."""
    counter = gauge.counter
    if isinstance(counter, Clock) and not {counter.of, counter.reset}.isdisjoint(play.action.outlived):
        changes.tell_of(play, None, gauge, f"{counter.name}: it has started again since, and stays as it is.")
        return
    if edge := changes.move_gauge(play, holder, gauge, by):
        at_the_edge(play, holder, counter, edge)


def at_the_edge(play: Play[Any], holder: Holder | None, counter: OwnCounter, edge: changes.Edge) -> None:
    """Set going what a counter does on filling or emptying."""
    if effects := getattr(counter, edge):
        if holder is None or isinstance(counter, Clock):
            whose, result = "", Result(text=f"{counter.name} is {edge}.", party=effects)
        else:
            whose, result = holder.id, Result(text=f"{holder.name}’s {counter.name} is {edge}.", you=effects)
        is_secret = changes.is_secret(holder, counter)
        then = BringAbout(Parties(whose, source="Something unseen" if is_secret else counter.name), result, is_secret)
        play.first.append(AtTheEdge(f"{whose} {counter.name} {edge}", then, everywhere=counter.of == "table"))
