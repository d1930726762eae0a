"""Levels and Advancements.

With each new level, a hero takes one Advancement from their playbook's list, and never the same one twice. An
Advancement can raise a stat, give Hope on a Move, or bring Gear, a Companion or traits.
"""

from collections.abc import Iterable

from tableside.engine.actions import action
from tableside.engine.content import as_entry
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, fold, listed
from tableside.games.fellowship.bonds import add_bond, outsider_from
from tableside.games.fellowship.characters import HeldAdvancement, Hero
from tableside.games.fellowship.content_types import (
    HOPE,
    MAX_STAT,
    MOVES,
    STATS,
    Advancement,
    Companion,
    Gear,
    Move,
    Playbook,
    Stat,
    hope_on,
    with_rule_text,
)
from tableside.games.fellowship.gear import equip
from tableside.games.fellowship.state import Campaign
from tableside.kit.form_defaults import only_choice
from tableside.kit.homebrew.held_traits import HeldTrait
from tableside.kit.homebrew.sheet_updates import update_copy
from tableside.kit.homebrew.trait_types import RuleSource, Trait


def copy_advancement(advancement: Advancement, library: Library) -> HeldAdvancement:
    """Copy an Advancement for a hero's sheet, together with the Gear and Companion entries that it names."""
    option = as_entry(HeldAdvancement, advancement)
    option.brings_gear = library.find(Gear, advancement.gear or "")
    option.brings_companion = library.find(Companion, advancement.companion or "")
    return option


def _raisable(hero: Hero, option: HeldAdvancement) -> list[Stat]:
    """Return the stats that the Advancement could raise for this hero, leaving out those at the maximum."""
    return [stat for stat in STATS if option.stat in (stat, "any") and hero.score(stat) < MAX_STAT]


def _why_cannot_take(hero: Hero, option: HeldAdvancement) -> str | None:
    """Return the reason that the hero cannot take the Advancement, or None if they can.

    They cannot if they have it already, lack a trait that it requires, or are at the maximum in every stat that it
    could raise.
    """
    if option.taken:
        return f"You already have {option.name}. Each Advancement can be taken only once."
    brought = {trait.name for trait in option.carried.traits}
    if lacking := hero.missing_traits(
        [name for trait in option.carried.traits for name in trait.requires if name not in brought]
    ):
        return f"{option.name} needs {listed(lacking)}."
    return f"No stat goes above +{MAX_STAT}." if option.stat and not _raisable(hero, option) else None


class PickAdvancement(Step[Campaign], tag="fellowship.advance"):
    """Asks a hero which Advancement they take."""

    hero: str

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, or return None if the hero is dead or has no Advancement that they can take."""
        hero = world.hero(self.hero)
        if hero.status == "dead" or all(_why_cannot_take(hero, option) for option in hero.options):
            return None
        return Ask(title=f"{hero.name} takes an Advancement", who=[hero.id], rule="Rest and rewards")

    def run(self, play: Play[Campaign]) -> Steps:
        """Log that the hero has no Advancement left to take."""
        play.say(f"{play.world.hero(self.hero).name} has no Advancement left to take.")
        return []

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read which Advancement the hero takes, with its choices, and give it to them with all that it brings.

        The hero's level is not changed.
        """
        hero = form.world.hero(self.hero)
        option = form.pick(
            "advancement",
            "Advancement",
            hero.options,
            note=form.library.describe,
            why_not=lambda one: _why_cannot_take(hero, one),
        )
        form.layout.look("list")
        _read_and_take(form, hero, option)
        return []


def _moves_with_hope(rule_sources: Iterable[RuleSource]) -> list[Move]:
    """Return the basic Moves on which the rule sources give Hope with no cost or condition."""
    always = (
        one
        for rule_source in rule_sources
        for one in rule_source.bonuses
        if one.advantage and one.is_passive and not one.needs
    )
    names = {name for bonus in always for name in bonus.on}
    return [move for move, name in MOVES.items() if name in names]


def _read_and_take(form: Form[Campaign], hero: Hero, option: HeldAdvancement) -> None:
    """Ask for the Advancement's choices, such as which stat to raise, then finish the form and give it to the hero.

    They also get its stat, Hope, Gear and Companion. It does not check that they may take it.
    """
    names, has = form.world.stat_names(), _moves_with_hope(hero.rule_sources())
    raisable = _raisable(hero, option)
    stat = form.pick("stat", "Stat to raise", raisable, called=names.__getitem__) if raisable else None
    moves = list(MOVES) if option.hope else _moves_with_hope([option])[:1]
    new = next((move for move in moves if move not in has), None)
    move = form.pick("move", f"Move that gains {HOPE}", moves, default=new, called=MOVES.__getitem__) if moves else None
    if move in has:
        form.warn(f"{hero.name} has Hope on that Move already, and it counts only once.")
    companion = outsider_from(option.brings_companion) if option.brings_companion else None
    if companion:
        companion.name = form.text("name", "Their name", companion.name)
        bond = form.sentence("bond", "Your Bond with them", f"{companion.name} follows me")
    form.button = "Take it"
    gains = [f"+1 {names[stat]}"] if stat else []
    gains += [f"Hope on {MOVES[move]}"] if move else []
    gains += [f"the {bare(option.brings_gear.name)}"] if option.brings_gear else []
    gains += [f"{companion.name or 'someone'} as a Companion"] if companion else []
    gained = listed([*gains, *option.traits, *option.moves])
    form.will(f"{hero.name} takes {option.name} for good{', and gains ' + gained if gained else ''}")
    play = form.done()
    option.taken = True
    play.say(with_rule_text(f"{hero.name} takes {option.name}", play.library.describe(option)))
    if stat:
        setattr(hero, stat, hero.score(stat) + 1)
    if move and option.hope:
        hero.traits.append(HeldTrait(name=option.name, bonuses=[hope_on(move)]))
    if option.brings_gear:
        equip(play.world, hero, option.brings_gear)
    if companion:
        add_bond(play, hero, play.world.add(companion), bond)


def follow_playbook(hero: Hero, library: Library, before: Library | None) -> None:
    """Update the hero's Advancements, and their playbook's name, after the playbook has changed in the library.

    Advancements that the hero has are updated, new ones are added, and removed ones are dropped unless the hero has
    taken them. `before` is the library before the change. If it is None, nothing is added or dropped. If the library no
    longer has the playbook, nothing changes.
    """
    origin = next((one for one in hero.origins if one.source == Playbook.topic), None)
    if origin is None or (playbook := library.find(Playbook, origin.name)) is None:
        return
    old = before and (before.find(Playbook, origin.name) or before.find(Playbook, hero.playbook))
    hero.playbook = playbook.name if old and old.name == hero.playbook else hero.playbook
    had = {fold(one.name): one for one in (old.advancements if old else ())}
    own = {fold(one.name): one for one in hero.options}
    for advancement in playbook.advancements:
        name, new = fold(advancement.name), copy_advancement(advancement, library)
        if option := own.get(name):
            update_copy(option, had.get(name), advancement)
            option.brings_gear = library.find(Gear, option.gear or "") or option.brings_gear
            option.brings_companion = library.find(Companion, option.companion or "") or option.brings_companion
        elif old and name not in had:
            hero.options.append(new)
    dropped = had.keys() - {fold(one.name) for one in playbook.advancements}
    hero.options = [one for one in hero.options if one.taken or fold(one.name) not in dropped]


def level_up(play: Play[Campaign], hero: Hero) -> None:
    """Raise the hero's level by one, log it, and start a separate action that asks them to pick an Advancement."""
    hero.level += 1
    play.say(f"{hero.name} reaches level {hero.level}.")
    play.start("Level Up", [PickAdvancement(hero.id)], same_card=False)


def raise_to(play: Play[Campaign], hero: Hero, level: int) -> None:
    """Raise a replacement hero to `level`, and ask for an Advancement for each level gained, while any are left.

    A hero who is at that level or above is not changed.
    """
    if (gained := level - hero.level) > 0:
        hero.level = level
        play.say(f"{hero.name} comes in at level {level}.")
        if choices := min(gained, sum(not option.taken for option in hero.options)):
            play.start("Level Up", [PickAdvancement(hero.id) for _ in range(choices)], same_card=False)


@action("Add or remove an Advancement", who="gm", rule="Rest and rewards", minor=True)
def write_advancement(form: Form[Campaign]) -> None:
    """Change the list of Advancements that one hero picks from at each new level."""
    hero = form.actor(form.world.living(), none="There is no hero.")
    if struck := form.maybe("strike", "Advancement to remove", hero.options, nothing="None: add a new one"):
        form.done().say(f"{hero.name} no longer has the Advancement {struck.name}.")
        hero.options.remove(struck)
        hero.traits = [one for one in hero.traits if not (struck.hope and one.name == struck.name)]
        return
    new = Advancement(name=form.text("name", "Name"), text=form.sentence("text", "Description", required=False))
    if any(fold(option.name) == fold(new.name) for option in hero.options):
        form.problem("name", f"{hero.name} has an Advancement of that name.")
    new.stat = form.optional("stat", "Stat that gains +1", form.world.stat_names(), "No stat")
    new.hope = form.optional("hope", "Move that gains Hope", MOVES, "No Move")
    new.gear = form.maybe("gear", "Gear gained", [gear.name for gear in form.library.all(Gear)], nothing="No Gear")
    new.companion = form.maybe(
        "companion", "Companion gained", [one.name for one in form.library.all(Companion)], nothing="Nobody"
    )
    form.layout.section("Traits gained", folded=True)
    new.traits = [one.name for one in form.picks("traits", "Traits", form.library.all(Trait), most=30)]
    new = form.library.as_played(new)
    form.done().say(with_rule_text(f"{hero.name} can now take {new.name}", form.library.describe(new)))
    hero.options.append(copy_advancement(new, form.library))


@action(
    "Give a level",
    group="Rewards",
    who="gm",
    rule="Rest and rewards",
    icon="chevrons-up",
    keywords="level up xp experience advancement",
)
def give_level(form: Form[Campaign]) -> None:
    """Raise some heroes by one level, without a vote. Each then picks an Advancement."""
    if not (living := form.world.living()):
        form.refuse("There is no hero.")
    heroes = form.picks("characters", "To", living, least=1, default=only_choice(form, living))
    play = form.done()
    for hero in heroes:
        level_up(play, hero)


@action("Give an Advancement", who="gm", rule="Rest and rewards", icon="chevrons-up")
def give_advancement(form: Form[Campaign]) -> None:
    """Give a hero an Advancement from their list, without raising their level."""
    # The GM can give one that the rules would refuse. The form only warns of it.
    hero = form.actor(form.world.living(), none="There is no hero.")
    left = [one for one in hero.options if not one.taken]
    option = form.pick(
        "advancement",
        "Advancement",
        left,
        note=form.library.describe,
        none="This hero has taken every Advancement on their list.",
    )
    if reason := _why_cannot_take(hero, option):
        form.warn(reason)
    _read_and_take(form, hero, option)
