"""The actions on random tables: rolling, shuffling, and acting on a result."""

import re
from typing import Any

from tableside.engine.actions import action
from tableside.engine.audience import Audience
from tableside.engine.cast import add_npcs
from tableside.engine.forms import Form
from tableside.engine.prepared import make_foes, why_unknown
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Steps
from tableside.engine.text import counted, listed, sentence, tallied
from tableside.engine.world import id_of
from tableside.kit.homebrew.dangers import warn_of_dangers
from tableside.kit.homebrew.effect_types import MOST_TIMES
from tableside.kit.homebrew.participants import Participants
from tableside.kit.random_tables.decks import cards_left, drawn_from, shuffle_deck
from tableside.kit.random_tables.ranges import REAL_SIDES
from tableside.kit.random_tables.results import TableResult
from tableside.kit.random_tables.rolling import ApplyRow, RollOnTable, table_roll
from tableside.kit.random_tables.table_types import RandomTable, table_named
from tableside.kit.random_tables.wording import how_it_is_rolled

GROUP = "Dice"
RULE = "Random tables"


def known_tables(context: SeatContext[Any]) -> list[RandomTable]:
    """Return every random table and deck for the GM, and those that are not secret for anyone else.

    The built-in table of Wounds is left out once another has replaced it. Faulty tables are included, so check
    `is_usable` before rolling.
    """
    library = context.library
    tables = library.all(RandomTable)
    if any(one.for_wounds and one.is_usable and not library.is_built_in(one) for one in tables):
        tables = [one for one in tables if not (one.for_wounds and library.is_built_in(one))]
    return [one for one in tables if context.seat.gm or not one.secret]


def state_in_words(context: SeatContext[Any], table: RandomTable) -> str:
    """Say how a table is rolled, or how many cards the seat knows to be left in a deck."""
    if not table.deck:
        return how_it_is_rolled(table)
    return f"{cards_left(context.world, table, context.seat)} of {counted(len(table.rows), 'card')} left."


def _read_table(form: Form[Any], tables: list[RandomTable], label: str, none: str) -> RandomTable:
    """Ask for one of some tables, or refuse with the message `none` if there are none. A faulty table is disabled.

    A button that has a table's former name still finds it.
    """
    sent = form.args.get("table")
    meant = table_named(form.library, sent) if isinstance(sent, str) else None
    table = form.pick(
        "table",
        label,
        tables,
        note=lambda one: state_in_words(form.context, one),
        why_not=lambda one: (
            None if one.is_usable else f"{one.name} has a fault. The GM can correct it in the workshop."
        ),
        none=none,
        sent=meant.name if any(one is meant for one in tables) and meant else sent,
    )
    form.layout.look("row" if sent and len(tables) > 2 else "")
    return table


def _read_character(form: Form[Any], table: RandomTable) -> str:
    """Ask whom a table's effects on "you" apply to, and return their id, or "" for nobody.

    It asks only if the seat plays someone who is in play, and the table or one that it leads to has such effects. For a
    player, secret tables do not count.
    """
    tables = [table]
    for one in tables:
        named = (table_named(form.library, name) for row in one.rows for name in row.tables_rolled())
        tables += {other.name: other for other in named if other and all(other is not seen for seen in tables)}.values()
    mine = [one for one in form.world.in_play() if form.plays(one)]
    known = (one for one in tables if form.seat.gm or not one.secret)
    if not (mine and any(row.you for one in known for row in one.rows)):
        return ""
    default = None if form.seat.gm else mine[0]
    chosen = form.maybe("character", "Who it happens to", mine, nothing="Nobody", default=default)
    return id_of(chosen) or ""


def _read_faces(form: Form[Any], table: RandomTable, by: str | None) -> list[int]:
    """Ask for the faces of real dice, and return them. For a deck, or if real dice are off, ask nothing and return [].

    The faces are required only if the seat always rolls its own dice, and real dice have those sides.
    """
    if table.deck or not form.context.real_dice:
        return []
    roll = table_roll(table, by)
    is_real = all(int(sides) in REAL_SIDES for sides in re.findall("d([0-9]+)", roll.dice.lower()))
    faces = form.read_faces(roll, "faces", required=form.seat.own_dice and is_real)
    form.layout.look("" if form.seat.own_dice else "real_dice")
    return faces


@action("Roll on a table", group=GROUP, rule=RULE, icon="table", keywords="random draw card deck encounter oracle")
def roll_on(form: Form[Any]) -> Steps:
    """Roll on a random table, or draw from a deck. The effects of a secret roll wait until the GM tells everyone."""
    tables, seat = known_tables(form.context), form.seat
    form.shortcuts = {f"{'Draw from' if one.deck else 'Roll on'} {one.name}": {"table": one.name} for one in tables}
    table = _read_table(form, tables, "Table", "There are no random tables yet.")
    is_secret = form.flag("secret", "Secret", table.secret, help="Only you and the GM see it." * (not seat.gm))
    left = cards_left(form.world, table, seat) if table.deck else MOST_TIMES
    if not left:
        form.refuse(f"{table.name} has no cards left. The GM can shuffle it.", "table")
    times = form.number(
        "times", "How many cards" if table.deck else "How many times", 1, least=1, most=min(left, MOST_TIMES)
    )
    character = _read_character(form, table)
    own = (one for one in form.context.own_characters() if form.world.player_of(one) == seat.id)
    by = id_of(next((one for one in own if form.world.scene_of(one) == form.world.thread_id), None))
    by = by or (None if seat.gm else seat.id)
    faces = _read_faces(form, table, by)
    if form.is_shown and not is_secret:
        possible = [row.effects for row in table.rows if row.you or row.party]
        warn_of_dangers(form, Participants(character, source=table.name), possible)
    form.gm_only = is_secret and seat.gm
    form.readers = Audience([seat.id]) if is_secret and not seat.gm else form.readers
    form.button = "Draw" if table.deck else "Roll"
    form.is_routine = "table" in form.args and not (seat.gm and any(one.name == "character" for one in form.fields))
    play = form.done()
    if play.context.real_dice and not table.deck and (faces or seat.own_dice):
        # If they were asked and typed no faces, this has the table roll.
        play.real_dice.type_ahead(play.action, by, faces)
    if table.deck and not seat.gm:
        # A draw has no dice, so nothing else in the story would say whose it is.
        play.say(f"{seat.name} draws {counted(times, 'card')}.")
    shows_secrets = table.secret and not is_secret
    return [RollOnTable(table.name, character, by, shows_secrets, is_held=is_secret) for _ in range(times)]


@action("Shuffle a deck", group=GROUP, who="gm", rule=RULE, icon="shuffle", keywords="cards")
def shuffle(form: Form[Any]) -> None:
    """Put every drawn card back in a deck."""
    deck = _read_table(form, [one for one in known_tables(form.context) if one.deck], "Deck", "There are no decks yet.")
    if not drawn_from(form.world, deck):
        form.refuse(f"{deck.name} has all its cards, so there is nothing to shuffle back in.")
    if form.world.is_private and not deck.secret:
        form.warn("Everyone can see how many cards this deck has, so everyone will see the change.")
    form.gm_only, form.button, form.is_routine = deck.secret, "Shuffle", "table" in form.args
    shuffle_deck(form.done(), deck)


def results_here(context: SeatContext[Any]) -> list[TableResult]:
    """Return the results that are kept for the present scene, the latest first.

    Secret ones are included whichever seat asks, so show them only to the GM.
    """
    return [one for one in reversed(context.world.table_results) if one.thread == context.world.thread_id]


def foes_in_words(result: TableResult) -> str:
    """List a result's foes, such as "Wolf × 3 and Bandit"."""
    return listed(tallied(name for name, count in result.foes.items() for _ in range(count)).values())


def _read_result(form: Form[Any], results: list[TableResult], none: str) -> TableResult:
    """Ask for one of `results`, with the first as the default. If there are none, refuse with the message `none`."""
    return form.pick("result", "Result", results, called=lambda one: f"{one.table}: {one.text[:200]}", none=none)


@action("Add a table’s NPCs", group="NPCs", who="gm", rule=RULE, icon="user-plus", searchable=False)
def add_rolled_foes(form: Form[Any]) -> None:
    """Add the NPCs that came up on a random table. They join any fight."""
    # The result's NPCs can be added only once, even if the GM adds fewer than came up.
    results = [one for one in results_here(form.context) if one.foes]
    result = _read_result(form, results, "No roll in this scene has NPCs left to add.")
    for reason in filter(None, (why_unknown(form.library, name) for name in result.foes)):
        form.refuse(reason, "result")
    names: list[str] = []
    for number, (name, count) in enumerate(result.foes.items(), 1):
        names += [name] * form.number(f"count_{number}", name, count, most=max(count, 20))
    if not names:
        form.problem("count_1", "Add at least one NPC.")
    form.button, form.is_routine = "Add", True
    play = form.done()
    result.foes = {}
    add_npcs(play, make_foes(play.context, names), "shown")


@action("Reveal a secret roll", group=GROUP, who="gm", rule=RULE, icon="eye", searchable=False)
def reveal_roll(form: Form[Any]) -> Steps:
    """Tell the players what you rolled in secret on a random table, and apply its effects."""
    results = [one for one in results_here(form.context) if one.is_untold]
    result = _read_result(form, results, "No secret roll in this scene is left to reveal.")
    warn_of_dangers(form, Participants(result.character), [one.consequence for one in result.effects])
    form.button, form.is_routine = "Reveal", True
    play = form.done()
    play.say(sentence(result.text))
    steps = [ApplyRow(result.character, effects) for effects in result.effects]
    result.is_untold, result.effects = False, []
    return steps
