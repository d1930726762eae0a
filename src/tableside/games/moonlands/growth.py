"""Spending skill points on skills, and power points on Rings, spells, relics and other powers."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.base_form import name_of
from tableside.engine.content import as_entry
from tableside.engine.editing import Changed
from tableside.engine.forms import Form
from tableside.engine.text import counted, told_apart
from tableside.games.moonlands.builders import build_creature, build_relic, build_spell, read_powers, read_skills
from tableside.games.moonlands.challenges import read_any_skill
from tableside.games.moonlands.characters import HeldRelic, KnownSpell, MoonlandsCharacter, Ring
from tableside.games.moonlands.content_types import (
    MOST_FROM_GEAR,
    RANGED,
    Creature,
    Relic,
    Spell,
    Training,
    pyramid_fault,
    rank_in,
    ranks_in_words,
)
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.summoning import why_will_not_serve
from tableside.kit.characters import log_correction
from tableside.kit.form_defaults import heroes_first

# The highest rank that the Storyteller can put on a sheet, whatever the table's cap.
MOST_IN_A_SKILL = 12
Thing = TypeVar("Thing", Creature, Spell, Relic)
Purchase = tuple[str, int, Callable[[], object]]
"""A power that is about to be bought: its name, its cost in points, and a function that adds it to the sheet."""
PurchaseReader = Callable[[Form[Story], MoonlandsCharacter, bool], Purchase]
"""Asks for the details of one kind of power for a magi. Its last argument says whether the power is a gift."""


def acquire(world: Story, magi: MoonlandsCharacter, thing: Creature | Spell | Relic) -> None:
    """Add a copy of a creature's Ring, a spell or a relic to the magi's sheet. A Ring is worn if they have room.

    No points are spent, and nothing is checked or logged.
    """
    id = world.new_id("p")
    if isinstance(thing, Creature):
        has_room = sum(ring.worn for ring in magi.rings) < magi.fingers
        magi.rings.append(as_entry(Ring, thing, id=id, worn=has_room))
    elif isinstance(thing, Spell):
        magi.spells.append(as_entry(KnownSpell, thing, id=id))
    else:
        magi.relics.append(as_entry(HeldRelic, thing, id=id))


def why_cannot_have(form: Form[Story], magi: MoonlandsCharacter, thing: Creature | Spell | Relic) -> str | None:
    """Return the reason that the magi cannot have this creature's Ring, or None. Any spell or relic is allowed.

    A creature is ruled out by a skill above the table's cap, or by a region that keeps to itself.
    """
    if not isinstance(thing, Creature):
        return None
    cap = form.world.house_rules.skill_cap
    return (
        f"{thing.name} has a skill above {cap}."
        if max(thing.skills.values(), default=0) > cap
        else why_will_not_serve(form.library, magi, thing)
    )


def _why_too_costly(magi: MoonlandsCharacter, name: str, cost: int) -> str | None:
    """Return why the magi cannot pay for the power with this name, or None if they can."""
    if cost <= magi.power_points:
        return None
    return f"{name} costs {counted(cost, 'power point')}, and {magi.name} has {magi.power_points or 'none'}."


def _cap_warning(skill: str, *, adds_nothing: bool) -> str:
    """Return the warning that a bonus to `skill` is partly or wholly over the cap on relics and Training."""
    result = f"this adds nothing to {skill}" if adds_nothing else "some of this bonus is wasted"
    return f"Relics and Training together can add at most +{MOST_FROM_GEAR} to {skill}, so {result}."


def _warn_of_overlap(form: Form[Story], magi: MoonlandsCharacter, relic: Relic) -> None:
    """Add a warning for each of the relic's bonuses that this magi would not get in full, because of what they have."""

    def numbers(character: MoonlandsCharacter) -> dict[str, int]:
        weapon = character.weapon(shooting=False) + character.weapon(shooting=True)
        own = {
            "weapon": weapon,
            "armor": character.armor,
            "Energize": form.world.energize_rate(character),
            "range": character.reach,
        }
        lent = {name: character.power(name) for name in relic.powers if name.casefold() != RANGED.casefold()}
        return own | lent | character.totals(form.library.names(("stats",)))

    def gains(character: MoonlandsCharacter) -> Counter[str]:
        bearer = structs.replace(character, relics=[*character.relics, as_entry(HeldRelic, relic)])
        return Counter(numbers(bearer)) - Counter(numbers(character))

    gained = gains(magi)
    for name in gains(MoonlandsCharacter(kind="magi", name="")) - gained:
        form.warn(
            "Ranges do not add up. Only the longest one counts."
            if name == "range"
            else _cap_warning(form.library.called(name), adds_nothing=not gained[name])
        )


def _purchase_reader(kind: type[Thing], build: Callable[[Form[Story], MoonlandsCharacter], Thing]) -> PurchaseReader:
    """Return a function that asks for a Ring, a spell or a relic to buy, from the library or custom-made by `build`.

    That function warns of a spell that is already known or a relic whose bonuses would be capped, and returns a
    `Purchase`.
    """

    def read(form: Form[Story], magi: MoonlandsCharacter, is_gift: bool) -> Purchase:
        world = form.world
        known = form.maybe(
            "which",
            "Which one?",
            form.pickable(form.library.all(kind), "which") if form.seat.gm else form.on_offer(kind, "which"),
            nothing="Build my own",
            note=form.library.describe,
            why_not=lambda one: (
                why_cannot_have(form, magi, one) or (None if is_gift else _why_too_costly(magi, one.name, one.points))
            ),
        )
        thing = known or build(form, magi)
        if reason := why_cannot_have(form, magi, thing):
            form.problem("region", reason)
        if isinstance(thing, Relic):
            _warn_of_overlap(form, magi, thing)
        elif isinstance(thing, Spell) and any(as_entry(Spell, spell) == thing for spell in magi.spells):
            form.warn(f"{magi.name} knows that spell already.")
        return thing.name, thing.points, lambda: acquire(world, magi, thing)

    return read


def _read_training(form: Form[Story], magi: MoonlandsCharacter, is_gift: bool) -> Purchase:
    """Ask for Focused Training's skill and any condition, and return the purchase, for 1 point.

    The form warns if the bonus would exceed the cap on relics and Training. `is_gift` is not used.
    """
    skill = read_any_skill(form, "skill", "Skill")
    training = Training(
        skill=skill,
        narrow=form.text(
            "narrow",
            "Only when",
            required=False,
            help="With a condition, such as “when climbing”, it gives +2. With none, it always gives +1.",
        ),
    )
    room = MOST_FROM_GEAR - structs.replace(magi, origins=[], traits=[]).added(skill)
    if room < (2 if training.narrow else 1):
        form.warn(_cap_warning(form.library.called(skill), adds_nothing=room <= 0))
    return (
        f"Focused Training: {form.library.with_stat_labels(training.name)}",
        1,
        lambda: magi.training.append(training),
    )


def _read_adaptation(form: Form[Story], magi: MoonlandsCharacter, is_gift: bool) -> Purchase:
    """Ask for a region that is new to the magi, and return the purchase of Regional Adaptation to it, for 1 point.

    Nothing is bought yet, and `is_gift` is not used.
    """
    region = form.pick(
        "region", "Region", [one for one in form.library.names(("regions",)) if one not in (magi.region, *magi.adapted)]
    )
    return f"Regional Adaptation: {region}", 1, lambda: magi.adapted.append(region)


def _read_adoption(form: Form[Story], magi: MoonlandsCharacter, is_gift: bool) -> Purchase:
    """Ask for a region that the magi has adapted to, and return the purchase of Regional Adoption, for 1 point.

    Refuses if there is no such region that has not adopted them. Nothing is bought yet, and `is_gift` is not used.
    """
    region = form.pick(
        "region",
        "Region",
        [one for one in magi.adapted if one not in magi.adopted],
        none="Regional Adoption needs Adaptation to that region first.",
    )
    return f"Regional Adoption: {region}", 1, lambda: magi.adopted.append(region)


def _read_extra_fingers(form: Form[Story], magi: MoonlandsCharacter, is_gift: bool) -> Purchase:
    """Return the purchase of Extra Fingers, for 1 point. Refuses if the magi already has them.

    Nothing is asked or bought yet, and `is_gift` is not used.
    """
    if magi.extra_fingers:
        form.refuse(f"{magi.name} has Extra Fingers already.", "power")
    return "Extra Fingers", 1, lambda: setattr(magi, "extra_fingers", True)


POWERS_FOR_SALE: dict[str, PurchaseReader] = {
    "A Ring": _purchase_reader(Creature, build_creature),
    "A spell": _purchase_reader(Spell, build_spell),
    "A relic": _purchase_reader(Relic, build_relic),
    "Energy": lambda form, magi, is_gift: ("+1 Energy", 1, lambda: setattr(magi, "energy", magi.energy + 1)),
    "Energize": lambda form, magi, is_gift: ("+1 Energize", 2, lambda: setattr(magi, "energize", magi.energize + 1)),
    "Focused Training": _read_training,
    "Regional Adaptation": _read_adaptation,
    "Regional Adoption": _read_adoption,
    "Extra Fingers": _read_extra_fingers,
}
POWER_HINTS = {
    "A Ring": "Each Ring summons one Dream Creature, which fights for you.",
    "A spell": "Casting a spell costs Energy.",
    "A relic": "A relic is a magic item. Using it costs no Energy.",
    "Energy": "You spend Energy on magic, and lose it when you are hurt.",
    "Energize": "Energize is the Energy that you recover each turn.",
    "Focused Training": "You get better at one skill.",
    "Regional Adaptation": "You get used to another region. This lets you buy Regional Adoption there.",
    "Regional Adoption": "Another region’s creatures and spells no longer cost you extra Energy.",
    "Extra Fingers": "You can wear ten Rings instead of eight.",
}


@action("Gain a power", group="Growth", rule="Magi", icon="gem", upkeep=True)
def buy_power(form: Form[Story]) -> None:
    """Spend power points on a Ring, a spell, a relic, more Energy or training. You can also design your own."""
    # Buys one of `POWERS_FOR_SALE`. The Storyteller can make it a gift, which costs no points.
    magi = form.actor(
        heroes_first(form.world.magi()),
        why_not=lambda one: None if one.power_points or form.seat.gm else f"{one.name} has no power points to spend.",
    )
    is_gift = form.seat.gm and form.flag("gift", "It is a gift, and costs no points", not magi.power_points)
    kind = form.pick("power", "Kind of power", POWERS_FOR_SALE)
    form.layout.help(POWER_HINTS[kind])
    name, cost, apply = POWERS_FOR_SALE[kind](form, magi, is_gift)
    if is_gift:
        form.cost(f"A gift worth {counted(cost, 'power point')}")
    else:
        form.spend(counted(cost, "power point"), magi, magi.power_points)
        if reason := _why_too_costly(magi, "That", cost):
            form.problem(None, reason)
    play = form.done()
    if not is_gift:
        magi.power_points -= cost
    apply()
    for line in [f"{magi.name} gains {name}.", *form.warnings]:
        play.note(magi, line)


@action("Remove a power", who="gm", rule="Magi", minor=True)
def lose_power(form: Form[Story]) -> None:
    """Remove a Ring, a spell, a relic or training from a magi. To lower Energy or Energize, or to remove Extra Fingers,
    correct the sheet instead.
    """
    # Removes one Ring, spell, relic, Training, Adoption or Adaptation from a magi, and can refund its points.
    magi = form.actor(form.world.magi(), none="There is no magi.")
    shelves: list[list[Any]] = [magi.rings, magi.spells, magi.relics, magi.training, magi.adopted, magi.adapted]
    kinds = ("Ring", "Spell", "Relic", "Training", "Adoption", "Adaptation")
    held = [(kind, shelf, one) for kind, shelf in zip(kinds, shelves, strict=True) for one in shelf]
    labels = told_apart([f"{kind}: {name_of(one)}" for kind, _, one in held])
    owned = {label: (shelf, one) for label, (_, shelf, one) in zip(labels, held, strict=True)}
    label = form.aim("power", "Power to remove", owned, none=f"{magi.name} has no powers to remove.")
    shelf, thing = owned[label]
    refund = getattr(thing, "points", 1) if form.flag("refund", "Give its points back") else 0
    play = form.done()
    shelf.remove(thing)
    magi.power_points += refund
    play.note(magi, f"{magi.name} loses a power ({label}).")


def check_skills(form: Form[Story], skills: dict[str, int], budget: int) -> None:
    """Show what the skills cost, and add a problem to the form if they exceed the budget or break the pyramid rule.

    Call it straight after `read_skills`, because a problem goes on the form's last field.
    """
    spent, last = sum(skills.values()), form.fields[-1].name
    form.cost(f"Skills: {spent} of {counted(budget, 'point')} spent")
    if spent > budget:
        form.problem(last, f"These skills cost {counted(spent, 'point')}, and you have {budget or 'none'}.")
    if fault := pyramid_fault(skills):
        form.problem(last, fault)


@action(
    "Raise skills",
    group="Growth",
    rule="Magi",
    icon="trending-up",
    minor=True,
    keywords="level up xp experience advancement",
)
def raise_skills(form: Form[Story]) -> None:
    """Each +1 costs 1 skill point. To have two skills at +3, you need at least two at +2, and so on down."""
    # Spends unspent skill points. No skill can be lowered or go above the table's cap.
    magi = form.actor(
        form.world.magi(), why_not=lambda one: None if one.skill_points else f"{one.name} has no skill points to spend."
    )
    skills = read_skills(form, magi.skills, form.world.house_rules.skill_cap)
    budget = sum(magi.skills.values()) + magi.skill_points
    check_skills(form, skills, budget)
    for name in [name for name, rank in magi.skills.items() if rank_in(skills, name) < rank][:1]:
        form.problem(None, f"You cannot lower a skill. Put {form.library.called(name)} back to {magi.skills[name]}.")
    play = form.save()
    raised = {name: rank for name, rank in skills.items() if rank > magi.rank(name)}
    if not raised:
        return
    magi.skills, magi.skill_points = skills, budget - sum(skills.values())
    play.note(magi, f"{magi.name} improves: {form.library.with_stat_labels(ranks_in_words(raised))}.")


@action("Set skills and powers", group="Corrections", who="gm", rule="Magi", icon="pencil", minor=True)
def set_skills(form: Form[Story]) -> None:
    """Change any character’s skills and powers. This costs no points, and ignores the usual limits."""
    # Replaces any character's skills and powers, without spending points or checking the pyramid rule.
    character = form.actor(form.world.characters)
    skills, powers = (
        read_skills(form, character.skills, MOST_IN_A_SKILL),
        read_powers(form, character.powers, folded=True),
    )
    play = form.save()
    character.skills, character.powers = skills, powers
    ranks = form.library.with_stat_labels(ranks_in_words(skills | powers))
    log_correction(play, character, [Changed(f"Skills and powers: {ranks or 'none'}")])
