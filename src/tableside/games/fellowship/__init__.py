"""Fellowship, in one group's house version: heroes oppose an Overlord, whom the GM plays.

A hero acts by making a Move, which rolls 2d6 plus a stat. Damage marks stats, and Bonds with other characters help or
hinder a roll. The GM never rolls.
"""

from tableside.engine.actions import actions_in
from tableside.engine.play import Play
from tableside.games.fellowship import (
    advantages,
    asking,
    bonds,
    communities,
    creation,
    damage,
    death,
    favors,
    feast,
    fighting,
    gear,
    get_away,
    healing,
    levels,
    lore,
    npc_damage,
    overcome,
    plans,
    prices,
    rewards,
    scenes,
    sheets,
    trouble,
)
from tableside.games.fellowship.content_types import TERMS, Companion, Enemy, FellowshipMove, Gear, Playbook, ReadyHero
from tableside.games.fellowship.hooks import FellowshipCast, FellowshipContent, FellowshipMoves, FellowshipScenes
from tableside.games.fellowship.move_wording import BasicMove, built_in_moves
from tableside.games.fellowship.panels import panels, suggestions
from tableside.games.fellowship.state import Campaign
from tableside.games.fellowship.upgrades import FormerFellowshipMove, to_version_2, to_version_3
from tableside.kit.game import KitGame
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.chapters import CHAPTERS, CONTENT
from tableside.kit.homebrew.earlier_values import note_fallen_onlookers
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.workshop import HomebrewWorkshop


class Fellowship(KitGame[Campaign]):
    """Registers Fellowship's world, actions, content types and hooks with the engine."""

    name = "Fellowship"
    blurb = "Heroes of many peoples stand together against an Overlord. The Bonds between them make them stronger."
    hue = 150
    backdrop = "greenwood"
    lore_title = "Lore"
    world = Campaign
    chapters = (
        *(fighting, overcome, get_away, asking, lore, favors, *CHAPTERS, advantages, trouble, healing, damage),
        *(npc_damage, prices, death, bonds, gear, feast, rewards, levels, scenes, plans, communities, creation),
    )
    content = {
        "playbooks": Playbook,
        "heroes": ReadyHero,
        "gear": Gear,
        "companions": Companion,
        "enemies": Enemy,
        "basic_moves": BasicMove,
        "fellowship_moves": FellowshipMove,
        "moves": OwnMove,
        **CONTENT,
    }

    former_keys = {FellowshipMove: FormerFellowshipMove}
    _basic_moves = built_in_moves(actions_in(chapters).values())
    pack_terms = (*TERMS, *_basic_moves)
    scene_rules = FellowshipScenes()
    cast_rules = FellowshipCast()
    content_rules = FellowshipContent(_basic_moves)
    move_rules = FellowshipMoves()
    workshop = HomebrewWorkshop()

    sheet = staticmethod(sheets.sheet)
    sheet_summary = staticmethod(sheets.summary)
    panels = staticmethod(panels)
    suggestions = staticmethod(suggestions)
    upgrades = (to_version_2, to_version_3)

    def after_step(self, play: Play[Campaign]) -> None:
        """Keep the world consistent: update Companions, fallen heroes and communities, and drop stale records.

        This can log lines, and can start the Overlord's offer to a hero who is Taken Out. An Advantage is dropped
        without a word when its holder or its target leaves play or is hidden, and a favor when its debtor is gone.
        """
        world = play.world
        bonds.update_companions(play)
        for hero in world.heroes_here():
            death.update_fallen(play, hero)
        active = {one.id for one in world.unhidden() if one.status == "active"}
        world.advantages = [
            one for one in world.advantages if one.holder in active and (one.over.id in active or one.over.is_thing)
        ]
        world.favors = [favor for favor in world.favors if world.find(favor.debtor)]
        communities.update_communities(play)

    def after_command(self, play: Play[Campaign]) -> None:
        """Apply the end of a scene or other period to each character who has now answered their last question from it.

        First it records who is out of play, for reactions that are answered late. Then comes Fellowship's own part,
        such as returning a Taken Out hero to play, and last the kit's upkeep of traits, counters and clocks.
        """
        note_fallen_onlookers(play)
        scenes.reset_delayed_heroes(play)
        periods.catch_up(play)
