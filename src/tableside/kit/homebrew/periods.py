"""Ending traits, resetting counters and triggering events when a turn, a scene or a session passes, or after a rest."""

from collections.abc import Iterable
from typing import Any

from tableside.engine.endings import left_behind
from tableside.engine.play import Play
from tableside.kit.homebrew.changes import drop_traits, tell_of, value_in_words
from tableside.kit.homebrew.events import answering
from tableside.kit.homebrew.following import keep_common_rules
from tableside.kit.homebrew.holders import HeldTrait, KitCharacter
from tableside.kit.homebrew.maxima import follow_maxima
from tableside.kit.homebrew.receipts import close_stale_receipts
from tableside.kit.homebrew.swaps import swap_counters
from tableside.kit.homebrew.trait_types import Event

# For each entry in `KitCharacter.passed`: the periods that it ends, and the event that it triggers.
_PASSING: dict[str, tuple[tuple[str, ...], Event | None]] = {
    "fight": (("turn",), None),
    "scene": (("turn", "scene"), None),
    "new scene": ((), "scene"),
    "session": (("session",), "session"),
    "rest": (("turn", "rest"), "rest"),
}


def _start_again(play: Play[Any], holder: KitCharacter, period: str) -> None:
    """Restore the character's limited uses, and reset their counters, for a period that has ended."""
    holder.spent = [one for one in holder.spent if one.per != period]
    for bound in [*holder.bound_counters(), *holder.idle_counters()]:
        counter = bound.counter
        if counter.reset == period and bound.value != counter.first:
            bound.set(counter.first)
            holder.counters = [one for one in holder.counters if one.name != counter.name]
            tell_of(play, holder, bound, f"{holder.name}’s {counter.name}: back to {value_in_words(bound)}.")


def _end(play: Play[Any], holder: KitCharacter, period: str) -> None:
    """End a period for one character: drop the traits that lasted until now, and reset uses and counters."""
    drop_traits(play, holder, lambda one: one.until == period)
    _start_again(play, holder, period)


def _set_off(play: Play[Any], holder: KitCharacter, event: Event) -> None:
    """Start an action in which the character's traits respond to an event, if any of them do."""
    if not play.world.why_out(holder) and (steps := answering(holder, event)):
        play.start(f"{holder.name}’s traits", steps)


def _start_turn(play: Play[Any], holder: KitCharacter) -> None:
    """Count down the character's traits that last some turns, and reset whatever resets each turn."""
    for trait in holder.traits:
        trait.turns_left = max(0, trait.turns_left - 1)
    _start_again(play, holder, "turn")


def begin_turn(play: Play[Any], holder: KitCharacter) -> None:
    """Start a character's turn in a fight: count down their traits, reset counters and trigger the "turn" event."""
    _start_turn(play, holder)
    _set_off(play, holder, "turn")


def _has_had_last_turn(trait: HeldTrait) -> bool:
    return trait.until == "turn" and not trait.turns_left and not trait.ends_with


def finish_turn(play: Play[Any], holder: KitCharacter) -> None:
    """End the traits whose last turn is now over. If the character has an unfinished roll, they end after it."""
    for trait in filter(_has_had_last_turn, holder.traits) if holder.receipts else ():
        trait.ends_with = holder.receipts[-1].id
    drop_traits(play, holder, _has_had_last_turn)


def pass_a_turn(play: Play[Any], holder: KitCharacter) -> None:
    """Begin and finish a whole turn for a character. Outside a fight, each roll counts as a turn."""
    _start_turn(play, holder)
    # Trigger the event now, because a trait that is on its last turn ends on the next line.
    play.first += [step for one in answering(holder, "turn") for step in one.run(play)]
    finish_turn(play, holder)


def catch_up(play: Play[Any]) -> None:
    """Do the homebrew upkeep for this scene. A game calls this from `after_command`.

    It updates sheets, clocks and receipts. It then applies each ended fight, scene, session or rest to every character
    who has no unfinished action from before it.
    """
    for bound in play.world.bound_clocks():
        if bound.counter.is_restarted:
            bound.counter.is_restarted = False
            tell_of(play, None, bound, f"{bound.counter.name}: back to {value_in_words(bound)}.")
    keep_common_rules(play)
    swap_counters(play)
    close_stale_receipts(play)
    follow_maxima(play)
    if not (behind := [one for one in play.world.characters if one.passed]):
        return
    involved = left_behind(play.context)
    for holder in (one for one in behind if one.id not in involved):
        passed, holder.passed = [_PASSING[one] for one in holder.passed if one in _PASSING], []
        if holder.hero and play.world.lost_in(holder) is not None:
            continue
        for period in dict.fromkeys(period for periods, _ in passed for period in periods):
            _end(play, holder, period)
        for event in filter(None, (event for _, event in passed)):
            _set_off(play, holder, event)


def take_rest(play: Play[Any], resting: Iterable[KitCharacter]) -> None:
    """Record that some characters have rested, for `catch_up` to apply, and reset the clocks that reset at a rest."""
    for holder in resting:
        holder.passed.append("rest")
    play.world.restart_clocks(["rest"])
