"""Searching the manual and the rules."""

import re
import textwrap
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from tableside.engine.game import AnyGame
from tableside.engine.text import searchable
from tableside.tables import TableRules
from tableside.web import manual, rule_sections

MOST_RESULTS = 20
MOST_RULES = 8
# A table can have thousands of entries, and each one that is a candidate has to be put into words.
_MOST_ENTRIES = 200
_EXCERPT_LENGTH = 180
# People type whole questions, such as "how do I whisper".
_FILLER = {"a", "an", "the", "i", "my", "to", "no", "not", "how", "what", "when", "where", "why"}
_FILLER |= {"is", "are", "was", "do", "does", "did", "can", "cannot", "mean", "there"}


class Match(NamedTuple):
    """A section that a search found, with a few of its words from around the first match."""

    section: manual.Section
    excerpt: str


def search(query: str, *, with_games: bool = True) -> list[Match]:
    """Return up to `MOST_RESULTS` sections in which every word of the query starts some word, the best first.

    Filler words such as "how", and a final "s", are ignored. The pages for programmers come after all the others.
    `with_games` includes the rules of the built-in games.
    """
    patterns = _patterns(query)
    *guides, programming = ([one for name in part.pages for one in manual.sections(name)] for part in manual.contents())
    everyday = [*(one for part in guides for one in part), *(rule_sections.built_in() if with_games else [])]
    return _matches([*_ranked(everyday, patterns), *_ranked(programming, patterns)][:MOST_RESULTS], query)


def search_rules(query: str, game: AnyGame, rules: TableRules, path: str) -> list[Match]:
    """Return up to `MOST_RULES` matching sections of one seat's rules page, the best first.

    `path` is the table's URL path. An entry, such as a trait, is found by its name. It comes before the chapters only
    if that is the whole query.
    """
    patterns = _patterns(query)

    def is_named(name: str) -> bool:
        return bool(patterns) and all(pattern.search(searchable(name)) for pattern in patterns)

    named = list(islice(rule_sections.entries(game, rules.library, path, is_named), _MOST_ENTRIES))
    exact = [one for one in named if one.text and _words(one.title) == _words(query)]
    chapters = _ranked(rule_sections.at_table(game, rules, path), patterns)
    others = [one for one in named if one not in exact]
    # A common word is in many chapters, which must leave some room for the entries.
    return _matches([*exact, *chapters[:2], *others[:2], *chapters[2:], *others[2:]][:MOST_RULES], query)


def _words(text: str) -> list[str]:
    """Return a query's words in lower case, each without a final "s". Filler is dropped unless that is all it has."""
    typed = re.findall(r"\w+", searchable(text))
    words = [word for word in typed if word not in _FILLER] or typed
    return [word.removesuffix("s") or word for word in dict.fromkeys(words)]


def _patterns(query: str) -> list[re.Pattern[str]]:
    """Return a pattern for each of a query's `_words`, which finds it at the start of a word in lower-case text."""
    return [re.compile(rf"(?<![^\W_]){word}") for word in _words(query)]


def _matches(sections: Iterable[manual.Section], query: str) -> list[Match]:
    """Pair each section with an excerpt that shows the query's words. No section is left out or moved."""
    return [Match(one, _excerpt(one.text, query)) for one in sections]


def _ranked(sections: Iterable[manual.Section], patterns: list[re.Pattern[str]]) -> list[manual.Section]:
    """Return the sections that have all the words, the best first. Ties keep their order."""
    scored = [(score, one) for one in sections if (score := _score(one, patterns))]
    return [one for _, one in sorted(scored, key=lambda pair: -pair[0])]


def _score(section: manual.Section, patterns: list[re.Pattern[str]]) -> float:
    """Return how well a section matches, or 0 if it lacks any of the words.

    A word counts for most in a heading or a keyword, above all if the text defines it. In the text alone, it counts
    for more if it is repeated.
    """
    headline, text = searchable(f"{section.title} {section.keywords}"), searchable(section.text)

    def worth(pattern: re.Pattern[str]) -> float:
        if pattern.search(headline):
            return 6 if _definition(pattern, text) else 5
        if count := len(pattern.findall(text)):
            return 3 - 2 / count
        return 1 if pattern.search(searchable(section.page_title)) else 0

    scores = [worth(pattern) for pattern in patterns]
    return sum(scores) if all(scores) else 0


def _definition(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    """Find a sentence that defines a word, such as "a story is one whole adventure". `text` is in lower case."""
    return re.search(rf"(?:^|(?<=[.:] ))(?:an? |the |your )?{pattern.pattern}s? (?:is|are|means) ", text)


def _excerpt(text: str, query: str) -> str:
    """Return a few lines of a text, from the sentence or the table's row that best shows the words.

    Of those with the most words, a definition is best, and then one that starts with the query.
    """
    words, patterns = _words(query), _patterns(query)
    rows = [re.split(r"(?<=\.) ", row.strip()) for row in text.split(manual.END_OF_ROW)]

    def worth(sentences: list[str]) -> tuple[int, bool, bool]:
        first = sentences[0].lower()
        count = sum(bool(one.search(first)) for one in patterns)
        return count, any(_definition(one, first) for one in patterns), _words(first)[: len(patterns)] == words

    best = " ".join(max((row[at:] for row in rows for at in range(len(row))), key=worth))
    first = min((found.start() for pattern in patterns if (found := pattern.search(best.lower()))), default=0)
    start = best.rfind(" ", 0, first) + 1 if first > _EXCERPT_LENGTH // 2 else 0
    return textwrap.shorten(best[start:], _EXCERPT_LENGTH, placeholder=" …")
