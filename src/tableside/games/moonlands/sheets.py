"""The character sheets of magi, creatures and foes, as the page shows them."""

from msgspec import structs

from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Counter, Element, Listing, Offer, Row, Sheet, Stat, Text, Track, offer
from tableside.engine.text import counted, listed, signed, true_keys
from tableside.games.moonlands.aspects import why_cannot_write_aspect
from tableside.games.moonlands.challenges import skill_totals
from tableside.games.moonlands.characters import SEVERITIES, STATUSES, Aspect, MoonlandsCharacter
from tableside.games.moonlands.content_types import ranks_in_words
from tableside.games.moonlands.defending import orders_in_words
from tableside.games.moonlands.ladder import word
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import is_free
from tableside.kit.homebrew.sheets import homebrew_parts, with_conditions

_HINTS = {
    "Refresh": "The Fate that you start each adventure with.",
    "Energize": "The Energy that comes back each turn.",
}
_ABOUT_ASPECTS = (
    "Tag an Aspect to add 2 to a roll. That costs 1 Fate, unless it has a free tag. "
    "A Compel offers you 1 Fate to let an Aspect cause you trouble."
)


def _own_magi(context: SeatContext[Story]) -> MoonlandsCharacter | None:
    """Return the first magi whom this seat owns, in any scene, and who has not left the story, or None."""
    return next((hero for hero in context.world.players_magi() if hero.seat == context.seat.id), None)


def aspect_row(context: SeatContext[Story], aspect: Aspect, on: MoonlandsCharacter | None = None) -> Row:
    """Return the Aspect's row, with its kind, whether this seat's tag is free, and any buttons that it may press.

    `on` is the character who has it, or None for an Aspect on the scene or a Zone.
    """
    world = context.world
    reader = context.once(_own_magi)
    free = is_free(world, aspect.id, reader) if reader else not world.tagged.get(aspect.id)
    offers = (
        [offer("Compel", "compel", target=on.id, aspect=aspect.id)] if on and on.is_active and not on.is_hidden else []
    )
    if context.seat.gm or (on and world.plays(context.seat, on) and aspect.kind.lower() in SEVERITIES):
        offers.append(offer("Change", "reword", aspect=aspect.id))
    return Row(
        aspect.name,
        tags=true_keys({aspect.kind: aspect.kind not in ("", "Past", "Nature"), "free tag": free}),
        offers=offers,
    )


def _conditions(world: Story, character: MoonlandsCharacter) -> list[str]:
    """Return the short labels for the character's current state, such as "shielded" or "taken out"."""
    if not character.is_active:
        is_undreamed = (character.kind, character.status) == ("creature", "out")
        return ["undreamed" if is_undreamed else STATUSES[character.status].lower()]
    return true_keys(
        {
            "Blocking": character.magi and character.blocks,
            "behind a Block": world.blockers(character) and not character.exposed,
            "full defence": any(ward.defence for ward in character.wards),
            "shielded": any(ward.armor for ward in character.wards),
            "part way over a barrier": character.crossing,
            "finishing the last scene": character.behind,
        }
    )


def _powers(context: SeatContext[Story], magi: MoonlandsCharacter) -> list[Element]:
    """Return the sheet's lists of Rings, spells, relics and other powers."""
    world, describe = context.world, context.library.describe
    id, summoned = magi.id, [creature.ring for creature in world.creatures_of(magi)]
    rings = []
    for ring in magi.rings:
        tags = true_keys({"summoned": ring.id in summoned, "ready next turn": ring.resting, "not worn": not ring.worn})
        rings.append(
            Row(
                ring.name,
                describe(ring),
                tags,
                offers=[] if tags else [offer("Summon", "summon", character=id, ring=ring.id)],
            )
        )
    spells = [
        Row(spell.name, describe(spell), offers=[offer("Cast", "cast", character=id, spell=spell.id)])
        for spell in magi.spells
    ]
    relics = [
        Row(
            relic.name,
            describe(relic),
            ["disabled"] if relic.disabled else [],
            relic.disabled,
            offers=[
                offer("Drop or give", "move_relic", character=id, relic=relic.id),
                offer("Restore" if relic.disabled else "Disable", "disable_relic", character=id, relic=relic.id),
            ],
        )
        for relic in magi.relics
    ]
    others = [f"Training: {context.library.with_stat_labels(one.name)}" for one in magi.training] + (
        ["Extra Fingers"] if magi.extra_fingers else []
    )
    regions = dict.fromkeys([*magi.adapted, *magi.adopted])
    others += [f"{'Adopted by' if region in magi.adopted else 'Adapted to'} {region}" for region in regions]
    wearing = (
        [offer("Choose", "wear_rings", character=id)]
        if len(rings) > magi.fingers or not all(ring.worn for ring in magi.rings)
        else []
    )
    return [
        Listing("Rings", rings, offers=wearing),
        Listing("Spells", spells),
        Listing("Relics", relics),
        Listing("Other powers", [Row(one) for one in others]),
    ]


def unspent_points(magi: MoonlandsCharacter) -> list[tuple[str, str]]:
    """Return each kind of point that the magi has left, such as "2 skill points", with the action that spends it."""
    pools = [(magi.skill_points, "skill point", "raise_skills"), (magi.power_points, "power point", "buy_power")]
    return [(counted(points, name), action) for points, name, action in pools if points]


def _unspent(magi: MoonlandsCharacter) -> Listing:
    """Return the sheet's list of unspent skill points and power points, with buttons to spend them."""
    rows = [Row(points, offers=[offer("Spend", action, character=magi.id)]) for points, action in unspent_points(magi)]
    return Listing("Points to spend", rows)


def _skill_note(character: MoonlandsCharacter, skill: str, total: int) -> str:
    """Return the ladder's word for a skill's total, followed by any bonus, as in "Fantastic, with +2 from a relic"."""
    bare = structs.replace(character, relics=[]).total(skill) if character.relics else total
    parts = {"a relic": total - bare, "training or traits": bare - character.rank(skill)}
    bonuses = listed(f"{signed(value)} from {source}" for source, value in parts.items() if value)
    return f"{word(total)}, with {bonuses}" if bonuses else word(total)


def _consequences(magi: MoonlandsCharacter) -> Text:
    """Return the part of a sheet that says which consequences the magi can still take."""
    free = ", ".join(slot.title() for slot in magi.free_slots()) or "none"
    return Text("Consequences", f"You can take a lasting injury instead of losing Energy. Still available: {free}.")


def _opponent_ids(context: SeatContext[Story]) -> set[str]:
    """Return the ids of the opponents of the character whom this seat would act with now."""
    world = context.world
    mine = next((one for one in world.fight.up() or world.in_play() if context.speaks_for(one)), None)
    return {one.id for one in world.foes_of(mine)} if mine else set()


def _offers(context: SeatContext[Story], character: MoonlandsCharacter) -> list[Offer]:
    """Return the buttons beside a character in the list: Attack for an opponent, or one that brings them back."""
    if character.status == "left":
        return [offer("Bring into the scene", "correct", character=character.id, status="active")]
    return [offer("Attack", "attack", target=character.id)] if character.id in context.once(_opponent_ids) else []


def summary(context: SeatContext[Story], character: MoonlandsCharacter) -> Sheet:
    """Return the short sheet that the list of characters shows for a magi, a creature or a foe."""
    world = context.world
    kinds = {"magi": f"A magi of {character.region}", "creature": "A wild Dream Creature", "foe": ""}
    capacity = world.capacity(character)
    fate = [Counter("Fate", character.fate)] if character.hero else []
    energy = Track("Energy", capacity - character.stress, capacity, is_reserve=True)
    shown = Sheet(
        group="The magi" if world.is_party(character) else "Elsewhere" if character.status == "left" else "Foes",
        subtitle=f"{world.leader(character).name}’s Dream Creature" if character.magi else kinds[character.kind],
        tags=_conditions(world, character),
        brief=[energy, *fate] if character.is_active else [],
        vitals=[energy, *fate] if character.is_active else [],
        absent={"left": "Elsewhere", "gone": STATUSES["gone"]}.get(character.status, ""),
        offers=_offers(context, character),
        follows=character.magi or "",
    )
    return with_conditions(context, character, shown)


def sheet(context: SeatContext[Story], character: MoonlandsCharacter) -> Sheet:
    """Return the full sheet of a magi, a creature or a foe."""
    world, id = context.world, character.id
    is_magi = character.kind == "magi"
    numbers = {
        "Energize": world.energize_rate(character),
        "Weapon": character.weapon(shooting=False),
        "Armor": character.armor,
    }
    if character.reach:
        numbers |= {"Range": character.reach, "Ranged weapon": character.weapon(shooting=True)}
    if character.hero:
        numbers = {"Refresh": character.refresh} | numbers
    counters = [Counter("Fate", character.fate)] if character.hero else []
    counters += [Counter(label, value, note=_HINTS.get(label, "")) for label, value in numbers.items() if value]
    writing = (
        [offer("Add an Aspect from the past", "write_aspect", magi=id)]
        if character.hero and not why_cannot_write_aspect(context.seat, world, character)
        else []
    )
    note = "Magic and stress from hits use up Energy." if is_magi else "Stress from hits uses up Energy."
    skills: list[Element] = [
        Stat(
            world.stat_label(name),
            signed(total),
            _skill_note(character, name, total),
            offers=[offer("Challenge", "challenge", character=id, skill=name)] if character.is_active else [],
        )
        for name, total in skill_totals(context.library, character).items()
        if total or character.rank(name)
    ]
    parts: list[Element] = [
        Track("Energy", world.energy_left(character), world.capacity(character), note, is_reserve=True),
        *counters,
        _unspent(character),
    ]
    parts.append(Listing("Aspects", [aspect_row(context, one, character) for one in character.aspects], offers=writing))
    parts += [Text("", _ABOUT_ASPECTS)] if character.hero else []
    parts += [*skills, _consequences(character)] if is_magi else skills
    parts += [Text("Powers", ranks_in_words(character.powers))] if character.powers else []
    parts += [*homebrew_parts(context, character), *_powers(context, character)]
    more = [offer("Skills and powers", "set_skills", character=id), offer("Add an Aspect", "add_aspect", on=id)]
    if character.magi:
        more = [
            offer("Dismiss", "dismiss", character=id),
            offer("Block or stand aside", "set_block", character=id),
            *more,
        ]
    else:
        parts.append(
            Text("When attacked", orders_in_words(world, character), offers=[offer("Change", "orders", character=id)])
        )
    if is_magi and context.seat.gm:
        more += [
            offer("Gain a power", "buy_power", character=id),
            offer("Remove a power", "lose_power", character=id),
        ]
        more += [offer("Allow an attack past the Block", "expose", magi=id)] if world.blockers(character) else []
    more += [offer("Leave the story", "retire", character=id)] if character.hero and character.status != "gone" else []
    return structs.replace(summary(context, character), parts=parts, more=more)
