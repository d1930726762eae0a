"""The pack types for picks during play: tags on entries, the effect `learn`, and what an entry takes to learn."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, cast

from msgspec import Meta, Struct

from tableside.engine.content import Name
from tableside.engine.keys import HOLDERS_MENU, key
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT
from tableside.engine.text import counted, fold, listed, nearest, quoted
from tableside.kit.homebrew.amounts import Formula, Needs, amount_faults, names_target
from tableside.kit.homebrew.conditions import needs_faults
from tableside.kit.homebrew.formula_wording import needs_in_words, plain_amount
from tableside.kit.homebrew.pack_terms import secret_counters_in

if TYPE_CHECKING:
    from tableside.kit.homebrew.move_types import OwnMove
    from tableside.kit.homebrew.trait_types import RuleSource

    Learnable = RuleSource | OwnMove

MOST_PICKS = 30
LEARNABLE = ("traits", "moves", "gear")

_OR_ONE = {"type": ["array", "string"]}
_Names = Annotated[list[Name], Meta(max_length=30, extra_json_schema=_OR_ONE)]
Tags = Annotated[
    _Names, key("Tags", "Such as fighter. A move can let a player pick from a tag.", use="rare", menu=HOLDERS_MENU)
]


class ToLearn(Struct, kw_only=True, omit_defaults=True, frozen=True):
    """What a character needs before they can pick an entry, and how many picks it takes."""

    needs: Needs = ""
    after: Annotated[_Names, key("Only after these", of=LEARNABLE)] = []
    picks: Annotated[int, Meta(ge=0, le=MOST_PICKS), key("Picks that it takes", "Such as a spell’s level.")] = 1

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error if the condition cannot be read, needs a target, or would give away a secret."""
        yield from needs_faults(self.needs, library)
        if names_target(self.needs):
            yield "needs: there is no target here. To use the character’s own number, leave out “target.”."
        for name in secret_counters_in(library, self.needs):
            yield f"needs: players see what they can pick, which would give away the secret counter {name}."


ANY_TIME = ToLearn()
Learning = Annotated[ToLearn, key("What it takes to learn", use="rare", menu=HOLDERS_MENU)]


class Learn(Struct, kw_only=True, omit_defaults=True, frozen=True):
    """A pick from the entries that have some tags."""

    tagged: Annotated[
        list[Name],
        Meta(min_length=1, max_length=30, extra_json_schema=_OR_ONE),
        key("Tags to pick from", "An entry needs only one of these tags."),
    ]
    count: Annotated[
        Annotated[int, Meta(ge=0, le=MOST_PICKS)] | Formula,
        key("How many to pick", "A number or a formula, such as 1 or @Level+1.", amount=True),
    ] = 1
    replace: Annotated[bool, key("Replace the earlier picks, as when preparing spells")] = False

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each tag that no entry has, and for a count that cannot be read or is a secret."""
        yield from unknown_tag_faults(library, self.tagged)
        yield from amount_faults("count", self.count, knows=RESULT)
        for name in secret_counters_in(library, self.count):
            yield f"count: players see how many they pick, which would give away the secret counter {name}."

    def in_words(self) -> str:
        """Describe the pick as a verb phrase, such as "pick 1 from the fighter list"."""
        lists = f"the {listed(self.tagged, 'or') or '…'} list"
        if self.replace:
            return f"pick up to {plain_amount(self.count)} from {lists}, in place of any earlier picks"
        return f"pick {plain_amount(self.count)} from {lists}"


def tags_of(entry: object) -> Sequence[str]:
    """Return the tags by which an entry can be picked. An entry of a kind that cannot be learned has none."""
    return getattr(entry, "tags", ()) if hasattr(entry, "to_learn") else ()


def to_learn(entry: object) -> ToLearn:
    """Return what an entry takes to learn, or `ANY_TIME` if it is of a kind that cannot be learned."""
    return getattr(entry, "to_learn", ANY_TIME)


def has_tag(entry: object, tags: Sequence[str]) -> bool:
    """Whether an entry has any of the tags, ignoring case."""
    return not set(map(fold, tags)).isdisjoint(map(fold, tags_of(entry)))


def _with_tags(library: Library) -> "list[Learnable]":
    """Return the library's entries that have any tag by which they can be picked, including secret ones."""
    return cast("list[Learnable]", [entry for entry in library.entries if tags_of(entry)])


def tagged_entries(library: Library, tags: Sequence[str]) -> "list[Learnable]":
    """Return the entries that have any of the tags, except secret ones."""
    found = library.once(_with_tags) if tags else ()
    return [entry for entry in found if has_tag(entry, tags) and not getattr(entry, "secret", False)]


def _known_tags(library: Library) -> dict[str, str]:
    """Return every tag in the library as it is written, by its folded form."""
    return {fold(tag): tag for entry in library.written for tag in tags_of(entry)}


def unknown_tag_faults(library: Library, tags: Sequence[str]) -> Iterator[str]:
    """Yield an error about the key `tagged` for each tag that no entry has."""
    for tag in tags:
        if fold(tag) not in (known := library.once(_known_tags)):
            hint = nearest(tag, known.values()) if known else "Add it to the `tags` of the entries to pick from."
            yield f"tagged: no entry has the tag {quoted(tag)}. {hint}"


def learning_faults(entry: "Learnable", library: Library) -> Iterator[str]:
    """Yield an error if an entry says what it takes to learn but has no tags, or must come after itself."""
    terms = to_learn(entry)
    if terms != ANY_TIME and not tags_of(entry):
        yield "to_learn: only an entry with `tags` can be picked. Give it a tag."
    if any(library.lookup(LEARNABLE, name) == library.lookup((entry.topic,), entry.name) for name in terms.after):
        yield "to_learn: an entry cannot come after itself."


def learning_in_words(entry: "Learnable") -> Iterator[str]:
    """Yield sentences for the lists that an entry is on, and what it takes to learn."""
    tags, terms = tags_of(entry), to_learn(entry)
    if tags:
        yield f"On the {listed(tags)} list{'s' * (len(tags) > 1)}."
    limits = [terms.needs and f"if {needs_in_words(terms.needs)}", terms.after and f"after {listed(terms.after)}"]
    if any(limits):
        yield f"Can be picked only {', and '.join(str(one) for one in limits if one)}."
    if terms.picks != 1:
        yield f"Takes {counted(terms.picks, 'pick')}." if terms.picks else "Takes no picks."
