"""The story as text to paste or to keep."""

from collections.abc import Iterable, Iterator, Mapping

from tableside.engine.log import Entry, Line, Post
from tableside.engine.rolls import Outcome
from tableside.engine.text import counted, signed
from tableside.render.markup import Markup, cut_into_runs
from tableside.render.posts import post_text, spoilered_rolls


def roll_in_words(roll: Outcome) -> str:
    """Describe a roll in one line: its dice, its modifiers, its total and its verdict."""
    text = f"{roll.label}: {roll.working}"
    for mod in roll.mods:
        text += f" {signed(mod.value) if mod.value else '+0'} {mod.reason}"
    text += f" = {roll.total}" if roll.has_total else ", with a hidden total"
    if roll.against:
        text += f" against {roll.against}"
    if roll.verdict:
        text += f". {roll.verdict}"
    notes = [*roll.notes, "real dice, typed in"] if roll.typed else roll.notes
    return f"{text} ({'; '.join(notes)})" if notes else text


def rolls_in_words(entries: Iterable[Entry]) -> list[str]:
    """Describe each roll in these entries in one line, except rolls that are inside a spoiler."""
    return [
        roll_in_words(line.roll)
        for entry, spoilered in ((entry, spoilered_rolls(entry)) for entry in entries)
        for line in entry.lines
        if line.roll and line.roll.number not in spoilered
    ]


def entry_text(entry: Entry, markup: Markup, table_url: str) -> str:
    """Return one entry in a forum's markup: its heading, its post and its lines.

    Each roll links to its place at the table, and pictures become a link too. An entry with no post and no roll has no
    heading.
    """
    speaker = f"{entry.voice} ({entry.by})" if entry.voice else entry.by
    speaker += ", answering" if entry.is_answer else ""
    heading = markup.wrap("bold", markup.escape(f"{speaker}: {entry.title}" if entry.title else speaker))
    link, before = f"{table_url}/at/{entry.seq}", entry.lines_before_post()
    spoilered = spoilered_rolls(entry)
    lines = [_line(line, markup, link, spoilered) for line in entry.lines[:before]]
    # As on the page, mere bookkeeping has no heading.
    if entry.post or any(line.roll for line in entry.lines):
        lines.append(heading)
    if entry.post:
        lines += filter(None, [_post(entry.post, markup)])
        if pictures := len(entry.post.images):
            lines.append(markup.linked(counted(pictures, "picture"), link))
    lines += (_line(line, markup, link, spoilered) for line in entry.lines[before:])
    return "\n".join(lines)


def story_text(
    entries: Iterable[Entry], markup: Markup, table_url: str, titles: Mapping[str, str], *, dated: bool = False
) -> Iterator[str]:
    """Yield the text of each story entry, followed by a blank line. Quiet entries are left out.

    Where the story changes thread, it yields the new thread's title from `titles`, which is by id. With `dated`, the
    first entry of each UTC day has the date above it.
    """
    day = None
    for entry, title in with_thread_titles(entries, titles):
        if dated and day != entry.at.date():
            day = entry.at.date()
            yield markup.wrap("italic", f"{day.day} {day:%B %Y}") + "\n\n"
        if title:
            yield markup.wrap("bold", markup.escape(f"— {title} —")) + "\n\n"
        yield entry_text(entry, markup, table_url) + "\n\n"


def with_thread_titles(entries: Iterable[Entry], titles: Mapping[str, str]) -> Iterator[tuple[Entry, str]]:
    """Yield each entry that is not quiet, with its thread's title if the previous one was in another thread.

    The title is otherwise an empty string, as it is for the first entry.
    """
    thread = None
    for entry in entries:
        if not entry.quiet:
            yield entry, titles.get(entry.thread, "") if thread not in (None, entry.thread) else ""
            thread = entry.thread


def split_into_posts(text: str, markup: Markup) -> list[str]:
    """Split text between lines, into pieces that each fit the forum's limit on a post.

    A line that is too long by itself is broken up, at spaces if possible.
    """
    pieces = [""]
    for line in text.strip().split("\n"):
        for part in [line] if _utf16_length(line) <= markup.limit else cut_into_runs(line, markup.limit // 2):
            if _utf16_length(pieces[-1]) + 1 + _utf16_length(part) > markup.limit:
                pieces.append("")
            pieces[-1] += f"\n{part}" if pieces[-1] else part
    return [piece.strip() for piece in pieces if piece.strip()]


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _line(line: Line, markup: Markup, url: str, spoilered: set[int]) -> str:
    """Return a log line in a forum's markup, styled if it is a heading or has been struck out.

    A roll is put in words and linked to its place at `url`. It is wrapped as a spoiler if its number is in `spoilered`.
    """
    words = f"{line.text} {line.attempt}" if line.role == "earlier" else line.text
    text = markup.escape_in_runs(roll_in_words(line.roll) if line.roll else words)
    heading = line.role if line.role in markup.tags else "bold"
    text = markup.wrap("struck" if line.struck_by else heading if line.heading else "", text)
    if line.roll:
        number = line.roll.number
        text = markup.wrap("spoiler", text) if number in spoilered else text
        text += " " + markup.linked(f"roll {number}", f"{url}#roll-{number}")
    return text


def _post(post: Post, markup: Markup) -> str:
    """Return a post's words in a forum's markup, marked if it is out of character or edited.

    A hidden post only says so.
    """
    if post.hidden:
        return markup.wrap("italic", "(This post is hidden.)")
    text = post_text(post.html, markup)
    if post.ooc:
        text = markup.wrap("ooc", f"OOC: {text}")
    return f"{text} (edited)" if post.edited else text
