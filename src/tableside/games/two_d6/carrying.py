"""Where a character can carry items, and how much fits in each place."""

from typing import TYPE_CHECKING

from msgspec import Struct

from tableside.engine.repeats import same_for_equal
from tableside.engine.text import bare, counted, listed
from tableside.games.two_d6.adventurers import ATTACHED_HANDS, PACK_HANDS, Adventurer, Item, Place, bulk_of

if TYPE_CHECKING:
    from tableside.games.two_d6.state import Adventure


class Spot(Struct):
    """A place where an item can be, with the list that holds the items there."""

    id: str
    name: str
    items: list[Item]
    place: Place = "held"


def give_ids(world: "Adventure", character: Adventurer) -> None:
    """Give each of a character's items a new id."""
    for item in character.belongings():
        item.id = world.new_id("i")


def why_full(where: str, there: list[Item], room: int, item: Item) -> str | None:
    """Return a refusal message if an item does not fit beside the items `there` in `room` Hands, or else None.

    `where` words the place, as "in the pack" does. If the item is already among those `there`, it counts only once.
    """
    there = [other for other in there if other is not item and other.bulk]
    if bulk_of(there) + item.bulk <= room:
        return None
    names = listed(f"the {bare(other.name)}" for other in there)
    need = f"The {bare(item.name)} would take {counted(item.bulk, 'Hand')}."
    in_the_way = f", and {names} would be in the way" if there else ""
    return f"{need} There is {f'room for {room}' if room else 'no room'} {where}{in_the_way}."


def why_no_room(character: Adventurer, item: Item, place: Place) -> str | None:
    """Return the reason why an item does not fit in a place on a character, or None.

    Only one of each kind can be worn or be the trinket. It does not check that the place suits this kind of item.
    """
    if place == "held":
        return why_full(f"in {character.name}’s hands", character.at("held"), character.can_hold, item)
    if place == "attached":
        return why_full(f"attached to {character.name}", character.at("attached"), ATTACHED_HANDS, item)
    rivals = [other for other in character.at(place) if other is not item and other.kind == item.kind]
    return f"There is room for only one, and the {bare(rivals[0].name)} would be in the way." if rivals else None


def why_broken(item: Item) -> str | None:
    """Return a refusal message if the item is broken, or else None."""
    return f"The broken {bare(item.name)} cannot be used." if item.broken else None


def _why_not_in_pack(pack: Item, item: Item) -> str | None:
    """Return a refusal message if the pack is broken or has no room for the item, or else None."""
    return why_broken(pack) or why_full("in the pack", pack.contents, PACK_HANDS, item)


@same_for_equal()
def why_overloaded(character: Adventurer) -> str | None:
    """Return a message about the first place on a character that holds too much, or None if everything fits."""
    checked = set()
    for item in character.items:
        # Checking one item checks its whole place. Worn items and trinkets compete only with their own kind.
        place = (item.place, item.kind if item.place in ("worn", "trinket") else None)
        if place not in checked and (reason := why_no_room(character, item, item.place)):
            return reason
        checked.add(place)
    packs = (pack.contents for pack in character.items if pack.contents)
    return next(filter(None, (why_full("in the pack", items, PACK_HANDS, items[0]) for items in packs)), None)


def own_spots(character: Adventurer, item: Item) -> list[tuple[Spot, str | None]]:
    """Return the places on a character for an item, the likeliest first, each with why it does not fit, or None.

    The pack is listed only if they are wearing one, and never for another pack or a natural weapon.
    """
    names: dict[Place, str] = {"held": "In hand", "attached": "Attached", "worn": "Worn", "trinket": "As the trinket"}
    first: list[Place] = ["worn"] if item.kind in ("armor", "pack") else ["trinket"] if item.kind == "trinket" else []
    places: list[Place] = [*first, "held"] if item.kind == "pack" or item.natural else [*first, "held", "attached"]
    spots = [
        (Spot(place, names[place], character.items, place), why_no_room(character, item, place)) for place in places
    ]
    if (pack := character.pack) and item.kind != "pack" and not item.natural:
        at = len(spots) if item.kind in ("weapon", "shield") else len(first)
        spots.insert(at, (Spot("pack", "In the pack", pack.contents), _why_not_in_pack(pack, item)))
    return spots


def stow(character: Adventurer, item: Item) -> bool:
    """Put a new item in the likeliest place on a character that has room, and return whether there was one.

    This sets the item's `place`. It gives the item no id, does not take it from anywhere else, and logs nothing.
    """
    for spot, why_not in own_spots(character, item):
        if not why_not:
            spot.items.append(item)
            item.place = spot.place
            return True
    return False
