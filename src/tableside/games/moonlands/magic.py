"""Summoning Dream Creatures, and casting spells."""

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod
from tableside.engine.steps import Steps
from tableside.engine.text import sentence
from tableside.engine.world import by_id
from tableside.games.moonlands.conflict import can_hit, plan_opposed, plan_unopposed, read_placing, read_victim
from tableside.games.moonlands.content_types import EFFECTS, Creature
from tableside.games.moonlands.defending import AGAINST_THE_REST
from tableside.games.moonlands.energy import absorbed, add_stress, overflow, read_consequences, undream
from tableside.games.moonlands.outcomes import Hit, Pushed, Summoned
from tableside.games.moonlands.state import Being, Border, KnownSpell, Ring, Story, Ward
from tableside.games.moonlands.turns import Turn, act_alone, read_actor, warn_of_no_way_back
from tableside.games.moonlands.zones import distance, routes, travel, why_no_way
from tableside.kit.endings import why_behind


def why_not_theirs(magi: Being, creature: Creature) -> str | None:
    """Why a creature would not serve a magi of this region, or None."""
    if (magi.region == "Core") != (creature.region == "Core"):
        return "Core creatures serve only Core magi, who have no others."
    return None


def _why_not_summoned(world: Story, magi: Being, ring: Ring) -> str | None:
    if any(creature.ring == ring.id for creature in world.creatures_of(magi)):
        return f"{ring.name} is here already: one creature a Ring."
    if ring.resting:
        return f"{ring.name} was undreamed, and can be summoned again from {magi.name}’s next turn."
    return why_not_theirs(magi, ring) if ring.worn else f"The Ring of {ring.name} is not being worn."


def _too_dear(world: Story, magi: Being, cost: int) -> str | None:
    left = world.energy_left(magi)
    return f"That costs {cost} Energy, and {magi.name} has {left or 'none'}." if overflow(world, magi, cost) else None


def can_summon(world: Story, magi: Being) -> bool:
    """Whether a magi could summon from any of their Rings now."""
    return any(not _why_not_summoned(world, magi, ring) for ring in magi.rings)


def why_not_cast(world: Story, magi: Being, spell: KnownSpell) -> str | None:
    """Why a magi cannot pay for a spell, or None."""
    return _too_dear(world, magi, magi.casting_cost(spell))


def read_summoning(turn: Turn) -> None:
    """Ask which creature is summoned, and how it is paid for, and plan it."""
    form, world, magi, prefix = turn.form, turn.world, turn.actor, turn.prefix
    ring = form.pick(
        f"{prefix}ring",
        "Creature",
        magi.rings,
        note=lambda ring: f"Energy {ring.energy}",
        why_not=lambda ring: _why_not_summoned(world, magi, ring),
        none="" if magi.rings else f"{magi.name} has no Ring.",
    )
    cost = magi.summoning_cost(ring)
    form.section("Pay with a consequence", folded=not overflow(world, magi, cost))
    taken = read_consequences(form, magi, prefix, "In place of Energy", [], "If the summoning succeeds, ")
    form.section()
    if reason := _too_dear(world, magi, max(0, cost - absorbed(taken))):
        form.problem(f"{prefix}consequences", f"{reason} Take a consequence in its place, or wait.", "Energy")
    if taken and absorbed(taken) > cost:
        form.warn(f"That absorbs {absorbed(taken)}, and the summoning costs only {cost}.")
    if cost > absorbed(taken):
        form.spend(f"{cost - absorbed(taken)} Energy", magi, world.energy_left(magi), when="if it succeeds")
    effort = turn.effort("Rapport", f"{magi.name} summons {ring.name}")
    plan_unopposed(turn, effort, ring.energy, Summoned(magi.id, ring.id, taken, world.round))


def _harm(turn: Turn, spell: KnownSpell) -> None:
    target = read_victim(turn, spell.range, blockable=turn.world.house_rules.block_stops_spells)
    effort = turn.effort("Discipline", f"{spell.name}, at {target.name}", target)
    plan_opposed(turn, effort, target, AGAINST_THE_REST, Hit(turn.actor.name, target.id, spell.points, target.armor))


def _read_subject(turn: Turn, spell: KnownSpell, beings: list[Being], likely: list[Being]) -> Being:
    def why_not(being: Being) -> str | None:
        return why_behind(turn.world, being) or turn.why_too_far(being, spell.range)

    none = "" if beings else "There is nobody else here."
    return turn.form.aim(f"{turn.prefix}target", "On", beings, likely, why_not=why_not, none=none)


def _allies(turn: Turn) -> list[Being]:
    foes = turn.world.foes_of(turn.actor)
    return [one for one in turn.world.friends_of(turn.actor) if one not in foes]


def _restore(turn: Turn, spell: KnownSpell) -> None:
    target = _read_subject(turn, spell, turn.others()[::-1], sorted(_allies(turn), key=lambda one: -one.stress))
    if not target.stress and turn.form.knows_numbers(target):
        turn.form.warn(f"{target.name} has no stress to restore.")

    def deed(play: Play[Story]) -> Steps:
        target.stress = max(0, target.stress - spell.points)
        play.note(target, f"{target.name} is restored: {play.world.energy_in_words(target)}.")
        return []

    turn.plan(deed)


def _shield(turn: Turn, spell: KnownSpell) -> None:
    target = _read_subject(turn, spell, [turn.actor, *turn.others()[::-1]], [turn.actor])

    def deed(play: Play[Story]) -> Steps:
        # A second casting renews the first.
        target.wards = [ward for ward in target.wards if not (ward.maker == turn.actor.id and ward.armor)]
        target.wards.append(Ward(turn.actor.id, play.world.round, armor=spell.points))
        play.say(f"{target.name} has {spell.points} more armor until {turn.actor.name}’s next turn.")
        return []

    turn.plan(deed)


def _aspect(turn: Turn, spell: KnownSpell) -> None:
    read_placing(turn, "Discipline", spell.range, [Mod(spell.points, spell.name)])


def _move(turn: Turn, spell: KnownSpell) -> None:
    world = turn.world
    target = _read_subject(turn, spell, [*turn.others(), turn.actor], world.foes_of(turn.actor))
    ways = routes(world, target, target.zone)
    zone = turn.form.pick(
        f"{turn.prefix}zone",
        "Toward",
        world.zones,
        why_not=lambda zone: why_no_way(world, target, target.zone, zone, ways),
        none="There is nowhere to move them.",
    )
    journey = travel(world, target.zone, ways[zone.id], spell.points)
    push = Pushed(target.id, zone.id, spell.points, journey.news)
    warn_of_no_way_back(turn.form, target, target.zone, journey)
    if target.side == turn.actor.side:
        push.succeeded = True
        turn.plan(lambda play: [push])
    else:
        plan_opposed(
            turn, turn.effort("Discipline", f"{spell.name}, at {target.name}", target), target, AGAINST_THE_REST, push
        )


def border_name(world: Story, border: Border) -> str:
    """A border by the names of its two Zones."""
    return " to ".join(by_id(world.zones, zone).name for zone in border.zones)


def _barrier(turn: Turn, spell: KnownSpell) -> None:
    world = turn.world
    near = [one for one in world.borders if min(distance(world, turn.zone, zone) for zone in one.zones) <= spell.range]
    border = turn.form.pick(
        f"{turn.prefix}border",
        "Across",
        near,
        called=lambda one: border_name(world, one),
        none="No border is in range.",
    )
    if border.barrier >= spell.points:
        turn.form.warn(f"A barrier of {border.barrier} stands there already, so this adds nothing.")

    def deed(play: Play[Story]) -> Steps:
        border.barrier = max(border.barrier, spell.points)
        play.say(f"A barrier of {border.barrier} stands on the way from {border_name(world, border)}.")
        return []

    turn.plan(deed)


def _words(turn: Turn, spell: KnownSpell) -> None:
    what = turn.form.sentence(f"{turn.prefix}effect", "What it does", spell.text)

    def deed(play: Play[Story]) -> Steps:
        play.say(sentence(what))
        return []

    turn.plan(deed)


_EFFECTS = {
    "harm": _harm,
    "restore": _restore,
    "shield": _shield,
    "aspect": _aspect,
    "move": _move,
    "barrier": _barrier,
    "words": _words,
}


def castable(turn: Turn) -> list[KnownSpell]:
    """The spells that someone can pay for. One that harms must also have a foe in reach."""
    return [
        spell
        for spell in turn.actor.spells
        if not why_not_cast(turn.world, turn.actor, spell) and (spell.effect != "harm" or can_hit(turn, spell.range))
    ]


def read_casting(turn: Turn) -> None:
    """Ask which spell is cast, and at what, and plan it."""
    world, magi = turn.world, turn.actor

    spell = turn.form.pick(
        f"{turn.prefix}spell",
        "Spell",
        magi.spells,
        default=next((one for one in castable(turn) if one.effect == "harm"), None) if turn.prefix else None,
        note=lambda spell: f"{EFFECTS[spell.effect]}, {magi.casting_cost(spell)} Energy",
        why_not=lambda spell: why_not_cast(world, magi, spell),
        none="" if magi.spells else f"{magi.name} knows no spell.",
    )
    turn.form.spend(f"{magi.casting_cost(spell)} Energy", magi, world.energy_left(magi))

    def pay(play: Play[Story]) -> Steps:
        play.pay(f"{magi.name} casts {spell.name}.")
        add_stress(play, magi, magi.casting_cost(spell), is_paid=True)
        return []

    turn.plan(pay)
    _EFFECTS[spell.effect](turn, spell)


@action("Summon", group="Magic", rule="Dream Creatures", icon="paw-print")
def summon(form: Form[Story]) -> Steps:
    """Rapport against the creature's Energy. If it comes, you take that much stress."""
    return act_alone(form, read_actor(form, lambda being: being.rings, "You have no Ring."), read_summoning)


@action("Cast a spell", group="Magic", rule="Spells and relics", icon="sparkles")
def cast(form: Form[Story]) -> Steps:
    """It costs its points in Energy, even if it misses."""
    return act_alone(form, read_actor(form, lambda being: being.spells, "You know no spell."), read_casting)


@action("Dismiss a creature", group="Magic", rule="Dream Creatures", icon="cloud")
def dismiss(form: Form[Story]) -> None:
    """It costs nothing."""
    creature = form.actor([one for one in form.world.on_stage() if one.magi], none="You have no creature here.")
    undream(form.done(), creature, "is dismissed", rests=False)


@action("Block or stand aside", rule="Dream Creatures")
def set_block(form: Form[Story]) -> None:
    """A creature Blocks for its magi unless it is told not to."""
    world = form.world
    able = [
        one for one in world.on_stage() if any(ring.id == one.ring and ring.blocks for ring in world.leader(one).rings)
    ]
    creature = form.actor(able, none="You have no creature that can Block.")
    blocks = form.flag("blocks", "It Blocks", not creature.blocks)
    form.save().say(f"{creature.name} {'Blocks' if blocks else 'stands aside'}.")
    creature.blocks = blocks
