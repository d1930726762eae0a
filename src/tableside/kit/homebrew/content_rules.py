"""How the traits, counters and clocks of a table's packs get into play."""

from collections.abc import Iterable
from typing import Any

from tableside.engine.content import Content
from tableside.engine.content_rules import Consequence, ContentRules
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.renaming import Renaming
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Offer, Panel, offer
from tableside.engine.world import W
from tableside.kit.homebrew import merging, sheet_updates
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.public_sheets import without_secret_counters
from tableside.kit.homebrew.sheets import clock_panels
from tableside.kit.homebrew.trait_types import CharacterTemplate
from tableside.kit.random_tables.panel import table_panels, table_suggestions


class HomebrewContent(ContentRules[W]):
    """The content rules of a game whose packs can add traits, counters and moves."""

    def follow_profile(self, character: Any, library: Library, before: Library | None, /) -> None:
        """Update the parts of a sheet that came from a pack but are not copies of entries, such as an enemy's stats.

        By default this does nothing. `before` is the library before the change, or None if the GM is only refreshing
        the rules.
        """

    def counters_not_saved(self, world: W, entry: Content) -> list[str]:
        """Return the titles of the counters whose values would be lost if a hero were saved as `entry`.

        The hero is the one with the entry's name. A counter is listed if it differs from its start, and either belongs
        to a named copy or is not in the entry's `counts`. With no such hero, or no `CharacterTemplate`, there are none.
        """
        hero = next((one for one in world.characters if one.hero and one.name == entry.name), None)
        if not (isinstance(entry, CharacterTemplate) and isinstance(hero, KitCharacter)):
            return []
        kept = getattr(entry, "counts", {})
        lost = [bound for bound in hero.bound_counters() if bound.counter.name not in kept]
        return [bound.title for bound in [*lost, *hero.counters_of_copies()] if bound.value != bound.counter.first]

    def fit_sheets(self, play: Play[W]) -> None:
        """Do nothing. A custom game overrides this to give this scene's sheets its packs' stats and fields."""

    def follow_changes(self, play: Play[W], before: Library, renamed: Renaming | None) -> None:
        """Update every sheet and loose item in all scenes after the library has changed, and log which sheets changed.

        Any renaming is also applied to the clocks and the open actions.
        """
        sheet_updates.update_all_sheets(play, before, renamed)

    def refit(self, play: Play[W], renamings: Iterable[Renaming]) -> None:
        """Apply the renamings, the present clocks and the rules that everyone has to a state that undo has restored."""
        sheet_updates.refit(play, renamings)

    def merge_counters(self, merged: W, old: W, new: W, later: W, allow_debt: bool, /) -> list[Consequence]:
        """For each counter or clock that changed from `old` to `new`, set it in `merged` to `later` plus that change.

        Return functions that log the new values and start any effects. Raises `TooLate` if a counter would fall below
        its minimum, unless `allow_debt` is set.
        """
        return merging.merge_counters(merged, old, new, later, allow_debt)

    def sheet_offers(self, character: Any) -> list[Offer]:
        """Return the one button that homebrew adds to every sheet, which is "Give a trait"."""
        return [offer("Give a trait", "grant", character=character.id)]

    def panels(self, context: SeatContext[W]) -> list[Panel]:
        """Return the panels of the clocks that this seat may see, and the GM's panel of random tables."""
        return [*clock_panels(context), *table_panels(context)]

    def suggestions(self, context: SeatContext[W]) -> list[Offer]:
        """Return the GM's button for adding the NPCs from this scene's latest roll on a random table, if it has any."""
        return table_suggestions(context)

    def without_secrets(self, sheet: dict[str, Any]) -> dict[str, Any]:
        """Return a copy of a character's stored form without any secret counter, or any rule that refers to one."""
        return without_secret_counters(sheet)
