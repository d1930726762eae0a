"""The stress that an attack or a spell deals on average, worked out exactly from the dice."""

from functools import lru_cache

from tableside.engine.rolls import Mod, Roll
from tableside.games.moonlands.challenges import opposed, set_against
from tableside.games.moonlands.content_types import Spell
from tableside.games.moonlands.house_rules import HouseRules
from tableside.games.moonlands.outcomes import stress_of_hit
from tableside.games.moonlands.state import Story


def _roll(bonus: int) -> Roll:
    """Build a roll of four Fate dice plus `bonus`, without rolling it."""
    return Roll(label="", dice="4dF", mods=[Mod(bonus, "")])


def _successes(roll: Roll) -> list[tuple[int, float]]:
    """Return (result, chance) for each way in which a Challenge can succeed.

    For an opposed roll the result is the margin in shifts. Against a difficulty it is the roll's total.
    """
    return [(fall.result, float(chance)) for at, fall, chance in roll.falls() if roll.bands[at].tone == "good"]


@lru_cache(maxsize=256)
def chance_to_beat(bonus: int, difficulty: int, ties_succeed: bool) -> float:
    """Return the chance, from 0 to 1, that four Fate dice plus `bonus` succeed against the difficulty."""
    world = Story(house_rules=HouseRules(ties_succeed=ties_succeed))
    return sum(chance for _, chance in _successes(set_against(_roll(bonus), world, difficulty)))


@lru_cache(maxsize=4096)
def average_hit(edge: int, weapon: int, armor: int, ties_succeed: bool) -> tuple[float, float]:
    """Return an attack's chance to hit, and its average stress with misses included.

    `edge` is the attacker's bonus less the defender's.
    """
    hits = _successes(opposed(_roll(edge), Story(house_rules=HouseRules(ties_succeed=ties_succeed)), _roll(0)))
    return sum(chance for _, chance in hits), sum(stress_of_hit(shifts, weapon, armor) * p for shifts, p in hits)


def average_of_spell(spell: Spell, edge: int, added: int, armor: int, ties_succeed: bool, extra: float = 0) -> float:
    """Return the average stress that one casting deals to one target, over all the turns that it lasts.

    `edge` is the caster's bonus less the defender's. `added` is the caster's bonus to its damage, and `extra` the
    average harm of its own effects on the target.
    """
    strengths = spell.strengths
    if strengths.keys().isdisjoint(("harm", "aspect", "move")):
        return extra
    harm = strengths.get("harm", 0)
    chance, stress = average_hit(edge + strengths.get("aspect", 0), harm + added, armor, ties_succeed)
    later = (spell.turns - 1) * stress_of_hit(0, harm, armor)
    return (stress if harm else 0) + chance * (later + extra)
