"""The basic actions of a conflict: attacking, placing an Aspect, full defence and moving.

An attack is a Challenge against the defender's roll. While a summoned creature Blocks in its magi's Zone, the magi
cannot be attacked.
"""

from collections import Counter

from tableside.engine.actions import action
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod
from tableside.engine.steps import Steps
from tableside.engine.text import listed, who_is
from tableside.games.moonlands.challenges import Challenge, TaggedRoll, read_skill, set_against
from tableside.games.moonlands.characters import MoonlandsCharacter, Ward
from tableside.games.moonlands.defending import MELEE_DEFENCES, RANGED_DEFENCES, likely_contest, oppose
from tableside.games.moonlands.energy import overflow, stress_steps
from tableside.games.moonlands.ladder import read_difficulty, tie_rule
from tableside.games.moonlands.outcomes import AnyResultStep, Hit, PlaceAspect, harms
from tableside.games.moonlands.state import Story, Zone
from tableside.games.moonlands.tags import PendingCosts
from tableside.games.moonlands.turns import Turn, act_alone, read_actor, why_no_turn
from tableside.games.moonlands.zones import routes, travel, why_out_of_range
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.roll_forms import read_bonuses

FULL_DEFENCE = 2
CLOSE_RANGE_SKILLS = ("Fists", "Weapons", "Athletics", "Might")


def why_blocked(world: Story, target: MoonlandsCharacter) -> str | None:
    """Return the reason that the target cannot be attacked, naming the creatures that Block for them.

    Returns None if no creature Blocks, or if the Storyteller has allowed the next attack past the Block.
    """
    if target.exposed or not (blockers := world.blockers(target)):
        return None
    names = listed((one.name for one in blockers), "or")
    return f"{target.name} is protected by a Block. Attack {names} instead."


def _why_cannot_attack(turn: Turn, target: MoonlandsCharacter, reach: int, blockable: bool) -> str | None:
    """Return the reason that the actor cannot attack the target, or None if they can.

    The target may be finishing an action from an earlier scene, be more than `reach` Zones away, or, if the attack is
    `blockable`, be behind a Block.
    """
    why_not = why_behind(turn.world, target) or turn.why_too_far(target, reach)
    return why_not or (why_blocked(turn.world, target) if blockable else None)


def can_hit(turn: Turn, reach: int, *, blockable: bool = True) -> bool:
    """Whether the actor may attack any opponent within `reach` Zones of where their planned moves end.

    An opponent who is finishing an action from an earlier scene does not count. Nor does one behind a Block, if the
    attack is `blockable`.
    """
    return any(not _why_cannot_attack(turn, one, reach, blockable) for one in turn.world.foes_of(turn.actor))


def read_attack_target(turn: Turn, reach: int, *, blockable: bool = True) -> MoonlandsCharacter:
    """Ask for a target within `reach` Zones, and return them.

    If the attack is `blockable`, a magi behind a Block is refused, and their creature is filled in instead. The choice
    is counted in `turn.costs.aimed`, if that is set, so that the form's next attack starts on another opponent.
    """
    form, world, name = turn.form, turn.world, f"{turn.prefix}target"
    asked = world.find(str(form.args.get(name)))

    def why_not(one: MoonlandsCharacter) -> str | None:
        return _why_cannot_attack(turn, one, reach, blockable)

    if name not in form.args and not can_hit(turn, reach, blockable=blockable):
        form.note("No enemy is in range. Move closer first.")
    blocker = next(iter(world.blockers(asked)), None) if asked else None
    aimed = Counter[str]() if turn.costs.aimed is None else turn.costs.aimed
    foes = sorted(world.foes_of(turn.actor), key=lambda one: (aimed[one.id], bool(one.magi)))
    victim = form.aim(
        name, "Target", turn.others(), foes, why_not=why_not, none="There is nobody else here.", instead=blocker
    )
    aimed[victim.id] += 1
    return victim


def plan_opposed(
    turn: Turn, effort: TaggedRoll, target: MoonlandsCharacter, skills: list[str], then: AnyResultStep | None
) -> None:
    """Show the odds of a Challenge that the target defends with one of `skills`, ask for any real dice, and plan it.

    `then` is the step that applies the result, if any. One that harms uses up a permission to get past the target's
    Block. Refuses if the target is still finishing an action from an earlier scene.
    """
    if reason := why_behind(turn.world, target):
        turn.form.refuse(reason)
    if turn.form.is_shown:
        turn.show_odds(likely_contest(turn.world, effort, target, skills))
        if not turn.prefix:
            turn.form.note(tie_rule(turn.form))
    turn.read_dice(effort)

    def change(play: Play[Story]) -> Steps:
        if harms(then):
            target.exposed = False
        play.say(f"{effort.roll.label}.", attempt=effort.roll.label)
        return oppose(play, effort, target, skills, then)

    turn.plan(change)


def plan_unopposed(turn: Turn, effort: TaggedRoll, difficulty: int, then: AnyResultStep | None) -> None:
    """Set the roll's bands for the difficulty, show its odds, ask for any real dice, and plan the Challenge.

    `then` is the step that applies the result, or None if the roll has no effect in the rules.
    """
    turn.show_odds(set_against(effort.roll, turn.world, difficulty))
    turn.read_dice(effort)
    turn.plan(lambda play: [Challenge(effort, difficulty, then=then)])


def attack_contexts(
    actor: MoonlandsCharacter, skill: str, kinds: list[str], damage: str, target: MoonlandsCharacter
) -> list[RollContext]:
    """Return the three contexts in which bonuses apply to an attack: its roll, its damage and the target's Armor.

    `kinds` names the kinds of roll, such as "Attack", and `damage` the kind of damage, such as "melee damage".
    """
    numbers = [RollContext(actor, ["damage", damage], target=target), RollContext(target, ["Armor"], target=actor)]
    return [RollContext(actor, kinds, skill, target), *numbers]


def build_hit(turn: Turn, target: MoonlandsCharacter, weapon: int, bonuses: Bonuses) -> Hit:
    """Build the step that deals an attack's stress if it succeeds. `bonuses` must be read for `attack_contexts`.

    `weapon` is the damage before bonuses. The step stores the total damage and the target's armor as they are now.
    """
    damage, guard = bonuses.numbers
    armor, dice = max(0, target.base_armor + guard.total), [mod for mod in damage.mods if mod.dice]
    return Hit(turn.world.leader(turn.actor).name, target.id, weapon + damage.total, armor, turn.actor.id, dice)


def read_attack(turn: Turn) -> None:
    """Ask for an attack's target, skill, bonuses and tags, and add it to the turn's plan.

    Fists and Weapons need the same Zone. Archery needs a ranged power, and can be defended only with Athletics.
    """
    actor = turn.actor
    reach = actor.reach
    target = read_attack_target(turn, reach)
    skills = ([] if turn.why_too_far(target, 0) else ["Fists", "Weapons"]) + (["Archery"] if reach else [])
    skill = read_skill(turn.form, actor, skills, turn.prefix)
    kind, defences = ("ranged", RANGED_DEFENCES) if skill == "Archery" else ("melee", MELEE_DEFENCES)
    contexts = attack_contexts(actor, skill, ["Attack", f"{kind} attack"], f"{kind} damage", target)
    bonuses = read_bonuses(turn.form, *contexts, prefix=turn.prefix)
    effort = turn.read_tags(bonuses, f"{actor.name} attacks {target.name}", target)
    plan_opposed(turn, effort, target, defences, build_hit(turn, target, actor.power("Claws"), bonuses))


def read_aspect_to_place(turn: Turn, skill: str, reach: int | None, bonus: list[Mod], *kinds: str) -> None:
    """Ask for an Aspect and where to put it, and add a Challenge of `skill` to the turn's plan.

    A character on another side defends against it. For a Zone, the scene or the actor's own side, the form asks for a
    difficulty. A `reach` of None means any distance. `bonus` is added to the roll, and `kinds` are further kinds of
    roll for bonuses to match, such as "Cast".
    """
    form, world, actor, prefix = turn.form, turn.world, turn.actor, turn.prefix
    places: list[MoonlandsCharacter | Zone] = [*turn.others(), *world.zones, actor]

    def why_not(place: MoonlandsCharacter | Zone) -> str | None:
        zone = place.id if isinstance(place, Zone) else turn.zone if place is actor else place.zone
        return None if reach is None else why_out_of_range(world, turn.zone, zone, reach, place.name)

    on = form.maybe(f"{prefix}target", "Put it on", places, nothing="The scene", why_not=why_not)
    then = PlaceAspect(
        on.id if on else "",
        form.text(f"{prefix}aspect", "The Aspect", help="A short phrase, such as “Off balance”."),
        on.name if on else "the scene",
    )
    label = f"{actor.name} tries to put “{then.name}” on {on.name if on else 'the scene'}"
    if isinstance(on, MoonlandsCharacter) and on.side != actor.side:
        effort = turn.read_roll(skill, label, "Place an Aspect", *kinds, other=on)
        effort.roll.mods += bonus
        plan_opposed(turn, effort, on, list(dict.fromkeys(["Athletics", skill])), then)
    else:
        difficulty = read_difficulty(form, f"{prefix}difficulty")
        effort = turn.read_roll(skill, label, "Place an Aspect", *kinds)
        effort.roll.mods += bonus
        plan_unopposed(turn, effort, difficulty, then)


def read_maneuver(turn: Turn) -> None:
    """Ask for the skill and the details of Place an Aspect, and add it to the turn's plan. The skill sets its range."""
    skill = read_skill(turn.form, turn.actor, prefix=turn.prefix)
    read_aspect_to_place(
        turn, skill, 0 if skill in CLOSE_RANGE_SKILLS else turn.actor.reach if skill == "Archery" else None, []
    )


def read_full_defence(turn: Turn) -> None:
    """Add a full defence, which gives +2 to defend until the actor's next turn, to the plan.

    Refuses outside a conflict.
    """
    if not turn.world.turns:
        turn.form.refuse("You can take a full defence only in a conflict.")

    def change(play: Play[Story]) -> Steps:
        turn.actor.wards.append(Ward(turn.actor.id, play.world.round, defence=FULL_DEFENCE))
        play.say(f"{turn.actor.name} takes a full defence, and gets +{FULL_DEFENCE} to defend until their next turn.")
        return []

    turn.plan(change)


@action("Attack", group="Conflict", rule="Conflict", icon="sword")
def attack(form: Form[Story]) -> Steps:
    """Roll against the target’s defence. If you win, they take stress equal to the difference, plus your weapon, minus
    their armor. Each point of stress uses up 1 Energy.
    """
    # Uses the actor's action, and asks the target to defend. No dice are rolled until the target has answered.
    return act_alone(form, read_actor(form), read_attack)


@action("Place an Aspect", group="Conflict", rule="Conflict", icon="wind")
def maneuver(form: Form[Story]) -> Steps:
    """Roll to put an Aspect, such as “Off balance”, on a character, a Zone or the scene. Its first tag is free."""
    # Uses the actor's action. A character on another side defends, and anything else is against a difficulty.
    return act_alone(form, read_actor(form), read_maneuver)


@action("Full defence", group="Conflict", rule="Conflict", icon="shield")
def full_defence(form: Form[Story]) -> Steps:
    """Use your action to get +2 on every defence roll until your next turn."""
    # Uses the actor's action. There is no roll, and it is refused outside a conflict.
    return act_alone(form, read_actor(form), read_full_defence)


def _plan_following(magi: Turn, creature: MoonlandsCharacter) -> Turn | None:
    """Plan a creature's move so that it follows its magi, and return its turn, or None if it cannot move.

    The creature gives up its action to go further only if the magi does. The form warns if it cannot keep up.
    """
    form, world, led = magi.form, magi.world, magi.journey
    follower = Turn(magi.costs, creature)
    legs = routes(world, creature, creature.zone).get(led.toward or led.zone) if led else None
    if not (led and legs) or why_no_turn(form, creature) or follower.movement + magi.is_over <= 0:
        form.warn(f"{creature.name} cannot come along, and stays behind.")
        return None
    needed = led.spent if led.crossing else sum(leg.cost for leg in legs)
    follower.is_over = magi.is_over and needed > follower.movement
    journey = travel(world, follower.zone, legs, min(needed, max(0, follower.movement) + follower.is_over))
    if journey.zone != led.zone:
        form.warn(f"{creature.name} cannot keep up.")
    if follower.is_over:
        form.cost(f"{creature.name}’s action")
    follower.go(journey)
    return follower


@action("Move", group="Conflict", rule="Zones", icon="footprints")
def move(form: Form[Story]) -> Steps:
    """You can move one Zone and still act, or give up your action to move two. Barriers slow you down."""
    # The actor's creatures in the same Zone can come too. The move ends a turn only if the action is given up.
    world = form.world
    if not world.zones:
        form.refuse("This scene has no map.")
    turn = Turn(PendingCosts(form), read_actor(form))
    turn.read_move("to", "Move to", required=True, may_run=True)
    turns = [turn]
    near = [one for one in world.creatures_of(turn.actor) if one.zone == turn.actor.zone and not one.is_hidden]
    if near and form.flag("together", "My creatures come too", True):
        turns += filter(None, (_plan_following(turn, creature) for creature in near))
    journey = turn.journey
    form.is_routine = not turn.is_over and journey is not None and journey.zone == form.args.get("to")
    play = form.done()
    return [step for one in turns for step in one.take(play)]


@action(
    "Start a conflict",
    group="Conflict",
    who="gm",
    rule="Turns",
    icon="swords",
    keywords="fight combat initiative battle",
)
def start_fight(form: Form[Story]) -> None:
    """The highest Alertness goes first, and Athletics breaks ties. Creatures act on their magi’s turn."""
    # The Storyteller picks at least two characters. No dice are rolled for the order.
    world = form.world
    if world.turns:
        form.refuse("A conflict has already started.")
    present = [character for character in world.in_play() if not character.magi]
    if len(present) < 2:
        form.refuse("A conflict needs at least two characters. Add an NPC first.")
    leaders = form.picks(
        "characters",
        "Who",
        present,
        least=2,
        default=[one for one in present if one.hero or one.id not in world.withdrawn],
    )
    play = form.done()
    leaders.sort(key=lambda character: (-character.total("Alertness"), -character.total("Athletics")))
    world.fight.begin(play, leaders)


@action("Allow an attack past a Block", who="gm", rule="Dream Creatures")
def expose(form: Form[Story]) -> None:
    """Let the next attack reach a magi even though their creature is Blocking, as after an ambush."""
    # Sets the magi's `exposed` flag, which the next harmful attack on them clears.
    magi = form.pick(
        "magi",
        "Magi",
        [one for one in form.world.in_play() if why_blocked(form.world, one)],
        none="No magi is protected by a Block.",
    )
    form.done().say(f"The next attack on {magi.name} gets past their Block.")
    magi.exposed = True


@action("Deal stress", group="Conflict", who="gm", rule="Energy", icon="heart-crack", keywords="damage harm hurt hp")
def harm(form: Form[Story]) -> Steps:
    """Hurt some characters without an attack, as with a fall or a fire. Armor does not reduce it."""
    # Deals the same stress to each target, with no roll and ignoring armor. A magi may be asked for consequences.
    world = form.world
    targets = form.aims(
        "target", "To", world.in_play(), why_not=lambda one: why_behind(world, one), none="There is nobody here."
    )
    stress = form.number("stress", "Stress", 2, least=1, help="Each point of stress uses up 1 Energy.")
    for target in targets:
        if past := overflow(world, target, stress):
            form.warn(f"That is {past} more stress than {target.name} has Energy left.")
    play = form.done()
    amount = f" for {stress} stress" if all(one.visibility == "shown" for one in targets) else ""
    play.say(f"{who_is([one.name for one in targets])} hurt{amount}.")
    return play.each("Deal stress", [stress_steps(play.world, target, stress) for target in targets])
