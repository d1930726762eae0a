"""From here on, states and metadata may be stored packed, and a database has an id and secret keys of its own.

The index of lore leaves out the entries that have none.
New tables hold the codes that link devices, who is online, and leases.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_index("entries_lore", "entries")
    is_lore = sa.text("lore")
    op.create_index("entries_lore", "entries", ["table_id", "seq"], sqlite_where=is_lore, postgresql_where=is_lore)
    op.create_table(
        "identity",
        sa.Column("slot", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False),
    )
    op.create_table(
        "server_keys",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "device_codes",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("code_hash", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
        sa.Column("used_by", sa.Text, nullable=False),
        sa.Column("device_id", sa.Text, nullable=False),
        sa.Column("device_name", sa.Text, nullable=False),
    )
    op.create_index("device_codes_code", "device_codes", ["code_hash"], unique=True)
    op.create_table(
        "offered_seats",
        sa.Column("code_id", sa.Text, sa.ForeignKey("device_codes.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("table_id", sa.Text, primary_key=True),
        sa.Column("token_hashes", sa.Text, nullable=False),
        sa.Column("is_collected", sa.Boolean, nullable=False),
    )
    op.create_table(
        "presence",
        sa.Column("table_id", sa.Text, primary_key=True),
        sa.Column("seat", sa.Text, primary_key=True),
        sa.Column("activity", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("until", sa.Double, nullable=False),
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("until", sa.Double, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
    )
