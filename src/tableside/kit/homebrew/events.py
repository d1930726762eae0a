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
from tableside.kit.homebrew.holders import KitCharacter, Numbers, is_used_up
from tableside.kit.homebrew.paying import Terms
from tableside.kit.homebrew.receipts import keep_payments
from tableside.kit.homebrew.terms import ANY
from tableside.kit.homebrew.trait_types import AddedResult, Event, Reaction
from tableside.kit.world import AnyKitWorld


def _usable(world: AnyKitWorld, terms: Terms, target: KitCharacter | None) -> bool:
    return not terms.why_not(world, Numbers(terms.holder, terms.holder.rule_sources(), world, target), Counter())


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
        for rule_source in holder.rule_sources():
            for at, one in enumerate(rule_source.events):
                terms = Terms(holder, rule_source.name, f"{rule_source.name} event {at}", one.needs, {}, one.uses)
                if one.on == self.event and _usable(world, terms, other):
                    answers[f"{holder.id} {terms.key}"] = partial(_take_up, play, terms, one, id_of(other))
        return once_in_a_chain(play, {**answers})


def answering(holder: KitCharacter, event: Event, other: str | None = None) -> Steps:
    """The step in which someone's traits answer an event, if any of them would."""
    is_heeded = any(one.on == event for rule_source in holder.rule_sources() for one in rule_source.events)
    return [Answering(holder.id, event, other)] if is_heeded else []


def added_results(holder: KitCharacter, roll: Roll) -> Iterator[tuple[Terms, AddedResult]]:
    """Each result that someone's traits have for a roll of theirs, with the terms that it must still meet."""
    kinds = set(map(fold, roll.kinds))
    for rule_source in holder.rule_sources():
        for at, one in enumerate(rule_source.results):
            if not kinds.isdisjoint(map(fold, one.on)) and not is_used_up(rule_source, roll.receipt):
                yield Terms(holder, rule_source.name, f"{rule_source.name} result {at}", one.needs, {}, one.uses), one


def result_number(roll: Roll, outcome: Outcome) -> int:
    """What @result stands for: the number that a roll's bands were read by."""
    return roll.result(outcome.total) if outcome.margin is None else outcome.margin


def after_roll(play: Play[Any], roll: Roll, total: int, *, is_miss: bool | None, fallen: Outcome | None = None) -> None:
    """Set going what the roller's traits make of a roll that stands. It comes before the roll's own consequences.

    `is_miss` is None for a roll that has no results of its own, and so is neither a miss nor a success. A game whose
    packs can look at a roll's faces or name its result gives the dice as they have `fallen`.
    """
    keep_payments(play, roll)
    world, holder = play.world, play.world.find(roll.by)
    if holder is None or holder.is_hidden or not roll.kinds:
        return
    target = world.find(roll.target)
    for terms, one in [pair for pair in added_results(holder, roll) if _usable(world, pair[0], target)]:
        if faces := one.faces(world.look_up(holder, target)):
            has_come = fallen is not None and roll.can_show(faces) and faces.is_among(fallen.dice)
        else:
            has_come = one.covers(total)
        if has_come:
            answer = one.given(result_number(roll, fallen)) if fallen else one
            play.first.append(_take_up(play, terms, answer, roll.target))
    if is_miss is not None and ANY in roll.kinds:
        play.first += answering(holder, "miss" if is_miss else "success", roll.target)
