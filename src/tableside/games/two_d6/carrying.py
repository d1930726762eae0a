"""Where items can be carried, and the actions for moving them between hands, packs, beasts and the ground."""

from msgspec import Struct, structs

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.text import bare, counted, listed, signed
from tableside.games.two_d6.acting import why_no_turn, why_not_awake, why_not_free, why_pinned
from tableside.games.two_d6.adventurers import ATTACHED_HANDS, PACK_HANDS, Adventurer, Item, Place, bulk_of, unpacked
from tableside.games.two_d6.state import Adventure


class Spot(Struct):
    """A place where an item can be, with the list that holds the items there."""

    id: str
    name: str
    items: list[Item]
    place: Place = "held"


def give_ids(world: Adventure, character: Adventurer) -> None:
    """Give each of a character's items a new id."""
    for item in character.belongings():
        item.id = world.new_id("i")


def _why_full(where: str, there: list[Item], room: int, item: Item) -> str | None:
    """Return a refusal message if an item does not fit beside the items `there` in `room` Hands, or else None."""
    there = [other for other in there if other is not item and other.bulk]
    if bulk_of(there) + item.bulk <= room:
        return None
    names = listed(f"the {bare(other.name)}" for other in there)
    need = f"The {bare(item.name)} would take {counted(item.bulk, 'Hand')}."
    in_the_way = f", and {names} would be in the way" if there else ""
    return f"{need} There is {f'room for {room}' if room else 'no room'} {where}{in_the_way}."


def why_no_room(character: Adventurer, item: Item, place: Place) -> str | None:
    """Return the reason why an item does not fit in a place on a character, or None."""
    if place == "held":
        return _why_full(f"in {character.name}’s hands", character.at("held"), character.can_hold, item)
    if place == "attached":
        return _why_full(f"attached to {character.name}", character.at("attached"), ATTACHED_HANDS, item)
    rivals = [other for other in character.at(place) if other is not item and other.kind == item.kind]
    return f"One at a time: the {bare(rivals[0].name)} would be in the way." if rivals else None


def why_broken(item: Item) -> str | None:
    """Return a refusal message if the item is broken, or else None."""
    return f"The broken {bare(item.name)} cannot be used." if item.broken else None


def _why_not_in_pack(pack: Item, item: Item) -> str | None:
    """Return a refusal message if the pack is broken or has no room for the item, or else None."""
    return why_broken(pack) or _why_full("in the pack", pack.contents, PACK_HANDS, item)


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
    return next(filter(None, (_why_full("in the pack", items, PACK_HANDS, items[0]) for items in packs)), None)


def _own_spots(character: Adventurer, item: Item) -> list[tuple[Spot, str | None]]:
    """Return the places on a character for an item, the likeliest first, each with why it does not fit, or None."""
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
    """Put a new item in the likeliest place on a character that has room. Return False if there is none."""
    for spot, why_not in _own_spots(character, item):
        if not why_not:
            spot.items.append(item)
            item.place = spot.place
            return True
    return False


def _within_reach(world: Adventure, character: Adventurer) -> list[tuple[Item, Spot]]:
    """Return the items that a character can move, each with the place where it is now.

    Those are their own, and any on the ground, on a beast that is here, or on a character who is unconscious or out of
    the story. The contents of packs are included, and natural weapons are not.
    """
    found = [(item, Spot(item.place, item.place, character.items)) for item in character.items if not item.natural]
    piles = [Spot("ground", "on the ground", world.ground)]
    piles += [Spot(one.id, f"on the {bare(one.name)}", one.items) for one in world.carriers if not one.left_behind]
    piles += [
        Spot(one.id, f"on {one.name}", one.items)
        for one in world.unhidden()
        if not one.is_up and one.visibility == "shown"
    ]
    found += [(item, pile) for pile in piles for item in pile.items if not item.natural]
    return found + [
        (item, Spot("pack", f"in the {bare(pack.name)}", pack.contents)) for pack, _ in found for item in pack.contents
    ]


def _destinations(world: Adventure, character: Adventurer, item: Item) -> list[tuple[Spot, str | None]]:
    """Return every place that a character could move an item to, each with why it does not fit, or None."""
    spots = [*_own_spots(character, item), (Spot("ground", "On the ground", world.ground), None)]
    for carrier in world.carriers:
        if not carrier.left_behind:
            room = _why_full(f"on the {bare(carrier.name)}", carrier.items, carrier.hands, item)
            spots.append((Spot(carrier.id, f"On the {bare(carrier.name)}", carrier.items), room))
    for other in world.in_play():
        if other is not character and other.is_up and other.visibility == "shown":
            spots.append((Spot(other.id, f"To {other.name}", other.items), why_no_room(other, item, "held")))
    return spots


@action("Move an item", group="Gear", rule="Carrying", icon="backpack", upkeep=True)
def move_item(form: Form[Adventure]) -> None:
    """Draw, stow, wear, drop, pick up, load or hand over. In a fight, anything to do with a pack is an Action."""
    # In a fight, moving an item into or out of a pack, or putting on or taking off something worn, ends the turn.
    world = form.world
    character = form.actor(world.in_play(), why_not=why_not_awake)
    reach = _within_reach(world, character)
    behind = {item.id: one for one in world.carriers if one.left_behind for item in unpacked(one.items)}
    sources = {item.id: spot for item, spot in reach}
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
    source = sources[item.id]
    places = [
        (spot, why)
        for spot, why in _destinations(world, character, item)
        if (spot.items, spot.id) != (source.items, source.id)
    ]
    blocked = {spot.id: why for spot, why in places}
    spot = form.pick("to", "Where to", [spot for spot, _ in places], why_not=lambda spot: blocked[spot.id])
    if reason := blocked.get("worn") or blocked.get("trinket"):
        form.note(f"{reason} To change over, move that first.")
    is_action = world.fight.includes(character) and bool({source.id, spot.id} & {"pack", "worn"})
    is_own = any(one is item for one in character.items)
    is_free = (source.id, spot.id) == ("held", "ground") or bool(
        is_own and character.grappling and not character.pinned
    )
    if reason := _why_cannot_move_item(form, character, is_action, is_free):
        form.refuse(reason)
    if is_action:
        form.cost("Your Action")
    bearer = world.find(spot.id) or character
    change = _agility_change(world, bearer, item, spot.place if spot.items is bearer.items else None)
    if change < 0:
        form.cost(f"{signed(change)} {world.stat_label('Agility')}")
    form.button = "Move it"
    play = form.done()
    source.items.remove(item)
    spot.items.append(structs.replace(item, place=spot.place))
    verb = "takes" if source.id == "ground" else "moves"
    play.say(f"{character.name} {verb} the {bare(item.name)}: {spot.name[0].lower()}{spot.name[1:]}.")
    if change:
        play.note(bearer, f"That means {signed(change)} {world.stat_label('Agility')} for {bearer.name}.")
    if is_action:
        world.fight.end_turn(character)


def _agility_change(world: Adventure, bearer: Adventurer, item: Item, place: Place | None) -> int:
    """Return the change to a character's Agility if an item moved to `place`, or left them if `place` is None."""
    items = [one for one in bearer.items if one is not item]
    after = structs.replace(bearer, items=[*items, structs.replace(item, place=place)] if place else items)
    return after.score("agility", world.house_rules) - bearer.score("agility", world.house_rules)


def _why_cannot_move_item(form: Form[Adventure], character: Adventurer, is_action: bool, is_free: bool) -> str | None:
    """Return the reason why a character cannot move an item at this moment, or None.

    `is_action` says that the move costs their Action, and `is_free` that it can be made out of turn, as dropping a held
    item can. Any other move in a fight needs it to be their turn, and them not to be pinned.
    """
    if is_action:
        return why_no_turn(form, character) or why_not_free(character)
    if is_free or not form.world.fight.includes(character):
        return form.why_held(character)
    return why_pinned(character) or why_no_turn(form, character)


@action("Leave or fetch a beast", rule="Carrying", upkeep=True)
def leave_carrier(form: Form[Adventure]) -> None:
    """What is left behind keeps its load, out of reach."""
    # Switches the chosen beast or cart between being left behind and being with the party.
    carrier = form.pick("carrier", "Which", form.world.carriers, none="The party has no beast or cart.")
    form.title = form.button = f"{'Fetch' if carrier.left_behind else 'Leave behind'}"
    play = form.done()
    carrier.left_behind = not carrier.left_behind
    name = bare(carrier.name)
    play.say(
        f"The party leaves the {name} behind, load and all."
        if carrier.left_behind
        else f"The party fetches the {name}."
    )
