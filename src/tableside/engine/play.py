"""One command while it runs. Rules use a `Play` to narrate, to roll and to start linked actions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic

from msgspec import structs

from tableside.engine import limits, private_text
from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.log import Line, Role
from tableside.engine.off_stage import Departure
from tableside.engine.real_dice import RealDice
from tableside.engine.rolls import Outcome, Roll, most_hidden
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Open, OpenAction, Step, Steps
from tableside.engine.throws import DiceRoller, Throw
from tableside.engine.world import Character, W

if TYPE_CHECKING:
    from tableside.engine.forms import Form


class Play(Generic[W]):
    """One command while it runs. What is said and rolled is collected in `told`, by the id of its scene."""

    # The class of the command's forms, if it is not `Form`. A forecast fills them in by itself.
    form_type: "type[Form[Any]] | None" = None

    def __init__(self, context: SeatContext[W], dice_roller: DiceRoller) -> None:
        """Begin a command. Its running `action` starts as a new one with no steps, which is not yet in the state."""
        self.context = context
        self.world = context.world
        self.library = context.library
        self.dice_roller = dice_roller
        self.told: defaultdict[str, list[Line]] = defaultdict(list)
        # The action whose step is running.
        self.action: Open = OpenAction(
            id=f"{context.seq}-0", title="", card=context.seq, steps=[], thread=self.world.thread_id
        )
        # The title of the question that the command answers, if it is an answer.
        self.answered = ""
        # Set this when players learn something, so that only the GM can undo the command.
        self.revealed = False
        # The character in whose name the sender acts.
        self.speaker: Character | None = None
        # Set by `Form.save`. If the state turns out not to change, the command's lines are dropped.
        self.is_edit = False
        # The numbers of the rolls, on the answered action's card, that have been made again.
        self.replaced: list[int] = []
        # The NPCs who have gone off stage during this command.
        self.departures: list[Departure] = []
        self.real_dice = RealDice(context)
        self.private_writing = private_text.PrivateWriting(self)
        self.questions_asked: defaultdict[str, int] = defaultdict(int)
        # Steps to take before those that the running step returns, such as a trait's reaction to a miss.
        self.first: list[Step[W]] = []
        self._actions_started = 0
        self.steps_left = limits.STEPS
        self._cast = {character.id for character in self.world.everyone()}

    @property
    def lines(self) -> list[Line]:
        """The lines that this command has added to the present scene."""
        return self.told[self.world.thread_id]

    def has_lost_someone(self) -> bool:
        """Whether a character has been removed during this command."""
        return not self._cast <= {character.id for character in self.world.everyone()}

    @property
    def session(self) -> int:
        """The number of the session in which the running action began."""
        return self.world.session - self.action.outlived.count("session")

    def say(
        self,
        text: str,
        *,
        gm_only: bool = False,
        heading: bool = False,
        topic: str = "",
        attempt: str = "",
        role: Role = "",
        image: str = "",
    ) -> None:
        """Add a line to the present scene's log. See `Line` for the options.

        Only the GM reads it if `gm_only` is set or the running action is secret, and a private action's lines go only
        to its readers. A line with a `topic` also goes on the lore page.
        """
        to = self._audience(gm_only)
        self._tell(Line(text=text, to=to, heading=heading, topic=topic, attempt=attempt, role=role, image=image))

    def _tell(self, line: Line) -> None:
        """Add a line to the present scene's log, marked with the running action's branch."""
        line.branch = self.action.branch
        self.lines.append(line)

    def say_everywhere(self, text: str, *, heading: bool = False, role: Role = "") -> None:
        """Add a line to the log of every scene, even private ones. If the action is secret, only the GM reads it."""
        for id in self.world.scene_ids():
            with self.world.in_scene(id):
                self.say(text, heading=heading, role=role)

    def note(self, character: Character, text: str, role: Role = "") -> None:
        """Add a line about a character's numbers. Only the GM reads it if those numbers are hidden."""
        self.say(text, gm_only=character.visibility != "shown", role=role)

    def pay(self, text: str) -> None:
        """Log a payment that will not be refunded, and keep the line to show if the action is cancelled.

        It does not take the payment.
        """
        self.say(text)
        self.action.paid.append(text)

    def start(self, title: str, steps: Steps, *, same_card: bool = True) -> None:
        """Open a linked action in the present scene.

        It waits for its own answers, without holding up the running action, and is secret if that action is. Its lines
        go on the same card, unless `same_card` is off or the running action belongs to another scene.
        """
        self._actions_started += 1
        action, thread = self.action, self.world.thread_id
        is_beside = thread == action.thread
        is_branch = same_card and is_beside
        action.branches += is_branch
        linked = OpenAction(
            id=f"{self.context.seq}-{self._actions_started}",
            title=title,
            card=action.card if is_branch else 0,
            branch=f"{action.branch}.{action.branches}" if is_branch else "",
            steps=list(steps),
            secret=action.secret,
            readers=action.readers if is_beside else EVERYONE,
            typed_text=list(action.typed_text) if is_beside else [],
            # Each thread ends its own scenes.
            outlived=[period for period in action.outlived if is_beside or period != "scene"],
            earlier=dict(action.earlier) if is_beside else {},
            back_in=action.back_in if is_beside else "",
            thread=thread,
        )
        self.context.state.open.append(linked)

    def each(self, title: str, branches: Sequence[Steps]) -> Steps:
        """Run several lists of steps independently, and return the steps that the running action must take next.

        Each list that is not empty starts a linked action, and the result is empty. But if there is only one list, no
        action is started and that list is returned.
        """
        if len(branches) == 1:
            return branches[0]
        for steps in filter(None, branches):
            self.start(title, steps)
        return []

    def roll(self, roll: Roll, *, again: bool = False) -> Outcome:
        """Make a roll, log it, and return its outcome with its band or its table's entry.

        An opponent's roll in `versus` is made and logged too. With `again`, it uses the dice of a reroll. Within a
        step, it raises `AwaitsDice` if someone must first type in real dice.
        """
        could_be_typed = self.context.real_dice or self.action.typed
        if could_be_typed and self.real_dice.can_wait and not self.dice_roller.scripted(self.action.id):
            # Neither side rolls until both sides' real dice have been typed in.
            for one in filter(None, [roll, roll.versus]):
                self.real_dice.wait_for(self.action, one)
        outcome, opposing = self.throw(roll, again), None
        if roll.versus:
            own, opposing = self.lines[-1], self.roll(roll.versus)
            own.attempt = self.lines[-1].attempt = roll.attempt or roll.label
        roll.judge(outcome, opposing)
        return outcome

    def reroll(self, roll: Roll, earlier: Outcome, payer: Character) -> Outcome:
        """Charge a character for a reroll, announce it, and return the outcome of making the roll again.

        The `earlier` roll is recorded as replaced. It must have had no consequences yet.
        """
        rerolls = self.context.game.reroll_rule
        assert rerolls is not None
        rerolls.pay(payer)
        self.pay(rerolls.announcement(payer, earlier.label))
        self.strike(earlier)
        return self.roll(roll.remade_by(payer.id), again=True)

    def strike(self, earlier: Outcome) -> None:
        """Strike an earlier roll on this card through, because another replaces it. Its consequences are not undone.

        A roll from an earlier command is added to `replaced`, for the table to strike.
        """
        if own := [line for line in self.lines if line.roll and line.roll.number == earlier.number]:
            own[0].struck_by = self.context.seq
        else:
            self.replaced.append(earlier.number)

    def restate(self, roll: Roll, outcome: Outcome, opposing: Outcome | None) -> tuple[Outcome, Outcome | None]:
        """Log the changed outcome of a roll, and that of its `versus`, and return copies of them. No dice are thrown.

        One that this command has rolled keeps its number, and its old line is removed. Any other gets a new number, and
        its old line stays until the caller uses `strike`.
        """

        def logged(side: Roll, changed: Outcome) -> Outcome:
            """Log and return one side's changed outcome, in place of any unstruck line for it in this command."""
            fresh = [one for one in self.lines if one.roll and one.roll.number == changed.number and not one.struck_by]
            for line in fresh:
                self.lines.remove(line)
            if not fresh:
                self.dice_roller.last_number += 1
            new = structs.replace(changed, number=changed.number if fresh else self.dice_roller.last_number)
            self._tell_roll(side, new).attempt = self._attempt(roll) or (roll.label if roll.versus else "")
            return new

        return logged(roll, outcome), logged(roll.versus, opposing) if roll.versus and opposing else None

    def throw(self, roll: Roll, again: bool) -> Outcome:
        """Throw a roll's dice, log them and return the outcome, without reading its bands. Rules call `roll` instead.

        It uses recorded faces if a reroll is running the command again, and then also charges whoever paid for that
        reroll. Otherwise it uses typed faces or random ones. With `again`, it uses the dice of a reroll. Players are
        not shown the total if the roller's numbers are hidden.
        """
        action = self.action
        throw = self.dice_roller.next_throw(action.id)
        if throw.faces or throw.again:
            action.typed = list(throw.ahead)
        self._record_for_rerolls(roll, throw)
        if throw.again and not throw.faces and action.typed:
            # A reroll is made by whoever pays for it, whose faces come first.
            roll = roll.remade_by(action.typed[0].by)
            self.real_dice.fresh.append(action.typed[0])
        throw.again |= again
        throw.secret = action.secret
        faces = () if throw.faces else self.real_dice.take(action, roll, throw.again)
        outcome = self.dice_roller.throw(roll, throw, faces)
        throw.ahead = list(action.typed)
        roller = self.world.find(roll.first_by or roll.by)
        outcome.hides = most_hidden(roll.hidden_part, "sum" if roller and roller.visibility != "shown" else "")
        self._tell_roll(roll, outcome)
        return outcome

    def _record_for_rerolls(self, roll: Roll, throw: Throw) -> None:
        """Charge whoever has paid to reroll a throw, and record whom it concerns and who could pay to reroll it."""
        if not throw.faces:
            throw.involved = sorted({*self.action.involved(), *filter(None, [roll.by, roll.at, roll.target])})
            throw.actions_started = self._actions_started
        if rerolls := self.context.game.reroll_rule:
            for payer in throw.paid_by:
                rerolls.pay(self.world.character(payer))
            throw.payers = [character.id for character in rerolls.payers(self.world)]

    def _tell_roll(self, roll: Roll, outcome: Outcome) -> Line:
        """Add a roll's outcome to the log, and return its line."""
        line = Line(
            roll=outcome,
            to=self._audience(False),
            attempt=self._attempt(roll),
            against_party=self.context.is_against_party(roll),
        )
        # What a table's entry means is told in the line that follows.
        line.role = "working" if roll.table else ""
        self._tell(line)
        return line

    def _attempt(self, roll: Roll) -> str:
        """Return a roll's title on its card, which is usually its own `attempt`.

        A roll in an answer may be on someone else's card. If it has no `attempt`, and its label does not name the
        roller, its title is the roller's name and the label.
        """
        roller = self.world.find(roll.first_by or roll.by) if self.answered and not roll.attempt else None
        return f"{roller.name}: {roll.label}" if roller and roller.name not in roll.label else roll.attempt

    def _audience(self, gm_only: bool) -> Audience:
        """Return who reads a line that the running action says in the present scene.

        Only the GM does if `gm_only` is set or the action is secret. Otherwise the action's readers do in its own
        scene, and everyone does in any other.
        """
        # If a private action affects another scene, all of that scene's readers are told.
        is_here = self.world.thread_id == self.action.thread
        if gm_only or self.action.secret:
            return GM_ONLY
        return self.action.readers if is_here else EVERYONE
