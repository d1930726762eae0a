"""Creating heroes and NPCs.

A hero is built from a playbook, which is like a character class. Each playbook can have only one living hero.
"""

from functools import partial

from tableside.engine.actions import action
from tableside.engine.cast import add_hero, new_face
from tableside.engine.common_fields import read_likeness
from tableside.engine.content import Content
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.seat_form import SeatForm
from tableside.engine.text import bare, fold, listed, whole_numbers
from tableside.games.fellowship.bonds import outsider_from
from tableside.games.fellowship.characters import Hero, Outsider
from tableside.games.fellowship.content_types import ROLES, STATS, Companion, Enemy, Gear, Playbook, ReadyHero
from tableside.games.fellowship.experienced import finish_experienced
from tableside.games.fellowship.gear import equip
from tableside.games.fellowship.levels import copy_advancement
from tableside.games.fellowship.state import Campaign
from tableside.kit.characters import add_enemies, read_ready_character, seat_for_newcomer
from tableside.kit.experienced import read_builder

BLANK_GEAR = 5
STAT_HINTS = {
    "forceful": "Strength, courage and fighting.",
    "agile": "Speed, balance and getting away.",
    "insightful": "Noticing things, and making plans.",
    "charming": "Winning people over.",
}


def why_not_playbook(world: Campaign, seat: str | None, name: str) -> str | None:
    """Return the reason that the seat's new hero cannot use the playbook called `name`, or None if they can.

    They cannot if a living hero has it, or if they replace a dead hero who had it. `seat` is None for a hero with no
    player. A hero whose death is still a private scene's secret counts as living.
    """
    if taken := [hero for hero in world.fellowship() if fold(hero.playbook) == fold(name)]:
        return f"{taken[0].name} is already the {bare(name)}. Each hero needs a different playbook."
    return why_not_same_playbook(world, seat, name)


def why_not_same_playbook(world: Campaign, seat: str | None, playbook: str) -> str | None:
    """Return a reason to refuse the playbook if all the seat's heroes are dead and the last one had it, or None."""
    if (lost := world.dead_hero_of(seat)) and fold(lost.playbook) == fold(playbook):
        return "A player who has lost a hero returns with a different playbook."
    return None


def _starting_moves(playbook: Playbook) -> list[Content]:
    """Return the traits and moves that a hero with this playbook starts with."""
    return [*playbook.carried.traits, *playbook.carried.moves]


def _apply_playbook(hero: Hero, playbook: Playbook, library: Library) -> None:
    """Give a new hero their playbook's rules and its Advancements to choose from, but not its Gear."""
    hero.apply_template(playbook)
    hero.options = [copy_advancement(advancement, library) for advancement in playbook.advancements]


def _add_hero(form: Form[Campaign], hero: Hero, playbook: Playbook, gear: list[Gear], seat: str | None) -> None:
    """Finish the form, give the new hero their playbook's rules and their Gear, and add them to the table."""
    _apply_playbook(hero, playbook, form.library)
    play = form.done()
    for one in gear:
        equip(play.world, hero, one)
    add_hero(play, hero, seat)


@action("Build a character", group="Characters", rule="Heroes", icon="user-pen", minor=True)
def create(form: Form[Campaign]) -> None:
    """Choose a playbook, which is like a character class. Then name your hero, and assign their four stats."""
    # Builds a hero and adds them to the table. With a blank playbook, the player also names the playbook and picks
    # Gear.
    form.layout.page("Playbook")
    world, (seat, is_experienced) = form.world, read_builder(form)
    playbook = form.pick(
        "playbook",
        "Playbook",
        form.library.all(Playbook),
        note=lambda one: one.text,
        why_not=lambda one: None if one.blank else why_not_playbook(world, seat, one.name),
    )
    form.layout.look("start")
    hero = Hero(name="", playbook=playbook.name)
    gear = form.library.named(Gear, playbook.gear)
    form.layout.facts(
        (one.name, form.library.describe(one)) for one in [*_starting_moves(playbook), *playbook.advancements]
    )
    own = listed(one.name for one in _starting_moves(playbook))
    to_come = ""
    if playbook.advancements:
        to_come = f"At each new level, you pick one of {'the others' if own else 'these Advancements'}."
    form.layout.help(f"{f'You start with {own}. ' if own else ''}{to_come}".strip())
    if playbook.blank:
        form.layout.page("Playbook" if is_experienced else "Gear")
        hero.playbook = form.text("playbook_name", "Playbook name")
        if reason := why_not_playbook(world, seat, hero.playbook):
            form.problem("playbook_name", reason)
    if playbook.blank and not is_experienced:
        gear += form.picks(
            "gear",
            f"Gear: up to {BLANK_GEAR}",
            form.on_offer(Gear, "gear"),
            most=BLANK_GEAR,
            note=lambda one: ", ".join(one.tags),
        )
    if not is_experienced:
        form.cost(f"Gear: {', '.join(one.name for one in gear) or 'none'}")
    form.layout.page("Name")
    hero.name = form.text("name", "Name")
    hero.people = form.text(
        "people",
        "Your people",
        playbook.people,
        required=False,
        help="The folk that you come from, such as Hill Dwarves.",
    )
    hero.about = form.sentence("about", "Short description", required=False)
    hero.likeness = read_likeness(form, new_face(form.context, playbook.emblem))
    if is_experienced:
        _apply_playbook(hero, playbook, form.library)
        finish_experienced(form, hero, gear, seat)
        return
    form.layout.page("Stats")
    form.layout.section("You roll 2d6 and add a stat. Picking a number swaps it with the stat that has it.")
    for stat, score in form.spread(world.stat_names(), whole_numbers(world.house_rules.stat_array) or ()).items():
        setattr(hero, stat, score)
    for field in form.fields[-len(STATS) :]:
        field.help = STAT_HINTS[field.name]
    form.button = "Join the fellowship"
    _add_hero(form, hero, playbook, gear, seat)


@action("Take a ready-made character", group="Characters", rule="Heroes", icon="user-check", minor=True)
def take_ready(form: Form[Campaign]) -> None:
    """Pick a finished hero, and start playing at once. You can change the name later."""
    # Adds a ready-made hero. The GM's goes to a player with no device, or else waits for a player to take it.
    seat = seat_for_newcomer(form)
    ready = read_ready_character(form, ReadyHero, lambda one: why_not_playbook(form.world, seat, one.playbook))
    playbook = form.library.find(Playbook, ready.playbook) or Playbook(name=ready.playbook)
    hero = Hero(name=ready.name, about=ready.text, playbook=playbook.name, people=ready.people or playbook.people)
    hero.apply_template(ready)
    for stat in STATS:
        setattr(hero, stat, getattr(ready, stat))
    _add_hero(form, hero, playbook, form.library.named(Gear, playbook.gear), seat)


def read_foe(form: SeatForm) -> Enemy:
    """Ask the GM for a new NPC's name, role and stats, and whether they outclass the heroes. Return a pack entry."""
    name, role = form.text("name", "Name"), form.choose("role", "Role", ROLES)
    usual = ["Armies", "Sorcery", "Dread"] if role == "overlord" else ["Dangerous"]
    stats = form.names("stats", "Abilities (their stats)", usual, least=1, most=4)
    form.layout.help("Write one on each line, such as Shield wall. Each hit crosses one out.")
    outclasses = form.flag(
        "outclasses",
        "Outclasses the heroes",
        role in ("overlord", "general"),
        help="You must approve any Advantage that a player claims over them.",
    )
    enemy = Enemy(name=name, role=role, stats=stats, outclasses=outclasses)
    for fault in enemy.faults(form.library):
        form.problem("stats", fault)
    return enemy


def make_foe(world: Campaign, library: Library, entry: Companion) -> Outsider:
    """Create an NPC from an `Enemy` or `Companion` entry. The caller adds them to the world.

    A General or an Overlord outclasses the heroes, unless the entry says otherwise. A plain `Companion` entry gives a
    neutral NPC, who is not a Companion yet. `world` and `library` are not used.
    """
    outsider = outsider_from(entry)
    if isinstance(entry, Enemy):
        outsider.role = entry.role
        outsider.outclasses = entry.role in ("overlord", "general") if entry.outclasses is None else entry.outclasses
    return outsider


@action(
    "Add an NPC", group="NPCs", who="gm", rule="Advantage", icon="user-plus", minor=True, keywords="enemy monster foe"
)
def add_enemy(form: Form[Campaign]) -> None:
    """Add an enemy, a General, the Overlord, or someone friendly or neutral."""
    known: list[Companion] = [*form.library.all(Enemy), *form.library.all(Companion)]
    add_enemies(form, known, read_foe, lambda form, entry: partial(make_foe, form.world, form.library, entry))
