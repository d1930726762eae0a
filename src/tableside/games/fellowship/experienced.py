"""The steps of the character builder in which the GM copies in an experienced hero.

Stats, Gear and Companions are entered as they now stand, so an Advancement does not add them a second time.
"""

from typing import NamedTuple

from msgspec import structs

from tableside.engine import limits
from tableside.engine.cast import add_hero
from tableside.engine.forms import Form
from tableside.engine.text import counted, fold, listed, tidy_line, whole_numbers
from tableside.games.fellowship.bonds import outsider_from
from tableside.games.fellowship.characters import AnyCharacter, Bond, HeldAdvancement, Hero, Outsider
from tableside.games.fellowship.content_types import HOPE, MAX_STAT, MOVES, Companion, Gear, hope_on
from tableside.games.fellowship.gear import equip
from tableside.games.fellowship.state import MAX_BONDS, Campaign
from tableside.kit.experienced import each_named, read_made_up, read_traits_and_counters
from tableside.kit.homebrew.held_traits import HeldTrait


class _NewBonds(NamedTuple):
    holder: Hero
    other: AnyCharacter
    texts: list[str]


def finish_experienced(form: Form[Campaign], hero: Hero, starting_gear: list[Gear], seat: str | None) -> None:
    """Ask for the rest of an experienced hero's sheet. Then finish the form, and add them with their Companions.

    The hero must already have their playbook's rules. `starting_gear` is only ticked by default. Other heroes also gain
    any Bonds with the newcomer that the GM writes.
    """
    taken = _read_advancements(form, hero)
    _read_stats(form, hero, taken)
    gear = _read_gear(form, [*starting_gear, *(one.brings_gear for one in taken if one.brings_gear)])
    with_companions = _read_companions(form, hero, [one.brings_companion for one in taken if one.brings_companion])
    with_others = _read_bonds_with_others(form, hero)
    read_traits_and_counters(form, hero)
    form.button = "Join the fellowship"
    play = form.done()
    world = play.world
    for one in gear:
        equip(world, hero, one)
    add_hero(play, hero, seat)
    companions = [world.add(bonds.other) for bonds in with_companions]
    for holder, other, texts in [*with_companions, *with_others]:
        holder.bonds += [Bond(world.new_id("b"), other.id, text) for text in texts]
    if companions:
        play.say(f"Coming with {hero.name}: {listed(one.name for one in companions)}.")


def _read_advancements(form: Form[Campaign], hero: Hero) -> list[HeldAdvancement]:
    """Ask for the hero's level and Advancements, put them on the sheet, and return those ticked in the playbook's list.

    Made-up ones are added but not returned. Any Hope is granted here, but stats, Gear and Companions are not. This
    changes `hero` even in a preview, so they must not be in the world yet.
    """
    form.layout.page("Level")
    hero.level = form.number("level", "Level", 1, least=1)
    taken = form.picks("advancements", "Advancements that they have taken", hero.options, note=form.library.describe)
    for number, option in enumerate((one for one in taken if one.hope), 1):
        move = form.choose(f"hope_{number}", f"{option.name}: the Move that has {HOPE}", MOVES)
        hero.traits.append(HeldTrait(name=option.name, bonuses=[hope_on(move)]))
    own = read_made_up(form, "own_advancements", "Advancements that are not in this list", HeldAdvancement)
    if known := [one.name for one in own if any(fold(one.name) == fold(option.name) for option in hero.options)]:
        form.problem("own_advancements", f"{known[0]} is in the list above. Tick it there instead.")
    hero.options += own
    for option in [*taken, *own]:
        option.taken = True
    if (count := len(taken) + len(own)) != hero.level - 1:
        usual = counted(hero.level - 1, "Advancement")
        form.note(f"A hero of level {hero.level} usually has {usual}, and this one has {count or 'none'}.")
    return taken


def _read_stats(form: Form[Campaign], hero: Hero, taken: list[HeldAdvancement]) -> None:
    """Ask for the hero's four stats, and put them on the sheet. The `taken` Advancements only raise the defaults.

    This changes `hero` even in a preview, so they must not be in the world yet.
    """
    form.layout.page("Stats")
    form.layout.section("Enter each stat as it is now, including anything that Advancements have added.")
    starting = whole_numbers(form.world.house_rules.stat_array) or ()
    for (stat, label), start in zip(form.world.stat_names().items(), starting, strict=True):
        raising = [one.name for one in taken if one.stat == stat]
        default, help = min(MAX_STAT, start + len(raising)), f"Raised by {listed(raising)}." if raising else ""
        setattr(hero, stat, form.number(stat, label, default, least=-9, most=MAX_STAT, help=help))


def _read_gear(form: Form[Campaign], usual: list[Gear]) -> list[Gear]:
    """Ask for all of the hero's Gear, and return it. The `usual` Gear starts ticked, and is listed first."""
    form.layout.page("Gear")
    shelf = {fold(one.name): one for one in [*usual, *form.pickable(form.library.all(Gear), "gear")]}
    default = {fold(one.name): one for one in usual}.values()
    gear = form.picks("gear", "Gear", shelf.values(), default=default, note=lambda one: ", ".join(one.tags))
    return [*gear, *read_made_up(form, "own_gear", "Gear that is not in this list", Gear)]


def _read_companions(form: Form[Campaign], hero: Hero, usual: list[Companion]) -> list[_NewBonds]:
    """Ask for the Companions who come with the hero, and return the hero's Bonds with each. `usual` is the default.

    The caller adds the Companions and the Bonds, which have no ids yet.
    """
    form.layout.page("Companions")
    kinds, found = form.pickable(form.library.all(Companion), "companions"), []
    default = list(dict.fromkeys(one.name for one in usual))
    for prefix, name in each_named(form, "companions", "Companions who come with them", default):
        likely = next((one for one in kinds if fold(one.name) == fold(name)), None)
        kind = form.maybe(f"{prefix}kind", "Who are they?", kinds, nothing="I will make them up", default=likely)
        if kind is None:
            stats = form.names(f"{prefix}stats", "Abilities (their stats), such as Keen nose", least=1, most=4)
            kind = Companion(name=name, stats=stats)
        companion = structs.replace(outsider_from(kind), name=name, is_companion=True)
        texts = _read_bonds(form, f"{prefix}bonds", "Bonds with them", f"{name} follows me")
        found.append(_NewBonds(hero, companion, texts))
    return found


def _read_bonds_with_others(form: Form[Campaign], hero: Hero) -> list[_NewBonds]:
    """Ask for the hero's Bonds with every living hero and each Companion here, and for those heroes' Bonds in return.

    They are returned for the caller to add. A pair with no Bonds has an empty `texts`.
    """
    form.layout.page("Bonds")
    world, name, found = form.world, hero.name or "This hero", []
    for other in world.fellowship():
        form.layout.section(other.name)
        for field, holder, partner, label in (
            (f"bonds_with_{other.id}", hero, other, f"{name}’s Bonds with {other.name}"),
            (f"bonds_from_{other.id}", other, hero, f"{other.name}’s Bonds with {name}"),
        ):
            found.append(_NewBonds(holder, partner, _read_bonds(form, field, label)))
    form.layout.section("Other heroes’ Companions", folded=True)
    for one in world.unhidden():
        if isinstance(one, Outsider) and one.is_companion:
            texts = _read_bonds(form, f"bonds_with_{one.id}", f"{name}’s Bonds with {one.name}")
            found.append(_NewBonds(hero, one, texts))
    return found


def _read_bonds(form: Form[Campaign], field: str, label: str, default: str = "") -> list[str]:
    """Ask for up to three Bonds with one character, and return their texts. With a `default`, one is required."""
    typed = form.prose(field, label, default, required=bool(default), help="Write up to three, one on each line.")
    texts = [tidy_line(line) for line in typed.splitlines() if line.strip()]
    if len(texts) > MAX_BONDS:
        form.problem(field, f"{label}: write at most {MAX_BONDS}, not {len(texts)}.")
    if any(len(text) > limits.SENTENCE for text in texts):
        form.problem(field, f"{label}: each can be at most {limits.SENTENCE} characters long.")
    return texts
