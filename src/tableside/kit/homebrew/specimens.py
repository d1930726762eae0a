"""How an entry that is being written would look on a sheet, and the odds that it would give."""

from collections.abc import Iterator

from tableside.engine.actions import Likelihood, Specimen
from tableside.engine.keys import AT_NAME
from tableside.engine.library import Content, Library
from tableside.engine.rolls import Mod, Roll
from tableside.engine.sheets import Element, Listing, Row
from tableside.engine.text import signed
from tableside.kit.homebrew.amounts import settled, why_no_bonus, why_no_odds
from tableside.kit.homebrew.bonuses import Tally
from tableside.kit.homebrew.holders import Gauge
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.moves import is_everyones
from tableside.kit.homebrew.sheets import drawn_gauge, trait_row
from tableside.kit.homebrew.terms import UsualRoll
from tableside.kit.homebrew.trait_types import ROLLS, Gift, OwnCounter, Trait
from tableside.kit.homebrew.wording import bonus_in_words

MOST_ODDS = 12


def specimen(library: Library, entry: Content, others: list[Content], *, is_sound: bool) -> Specimen:
    """An entry of a library with all that it brings, and any `others` that are written with it.

    There are odds only if it `is_sound`.
    """
    found = [entry]
    for one in found:
        found += [*one.carried.traits, *one.carried.moves, *one.carried.counters] if isinstance(one, Gift) else []
    shown = list({(type(one), one.name): one for one in [*found, *others]}.values())
    parts: list[Element] = []
    if not isinstance(entry, OwnMove | Trait):
        parts.append(Listing("", [Row(entry.name, library.describe(entry))]))
    parts += [
        drawn_gauge(Gauge(one, {}), is_clock=one.of != "character") for one in shown if isinstance(one, OwnCounter)
    ]
    parts.append(Listing("Moves", [_move_row(library, one) for one in shown if isinstance(one, OwnMove)]))
    parts.append(Listing("Traits", [trait_row(library, one) for one in shown if isinstance(one, Trait)]))
    usual = next(iter(library.all(UsualRoll)), None)
    rolls = (
        [roll for one in shown for roll in _rolls_of(library, usual, one, one is entry)] if usual and is_sound else []
    )
    return Specimen(parts, [Likelihood(roll.label, roll.chances()) for roll in rolls[:MOST_ODDS]])


def _move_row(library: Library, move: OwnMove) -> Row:
    is_open = is_everyones(library, move) and not (move.requires or move.cost)
    return Row(move.name, library.describe(move), ["everyone has it"] if is_open else [])


def _rolls_of(library: Library, usual: UsualRoll, entry: Content, is_foremost: bool) -> Iterator[Roll]:
    score = usual.scores[len(usual.scores) // 2]
    if isinstance(entry, OwnMove) and entry.results:
        for one in usual.scores if is_foremost else [score]:
            yield from _move_roll(library, usual, entry, one)
    on_rolls = (
        [one for one in entry.bonuses if any(library.lookup(ROLLS, on) for on in one.on)]
        if isinstance(entry, Gift)
        else []
    )
    bonuses = [one for one in on_rolls if one.add or one.advantage != one.disadvantage]
    for at, bonus in enumerate(bonuses):
        plain = Roll(label=f"Without {entry.name}: {usual.name} at {signed(score)}", dice=usual.dice, bands=usual.bands)
        plain.mods = [Mod(score, "")]
        yield from [plain] if at == 0 else []
        number, dice = settled(bonus.add, lambda name, is_targets: 1)
        label = bonus_in_words(bonus, library) + " With each name at 1." * bool(AT_NAME.search(str(bonus.add)))
        if not (dice and why_no_bonus(dice)):
            tally = Tally([*plain.mods, Mod(number, "", dice)], [""] * bonus.advantage, [""] * bonus.disadvantage)
            yield tally.join(Roll(label=library.relabelled(label), dice=usual.dice, bands=usual.bands))


def _move_roll(library: Library, usual: UsualRoll, move: OwnMove, score: int) -> Iterator[Roll]:
    """A move's roll for someone whose every number is a score, unless odds cannot be given for that."""
    amount = settled(move.dice or usual.dice, lambda name, is_targets: score)
    dice, stat = (
        amount.dice or str(amount.number),
        library.called(move.stat) or "a stat" if move.adds_stat() else "each name",
    )
    if not why_no_odds(dice):
        roll = Roll(
            label=f"{move.name}, with {stat} at {signed(score)}", dice=dice, mods=[Mod(score * move.adds_stat(), "")]
        )
        roll.bands = [band for band, _ in move.banded()]
        yield roll
