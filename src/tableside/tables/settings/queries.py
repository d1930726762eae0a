"""What the settings page and the rules page show a seat, beyond its view."""

from msgspec import Struct

from tableside.engine.editing import house_rules_of
from tableside.engine.library import Feature, Library, without_secrets
from tableside.engine.world import Seat
from tableside.games import registry
from tableside.tables.notices.types import Contact
from tableside.tables.packs.table_packs import TablePacks
from tableside.tables.packs.types import PackName
from tableside.tables.persistence.draft import TableDraft


class SeatSettings(Struct, kw_only=True):
    """A seat's own addresses, and how the table is set up. The last three are empty unless it is the GM's."""

    feed_key: str | None
    contact: Contact
    has_webhook: bool
    real_dice: bool
    house_rules: Struct | None
    # The seats that have a link.
    linked: list[str]
    packs: list[PackName]
    # Why some or all of a pack cannot be read, by the pack's name.
    unreadable: dict[str, str]


class TableRules(Struct, kw_only=True):
    """A game as one table plays it. `notes` is the GM's Markdown, and `library` what this seat may read."""

    house_rules: Struct | None
    notes: str
    library: Library
    has_packs: bool


def settings(table: TableDraft, seat: Seat) -> SeatSettings:
    """A seat's settings."""
    meta, private = table.meta, table.meta.private
    return SeatSettings(
        feed_key=private.feed_key(seat.id),
        contact=private.contacts.get(seat.id, Contact()),
        has_webhook=private.webhook is not None,
        real_dice=meta.real_dice,
        house_rules=house_rules_of(table.state.world),
        linked=list(private.token_hashes) if seat.gm else [],
        packs=meta.packs if seat.gm else [],
        unreadable=_unreadable(table) if seat.gm else {},
    )


def _unreadable(table: TableDraft) -> dict[str, str]:
    packs = TablePacks(table)
    return {name: causes[0] for name in packs.texts if (causes := packs.parsed(name).unreadable)}


def _adds_to(built_in: Library, library: Library) -> bool:
    kinds = {kind for layer in library.layers for kind in layer.kinds()} - {Feature}
    return any(library.all(kind) != built_in.all(kind) for kind in kinds)


def rules(table: TableDraft, seat: Seat) -> TableRules:
    """The rules as a seat may read them. A table's own foes and maps, and what only they name, are for the GM alone."""
    library, built_in = table.library, registry.built_in_library(table.game)
    if not seat.gm:
        library = Library(layers=[*built_in.layers, *library.once(without_secrets).layers])
    return TableRules(
        house_rules=house_rules_of(table.state.world),
        notes=table.meta.rules_notes,
        library=library,
        has_packs=bool(table.meta.packs) and (seat.gm or _adds_to(built_in, library)),
    )
