"""Where a map's places and borders are drawn.

Places stand in two columns, which fits a phone, arranged so that neighbours are close and high places are on top. A
border runs straight down, or in the gap between the columns, and so never crosses a place. Who stands where plays no
part, so nothing moves but the tokens.
"""

from functools import lru_cache
from itertools import combinations
from random import Random

from msgspec import Struct

from tableside.engine.sheets import Link, Place, ZoneMap

TRIES = 30_000
# Per cent of the map's width: the middle of the first column, and its inner edge.
MIDDLE, EDGE = 22, 43


class Curve(Struct):
    """A border's SVG path, and the point for its mark, in per cent of the map's width and height."""

    link: Link
    path: str
    x: float
    y: float


class Layout(Struct):
    """A whole map: its cells along the rows, each a place or empty, and its borders. All rows are equally high."""

    cells: list[Place | None]
    curves: list[Curve]


def lay_out(chart: ZoneMap) -> Layout:
    """Place a map's Zones and borders. The same map always comes out the same."""
    heights = tuple(place.height for place in chart.places)
    arranged = _arrange(heights, tuple((link.one, link.other) for link in chart.links))
    rows = sorted({cell // 2 for cell in arranged})
    cells = [rows.index(cell // 2) * 2 + cell % 2 for cell in arranged]
    places = dict(zip(cells, chart.places, strict=True))
    curves = [_curve(link, cells[link.one], cells[link.other], len(rows)) for link in chart.links]
    return Layout([places.get(cell) for cell in range(2 * len(rows))], curves)


@lru_cache(maxsize=256)
def _arrange(heights: tuple[int, ...], links: tuple[tuple[int, int], ...]) -> tuple[int, ...]:
    """Each place's cell, counted along the rows. Found by swapping at random, with a fixed seed."""
    count, random = len(heights), Random(0)
    stacked = [(a, b) for a in range(count) for b in range(count) if heights[a] > heights[b]]

    def tangle(cells: list[int]) -> float:
        spans = [(abs(cells[a] // 2 - cells[b] // 2), (cells[a] + cells[b]) % 2) for a, b in links]
        diagonals = [
            min(cells[a], cells[b]) // 2 for (a, b), (rows, across) in zip(links, spans, strict=True) if rows and across
        ]
        crossings = sum(one == other for one, other in combinations(diagonals, 2))
        upside_down = sum(max(0, cells[a] // 2 - cells[b] // 2 + 1) for a, b in stacked)
        return (
            sum(rows * rows + across for rows, across in spans)
            + 4 * crossings
            + 2 * upside_down
            + max(cells[:count]) // 2
        )

    cells = list(range(count + 2 + count % 2))
    best, best_cells = tangle(cells), cells
    now, tries = best, min(1500, TRIES // (len(links) + len(stacked) + 1))
    for attempt in range(tries):
        a, b = random.sample(range(len(cells)), 2)
        swapped = list(cells)
        swapped[a], swapped[b] = cells[b], cells[a]
        # Early on it accepts a step for the worse, to get out of the first tangle that it finds.
        if (cost := tangle(swapped)) <= now + 4 * random.random() * (1 - attempt / tries):
            cells, now = swapped, cost
            best, best_cells = min((best, best_cells), (now, cells))
    return tuple(best_cells[:count])


def _curve(link: Link, one: int, other: int, rows: int) -> Curve:
    def across(cell: int, x: float) -> float:
        return 100 - x if cell % 2 else x

    y1, y2 = (round((cell // 2 + 0.5) * 100 / rows, 2) for cell in (one, other))
    if abs(one - other) == 2:
        x = across(one, MIDDLE)
        return Curve(link, f"M{x} {y1}V{y2}", x, (y1 + y2) / 2)
    x1, x2 = across(one, EDGE), across(other, EDGE)
    bend = 50 if x1 != x2 else across(one, 52)
    return Curve(link, f"M{x1} {y1}C{bend} {y1} {bend} {y2} {x2} {y2}", (x1 + x2) / 8 + bend * 0.75, (y1 + y2) / 2)
