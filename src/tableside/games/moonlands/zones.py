"""Distances and routes between Zones.

The distance between two Zones is the number of borders between them. Crossing a border costs 1 movement plus its
barrier, and can take several turns.
"""

from collections.abc import Container
from heapq import heappop, heappush

from msgspec import Struct

from tableside.engine.play import Play
from tableside.engine.private_text import reveal
from tableside.engine.text import counted, fold, mid_sentence
from tableside.engine.world import by_id, cached_while_read_only
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.state import Border, Story, Zone

FAR = 999


def neighbours(world: Story, zone: str | None) -> list[tuple[Border, str]]:
    """Return each border of the Zone, paired with the id of the Zone on its other side."""
    return [
        (border, border.zones[1] if border.zones[0] == zone else border.zones[0])
        for border in world.borders
        if zone in border.zones
    ]


@cached_while_read_only
def distance(world: Story, one: str | None, other: str | None) -> int:
    """Return the fewest borders between two Zones, given by id, or `FAR` if they are not connected.

    None means off the map. Two Nones are 0 apart, so without a map everyone is together. None is `FAR` from any Zone.
    """
    reached, steps = {one}, 0
    while other not in reached:
        further = {zone for near in reached for _, zone in neighbours(world, near)} - reached
        if not further:
            return FAR
        reached, steps = reached | further, steps + 1
    return steps


def why_out_of_range(world: Story, start: str | None, end: str | None, reach: int, name: str) -> str | None:
    """Return the reason that the target `name` is out of range, or None if `end` is within `reach` Zones of `start`.

    `start` and `end` are Zones' ids, or None for off the map. Without a map both are None, and everything is in range.
    If only one is None, the target is out of range.
    """
    apart = distance(world, start, end)
    if apart <= reach:
        return None
    limit = f"the range is {counted(reach, 'Zone')}" if reach else "you must be in the same Zone"
    return f"{name} is {'out of reach' if apart == FAR else counted(apart, 'Zone') + ' away'}, and {limit}."


def ability_needed(world: Story, border: Border, start: str, end: str) -> str:
    """Return the power needed to cross the border from `start` to `end`, or "". By default, going up needs Flight."""
    return border.needs or ("Flight" if by_id(world.zones, end).height > by_id(world.zones, start).height else "")


def _has_ability(world: Story, character: MoonlandsCharacter, name: str) -> bool:
    """Whether the character has a power. It still counts if their sheet or the border holds it as private text."""
    if not world.private_text:
        return character.power(name) > 0
    sources = [character.powers, *(relic.powers for relic in character.working_relics)]
    wanted = fold(reveal(name, world.private_text))
    return any(
        rank and fold(reveal(one, world.private_text)) == wanted for ranks in sources for one, rank in ranks.items()
    )


class Leg(Struct):
    """One border crossing on a route: the border's id, the id of the Zone beyond it, and its cost in movement."""

    border: str
    to: str
    cost: int
    # The cost for a character who has not already partly crossed it.
    full_cost: int


def routes(world: Story, character: MoonlandsCharacter, start: str | None) -> dict[str | None, list[Leg]]:
    """Return the character's cheapest route from `start` to each Zone that they can reach, keyed by the Zone's id.

    `start` itself has an empty route. Borders that need a power that they lack are avoided, and a border that they have
    partly crossed costs less.
    """
    found: dict[str | None, list[Leg]] = {}
    queue: list[tuple[int, int, str | None, list[Leg]]] = [(0, 0, start, [])]
    pushed = 0
    while queue:
        cost, _, zone, legs = heappop(queue)
        if zone in found:
            continue
        found[zone] = legs
        for border, to in neighbours(world, zone):
            needed = ability_needed(world, border, zone or "", to)
            if not needed or _has_ability(world, character, needed):
                head_start = (
                    character.crossing[1]
                    if character.crossing and character.crossing[0] == border.id and not legs
                    else 0
                )
                leg = Leg(border.id, to, max(1, 1 + border.barrier - head_start), 1 + border.barrier)
                pushed += 1
                heappush(queue, (cost + leg.cost, pushed, to, [*legs, leg]))
    return found


def why_no_way(
    world: Story, character: MoonlandsCharacter, start: str | None, zone: Zone, reachable: Container[str | None]
) -> str | None:
    """Return the reason that the character cannot move from `start` to the Zone, or None if they can.

    `reachable` holds the ids of the Zones to which they have a route. Being there already is also a reason.
    """
    if zone.id == start:
        return f"{character.name} is there already."
    if zone.id in reachable:
        return None
    needs = {ability_needed(world, border, near, zone.id) for border, near in neighbours(world, zone.id)} - {""}
    return (
        f"The way to {mid_sentence(zone.name)} needs {' or '.join(sorted(needs))}."
        if needs
        else f"There is no way open to {mid_sentence(zone.name)}."
    )


class Journey(Struct):
    """The result of a move: the Zone where it ends, the movement spent, any partly crossed border, and its log text."""

    zone: str | None
    spent: int = 0
    crossing: tuple[str, int] | None = None
    news: str = ""
    # If it ends partway across a barrier, the id of the Zone on the other side.
    toward: str | None = None

    def make(self, play: Play[Story], character: MoonlandsCharacter) -> None:
        """Put the character where the journey ends, and log it."""
        character.zone, character.crossing = self.zone, self.crossing
        play.say(f"{character.name} {self.news}.")


def travel(world: Story, start: str | None, legs: list[Leg], allowance: int) -> Journey:
    """Return the `Journey` from following `legs` from the Zone `start`, for up to `allowance` movement.

    It may end partway over a barrier. Nobody is moved until `Journey.make` is called.
    """
    journey, told = Journey(start), []
    for leg in legs:
        left = allowance - journey.spent
        if leg.cost > left:
            if left:
                journey.spent, journey.crossing = allowance, (leg.border, leg.full_cost - leg.cost + left)
                journey.toward = leg.to
                beyond = mid_sentence(by_id(world.zones, leg.to).name)
                told.append(f"starts across the barrier to {beyond} ({journey.crossing[1]} of {leg.full_cost} moves)")
            break
        journey.zone, journey.spent = leg.to, journey.spent + leg.cost
        told = [f"moves to {mid_sentence(by_id(world.zones, leg.to).name)}"]
    journey.news = ", and ".join(told)
    return journey
