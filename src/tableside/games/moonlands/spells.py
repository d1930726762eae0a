"""Casting spells.

A spell costs its points in Energy, even if it misses. Effects that harm, move or place an Aspect need a Discipline
roll. Effects that restore, shield or raise a barrier simply happen.
"""

from collections.abc import Sequence

from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod
from tableside.engine.steps import Step, Steps
from tableside.engine.text import listed, mid_sentence, sentence
from tableside.engine.world import by_id
from tableside.games.moonlands.challenges import skill_roll
from tableside.games.moonlands.characters import KnownSpell, MoonlandsCharacter, Ward
from tableside.games.moonlands.conflict import (
    attack_contexts,
    build_hit,
    can_hit,
    plan_opposed,
    read_aspect_to_place,
    read_attack_target,
    why_blocked,
)
from tableside.games.moonlands.content_types import EFFECTS
from tableside.games.moonlands.defending import RANGED_DEFENCES, AreaAttack, AreaTarget, likely_contest
from tableside.games.moonlands.energy import add_stress
from tableside.games.moonlands.outcomes import ApplySpellEffects, CombinedEffects, Hit, PlaceAspect, Push, harms
from tableside.games.moonlands.state import Border, Story
from tableside.games.moonlands.summoning import why_cannot_pay
from tableside.games.moonlands.tags import Tagging
from tableside.games.moonlands.turns import Turn, act_alone, read_actor, warn_of_no_way_back
from tableside.games.moonlands.zones import distance, routes, travel, why_no_way, why_out_of_range
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.characters import Receipt
from tableside.kit.homebrew.effect_types import Consequence, Effects
from tableside.kit.homebrew.effects import apply_consequence
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.roll_forms import read_bonuses
from tableside.kit.homebrew.rule_types import Reaction
from tableside.kit.homebrew.trait_types import Trait

# The effects that a target can dodge. A spell makes one roll for all of these that it has.
DODGED = ("harm", "aspect", "move")


def why_not_cast(world: Story, magi: MoonlandsCharacter, spell: KnownSpell) -> str | None:
    """Return the reason that the magi cannot pay the spell's Energy, or None if they can."""
    return why_cannot_pay(world, magi, world.cost(magi, spell))


def _read_single_target(
    turn: Turn,
    spell: KnownSpell,
    characters: list[MoonlandsCharacter],
    likely: list[MoonlandsCharacter],
    name: str = "target",
) -> MoonlandsCharacter:
    """Ask for one of `characters` within the spell's range, and return them.

    The first valid one in `likely` is filled in.

    `name` is the field's name. Any name but "target" labels it as a second target, whom the spell also helps.
    """

    def why_not(character: MoonlandsCharacter) -> str | None:
        return why_behind(turn.world, character) or turn.why_too_far(character, spell.range)

    label = "Target" if name == "target" else "Who else does it help?"
    return turn.form.aim(
        turn.prefix + name, label, characters, likely, why_not=why_not, none="There is nobody else here."
    )


def _read_zone_targets(
    turn: Turn, spell: KnownSpell, characters: list[MoonlandsCharacter], likely: list[MoonlandsCharacter], name: str
) -> list[MoonlandsCharacter]:
    """Ask for a Zone in the spell's range, in the field `name`, and return those of `characters` who are in it.

    The Zone with the most of `likely` is filled in. Without a map, nothing is asked and all are returned. Anyone who is
    finishing an action from an earlier scene is left out, and the form is refused if that leaves nobody.
    """
    form, world = turn.form, turn.world
    characters = [one for one in characters if not why_behind(world, one)]

    def within(zone: str | None, some: Sequence[MoonlandsCharacter] = characters) -> list[MoonlandsCharacter]:
        return [one for one in some if (turn.zone if one is turn.actor else one.zone) == zone]

    if not characters:
        form.refuse(f"There is nobody here for {spell.name} to affect.", f"{turn.prefix}spell")
    if not world.zones:
        return characters
    zone = form.aim(
        turn.prefix + name,
        "Target Zone" if name == "at" else "Zone where it helps your allies",
        world.zones,
        sorted((one for one in world.zones if within(one.id, likely)), key=lambda one: -len(within(one.id, likely))),
        note=lambda zone: listed(one.name for one in within(zone.id)),
        why_not=lambda zone: (
            why_out_of_range(world, turn.zone, zone.id, spell.range, zone.name)
            or (None if within(zone.id) else f"There is nobody in {zone.name} for it to affect.")
        ),
    )
    return within(zone.id)


def _custom_effect_steps(
    turn: Turn, spell: KnownSpell, target: MoonlandsCharacter, effects: Effects, each_turn: Effects
) -> list[ApplySpellEffects]:
    """Return the step that applies the spell's custom `effects` to the target, or no step if there is nothing to apply.

    If the spell lasts several turns, the step also adds a trait that applies the effects `each_turn` as each of the
    target's turns starts.
    """
    lasting = None
    if spell.turns > 1 and each_turn:
        lasting = Trait(
            name=f"{spell.name[:90]}, lasting",
            until="turn",
            turns=spell.turns - 1,
            events=[Reaction(on="turn", you=each_turn)],
        )
    return (
        [ApplySpellEffects(Participants(turn.actor.id, target.id, source=spell.name), effects, lasting)]
        if effects or lasting
        else []
    )


def _read_pushes(turn: Turn, targets: list[MoonlandsCharacter], strength: int) -> list[Push]:
    """Ask which Zone the targets are moved toward, and return a `Push` of `strength` for each who has a route there.

    The targets must all be in the same Zone. Refuses if none of them can go anywhere, and warns if one would have no
    way back.
    """
    world, start = turn.world, targets[0].zone
    ways = [routes(world, one, start) for one in targets]
    if not any(id != start for some in ways for id in some):
        turn.form.refuse("There is nowhere to move them.", f"{turn.prefix}zone")
    zone = turn.form.pick(
        f"{turn.prefix}zone",
        "Move them toward",
        world.zones,
        why_not=lambda zone: why_no_way(world, targets[0], start, zone, {id for some in ways for id in some}),
    )
    pushes = []
    for target, legs in ((one, some[zone.id]) for one, some in zip(targets, ways, strict=True) if zone.id in some):
        journey = travel(world, start, legs, strength)
        pushes.append(Push(target.id, zone.id, strength, journey.news))
        warn_of_no_way_back(turn.form, target, start, journey)
    return pushes


def _read_attack_targets(turn: Turn, spell: KnownSpell) -> list[MoonlandsCharacter]:
    """Ask whom the spell is aimed at, and return that one target, or everyone else in a Zone for an area spell.

    A harmful spell cannot reach a magi behind a Block, unless a house rule allows it. The form warns if an area spell
    would also hit friends.
    """
    world = turn.world
    is_blockable = "harm" in spell.strengths and world.house_rules.block_stops_spells
    if not spell.zone:
        return [read_attack_target(turn, spell.range, blockable=is_blockable)]
    exposed = [one for one in turn.others() if not (is_blockable and why_blocked(world, one))]
    foes = world.foes_of(turn.actor)
    struck = _read_zone_targets(turn, spell, exposed, [one for one in exposed if one in foes], "at")
    if friends := [one.name for one in struck if one not in foes]:
        turn.form.warn(f"{spell.name} will also hit {listed(friends)}.")
    return struck


def _roll_contexts(turn: Turn, spell: KnownSpell, target: MoonlandsCharacter) -> list[RollContext]:
    """Return the contexts in which bonuses apply to casting the spell at the target. One that harms is an attack."""
    if "harm" in spell.strengths:
        return attack_contexts(turn.actor, "Discipline", ["Cast", "Attack"], "spell damage", target)
    return [RollContext(turn.actor, ["Cast"], "Discipline", target)]


def _plan_rolled_effects(turn: Turn, spell: KnownSpell) -> None:
    """Ask for the spell's targets, and plan the roll for its effects that can be dodged: harm, an Aspect and a move.

    Each target defends against a Discipline roll, with one set of tags for all. A success also applies the spell's
    custom effects on the target.
    """
    form, strengths, struck = turn.form, spell.strengths, _read_attack_targets(turn, spell)
    aspect = (
        form.text(f"{turn.prefix}aspect", "The Aspect", help="A short phrase, such as “Off balance”.")
        if "aspect" in strengths
        else ""
    )
    pushes = _read_pushes(turn, struck, strengths["move"]) if "move" in strengths and turn.world.zones else []
    first = read_bonuses(form, *_roll_contexts(turn, spell, struck[0]), prefix=turn.prefix)
    each = [first, *(first.against(*_roll_contexts(turn, spell, one)) for one in struck[1:])]
    effort = turn.read_tags(first, f"{spell.name}, at {struck[0].name}", struck[0])
    effort.roll.mods += [Mod(strengths["aspect"], spell.name)] if "aspect" in strengths else []
    aims = []
    for target, bonuses in zip(struck, each, strict=True):
        hits = [build_hit(turn, target, strengths["harm"], bonuses)] if "harm" in strengths else []
        each_turn = Effects(harm=max(0, strengths["harm"] - target.armor)) if hits else Effects()
        for hit in hits:
            hit.drains = spell.drain
        # The harm comes last, because it may take the target out before the other effects apply.
        parts: list[Hit | PlaceAspect | Push | ApplySpellEffects] = [
            *([PlaceAspect(target.id, aspect, target.name)] if "aspect" in strengths else []),
            *(push for push in pushes if push.target == target.id),
            *_custom_effect_steps(turn, spell, target, spell.target, each_turn),
            *hits,
        ]
        roll = skill_roll(turn.world, turn.actor, bonuses, f"{spell.name}, at {target.name}")
        aims.append(AreaTarget(target.id, roll, parts[0] if len(parts) == 1 else CombinedEffects(parts)))
    if spell.zone:
        _plan_area_attack(turn, spell, AreaAttack(effort, aims=aims), struck)
    else:
        plan_opposed(turn, effort, struck[0], RANGED_DEFENCES, aims[0].then)


def _plan_area_attack(turn: Turn, spell: KnownSpell, attack: AreaAttack, struck: list[MoonlandsCharacter]) -> None:
    """Show the chance of hitting each target of an area spell, ask for any real dice, and plan the attack.

    `struck` holds the targets, in the order of `attack.aims`. A spell that harms uses up any permission to get past
    their Blocks.
    """
    for aim, target in zip(attack.aims, struck, strict=True):
        turn.show_chance(likely_contest(turn.world, attack.roll_against(aim), target, RANGED_DEFENCES))
    turn.read_dice(attack.effort)

    def change(play: Play[Story]) -> Steps:
        for aim, target in zip(attack.aims, struck, strict=True):
            if harms(aim.then):
                target.exposed = False
        play.say(f"{spell.name} is aimed at {listed(one.name for one in struck)}.")
        return [attack]

    turn.plan(change)


def _plan_move(turn: Turn, spell: KnownSpell, strength: int) -> None:
    """Ask for one target and a Zone, and plan to move them toward it by up to `strength` points of movement.

    A target on the caster's side needs no roll. Any other defends against Discipline.
    """
    target = _read_single_target(turn, spell, [*turn.others(), turn.actor], turn.world.foes_of(turn.actor))
    (push,) = _read_pushes(turn, [target], strength)
    if target.side == turn.actor.side:
        push.succeeded = True
        turn.plan(lambda play: [push])
    else:
        effort = turn.read_roll("Discipline", f"{spell.name}, at {target.name}", "Cast", other=target)
        plan_opposed(turn, effort, target, RANGED_DEFENCES, push)


def _read_helped_targets(turn: Turn, spell: KnownSpell, *, follows_roll: bool) -> list[MoonlandsCharacter]:
    """Ask whom the spell restores or shields, and return that one character, or the allies in a Zone for an area spell.

    A spell that restores but does not shield cannot target its caster. `follows_roll` means that the spell also has a
    rolled effect. That effect's fields have taken the usual names, so these fields get others.
    """
    world, actor = turn.world, turn.actor
    foes = world.foes_of(actor)
    allies = sorted((one for one in world.friends_of(actor) if one not in foes), key=lambda one: -one.stress)
    own = [] if list(spell.strengths.keys() & {"restore", "shield"}) == ["restore"] else [actor]
    if spell.zone:
        return _read_zone_targets(turn, spell, [*own, *allies], [*own, *allies], "ally_at" if follows_roll else "at")
    likely = [*allies, *own] if "restore" in spell.strengths else own
    return [
        _read_single_target(turn, spell, [*own, *turn.others()[::-1]], likely, "ally" if follows_roll else "target")
    ]


def _plan_helpful_effects(turn: Turn, spell: KnownSpell, *, follows_roll: bool) -> None:
    """Ask whom the spell helps, and plan its effects that need no roll: restoring, shielding and custom effects.

    The caster is never restored, and a new shield replaces their earlier one on that target. If `follows_roll`, the
    spell also has a rolled effect, and the custom effects go with that one instead.
    """
    actor, strengths, helped = turn.actor, spell.strengths, _read_helped_targets(turn, spell, follows_roll=follows_roll)
    if "restore" in strengths and not any(one.stress or not turn.form.knows_numbers(one) for one in helped):
        turn.form.warn(
            f"{listed(one.name for one in helped)} {'has' if len(helped) == 1 else 'have'} no stress to restore."
        )

    def change(play: Play[Story]) -> Steps:
        steps: list[Step[Story]] = []
        for target in helped:
            restored = 0 if target is actor else strengths.get("restore", 0)
            if restored:
                target.stress = max(0, target.stress - restored)
                play.note(target, f"{target.name} is restored: {play.world.energy_in_words(target)}.")
            if armor := strengths.get("shield"):
                # A second casting renews the first.
                target.wards = [ward for ward in target.wards if not (ward.maker == actor.id and ward.armor)]
                target.wards.append(Ward(actor.id, play.world.round + spell.turns - 1, armor=armor))
                until = (
                    f"for {spell.turns} of {actor.name}’s turns"
                    if spell.turns > 1
                    else f"until {actor.name}’s next turn"
                )
                play.say(f"{target.name} has {armor} more armor {until}.")
            for touch in _custom_effect_steps(
                turn, spell, target, Effects() if follows_roll else spell.target, Effects(heal=restored)
            ):
                steps += touch.succeed(play)
        return steps

    turn.plan(change)


def border_name(world: Story, border: Border) -> str:
    """Name a border by its two Zones, such as "Bridge to Cliff"."""
    return " to ".join(by_id(world.zones, zone).name for zone in border.zones)


def _plan_barrier(turn: Turn, spell: KnownSpell, strength: int) -> None:
    """Ask for a border within the spell's range, and plan to raise its barrier to `strength`, if it is lower."""
    world = turn.world
    near = [one for one in world.borders if min(distance(world, turn.zone, zone) for zone in one.zones) <= spell.range]
    border = turn.form.pick(
        f"{turn.prefix}border",
        "Border to block",
        near,
        called=lambda one: border_name(world, one),
        none="No border is in range.",
    )
    if border.barrier >= strength:
        turn.form.warn(f"That border already has a barrier of {border.barrier}, so this adds nothing.")

    def change(play: Play[Story]) -> Steps:
        border.barrier = max(border.barrier, strength)
        start, end = (mid_sentence(by_id(world.zones, zone).name) for zone in border.zones)
        play.say(f"There is now a barrier of {border.barrier} on the way from {start} to {end}.")
        return []

    turn.plan(change)


def _plan_narrated_effect(turn: Turn, spell: KnownSpell) -> None:
    """Ask what a spell with no mechanical effect does, and plan to log that."""
    what = turn.form.sentence(f"{turn.prefix}effect", "What it does", spell.text[: limits.SENTENCE])

    def change(play: Play[Story]) -> Steps:
        play.say(sentence(what))
        return []

    turn.plan(change)


def _read_effects(turn: Turn, spell: KnownSpell) -> None:
    """Ask for the details of each of the spell's effects, and add them to the turn's plan."""
    strengths = spell.strengths
    dodged = [effect for effect in strengths if effect in DODGED]
    is_plain = not (spell.zone or spell.target)
    if dodged == ["aspect"] and is_plain:
        read_aspect_to_place(turn, "Discipline", spell.range, [Mod(strengths["aspect"], spell.name)], "Cast")
    elif dodged == ["move"] and is_plain:
        _plan_move(turn, spell, strengths["move"])
    elif dodged:
        _plan_rolled_effects(turn, spell)
    if strengths.keys() & {"restore", "shield"} or (spell.target and not dodged):
        _plan_helpful_effects(turn, spell, follows_roll=bool(dodged))
    if "barrier" in strengths:
        _plan_barrier(turn, spell, strengths["barrier"])
    if "words" in strengths:
        _plan_narrated_effect(turn, spell)


def castable(turn: Turn) -> list[KnownSpell]:
    """Return the spells that the actor can pay for, leaving out harmful ones that have no opponent in range."""
    return [
        spell
        for spell in turn.actor.spells
        if not why_not_cast(turn.world, turn.actor, spell)
        and ("harm" not in spell.strengths or can_hit(turn, spell.range))
    ]


def read_casting(turn: Turn) -> None:
    """Ask which spell the actor casts and at what, and add its cost and its effects to the turn's plan.

    The Energy is paid, and the spell's effects on its caster apply, before any roll. If the spell does nothing but
    roll, its Energy is refunded if that roll is never made.
    """
    world, magi = turn.world, turn.actor

    spell = turn.form.pick(
        f"{turn.prefix}spell",
        "Spell",
        magi.spells,
        default=next((one for one in castable(turn) if "harm" in one.strengths), None) if turn.prefix else None,
        note=lambda spell: f"{listed(EFFECTS[one] for one in spell.strengths)}, {world.cost(magi, spell)} Energy",
        why_not=lambda spell: why_not_cast(world, magi, spell),
        none=f"{magi.name} knows no spell.",
    )
    turn.form.spend(f"{world.cost(magi, spell)} Energy", magi, world.energy_left(magi))
    if surcharge := world.surcharge_in_words(magi, spell):
        turn.form.note(surcharge)

    def pay(play: Play[Story]) -> Steps:
        cost = world.cost(magi, spell)
        play.say(f"{magi.name} casts {spell.name}.")
        add_stress(play, magi, cost, is_paid=True)
        if turn.receipt and not spell.you and all(effect in DODGED for effect in spell.strengths):
            magi.casting(turn.receipt).energy = cost
        else:
            play.action.paid.append(f"{magi.name} pays Energy for {spell.name}.")
        return apply_consequence(play, Participants(magi.id, source=spell.name), Consequence(text="", you=spell.you))

    turn.plan(pay)
    _read_effects(turn, spell)


def close_casting(play: Play[Story], magi: MoonlandsCharacter, receipt: Receipt) -> None:
    """Forget what was paid for the spell with this receipt, if there is one. Refund it if its roll was never made.

    A magi who has been taken out gets no Energy back.
    """
    casting = magi.castings.pop(receipt.id, None)
    if casting is None or receipt.is_rolled:
        return
    if casting.energy and magi.status != "out":
        magi.stress = max(0, magi.stress - casting.energy)
        play.note(magi, f"{magi.name} gets back {casting.energy} Energy: {play.world.energy_in_words(magi)}.")
    if casting.tags:
        Tagging(casting.tags).give_back(play, magi)


@action("Cast a spell", group="Magic", rule="Spells and relics", icon="sparkles")
def cast(form: Form[Story]) -> Steps:
    """Casting a spell uses your action. It costs Energy, even if it misses."""
    # Uses the actor's action. Whether there is a roll depends on the spell's effects.
    return act_alone(form, read_actor(form, lambda character: character.spells, "You know no spell."), read_casting)
