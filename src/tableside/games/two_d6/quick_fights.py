"""The forecast's fast path, for a 2D6 fight in which homebrew does nothing but add to numbers."""

from bisect import bisect
from collections.abc import Callable

from tableside.engine.forecasts import MAX_ROUNDS, Ending, FightResult
from tableside.engine.seat_context import SeatContext
from tableside.games.two_d6.fate import fate_payers
from tableside.games.two_d6.outcome_tables import Condition, OutcomeTables
from tableside.games.two_d6.state import Adventure

# A turn here takes about this share of the time that a command does.
_EFFORT_OF_A_TURN = 0.02
# Tough fighters can reach millions of conditions. The cache is emptied when it holds more than this.
MOST_CONDITIONS = 20_000


class QuickFights:
    """Plays one fight repeatedly by sampling `OutcomeTables`.

    Each fighter is identified by their index in the order.
    """

    def __init__(self, context: SeatContext[Adventure]) -> None:
        """Read the fighters, their order and the heroes' Fate from `context`, which is not changed.

        A fight that has begun is played on from where it stands. Otherwise everyone here fights, and the party goes
        first.
        """
        world = context.world
        self._context = context
        self._fighters = fighters = world.fight.fighters() or sorted(
            world.characters, key=lambda one: (not one.is_party, not one.hero)
        )
        self._heroes = [(hero.name, fighters.index(hero)) for hero in world.heroes()]
        self._fate = sum(character.fate for character in fate_payers(world) if character.hero)
        self._order = [(at, one.is_party) for at, one in enumerate(fighters)]
        self._first_round = [
            one for one in self._order if not (world.turns and fighters[one[0]].id in world.turns.done)
        ]
        # The most wounded target stays so until they fall, so each side's targets have a fixed order. The last in the
        # list is attacked first.
        by_wounds = sorted(self._order, key=lambda one: -len(fighters[one[0]].wounds))[::-1]
        self._targets = [[at for at, is_party in by_wounds if is_party != side] for side in (False, True)]
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Replace the cache of outcomes with an empty one, and look up each fighter's starting condition in it."""
        self._tables = OutcomeTables(self._context)
        self._start = [self._tables.condition(one) for one in self._fighters]

    def play(self, random: Callable[[], float]) -> FightResult:
        """Play the fight once, and return who won, in how many rounds, and which heroes fell.

        `random` returns a number from 0 up to 1. This is one long loop, because a function call for each roll would
        halve its speed.
        """
        if self._tables.count() > MOST_CONDITIONS:
            self._start_afresh()
        tables, now, fate = self._tables, list(self._start), self._fate
        targets, faces, wound_chances = [list(side) for side in self._targets], tables.faces, tables.wound_chances
        for round in range(1, MAX_ROUNDS + 1):
            for who, side in self._order if round > 1 else self._first_round:
                if not (attacker := now[who]).is_up:
                    continue
                whom = targets[side][-1]
                attack, target = attacker.attack, now[whom]
                odds = attack.odds.get(target.guard) or tables.odds(attacker, target)

                (breaks, hits), roll = odds.first, random()
                while roll < breaks and fate and attacker.is_hero:
                    (breaks, hits), roll, fate = odds.rerolled, random(), fate - 1
                now[who] = attack.broken if roll < breaks else attack.after
                if not breaks <= roll < hits:
                    continue
                if target.sundered:
                    now[whom] = target.sundered
                    continue

                wounds = bisect(odds.damage, random())
                while fate and target.setbacks[wounds]:
                    wounds, fate = bisect(odds.damage, random()), fate - 1
                while wounds and target.is_up:
                    face = faces[bisect(wound_chances, random())]
                    wounded, is_setback = target.wounded.get(face) or target.wound(face)
                    if is_setback and fate:
                        fate -= 1
                    else:
                        now[whom], target, wounds = wounded, wounded, wounds - 1

                if not target.is_up:
                    targets[side].pop()
                    if not targets[side]:
                        return self._result(now, "won" if side else "lost", round)
        return self._result(now, "unfinished", MAX_ROUNDS)

    def _result(self, now: list[Condition], ending: Ending, rounds: int) -> FightResult:
        """Return the result of a finished fight.

        `now` has each fighter's last condition, which says which heroes fell.
        """
        fallen = {name: not now[at].is_up for name, at in self._heroes}
        return FightResult(ending, rounds, fallen, rounds * len(now) * _EFFORT_OF_A_TURN)
