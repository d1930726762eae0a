"""The order in which characters act in a fight."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from tableside.engine.log import Line
from tableside.engine.play import Play
from tableside.engine.text import listed_briefly
from tableside.kit.homebrew.characters import H

if TYPE_CHECKING:
    from tableside.kit.world import KitWorld

R = TypeVar("R")


class Turns(Struct, kw_only=True):
    """The stored state of a fight: the turn order, as character ids, and how far the current round has got."""

    id: str
    order: list[str]
    round: int = 1
    done: list[str] = []
    """The ids of those who have finished their turn in this round."""
    begun: list[str] = []
    """The ids of those whose turn has begun in this round, so that its start is applied only once."""
    late: list[str] = []
    """The ids of those who joined during this round, and so are at the end of the order."""
    # Whether both the party and its foes have taken part. If not, the fight is a duel within one side.
    has_had_foes: bool = False
    # This round's opening log lines, which are held back until the last round's actions have finished.
    untold: list[Line] = []


def _cached(method: "Callable[[Fight[H]], R]") -> "Callable[[Fight[H]], R]":
    """Decorate a `Fight` method that has no arguments, so that its result is cached while the world is read-only."""

    @wraps(method)
    def cached(fight: "Fight[H]") -> R:
        return fight.world.memoized(method, method, fight)

    return cached


def _differ(sides: Iterator[object]) -> bool:
    """Whether there is more than one side. It reads no further than it must."""
    first = next(sides, None)
    return any(side != first for side in sides)


class Fight(Generic[H]):
    """Reads and changes the turn order of the current scene, which is stored in `world.turns`.

    A game subclasses this to change how turns work, and returns the subclass from its world's `fight` property.
    """

    name: ClassVar[str] = "fight"
    round_name: ClassVar[str] = "Round"

    def __init__(self, world: "KitWorld[H]") -> None:
        self.world = world

    def is_able(self, character: H) -> bool:
        """Whether a character can take a turn, or must be skipped. By default, anyone who is in play can."""
        return self.world.why_out(character) is None

    def acts_with(self, character: H) -> str:
        """Return the name of the character's group, which by default is "party" or "foes".

        Neighbours in the order who share a group act at the same time.
        """
        return "party" if self.world.is_party(character) else "foes"

    def duel_side(self, character: H) -> object:
        """Return a value that identifies the character's side in a duel. By default it is None, for no duels."""
        return None

    def leader(self, character: H) -> H:
        """Return the character whose place in the order this one shares, such as a summoner. By default, themselves."""
        return character

    def goes_by_sides(self) -> bool:
        """Whether each side takes all its turns together, instead of going by initiative. By default it is False."""
        return False

    def begin_turn(self, play: Play[Any], character: H) -> None:
        """Called when a character's turn begins. By default it does nothing."""

    def begin(self, play: Play[Any], order: list[H]) -> None:
        """Start a fight with this turn order, in place of any other, and announce the first round.

        Nobody's turn begins until `turns.advance` runs.
        """
        self.world.turns = Turns(id=self.world.new_id("f"), order=[character.id for character in order])
        play.say(f"{self.round_name} 1", heading=True)

    def end(self, play: Play[Any]) -> None:
        """End the fight, and announce that it is over.

        Any held-back log lines are logged first, unless they are only the round's heading. Each fighter is marked, so
        that `periods.catch_up` ends whatever lasted a turn.
        """
        # Held-back lines are dropped if they are only the round's heading.
        if self.world.turns and len(self.world.turns.untold) > 1:
            play.lines.extend(self.world.turns.untold)
        for character in self.fighters():
            character.passed.append("fight")
        self.world.turns = None
        play.say(f"The {self.name} is over.", heading=True)

    def end_turn(self, character: H) -> None:
        """Mark a fighter as having acted in this round. For anyone who is not in the turn order, do nothing.

        It does not check that they are up, and logs nothing. `turns.advance` then moves the fight on.
        """
        if self.world.turns and character.id in self.world.turns.order and character.id not in self.world.turns.done:
            self.world.turns.done.append(character.id)

    def add(self, characters: list[H]) -> None:
        """Put characters at the end of the turn order, if there is a fight.

        Anyone who is hidden or already in the order is left out, and so is a shared sheet.
        """
        if self.world.turns:
            coming = [one.id for one in characters if not (one.is_hidden or one.shared or self.includes(one))]
            self.world.turns.order += coming
            self.world.turns.late += coming

    def begin_round(self, turns: Turns) -> None:
        """Start the next round, in which nobody has acted yet. Nothing is logged.

        If the fight goes by sides, late arrivals move up to join their own side.
        """
        if turns.late and self.goes_by_sides():
            side = {one.id: self.world.is_party(one) for one in self.fighters()}
            turns.order = [id for id in side if id not in turns.late]
            for id in (id for id in side if id in turns.late):
                friends = [at for at, other in enumerate(turns.order, 1) if side[other] == side[id]]
                turns.order.insert(max(friends, default=len(turns.order)), id)
        turns.round, turns.done, turns.begun, turns.late = turns.round + 1, [], [], []

    def is_decided(self, without: Collection[str] = ()) -> bool:
        """Whether at most one side still has a fighter who can act, ignoring the ids in `without`.

        The sides are the party and its foes if both have taken part. Otherwise the fight is a duel, whose sides come
        from `duel_side`. A duel in a game that does not define that is never decided.
        """
        able = (one for one in self.fighters() if one.id not in without and self.is_able(one))
        if self.world.turns and self.world.turns.has_had_foes:
            return not _differ(map(self.world.is_party, able))
        sides = set(map(self.duel_side, self.fighters()))
        return None not in sides and not _differ(map(self.duel_side, able))

    def includes(self, character: H) -> bool:
        """Whether a character is in the turn order."""
        return character.id in self._fighter_ids()

    @_cached
    def _fighter_ids(self) -> Collection[str]:
        """Return the set of ids in the turn order, or an empty collection if there is no fight."""
        return set(self.world.turns.order) if self.world.turns else ()

    @_cached
    def fighters(self) -> Sequence[H]:
        """Return everyone in the turn order, even those who cannot act. With no fight, the list is empty."""
        world = self.world
        here = {one.id: one for one in world.characters}
        return [here.get(id) or world.character(id) for id in world.turns.order] if world.turns else []

    @_cached
    def up(self) -> Sequence[H]:
        """Return the characters whose turn it is, or none if there is no fight or the round is over.

        They are the first in the order who can still act this round, and those who follow them in the same `acts_with`
        group.
        """
        up: list[H] = []
        done = set(self.world.turns.done) if self.world.turns else ()
        for character in self.fighters():
            if character.id not in done and self.is_able(character):
                if up and self.acts_with(character) != self.acts_with(up[0]):
                    break
                up.append(character)
        return up

    @_cached
    def _names_up(self) -> dict[str, str]:
        """Return the names of the characters whose turn it is, by id."""
        return {character.id: character.name for character in self.up()}

    @_cached
    def _who_is_up(self) -> str:
        """Return a phrase such as "Ada and Bo are up"."""
        names = list(self._names_up().values())
        return f"{listed_briefly(names) or 'nobody'} {'are' if len(names) > 1 else 'is'} up"

    def is_up_now(self, character: H) -> bool:
        """Whether it is this character's turn."""
        return character.id in self._names_up()

    def why_not_up(self, character: H) -> str | None:
        """Return the reason why a character must wait to act, or None if it is their turn or there is no fight.

        A shared sheet has no turn, and never waits.
        """
        if self.world.turns is None or character.shared or self.is_up_now(character):
            return None
        if not self.includes(character):
            return f"{character.name} is not in this {self.name}. The GM can add them to the turn order."
        return f"It is not {character.name}’s turn: {self._who_is_up()}."

    def remove_absent_fighters(self) -> None:
        """Remove from the turn order any character who has been hidden or has left the scene."""
        if self.world.turns:
            present = {one.id for one in self.world.characters if one.visibility != "hidden"}
            if not present.issuperset(self.world.turns.order):
                self.world.turns.order = [id for id in self.world.turns.order if id in present]

    def opponents_of(self, fighter: H) -> list[H]:
        """Return the fighters on other sides who can still act.

        The sides are those of `is_decided`, so a duel has no opponents in a game that does not define `duel_side`.
        """
        side_of = self.world.is_party if self.world.turns and self.world.turns.has_had_foes else self.duel_side
        side = side_of(fighter)
        opponents = (one for one in self.fighters() if side_of(one) != side and self.is_able(one))
        return list(self.world.memoized((Fight.opponents_of, side), list, opponents))

    def merge(self, play: Play[Any], other: "KitWorld[H]") -> None:
        """Take over the turn order, and the list of those who withdrew, from a scene that is joining this one.

        Two fights become one, in this scene's round, with the other's fighters last. If only the other scene has a
        fight, it goes on here. Its held-back log lines are logged now.
        """
        if self.world.turns and other.turns:
            # A character who changed scenes this round is on both fights' lists. Only the fight that they are in now
            # counts.
            both = (self.world.turns, other.turns)
            self.world.turns.done = [id for turns in both for id in turns.done if id in turns.order]
            self.world.turns.begun = [id for turns in both for id in turns.begun if id in turns.order]
            self.world.turns.order += other.turns.order
            self.world.turns.late += other.turns.order
            self.world.turns.has_had_foes |= other.turns.has_had_foes
        elif other.turns:
            self.world.turns = other.turns
            play.say(f"{self.round_name} {self.world.turns.round}", heading=True)
        if other.turns:
            play.lines.extend(line for line in other.turns.untold if not line.heading)
            other.turns.untold = []
        self.world.withdrawn += other.withdrawn
