"""What the GM writes for those who are catching up: a line about each scene, and the story so far.

A scene's line is in the entry that ended it, so undo and privacy need nothing more. One that is added later is in a
quiet entry of its own, which `touches` the entry that opened the scene.
"""

from datetime import datetime
from typing import Any

from msgspec import Struct

from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.endings import read_summary
from tableside.engine.log import Entry, Line, seen_by
from tableside.engine.seats import Seat
from tableside.engine.world import World
from tableside.render.checks import ON_A_PAGE, why_not_plain
from tableside.tables.commands.command import TableForm
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.story.words import check_brackets, check_public, read_markdown_edit
from tableside.tables.threads import threads


class SceneSummary(Struct, kw_only=True):
    """A scene, with the number and time of the entry that opened it. `summary` is empty if the GM wrote none."""

    seq: int
    thread: str
    title: str
    at: datetime
    summary: str = ""
    # The entry that holds the summary, and the first that shows that the scene is over. Each is 0 if there is none.
    summary_seq: int = 0
    end_seq: int = 0


def scenes(table: TableDraft, seat: Seat) -> list[SceneSummary]:
    """Return every scene that a seat saw begin or can read the summary of, oldest first."""
    found: list[SceneSummary] = []
    latest: dict[str, SceneSummary] = {}
    for entry in seen_by(read_entries(table.rows.chapters()), seat):
        if entry.quiet:
            _add_summary(next((one for one in reversed(found) if one.seq in entry.touches), None), entry)
            continue
        if entry.summary and entry.thread not in latest:
            # The seat joined this private thread in the middle of the scene.
            latest[entry.thread] = _begun_by(entry, "An earlier scene")
            found.append(latest[entry.thread])
        if (ending := latest.get(entry.thread)) and (entry.summary or entry.scene_title):
            ending.end_seq = ending.end_seq or entry.seq
            _add_summary(ending, entry)
        if entry.scene_title:
            latest[entry.thread] = _begun_by(entry, entry.scene_title)
            found.append(latest[entry.thread])
    return found


def _begun_by(entry: Entry, title: str) -> SceneSummary:
    """Return the record of a scene that starts at `entry`, with no summary yet."""
    return SceneSummary(seq=entry.seq, thread=entry.thread, title=title, at=entry.at)


def _add_summary(scene: SceneSummary | None, entry: Entry) -> None:
    """Copy an entry's summary onto a scene, in place of any earlier one. It does nothing if either is missing."""
    if scene and entry.summary:
        scene.summary, scene.summary_seq = entry.summary.text, entry.seq


def read_checked_summary(form: TableForm, world: World[Any]) -> str:
    """Like `read_summary`, for a table's own action. A game's actions have all their text checked as they are sent."""
    summary = read_summary(form, world)
    _check_summary(form, summary)
    return summary


def _check_summary(form: TableForm, summary: str) -> None:
    """Add a problem if a summary has private markup or a spoiler. It is shown unformatted, so neither would hide it."""
    if fault := why_not_plain(summary):
        form.problem("summary", fault)


@action("Sum up a scene", who="gm", icon="text-quote", minor=True)
def scene_summary(form: TableForm) -> None:
    """Players who are catching up read this line beside the scene’s title."""
    seq, table = form.number("seq", "Scene", most=2**31 - 1), form.table
    form.fixed()
    matching = [one for one in scenes(table, form.seat) if one.seq == seq] if seq else []
    if not matching:
        form.refuse("That scene was not found. Open All threads, and use the button beside the scene.", "seq")
    scene = matching[-1]
    text = form.sentence("summary", "Summary", scene.summary, required=False)
    _check_summary(form, text)
    form.title, form.button = f"Sum up “{scene.title}”", "Save"
    command = form.done()
    if text == scene.summary:
        command.say_unchanged()
        return
    entry, (earlier,) = command.entry, table.entries([scene.summary_seq or scene.seq])
    entry.thread, entry.touches, entry.quiet = earlier.thread, [earlier.seq], True
    # Someone who left a private scene before it ended must not learn how it did.
    entry.readers = earlier.readers & threads.by_id(table, earlier.thread).readers
    command.say(f"{form.seat.name} changed the summary of a scene.")
    if not scene.summary_seq:
        entry.lines.append(Line(text=text, role="summary"))
    elif line := earlier.summary:
        line.text = text
        earlier.lines = [one for one in earlier.lines if text or one is not line]
        table.amend(earlier)


@action("Write the story so far", group="Story", who="gm", icon="pin", minor=True, keywords="recap summary catch up")
def story_so_far(form: TableForm) -> None:
    """This is pinned to the top of the summary that players get after time away. Everyone can read it."""
    text = read_markdown_edit(form, "text", "Story so far", form.meta.story_so_far, most=limits.NOTES)
    check_public(form, "text", text, ON_A_PAGE)
    check_brackets(form, "text", text, is_rolled=False)
    form.save().say("“Story so far” has changed. Read it under “Catch up”.")
    form.meta.story_so_far = text
