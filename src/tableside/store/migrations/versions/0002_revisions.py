"""A revision for each table, and threads."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("tables", sa.Column("revision", sa.BigInteger, nullable=False, server_default="1"))
    op.add_column("entries", sa.Column("thread", sa.Text, nullable=False, server_default="t1"))
    # Within a body's strings a quotation mark is escaped, so nobody's words can match these.
    for column, mark in (("quiet", '"quiet":true'), ("chapter", '"action":"scene"')):
        op.add_column("entries", sa.Column(column, sa.Boolean, nullable=False, server_default=sa.false()))
        entries = sa.table("entries", sa.column(column), sa.column("body"))
        op.execute(entries.update().where(entries.c.body.contains(mark)).values({column: sa.true()}))
    op.create_index("entries_thread", "entries", ["table_id", "thread", "seq"])
    is_chapter = sa.text("chapter")
    op.create_index(
        "entries_chapter", "entries", ["table_id", "seq"], sqlite_where=is_chapter, postgresql_where=is_chapter
    )
