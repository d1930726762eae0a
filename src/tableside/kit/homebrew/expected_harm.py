"""The harm that one use of a move deals on average, worked out exactly from its dice and its results."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from tableside.dice import DiceError
from tableside.engine.keys import at_name
from tableside.engine.library import Library
from tableside.engine.named_dice import Groups
from tableside.engine.rolls import RESULT, Mod, Roll
from tableside.engine.spreads import totals_of
from tableside.kit.homebrew.amounts import MAX_COUNTER, STAT, LookUp, evaluate
from tableside.kit.homebrew.asking import range_now
from tableside.kit.homebrew.bonuses import Tally
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.effect_types import Choice, Consequence, Effects
from tableside.kit.homebrew.local_values import with_values
from tableside.kit.homebrew.move_types import MISSES, OwnMove, names_led_to
from tableside.kit.homebrew.pack_terms import usual_roll, words_of
from tableside.kit.homebrew.roll_building import roll_by_keys

# How many moves of a chain are followed.
_MOST_FOLLOWED = 3

Harms = Callable[[Effects], Sequence[int | str]]
"""A function that returns the amounts in some effects that count as harm."""


def plain_harm(effects: Effects) -> Sequence[int | str]:
    """Return the amount of the effect `harm`, in a list. This is the default `Harms`."""
    return [effects.harm]


def average_of(library: Library, amount: int | str, look_up: LookUp) -> float:
    """Return the average of an amount of harm. As in play, it is never below 0 or above the game's maximum."""
    number, dice = evaluate(amount, look_up, MAX_COUNTER)
    chances, most = totals_of(dice, is_amount=True).chances if dice else {number: 1}, words_of(library).most_at_once
    return float(sum(max(0, min(most, one)) * chance for one, chance in chances.items()))


def moves_led_to(library: Library, move: OwnMove, depth: int = _MOST_FOLLOWED) -> Iterator[OwnMove]:
    """Yield a move, and then those that it can lead to for its maker or its target, in chains of up to `depth` moves.

    A move that is reached in several ways comes several times.
    """
    yield move
    names = {
        name: None for party in ("you", "target", "targets") for one in move.effects_on(party) for name in one.then
    }
    for following in library.named(OwnMove, names if depth > 1 else ()):
        yield from moves_led_to(library, following, depth - 1)


def effects_on_targets(library: Library, move: OwnMove) -> list[Effects]:
    """Return the effects that a move could have on its targets, with those of the moves that follow, such as a save."""
    chain = moves_led_to(library, move)
    aimed = [effects for one in chain for party in ("target", "targets") for effects in one.effects_on(party)]
    saves = library.named(OwnMove, [name for one in aimed for name in one.then])
    return [*aimed, *(effects for one in saves for effects in one.effects_on("you"))]


def finishing_moves(library: Library) -> set[str]:
    """Return the names of the moves that only finish another, as a roll for damage finishes a hit.

    Those are the moves with one result and no stat that a `then` effect names.
    """
    led_to = library.named(OwnMove, library.once(names_led_to))
    return {one.name for one in led_to if len(one.results) == 1 and one.no_stat}


class ExpectedHarm:
    """Works out the harm that a character deals to one target. `look_up` gives the numbers of both.

    They roll their best stat with no bonuses, and choose whatever harms the target most. Nobody reacts.
    """

    def __init__(self, library: Library, look_up: LookUp, harms: Harms = plain_harm) -> None:
        self._library, self._look_up, self._harms = library, look_up, harms
        # True while following a move that the target makes, in which "you" is the one to be harmed.
        self._is_targets_move = False
        self._depth = 1

    def of_move(self, move: OwnMove) -> float:
        """Return the average harm of one use of a move, misses included, with each number that it asks for at its most.

        It includes the moves that this one leads to. A move whose dice cannot be rolled deals none.
        """
        move = self.with_numbers_chosen(move).as_rolled(self._library)
        try:
            return self.of_consequence(move.unconditional_effects(), move.choices, move.pick) + self._of_results(move)
        except DiceError:
            return 0

    def with_numbers_chosen(self, move: OwnMove) -> OwnMove:
        """Return a move with the highest value filled in for each number that it asks for."""
        for name in move.ask:
            move = with_values(move, {name: max(range_now(move.ask[name], self._look_up), default=0)})
        return move

    def of_consequence(self, what: Consequence, choices: Sequence[Choice] = (), pick: int = 1) -> float:
        """Return the average harm of a consequence, together with the `pick` most harmful choices that are open."""
        open_choices = (one for one in choices if is_met(one.needs, self._look_up))
        best = sorted(map(self.of_consequence, open_choices), reverse=True)[:pick]
        own = self._of_effects(what.you, is_for_target=False)
        return own + sum(self._of_effects(one, is_for_target=True) for one in (what.target, what.targets)) + sum(best)

    def _of_results(self, move: OwnMove) -> float:
        """Return the average harm of a move's results, weighted by their chances, or 0 if it is not rolled."""
        if not move.results:
            return 0
        results = [result for _, result in move.cases()]
        chances: defaultdict[tuple[int, int, Groups], Fraction] = defaultdict(Fraction)
        for at, fall, chance in self._roll(move).falls():
            chances[at, fall.result, fall.groups] += chance
        harm = 0.0
        for (at, number, groups), chance in chances.items():
            result = with_values(results[at], {RESULT: number, MISSES: 0, **dict(groups)})
            harm += float(chance) * self.of_consequence(result, result.choices, result.pick)
        return harm

    def _roll(self, move: OwnMove) -> Roll:
        """Build the move's roll, against the target's own roll or the game's middle difficulty if it needs either."""
        roll = self._side(move, self._look_up, move.stat)
        roll.bands = [band for band, _ in move.banded(self._look_up)]
        if move.against in ("roll", "either"):
            roll.versus = self._side(move, _swapped(self._look_up), move.resist)
        elif move.against:
            roll.mark = usual_roll(self._library).usual_difficulty()
        return roll

    def _side(self, move: OwnMove, look_up: LookUp, stat: str) -> Roll:
        """Build one side's roll, with a stat, or else with the one that the dice name or the best."""
        library = self._library
        named = [one for one in move.stats_in_dice(library) if one != STAT]
        stats = [stat] if stat else named[:1] or library.names(("stats",))
        score = max((evaluate(f"@{at_name(one)}", look_up, MAX_COUNTER).number for one in stats), default=0)
        added = Tally([Mod(score, "")] if move.under or move.adds_stat(library) else [])
        return roll_by_keys(
            move,
            "",
            lambda name, is_targets: score if name == STAT and not is_targets else look_up(name, is_targets),
            added,
        )

    def _of_effects(self, effects: Effects, *, is_for_target: bool) -> float:
        """Return the harm that comes of the effects on the maker of the present move, or on its target."""
        library, look_up = self._library, self._look_up
        if not (effects and is_met(effects.needs, look_up)):
            return 0
        amounts = self._harms(effects) if is_for_target != self._is_targets_move else ()
        harm = sum(average_of(library, one, look_up) for one in amounts)
        if effects.then and self._depth < _MOST_FOLLOWED:
            following = ExpectedHarm(library, _swapped(look_up) if is_for_target else look_up, self._harms)
            following._is_targets_move, following._depth = self._is_targets_move != is_for_target, self._depth + 1
            harm += sum(map(following.of_move, library.named(OwnMove, effects.then)))
        return harm


def _swapped(look_up: LookUp) -> LookUp:
    """Return the look-up that the target would have, with the other character as their target."""
    return lambda name, is_targets: look_up(name, not is_targets)
