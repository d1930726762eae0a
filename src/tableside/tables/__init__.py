"""Tables as they are stored and played at. This is the only layer that writes.

Front ends import from here alone, and reach a table only through `Tables`.
"""

from tableside.store.queries import Head
from tableside.tables.actions.posts import REACTIONS
from tableside.tables.actions.seats import JOIN
from tableside.tables.admin import back_up, must_exist, restore
from tableside.tables.commands import ECHO
from tableside.tables.creation import Founded, example_name
from tableside.tables.desk import GM, is_same
from tableside.tables.dispatch import changes_links
from tableside.tables.errors import NoSeat, NotFound, Unavailable
from tableside.tables.notices.delivery import Sender
from tableside.tables.notices.mail import SMTP_PORTS
from tableside.tables.prep.image_uses import Use
from tableside.tables.prep.images import DEFAULT_QUOTA, MEGABYTE
from tableside.tables.prep.links import LORE, NOTES, Destination
from tableside.tables.prep_reader import ImageSize, ImageView, PreparedView
from tableside.tables.queries.log import MAX_LIMIT, Card, Page
from tableside.tables.queries.pages import PageSummary, PageView
from tableside.tables.queries.paging import part_of
from tableside.tables.queries.unread import Unread
from tableside.tables.queries.view import SeatView, ThreadView, View
from tableside.tables.reader import SeatReader
from tableside.tables.service import Receipt, Seated, Tables
from tableside.tables.storage import default_database
from tableside.tables.threads import UNTITLED
from tableside.tables.transfer.exporting import GZIP_MARK
from tableside.tables.transfer.record_reader import ASK_THE_HOST, MAX_IMPORT_BYTES
from tableside.tables.transfer.scratch import needing_scratch_space

__all__ = [
    "ASK_THE_HOST",
    "DEFAULT_QUOTA",
    "ECHO",
    "GM",
    "GZIP_MARK",
    "JOIN",
    "LORE",
    "MAX_IMPORT_BYTES",
    "MAX_LIMIT",
    "MEGABYTE",
    "NOTES",
    "REACTIONS",
    "SMTP_PORTS",
    "UNTITLED",
    "Card",
    "Destination",
    "Founded",
    "Head",
    "ImageSize",
    "ImageView",
    "NoSeat",
    "NotFound",
    "Page",
    "PageSummary",
    "PageView",
    "PreparedView",
    "Receipt",
    "SeatReader",
    "SeatView",
    "Seated",
    "Sender",
    "Tables",
    "ThreadView",
    "Unavailable",
    "Unread",
    "Use",
    "View",
    "back_up",
    "changes_links",
    "default_database",
    "example_name",
    "is_same",
    "must_exist",
    "needing_scratch_space",
    "part_of",
    "restore",
]
