"""Letting a character react to a roll after seeing the dice, by adding to it or by rolling again."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, get_args

from msgspec import structs

from tableside.engine.forms import Form
from tableside.engine.keys import amounts_in
from tableside.engine.play import Play
from tableside.engine.rolls import RESULT, Mod, Outcome, Roll, Tone, most_hidden
from tableside.engine.spreads import totals_of
from tableside.engine.text import fold
from tableside.kit.homebrew.amounts import MOST, name_key, refers_to, value_range
from tableside.kit.homebrew.events import result_number
from tableside.kit.homebrew.local_values import Values
from tableside.kit.homebrew.pack_terms import ANY
from tableside.kit.homebrew.reactions import Change, HeldReaction, Opening
from tableside.kit.homebrew.roll_keys import has_own_rolls


class Thrown(NamedTuple):
    """A roll whose dice have been thrown. `opposing` is the outcome of its `versus`, if it has one.

    Where a method takes `is_opponent`, that chooses the opponent's side of the roll instead of the roller's.
    """

    roll: Roll
    outcome: Outcome
    opposing: Outcome | None = None

    def side(self, is_opponent: bool) -> tuple[Roll, Outcome]:
        """Return one side's roll and outcome."""
        if is_opponent and self.roll.versus and self.opposing:
            return self.roll.versus, self.opposing
        return self.roll, self.outcome

    def with_side(self, is_opponent: bool, new: Outcome) -> "Thrown":
        """Return a copy with a new outcome for one side, and with the result read again."""
        outcome, opposing = (self.outcome, new) if is_opponent else (new, self.opposing)
        outcome = structs.replace(outcome, hides=most_hidden(outcome.hides, "margin" if new.hides else ""))
        self.roll.judge(outcome, opposing)
        return Thrown(self.roll, outcome, opposing)

    def with_mod(self, is_opponent: bool, mod: Mod) -> "Thrown":
        """Return a copy in which a modifier is added to one side's outcome."""
        old = self.side(is_opponent)[1]
        hides = most_hidden(old.hides, mod.hides)
        new = structs.replace(
            old, mods=[*old.mods, Mod(mod.value, mod.reason)], total=old.total + mod.value, hides=hides
        )
        return self.with_side(is_opponent, new)


def _in_favour(roll: Roll, add: int) -> int:
    """Return what to add to a roll's total for a bonus of `add`. When rolling under a number, lower is better."""
    return -add if roll.is_under else add


def change_roll(play: Play[Any], thrown: Thrown, is_opponent: bool, change: Change) -> Thrown:
    """Make a reaction's change to one side of a roll, log the new result in place of the old, and return that result.

    A bonus stays on the roll, so that it also counts if the dice are rolled again.
    """
    roll, _ = thrown.side(is_opponent)
    whole, changed, add = thrown.roll, thrown, change.add
    bonus = Mod(_in_favour(roll, add), change.reason, hides=change.hides) if isinstance(add, int) else None
    if change.reroll:
        bonus = bonus or Mod(0, change.reason, f"-({add})" if roll.is_under else str(add), change.hides)
        again = structs.replace(roll, versus=None, faces=[], mods=[*roll.mods, *([bonus] if add else [])])
        changed = thrown.with_side(is_opponent, play.roll(again))
    else:
        if bonus is None:
            rolled = play.roll(Roll(label=change.reason, dice=str(add), by=change.by or roll.by, hides=change.hides))
            bonus = Mod(_in_favour(roll, rolled.total), change.reason, hides=change.hides)
        changed = thrown.with_mod(is_opponent, bonus)
    if add or change.hides:
        roll.mods.append(bonus)
    play.strike(thrown.outcome)
    if thrown.opposing:
        play.strike(thrown.opposing)
    return Thrown(whole, *play.restate(whole, changed.outcome, changed.opposing))


@dataclass
class AfterDice(Opening):
    """The moment between one side's dice and the roll's result."""

    thrown: Thrown
    is_opponent: bool
    # Returns everything about an outcome that makes a difference in play, such as its band.
    upshot: Callable[[Outcome], Hashable]
    could_put_out: Callable[[], bool]

    declining: ClassVar[str] = "Keep the roll"

    def title(self) -> str:
        """Return the question's title, which says who can change the result and what it is now."""
        whose = f"{self.subject.name}’s" if self.is_onlooker else "the"
        return f"{self.character.name} can change {whose} result{self._result_now}"

    def _band_of(self, outcome: Outcome) -> str:
        """Return the name of an outcome's band. For a roll for an amount, that is its total, unless it is hidden."""
        if self.thrown.roll.is_for_an_amount:
            return "" if outcome.hides or self.thrown.roll.hides_odds else str(result_number(self.thrown.roll, outcome))
        return outcome.band

    @property
    def _result_now(self) -> str:
        """The present result as an ending for a sentence, such as ": Success", or "" if there is none to show."""
        band = self._band_of(self.thrown.outcome)
        return band and f": {band}"

    def values(self) -> Values:
        """Return `@result` and the named dice. The opponent gets only `@result`, which is their own margin."""
        roll, outcome, opposing = self.thrown
        if self.is_opponent and opposing:
            return {RESULT: opposing.total - outcome.total}
        return {RESULT: result_number(roll, outcome), **dict(roll.groups_in(outcome))}

    @cached_property
    def _kinds(self) -> set[str]:
        """The folded kinds of this side's roll, which a reaction's `to` is matched against."""
        return set(map(fold, self.thrown.side(self.is_opponent)[0].kinds))

    def fits(self, held: HeldReaction) -> bool:
        """Whether the reaction is for this kind of roll, and uses no named dice that the roll lacks."""
        if self._kinds.isdisjoint(map(fold, held.reaction.to or [ANY])):
            return False
        if not (self._has_named_dice and (names := held.source.local_names(self.world.library))):
            return True
        lacking = {*map(name_key, names)} - {*map(name_key, self._values)}
        return not any(refers_to(amount, name) for name in lacking for amount in amounts_in(held.reaction))

    @cached_property
    def _has_named_dice(self) -> bool:
        """Whether this game's packs can have named dice. This roll need not have any."""
        return self.world.library.once(has_own_rolls)

    def is_deadly(self) -> bool:
        """Whether the result as it stands could put someone out of play, so that a deadline must not keep it."""
        return self.could_put_out()

    def _outcome_with_bonus(self, add: int) -> Outcome:
        """Return the roll's outcome if this side had a further bonus. When rolling under, that lowers the total."""
        return self.thrown.with_mod(self.is_opponent, Mod(_in_favour(self.thrown.roll, add), "")).outcome

    def _again(self, add: int | str) -> Roll:
        """Return the whole roll as it would be if only this side rolled again, with a further bonus."""
        roll, outcome, opposing = self.thrown
        side = self.thrown.side(self.is_opponent)[0]
        bonus = (
            Mod(_in_favour(roll, add), "")
            if isinstance(add, int)
            else Mod(0, "", f"-({add})" if roll.is_under else add)
        )
        again = structs.replace(side, mods=[*side.mods, bonus])
        if self.is_opponent:
            return structs.replace(roll, dice=str(outcome.total), mods=[], fumble=None, chain=False, versus=again)
        return structs.replace(again, versus=opposing and Roll(label="", dice=str(opposing.total)))

    def could_matter(self, change: Change) -> bool:
        """Whether a change could alter what comes of the roll. Rolling again matters only if it could be better.

        If the roll or the change depends on a secret, it matters unless the result is already the best for this side. A
        foe of that side wants it to be worse.
        """
        (roll, outcome, _), is_hostile = self.thrown, self.whose == "foes"
        if roll.hides_odds or change.hides:
            return outcome.tone != ("bad" if self.is_opponent != is_hostile else "good")
        if is_hostile:
            return self._could_differ(-MOST if change.reroll else change.add)
        if self._is_at_best and (change.reroll or value_range(change.add)[0] >= 0):
            return False
        key = change.add, change.reroll
        if key not in self._answers:
            self._answers[key] = self._could_be_better(change.add) if change.reroll else self._could_differ(change.add)
        return self._answers[key]

    @cached_property
    def _is_at_best(self) -> bool:
        """Whether the roll depends on its total alone, and no higher total would make a difference."""
        roll = self.thrown.roll
        is_plain = not (roll.named or (roll.fumble and self.thrown.outcome.band == roll.fumble.name))
        return is_plain and not any(one.showing or one.only_if for one in roll.bands) and not self._could_differ(MOST)

    @cached_property
    def _now(self) -> Hashable:
        """The `upshot` of the outcome as it stands."""
        return self.upshot(self.thrown.outcome)

    @cached_property
    def _answers(self) -> dict[tuple[int | str, bool], bool]:
        """The cache of `could_matter`, by a change's `add` and `reroll`. It starts empty."""
        return {}

    def _could_differ(self, add: int | str) -> bool:
        """Whether adding a number, or any total of some dice, to this side would change the `upshot` either way."""
        return any(
            self.upshot(self._outcome_with_bonus(one)) != self._now
            for one in ([add] if isinstance(add, int) else totals_of(add).chances)
        )

    def _could_be_better(self, add: int | str) -> bool:
        """Whether rolling again, with a further bonus, could give a better band or a total that makes a difference."""
        roll, outcome = self.thrown.side(self.is_opponent)
        again, ranks = self._again(add), get_args(Tone)
        if not self.is_opponent:
            reached = again.best_results()
            if any(ranks.index(one.tone) < ranks.index(outcome.tone) for one in roll.bands if one.name in reached):
                return True
        own = again.versus if self.is_opponent and again.versus else again
        totals = structs.replace(own, bands=[], versus=None, mark=None, named=None).results().chances
        gain = outcome.total - min(totals) if roll.is_under else max(totals) - outcome.total
        return gain > 0 and self._could_differ(gain)

    def show(self, form: Form[Any], change: Change | None) -> None:
        """Say what the result will be, or show the odds if more dice are rolled."""
        roll = self.thrown.roll
        is_known = form.seat.gm or not (roll.hides_odds or (change and change.hides))
        if change is None:
            form.will(f"The roll stands{self._result_now}")
        elif change.reroll:
            form.will("The dice are rolled again, and the new result counts even if it is worse")
            # The opponent's odds would have to show the roller's faces, which are already thrown.
            if is_known and not (self.is_opponent and roll.showings()):
                form.odds(structs.replace(self._again(change.add), at=self.subject.id if self.is_opponent else roll.at))
        elif not is_known:
            form.will("The roll changes, which may or may not be enough")
        else:
            adds = [change.add] if isinstance(change.add, int) else sorted(totals_of(change.add).chances)
            results = dict.fromkeys(self._band_of(one) or str(one.total) for one in map(self._outcome_with_bonus, adds))
            form.will(f"The result becomes {' or '.join(results)}")
