"""A card as the story shows it: who speaks, what was tried and how it went, with the working behind a tap."""

import re
from base64 import b64encode
from collections.abc import Iterator

from msgspec import Struct, structs

from tableside.engine.faces import Face, colour_for
from tableside.engine.log import Entry, Line, Post
from tableside.engine.rolls import Outcome, Tone
from tableside.engine.text import signed
from tableside.imaging.formats import MEDIA_TYPE
from tableside.render.markup import PLAIN
from tableside.render.posts import post_text, spoilered_rolls
from tableside.tables import GM, JOIN, Card, ImageSize, ImageView, PageSummary, SeatReader

_OPPOSITE: dict[Tone, Tone] = {"good": "bad", "mixed": "mixed", "bad": "good"}
EXCERPT = 90
_THE_TABLE = Face("hourglass", "slate")


def for_party(tone: Tone, against_party: bool) -> Tone:
    """A roll's tone as the heroes feel it."""
    return _OPPOSITE[tone] if against_party else tone


def gloss(roll: Outcome) -> str:
    """What a roll's verdict says beyond the name of its band."""
    return roll.verdict.removeprefix(f"{roll.band}: ") if roll.band and roll.verdict != roll.band else ""


def arithmetic(roll: Outcome) -> str:
    """What stands between a roll's dice and its total: the rest of its expression, and its modifiers."""
    dice, _, rest = roll.working.rpartition("]")
    if re.search("[0-9]", re.sub(r"\[[^]]*]?", "", dice)):
        rest = f"as {roll.working}"
    bonus = sum(mod.value for mod in roll.mods)
    return f"{rest.replace('-', '−').replace('*', '×')} {signed(bonus) if bonus else ''}".strip()


def excerpt(post: Post) -> str:
    """The start of a post as one line of plain text, with its spoilers left out."""
    words = " ".join(post_text(post.html, PLAIN, with_spoilers=False).split())
    words = words or ("A picture" if post.images else "")
    return words if len(words) <= EXCERPT else words[: EXCERPT - 1].rstrip() + "…"


class Attempt(Struct):
    """One thing that was tried, with its rolls and the lines that followed them."""

    title: str
    # Each is a line with a roll.
    rolls: list[Line] = []
    # What led up to its first roll, where that is one of several on the card.
    before: list[Line] = []
    notes: list[Line] = []
    has_side: bool = True

    @property
    def is_undone(self) -> bool:
        """Whether it was rolled, and has been taken back."""
        return bool(self.rolls) and all(line.struck_by for line in self.rolls)

    @property
    def deciding(self) -> Line | None:
        """The roll that its verdict comes from: the last to be read against bands, or else the last."""
        banded = [line for line in self.rolls if line.roll and line.roll.band]
        return (banded or self.rolls)[-1] if self.rolls else None

    @property
    def verdict(self) -> str:
        """How it went, in a word or two. It is empty until something is rolled."""
        roll = self.deciding.roll if self.deciding else None
        return roll.band or roll.verdict if roll else ""

    @property
    def tone(self) -> str:
        """Whether it went well for the party, or nothing if that cannot be said."""
        line = self.deciding
        if not (line and line.roll and self.verdict and self.has_side) or self.is_undone:
            return ""
        return for_party(line.roll.tone, line.against_party)


class Telling(Struct, kw_only=True):
    """A card's lines, sorted by where they stand."""

    # Headings, with what belongs under them, above and below the rest.
    above: list[Line] = []
    below: list[Line] = []
    # When it took place and what was asked, if the story has moved on since.
    earlier: Line | None = None
    # What followed from no roll, before any was made and after. On a card with no attempts, the lead is all.
    lead: list[Line] = []
    after: list[Line] = []
    attempts: list[Attempt] = []
    # Each answer to a question, with the entry that gave it.
    answers: list[tuple[Entry, Line]] = []
    # Every roll, and every line that the card's face leaves out, each with its entry's number.
    working: list[tuple[int, Line]] = []
    # How many rolls are inside a spoiler. They are only in the working.
    spoilered: int = 0


def tell(card: Card) -> Telling:
    """Sort a card's lines. Details and what was taken back show only in the working, if there is an attempt to open."""
    first, told = card.entries[0], Telling()
    lines = list(_without_headings(card, told))
    has_live_attempt = any((line.roll or line.attempt) and not _is_detail(line) for _, line in lines)
    # Linked actions are answered in any order, so each has its own latest attempt, and its own lines from before one.
    latest: dict[str, Attempt] = {}
    will_roll = {line.branch for _, line in lines if line.branch and line.roll and not _is_detail(line)}
    early: dict[str, list[Line]] = {}
    spoilered = {number for entry in card.entries for number in spoilered_rolls(entry)}
    for seq, line in lines:
        if line.roll and line.roll.number in spoilered:
            told.working.append((seq, line))
            told.spoilered += 1
            continue
        is_hidden = has_live_attempt and _is_detail(line)
        if is_hidden or line.roll or line.attempt:
            told.working.append((seq, line))
        if is_hidden or (line.role == "asked" and told.answers):
            continue
        if line.roll or line.attempt:
            attempt, is_new = _attempt_for(line, told.attempts)
            latest[line.branch] = attempt
            attempt.before += early.pop(line.branch, [])
            # The first release stored no faces, and did not say whose side the GM's characters were on.
            attempt.has_side = not (first.seat == GM and first.voice and not first.face)
            if line.roll:
                attempt.rolls.append(line)
            elif not is_new:
                attempt.notes.append(line)
        elif line.branch in will_roll and line.branch not in latest:
            _add_note(early.setdefault(line.branch, []), line, may_join=True)
        elif cause := _cause_of(line, latest):
            _add_note(cause.notes, line, may_join=True)
        else:
            is_after = any(attempt.rolls for attempt in told.attempts)
            _add_note(told.after if is_after else told.lead, line, may_join=has_live_attempt)
    return told


def _cause_of(line: Line, latest: dict[str, Attempt]) -> Attempt | None:
    """The rolled attempt that a line follows from. Nothing that stands follows from one that was taken back."""
    cause = next((latest[one] for one in _lineage(line.branch) if one in latest and latest[one].rolls), None)
    return None if cause and cause.is_undone and not line.struck_by else cause


def _lineage(branch: str) -> Iterator[str]:
    """A linked action, the one that started it, and so on to the card's own."""
    while branch:
        yield branch
        branch = branch.rpartition(".")[0]
    yield ""


def _is_detail(line: Line) -> bool:
    return line.role == "working" or bool(line.struck_by)


def _add_note(notes: list[Line], line: Line, *, may_join: bool) -> None:
    """Lines that begin alike become one: "Ada is wounded: Torn ear; Split brow"."""
    start, colon, rest = line.text.partition(": ")
    for at, note in enumerate(notes if may_join and colon else ()):
        if note.text.startswith(start + colon) and (note.to, note.struck_by) == (line.to, line.struck_by):
            notes[at] = structs.replace(note, text=f"{note.text.removesuffix('.')}; {rest}")
            return
    notes.append(line)


def _without_headings(card: Card, told: Telling) -> Iterator[tuple[int, Line]]:
    """Put headings above or below, with the news of a round that follows one, and answers apart. Yield the rest."""
    has_begun, before = False, card.entries[0].lines_before_post()
    told.above += card.entries[0].lines[:before]
    for entry in card.entries:
        is_below = False
        for line in entry.lines[before if entry is card.entries[0] else 0 :]:
            if line.role == "earlier":
                told.earlier = told.earlier or line
            elif line.role == "answer" and not line.struck_by:
                told.answers.append((entry, line))
            elif line.heading or line.role == "setting":
                is_below = has_begun
                (told.below if is_below else told.above).append(line)
            elif is_below and not (line.roll or line.attempt):
                told.below.append(line)
            else:
                has_begun, is_below = True, False
                yield entry.seq, line


def _attempt_for(line: Line, attempts: list[Attempt]) -> tuple[Attempt, bool]:
    """The attempt that a line belongs to, and whether it has just been added to the list."""
    for attempt in reversed(attempts):
        if attempt.title == line.attempt:
            # The same roll over again is a second attempt, as when one defence answers two attacks that are alike.
            made = {one.roll.label for one in attempt.rolls if one.roll and not one.struck_by}
            if line.roll and line.roll.label in made:
                break
            return attempt, False
    attempts.append(Attempt(line.attempt or (line.roll.label if line.roll else "")))
    return attempts[-1], True


class CardContext:
    """What cards are drawn with, for one seat. Unless it is `live`, they have no links and no buttons."""

    def __init__(self, reader: SeatReader, *, live: bool = True) -> None:
        self.path = f"/t/{reader.table_id}" if live else ""
        self.seat = reader.seat
        self.names = reader.names()
        self.can_write = live and bool(reader.seat.id) and not reader.is_archived
        self._reader = reader
        self._seat_faces = reader.seat_faces()

    def face(self, entry: Entry) -> Face:
        """The face of an entry's voice as it is now, or else as it was; with no voice, its sender's."""
        if not entry.voice:
            return self._seat_faces.get(entry.seat, _THE_TABLE)
        return self._reader.faces(entry.thread).get(entry.voice) or entry.face or Face("user", colour_for(entry.voice))

    def replied_to(self, post: Post) -> Entry | None:
        """The entry whose post another answers, as this seat sees it."""
        return self._reader.entry(post.reply_to)

    def images(self, ids: list[str]) -> list[ImageView | None]:
        """The images that something shows, with None for each that has been deleted."""
        found = self._reader.prep.images_shown(ids)
        return [found.get(id) for id in ids]

    def image_source(self, id: str, size: ImageSize) -> str:
        """An image's address. In a file to take away, that holds the image itself."""
        if self.path:
            return f"{self.path}/images/{id}?size={size}"
        return f"data:{MEDIA_TYPE};base64,{b64encode(self._reader.prep.image_file(id, size)).decode()}"

    def handout(self, entry: Entry, line: Line) -> PageSummary | None:
        """The page that a line hands to its readers, if this seat can still read it."""
        return self._reader.prep.page_summary(line.page) if entry.action == "show_page" else None

    def icon(self, entry: Entry) -> str:
        """The icon of an entry's action."""
        action = self._reader.action(entry.action)
        return (action.icon if action else "") or "dices"

    def is_correction(self, entry: Entry) -> bool:
        """Whether an entry is the GM's correction of a sheet, which stands beside its owner's face."""
        action = self._reader.action(entry.action)
        return bool(action and entry.voice and action.who == "gm" and action.group == "Put things right")

    def is_minor(self, entry: Entry) -> bool:
        """Whether an entry only keeps the books."""
        action = self._reader.action(entry.action)
        return action.minor if action else entry.action == JOIN
