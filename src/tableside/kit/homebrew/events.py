"""Triggering traits when an event happens, and when a roll earns one of their added results."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Self

from msgspec import structs

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import RESULT, Outcome, Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import fold
from tableside.engine.world import id_of
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.held_traits import is_used_up
from tableside.kit.homebrew.local_values import with_values
from tableside.kit.homebrew.pack_terms import ANY
from tableside.kit.homebrew.reaction_marks import use_mark
from tableside.kit.homebrew.reactions import Opening, reactions_to, reacts_to, use_trait
from tableside.kit.homebrew.receipts import keep_payments
from tableside.kit.homebrew.rule_types import AddedResult, Event
from tableside.kit.homebrew.triggers import trigger_once
from tableside.kit.homebrew.usage_terms import Promised, UsageTerms
from tableside.kit.world import AnyKitWorld


def _usable(world: AnyKitWorld, terms: UsageTerms, target: KitCharacter | None) -> bool:
    """Whether the character meets a trait's condition, can pay its cost and has a use of it left."""
    return not terms.why_not(world, world.look_up(terms.character, target), Promised(int))


class TriggerEvent(Step[Any], tag="own.answering"):
    """Triggers each of a character's traits that responds to an event. `other` is the other character involved."""

    character: str
    event: Event
    other: str | None = None

    def run(self, play: Play[Any]) -> Steps:
        """Pay for each of the character's automatic traits that responds to the event, and return their effects' steps.

        Those that have an `offer` get one step that asks the player. A trait is skipped if its terms are not met, or if
        it has already fired in this chain of events. A hidden or missing character triggers nothing.
        """
        world, character = play.world, play.world.find(self.character)
        if character is None or character.is_hidden:
            return []
        other = world.find(self.other)
        other = other if other and not other.is_hidden and world.scene_of(other) == world.thread_id else None
        triggers: dict[str, Callable[[], Step[Any]]] = {}
        for held in reactions_to(character, self.event):
            if held.reaction.offer:
                triggers[f"{character.id} offers on {self.event}"] = partial(
                    OfferReactions, character.id, self.event, id_of(other)
                )
            elif _usable(world, terms := held.terms(character, world.look_up(character, other)), other):
                triggers[use_mark(character.id, held.id)] = partial(use_trait, play, terms, held.reaction, id_of(other))
        return trigger_once(play, triggers)


class OfferReactions(Step[Any], tag="own.offering"):
    """Offers a character their reactions to an event that has happened, until they pass or have none left."""

    character: str
    event: Event
    other: str | None = None
    done: list[str] = []

    def involves(self) -> Sequence[str]:
        """Return the id of the character who reacts, and who must not change before they answer."""
        return [self.character]

    def with_marks(self, rewrite: Callable[[str], str]) -> Self:
        """Return a copy of this step with `rewrite` applied to each mark in `done`."""
        return structs.replace(self, done=list(map(rewrite, self.done)))

    def _opening(self, world: AnyKitWorld) -> Opening:
        """Return the `Opening` in which the character can react to the event, given the marks in `done`."""
        return Opening(world, world.character(self.character), world.find(self.other), self.event, self.done)

    def ask(self, world: AnyKitWorld) -> Ask | None:
        """Ask which reaction is used, or return None if the character has passed or has none that they can pay for."""
        return self._opening(world).ask()

    def answer(self, form: Form[Any]) -> Steps:
        """Pay for a reaction, or pass. Return the reaction's effects, and then this step to go on."""
        reacted = self._opening(form.world).answer(form)
        return [*reacted.steps, structs.replace(self, done=[*self.done, reacted.done])]


def event_steps(character: KitCharacter, event: Event, other: str | None = None) -> Steps:
    """Return the step that triggers a character's traits for an event, or no step if none responds to it."""
    return [TriggerEvent(character.id, event, other)] if reacts_to(character, event) else []


def added_results(character: KitCharacter, roll: Roll) -> Iterator[tuple[UsageTerms, AddedResult]]:
    """Yield (terms, result) for each added result that the character has for this kind of roll.

    The terms and the roll's total are not checked. Traits that an earlier roll has used up are left out.
    """
    kinds = set(map(fold, roll.kinds))
    for rule_source in character.rule_sources():
        for at, one in enumerate(rule_source.results):
            if not kinds.isdisjoint(map(fold, one.on)) and not is_used_up(rule_source, roll.receipt):
                yield (
                    UsageTerms(character, rule_source.name, f"{rule_source.name} result {at}", one.needs, {}, one.uses),
                    one,
                )


def result_number(roll: Roll, outcome: Outcome) -> int:
    """Return the value of `@result` for a roll.

    Against an opponent or a number, that is the margin by which it won, which for a roll-under is how far under it
    came. Otherwise it is the total.
    """
    return roll.result(outcome.counts_as) if outcome.margin is None else outcome.margin


def after_roll(
    play: Play[Any], roll: Roll, total: int, *, is_miss: bool | None, outcome: Outcome | None = None
) -> None:
    """Make a roll's payments final, and queue whatever the roller's traits do about its final result.

    That means the added results that the roll has earned, and the "miss" or "success" event. Those steps run before the
    roll's own consequences. A hidden roller triggers nothing, and a roll whose kinds lack "any" triggers no event.
    `is_miss` is None for a roll that is neither, such as resisting. Pass the `outcome` to let traits use the dice's
    faces and the margin.
    """
    keep_payments(play, roll)
    world, character = play.world, play.world.find(roll.by)
    if character is None or character.is_hidden or not roll.kinds:
        return
    target = world.find(roll.target)
    for terms, one in [pair for pair in added_results(character, roll) if _usable(world, pair[0], target)]:
        if faces := one.faces(world.look_up(character, target)):
            has_come = outcome is not None and roll.can_show(faces) and faces.is_among(outcome.dice)
        else:
            has_come = one.covers(total)
        if has_come:
            result_rule = with_values(one, {RESULT: result_number(roll, outcome) if outcome else total})
            play.first.append(use_trait(play, terms, result_rule, roll.target))
    if is_miss is not None and ANY in roll.kinds:
        play.first += event_steps(character, "miss" if is_miss else "success", roll.target)
