"""Forecasting a 2D6 fight by playing it many times with one simple tactic."""

from bisect import bisect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from tableside.dice import Faces
from tableside.engine import limits
from tableside.engine.content import Name
from tableside.engine.errors import Refusal
from tableside.engine.forecasts import FightResult, Forecaster
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.text import nearest, quoted
from tableside.engine.throws import DiceRoller
from tableside.games.two_d6.carrying import give_ids
from tableside.games.two_d6.content_types import Dice, Enemy, Profile, ReadyCharacter, Score, damage_faults
from tableside.games.two_d6.creation import from_profile
from tableside.games.two_d6.fate import fate_payers
from tableside.games.two_d6.outcome_tables import Condition, OutcomeTables
from tableside.games.two_d6.state import Adventure
from tableside.kit.homebrew.sheet_updates import update_common_rules

MAX_ROUNDS = 200
# Tough fighters can reach millions of conditions. The cache is emptied when it holds more than this.
MOST_CONDITIONS = 20_000


class Fighter(Struct, kw_only=True):
    """One fighter in a forecast file, who either uses a pack's entry or has numbers of their own."""

    name: Name
    use: Name | None = None
    strength: Score | None = None
    agility: Score | None = None
    clarity: Score | None = None
    grit: Score | None = None
    knowledge: Score | None = None
    damage: Dice | None = None
    armor: Annotated[int, Meta(ge=0, le=20)] | None = None
    talents: list[Name] | None = None
    fate: Annotated[int, Meta(ge=0, le=99)] | None = None
    count: Annotated[int, Meta(ge=1, le=100)] = 1

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error message for each problem that checking the field types does not catch."""
        if self.use and not self._used(library):
            names = [entry.name for entry in library.entries if isinstance(entry, Profile)]
            yield f"use: {quoted(self.use)} is not in the content. {nearest(self.use, names)}"
        if self.use and (own := [key for key in self._numbers() if key != "fate"]):
            yield f"give either use or its own numbers, not both. Remove use, or remove {', '.join(own)}."
        if self.damage is not None:
            yield from damage_faults(self.damage)

    def profile(self, library: Library) -> Profile:
        """Return the profile from which this fighter's characters are built."""
        if used := self._used(library):
            return structs.replace(used, name=self.name, **self._numbers())
        # The file does not name the weapon, so name it after the first Talent, which makes that Talent apply.
        return Profile(name=self.name, weapon=(self.talents or [""])[0] if self.damage else "", **self._numbers())

    def _used(self, library: Library) -> Profile | None:
        """Return the enemy or ready character that `use` names, or None."""
        return library.find(Enemy, self.use or "") or library.find(ReadyCharacter, self.use or "")

    def _numbers(self) -> dict[str, Any]:
        """Return the profile keys that the file sets for this fighter."""
        given = structs.asdict(self).items()
        return {key: value for key, value in given if value is not None and key not in ("name", "use", "count")}


class FightFile(Struct, kw_only=True):
    """The contents of a forecast file: the heroes and the enemies of one fight."""

    game: str
    heroes: Annotated[list[Fighter], Meta(min_length=1)]
    enemies: Annotated[list[Fighter], Meta(min_length=1)]

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error if the fight has more characters than a table can hold."""
        if sum(fighter.count for fighter in [*self.heroes, *self.enemies]) > limits.CHARACTERS:
            yield f"a fight can hold at most {limits.CHARACTERS} characters."


class FightForecaster(Forecaster[Adventure]):
    """Plays a 2D6 fight many times, with the tactic that `tactic` describes."""

    tactic = (
        "Everyone attacks the most wounded opponent who is still standing. They use their first usable weapon, and "
        "any Talent for it. Skilled fighters sunder only shields. The heroes spend Fate whenever one of them would "
        "pass out or break a weapon. Bonuses that always apply are counted. Optional bonuses, special moves, the "
        "reactions of traits and the other effects of Wounds are not. "
        f"A fight that is not won in {MAX_ROUNDS} rounds counts as lost."
    )
    file = FightFile

    def from_file(self, file: FightFile, library: Library) -> Adventure:
        """Build a new world with the file's heroes and enemies, and prepare it as `from_table` does."""
        world = Adventure()
        for fighter in [*file.heroes, *file.enemies]:
            for _ in range(fighter.count):
                character = world.add(from_profile(fighter.profile(library), library))
                character.hero = any(fighter is hero for hero in file.heroes)
                give_ids(world, character)
        return self.from_table(world)

    def from_table(self, world: Adventure) -> Adventure:
        """Prepare `world` for a forecast, in place, and return it.

        It keeps the conscious characters of the current fight, or of the whole scene if there is no fight. Hidden
        characters are shown, grapples end, and the house rule for Fate is set to its default. Raises `Refusal` unless a
        hero and an enemy are left.
        """
        present = world.fight.fighters() or sorted(world.characters, key=lambda one: not one.is_party)
        world.characters = [character for character in present if character.is_up]
        if not any(one.hero for one in world.characters) or all(one.is_party for one in world.characters):
            raise Refusal("A forecast needs a hero and an enemy who can fight. Hidden enemies count.")
        world.house_rules.ask_fate = "then"
        for character in world.characters:
            character.visibility, character.grappling, character.pinned = "shown", None, False
        world.fight.remove_absent_fighters()
        return world

    def fights(self, context: SeatContext[Adventure]) -> Callable[[Callable[[], float]], FightResult]:
        return _Fights(context).play


class _Fights:
    """Plays one fight repeatedly by sampling `OutcomeTables`.

    Each fighter is identified by their index in the order.
    """

    def __init__(self, context: SeatContext[Adventure]) -> None:
        """Work out the order of turns and of targets.

        This applies the packs' common rules to the world, so pass a copy.
        """
        world = context.world
        self._context = context
        # A prepared scene's foes have not been through a command yet.
        update_common_rules(Play(context, DiceRoller(Faces())))
        self._fighters = fighters = world.fight.fighters() or world.characters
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
        """Start with an empty cache of outcomes."""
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
                        return self._result(now, side, round)
        return self._result(now, False, MAX_ROUNDS)

    def _result(self, now: list[Condition], heroes_won: bool, rounds: int) -> FightResult:
        """Return the result of a finished fight.

        `now` has each fighter's last condition, which says which heroes fell.
        """
        return FightResult(heroes_won, rounds, {name: not now[at].is_up for name, at in self._heroes})
