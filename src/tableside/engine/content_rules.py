"""The hooks through which a game uses the entries of its content packs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, NamedTuple

from tableside.engine.content import Content
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.renaming import Renaming
from tableside.engine.seat_context import SeatContext
from tableside.engine.seat_form import SeatForm
from tableside.engine.sheets import Offer, Panel
from tableside.engine.world import W

Consequence = Callable[[Play[Any]], None]


class ActionWording(NamedTuple):
    """A table's own words for one of its game's actions: the help, and further sentences for the rules page."""

    help: str
    details: Sequence[str]


class ContentRules(Generic[W]):
    """How a game's content gets into play, and how play follows changes to it. The defaults suit a game with none."""

    def gaps(self, library: Library) -> list[str]:
        """Return a sentence for each thing that the content still needs before the game can be played.

        By default there are none.
        """
        return []

    def reworded_actions(self, library: Library) -> Mapping[str, ActionWording]:
        """Return the words that the content gives to the game's actions in place of their own, by the action's name.

        On the rules page, they replace the block quote that follows a `###` heading with that name. By default there
        are none.
        """
        return {}

    def losses(self, world: W, before: Library, after: Library) -> list[str]:
        """Return a sentence for each thing that the sheets would lose if the content changed.

        By default there are none.
        """
        return []

    def entries_in_play(self, world: W, library: Library) -> Sequence[Content]:
        """Return the characters and things in this scene, as entries that could be saved into a pack.

        By default there are none.
        """
        return []

    def counters_not_saved(self, world: W, entry: Content) -> list[str]:
        """Return the names of a hero's counters whose values are lost if they are saved as this entry.

        By default there are none.
        """
        return []

    def read_foe(self, form: SeatForm) -> Content:
        """Ask the GM to describe a new foe, and return it as an entry.

        This one raises `NotImplementedError`. A game that has foes must implement it.
        """
        raise NotImplementedError

    def make_foe(self, world: W, library: Library, entry: Any, /) -> Any:
        """Return a new character made from a foe's entry.

        This one raises `NotImplementedError`. A game that has foes must implement it.
        """
        raise NotImplementedError

    def make_bystander(self, world: W, library: Library, name: str, /) -> Any | None:
        """Return a plain NPC for someone who so far has only a name, or None if the game cannot make one.

        By default it returns None.
        """
        return None

    def drop_loot(self, world: W, name: str, entry: Any, /) -> None:
        """Put loot where anyone in the scene can take it. `entry` is None if the content has nothing of that name.

        By default it does nothing.
        """

    def follow_changes(self, play: Play[W], before: Library, renamed: Renaming | None) -> None:
        """Update every sheet in every scene to match content that has just changed. By default it does nothing."""

    def refit(self, play: Play[W], renamings: Iterable[Renaming]) -> None:
        """Update a state that undo has brought back, since the content may have changed after it was stored.

        By default it does nothing.
        """

    def merge_counters(self, merged: W, old: W, new: W, later: W, allow_debt: bool, /) -> list[Consequence]:
        """Finish a three-way merge by adding up the counters that the content defines. See `merging`.

        Returns the effects of the counters that this fills or empties. By default it changes nothing, and returns an
        empty list.
        """
        return []

    def sheet_offers(self, character: Any) -> list[Offer]:
        """Return the actions on content to list at the foot of a sheet. By default there are none."""
        return []

    def panels(self, context: SeatContext[W]) -> list[Panel]:
        """Return the panels for things that the content defines, such as clocks. By default there are none."""
        return []

    def suggestions(self, context: SeatContext[W]) -> list[Offer]:
        """Return buttons for what the content has just made likely, to go among the game's suggested actions.

        By default there are none.
        """
        return []

    def without_secrets(self, sheet: dict[str, Any]) -> dict[str, Any]:
        """Return a character's stored form without the content that is secret from players.

        By default `sheet` is returned unchanged.
        """
        return sheet
