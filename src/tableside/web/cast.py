"""The list of everyone, in which the turn order and the characters are one."""

from msgspec import Struct

from tableside.engine.sheets import Counter, Offer, Panel, Sheet, Stat, Track, ZoneMap
from tableside.tables import View


class Figure(Struct):
    """A character's row."""

    sheet: Sheet
    # What they are about, in a word or two: "choosing", "up now", "has acted".
    doing: str = ""
    is_up: bool = False
    # The title of their scene, if it is another.
    where: str = ""

    @property
    def is_foe(self) -> bool:
        """Whether they are against the heroes."""
        return self.sheet.face is not None and self.sheet.face.foe


class Group(Struct):
    """Some rows under a heading. Those who are hidden or elsewhere are `folded` away."""

    label: str
    figures: list[Figure] = []
    offers: list[Offer] = []
    folded: bool = False
    is_order: bool = False


def cast_of(view: View) -> list[Group]:
    """The fighters in their order, then the others in their groups, and last whoever is folded away.

    Of the other scenes, it has only those who are no foes.
    """
    titles, figures = {thread.id: thread.title for thread in view.threads}, {}
    for sheet in view.sheets:
        figure = Figure(sheet, where=titles.get(sheet.thread, "out of sight") if sheet.thread != view.thread else "")
        if not (figure.where and figure.is_foe):
            figures[sheet.id] = figure
    groups: dict[tuple[str, bool], Group] = {}
    fighting = [_order(panel, figures) for panel in view.panels if panel.is_order]
    placed = {figure.sheet.id for group in fighting for figure in group.figures}
    for id, figure in figures.items():
        if id not in placed:
            label, folded = figure.sheet.absent or figure.sheet.group, bool(figure.sheet.absent)
            groups.setdefault((label, folded), Group(label, folded=folded)).figures.append(figure)
    for wait in view.waiting:
        for id in figures.keys() & wait.characters if wait.is_question else ():
            figures[id].doing = "choosing"
    # Heroes first, whoever came to the table first.
    return fighting + sorted(
        groups.values(), key=lambda group: (group.folded, all(one.is_foe for one in group.figures))
    )


def _order(panel: Panel, figures: dict[str, Figure]) -> Group:
    group = Group(panel.label, offers=panel.offers, is_order=True)
    for row in (row for part in panel.parts for row in getattr(part, "rows", ())):
        figure = figures[row.character]
        figure.doing, figure.is_up = ", ".join(row.tags), row.marked
        group.figures.append(figure)
    return group


def vitals_of(sheet: Sheet) -> list[Track | Counter]:
    """What stands beside a character's face: what the game says, or else the tracks and counters of their brief."""
    return sheet.vitals or [part for part in sheet.brief if isinstance(part, Track | Counter)]


def numbers_of(sheet: Sheet) -> list[Stat | Counter]:
    """The rest of a brief, for the line under the name. Of a player's hero whose game has chosen vitals, only marks."""
    beside = {part.label for part in vitals_of(sheet)}
    rest = [part for part in sheet.brief if isinstance(part, Stat | Counter) and part.label not in beside]
    return [part for part in rest if isinstance(part, Stat) and part.marked] if sheet.player and sheet.vitals else rest


def map_of(view: View) -> ZoneMap | None:
    """The scene's map, if it has one."""
    return next((part for panel in view.panels for part in panel.parts if isinstance(part, ZoneMap)), None)


def own_sheets(view: View) -> list[Sheet]:
    """A player's own characters and followers, the one that they most likely play first. The GM has none."""
    own = [] if view.seat.gm else [sheet for sheet in reversed(view.sheets) if sheet.mine]
    return sorted(own, key=lambda one: (one.thread != view.thread, bool(one.follows), one.player != view.seat.name))
