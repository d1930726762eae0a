"""Fellowship: heroes against an Overlord, in one group's house version."""

from collections.abc import Callable, Iterator, Sequence

from tableside.engine.forms import Form
from tableside.engine.library import Content, Library, as_entry
from tableside.engine.play import Play
from tableside.engine.steps import Steps
from tableside.games.fellowship import (
    advantages,
    asking,
    bonds,
    communities,
    creation,
    damage,
    death,
    escaping,
    favors,
    feast,
    fighting,
    gear,
    levels,
    plans,
    prices,
    rewards,
    rolling,
    scenes,
    sheets,
    trouble,
)
from tableside.games.fellowship.content_types import (
    TERMS,
    Advancement,
    Companion,
    Enemy,
    FellowshipMove,
    Gear,
    Playbook,
    ReadyHero,
)
from tableside.games.fellowship.panels import panels, suggestions
from tableside.games.fellowship.people import Hero, Outsider, Someone, Target
from tableside.games.fellowship.state import Advantage, Campaign
from tableside.games.fellowship.upgrades import to_version_2, to_version_3
from tableside.kit.game import KitGame, Possession
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.chapters import CHAPTERS, CONTENT
from tableside.kit.homebrew.effect_types import CoreEffects
from tableside.kit.homebrew.move_types import OwnMove


class Fellowship(KitGame[Campaign]):
    """The game `fellowship`."""

    name = "Fellowship"
    blurb = "Heroes of many peoples against an Overlord. Your Bonds with each other are what carry you through."
    hue = 150
    backdrop = "greenwood"
    lore_title = "Lore"
    world = Campaign
    chapters = (
        *(fighting, escaping, asking, favors, *CHAPTERS, advantages, trouble, damage, prices, death),
        *(bonds, gear, feast, rewards, levels, scenes, plans, communities, creation),
    )
    content = {
        "playbooks": Playbook,
        "heroes": ReadyHero,
        "gear": Gear,
        "companions": Companion,
        "enemies": Enemy,
        "fellowship_moves": FellowshipMove,
        "moves": OwnMove,
        **CONTENT,
    }

    pack_terms = TERMS
    move_roll = staticmethod(rolling.own_roll)
    sheet = staticmethod(sheets.sheet)
    sheet_summary = staticmethod(sheets.summary)
    panels = staticmethod(panels)
    suggestions = staticmethod(suggestions)
    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.make_foe)
    lay_down = staticmethod(gear.lay_down)
    same_at_table = staticmethod(scenes.same_leader)
    come_into_sight = staticmethod(scenes.follow_overlord)
    upgrades = (to_version_2, to_version_3)

    def follow(self, character: Someone, library: Library, before: Library | None) -> None:
        if isinstance(character, Hero):
            levels.follow_playbook(character, library, before)

    def cut_ties(self, play: Play[Campaign], character: Someone) -> None:
        character.hero = isinstance(character, Hero)
        if isinstance(character, Outsider):
            character.is_companion = False
            return
        if character.bonds:
            play.say(f"{character.name}’s Bonds stay with those who were left behind.")
        character.bonds, character.partners, character.answers, character.fellowship_moves = [], [], [], []
        character.died_in_session, character.behind, character.had_offer = None, None, False
        character.is_down = character.status == "taken_out"
        character.items = [item for item in character.items if not item.granted_by]
        for item in character.items:
            item.lent_by = None
        character.marks = list(dict.fromkeys(character.marks))

    def possessions(self, character: Someone) -> Iterator[tuple[str, Possession]]:
        if isinstance(character, Hero):
            yield from (("i", item) for item in character.items)

    def tidy(self, play: Play[Campaign]) -> None:
        world = play.world
        bonds.update_companions(play)
        for hero in world.all_heroes():
            death.update_fallen(play, hero)
        active = {one.id for one in world.on_stage() if one.status == "active"}
        world.advantages = [
            one for one in world.advantages if one.holder in active and (one.over.id in active or one.over.id[0] == "~")
        ]
        world.favors = [favor for favor in world.favors if world.find(favor.debtor)]
        communities.update_communities(play)

    def settled(self, play: Play[Campaign]) -> None:
        scenes.catch_up(play)
        periods.catch_up(play)

    def greet(self, play: Play[Campaign], hero: Hero) -> None:
        bonds.introduce(play, hero)

    def why_not_for(self, world: Campaign, seat: str, hero: Hero) -> str | None:
        if hero.status == "dead":
            return world.why_out(hero)
        why_not = creation.why_not_again if world.find(hero.id) is hero else creation.why_not_playbook
        return why_not(world, seat, hero.playbook)

    def take_up(self, play: Play[Campaign], hero: Hero, seat: str) -> None:
        bonds.introduce(play, hero)
        if lost := play.world.lost_by(seat):
            levels.raise_to(play, hero, lost.level)

    def is_hurt(self, world: Campaign, character: Someone) -> bool:
        return character.own_numbers()["Marks"] > 0

    def foresee(self, world: Campaign, character: Someone, harm: int) -> str | None:
        if isinstance(character, Hero) and harm > len(character.unmarked):
            return f"{character.name} could be Taken Out."
        if isinstance(character, Outsider) and harm > len(character.unmarked):
            return f"{character.name} could {'cost someone a Bond' if character.is_companion else 'be defeated'}."
        return None

    def read_mover(
        self, form: Form[Campaign], among: Sequence[Someone], why_not: Callable[[Someone], str | None], *, is_free: bool
    ) -> Someone:
        heroes_first = sorted(among, key=lambda one: not one.hero)
        return form.actor(heroes_first, why_not=lambda one: why_not(one) or (None if is_free else form.why_held(one)))

    def needs_target(self, move: OwnMove) -> bool:
        """As for any move, and also if it gains: that is an Advantage, which is over someone."""
        return move.has_target() or any(one.gain for party in ("you", "party") for one in move.effects_on(party))

    def apply(self, play: Play[Campaign], character: Someone, effects: CoreEffects, other: Someone | None) -> Steps:
        for mark in damage.marks_of(play.world, character)[: effects.heal]:
            damage.heal(play, mark)
        steps = damage.damage_to(character, other, count=effects.harm)
        if isinstance(character, Hero):
            steps += [prices.Price(character.id, effects.source) for _ in range(effects.spend)]
            for over in [other] * effects.gain if other else []:
                edge = Advantage(
                    name=effects.source, over=Target(over.id, over.name), holder=character.id, source="earned"
                )
                advantages.gain(play, edge)
        return steps

    def pack_entries(self, world: Campaign, library: Library) -> Sequence[Content]:
        made: list[Content] = []
        for one in world.characters:
            rules = one.rules_to_save(library)
            if isinstance(one, Hero):
                made += map(gear.as_gear, one.items)
                options = [as_entry(Advancement, option) for option in one.options]
                own = [item.name for item in one.items if not item.found and library.find(Gear, item.name)]
                made.append(Playbook(name=one.playbook, people=one.people, gear=own, advancements=options, **rules))
            elif one.role == "other":
                made.append(
                    Companion(
                        name=one.name,
                        text=one.about,
                        emblem=one.likeness.emblem,
                        stats=[trait.name for trait in one.stats],
                        **rules,
                    )
                )
            else:
                stats = [trait.name for trait in one.stats]
                made.append(
                    Enemy(
                        name=one.name,
                        text=one.about,
                        emblem=one.likeness.emblem,
                        stats=stats,
                        role=one.role,
                        outclasses=one.outclasses,
                        **rules,
                    )
                )
        return made
