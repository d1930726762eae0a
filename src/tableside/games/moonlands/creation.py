"""Creating magi and foes. A new magi has one budget of points for skills, and another for powers."""

from collections.abc import Callable

from tableside.engine.actions import action
from tableside.engine.cast import add_hero, new_face
from tableside.engine.common_fields import read_likeness
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.seat_form import SeatForm
from tableside.engine.text import counted
from tableside.games.moonlands.builders import read_powers, read_region, read_skills
from tableside.games.moonlands.characters import Aspect, MoonlandsCharacter
from tableside.games.moonlands.content_types import POWERS, Creature, Foe, ReadyMagi, Relic, Rival, Spell
from tableside.games.moonlands.experienced import read_own_designs, read_training_and_regions
from tableside.games.moonlands.growth import MOST_IN_A_SKILL, acquire, check_skills, why_cannot_have
from tableside.games.moonlands.state import Story
from tableside.kit.characters import add_enemies, read_ready_character, seat_for_newcomer
from tableside.kit.experienced import read_builder, read_traits_and_counters

BOW_RANGE = 2
# The Energy of an ordinary person or beast.
USUAL_ENERGY = 4
_INTRODUCTIONS = {
    "Rings": "Each Ring summons one Dream Creature, which fights for you.",
    "Spells": "Casting a spell costs Energy. Its range is in Zones, the areas of the map.",
    "Relics": "A relic is a magic item. Using it costs no Energy.",
}
Things = list[Creature | Spell | Relic]


def _finish_new_magi(world: Story, magi: MoonlandsCharacter, aspects: list[str], things: Things) -> MoonlandsCharacter:
    """Give a new magi their Aspects, `things` and Fate points, record their unspent points, and return the magi.

    The first two of `aspects` are the High Concept and the Trouble. The caller adds the magi to the world.
    """
    rules = world.house_rules
    kinds = ["High Concept", "Trouble", *["Past"] * 5]
    magi.aspects = [Aspect(world.new_id("a"), name, kind) for name, kind in zip(aspects, kinds, strict=False)]
    for thing in things:
        acquire(world, magi, thing)
    magi.fate = magi.refresh = rules.refresh
    magi.skill_points = max(0, rules.skill_points - sum(magi.skills.values()))
    magi.power_points = max(0, rules.power_points - _power_cost(magi, things))
    return magi


def _power_cost(magi: MoonlandsCharacter, things: Things) -> int:
    """Return the power points that the magi's Rings, spells, relics, extra Energy, Energize and Training cost."""
    return sum(thing.points for thing in things) + magi.energy + 2 * magi.energize + len(magi.training)


def _from_ready(world: Story, ready: ReadyMagi, library: Library) -> MoonlandsCharacter:
    """Create a magi from a pack's entry. The caller adds them to the world."""
    magi = MoonlandsCharacter(
        kind="magi",
        name=ready.name,
        about=ready.text,
        region=ready.region,
        skills=dict(ready.skills),
        training=list(ready.training),
    )
    magi.apply_template(ready)
    things: Things = [
        *library.named(Creature, ready.rings),
        *library.named(Spell, ready.spells),
        *library.named(Relic, ready.relics),
    ]
    return _finish_new_magi(world, magi, ready.aspects, things)


def _read_starting_powers(
    form: Form[Story], magi: MoonlandsCharacter, model: ReadyMagi | None, *, is_experienced: bool = False
) -> Things:
    """Ask for a new magi's Rings, spells and relics, on a page each, and return them in one list.

    Those of the ready-made magi `model`, if there is one, are filled in. The caller checks the total cost. An
    experienced magi can have any Ring, and powers of their own design.
    """
    things: Things = []
    for name, kind in (("Rings", Creature), ("Spells", Spell), ("Relics", Relic)):
        form.layout.page(name)
        form.layout.section(_INTRODUCTIONS[name])
        usual = getattr(model, name.lower(), [])
        shelf = [entry for entry in form.on_offer(kind, name.lower()) if isinstance(entry, Creature | Spell | Relic)]
        shelf.sort(key=lambda one: getattr(one, "region", None) != magi.region)
        things += form.picks(
            name.lower(),
            name,
            shelf,
            default=[entry for entry in shelf if entry.name in usual],
            note=lambda one: (
                form.library.describe(one)
                if isinstance(one, Relic)
                else f"{counted(one.points, 'point')}. {form.library.describe(one)}"
            ),
            why_not=lambda one: None if is_experienced else why_cannot_have(form, magi, one),
        )
        if kind is Creature:
            form.layout.facts((power, f"Each rank {effect}.") for power, (_, effect) in POWERS.items())
        if is_experienced:
            things += read_own_designs(form, magi, name)
    return things


def _read_energy(form: Form[Story], magi: MoonlandsCharacter) -> None:
    """Ask for a new magi's extra Energy and Energize, and whether they carry a bow, and put those on the sheet."""
    form.layout.page("Energy")
    magi.energy = form.number(
        "energy",
        "Extra Energy",
        help="Each costs 1 power point. You spend Energy on magic, and lose it when you are hurt.",
    )
    magi.energize = form.number(
        "energize",
        "Extra Energize",
        help="Each costs 2 power points. Energize is the Energy that you recover each turn.",
    )
    if form.flag("bow", "I carry a bow", help=f"It reaches {BOW_RANGE} Zones, and costs nothing."):
        magi.powers = {"Ranged attack": BOW_RANGE}


def _finish_experienced(form: Form[Story], magi: MoonlandsCharacter, aspects: list[str], seat: str | None) -> None:
    """Ask for the rest of an experienced magi's sheet, with no budgets. Then finish the form, and add the magi."""
    magi.skills = read_skills(form, {}, MOST_IN_A_SKILL)
    things = _read_starting_powers(form, magi, None, is_experienced=True)
    read_training_and_regions(form, magi)
    _read_energy(form, magi)
    form.layout.section("Points")
    refresh = form.number("refresh", "Refresh", form.world.house_rules.refresh)
    fate = form.number("fate", "Fate points", refresh)
    unspent = form.number("skill_points", "Unspent skill points"), form.number("power_points", "Unspent power points")
    read_traits_and_counters(form, magi)
    form.button = "Join the story"
    play = form.done()
    _finish_new_magi(play.world, magi, aspects, things)
    magi.refresh, magi.fate, (magi.skill_points, magi.power_points) = refresh, fate, unspent
    add_hero(play, magi, seat)


@action("Build a character", group="Characters", rule="Magi", icon="user-pen", minor=True)
def create(form: Form[Story]) -> None:
    """You play a magi, who summons Dream Creatures and casts spells. We fill in your skills and powers from a
    ready-made magi, and you can change them in the later steps.
    """
    # Builds a magi over several pages, checks the budgets for skills and powers, and adds them as a hero.
    form.layout.page("Name")
    (seat, is_experienced), rules = read_builder(form), form.world.house_rules
    magi = MoonlandsCharacter(kind="magi", name=form.text("name", "Name"), region=read_region(form, "Home region"))
    form.layout.help("Creatures and spells from other regions cost you extra Energy.")
    magi.likeness = read_likeness(form, new_face(form.context))
    form.layout.page("Aspects")
    form.layout.section("An Aspect is a phrase about you. When it helps, it adds 2 to a roll.")
    aspects = [
        form.text("high_concept", "High Concept", help="Who you are, such as “Warden of the oldest grove”."),
        form.text("trouble", "Trouble", help="What makes your life hard, such as “Never lets a challenge pass”."),
    ]
    most, in_words = (5, "five") if is_experienced else (3, "three")
    aspects += form.names("past", f"Aspects from your past (up to {in_words}, optional)", most=most)
    form.layout.help("Write one on each line, such as “The forest raised me”.")
    form.layout.page("Skills")
    if is_experienced:
        _finish_experienced(form, magi, aspects, seat)
        return
    models = form.library.all(ReadyMagi)
    nearest = min(models, key=lambda one: one.region != magi.region, default=None)
    model = form.maybe("like", "Start from a ready-made magi", models, nothing="None: start empty", default=nearest)
    form.layout.look("start")
    filled = f"We have filled in your skills and powers from {model.name}. Change what you like. " if model else ""
    form.layout.help(f"{filled}Each +1 costs a point. To have two skills at +3, you need at least two at +2.")
    magi.skills = read_skills(form, model.skills if model else {}, rules.skill_cap)
    check_skills(form, magi.skills, rules.skill_points)
    things = _read_starting_powers(form, magi, model)
    _read_energy(form, magi)
    spent = _power_cost(magi, things)
    form.cost(f"Powers: {spent} of {counted(rules.power_points, 'point')} spent")
    if spent > rules.power_points:
        form.problem(None, f"These powers cost {counted(spent, 'point')}, and you have {rules.power_points or 'none'}.")
    form.button = "Join the story"
    play = form.done()
    add_hero(play, _finish_new_magi(play.world, magi, aspects, things), seat)


@action("Take a ready-made character", group="Characters", rule="Magi", icon="user-check", minor=True)
def take_ready(form: Form[Story]) -> None:
    """Pick a finished magi, and start playing at once. You can change the name later."""
    # Adds a hero who is copied from one of the packs' ready-made magi.
    seat, ready = seat_for_newcomer(form), read_ready_character(form, ReadyMagi)
    play = form.done()
    add_hero(play, _from_ready(play.world, ready, form.library), seat)


def read_foe(form: SeatForm) -> Foe | ReadyMagi:
    """Ask the Storyteller for a custom foe, wild creature or rival magi, and return it as a pack entry."""
    name, aspects = form.text("name", "Name"), form.names("aspects", "Aspects, such as Quick to anger", most=7)
    kind = form.choose(
        "kind", "Kind of NPC", {"foe": "An ordinary person or beast", "wild": "A wild Dream Creature", "magi": "A magi"}
    )
    skills = read_skills(form, {"Fists": 2, "Athletics": 1}, 5)
    if kind == "magi":
        form.note("Give them Rings and spells afterwards, from their sheet.")
        return Rival(name=name, aspects=aspects, skills=skills, region=read_region(form))
    energy = form.number(
        "energy", "Energy", USUAL_ENERGY, least=1, help="Hits use up Energy, so more makes them harder to defeat."
    )
    return Foe(
        name=name,
        aspects=aspects,
        skills=skills,
        energy=energy,
        wild=kind == "wild",
        powers=read_powers(form, {}, folded=True),
    )


def _from_foe(world: Story, foe: Foe) -> MoonlandsCharacter:
    """Create an ordinary foe or a wild creature from a pack's entry. The caller adds them to the world."""
    aspects = [Aspect(world.new_id("a"), name, "Nature") for name in foe.aspects]
    character = MoonlandsCharacter(
        kind="creature" if foe.wild else "foe",
        name=foe.name,
        about=foe.text,
        energy=foe.energy,
        aspects=aspects,
        skills=dict(foe.skills),
        powers=dict(foe.powers),
    )
    character.apply_template(foe)
    return character


def make_foe(world: Story, library: Library, foe: Foe | ReadyMagi) -> MoonlandsCharacter:
    """Create a foe or a rival magi from a pack's entry. The caller adds them to the world.

    They have no Fate points, because they spend the Storyteller's.
    """
    character = _from_foe(world, foe) if isinstance(foe, Foe) else _from_ready(world, foe, library)
    character.fate = 0
    return character


def _read_zone(form: Form[Story], foe: Foe | ReadyMagi) -> Callable[[], MoonlandsCharacter]:
    """Ask which Zone a new foe starts in, and return a function that builds one copy of the foe for that Zone.

    That function does not add the copy to the world. Call it only after `form.done()`, because it uses up ids.
    """
    world = form.world
    zone = form.maybe("zone", "Starting Zone", world.zones, nothing="The last Zone on the ground")

    def make() -> MoonlandsCharacter:
        character = make_foe(world, form.library, foe)
        character.zone = zone.id if zone else None
        return character

    return make


@action(
    "Add an NPC", group="NPCs", who="gm", rule="Conflict", icon="user-plus", minor=True, keywords="enemy monster foe"
)
def add_enemy(form: Form[Story]) -> None:
    """Add a person, a wild creature or a rival magi. If there is a conflict, they join it."""
    known: list[Foe | ReadyMagi] = [*form.library.all(Foe), *form.library.all(Rival), *form.library.all(ReadyMagi)]
    add_enemies(form, known, read_foe, _read_zone)
