"""One character's turn, as a form plans it: a move, and an action."""

from collections.abc import Callable

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import listed
from tableside.engine.world import by_id
from tableside.games.moonlands.beings import Being
from tableside.games.moonlands.challenges import Effort, read_effort, skill_roll
from tableside.games.moonlands.outcomes import MoveOn
from tableside.games.moonlands.state import Story, Zone
from tableside.games.moonlands.tags import PendingCosts, taggable
from tableside.games.moonlands.zones import FAR, Journey, routes, travel, why_no_way, why_out_of_range
from tableside.kit.homebrew.bonuses import Bonuses, RollContext, read_bonuses, show_roll

Deed = Callable[[Play[Story]], Steps]
"""What to do once the form is sent."""


def why_no_turn(form: Form[Story], being: Being) -> str | None:
    """Why someone cannot take a turn now, or None."""
    return form.world.fight.why_not_up(being) or form.why_held(form.world.leader(being)) or form.why_held(being)


def read_actor(form: Form[Story], among: Callable[[Being], object] = bool, none: str = "") -> Being:
    """Ask which of the sender's characters acts, of those in play that `among` accepts."""
    beings = [being for being in form.world.in_play() if among(being)]
    own = next((being for being in beings if not form.world.is_party(being)), None)
    return form.actor(beings, why_not=lambda being: why_no_turn(form, being), default=own, none=none)


def warn_of_no_way_back(form: Form[Story], being: Being, start: str | None, journey: Journey) -> None:
    """If someone could not return from where a journey ends, say so on the form, and add it to the journey's news."""
    if start and start not in routes(form.world, being, journey.zone):
        name = by_id(form.world.zones, start).name
        journey.news += f", with no way back to {name}"
        form.warn(f"{being.name} will have no way back to {name}.")


class Turn:
    """One character's turn, as it is planned.

    In a side's turn, each has a `prefix` for its fields; all share a `costs`.
    """

    def __init__(self, costs: PendingCosts, actor: Being, prefix: str = "") -> None:
        self.costs, self.actor, self.prefix = costs, actor, prefix
        self.form, self.world = costs.form, costs.form.world
        self.zone = actor.zone
        self.movement = 1 + actor.power("Speed") - actor.moved if self.world.turns else FAR
        self.is_over = False
        # The latest move that is planned.
        self.journey: Journey | None = None
        # The names of the creatures that will Block for the actor in the Zone where the turn starts.
        self.blockers = [one.name for one in self.world.blockers(actor)]
        self._has_acted = False
        self._deeds: list[Deed] = []

    def plan(self, deed: Deed) -> None:
        """Add something to do once the form is sent."""
        self._deeds.append(deed)

    def show_odds(self, roll: Roll) -> None:
        """Show a roll's odds. A whole side's turn has many rolls and one button, so there each gets a line."""
        if self.prefix:
            self.show_chance(roll)
        else:
            show_roll(self.form, roll)

    def show_chance(self, roll: Roll) -> None:
        """Show in a line how likely a roll is to succeed."""
        if self.form.seat.gm or not roll.hides_odds:
            chance = sum(one.chance for one in roll.chances() if one.tone == "good")
            # Beside the button, unless a score of foes might crowd out the form.
            show = self.form.note if self.form.seat.gm else self.form.cost
            show(f"{roll.label}: {chance:.0%}")

    def read_dice(self, effort: Effort) -> None:
        """Offer the box for real dice. Their faces go with the roll, which may wait long for its defence."""
        self.form.own_dice(effort.roll, f"{self.prefix}faces")

    def read_move(
        self, name: str, label: str, *, required: bool = False, may_run: bool = False, likely: Zone | None = None
    ) -> None:
        """Ask for a Zone to move to, and plan the move. With `may_run`, the action can be given up to go further.

        The form starts from going as far as can be toward the `likely` Zone.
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
                f"{self.prefix}run", "Give up the action, to go further", self.movement <= 0 or zone is likely
            )
        if self.movement + self.is_over <= 0:
            form.problem(
                self.prefix + name, f"{actor.name} has moved already this turn. Give up the action to go further."
            )
        self.go(travel(world, self.zone, ways[zone.id], max(0, self.movement) + self.is_over))

    def go(self, journey: Journey) -> None:
        """Plan a journey, and plan whatever follows from where it ends."""
        actor = self.actor
        warn_of_no_way_back(self.form, actor, self.zone, journey)
        if self._has_acted and self.blockers and journey.zone != actor.zone:
            self.form.warn(f"{actor.name} moves away from {listed(self.blockers)}, and loses that Block.")
        self.zone, self.movement, self.journey = journey.zone, self.movement - journey.spent, journey
        self.form.note(f"{actor.name} {journey.news or 'stays'}.")
        is_afterwards = self._has_acted

        def deed(play: Play[Story]) -> Steps:
            actor.moved += journey.spent
            if is_afterwards:
                return [MoveOn(actor.id, journey)]
            journey.make(play, actor)
            return []

        self.plan(deed)

    def why_too_far(self, target: Being, reach: int) -> str | None:
        """Why a target is beyond a reach from where the actor will be, or None."""
        zone = self.zone if target is self.actor else target.zone
        return why_out_of_range(self.world, self.zone, zone, reach, target.name)

    def others(self) -> list[Being]:
        """Everyone else in play, opponents first."""
        world, actor = self.world, self.actor
        others = [one for one in world.in_play() if one is not actor]
        return sorted(
            others,
            key=lambda one: (one.side == actor.side, world.is_party(one) == world.is_party(actor), bool(one.magi)),
        )

    def effort(self, skill: str, label: str, *kinds: str, other: Being | None = None) -> Effort:
        """Ask for the bonuses and tags on the actor's roll of a skill, and plan to pay for them."""
        bonuses = read_bonuses(self.form, RollContext(self.actor, kinds, skill, other), prefix=self.prefix)
        return self.effort_with(bonuses, label, other)

    def effort_with(self, bonuses: Bonuses, label: str, other: Being | None) -> Effort:
        """Like `effort`, once the bonuses have been asked for."""
        heading = f"{self.actor.name} tags Aspects" if self.prefix else ""
        roll, tags = skill_roll(self.world, self.actor, bonuses, label), taggable(self.world, self.actor, other)
        effort = read_effort(self.costs, self.actor, roll, self.prefix, tags, heading=heading)

        def pay(play: Play[Story]) -> Steps:
            effort.tagging.pay(play, self.actor)
            return []

        self.plan(pay)
        return effort

    def act(self, read: "Callable[[Turn], None]") -> None:
        """Ask for the turn's action with `read`, and then for any move that is left."""
        read(self)
        self.is_over = self._has_acted = True
        if self.world.turns and self.zone == self.actor.zone and self.movement > 0:
            self.form.layout.section(f"{self.actor.name} then moves", folded=True)
            self.read_move("then_to", "Afterwards, to")
            self.form.layout.section()

    def take(self, play: Play[Story]) -> Steps:
        """Do all that was planned, end the turn if it is over, and give the steps that follow."""
        steps: list[Step[Story]] = [step for deed in self._deeds for step in deed(play)]
        self.actor.compelled_at = self.world.leader(self.actor).compelled_at = 0
        if self.is_over:
            self.world.fight.end_turn(self.actor)
        return steps


def act_alone(form: Form[Story], actor: Being, read: Callable[[Turn], None]) -> Steps:
    """The rest of the form for one character's action, which `read` asks for."""
    turn = Turn(PendingCosts(form), actor)
    turn.act(read)
    return turn.take(form.done())
