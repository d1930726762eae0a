"""Rolling a pack's move, and finding its result."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, get_args

from msgspec import structs

from tableside.engine.encoding import to_json
from tableside.engine.errors import Gone
from tableside.engine.named_dice import Groups
from tableside.engine.play import Play
from tableside.engine.repeats import same_for_equal
from tableside.engine.rolls import RESULT, Outcome, Roll, Tone
from tableside.engine.steps import Step, Steps
from tableside.kit.homebrew.amounts import MOST
from tableside.kit.homebrew.dangers import could_put_out
from tableside.kit.homebrew.effect_types import Consequence, Result
from tableside.kit.homebrew.effects import apply_pack_result
from tableside.kit.homebrew.events import after_roll, result_number
from tableside.kit.homebrew.local_values import with_values
from tableside.kit.homebrew.move_types import MISSES
from tableside.kit.homebrew.participants import Participants
from tableside.kit.roll_steps import OutcomeStep
from tableside.kit.world import AnyKitWorld


class MoveRoll(OutcomeStep[Any], tag="own.roll"):
    """Rolls a pack's move, and applies its result."""

    character: str
    target: str | None
    roll: Roll
    results: list[Result]
    targets: list[str] = []
    # True if it is one of a group's rolls, in which case a `GroupResult` later in the action decides the result.
    in_group: bool = False

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return the ids of the mover and all the targets, who must not change before the roll is resolved."""
        return [self.character, *filter(None, [self.target]), *self.targets]

    @property
    def parties(self) -> Participants:
        """The characters whom the move can affect."""
        return Participants(self.character, self.target, self.targets)

    def possible(self) -> list[Consequence]:
        """Return every consequence that this roll could have."""
        return possible_consequences(self.roll, self.results)

    def throw(self, play: Play[Any]) -> None:
        """Throw the dice. Raises `Gone` first if the move's targets have left."""
        check_targets(play.world, self.target, self.targets)
        super().throw(play)

    def upshot(self, outcome: Outcome) -> Hashable:
        """Return the outcome's result as JSON, with its amounts filled in, so that two outcomes can be compared."""
        return to_json(result_of(self.roll, self.results, outcome))

    def could_put_out(self, world: AnyKitWorld) -> bool:
        """Whether the result that has been thrown, or one of its choices, could put the mover or one of the party out.

        Call it only after the dice are thrown.
        """
        assert self.outcome is not None
        result = result_of(self.roll, self.results, self.outcome)
        return could_put_out(world, self.parties, result.consequences())

    def trigger_traits(self, play: Play[Any]) -> None:
        """Make the roll's payments final, and let the mover's traits respond. In an opposed roll, the target's do too.

        The target's roll counts as neither a miss nor a success.
        """
        outcome, opposing = self.outcome, self.opposing_outcome
        assert outcome is not None
        after_roll(play, self.roll, outcome.counts_as, is_miss=outcome.tone == "bad", outcome=outcome)
        if self.roll.versus and opposing:
            opposing = structs.replace(opposing, margin=opposing.total - outcome.total)
            after_roll(play, self.roll.versus, opposing.total, is_miss=None, outcome=opposing)

    def resolve(self, play: Play[Any], outcome: Outcome) -> Steps:
        """Apply the move's result for the band that was rolled, and return the steps that follow, such as a choice.

        In a group, the result is only recorded on the action's `GroupResult`, and no steps are returned.
        """
        result = result_of(self.roll, self.results, outcome)
        if not self.in_group:
            return apply_pack_result(play, self.parties, result)
        group = next(step for step in play.action.steps if isinstance(step, GroupResult))
        rank = (
            -get_args(Tone).index(outcome.tone),
            -self.roll.place_of(outcome),
            result_number(self.roll, outcome),
        )
        group.rolled.append(Rolled(self.character, rank, outcome.tone == "bad", result))
        return []


class Rolled(NamedTuple):
    """One character's part in a group's roll. A higher `rank` is a better roll."""

    character: str
    rank: tuple[int, int, int]
    is_miss: bool
    result: Result


class GroupResult(Step[Any], tag="own.group_result"):
    """Collects a group's rolls, and then applies the result of the best or the worst to the leader's move."""

    parties: Participants
    counts: Literal["best", "worst"]
    rolled: list[Rolled] = []

    def involves(self) -> Sequence[str]:
        """Return the ids of the leader and all the targets, who must not change before the result is applied."""
        return [self.parties.you, *filter(None, [self.parties.target]), *self.parties.targets]

    def deciding(self) -> Rolled | None:
        """Return the roll that counts so far, with `@misses` filled in, or None if nobody has rolled."""
        if not self.rolled:
            return None
        one = (max if self.counts == "best" else min)(self.rolled, key=lambda one: one.rank)
        return one._replace(result=with_values(one.result, {MISSES: sum(each.is_miss for each in self.rolled)}))

    def run(self, play: Play[Any]) -> Steps:
        """Apply the result of the roll that counts, and return the steps that follow.

        If several rolled, log whose roll it is. Nothing happens if nobody has rolled. Raises `Gone` if the leader has
        left.
        """
        if (deciding := self.deciding()) is None:
            return []
        play.world.character(self.parties.you)
        if len(self.rolled) > 1 and (roller := play.world.find(deciding.character)):
            play.say(f"{roller.name}’s roll is the {self.counts}, so it counts for the group.")
        return apply_pack_result(play, self.parties, deciding.result)


def check_targets(world: AnyKitWorld, target: str | None, targets: Sequence[str]) -> None:
    """Raise `Gone` if a move's `target` has left, or all of its `targets` have, so that its roll is called off."""
    if target:
        world.character(target)
    if targets and not any(map(world.find, targets)):
        raise Gone(targets[0])


def result_of(roll: Roll, results: list[Result], outcome: Outcome) -> Result:
    """Return the move's result for the band that the outcome fell in, with `@result` and any named dice filled in."""
    return _filled_in(results[roll.place_of(outcome)], result_number(roll, outcome), roll.groups_in(outcome))


@same_for_equal()
def _filled_in(result: Result, number: int, groups: Groups) -> Result:
    """Return a result with `@result` set to `number`, and with its named dice filled in from `groups`."""
    return with_values(result, {RESULT: number, **dict(groups)})


def possible_consequences(roll: Roll, results: list[Result]) -> list[Consequence]:
    """Return every consequence that a move's roll could have, each with the highest `@result` that could give it.

    Named dice are tried at their lowest and at their highest. If the odds are hidden, every result is
    treated as possible, so that a warning cannot reveal which are not.
    """
    best = {band.name: MOST for band in roll.bands} if roll.hides_odds else roll.best_results()
    banded = ((band, one) for band, one in zip(roll.bands, results, strict=True) if band.name in best)
    extremes = roll.extreme_groups()
    filled_in = (with_values(one, {RESULT: best[band.name], **dict(end)}) for band, one in banded for end in extremes)
    return [what for one in filled_in for what in one.consequences()]
