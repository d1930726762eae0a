"""The sheets, panels and suggested actions of a custom game."""

import re

from msgspec import structs

from tableside.engine.keys import at_name
from tableside.engine.library import Library
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Counter, Element, Listing, Offer, Panel, Row, Sheet, Stat, Text, Track, offer
from tableside.engine.text import fold
from tableside.games.custom.content_types import OwnNumber, Playbook
from tableside.games.custom.layout import layout_of
from tableside.games.custom.rolling import stats_for
from tableside.games.custom.rules import rules_of
from tableside.games.custom.shared_sheets import setup_offers
from tableside.games.custom.state import CustomCharacter, CustomWorld, Item
from tableside.kit.heroes import suggest
from tableside.kit.homebrew.amounts import name_key
from tableside.kit.homebrew.known_moves import moves_of
from tableside.kit.homebrew.periods import does_rest_matter
from tableside.kit.homebrew.sheets import (
    counter_element,
    homebrew_parts,
    likely_move_offers,
    with_conditions,
    with_rules,
)
from tableside.kit.turns import turn_panel

MOST_VITALS = 2


def _vitals(context: SeatContext[CustomWorld], character: CustomCharacter) -> list[Track | Counter]:
    """Return up to two tracks to show beside a character's name: their harm tracks, or else their first counters.

    They have no buttons, and only the GM gets secret ones.
    """
    own = character.bound_counters()
    held = {*(() if character.shared else character.stats), *(bound.counter.name for bound in own)}
    bound_counters = [
        track.bound for track in context.world.harm_tracks(character) if track.bound.counter.name in held
    ] or own
    drawn = [counter_element(bound) for bound in bound_counters if context.seat.gm or not bound.counter.secret][
        :MOST_VITALS
    ]
    for part in drawn:
        part.offers, part.is_stepped, part.label = [], False, context.world.stat_label(part.label)
        if isinstance(part, Track):
            part.needs_label = len(drawn) > 1
    return drawn


def summary(context: SeatContext[CustomWorld], character: CustomCharacter) -> Sheet:
    """Return the short form of a character's sheet, for the list of characters."""
    world, vitals = context.world, [] if character.retired else _vitals(context, character)
    shown = Sheet(
        group="Shared" if character.shared else "The party" if world.is_party(character) else "Others",
        subtitle=character.playbook,
        vitals=vitals,
        is_out=not world.fight.is_able(character),
        absent="Out of the story" if character.retired else "",
    )
    with_conditions(context, character, shown)
    shown.brief = [*vitals, *(part for part in shown.brief if all(part.label != other.label for other in vitals))]
    out = "left the story" if character.retired else character.out_trait_name()
    shown.tags = list(dict.fromkeys([*filter(None, [out]), *shown.tags]))
    return shown


def _score_elements(context: SeatContext[CustomWorld], character: CustomCharacter) -> list[Element]:
    """Return a tile for each of the sheet's stats and numbers. A shared sheet has only those that it adds to.

    If the character can act, a stat that some move rolls has a button for the first such move.
    """
    world, library = context.world, context.library
    numbers, say, parts = world.numbers_of(character), rules_of(library).say, list[Element]()
    moves = (
        [move.as_rolled(library) for move in moves_of(library, character) if move.results]
        if world.fight.is_able(character)
        else []
    )
    stats = [(move, stats_for(library, move, character, move.stat)) for move in moves]
    for name, score in character.stats.items():
        rolling = [move for move, its_stats in stats if name in its_stats]
        note = "not set yet" if name in character.unset else f"of {score}" if name in character.worn else ""
        offers = [offer("Roll", "own_move", character=character.id, move=move.name, stat=name) for move in rolling[:1]]
        parts.append(Stat(world.stat_label(name), say(numbers[name]), note, offers=offers))
    look_up = world.look_up(character)
    parts += [_number_tile(world, character, name, look_up(name_key(name), False)) for name in character.numbers]
    scores = zip([*character.stats, *character.numbers], parts, strict=True)
    return [part for name, part in scores if not character.shared or _is_on_shared_sheet(library, character, name)]


def _is_on_shared_sheet(library: Library, sheet: CustomCharacter, score: str) -> bool:
    """Whether a shared sheet shows a stat or a number. It does if its playbook or its gear adds to it."""
    playbook = library.find(Playbook, sheet.playbook)
    return (playbook is not None and score in playbook.stats) or fold(score) in sheet.numbers_from_gear()


def _number_tile(world: CustomWorld, character: CustomCharacter, name: str, value: int | str) -> Counter | Stat:
    """Return a number's tile, with its limit and its description. It shows a die if a move rolls one of that size."""
    library, most = world.library, world.limit_of(character, name)
    as_size = re.compile(rf"d\(?@{re.escape(at_name(name))}\b", re.IGNORECASE)
    is_die = any(as_size.search(move.dice) for move in moves_of(library, character) if not move.secret)
    entry = library.find(OwnNumber, name)
    note = " ".join(filter(None, ["" if most is None else f"At most {most}.", entry.text if entry else ""]))
    return Counter(name, value, note=note, is_die=is_die) if isinstance(value, int) else Stat(name, value, note)


def _text_fields(library: Library, character: CustomCharacter) -> list[Element]:
    """Return the sheet's text fields, each with a button to write in it.

    Empty ones are left out, except a hero's lists.
    """
    parts: list[Element] = []
    for field in library.once(layout_of).fields:
        words, offers = character.fields.get(field.name, ""), [offer("Edit", "fill_in", character=character.id)]
        if field.kind == "list" and (words or character.hero):
            parts.append(Listing(field.name, [Row(line) for line in words.splitlines()], offers=offers))
        elif words:
            parts.append(Text(field.name, words, offers=offers))
    return parts


def _item_row(library: Library, item: Item, move: Offer | None) -> Row:
    """Return an item's row, with its text and rules. `move` is the button that takes or passes it, if it has one."""
    tags = [*([f"×{item.left}"] if item.left > 1 or item.quantity > 1 else []), *item.numbers_in_words()]
    rules = structs.replace(item, quantity=1, numbers={})
    return Row(item.name, with_rules(library, rules, item.text), tags, offers=[move] if move else [])


def sheet(context: SeatContext[CustomWorld], character: CustomCharacter) -> Sheet:
    """Return a character's full sheet."""
    library, id, shown = context.library, character.id, summary(context, character)
    is_in_play = not (character.retired or character.is_hidden)
    gear = [
        _item_row(library, item, offer("Pass or drop", "move_item", character=id, item=item.id) if is_in_play else None)
        for item in character.items
    ]
    shown.parts = [
        *_score_elements(context, character),
        *homebrew_parts(context, character),
        *_text_fields(library, character),
    ]
    shown.parts += [Listing("Gear", gear)] if gear else []
    if character.unset and not character.shared:
        shown.parts.insert(
            0, Text("New stats to set", ", ".join(character.unset), offers=[offer("Set", "fill_in", character=id)])
        )
    if character.former:
        shown.parts.append(
            Listing("No longer in the rules", [Row(name, str(was)) for name, was in character.former.items()])
        )
    shown.more = (
        [offer("Make a move", "own_move", character=id)]
        if is_in_play and not (character.hero or character.out_trait_name())
        else []
    )
    shown.more += [offer("Edit details", "fill_in", character=id)] if character.fields else []
    shown.more += [offer("Give gear", "give", character=id)]
    shown.more += (
        [offer("Retire this hero", "retire", character=id)] if character.hero and not character.retired else []
    )
    return shown


def panels(context: SeatContext[CustomWorld]) -> list[Panel]:
    """Return the panels for the turn order and for the gear on the ground."""
    rows = [
        _item_row(context.library, item, offer("Pick up", "move_item", item=item.id)) for item in context.world.ground
    ]
    ground = [Panel("On the ground", [Listing("", rows)], offers=[offer("Clear", "clear_ground")])] if rows else []
    return turn_panel(context) + ground


def _gm_suggestions(world: CustomWorld) -> list[Offer]:
    """Return the GM's suggested actions, the likeliest first."""
    call, add, harm = (
        offer("Call for a roll", "call_move"),
        offer("Add an NPC", "add_enemy"),
        offer("Harm or heal", "harm"),
    )
    if world.turns:
        return [offer("End the fight", "end_fight"), call, harm, add, offer("Skip the turn", "end_turn")]
    sides = {world.is_party(one) for one in world.in_play() if world.fight.is_able(one) and not one.shared}
    fight = [offer("Start a fight", "start_fight")] if len(sides) > 1 else []
    hurt = [one for one in world.heroes() if any(track.taken for track in world.harm_tracks(one))]
    rest = [offer("Call a rest", "rest")] if hurt and does_rest_matter(world, hurt) else []
    scene = offer("Start a scene", "scene")
    likeliest = [add, *rest, scene] if world.scene.title else [scene, *rest, add]
    return [*fight, call, *likeliest, harm, offer("Set a clock", "clock")]


def suggestions(context: SeatContext[CustomWorld]) -> list[Offer]:
    """Return buttons for what the seat most likely wants now, best first. The view drops any that are unavailable."""
    world, every_move = context.world, offer("Make a move", "own_move")
    able = world.fight.up() if world.turns else [one for one in world.in_play() if world.fight.is_able(one)]
    mine = [one for one in able if context.speaks_for(one)]
    moves = likely_move_offers(context, mine[0], only_own=False) if mine else []
    if len(moves) > 3 or len(mine) > 1:
        moves = [*moves[:2], every_move]
    return suggest(
        context,
        gm=[*setup_offers(context), *_gm_suggestions(world)],
        player=[*setup_offers(context), *moves],
        on_turn=[*moves, offer("End turn", "end_turn")],
    )
