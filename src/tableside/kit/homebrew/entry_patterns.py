"""The patterns from which a new move or trait can start in the workshop, such as "three results"."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from msgspec import structs

from tableside.engine.content import Content
from tableside.engine.library import Library
from tableside.engine.workshop import Pattern
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import MOST_CHOICES, Choice, Effects, Result, Uses
from tableside.kit.homebrew.entry_previews import sample_roll, usual_bands
from tableside.kit.homebrew.learning_types import Learn
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import ANY, usual_roll
from tableside.kit.homebrew.rule_types import Bonus, Reaction
from tableside.kit.homebrew.trait_types import Trait

NEW_COUNTER = "+"
"""In a pattern's cost, this comes before the name of a counter that is still to be written."""

# How often a typical character should get the better of two results, or the best and the middle one of three.
_SHARES = {2: (0.5,), 3: (0.2, 0.6)}


def _floors(library: Library, count: int) -> list[int | None]:
    """Return the lowest roll for each of two or three results, from the best. The worst has None.

    They are the game's usual ones where it has enough, and otherwise they come from the odds of a typical roll.
    """
    usual = [band.least for band in usual_bands(library) if band.least is not None]
    if len(usual) >= count - 1:
        return [*usual[1 - count :], None]
    roll = sample_roll(library, OwnMove(name="", results=[Result(text="")]), usual_roll(library).usual_score())
    results, chances = zip(*sorted(roll.results().chances.items(), reverse=True), strict=True) if roll else ([1], [1])
    reached = list(zip(results, accumulate(chances), strict=True))
    floors = [min(reached, key=lambda one: abs(one[1] - share))[0] for share in _SHARES[count]]
    floors[-1] = usual[-1] if usual and usual_roll(library).has_margin else floors[-1]
    return [*(max(floor, floors[-1] + 1) for floor in floors[:-1]), floors[-1], None]


def _rolled(library: Library, *results: dict[str, Any]) -> OwnMove:
    """Return a move with two or three results, which are given from the best, without their lowest rolls."""
    floors = _floors(library, len(results))
    return OwnMove(name="", results=[Result(at_least=least, **one) for least, one in zip(floors, results, strict=True)])


def _move_patterns(library: Library) -> list[Pattern]:
    """Return the patterns for a new move.

    The first is the default. It has three results if the game's moves usually have more than two, and otherwise two.
    """
    yes, no = {"text": "You do it."}, {"text": "It goes wrong."}
    three = Pattern(
        "Three results: yes, yes but, and no", _rolled(library, yes, {"text": "You do it, at a price."}, no)
    )
    two = Pattern("Two results: it works, or it does not", _rolled(library, yes, no))
    prices = [
        Choice(text="You get hurt.", you=Effects(harm=1)),
        Choice(text="You lose your footing.", you=Effects(next=-1)),
    ]
    return [
        *((three, two) if len(usual_bands(library)) > 2 else (two, three)),
        Pattern("An attack", _rolled(library, {"text": "It hits.", "target": Effects(harm=1)}, {"text": "It misses."})),
        Pattern(
            "Healing", _rolled(library, {"text": "It helps.", "target": Effects(heal=1)}, {"text": "It is no use."})
        ),
        Pattern("Success at a price that the player picks", _rolled(library, yes, {**yes, "choices": prices}, no)),
        Pattern("Spend a point, with no roll", OwnMove(name="", cost=_a_point(library), you=Effects(next=2))),
        *_levelling_up(library),
        Pattern("Nothing yet", OwnMove(name="")),
    ]


def _levelling_up(library: Library) -> Iterator[Pattern]:
    """Yield the ways to level up that the game has something for: raising a stat, and picking from a tag."""
    cost: dict[str, int | str] = {_known_or_new(library, "XP"): 5}
    if stats := [name for name in library.names(("stats",)) if library.lookup(("scores",), name)][:MOST_CHOICES]:
        choices = [Choice(text=f"Raise {name}.", you=Effects(change={name: 1})) for name in stats]
        yield Pattern("Level up, and raise a stat", OwnMove(name="", cost=cost, choices=choices))
    if tags := [tag for move in library.all(OwnMove) for tag in move.tags]:
        yield Pattern(
            "Level up, and pick a move", OwnMove(name="", cost=cost, you=Effects(learn=Learn(tagged=tags[:1])))
        )


def _known_or_new(library: Library, counter: str) -> str:
    """Return a counter's name, with `NEW_COUNTER` before it if the library has no such counter."""
    return counter if library.find(OwnCounter, counter) else NEW_COUNTER + counter


def _a_point(library: Library) -> dict[str, int | str]:
    """Return a cost of one point, from the newest counter that heroes start with some of, or else from a new one."""
    harm_tracks = getattr(usual_roll(library), "harm", ())
    spendable = [
        one.name for one in library.all(OwnCounter) if one.heroes and one.start and one.name not in harm_tracks
    ]
    return {spendable[-1] if spendable else _known_or_new(library, "Luck"): 1}


def _trait_patterns(library: Library) -> list[Pattern]:
    """Return the patterns for a new trait. The first is the default, and is empty."""
    point, once = _a_point(library), Uses(per="scene")
    rules: dict[str, dict[str, Any]] = {
        "Nothing yet": {},
        "+1 when…": {"bonuses": [Bonus(on=[ANY], add=1, when="when it helps")]},
        "An extra die, once a scene": {"bonuses": [Bonus(on=[ANY], advantage=True, when="when it counts", uses=once)]},
        "Spend to reroll": {"events": [Reaction(on="rolled", offer="Try again", reroll=True, cost=point)]},
        "Spend to add 2 after the roll": {"events": [Reaction(on="rolled", offer="Push", add=2, cost=point)]},
        "Reduce harm, once a scene": {"events": [Reaction(on="harm", offer="Shrug it off", add=-1, uses=once)]},
        "Take an ally’s harm": {"events": [Reaction(on="harm", whose="allies", offer="Take the blow", instead=True)]},
        "After a miss, +1 on the next roll": {"events": [Reaction(on="miss", you=Effects(next=1))]},
        "A condition: −1 for the scene": {"bonuses": [Bonus(on=[ANY], add=-1)], "until": "scene"},
    }
    return [Pattern(name, Trait(name="", **keys)) for name, keys in rules.items()]


def usual_move(library: Library) -> Content:
    """Return the move that a new one starts as, unless another pattern is chosen. It is cached, so do not change it."""
    return library.once(_move_patterns)[0].entry


def by_margins(move: OwnMove) -> OwnMove:
    """Return a pattern's move for a roll against something, where its lowest success is a margin of 0."""
    lowest = min((one.at_least for one in move.results if one.at_least is not None), default=0)
    results = [
        structs.replace(one, at_least=None if one.at_least is None else one.at_least - lowest) for one in move.results
    ]
    return structs.replace(move, results=results)


def patterns_for(kind: type[Content], library: Library) -> list[Pattern]:
    """Return the patterns for a new entry of some kind, the likeliest first. Most kinds have none."""
    return {OwnMove: library.once(_move_patterns), Trait: _trait_patterns(library)}.get(kind, [])
