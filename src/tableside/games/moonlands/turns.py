"""Planning one character's turn, which is a move and an action.

A form must not change the world until it is sent. So the code that asks for fields adds functions to a plan, and
`Turn.take` runs them afterwards.
"""

from collections.abc import Callable

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import listed
from tableside.engine.world import by_id
from tableside.games.moonlands.challenges import TaggedRoll, read_tagged_roll, skill_roll
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.outcomes import MoveAfterAction
from tableside.games.moonlands.state import Story, Zone
from tableside.games.moonlands.tags import PendingCosts, taggable
from tableside.games.moonlands.zones import FAR, Journey, routes, travel, why_no_way, why_out_of_range
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.roll_forms import read_bonuses, show_roll

PlannedChange = Callable[[Play[Story]], Steps]
"""A function that makes one planned change after the form is sent, and returns the steps that follow."""


def why_no_turn(form: Form[Story], character: MoonlandsCharacter) -> str | None:
    """Return the reason that the character cannot take a turn now, or None if they can.

    In a conflict it must be their turn. At any time, neither they nor their magi may have a question to answer first.
    The caller checks that they are in play.
    """
    return (
        form.world.fight.why_not_up(character)
        or form.why_held(form.world.leader(character))
        or form.why_held(character)
    )


def read_actor(
    form: Form[Story], among: Callable[[MoonlandsCharacter], object] = bool, none: str = ""
) -> MoonlandsCharacter:
    """Ask which of the sender's characters acts, among those in play for which `among` returns true, and return them.

    A character who cannot take a turn now is disabled. `none` is the message for refusing if there is nobody.
    """
    characters = [character for character in form.world.in_play() if among(character)]
    own = next((character for character in characters if not form.world.is_party(character)), None)
    return form.actor(characters, why_not=lambda character: why_no_turn(form, character), default=own, none=none)


def warn_of_no_way_back(form: Form[Story], character: MoonlandsCharacter, start: str | None, journey: Journey) -> None:
    """If the character could not get back to `start` after the journey, say so on the form and in its log text."""
    if start and start not in routes(form.world, character, journey.zone):
        name = by_id(form.world.zones, start).name
        journey.news += f", with no way back to {name}"
        form.warn(f"{character.name} will have no way back to {name}.")


class Turn:
    """One character's turn, while a form plans it.

    `zone` and `movement` are where the actor will be, and how far they can still go, after the moves planned so far.
    When one form holds several turns, each has its own `prefix` for field names, and all share one `costs`.
    """

    def __init__(self, costs: PendingCosts, actor: MoonlandsCharacter, prefix: str = "") -> None:
        """Start an empty plan on the form of `costs`, from where the actor stands.

        In a conflict, their movement is 1 plus their Speed, less what they have spent. Otherwise it is unlimited.
        """
        self.costs, self.actor, self.prefix = costs, actor, prefix
        self.form, self.world = costs.form, costs.form.world
        self.zone = actor.zone
        self.movement = 1 + actor.power("Speed") - actor.moved if self.world.turns else FAR
        # True once the actor's action is used or given up, so that taking this plan ends their turn.
        self.is_over = False
        # The most recently planned move.
        self.journey: Journey | None = None
        # The names of the creatures that will Block for the actor in the Zone where the turn starts.
        self.blockers = [one.name for one in self.world.blockers(actor)]
        # The receipt id of the most recently planned roll, or "" if none is planned.
        self.receipt = ""
        self._has_acted = False
        self._changes: list[PlannedChange] = []

    def plan(self, change: PlannedChange) -> None:
        """Add a function for `take` to run once the form is sent."""
        self._changes.append(change)

    def show_odds(self, roll: Roll) -> None:
        """Show the roll's full odds, or only its chance of success if the form holds several turns."""
        if self.prefix:
            self.show_chance(roll)
        else:
            show_roll(self.form, roll)

    def show_chance(self, roll: Roll) -> None:
        """Show the roll's chance of success in one line, unless it is hidden from the sender."""
        if self.form.seat.gm or not roll.hides_odds:
            chance = sum(one.chance for one in roll.chances() if one.tone == "good")
            # A player sees it beside the button. The Storyteller may have twenty foes, so theirs go in the notes.
            show = self.form.note if self.form.seat.gm else self.form.cost
            show(f"{roll.label}: {chance:.0%}")

    def read_dice(self, effort: TaggedRoll) -> None:
        """Ask for the faces of real dice, if the table uses them. They are stored until the roll is made."""
        self.form.own_dice(effort.roll, f"{self.prefix}faces")

    def read_move(
        self, name: str, label: str, *, required: bool = False, may_run: bool = False, likely: Zone | None = None
    ) -> None:
        """Ask for a Zone to move toward, in a field called `name`, and plan as much of the move as the actor can make.

        Unless it is `required`, the actor can stay, and `likely` is the Zone to fill in. With `may_run`, they can give
        up their action for one more point of movement, which sets `is_over`.
        """
        form, world, actor = self.form, self.world, self.actor
        ways = routes(world, actor, self.zone)
        onward = next(
            (legs[0].to for legs in ways.values() if legs and actor.crossing and legs[0].border == actor.crossing[0]),
            None,
        )

        def why_not(zone: Zone) -> str | None:
            return why_no_way(world, actor, self.zone, zone, ways)

        zones = [zone for zone in world.zones if zone.id != self.zone]
        if required:
            default = by_id(zones, onward) if onward else None
            zone: Zone | None = form.pick(
                self.prefix + name,
                label,
                zones,
                default=default,
                why_not=why_not,
                none="There is nowhere else to go.",
            )
        else:
            zone = form.maybe(
                self.prefix + name,
                label,
                zones if self.movement > 0 else [],
                nothing="Stay",
                default=likely,
                why_not=why_not,
            )
        if zone is None:
            return
        if may_run and sum(leg.cost for leg in ways[zone.id]) > self.movement:
            self.is_over = form.flag(
                f"{self.prefix}run", "Give up the action to move one Zone further", self.movement <= 0 or zone is likely
            )
        if self.movement + self.is_over <= 0:
            form.problem(
                self.prefix + name, f"{actor.name} has moved already this turn. Give up the action to go further."
            )
        self.go(travel(world, self.zone, ways[zone.id], max(0, self.movement) + self.is_over))

    def go(self, journey: Journey) -> None:
        """Add the journey to the plan, and update `zone` and `movement` so that later fields start from its end.

        The form warns if there is no way back or a Block is lost. A move that is planned after the action waits until
        the action's steps have run.
        """
        actor = self.actor
        warn_of_no_way_back(self.form, actor, self.zone, journey)
        if self._has_acted and self.blockers and journey.zone != actor.zone:
            self.form.warn(f"{actor.name} moves away from {listed(self.blockers)}, and loses that Block.")
        self.zone, self.movement, self.journey = journey.zone, self.movement - journey.spent, journey
        self.form.note(f"{actor.name} {journey.news or 'stays'}.")
        is_afterwards = self._has_acted

        def change(play: Play[Story]) -> Steps:
            actor.moved += journey.spent
            if is_afterwards:
                return [MoveAfterAction(actor.id, journey)]
            journey.make(play, actor)
            return []

        self.plan(change)

    def why_too_far(self, target: MoonlandsCharacter, reach: int) -> str | None:
        """Return the reason that the target is out of reach, or None if they are within `reach` Zones.

        The distance is measured from where the actor will be after the moves planned so far.
        """
        zone = self.zone if target is self.actor else target.zone
        return why_out_of_range(self.world, self.zone, zone, reach, target.name)

    def others(self) -> list[MoonlandsCharacter]:
        """Return every other character in play, with opponents first."""
        world, actor = self.world, self.actor
        others = [one for one in world.in_play() if one is not actor]
        return sorted(
            others,
            key=lambda one: (one.side == actor.side, world.is_party(one) == world.is_party(actor), bool(one.magi)),
        )

    def read_roll(self, skill: str, label: str, *kinds: str, other: MoonlandsCharacter | None = None) -> TaggedRoll:
        """Ask for the bonuses and tags on the actor's roll of a skill, plan to pay for them, and return the roll.

        `kinds` are the kinds of roll for bonuses to match, such as "Cast". `other` is the opponent, if there is one.
        """
        bonuses = read_bonuses(self.form, RollContext(self.actor, kinds, skill, other), prefix=self.prefix)
        return self.read_tags(bonuses, label, other)

    def read_tags(self, bonuses: Bonuses, label: str, other: MoonlandsCharacter | None) -> TaggedRoll:
        """Ask for the tags on a roll whose bonuses are already chosen, plan to pay for them, and return the roll.

        `other` is the opponent, if there is one, whose Aspects are listed among the first.
        """
        heading = f"{self.actor.name} tags Aspects" if self.prefix else ""
        roll, tags = skill_roll(self.world, self.actor, bonuses, label), taggable(self.world, self.actor, other)
        effort = read_tagged_roll(self.costs, self.actor, roll, self.prefix, tags, heading=heading)

        def pay(play: Play[Story]) -> Steps:
            effort.tagging.pay(play, self.actor)
            return []

        self.plan(pay)
        self.receipt = roll.receipt
        return effort

    def act(self, read: "Callable[[Turn], None]") -> None:
        """Ask for the turn's action by calling `read`, and mark the action as used.

        In a conflict, the form then offers a move afterwards, if the actor has movement left and has planned no change
        of Zone.
        """
        read(self)
        self.is_over = self._has_acted = True
        if self.world.turns and self.zone == self.actor.zone and self.movement > 0:
            self.form.layout.section(f"Move {self.actor.name} afterwards", folded=True)
            self.read_move("then_to", "Move to")
            self.form.layout.section()

    def take(self, play: Play[Story]) -> Steps:
        """Run the plan, end the actor's turn if their action is used, and return the steps that follow.

        Having acted, the actor and their magi can be Compelled again.
        """
        steps: list[Step[Story]] = [step for change in self._changes for step in change(play)]
        # The changes refer to this turn, and that cycle would keep the whole state until the next collection.
        self._changes.clear()
        self.actor.compelled_at = self.world.leader(self.actor).compelled_at = 0
        if self.is_over:
            self.world.fight.end_turn(self.actor)
        return steps


def act_alone(form: Form[Story], actor: MoonlandsCharacter, read: Callable[[Turn], None]) -> Steps:
    """Ask for one character's action by calling `read`, finish the form, take the turn, and return its steps."""
    turn = Turn(PendingCosts(form), actor)
    turn.act(read)
    return turn.take(form.done())
