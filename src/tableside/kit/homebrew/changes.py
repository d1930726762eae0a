"""Changing a character's counters and traits, and logging the changes."""

from collections.abc import Callable
from typing import Any

from tableside.engine.play import Play
from tableside.engine.private_text import audience_of
from tableside.engine.text import fold, listed, sentence, signed
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter, Clock
from tableside.kit.homebrew.earlier_values import change_earlier_value, ending_of
from tableside.kit.homebrew.formula_wording import amount_in_words, points_in_words
from tableside.kit.homebrew.held_traits import HeldTrait
from tableside.kit.homebrew.pack_terms import ANY
from tableside.kit.homebrew.rule_types import Bonus
from tableside.kit.homebrew.secret_wording import HIDDEN_BONUS
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.homebrew.wording import lasting_in_words


def find_or_add_counter(play: Play[Any], character: KitCharacter | None, name: str) -> BoundCounter | None:
    """Return the character's counter or the clock with this name, or None. A former name also works.

    If the library has such a counter and the character does not, it is added to their sheet, without being logged. If
    `character` is None, only clocks are searched.
    """
    bound: BoundCounter | None = play.world.find_counter(character, name)
    if bound is None and (now := play.library.name_now(("counters",), name)) != name:
        return find_or_add_counter(play, character, now)
    if bound is None and character and (counter := play.library.find(OwnCounter, name)) and counter.of == "character":
        character.counters.append(counter)
        return character.bind_counter(counter)
    return bound


def value_in_words(bound: BoundCounter) -> str:
    """Return a counter's value for the log, such as "2" or "2 of 3"."""
    value = str(bound.value).replace("-", "−")
    return value if bound.counter.most is None else f"{value} of {bound.counter.most}"


def is_secret(character: KitCharacter | None, counter: OwnCounter) -> bool:
    """Whether only the GM may know the value of this counter or clock.

    That is so if it is marked secret, or if it is a counter of a character whose numbers are hidden.
    """
    return counter.secret or (
        character is not None and character.visibility != "shown" and not isinstance(counter, Clock)
    )


def log_counter(play: Play[Any], character: KitCharacter | None, bound: BoundCounter, news: str) -> None:
    """Log `news` about a counter, for everyone who can see that counter. `character` is its owner, or None for a clock.

    News of a public clock of the table's goes to every scene, as does news of a shared sheet in another scene.
    """
    counter = bound.counter
    is_elsewhere = bound.owner and play.world.scene_of(bound.owner) != play.world.thread_id
    if (
        (counter.of == "table" or is_elsewhere)
        and not counter.secret
        and audience_of(play.world, counter.name).is_public
    ):
        play.say_everywhere(news)
    else:
        play.say(news, gm_only=is_secret(bound.owner or character, counter))


def counter_label(character: KitCharacter | None, bound: BoundCounter) -> str:
    """Return a counter's name as the story gives it: "Ada’s Luck", or only "Dawn" for a clock."""
    counter, character = bound.counter, bound.owner or character
    return counter.name if character is None or isinstance(counter, Clock) else f"{character.name}’s {bound.title}"


def change_in_words(character: KitCharacter | None, bound: BoundCounter, by: int) -> str:
    """Return the log line for a counter that has just changed, such as "Ada gains 1 Omen, and now has 2 of 3."."""
    counter, now = bound.counter, value_in_words(bound)
    if character is None or isinstance(counter, Clock) or bound.copy_id or bound.owner:
        return f"{counter_label(character, bound)} is now {now} ({signed(by)})."
    points = points_in_words(abs(by), counter.name)
    return f"{character.name} {'gains' if by > 0 else 'loses'} {points}, and now has {now}."


def has_moved_on(play: Play[Any], character: KitCharacter, period: str | None) -> bool:
    """Whether the running action belongs to a `period`, such as a scene, that is already over for this character.

    That happens when a late answer reaches someone whom its action did not involve, such as the rest of the party.
    """
    ending = ending_of(period)
    return ending in play.action.outlived and ending not in character.passed


def _has_started_again(play: Play[Any], character: KitCharacter | None, counter: OwnCounter) -> bool:
    """Whether a counter or a clock has ended or been reset since the running action began."""
    if isinstance(counter, Clock):
        return not {counter.of, counter.reset}.isdisjoint(play.action.outlived)
    return character is not None and has_moved_on(play, character, counter.reset)


def add_to_counter(play: Play[Any], character: KitCharacter | None, bound: BoundCounter, by: int) -> bool:
    """Add `by` to a counter, within its bounds, log the change, and return True even if it could not move.

    If it has ended or been reset since this action began, change only the value that late answers see, and return
    False. This does not trigger `full` or `empty` effects. Use `change_counter` for that, or call `counter_changed`
    afterwards.
    """
    counter, before, name = bound.counter, bound.value, counter_label(character, bound)
    if _has_started_again(play, bound.owner or character, counter):
        change_earlier_value(play, character, bound, by)
        log_counter(play, character, bound, f"{name} has been reset since this action began, so it does not change.")
        return False
    bound.set(before + by)
    if moved := bound.value - before:
        log_counter(play, character, bound, change_in_words(character, bound, moved))
    else:
        # No other scene need learn that something was tried here.
        play.say(f"{name} stays at {value_in_words(bound)}.", gm_only=is_secret(character, counter))
    return True


def why_not_gained(character: KitCharacter, trait: Trait) -> str | None:
    """Return a message if the character lacks something that the trait requires, or else None."""
    lacking = character.missing_traits(trait.requires)
    return f"{trait.name} requires {listed(lacking)}, which {character.name} does not have." if lacking else None


def _hold_until_the_action_ends(play: Play[Any], character: KitCharacter, trait: Trait) -> None:
    """Put a trait on a sheet with a receipt for the running action, which is closed once that action has ended."""
    held, receipt = HeldTrait.of(trait), character.receipt(play.action.id)
    held.ends_with, receipt.is_rolled = receipt.id, True
    character.traits.append(held)


def gain_trait(play: Play[Any], character: KitCharacter, trait: Trait) -> None:
    """Give a character a trait, and log it. Its requirements are not checked.

    If they already hold it directly, its duration starts again. If a playbook or gear grants it, no copy is added, and
    it is restored if it had been taken away. If it lasts for a period that has already ended for them, as when a late
    answer finishes an action from the last scene, it lasts only until this action ends.
    """
    name, had = fold(trait.name), not character.missing_traits([trait.name])
    character.without = [one for one in character.without if fold(one) != name]
    others = [one for one in character.traits if fold(one.name) != name or one.is_forward]
    if has_moved_on(play, character, trait.until):
        if character.missing_traits([trait.name]):
            _hold_until_the_action_ends(play, character, trait)
    elif len(others) < len(character.traits) or character.missing_traits([trait.name]):
        character.traits = [*others, HeldTrait.of(trait)]
    replaced = [one for one in trait.replaces if not character.missing_traits([one])]
    how = [lasting_in_words(trait).replace("your ", "their "), replaced and f"in place of {listed(replaced)}"]
    gains, keeps = ("is now", "is still") if trait.out else ("gains", "still has")
    news = f"{character.name} {keeps if had else gains} {trait.name}"
    play.note(character, sentence(", ".join([news, *(str(one) for one in how if one)])), "grave" if trait.out else "")


def lose_trait(play: Play[Any], character: KitCharacter, name: str) -> None:
    """Take the named trait from a character, and log it. Do nothing if they lack it.

    If a playbook or gear grants it, its name is added to the character's `without`, so that it stays away.
    """
    others = [one for one in character.traits if fold(one.name) != fold(name)]
    if character.missing_traits([name]) and len(others) == len(character.traits):
        return
    loses = "is no longer" if fold(character.out_trait_name() or "") == fold(name) else "loses"
    character.traits = others
    if not character.missing_traits([name]):
        character.without.append(name)
    play.note(character, sentence(f"{character.name} {loses} {name}"))


def drop_traits(play: Play[Any], character: KitCharacter, is_over: Callable[[HeldTrait], object]) -> None:
    """Remove each trait that the character gained directly and for which `is_over` is true, and log that it has ended.

    Bonuses on the next roll are removed without being logged.
    """
    if over := [one for one in character.traits if is_over(one)]:
        character.traits = [one for one in character.traits if not any(one is gone for gone in over)]
        if names := [one.name for one in over if not one.is_forward]:
            play.note(character, f"{character.name} no longer has {listed(names)}.")


def give_next_roll_bonus(
    play: Play[Any], character: KitCharacter, amount: int, source: str, *, is_secret: bool = False
) -> None:
    """Give a character a bonus on their next roll, named after its `source`, and log it. Several such bonuses add up.

    If `is_secret`, the log and the sheet do not show the amount.
    """
    bonus = Bonus(on=[ANY], add=amount)
    character.traits.append(HeldTrait(name=source, until="roll", bonuses=[bonus], is_forward=True, secret=is_secret))
    play.note(
        character,
        f"{character.name} gets {HIDDEN_BONUS if is_secret else amount_in_words(amount)} on their next roll.",
    )
