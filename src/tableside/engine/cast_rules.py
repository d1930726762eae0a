"""The hooks through which a game says what happens when characters join the table or change hands."""

from collections.abc import Iterable
from typing import Any, Generic, Protocol

from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.world import W


class Possession(Protocol):
    """Something on a sheet that has an id of its own."""

    id: str


class CastRules(Generic[W]):
    """A game's rules for adding characters. By default, a player can have any number of heroes."""

    def why_no_new_hero(self, context: SeatContext[W]) -> str | None:
        """Return why this seat cannot bring in a hero now, or None if it can. By default it returns None."""
        return None

    def next_step(self, context: SeatContext[W]) -> str:
        """Return advice for a player who has no hero who can act: why not, and what they can do.

        It is "" if there is no advice to give, and by default it always is.
        """
        return ""

    def session_warnings(self, context: SeatContext[W]) -> list[str]:
        """Return warnings for the form that starts a session, such as that a player gets no new hero.

        By default there are none.
        """
        return []

    def why_seat_cannot_play(self, world: W, seat: str, hero: Any) -> str | None:
        """Return why a player may not take this particular hero, or None. It refuses a player, and warns a GM.

        By default it returns None.
        """
        return None

    def on_hero_added(self, play: Play[W], hero: Any) -> None:
        """Called after a hero has been added to the world, but not when one is given to another player.

        By default it does nothing.
        """

    def on_hero_given(self, play: Play[W], hero: Any, seat: str) -> None:
        """Called just before a hero gets a new player, by any route. `hero.seat` is still the old one.

        By default it does nothing.
        """

    def is_unique(self, character: Any) -> bool:
        """Whether there is only one of an NPC, so that adding them again brings back the one who is off stage.

        By default it returns False.
        """
        return False

    def find_unique(self, world: W, newcomer: Any) -> Any | None:
        """If a new character is someone of whom there is only one, return the one who is already at the table.

        By default it returns None.
        """
        return None

    def is_present(self, world: W, character: Any) -> bool:
        """Whether an NPC who is listed in this scene is really there, so that adding them again would do nothing.

        By default it returns True.
        """
        return True

    def make_present(self, character: Any) -> None:
        """Called when the GM brings on an NPC. Clear any status which says that they are somewhere else.

        By default it does nothing.
        """

    def on_shown_or_hidden(self, play: Play[W], character: Any) -> None:
        """Called when a character who is not a hero enters the scene, is shown or is hidden, by any route.

        By default it does nothing.
        """

    def on_import(self, play: Play[W], character: Any) -> None:
        """Called for an imported character. Clear whatever on the sheet refers to others at the old table.

        By default it does nothing.
        """

    def possessions(self, character: Any) -> Iterable[tuple[str, Possession]]:
        """List everything on a sheet that has an id, each with its id's prefix. An import gives them new ids.

        By default there are none.
        """
        return ()
