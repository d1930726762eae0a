"""Numbers and names as people type them, and as we say them back."""

import heapq
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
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
    """Like `unicodedata.normalize`, in linear time. No mark is dropped.

    That function sorts each run of combining marks in quadratic time, so it is given a long run in pieces.
    """
    if text.isascii():
        return text
    cuts = [0, *(run.end() for run in _RUN_OF_MARKS.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))


def whole_number(value: object) -> int | None:
    """A whole number however it was typed, such as "+2" or "−1", or None if it is not one."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if isinstance(value, str) and len(value) <= _LONGEST_NAME:
        found = _WHOLE.fullmatch(normalized("NFKC", value).translate(TIDY).strip())
        return int(found[1] + found[2]) if found else None
    return None


def whole_numbers(text: str) -> list[int] | None:
    """The whole numbers in a text, apart by commas, semicolons or spaces, or None if anything else is there."""
    numbers = [whole_number(word) for word in re.split("[,; ]+", text.strip(",; "))]
    return None if None in numbers else [number for number in numbers if number is not None]


def yes_or_no(value: object) -> bool | None:
    """A truth value however it was typed, or None if it is not one."""
    return value if isinstance(value, bool) else _YES_OR_NO.get(fold(value)) if isinstance(value, str) else None


def is_storable(text: str) -> bool:
    """Whether text has no NUL and no lone surrogate, which the databases refuse."""
    return not _UNSTORABLE.search(text)


def tidy_line(text: str) -> str:
    """Text as one line in normal form, with single spaces. It is empty if none of it can be seen."""
    line = " ".join(normalized("NFC", text).split())
    if line.isascii() and line.isprintable():
        return line
    return line.strip(" \u200b\u2060\ufeff") if _INVISIBLE.sub("", line).strip() else ""


def tidy_text(text: str) -> str:
    """Text in normal form, with plain newlines and no blank lines around it."""
    # Word writes a line break as a vertical tab, and a page break as a form feed.
    return re.sub("\r\n?|[\v\f]", "\n", normalized("NFC", text)).strip("\n").rstrip()


def fold(name: str) -> str:
    """A name in a form for comparing. Case, spacing, hyphens, quote styles and invisible characters do not count.

    Text that is far too long to be a name is given back as it is.
    """
    if len(name) > _LONGEST_NAME:
        return name
    # Only names are remembered, and not whatever else someone may send.
    return (_fold if len(name) <= 100 else _fold.__wrapped__)(name)


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    return fold_spacing(_INVISIBLE.sub("", name).translate(_QUOTATION_MARKS))


def fold_spacing(name: str) -> str:
    """Like `fold`, except that quote styles and invisible characters count."""
    return " ".join(normalized("NFKC", name).translate(TIDY).translate(_APOSTROPHES).split()).casefold()


def searchable(text: str) -> str:
    """Text in a form for searching, without differences of case, accents, quotation marks or dashes."""
    if text.isascii():
        return text.lower()
    decomposed = normalized("NFD", text.casefold())
    return normalized("NFC", _NOT_PLAIN.sub(lambda found: _PLAINER.get(found[0], ""), decomposed))


def nearest(typed: str, names: Iterable[str]) -> str:
    """A sentence that offers the right spelling, or lists them when none is close."""
    spellings = {fold(name): name for name in islice(names, _MOST_NAMES_COMPARED)}
    wanted = fold(typed[:200])[:200]
    # difflib is slow, so it judges only the names that share the most pairs of letters.
    pairs = set(pairwise(wanted))
    likeliest = heapq.nlargest(10, spellings, key=lambda name: _overlap(pairs, set(pairwise(name))))
    if close := get_close_matches(wanted, likeliest, n=1):
        return f"Did you mean “{spellings[close[0]]}”?"
    if not spellings:
        return "There are none."
    return f"Choose from: {', '.join(list(spellings.values())[:20])}{', …' if len(spellings) > 20 else ''}."


def _overlap(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return len(one & other) / (len(one) + len(other) or 1)


def quoted(value: object) -> str:
    """The start of someone's input in quotation marks, safe to put in a message."""
    # A list may be too long or too deep to write out.
    text = reprlib.repr(value) if isinstance(value, list | dict) else str(value)
    text = text[:61].encode(errors="replace").decode().replace("\x00", "?")
    return f"“{text[:60]}{'…' if len(text) > 60 else ''}”"


def signed(number: int) -> str:
    """A number with its sign, and a true minus: "+2", "−1", "0"."""
    return f"{number:+d}".replace("-", "−") if number else "0"


def counted(number: int, one: str, many: str = "") -> str:
    """A number with its noun in agreement: "1 point", "2 points"."""
    return f"{number} {one if number == 1 else many or one + 's'}"


def tallied(names: Iterable[str]) -> dict[str, str]:
    """Each of some names once, with a label that says how often it is there: "Wolf × 2"."""
    return {name: name if count == 1 else f"{name} × {count}" for name, count in Counter(names).items()}


def listed(words: Iterable[str], last: str = "and") -> str:
    """Words as a list in a sentence: "a, b and c"."""
    *most, final = list(words) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def sentence(words: str) -> str:
    """Someone's words with a full stop, unless they brought their own."""
    return words if words.endswith((".", "!", "?", "…", "”")) else words + "."


def bare(name: str) -> str:
    """A name without its own article, to follow "the" or "their": "Veiled" for "The Veiled"."""
    return _ARTICLE.sub("", name)


def listed_briefly(names: Sequence[str], most: int = 5) -> str:
    """Like `listed`, but past `most` names it counts the rest: "A, B, C, D and 9 others"."""
    return listed(names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"])


def who_is(names: Sequence[str]) -> str:
    """Names with the verb that agrees with them: "A is", or "A and B are"."""
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"


def those_that_hold(conditions: Mapping[str, object]) -> list[str]:
    """The words whose conditions are true, in order: the tags of a row, say."""
    return [words for words, holds in conditions.items() if holds]
