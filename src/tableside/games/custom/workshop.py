"""What the workshop adds for a custom game: ways of rolling in plain words, and the form that starts a new game."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import structs

from tableside.engine.content import Content
from tableside.engine.library import Library
from tableside.engine.seat_form import SeatForm
from tableside.engine.text import listed
from tableside.engine.workshop import Pattern
from tableside.games.custom.content_types import MOST_ON_A_SHEET, OwnStat
from tableside.games.custom.rules import Rules, rules_of
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.roll_keys import RollKeys
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.homebrew.workshop import HomebrewWorkshop


class Way(NamedTuple):
    """A way of rolling: the keys that it sets under `[rules]`, and the best and the worst score of a new hero."""

    name: str
    best: int
    worst: int
    keys: dict[str, Any]
    step: int = 1

    def applied_to(self, rules: Rules, stats: int) -> Rules:
        """Return a copy of the rules with this way of rolling, and with a score to assign for each of `stats` stats.

        Every other key about rolls, difficulties and starting scores goes back to its default.
        """
        steps = (self.best - self.worst) // self.step
        scores = [self.best - self.step * round(steps * at / max(1, stats - 1)) for at in range(stats)]
        plain = Rules(name=rules.name)
        cleared = {key: getattr(plain, key) for key in (*RollKeys.__struct_fields__, *_ABOUT_SCORES)}
        return structs.replace(rules, **cleared | self.keys | {"array": scores})


_ABOUT_SCORES = ("difficulties", "points", "start", "least", "most")
_DIFFICULTIES = {"Easy": 8, "Fair": 12, "Hard": 16, "Heroic": 20}
_LADDER = {"Easy": 0, "Fair": 2, "Hard": 4, "Heroic": 6}
WAYS = [
    Way("Roll two six-sided dice, and add a stat", 2, -1, {"dice": "2d6"}),
    Way(
        "Roll a twenty-sided die, add a stat, and reach a difficulty",
        4,
        0,
        {"dice": "1d20", "against": "difficulty", "difficulties": _DIFFICULTIES},
    ),
    Way("Roll a twenty-sided die at or under a stat", 14, 8, {"dice": "1d20", "under": True}),
    Way("Roll from 1 to 100, at or under a stat", 70, 40, {"dice": "1d100", "under": True}, step=5),
    Way("Roll one six-sided die at or under a stat", 5, 2, {"dice": "1d6", "under": True}),
    Way(
        "Roll a die for each point of a stat, and count the fives and sixes",
        4,
        2,
        {"dice": "(@stat)d6cs>=5", "pool": True},
    ),
    Way(
        "Roll a die for each point of a stat, and keep the highest",
        3,
        1,
        {"dice": "(@stat)d6kh1", "pool": True, "at_zero": "2d6kl1"},
    ),
    Way("Each stat is a die, and better stats have more sides", 10, 4, {"dice": "1d(@stat)"}, step=2),
    Way(
        "Roll four Fate dice and add a stat, against a difficulty or an opponent",
        3,
        0,
        {"dice": "4dF", "against": "either", "difficulties": _LADDER},
    ),
    Way(
        "Roll one die and add a stat, and see how many of two bigger dice it beats",
        3,
        1,
        {"rolls": {"act": "1d6+@stat", "foe": "2d10"}, "total": "count(@foe < @act)"},
    ),
]
_HARM = {
    "boxes": "They mark four boxes of Harm",
    "points": "They lose some of their ten Hit Points",
    "none": "It is not tracked",
}


class CustomWorkshop(HomebrewWorkshop):
    """The kit's workshop, with a list of ways of rolling."""

    def patterns(self, library: Library, kind: type[Content], old: Content | None) -> Sequence[Pattern]:
        """When `old` is the rules, return them as they are, and then with each way of rolling.

        For any other entry, return the kit's patterns, of which there are none unless the entry is new.
        """
        if not isinstance(old, Rules):
            return super().patterns(library, kind, old)
        stats = len(library.all(OwnStat)) or 3
        return [Pattern("The rules as they are", old), *(Pattern(way.name, way.applied_to(old, stats)) for way in WAYS)]

    def read_first_entries(self, form: SeatForm) -> Sequence[Content]:
        """Ask how the game rolls, what its stats are called and how harm works, and return those entries to save.

        Tracking harm also turns on turns, and adds the trait Down. Refuses if the game already has stats.
        """
        if form.library.all(OwnStat):
            form.refuse("This game already has stats. To change how it rolls, edit its rules.")
        way = form.pick("way", "How do players roll?", WAYS)
        form.layout.look("list")
        names = form.names(
            "stats", "What are the stats called?", ["Body", "Mind", "Heart"], least=1, most=MOST_ON_A_SHEET
        )
        harm = form.choose("harm", "What happens when someone is hurt?", _HARM)
        form.layout.look("list")
        rules = way.applied_to(rules_of(form.library), len(names))
        form.will(f"Each new hero assigns {listed(map(rules.with_first_dice().say, rules.array))} to their stats")
        entries: list[Content] = [OwnStat(name=name) for name in names]
        if harm != "none":
            is_boxes = harm == "boxes"
            track = (
                OwnCounter(name="Harm", most=4, everyone=True)
                if is_boxes
                else OwnCounter(name="Hit Points", most=10, start=10, everyone=True)
            )
            entries += [track, Trait(name="Down", text="You recover when you are healed.", out=True)]
            rules = structs.replace(rules, harm=[track.name], down=["Down"], turns=True)
        return [rules, *entries]
