"""What the settings page and the rules page show a seat, beyond its view."""

from msgspec import Struct

from tableside.engine.content import Feature, Prop
from tableside.engine.editing import house_rules_of
from tableside.engine.library import Library
from tableside.engine.seats import Seat
from tableside.engine.secret_entries import without_secrets
from tableside.games import registry
from tableside.tables.notifications import subscriptions
from tableside.tables.notifications.types import Contact
from tableside.tables.packs.table_packs import TablePacks
from tableside.tables.packs.types import PackName
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.tokens import feed_key


class SeatSettings(Struct, kw_only=True):
    """A seat's contact details, and the table's settings. The last four fields are empty except for the GM."""

    feed_key: str | None
    contact: Contact
    has_webhook: bool
    mirrors_story: bool
    # The name of the Discord channel in which the bot plays the table, if any.
    discord_channel: str
    plays_in_discord: bool
    # How many devices get this seat's push notifications, and whether no more can.
    push_devices: int
    is_at_push_limit: bool
    real_dice: bool
    house_rules: Struct | None
    # Whether each kind of built-in content is hidden, by the word for that kind.
    built_ins_hidden: dict[str, bool]
    # The seats that have a link.
    linked: list[str]
    # The seats that play in Discord, and so need no link.
    in_discord: list[str]
    packs: list[PackName]
    # Why some or all of a pack cannot be read, by the pack's name.
    unreadable: dict[str, str]


class TableRules(Struct, kw_only=True):
    """A game as one table plays it. `notes` is the GM's Markdown, and `library` what this seat may read."""

    house_rules: Struct | None
    notes: str
    library: Library
    has_packs: bool


def seat_settings(table: TableDraft, seat: Seat, token_hash: str) -> SeatSettings:
    """Return what the settings page shows a seat. Each of its tokens has a feed key of its own."""
    meta, private = table.meta, table.meta.private
    push_devices = len(subscriptions.ids_for(meta, seat.id))
    return SeatSettings(
        feed_key=feed_key(token_hash) if private.opens_seat(token_hash, seat.id) else None,
        contact=private.contacts.get(seat.id, Contact()),
        has_webhook=private.webhook is not None,
        mirrors_story=private.mirrors_after is not None,
        discord_channel=private.channel.name if private.channel else "",
        plays_in_discord=private.plays_in_discord(seat.id),
        push_devices=push_devices,
        is_at_push_limit=push_devices >= subscriptions.MAX_DEVICES,
        real_dice=meta.real_dice,
        house_rules=house_rules_of(table.state.world),
        linked=list(private.token_hashes) if seat.gm else [],
        in_discord=list(filter(private.plays_in_discord, private.devices)) if seat.gm else [],
        packs=meta.packs if seat.gm else [],
        unreadable=_unreadable(table) if seat.gm else {},
        built_ins_hidden={noun: kind in meta.hidden_built_ins for kind, noun in built_in_kinds(table).items()},
    )


def built_in_kinds(table: TableDraft) -> dict[Prop, str]:
    """Return the kinds of content that came with the table's game and can be hidden, each with the word for it."""
    nouns: dict[Prop, str] = {"foe": "NPCs", "loot": "gear"}
    return {kind: noun for kind, noun in nouns.items() if registry.built_in_library(table.game).props(kind)}


def _unreadable(table: TableDraft) -> dict[str, str]:
    """Map the name of each pack that cannot be fully read to the first reason why."""
    packs = TablePacks(table)
    return {name: causes[0] for name in packs.texts if (causes := packs.parsed(name).unreadable)}


def _adds_to(built_in: Library, library: Library) -> bool:
    """Whether `library` differs from the built-in content in anything but its features."""
    kinds = {kind for layer in library.layers for kind in layer.kinds()} - {Feature}
    return any(library.all(kind) != built_in.all(kind) for kind in kinds)


def table_rules(table: TableDraft, seat: Seat) -> TableRules:
    """Return the rules as a seat may read them. Only the GM gets the table's secret entries, such as foes and maps."""
    library, built_in = table.library, registry.built_in_library(table.game)
    if not seat.gm:
        library = Library(layers=[*built_in.layers, *library.once(without_secrets).layers])
    return TableRules(
        house_rules=house_rules_of(table.state.world),
        notes=table.meta.rules_notes,
        library=library,
        has_packs=bool(table.meta.packs) and (seat.gm or _adds_to(built_in, library)),
    )
