"""What ends, starts again or is set off as turns, scenes and sessions pass, and with a rest."""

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

# For each thing that can pass: the periods that end with it, and the event that it is.
_PASSING: dict[str, tuple[tuple[str, ...], Event | None]] = {
    "fight": (("turn",), None),
    "scene": (("turn", "scene"), None),
    "new scene": ((), "scene"),
    "session": (("session",), "session"),
    "rest": (("turn", "rest"), "rest"),
}


def _start_again(play: Play[Any], holder: KitCharacter, period: str) -> None:
    holder.spent = [one for one in holder.spent if one.per != period]
    for bound in [*holder.bound_counters(), *holder.idle_counters()]:
        counter = bound.counter
        if counter.reset == period and bound.value != counter.first:
            bound.set(counter.first)
            holder.counters = [one for one in holder.counters if one.name != counter.name]
            tell_of(play, holder, bound, f"{holder.name}’s {counter.name}: back to {value_in_words(bound)}.")


def _end(play: Play[Any], holder: KitCharacter, period: str) -> None:
    drop_traits(play, holder, lambda one: one.until == period)
    _start_again(play, holder, period)


def _set_off(play: Play[Any], holder: KitCharacter, event: Event) -> None:
    if not play.world.why_out(holder) and (steps := answering(holder, event)):
        play.start(f"{holder.name}’s traits", steps)


def _start_turn(play: Play[Any], holder: KitCharacter) -> None:
    for trait in holder.traits:
        trait.turns_left = max(0, trait.turns_left - 1)
    _start_again(play, holder, "turn")


def begin_turn(play: Play[Any], holder: KitCharacter) -> None:
    """Called as someone's turn in a fight begins."""
    _start_turn(play, holder)
    _set_off(play, holder, "turn")


def _has_had_last_turn(trait: HeldTrait) -> bool:
    return trait.until == "turn" and not trait.turns_left and not trait.ends_with


def finish_turn(play: Play[Any], holder: KitCharacter) -> None:
    """End the traits whose last turn someone has now had. They stay for a roll of theirs that is not yet over."""
    for trait in filter(_has_had_last_turn, holder.traits) if holder.receipts else ():
        trait.ends_with = holder.receipts[-1].id
    drop_traits(play, holder, _has_had_last_turn)


def pass_a_turn(play: Play[Any], holder: KitCharacter) -> None:
    """Called as someone rolls outside a fight, where each roll stands for a turn."""
    _start_turn(play, holder)
    # At once, since a trait may answer with its last turn.
    play.first += [step for one in answering(holder, "turn") for step in one.run(play)]
    finish_turn(play, holder)


def catch_up(play: Play[Any]) -> None:
    """Let what has passed take effect on all who have nothing left to settle from before. Call it in `settled`."""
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
    """Count some characters as having rested."""
    for holder in resting:
        holder.passed.append("rest")
    play.world.restart_clocks(["rest"])
