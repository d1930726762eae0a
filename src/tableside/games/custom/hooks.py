"""The hooks that the engine calls in a custom game, for scenes, characters and packs."""

from collections.abc import Iterator, Sequence
from typing import Any

from tableside.engine.cast_rules import Possession
from tableside.engine.content import Content, as_entry
from tableside.engine.content_rules import Consequence
from tableside.engine.errors import TooLate
from tableside.engine.library import Library
from tableside.engine.merging import MOVED_ON
from tableside.engine.play import Play
from tableside.games.custom import creation, gear, layout
from tableside.games.custom.content_types import (
    Enemy,
    Gear,
    OwnStat,
)
from tableside.games.custom.state import CustomCharacter, CustomWorld
from tableside.kit.heroes import OneHeroEach
from tableside.kit.homebrew.content_rules import HomebrewContent
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.trait_types import NOTHING_CARRIED, Trait
from tableside.kit.scene_rules import KitSceneRules


class CustomScenes(KitSceneRules[CustomWorld]):
    """Keeps track of the gear on the ground when scenes join or close."""

    def on_join(self, play: Play[CustomWorld], other: CustomWorld) -> None:
        """Take over the other scene's gear on the ground. The kit merges the rest."""
        world = play.world
        world.ground += other.ground
        super().on_join(play, other)

    def lost_by_closing(self, world: CustomWorld) -> list[str]:
        """Return the names of the gear on the ground."""
        return [item.name for item in world.ground]

    def loose_items(self, world: CustomWorld) -> list[Any]:
        """Return the scene's own list of the gear on the ground, not a copy."""
        return world.ground


class CustomCast(OneHeroEach[CustomWorld]):
    """The hooks for advising a player whose hero is out, and for giving an imported character's gear new ids."""

    def how_to_recover(self, world: CustomWorld, hero: CustomCharacter) -> str:
        """For a hero whom a trait has put out, return text that describes the trait, and says that the GM can help."""
        name = hero.out_trait_name()
        text = next((one.text for one in hero.rule_sources() if isinstance(one, Trait) and one.name == name), "")
        parts = [f"{hero.name} is {name}, and cannot act.", text, "The GM can also remove it from your sheet."]
        return " ".join(filter(None, parts))

    def possessions(self, character: CustomCharacter) -> Iterator[tuple[str, Possession]]:
        """Yield (id prefix, item) for each of the character's items."""
        return (("i", item) for item in character.items)


class CustomContent(HomebrewContent[CustomWorld]):
    """Turns pack entries into characters and gear, and turns those back into entries."""

    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.from_profile)
    drop_loot = staticmethod(gear.drop_loot)
    fit_sheets = staticmethod(layout.fit_sheets)
    follow_profile = staticmethod(creation.follow_profile)

    def merge_counters(
        self, merged: CustomWorld, old: CustomWorld, new: CustomWorld, later: CustomWorld, allow_debt: bool, /
    ) -> list[Consequence]:
        """Finish a three-way merge by adding up the counters in `merged`, as the kit does, and return their effects.

        Unless `allow_debt`, it first raises `TooLate` if the merge would make or lose gear, as when a pile has since
        been split or spent.
        """
        totals, was, becomes, now = map(gear.gear_totals, (merged, old, new, later))
        names = totals | was | becomes | now
        if not allow_debt and any(totals[name] != now[name] + becomes[name] - was[name] for name in names):
            raise TooLate(MOVED_ON)
        return super().merge_counters(merged, old, new, later, allow_debt)

    def make_bystander(self, world: CustomWorld, library: Library, name: str) -> CustomCharacter:
        """Return an NPC whose stats and numbers are all at their starting values."""
        return creation.from_profile(world, library, Enemy(name=name))

    def gaps(self, library: Library) -> list[str]:
        """Return a sentence of advice if the game lacks stats, and another if it has no moves.

        A game needs no stats if it has moves and none of them rolls one.
        """
        moves = library.all(OwnMove)
        needs_stats = not moves or any(one.results and not one.as_rolled(library).no_stat for one in moves)
        gaps = {
            "The game has no stats yet. Choose “Set up the game” to pick its dice and its stats.": (
                needs_stats and not library.all(OwnStat)
            ),
            "The game has no moves yet, so nobody can roll. Add a move, and every hero will have it.": not moves,
        }
        return [words for words, is_missing in gaps.items() if is_missing]

    def losses(self, world: CustomWorld, before: Library, after: Library) -> list[str]:
        """Return a list of at most one warning, which names what a change to the packs would take off the sheets."""
        return list(layout.losses(world, before, after))

    def entries_in_play(self, world: CustomWorld, library: Library) -> Sequence[Content]:
        """Return this scene's characters and gear as pack entries that the GM can save."""
        items = [*world.ground, *(item for one in world.characters for item in one.items)]
        gear = [as_entry(Gear, item, carried=NOTHING_CARRIED) for item in items]
        return [*gear, *(creation.as_profile(one, library) for one in world.characters if not one.shared)]
