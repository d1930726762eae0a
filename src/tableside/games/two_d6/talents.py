"""Deciding whether a Talent, which is free text, names a weapon."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tableside.engine.library import Library
from tableside.engine.text import fold
from tableside.games.two_d6.content_types import Gear

_UNARMED = frozenset(("fist", "unarmed", "brawling", "boxing", "punching"))
# Words that link a weapon to the rest of a phrase, and say nothing about which weapon it is.
_LINKS = frozenset(("a", "an", "the", "my", "with", "of", "and", "or", "in", "on", "at", "&"))
# Words that are often written as one with a weapon's name. "Cross" is not one, since a crossbow is no kind of bow.
_KINDS = re.compile(r"\b(long|short|great|broad|war|battle|hand|quarter|pole)(?=[a-z]{3})")
_SKILLS = re.compile(r"(?<=[a-z]{3})(play|fighting|s?manship|s?m[ae]n|s?wom[ae]n)\b")
# Ways to use a weapon. Any other -ing word, as in "Forging swords", names a different task.
_USES = frozenset(
    ("fighting", "throwing", "hunting", "fencing", "dueling", "duelling", "shooting", "wielding", "swinging", "using")
)
_SYNONYMS = {"knives": "knife", "staves": "staff", "ax": "axe", "archery": "bow", "archer": "bow"}


def _words(text: str) -> list[str]:
    """Split a name into normalized words, so that "Longbows", "Long bow" and "long-bow" all give the same list.

    Any final "s" is dropped, and synonyms are replaced, so "Archery" gives "bow". Use the words only for comparing.
    """
    spaced = _SKILLS.sub(" fighting", _KINDS.sub(r"\1 ", re.sub("[,/;]", " and ", fold(text))))
    return [_SYNONYMS.get(word, word).removesuffix("s") for word in spaced.replace("cross bow", "crossbow").split()]


def _weapon_names(library: Library) -> frozenset[str]:
    """Return the name of each weapon in the library, as its `_words` joined by spaces."""
    return frozenset(" ".join(_words(gear.name)) for gear in library.all(Gear) if gear.kind == "weapon")


def _kinds_named(words: list[str], noun: str) -> Iterator[str]:
    """Yield the word that describes `noun` each time that a Talent mentions using one, or "" if none does.

    For "sword", the words of "Short sword" give "short", and those of "Sword belts" give nothing.
    """
    for before, word, after in zip(["with", *words], words, [*words[1:], "with"], strict=False):
        if word == noun and after in _LINKS | _USES and (before in _USES or not before.endswith("ing")):
            yield "" if before in _LINKS | _USES else before


def names_weapon(library: Library, talent: str, weapon: str) -> bool:
    """Whether a Talent refers to the weapon with this name.

    Either may be the more specific, so "Swords" applies to a short sword, and "Long bow" to a bow. A Talent does not
    apply if it names another kind, as "Hand axe" does for a battle axe, or another of the table's weapons, as
    "Greatsword" does for a sword. Bare hands also match words such as "Brawling".
    """
    return _names_weapon(talent, weapon, library.once(_weapon_names))


@lru_cache(maxsize=1024)
def _names_weapon(talent: str, weapon: str, known: frozenset[str]) -> bool:
    """Do the work of `names_weapon`, with a cache. `known` holds the table's weapons, from `_weapon_names`."""
    words, name = _words(talent), _words(weapon)
    if name == ["bare", "hand"]:
        return bool(_UNARMED.intersection(words)) or " ".join(name) in " ".join(words)
    if not name or words == name:
        return bool(name)
    # In "Sword of the Dawn", the noun comes before the link.
    *own_kinds, noun = name[: name.index("of", 1)] if "of" in name[1:] else name
    return any(
        not kind or kind in own_kinds or not (own_kinds or f"{kind} {noun}" in known)
        for kind in _kinds_named(words, noun)
    )
