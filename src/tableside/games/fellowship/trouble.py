"""The consequences that the GM gives heroes after a miss, in retaliation, or because the story calls for one.

A consequence is damage, a price to pay, or only narration.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from tableside.engine.actions import action
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import listed, sentence
from tableside.games.fellowship.armor import automatic_armor, has_armor_bonus, usable_armor_bonuses
from tableside.games.fellowship.characters import AnyCharacter, Hero, Outsider
from tableside.games.fellowship.content_types import STATS, Stat
from tableside.games.fellowship.damage import damage_outsider_now, damage_to
from tableside.games.fellowship.npc_damage import read_stat_to_mark, warn_of_bond_cost
from tableside.games.fellowship.prices import Price, helpers_of, warn_of_take_out
from tableside.games.fellowship.state import Campaign

Kind = Literal["story", "damage", "price"]
KINDS: dict[Kind, str] = {"story": "Narration only", "damage": "Damage", "price": "Pay a price"}
_KIND_IN_WORDS: dict[Kind, str] = {"story": "only narration", "damage": "damage", "price": "a price"}


class Trouble(Struct, kw_only=True):
    """A consequence that the GM has chosen: damage, a price or only narration. `text` is the GM's description of it."""

    kind: Kind
    text: str = ""
    stat: Stat | None = None
    """The stat that damage must mark, or None if the hero chooses."""
    piercing: bool = False

    def in_words(self, world: Campaign) -> str:
        """Describe the consequence without the GM's text, such as "Piercing damage to Agile"."""
        if self.kind != "damage":
            return "a price" if self.kind == "price" else "a twist in the story"
        return (
            f"{'Piercing ' if self.piercing else ''}damage{f' to {world.stat_names()[self.stat]}' if self.stat else ''}"
        )

    def apply_consequence(self, play: Play[Campaign], hero: Hero) -> Steps:
        """Log the GM's description, and return the steps that apply the consequence to the hero."""
        self.tell(play)
        return self.steps(play.world, hero)

    def tell(self, play: Play[Campaign]) -> None:
        """Log the GM's description, if there is one."""
        if self.text:
            play.say(sentence(self.text))

    def steps(self, world: Campaign, hero: Hero) -> Steps:
        """Return the steps that deal one point of damage or ask for the price, or none for narration.

        The GM's description is not logged. `apply_consequence` does both.
        """
        if self.kind == "price":
            return [Price(hero.id, self.text, helpers_of(world, hero))]
        return damage_to(world, hero, None, self.stat, self.piercing) if self.kind == "damage" else []


def read_trouble(form: Form[Campaign], hero: Hero | None, kind: Kind) -> Trouble:
    """Ask for the details of a consequence of this kind, and return it without applying it.

    Damage can be aimed at any stat that `hero` has not marked. Pass None to offer every stat, as for several heroes.
    """
    trouble = Trouble(kind=kind)
    if kind == "damage":
        stats = {stat: form.world.stat_names()[stat] for stat in (hero.unmarked if hero else STATS)}
        trouble.stat = form.optional(
            "stat", f"{hero.name} marks" if hero else "Each hero marks", stats, "A stat of their choice"
        )
        trouble.piercing = form.flag(
            "piercing", "Piercing", help="Piercing damage ignores Armor, and a hero cannot pass it to a Companion."
        )
    trouble.text = form.sentence("what", "Describe what happens", required=False)
    return trouble


class GoesWrong(Step[Campaign], tag="fellowship.goes_wrong"):
    """Asks for the consequence of a hero's miss. The GM answers, unless another hero is the one who retaliates."""

    hero: str
    title: str
    # The id of the hero who retaliates, whose player then answers. If it is empty, the GM answers.
    by: list[str] = []

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who missed. Whoever retaliates is not included."""
        return [self.hero]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the player of the hero who retaliates, or else the GM. The default is only narration.

        Return None if the hero who missed has died.
        """
        if world.hero(self.hero).status == "dead":
            return None
        return Ask(
            title=self.title, who=[id for id in self.by if world.find(id)], default={"kind": "story"}, rule="Moves"
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read whether the miss brings damage, a price or only narration.

        Log it, and return the steps that apply it.
        """
        hero = form.world.hero(self.hero)
        trouble = read_trouble(form, hero, form.choose("kind", f"What happens to {hero.name}?", KINDS))
        if trouble.kind == "damage":
            form.will(f"{hero.name} takes {trouble.in_words(form.world)}")
            warn_of_take_out(form, hero)
        elif trouble.kind == "price":
            form.will(f"{hero.name} must choose a price, and pay it")
        else:
            form.will(f"{hero.name} takes no damage, and pays no price")
        play = form.done()
        if not trouble.text:
            play.say(f"The consequence is {_KIND_IN_WORDS[trouble.kind]}.")
        return trouble.apply_consequence(play, hero)


def goes_wrong(hero: Hero) -> Steps:
    """Return a list of one step, which asks the GM for the consequence of the hero's miss."""
    return [GoesWrong(hero.id, f"What goes wrong for {hero.name}?")]


def _read_npc_damage(form: Form[Campaign], outsider: Outsider, *, is_alone: bool, piercing: bool) -> str | None:
    """Say what the NPC's Armor will do, and ask which stat they mark. Return its name, and deal no damage yet.

    Return None if Armor will cancel the damage or every stat is marked. `is_alone` says that this is the only target,
    whose field then needs no prefix.
    """
    label, name = ("Stat that they mark", "trait") if is_alone else (f"{outsider.name} marks", f"{outsider.id}_trait")
    armor_bonuses = {} if piercing else usable_armor_bonuses(form.world, outsider, None)
    if armor_bonus := automatic_armor(armor_bonuses):
        form.will(f"{armor_bonus.rule_source.name} cancels the damage to {outsider.name}")
        form.ignore_args(name)
        return None
    if armor_bonuses:
        form.will(f"You will be asked whether {outsider.name}’s Armor applies")
    stat_name = read_stat_to_mark(form, outsider, label, name)
    warn_of_bond_cost(form, outsider)
    return stat_name


@action("Deal damage", group="Danger", who="gm", rule="Damage and prices", icon="heart-crack", keywords="harm hurt hp")
def damage(form: Form[Campaign]) -> Steps:
    """Deal one damage to each character that you choose. It marks one of their stats, unless Armor stops it."""
    # Deals one point to each target. An NPC takes it at once unless someone can react, and each hero is asked how.
    everyone: list[AnyCharacter] = [*form.world.active(), *form.world.outsiders()]
    targets = form.aims(
        "target", "To", everyone, why_not=lambda one: why_behind(form.world, one), none="There is nobody here."
    )
    is_alone = len(targets) == 1
    heroes = [one for one in targets if isinstance(one, Hero)]
    trouble = read_trouble(form, heroes[0] if is_alone else None, "damage") if heroes else Trouble(kind="damage")
    if not heroes and any(has_armor_bonus(form.world, target) for target in targets):
        trouble.piercing = form.flag("piercing", "Piercing", help="Piercing damage ignores Armor.")
    outsiders = [
        (one, _read_npc_damage(form, one, is_alone=is_alone, piercing=trouble.piercing))
        for one in targets
        if isinstance(one, Outsider)
    ]
    play = form.done()
    if heroes:
        play.say(f"The GM deals damage to {listed(hero.name for hero in heroes)}.")
        trouble.tell(play)
    branches = [trouble.steps(play.world, hero) for hero in heroes]
    return play.each(
        "Deal damage", branches + [damage_outsider_now(play, *pair, piercing=trouble.piercing) for pair in outsiders]
    )


@action("Demand a price", group="Danger", who="gm", rule="Damage and prices", icon="scale")
def demand_price(form: Form[Campaign]) -> Steps:
    """The hero chooses what to pay: damage, Gear, an Advantage or a setback. They make no other Move until they have
    paid.
    """
    heroes = form.world.active()
    hero = form.aim(
        "target", "From", heroes, why_not=lambda one: why_behind(form.world, one), none="No hero is in play."
    )
    trouble = read_trouble(form, hero, "price")
    play = form.done()
    play.say(f"{hero.name} must pay a price.")
    return trouble.apply_consequence(play, hero)
