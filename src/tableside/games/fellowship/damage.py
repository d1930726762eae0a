"""Damage to heroes, and their standing orders for taking it. For anyone else, see `npc_damage`.

Each point of damage marks one stat, unless Armor cancels it or a Companion takes it. Damage with every stat already
marked takes a hero out of the scene. Piercing damage cannot be cancelled or passed on.
"""

from collections.abc import Sequence

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, counted
from tableside.engine.world import id_of
from tableside.games.fellowship.armor import armor_label, cancel_damage, usable_armor_bonuses
from tableside.games.fellowship.characters import AnyCharacter, Hero, Outsider
from tableside.games.fellowship.content_types import STATS, Stat
from tableside.games.fellowship.npc_damage import (
    HarmOutsider,
    WoundOverlord,
    harm_outsider,
    read_stat_to_mark,
    warn_of_bond_cost,
)
from tableside.games.fellowship.prices import mark, next_to_mark, warn_of_offer, will_mark
from tableside.games.fellowship.state import Campaign
from tableside.kit.homebrew.candidate_bonuses import CandidateBonus
from tableside.kit.homebrew.harm_reactions import HarmComing
from tableside.kit.homebrew.onlookers import harm_must_wait
from tableside.kit.homebrew.reactions import reacts_to
from tableside.kit.homebrew.triggers import fired_so_far

TAKEN_OUT = "taken_out"


class HarmHero(Step[Campaign], tag="fellowship.harm"):
    """Asks how a hero takes one point of damage: by marking a stat, using Armor, or passing it to a Companion."""

    hero: str
    # The stat that must be marked, or None if the hero may choose.
    stat: Stat | None = None
    piercing: bool = False
    # The id of the character who deals the damage, if there is one.
    by: str | None = None
    # A label such as "1 of 2", when several points of damage arrive together.
    which: str = ""

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who takes the damage. The attacker is not included."""
        return [self.hero]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player how they take the damage, or return None if the hero is already Taken Out or dead.

        The question answers itself if the hero's standing order covers it, or if there is only one option.
        """
        hero = world.hero(self.hero)
        if hero.status != "active":
            return None
        ways = self._options(world)
        stat = self.stat if self.stat in hero.unmarked else next_to_mark(hero)
        armor = [item.id for item in hero.usable("Armor") if item.id in ways and hero.orders.armor_first]
        automatic: str | None = None
        if armor:
            automatic = armor[0]
        elif stat and hero.orders.mark_order:
            automatic = stat
        elif len(ways) == 1:
            automatic = next(iter(ways))
        return Ask(
            title=f"{hero.name} takes {'Piercing ' if self.piercing else ''}damage{self.which and ': ' + self.which}",
            who=[hero.id],
            default={"take": stat} if stat else None,
            auto_answer=None if automatic is None else {"take": automatic},
            rule="Damage and prices",
        )

    def _usable_armor(self, world: Campaign) -> dict[str, CandidateBonus]:
        """Return the bonuses to Armor that the hero can use against this attacker, keyed by their value in the form.

        This ignores `piercing`, and leaves out Gear with the tag Armor.
        """
        return usable_armor_bonuses(world, world.hero(self.hero), self.by)

    def _options(self, world: Campaign) -> dict[str, str]:
        """Return the hero's options for taking the damage, as labels keyed by the value that the form sends.

        They can mark `stat` if that is set and unmarked, or else any unmarked stat, or be Taken Out if none is left.
        Unless the damage is Piercing, they can also use Armor or pass it to a Companion with whom they have a Bond.
        """
        hero = world.hero(self.hero)
        stats = [stat for stat in hero.unmarked if stat == self.stat] or hero.unmarked
        ways: dict[str, str] = {}
        if not self.piercing:
            ways |= {item.id: f"Use {item.name} ({item.uses} left)" for item in hero.usable("Armor")}
            ways |= {way: armor_label(claim, world.library) for way, claim in self._usable_armor(world).items()}
        ways |= {str(stat): f"Mark {world.stat_names()[stat]}" for stat in stats} or {TAKEN_OUT: "Be Taken Out"}
        if not self.piercing:
            ways |= {one.id: f"{one.name} takes it" for one in world.companions(hero)}
        return ways

    def answer(self, form: Form[Campaign]) -> Steps:
        """Apply the chosen option: use Armor, pass the damage to a Companion, mark a stat, or be Taken Out.

        Every option ends the hero's chance to Feast in the damage's scene. Only a Companion's damage can return further
        steps.
        """
        hero = form.world.hero(self.hero)
        way, stat_name = form.choose("take", "How do you take it?", self._options(form.world)), None
        armor = next((item for item in hero.items if item.id == way), None)
        stat = next((stat for stat in STATS if stat == way), None)
        if armor_bonus := self._usable_armor(form.world).get(way):
            form.will(f"{armor_bonus.rule_source.name} stops the damage, and {hero.name} marks nothing")
            armor_bonus.terms.promise(form.world, form.promised)
            armor_bonus.terms.show(form)
            cancel_damage(play := form.done(), hero, armor_bonus)
            hero.note_damage(play.action.outlived)
            return []
        if isinstance(companion := form.world.find(way), Outsider):
            stat_name = read_stat_to_mark(form, companion)
            form.will(
                f"{companion.name} {f'marks {stat_name}' if stat_name else 'is damaged'}, and {hero.name} marks nothing"
            )
            warn_of_bond_cost(form, companion)
        elif armor:
            form.will(f"{hero.name} spends a Use of the {bare(armor.name)}, and marks nothing")
        elif stat:
            will_mark(form, hero, stat)
        else:
            form.will(f"{hero.name} is Taken Out, and makes no Moves until the next scene")
            warn_of_offer(form, hero)
        play = form.done()
        hero.note_damage(play.action.outlived)
        if isinstance(companion, Outsider):
            return _pass_to_companion(play, hero, companion, stat_name, self.by)
        if armor:
            armor.uses -= 1
            left = counted(armor.uses, "Use") if armor.uses else "no Uses"
            play.pay(f"{hero.name} stops the damage with their {bare(armor.name)} ({left} left).")
        else:
            mark(play, hero, stat, self.by)
        return []


def _pass_to_companion(
    play: Play[Campaign], hero: Hero, companion: Outsider, stat_name: str | None, by: str | None
) -> Steps:
    """Deal a point of a hero's damage to their Companion, and return any steps that follow.

    If the Companion has a reaction to harm, nothing is dealt yet, and the step that offers it is returned. Nobody else
    can step in, since they had their chance when the damage was the hero's. `stat_name` is the stat that the Companion
    should mark, and `by` is the attacker's id.
    """
    if not reacts_to(companion, "harm"):
        return harm_outsider(play, companion, stat_name, hero, by)
    coming = DamageComing(victim=companion.id, harm=1, by=by, stat_name=stat_name, caller=hero.id)
    coming.done, coming.has_begun = fired_so_far(play), True
    return [coming]


class DamageComing(HarmComing[Campaign], tag="fellowship.damage_coming", kw_only=True):
    """Lets a hero or an NPC react to some points of damage, and then deals those that are left."""

    stat_name: str | None = None
    piercing: bool = False
    is_free: bool = False
    """Whether a hero deals this damage to the Overlord without paying the usual prices."""
    caller: str | None = None
    """The id of the hero who passed the damage to this Companion, if one did."""

    def deal(self, play: Play[Campaign], victim: AnyCharacter) -> Steps:
        """Return one step for each point of damage that is left after the reactions. Nothing is marked yet.

        Armor can still cancel a point unless it is Piercing. A hero who damages the Overlord is asked to pay for each,
        unless the damage `is_free` or was passed on by a `caller`.
        """
        if (self.is_free or self.caller) and isinstance(victim, Outsider):
            each = range(self.harm)
            return [HarmOutsider(victim.id, self.stat_name, self.by, self.piercing, caller=self.caller) for _ in each]
        return _points_of_damage(victim, play.world.find(self.by), self.stat_name, self.piercing, self.harm)


def damage_to(
    world: Campaign,
    target: AnyCharacter,
    by: AnyCharacter | None = None,
    stat_name: str | None = None,
    piercing: bool = False,
    count: int = 1,
) -> list[Step[Campaign]]:
    """Return the steps that deal `count` points of damage to a hero or an NPC. They or someone nearby may react first.

    `by` is the attacker, and `stat_name` is the stat that the target should mark: a key such as "agile" for a hero, or
    its name for an NPC. A hero who damages the Overlord is asked to pay prices for each point, and may decline.
    """
    if count > 0 and harm_must_wait(world, target):
        return [DamageComing(victim=target.id, harm=count, by=id_of(by), stat_name=stat_name, piercing=piercing)]
    return _points_of_damage(target, by, stat_name, piercing, count)


def damage_outsider_now(
    play: Play[Campaign], outsider: Outsider, stat_name: str | None, *, by: str | None = None, piercing: bool = False
) -> Steps:
    """Deal one point of damage to an NPC with `harm_outsider`, and return any steps that follow.

    If anyone could react first, nothing is dealt yet, and the step that asks them is returned. The attacker, whose id
    is `by`, pays no price even against the Overlord.
    """
    if harm_must_wait(play.world, outsider):
        return [DamageComing(victim=outsider.id, harm=1, by=by, stat_name=stat_name, piercing=piercing, is_free=True)]
    return harm_outsider(play, outsider, stat_name, by=by, piercing=piercing)


def _points_of_damage(
    target: AnyCharacter, by: AnyCharacter | None, stat_name: str | None, piercing: bool, count: int
) -> list[Step[Campaign]]:
    """Return one step for each point of damage, with no chance to react first.

    A hero who damages the Overlord is asked to pay for each.
    """
    each = range(1, count + 1)
    if isinstance(target, Hero):
        stat = next((one for one in STATS if one == stat_name), None)
        return [HarmHero(target.id, stat, piercing, id_of(by), f"{at} of {count}" if count > 1 else "") for at in each]
    if target.role == "overlord" and isinstance(by, Hero):
        return [WoundOverlord(by.id, target.id, stat_name, piercing) for _ in each]
    return [HarmOutsider(target.id, stat_name, id_of(by), piercing) for _ in each]


@action("Choose how to take damage", rule="Damage and prices", icon="list-checks", minor=True)
def orders(form: Form[Campaign]) -> None:
    """Decide now how you take damage, so that the game does not have to wait for you. You are still asked if you could
    avoid being Taken Out.
    """
    # Stores whether the hero uses Armor first, and the order in which they mark stats. `HarmHero.ask` follows both.
    hero = form.actor(form.world.living())
    armor_first = form.flag("armor_first", "Use Armor first", hero.orders.armor_first)
    order: list[Stat] = []
    while len(order) < len(STATS):
        left = {stat: name for stat, name in form.world.stat_names().items() if stat not in order}
        was = next((stat for stat in hero.orders.mark_order if stat in left), None)
        if order:
            order.append(form.choose(f"mark_{len(order) + 1}", "Stat to mark next", left, was))
        elif first := form.optional("mark_1", "Stat to mark first", left, "Ask me each time", was):
            order.append(first)
        else:
            break
    play = form.save()
    hero.orders.armor_first, hero.orders.mark_order = armor_first, order
    play.say(f"When {hero.name} takes damage: {orders_in_words(play.world, hero)}")


def orders_in_words(world: Campaign, hero: Hero) -> str:
    """Describe the hero's standing order for damage, such as "Use Armor first. Mark Agile, then Charming".

    It uses the table's names for the stats, and says "Ask me" if the hero has no order for marking them.
    """
    marking = (
        f"Mark {', then '.join(world.stat_names()[stat] for stat in hero.orders.mark_order)}."
        if hero.orders.mark_order
        else "Ask me which stat to mark."
    )
    return ("Use Armor first. " if hero.orders.armor_first else "") + marking
