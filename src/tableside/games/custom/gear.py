"""The actions for giving out gear and moving it between characters."""

from collections import Counter

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.text import listed, mid_sentence
from tableside.games.custom.content_types import Gear
from tableside.games.custom.state import MOST_ITEMS, CustomCharacter, CustomWorld, Item, put_with
from tableside.kit.homebrew.amounts import MAX_COUNTER

GROUND, GONE = "ground", "gone"


def drop_loot(world: CustomWorld, name: str, gear: Gear | None) -> None:
    """Put a new item on the ground, without logging it. It is a copy of `gear`, or only has `name` if that is None."""
    world.ground.append(Item.of(gear or Gear(name=name), world.new_id("i")))


def _why_full(character: CustomCharacter) -> str | None:
    """Return a refusal message if the character's sheet has no room for more gear, or else None."""
    return (
        f"{character.name} already has {MOST_ITEMS} items, which is the limit."
        if len(character.items) >= MOST_ITEMS
        else None
    )


def _check_room(form: Form[CustomWorld], character: CustomCharacter, gear: Gear, quantity: int, field: str) -> None:
    """Check whether `quantity` of some gear would take one of a character's numbers past its limit.

    If so, the GM gets a warning, and a player gets a problem on the form. The problem is on "quantity" if some would
    fit, and otherwise on `field`.
    """
    for number, room in form.world.room_for(character, gear).items():
        if room < quantity:
            fits = f"has room for only {room}" if room else "has no room for that"
            reason = (
                f"{character.name} {fits}, because {number} can be at most {form.world.limit_of(character, number)}."
            )
            if form.seat.gm:
                form.warn(reason)
            else:
                form.problem("quantity" if room else field, f"{reason} Something must be dropped first.")


@action("Give gear", group="Rewards", who="gm", rule="Gear", icon="gift", keywords="treasure item loot")
def give(form: Form[CustomWorld]) -> None:
    """Give a character an item, or put it on the ground. Choose one from the list, or make one up."""
    recipient = form.maybe("character", "Give to", form.world.characters, nothing="The ground", why_not=_why_full)
    gear = form.maybe("gear", "Item", form.library.all(Gear), nothing="A new item", note=form.library.describe)
    gear = gear or Gear(
        name=form.text("name", "Name") or "?", text=form.sentence("text", "Description", required=False)
    )
    left = form.number("quantity", "How many", gear.quantity, least=1, most=MAX_COUNTER) if gear.quantity > 1 else 1
    if recipient:
        _check_room(form, recipient, gear, left, "gear")
    form.gm_only = bool(recipient and recipient.is_hidden)
    play = form.done()
    item = Item.of(gear, play.world.new_id("i"), left)
    put_with(recipient.items if recipient else play.world.ground, item)
    if recipient:
        play.note(recipient, f"{recipient.name} gets {mid_sentence(item.title)}.")
    else:
        play.say(f"On the ground: {item.title}.")


def _read_quantity(form: Form[CustomWorld], item: Item, *, is_one_likely: bool = False) -> int:
    """Ask how much of a pile to move, and return that. For a single piece, return 1 without asking.

    The default is the whole pile, or one piece if `is_one_likely`.
    """
    start = 1 if is_one_likely else item.left
    return form.number("quantity", "How many", start, least=1, most=item.left) if item.left > 1 else 1


def _take_from(world: CustomWorld, items: list[Item], item: Item, quantity: int) -> Item:
    """Take `quantity` pieces of an item out of the list `items`, and return them as an item.

    If that is the whole pile, it is the item itself. Otherwise the pile shrinks, and the result has a new id.
    """
    if quantity == item.left:
        items.remove(item)
        return item
    item.left -= quantity
    return structs.replace(item, id=world.new_id("i"), left=quantity, counts=dict(item.counts))


def gear_totals(world: CustomWorld) -> Counter[str]:
    """Return how much there is of each kind of gear, on all sheets and on the ground of every scene, by its name."""
    totals = Counter[str]()
    for scene in world.scene_ids():
        with world.in_scene(scene):
            for item in (*world.ground, *(item for one in world.characters for item in one.items)):
                totals[item.name] += item.left
    return totals


@action("Take, pass or drop gear", group="Characters", rule="Gear", icon="hand", minor=True)
def move_item(form: Form[CustomWorld]) -> None:
    """Pick up an item, give it to someone, drop it or use it up."""
    # An item on the ground is picked up. One that the character holds is dropped, handed over or used up.
    world = form.world
    having = [one for one in world.in_play() if one.items or world.ground]
    one = form.actor(having, none="There is no gear to move.")
    item = form.pick(
        "item", "Item", [*one.items, *world.ground], note=lambda item: "on the ground" if item in world.ground else ""
    )
    if item in world.ground:
        if reason := _why_full(one):
            form.refuse(reason, "item", "Limits")
        quantity = _read_quantity(form, item)
        _check_room(form, one, item, quantity, "item")
        form.button, form.is_routine = "Pick up", item.left == 1
        play = form.done()
        item = _take_from(world, world.ground, item, quantity)
        play.say(f"{one.name} picks up {mid_sentence(item.title)}.")
        put_with(one.items, item)
        return
    friends = {other.id: other for other in world.in_play() if other is not one and not _why_full(other)}
    places = {GROUND: "The ground", **{id: other.name for id, other in friends.items()}, GONE: "Nowhere (used up)"}
    to = form.choose("to", "Move to", places)
    quantity = _read_quantity(form, item, is_one_likely=to == GONE)
    if to in friends:
        _check_room(form, friends[to], item, quantity, "to")
    form.button, left = "Use up" if to == GONE else "Move item", item.left - quantity
    play = form.done()
    item = _take_from(world, one.items, item, quantity)
    what = mid_sentence(item.title)
    if to == GONE:
        play.note(
            one, f"{one.name} uses up {what}, and has {left} left." if left else f"{one.name} no longer has {what}."
        )
    else:
        put_with(world.ground if to == GROUND else friends[to].items, item)
        play.say(f"{one.name} drops {what}." if to == GROUND else f"{one.name} gives {what} to {friends[to].name}.")


@action("Clear the ground", who="gm", rule="Gear", minor=True)
def clear_ground(form: Form[CustomWorld]) -> None:
    """Remove every item that is lying on the ground in this scene."""
    if not (names := listed(item.name for item in form.world.ground)):
        form.refuse("There is nothing on the ground.")
    form.warn(f"This removes {names}.")
    form.done().say(f"Left behind: {names}.")
    form.world.ground = []
