"""Making the payment for a roll final once the roll is made, or refunding it if the roll never is.

A bonus is paid for when its form is sent, so that nothing is spent twice. Its roll can come much later, after a
question or real dice, and many things can stop it. The payment is therefore recorded in a `Receipt` on the sheet.
"""

from typing import Any

from tableside.engine.encoding import to_json
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import listed
from tableside.kit.game import move_rules
from tableside.kit.homebrew.changes import change_in_words, drop_traits, log_counter, value_in_words
from tableside.kit.homebrew.characters import KitCharacter, Receipt
from tableside.kit.homebrew.effects import counter_changed
from tableside.kit.homebrew.wording import cost_in_words


class RollEnds(Step[Any], tag="own.roll_ends"):
    """Ends the traits that lasted for one roll, once all of that roll's effects have been applied."""

    receipt: str

    def run(self, play: Play[Any]) -> Steps:
        """Close everyone's receipts for this roll, which ends the traits that it used up."""
        for character, receipt in _receipts(play, self.receipt):
            _close(play, character, receipt)
        return []


def _receipts(play: Play[Any], id: str) -> list[tuple[KitCharacter, Receipt]]:
    """Return every receipt with this id, each with the character who has it."""
    return [(character, one) for character in play.world.everyone() for one in character.receipts if one.id == id]


def keep_payments(play: Play[Any], roll: Roll) -> None:
    """Make the payments for a roll final, and queue the effects of any counter that they emptied.

    Payments from secret counters are logged only now. If the action has steps, a `RollEnds` step is added after them.
    """
    due = [(character, receipt) for character, receipt in _receipts(play, roll.receipt) if not receipt.is_rolled]
    for character, receipt in due:
        receipt.is_rolled = True
        for name, amount in receipt.cost.items():
            bound = play.world.find_counter(character, name)
            if bound and bound.counter.secret:
                log_counter(play, character, bound, change_in_words(character, bound, -amount))
            if bound and name in receipt.emptied:
                play.first += counter_changed(play, character, bound, bound.counter.least + amount)
    # A roll that its form makes at once has no steps yet. Its receipts are closed when the command ends.
    if due and play.action.steps:
        play.action.steps.append(RollEnds(roll.receipt))


def close_stale_receipts(play: Play[Any]) -> None:
    """Close each receipt in this scene that no open action refers to, refunding it if its roll was never made."""
    held = [(character, receipt) for character in play.world.characters for receipt in character.receipts]
    # Games keep rolls at any depth inside their steps, and move them from one action to another.
    open_actions = to_json(play.context.state.open) if held else b""
    for character, receipt in held:
        if to_json(receipt.id) not in open_actions:
            _close(play, character, receipt)


def _close(play: Play[Any], character: KitCharacter, receipt: Receipt) -> None:
    """Remove a receipt, refund it if its roll was never made, and end the traits that the roll used up.

    The game's `close_receipt` is called too.
    """
    character.receipts.remove(receipt)
    if not receipt.is_rolled:
        _refund(play, character, receipt)
    move_rules(play.context).close_receipt(play, character, receipt)
    drop_traits(play, character, lambda trait: trait.ends_with == receipt.id)


def _refund(play: Play[Any], character: KitCharacter, receipt: Receipt) -> None:
    """Refund the costs, uses and one-roll traits on the receipt of a roll that was never made.

    In a fight, a trait that was to last for the turn is not refunded.
    """
    kept = list(receipt.names)
    for use in receipt.uses:
        if use in character.spent:
            character.spent.remove(use)
    for trait in character.traits:
        # In a fight, a trait that lasted through the turn ends with the turn, whether or not there was a roll.
        if trait.ends_with == receipt.id and not (trait.until == "turn" and play.world.fight.includes(character)):
            trait.ends_with = ""
            kept.append(trait.name)
    if kept:
        play.note(character, f"The roll was not made, so {character.name} can still use {listed(dict.fromkeys(kept))}.")
    for name, amount in receipt.cost.items():
        if amount and (bound := play.world.find_counter(character, name)):
            bound.set(bound.value + amount)
            news = f"{character.name} gets back {cost_in_words({name: amount})}, and now has {value_in_words(bound)}."
            log_counter(play, character, bound, news)
