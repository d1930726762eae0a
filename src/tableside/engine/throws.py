"""Rolling a command's dice, and recording them so that a reroll can run the command again."""

from collections.abc import Sequence

from msgspec import Struct

from tableside import dice
from tableside.engine.rolls import Mod, Outcome, Roll, extremes


class TypedFaces(Struct, frozen=True):
    """Faces of real dice that were typed in advance for a character's next roll, or else for any roll of the same seat.

    With no faces, it means that the table is to make that character's next roll.
    """

    by: str | None
    seat: str
    faces: tuple[int, ...]


class Throw(Struct, kw_only=True, omit_defaults=True):
    """The record of one roll in a command. In a script, a record with no faces is the one to roll again."""

    number: int = 0
    label: str = ""
    # The attempt that it is part of, as in `Line.attempt`, and the id of the character whom it most concerns.
    attempt: str = ""
    about: str | None = None
    # The id of the open action that made it.
    action: str = ""
    faces: list[int] = []
    again: bool = False
    typed: bool = False
    secret: bool = False
    # What its action still had typed ahead afterwards. For the throw to roll afresh, what it has beforehand.
    ahead: list[TypedFaces] = []
    # The characters who have paid to reroll it, and those who could.
    paid_by: list[str] = []
    payers: list[str] = []
    # The characters whom its action concerns. It is empty if that is not known.
    involved: list[str] = []
    # How many linked actions its command had started by then. Any later ones may follow from this roll.
    actions_started: int = 0


class DiceRoller:
    """Rolls the dice of one command, and numbers its rolls starting at `last_number` + 1.

    A `script` repeats the rolls of an earlier run. Any other faces come from `source`.
    """

    def __init__(self, source: dice.Source, last_number: int = 0, script: Sequence[Throw] | None = None) -> None:
        self.source = source
        self.last_number = last_number
        self.is_rerun = script is not None
        self.script = list(script or ())
        self.throws: list[Throw] = []

    def scripted(self, action: str) -> list[Throw]:
        """Return the records that are left in the script for one action. A record with no action fits any."""
        return [throw for throw in self.script if throw.action in (action, "")]

    def next_throw(self, action: str) -> Throw:
        """Add the record of an action's next roll to `throws`, and return it. No dice are rolled yet.

        It is taken out of the script if that has one left for the action, and is otherwise blank.
        """
        if self.script and (scripted := self.scripted(action)):
            self.script.remove(throw := scripted[0])
        else:
            throw = Throw()
        throw.action = action
        self.throws.append(throw)
        return throw

    def throw(self, roll: Roll, throw: Throw, typed: Sequence[int] = ()) -> Outcome:
        """Roll the dice, record their faces in `throw`, and return the outcome with its modifiers added.

        It uses the faces already in `throw` if there are any. Otherwise the roll gets the next number, and uses the
        `typed` faces or else random ones. A chained roll goes on while it shows its maximum, and is noted as
        "Critical". It does not roll `versus` or read the bands. Raises `DiceError` if the faces do not fit.
        """
        source = self.source
        if throw.faces:
            source = dice.Faces(throw.faces)
        else:
            self.last_number += 1
            throw.number, throw.label, throw.typed = self.last_number, roll.label, bool(typed)
            throw.attempt, throw.about = roll.attempt, roll.at or roll.first_by or roll.by
            source = dice.Faces(typed) if typed else source
        expression = dice_of(roll, throw.again)
        throw.faces, is_critical = [], False
        rolled = link = _roll_once(expression, source, throw.faces)
        while roll.chain and link.total == extremes(expression)[1]:
            for die in link.dice:
                die.exploded = True
            link, is_critical = _roll_once(expression, source, throw.faces), True
            rolled.dice += link.dice
            rolled.working += f" + {link.working}"
            rolled.total += link.total
        outcome = Outcome.of(rolled, throw.number, roll.label, typed=throw.typed)
        outcome.expression = expression
        outcome.mods = [_with_dice_rolled(mod, source, throw.faces) for mod in roll.mods]
        outcome.total += sum(mod.value for mod in outcome.mods)
        outcome.named = [
            Outcome.of(_roll_once(dice, source, throw.faces), throw.number, name, typed=False)
            for name, dice in (roll.named.others if roll.named else ())
        ]
        outcome.notes = list(roll.notes) if expression == roll.dice else []
        if is_critical:
            outcome.notes.append("Critical")
        outcome.against = "" if roll.veiled else roll.against
        return outcome


def _with_dice_rolled(mod: Mod, source: dice.Source, faces: list[int]) -> Mod:
    """Roll a modifier's dice, if it has any, and return it with their total included.

    Each face that is drawn is appended to `faces`.
    """
    if not mod.dice:
        return mod
    rolled = _roll_once(mod.dice, source, faces)
    return Mod(mod.value + rolled.total, f"{mod.reason} ({mod.dice}: {rolled.working})")


def _roll_once(expression: str, source: dice.Source, faces: list[int]) -> dice.Rolled:
    """Roll an expression and return the result, appending each face that it draws to `faces`.

    The rolls of a repeated expression are summed, and any target in the expression is ignored.
    """

    def remember(low: int, high: int) -> int:
        faces.append(source(low, high))
        return faces[-1]

    first, *more = dice.roll(expression, remember).rolls
    for rolled in more:
        first.dice += rolled.dice
        first.working += f" + {rolled.working}"
        first.total += rolled.total
    # A rule's bands judge the total, and not a target written into its dice.
    first.margin = None
    return first


def dice_of(roll: Roll, again: bool) -> str:
    """Return a roll's dice. With `again`, return the dice of its reroll instead, if it has different ones."""
    return roll.again if again and roll.again else roll.dice


def faces_taken(roll: Roll, faces: Sequence[int], again: bool = False) -> int:
    """Return how many of some faces a roll would use. Raises `DiceError` if they are too few or do not fit."""
    throw = Throw(again=again)
    DiceRoller(dice.Faces(faces)).throw(roll, throw)
    return len(throw.faces)


def script_for_reroll(throws: Sequence[Throw], throw: Throw, payer: str | None, ahead: list[TypedFaces]) -> list[Throw]:
    """Return a script that repeats a command's rolls, except that `payer` pays to roll `throw` again.

    `ahead` holds any real faces that were typed for the new roll. Later rolls of the same action are dropped from the
    script, since they may no longer happen, but what was paid to reroll them stays paid. If `payer` is None, the caller
    takes the new payment itself.
    """
    at = throws.index(throw)
    dropped = [later for later in throws[at:] if later.action == throw.action]
    # What was paid for the rolls that are now taken back stays paid.
    paid = [id for later in dropped for id in later.paid_by]
    afresh = Throw(action=throw.action, again=True, ahead=ahead, paid_by=[*paid, payer] if payer else paid)
    return [*throws[:at], afresh, *(later for later in throws[at:] if later not in dropped)]
