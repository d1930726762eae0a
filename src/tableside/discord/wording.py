"""An entry of the story, or a wait, as Discord messages.

Nothing here shows the number of an entry, a roll or a question, since a gap in those would reveal a secret one.
"""

import re
from hashlib import blake2b
from itertools import groupby

from msgspec.structs import replace

from tableside.discord.outlet import MAX_CONTENT, Outgoing
from tableside.engine.log import Entry, Line
from tableside.render.markup import DISCORD
from tableside.render.posts import spoilered_rolls
from tableside.render.story import line_text, post_in_markup, roll_in_words, split_into_posts, utf16_length
from tableside.tables import Account, Waiting

MAX_NAME = 80
MAX_PICTURES = 10
# In the custom id of a wait's button, this stands for a turn. A question has the key of its title.
TURN = "turn"

_FORBIDDEN_IN_A_NAME = re.compile("(?i)(d(?=iscord)|c(?=lyde)|`(?=``))")


def speaker_name(name: str) -> str:
    """Return a name as a webhook may have it. A hair space breaks up each word that Discord forbids there."""
    name = _FORBIDDEN_IN_A_NAME.sub("\\1\u200a", name)[:MAX_NAME].strip()
    return f"{name}." if name.lower() in ("", "everyone", "here") else name


def small(text: str) -> str:
    """Put each line in Discord's small print, and drop blank lines. The text must be escaped already."""
    return "\n".join(f"-# {line}" for line in text.split("\n") if line.strip())


def private_part(entry: Entry, public: Entry | None) -> Entry:
    """Return what a seat sees of an entry beyond the `public` version, which is None if nothing of it is public."""
    if public is None:
        return entry
    lines = [line for line in entry.lines if line not in public.lines]
    return replace(entry, post=None if public.post else entry.post, lines=lines)


def entry_text(entry: Entry, *, is_minor: bool = False) -> str:
    """Return an entry's post, and its lines as a quotation, in Discord's markup. Working is left out.

    An entry with a roll is headed by its action's name, unless the roll begins with that. With `is_minor`, the lines
    are in small print, and there is no post. Pass an entry as its readers may see it, since nothing is redacted here.
    """
    before, spoilered = entry.lines_before_post(), spoilered_rolls(entry)

    def lines(some: list[Line]) -> list[tuple[bool, str]]:
        told = (line for line in some if line.role != "working" and (line.text or line.roll))
        return [(line.heading or line.role == "setting", line_text(line, DISCORD, "", spoilered)) for line in told]

    card = lines(entry.lines[before:])
    if is_minor:
        return "\n".join(small(text) for _, text in card)
    rolls = [roll_in_words(line.roll) for line in entry.lines if line.roll]
    if entry.title and rolls and not rolls[0].startswith(f"{entry.title}:"):
        card.insert(0, (False, DISCORD.wrap("bold", DISCORD.escape(entry.title))))
    parts = [text for _, text in lines(entry.lines[:before])]
    parts += [post_in_markup(entry.post, DISCORD)] if entry.post else []
    for is_heading, group in groupby(card, lambda line: line[0]):
        rows = (row for _, text in group for row in text.split("\n"))
        parts += rows if is_heading else (f"> {row}" for row in rows)
    return "\n".join(filter(None, parts))


def entry_messages(entry: Entry, text: str, label: str) -> list[Outgoing]:
    """Return an entry's `text` and pictures as messages, with a `label` above. There are none if it has neither."""
    on_post = entry.post.images if entry.post and not entry.post.hidden else []
    on_lines = [line.image for line in entry.lines if line.image and not line.struck_by]
    pictures = tuple(dict.fromkeys([*on_post, *on_lines]))
    if not (text or pictures):
        return []
    *earlier, last = split_into_posts(f"{label}\n{text}", DISCORD) or [""]
    first, *more = [pictures[at : at + MAX_PICTURES] for at in range(0, len(pictures), MAX_PICTURES)] or [()]
    parts = [*((part, ()) for part in earlier), (last, first), *(("", some) for some in more)]
    return [Outgoing(part, speaker_name(entry.voice or entry.by), some) for part, some in parts]


def prompt(table_id: str, wait: Waiting, account: Account, *, is_quiet: bool) -> Outgoing:
    """Return the message that tells a player that they are awaited. In their quiet time, it pings nobody."""
    due = f"\nTime runs out <t:{int(wait.due.timestamp())}:R>." if wait.due else ""
    title = cut(DISCORD.escape(wait.title), MAX_CONTENT // 2)
    button = None if wait.post else button_for(table_id, wait, account.seat)
    return Outgoing(f"<@{account.user}> {title}{due}", pings=0 if is_quiet else account.user, button=button)


def button_for(table_id: str, wait: Waiting, seat: str) -> tuple[str, str]:
    """Return the label and the custom id of the button with which a seat answers a question or takes a turn."""
    label, key = ("Answer", key_for(wait.title)) if wait.is_question else ("Take your turn", TURN)
    return label, f"{table_id}:ask:{seat}:{key}"


def key_for(*things: object) -> str:
    """Return a short key that stands for some things where there is little room, as in a custom id."""
    return blake2b(repr(things).encode(), digest_size=5).hexdigest()


def cut(text: str, most: int) -> str:
    """Shorten text to at most `most` UTF-16 code units, ending it with "…" if anything is left out."""
    if utf16_length(text) <= most:
        return text
    return text.encode("utf-16-le")[: 2 * (most - 1)].decode("utf-16-le", "ignore").rstrip("\\ \n") + "…"


def cut_label(label: str, most: int) -> str:
    """Like `cut`, but leave out the middle. Labels often differ only at the end, as "Goblin 1" and "Goblin 2" do."""
    if utf16_length(label) <= most:
        return label
    end = label.encode("utf-16-le")[-2 * (most // 3) :].decode("utf-16-le", "ignore")
    return cut(label, most - utf16_length(end)) + end
