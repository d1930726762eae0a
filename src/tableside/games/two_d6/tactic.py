"""What the fighters do in the forecast of a 2D6 fight."""

from collections.abc import Callable, Iterator, Sequence

from tableside.engine.encoding import to_json
from tableside.engine.fields import Args
from tableside.engine.forecasts import FightResult, Order
from tableside.engine.repeats import same_for_equal
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Ask, Open
from tableside.games.two_d6.acting import talent_for
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.combat import HIT, OfferSunder, attack_contexts, plan_attack
from tableside.games.two_d6.fate import fate_payers
from tableside.games.two_d6.fight_file import FightFile
from tableside.games.two_d6.outcome_tables import first_weapon, shield_of
from tableside.games.two_d6.quick_fights import QuickFights
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.wound_tables import wound_table
from tableside.games.two_d6.wounds import WOUNDS
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.known_moves import moves_of
from tableside.kit.homebrew.trait_types import RuleSource, Trait
from tableside.kit.tactics import HOMEBREW_TACTIC, Attack, TurnTactic


class TwoD6Tactic(TurnTactic[Adventure]):
    """Everyone attacks the most wounded opponent."""

    tactic = (
        "Everyone attacks the most wounded opponent who is still standing. They use their first usable weapon, and any "
        "Talent for it, unless one of their moves deals more Wounds on average. Skilled fighters sunder only shields. "
        f"The heroes spend Fate whenever one of them would pass out or break a weapon. {HOMEBREW_TACTIC}"
    )
    falls = "passes out"
    file = FightFile
    sheet_fields = ("strength", "agility", "clarity", "grit", "knowledge", "own_armor", "fate")
    idle_rules = ("starting_talents", "fate_per_trade", "free_order", "ask_fate", "length")

    def __init__(self, context: SeatContext[Adventure]) -> None:
        """Set up the kit's tactic, and an empty cache of each attack's average Wounds."""
        super().__init__(context)
        self._wounds: dict[bytes, float] = {}

    @classmethod
    def prepare(cls, world: Adventure) -> None:
        """Trim the world to its fighters as the kit does, and then end grapples and drop the standing orders to sunder.

        The house rule for Fate is set to its default. This changes `world` in place, so pass a copy.
        """
        super().prepare(world)
        world.house_rules.ask_fate = "then"
        for character in world.characters:
            character.grappling, character.pinned, character.sunder = None, False, "ask"

    @same_for_equal(2)
    def health(self, world: Adventure, character: Adventurer) -> tuple[int, int]:
        """Return how many more Wounds would make the character pass out, and how many would if they had none.

        Both count the present penalties to Grit. The first is 0 or less for someone who is unconscious.
        """
        return character.can_bear + 1 - len(character.wounds), character.can_bear + 1

    def targets(self, world: Adventure, fighter: Adventurer) -> list[Adventurer]:
        """Return the fighter's opponents who can still fight, starting with the one who has the most Wounds."""
        return sorted(world.foes_of(fighter), key=lambda one: -len(one.wounds))

    def orders(self, world: Adventure, fighter: Adventurer) -> Iterator[Order]:
        """Yield an order to stand up if the fighter is prone, and then the kit's orders for healing and attacking."""
        if fighter.prone:
            yield Order("stand", {"character": fighter.id})
        yield from super().orders(world, fighter)

    def attacks(
        self, world: Adventure, fighter: Adventurer, targets: Sequence[Adventurer], *, are_ranked: bool
    ) -> list[Attack]:
        """Return one attack, on the first of `targets`, with the fighter's first usable weapon.

        Its harm is the average number of Wounds if the attacks `are_ranked`, and otherwise just 1.
        """
        args = self.args_for(world, fighter) | {"target": targets[0].id, "weapon": first_weapon(fighter).id}
        return [Attack(self._average_wounds(world, fighter, targets[0]) if are_ranked else 1, Order("attack", args))]

    def _average_wounds(self, world: Adventure, attacker: Adventurer, target: Adventurer) -> float:
        """Return how many Wounds the attacker's first usable weapon deals on average, misses included."""
        weapon = first_weapon(attacker)
        bonuses = Bonuses(world, *attack_contexts(attacker, target, weapon))
        planned = plan_attack(world, attacker, target, weapon, talent_for(world, attacker, weapon.name), bonuses)
        rolls = [one for one in (planned.roll, planned.blow.damage_to(world)) if one]
        key = to_json([(one.dice, one.bonus, one.added_dice, one.bands) for one in rolls])
        if key not in self._wounds:
            hits = sum(one.chance for one in planned.roll.chances() if one.name == HIT) if planned.roll else 1
            self._wounds[key] = hits * sum(WOUNDS[one.name] * one.chance for one in rolls[-1].chances())
        return self._wounds[key]

    def answers(self, world: Adventure, action: Open, ask: Ask) -> Iterator[Args]:
        """Yield the answer to a question: sunder a shield or else take the hit, and spend a hero's Fate when offered.

        Any other question, such as a reaction from a pack, gets the kit's answer.
        """
        if isinstance(step := action.steps[0], OfferSunder):
            shield = shield_of(world.character(step.blow.target))
            yield {"item": shield.id if shield else ""}
        elif ask.rule == "Fate":
            yield {"spend": tuple(one.id for one in fate_payers(world) if one.hero)}
        else:
            yield from super().answers(world, action, ask)

    def quick_fights(self, context: SeatContext[Adventure]) -> Callable[[Callable[[], float]], FightResult] | None:
        """Return a function that plays the fight once from cached odds, or None if the real actions must be used.

        They must if a fighter has a move that harms or heals, or if a trait or a Wound could do more than add to a
        number.
        """
        quick, fighters = QuickFights(context), context.world.characters
        has_moves = any(any(self.uses_of(one, move)) for one in fighters for move in moves_of(self.library, one))
        is_plain = all(_only_adds(source) for one in fighters for source in one.rule_sources())
        has_plain_wounds = all(one.is_plain for one in wound_table(self.library).injuries)
        return quick.play if is_plain and has_plain_wounds and not has_moves else None


def _only_adds(source: RuleSource) -> bool:
    """Whether all that something does in a fight is to give its holder bonuses that cost nothing and do not end."""
    is_lasting = not (isinstance(source, Trait) and (source.until or source.out))
    is_free = all(one.whose == "yours" and not (one.cost or one.uses) for one in source.bonuses)
    return is_lasting and is_free and not source.results and all(one.on in ("rest", "session") for one in source.events)
