"""The pack keys for things that are named in play, such as vows, and the references that point to one named copy."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from msgspec import Meta

from tableside.engine.content import Content
from tableside.engine.keys import NAMED_IN_AMOUNTS, key
from tableside.engine.library import Library
from tableside.engine.text import fold, listed

RANK = "rank"
"""The special `@name` of the number of a copy's rank."""
MOST_COPIES = 60
MOST_RANKS = 20
# Nobody can type this in a name.
_SEPARATOR = "\x1f"

Many = Annotated[
    bool,
    key(
        "Can have several named copies",
        "Players make their own vows, Aspects or injuries. The GM makes the copies of a clock.",
        use="rare",
    ),
]
Ranks = Annotated[
    dict[Annotated[str, Meta(min_length=1, max_length=100)], Annotated[int, Meta(ge=-99, le=99)]],
    Meta(max_length=MOST_RANKS),
    key("A rank for its copies", use="rare", one="a rank"),
]


def reference(name: str, copy_id: str) -> str:
    """Return what stands for a trait or a counter of one copy, in a cost or an effect. It fits where a name does."""
    return f"{name[:80]}{_SEPARATOR}{copy_id}"


def plain_name(name: str) -> str:
    """Return the trait's or counter's name from a `reference`. Any other name is returned as it is."""
    return name.partition(_SEPARATOR)[0]


def copy_id_in(name: str) -> str:
    """Return the copy's id from a `reference`, or "" for any other name."""
    return name.partition(_SEPARATOR)[2]


def is_many(entry: object) -> bool:
    """Whether an entry is a trait or a counter of which players make named copies."""
    return bool(getattr(entry, "many", False)) and not is_kind_of_clock(entry)


def is_kind_of_clock(entry: object) -> bool:
    """Whether an entry is a clock with `many`, of which the GM makes and names as many as they need."""
    return bool(getattr(entry, "many", False)) and getattr(entry, "of", "character") != "character"


def lacks_copies(entry: Content) -> bool:
    """Whether characters are known to have no named copies of an entry, because it lacks `many` or is a clock.

    It is False for an entry with no `many` attribute, such as one that could not be read.
    """
    return not getattr(entry, "many", True) or is_kind_of_clock(entry)


def can_be_given(entry: Content) -> bool:
    """Whether `give` and `take` can name an entry. They can name anything but a clock or a counter without `many`."""
    return entry.topic != "counters" or not lacks_copies(entry)


def can_pay(entry: Content) -> bool:
    """Whether a cost can name a counter or some gear. A clock with `many` cannot pay one."""
    return not is_kind_of_clock(entry)


def ranks_of(entry: object) -> Mapping[str, int]:
    """Return the number of each rank that an entry's copies can have, by the rank's name."""
    return getattr(entry, "ranks", {})


def _kinds_by_name(library: Library) -> dict[str, Content]:
    """Return the entries with `many`, except clocks, by their own folded names and by those of a trait's counters."""
    kinds = [entry for entry in library.written if is_many(entry)]
    inner = {library.name_now(("counters",), name): one for one in kinds for name in getattr(one, "counters", ())}
    return {fold(name): one for name, one in (inner | {one.name: one for one in kinds}).items()}


def kind_named(library: Library, name: str) -> Content | None:
    """Return the entry with `many` that has this name, or that gives each of its copies a counter with this name.

    Return None if there is none, or if it is a clock.
    """
    kinds = library.once(_kinds_by_name)
    return kinds.get(fold(library.name_now(NAMED_IN_AMOUNTS, name))) or kinds.get(fold(name)) if kinds else None


def many_faults(entry: Content, library: Library, unusable: Mapping[str, object]) -> Iterator[str]:
    """Yield an error for each problem with an entry's `many` or `ranks`.

    `unusable` has the value of each of its keys that cannot be set together with `many`.
    """
    if is_many(entry) or is_kind_of_clock(entry):
        yield from (f"{name}: this cannot be used together with `many`." for name, value in unusable.items() if value)
    elif ranks_of(entry):
        yield "ranks: only named copies have ranks, so set `many` too."
    if ranks_of(entry) and (other := library.lookup(NAMED_IN_AMOUNTS, RANK)):
        yield f"ranks: @{RANK} would mean both a copy’s rank and {other.name}. Rename {other.name}."
    if len(set(map(fold, ranks_of(entry)))) < len(ranks_of(entry)):
        yield "ranks: two ranks have the same name."


def many_in_words(entry: Content) -> Iterator[str]:
    """Yield sentences that say that an entry has named copies, and what their ranks are."""
    if is_many(entry):
        yield "You can have several, each with its own name."
    if is_kind_of_clock(entry):
        yield "The GM can set several of these clocks, each with its own name. You choose which one an effect moves."
    if ranks := ranks_of(entry):
        yield f"Each has a rank: {listed((f'{name} ({number})' for name, number in ranks.items()), 'or')}."
