"""Using, handing over and editing Gear.

Gear has tags, such as Food or Armor, and a number of Uses. A hero's own Gear returns and refills when the heroes
Recover. Gear that was found on the way does not.
"""

from tableside.engine.actions import action
from tableside.engine.content import as_entry
from tableside.engine.editing import Edit, wants_removal
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.text import bare
from tableside.games.fellowship.characters import Hero, Item
from tableside.games.fellowship.content_types import Gear
from tableside.games.fellowship.healing import Mark, heal, marks_in_party
from tableside.games.fellowship.prices import lose_item, warn_of_loss
from tableside.games.fellowship.state import Campaign
from tableside.kit.characters import log_correction

_PURPOSES = {
    "Food": "Food heals only at a Feast",
    "Precious": "something Precious is for forging a Bond or settling a favor",
    "Armor": "Armor is used when you take damage",
    "Ammo": "Ammo is spent with a Move",
}


def _copy_of(world: Campaign, gear: Gear, found: bool) -> Item:
    """Create an item with a new id and full Uses from a Gear entry. A `found` item is not refilled on Recover."""
    return as_entry(Item, gear, id=world.new_id("i"), tags=list(gear.tags), starting_uses=gear.uses, found=found)


def drop_loot(world: Campaign, name: str, gear: Gear | None) -> None:
    """Put a found item in the scene for any hero to take, without logging it.

    It is a copy of `gear`. Only if that is None is `name` used, for a plain item.
    """
    world.finds.append(_copy_of(world, gear or Gear(name=name), found=True))


def equip(world: Campaign, hero: Hero, gear: Gear, *, found: bool = False) -> Item:
    """Give the hero a new copy of the Gear with full Uses, and return the copy. Nothing is logged.

    If it is `found`, it is not refilled or given back when the heroes Recover.
    """
    hero.items.append(_copy_of(world, gear, found))
    return hero.items[-1]


def _intended_use(item: Item) -> str | None:
    """Return a hint, such as "Ammo is spent with a Move", if the item's Uses are meant for another action.

    Returns None if Use Gear is the right action for it.
    """
    if item.has("Healing") or item.has("Useful"):
        return None
    return next((purpose for tag, purpose in _PURPOSES.items() if item.has(tag)), None)


def _read_healed(form: Form[Campaign]) -> Mark:
    """Ask which marked stat to heal, among those of the heroes and Companions in this scene. Refuses if there is none.

    A hero who is still finishing the previous scene cannot be picked.
    """
    marks = marks_in_party(form.world, form.world.characters)
    return form.pick(
        "heal", "Stat to heal", marks, why_not=lambda mark: why_behind(form.world, mark.of), none="Nobody is hurt."
    )


@action("Use Gear", group="Gear", rule="Gear", icon="package-open")
def use_gear(form: Form[Campaign]) -> None:
    """Spend one Use of an item. Healing Gear heals a marked stat, and Useful Gear produces an item that you need."""
    hero = form.actor(
        form.world.active(), why_not=lambda one: why_behind(form.world, one), none="You have no hero in play."
    )
    usable = [item for item in hero.gear if item.starting_uses or item.uses]
    item = form.aim(
        "item",
        "Gear",
        usable,
        [item for item in usable if not _intended_use(item)],
        none=f"{hero.name} has no Gear with Uses.",
        note=lambda item: f"{item.uses} left",
        why_not=lambda item: None if item.uses else f"There are no Uses left of the {bare(item.name)}.",
    )
    healed = _read_healed(form) if item.has("Healing") else None
    turned_up = form.text("find", "What item do you find in it?") if item.has("Useful") and not healed else ""
    form.spend(f"{item.name}: 1 Use", hero, item.uses)
    if purpose := _intended_use(item):
        form.warn(f"This spends a Use and has no effect, because {purpose}.")
    play = form.done()
    item.uses -= 1
    finds = f", and finds: {turned_up}" if turned_up else ""
    play.pay(f"{hero.name} uses their {bare(item.name)}{finds} ({item.uses} left).")
    if purpose:
        play.say(f"It has no effect, because {purpose}.")
    if healed:
        heal(play, healed)
    if turned_up:
        equip(play.world, hero, Gear(name=turned_up), found=True)


@action("Give away or drop Gear", group="Gear", rule="Gear", icon="hand-helping", upkeep=True)
def pass_gear(form: Form[Campaign]) -> None:
    """Give an item to another hero, or leave it behind. Your own Gear comes back when you Recover, but found Gear does
    not.
    """
    # A hero's own Gear is only lent or lost, and remembers its first owner so that Recover can return it.
    hero = form.actor([hero for hero in form.world.living() if hero.gear], none="You have no Gear.")
    item = form.pick("item", "Gear", hero.gear)
    other = form.maybe(
        "to", "To", [one for one in form.world.living() if one is not hero], nothing="Nobody: leave it behind"
    )
    if not other:
        warn_of_loss(form, item)
    play = form.done()
    if other:
        if item.found or item.lent_by == other.id:
            item.lent_by = None
        else:
            item.lent_by = item.lent_by or hero.id
        hero.items.remove(item)
        other.items.append(item)
    else:
        lose_item(hero, item)
    play.say(f"{hero.name} {f'gives {other.name}' if other else 'leaves behind'} the {bare(item.name)}.")


@action("Pick up Gear", group="Gear", rule="Gear", icon="hand", upkeep=True)
def take_find(form: Form[Campaign]) -> None:
    """Take an item that lies in this scene. Found Gear does not refill when you Recover."""
    item = form.pick(
        "item",
        "Gear",
        form.world.finds,
        note=form.library.describe,
        none="There is nothing here to pick up.",
        firm=True,
    )
    hero = form.actor(form.world.living(), none="You have no hero here.")
    form.button = "Take it"
    form.done().say(f"{hero.name} takes the {bare(item.name)}.")
    form.world.finds.remove(item)
    hero.items.append(item)


@action("Give Gear", group="Rewards", who="gm", rule="Gear", icon="gift", keywords="treasure item loot")
def give(form: Form[Campaign]) -> None:
    """Give a hero an item from the list, or make one up."""
    hero = form.actor(form.world.living(), label="To", none="There is no hero.")
    known = form.pickable(form.library.all(Gear), "gear")
    gear = form.maybe("gear", "Gear", known, nothing="Something new", note=form.library.describe)
    if gear is None:
        gear = Gear(
            name=form.text("name", "Name"),
            uses=form.number("uses", "Uses", help="How many times it can be spent. Leave 0 if it never runs out."),
            tags=form.names("tags", "Tags, such as Melee, Armor or Food", most=10),
        )
        for fault in gear.faults(form.library):
            form.problem("uses", fault)
    found = form.flag("found", "Found on the way", True, help="Found Gear does not refill when the heroes Recover.")
    play = form.done()
    equip(play.world, hero, gear, found=found)
    play.say(f"{hero.name} gains: {gear.name}.")


@action("Change Gear", group="Corrections", who="gm", rule="Gear", icon="pencil", minor=True)
def correct_item(form: Form[Campaign]) -> None:
    """Change an item’s name, Uses or tags, or remove it from the sheet."""
    hero = form.actor([hero for hero in form.world.heroes_here() if hero.items], none="Nobody has Gear.")
    item = form.pick("item", "Gear", hero.items)
    if wants_removal(form):
        form.done().say(f"{hero.name} loses their {bare(item.name)} for good.")
        hero.items.remove(item)
        return
    edit = Edit(form, item)
    log_correction(form.save(), hero, edit.apply(), item.name)


def as_gear(item: Item) -> Gear:
    """Convert an item on a sheet to a pack entry, with full Uses."""
    return as_entry(Gear, item, uses=max(item.uses, item.starting_uses))
