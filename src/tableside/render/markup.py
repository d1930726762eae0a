"""How each place that play is pasted into spells its markup, and how players' words are kept from becoming it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Markup:
    id: str
    name: str
    # The longest post that the place takes, in UTF-16 units as such places count them.
    limit: int
    escape: Callable[[str], str]
    tags: dict[str, tuple[str, str]] = field(default_factory=dict)
    link: str = "{text} ({url})"

    def wrap(self, style: str, text: str) -> str:
        """Each line is wrapped by itself, so that a split between lines never leaves a tag open."""
        opening, closing = self.tags.get(style, ("", ""))
        return "\n".join(f"{opening}{line}{closing}" if line.strip() else line for line in text.split("\n"))

    def linked(self, text: str, url: str) -> str:
        safe = re.sub(r"[^\w:/?#&=%.~+,;-]", lambda found: "".join(f"%{b:02X}" for b in found[0].encode()), url)
        return self.link.format(text=text, url=safe)


def _no_pings(text: str) -> str:
    """A zero-width space, since a backslash does not stop every ping, and any text may be pasted into a chat."""
    return re.sub(r"@(?=[\w&!\"])", "@\u200b", text)


def _escape_discord(text: str) -> str:
    text = re.sub(r"([\\*_~`|<>\[\]#])", r"\\\1", _no_pings(text))
    return re.sub(r"(?m)^(\s*)([-+=])", r"\1\\\2", text)


RPOL = Markup(
    "rpol",
    "RPoL",
    51_200,
    # RPoL's private lines are written in square brackets, and its way of escaping is not documented.
    lambda text: _no_pings(text).translate(str.maketrans("<>[]", "‹›［］")),
    {"bold": ("<b>", "</b>"), "italic": ("<i>", "</i>"), "struck": ("<s>", "</s>"), "ooc": ("<orange>", "</orange>")},
)
BBCODE = Markup(
    "bbcode",
    "BBCode",
    10_000,
    lambda text: _no_pings(text).translate(str.maketrans("[]", "［］")),
    # Stock phpBB has no strike-through.
    {
        "bold": ("[b]", "[/b]"),
        "italic": ("[i]", "[/i]"),
        "struck": ("(struck out: ", ")"),
        "ooc": ("[color=#b45309]", "[/color]"),
    },
    "[url={url}]{text}[/url]",
)
DISCORD = Markup(
    "markdown",
    "Discord",
    2_000,
    _escape_discord,
    {"bold": ("**", "**"), "italic": ("*", "*"), "struck": ("~~", "~~")},
    "[{text}](<{url}>)",
)
PLAIN = Markup("text", "Plain text", 50_000, _no_pings, {"struck": ("(struck out: ", ")")})

MARKUPS = {markup.id: markup for markup in (RPOL, BBCODE, DISCORD, PLAIN)}
