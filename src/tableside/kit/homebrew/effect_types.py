"""What a pack's rules can bring about, and what they can cost."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tableside.engine import limits
from tableside.engine.keys import key
from tableside.engine.library import Library, Name
from tableside.engine.text import counted
from tableside.kit.homebrew.amounts import LARGEST, Amount, Change, Count, amount_faults

Description = Annotated[str, Meta(max_length=limits.NOTES)]
"""Text with paragraphs, as long as a sheet's own."""
Names = Annotated[list[Name], Meta(max_length=30, extra_json_schema={"type": ["array", "string"]})]
Cost = Annotated[
    dict[str, Annotated[int, Meta(ge=1, le=LARGEST)]], key("It costs", of="counters", use="rare", one="a counter")
]

Period = Literal["turn", "scene", "session", "rest"]
PERIODS: dict[Period, str] = {"turn": "A turn", "scene": "A scene", "session": "A session", "rest": "A rest"}
CORE_EFFECTS = ("harm", "heal", "spend", "gain")
PARTIES = ("you", "target", "targets", "party")


class Uses(Struct, kw_only=True):
    """How often something can be used."""

    most: Annotated[int, Meta(ge=1, le=20), key("Times")] = 1
    per: Annotated[Period, key("In each", options={name: name.title() for name in PERIODS})]


Limited = Annotated[Uses | None, key("It can be used only so often", use="rare")]


class CoreEffects(Struct, kw_only=True):
    """The four effects to which each game gives a meaning, once their amounts are known. `source` names their cause."""

    source: str
    harm: int = 0
    heal: int = 0
    spend: int = 0
    gain: int = 0


class Effects(Struct, kw_only=True, omit_defaults=True, frozen=True):
    """What befalls one character."""

    change: Annotated[dict[str, Change], key("Counters change", of="counters", amount=True, one="a counter")] = {}
    give: Annotated[Names, key("Gains the traits", of="traits", new=True)] = []
    take: Annotated[Names, key("Loses the traits", of="traits")] = []
    next: Annotated[Amount, key("A bonus on the next roll")] = 0
    harm: Annotated[Count, key(worded=True)] = 0
    heal: Annotated[Count, key(worded=True)] = 0
    spend: Annotated[Count, key(worded=True)] = 0
    gain: Annotated[Count, key(worded=True)] = 0

    def __bool__(self) -> bool:
        return any(getattr(self, name) for name in self.__struct_fields__)

    def faults(self, library: Library) -> Iterable[str]:
        """A fault for each amount that cannot be read."""
        for name in (*CORE_EFFECTS, "next"):
            yield from amount_faults(name, getattr(self, name))
        for amount in self.change.values():
            yield from amount_faults("change", amount)


NOTHING = Effects()
You = Annotated[Effects, key("To you", one="effects")]
Target = Annotated[Effects, key("To the target", one="effects")]
Targets = Annotated[Effects, key("To several targets", one="effects")]
Party = Annotated[Effects, key("To each hero in the scene", one="effects")]


class Consequence(Struct, kw_only=True, omit_defaults=True):
    """Something that is brought about: its words, and its effects on each party."""

    text: Annotated[str, Meta(min_length=1, max_length=limits.SENTENCE), key("In words")]
    you: You = NOTHING
    target: Target = NOTHING
    targets: Targets = NOTHING
    party: Party = NOTHING


Choices = Annotated[list[Consequence], Meta(max_length=10), key("Choices", one="a choice")]
Pick = Annotated[int, Meta(ge=1, le=10), key("How many are picked", after="choices")]


class Result(Consequence, kw_only=True):
    """The consequence of a total of `at_least`, with any choices to `pick` from."""

    text: Annotated[str, Meta(min_length=1, max_length=limits.NOTES), key("In words")]
    at_least: Annotated[
        Annotated[int, Meta(ge=-1000, le=1000)] | None, key("On at least", "Empty for the lowest result.", first=True)
    ] = None
    choices: Choices = []
    pick: Pick = 1

    def faults(self, library: Library) -> Iterable[str]:
        """A fault if its choices cannot be picked from."""
        return choice_faults(self.choices, self.pick)

    def consequences(self) -> list[Consequence]:
        """It, and every choice under it."""
        return [self, *self.choices]


def choice_faults(choices: list[Consequence], pick: int) -> Iterable[str]:
    """A fault if so many cannot be picked from some choices."""
    if pick > max(1, len(choices)) or len({one.text for one in choices}) < len(choices):
        yield f"choices: it needs at least {counted(pick, 'choice')}, with no two alike."
