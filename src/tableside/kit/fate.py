"""Fate points, which characters are awarded and can spend."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from msgspec import Meta

from tableside.engine.endings import why_behind
from tableside.engine.errors import Refusal
from tableside.engine.forms import Form
from tableside.engine.merging import ADDITIVE
from tableside.engine.play import Play
from tableside.engine.rerolls import RerollRule
from tableside.engine.text import counted, sentence
from tableside.kit.homebrew.characters import KitCharacter


class FateCharacter(KitCharacter, kw_only=True):
    """A character with Fate points."""

    fate: Annotated[int, Meta(title="Fate points", ge=0), ADDITIVE] = 0


def fate_points(number: int) -> str:
    """Return a number of Fate points in words, such as "2 Fate points"."""
    return counted(number, "Fate point")


def why_no_fate(character: FateCharacter) -> str | None:
    """Return the reason why the character cannot spend a Fate point, if they have none, or else None."""
    return None if character.fate else f"{character.name} has no Fate point to spend."


def show_fate_cost(form: Form[Any], payer: FateCharacter, points: int = 1, when: str = "") -> None:
    """Show on the form what the action costs in Fate points, beside the number that the payer has.

    Nothing is checked or paid. `when` is a condition to show with the cost, such as "if they accept".
    """
    form.spend(fate_points(points), payer, payer.fate, when=when)


def spend_fate(
    play: Play[Any], character: FateCharacter, points: int, purpose: str, *, is_refundable: bool = False
) -> None:
    """Deduct Fate points and log the payment. The caller must check that the character has enough.

    `purpose` finishes the sentence in the log, such as "on tags". Set `is_refundable` if a step's `on_cancel` will give
    the points back.
    """
    character.fate -= points
    log = play.say if is_refundable else play.pay
    log(f"{character.name} spends {fate_points(points)} {sentence(purpose)}")


def gain_fate(play: Play[Any], character: FateCharacter, points: int, reason: str = "") -> None:
    """Give a character Fate points, and log the gain."""
    character.fate += points
    play.note(character, sentence(f"{character.name} gains {fate_points(points)}{': ' + reason if reason else ''}"))


def lose_and_gain_fate(play: Play[Any], character: FateCharacter, lost: int, gained: int) -> None:
    """Take `lost` Fate points from a character, or all that they have if that is fewer, and then give them `gained`.

    Each change is logged. This is how a pack's `spend` and `gain` effects are applied.
    """
    if lost := min(lost, character.fate):
        character.fate -= lost
        play.note(character, f"{character.name} loses {fate_points(lost)}.")
    if gained:
        gain_fate(play, character, gained)


def award_fate(form: Form[Any], candidates: Sequence[Any], most: int) -> None:
    """Ask for some of the `candidates`, up to `most` points and a reason. Finish the form, and award each the points.

    A candidate cannot be chosen while `why_behind` gives a reason. Each award is logged.
    """
    recipients = form.picks("to", "To", candidates, least=1, why_not=lambda one: why_behind(form.world, one))
    points = form.number("points", "Points", 1, least=1, most=most)
    reason = form.sentence("reason", "Reason", required=False)
    play = form.done()
    for character in recipients:
        gain_fate(play, character, points, reason)


class FateReroll(RerollRule):
    """Lets one Fate point buy one reroll. `payers` is a function that lists the characters who may pay now."""

    rule = "Fate"

    def __init__(self, payers: Callable[[Any], Sequence[FateCharacter]]) -> None:
        self._payers = payers

    def payers(self, world: Any) -> Sequence[FateCharacter]:
        """Return the characters who may pay for a reroll now, by calling the function that the game supplied."""
        return self._payers(world)

    def show_cost(self, form: Form[Any], payer: FateCharacter) -> None:
        """Show on the form that a reroll costs one Fate point, beside the number that the payer has."""
        show_fate_cost(form, payer)

    def pay(self, payer: FateCharacter) -> None:
        """Deduct one Fate point, without logging it. Raises `Refusal` if the payer has none."""
        if not payer.fate:
            raise Refusal(f"{payer.name} had no Fate point when that roll was made.", rule=self.rule)
        payer.fate -= 1

    def announcement(self, payer: FateCharacter, label: str) -> str:
        """Return the log line that says the payer spends a Fate point to reroll the roll called `label`."""
        return f"{payer.name} spends {fate_points(1)} to reroll “{label}”."
