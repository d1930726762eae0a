"""Turning the text of a pasted row into a row's keys: its dice, its foes, and whether it rolls again."""

import html
import re
from typing import Any

from tableside.engine.keys import IN_BRACES
from tableside.engine.library import Library
from tableside.kit.homebrew.amounts import amount_faults, has_dice
from tableside.kit.random_tables.foe_names import FoeNames
from tableside.kit.random_tables.pasting.found import FoundRow
from tableside.kit.random_tables.table_types import INLINE_DICE, table_named

_MARKUP = (
    (re.compile(r"`dice: ?([^`|]{1,50})[^`]{0,50}`"), r"[[\1]]"),
    (re.compile(r"(?<!\[)\[([^\[\]]{1,200})\]\([^()\s]{0,300}\)"), r"\1"),
    (re.compile(r"(\*\*|__)(?=\S)(.{1,500}?)(?<=\S)\1"), r"\2"),
    (re.compile(r"(?<![\w*])([*_])(?=[^\s*_])([^*_]{1,200})(?<=\S)\1(?![\w*])"), r"\2"),
    (re.compile(r"<br ?/?>", re.IGNORECASE), " "),
    (re.compile(r"\\\|"), "|"),
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_DICE = r"[0-9]{0,2}d[0-9]{1,3}(?: ?[-+−] ?[0-9]{1,3}(?!\w))?(?: ?[x×*] ?[0-9]{1,5}(?:,000)?)?"
_BARE_DICE = re.compile(rf"\[\[[^\[\]]*\]\]|\{{[^{{}}]*\}}|(?<![\w+-])({_DICE})(?!\w)", re.IGNORECASE)
# Dice with these words around them are a rule for later, such as a weapon's damage, and not a number of things.
_RULE_BEFORE = re.compile(r"\b(?:a|an|the|one|extra|additional|deals?|does|(?:re)?roll(?:s|ing)?)\W*$", re.IGNORECASE)
_THINGS_AFTER = re.compile(
    r" +(?!(?:\w+ )?(?:damage|dmg)\b|(?:and|or|to|on|for|if|of|per|each|instead|die|dice|table|when|in)\b)[^\W\d]",
    re.IGNORECASE,
)
# Every Wound's penalty lasts this long, so these words add nothing to it.
_UNTIL_MENDED = r"until (?:it is |it['’]s |it |you are |fully )?(?:mended|healed|treated|cured|heals|mends)"
_SPAN = re.compile(r"(?<![\w+.–-])([1-9][0-9]?)[-–]([1-9][0-9]?)(?![\w–-])")
_ROLL_AGAIN = re.compile(
    r"\W*(?:re-?)?(?:roll|draw) (?:again,? )?(?:on this table )?"
    r"(twice|two more|(?:two|2|three|3)(?: more)? times|again\W*$)"
    r"(?!(?: more| again)? on (?!this))",
    re.IGNORECASE,
)


class RowReader:
    """Turns pasted rows into pack keys. It finds the names of foes, stats and other tables in `library`."""

    def __init__(self, library: Library, *, for_wounds: bool) -> None:
        self._library = library
        self._for_wounds = for_wounds
        self._foes = FoeNames(one.name for one in library.props("foe").values())
        stats = "|".join(re.escape(one) for name in library.names(("stats",)) for one in (name, library.called(name)))
        self._penalty = rf"(?:[-−–]([1-9]) (?:to )?({stats})|({stats}):? ?[-−–]([1-9]))"

    def penalty_left_in(self, text: str) -> str:
        """Return a penalty that is still in a Wound's text after `keys_of`, and so will not be applied, or ""."""
        found = re.search(rf"(?<!\w){self._penalty}(?!\w)", text, re.IGNORECASE) if self._for_wounds else None
        return found[0] if found else ""

    def keys_of(self, row: FoundRow) -> dict[str, Any]:
        """Return a row's keys as a pack would have them, without empty ones. They are not validated.

        Markup is removed from the text, and dice that count things are put in double brackets. The foes that it names
        go in `foes`, and "Roll twice" in `again`. A Wound gets neither, but its penalty is moved into keys.
        """
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), row.text)
        for pattern, plain in _MARKUP:
            text = pattern.sub(plain, text)
        text = _BARE_DICE.sub(self._bare_dice, INLINE_DICE.sub(self._in_brackets, " ".join(text.split())))
        text = _SPAN.sub(self._span_as_dice, text)
        named = [name for name, _ in self._foes.mentions(INLINE_DICE.sub("1", IN_BRACES.sub("", text)))]
        keys = {"on": row.on, "text": text, "foes": list(dict.fromkeys(named))[:30], "again": row.again or _again(text)}
        if self._for_wounds:
            keys = {"on": row.on, **self._with_penalty(text)}
        return {name: value for name, value in keys.items() if value}

    def _with_penalty(self, text: str) -> dict[str, Any]:
        """Return the keys of a Wound: its text, and its attribute and penalty if the text has one such as "−1 Agility".

        Only the first penalty that stands alone in brackets or ends a sentence counts. It is taken out of the text,
        unless it is the whole text.
        """
        # A penalty with other words after it, as in "−1 Agility when you climb", is for the GM to apply.
        penalty = f"{self._penalty}(?:,? {_UNTIL_MENDED})?"
        if not (
            found := re.search(rf"[ :;,–—-]*(?:\( ?{penalty} ?\)|(?<!\w){penalty}(?=[.;]|$))", text, re.IGNORECASE)
        ):
            return {"text": text}
        number, stat = sorted(filter(None, found.groups()), key=lambda one: not one.isdecimal())
        rest = (text[: found.start()] + text[found.end() :]).replace("..", ".").lstrip(" .;")
        return {"text": rest or text, "attribute": self._library.name_now(("stats",), stat), "penalty": -int(number)}

    def _in_brackets(self, found: re.Match[str]) -> str:
        """Return the replacement for some matched text in double brackets.

        Dice stay as they are, another table's name is put in braces, and anything else becomes plain words.
        """
        if has_dice(found[1]) and re.match(r"[\s(0-9]*d", found[1], re.IGNORECASE) and "@" not in found[1]:
            return found[0]
        if table := table_named(self._library, found[1]):
            return f"{{{table.name}}}"
        return found[1].rpartition("|")[2]

    def _bare_dice(self, found: re.Match[str]) -> str:
        """Return matched dice in double brackets if they count things, as in "1d4 wolves" or "Wolves (1d4)".

        Any other match is returned unchanged.
        """
        if not found[1]:
            return found[0]
        dice = re.sub("[xX×]", "*", found[1]).replace("−", "-").replace(",", "")
        before, after = found.string[max(0, found.start() - 100) : found.start()], found.string[found.end() :][:100]
        counts_things = _THINGS_AFTER.match(after) and not _RULE_BEFORE.search(before)
        counts_foes = self._foes.is_counted_after(before, after)
        return f"[[{dice}]]" if (counts_things or counts_foes) and not any(amount_faults("", dice)) else found[0]

    def _span_as_dice(self, found: re.Match[str]) -> str:
        """Return a matched span that counts foes as dice in double brackets: 2–12 is 2d6, and 2–5 is 1d4+1.

        Any other span is returned unchanged.
        """
        low, high = int(found[1]), int(found[2])
        before, after = found.string[: found.start()][-100:], found.string[found.end() :][:100]
        if low >= high or not (self._foes.is_counted_before(after) or self._foes.is_counted_after(before, after)):
            return found[0]
        if low == 1 or high / low in (4, 6, 8, 10, 12, 20):
            return f"[[{low}d{high // low}]]"
        return f"[[1d{high - low + 1}+{low - 1}]]"


def _again(text: str) -> int:
    """Return how many more rolls a text asks for if it starts with words such as "Roll twice", or else 0."""
    if not (found := _ROLL_AGAIN.match(text)):
        return 0
    return 1 if found[1].lower().startswith("again") else 3 if re.match("three|3", found[1].lower()) else 2
