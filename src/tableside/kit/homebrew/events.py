"""What traits do about events, and what they add to the results of rolls."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from tableside.engine import limits
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome, Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import fold
from tableside.engine.world import id_of
from tableside.kit.homebrew.effect_types import Result
from tableside.kit.homebrew.effects import BringAbout, Parties, once_in_a_chain
from tableside.kit.homebrew.holders import AnyHolderWorld, Holder, Numbers
from tableside.kit.homebrew.paying import Terms
from tableside.kit.homebrew.trait_types import AddedResult, Event, Reaction


def _usable(world: AnyHolderWorld, terms: Terms, target: Holder | None) -> bool:
    return not terms.why_not(world, Numbers(terms.holder, terms.holder.gifts(), world, target), Counter())


def _take_up(play: Play[Any], terms: Terms, answer: Reaction | AddedResult, target: str | None) -> BringAbout:
    terms.pay(play)
    name = terms.holder.name
    text = (f"{name}’s {terms.name}: {answer.text}" if answer.text else f"For {name}: {terms.name}.")[: limits.NOTES]
    result = Result(
        text=text, you=answer.you, target=answer.target, party=answer.party, choices=answer.choices, pick=answer.pick
    )
    return BringAbout(Parties(terms.holder.id, target, source=terms.name), result)


class Answering(Step[Any], tag="own.answering"):
    """Lets each of someone's traits answer an event. `other` is whoever else was in it."""

    character: str
    event: Event
    other: str | None = None

    def run(self, play: Play[Any]) -> Steps:
        world, holder = play.world, play.world.find(self.character)
        if holder is None or holder.is_hidden:
            return []
        other = world.find(self.other)
        other = other if other and not other.is_hidden and world.scene_of(other) == world.thread_id else None
        answers = {}
        for gift in holder.gifts():
            for at, one in enumerate(gift.events):
                terms = Terms(holder, gift.name, f"{gift.name} event {at}", one.needs, {}, one.uses)
                if one.on == self.event and _usable(world, terms, other):
                    answers[f"{holder.id} {terms.key}"] = partial(_take_up, play, terms, one, id_of(other))
        return once_in_a_chain(play, {**answers})


def answering(holder: Holder, event: Event, other: str | None = None) -> Steps:
    """The step in which someone's traits answer an event, if any of them would."""
    is_heeded = any(one.on == event for gift in holder.gifts() for one in gift.events)
    return [Answering(holder.id, event, other)] if is_heeded else []


def added_results(world: AnyHolderWorld, holder: Holder, roll: Roll) -> Iterator[tuple[Terms, AddedResult]]:
    """Each result that someone's traits could add to a roll of theirs."""
    kinds = set(map(fold, roll.kinds))
    for gift in holder.gifts():
        for at, one in enumerate(gift.results):
            terms = Terms(holder, gift.name, f"{gift.name} result {at}", one.needs, {}, one.uses)
            if not kinds.isdisjoint(map(fold, one.on)) and _usable(world, terms, world.find(roll.target)):
                yield terms, one


def result_number(roll: Roll, outcome: Outcome) -> int:
    """What @result stands for: the number that a roll's bands were read by."""
    return roll.result(outcome.total) if outcome.margin is None else outcome.margin


def after_roll(play: Play[Any], roll: Roll, total: int, *, is_miss: bool, fallen: Outcome | None = None) -> None:
    """Set going what the roller's traits make of a roll that stands. It comes before the roll's own consequences.

    A game whose packs can look at a roll's faces or name its result gives the dice as they have `fallen`.
    """
    holder = play.world.find(roll.by)
    if holder is None or holder.is_hidden or not roll.kinds:
        return
    for terms, one in list(added_results(play.world, holder, roll)):
        if faces := one.faces(play.world.look_up(holder)):
            has_come = fallen is not None and roll.can_show(faces) and faces.is_among(fallen.dice)
        else:
            has_come = one.covers(total)
        if has_come:
            answer = one.given(result_number(roll, fallen)) if fallen else one
            play.first.append(_take_up(play, terms, answer, roll.target))
    play.first += answering(holder, "miss" if is_miss else "success", roll.target)
