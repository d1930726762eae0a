"""Tables as they are stored and played at. This is the only layer that writes.

Front ends import from here alone, and reach a table only through `Tables`.
"""

from tableside.engine.limits import MEGABYTE
from tableside.store.presence import PresenceRow
from tableside.store.queries import Head
from tableside.tables.admin import Invitation, back_up, must_exist, restore
from tableside.tables.commands.agreement import AS_PREVIEWED, FOR_READERS
from tableside.tables.commands.command import ECHO
from tableside.tables.commands.dispatch import changes_links
from tableside.tables.creation import CreatedTable, example_name
from tableside.tables.devices.linker import CODE_MINUTES
from tableside.tables.devices.queries import DeviceView
from tableside.tables.discord.links import GET_A_CODE, DiscordUser
from tableside.tables.discord.reader import Account, DiscordReader, Source
from tableside.tables.errors import NoSeat, NotFound, Unavailable
from tableside.tables.imports.queries import Imported, ImportPreview, ImportView
from tableside.tables.inbox.reader import Found
from tableside.tables.inbox.rows import InboxRow
from tableside.tables.notifications.delivery import Sender
from tableside.tables.notifications.discord import USER_AGENT, failure_of
from tableside.tables.notifications.mail import SMTP_PORTS
from tableside.tables.notifications.types import PushAddress
from tableside.tables.notifications.web_push import HOST_PATTERN as PUSH_HOST_PATTERN
from tableside.tables.people.reader import PersonSummary, PersonView
from tableside.tables.persistence.storage import default_database
from tableside.tables.prep.image_uses import Use
from tableside.tables.prep.images import DEFAULT_QUOTA
from tableside.tables.prep.links import LORE, NOTES, Destination
from tableside.tables.prep.page_lists import Completion, completions, contents_of
from tableside.tables.prep.page_queries import PageSummary, PageView
from tableside.tables.prep.reader import ImageSize, ImageView, PreparedView
from tableside.tables.prep.welcome import Welcome
from tableside.tables.reader import SeatReader
from tableside.tables.seats.tokens import INBOX_KEY_LENGTH, inbox_key, matches_secret
from tableside.tables.seats.types import GM
from tableside.tables.service import Receipt, Seated, Tables
from tableside.tables.settings.queries import TableRules
from tableside.tables.story.catch_up import CatchUp
from tableside.tables.story.log import MAX_LIMIT, Card, CardPage
from tableside.tables.story.posts import REACTIONS
from tableside.tables.story.unread import Unread
from tableside.tables.threads.threads import UNTITLED
from tableside.tables.transfer.exporting import GZIP_MARK
from tableside.tables.transfer.record_reader import ASK_THE_HOST, MAX_IMPORT_BYTES
from tableside.tables.transfer.scratch import needing_scratch_space
from tableside.tables.views.answers import Answer
from tableside.tables.views.paging import PART_SIZE, part_of
from tableside.tables.views.view import SeatView, Takebacks, ThreadView, View, Waiting

__all__ = [
    "ASK_THE_HOST",
    "AS_PREVIEWED",
    "CODE_MINUTES",
    "DEFAULT_QUOTA",
    "ECHO",
    "FOR_READERS",
    "GET_A_CODE",
    "GM",
    "GZIP_MARK",
    "INBOX_KEY_LENGTH",
    "LORE",
    "MAX_IMPORT_BYTES",
    "MAX_LIMIT",
    "MEGABYTE",
    "NOTES",
    "PART_SIZE",
    "PUSH_HOST_PATTERN",
    "REACTIONS",
    "SMTP_PORTS",
    "UNTITLED",
    "USER_AGENT",
    "Account",
    "Answer",
    "Card",
    "CardPage",
    "CatchUp",
    "Completion",
    "CreatedTable",
    "Destination",
    "DeviceView",
    "DiscordReader",
    "DiscordUser",
    "Found",
    "Head",
    "ImageSize",
    "ImageView",
    "ImportPreview",
    "ImportView",
    "Imported",
    "InboxRow",
    "Invitation",
    "NoSeat",
    "NotFound",
    "PageSummary",
    "PageView",
    "PersonSummary",
    "PersonView",
    "PreparedView",
    "PresenceRow",
    "PushAddress",
    "Receipt",
    "SeatReader",
    "SeatView",
    "Seated",
    "Sender",
    "Source",
    "TableRules",
    "Tables",
    "Takebacks",
    "ThreadView",
    "Unavailable",
    "Unread",
    "Use",
    "View",
    "Waiting",
    "Welcome",
    "back_up",
    "changes_links",
    "completions",
    "contents_of",
    "default_database",
    "example_name",
    "failure_of",
    "inbox_key",
    "matches_secret",
    "must_exist",
    "needing_scratch_space",
    "part_of",
    "restore",
]
