"""Damage to heroes, Companions and enemies.

Each point of damage marks one stat, unless Armor cancels it or a Companion takes it. Damage with every stat already
marked takes a hero out of the scene, defeats an enemy, or costs a Bond with a Companion. Piercing damage cannot be
cancelled or passed on.
"""

from collections.abc import Sequence

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, counted, sentence
from tableside.engine.world import id_of
from tableside.games.fellowship.bonds import LoseBond, warn_of_last_bond
from tableside.games.fellowship.characters import AnyCharacter, Hero, Outsider
from tableside.games.fellowship.content_types import STATS, Stat
from tableside.games.fellowship.prices import Price, helpers_of, mark, next_to_mark, warn_of_offer, will_mark
from tableside.games.fellowship.state import Campaign
from tableside.kit.homebrew.amounts import evaluate
from tableside.kit.homebrew.bonuses import CandidateBonus, RollContext, candidate_bonuses
from tableside.kit.homebrew.events import event_steps
from tableside.kit.homebrew.usage_terms import Promised
from tableside.kit.homebrew.wording import terms_in_words

TAKEN_OUT = "taken_out"
UNARMORED = "unarmored"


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

    def _armor_bonuses(self, world: Campaign) -> dict[str, CandidateBonus]:
        """Return the bonuses to Armor that the hero can use against this attacker, keyed by their value in the form."""
        return _armor_bonuses(world, world.hero(self.hero), self.by)

    def _options(self, world: Campaign) -> dict[str, str]:
        """Return the hero's options for taking the damage, as labels keyed by the value that the form sends.

        They can mark a stat, or be Taken Out if none is left. Unless the damage is Piercing, they can also use Armor or
        pass it to a Companion with whom they have a Bond.
        """
        hero = world.hero(self.hero)
        stats = [stat for stat in hero.unmarked if stat == self.stat] or hero.unmarked
        ways: dict[str, str] = {}
        if not self.piercing:
            ways |= {item.id: f"Use {item.name} ({item.uses} left)" for item in hero.usable("Armor")}
            ways |= {way: _armor_label(claim, world.library) for way, claim in self._armor_bonuses(world).items()}
        ways |= {str(stat): f"Mark {world.stat_names()[stat]}" for stat in stats} or {TAKEN_OUT: "Be Taken Out"}
        if not self.piercing:
            ways |= {one.id: f"{one.name} takes it" for one in world.companions(hero)}
        return ways

    def answer(self, form: Form[Campaign]) -> Steps:
        """Apply the chosen option: use Armor, pass the damage to a Companion, mark a stat, or be Taken Out.

        Every option sets the hero's `has_moved`, which ends their chance to Feast. Only a Companion's damage can return
        further steps.
        """
        hero = form.world.hero(self.hero)
        way, stat_name = form.choose("take", "How", self._options(form.world)), None
        armor = next((item for item in hero.items if item.id == way), None)
        stat = next((stat for stat in STATS if stat == way), None)
        if armor_bonus := self._armor_bonuses(form.world).get(way):
            form.will(f"{armor_bonus.rule_source.name} takes it, and {hero.name} marks nothing")
            armor_bonus.terms.promise(form.world, form.promised)
            armor_bonus.terms.show(form)
            _cancel_damage(form.done(), hero, armor_bonus)
            hero.has_moved = True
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
        hero.has_moved = True
        if isinstance(companion, Outsider):
            return harm_outsider(play, companion, stat_name, hero, self.by)
        if armor:
            armor.uses -= 1
            left = counted(armor.uses, "Use") if armor.uses else "no Uses"
            play.pay(f"{hero.name} takes it on their {bare(armor.name)}: {left} left.")
        else:
            mark(play, hero, stat, self.by)
        return []


def has_armor_bonus(world: Campaign, target: AnyCharacter) -> bool:
    """Whether a bonus to Armor could cancel damage that the GM deals to a character now."""
    return bool(_armor_bonuses(world, target, None))


def _armor_bonuses(world: Campaign, target: AnyCharacter, by: str | None) -> dict[str, CandidateBonus]:
    """Return the bonuses to Armor that `target` can use and pay for now, keyed by the value that the form sends.

    Each cancels one point of damage, as a Use of Armor does. `by` is the id of the attacker.
    """
    found = candidate_bonuses(world, RollContext(target, ["Armor"], target=world.find(by)), ["Armor"])
    return {
        one.terms.key: one
        for one in found
        if evaluate(one.bonus.add, one.look_up).number > 0 and not one.terms.why_not(world, one.look_up, Promised())
    }


def _cancel_damage(play: Play[Campaign], target: AnyCharacter, armor_bonus: CandidateBonus) -> None:
    """Log that a bonus to Armor cancelled the damage, and pay its cost.

    If the bonus comes from a trait that lasts for one roll, that trait is removed.
    """
    thanks = f", thanks to {armor_bonus.reason}" if target.visibility == "shown" else ""
    play.say(sentence(f"{target.name} is unharmed{thanks}"))
    armor_bonus.terms.pay(play)
    target.traits = [one for one in target.traits if one is not armor_bonus.rule_source or one.until != "roll"]


def _armor_label(claim: CandidateBonus, library: Library) -> str:
    """Return the form's label for a bonus to Armor: its source, followed by any cost and limit on uses."""
    return ", ".join([claim.reason, *terms_in_words("", claim.bonus.cost, claim.bonus.uses, library)])


def read_stat_to_mark(
    form: Form[Campaign], outsider: Outsider, label: str = "They mark", name: str = "trait"
) -> str | None:
    """Ask which stat the NPC marks, and return its name.

    Returns None without asking if every stat is marked, or if the sender may not see the NPC's stats.
    """
    if not outsider.unmarked or not form.knows_numbers(outsider):
        return None
    return form.pick(name, label, outsider.unmarked).name


def warn_of_bond_cost(form: Form[Campaign], outsider: Outsider) -> None:
    """Add a warning to the form if the NPC is a Companion with every stat marked, so that damage would cost a Bond."""
    if outsider.is_companion and not outsider.unmarked and form.knows_numbers(outsider):
        form.warn(f"{outsider.name} has every stat marked, so this costs a Bond.")
        warn_of_last_bond(form, outsider)


def harm_outsider(
    play: Play[Campaign],
    outsider: Outsider,
    name: str | None,
    caller: Hero | None = None,
    by: str | None = None,
    *,
    piercing: bool = False,
) -> Steps:
    """Deal one point of damage to an NPC, and return any steps that follow.

    Unless it is `piercing`, Armor that always applies cancels it, and the GM is asked about Armor that has a condition.
    Otherwise the NPC marks the stat called `name`, or their first unmarked one. With no stat left, a Companion costs a
    Bond and anyone else is defeated. `caller` is the hero who passed the damage to this Companion, and `by` is the id
    of the attacker.
    """
    armor_bonuses = {} if piercing else _armor_bonuses(play.world, outsider, by)
    if armor_bonus := next((one for one in armor_bonuses.values() if not one.bonus.when), None):
        _cancel_damage(play, outsider, armor_bonus)
        return []
    if armor_bonuses:
        return [OutsiderArmor(outsider.id, name, id_of(caller), by)]
    return _mark_outsider(play, outsider, name, caller, by)


def _mark_outsider(
    play: Play[Campaign], outsider: Outsider, name: str | None, caller: Hero | None, by: str | None
) -> Steps:
    """Mark the NPC's stat called `name`, or their first unmarked one, ignoring Armor.

    With none left, a Companion costs a Bond, and the step that asks which is returned. The Bond is the `caller`'s if
    they hold one. Anyone else is defeated. In every case, this triggers the NPC's moves that respond to harm.
    """
    play.first += event_steps(outsider, "harmed", by)
    if stats := [stat for stat in outsider.unmarked if stat.name == name] or outsider.unmarked:
        stats[0].marked = True
        is_told = outsider.visibility == "shown"
        play.say(f"{outsider.name} marks {stats[0].name}." if is_told else f"{outsider.name} is damaged.")
    elif outsider.is_companion:
        play.say(f"{outsider.name} has nothing left to give, and it costs a Bond.")
        return [LoseBond(caller.id if caller and caller.bonds_with(outsider) else None, outsider.id)]
    else:
        defeat(play, outsider)
    return []


class OutsiderArmor(Step[Campaign], tag="fellowship.outsider_armor"):
    """Asks the GM whether an NPC's conditional Armor cancels a point of damage."""

    outsider: str
    trait: str | None
    """The name of the stat to mark if Armor does not apply, or None for the first unmarked one."""
    caller: str | None
    """The id of the hero who passed the damage to this Companion, if one did."""
    by: str | None
    """The id of the attacker, if there is one."""

    def involves(self) -> Sequence[str]:
        return [self.outsider]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the GM, or return None if the NPC has left play or no longer has Armor that could apply."""
        outsider = world.outsider(self.outsider)
        if outsider.status != "active" or not _armor_bonuses(world, outsider, self.by):
            return None
        return Ask(title=f"{outsider.name} takes damage", default={"take": UNARMORED}, rule="Damage and prices")

    def run(self, play: Play[Campaign]) -> Steps:
        """Deal the damage without Armor, unless the NPC has left play."""
        outsider = play.world.outsider(self.outsider)
        caller = next((hero for hero in play.world.heroes_here() if hero.id == self.caller), None)
        return _mark_outsider(play, outsider, self.trait, caller, self.by) if outsider.status == "active" else []

    def answer(self, form: Form[Campaign]) -> Steps:
        """Cancel the damage with the Armor that the GM picks, and pay its cost. If they pick none, deal the damage."""
        outsider = form.world.outsider(self.outsider)
        armor_bonuses = _armor_bonuses(form.world, outsider, self.by)
        ways = {way: _armor_label(claim, form.library) for way, claim in armor_bonuses.items()}
        armor_bonus = armor_bonuses.get(form.choose("take", "Does Armor apply?", {UNARMORED: "No", **ways}))
        if armor_bonus is None:
            form.will(f"{outsider.name} is damaged")
            warn_of_bond_cost(form, outsider)
            return self.run(form.done())
        form.will(f"{armor_bonus.rule_source.name} takes it, and {outsider.name} marks nothing")
        armor_bonus.terms.promise(form.world, form.promised)
        armor_bonus.terms.show(form)
        _cancel_damage(form.done(), outsider, armor_bonus)
        return []


def defeat(play: Play[Campaign], outsider: Outsider) -> None:
    """Mark the NPC as defeated, and log it. A defeated Overlord is no longer present in the scene."""
    outsider.status = "defeated"
    if outsider.role == "overlord":
        play.world.overlord_present = False
        play.say(f"{outsider.name} has fallen", heading=True)
    else:
        play.say(f"Defeated: {outsider.name}.")


class HarmOutsider(Step[Campaign], tag="fellowship.harm_outsider"):
    """Deals one point of damage to an NPC, unless they have left play. `trait` names the stat that they should mark."""

    outsider: str
    trait: str | None = None
    by: str | None = None
    piercing: bool = False

    def run(self, play: Play[Campaign]) -> Steps:
        outsider = play.world.outsider(self.outsider)
        is_in_play = outsider.status == "active"
        return harm_outsider(play, outsider, self.trait, by=self.by, piercing=self.piercing) if is_in_play else []


class WoundOverlord(Step[Campaign], tag="fellowship.wound_overlord"):
    """Asks whether a hero will pay to damage the Overlord, which costs one price for each unmarked stat."""

    hero: str
    overlord: str
    trait: str | None
    piercing: bool = False

    def involves(self) -> Sequence[str]:
        return [self.hero]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, or return None if either side is out of play or the Overlord has every stat marked."""
        hero, overlord = world.hero(self.hero), world.outsider(self.overlord)
        if not overlord.unmarked or overlord.status != "active" or hero.status != "active":
            return None
        return Ask(
            title=f"Will {hero.name} pay to damage {overlord.name}?",
            text="It costs one price for each stat that they have not marked.",
            who=[hero.id],
            default={"pay": "no"},
            rule="The Overlord",
        )

    def run(self, play: Play[Campaign]) -> Steps:
        """Deal the damage for free if the Overlord has every stat marked. Otherwise do nothing."""
        if play.world.outsider(self.overlord).unmarked:
            return []
        return [HarmOutsider(self.overlord, piercing=self.piercing)]

    def answer(self, form: Form[Campaign]) -> Steps:
        """If the hero agrees, return a step for each price and then the damage. If not, the Overlord is unharmed."""
        hero, overlord = form.world.hero(self.hero), form.world.outsider(self.overlord)
        count = len(overlord.unmarked)
        pays = form.choose("pay", "Well?", {"yes": f"Pay {counted(count, 'price')}", "no": "Let the chance go"})
        if pays == "yes":
            form.will(f"{hero.name} chooses what to pay, and then {overlord.name} marks a stat")
        else:
            form.will(f"{hero.name} pays nothing, and {overlord.name} is unharmed")
        play = form.done()
        if pays == "no":
            play.say(f"{hero.name} lets the chance go.")
            return []
        play.say(f"{hero.name} will pay {counted(count, 'price')} to damage {overlord.name}.")
        helpers = helpers_of(play.world, hero)
        which = [f": {at} of {count}" for at in range(1, count + 1)] if count > 1 else [""]
        prices = [Price(hero.id, f"To damage {overlord.name}{one}.", helpers) for one in which]
        return [*prices, HarmOutsider(overlord.id, self.trait, hero.id, self.piercing)]


def damage_to(
    target: AnyCharacter,
    by: AnyCharacter | None = None,
    stat_name: str | None = None,
    piercing: bool = False,
    count: int = 1,
) -> list[Step[Campaign]]:
    """Return the steps that deal `count` points of damage to a hero or an NPC, one step for each point.

    `by` is the attacker, and `stat_name` is the stat that an NPC should mark. A hero who damages the Overlord is first
    asked to pay for each point.
    """
    each = range(1, count + 1)
    if isinstance(target, Hero):
        return [HarmHero(target.id, None, piercing, id_of(by), f"{at} of {count}" if count > 1 else "") for at in each]
    if target.role == "overlord" and isinstance(by, Hero):
        return [WoundOverlord(by.id, target.id, stat_name, piercing) for _ in each]
    return [HarmOutsider(target.id, stat_name, id_of(by), piercing) for _ in each]


@action("Standing orders: damage", rule="Damage and prices", icon="list-checks", minor=True)
def orders(form: Form[Campaign]) -> None:
    """Answer in advance, so that no damage waits on you. You are still asked if you could avoid being Taken Out."""
    # Stores whether the hero uses Armor first, and the order in which they mark stats. `HarmHero.ask` follows both.
    hero = form.actor(form.world.living())
    armor_first = form.flag("armor_first", "Use Armor first", hero.orders.armor_first)
    order: list[Stat] = []
    while len(order) < len(STATS):
        left = {stat: name for stat, name in form.world.stat_names().items() if stat not in order}
        was = next((stat for stat in hero.orders.mark_order if stat in left), None)
        if order:
            order.append(form.choose(f"mark_{len(order) + 1}", "Then", left, was))
        elif first := form.optional("mark_1", "Mark first", left, "Ask me each time", was):
            order.append(first)
        else:
            break
    play = form.save()
    hero.orders.armor_first, hero.orders.mark_order = armor_first, order
    play.say(f"{hero.name}’s standing order. {orders_in_words(play.world, hero)}")


def orders_in_words(world: Campaign, hero: Hero) -> str:
    """Describe the hero's standing order for damage, such as "Use Armor first. Mark Agile, then Charming"."""
    marking = (
        f"Mark {', then '.join(world.stat_names()[stat] for stat in hero.orders.mark_order)}."
        if hero.orders.mark_order
        else "Ask me."
    )
    return ("Use Armor first. " if hero.orders.armor_first else "") + marking
