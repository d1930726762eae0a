"""What the rules make of an attack, worked out once for each condition that a fighter can be in.

Nothing here knows a number of the game's. It asks the real rolls for their chances, and runs the real steps on copies.
"""

from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import msgspec
from msgspec import structs

from tableside.dice import Faces
from tableside.engine.play import Play, SeatContext
from tableside.engine.rolls import Outcome, Roll
from tableside.engine.steps import State
from tableside.engine.throws import DiceRoller, dice_of
from tableside.games.two_d6.acting import talent_for
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.combat import (
    BREAKS,
    HIT,
    ToHit,
    occasions_of,
    strike,
    sunderable,
    swing,
    weapons,
    why_not_wielded,
)
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.wounds import WOUNDS, NameWound, peril_of, update_consciousness, wound_table, wounding
from tableside.kit.homebrew.amounts import names_target
from tableside.kit.homebrew.bonuses import Bonuses

_FIGHTER = msgspec.json.Decoder(Adventurer)
_ANYONE = Adventurer(name="Anyone")


class Odds(NamedTuple):
    """One attacker's chances against one target. Each pair is cumulative, to be compared with one random number."""

    # That the weapon breaks; that it breaks or hits.
    first: tuple[float, ...]
    rerolled: tuple[float, ...]
    # That a hit only grazes; that it deals at most one Wound.
    damage: tuple[float, ...]


class Attack(NamedTuple):
    """What attacking does to the attacker, and its odds as far as they are known, by the target's `guard`."""

    after: "Condition"
    broken: "Condition"
    odds: dict[bytes, Odds]


class Condition:
    """A fighter's sheet, less all that makes no difference to a fight. Get one from `OutcomeTables.condition`."""

    def __init__(self, tables: "OutcomeTables", stored: bytes, fighter: Adventurer) -> None:
        self._tables = tables
        self.stored = stored
        self.is_up = fighter.is_up
        self.is_hero = fighter.hero
        # By the face of the wound table's die, as far as they are known. See `wound`.
        self.wounded: dict[int, tuple[Condition, bool]] = {}

    @cached_property
    def attack(self) -> Attack:
        """Their attack, by the forecast's tactic."""
        play, attacker, target = self._tables.stage(self, self._tables.anyone)
        step = declare_attack(play, attacker, target)
        after = self._tables.condition(attacker)
        step.resolve(play, _outcome(band=BREAKS))
        return Attack(
            after, self._tables.condition(attacker), {} if self._tables.is_personal else self._tables.odds_of(step)
        )

    @cached_property
    def guard(self) -> bytes:
        """What an attack on them is measured against. Conditions with the same one share their odds."""
        if self._tables.is_personal:
            return self.stored
        step = declare_attack(*self._tables.stage(self._tables.anyone, self))
        return msgspec.json.encode((step.roll.bands, step.blow.armor))

    @cached_property
    def sundered(self) -> "Condition | None":
        """What they come to by sundering a shield, or None if they cannot."""
        fighter = _FIGHTER.decode(self.stored)
        shield = next((item for item in sunderable(fighter) if item.kind == "shield"), None)
        if shield is None:
            return None
        shield.broken = True
        return self._tables.condition(fighter)

    @cached_property
    def perils(self) -> list[bool]:
        """For each number of Wounds that a hit can deal, whether play would stop for Fate."""
        play, _, fighter = self._tables.stage(self._tables.anyone, self)
        counts = sorted(WOUNDS.values())
        return [self.is_hero and peril_of(play.world, fighter, count, False) is not None for count in counts]

    def wound(self, face: int) -> tuple["Condition", bool]:
        """What a Wound with this face makes of them, and whether play would stop for Fate. It is kept in `wounded`."""
        play, _, fighter = self._tables.stage(self._tables.anyone, self)
        (naming,) = wounding(fighter, 1, was_out=False)[0].run(play)
        assert isinstance(naming, NameWound)
        is_peril = self.is_hero and naming.peril(play.world, _outcome(total=face)) is not None
        naming.resolve(play, _outcome(total=face))
        update_consciousness(play, fighter)
        self.wounded[face] = self._tables.condition(fighter), is_peril
        return self.wounded[face]


class OutcomeTables:
    """The conditions that some fights have met with, under one table's house rules and content."""

    def __init__(self, context: SeatContext[Adventure]) -> None:
        self._sitting = context
        self._conditions: dict[bytes, Condition] = {}
        self._odds: dict[bytes, dict[bytes, Odds]] = {}
        bonuses = (
            bonus
            for one in context.world.characters
            for rule_source in one.rule_sources()
            for bonus in rule_source.bonuses
        )
        # Some bonus rests on its target's numbers, so that no two pairs of conditions can share their odds.
        self.is_personal = any(names_target(bonus.add, bonus.needs) for bonus in bonuses)
        self.anyone = self.condition(_ANYONE)
        effects = [(one.attribute, one.penalty) for one in wound_table(context.library)]
        # For each face of the wound table's die, the first face that has the same effect.
        self.faces = [effects.index(one) + 1 for one in effects]

    def count(self) -> int:
        """How many conditions are known."""
        return len(self._conditions)

    def condition(self, character: Adventurer) -> Condition:
        """The condition that a character is in. Those who differ only in names and ids are in the same one."""
        fighter = _FIGHTER.decode(msgspec.json.encode(character))
        fighter.id, fighter.name, fighter.about, fighter.notes = "", _ANYONE.name, "", ""
        fighter.last_target, fighter.seat, fighter.fate, fighter.likeness = None, None, 0, _ANYONE.likeness
        fighter.origins = [one for one in fighter.origins if one.has_rules]
        for number, item in enumerate(fighter.belongings()):
            item.id = f"i{number}"
        fighter.wounds = sorted((structs.replace(one, id="", name="") for one in fighter.wounds), key=repr)
        stored = msgspec.json.encode(fighter)
        if stored not in self._conditions:
            self._conditions[stored] = Condition(self, stored, fighter)
        return self._conditions[stored]

    def odds_of(self, attack: ToHit) -> dict[bytes, Odds]:
        """The odds that are known for an attack, by the target's `guard`. All who attack alike share them."""
        return self._odds.setdefault(msgspec.json.encode(attack), {})

    def stage(self, attacker: Condition, target: Condition) -> tuple[Play[Adventure], Adventurer, Adventurer]:
        """A world of its own, with only a fighter in each of two conditions. No dice can be thrown in it."""
        one, other = _FIGHTER.decode(attacker.stored), _FIGHTER.decode(target.stored)
        one.id, other.id = "attacker", "target"
        world = Adventure(characters=[one, other], house_rules=self._sitting.world.house_rules)
        world.clocks = [
            structs.replace(one) for one in (*self._sitting.world.clocks, *self._sitting.world.scene_clocks)
        ]
        context = replace(self._sitting, state=State(self._sitting.state.version, world))
        return Play(context, DiceRoller(Faces())), one, other

    def odds(self, attacker: Condition, target: Condition) -> Odds:
        """The odds of an attack. They are kept in the attacker's `attack`."""
        play, *fighters = self.stage(attacker, target)
        step = declare_attack(play, *fighters)
        again = structs.replace(step.roll, dice=dice_of(step.roll, again=True))
        damage = step.blow.damage_to(play.world)
        least_first = sorted(WOUNDS, key=WOUNDS.__getitem__)
        found = Odds(_up_to(step.roll, [BREAKS, HIT]), _up_to(again, [BREAKS, HIT]), _up_to(damage, least_first[:-1]))
        attacker.attack.odds[target.guard] = found
        return found


def declare_attack(play: Play[Adventure], attacker: Adventurer, target: Adventurer) -> ToHit:
    """Take a turn by the forecast's tactic, as far as the roll to hit someone who is conscious."""
    world = play.world
    world.fight.begin_turn(play, attacker)
    attacker.prone = False
    arms = sorted(weapons(attacker), key=lambda one: one.id == "fists")
    weapon = next(one for one in arms if not why_not_wielded(attacker, one))
    bonuses = Bonuses(world, *occasions_of(attacker, target, weapon))
    planned = swing(world, attacker, target, weapon, talent_for(world, attacker, weapon.name), bonuses)
    bonuses.pay(play)
    (step,) = strike(play, planned)
    assert isinstance(step, ToHit)
    return step


def _up_to(roll: Roll, bands: list[str]) -> tuple[float, ...]:
    chances = {one.name: one.chance for one in roll.chances()}
    return tuple(accumulate(chances.get(band, 0.0) for band in bands))


def _outcome(*, total: int = 0, band: str = "") -> Outcome:
    return Outcome(number=0, label="", expression="", reading="", dice=[], working="", total=total, band=band)
