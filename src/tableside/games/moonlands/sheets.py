"""The character sheets of magi, creatures and foes, as the page shows them."""

from msgspec import structs

from tableside.engine.play import SeatContext
from tableside.engine.sheets import Counter, Element, Listing, Offer, Row, Sheet, Stat, Text, Track, offer
from tableside.engine.text import counted, signed, those_that_hold
from tableside.games.moonlands.aspects import why_not_theirs_to_write
from tableside.games.moonlands.beings import SEVERITIES, STATUSES, Aspect, Being
from tableside.games.moonlands.challenges import skill_totals
from tableside.games.moonlands.content_types import ranks_in_words
from tableside.games.moonlands.defending import orders_in_words
from tableside.games.moonlands.ladder import word
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import is_free
from tableside.kit.homebrew.sheets import homebrew_parts, with_conditions


def _own_magi(context: SeatContext[Story]) -> Being | None:
    return next((hero for hero in context.world.players_magi() if hero.seat == context.seat.id), None)


def aspect_row(context: SeatContext[Story], aspect: Aspect, on: Being | None = None) -> Row:
    """Return the Aspect's row, showing whether this seat can tag it for free. `on` is the character who has it."""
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
        tags=those_that_hold({aspect.kind: aspect.kind not in ("", "Past", "Nature"), "free tag": free}),
        offers=offers,
    )


def _conditions(world: Story, being: Being) -> list[str]:
    """Return the short labels for the character's current state, such as "shielded" or "taken out"."""
    if not being.is_active:
        is_undreamed = (being.kind, being.status) == ("creature", "out")
        return ["undreamed" if is_undreamed else STATUSES[being.status].lower()]
    return those_that_hold(
        {
            "Blocks": being.magi and being.blocks,
            "behind a Block": world.blockers(being) and not being.exposed,
            "full defence": any(ward.defence for ward in being.wards),
            "shielded": any(ward.armor for ward in being.wards),
            "part way over a barrier": being.crossing,
            "still in the last scene": being.behind,
        }
    )


def _powers(context: SeatContext[Story], magi: Being) -> list[Element]:
    """Return the sheet's lists of Rings, spells, relics and other powers."""
    world, describe = context.world, context.library.describe
    id, summoned = magi.id, [creature.ring for creature in world.creatures_of(magi)]
    rings = []
    for ring in magi.rings:
        tags = those_that_hold({"summoned": ring.id in summoned, "next turn": ring.resting, "not worn": not ring.worn})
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
    others = [f"Training: {context.library.relabelled(one.name)}" for one in magi.training] + (
        ["Extra Fingers"] if magi.extra_fingers else []
    )
    others += [f"{'Adopted by' if region in magi.adopted else 'Adapted to'} {region}" for region in magi.adapted]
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


def _unspent(magi: Being) -> Listing:
    """Return the sheet's list of unspent skill points and power points, with buttons to spend them."""
    pools = [(magi.skill_points, "skill point", "raise_skills"), (magi.power_points, "power point", "buy_power")]
    return Listing(
        "To spend",
        [
            Row(counted(points, name), offers=[offer("Spend", action, character=magi.id)])
            for points, name, action in pools
            if points
        ],
    )


def _opponent_ids(context: SeatContext[Story]) -> set[str]:
    """Return the ids of the opponents of the character whom this seat would act with now."""
    world = context.world
    mine = next((one for one in world.fight.up() or world.in_play() if context.speaks_for(one)), None)
    return {one.id for one in world.foes_of(mine)} if mine else set()


def _offers(context: SeatContext[Story], being: Being) -> list[Offer]:
    """Return the buttons beside a character in the list: Attack for an opponent, or one that brings them back."""
    if being.status == "left":
        return [offer("Bring into the scene", "correct", character=being.id, status="active")]
    return [offer("Attack", "attack", target=being.id)] if being.id in context.once(_opponent_ids) else []


def summary(context: SeatContext[Story], character: Being) -> Sheet:
    """Return the short sheet that the list of characters shows for a magi, a creature or a foe."""
    world, being = context.world, character
    kinds = {"magi": f"A magi of {being.region}", "creature": "A wild Dream Creature", "foe": ""}
    capacity = world.capacity(being)
    brief: list[Element] = [Track("Stress", being.stress, capacity)]
    fate = [Counter("Fate", being.fate)] if being.hero else []
    energy = Track("Energy", capacity - being.stress, capacity, is_reserve=True)
    shown = Sheet(
        group="The magi" if world.is_party(being) else "Elsewhere" if being.status == "left" else "Foes",
        subtitle=f"{world.leader(being).name}’s Dream Creature" if being.magi else kinds[being.kind],
        tags=_conditions(world, being),
        brief=[*brief, *fate] if being.is_active else [],
        vitals=[energy, *fate] if being.is_active else [],
        absent={"left": "Elsewhere", "gone": STATUSES["gone"]}.get(being.status, ""),
        offers=_offers(context, being),
        follows=being.magi or "",
    )
    return with_conditions(context, being, shown)


def sheet(context: SeatContext[Story], character: Being) -> Sheet:
    """Return the full sheet of a magi, a creature or a foe."""
    world, being, id = context.world, character, character.id
    is_magi = being.kind == "magi"
    numbers = {"Energize": world.energize_rate(being), "Weapon": being.weapon(shooting=False), "Armor": being.armor}
    if being.reach:
        numbers |= {"Range": being.reach, "Weapon at range": being.weapon(shooting=True)}
    counters: list[Element] = [Counter("Fate", being.fate), Counter("Refresh", being.refresh)] if being.hero else []
    counters += [Counter(label, value) for label, value in numbers.items() if value]
    writing = (
        [offer("Write one", "write_aspect", magi=id)]
        if being.hero and not why_not_theirs_to_write(context.seat, world, being)
        else []
    )
    free_slots = (
        f"Consequences left: {', '.join(slot.title() for slot in being.free_slots()) or 'none'}" if is_magi else ""
    )
    skills: list[Element] = [
        Stat(
            world.stat_label(name),
            signed(total),
            word(total),
            offers=[offer("Challenge", "challenge", character=id, skill=name)] if being.is_active else [],
        )
        for name, total in skill_totals(context.library, being).items()
        if total or being.rank(name)
    ]
    parts: list[Element] = [
        Track("Stress", being.stress, world.capacity(being), free_slots),
        Counter("Energy", world.energy_left(being)),
        *counters,
        _unspent(being),
    ]
    parts += [
        Listing("Aspects", [aspect_row(context, aspect, being) for aspect in being.aspects], offers=writing),
        *skills,
    ]
    parts += [Text("Powers", ranks_in_words(being.powers))] if being.powers else []
    parts += [*homebrew_parts(context, being), *_powers(context, being)]
    more = [offer("Skills and powers", "set_skills", character=id), offer("Add an Aspect", "add_aspect", on=id)]
    if being.magi:
        more = [
            offer("Dismiss", "dismiss", character=id),
            offer("Block or stand aside", "set_block", character=id),
            *more,
        ]
    else:
        parts.append(
            Text("Standing orders", orders_in_words(world, being), offers=[offer("Change", "orders", character=id)])
        )
    if is_magi and context.seat.gm:
        more += [
            offer("Give a power", "buy_power", character=id),
            offer("Take a power away", "lose_power", character=id),
        ]
        more += [offer("Allow an attack past the Block", "expose", magi=id)] if world.blockers(being) else []
    more += [offer("Leave the story", "retire", character=id)] if being.hero and being.status != "gone" else []
    return structs.replace(summary(context, being), parts=parts, more=more)
