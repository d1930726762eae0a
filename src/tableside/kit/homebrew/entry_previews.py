"""The workshop's preview of an entry: how it would look on a sheet, and the odds that it would give."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from msgspec import structs

from tableside.dice import DiceError
from tableside.engine.actions import EntryPreview, LabelledOdds
from tableside.engine.content import Content
from tableside.engine.keys import AT_NAME
from tableside.engine.library import Library
from tableside.engine.rolls import Band, Mod, Roll
from tableside.engine.sheets import Element, Listing, Row
from tableside.engine.workshop import UNNAMED
from tableside.kit.homebrew.amounts import evaluate, sample
from tableside.kit.homebrew.bonuses import Tally
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter
from tableside.kit.homebrew.effect_types import Result
from tableside.kit.homebrew.known_moves import is_common_move
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import UsualRoll, usual_roll
from tableside.kit.homebrew.roll_building import roll_by_keys
from tableside.kit.homebrew.roll_keys import has_own_rolls
from tableside.kit.homebrew.rule_types import ROLLS
from tableside.kit.homebrew.sheets import counter_element, trait_row
from tableside.kit.homebrew.trait_types import RuleSource, Trait
from tableside.kit.homebrew.wording import bonus_in_words

MOST_ODDS = 12


def entry_preview(library: Library, entry: Content, others: list[Content], *, is_sound: bool) -> EntryPreview:
    """Return the preview of an entry, everything that it grants, and the `others` that were written with it.

    Odds are included only if `is_sound`, which means that the entry has no errors.
    """
    found = [entry]
    for one in found:
        found += [*one.carried.traits, *one.carried.moves, *one.carried.counters] if isinstance(one, RuleSource) else []
    named = (one if one.name else structs.replace(one, name=UNNAMED) for one in [*found, *others])
    shown = list({(type(one), one.name): one for one in named}.values())
    parts: list[Element] = []
    if not isinstance(entry, OwnMove | Trait):
        parts.append(Listing("", [Row(entry.name, library.describe(entry))]))
    parts += [
        counter_element(BoundCounter(one.sized(sample), {}), is_clock=one.of != "character")
        for one in shown
        if isinstance(one, OwnCounter)
    ]
    parts.append(Listing("Moves", [_move_row(library, one) for one in shown if isinstance(one, OwnMove)]))
    parts.append(Listing("Traits", [trait_row(library, one) for one in shown if isinstance(one, Trait)]))
    odds = [roll for one in shown for roll in _rolls_of(library, one, one is entry)] if is_sound else []
    return EntryPreview(parts, odds[:MOST_ODDS])


def _move_row(library: Library, move: OwnMove) -> Row:
    """Return a move's row in the preview. A common move with no requirement or cost is tagged as everyone's."""
    is_open = is_common_move(library, move) and not (move.requires or move.cost)
    return Row(move.name, library.describe(move), ["everyone has this move"] if is_open else [])


def usual_bands(library: Library) -> list[Band]:
    """Return the bands that a new move is likely to have.

    In a custom game they are those of the first move that uses the game's dice, if there is one. Otherwise they are the
    usual roll's, or two even bands if it has none.
    """
    usual = usual_roll(library)
    moves = (one.as_rolled(library) for one in library.all(OwnMove) if one.results and not (one.dice or one.rolls))
    like = next(moves, None) if has_own_rolls(library) else None
    if like:
        return [band for band, _ in like.banded() if not (band.showing or band.only_if)]
    return usual.bands or _even_bands(library, usual)


def _even_bands(library: Library, usual: UsualRoll) -> list[Band]:
    """Return two bands, chosen so that a typical character reaches the higher one about half of the time.

    The list is empty if the usual dice are invalid.
    """
    score = usual.usual_score()
    added = Tally([] if usual.stats_in_dice(library) else [Mod(score, "")])
    try:
        roll = roll_by_keys(usual, "", lambda name, is_targets: score, added)
    except DiceError:
        return []
    totals, chances = zip(*sorted(roll.results().chances.items()), strict=True)
    middle = totals[bisect_right(list(accumulate(chances)), 0.5)]
    least = max(middle, totals[0] + 1)
    return [Band(f"{least} or more", least, "good"), Band(f"{least - 1} or less", None, "bad")]


def _rolls_of(library: Library, entry: Content, is_main_entry: bool) -> Iterator[LabelledOdds]:
    """Yield sample odds for an entry: for a move's results, or for the usual roll with and without each bonus.

    If `is_main_entry`, a move gets odds for every typical score. Otherwise it gets them only for the middle score.
    A roll that uses no numbers is shown once.
    """
    usual = usual_roll(library)
    score = usual.usual_score()
    bands = usual_bands(library) if isinstance(entry, UsualRoll | RuleSource) else []
    results = [Result(text="", at_least=band.least, name=band.name, tone=band.tone) for band in bands]
    plain = OwnMove(name=usual.what, results=results)
    move = plain if isinstance(entry, UsualRoll) else entry
    if isinstance(move, OwnMove) and move.results:
        stat = library.called(move.stat) or ("every number" if move.no_stat else "a stat")
        scores = usual.scores if is_main_entry else [score]
        labels = {one: f"{move.name}, with {stat} at {usual.say(one)}" for one in scores}
        rolls = [sample_roll(library, move, one) for one in usual.scores]
        if move.no_stat and len(rolls) > 1 and all(one == rolls[0] for one in rolls):
            labels = {score: move.name}
        for one, label in labels.items():
            yield from _roll(library, move, label, one, Tally())
    bonuses = entry.bonuses if isinstance(entry, RuleSource) and results else []
    on_rolls = (one for one in bonuses if any(library.lookup(ROLLS, on) for on in one.on))
    for at, bonus in enumerate(one for one in on_rolls if one.add or one.advantage != one.disadvantage):
        if at == 0:
            yield from _roll(
                library, plain, f"Without {entry.name}: {usual.what} at {usual.say(score)}", score, Tally()
            )
        number, dice = evaluate(bonus.add, lambda name, is_targets: 1)
        label = bonus_in_words(bonus, library) + " These odds count each named number as 1." * bool(
            AT_NAME.search(str(bonus.add))
        )
        tally = Tally([Mod(number, "", dice)], [""] * bonus.advantage, [""] * bonus.disadvantage)
        yield from _roll(library, plain, library.with_stat_labels(label), score, tally)


def sample_roll(library: Library, move: OwnMove, score: int, tally: Tally | None = None) -> Roll | None:
    """Return a move's roll for a character whose every number is `score`, or None if its dice are invalid.

    `tally` holds any further bonuses. An opponent or a difficulty is given the game's middle value.
    """
    move, tally = move.as_rolled(library), tally or Tally()

    def look_up(name: str, is_targets: bool) -> int:
        return score

    adds, usual = move.under or move.adds_stat(library), usual_roll(library)
    theirs = usual.usual_score()
    try:
        roll = roll_by_keys(move, "", look_up, structs.replace(tally, mods=[Mod(score * adds, ""), *tally.mods]))
        if move.against == "roll":
            roll.versus = roll_by_keys(move, "", lambda name, is_targets: theirs, Tally([Mod(theirs * adds, "")]))
    except DiceError:
        return None
    roll.bands = [band for band, _ in move.banded(look_up)]
    roll.mark = usual.usual_difficulty() if move.against in ("difficulty", "either") else roll.mark
    return roll


def _roll(library: Library, move: OwnMove, label: str, score: int, tally: Tally) -> Iterator[LabelledOdds]:
    """Yield the odds of a `sample_roll`, with a label that also says what it is against. Bad dice yield nothing."""
    usual = usual_roll(library)
    with suppress(DiceError):
        if roll := sample_roll(library, move, score, tally):
            if roll.versus:
                label += f", against an opponent with {usual.say(usual.usual_score())}"
            elif roll.mark is not None and not roll.is_under:
                label += f", against difficulty {roll.mark}"
            yield LabelledOdds(label, roll.chances())
