"""What a hero pays before a Move is rolled or the Overlord is damaged, and giving it back if that never happens."""

from typing import Protocol, runtime_checkable

from msgspec import Struct

from tableside.engine.play import Play
from tableside.engine.text import bare, sentence
from tableside.engine.world import id_of
from tableside.games.fellowship.characters import Hero, Item, Outsider, OutsiderStat
from tableside.games.fellowship.content_types import Stat
from tableside.games.fellowship.state import Advantage, Campaign


class PaidPrice(Struct, omit_defaults=True):
    """A price that can be given back: a marked stat, a Use of the item with the id `used`, an item or an Advantage."""

    payer: str
    stat: Stat | None = None
    used: str | None = None
    lost: Item | None = None
    advantage: Advantage | None = None

    def refund(self, play: Play[Campaign]) -> None:
        """Give the price back to the hero who paid it, and log it. Call this only once.

        Anything that has since been healed, refilled or recovered is left alone. A stat stays marked if the hero is
        Taken Out or dead. An Advantage is not returned if its scene has ended.
        """
        world, hero = play.world, play.world.find(self.payer)
        if not isinstance(hero, Hero):
            return
        if self.stat in hero.marks and hero.status == "active":
            hero.marks.remove(self.stat)
            play.say(f"Given back: {hero.name}’s {world.stat_names()[self.stat]} is no longer marked.")
        if item := _give_use_back(hero, self.used):
            play.say(f"Given back: a Use of the {bare(item.name)}.")
        if self.lost and self.lost.found:
            hero.items.append(self.lost)
        for item in hero.items:
            if self.lost and item.id == self.lost.id and item.lost:
                item.lost = False
                play.say(f"Given back: the {bare(item.name)}.")
        if self.advantage and "scene" not in play.action.outlived:
            world.advantages.append(self.advantage)
            play.say(sentence(f"Given back: the Advantage “{self.advantage.name}”"))


def _give_use_back(hero: Hero, id: str | None) -> Item | None:
    """Add a Use to the hero's item with this id, and return the item. Nothing is logged.

    Return None, and change nothing, if there is no such item, or if it is the hero's own and already full.
    """
    for item in hero.items:
        if item.id == id and (item.found or item.uses < item.starting_uses):
            item.uses += 1
            return item
    return None


class UpfrontCost(Struct):
    """What has been paid for a step that has not been taken yet.

    `weapon` is the id of the item that spent 1 Ammo. `companion` is the id of the Companion who marked `stat`.
    """

    weapon: str | None = None
    companion: str | None = None
    stat: str = ""
    prices: list[PaidPrice] = []

    @classmethod
    def of(
        cls, weapon: Item | None, companion: Outsider | None = None, stat: OutsiderStat | None = None
    ) -> "UpfrontCost":
        """Return a record of the cost of a Move made with this weapon or Companion. Nothing is spent here.

        A weapon without the tag Ammo costs nothing.
        """
        return cls(weapon.id if weapon and weapon.has("Ammo") else None, id_of(companion), stat.name if stat else "")

    def refund(self, play: Play[Campaign], hero_id: str | None) -> None:
        """Give back the Ammo and the prices, clear the Companion's marked stat, and log each. Call this only once.

        `hero_id` is whoever spent the Ammo. Anything that has been refilled or healed in the meantime is left alone.
        """
        hero, companion = play.world.find(hero_id), play.world.find(self.companion)
        for price in reversed(self.prices):
            price.refund(play)
        if isinstance(hero, Hero) and (weapon := _give_use_back(hero, self.weapon)):
            play.say(f"Given back: 1 Ammo for the {bare(weapon.name)}.")
        for stat in companion.stats if isinstance(companion, Outsider) else ():
            if stat.name == self.stat and stat.marked:
                stat.marked = False
                play.say(f"Given back: {stat.name} is no longer marked.")


@runtime_checkable
class PaidUpfront(Protocol):
    """A step that is paid for before it is taken. Its `on_cancel` refunds `outlay`."""

    outlay: UpfrontCost
