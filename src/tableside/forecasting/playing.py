"""Playing one fight by sending a game's real actions and answers, as its tactic chooses them."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any, NamedTuple

from tableside.engine import runner
from tableside.engine.encoding import to_json
from tableside.engine.errors import Gone, Refusal
from tableside.engine.fields import Args
from tableside.engine.forecasts import MAX_ROUNDS, Choice, Ending, FightResult, Forecaster, Order
from tableside.engine.log import ANSWER
from tableside.engine.play import Play
from tableside.engine.repeats import Memory, remembering
from tableside.engine.rolls import Roll
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Ask, Open
from tableside.engine.throws import DiceRoller, Throw
from tableside.engine.world import Character
from tableside.forecasting.tactic_form import TacticForm

# A fight is stopped if one turn, with all its questions, takes more commands than this.
_MOST_IN_A_TURN = 500


class Sent(NamedTuple):
    """A command that the rules have accepted, with its whole arguments, and the `Play` that ran it."""

    action: str
    args: Args
    speaker: Character | None
    play: Play[Any]


class _Stuck(Exception):
    """The fight cannot go on, because the rules refuse everything or have refused something half done."""


class TacticPlay(Play[Any]):
    """A command of a forecast's fight. `sent` is its own form, once that has been accepted."""

    sent: TacticForm | None = None

    def _record_for_rerolls(self, roll: Roll, throw: Throw) -> None:
        """Record nothing, since a forecast never runs a command again."""


class _RecordedForm(TacticForm):
    def done(self, *, pay: bool = True) -> Play[Any]:
        """Finish the form as usual, and store it as the play's `sent` if it is the command's first."""
        play = super().done(pay=pay)
        if isinstance(play, TacticPlay) and play.sent is None:
            play.sent = self
        return play


TacticPlay.form_type = _RecordedForm


class Fights:
    """Plays the fight that starts in a `context` as often as it is asked to. The context itself does not change."""

    def __init__(self, context: SeatContext[Any], tactic: Forecaster[Any]) -> None:
        self._start, self._stored, self._tactic = context, to_json(context.state).decode(), tactic
        # Every choice that has been made in any of the fights.
        self.choices: set[Choice] = set()
        self._memory = Memory()

    def play(self, seed: int, number: int, watch: Callable[[Sent], None] | None = None) -> FightResult:
        """Play the fight with this `number` in the sample of a `seed`, and add the choices made in it to `choices`.

        The same seed and number give the same fight. `watch` is called after each command that is accepted.
        """
        start = self._start
        context = SeatContext(start.game, start.game.load(self._stored), start.library, runner.TABLE)
        with remembering(self._memory):
            return _Fight(context, self._tactic, dice_for(seed, number), self.choices, watch).play()


def dice_for(seed: int, number: int) -> Callable[[int, int], int]:
    """Return the dice of one fight. They use only `random()`, whose numbers Python promises never to change."""
    random = Random(f"{seed} {number}").random
    return lambda low, high: low + int(random() * (high - low + 1))


class _Fight:
    """One playing of a fight."""

    def __init__(
        self,
        context: SeatContext[Any],
        tactic: Forecaster[Any],
        dice: Callable[[int, int], int],
        choices: set[Choice],
        watch: Callable[[Sent], None] | None,
    ) -> None:
        self._context, self._world, self._tactic = context, context.world, tactic
        self._dice, self._choices, self._watch = dice, choices, watch
        self._last_roll = 0
        self._rounds_before = max(0, tactic.round(self._world) - 1)
        self._round = self._rounds_before + 1
        # Whose turn it is and in which round, the orders that they have tried, and the command at which it began.
        self._turn: tuple[str, int] | None = None
        self._tried: set[tuple[str, str]] = set()
        self._turn_began = 0

    def play(self) -> FightResult:
        """Play until one side is down and nothing is left to answer, or until the fight has to be stopped.

        A fight that is stopped is "unfinished", and one in which both sides fall is "lost".
        """
        world, heroes = self._world, list(self._world.heroes())
        try:
            self._send("", runner.settle)
            self._answer_all()
            if not self._tactic.round(world) and len(self._sides_standing()) > 1:
                self._act(self._tactic.opening(world))
                self._answer_all()
            while self._take_turn():
                self._answer_all()
            sides = self._sides_standing()
        except _Stuck:
            sides = {True, False}
        ending: Ending = "unfinished" if len(sides) > 1 else "won" if sides == {True} else "lost"
        fallen = {hero.name: world.has_fallen(hero) for hero in heroes}
        return FightResult(ending, self._round - self._rounds_before, fallen, self._context.seq)

    def _sides_standing(self) -> set[bool]:
        """Return the set of sides that can still fight, in which True is the party and False is its foes."""
        world = self._world
        return {world.is_party(one) for one in world.characters if not (one.shared or world.has_fallen(one))}

    def _take_turn(self) -> bool:
        """Send the best order that whoever is up has not yet used this turn. Raises `_Stuck` if all are refused.

        Return False, and send nothing, if the fight is over or has gone on too long.
        """
        world, tactic = self._world, self._tactic
        with world.read_only():
            fighter, round = tactic.next_fighter(world), tactic.round(world)
            if fighter is None or round > self._rounds_before + MAX_ROUNDS:
                return False
            if self._turn != (fighter.id, round):
                self._turn, self._tried, self._turn_began = (fighter.id, round), set(), self._context.seq
            self._round = round
            for order in tactic.orders(world, fighter):
                if (order.action, order.key) not in self._tried and self._act(order):
                    self._tried.add((order.action, order.key))
                    return True
        raise _Stuck

    def _act(self, order: Order) -> bool:
        """Send an order's action, and return whether its form was accepted. Raises `_Stuck` as `_send` does."""
        action = self._context.game.actions[order.action]
        return self._send(order.action, partial(runner.act, action=action, args=order.args))

    def _answer_all(self) -> None:
        """Answer each open question, the oldest first. One that takes no answer at all is cancelled."""
        context, waiting = self._context, self._context.state.open
        while waiting:
            action = waiting[0]
            with self._world.read_only():
                ask = context.ask(action) or runner.question_of(context, action)
                is_answered = any(
                    self._send(ANSWER, partial(runner.answer, action=action, ask=ask, args=args))
                    for args in self._answers(action, ask)
                )
            if not is_answered:
                self._send("cancel", partial(_cancel, action=action))
            waiting = context.state.open

    def _answers(self, action: Open, ask: Ask) -> Iterator[Args]:
        """Yield the tactic's answers to a question, then its default, and then an empty answer."""
        yield from self._tactic.answers(self._world, action, ask)
        yield runner.question_of(self._context, action).default or {}
        yield {}

    def _send(self, name: str, run: Callable[[Play[Any]], None]) -> bool:
        """Run one command, record its choices and tell the watcher. Return False if its form was refused.

        Raises `_Stuck` if the turn has taken too many commands, or if a refusal comes after the state may have changed.
        That is assumed when `name` is "" or "cancel", since those commands have no form.
        """
        context = self._context
        if context.seq - self._turn_began > _MOST_IN_A_TURN:
            raise _Stuck
        context.seq += 1
        play = TacticPlay(context, DiceRoller(self._dice, self._last_roll))
        try:
            run(play)
        except (Refusal, Gone):
            # A table would throw the whole command away, but here the state has already changed.
            if play.sent or name in ("", "cancel"):
                raise _Stuck from None
            context.seq -= 1
            return False
        fields, speaker = (play.sent.fields, play.sent.speaker) if play.sent else ([], None)
        self._last_roll, play.sent = play.dice_roller.last_number, None
        for field in fields:
            if field.value and field.kind in ("pick", "fixed"):
                self._choices.add((field.name, str(field.value)))
            elif isinstance(field.value, list):
                self._choices.update((field.name, value) for value in field.value)
        if self._watch:
            self._watch(Sent(name, {field.name: field.value for field in fields}, speaker, play))
        return True


def _cancel(play: Play[Any], action: Open) -> None:
    """Cancel an open action, and run whatever follows from that."""
    runner.cancel(play, action)
    runner.settle(play)
