"""Where a map's places and borders are drawn.

Places stand in two columns, which fits a phone, arranged so that neighbours are close and high places are on top. A
border runs straight down, or in the gap between the columns, and so never crosses a place. Who stands where plays no
part, so the Zones keep their places.
"""

from functools import lru_cache
from itertools import combinations
from random import Random

from msgspec import Struct

from tableside.engine.sheets import Link, Place, ZoneMap

# The search's budget: the number of swaps that it tries, times the number of borders and height differences.
TRIES = 30_000
# Per cent of the map's width: the middle of the first column, and its inner edge.
MIDDLE, EDGE = 22, 43


class Curve(Struct):
    """A border, drawn in a box that runs from the top of one row to the top of a later one.

    Its SVG path, and the point for its mark, are in per cent of that box. A row is as high as its Zones need, so the
    page does the measuring.
    """

    link: Link
    # The rows, counted from 1. A border within one row has that row for its box, and runs along the top.
    first: int
    last: int
    path: str
    x: float
    y: float
    # It runs straight down to the next row, and its mark stands between the two.
    is_straight: bool = False


class MapLayout(Struct):
    """A whole map: its cells along the rows, each a place or empty, and its borders."""

    cells: list[Place | None]
    curves: list[Curve]


def lay_out(chart: ZoneMap) -> MapLayout:
    """Place a map's Zones and borders on a grid that is two cells wide. The same map always comes out the same."""
    heights = tuple(place.height for place in chart.places)
    arranged = _arrange(heights, tuple((link.one, link.other) for link in chart.links))
    rows = sorted({cell // 2 for cell in arranged})
    cells = [rows.index(cell // 2) * 2 + cell % 2 for cell in arranged]
    places = dict(zip(cells, chart.places, strict=True))
    curves = [_curve(link, *sorted((cells[link.one], cells[link.other]))) for link in chart.links]
    return MapLayout([places.get(cell) for cell in range(2 * len(rows))], curves)


@lru_cache(maxsize=256)
def _arrange(heights: tuple[int, ...], links: tuple[tuple[int, int], ...]) -> tuple[int, ...]:
    """Return each place's cell number, counted along the rows. It searches by random swaps, with a fixed seed.

    It prefers short borders, few crossings, few rows, and higher places above lower ones. `links` are the pairs of
    places that share a border.
    """
    count, random = len(heights), Random(0)
    stacked = [(a, b) for a in range(count) for b in range(count) if heights[a] > heights[b]]

    def tangle(cells: list[int]) -> float:
        """Return a layout's cost. It grows with long borders, crossings, rows, and high places drawn too low."""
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


def _curve(link: Link, upper: int, lower: int) -> Curve:
    """Return a border's path between two cells: level within a row, straight down to the cell below, or else curved."""

    def across(cell: int, x: float) -> float:
        return 100 - x if cell % 2 else x

    first, last = upper // 2 + 1, lower // 2 + 1
    if first == last:
        return Curve(link, first, first + 1, f"M{EDGE} 0H{100 - EDGE}", 50, 0)
    if lower - upper == 2:
        x = across(upper, MIDDLE)
        return Curve(link, first, last, f"M{x} 0V100", x, 100, is_straight=True)
    x1, x2 = across(upper, EDGE), across(lower, EDGE)
    bend = 50 if x1 != x2 else across(upper, 52)
    return Curve(link, first, last, f"M{x1} 0C{bend} 0 {bend} 100 {x2} 100", (x1 + x2) / 8 + bend * 0.75, 50)
