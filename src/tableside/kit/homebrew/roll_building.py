"""Building a roll from a move's keys: a plain total, a dice pool, or a roll under a stat."""

from collections.abc import Sequence

from msgspec import structs

from tableside.dice import DiceError
from tableside.engine.rolls import Mod, Roll, most_hidden
from tableside.engine.text import signed
from tableside.kit.homebrew.amounts import LookUp, evaluate_pool, why_unrollable
from tableside.kit.homebrew.bonuses import Tally
from tableside.kit.homebrew.named_rolls import named_dice_of
from tableside.kit.homebrew.roll_keys import RollKeys


def _sum_in_words(mods: Sequence[Mod]) -> str:
    """List some modifiers with their reasons, such as "+2 Might, −1 cover"."""
    return ", ".join(f"{signed(mod.value)} {mod.reason}" for mod in mods)


def roll_by_keys(keys: RollKeys, label: str, look_up: LookUp, tally: Tally) -> Roll:
    """Build a roll from a pack's `keys`, such as `dice` and `pool`, and from `tally`, which must include the stat.

    In a pool the modifiers and any advantage add dice, and the `at_zero` dice are used if none are left. In a roll
    under, the modifiers raise the number to roll under. The roll has no bands yet. Raises `DiceError`.
    """
    roll, more = Roll(label=label, dice="", is_under=bool(keys.under)), 0
    plain, rolled = [one for one in tally.mods if one.value], [one for one in tally.mods if one.dice]
    roll.hides = most_hidden(*(mod.hides for mod in tally.mods))
    if keys.pool:
        roll.hides = roll.hides and "dice"
        edge = bool(tally.advantage) - bool(tally.disadvantage)
        plain += [Mod(edge, ", ".join(tally.advantage if edge > 0 else tally.disadvantage))] if edge else []
        more, tally = sum(mod.value for mod in plain), Tally(rolled)
        roll.notes = [f"Dice: {_sum_in_words(plain)}"] if plain else []
    elif keys.under:
        roll.mark = tally.total
        roll.against, roll.notes = (
            f"{roll.mark} or under",
            [f"Number to roll under: {_sum_in_words(plain)}"] if plain else [],
        )
        tally = structs.replace(tally, mods=[Mod(0, one.reason, f"-({one.dice})") for one in rolled])
    roll.dice, is_empty = evaluate_pool(keys.dice, look_up, more)
    if is_empty and keys.at_zero:
        roll.dice, roll.is_empty = evaluate_pool(keys.at_zero, look_up)[0], True
        roll.notes.append("No dice are left in the pool")
    roll.named = named_dice_of(keys, look_up)
    for dice in [tally.join(roll).dice, *(dice for _, dice in roll.other_dice)]:
        if why := why_unrollable(dice):
            raise DiceError(why)
    return roll
