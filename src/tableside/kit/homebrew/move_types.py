"""A move as a pack writes it: its dice, its cost, and its results."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Self

from msgspec import Meta, structs

from tableside.engine.keys import AT_NAME, key, within
from tableside.engine.library import Content, Library
from tableside.engine.rolls import Band, Tone
from tableside.kit.homebrew.amounts import Needs, amount_faults, names_target, needs_faults
from tableside.kit.homebrew.effect_types import (
    NOTHING,
    PARTIES,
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
)
from tableside.kit.homebrew.wording import move_in_words

Secret = Annotated[bool, key("Keep it off the players’ rules page", use="rare")]
Unfound = Annotated[bool, key("Players neither see it nor pick it, until it is found")]
Requires = Annotated[Names, key("Only for those who have", of=("traits", "abilities"), use="rare")]


class OwnMove(Content, kw_only=True, omit_defaults=True):
    """Something that a character can do, rolled or not.

    With no `results` it is not rolled. Its own effects and choices follow however it goes.
    """

    topic: ClassVar[str] = "moves"
    keeps_secrets: ClassVar[bool] = True

    text: Annotated[Description, key("What it is")] = ""
    stat: Annotated[str, Meta(max_length=100), key("The stat that it adds", of="stats", none="The player picks")] = ""
    results: Annotated[
        list[Result], Meta(max_length=10), key("Results", "With none, it is not rolled.", one="a result")
    ] = []
    you: You = NOTHING
    target: Target = NOTHING
    targets: Targets = NOTHING
    party: Party = NOTHING
    choices: Choices = []
    pick: Pick = 1
    dice: Annotated[str, Meta(max_length=60), key("Other dice than the game’s", use="rare", amount=True)] = ""
    cost: Cost = {}
    uses: Limited = None
    needs: Needs = ""
    requires: Requires = []
    replaces: Annotated[Names, key("It takes the place of", of="moves", use="rare")] = []
    free: Annotated[bool, key("It takes no turn, and can be made at any time", use="rare")] = False
    held: Annotated[bool, key("Nobody has it until something brings it", use="rare")] = False
    secret: Secret = False
    ability: Annotated[str, Meta(max_length=100), key(of="abilities", use="former")] = ""

    def faults(self, library: Library) -> Iterable[str]:
        floors = [result.at_least for result in self.results]
        if floors and (floors.count(None) != 1 or len(set(floors)) < len(floors)):
            yield "results: give each a different at_least, and leave it off exactly one, the lowest."
        if not floors and (self.dice or self.stat):
            yield "results: a move with a stat or dice needs results. For one that is not rolled, leave those out."
        yield from choice_faults(self.choices, self.pick)
        yield from amount_faults("dice", self.dice or 0, is_bonus=False)
        yield from needs_faults(self.needs)

    def in_todays_keys(self) -> Self:
        return structs.replace(self, requires=[*self.requires, self.ability], ability="") if self.ability else self

    def summary(self) -> str:
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        return move_in_words(self, library)

    def banded(self) -> list[tuple[Band, Result]]:
        """Each result with its band, from the highest."""
        ranked = sorted(self.results, key=lambda result: (result.at_least is None, -(result.at_least or 0)))
        banded, ceiling = [], None
        for result in ranked:
            least = result.at_least
            tone: Tone = "good" if ceiling is None else "bad" if least is None else "mixed"
            if ceiling is None:
                name = "Any roll" if least is None else f"{least} or more"
            elif least is None:
                name = f"{ceiling} or less"
            else:
                name = f"Exactly {least}" if least == ceiling else f"{least} to {ceiling}"
            banded.append((Band(name, least, tone), result))
            ceiling = None if least is None else least - 1
        return banded

    def regardless(self) -> Consequence:
        """What it brings about however it goes, apart from its choices."""
        return Consequence(text="", **{party: getattr(self, party) for party in PARTIES})

    def effects_on(self, party: str) -> list[Effects]:
        """All that it might do to one of the `PARTIES`."""
        parts = [self.regardless(), *self.choices, *(one for result in self.results for one in result.consequences())]
        return [effects for one in parts if (effects := getattr(one, party))]

    def has_target(self) -> bool:
        """Whether its form must ask whom it is made on."""
        effects = (one for one in within(self) if isinstance(one, Effects))
        amounts = [amount for one in effects for amount in [*structs.astuple(one), *one.change.values()]]
        needs_one = names_target(self.dice, self.needs) or (names_target(*amounts) and not self.effects_on("targets"))
        return needs_one or bool(self.effects_on("target"))

    def adds_stat(self) -> bool:
        """Whether a stat is added to its dice. It is not if they name any number themselves."""
        return not AT_NAME.search(self.dice)

    def is_kind(self, party: str) -> bool:
        """Whether it is meant for a friend: it can do them good, and never harm."""
        effects = self.effects_on(party)
        helps = any(one.heal or one.gain or _sign(one.next) > 0 for one in effects)
        return helps and not any(one.harm or one.spend or _sign(one.next) < 0 for one in effects)

    def only_heals(self, party: str) -> bool:
        """Whether healing is all that it can do to them."""
        return all(one == Effects(heal=one.heal) for one in self.effects_on(party)) and self.is_kind(party)


def _sign(amount: int | str) -> int:
    return amount if isinstance(amount, int) else -1 if amount.startswith(("-", "−")) else 1
