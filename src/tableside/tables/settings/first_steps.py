"""The list of first steps that leads the GM of a new table to its first scene."""

from msgspec import Struct

from tableside.engine.actions import action
from tableside.engine.seats import Seat
from tableside.tables.commands.command import TableForm
from tableside.tables.persistence.draft import TableDraft


class FirstSteps(Struct, kw_only=True):
    """How far a new table has got."""

    # What a custom game's rules still need before anyone can play.
    gaps: list[str]
    # The names of the players who have joined, and of those among them who have no hero.
    players: list[str]
    without_hero: list[str]
    has_scene: bool

    @property
    def has_hero(self) -> bool:
        """Whether any player has a hero."""
        return len(self.without_hero) < len(self.players)


def first_steps(table: TableDraft, seat: Seat) -> FirstSteps | None:
    """Return a new table's progress for its GM, or None once the steps are done or dismissed.

    It is also None for any other seat, at an archived table, and once the party has split or the table has reached a
    second scene or session.
    """
    meta, world = table.meta, table.state.world
    if not (seat.gm and meta.shows_first_steps) or meta.archived:
        return None
    # The untitled scene that a table begins with is number 1.
    if world.session > 1 or world.is_split or world.scene.number > 2:
        return None
    players, playing = meta.seated()[1:], {hero.seat for hero in world.heroes_anywhere()}
    steps = FirstSteps(
        gaps=table.game.content_rules.gaps(table.library),
        players=[one.name for one in players],
        without_hero=[one.name for one in players if one.id not in playing],
        has_scene=bool(world.scene.title),
    )
    return None if steps.has_hero and steps.has_scene else steps


@action("Dismiss the first steps", who="gm", minor=True, searchable=False)
def dismiss_first_steps(form: TableForm) -> None:
    """Stop showing the list of first steps. You can still invite players and start a scene from GM tools."""
    form.save("Dismiss").say_to_sender("The first steps are dismissed.")
    form.meta.shows_first_steps = False
