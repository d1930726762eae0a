"""Rolling real dice: who makes each roll, the faces that they have typed in, and asking for those faces."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tableside.dice import DiceError, parse
from tableside.dice.reading import describe_dice, reading
from tableside.engine.errors import Refusal
from tableside.engine.rolls import Roll
from tableside.engine.seats import Seat
from tableside.engine.steps import Ask, Open, Step, Steps
from tableside.engine.throws import TypedFaces, faces_taken

if TYPE_CHECKING:
    from tableside.engine.forms import Form
    from tableside.engine.seat_context import SeatContext


class AwaitsDice(Exception):
    """Raised when a roll must wait for someone to type in their dice. `why` is set if earlier faces did not fit."""

    def __init__(self, roll: Roll, why: str = "") -> None:
        self.roll = roll
        self.why = why


def rolling_seat(context: "SeatContext[Any]", by: str | None) -> Seat | None:
    """Return the seat that rolls for the character with id `by`. That is their player, or else the GM.

    For a roll that a player makes with no character, `by` is the id of their seat. It returns None if the context does
    not list the seat, as in a forecast.
    """
    roller = context.world.find(by)
    player = context.world.player_of(roller) if roller else next((by for seat in context.seats if seat.id == by), None)
    return next((seat for seat in context.seats if seat.id == player or (seat.gm and not player)), None)


def uses_real_dice(context: "SeatContext[Any]", by: str | None) -> bool:
    """Whether the table allows real dice, and the seat that rolls for a character uses them and is not away."""
    maker = rolling_seat(context, by) if context.real_dice else None
    return maker is not None and maker.own_dice and not maker.away


def has_secret_dice(roll: Roll, seat: Seat | None) -> bool:
    """Whether a seat may not know which dice a roll uses. If so, the table rolls them."""
    return roll.hidden_part == "dice" and not (seat and seat.gm)


def typed_for(context: "SeatContext[Any]", action: Open, roll: Roll) -> TypedFaces | None:
    """Return the faces that were typed in advance during an action for whoever makes this roll, or None.

    Those typed for the same character come first, and then any spare faces from the seat that rolls. They are not used
    up, or checked against the dice. A result with no faces means that the table rolls.
    """
    if not action.typed:
        return None
    maker = rolling_seat(context, roll.by)
    own = (typed for typed in action.typed if typed.by == roll.by)
    spare = (typed for typed in action.typed if typed.faces and maker and typed.seat == maker.id)
    return next(own, None) or next(spare, None)


def what_to_roll(roll: Roll) -> str:
    """Return a sentence that tells someone which real dice to roll."""
    chain = ", and roll again each time you get the highest total" if roll.chain else ""
    # What is added to the dice may be a secret.
    in_words = describe_dice if roll.hides_odds else reading
    added = "".join(f", then {in_words(parse(dice)[0])}" for dice in roll.added_dice)
    added += "".join(f", then {in_words(parse(dice)[0])} for {name}" for name, dice in roll.other_dice)
    if added and "d" not in roll.dice.lower():
        return f"Roll{added.removeprefix(', then')}."
    own = ", then ".join(map(in_words, parse(roll.dice)))
    return f"Roll {own}{chain}{added}."


def not_needed(faces: Sequence[int]) -> str:
    """Return the log's line about faces that were typed in for a roll that never happened."""
    return f"Typed in, but not needed: {', '.join(map(str, faces))}."


def why_faces_do_not_fit(roll: Roll, faces: tuple[int, ...], again: bool = False) -> str | None:
    """Return why some faces cannot be used for a roll, or None. Extra faces are allowed.

    With `again`, they are checked against the dice of a reroll.
    """
    try:
        faces_taken(roll, faces, again)
    except DiceError as error:
        return f"{roll.label}: {error}"
    return None


class RealDice:
    """Hands the faces that people have typed in to the rolls of one command."""

    def __init__(self, context: "SeatContext[Any]") -> None:
        self.context = context
        # Whether a roll can wait for real dice now. It can while a step runs, but not in a form.
        self.can_wait = False
        # The seats that are not asked for their dice because a default is being taken, by the action's id.
        self.excused: dict[str, list[Seat | None]] = {}
        # The faces that were typed with this command. Only these can still be refused.
        self.fresh: list[TypedFaces] = []

    def type_ahead(self, action: Open, by: str | None, faces: Sequence[int]) -> None:
        """Store the sender's faces on an action, for a character's next rolls.

        With no faces, the table rolls the next one.
        """
        self.fresh.append(TypedFaces(by, self.context.seat.id, tuple(faces)))
        action.typed.insert(0, self.fresh[-1])

    def hand_on(self, action: Open, by: str) -> None:
        """Move a character's typed faces from an action to the newest open action, replacing any that it has.

        Call it straight after `Play.start`.
        """
        linked = self.context.state.open[-1]
        linked.typed = [typed for typed in action.typed if typed.by == by]
        action.typed = [typed for typed in action.typed if typed.by != by]

    def _can_be_typed(self, roll: Roll) -> bool:
        """Whether a roll has any dice, and the seat that rolls it may know which they are."""
        return roll.has_dice and not has_secret_dice(roll, rolling_seat(self.context, roll.by))

    def wait_for(self, action: Open, roll: Roll) -> None:
        """Raise `AwaitsDice` if a roll's seat uses real dice, is not `excused`, and has not typed the faces in yet.

        It also raises if faces typed with an earlier command do not fit the roll, and then discards them. A roll with
        no dice, or with dice that are secret from that seat, never waits.
        """
        if roll.faces or not self._can_be_typed(roll):
            return
        typed = typed_for(self.context, action, roll)
        if typed is None:
            excused = self.excused.get(action.id, ())
            if uses_real_dice(self.context, roll.by) and rolling_seat(self.context, roll.by) not in excused:
                raise AwaitsDice(roll)
        elif typed.faces and typed not in self.fresh and (why := why_faces_do_not_fit(roll, typed.faces)):
            # To refuse would punish whoever is answering now, for faces that someone typed earlier.
            action.typed.remove(typed)
            raise AwaitsDice(roll, f"The dice that you typed earlier do not fit this roll. {why}")

    def take(self, action: Open, roll: Roll, again: bool) -> Sequence[int]:
        """Use up and return the typed faces for a roll. An empty result means that the table rolls.

        The roll's own `faces` come first, unless `again` says that it is a reroll. Faces that do not fit raise
        `Refusal` if they were typed with this command, and are otherwise left unused.
        """
        if roll.faces and not again:
            return roll.faces
        typed = typed_for(self.context, action, roll)
        if typed is None or not self._can_be_typed(roll):
            return ()
        if typed.faces and (why := why_faces_do_not_fit(roll, typed.faces, again)):
            if typed in self.fresh:
                raise Refusal(why, "faces")
            return ()
        at, taken = action.typed.index(typed), faces_taken(roll, typed.faces, again) if typed.faces else 0
        rest = [replace(typed, faces=typed.faces[taken:])] if typed.faces[taken:] else []
        action.typed[at : at + 1] = rest
        if typed in self.fresh:
            self.fresh += rest
        return typed.faces[:taken]


class TypeDice(Step[Any], tag="table.type_dice"):
    """A question that asks for the faces of real dice. The step that makes the roll comes after it."""

    roll: Roll
    why: str = ""
    has_default: bool = True
    # The id of the seat that is asked, if it makes the roll with no character.
    seat: str = ""

    def target_has_left(self, world: Any) -> bool:
        """Whether the roll is aimed at a character who has been removed, or at a hero who is dead or has retired."""
        if (id := self.roll.at or self.roll.target) is None:
            return False
        target = world.find(id)
        return target is None or (target.hero and world.lost_in(target) is not None)

    def ask(self, world: Any) -> Ask:
        """Ask the roller for their dice, and keep them from acting until then. Any default lets the table roll."""
        who = [roller.id] if (roller := world.find(self.roll.by)) else []
        return Ask(
            title=f"Roll your dice: {self.roll.label}",
            text=self.why,
            who=who,
            seat=self.seat,
            default={} if self.has_default else None,
            holds=who,
        )

    def answer(self, form: "Form[Any]") -> Steps:
        """Ask for the faces, and store them on the action for the step that rolls next. With none, the table rolls."""
        faces = form.read_faces(self.roll, "faces")
        form.button = "Send the dice" if form.args.get("faces") else "Roll for me"
        label = self.roll.label
        form.will(f"Uses your dice for “{label}”" if faces else f"Tableside rolls “{label}” for you")
        play = form.done()
        play.real_dice.type_ahead(play.action, self.roll.by, faces)
        return []
