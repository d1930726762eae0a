"""The Actions in a fight that are not attacks, such as tripping, hiding and aiding."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar, Literal

from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.encoding import to_json
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome, Roll
from tableside.engine.steps import Steps
from tableside.engine.text import bare, listed_briefly, sentence
from tableside.games.two_d6.acting import (
    SUCCESS,
    against_avoid,
    against_dc,
    aid_for,
    attribute_context,
    attribute_roll,
    defence_context,
    read_actor,
    read_attribute,
    read_dc,
    read_roll,
    read_talent,
    read_target,
    use_action,
    use_up_help,
    why_no_turn,
)
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.carrying import why_broken
from tableside.games.two_d6.checks import Check
from tableside.games.two_d6.content_types import ATTRIBUTES
from tableside.games.two_d6.rerollable_rolls import RerollableRoll, Setback
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.wounds import setback_from_wounds
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.dangers import worst_harm, worst_known_harm
from tableside.kit.homebrew.effect_types import Result
from tableside.kit.homebrew.effects import apply_pack_result
from tableside.kit.homebrew.known_moves import moves_of
from tableside.kit.homebrew.move_rolls import check_targets, result_of
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.roll_forms import read_bonuses, show_roll

ContestKind = Literal["trip", "shove", "disarm", "grapple", "break_free", "throw", "drag", "pin"]
CONTESTS: dict[ContestKind, tuple[str, str]] = {
    "trip": ("Trip", "{actor} knocks {target} prone."),
    "shove": ("Shove", "{actor} shoves {target} back."),
    "disarm": ("Disarm", "{actor} disarms {target}."),
    "grapple": ("Grapple", "{actor} and {target} are locked together."),
    "break_free": ("Break free", "{actor} breaks free of {target}."),
    "throw": ("Throw", "{actor} throws {target} to the ground."),
    "drag": ("Drag", "{actor} drags {target} along."),
    "pin": ("Pin", "{actor} pins {target}."),
}


class Contest(RerollableRoll, tag="2d6.contest"):
    """Rolls Strength against a target's Avoid, for a trip, a shove, a disarm, a grapple or a move within a grapple."""

    aim: ContestKind
    target: str
    item: str | None
    """The id of the item that a successful disarm makes the target drop. It is None for any other aim."""

    def participants(self, world: Adventure) -> list[Adventurer]:
        """Return the roller and the target. Raises `Gone` if either has left."""
        return [world.character(self.roll.by), world.character(self.target)]

    def resolve(self, play: Play[Adventure], outcome: Outcome) -> Steps:
        """On a success, log it and apply the `aim`. A failure does nothing.

        A trip or a throw knocks the target prone, a pin pins them, and a disarm drops their item on the ground. A
        grapple locks the two together, and a throw or breaking free parts them. A shove or a drag is only logged.
        """
        actor, target = self.participants(play.world)
        if outcome.band != SUCCESS:
            return []
        play.say(CONTESTS[self.aim][1].format(actor=actor.name, target=target.name))
        if self.aim in ("trip", "throw"):
            target.prone = True
        if self.aim == "pin" and target.grappling == actor.id:
            target.pinned = True
        if self.aim == "grapple" and not (actor.grappling or target.grappling):
            actor.grappling, target.grappling = target.id, actor.id
        if self.aim in ("break_free", "throw") and actor.grappling == target.id:
            actor.grappling = target.grappling = None
        for item in target.at("held"):
            if item.id == self.item:
                target.items.remove(item)
                play.world.ground.append(item)
                play.say(f"{target.name} drops the {bare(item.name)}.")
        return []


class Hide(RerollableRoll, tag="2d6.hide"):
    """Rolls to hide. A success gives a bonus on the character's next attack."""

    def resolve(self, play: Play[Adventure], outcome: Outcome) -> Steps:
        """Set whether the character is hiding, and log it. A failure also ends any hiding that they had."""
        character = play.world.character(self.roll.by)
        character.hiding = outcome.band == SUCCESS
        play.say(f"{character.name} {'slips out of sight' if character.hiding else 'is seen'}.")
        return []


class SpecialManeuver(RerollableRoll, tag="2d6.special"):
    """Rolls a pack's move, with 2D6's chance to reroll, and applies its result."""

    target: str | None
    results: list[Result]
    targets: list[str] = []

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return the ids of the roller and of every target."""
        return [id for id in (self.roll.by, self.target, *self.targets) if id]

    def participants(self, world: Adventure) -> list[Adventurer]:
        """Return the roller, and those of the targets who are still here.

        Raises `Gone` if the roller has left, or if the move's targets leave before the dice.
        """
        if self.outcome is None:
            check_targets(world, self.target, self.targets)
        return [world.character(self.roll.by), *filter(None, map(world.find, [self.target, *self.targets]))]

    def _parties(self) -> Participants:
        """Return the ids of the roller and the targets, without checking that they are still here."""
        return Participants(self.roll.by or "", self.target, self.targets)

    def setback(self, world: Adventure, outcome: Outcome) -> Setback | None:
        """Return the setback of the first hero whom this result's harm could knock out or kill, or None.

        Choices that are not made yet count at their worst. If the setback depends on them, it is worded as a risk.
        """
        result = result_of(self.roll, self.results, outcome)
        certain = worst_harm(world, self._parties(), result)
        # For choices that are not made yet, use only what players know, so that pausing cannot reveal a secret amount.
        by_choice = [worst_known_harm(world, self._parties(), [choice]) for choice in result.choices]
        for whom in map(world.character, dict.fromkeys(id for harm in [certain, *by_choice] for id in harm)):
            sure, chosen = certain.get(whom.id, 0), sorted(harm.get(whom.id, 0) for harm in by_choice)[-result.pick :]
            if whom.hero and (setback := setback_from_wounds(world, whom, sure + sum(chosen), whom.unconscious)):
                if not setback_from_wounds(world, whom, sure, whom.unconscious):
                    setback.what = "risk death" if setback.fatal else "risk passing out"
                return setback
        return None

    def upshot(self, outcome: Outcome) -> Hashable:
        """Return the move's result for this outcome, as JSON, so that two outcomes with the same effects are equal."""
        return to_json(result_of(self.roll, self.results, outcome))

    def resolve(self, play: Play[Adventure], outcome: Outcome) -> Steps:
        """Apply the move's result for this outcome, and return the steps for its effects and any choices."""
        return apply_pack_result(play, self._parties(), result_of(self.roll, self.results, outcome))


def read_pack_move_roll(
    form: Form[Adventure], mover: Adventurer, move: OwnMove, dice: str, target: Adventurer | None
) -> Roll:
    """Ask for the attribute, Talent and bonuses of a pack's move, and return its roll.

    `dice` replaces 2d6 unless it is empty, and such dice take no Talent. Sending the form uses up the mover's aid,
    unless the move is pure chance, which aid does not help.
    """
    attribute = read_attribute(form, move.stat) if move.adds_stat(form.library) else None
    talent = None if dice else read_talent(form, mover)
    bonuses = read_bonuses(form, RollContext(mover, [move.name], ATTRIBUTES[attribute] if attribute else "", target))
    roll = attribute_roll(form.world, mover, bonuses, move.name, talent, read_modifier(form))
    if dice:
        roll.dice, roll.again = dice, ""
    if move.is_luck_or_amount(form.library):
        roll.mods = [mod for mod in roll.mods if mod not in aid_for(mover)]
    else:
        form.pay_when_sent(lambda play: use_up_help(play.world, mover))
    return bonuses.join(roll)


def contest(form: Form[Adventure], aim: ContestKind, actor: Adventurer, target: Adventurer) -> Steps:
    """Read the rest of the form for a trip, a grapple or another contest, finish it, and use the actor's Action.

    Returns the step that rolls the contest.
    """
    item = None
    if aim == "disarm":
        held = [item for item in target.at("held") if not item.natural]
        item = form.pick("item", "Item to knock away", held, none=f"{target.name} holds nothing.")
    if (aim == "trip" and target.prone) or (aim == "pin" and target.pinned):
        form.warn(f"{target.name} is {'prone' if aim == 'trip' else 'pinned'} already.")
    name = CONTESTS[aim][0]
    kinds = [name, *(["Grapple"] if actor.grappling else [])]
    talent, attempt = read_talent(form, actor), attribute_context(actor, "strength", *kinds, target=target)
    bonuses = read_bonuses(form, attempt, defence_context(target, "Avoid", actor))
    roll = attribute_roll(form.world, actor, bonuses, f"{name}: {target.name}", talent, read_modifier(form))
    show_roll(form, against_avoid(bonuses.join(roll), form.world, target, bonuses.numbers[0]))
    use_action(form.done().world, actor)
    return [Contest(aim, target.id, item.id if item else None, roll=roll)]


def _finish_without_roll(form: Form[Adventure], actor: Adventurer, news: str) -> Steps:
    """Finish the form for a maneuver that needs no roll, log `news` after the actor's name, and end their turn.

    Their aid is kept. It returns no steps, and in a preview it does not return at all.
    """
    play = form.done()
    play.say(sentence(f"{actor.name} {news}"))
    play.world.fight.end_turn(actor)
    return []


def _defend(form: Form[Adventure], actor: Adventurer) -> Steps:
    """Finish the form, end the actor's turn, and give them +2 Avoid until their next one.

    It is refused outside a fight.
    """
    if not form.world.turns:
        form.refuse("You can Defend only in a fight.", "maneuver")
    steps = _finish_without_roll(form, actor, "defends: +2 Avoid until their next turn")
    actor.defending = True
    return steps


def _aid(form: Form[Adventure], actor: Adventurer) -> Steps:
    """Ask for an ally, finish the form, end the actor's turn, and give the ally +1 on their next roll.

    Aid from several characters adds up, but the actor cannot pick an ally whom they are already aiding.
    """
    allies = [one for one in form.world.in_play() if one is not actor and one.is_party == actor.is_party]
    ally = form.pick(
        "target",
        "Ally",
        allies,
        why_not=lambda one: f"{actor.name} is aiding {one.name} already." if actor.name in one.aided_by else None,
        none="There is no ally to aid.",
    )
    steps = _finish_without_roll(form, actor, f"aids {ally.name}: +1 on their next roll")
    ally.aided_by.append(actor.name)
    return steps


def _aim(form: Form[Adventure], actor: Adventurer) -> Steps:
    """Finish the form, end the actor's turn, and give them +2 on their next ranged attack.

    It is refused if they are already aiming.
    """
    if actor.aiming:
        form.refuse(f"{actor.name} is aiming already, and it counts only once.", "maneuver")
    steps = _finish_without_roll(form, actor, "aims: +2 on their next ranged attack")
    actor.aiming = True
    return steps


def _use(form: Form[Adventure], actor: Adventurer) -> Steps:
    """Ask which item the actor uses, finish the form, log it and end their turn.

    Broken items and those in a pack cannot be used. The item has no effect by the rules. It is removed if the player
    says that it is used up.
    """
    item = form.pick(
        "item",
        "Item",
        [item for item in actor.items if not item.natural],
        why_not=why_broken,
        none=f"{actor.name} has no item within reach.",
    )
    is_spent = not item.contents and form.flag("used_up", "This uses it up")
    steps = _finish_without_roll(form, actor, f"uses {'up ' if is_spent else ''}their {bare(item.name)}")
    if is_spent:
        actor.items.remove(item)
    return steps


def _hide(form: Form[Adventure], actor: Adventurer) -> Steps:
    """Read the form for hiding, finish it, use the actor's Action, and return the step that rolls Agility.

    The difficulty is 7 plus the best Clarity among the conscious opponents. It is refused if there are none.
    """
    world = form.world
    watchers = [
        one for one in world.fight.fighters() or world.in_play() if one.is_up and one.is_party != actor.is_party
    ]
    if not watchers:
        form.refuse("There is no enemy to hide from. Roll a Check instead.", "maneuver")
    if actor.hiding:
        form.warn(f"{actor.name} is hidden already, and would be seen on a failure.")
    roll = read_roll(form, actor, "agility", "Hide", "Hide")
    roll.veiled = any(watcher.visibility != "shown" for watcher in watchers)
    show_roll(form, against_dc(roll, 7 + max(watcher.score("clarity", world.house_rules) for watcher in watchers)))
    use_action(form.done().world, actor)
    return [Hide(roll=roll)]


def _improvise(form: Form[Adventure], actor: Adventurer) -> Steps:
    """Ask what the actor tries, finish the form, use their Action, and return the step that rolls it as a check."""
    what = form.text("what", "What you try")
    attribute, dc = read_attribute(form), read_dc(form)
    roll = show_roll(form, against_dc(read_roll(form, actor, attribute, what, "Check"), dc))
    use_action(form.done().world, actor)
    return [Check(roll=roll)]


def _against_someone(aim: ContestKind) -> Callable[[Form[Adventure], Adventurer], Steps]:
    """Return the form function for a contest that first asks for a target."""
    return lambda form, actor: contest(form, aim, actor, read_target(form, actor))


MANEUVERS: dict[str, tuple[str, Callable[[Form[Adventure], Adventurer], Steps]]] = {
    "Defend": ("You get +2 Avoid until your next turn.", _defend),
    "Aid": ("An ally gets +1 on their next roll.", _aid),
    "Aim": ("You get +2 on your next ranged attack.", _aim),
    "Dash": ("You move twice as far this turn.", lambda form, actor: _finish_without_roll(form, actor, "dashes")),
    "Use an item": ("Light a torch, drink a potion or use some other item. The GM says what it does.", _use),
    "Trip": ("If you succeed, they fall prone, and have −2 Avoid until they stand up.", _against_someone("trip")),
    "Shove": ("If you succeed, you push them. Say where they end up.", _against_someone("shove")),
    "Disarm": ("If you succeed, they drop something that they are holding.", _against_someone("disarm")),
    "Hide": ("If you succeed, you get +2 on your next attack.", _hide),
    "Something else": ("Describe what you try, and roll a check for it.", _improvise),
}


@action("Maneuver", group="Fight", rule="Maneuvers", icon="wind")
def maneuver(form: Form[Adventure]) -> Steps:
    """Use your Action for something other than an attack, such as defending, hiding or tripping someone."""
    # The chosen maneuver's function in `MANEUVERS` reads the rest of the form and finishes it.
    actor = read_actor(form)
    name = form.pick("maneuver", "Maneuver", MANEUVERS, default=None if form.world.turns else "Aid")
    form.title = f"Maneuver: {name}"
    if special := [move.name for move in moves_of(form.library, actor)]:
        form.layout.help(f"Your sheet also has these special moves: {listed_briefly(special)}.")
    effect, run = MANEUVERS[name]
    form.note(effect)
    return run(form, actor)


@action("Stand up", group="Fight", rule="Maneuvers", icon="person-standing")
def stand(form: Form[Adventure]) -> None:
    """Get up after being knocked prone. You cannot move this turn, but you can still take your Action."""
    prone = [character for character in form.world.in_play() if character.prone]
    character = form.actor(
        prone,
        why_not=lambda one: f"{one.name} is pinned." if one.pinned else why_no_turn(form, one),
        none="You are not prone.",
    )
    form.done().say(f"{character.name} stands up.")
    character.prone = False
