"""Where a map's places and borders are drawn.

Places stand in two staggered columns, the highest first, and every border runs in the gap between the columns. So no
border ever crosses a place, whatever the map, and it fits a phone.
"""

import textwrap

from msgspec import Struct

from tableside.engine.sheets import Link, Place, ZoneMap

WIDTH = 320
BOX = 132
LINE = 17
GAP = 14
LETTERS = 17


class Box(Struct):
    place: Place
    x: int
    y: int
    height: int
    # Each is a style and a text.
    lines: list[tuple[str, str]]

    @property
    def anchor(self) -> tuple[int, int]:
        return BOX if self.x == 0 else self.x, self.y + self.height // 2


class Curve(Struct):
    link: Link
    path: str
    x: float
    y: float


class Layout(Struct):
    height: int
    boxes: list[Box]
    curves: list[Curve]
    width: int = WIDTH
    box: int = BOX
    line: int = LINE


def lay_out(chart: ZoneMap) -> Layout:
    boxes: dict[int, Box] = {}
    floors, top = [0, 0], -GAP
    for turn, (at, place) in enumerate(sorted(enumerate(chart.places), key=lambda pair: -pair[1].height)):
        lines = _lines(place)
        top = max(floors[turn % 2], top + (LINE + GAP if turn else GAP))
        boxes[at] = Box(place, (WIDTH - BOX) * (turn % 2), top, len(lines) * LINE + GAP + 4, lines)
        floors[turn % 2] = top + boxes[at].height + GAP
    curves = [_curve(link, boxes[link.one], boxes[link.other]) for link in chart.links]
    return Layout(max(floors), list(boxes.values()), curves)


def _lines(place: Place) -> list[tuple[str, str]]:
    lines = [("name", line) for line in textwrap.wrap(place.label, LETTERS - 1, max_lines=2, placeholder="…")]
    if place.height:
        lines.append(
            (
                "level",
                f"{'▲ above' if place.height > 0 else '▼ below'}{f' ×{abs(place.height)}' * (abs(place.height) > 1)}",
            )
        )
    for one in place.occupants:
        name = one.label if len(one.label) <= LETTERS else one.label[: LETTERS - 1] + "…"
        lines.append(("out", f"○ {name}") if one.struck else ("who", f"{'◆' if one.marked else '●'} {name}"))
    return lines


def _curve(link: Link, one: Box, other: Box) -> Curve:
    (x1, y1), (x2, y2) = one.anchor, other.anchor
    middle = WIDTH / 2 if x1 != x2 else x1 + (34 if x1 == BOX else -34)
    path = f"M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"
    return Curve(link, path, (x1 + x2) / 8 + middle * 0.75, (y1 + y2) / 2)
