"""A player has one hero at a time: when they may bring in another, and what is suggested to them meanwhile."""

from collections.abc import Sequence
from typing import Any, ClassVar

from tableside.engine.play import Sitting
from tableside.engine.sheets import Offer, Panel, Text, offer
from tableside.engine.world import C, derived
from tableside.kit.splitting import PartyWorld

NEWCOMER = [
    offer("Take a waiting character", "claim"),
    offer("Take a ready character", "take_ready"),
    offer("Build a character", "create"),
]


class HeroWorld(PartyWorld[C], kw_only=True):
    """A world whose heroes can be lost, to death or otherwise, and replaced from the next session."""

    hero_name: ClassVar[str] = "character"

    def lost_in(self, hero: C) -> int | None:
        """The session in which a hero was lost, or None while they are in the story."""
        return None

    def why_never_replaced(self) -> str | None:
        """Why a lost hero cannot be replaced at this table, even in a later session."""
        return None

    @derived
    def in_play(self) -> Sequence[C]:
        """Everyone who is in the story now, and not hidden."""
        return [character for character in self.on_stage() if not self.why_out(character)]

    def foes_of(self, character: C) -> list[C]:
        """Those whom a character may be taken to mean harm: the other side, as far as it is here and standing."""
        return [one for one in self.in_play() if self.is_party(one) != self.is_party(character)]

    def friends_of(self, character: C) -> list[C]:
        """The others in play on a character's side."""
        side = self.is_party(character)
        return [one for one in self.in_play() if one is not character and self.is_party(one) == side]

    def is_replaced(self, hero: C) -> bool:
        """Whether a hero is lost, and their player has another, as far as this scene knows."""
        if hero.seat is None or self.lost_in(hero) is None:
            return False
        others = (one for one in self.heroes_anywhere() if one.seat == hero.seat and one is not hero)
        return any(not self.is_in_sight(one) or self.lost_in(one) is None for one in others)

    def has_hero(self, seat: str | None) -> bool:
        """Whether a seat owns a hero who is not lost."""
        return any(hero.seat == seat and self.lost_in(hero) is None for hero in self.heroes_anywhere())


def why_no_new_hero(sitting: Sitting[Any]) -> str | None:
    """Why this seat cannot bring in a hero now, or None if it can."""
    world, seat, gm = sitting.world, sitting.seat, sitting.game.gm_title
    if seat.gm or not isinstance(world, HeroWorld):
        return None
    if world.has_hero(seat.id):
        return f"You already have a {world.hero_name} in play. The {gm} can give you a second."
    lost = [world.lost_in(hero) or 0 for hero in world.heroes_anywhere() if hero.seat == seat.id]
    if lost and (reason := world.why_never_replaced()):
        return reason
    if lost and max(lost) >= world.session:
        return f"Your new {world.hero_name} comes in from the next session, which the {gm} starts."
    return None


def out_of_play_panel(sitting: Sitting[Any]) -> list[Panel]:
    """Tell a player who has lost their hero why they cannot make another yet."""
    seat = sitting.seat
    if seat.gm or not seat.id or sitting.world.has_hero(seat.id):
        return []
    reason = why_no_new_hero(sitting)
    return [Panel("Out of play", [Text("", reason)], first=True)] if reason else []


def suggest(
    sitting: Sitting[Any],
    *,
    gm: Sequence[Offer],
    player: Sequence[Offer],
    on_turn: Sequence[Offer] = (),
    between_heroes: Sequence[Offer] = (),
) -> list[Offer]:
    """Choose among a game's suggestions, by whether the seat has a hero to play and a character who is up.

    The GM's list may be long, the likeliest first: only the first few that can be taken are shown.
    """
    world, seat = sitting.world, sitting.seat
    heroes = world.heroes_anywhere()
    if not seat.gm and not any(world.lost_in(hero) is None and world.plays(seat, hero) for hero in heroes):
        return [*between_heroes, *NEWCOMER]
    if seat.gm and any(
        one.seat and world.lost_in(one) == world.session and not world.has_hero(one.seat) for one in heroes
    ):
        # Someone is waiting for it, to bring in a new hero.
        gm = [*gm[:3], offer("Start a session", "session"), *gm[3:]]
    if on_turn and any(map(sitting.speaks_for, world.up())):
        return [*on_turn, *(one for one in gm if seat.gm and one.action != "end_turn")]
    return list(gm if seat.gm else player)
