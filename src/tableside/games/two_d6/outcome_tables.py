"""Cached odds and outcomes of attacks, which let the forecast play many fights quickly.

This module repeats none of the game's rules. It asks the real rolls for their chances, and runs the real steps on
copies of the fighters, once for each condition that a fighter can be in.
"""

from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import msgspec
from msgspec import structs

from tableside.dice import Faces
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome, Roll
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import State
from tableside.engine.throws import DiceRoller, dice_of
from tableside.games.two_d6.acting import talent_for
from tableside.games.two_d6.adventurers import Adventurer, Item
from tableside.games.two_d6.combat import (
    BREAKS,
    HIT,
    ToHit,
    attack_contexts,
    plan_attack,
    strike,
    sunderable,
    weapons,
    why_not_wielded,
)
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.wound_tables import wound_table
from tableside.games.two_d6.wounds import (
    WOUNDS,
    NameWound,
    add_wound,
    setback_from_wounds,
    update_consciousness,
    wound_steps,
)
from tableside.kit.homebrew.amounts import names_target
from tableside.kit.homebrew.bonuses import Bonuses

_FIGHTER = msgspec.json.Decoder(Adventurer)
_ANYONE = Adventurer(name="Anyone")


class AttackOdds(NamedTuple):
    """One attacker's chances against one target. Each pair is cumulative, for comparing with one random number."""

    # The chance that the weapon breaks, and the chance that it breaks or hits.
    first: tuple[float, ...]
    rerolled: tuple[float, ...]
    # The chance that a hit only grazes, and the chance that it deals at most one Wound.
    damage: tuple[float, ...]


class AttackOutcomes(NamedTuple):
    """The attacker's condition `after` an attack or with a `broken` weapon, and the odds cached by `guard`."""

    after: "Condition"
    broken: "Condition"
    odds: dict[bytes, AttackOdds]


class Condition:
    """A fighter's state, without names or ids, and what can happen to it. Get one from `OutcomeTables.condition`."""

    def __init__(self, tables: "OutcomeTables", stored: bytes, fighter: Adventurer) -> None:
        """Set up a condition for `tables`. `stored` is the JSON of `fighter`, with names and ids already cleared."""
        self._tables = tables
        self.stored = stored
        self.is_up = fighter.is_up
        self.is_hero = fighter.hero
        # The cached results of `wound`, by the face of the wound table's die.
        self.wounded: dict[int, tuple[Condition, bool]] = {}

    @cached_property
    def attack(self) -> AttackOutcomes:
        """What attacking does to this fighter under the forecast's tactic, with the cache of that attack's odds."""
        play, attacker, target = self._tables.stage(self, self._tables.anyone)
        step = declare_attack(play, attacker, target)
        after = self._tables.condition(attacker)
        step.resolve(play, _outcome(band=BREAKS))
        return AttackOutcomes(
            after,
            self._tables.condition(attacker),
            {} if self._tables.depends_on_target else self._tables.odds_of(step),
        )

    @cached_property
    def guard(self) -> bytes:
        """A key for this fighter's defences. An attack has the same odds against all conditions with the same key."""
        if self._tables.depends_on_target:
            return self.stored
        step = declare_attack(*self._tables.stage(self._tables.anyone, self))
        return msgspec.json.encode((step.roll.bands, step.blow.armor))

    @cached_property
    def sundered(self) -> "Condition | None":
        """The fighter's condition after sundering a shield, or None if they cannot."""
        fighter = _FIGHTER.decode(self.stored)
        if (shield := shield_of(fighter)) is None:
            return None
        shield.broken = True
        return self._tables.condition(fighter)

    @cached_property
    def setbacks(self) -> list[bool]:
        """Whether play would stop to offer Fate for a hit of 0, 1 or 2 Wounds, in that order. Only a hero's can."""
        play, _, fighter = self._tables.stage(self._tables.anyone, self)
        counts = sorted(WOUNDS.values())
        return [self.is_hero and setback_from_wounds(play.world, fighter, count, False) is not None for count in counts]

    def wound(self, face: int) -> tuple["Condition", bool]:
        """Return the condition after a Wound that rolls `face`, and whether play would stop for Fate.

        The fighter must be conscious. The pair is stored in `wounded`, which the caller should check first.
        """
        play, _, fighter = self._tables.stage(self._tables.anyone, self)
        (naming,) = wound_steps(play.world, fighter, 1, was_out=False)[0].run(play)
        assert isinstance(naming, NameWound)
        is_setback = self.is_hero and naming.setback(play.world, _outcome(total=face)) is not None
        add_wound(play, fighter, naming.table[face - 1])
        update_consciousness(play, fighter)
        self.wounded[face] = self._tables.condition(fighter), is_setback
        return self.wounded[face]


class OutcomeTables:
    """A cache of the conditions and odds that a forecast has met, under one table's house rules and packs."""

    def __init__(self, context: SeatContext[Adventure]) -> None:
        """Start a cache for the fighters who are in `context` now. It does not follow later changes to the table."""
        self._context = context
        self._conditions: dict[bytes, Condition] = {}
        self._odds: dict[bytes, dict[bytes, AttackOdds]] = {}
        bonuses = (
            bonus
            for one in context.world.characters
            for rule_source in one.rule_sources()
            for bonus in rule_source.bonuses
        )
        # True if a bonus depends on its target's numbers, in which case conditions cannot share their odds.
        self.depends_on_target = any(names_target(bonus.add, bonus.needs) for bonus in bonuses)
        self.anyone = self.condition(_ANYONE)
        table, injuries = wound_table(context.library)
        effects = [(one.attribute, one.penalty) for one in injuries]
        # For each row of the wound table, the first total that has the same effect, and the rows' cumulative chances.
        self.faces = [effects.index(effects[totals[0] - 1]) + 1 for totals in table.totals]
        self.wound_chances = [ways / sum(table.weights) for ways in accumulate(table.weights[:-1])]

    def count(self) -> int:
        """Return how many conditions are cached."""
        return len(self._conditions)

    def condition(self, character: Adventurer) -> Condition:
        """Return the cached condition that a character is in, adding it if it is new. The character is not changed.

        Characters share one if they differ only in names, ids, descriptions, faces, seats, last targets and Fate
        points.
        """
        fighter = _FIGHTER.decode(msgspec.json.encode(character))
        fighter.id, fighter.name, fighter.about, fighter.notes = "", _ANYONE.name, "", ""
        fighter.last_target, fighter.seat, fighter.fate, fighter.likeness = None, None, 0, _ANYONE.likeness
        fighter.origins = [one for one in fighter.origins if one.has_rules]
        for number, item in enumerate(fighter.belongings()):
            item.id = f"i{number}"
        fighter.wounds = sorted((structs.replace(one, id="", name="", text="") for one in fighter.wounds), key=repr)
        stored = msgspec.json.encode(fighter)
        if stored not in self._conditions:
            self._conditions[stored] = Condition(self, stored, fighter)
        return self._conditions[stored]

    def odds_of(self, attack: ToHit) -> dict[bytes, AttackOdds]:
        """Return the dictionary that caches an attack's odds, by the target's `guard`. Identical attacks share one.

        It starts empty, and `odds` fills it.
        """
        return self._odds.setdefault(msgspec.json.encode(attack), {})

    def stage(self, attacker: Condition, target: Condition) -> tuple[Play[Adventure], Adventurer, Adventurer]:
        """Build a scratch world with two fighters in these conditions, and return its `Play` and the fighters.

        No dice can be thrown in it.
        """
        one, other = _FIGHTER.decode(attacker.stored), _FIGHTER.decode(target.stored)
        one.id, other.id = "attacker", "target"
        world = Adventure(characters=[one, other], house_rules=self._context.world.house_rules)
        world.clocks = [
            structs.replace(one) for one in (*self._context.world.clocks, *self._context.world.scene_clocks)
        ]
        context = replace(self._context, state=State(self._context.state.version, world))
        return Play(context, DiceRoller(Faces())), one, other

    def odds(self, attacker: Condition, target: Condition) -> AttackOdds:
        """Calculate the odds of one condition attacking another, and cache them in the attacker's `attack`."""
        play, *fighters = self.stage(attacker, target)
        step = declare_attack(play, *fighters)
        again = structs.replace(step.roll, dice=dice_of(step.roll, again=True))
        damage = step.blow.damage_to(play.world)
        least_first = sorted(WOUNDS, key=WOUNDS.__getitem__)
        found = AttackOdds(
            _cumulative_chances(step.roll, [BREAKS, HIT]),
            _cumulative_chances(again, [BREAKS, HIT]),
            _cumulative_chances(damage, least_first[:-1]),
        )
        attacker.attack.odds[target.guard] = found
        return found


def first_weapon(attacker: Adventurer) -> Item:
    """Return the first weapon that a character can attack with now. Bare hands come last."""
    arms = sorted(weapons(attacker), key=lambda one: one.id == "fists")
    return next(one for one in arms if not why_not_wielded(attacker, one))


def shield_of(character: Adventurer) -> Item | None:
    """Return a shield that a character could sunder, or None. Only a conscious, skilled fighter can have one."""
    return next((item for item in sunderable(character) if item.kind == "shield"), None)


def declare_attack(play: Play[Adventure], attacker: Adventurer, target: Adventurer) -> ToHit:
    """Start an attack on a conscious target by the forecast's tactic, and return its `ToHit` step, not yet rolled.

    This changes the attacker: their turn begins, they stand up, and they pay for their bonuses and use their Action.
    """
    world = play.world
    world.fight.begin_turn(play, attacker)
    attacker.prone = False
    weapon = first_weapon(attacker)
    bonuses = Bonuses(world, *attack_contexts(attacker, target, weapon))
    planned = plan_attack(world, attacker, target, weapon, talent_for(world, attacker, weapon.name), bonuses)
    bonuses.pay(play)
    (step,) = strike(play, planned)
    assert isinstance(step, ToHit)
    return step


def _cumulative_chances(roll: Roll, bands: list[str]) -> tuple[float, ...]:
    """Return the cumulative chances of the named bands of a roll."""
    chances = {one.name: one.chance for one in roll.chances()}
    return tuple(accumulate(chances.get(band, 0.0) for band in bands))


def _outcome(*, total: int = 0, band: str = "") -> Outcome:
    """Return a made-up outcome, for resolving a step without throwing dice."""
    return Outcome(number=0, label="", expression="", reading="", dice=[], working="", total=total, band=band)
