"""A revision for each table, threads, images and backlinks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("tables", sa.Column("revision", sa.BigInteger, nullable=False, server_default="1"))
    op.add_column("entries", sa.Column("thread", sa.Text, nullable=False, server_default="t1"))
    # Within a body's strings a quotation mark is escaped, so nobody's words can match these.
    chapters = [f'"action":"{action}"' for action in ("scene", "session", "story")]
    for column, marks in (("quiet", ['"quiet":true']), ("chapter", chapters)):
        op.add_column("entries", sa.Column(column, sa.Boolean, nullable=False, server_default=sa.false()))
        entries = sa.table("entries", sa.column(column), sa.column("body"))
        op.execute(entries.update().where(sa.or_(*map(entries.c.body.contains, marks))).values({column: sa.true()}))
    op.create_index("entries_thread", "entries", ["table_id", "thread", "seq"])
    is_chapter = sa.text("chapter")
    op.create_index(
        "entries_chapter", "entries", ["table_id", "seq"], sqlite_where=is_chapter, postgresql_where=is_chapter
    )
    op.create_table(
        "images",
        _table_id(),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("seat", sa.Text, nullable=False),
        sa.Column("added", sa.Double, nullable=False),
        sa.Column("width", sa.Integer, nullable=False),
        sa.Column("height", sa.Integer, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
        sa.Column("bytes", sa.Integer, nullable=False),
        sa.Column("small", sa.LargeBinary, nullable=False),
        sa.Column("medium", sa.LargeBinary),
        sa.Column("large", sa.LargeBinary),
    )
    op.create_table(
        "backlinks",
        _table_id(),
        sa.Column("target", sa.Text, primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
    )


def _table_id() -> sa.Column[str]:
    return sa.Column("table_id", sa.Text, sa.ForeignKey("tables.id", ondelete="CASCADE"), primary_key=True)
