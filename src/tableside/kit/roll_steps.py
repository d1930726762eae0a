"""The base steps for a roll that has consequences: throw the dice, pause if someone can react, and apply the result."""

from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct, structs

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome, Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.world import W
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.events import after_roll
from tableside.kit.homebrew.onlookers import can_step_in, has_onlookers, onlookers_of
from tableside.kit.homebrew.reactions import Change, borrowed_reactions, reacts_to
from tableside.kit.homebrew.roll_reactions import AfterDice, Thrown, change_roll


class _Reactor(Struct):
    """Someone who has a reaction to one side's dice. `other` is the roll's target, or for an onlooker, its roller."""

    character: KitCharacter
    other: KitCharacter | None
    side: Roll
    is_onlooker: bool = False


class RollStep(Step[W], kw_only=True):
    """Throws the dice, waits for any question about them, and then applies the result.

    This is the one place where play pauses between the dice and their consequences. Reactions from packs come first.
    Then `ask_after_dice` lets 2D6 offer a Fate reroll, and Moonlands more tags. Most rolls subclass `OutcomeStep`.
    """

    # None until the dice have been thrown. In an opposed roll, the opponent's outcome is kept too.
    outcome: Outcome | None = None
    opposing_outcome: Outcome | None = None
    # The marks of the reactions that have been used or passed up. See `Opening`.
    reacted: list[str] = []
    # A reaction that has been paid for and not made yet, and whether it is the opponent's.
    change: tuple[Change, bool] | None = None
    # Who was found to have a reaction that could change this outcome, and its id, so that it is worked out only once.
    helpful: dict[str, str] = {}
    # The ids of the others who had a reaction to this roll when it was thrown.
    onlookers: list[str] = []

    @property
    def is_thrown(self) -> bool:
        """Whether the dice have been thrown."""
        return self.outcome is not None

    def with_marks(self, rewrite: Callable[[str], str]) -> Self:
        """Return a copy of this step with `rewrite` applied to each mark in `reacted`."""
        return structs.replace(self, reacted=list(map(rewrite, self.reacted)))

    def whole_roll(self, world: W) -> Roll:
        """Return the roll to make, with its bands and any opponent's roll. A subclass must implement this."""
        raise NotImplementedError

    def on_outcome(self, play: Play[W], outcome: Outcome) -> None:
        """Called with each outcome that has just been logged. By default it does nothing.

        A game overrides this to put the verdict in its own words.
        """

    def upshot(self, outcome: Outcome) -> Hashable:
        """Return all that makes a difference about an outcome: by default its band, or its total if it has none.

        A reaction is offered only if it could change this.
        """
        return outcome.band or outcome.total

    def could_put_out(self, world: W) -> bool:
        """Whether the present outcome could put someone out of play, so that no deadline may let it stand.

        By default it is False.
        """
        return False

    def call_off_if_moot(self, play: Play[W]) -> bool:
        """Return whether the roll should go no further. By default it returns False, and does nothing else.

        This is checked before the dice, and again after a pause. An override logs why before it returns True, or raises
        `Gone`.
        """
        return False

    def throw(self, play: Play[W]) -> None:
        """Throw the dice, log them, and pass the outcome to `keep`, which stores it and calls `on_outcome`."""
        roll = self.whole_roll(play.world)
        self.keep(play, play.roll(roll), play.lines[-1].roll if roll.versus else None)

    def keep(self, play: Play[W], outcome: Outcome, opposing: Outcome | None) -> None:
        """Store an outcome that has just been logged, and the opponent's, and then call `on_outcome`."""
        self.outcome, self.opposing_outcome, self.helpful = outcome, opposing, {}
        self.on_outcome(play, outcome)

    def _note_onlookers(self, play: Play[Any]) -> None:
        """Store in `onlookers` who else has a reaction to this roll now. Only they are offered one later."""
        if has_onlookers(play.world) and (thrown := self._thrown(play.world)):
            rollers = (play.world.find(side.by) for side in (thrown.roll, thrown.roll.versus) if side)
            self.onlookers = onlookers_of(play, "rolled", *filter(None, rollers))

    def _thrown(self, world: W) -> Thrown | None:
        """Return the roll with both sides' outcomes, or None if they are not all stored."""
        roll = self.whole_roll(world)
        is_whole = self.outcome and (self.opposing_outcome or not roll.versus)
        return Thrown(roll, self.outcome, self.opposing_outcome) if self.outcome and is_whole else None

    def _openings(self, world: Any) -> Iterator[tuple[AfterDice, Ask]]:
        """Yield (opening, question) for each character who can react to the dice now.

        The roller comes first, then any opponent, and then the onlookers. Before the dice, it yields nothing.
        """
        if not (thrown := self._thrown(world)):
            return
        for reactor in self._reactors(world, thrown.roll):
            opening = AfterDice(
                *(world, reactor.character, reactor.other, "rolled", self.reacted),
                helpful=self.helpful.get(reactor.character.id, ""),
                is_onlooker=reactor.is_onlooker,
                thrown=thrown,
                is_opponent=reactor.side is not thrown.roll,
                upshot=self.upshot,
                could_put_out=lambda: self.could_put_out(world),
            )
            if ask := opening.ask():
                yield opening, ask

    def _reactors(self, world: Any, roll: Roll) -> Iterator[_Reactor]:
        """Yield everyone who has a reaction to either side's dice: those who rolled, and then the onlookers."""
        sides = [(roller, side) for side in (roll, roll.versus) if side and (roller := world.find(side.by))]
        for roller, side in sides:
            if roller.id in self.helpful or reacts_to(roller, "rolled") or any(borrowed_reactions(world, roller)):
                yield _Reactor(roller, world.find(side.target), side)
        for onlooker in filter(None, map(world.find, self.onlookers)):
            for roller, side in sides:
                if can_step_in(world, onlooker, roller, "rolled"):
                    yield _Reactor(onlooker, roller, side, is_onlooker=True)

    def ask_after_dice(self, world: W) -> Ask | None:
        """Return the game's question that must be answered before the result is final. By default it returns None."""
        return None

    def answer_after_dice(self, form: Form[W]) -> Steps:
        """Read the answer to `ask_after_dice`. Return a copy of this step to go round again, or else `finish`.

        A subclass that overrides `ask_after_dice` must implement this.
        """
        raise NotImplementedError

    def paused(self) -> Self:
        """Return a plain copy of this step, to wait for the answer to a question about the dice."""
        return structs.replace(self)

    def on_resume(self, play: Play[W]) -> None:
        """Called after a pause, just before the step's result is applied. By default it does nothing."""

    def trigger_traits(self, play: Play[W]) -> None:
        """Let the traits of each side that rolled respond to the final result.

        A subclass must implement this, by calling `after_roll` for each side.
        """
        raise NotImplementedError

    def apply_result(self, play: Play[W]) -> Steps:
        """Apply the consequences of the final result, and return the steps that follow.

        A subclass must implement this.
        """
        raise NotImplementedError

    def finish(self, play: Play[W]) -> Steps:
        """Make the result final: trigger traits, apply the consequences, and return the steps that follow."""
        self.trigger_traits(play)
        return self.apply_result(play)

    def ask(self, world: W) -> Ask | None:
        """Return the question about the dice: first any reaction from a pack, and then that of `ask_after_dice`.

        Return None before the dice are thrown, and while a reaction's change is waiting to be made.
        """
        if not self.is_thrown or self.change:
            return None
        return next((ask for _, ask in self._openings(world)), None) or self.ask_after_dice(world)

    def answer(self, form: Form[W]) -> Steps:
        """Pay for a reaction or pass, and return this step to go on. Any other answer goes to `answer_after_dice`."""
        for opening, _ in self._openings(form.world):
            done, change, steps = opening.answer(form)
            pending = (change, opening.is_opponent) if change else None
            return [*steps, structs.replace(self, reacted=[*self.reacted, done], change=pending)]
        return self.answer_after_dice(form)

    def run(self, play: Play[W]) -> Steps:
        """Throw the dice or make a reaction's change, and apply the result unless a question must come first.

        In that case this returns a paused copy of the step, which calls `on_resume` and applies the result when it
        runs. The step stops first if `call_off_if_moot` returns True, and gives back what was paid for it.
        """
        if self.call_off_if_moot(play):
            self.on_cancel(play)
            return []
        if self.change and (thrown := self._thrown(play.world)):
            change, is_opponent = self.change
            self.keep(play, *change_roll(play, thrown, is_opponent, change)[1:])
            self.change = None
        elif not self.is_thrown:
            self.throw(play)
            self._note_onlookers(play)
        else:
            self.on_resume(play)
            return self.finish(play)
        for opening, _ in self._openings(play.world):
            self.helpful = {opening.character.id: opening.helpful}
            return [self.paused()]
        return [self.paused()] if self.ask_after_dice(play.world) else self.finish(play)


class OutcomeStep(RollStep[W], kw_only=True):
    """A `RollStep` whose result is the `Outcome` of one roll. A subclass provides `roll` and implements `resolve`."""

    if TYPE_CHECKING:

        @property
        def roll(self) -> Roll:
            """The roll to make. It is a field in some subclasses, and a property in others."""

    def resolve(self, play: Play[W], outcome: Outcome) -> Steps:
        """Apply the consequences of the final outcome, and return the steps that follow.

        A subclass must implement this.
        """
        raise NotImplementedError

    def whole_roll(self, world: W) -> Roll:
        """Return the step's own `roll`, as it is."""
        return self.roll

    def trigger_traits(self, play: Play[W]) -> None:
        """Let the roller's traits respond to the outcome, which counts as a miss if its tone is "bad"."""
        assert self.outcome is not None
        after_roll(play, self.roll, self.outcome.total, is_miss=self.outcome.tone == "bad")

    def apply_result(self, play: Play[W]) -> Steps:
        """Pass the stored outcome to `resolve`, and return the steps that follow."""
        assert self.outcome is not None
        return self.resolve(play, self.outcome)
