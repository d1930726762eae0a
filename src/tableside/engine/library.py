"""The content that a table plays with: the game's own, and its packs'."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from hashlib import blake2b
from typing import Any, TypeVar, cast

from msgspec import Struct

from tableside.engine.content import Content, E, Feature, Label, Prop, entries_around
from tableside.engine.encoding import to_json
from tableside.engine.keys import (
    GEAR,
    NAMED_IN_AMOUNTS,
    Key,
    Topics,
    at_name,
    keys_of,
    names_in,
    with_names_replaced,
    within,
)
from tableside.engine.layers import Layer, Lookup, Memo
from tableside.engine.text import fold, nearest, quoted, sentence

# These limit the memory that one library's cache of descriptions can take.
_MOST_WORDINGS = 500
_LONGEST_WORDING = 2_000


R = TypeVar("R")


class Library:
    """All the content at a table. A later entry replaces an earlier one with the same type and name.

    It is a stack of layers, one for each pack. Nothing is merged or linked until it is asked for.
    """

    def __init__(self, entries: Iterable[Content] = (), *, layers: Iterable[Layer] = ()) -> None:
        """Stack the `layers` in order, with `entries` on top as one more layer, which counts as built in."""
        top = Layer(entries)
        self.layers = [*layers, top] if top.entries else [*layers]
        self._merged: dict[type[Content] | str, dict[str, Content]] = {}
        self._shelves: dict[type[Content], dict[str, Content]] = {}
        self._latest: dict[str, Content | None] = {}
        self._derived: dict[object, Any] = {}
        self._wordings: dict[Hashable, str] = {}

    def with_entries(self, entries: Iterable[Content]) -> "Library":
        """Return a new library with more entries on top of this one's. They count as built in, and not as a pack's."""
        return Library(entries, layers=self.layers)

    def remembered(self, layer: Layer, key: Hashable, work_out: "Callable[[Library], R]") -> R:
        """Return `work_out(library)` for something that depends on one layer, and cache it on that layer.

        Other libraries reuse the result, unless they answer one of its lookups differently. So adding a pack repeats no
        work on the packs that it does not affect. Callers must not change the result.
        """
        memo = layer.memos.get(key)
        if memo is None or any(ask(self, *args) != answer for (ask, args), answer in memo.lookups.items()):
            watched = _Watched(self)
            memo = layer.memos[key] = Memo(work_out(watched), watched.lookups)
        return cast(R, memo.result)

    # Every lookup ends in one of the next four methods, or in `all` or `once`. `_Watched` relies on that.

    def _one_written(self, group: type[Content] | str, folded: str) -> Content | None:
        """Return the entry of a type or a topic with a normalized name, as it was written, or None."""
        return self._index(group).get(folded)

    def _all_written(self, group: type[Content] | str | None) -> list[Content]:
        """Return the entries of a type or a topic, or with None all entries, as they were written."""
        if group is None:
            return list({(type(one), fold(one.name)): one for layer in self.layers for one in layer.entries}.values())
        return list(self._index(group).values())

    def _renamed(self) -> list[Content]:
        """Return the written entries that have former names, except those that a later pack has replaced."""
        renamed = (one for layer in self.layers for one in layer.renamed)
        return [one for one in renamed if self._index(type(one))[fold(one.name)] is one]

    def _kinds_prepared_as(self, prop: Prop) -> list[type[Content]]:
        """Return the types of entry in this library that a prepared scene can use as `prop`, such as "foe"."""
        return list(dict.fromkeys(kind for layer in self.layers for kind in layer.kinds() if kind.prepared_as == prop))

    def _index(self, group: type[Content] | str) -> dict[str, Content]:
        """Return the entries of a type or a topic as they were written, by normalized name."""
        if group not in self._merged:
            self._merged[group] = _merge([layer.index[group] for layer in self.layers if group in layer.index])
        return self._merged[group]

    def _shelf(self, kind: type[Content]) -> dict[str, Content]:
        """Return the entries of a type, ready for play, by normalized name."""
        if kind not in self._shelves:
            layers = (layer for layer in self.layers if kind in layer.index)
            linked = [self.remembered(layer, kind, partial(_link_all, layer.index[kind])) for layer in layers]
            # If two threads get here together, both must end up with the very same entries.
            self._shelves.setdefault(kind, _merge(linked))
        return self._shelves[kind]

    def _link(self, entry: E) -> E:
        """Return the version of a written entry that is ready for play."""
        return cast(E, self._shelf(type(entry))[fold(entry.name)])

    @property
    def written(self) -> list[Content]:
        """All its entries, as they were written."""
        return self._all_written(None)

    @cached_property
    def entries(self) -> list[Content]:
        """All its entries, ready for play. See `as_played`."""
        return list(map(self._link, self.written))

    @cached_property
    def labels(self) -> dict[str, str]:
        """The table's name for each stat that it has renamed, by the stat's original name."""
        labels = cast(list[Label], self._all_written(Label))
        return {stat.name: one.text for one in labels if (stat := self._one_written("stats", fold(one.name)))}

    def as_played(self, entry: E) -> E:
        """Return an entry ready for play, with its shorthand expanded, its references updated and its rules linked."""
        return with_names_replaced(entry.expanded(), self.name_now).linked(self)

    def name_now(self, topics: Topics, name: str) -> str:
        """Return the present name of the entry that a name refers to, or the name itself if there is no such entry."""
        found = self._written_as(topics, name)
        return found.name if found else name

    def _written_as(self, topics: Topics, name: str) -> Content | None:
        """Find a written entry in some topics by its name, its label, its @name or a former name."""
        wanted, is_amount = fold(name), topics == NAMED_IN_AMOUNTS
        gear_is_last = topics[-1:] == (GEAR,)
        for topic in topics[:-1] if gear_is_last else topics:
            if entry := self._one_written(topic, wanted):
                return entry
        found = self._by_label.get(wanted) if "stats" in topics else None
        found = found or (self._by_at_name.get(wanted) if is_amount else None)
        found = found or next(filter(None, (self._former_names.get((topic, wanted)) for topic in topics)), None)
        if found or not gear_is_last:
            return found
        return self._one_written(GEAR, wanted) or (self._gear_by_at_name.get(wanted) if is_amount else None)

    @cached_property
    def _gear_by_at_name(self) -> dict[str, Content]:
        """The gear, as it was written, by its normalized @name."""
        return {fold(at_name(one.name)): one for one in self._all_written(GEAR)}

    @cached_property
    def _former_names(self) -> dict[tuple[str, str], Content]:
        """The renamed entries, as they were written, by topic and normalized former name."""
        named = ((one, name) for one in self._renamed() for name in one.former_names())
        return {(topic, fold(name)): one for one, name in named for topic in one.topics()}

    @cached_property
    def _by_label(self) -> dict[str, Content | None]:
        """The stats that the table has renamed, as they were written, by their normalized new names."""
        return {fold(label): self._one_written("stats", fold(name)) for name, label in self.labels.items()}

    @cached_property
    def _by_at_name(self) -> dict[str, Content | None]:
        """The entries other than gear that dice notation can name, by their normalized @names.

        A renamed stat is also under its label.
        """
        named = [(one.name, one) for topic in reversed(NAMED_IN_AMOUNTS[:-1]) for one in self._all_written(topic)]
        labelled = [(label, self._by_label[fold(label)]) for label in self.labels.values()]
        return {fold(at_name(name)): one for name, one in [*named, *labelled]}

    def lookup(self, topics: Topics, name: str) -> Content | None:
        """Find an entry in some topics by its name, its label or a former name, and return it ready for play, or None.

        The first topic that has the name wins. With `NAMED_IN_AMOUNTS` as the topics, an @name finds it too.
        """
        found = self._written_as(topics, name)
        return self._link(found) if found else None

    def names(self, topics: Topics) -> list[str]:
        """Return the names of all the entries in some topics."""
        return list(dict.fromkeys(one.name for topic in topics for one in self._all_written(topic)))

    def latest(self, topic: str) -> Content | None:
        """Return the last entry of a topic, or None. It is the one that applies, where only one can.

        An entry that replaces an earlier one of the same name takes that one's place in the order.
        """
        if topic not in self._latest:
            found = next(reversed(self._all_written(topic)), None)
            self._latest[topic] = self._link(found) if found else None
        return self._latest[topic]

    def supports(self, key: Key) -> bool:
        """Whether this game has the `Feature` that a key needs, if it needs one."""
        return "feature" not in key.extra or self.find(Feature, key.extra["feature"]) is not None

    def all(self, kind: type[E]) -> list[E]:
        """Return every entry of exactly this type, ready for play. Secret entries are included."""
        return cast(list[E], list(self._shelf(kind).values()))

    def find(self, kind: type[E], name: str) -> E | None:
        """Return the entry of exactly this type with this name, ignoring case and punctuation, or None.

        Unlike `lookup`, it does not know former names or labels.
        """
        found: Any = self._one_written(kind, fold(name))
        return self._link(found) if found else None

    def named(self, kind: type[E], names: Iterable[str]) -> list[E]:
        """Return the entries of a type that have these names, in that order. Unknown and former names are skipped."""
        return [entry for name in names if (entry := self.find(kind, name))]

    def props(self, prop: Prop) -> Mapping[str, Content]:
        """Return the entries that a prepared scene can use as foes, as loot or as its map, by normalized name."""
        return _Props(self, self._kinds_prepared_as(prop))

    def is_built_in(self, entry: Content) -> bool:
        """Whether none of the table's packs has an entry with this type and name, even if the game has none either."""
        packs = (layer for layer in self.layers if layer.in_scenes is not None)
        return not any(fold(entry.name) in layer.index.get(type(entry), ()) for layer in packs)

    def once(self, work_out: "Callable[[Library], R]") -> R:
        """Return `work_out(library)`, and cache it for this library. Callers must not change the result.

        The function itself is the key, so do not pass a new lambda each time.
        """
        if work_out not in self._derived:
            self._derived[work_out] = work_out(self)
        result: R = self._derived[work_out]
        return result

    def called(self, name: str) -> str:
        """Return the table's name for a stat. Any other name is returned unchanged."""
        return self.labels.get(name, name)

    def with_stat_labels(self, rules: str, escape: Callable[[str], str] = str) -> str:
        """Replace each stat's name in a text with the table's name for it.

        If the text is escaped, as HTML is, pass the function that escaped it as `escape`. It is applied to both names.
        """
        if not self.labels:
            return rules
        pattern = "|".join(re.escape(escape(name)) for name in sorted(self.labels, key=len, reverse=True))
        labels = {escape(name): escape(label) for name, label in self.labels.items()}
        return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", lambda found: labels[found[0]], rules)

    def describe(self, entry: Content) -> str:
        """Return an entry's summary and rules as text, using the table's names for stats."""
        return self.worded(_description, entry)

    def worded(self, word: "Callable[[Library, E], str]", entry: E) -> str:
        """Return `word(library, entry)`, which must depend on nothing else, and cache it for this library.

        The key is the entry's whole content, since each sheet has its own copy, which may differ from the library's.
        """
        key = word, type(entry), blake2b(to_json(entry)).digest()
        if (text := self._wordings.get(key)) is None:
            if len(self._wordings) >= _MOST_WORDINGS:
                self._wordings.clear()
            text = word(self, entry)
            if len(text) <= _LONGEST_WORDING:
                self._wordings[key] = text
        return text

    def faults_of(self, thing: Struct, entry: Content | None = None) -> Iterator[str]:
        """Yield a message for each fault in one struct of an `entry`. Nested structs are skipped.

        It reports unknown names, and keys that need a feature which this game lacks. If no such key is used, it also
        yields the struct's own `faults`.
        """
        for key, topics, name in names_in(thing):
            if not self._written_as(topics, name):
                is_at_name = topics == NAMED_IN_AMOUNTS
                local = list(map(at_name, entry.local_names(self))) if entry and is_at_name else []
                if fold(name) not in map(fold, local):
                    known = map(self.called, self.names(topics))
                    hint = nearest(name, [*local, *map(at_name, known)] if is_at_name else known)
                    yield f"{key.name}: {quoted('@' * is_at_name + name)} is not known. {hint}"
        unused = [key for key in keys_of(type(thing)) if not self.supports(key)]
        if given := [key for key in unused if getattr(thing, key.name) != key.default]:
            yield from (f"{key.name}: this game has no {key.extra['feature']}. Leave it out." for key in given)
        elif hasattr(thing, "faults"):
            yield from thing.faults(self)

    def faults_among(self, structs: Sequence[Struct]) -> Iterator[tuple[int, str]]:
        """Yield (index, message) for each fault in a list of entries and of all the structs that are nested in them."""
        entries = entries_around(structs)
        for at, thing in enumerate(structs):
            yield from ((at, fault) for fault in self.faults_of(thing, entries.get(id(thing))))

    def named_by(self, entry: Content) -> list[Content]:
        """Return the entries that an entry or its nested structs name. An entry that is named twice is listed twice.

        Unknown names are skipped, and so is whatever those entries name in turn.
        """
        named = (self.lookup(topics, name) for inner in within(entry) for _, topics, name in names_in(inner))
        return list(filter(None, named))


def _merge(parts: list[dict[str, Content]]) -> dict[str, Content]:
    """Combine dicts of entries so that later ones win. A single dict is returned itself, and is not copied."""
    if len(parts) == 1:
        return parts[0]
    merged: dict[str, Content] = {}
    for part in parts:
        merged.update(part)
    return merged


def _link_all(entries: dict[str, Content], library: Library) -> dict[str, Content]:
    """Return some written entries ready for play, under the same keys."""
    return {name: library.as_played(entry) for name, entry in entries.items()}


def _description(library: Library, entry: Content) -> str:
    """Return an entry's summary followed by its rules in words, using the table's names for stats."""
    summary, rules = entry.summary(), list(filter(None, entry.rules_in_words(library)))
    whole = " ".join([sentence(summary) if summary and rules else summary, *rules])
    return library.with_stat_labels(whole.replace(" \n", "\n").strip())


class _Watched(Library):
    """A library that passes each lookup on to another, and records the answer."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._linked: dict[int, Content] = {}
        # It has caches of its own, or the lookups behind a cached result would not be recorded.
        self._wordings, self._latest = {}, {}
        self.lookups: dict[Lookup, Any] = {}

    def _ask(self, ask: Callable[..., R], *args: object) -> R:
        """Return the real library's answer to the method `ask`, and record it in `lookups` for reuse."""
        if (ask, args) not in self.lookups:
            self.lookups[ask, args] = ask(self._library, *args)
        return cast(R, self.lookups[ask, args])

    def _one_written(self, group: type[Content] | str, folded: str) -> Content | None:
        """Return the real library's written entry with a normalized name, or None, and record the lookup."""
        return self._ask(Library._one_written, group, folded)

    def _all_written(self, group: type[Content] | str | None) -> list[Content]:
        """Return the real library's written entries of a type or a topic, or all of them, and record the lookup."""
        return self._ask(Library._all_written, group)

    def _renamed(self) -> list[Content]:
        """Return the real library's written entries that have former names, and record the lookup."""
        return self._ask(Library._renamed)

    def _kinds_prepared_as(self, prop: Prop) -> list[type[Content]]:
        """Return the real library's types of entry that can be used as `prop`, and record the lookup."""
        return self._ask(Library._kinds_prepared_as, prop)

    def all(self, kind: type[E]) -> list[E]:
        """Return a new list of the real library's entries of a type, ready for play, and record the lookup."""
        return list(self._ask(Library.all, kind))

    def once(self, work_out: Callable[[Library], R]) -> R:
        """Return the real library's cached result of `work_out`, and record the lookup."""
        return cast(R, self._ask(Library.once, work_out))

    def with_entries(self, entries: Iterable[Content]) -> Library:
        """Return an ordinary library with more entries on top. This records a lookup of all the written entries."""
        return Library([*self.written, *entries])

    def _link(self, entry: E) -> E:
        """Make one written entry ready for play, and cache it. The lookups that this takes are recorded."""
        # One at a time, since the other library may be in the middle of linking this very kind.
        if id(entry) not in self._linked:
            self._linked[id(entry)] = self.as_played(entry)
        return cast(E, self._linked[id(entry)])


class _Props(Mapping[str, Content]):
    """The entries of some kinds by folded name, looked up as they are asked for."""

    def __init__(self, library: Library, kinds: list[type[Content]]) -> None:
        self._library = library
        self._kinds = kinds

    def __getitem__(self, name: str) -> Content:
        """Return the entry with this name from the last kind that has one. Raises `KeyError` if none has."""
        for kind in reversed(self._kinds):
            if found := self._library.find(kind, name):
                return found
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        """Iterate over the normalized names of the entries, without repeats."""
        return iter(dict.fromkeys(fold(one.name) for kind in self._kinds for one in self._library.all(kind)))

    def __len__(self) -> int:
        """Count the different names, by going through all the entries."""
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        """Whether the library has any entry of these kinds, which it tells without linking them."""
        return bool(self._kinds)
