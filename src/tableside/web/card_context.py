"""The lookups that the card templates make, such as faces, pictures and icons."""

from base64 import b64encode
from functools import partial

from markupsafe import Markup

from tableside.engine.content import TABLES
from tableside.engine.faces import Face, colour_for
from tableside.engine.log import Entry, Line, Post
from tableside.imaging.formats import MEDIA_TYPE
from tableside.tables import Card, ImageSize, ImageView, PageSummary, SeatReader
from tableside.web.table_buttons import with_table_buttons


class CardContext:
    """The lookups that the card templates need, for one seat. Unless it is `live`, cards have no links or buttons.

    It does not give the seat itself, so that seats who get the same answers can share a card's HTML.
    """

    def __init__(self, reader: SeatReader, *, live: bool = True) -> None:
        self.path = f"/t/{reader.table_id}" if live else ""
        self.is_gm = reader.seat.gm
        self.names = reader.names()
        self.can_write = live and bool(reader.seat.id) and not reader.is_archived
        self._reader = reader
        self._seat_faces = reader.seat_faces()

    def with_table_buttons(self, html: str) -> Markup:
        """Return a page's HTML with buttons for the random tables that it names, if this seat may roll on them.

        Nothing is escaped, so `html` must be safe already.
        """
        if not (self.can_write and "{" in html):
            return Markup(html)
        return with_table_buttons(html, partial(self._reader.rules().library.lookup, (TABLES,)), self.is_gm)

    def is_own(self, entry: Entry) -> bool:
        """Whether this seat sent an entry. It is never true for a spectator."""
        return entry.seat == self._reader.seat.id != ""

    def has_reacted(self, post: Post, emoji: str) -> bool:
        """Whether this seat has reacted to a post with an emoji."""
        return self._reader.seat.id in post.reactions.get(emoji, ())

    def face(self, entry: Entry) -> Face:
        """Return the speaker's current face, or else the face stored on the entry, or else a plain one.

        If no character or voice speaks, return the sender's face.
        """
        if not entry.voice:
            return self._seat_faces.get(entry.seat, _THE_TABLE)
        present = self._reader.faces(entry.thread).get(entry.voice) or self._reader.people.present_face(entry)
        return present or entry.face or Face("user", colour_for(entry.voice))

    def replied_to(self, post: Post) -> Entry | None:
        """Return the entry that a post replies to, as this seat sees it, or None."""
        return self._reader.entry(post.reply_to)

    def images(self, ids: list[str]) -> list[ImageView | None]:
        """Return the details of these images in order, with None for each that has been deleted."""
        found = self._reader.prep.images_shown(ids)
        return [found.get(id) for id in ids]

    def image_source(self, id: str, size: ImageSize) -> str:
        """Return an image's URL. For a downloaded transcript, that is a data URL that contains the image."""
        if self.path:
            return f"{self.path}/images/{id}?size={size}"
        return f"data:{MEDIA_TYPE};base64,{b64encode(self._reader.prep.image_file(id, size)).decode()}"

    def handout(self, entry: Entry, line: Line) -> PageSummary | None:
        """Return the page that a line announces as shown, or None if there is none that this seat can still read."""
        return self._reader.prep.page_summary(line.page) if entry.action == "show_page" else None

    def icon(self, entry: Entry) -> str:
        """Return the name of the icon for an entry's action, or "dices" if it has none or the action is unknown."""
        action = self._reader.action(entry.action)
        return (action.icon if action else "") or "dices"

    def is_correction(self, entry: Entry) -> bool:
        """Whether an entry is the GM's correction of a character's sheet."""
        action = self._reader.action(entry.action)
        return bool(action and entry.voice and action.who == "gm" and action.group == "Corrections")

    def is_bookkeeping(self, card: Card) -> bool:
        """Whether a card holds only bookkeeping, which the story folds away."""
        return all(map(self._reader.is_bookkeeping, card.entries))


class StoryCardContext(CardContext):
    """The lookups for the cards of a forecast's fight, which never took place at the table."""

    def __init__(self, reader: SeatReader) -> None:
        super().__init__(reader, live=False)

    def face(self, entry: Entry) -> Face:
        """Return the face stored on the entry, or else the table's own. Present faces are never looked up."""
        return entry.face or _THE_TABLE


_THE_TABLE = Face("hourglass", "slate")
