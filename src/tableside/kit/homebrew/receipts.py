"""Making the payment for a roll final once the roll is made, or refunding it if the roll never is.

A bonus is paid for when its form is sent, so that nothing is spent twice. Its roll can come much later, after a
question or real dice, and many things can stop it. The payment is therefore recorded in a `Receipt` on the sheet.
"""

from typing import Any

from tableside.engine.encoding import to_json
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.text import listed, signed
from tableside.kit.homebrew.changes import counter_label, drop_traits, tell_of, value_in_words
from tableside.kit.homebrew.effects import counter_changed
from tableside.kit.homebrew.holders import KitCharacter, Receipt


class RollEnds(Step[Any], tag="own.roll_ends"):
    """Ends the traits that lasted for one roll, once all of that roll's effects have been applied."""

    receipt: str

    def run(self, play: Play[Any]) -> Steps:
        for holder, receipt in _receipts(play, self.receipt):
            _close(play, holder, receipt)
        return []


def _receipts(play: Play[Any], id: str) -> list[tuple[KitCharacter, Receipt]]:
    """Return every receipt with this id, each with the character who has it."""
    return [(holder, one) for holder in play.world.everyone() for one in holder.receipts if one.id == id]


def keep_payments(play: Play[Any], roll: Roll) -> None:
    """Make the payments for a roll final, and start the effects of any counter that they emptied."""
    due = [(holder, receipt) for holder, receipt in _receipts(play, roll.receipt) if not receipt.is_rolled]
    for holder, receipt in due:
        receipt.is_rolled = True
        for name, amount in receipt.cost.items():
            bound = play.world.find_counter(holder, name)
            if bound and bound.counter.secret:
                tell_of(play, holder, bound, f"{counter_label(holder, bound)}: −{amount}, to {value_in_words(bound)}.")
            if bound and name in receipt.emptied:
                play.first += counter_changed(play, holder, bound, bound.counter.least + amount)
    # A roll that its form makes at once has no steps yet. Its receipts are closed when the command ends.
    if due and play.action.steps:
        play.action.steps.append(RollEnds(roll.receipt))


def close_stale_receipts(play: Play[Any]) -> None:
    """Close each receipt in this scene that no open action refers to any more."""
    held = [(holder, receipt) for holder in play.world.characters for receipt in holder.receipts]
    # Games keep rolls at any depth inside their steps, and move them from one action to another.
    open_actions = to_json(play.context.state.open) if held else b""
    for holder, receipt in held:
        if to_json(receipt.id) not in open_actions:
            _close(play, holder, receipt)


def _close(play: Play[Any], holder: KitCharacter, receipt: Receipt) -> None:
    """Remove a receipt, refund it if its roll was never made, and end the traits that the roll used up."""
    holder.receipts.remove(receipt)
    if not receipt.is_rolled:
        _give_back(play, holder, receipt)
    drop_traits(play, holder, lambda trait: trait.ends_with == receipt.id)


def _give_back(play: Play[Any], holder: KitCharacter, receipt: Receipt) -> None:
    """Refund the costs, uses and one-roll traits on the receipt of a roll that was never made."""
    kept = list(receipt.names)
    for use in receipt.uses:
        if use in holder.spent:
            holder.spent.remove(use)
    for trait in holder.traits:
        # In a fight, a trait that lasted through the turn ends with the turn, whether or not there was a roll.
        if trait.ends_with == receipt.id and not (trait.until == "turn" and play.world.fight.includes(holder)):
            trait.ends_with = ""
            kept.append(trait.name)
    if kept:
        play.note(holder, f"The roll was not made, so {holder.name} can still use {listed(dict.fromkeys(kept))}.")
    for name, amount in receipt.cost.items():
        if amount and (bound := play.world.find_counter(holder, name)):
            bound.set(bound.value + amount)
            news = f"{holder.name} gets back what was paid: {signed(amount)} {name}, to {value_in_words(bound)}."
            tell_of(play, holder, bound, news)
