"""What the settings page and the rules page show a seat, beyond its view."""

from msgspec import Struct

from tableside.content.packs import read_pack
from tableside.engine.editing import house_rules_of
from tableside.engine.library import Library, without_secrets
from tableside.engine.world import Seat
from tableside.games import registry
from tableside.tables.desk import Contact, PackName
from tableside.tables.transaction import Table
from tableside.tables.workshop.shelves import Shelf, shelves


class SeatSettings(Struct, kw_only=True):
    """A seat's own addresses, and how the table is set up. `linked` and `packs` are empty unless it is the GM's."""

    feed_key: str | None
    contact: Contact
    has_webhook: bool
    real_dice: bool
    house_rules: Struct | None
    # The seats that have a link.
    linked: list[str]
    packs: list[PackName]


class TableRules(Struct, kw_only=True):
    """A game as one table plays it. `notes` is the GM's Markdown, and `library` what this seat may read."""

    house_rules: Struct | None
    notes: str
    library: Library
    has_packs: bool


def settings(table: Table, seat: Seat) -> SeatSettings:
    """A seat's settings."""
    desk, private = table.desk, table.desk.private
    return SeatSettings(
        feed_key=private.feed_key(seat.id),
        contact=private.contacts.get(seat.id, Contact()),
        has_webhook=private.webhook is not None,
        real_dice=desk.real_dice,
        house_rules=house_rules_of(table.state.world),
        linked=list(private.token_hashes) if seat.gm else [],
        packs=desk.packs if seat.gm else [],
    )


def rules(table: Table, seat: Seat) -> TableRules:
    """The rules as a seat may read them. A table's own foes and maps, and what only they name, are for the GM alone."""
    library, built_in = table.library, registry.built_in_library(table.game)
    if not seat.gm:
        library = Library([*built_in.entries, *library.once(without_secrets).entries])
    return TableRules(
        house_rules=house_rules_of(table.state.world),
        notes=table.desk.rules_notes,
        library=library,
        has_packs=any(built_in.find(type(entry), entry.name) != entry for entry in library.entries),
    )


def workshop(table: Table) -> list[Shelf]:
    """All of a table's content, and where each entry comes from."""
    packs = [
        (pack.name, read_pack(table.pack_text(pack.digest), pack.name, table.game, None).entries)
        for pack in table.desk.packs
    ]
    return shelves(
        table.game, table.library, [("", registry.built_in_library(table.game).entries), *packs], table.own_pack
    )
