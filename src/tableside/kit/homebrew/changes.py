"""Changing a counter, and gaining or losing a trait, by whatever route."""

from typing import Any, Literal

from tableside.engine.play import Play
from tableside.engine.text import fold, listed, sentence, signed
from tableside.kit.homebrew.holders import Clock, Gauge, HeldTrait, Holder
from tableside.kit.homebrew.terms import ANY
from tableside.kit.homebrew.trait_types import Bonus, OwnCounter, Trait
from tableside.kit.homebrew.wording import amount_in_words, lasting_in_words

Edge = Literal["full", "empty"]


def gauge_for(play: Play[Any], holder: Holder | None, name: str) -> Gauge | None:
    """The counter or clock that a name means for someone. One of the content's that they lack is put on their sheet."""
    gauge: Gauge | None = play.world.gauge(holder, name)
    if gauge is None and (now := play.library.name_now(("counters",), name)) != name:
        return gauge_for(play, holder, now)
    if gauge is None and holder and (counter := play.library.find(OwnCounter, name)) and counter.of == "character":
        holder.counters.append(counter)
        return holder.gauge_of(counter)
    return gauge


def value_in_words(gauge: Gauge) -> str:
    """What a counter stands at: "2", or "2 of 3"."""
    value = str(gauge.value).replace("-", "−")
    return value if gauge.counter.most is None else f"{value} of {gauge.counter.most}"


def is_secret(holder: Holder | None, counter: OwnCounter) -> bool:
    """Whether only the GM knows what someone's counter, or a clock, stands at."""
    return counter.secret or (holder is not None and holder.visibility != "shown" and not isinstance(counter, Clock))


def tell_of(play: Play[Any], holder: Holder | None, gauge: Gauge, news: str) -> None:
    """Tell those who see a counter of a change to it."""
    counter = gauge.counter
    if counter.of == "table" and not counter.secret:
        play.say_everywhere(news)
    else:
        play.say(news, secret=is_secret(holder, counter))


def move_gauge(play: Play[Any], holder: Holder | None, gauge: Gauge, by: int) -> Edge | None:
    """Add to a counter as far as it goes, and say so. Gives the edge that it has come to, if it has."""
    counter, before = gauge.counter, gauge.value
    gauge.set(before + by)
    whose = counter.name if holder is None or isinstance(counter, Clock) else f"{holder.name}’s {counter.name}"
    moved = gauge.value - before
    news = (
        f"{whose}: {signed(moved)}, to {value_in_words(gauge)}."
        if moved
        else f"{whose}: still {value_in_words(gauge)}."
    )
    if moved:
        tell_of(play, holder, gauge, news)
    else:
        # No other scene need learn that something was tried here.
        play.say(news, secret=is_secret(holder, counter))
    if holder and gauge.value == counter.first:
        holder.counters = [one for one in holder.counters if one.name != counter.name]
    if moved and gauge.value in (counter.most, counter.least):
        return "full" if gauge.value == counter.most else "empty"
    return None


def why_not_gained(holder: Holder, trait: Trait) -> str | None:
    """Why the rules would not give someone a trait, or None."""
    lacking = holder.lacks(trait.requires)
    return f"{trait.name} needs {listed(lacking)}, which {holder.name} lacks." if lacking else None


def gain_trait(play: Play[Any], holder: Holder, trait: Trait) -> None:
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


def lose_trait(play: Play[Any], holder: Holder, name: str) -> None:
    """Take a trait from someone, even one that something brings, and say so. If they lack it, nothing happens."""
    others = [one for one in holder.traits if fold(one.name) != fold(name)]
    if holder.lacks([name]) and len(others) == len(holder.traits):
        return
    holder.traits = others
    if not holder.lacks([name]):
        holder.without.append(name)
    play.note(holder, sentence(f"{holder.name} loses {name}"))


def carry_forward(play: Play[Any], holder: Holder, amount: int, source: str) -> None:
    """Give someone a bonus on their next roll, under the name of what it came from. Several add up."""
    holder.traits.append(HeldTrait(name=source, until="roll", bonuses=[Bonus(on=[ANY], add=amount)], is_forward=True))
    play.note(holder, f"{holder.name} takes {amount_in_words(amount)} on their next roll.")
