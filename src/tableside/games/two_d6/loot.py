"""The GM's actions for giving, repairing and removing items and beasts."""

from copy import deepcopy

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.content import as_entry
from tableside.engine.editing import Edit, wants_removal
from tableside.engine.forms import Form
from tableside.engine.text import bare, counted, listed, signed
from tableside.games.two_d6.adventurers import Carrier, Item, bulk_of, unpacked
from tableside.games.two_d6.carrying import stow, why_overloaded
from tableside.games.two_d6.content_types import KINDS, Beast, Gear
from tableside.games.two_d6.state import Adventure


def _read_made_up(form: Form[Adventure]) -> Item:
    """Ask the GM to describe a new item that is in no pack, and return it. It has no id yet."""
    item = Item(name=form.text("name", "Name") or "?", kind=form.choose("kind", "Kind", KINDS))
    item.hands = form.number(
        "hands",
        "Size in Hands",
        1,
        most=20,
        suggest={1: "Small", 2: "Large"},
        help="Most people can hold 2 Hands of items.",
    )
    if item.kind == "weapon":
        item.damage = form.text("damage", "Damage", "d6", most=20, suggest=["d4", "d6", "d8", "d10", "2d4"])
        item.ranged = form.flag("ranged", "Ranged")
    if item.kind in ("armor", "shield"):
        item.armor = form.number("armor", "Armor", 1, most=20)
    item.text = form.sentence("text", "Description", required=False)
    for fault in item.faults(form.library):
        form.problem("damage", fault)
    return item


@action("Give loot", group="Rewards", who="gm", rule="Carrying", icon="gift", keywords="treasure item money gold")
def give(form: Form[Adventure]) -> None:
    """Give a character an item, or put it on the ground. If they have no room for it, it goes on the ground."""
    recipient = form.maybe("character", "To", form.world.characters, nothing="The ground")
    known = form.pickable(form.library.all(Gear), "gear")
    gear = form.maybe("gear", "Item", known, nothing="Something new", note=form.library.describe)
    item = as_entry(Item, gear) if gear else _read_made_up(form)
    form.gm_only = bool(recipient and recipient.is_hidden)
    if recipient and recipient.is_hidden and not stow(deepcopy(recipient), structs.replace(item)):
        form.problem(
            None, f"{recipient.name} has no room for it. It cannot go on the ground, because the players would see it."
        )
    play = form.done()
    item.id = play.world.new_id("i")
    rules = play.world.house_rules
    agility = recipient.score("agility", rules) if recipient else 0
    if recipient and stow(recipient, item):
        play.note(recipient, f"{recipient.name} gains: {item.name}.")
        if change := recipient.score("agility", rules) - agility:
            play.note(recipient, f"Carrying it gives them {signed(change)} {play.world.stat_label('Agility')}.")
    else:
        play.world.ground.append(item)
        play.say(f"On the ground{f', since {recipient.name} has no room' if recipient else ''}: {item.name}.")


def drop_loot(world: Adventure, name: str, gear: Gear | None) -> None:
    """Put a new item on the ground, without logging it.

    It is a copy of `gear`. Only if that is None is `name` used, for a trinket that takes no Hands.
    """
    world.ground.append(as_entry(Item, gear or Gear(name=name, kind="trinket", hands=0), id=world.new_id("i")))


@action("Repair or change an item", group="Corrections", who="gm", rule="Carrying", icon="pencil", minor=True)
def correct_item(form: Form[Adventure]) -> None:
    """Change an item’s name or numbers, or remove it. To repair it, untick Broken."""
    world = form.world
    owners = {item.id: character for character in world.characters for item in character.belongings()}
    item = form.pick(
        "item",
        "Item",
        world.all_items(),
        note=lambda item: owners[item.id].name if item.id in owners else "",
        none="There are no items.",
    )
    owner = owners.get(item.id)
    is_secret = bool(owner and owner.visibility != "shown")
    if wants_removal(form):
        contents = listed(one.name for one in item.contents)
        if contents:
            form.warn(f"Its contents are removed too: {contents}.")
        form.done().say(f"Removed: the {bare(item.name)}{', with ' + contents if contents else ''}.", gm_only=is_secret)
        next(pile for pile in world.piles() if item in pile).remove(item)
        return
    edit = Edit(form, item, skip=("kind",))
    for fault in structs.replace(item, **{setting.name: value for setting, value in edit.changes}).faults(form.library):
        form.problem(None, fault)
    play = form.save()
    for change in edit.apply():
        play.say(change.about(f"{owner.name + '’s' if owner else 'The'} {bare(item.name)}"), gm_only=is_secret)


def why_anyone_overloaded(world: Adventure) -> str | None:
    """Return a message about the first character or beast in this scene that carries too much, or None."""
    reasons = [why_overloaded(character) for character in world.characters if character.items]
    reasons += [
        f"The {bare(one.name)} can carry at most {counted(one.hands, 'Hand')}."
        for one in world.carriers
        if bulk_of(one.items) > one.hands
    ]
    return next(filter(None, reasons), None)


@action("Clear the ground", who="gm", rule="Carrying", minor=True)
def clear_ground(form: Form[Adventure]) -> None:
    """Remove every item that is lying on the ground."""
    if not form.world.ground:
        form.refuse("Nothing lies on the ground.")
    names = ", ".join(item.name for item in unpacked(form.world.ground))
    form.warn(f"These items will be removed: {names}.")
    form.done().say(f"Left behind: {names}.")
    form.world.ground = []


@action("Add an animal or cart", group="Rewards", who="gm", rule="Carrying", icon="caravan", minor=True)
def add_carrier(form: Form[Adventure]) -> None:
    """Give the party an animal or a cart to carry their gear."""
    beasts = form.library.all(Beast)
    beast = form.maybe(
        "beast", "Animal or cart", beasts, nothing="Something else", default=beasts[0], note=Beast.summary
    )
    name = form.text("name", "Name", beast.name if beast else "")
    hands = form.number(
        "hands",
        "Capacity in Hands",
        beast.hands if beast else 4,
        least=1,
        help="A small item is 1 Hand, and a large one is 2.",
    )
    play = form.done()
    play.world.carriers.append(Carrier(id=play.world.new_id("b"), name=name, hands=hands))
    play.say(f"The party gains: {name}.")


@action("Change an animal or cart", who="gm", rule="Carrying", minor=True)
def correct_carrier(form: Form[Adventure]) -> None:
    """Rename it, change how much it can carry, or remove it along with its load."""
    carrier = form.pick("carrier", "Animal or cart", form.world.carriers, none="The party has no animal or cart.")
    if wants_removal(form):
        load = listed(item.name for item in unpacked(carrier.items))
        if load:
            form.warn(f"Its load is removed too: {load}.")
        form.done().say(f"Removed: the {bare(carrier.name)}{', with ' + load if load else ''}.")
        form.world.carriers.remove(carrier)
        return
    edit = Edit(form, carrier)
    play = form.save()
    for change in edit.apply():
        play.say(change.about(f"The {bare(carrier.name)}"))
