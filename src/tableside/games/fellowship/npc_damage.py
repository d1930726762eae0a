"""Damage to NPCs.

Each point marks one stat, unless Armor cancels it. Damage with every stat already marked defeats an enemy, or costs a
Bond with a Companion. A hero must pay prices to damage the Overlord.
"""

from collections.abc import Sequence

from msgspec import field

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import counted
from tableside.engine.world import by_id, id_of
from tableside.games.fellowship.armor import armor_label, automatic_armor, cancel_damage, usable_armor_bonuses
from tableside.games.fellowship.bonds import LoseBond, warn_of_last_bond
from tableside.games.fellowship.characters import Hero, Outsider, Target
from tableside.games.fellowship.prices import Price, helpers_of
from tableside.games.fellowship.state import Campaign
from tableside.games.fellowship.upfront_costs import UpfrontCost
from tableside.kit.homebrew.events import event_steps

UNARMORED = "unarmored"


def read_stat_to_mark(
    form: Form[Campaign], outsider: Outsider, label: str = "Stat that they mark", name: str = "trait"
) -> str | None:
    """Ask which stat the NPC marks, in the field called `name`, and return the stat's name. Nothing is marked yet.

    Returns None without asking if every stat is marked, or if the sender may not see the NPC's stats.
    """
    if not outsider.unmarked or not form.knows_numbers(outsider):
        return None
    return form.pick(name, label, outsider.unmarked).name


def warn_of_bond_cost(form: Form[Campaign], outsider: Outsider) -> None:
    """Add a warning to the form if the NPC is a Companion with every stat marked, so that damage would cost a Bond.

    It also warns if that is the last Bond. A sender who may not see the NPC's stats gets no warning.
    """
    if outsider.is_companion and not outsider.unmarked and form.knows_numbers(outsider):
        form.warn(f"{outsider.name} has every stat marked, so this costs a Bond.")
        warn_of_last_bond(form, Target(outsider.id, form.world.known_as(outsider)))


def harm_outsider(
    play: Play[Campaign],
    outsider: Outsider,
    name: str | None,
    caller: Hero | None = None,
    by: str | None = None,
    *,
    piercing: bool = False,
) -> Steps:
    """Deal one point of damage to an NPC, with no chance to react and no price for the Overlord. Return any steps.

    Unless it is `piercing`, Armor that always applies cancels it, and the GM is asked about Armor that has a condition.
    Otherwise the NPC marks the stat called `name`, or their first unmarked one. With no stat left, a Companion costs a
    Bond and anyone else is defeated. `caller` is the hero who passed the damage to this Companion, and `by` is the id
    of the attacker.
    """
    armor_bonuses = {} if piercing else usable_armor_bonuses(play.world, outsider, by)
    if armor_bonus := automatic_armor(armor_bonuses):
        cancel_damage(play, outsider, armor_bonus)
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
        play.say(f"{outsider.name} has every stat marked, so this damage costs a Bond with them.")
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
        """Return the id of the NPC who takes the damage. The attacker is not included."""
        return [self.outsider]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the GM, or return None if the NPC has left play or no longer has Armor that could apply."""
        outsider = world.outsider(self.outsider)
        if outsider.status != "active" or not usable_armor_bonuses(world, outsider, self.by):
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
        armor_bonuses = usable_armor_bonuses(form.world, outsider, self.by)
        ways = {way: armor_label(claim, form.library) for way, claim in armor_bonuses.items()}
        armor_bonus = armor_bonuses.get(form.choose("take", "Does Armor apply?", {UNARMORED: "No", **ways}))
        if armor_bonus is None:
            form.will(f"{outsider.name} is damaged")
            warn_of_bond_cost(form, outsider)
            return self.run(form.done())
        form.will(f"{armor_bonus.rule_source.name} stops the damage, and {outsider.name} marks nothing")
        armor_bonus.terms.promise(form.world, form.promised)
        armor_bonus.terms.show(form)
        cancel_damage(form.done(), outsider, armor_bonus)
        return []


def defeat(play: Play[Campaign], outsider: Outsider) -> None:
    """Set the NPC's status to defeated, and log it. For the Overlord, also clear `overlord_present`."""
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
    outlay: UpfrontCost = field(default_factory=UpfrontCost)
    """The prices that have been paid to damage the Overlord."""
    caller: str | None = None
    """The id of the hero who passed the damage to this Companion, if one did."""

    def on_cancel(self, play: Play[Campaign]) -> None:
        """Give back any prices that were paid for the damage."""
        self.outlay.refund(play, self.by)

    def run(self, play: Play[Campaign]) -> Steps:
        """Deal the damage with `harm_outsider`, so that Armor can still cancel it, and return the steps that follow.

        If the NPC is defeated or has left the story, give back any prices that were paid instead.
        """
        outsider = play.world.outsider(self.outsider)
        if outsider.status != "active":
            self.on_cancel(play)
            return []
        caller = by_id(play.world.heroes_here(), self.caller) if self.caller else None
        return harm_outsider(play, outsider, self.trait, caller, self.by, piercing=self.piercing)


class WoundOverlord(Step[Campaign], tag="fellowship.wound_overlord"):
    """Asks whether a hero will pay to damage the Overlord, which costs one price for each unmarked stat."""

    hero: str
    overlord: str
    trait: str | None
    piercing: bool = False

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who is asked to pay. The Overlord is not included."""
        return [self.hero]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, or return None if either side is out of play or the Overlord has every stat marked."""
        hero, overlord = world.hero(self.hero), world.outsider(self.overlord)
        if not overlord.unmarked or overlord.status != "active" or hero.status != "active":
            return None
        return Ask(
            title=f"Will {hero.name} pay to damage {overlord.name}?",
            text="Damaging the Overlord costs one price for each of their unmarked stats.",
            who=[hero.id],
            default={"pay": "no"},
            rule="The Overlord",
        )

    def run(self, play: Play[Campaign]) -> Steps:
        """Return the step that deals the damage for free if the Overlord has every stat marked, or else no steps."""
        if play.world.outsider(self.overlord).unmarked:
            return []
        return [HarmOutsider(self.overlord, by=self.hero, piercing=self.piercing)]

    def answer(self, form: Form[Campaign]) -> Steps:
        """If the hero agrees, return a step for each price and then the damage. If not, the Overlord is unharmed."""
        hero, overlord = form.world.hero(self.hero), form.world.outsider(self.overlord)
        count = len(overlord.unmarked)
        pays = form.choose(
            "pay", "Your choice", {"yes": f"Pay {counted(count, 'price')}", "no": "Pay nothing, and do no damage"}
        )
        if pays == "yes":
            form.will(f"{hero.name} chooses what to pay, and then {overlord.name} marks a stat")
        else:
            form.will(f"{hero.name} pays nothing, and {overlord.name} is unharmed")
        play = form.done()
        if pays == "no":
            play.say(f"{hero.name} pays nothing, so {overlord.name} is unharmed.")
            return []
        play.say(f"{hero.name} will pay {counted(count, 'price')} to damage {overlord.name}.")
        helpers = helpers_of(play.world, hero)
        which = [f": {at} of {count}" for at in range(1, count + 1)] if count > 1 else [""]
        prices = [Price(hero.id, f"To damage {overlord.name}{one}.", helpers, is_upfront=True) for one in which]
        return [*prices, HarmOutsider(overlord.id, self.trait, hero.id, self.piercing)]
