"""The parts of a forecast's tactic that every game with turns shares: targets, and the use of homebrew."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

from tableside.engine.content import Content
from tableside.engine.editing import settings_of
from tableside.engine.fields import Args
from tableside.engine.forecasts import Choice, Forecaster, Order, SheetNumber
from tableside.engine.keys import at_name
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Ask, Open
from tableside.kit.homebrew import effect_types
from tableside.kit.homebrew.amounts import MAX_COUNTER, LookUp, names_target
from tableside.kit.homebrew.characters import KitCharacter, Origin
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.effects import MoveChoice
from tableside.kit.homebrew.expected_harm import ExpectedHarm, effects_on_targets, finishing_moves, moves_led_to
from tableside.kit.homebrew.following_moves import FollowingMove
from tableside.kit.homebrew.known_moves import is_common_move, moves_of, why_not_now
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.reactions import HeldReaction, borrowed_reactions, reactions_to
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.roll_steps import RollStep
from tableside.kit.world import AnyKitWorld, K

HOMEBREW_TACTIC = (
    "Someone who has a healing move first heals a friend who has fallen or has lost half their health. "
    "Each free move that harms is made once a turn. "
    "Everyone takes each optional bonus that has a cost or limited uses, and reacts to harm and to rolls that are not "
    "successes, for as long as they can pay. Bonuses that depend only on the story are left out."
)
# When moves are ranked, putting someone out at a stroke counts as this much harm.
_KNOCKOUT = 10
_MOST_REMEMBERED = 20_000


class Attack(NamedTuple):
    """Something that a fighter could do to a target, and the harm that it would deal on average."""

    harm: float
    order: Order


class _Uses(NamedTuple):
    """What a move is good for."""

    harms: bool
    heals_others: bool
    heals_self: bool


class TurnTactic(Forecaster[K]):
    """A tactic in which everyone deals as much harm as they can to one foe. A game adds its own attacks."""

    # The fields of a sheet that a comparison can change.
    sheet_fields: ClassVar[tuple[str, ...]] = ()

    def __init__(self, context: SeatContext[K]) -> None:
        """Set up empty caches, and find the packs' counters that put a character out when they fill or empty."""
        super().__init__(context)
        # Each key holds a fighter's id and name, and a move's name.
        self._uses: dict[tuple[str, ...], _Uses] = {}
        self._names_read: dict[tuple[str, ...], dict[tuple[str, bool], None]] = {}
        self._harms: dict[tuple[object, ...], float] = {}
        counters = self.library.all(OwnCounter)
        # The counters that put someone out at one end, with 1 if that is their maximum and -1 if it is their minimum.
        self.harm_counters = {
            one.name: sign
            for one in counters
            for sign, effects in ((1, one.full), (-1, one.empty))
            if any(trait.out for trait in self.library.named(Trait, effects.give))
        }

    def health(self, world: K, character: Any) -> tuple[int, int]:
        """Return how much more harm a character can take, and how much they could when unhurt.

        A subclass must implement this.
        """
        raise NotImplementedError

    def attacks(self, world: K, fighter: Any, targets: Sequence[Any], *, are_ranked: bool) -> list[Attack]:
        """Return the game's own attacks on the best of some targets. By default there are none.

        Their harm matters only if they `are_ranked`.
        """
        return []

    def otherwise(self, world: K, fighter: Any) -> Iterator[Order]:
        """Yield what to do if no attack can be made. By default that is only the order to end the turn."""
        yield Order("end_turn", {"characters": [fighter.id]})

    @classmethod
    def prepare(cls, world: K) -> None:
        """Remove from the world everyone but the shared sheets and the fighters who can act. Pass it a copy.

        If there is no fight, everyone in the scene who can act is kept. Those who are kept are shown, and lose their
        players and their standing orders for reactions. The list of withdrawals and the tables' results are cleared.
        """
        world.fight.remove_absent_fighters()
        present = world.fight.fighters() or sorted(world.characters, key=lambda one: not world.is_party(one))
        shared = [one for one in world.everyone() if one.shared]
        world.characters = [*(one for one in present if not (one.shared or world.has_fallen(one))), *shared]
        for character in world.characters:
            character.visibility, character.reaction_orders = "shown", {}
            character.seat = character.stand_in = None
        world.fight.remove_absent_fighters()
        world.withdrawn, world.table_results = [], []

    @classmethod
    def sheet_numbers(cls, world: K, character: Any) -> Iterator[SheetNumber]:
        """Yield each of `sheet_fields` as a number that a comparison can change. Setting one changes `character`."""
        kind: type[KitCharacter] = type(character)
        for one in settings_of(kind):
            if one.name in cls.sheet_fields:
                least, most = int(one.meta.ge or 0), int(one.meta.le or 99)
                label, value = world.stat_label(one.title), getattr(character, one.name)
                yield SheetNumber(label, value, least, most, partial(setattr, character, one.name))

    def entries_in_use(self, world: K) -> Iterator[Content]:
        """Yield the library's entry for each copy, rule source, move and counter that the characters have.

        The moves that their moves lead to are included. An entry can be yielded more than once.
        """
        for one in world.characters:
            moves = (led_to for move in moves_of(self.library, one) for led_to in moves_led_to(self.library, move))
            counters = (bound.counter for bound in one.bound_counters())
            for copy in (*one.copies(), *one.rule_sources(), *moves, *counters):
                if not isinstance(copy, Origin) and (entry := self.library.lookup((copy.topic,), copy.name)):
                    yield entry

    def round(self, world: K) -> int:
        """Return the number of the fight's present round, or 0 if there is no fight."""
        return world.turns.round if world.turns else 0

    def next_fighter(self, world: K) -> Any | None:
        """Return the first of the characters whose turn it is, or None if nobody is up."""
        return next(iter(world.fight.up()), None)

    def opening(self, world: K) -> Order:
        """Return the order for the action "start_fight", with no arguments."""
        return Order("start_fight", {})

    def targets(self, world: K, fighter: Any) -> list[Any]:
        """Return a fighter's opponents, starting with the one who is closest to falling."""
        foes = world.foes_of(fighter)
        return sorted(foes, key=lambda one: self.health(world, one)[0]) if len(foes) > 1 else foes

    def orders(self, world: K, fighter: Any) -> Iterator[Order]:
        """Yield any healing, then the free moves that harm, the attacks from the most harmful down, and `otherwise`."""
        moves = [(one, self.uses_of(fighter, one)) for one in moves_of(self.library, fighter)]
        yield from self._healing(world, fighter, moves)
        if targets := self.targets(world, fighter):
            harmful = [move for move, uses in moves if uses.harms and _can_make(world, fighter, move)]
            for move in (one for one in harmful if one.free):
                yield self._order(world, fighter, move, targets)
            harmful = [one for one in harmful if not one.free]
            attacks = self.attacks(world, fighter, targets, are_ranked=bool(harmful))
            is_only = len(attacks) + len(harmful) == 1
            for move in harmful:
                harm = 1 if is_only else self._harm_of(world, fighter, move, targets)
                attacks.append(Attack(harm, self._order(world, fighter, move, targets)))
            for attack in sorted(attacks, key=lambda one: -one.harm):
                yield attack.order
        yield from self.otherwise(world, fighter)

    def patients(self, world: K, healer: Any) -> list[Any]:
        """Return those on a healer's side who have lost half their health, the healer included. The worst is first."""
        side = [(self.health(world, one), one) for one in [*world.friends_of(healer), healer] if not one.shared]
        hurt = [(left, one) for (left, most), one in side if most and 2 * left <= most]
        return [one for _, one in sorted(hurt, key=lambda pair: pair[0])]

    def _healing(self, world: K, fighter: Any, moves: list[tuple[OwnMove, _Uses]]) -> Iterator[Order]:
        """Yield an order for each healing move that the fighter could make on each of the `patients`, the worst first.

        They heal themselves only with a move that has a cost or limited uses.
        """
        healing = [(move, uses) for move, uses in moves if uses.heals_others or uses.heals_self]
        patients = self.patients(world, fighter) if healing else []
        healing = [(move, uses) for move, uses in healing if patients and _can_make(world, fighter, move)]
        for patient in patients:
            for move, uses in healing:
                if patient is not fighter and uses.heals_others:
                    if not names_target(move.needs) or _can_make(world, fighter, move, patient):
                        yield self._order(world, fighter, move, [patient])
                # Someone who could heal themselves for nothing would never do anything else.
                elif patient is fighter and (move.cost or move.uses):
                    yield self._order(world, fighter, move, [fighter])

    def uses_of(self, fighter: KitCharacter, move: OwnMove) -> _Uses:
        """Return whether a move harms, heals others or heals its maker. The result is cached for the whole forecast.

        A finishing move does not count as harming, and a move that harms does not count as healing. An NPC does not
        heal with the moves that everyone has.
        """
        if (found := self._uses.get(key := (fighter.id, fighter.name, move.name))) is None:
            on_target = effects_on_targets(self.library, move)
            harms = any(any(self._harm_in(one)) for one in on_target) and move.name not in self.library.once(
                finishing_moves
            )
            may_heal = not harms and (fighter.hero or not is_common_move(self.library, move))
            others = any(one.heal for party in ("target", "targets", "party") for one in move.effects_on(party))
            own = any(one.heal for one in move.effects_on("you"))
            found = self._uses[key] = _Uses(harms, may_heal and others, may_heal and own)
        return found

    def _harm_in(self, effects: Effects) -> list[int | str]:
        """Return the amounts in some effects that bring someone closer to falling, at once or turn by turn."""
        amounts = [effects.harm]
        for name, by in effects.change.items():
            if sign := self.harm_counters.get(name):
                amounts.append(max(0, sign * by) if isinstance(by, int) else f"{sign}*({by})")
        for trait in self.library.named(Trait, effects.give):
            each_turn = [one.you.harm for one in trait.events if one.on == "turn" and one.you.harm]
            # A trait does no more harm to someone who has it already.
            is_new = f"(1-@target.{at_name(trait.name)})"
            amounts += [_KNOCKOUT] if trait.out else [f"{is_new}*{max(2, trait.turns)}*({one})" for one in each_turn]
        return amounts

    def _harm_of(self, world: AnyKitWorld, fighter: KitCharacter, move: OwnMove, targets: Sequence[Any]) -> float:
        """Return a move's average harm to the first of some targets, times their number if it affects them all.

        It is cached under the values of all the numbers that it reads.
        """
        look_up, key = world.look_up(fighter, targets[0]), (fighter.id, fighter.name, move.name)
        names = self._names_read.setdefault(key, {})
        harm = self._harms.get((*key, *(look_up(*name) for name in names)))
        if harm is None:

            def watched(name: str, is_targets: bool) -> int | str:
                names[name, is_targets] = None
                return look_up(name, is_targets)

            if len(self._harms) > _MOST_REMEMBERED:
                self._harms.clear()
            harm = ExpectedHarm(self.library, watched, self._harm_in).of_move(move)
            self._harms[(*key, *(look_up(*name) for name in names))] = harm
        return harm * (len(targets) if move.effects_on("targets") else 1)

    def _order(self, world: K, fighter: Any, move: OwnMove, targets: Sequence[Any]) -> Order:
        """Return the order that makes a pack's move on `targets`, with the arguments from `_move_args`."""
        return Order("own_move", {"move": move.name, **self._move_args(world, fighter, move, targets)}, move.name)

    def _move_args(self, world: K, fighter: Any, move: OwnMove, targets: Sequence[Any]) -> dict[str, object]:
        """Return the arguments with which a fighter makes a move on the first of some targets, or on all of them.

        They include the paid bonuses, the move's choices with the best first, and `MAX_COUNTER` for each number that
        the move asks for.
        """
        args = self.args_for(world, fighter)
        if targets:
            args |= {"target": targets[0].id, "targets": [one.id for one in targets]}
        if move.choices:
            args["choices"] = self._best_choices(world.look_up(fighter, next(iter(targets), None)), move.choices)
        return args | {f"ask.{at_name(name).lower()}": MAX_COUNTER for name in move.ask}

    def _best_choices(self, look_up: LookUp, choices: Sequence[effect_types.Choice]) -> list[str]:
        """Return the texts of some choices, starting with the one that harms the target most and the chooser least."""
        dealt = ExpectedHarm(self.library, look_up, self._harm_in)

        def worth(choice: effect_types.Choice) -> tuple[float, bool]:
            taken = dealt.of_consequence(effect_types.Consequence(text="", target=choice.you))
            return dealt.of_consequence(choice) - taken, choice.default

        return [one.text for one in sorted(choices, key=worth, reverse=True)]

    def args_for(self, world: K, fighter: Any) -> dict[str, object]:
        """Return the arguments that every roll of a fighter's has: who they are, and the bonuses that they pay for."""
        ticks = world.memoized((_paid_ticks, fighter.id), _paid_ticks, world, fighter)
        return {"character": fighter.id, "bonuses": ticks} if ticks else {"character": fighter.id}

    def answers(self, world: K, action: Open, ask: Ask) -> Iterator[Args]:
        """Yield one answer to a question: the best choices, or the arguments of a move that follows another.

        Any other question is taken to offer reactions. The answer names all that the character has, or none if a roll
        has already gone well for them. Nothing is yielded if the question is not put to a character.
        """
        step, asked = action.steps[0], world.find(next(iter(ask.who), None))
        if asked is None:
            return
        if isinstance(step, MoveChoice):
            yield {"choices": self._best_choices(world.look_up(asked, world.find(step.target)), step.result.choices)}
        elif isinstance(step, FollowingMove) and (move := self.library.find(OwnMove, step.move)):
            helped = [asked] if move.is_helpful("target", self.library) else []
            yield self._move_args(world, asked, move, helped or self.targets(world, asked))
        else:
            wanted = () if _has_gone_well(world, step, asked) else (one.id for one in _reactions(world, asked))
            yield {"reaction": tuple(wanted), **self.args_for(world, asked)}

    def options(self, world: K) -> Mapping[Choice, str]:
        """Return a label for each of the fighters' moves, optional bonuses and reactions, by the choice that uses it.

        Finishing moves and shared sheets are left out.
        """
        found: dict[Choice, str] = {}
        for one in (one for one in world.characters if not one.shared):
            moves = (
                move.name for move in moves_of(self.library, one) if move.name not in self.library.once(finishing_moves)
            )
            found |= {("move", name): name for name in moves}
            found |= {("bonuses", when): f"the bonus “{when}”" for when, _ in _tick_boxes(world, one)}
            found |= {("reaction", held.id): held.name for held in _reactions(world, one)}
        return found


def _can_make(world: AnyKitWorld, fighter: KitCharacter, move: OwnMove, target: KitCharacter | None = None) -> bool:
    """Whether a fighter meets a move's cost, uses and needs. The move's form can still refuse it for other reasons."""
    has_terms = move.cost or move.uses or move.needs
    return not (has_terms and why_not_now(world, fighter, move, world.look_up(fighter, target), target))


def _paid_ticks(world: AnyKitWorld, character: KitCharacter) -> list[str]:
    """Return the text of each optional bonus that a character could tick, if it has a cost or limited uses."""
    return [when for when, is_paid in _tick_boxes(world, character) if is_paid]


def _tick_boxes(world: AnyKitWorld, character: KitCharacter) -> Iterator[tuple[str, bool]]:
    """Yield the text of each optional bonus that a character could tick, and whether it has a cost or limited uses."""
    for holder in [character, *world.helpers_of(character)]:
        whose, suffix = ("yours", "") if holder is character else ("allies", f" ({holder.name})")
        for source in holder.rule_sources():
            for one in source.bonuses:
                if one.when and one.whose == whose:
                    yield one.when + suffix, bool(one.cost or one.uses)


def _reactions(world: AnyKitWorld, character: KitCharacter) -> list[HeldReaction]:
    """Return the reactions that a character could be offered."""
    return [one for one in [*reactions_to(character), *borrowed_reactions(world, character)] if one.reaction.offer]


def _has_gone_well(world: AnyKitWorld, step: object, character: KitCharacter) -> bool:
    """Whether a step is a roll that has already gone well for a character, who made it, opposed it or looks on."""
    if not (isinstance(step, RollStep) and step.outcome):
        return False
    roller = world.find(step.whole_roll(world).by)
    is_for_it = roller is character or (
        roller and character.id in step.onlookers and world.is_party(roller) == world.is_party(character)
    )
    return step.outcome.tone == ("good" if is_for_it else "bad")
