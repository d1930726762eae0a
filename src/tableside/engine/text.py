"""Reading numbers and names as people type them, and writing them in sentences."""

import heapq
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice, pairwise
from typing import Literal

from tableside.dice.scanner import TIDY

_WHOLE = re.compile(r"([-+]?) ?([0-9]{1,15})(?:\.0{1,2})?")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_APOSTROPHES = str.maketrans("‘’_-", "''  ")
_QUOTATION_MARKS = str.maketrans(dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("‚‛ʼ", "'"))
# Unicode's default ignorable code points, which take no room on the page, and the control characters besides spacing.
_INVISIBLE = re.compile(
    "[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
_ARTICLE = re.compile(r"\A(?:the|an?) +(?=\S)", re.IGNORECASE)
_YES_OR_NO = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
# No combining mark is a word character. Unicode's stream-safe format holds that real text has at most 30 in a row.
_RUN_OF_MARKS = re.compile(r"[^\w\x00-\x7f]{30}")
# Longer text is no name, number or label, whatever it might shrink to.
_LONGEST_NAME = 1_000
_MOST_NAMES_COMPARED = 1_000
_PLAINER = (
    dict.fromkeys("‘’‚ʼ´′", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("−‐‑‒–—―", "-")
    | {"…": "...", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
)
# Accents, the optional vowels of Hebrew and Arabic, and what cannot be seen. Other scripts' marks make other letters.
_OPTIONAL = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u00ad\u200b\ufe0f"
_NOT_PLAIN = re.compile(f"[{_OPTIONAL}]+|[{''.join(_PLAINER)}]")


def normalized(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """Like `unicodedata.normalize`, but in linear time.

    That function sorts a run of combining marks in quadratic time, so this gives it long runs in pieces.
    """
    if text.isascii():
        return text
    cuts = [0, *(run.end() for run in _RUN_OF_MARKS.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))


def whole_number(value: object) -> int | None:
    """Read a whole number however it was typed, such as "+2" or "−1". Return None if it is not one."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if isinstance(value, str) and len(value) <= _LONGEST_NAME:
        found = _WHOLE.fullmatch(normalized("NFKC", value).translate(TIDY).strip())
        return int(found[1] + found[2]) if found else None
    return None


def whole_numbers(text: str) -> list[int] | None:
    """Read whole numbers that are separated by commas, semicolons or spaces.

    Return None if anything else is there, or if the text is empty.
    """
    numbers = [whole_number(word) for word in re.split("[,; ]+", text.strip(",; "))]
    return None if None in numbers else [number for number in numbers if number is not None]


def yes_or_no(value: object) -> bool | None:
    """Read a bool, or the word true, false, yes, no, on or off in any case. Return None for anything else, even 1."""
    return value if isinstance(value, bool) else _YES_OR_NO.get(fold(value)) if isinstance(value, str) else None


def is_storable(text: str) -> bool:
    """Whether text has no NUL and no lone surrogate, which the databases refuse."""
    return not _UNSTORABLE.search(text)


def tidy_line(text: str) -> str:
    """Return text as one line of normalized Unicode, with single spaces. Invisible text becomes empty."""
    line = " ".join(normalized("NFC", text).split())
    if line.isascii() and line.isprintable():
        return line
    return line.strip(" \u200b\u2060\ufeff") if _INVISIBLE.sub("", line).strip() else ""


def tidy_text(text: str) -> str:
    """Return text as normalized Unicode, with plain newlines, no empty lines before it and no white space after it."""
    # Word writes a line break as a vertical tab, and a page break as a form feed.
    return re.sub("\r\n?|[\v\f]", "\n", normalized("NFC", text)).strip("\n").rstrip()


class _FoldedNames(dict[str, str]):
    """The names that have been folded so far. Rules fold hundreds in a command, so a known one runs no Python code."""

    def __missing__(self, name: str) -> str:
        """Fold a name as `fold` describes, and remember it if it is short. A full cache is emptied first."""
        if len(name) > _LONGEST_NAME:
            return name
        folded = fold_spacing(_INVISIBLE.sub("", name).translate(_QUOTATION_MARKS))
        if len(self) >= 4096:
            self.clear()
        # Only names are remembered, and not whatever else someone may send.
        if len(name) <= 100:
            self[name] = folded
        return folded


fold: Callable[[str], str] = _FoldedNames().__getitem__
"""Normalize a name for comparing, so that case, spacing, hyphens, quote styles and invisible characters are ignored.

Text that is far too long to be a name is returned unchanged.
"""


def fold_spacing(name: str) -> str:
    """Like `fold`, except that quote styles and invisible characters count."""
    return " ".join(normalized("NFKC", name).translate(TIDY).translate(_APOSTROPHES).split()).casefold()


def searchable(text: str) -> str:
    """Normalize text for searching, so that case, accents and styles of quotation mark and dash are ignored."""
    if text.isascii():
        return text.lower()
    decomposed = normalized("NFD", text.casefold())
    return normalized("NFC", _NOT_PLAIN.sub(lambda found: _PLAINER.get(found[0], ""), decomposed))


def nearest(typed: str, names: Iterable[str]) -> str:
    """Return a sentence to follow a message about a mistyped name, such as "Did you mean “Grit”?".

    If no name is close, it lists the first 20, so pass only names that the reader may know. With no names at all, it
    says "There are none."
    """
    spellings = {fold(name): name for name in islice(names, _MOST_NAMES_COMPARED)}
    wanted = fold(typed[:200])[:200]
    # difflib is slow, so it judges only the names that share the most pairs of letters.
    pairs = set(pairwise(wanted))
    likeliest = heapq.nlargest(30, spellings, key=lambda name: _overlap(pairs, set(pairwise(name))))
    if close := get_close_matches(wanted, likeliest, n=1):
        return f"Did you mean “{spellings[close[0]]}”?"
    if not spellings:
        return "There are none."
    return f"Choose from: {', '.join(list(spellings.values())[:20])}{', …' if len(spellings) > 20 else ''}."


def _overlap(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    """Return how much two sets of letter pairs have in common, from 0 to a half."""
    return len(one & other) / (len(one) + len(other) or 1)


def quoted(value: object) -> str:
    """Return the first 60 characters of someone's input in quotation marks, safe to put in a message."""
    # A list may be too long or too deep to write out.
    text = reprlib.repr(value) if isinstance(value, list | dict) else str(value)
    text = text[:61].encode(errors="replace").decode().replace("\x00", "?")
    return f"“{text[:60]}{'…' if len(text) > 60 else ''}”"


def signed(number: int) -> str:
    """Write a number with its sign, such as "+2", "−1" or "0"."""
    return f"{number:+d}".replace("-", "−") if number else "0"


def counted(number: int, one: str, many: str = "") -> str:
    """Write a number with its noun, such as "1 point" or "2 points".

    Give `many` if the plural is not `one` with an s.
    """
    return f"{number} {one if number == 1 else many or one + 's'}"


def tallied(names: Iterable[str]) -> dict[str, str]:
    """Map each distinct name to a label that says how often it occurs, such as "Wolf × 2", or just "Wolf" for one."""
    return {name: name if count == 1 else f"{name} × {count}" for name, count in Counter(names).items()}


def listed(words: Iterable[str], last: str = "and") -> str:
    """Join words as a list in a sentence, such as "a, b and c". `last` is the word before the final one."""
    *most, final = list(words) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def capital(words: str) -> str:
    """Put the first letter in upper case. Unlike `str.capitalize`, this leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def sentence(words: str) -> str:
    """Add a full stop to some text, unless it already ends in . ! ? … or a closing quotation mark."""
    return words if words.endswith((".", "!", "?", "…", "”")) else words + "."


def bare(name: str) -> str:
    """Remove a leading "the", "a" or "an" from a name, so that it can follow "their"."""
    return _ARTICLE.sub("", name)


def mid_sentence(name: str) -> str:
    """Put a name's leading "The", "A" or "An" in lower case, so that it can stand inside a sentence."""
    return _ARTICLE.sub(lambda article: article[0].lower(), name)


def listed_briefly(names: Sequence[str], most: int = 5) -> str:
    """Like `listed`, but with more than `most` names it lists `most` - 1 of them, as in "A, B, C, D and 9 others"."""
    return listed(names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"])


def who_is(names: Sequence[str]) -> str:
    """Join names and add the verb that agrees with them, as in "A is" or "A and B are"."""
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"


def true_keys(conditions: Mapping[str, object]) -> list[str]:
    """Return the keys of a mapping whose values are true, in order."""
    return [words for words, holds in conditions.items() if holds]


def told_apart(labels: Sequence[str], notes: Sequence[str] = ()) -> list[str]:
    """Return the labels with a number on each that repeats another, as in "Torn ear (1)" and "Torn ear (2)".

    If there are `notes`, one for each label, then labels with different notes are left as they are.
    """
    keys = list(zip(labels, notes or labels, strict=True))
    totals, seen, numbered = Counter(keys), Counter[tuple[str, str]](), []
    for key in keys:
        seen[key] += 1
        numbered.append(f"{key[0]} ({seen[key]})" if totals[key] > 1 else key[0])
    return numbered
