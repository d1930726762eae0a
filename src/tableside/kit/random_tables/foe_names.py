"""Finding the names of foes in a row's text, as in "3 wolves follow you", and how many of each it means."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from tableside.engine import limits
from tableside.engine.text import bare, searchable

_WORD = re.compile(r"\w+(?:'\w+)?|[,;:.!?()]")
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_COUNTS = {word: number for number, word in enumerate(_NUMBERS, 1)} | {"a": 1, "an": 1, "pair": 2, "dozen": 12}
_IRREGULAR = {"man": "men", "mouse": "mice", "goose": "geese", "child": "children", "f": "ves", "fe": "ves", "y": "ies"}
# A number counts a foe if at most this many words come between them, as in "3 large, grey wolves".
_MOST_WORDS_BETWEEN = 3
_COUNT_AFTER = re.compile(r"(?:[(:] |x ?)([0-9]{1,9})(?: [).,;]|$)")
# Up to two words that describe a foe, as in "no large grey wolves". Those listed make "no" mean something else.
_DESCRIBED = (
    r"(?: (?!(?:ordinary|mere|common|normal|simple|doubt|wonder|matter|longer|sooner|one|than|but|and|or|of|for|from|to"
    r"|in|on|at|by|with|against|before|after|until|when|while|as|so|if|because|except|only|just|an?|the)\b)[a-z]+){0,2}"
)
# These words before a name say that the foe is not there.
_DENIAL = re.compile(
    r"(?:^| )(?:(?:no(?: (?:signs?|traces?|sight) of(?: an?| any| the)?)?|not (?:an?|one|any)|neither|without any)"
    rf"{_DESCRIBED}|nor)$"
)
_FURTHER_DENIAL = re.compile(rf"n?or{_DESCRIBED}")
# "It is no tame wolf" denies only that the wolf is tame.
_DENIED_DESCRIPTION = re.compile(r"(?<!there)(?:'s|'re| is| are| was| were) (?:no|not an?)(?: [a-z]+){1,2}$")
_LONGEST_DENIAL = 8
_ENDS_A_PHRASE = {*";:.!?()", "and", "or", "with", "the", "by", "on", "in", "from", "to", "for"}


def _words(text: str) -> list[str]:
    """Split a text into normalized words. Each punctuation mark that can end a phrase is a word too."""
    return _WORD.findall(searchable(text))


def _plurals(word: str) -> list[str]:
    """Return the ways in which English might make a word plural."""
    irregular = (word.removesuffix(end) + plural for end, plural in _IRREGULAR.items() if word.endswith(end))
    return [f"{word}s", f"{word}es", *irregular]


class FoeNames:
    """Some foes' names, ready to be looked for in the singular or the plural."""

    def __init__(self, names: Iterable[str]) -> None:
        """Index each name by its normalized words, in the singular and in each likely plural."""
        spelt = {spelling: name for name in names if (spelling := tuple(_words(bare(name))))}
        self._names: dict[tuple[str, ...], str] = {}
        for words, name in spelt.items():
            # The plural is on the first word in "men at arms".
            self._names |= {(plural, *words[1:]): name for plural in _plurals(words[0])}
            self._names |= {(*words[:-1], plural): name for plural in _plurals(words[-1])}
        self._names |= spelt
        self._lengths = sorted({len(words) for words in spelt}, reverse=True)

    def mentions(self, text: str) -> list[tuple[str, int | None]]:
        """Return each foe that a text names, with the number that stands before the name or just after it, or None.

        Foes who are said not to be there, as in "No grey wolves or bandits", are left out. So is any other mention of
        them that has no number, as in "Wolf tracks, but no wolves".
        """
        found, absent = [], set()
        words, at, start, is_denied = _words(text), 0, 0, False
        while at < len(words):
            length = next((one for one in self._lengths if tuple(words[at : at + one]) in self._names), 0)
            if length:
                before = words[max(start, at - _MOST_WORDS_BETWEEN - 1) : at]
                after = _COUNT_AFTER.match(" ".join(words[at + length : at + length + 3]))
                count = int(after[1]) if after else _count_in(before)
                leading = " ".join(words[max(start, at - _LONGEST_DENIAL) : at])
                is_denied = _denies(leading) or (is_denied and bool(_FURTHER_DENIAL.fullmatch(leading)))
                name = self._names[tuple(words[at : at + length])]
                if is_denied:
                    absent.add(name)
                else:
                    found.append((name, count))
                start = at + length
            at += length or 1
        return [(name, count) for name, count in found if count is not None or name not in absent]

    def is_counted_before(self, after: str) -> bool:
        """Whether a number placed just before the text `after` would count its first foe, as in "3 grey wolves"."""
        return next((count for _, count in self.mentions(f"0 {after}")), None) == 0

    def is_counted_after(self, before: str, after: str) -> bool:
        """Whether a number between two texts would count a foe whose name comes first, as in "Wolves (3)"."""
        words = _words(before)
        is_after_name = any(tuple(words[-length - 1 : -1]) in self._names for length in self._lengths)
        return is_after_name and bool(_COUNT_AFTER.match(" ".join([words[-1], "1", *_words(after)[:1]])))


def _denies(leading: str) -> bool:
    """Whether the words just before a foe's name say that the foe is not there."""
    return bool(_DENIAL.search(leading)) and not _DENIED_DESCRIPTION.search(leading)


def _count_in(words: Sequence[str]) -> int | None:
    """Return the number that is nearest to the end of some words, or None if their last phrase has none."""
    for word in reversed(words):
        if word in _ENDS_A_PHRASE:
            break
        if word in _COUNTS or re.fullmatch("[0-9]{1,9}", word):
            return _COUNTS.get(word) or int(word)
    return None


def count_foes(foes: Sequence[str], text: str) -> Counter[str]:
    """Return how many of each of a row's `foes` its text means, once the dice in that text have been rolled.

    It is the sum of the numbers beside the foe's name, as in "3 wolves" or "Wolves (3)". If the row has one foe and
    does not name it, it is a number that starts the text. Otherwise it is the number of times that the foe is listed.
    No count is more than `limits.CHARACTERS`.
    """
    found, mentions = Counter[str](), FoeNames(foes).mentions(text)
    for name, count in mentions:
        if count is not None:
            found[name] += count
    if len(foes) == 1 and not mentions and (first := re.match(r"[0-9]{1,9}\b", text)):
        found[foes[0]] = int(first[0])
    return Counter({name: min(found.get(name, times), limits.CHARACTERS) for name, times in Counter(foes).items()})
