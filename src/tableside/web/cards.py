"""Laying out a card for the story: who speaks, what was tried and how it went. The details open on a tap."""

import re
from collections.abc import Iterator

from msgspec import Struct, structs

from tableside.engine.log import Entry, Line
from tableside.engine.rolls import Outcome, Tone
from tableside.engine.text import capital, signed
from tableside.render.posts import spoilered_rolls
from tableside.tables import GM, Card

_OPPOSITE: dict[Tone, Tone] = {"good": "bad", "mixed": "mixed", "bad": "good"}


def for_party(tone: Tone, against_party: bool) -> Tone:
    """Return a roll's tone from the party's side. A good roll against the party is bad."""
    return _OPPOSITE[tone] if against_party else tone


def gloss(roll: Outcome) -> str:
    """Return a roll's verdict without its band's name, or "" if it has no band or the verdict is only that name.

    A roll of named dice gets its score instead.
    """
    if roll.score is not None:
        return f"Score {roll.score}".replace("-", "−")
    return roll.verdict.removeprefix(f"{roll.band}: ") if roll.band and roll.verdict != roll.band else ""


def arithmetic(roll: Outcome) -> str:
    """Return the text between a roll's dice and its total: the rest of its expression, and the sum of its modifiers.

    If a number or a function comes before the last dice, the whole working is given instead, as in "as 2 + [3, 4]".
    """
    dice, _, rest = roll.working.rpartition("]")
    if re.search(r"[0-9]|[a-z]\(", re.sub(r"\[[^]]*]?", "", dice)):
        rest = f"as {roll.working}"
    bonus = sum(mod.value for mod in roll.mods)
    return f"{rest.replace('-', '−').replace('*', '×')} {signed(bonus) if bonus else ''}".strip()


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
        """Return the line of the roll that gives the verdict: the last one with a band, or else the last, or None."""
        banded = [line for line in self.rolls if line.roll and line.roll.band]
        return (banded or self.rolls)[-1] if self.rolls else None

    @property
    def verdict(self) -> str:
        """Return how the attempt went, in a word or two, or "" if nothing has been rolled."""
        roll = self.deciding.roll if self.deciding else None
        return roll.band or roll.verdict if roll else ""

    @property
    def tone(self) -> str:
        """Return "good", "mixed" or "bad" for the party.

        It is "" if there is no verdict or no side, or it was undone.
        """
        line = self.deciding
        if not (line and line.roll and self.verdict and self.has_side) or self.is_undone:
            return ""
        return for_party(line.roll.tone, line.against_party)


class CardLayout(Struct, kw_only=True):
    """A card's lines, grouped by where they appear on the card."""

    # Headings, with what belongs under them, above and below the rest.
    above: list[Line] = []
    below: list[Line] = []
    # When it took place and what was asked, if the story has moved on since.
    earlier: Line | None = None
    # Lines that follow from no roll, from before the first roll and after it. With no attempts, all are in `lead`.
    lead: list[Line] = []
    after: list[Line] = []
    attempts: list[Attempt] = []
    # Each answer to a question, with the entry that gave it.
    answers: list[tuple[Entry, Line]] = []
    # The details that open on a tap: every roll, and every line that is not shown at first, with its entry's number.
    working: list[tuple[int, Line]] = []
    # How many rolls are inside a spoiler. They are only in the working.
    spoilered: int = 0


def card_layout(card: Card) -> CardLayout:
    """Group a card's lines for display: its headings, its answers, and each attempt with its rolls and what followed.

    Every roll is also in `working`, which opens on a tap. Rolls inside a spoiler go only there, and so do details and
    undone lines if the card has an attempt that still stands.
    """
    first, layout = card.entries[0], CardLayout()
    lines = list(_without_headings(card, layout))
    has_live_attempt = any((line.roll or line.attempt) and not _is_detail(line) for _, line in lines)
    # Linked actions are answered in any order, so each has its own latest attempt, and its own lines from before one.
    latest: dict[str, Attempt] = {}
    will_roll = {line.branch for _, line in lines if line.branch and line.roll and not _is_detail(line)}
    early: dict[str, list[Line]] = {}
    spoilered = {number for entry in card.entries for number in spoilered_rolls(entry)}
    for seq, line in lines:
        if line.roll and line.roll.number in spoilered:
            layout.working.append((seq, line))
            layout.spoilered += 1
            continue
        is_hidden = has_live_attempt and _is_detail(line)
        if is_hidden or line.roll or line.attempt:
            layout.working.append((seq, line))
        if is_hidden or (line.role == "asked" and layout.answers):
            continue
        if line.roll or line.attempt:
            attempt, is_new = _attempt_for(line, layout.attempts)
            latest[line.branch] = attempt
            attempt.before += early.pop(line.branch, [])
            # The first release stored no faces, and did not say whose side the GM's characters were on.
            attempt.has_side = not (first.seat == GM and first.voice and not first.face)
            if line.roll:
                attempt.rolls.append(line)
            elif line.text.startswith(lead := f"{line.attempt}: "):
                # It says how the attempt ended without a roll, and the title is already above it.
                attempt.notes.append(structs.replace(line, text=capital(line.text.removeprefix(lead))))
            elif not is_new:
                attempt.notes.append(line)
        elif line.branch in will_roll and line.branch not in latest:
            _add_note(early.setdefault(line.branch, []), line, may_join=True)
        elif cause := _cause_of(line, latest):
            _add_note(cause.notes, line, may_join=True)
        else:
            is_after = any(attempt.rolls for attempt in layout.attempts)
            _add_note(layout.after if is_after else layout.lead, line, may_join=has_live_attempt)
    return layout


def _cause_of(line: Line, latest: dict[str, Attempt]) -> Attempt | None:
    """Return the rolled attempt that a line follows from, or None. Only struck lines can follow an undone attempt."""
    cause = next((latest[one] for one in _lineage(line.branch) if one in latest and latest[one].rolls), None)
    return None if cause and cause.is_undone and not line.struck_by else cause


def _lineage(branch: str) -> Iterator[str]:
    """Yield a linked action's branch, then its parent's, and so on up to "", which is the card's own action."""
    while branch:
        yield branch
        branch = branch.rpartition(".")[0]
    yield ""


def _is_detail(line: Line) -> bool:
    """Whether a line belongs among the details that open on a tap, because it is working or is struck through."""
    return line.role == "working" or bool(line.struck_by)


def _add_note(notes: list[Line], line: Line, *, may_join: bool) -> None:
    """Append a line to `notes`. With `may_join`, join it instead to a note that has the same text before its colon.

    That gives, for example, "Ada is wounded: Torn ear; Split brow". The two must have the same audience, and be struck
    through alike.
    """
    start, colon, rest = line.text.partition(": ")
    for at, note in enumerate(notes if may_join and colon else ()):
        if note.text.startswith(start + colon) and (note.to, note.struck_by) == (line.to, line.struck_by):
            notes[at] = structs.replace(note, text=f"{note.text.removesuffix('.')}; {rest}")
            return
    notes.append(line)


def _without_headings(card: Card, layout: CardLayout) -> Iterator[tuple[int, Line]]:
    """Put a card's headings, the lines under them, its answers and its `earlier` line into `layout`.

    Yield each other line with its entry's number. The layout is complete only once they have all been read.
    """
    has_begun, before = False, card.entries[0].lines_before_post()
    layout.above += card.entries[0].lines[:before]
    for entry in card.entries:
        is_below = False
        for line in entry.lines[before if entry is card.entries[0] else 0 :]:
            if line.role == "earlier":
                layout.earlier = layout.earlier or line
            elif line.role == "answer" and not line.struck_by:
                layout.answers.append((entry, line))
            elif line.heading or line.role == "setting":
                is_below = has_begun
                (layout.below if is_below else layout.above).append(line)
            elif is_below and not (line.roll or line.attempt):
                layout.below.append(line)
            else:
                has_begun, is_below = True, False
                yield entry.seq, line


def _attempt_for(line: Line, attempts: list[Attempt]) -> tuple[Attempt, bool]:
    """Return the attempt that a line belongs to, adding it to `attempts` if need be, and whether it was added."""
    for attempt in reversed(attempts):
        if attempt.title == line.attempt:
            # The same roll over again is a second attempt, as when one defence answers two attacks that are alike.
            made = {one.roll.label for one in attempt.rolls if one.roll and not one.struck_by}
            if line.roll and line.roll.label in made:
                break
            return attempt, False
    attempts.append(Attempt(line.attempt or (line.roll.label if line.roll else "")))
    return attempts[-1], True
