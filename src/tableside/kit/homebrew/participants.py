"""Working out which characters the effects of a move or a trait apply to, and their amounts for each."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct, structs

from tableside.engine.rolls import Hiding
from tableside.kit.homebrew.amounts import MAX_COUNTER, MOST, evaluate, has_dice, value_range
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.effect_types import CORE_EFFECTS, MOST_TIMES, Consequence, Effects
from tableside.kit.homebrew.learning_types import MOST_PICKS
from tableside.kit.homebrew.secrecy import Secrets
from tableside.kit.world import AnyKitWorld


class EffectsOnCharacter(NamedTuple):
    """Some effects, together with the one character whom they apply to."""

    recipient: KitCharacter
    effects: Effects
    # The other character involved: the one who deals the harm, or over whom an Advantage is gained.
    other: KitCharacter | None
    # In the amounts, `@name` refers to `source` and `@target.name` refers to `target`.
    source: KitCharacter
    target: KitCharacter | None

    def evaluate(self, world: AnyKitWorld) -> Effects:
        """Return the effects with every amount evaluated to a clamped number or to plain dice. No dice are rolled."""

        def settle(name: str, amount: int | str) -> int | str:
            if isinstance(amount, int):
                return amount and clamp_amount(world, name, amount)
            number, dice = evaluate(amount, world.look_up(self.source, self.target), MAX_COUNTER)
            number = clamp_amount(world, name, number)
            # Secret dice are rolled even if they come to none, since a missing roll would give that away.
            return dice or (str(number) if has_dice(amount) and self.hiding(world).get(name) == "dice" else number)

        return self.effects.with_amounts(settle)

    def hiding(self, world: AnyKitWorld) -> dict[str, Hiding]:
        """Return how much to hide of each amount that depends on a secret or changes a secret counter, by its name."""
        secrets = Secrets(world, self.source, self.target)
        levels: dict[str, Hiding] = {name: secrets.hiding(one) for name, one in self.effects.named_amounts() if one}
        levels |= {name: "dice" for name in self.effects.change if Secrets(world, self.recipient).has_counter(name)}
        return {name: level for name, level in levels.items() if level}

    def known_ranges(self, world: AnyKitWorld) -> dict[str, tuple[int, int]]:
        """Return the minimum and maximum of each amount as far as players know, by name.

        A secret one could be anything.
        """
        unknown = self.hiding(world)
        return {
            name: (clamp_amount(world, name, -MAX_COUNTER), clamp_amount(world, name, MAX_COUNTER))
            if name in unknown
            else value_range(amount)
            for name, amount in self.evaluate(world).named_amounts()
        }


class Participants(Struct):
    """The ids of the characters whom a move or a trait can affect. `source` is the name of that move or trait."""

    you: str
    target: str | None = None
    targets: list[str] = []
    source: str = ""

    def each(self, world: AnyKitWorld, what: Consequence, *, at_worst: bool = False) -> Iterator[EffectsOnCharacter]:
        """Yield the effects of a consequence on each affected character who still exists. Nothing is applied.

        Effects whose condition is not met are left out, except `at_worst`. That is for warnings, which come before the
        costs and the dice that may change the condition, and must not give away a secret one.

        A character appears once for each role that has effects. "party" means this scene's heroes who are not lost for
        good. Within a role, only the first character gets the changes to clocks, so that a clock moves once.
        """
        you, target = world.find(self.you), world.find(self.target)
        targets = [one for one in map(world.find, self.targets) if one]
        aimed_at = target or next(iter(targets), None)
        # Heroes who are down are included, but not heroes who are lost for good.
        heroes = [one for one in world.heroes() if world.lost_in(one) is None] if what.party else []
        for party, group in {"you": [you], "target": [target], "targets": targets, "party": heroes}.items():
            effects: Effects = getattr(what, party)
            is_first = True
            for one in filter(None, group) if effects else ():
                source, named = you or one, aimed_at if party == "you" else one
                if effects.needs and not (at_worst or is_met(effects.needs, world.look_up(source, named))):
                    continue
                # A clock or a shared sheet's counter moves once, however many characters are affected.
                own = {
                    name: by
                    for name, by in effects.change.items()
                    if is_first or not world.is_common_counter(one, name)
                }
                other = aimed_at if one is you or (party == "party" and effects.gain) else you
                is_first = False
                yield EffectsOnCharacter(one, structs.replace(effects, change=own, needs=""), other, source, named)

    def secrets(self, world: AnyKitWorld) -> Secrets:
        """Return the `Secrets` of `you` and of the target or first target. Raises `Gone` if `you` has left."""
        return Secrets(world, world.character(self.you), world.find(self.target or next(iter(self.targets), None)))

    def meets(self, world: AnyKitWorld, needs: str) -> bool:
        """Whether `you` and the target or first target meet a condition. An empty one is always met."""
        target = world.find(self.target or next(iter(self.targets), None))
        return not needs or is_met(needs, world.look_up(world.character(self.you), target))


def clamp_amount(world: AnyKitWorld, name: str, number: int) -> int:
    """Clamp a calculated amount to the range that is allowed for the effect with this name."""
    if name in CORE_EFFECTS:
        return max(0, min(world.most_at_once, number))
    if name == "times":
        return max(0, min(MOST_TIMES, number))
    if name == "learn":
        return max(0, min(MOST_PICKS, number))
    most = MOST if name == "next" else MAX_COUNTER
    return max(-most, min(most, number))
