"""The story as text to paste or to keep."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from tableside.engine.log import Entry, Line, Post
from tableside.engine.rolls import Outcome
from tableside.engine.text import counted, signed
from tableside.render.markup import DISCORD, Markup, cut_into_runs
from tableside.render.posts import post_text, spoilered_rolls


def roll_in_words(roll: Outcome) -> str:
    """Describe a roll in one line: its dice, its modifiers, its total, its verdict and its notes.

    It hides nothing by itself, so pass the roll as the reader sees it.
    """
    text = f"{roll.label}: {roll.working}"
    for mod in roll.mods:
        text += f" {signed(mod.value) if mod.value else '+0'} {mod.reason}"
    text += f" = {roll.total}" if roll.has_total else ", with a hidden total"
    text += "".join(f"; {one.label} {one.working}" for one in roll.named)
    text += "" if roll.score is None else f"; scores {roll.score}"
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


def result_in_words(entry: Entry, most: int = 4) -> str:
    """Say briefly what came of an entry, in up to `most` of its rolls and lines of narration.

    Its post, its headings, its working and any rolls inside a spoiler are left out. Struck lines are included.
    """
    spoilered, said = spoilered_rolls(entry), []
    for line in entry.lines:
        if roll := line.roll:
            total = f"{roll.counts_as} against {roll.against}" if roll.against else str(roll.counts_as)
            outcome = ", ".join(filter(None, [total if roll.has_total else "", roll.verdict]))
            said += [f"{roll.label}: {outcome}."] if outcome and roll.number not in spoilered else []
        elif line.text and line.role in ("", "grave") and not line.heading:
            said.append(line.text)
    return " ".join(said[:most])


def entry_text(entry: Entry, markup: Markup, table_url: str) -> str:
    """Return one entry in a forum's markup: its heading, its post and its lines.

    Each roll links to its place at the table, and pictures become a link too. An entry with no post and no roll has no
    heading. It hides nothing by itself, so pass the entry as the reader sees it.
    """
    speaker = f"{entry.voice} ({entry.by})" if entry.voice and not entry.is_imported else entry.by
    speaker += ", answering" if entry.is_answer else ""
    heading = markup.wrap("bold", markup.escape(f"{speaker}: {entry.title}" if entry.title else speaker))
    link, before = f"{table_url}/at/{entry.seq}", entry.lines_before_post()
    spoilered = spoilered_rolls(entry)
    lines = [line_text(line, markup, link, spoilered) for line in entry.lines[:before]]
    # As on the page, mere bookkeeping has no heading.
    if entry.post or any(line.roll for line in entry.lines):
        lines.append(heading)
    if entry.post:
        lines += filter(None, [post_in_markup(entry.post, markup)])
        if pictures := len(entry.post.images):
            lines.append(markup.linked(counted(pictures, "picture"), link))
    lines += (line_text(line, markup, link, spoilered) for line in entry.lines[before:])
    return "\n".join(lines)


class Passage(NamedTuple):
    """One entry of the story, or a run of bookkeeping that `is_folded` into one line."""

    entries: list[Entry]
    # Its thread's title, if the passage before it was in another thread.
    title: str
    is_folded: bool

    @property
    def summary(self) -> str:
        """The line that stands for a folded passage, such as "5 updates"."""
        return counted(sum(len(entry.lines) for entry in self.entries), "update")


def passages(
    entries: Iterable[Entry], titles: Mapping[str, str], is_bookkeeping: Callable[[Entry], bool] = lambda _: False
) -> Iterator[Passage]:
    """Yield the story's entries as passages, leaving out quiet ones. `titles` has the threads' titles, by id.

    Bookkeeping entries that follow each other in one thread are folded, unless they have only one line in all.
    """
    previous = None
    told = (entry for entry in entries if not entry.quiet)
    for (thread, is_minor), group in groupby(told, lambda entry: (entry.thread, is_bookkeeping(entry))):
        for run in [list(group)] if is_minor else ([entry] for entry in group):
            title = titles.get(thread, "") if previous not in (None, thread) else ""
            yield Passage(run, title, is_minor and (len(run) > 1 or len(run[0].lines) > 1))
            previous = thread


def story_text(story: Iterable[Passage], markup: Markup, table_url: str, *, as_file: bool = False) -> Iterator[str]:
    """Yield the text of each passage, followed by a blank line.

    With `as_file`, the text is for a download and not for a forum, and the first passage of each UTC day has the date
    above it.
    """
    day = None
    for passage in story:
        first = passage.entries[0]
        if as_file and day != first.at.date():
            day = first.at.date()
            yield markup.wrap("italic", f"{day.day} {day:%B %Y}") + "\n\n"
        if passage.title:
            yield markup.wrap("bold", markup.escape(f"— {passage.title} —")) + "\n\n"
        text = _folded(passage, markup, as_file) if passage.is_folded else entry_text(first, markup, table_url)
        yield text + "\n\n"


def _folded(passage: Passage, markup: Markup, as_file: bool) -> str:
    """Return a run of bookkeeping as a line that opens, in a Markdown file. Anywhere else, it is one paragraph."""
    lines = [line_text(line, markup, "", set()) for entry in passage.entries for line in entry.lines]
    if as_file and markup is DISCORD:
        items = "".join(f"- {line}\n" for line in lines)
        return f"<details><summary>{passage.summary}</summary>\n\n{items}\n</details>"
    rows = [markup.wrap("italic", f"{passage.summary}:")]
    for line in lines:
        # A row must fit in a post, since a cut could fall inside a tag.
        if utf16_length(rows[-1]) + 1 + utf16_length(line) > markup.limit:
            rows.append(line)
        else:
            rows[-1] += f" {line}"
    return "\n".join(rows)


def split_into_posts(text: str, markup: Markup) -> list[str]:
    """Split text between lines, into pieces that each fit the forum's limit on a post.

    A line that is too long by itself is broken up, at spaces if possible.
    """
    pieces = [""]
    for line in text.strip().split("\n"):
        for part in [line] if utf16_length(line) <= markup.limit else cut_into_runs(line, markup.limit // 2):
            if utf16_length(pieces[-1]) + 1 + utf16_length(part) > markup.limit:
                pieces.append("")
            pieces[-1] += f"\n{part}" if pieces[-1] else part
    return [piece.strip() for piece in pieces if piece.strip()]


def utf16_length(text: str) -> int:
    """Return a text's length in UTF-16 code units, as forums count it. An emoji is usually two."""
    return len(text.encode("utf-16-le")) // 2


def line_text(line: Line, markup: Markup, url: str, spoilered: set[int]) -> str:
    """Return a log line in a forum's markup, styled if it is a heading or has been struck out.

    A roll is put in words and linked to its place at `url`, if there is one. It is wrapped as a spoiler if its number
    is in `spoilered`.
    """
    words = f"{line.text} {line.attempt}" if line.role == "earlier" else line.text
    text = markup.escape_in_runs(roll_in_words(line.roll) if line.roll else words)
    heading = line.role if line.role in markup.tags else "bold"
    text = markup.wrap("struck" if line.struck_by else heading if line.heading else "", text)
    if line.roll:
        number = line.roll.number
        text = markup.wrap("spoiler", text) if number in spoilered else text
        text += " " + markup.linked(f"roll {number}", f"{url}#roll-{number}") if url else ""
    return text


def post_in_markup(post: Post, markup: Markup) -> str:
    """Return a post's words in a forum's markup, marked if it is out of character or edited.

    A hidden post only says so.
    """
    if post.hidden:
        return markup.wrap("italic", "(This post is hidden.)")
    text = post_text(post.html, markup)
    if post.ooc:
        text = markup.wrap("ooc", f"OOC: {text}")
    return f"{text} (edited)" if post.edited else text
