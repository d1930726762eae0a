"""The markup of each forum or chat that the story can be pasted into, and how to escape players' text for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

# A run of words longer than this is broken before it is styled, so that a line fits any post, tags and escapes too.
_LONGEST_RUN = 700
_EVERYONE = "@(?=everyone|here)"
_UNSAFE_IN_A_LINK = re.compile(rf"[^\w:/?#&=%.~+,;@!$-]|{_EVERYONE}")
# Every place makes a link of a bare address, and takes an escape within it for a part of it.
_WEB_ADDRESS = re.compile(r"(?i)\b(https?://(?:[\w:/?#&=%.~+,;@!$'()-]|\[\w*\]|[*|](?=[\w/]))+)")
_UNSAFE_IN_AN_ADDRESS = re.compile(rf"[\[\]*|]|{_EVERYONE}")
# An @ in an email address, or in a path such as video.test/@ann, names nobody.
_PING = re.compile(
    rf"{_EVERYONE}|(?P<address>[^\W_](?!{_EVERYONE})@(?=[\w-]{{1,63}}\.\w)|\.[a-z]{{2,20}}/(?!{_EVERYONE})@)|@(?=[\w&!\"])"
)
_NO_SPOILERS = ("(spoiler: ", ")")
_DISCORD_MARKS = {mark: "\\" + mark for mark in "\\*_~`|<>[]#"}
_DISCORD_MARK = re.compile(f"[{re.escape(''.join(_DISCORD_MARKS))}]")
_DISCORD_LINE_START = re.compile(r"(?m)^(\s*)([-+=])")


@dataclass(frozen=True)
class Markup:
    """One forum's markup. `escape_marks` escapes its special characters, and `tags` has each style's pair of tags."""

    id: str
    name: str
    # The longest post that the forum accepts, in UTF-16 code units.
    limit: int
    escape_marks: Callable[[str], str]
    tags: dict[str, tuple[str, str]] = field(default_factory=dict)
    link: str = "{text} ({url})"
    # A link whose words are its address.
    bare_link: str = "{url}"

    def escape(self, text: str) -> str:
        """Escape text so that it shows literally and pings nobody, without breaking its URLs."""
        if "://" not in text:
            return self.escape_marks(_no_pings(text))
        return "".join(
            _UNSAFE_IN_AN_ADDRESS.sub(_percent_encoded, piece) if at % 2 else self.escape_marks(_no_pings(piece))
            for at, piece in enumerate(_WEB_ADDRESS.split(text))
        )

    def wrap(self, style: str, text: str) -> str:
        """Put text in a style, each line by itself, so that a split between lines never leaves a tag open.

        If the forum lacks the style, the text is unchanged, except that a spoiler is written as "(spoiler: …)".
        """
        if style not in self.tags and style != "spoiler":
            return text
        opening, closing = self.tags.get(style, _NO_SPOILERS)
        if "\n" not in text:
            return f"{opening}{text}{closing}" if text.strip() else text
        return "\n".join(f"{opening}{line}{closing}" if line.strip() else line for line in text.split("\n"))

    def linked(self, text: str, url: str) -> str:
        """Return a link to `url`. `text` must already be escaped."""
        safe = _UNSAFE_IN_A_LINK.sub(_percent_encoded, url)
        return (self.bare_link if text == url else self.link).format(text=text, url=safe)

    def escape_in_runs(self, text: str) -> str:
        """Escape text, and break up its long lines so that each will fit in a forum post.

        A line is long if it has more characters than both `_LONGEST_RUN` and a third of the forum's limit. The breaks
        are newlines.
        """
        if len(text) <= _LONGEST_RUN:
            return self.escape(text)
        longest = max(_LONGEST_RUN, self.limit // 3)
        lines = ([line] if len(line) <= longest else cut_into_runs(line, longest) for line in text.split("\n"))
        return "\n".join(self.escape(run) for runs in lines for run in runs)


def cut_into_runs(text: str, longest: int) -> list[str]:
    """Cut text into pieces of at most `longest` characters, at spaces if possible, and never inside an escape."""
    return re.findall(rf".{{1,{longest - 1}}}(?: |$)|.{{1,{longest}}}(?<!\\)|\\{{1,{longest // 2 * 2}}}", text)


def _no_pings(text: str) -> str:
    """Put a zero-width space after each @ that could ping. A backslash would not stop them all."""
    return _PING.sub(lambda found: found["address"] or "@\u200b", text) if "@" in text else text


def _percent_encoded(found: re.Match[str]) -> str:
    """Return the matched text percent-encoded for a URL, such as "%5B" for "["."""
    return "".join(f"%{byte:02X}" for byte in found[0].encode())


def _escape_discord(text: str) -> str:
    """Put a backslash before each character that Discord would read as markup. `Markup.escape` deals with pings."""
    text = _DISCORD_MARK.sub(lambda found: _DISCORD_MARKS[found[0]], text)
    if "\n" in text or text.lstrip().startswith(("-", "+", "=")):
        return _DISCORD_LINE_START.sub(r"\1\\\2", text)
    return text


RPOL = Markup(
    "rpol",
    "RPoL",
    51_200,
    # RPoL's private lines are written in square brackets, and its way of escaping is not documented.
    lambda text: text.translate(str.maketrans("<>[]", "‹›［］")),
    {"bold": ("<b>", "</b>"), "italic": ("<i>", "</i>"), "struck": ("<s>", "</s>"), "ooc": ("<orange>", "</orange>")},
)
BBCODE = Markup(
    "bbcode",
    "BBCode",
    10_000,
    lambda text: text.translate(str.maketrans("[]", "［］")),
    # Stock phpBB has no strike-through.
    {
        "bold": ("[b]", "[/b]"),
        "italic": ("[i]", "[/i]"),
        "struck": ("(struck out: ", ")"),
        "ooc": ("[color=#b45309]", "[/color]"),
    },
    "[url={url}]{text}[/url]",
    "[url]{url}[/url]",
)
DISCORD = Markup(
    "markdown",
    "Discord",
    2_000,
    _escape_discord,
    {
        "bold": ("**", "**"),
        "italic": ("*", "*"),
        "struck": ("~~", "~~"),
        "spoiler": ("||", "||"),
        "session": ("# ", ""),
        "scene": ("## ", ""),
    },
    "[{text}](<{url}>)",
    "<{url}>",
)
PLAIN = Markup("text", "Plain text", 50_000, str, {"struck": ("(struck out: ", ")")})

MARKUPS = {markup.id: markup for markup in (RPOL, BBCODE, DISCORD, PLAIN)}
