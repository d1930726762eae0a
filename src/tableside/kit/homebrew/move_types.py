"""The pack entry for a move, with its dice, its cost and its results."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, structs

from tableside.engine.keys import DICE_MENU, HOLDERS_MENU, LIMITS_MENU, amounts_in, key, names_in, within
from tableside.engine.library import Library
from tableside.engine.repeats import same_for_equal
from tableside.engine.rolls import RESULT, Band, Tone
from tableside.engine.text import fold
from tableside.kit.homebrew.amounts import STAT, LookUp, Needs, names_target, refers_to, sample
from tableside.kit.homebrew.asking import Asked, asking_faults
from tableside.kit.homebrew.conditions import as_formula, needs_faults
from tableside.kit.homebrew.effect_types import (
    MOST_RESULTS,
    NOTHING,
    Choice,
    Choices,
    Consequence,
    Cost,
    Description,
    Effects,
    Limited,
    Names,
    Party,
    Pick,
    Result,
    Target,
    Targets,
    You,
    choice_faults,
    cost_faults,
    unrolled_faults,
)
from tableside.kit.homebrew.learning_types import ANY_TIME, Learning, Tags, learning_faults
from tableside.kit.homebrew.local_values import without_at_signs
from tableside.kit.homebrew.named_rolls import could_count_each_die, local_name_faults
from tableside.kit.homebrew.named_types import RANK, kind_named, ranks_of
from tableside.kit.homebrew.pack_terms import usual_roll
from tableside.kit.homebrew.roll_keys import OWN_ROLLS, RollKeys, has_own_rolls
from tableside.kit.homebrew.roll_wording import condition_in_words
from tableside.kit.homebrew.wording import move_in_words

MISSES = "misses"
"""The `@name` of how many of a group's rolls missed."""
_GROUPS = {"best": "Yes, and the best result counts", "worst": "Yes, and the worst result counts"}

Secret = Annotated[bool, key("Hide from the players’ rules page", use="rare", menu=HOLDERS_MENU)]
Unfound = Annotated[bool, key("Hide from players until they find it")]
Requires = Annotated[Names, key("Required traits", of=("traits", "abilities"), use="rare", menu=HOLDERS_MENU)]


class OwnMove(RollKeys, kw_only=True, omit_defaults=True):
    """An action with a button on the sheet, such as “Read the Omens”.

    With no `results` it is not rolled. Its own effects and choices happen whatever is rolled.
    """

    topic: ClassVar[str] = "moves"
    keeps_secrets: ClassVar[bool] = True

    text: Annotated[Description, key("Description", first=True)] = ""
    stat: Annotated[
        str, Meta(max_length=100), key("Stat to roll", of="stats", none="The player chooses", first=True)
    ] = ""
    results: Annotated[
        list[Result],
        Meta(max_length=MOST_RESULTS),
        key("Results", "A move with no results is not rolled.", one="a result"),
    ] = []
    you: You = NOTHING
    target: Target = NOTHING
    targets: Targets = NOTHING
    party: Party = NOTHING
    choices: Choices = []
    pick: Pick = 1
    no_stat: Annotated[bool, key("Roll without a stat", use="rare", menu=DICE_MENU)] = False
    resist: Annotated[
        str,
        Meta(max_length=100),
        key("Stat that the target resists with", of="stats", use="rare", feature=OWN_ROLLS, menu=DICE_MENU),
    ] = ""
    group: Annotated[
        Literal["best", "worst"] | None,
        key("Allies can roll too", options=_GROUPS, none="No, only the character rolls", use="rare", menu=DICE_MENU),
    ] = None
    ask: Asked = {}
    cost: Cost = {}
    uses: Limited = None
    needs: Needs = ""
    requires: Requires = []
    replaces: Annotated[Names, key("Replaces these moves", of="moves", use="rare", menu=HOLDERS_MENU)] = []
    free: Annotated[bool, key("Free action (does not use a turn)", use="rare", menu=LIMITS_MENU)] = False
    held: Annotated[bool, key("Only for characters who are given this move", use="rare", menu=HOLDERS_MENU)] = False
    secret: Secret = False
    tags: Tags = []
    to_learn: Learning = ANY_TIME

    @property
    def is_offered(self) -> bool:
        """Whether it has tags, so that players can pick it during play."""
        return bool(self.tags)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each problem with the move's dice, results, choices, condition or stat."""
        floors = [result.at_least for result in self.results if not (result.is_by_faces or result.needs)]
        rolled = self.as_rolled(library)
        yield from RollKeys.faults(rolled.with_first_dice(), library)
        if self.results and (floors.count(None) != 1 or len(set(floors)) < len(floors)):
            yield "results: each result needs a different `at_least`. Leave it out for the worst result only."
        elif len({band.name for band, _ in rolled.banded()}) < len(self.results):
            yield "results: two results have the same name, or need the same faces."
        has_dice = self.dice or self.rolls or self.at_zero
        if not self.results and (has_dice or self.stat or self.against or self.under or self.pool):
            yield "results: a move with a stat or dice needs results. If it is not rolled, remove its stat and dice."
        if self.rolls and self.dice:
            yield "dice: the named dice under `rolls` are rolled instead. Leave out one of the two keys."
        if self.rolls and self.pool is None and not rolled.pool and could_count_each_die(self):
            yield "pool: write true if `count` should look at each of the first dice, or false for their total."
        yield from local_name_faults("ask", [*rolled.rolls, *self.ask], library) if self.ask else ()
        yield from asking_faults(self, library)
        if self.group and (not self.results or rolled.against in ("roll", "either")):
            yield "group: a group’s move needs results, and cannot be rolled against the target’s roll."
        early = [*amounts_in(self.before_the_dice()), self.total, *(one.needs for one in self.results)]
        if self.group and any(refers_to(amount, MISSES) for amount in early):
            yield f"group: @{MISSES} can be used only in the effects and choices of the results."
        yield from cost_faults(self.cost, library)
        yield from choice_faults(self.choices, self.pick)
        yield from learning_faults(self, library)
        yield from needs_faults(self.needs, library)
        yield from unrolled_faults("results", self.unconditional_effects(), *self.choices)
        if self.no_stat and (self.stat or rolled.under or rolled.stats_in_dice(library)):
            yield "no_stat: this move uses a stat, so it cannot also have `no_stat`."
        named = rolled.stats_in_dice(library) if self.stat and not rolled.under else []
        if named and {STAT, library.name_now(("stats",), self.stat)}.isdisjoint(named):
            yield f"stat: the dice already use {named[0]}, so this stat would be ignored. Put @stat in the dice."
        if self.resist and rolled.against in (None, "difficulty"):
            yield "resist: this works only if the move is rolled against the target’s roll."

    @same_for_equal()
    def as_rolled(self, library: Library) -> Self:
        """Return the move with its missing roll keys filled in from the game's usual roll.

        A rolled move with no dice of its own inherits every key that it leaves unset. In a custom game, one with its
        own dice gets a guess at `pool`, `at_zero` and `no_stat`. Any other move, such as one with no results, is
        unchanged.
        """
        if not self.results:
            return self
        usual = usual_roll(library)
        if not (self.dice or self.rolls):
            keys = {name: getattr(self, name) or getattr(usual, name) for name in RollKeys.__struct_fields__}
            keys |= {"pool": False, "at_zero": self.at_zero} if self.pool is False else {}
            keys |= {"under": False} if self.under is False else {}
            return structs.replace(self, **keys)
        if not has_own_rolls(library):
            return self
        move = self.with_first_dice()
        if move.rolls_a_number(library) and not (move.stat or move.under or move.stats_in_dice(library)):
            move = structs.replace(move, no_stat=True)
        pool = move.suggests_pool(usual) if move.pool is None else move.pool
        at_zero = move.at_zero or (usual.at_zero if pool and move.reads_dice_like(usual) else "")
        return structs.replace(move, pool=pool, at_zero=at_zero)

    def before_the_dice(self) -> Self:
        """Return a copy without its `total` and its results, which are read after the dice are thrown."""
        return structs.replace(self, total="", results=[])

    @same_for_equal()
    def local_names(self, library: Library) -> Sequence[str]:
        """Return the names of the move's dice, which can be the game's, and of the numbers that it asks for.

        If it names something whose copies have ranks, it can also use `@rank`. A group's move can use `@misses`.
        """
        named = (kind_named(library, name) for part in within(self) for _, _, name in names_in(part))
        special = {RANK: any(map(ranks_of, named)), MISSES: self.group}
        return [*self.as_rolled(library).rolls, *self.ask, *(name for name, is_known in special.items() if is_known)]

    @same_for_equal()
    def is_luck_or_amount(self, library: Library) -> bool:
        """Whether the roll is no test of the roller, and so gets no bonus on "any" and is neither a miss nor a success.

        That is so if it uses none of their numbers and has no target, like a roll for the weather. It is also so if it
        has no stat and only one result, and another move leads to it, as a hit leads to its damage.
        """
        if not (self.no_stat and self.results):
            return False
        rolled = self.as_rolled(library)
        if len(self.results) == 1 and not rolled.against and fold(self.name) in library.once(names_led_to):
            return True
        uses_numbers = "@" in " ".join(without_at_signs(rolled, rolled.rolls).formulas())
        return not (uses_numbers or rolled.against or rolled.has_target() or rolled.effects_on("targets"))

    def summary(self) -> str:
        """Return its description as the pack wrote it, without its rules."""
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Yield sentences for its terms, its roll, its effects and each of its results. Some can be empty."""
        return move_in_words(self, library)

    @same_for_equal()
    def cases(self) -> list[tuple[str, Result]]:
        """Return each result with a label such as "7 to 9".

        Results that depend on the dice's faces come first. The rest follow from the highest total down. One that has a
        condition comes before the one that it stands in for.
        """
        by_faces = [one for one in self.results if one.is_by_faces]
        by_faces.sort(key=lambda one: (-(one.alike or 1), one.showing is None, not one.needs))
        ranked = [one for one in self.results if not one.is_by_faces]
        ranked.sort(key=lambda one: (one.at_least is None, -(one.at_least or 0), not one.needs))
        cases, next_up = [], None
        for one in [*by_faces, *ranked]:
            cases.append((condition_in_words(one, next_up, is_margin=self.has_margin), one))
            next_up = next_up if one.needs or one.is_by_faces else one.at_least
        if by_faces and all(one.at_least is None for one in ranked):
            return [(words if one.is_by_faces else "Any other roll", one) for words, one in cases]
        return cases

    def banded(self, look_up: LookUp = sample) -> list[tuple[Band, Result]]:
        """Return each result with its `Band`, in the same order as `cases`.

        Unless a result sets its tone, the highest is good, the lowest is bad, and the rest are mixed. One that goes by
        the dice's faces is good, unless it is a fumble. `look_up` gives the values of any names in a result's `showing`
        and `needs`, and by default gives sample values.
        """
        banded, specials, is_top = [], Counter[str](), True
        for words, one in self.cases():
            tone: Tone = "good" if is_top else "bad" if one.at_least is None else "mixed"
            if one.is_by_faces:
                # A 1 is a fumble, and any other face is lucky. When rolling under, it is the other way round.
                tone = "good" if one.showing is None or (one.showing == 1) == bool(self.under) else "bad"
            band = Band(one.name or words, one.at_least, one.tone or tone, one.faces(look_up))
            if one.needs:
                specials[words] += 1
                band.name = one.name or f"{words}, special {specials[words]}".removesuffix(" 1")
                band.only_if = as_formula(one.needs, look_up, [RESULT, *self.rolls])
            is_top &= bool(one.needs) or one.is_by_faces
            banded.append((band, one))
        return banded

    def unconditional_effects(self) -> Consequence:
        """Return the effects that the move has whatever is rolled, not counting its choices."""
        return Consequence(text="", you=self.you, target=self.target, targets=self.targets, party=self.party)

    @same_for_equal()
    def effects_on(self, party: str) -> list[Effects]:
        """Return all the effects that the move could have on one party: "you", "target", "targets" or "party"."""
        parts = [
            self.unconditional_effects(),
            *self.choices,
            *(one for result in self.results for one in result.consequences()),
        ]
        return [effects for one in parts if (effects := getattr(one, party))]

    @same_for_equal()
    def has_target(self) -> bool:
        """Whether the move needs one target, because it affects one, is rolled against one, or refers to `@target`.

        In the effects of a move that has several targets, `@target` does not count. Use `as_rolled` first, since
        `against` can be inherited.
        """
        amounts = [amount for one in within(self) if isinstance(one, Effects) and one for amount in amounts_in(one)]
        conditions = (one.needs for one in within(self) if isinstance(one, OwnMove | Result | Choice))
        needs_one = names_target(*self.formulas(), *conditions) or (
            names_target(*amounts) and not self.effects_on("targets")
        )
        return needs_one or self.against == "roll" or bool(self.effects_on("target"))

    @same_for_equal()
    def adds_stat(self, library: Library) -> bool:
        """Whether a stat is added to the dice.

        It is not if the move is marked `no_stat`, or its dice refer to a stat.
        """
        return not (self.no_stat or self.stats_in_dice(library))

    @same_for_equal()
    def is_helpful(self, party: str, library: Library) -> bool:
        """Whether the move can help this party and can never hurt them, so that its form should suggest a friend.

        `party` is a key such as "target". Only harm, heal, spend, gain, bonuses on the next roll and removing a trait
        that puts someone out are considered.
        """
        effects = self.effects_on(party)
        helps = any(one.heal or one.gain or _sign(one.next) > 0 for one in effects)
        taken = (library.lookup(("traits",), name) for one in effects for name in one.take)
        helps |= any(getattr(trait, "out", False) for trait in taken)
        return helps and not any(one.harm or one.spend or _sign(one.next) < 0 for one in effects)

    def is_attack(self) -> bool:
        """Whether the move can harm its targets, or is rolled against one."""
        return self.against == "roll" or any(
            one.harm for party in ("target", "targets") for one in self.effects_on(party)
        )

    @same_for_equal()
    def only_heals(self, party: str) -> bool:
        """Whether the move has effects on this party, and all of them are unconditional healing."""
        effects = self.effects_on(party)
        return bool(effects) and all(one == Effects(heal=one.heal) for one in effects)


def names_led_to(library: Library) -> set[str]:
    """Return the folded name of each move that a `then` effect names."""
    effects = (part for entry in library.entries for part in within(entry) if isinstance(part, Effects))
    return {fold(name) for one in effects for name in one.then}


def _sign(amount: int | str) -> int:
    """Return a number with the same sign as the amount. A formula counts as negative only if it starts with a minus."""
    return amount if isinstance(amount, int) else -1 if amount.startswith(("-", "−")) else 1
