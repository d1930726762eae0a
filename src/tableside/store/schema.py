"""The database's tables, as the newest migration leaves them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

metadata = MetaData()

# Special revisions, for a table that is being imported or deleted over many transactions. Nobody can open it.
IMPORTING = 0
DELETED = -1


def _table_id() -> Column[str]:
    """Return a new `table_id` column. It is part of the primary key, and the row is deleted with its table."""
    return Column("table_id", Text, ForeignKey("tables.id", ondelete="CASCADE"), primary_key=True)


# JSON is stored as text, which both databases keep exactly as it is. `desk` and `state` are packed: see `packing`.
tables = Table(
    "tables",
    metadata,
    Column("id", Text, primary_key=True),
    Column("game", Text, nullable=False),
    Column("seq", Integer, nullable=False),
    # When a deadline, reminder or notification is next due, or when to purge an abandoned import or deletion.
    Column("due", Double),
    Column("desk", Text, nullable=False),
    Column("state", Text, nullable=False),
    # It rises with every change to this row, and a change is committed only on top of the one that it was made from.
    Column("revision", BigInteger, nullable=False, server_default="1"),
    Index("tables_due", "due"),
)

entries = Table(
    "entries",
    metadata,
    _table_id(),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("seat", Text, nullable=False),
    Column("request_id", Text),
    Column("digest", Text),
    Column("card", Integer, nullable=False),
    # Null for everyone, or the seats besides the GM, as ",s2,s3,".
    Column("audience", Text),
    Column("lore", Boolean, nullable=False),
    Column("words", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("thread", Text, nullable=False, server_default="t1"),
    # It is never unread, because it is no part of the story or was imported.
    Column("quiet", Boolean, nullable=False, server_default=false()),
    # It opens a scene or sums one up, and so is in the table of contents.
    Column("chapter", Boolean, nullable=False, server_default=false()),
    Index("entries_request", "table_id", "seat", "request_id", unique=True),
    Index("entries_card", "table_id", "card"),
    Index("entries_lore", "table_id", "seq", sqlite_where=text("lore"), postgresql_where=text("lore")),
    Index("entries_thread", "table_id", "thread", "seq"),
    Index("entries_chapter", "table_id", "seq", sqlite_where=text("chapter"), postgresql_where=text("chapter")),
)

# What a command need not read: checkpoints, earlier states, packs, finished threads, pages, prepared scenes and
# bookmarks.
documents = Table(
    "documents",
    metadata,
    _table_id(),
    Column("key", Text, primary_key=True),
    Column("body", Text, nullable=False),
)

# The files come last and the smallest first, since SQLite reads a row from its start. A size that would be no larger
# than the one before it is null.
images = Table(
    "images",
    metadata,
    _table_id(),
    Column("id", Text, primary_key=True),
    Column("seat", Text, nullable=False),
    Column("added", Double, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("words", Text, nullable=False),
    Column("bytes", Integer, nullable=False),
    Column("small", LargeBinary, nullable=False),
    Column("medium", LargeBinary),
    Column("large", LargeBinary),
)

# Where each image is shown, and where each name is linked to. A row is only a hint, and can be out of date.
backlinks = Table(
    "backlinks",
    metadata,
    _table_id(),
    Column("target", Text, primary_key=True),
    Column("source", Text, primary_key=True),
)

# One row, with a random id. A backup leaves it out, so that an open page can tell when its table has been restored.
identity = Table(
    "identity",
    metadata,
    Column("slot", Integer, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
)

# Secrets of the whole server, such as the key that signs push notifications.
server_keys = Table(
    "server_keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

# Codes that link a device. Every secret in these two tables is hashed, and a backup leaves both out.
device_codes = Table(
    "device_codes",
    metadata,
    # The hash of the request id that made it.
    Column("id", Text, primary_key=True),
    Column("code_hash", Text, nullable=False),
    Column("expires", Double, nullable=False),
    # The hash of the request id that used it, and the device that sent that. They are empty while it is unused.
    Column("used_by", Text, nullable=False),
    Column("device_id", Text, nullable=False),
    Column("device_name", Text, nullable=False),
    Index("device_codes_code", "code_hash", unique=True),
)

# The seats that a code gives at one table.
offered_seats = Table(
    "offered_seats",
    metadata,
    Column("code_id", Text, ForeignKey("device_codes.id", ondelete="CASCADE"), primary_key=True),
    Column("table_id", Text, primary_key=True),
    # The hashes of the tokens that offered them, separated by spaces.
    Column("token_hashes", Text, nullable=False),
    Column("is_collected", Boolean, nullable=False),
)

# Who is online or typing, if several processes serve the tables. A backup leaves it out.
presence = Table(
    "presence",
    metadata,
    Column("table_id", Text, primary_key=True),
    Column("seat", Text, primary_key=True),
    Column("activity", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("until", Double, nullable=False),
)

# Jobs that only one process may do at a time. A backup leaves it out.
leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("until", Double, nullable=False),
    Column("note", Text, nullable=False),
)
