"""Changing a counter, and gaining or losing a trait, by whatever route."""

from collections.abc import Callable
from typing import Any

from tableside.engine.play import Play
from tableside.engine.text import fold, listed, sentence, signed
from tableside.kit.homebrew.holders import BoundCounter, Clock, HeldTrait, KitCharacter
from tableside.kit.homebrew.terms import ANY
from tableside.kit.homebrew.trait_types import Bonus, OwnCounter, Trait
from tableside.kit.homebrew.wording import HIDDEN_BONUS, amount_in_words, lasting_in_words


def counter_for(play: Play[Any], holder: KitCharacter | None, name: str) -> BoundCounter | None:
    """The counter or clock that a name means for someone. One of the content's that they lack is put on their sheet."""
    bound: BoundCounter | None = play.world.find_counter(holder, name)
    if bound is None and (now := play.library.name_now(("counters",), name)) != name:
        return counter_for(play, holder, now)
    if bound is None and holder and (counter := play.library.find(OwnCounter, name)) and counter.of == "character":
        holder.counters.append(counter)
        return holder.bind_counter(counter)
    return bound


def value_in_words(bound: BoundCounter) -> str:
    """What a counter stands at: "2", or "2 of 3"."""
    value = str(bound.value).replace("-", "−")
    return value if bound.counter.most is None else f"{value} of {bound.counter.most}"


def is_secret(holder: KitCharacter | None, counter: OwnCounter) -> bool:
    """Whether only the GM knows what someone's counter, or a clock, stands at."""
    return counter.secret or (holder is not None and holder.visibility != "shown" and not isinstance(counter, Clock))


def tell_of(play: Play[Any], holder: KitCharacter | None, bound: BoundCounter, news: str) -> None:
    """Tell those who see a counter of a change to it."""
    counter = bound.counter
    if counter.of == "table" and not counter.secret:
        play.say_everywhere(news)
    else:
        play.say(news, gm_only=is_secret(holder, counter))


def counter_label(holder: KitCharacter | None, bound: BoundCounter) -> str:
    """Return a counter's name as the story gives it: "Ada’s Luck", or only "Dawn" for a clock."""
    counter = bound.counter
    return counter.name if holder is None or isinstance(counter, Clock) else f"{holder.name}’s {counter.name}"


def set_counter(play: Play[Any], holder: KitCharacter | None, bound: BoundCounter, by: int) -> None:
    """Add to a counter as far as it goes, and say so. It is for the caller to apply `effects.counter_changed`."""
    counter, before, name = bound.counter, bound.value, counter_label(holder, bound)
    if isinstance(counter, Clock) and not {counter.of, counter.reset}.isdisjoint(play.action.outlived):
        tell_of(play, None, bound, f"{name}: it has started again since, and stays as it is.")
        return
    bound.set(before + by)
    if moved := bound.value - before:
        tell_of(play, holder, bound, f"{name}: {signed(moved)}, to {value_in_words(bound)}.")
    else:
        # No other scene need learn that something was tried here.
        play.say(f"{name}: still {value_in_words(bound)}.", gm_only=is_secret(holder, counter))


def why_not_gained(holder: KitCharacter, trait: Trait) -> str | None:
    """Why the rules would not give someone a trait, or None."""
    lacking = holder.lacks(trait.requires)
    return f"{trait.name} needs {listed(lacking)}, which {holder.name} lacks." if lacking else None


def gain_trait(play: Play[Any], holder: KitCharacter, trait: Trait) -> None:
    """Give someone a trait, and say so. If they have it already, it only lasts afresh."""
    name, had = fold(trait.name), not holder.lacks([trait.name])
    holder.without = [one for one in holder.without if fold(one) != name]
    others = [one for one in holder.traits if fold(one.name) != name or one.is_forward]
    if len(others) < len(holder.traits) or holder.lacks([trait.name]):
        holder.traits = [*others, HeldTrait.of(trait)]
    replaced = [one for one in trait.replaces if not holder.lacks([one])]
    how = [lasting_in_words(trait).replace("your ", "their "), replaced and f"in place of {listed(replaced)}"]
    news = f"{holder.name} {'still has' if had else 'gains'} {trait.name}"
    play.note(holder, sentence(", ".join([news, *(str(one) for one in how if one)])), "grave" if trait.out else "")


def lose_trait(play: Play[Any], holder: KitCharacter, name: str) -> None:
    """Take a trait from someone, even one that something brings, and say so. If they lack it, nothing happens."""
    others = [one for one in holder.traits if fold(one.name) != fold(name)]
    if holder.lacks([name]) and len(others) == len(holder.traits):
        return
    holder.traits = others
    if not holder.lacks([name]):
        holder.without.append(name)
    play.note(holder, sentence(f"{holder.name} loses {name}"))


def drop_traits(play: Play[Any], holder: KitCharacter, is_over: Callable[[HeldTrait], object]) -> None:
    """Take from someone the traits that have run their course, and say so."""
    if over := [one for one in holder.traits if is_over(one)]:
        holder.traits = [one for one in holder.traits if not any(one is gone for gone in over)]
        if names := [one.name for one in over if not one.is_forward]:
            play.note(holder, f"Over for {holder.name}: {listed(names)}.")


def carry_forward(play: Play[Any], holder: KitCharacter, amount: int, source: str, *, is_secret: bool = False) -> None:
    """Give someone a bonus on their next roll, under the name of what it came from. Several add up.

    If the amount `is_secret`, only the GM is told it.
    """
    bonus = Bonus(on=[ANY], add=amount)
    holder.traits.append(HeldTrait(name=source, until="roll", bonuses=[bonus], is_forward=True, secret=is_secret))
    play.note(
        holder, f"{holder.name} takes {HIDDEN_BONUS if is_secret else amount_in_words(amount)} on their next roll."
    )
