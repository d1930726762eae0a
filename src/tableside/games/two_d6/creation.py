"""Making characters and enemies."""

from collections.abc import Callable, Iterable

from tableside.engine.actions import action
from tableside.engine.cast import add_hero, new_face
from tableside.engine.common_fields import read_likeness
from tableside.engine.content import as_entry
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.seat_form import SeatForm
from tableside.engine.text import bare, counted, fold, signed
from tableside.games.two_d6.adventurers import Adventurer, Item
from tableside.games.two_d6.carrying import give_ids, stow
from tableside.games.two_d6.content_types import (
    ATTRIBUTES,
    Ability,
    Enemy,
    Gear,
    Profile,
    ReadyCharacter,
    damage_faults,
)
from tableside.games.two_d6.state import Adventure
from tableside.kit.characters import add_enemies, read_ready_character, seat_for_newcomer
from tableside.kit.experienced import read_builder, read_made_up, read_traits_and_counters
from tableside.kit.fate import fate_points
from tableside.kit.form_defaults import heroes_first

SPREAD = (2, 1, 0, -1, -2)
# What each attribute does, in the order of `ATTRIBUTES`.
_USES = (
    "It helps you hit in melee.",
    "It adds to your Avoid, the number that an attack must beat.",
    "It helps you hit with ranged weapons.",
    "It lets you take more Wounds before you pass out.",
    "It helps you mend Wounds.",
)


def from_profile(profile: Profile, library: Library) -> Adventurer:
    """Build a new character from a profile, with their gear stowed.

    Gear that does not fit is left out. The items have no ids yet, and the character is not added to the world.
    """
    character = _without_gear(profile, library)
    _equip(character, library.named(Gear, profile.gear))
    return character


def gear_without_room(profile: Profile, library: Library) -> list[str]:
    """Return the names of the gear in a profile that its character could not carry."""
    return [one.name for one in _equip(_without_gear(profile, library), library.named(Gear, profile.gear))]


def _without_gear(profile: Profile, library: Library) -> Adventurer:
    """Build a character from a profile, with the profile's own weapon but none of its listed gear.

    The weapon has no id yet, and the character is not added to the world.
    """
    character = Adventurer(
        name=profile.name,
        about=profile.text,
        talents=list(profile.talents),
        abilities=library.named(Ability, profile.abilities),
        own_armor=profile.armor,
        skilled_fighter=profile.skilled_fighter,
        fate=profile.fate,
        **{attribute: getattr(profile, attribute) for attribute in ATTRIBUTES},
    )
    character.apply_template(profile)
    if profile.damage:
        name = profile.weapon or "Weapon"
        stow(
            character,
            Item(name=name, kind="weapon", damage=profile.damage, ranged=profile.ranged, natural=profile.natural),
        )
    return character


def _equip(character: Adventurer, gear: Iterable[Gear]) -> list[Gear]:
    """Stow a new item for each piece of gear on a character, and return the gear that did not fit.

    Packs go on first, to hold the rest. The items have no ids until `give_ids` is called.
    """
    return [one for one in sorted(gear, key=lambda one: one.kind != "pack") if not stow(character, as_entry(Item, one))]


def _read_or_invent_ability(form: Form[Adventure]) -> Ability:
    """Ask for an Ability from the library, or for the name and text of a new one, and return it."""
    known = form.on_offer(Ability, "ability")
    ability = form.maybe(
        "ability", "Ability", known, nothing="Make up my own", default=known[0], note=form.library.describe
    )
    form.layout.look("list")
    return ability or Ability(
        name=form.text("ability_name", "Ability name"), text=form.sentence("ability_text", "What it does")
    )


def _read_and_apply_trades(form: Form[Adventure], character: Adventurer) -> None:
    """Ask which attributes a new character lowers in exchange for Fate points, and apply the trades.

    Only those above 0 can be lowered. This changes `character` even in a preview, so they must not be in the world yet.
    """
    form.layout.section("Optional: lower an attribute for more Fate points, which reroll dice")
    for attribute, name in form.world.attributes().items():
        if (score := getattr(character, attribute)) > 0:
            options = {
                steps: f"Lower to {signed(score - steps)}" if steps else "Keep as it is" for steps in range(score + 1)
            }
            steps = form.number(f"lower_{attribute}", name, most=score, suggest=options)
            setattr(character, attribute, score - steps)
            character.fate += steps * form.world.house_rules.fate_per_trade


def _read_and_stow_gear(form: Form[Adventure], character: Adventurer, *, may_invent: bool) -> None:
    """Ask for a new character's weapon, armor and other gear, and stow it on them, as items with no ids yet.

    With `may_invent`, they can have gear that no pack has. The form gets a problem for each piece that does not fit.
    This changes `character` even in a preview, so they must not be in the world yet.
    """
    form.layout.page("Gear")
    weapons = [one for one in form.on_offer(Gear, "weapon") if one.kind == "weapon"]
    armors = [one for one in form.on_offer(Gear, "armor") if one.kind == "armor"]
    others = [one for one in form.on_offer(Gear, "gear") if one.kind != "armor"]
    usual = form.library.find(Gear, "Sword")
    weapon = form.maybe("weapon", "Weapon", weapons, default=usual, note=form.library.describe)
    form.layout.help("A d6 weapon rolls a six-sided die for damage. Hands measure size, and you can hold 2 Hands.")
    armor = form.maybe("armor", "Armor", armors, note=form.library.describe)
    form.layout.help("Your Armor is subtracted from any damage that you take.")
    form.layout.section("More gear", folded=True)
    more = form.picks("gear", "Take as much as you can carry", others, note=form.library.describe)
    if may_invent:
        more += read_made_up(form, "own_gear", "Gear that is not in these lists", Gear)
    for gear in _equip(character, [*filter(None, [weapon, armor]), *more]):
        form.problem("gear", f"There is no room for the {bare(gear.name)}. Add a Pack, or take less.", "Carrying")


def _read_beginner(form: Form[Adventure], character: Adventurer) -> None:
    """Ask for a new character's attributes, trades for Fate points, Talents and Ability, and put them on the sheet.

    This changes `character` even in a preview, so they must not be in the world yet.
    """
    form.layout.page("Attributes")
    form.layout.section("Picking a number swaps it with the attribute that has it.")
    for attribute, score in form.spread(form.world.attributes(), SPREAD).items():
        setattr(character, attribute, score)
    for field, use in zip(form.fields[-len(ATTRIBUTES) :], _USES, strict=True):
        field.help = use
    _read_and_apply_trades(form, character)
    form.layout.page("Talents")
    for number in range(1, form.world.house_rules.starting_talents + 1):
        talent = form.text(
            f"talent_{number}",
            f"Talent {number}",
            help="A task or weapon that you are good at, such as Climbing or Sword.",
        )
        if talent and fold(talent) in map(fold, character.talents):
            form.problem(f"talent_{number}", "You already have that Talent. Name a different one.")
        character.talents.append(talent)
    form.layout.page("Ability")
    character.abilities = [_read_or_invent_ability(form)]


def _read_experienced(form: Form[Adventure], character: Adventurer) -> None:
    """Ask for an experienced character's attributes, Fate points, Talents and Abilities, and put them on the sheet.

    This changes `character` even in a preview, so they must not be in the world yet.
    """
    form.layout.page("Attributes")
    for (attribute, label), start in zip(form.world.attributes().items(), SPREAD, strict=True):
        setattr(character, attribute, form.number(attribute, label, start, least=-20, most=20))
    character.fate = form.number("fate", "Fate points", character.fate)
    form.layout.page("Talents")
    character.talents = form.names("talents", "Talents")
    form.layout.page("Abilities")
    known = form.pickable(form.library.all(Ability), "abilities")
    character.abilities = form.picks("abilities", "Abilities", known, note=form.library.describe)
    character.abilities += read_made_up(form, "own_abilities", "Abilities that are not in this list", Ability)


@action("Build a character", group="Characters", rule="Characters", icon="user-pen", minor=True)
def create(form: Form[Adventure]) -> None:
    """Assign five attributes, name your Talents, and choose an Ability and some gear."""
    form.layout.page("Name")
    (seat, is_experienced), rules = read_builder(form), form.world.house_rules
    character = Adventurer(name=form.text("name", "Name"), fate=1)
    character.about = form.sentence("about", "Short description", required=False)
    character.likeness = read_likeness(form, new_face(form.context))
    if is_experienced:
        _read_experienced(form, character)
    else:
        _read_beginner(form, character)
    _read_and_stow_gear(form, character, may_invent=is_experienced)
    if is_experienced:
        read_traits_and_counters(form, character)
    passes_out = f"passes out at {counted(character.can_bear + 1, 'Wound')}"
    numbers = f"Avoid {character.avoid(rules)}, Armor {character.armor}, {passes_out}"
    form.cost(f"{numbers}, {fate_points(character.fate)}")
    form.button = "Join the story"
    play = form.done()
    give_ids(play.world, character)
    add_hero(play, character, seat)


@action("Take a ready-made character", group="Characters", rule="Characters", icon="user-check", minor=True)
def take_ready(form: Form[Adventure]) -> None:
    """Pick a finished hero, and start playing at once. You can change the name later."""
    seat = seat_for_newcomer(form)
    character = from_profile(read_ready_character(form, ReadyCharacter), form.library)
    play = form.done()
    give_ids(play.world, character)
    add_hero(play, character, seat)


def read_foe(form: SeatForm) -> Enemy:
    """Ask the GM for the name and numbers of a new enemy, and return it as an entry."""
    enemy = Enemy(name=form.text("name", "Name"))
    form.layout.section("Attributes, weapon and Armor", folded=True)
    for attribute, name in ATTRIBUTES.items():
        setattr(enemy, attribute, form.number(attribute, form.library.called(name), least=-20, most=20))
    enemy.weapon = form.text("weapon", "Weapon", "Weapon")
    enemy.damage = form.text("damage", "Damage", "d6", most=20)
    for fault in damage_faults(enemy.damage):
        form.problem("damage", fault)
    enemy.ranged = form.flag("ranged", "The weapon is ranged")
    enemy.natural = form.flag("natural", "The weapon is natural, and cannot break")
    enemy.armor = form.number("armor", "Armor", most=20)
    form.layout.section()
    return enemy


def make_foe(world: Adventure, library: Library, enemy: Enemy) -> Adventurer:
    """Build a character from an enemy entry, and give their items ids. The caller adds them to the world.

    Gear that does not fit is left out. Making the ids changes `world`, so call this only after `form.done()`.
    """
    character = from_profile(enemy, library)
    give_ids(world, character)
    return character


def _read_side(form: Form[Adventure], enemy: Enemy) -> Callable[[], Adventurer]:
    """Ask whether the new characters are allies, and return a function that builds one of them.

    Call that function only after `form.done()`, because it takes new ids from the world.
    """
    is_ally = form.flag("ally", "Friendly: on the party’s side")

    def make() -> Adventurer:
        character = make_foe(form.world, form.library, enemy)
        character.ally = is_ally
        return character

    return make


@action(
    "Add an NPC", group="NPCs", who="gm", rule="Characters", icon="user-plus", minor=True, keywords="enemy monster foe"
)
def add_enemy(form: Form[Adventure]) -> None:
    """Pick an enemy or a friend from the list, or make one up. If there is a fight, they join it."""
    add_enemies(form, form.library.all(Enemy), read_foe, _read_side)


@action(
    "Give or remove an Ability",
    group="Rewards",
    who="gm",
    rule="Characters",
    icon="star",
    keywords="level up xp experience advancement",
)
def ability(form: Form[Adventure]) -> None:
    """Each hero starts with one Ability. In a longer game, you can give them more."""
    character = form.actor(heroes_first(form.world.characters))
    if lost := form.maybe("lose", "Ability to remove", character.abilities, nothing="None: give a new one"):
        form.done().note(character, f"{character.name} loses the Ability {lost.name}.")
        character.abilities.remove(lost)
        return
    gained = _read_or_invent_ability(form)
    if any(fold(one.name) == fold(gained.name) for one in character.abilities):
        form.problem("ability", f"{character.name} has that Ability already.")
    form.done().note(character, f"{character.name} gains the Ability {gained.name}.")
    character.abilities.append(gained)


def as_profile(character: Adventurer, library: Library) -> Profile:
    """Convert a character into a pack entry: a `ReadyCharacter` for a hero, or else an `Enemy`.

    Gear and Abilities that the library has are listed by name, and other Abilities are dropped. Of the other gear, only
    the first unbroken weapon and the Armor that is in use are kept. Wounds are not kept.
    """
    known = [item for item in character.belongings() if library.find(Gear, item.name)]
    own = [item for item in character.items if item not in known]
    profile = (ReadyCharacter if character.hero else Enemy)(
        name=character.name,
        text=character.about,
        emblem=character.likeness.emblem,
        talents=character.talents,
        abilities=[ability.name for ability in character.abilities if library.find(Ability, ability.name)],
        gear=[item.name for item in known],
        armor=min(20, character.own_armor + sum(item.armor for item in own if item.is_in_use)),
        skilled_fighter=character.skilled_fighter,
        **character.rules_to_save(library),
        fate=min(99, character.fate),
        **{attribute: getattr(character, attribute) for attribute in ATTRIBUTES},
    )
    if weapon := next((item for item in own if item.kind == "weapon" and not item.broken), None):
        profile.weapon, profile.damage = weapon.name, weapon.damage
        profile.ranged, profile.natural = weapon.ranged, weapon.natural
    return profile
