"""Finding other sites' markup for private text or comments, such as `/w` or `%%`. It hides nothing in Tableside."""

import re
from typing import NamedTuple

from tableside.render.markdown import outside_code, with_newlines

_WHISPERS = "w|whisper|msg|tell|pm|dm|gm|private|secret|talktomyself"
_SECRET_ROLLS = "(?:gm|blind|b|self|secret|supersecret|private)roll|gr|gmr|br|sr|ssr|pr"
_TAGS = "private|secret|whisper|hide|hidden|note|pm|gm|dm|comment|redacted|invisible"
_CLOSING = re.compile(rf"[\[<]/({_TAGS})[\]>]", re.IGNORECASE)
SECRET_CLASS = r"secret|private|hidden|spoiler|[gd]m[-_]?(?:only|notes?)"
_SECRET_ATTRIBUTE = (
    rf"\bclass *= *[\"'“]?(?![^<>\"]{{0,99}}revealed)[\w -]{{0,99}}?\b(?:{SECRET_CLASS})"
    r"|\b(?:display *: *none|visibility *: *hidden|color *: *transparent)"
    r"|\bdata-visibility *= *[\"'“]?(?:gm|owner|none)| hidden(?=[ =>])"
)
_LINE = r"^[^\S\n]*"
# A line with no ">" still belongs to the quotation above it, unless it is blank or starts another kind of block.
_QUOTED_LINES = r"$(?=\Z|\n[^\S\n]*(?:$|(?:#{1,6}|[-*+]|[0-9]+[.)]) |```|~~~|---))"
# The pattern that opens each spelling, and the pattern that ends it. An opening's one group is what a refusal quotes.
# In an ending, NAME stands for the tag's name. What is never ended runs to the end of the text.
_SPELLINGS = [
    # A chat command starts its line or a roll. Within a line, "/w" can mean "with", unless the GM comes next.
    (rf"(?:{_LINE}|(?<!\\)\[\[ *)(/(?:{_WHISPERS}|{_SECRET_ROLLS}))(?![\w/'’-])", "$"),
    (r"(?<!\S)(/(?:w|whisper)) +\W?[gd]m\b", "$"),
    # Forums' tags. The words of a link are none.
    (rf"(?<!\\)(\[(?:{_TAGS})) *=", r"\[/NAME\]"),
    (r"(?<!\\)(\[(?:private|secret|whisper))(?: *:| +(?:to|for)\b)(?![^\[\]\n]{0,200}\]\()", r"\]|(?P<inner>\[)"),
    (rf"{_LINE}(\[(?://|comment|_)?\]:) *(?:#|<>)", "$"),
    # Markdown hides the definition of any link, so one that leads nowhere is a comment too.
    (rf"{_LINE}(\[)[^\[\]\n]{{1,500}}\]: *(?:#|<>)(?= *$| +[(\"'])", "$"),
    (rf"(?<!\\)([\[<](?:{_TAGS}))[\]>](?!\()", r"[\[<]/NAME[\]>]"),
    (r"(?<!\\)(\[colou?r=)[\"']?transparent", r"\[/colou?r\]"),
    # Foundry's secret blocks, and any other HTML that a browser would not show.
    (rf"(?<!\\)(<[a-z]+)(?= )[^<>]{{0,300}}?(?:{_SECRET_ATTRIBUTE})[^<>]{{0,300}}>", "</NAME>"),
    # An HTML comment, also as a word processor or another site has changed it.
    (r"(?<!\\)((?:<|‹|&lt;)!(?:--|[–—]))", "(?:--|[–—])(?:>|›|&gt;)"),
    # Obsidian's comments, its callouts that are folded or secret, and the properties at the top of a note.
    (r"(?<![\\%])(%%)(?!%)(?=[\s\S]+?%%)|(?<!\S)(%%)(?!%|\s*\Z)", "%%"),
    (rf"{_LINE}(?:[-*+] )?(?:> *){{1,9}}(\[!)(?:[\w|-]{{1,60}}\]-|(?:{SECRET_CLASS}|gm|dm)s?[\]|])", _QUOTED_LINES),
    (r"\A(---)\n(?=(?-i:[a-z][\w-]*:)[^\n]*\n(?:[^\n]+\n){0,99}?---$)", "^---$"),
    (rf"{_LINE}(:::) *(?!spoiler)(?:{SECRET_CLASS}|gm|dm)\b", "^ *:::+ *$"),
    # CriticMarkup's comments, wikis' templates, site generators' comments, and old Reddit's spoilers.
    (r"(?<!\\)(\{>>)", r"<<\}"),
    (r"(?<!\\)(\{\{) *(?:spoiler|secret|hidden) *\|", r"\}\}"),
    (r"(?<!\\)(\{%)-? *comment", r"endcomment *-?%\}"),
    (r"(?<!\\)(\{/\*)", r"\*/\}"),
    (r"(?<!\\)(\[)[^\[\]\n]{0,200}\]\([#/](?:s|spoiler)[ )]", r"(?<=\))|\)"),
]
# Every spelling starts a line, or starts with one of a few signs. Trying them nowhere else is much quicker.
_OPENING = re.compile(
    rf"(?:^|(?=[/\[<‹&%{{]))(?:{'|'.join(opening for opening, _ in _SPELLINGS)})", re.IGNORECASE | re.MULTILINE
)
_ENDINGS = [ending for opening, ending in _SPELLINGS for _ in range(re.compile(opening).groups)]
_BARE_TAG = re.compile(r"[\[<](\w+)[\]>]")


class PrivatePart(NamedTuple):
    """A stretch of text that is marked as private, with its markup. `tag` is how that starts, such as "/w" or "%%"."""

    tag: str
    start: int
    end: int


def private_parts(text: str) -> list[PrivatePart]:
    """Return the parts of some Markdown that are marked as private, in order. Code and escaped markup do not count."""
    text = with_newlines(text)
    # A bare [whisper] or [hidden] may be a stage direction. It is a tag if it is closed.
    tags = {"private", *map(str.lower, _CLOSING.findall(text))}
    openings = [
        found
        for found in _OPENING.finditer(text)
        if not (bare := _BARE_TAG.fullmatch(found[0])) or bare[1].lower() in tags
    ]
    parts: list[PrivatePart] = []
    for found in outside_code(text, openings):
        if not parts or found.start() >= parts[-1].end:
            group = found.lastindex or 0
            parts.append(PrivatePart(found[group], found.start(), _end_of(found, _ENDINGS[group - 1])))
    return parts


def _end_of(opening: re.Match[str], ending: str) -> int:
    """Return the position where a private part ends, or the end of the text if it is never closed.

    `ending` is the pattern that closes it, in which NAME stands for the tag's name. Nested tags of that name are
    allowed for.
    """
    name, text = opening[opening.lastindex or 0][1:], opening.string
    pattern = ending.replace("NAME", name) + rf"|(?P<inner>[\[<]{name}\b)" if "NAME" in ending else ending
    depth = 1
    for found in re.compile(pattern, re.IGNORECASE | re.MULTILINE).finditer(text, opening.end()):
        depth += 1 if found.lastgroup else -1
        if not depth:
            return found.end()
    return len(text)


def split_private(text: str, parts: list[PrivatePart] | None = None) -> tuple[str, list[str]]:
    """Take `parts`, or else the private parts, out of some Markdown. Returns what is left, and each part's text."""
    parts = private_parts(text) if parts is None else parts
    kept = zip([0, *(part.end for part in parts)], [*(part.start for part in parts), len(text)], strict=True)
    public = "".join(text[start:end] for start, end in kept)
    return public.strip() if parts else text, [text[part.start : part.end].strip() for part in parts]


def has_private_markup(text: str) -> bool:
    """Whether imported text is marked as private anywhere. Escaped markup counts, since converting HTML escapes it."""
    return bool(private_parts(text.replace("\\", "")))
