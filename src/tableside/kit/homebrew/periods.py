"""Ending traits, resetting counters and triggering events when a turn, a scene or a session passes, or after a rest."""

from collections.abc import Iterable, Sequence
from typing import Any

from tableside.engine.endings import left_behind
from tableside.engine.play import Play
from tableside.engine.repeats import keep_up
from tableside.kit.homebrew.changes import drop_traits, log_counter, value_in_words
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.earlier_values import earlier_onlookers
from tableside.kit.homebrew.events import event_steps
from tableside.kit.homebrew.held_traits import HeldTrait
from tableside.kit.homebrew.maxima import apply_clock_maxima, apply_maxima
from tableside.kit.homebrew.name_swaps import swap_counters
from tableside.kit.homebrew.naming import end_copy, give_ids_to_copies
from tableside.kit.homebrew.receipts import close_stale_receipts
from tableside.kit.homebrew.rule_types import Event
from tableside.kit.homebrew.sheet_updates import give_common_rules, update_clocks
from tableside.kit.world import AnyKitWorld

# For each entry in `KitCharacter.passed`: the periods that it ends, and the event that it triggers.
_PASSING: dict[str, tuple[tuple[str, ...], Event | None]] = {
    "fight": (("turn",), None),
    "scene": (("turn", "scene"), None),
    "new scene": ((), "scene"),
    "session": (("session",), "session"),
    "rest": (("turn", "rest"), "rest"),
}


def _reset_for(play: Play[Any], character: KitCharacter, period: str) -> None:
    """Restore the character's limited uses, and reset and log their counters, for a period that has ended."""
    character.spent = [one for one in character.spent if one.per != period]
    for bound in [*character.bound_counters(), *character.idle_counters(), *character.counters_of_copies()]:
        counter = bound.counter
        if counter.reset == period and bound.value != counter.first:
            bound.set(counter.first)
            character.counters = [one for one in character.counters if one.name != counter.name]
            log_counter(play, character, bound, f"{character.name}’s {bound.title} resets to {value_in_words(bound)}.")


def _end(play: Play[Any], character: KitCharacter, period: str) -> None:
    """End a period for one character: drop the traits and named copies that lasted until now, and reset the rest.

    Limited uses come back, and counters reset. A copy that others can use stays, marked `is_over`, while the scene has
    late actions.
    """
    drop_traits(play, character, lambda one: one.until == period)
    for copy in [one for one in character.named if one.trait and one.trait.until == period]:
        if copy.is_lent and _has_late_actions(play):
            copy.is_over = True
        else:
            end_copy(play, character, copy)
    _reset_for(play, character, period)


def _has_late_actions(play: Play[Any]) -> bool:
    """Whether an open action in this scene has outlived a scene or a session, and still involves someone."""
    return any(action.outlived and action.involved() for action in play.context.open_here())


def _end_overdue_copies(play: Play[Any]) -> None:
    """End the copies that were kept for late answers, once there are none left to give."""
    overdue = [(one, copy) for one in play.world.characters for copy in one.named if copy.is_over]
    for character, copy in overdue if overdue and not _has_late_actions(play) else ():
        end_copy(play, character, copy)


def _trigger(play: Play[Any], character: KitCharacter, event: Event) -> None:
    """Start an action in which the character's traits respond to an event, if any do and the character is in play."""
    if not play.world.why_out(character) and (steps := event_steps(character, event)):
        play.start(f"{character.name}’s traits", steps)


def _start_turn(play: Play[Any], character: KitCharacter) -> None:
    """Count down the character's traits that last some turns, and reset the counters and uses that reset each turn."""
    for trait in character.traits:
        trait.turns_left = max(0, trait.turns_left - 1)
    _reset_for(play, character, "turn")


def begin_turn(play: Play[Any], character: KitCharacter) -> None:
    """Start a character's turn in a fight: count down their traits, and reset their per-turn counters and uses.

    If any of their traits respond to the "turn" event, that starts as an action of its own.
    """
    _start_turn(play, character)
    _trigger(play, character, "turn")


def _has_had_last_turn(trait: HeldTrait) -> bool:
    """Whether the trait lasts some turns, has none left to begin, and is not already waiting to end with a roll."""
    return trait.until == "turn" and not trait.turns_left and not trait.ends_with


def finish_turn(play: Play[Any], character: KitCharacter) -> None:
    """End the traits whose last turn is now over. If the character has an unfinished roll, they end after it."""
    if character.receipts:
        for trait in filter(_has_had_last_turn, character.traits):
            trait.ends_with = character.receipts[-1].id
    drop_traits(play, character, _has_had_last_turn)


def count_roll_as_turn(play: Play[Any], character: KitCharacter) -> None:
    """Begin and finish a whole turn for a character. Outside a fight, each roll counts as a turn.

    The effects of their traits that respond to "turn" are queued in the running action.
    """
    _start_turn(play, character)
    # Trigger the event now, because a trait that is on its last turn ends on the next line.
    play.first += [step for one in event_steps(character, "turn") for step in one.run(play)]
    finish_turn(play, character)


def catch_up(play: Play[Any]) -> None:
    """Do the homebrew upkeep for this scene. A game calls this from `after_command`.

    It updates sheets, clocks and receipts. It then applies each ended fight, scene, session or rest to every character
    who has no unfinished action from before it, and cannot step in on one. For a hero who has been lost, it is dropped.
    """
    for bound in play.world.bound_clocks():
        if bound.counter.is_restarted:
            bound.counter.is_restarted = False
            log_counter(play, None, bound, f"{bound.counter.name} resets to {value_in_words(bound)}.")
    update_clocks(play)
    if paying := [one for one in play.world.characters if one.receipts]:
        _give_rules_and_ids(play, paying)
        for character in paying:
            swap_counters(character, character.written_counters())
        close_stale_receipts(play)
    keep_up(_update_sheets, play, play.world.characters)
    apply_clock_maxima(play)
    _end_overdue_copies(play)
    if not (behind := [one for one in play.world.characters if one.passed]):
        return
    # Whoever could still step in on a late roll keeps their traits and counters too, but is free to act.
    late = (action for action in play.context.state.open if action.earlier and action.involved())
    involved = left_behind(play.context).union(*map(earlier_onlookers, late))
    for character in (one for one in behind if one.id not in involved):
        passed, character.passed = [_PASSING[one] for one in character.passed if one in _PASSING], []
        if character.hero and play.world.lost_in(character) is not None:
            continue
        for period in dict.fromkeys(period for periods, _ in passed for period in periods):
            _end(play, character, period)
        for event in filter(None, (event for _, event in passed)):
            _trigger(play, character, event)


def _give_rules_and_ids(play: Play[Any], characters: Sequence[KitCharacter]) -> None:
    """Give some sheets the rules that everyone has, and give an id to every named copy that lacks one."""
    for character in characters:
        give_common_rules(play.library, character)
    give_ids_to_copies(play.world)


def _update_sheets(play: Play[Any], characters: Sequence[KitCharacter]) -> None:
    """Update some sheets' common rules and renamed counters, and give an id to each named copy that lacks one.

    The counters of those who are not hidden are also clamped to their maximums, which can start `full` effects.
    """
    _give_rules_and_ids(play, characters)
    for character in characters:
        written = character.written_counters()
        swap_counters(character, written)
        if not character.is_hidden:
            apply_maxima(play, character, written)


def does_rest_matter(world: AnyKitWorld, resting: Iterable[KitCharacter]) -> bool:
    """Whether a rest would reset a clock, or change or trigger anything on these characters' sheets."""
    periods, _ = _PASSING["rest"]
    return any(bound.counter.reset == "rest" for bound in world.bound_clocks()) or any(
        event_steps(one, "rest")
        or any(use.per in periods for use in one.spent)
        or any(trait.until in periods for trait in one.traits)
        or any(copy.trait and copy.trait.until in periods for copy in one.named)
        or any(
            bound.counter.reset in periods and bound.value != bound.counter.first
            for bound in (*one.bound_counters(), *one.idle_counters(), *one.counters_of_copies())
        )
        for one in resting
    )


def take_rest(play: Play[Any], resting: Iterable[KitCharacter]) -> None:
    """Record that some characters have rested, for `catch_up` to apply, and reset the clocks that reset at a rest."""
    for character in resting:
        character.passed.append("rest")
    play.world.restart_clocks(["rest"])
