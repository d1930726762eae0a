"""Which entries of a library only the GM may read."""

from itertools import chain

from tableside.engine.content import Content, Feature
from tableside.engine.library import Library
from tableside.engine.text import fold

SECRETS_LEFT_OUT = Feature(name="secrets left out")
"""Marks a library as the players' copy, in which a name that cannot be found belongs to a secret entry."""


def _loot_of_packs(library: Library) -> list[Content]:
    """Return the gear, spells and the like that a GM's pack defines and uses in its prepared scenes or secret entries.

    An example is a sword that one of the pack's enemies carries. An entry does not count if its name is already in the
    built-in content or in an earlier pack, so giving an enemy ordinary gear does not hide that gear from players.
    """
    loot: list[Content] = []
    for at, layer in enumerate(library.layers):
        if layer.in_scenes is None:
            continue
        earlier = Library(layers=library.layers[:at])
        new = (
            one
            for one in layer.entries
            if one.can_be_loot and not (one.is_offered or earlier.find(type(one), one.name))
        )
        own = {id(found): found for one in new if (found := library.find(type(one), one.name))}
        found_here = [own.pop(id(one)) for one in list(own.values()) if fold(one.name) in layer.in_scenes]
        for entry in chain(filter(is_marked_secret, layer.entries if own else ()), found_here):
            found_here += filter(None, (own.pop(id(one), None) for one in library.named_by(entry)))
        loot += found_here
    return loot


def is_marked_secret(entry: Content) -> bool:
    """Whether an entry is of a secret type, or is marked as secret."""
    return entry.is_secret or getattr(entry, "secret", False)


def unlisted(library: Library) -> set[int]:
    """Return the Python `id` of each entry that the players' lists leave out because it is a pack's loot."""
    loot = library.once(_loot_of_packs)
    return library.once(secrets).intersection(map(id, loot)) if loot else set()


def secrets(library: Library) -> set[int]:
    """Return the Python `id` of each entry that only the GM may read.

    Such an entry is of a secret type, or is marked as secret. A pack's loot, or an entry whose type `keeps_secrets`, is
    also secret if something secret refers to it and no public entry does. For loot, a prepared scene counts as secret.
    """
    loot = {id(one): one for one in library.once(_loot_of_packs)}

    def reached(roots: list[Content], barred: set[int]) -> set[int]:
        """Return the Python `id` of the `roots`, and of each entry that they lead to which can be secret.

        Entries in `barred` are neither added nor followed. It appends what it finds to `roots`.
        """
        found = {id(one) for one in roots}
        for entry in roots:
            for one in library.named_by(entry):
                can_be_secret = (one.keeps_secrets and not one.is_offered) or id(one) in loot
                if can_be_secret and id(one) not in found and id(one) not in barred:
                    found.add(id(one))
                    roots.append(one)
        return found

    marked = list(filter(is_marked_secret, library.entries))
    plainly = {id(one) for one in marked}
    suspect = reached([*marked, *loot.values()], set())
    return suspect - reached([one for one in library.entries if id(one) not in suspect], plainly)


def without_secrets(library: Library) -> Library:
    """Return a copy of a library with only the entries that players may read, and the marker `SECRETS_LEFT_OUT`."""
    hidden = library.once(secrets)
    return Library([*(entry for entry in library.entries if id(entry) not in hidden), SECRETS_LEFT_OUT])
