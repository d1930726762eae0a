"""The log of everything that was said and rolled. Each part of an entry has its own audience."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from tableside.engine import limits
from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.faces import Face
from tableside.engine.formats import JsonFormat, only_new_fields
from tableside.engine.images import MOST_IMAGES, ImageId
from tableside.engine.rolls import Outcome
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.seats import Seat
from tableside.engine.text import searchable

Role = Literal[
    "",
    "working",
    "scene",
    "setting",
    "summary",
    "session",
    "earlier",
    "asked",
    "answer",
    "grave",
    "content",
    "new_page",
]
"""A special purpose that a line has, if any.

`working` is a detail that a card shows when it is opened. `scene` and `setting` are a new scene's title and its text.
`summary` is the GM's line about a scene that has ended.
`session` is the heading of a session. `earlier` says when a late answer's action began. `asked` is a question, and
`answer` replaces it with the question and its answer. A `grave` line, such as a death, stands out. `content` reports a
change to the table's content, which undo does not take back. `new_page` announces a page that its readers could not
read before, so it is never folded away as bookkeeping.
"""
ANSWER = "answer"
"""The id of the action that answers a question."""
IMPORTED_POST = "imported_post"
"""What an entry has for its action if it is an old post from another site."""
SEARCHABLE = "\t"
"""The first character of an entry's search text, if that has been normalized. Rows that lack it always match."""


class Line(Struct, kw_only=True, omit_defaults=True):
    """One line of a log entry, which is either text or a roll."""

    text: str = ""
    roll: Outcome | None = None
    to: Audience = EVERYONE
    heading: bool = False
    # Set on a line that also belongs on the lore page.
    topic: str = ""
    # The entry that took it back, by an undo or a reroll.
    struck_by: int | None = None
    # What is being tried, in a few words. A card puts the rolls of one attempt together, under those words.
    attempt: str = ""
    # Which of a card's linked actions said it. ".2" is the second to be started, and ".2.1" is the first that ".2"
    # started.
    branch: str = ""
    role: Role = ""
    # For a roll, a good outcome is bad for the party.
    against_party: bool = False
    # A picture that goes with it, and the id of a page that it announces.
    image: ImageId = ""
    page: Annotated[str, Meta(pattern="^[a-z0-9]{0,32}$")] = ""
    # A folder of pages that it announces.
    folder: Annotated[str, Meta(max_length=limits.FOLDER)] = ""

    def as_shown_to(self, seat: Seat) -> "Line":
        """Return the line as a seat sees it, without checking that the seat is in its audience.

        Only the GM sees the whole of a roll with secrets.
        """
        return (
            structs.replace(self, roll=self.roll.for_players())
            if self.roll and self.roll.hides and not seat.gm
            else self
        )


class WikiLink(Struct, omit_defaults=True):
    """Records when a [[link]] was written, so that it leads to whatever had that name at the time."""

    since: int
    # The id of the character who had it, if the link's readers knew of one.
    character: str = ""
    # In an imported note, the id of the page that was made from the file that it linked to.
    page: str = ""


Links = Annotated[dict[str, WikiLink], Meta(max_length=limits.LINKS)]
"""The links in a text, by the name that each one has."""


class Post(Struct, kw_only=True, omit_defaults=True):
    """Text that a person wrote, in Markdown."""

    text: str
    html: str = ""
    # The totals of the rolls written into the text, in order.
    totals: list[str] = []
    to: Audience = EVERYONE
    ooc: bool = False
    hidden: bool = False
    hidden_by_gm: bool = False
    edited: bool = False
    # What it said before each edit, for its author and the GM.
    earlier: list[str] = []
    # The entry whose post it answers.
    reply_to: int = 0
    # The seats whose reply it asked for.
    awaits: list[str] = []
    # Each name that it mentions with an @, as it was typed.
    mentions: list[str] = []
    # The seats that have reacted, by emoji.
    reactions: dict[str, list[str]] = {}
    images: Annotated[list[ImageId], Meta(max_length=MOST_IMAGES)] = []
    links: Links = {}


class Entry(Struct, kw_only=True, omit_defaults=True):
    """The log's record of one command. The entries of one action share a `card`, which is the `seq` of the first."""

    seq: int
    at: datetime
    seat: str
    by: str
    card: int
    action: str
    title: str = ""
    rule: str = ""
    voice: str = ""
    # The speaker's face at the time, in case their character is later removed.
    face: Face | None = None
    post: Post | None = None
    lines: list[Line] = []
    # Earlier entries that this one struck, restored, edited or hid.
    touches: list[int] = []
    # It is not shown in the story. An edit is quiet, for example, since it shows on the post itself.
    quiet: bool = False
    args: dict[str, Any] = {}
    thread: str = ""
    # Who read its thread at the time, and anyone who has been given that thread's past since.
    readers: Audience = EVERYONE

    def __post_init__(self) -> None:
        """Put an entry that names no thread in the first thread."""
        # If this were the field's default, it would be left out of the JSON that programs get.
        self.thread = self.thread or FIRST_THREAD

    @property
    def is_answer(self) -> bool:
        """Whether its command answered a question."""
        return self.action == ANSWER

    @property
    def is_imported(self) -> bool:
        """Whether it is an old post from another site. That has no rolls or mentions, and is never unread."""
        return self.action == IMPORTED_POST

    @property
    def scene_title(self) -> str:
        """The title of the scene that this entry opens. It is empty if there is none, or it is private or undone."""
        titles = (one for one in self.lines if one.role == "scene" and one.to.is_public and not one.struck_by)
        return next((one.text for one in titles), "")

    @property
    def chapter_title(self) -> str:
        """Its title in the table of contents if it opens a scene or a session, or else an empty string."""
        sessions = (one for one in reversed(self.lines) if one.role == "session" and not one.struck_by)
        return self.scene_title or next((one.text for one in sessions), "")

    @property
    def summary(self) -> Line | None:
        """Its line about a scene that has ended, or None if it has none or that has been undone."""
        return next((one for one in self.lines if one.role == "summary" and not one.struck_by), None)

    @property
    def back_in(self) -> str:
        """For a late answer, the line that says when its action began, such as "Back in Round 1:".

        It is otherwise empty.
        """
        return self.lines[0].text if self.lines and self.lines[0].role == "earlier" else ""

    @property
    def is_plain(self) -> bool:
        """Whether it has only ordinary lines: no post, roll, heading, question, picture or line that stands out."""
        return not self.post and not any(
            line.roll or line.attempt or line.heading or line.image or line.role not in ("", "working", "content")
            for line in self.lines
        )

    def lines_before_post(self) -> int:
        """Return how many of the entry's lines are shown before its post.

        If it opens a scene before any roll or attempt, those are the lines up to the scene's title and text. Otherwise,
        or if it has no post, there are none.
        """
        for count, line in enumerate(self.lines if self.post else (), 1):
            if line.roll or line.attempt:
                break
            if line.role == "scene":
                return count + (count < len(self.lines) and self.lines[count].role == "setting")
        return 0

    def reach(self) -> Audience:
        """Return who can see any part of this entry, taking its thread's readers into account."""
        return self.audience() & self.readers

    def audience(self) -> Audience:
        """Return the sender and everyone to whom the entry's post or any of its lines is addressed.

        This ignores who reads the entry's thread, so use `reach` to ask who can see it.
        """
        parts = [line.to for line in self.lines] + ([self.post.to] if self.post else [])
        if EVERYONE in parts:
            return EVERYONE
        return Audience(sorted({self.seat, *(seat for to in parts for seat in to.seats)} - {""}))

    def is_same_for_all(self) -> bool:
        """Whether everyone, including a spectator, sees the whole entry. It is False if it has no post or lines."""
        post = self.post
        if self.readers.is_private or (post and (post.to.is_private or post.hidden or post.earlier)):
            return False
        for line in self.lines:
            if line.to.is_private or (line.roll and line.roll.hides):
                return False
        return bool(post or self.lines)

    def seen_by(self, seat: Seat) -> "Entry | None":
        """Return a copy with only what a seat may see, or None if the entry does not reach that seat.

        Only the GM and the author see a hidden post, or a post's earlier wordings. A seat that can read neither the
        post nor the first line is not told the action or the speaker. No seat sees `args` or `readers`.
        """
        if self.is_same_for_all():
            return self._showing(self.post, self.lines, is_named=True)
        if not self.reach().includes(seat):
            return None
        post = self.post if self.post and self.post.to.includes(seat) else None
        if post and not (seat.gm or seat.id == self.seat):
            post = Post(text="", hidden=True, to=post.to) if post.hidden else structs.replace(post, earlier=[])
        lines = [line.as_shown_to(seat) for line in self.lines if line.to.includes(seat)]
        # A secret action can have public consequences, and those must not reveal its name.
        is_named = post is not None or not self.lines or self.lines[0].to.includes(seat)
        return self._showing(post, lines, is_named=is_named)

    def _showing(self, post: Post | None, lines: list[Line], *, is_named: bool) -> "Entry":
        """Return a copy with only this post and these lines, and without `args` or `readers`.

        Unless it `is_named`, it also leaves out the action, its title and rule, and the speaker's name and face.
        """
        return Entry(
            seq=self.seq,
            at=self.at,
            seat=self.seat,
            by=self.by,
            card=self.card,
            action=self.action if is_named else "",
            title=self.title if is_named else "",
            rule=self.rule if is_named else "",
            voice=self.voice if is_named else "",
            face=self.face if is_named else None,
            post=post,
            lines=lines,
            touches=self.touches,
            quiet=self.quiet,
            thread=self.thread,
        )

    def images(self) -> list[str]:
        """Return the ids of its pictures: the speaker's portrait, the post's, and those on unstruck lines."""
        portrait = self.face.portrait if self.face else ""
        on_lines = (line.image for line in self.lines if not line.struck_by)
        return [id for id in (portrait, *(self.post.images if self.post else ()), *on_lines) if id]

    def words(self) -> str:
        """Return the text that a search looks in, normalized by `searchable`, with `SEARCHABLE` before it.

        It includes the entry's private parts, so a match does not mean that a seat may see those words.
        """
        rolls = (f"{line.roll.label} #{line.roll.number}" for line in self.lines if line.roll)
        parts = [self.by, self.voice, self.title, self.post.text if self.post else ""]
        return SEARCHABLE + searchable("\n".join([*parts, *(line.text for line in self.lines), *rolls]))


def seen_by(entries: Iterable[Entry], seat: Seat) -> list[Entry]:
    """Return what a seat may see of some entries, leaving out those of which it sees nothing."""
    return [seen for entry in entries if (seen := entry.seen_by(seat))]


ENTRY = JsonFormat("table", Entry, [only_new_fields, only_new_fields])
