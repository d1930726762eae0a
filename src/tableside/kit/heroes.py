"""The rule that a player has one hero at a time, and the suggested actions that depend on it."""

from collections.abc import Sequence
from typing import Any

from tableside.engine.cast_rules import CastRules
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Offer, offer
from tableside.kit.world import K

NEWCOMER = [
    offer("Take an unclaimed character", "claim"),
    offer("Take a ready-made character", "take_ready"),
    offer("Build a character", "create"),
]


class OneHeroEach(CastRules[K]):
    """The cast rules of a game in which a lost hero is replaced from the next session."""

    def why_no_new_hero(self, context: SeatContext[K]) -> str | None:
        """Return the reason why this seat may not take a new hero now, or None. The GM always may.

        A player may not if they have a hero in play, if they lost one in this session, or if they lost one and the
        table never replaces heroes.
        """
        world, seat, gm = context.world, context.seat, context.game.gm_title
        if seat.gm:
            return None
        if world.has_hero(seat.id):
            return f"You already have a {world.hero_name} in play. The {gm} can give you a second."
        lost = [world.lost_in(hero) or 0 for hero in world.heroes_anywhere() if hero.seat == seat.id]
        if lost and (reason := world.why_never_replaced()):
            return reason
        if lost and max(lost) >= world.session:
            return f"You can make a new {world.hero_name} when the {gm} starts the next session."
        return None

    def session_warnings(self, context: SeatContext[K]) -> list[str]:
        """If this table never replaces a lost hero, return a warning for each lost hero whose player has no other."""
        world = context.world
        if not (reason := world.why_never_replaced()):
            return []
        seats = (hero.seat for hero in world.heroes_anywhere() if hero.seat and not world.has_hero(hero.seat))
        return [f"{context.seat_name(seat)} gets no new {world.hero_name}. {reason}" for seat in seats]

    def next_step(self, context: SeatContext[K]) -> str:
        """Return advice for a player who has no hero, or whose heroes have all fallen: why, and what they can do.

        Return "" for any other player, and for the GM and spectators.
        """
        world = context.world
        heroes = [one for one in context.own_characters() if one.hero]
        if context.seat.gm or not context.seat.id or not all(map(world.has_fallen, heroes)):
            return ""
        if not heroes:
            is_ready = not context.game.content_rules.gaps(context.library)
            return "To start playing, take or build a character." if is_ready else "The GM is still writing the rules."
        if down := next((hero for hero in heroes if world.lost_in(hero) is None), None):
            return f"{self.how_to_recover(world, down)} Until then, you can still post."
        if reason := self.why_no_new_hero(context):
            return f"{world.why_out(heroes[0])} {reason} You can still post."
        return f"{world.why_out(heroes[0])} To keep playing, take or build a new {world.hero_name}."

    def how_to_recover(self, world: K, hero: Any) -> str:
        """Return a sentence for the player of a hero who cannot act but is not lost.

        By default it is the world's `why_out`, or else only says that they cannot act until they recover.
        """
        return world.why_out(hero) or f"{hero.name} cannot act until they recover."


def suggest(
    context: SeatContext[Any],
    *,
    gm: Sequence[Offer],
    player: Sequence[Offer],
    on_turn: Sequence[Offer] = (),
    between_heroes: Sequence[Offer] = (),
) -> list[Offer]:
    """Return the suggested actions that fit this seat now, chosen from the lists that a game provides.

    A player with no hero gets `between_heroes` and the ways to get one, once the game has rules. A seat whose turn it
    is gets `on_turn`, followed by `gm` for the GM. Any other seat gets `gm` or `player`. "Start a session" is added to
    `gm` while a player is waiting to replace a hero.

    Put the likeliest first, because only the first few that are available are shown.
    """
    world, seat = context.world, context.seat
    heroes = world.heroes_anywhere()
    if not seat.gm and not any(world.lost_in(hero) is None and world.plays(seat, hero) for hero in heroes):
        return [] if context.game.content_rules.gaps(context.library) else [*between_heroes, *NEWCOMER]
    if seat.gm and any(
        one.seat and world.lost_in(one) == world.session and not world.has_hero(one.seat) for one in heroes
    ):
        # A player is waiting for the next session, so that they can bring in a new hero.
        gm = [*gm[:3], offer("Start a session", "session"), *gm[3:]]
    if on_turn and any(map(context.speaks_for, world.fight.up())):
        return [*on_turn, *(one for one in gm if seat.gm and one.action != "end_turn")]
    return list(gm if seat.gm else player)
