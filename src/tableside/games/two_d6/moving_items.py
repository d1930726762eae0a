"""The actions for moving items between hands, packs, beasts and the ground."""

from typing import NamedTuple

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.text import bare, fold, signed
from tableside.games.two_d6.acting import why_no_turn, why_not_awake, why_not_free, why_pinned
from tableside.games.two_d6.adventurers import PACK_HANDS, Adventurer, Item, unpacked
from tableside.games.two_d6.carrying import Spot, own_spots, why_full, why_no_room
from tableside.games.two_d6.state import Adventure
from tableside.kit.form_defaults import heroes_first

SWAP = "swap"
_PLACES = {"held": "in hand", "attached": "attached", "worn": "worn", "trinket": "trinket"}


class Holder(NamedTuple):
    """Whoever or whatever has some items: a character, a beast or the ground."""

    id: str
    name: str
    # Each item, with the place where it is now.
    items: list[tuple[Item, Spot]]


def _holder(id: str, name: str, items: list[tuple[Item, Spot]]) -> Holder:
    """Return the holder of some items and of the contents of any packs among them. Natural weapons are left out."""
    packed = [
        (item, Spot("pack", f"in the {bare(pack.name)}", pack.contents)) for pack, _ in items for item in pack.contents
    ]
    return Holder(id, name, [(item, spot) for item, spot in [*items, *packed] if not item.natural])


def _within_reach(world: Adventure, character: Adventurer) -> list[Holder]:
    """Return the holders that have items which a character can move, starting with the character.

    The others are the ground, the beasts that are here, and characters who are unconscious or out of the story, unless
    their numbers are hidden. A holder with nothing to move is left out, even if that is the character.
    """
    own = [(item, Spot(item.place, _PLACES[item.place], character.items, item.place)) for item in character.items]
    piles = [("The ground", Spot("ground", "on the ground", world.ground))]
    piles += [
        (one.name, Spot(one.id, f"on the {bare(one.name)}", one.items)) for one in world.carriers if not one.left_behind
    ]
    piles += [
        (one.name, Spot(one.id, f"on {one.name}", one.items))
        for one in world.unhidden()
        if not one.is_up and one.visibility == "shown"
    ]
    holders = [_holder(character.id, character.name, own)]
    holders += [_holder(pile.id, name, [(item, pile) for item in pile.items]) for name, pile in piles]
    return [holder for holder in holders if holder.items]


def _read_item(form: Form[Adventure], character: Adventurer) -> tuple[Item, Spot]:
    """Ask where to look and which item within the character's reach to move. Return it with the place where it is.

    The page lists one holder's items at a time, starting with the holder of any item that the button named. Refuses if
    there is nothing to move.
    """
    world, named = form.world, str(form.args.get("item", ""))
    holders = _within_reach(world, character)
    if len(holders) > 1:
        likely = (one for one in holders for item, _ in one.items if item.id == named or fold(item.name) == fold(named))
        default = form.page_only_default(next(likely, holders[0]))
        if chosen := form.maybe("from", "Take from", holders, nothing="Anywhere", default=default):
            holders = [chosen]
    reach = [pair for holder in holders for pair in holder.items]
    sources = {item.id: spot for item, spot in reach}
    behind = {item.id: one for one in world.carriers if one.left_behind for item in unpacked(one.items)}
    item = form.pick(
        "item",
        "Item",
        [*(item for item, _ in reach), *(item for item in world.all_items() if item.id in behind)],
        note=lambda item: sources[item.id].name if item.id in sources else "",
        why_not=lambda item: (
            f"It was left behind with the {bare(behind[item.id].name)}." if item.id in behind else None
        ),
        none="There is nothing to move.",
    )
    return item, sources[item.id]


def _destinations(world: Adventure, character: Adventurer, item: Item) -> list[tuple[Spot, str | None]]:
    """Return every place that a character could move an item to, each with why it does not fit, or None.

    These are on the character, on the ground, on beasts that are here, and in the hands of anyone conscious whose
    numbers are not hidden. The place where the item is now is not left out.
    """
    spots = [*own_spots(character, item), (Spot("ground", "On the ground", world.ground), None)]
    for carrier in world.carriers:
        if not carrier.left_behind:
            room = why_full(f"on the {bare(carrier.name)}", carrier.items, carrier.hands, item)
            spots.append((Spot(carrier.id, f"On the {bare(carrier.name)}", carrier.items), room))
    for other in world.in_play():
        if other is not character and other.is_up and other.visibility == "shown":
            spots.append((Spot(other.id, f"To {other.name}", other.items), why_no_room(other, item, "held")))
    return spots


def _item_to_replace(character: Adventurer, item: Item) -> Item | None:
    """Return the armor, pack or trinket that the character has on in the place where `item` would go, or None."""
    worn = (one for one in character.items if one.place in ("worn", "trinket") and one.kind == item.kind)
    return next((one for one in worn if one is not item), None)


def _spot_for_replaced(world: Adventure, character: Adventurer, old: Item, new: Item, source: Spot) -> Spot:
    """Return where the `old` item goes when `new` replaces it: to `source`, where `new` came from, if it fits there.

    Otherwise it goes on the ground, as it also does if `source` is another character.
    """
    others = [item for item in source.items if item is not new]
    carrier = next((one for one in world.carriers if one.id == source.id), None)
    if source.items is character.items:
        fits = not why_no_room(structs.replace(character, items=others), old, source.place)
    elif source.id == "pack":
        fits = old.kind != "pack" and not why_full(source.name, others, PACK_HANDS, old)
    else:
        fits = carrier is not None and not why_full(source.name, others, carrier.hands, old)
    return source if fits else Spot("ground", "on the ground", world.ground)


class ItemMove(NamedTuple):
    """One item's move from the list that holds it to another place."""

    item: Item
    source: list[Item]
    to: Spot


def _read_moves(form: Form[Adventure], character: Adventurer, item: Item, source: Spot) -> list[ItemMove]:
    """Ask where an item goes, and return its move. If it replaces something worn, that thing's move follows.

    Nothing is moved yet.
    """
    world, old = form.world, _item_to_replace(character, item)
    places = [
        (spot, why)
        for spot, why in _destinations(world, character, item)
        if spot.id != source.id or spot.items is not source.items
    ]
    if old:
        places.insert(0, (Spot(SWAP, f"Worn instead of the {bare(old.name)}", character.items, old.place), None))
    blocked = {spot.id: why for spot, why in places}
    spot = form.pick("to", "Where it goes", [spot for spot, _ in places], why_not=lambda spot: blocked[spot.id])
    moves = [ItemMove(item, source.items, spot)]
    if old and spot.id == SWAP:
        moves.append(ItemMove(old, character.items, _spot_for_replaced(world, character, old, item, source)))
        form.note(f"The {bare(old.name)} will be {moves[1].to.name}.")
    return moves


@action(
    "Move an item",
    group="Gear",
    rule="Carrying",
    icon="backpack",
    upkeep=True,
    keywords="pick up take drop give loot equip",
)
def move_item(form: Form[Adventure]) -> None:
    """Draw, put away, wear, drop, pick up or hand over an item. In a fight, changing armor or using a pack takes your
    Action.
    """
    world = form.world
    character = form.actor(heroes_first(world.in_play()), why_not=why_not_awake)
    item, source = _read_item(form, character)
    moves = _read_moves(form, character, item, source)
    spot = moves[0].to
    ends = {source.id, spot.place if spot.id == SWAP else spot.id}
    is_action = world.fight.includes(character) and bool(ends & {"pack", "worn"})
    is_free = (source.id, spot.id) == ("held", "ground") or bool(
        source.items is character.items and character.grappling and not character.pinned
    )
    if reason := _why_cannot_move_item(form, character, is_action, is_free):
        form.refuse(reason)
    if is_action:
        form.cost("Your Action")
    bearer = world.find(spot.id) or character
    change = _agility_change(world, bearer, moves)
    if change < 0:
        form.cost(f"{signed(change)} {world.stat_label('Agility')}")
    form.button = "Move it"
    play = form.done()
    for move in moves:
        move.source.remove(move.item)
        move.to.items.append(structs.replace(move.item, place=move.to.place))
        play.say(f"{character.name} {_describe_move(move, is_taken=move.source is world.ground)}.")
    if change:
        play.note(bearer, f"That gives {bearer.name} {signed(change)} {world.stat_label('Agility')}.")
    if is_action:
        world.fight.end_turn(character)


def _describe_move(move: ItemMove, *, is_taken: bool) -> str:
    """Describe a move for the log, such as "drops the Sword". `is_taken` means that it was on the ground."""
    thing, to = f"the {bare(move.item.name)}", move.to
    by_place = {
        "held": f"picks up {thing}" if is_taken else f"takes {thing} in hand",
        "attached": f"attaches {thing}",
        "ground": f"drops {thing}",
        **dict.fromkeys(("worn", "trinket", SWAP), f"puts on {thing}"),
    }
    where = to.name[0].lower() + to.name[1:]
    return by_place.get(to.id) or f"{'gives' if where.startswith('to ') else 'puts'} {thing} {where}"


def _agility_change(world: Adventure, bearer: Adventurer, moves: list[ItemMove]) -> int:
    """Return the change to a character's Agility if these moves were made."""
    kept = [one for one in bearer.items if all(one is not move.item for move in moves)]
    gained = [structs.replace(move.item, place=move.to.place) for move in moves if move.to.items is bearer.items]
    after = structs.replace(bearer, items=[*kept, *gained])
    return after.score("agility", world.house_rules) - bearer.score("agility", world.house_rules)


def _why_cannot_move_item(form: Form[Adventure], character: Adventurer, is_action: bool, is_free: bool) -> str | None:
    """Return the reason why a character cannot move an item at this moment, or None.

    A move that `is_action` needs their turn, and them not to be in a grapple. Any other move in a fight needs their
    turn, and them not to be pinned, unless it `is_free`, as dropping a held item is. A question that they must answer
    first stops every move.
    """
    if is_action:
        return why_no_turn(form, character) or why_not_free(character)
    if is_free or not form.world.fight.includes(character):
        return form.why_held(character)
    return why_pinned(character) or why_no_turn(form, character)


@action("Leave or fetch an animal or cart", rule="Carrying", minor=True)
def leave_carrier(form: Form[Adventure]) -> None:
    """An animal or cart that is left behind keeps its load. Nobody can reach that load until you fetch it."""
    # Switches the chosen beast or cart between being left behind and being with the party.
    carrier = form.pick("carrier", "Animal or cart", form.world.carriers, none="The party has no animal or cart.")
    form.title = form.button = f"{'Fetch' if carrier.left_behind else 'Leave behind'}"
    play = form.done()
    carrier.left_behind = not carrier.left_behind
    name = bare(carrier.name)
    play.say(
        f"The party leaves the {name} behind, with its load."
        if carrier.left_behind
        else f"The party fetches the {name}."
    )
