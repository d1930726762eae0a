"""Paying a price, and marking a hero's stats.

When a rule makes a hero pay a price, their player chooses what it is: damage, a Use of an item, a whole item, an
Advantage, or a setback in the story. The hero makes no other Move until it is paid.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, sentence
from tableside.games.fellowship.characters import Hero, Item
from tableside.games.fellowship.content_types import DESPAIR, Stat
from tableside.games.fellowship.state import Advantage, Campaign
from tableside.games.fellowship.upfront_costs import PaidPrice, PaidUpfront
from tableside.kit.homebrew.events import event_steps

Kind = Literal["damage", "item", "use", "advantage", "setback"]
KINDS: dict[Kind, str] = {
    "damage": "Take damage",
    "use": "Spend a Use of Gear",
    "item": "Lose an item",
    "advantage": "Lose an Advantage",
    "setback": "Suffer a setback",
}
Payment = Callable[[Play[Campaign]], None]


def mark(play: Play[Campaign], hero: Hero, stat: Stat | None, by: str | None = None) -> None:
    """Mark the hero's stat for one point of damage, or take the hero out if `stat` is None, and log it.

    The stat must be unmarked, and Armor is not offered. A mark ends the hero's chance to Feast. This also triggers the
    hero's moves that respond to harm. `by` is the id of the attacker.
    """
    if stat is None:
        take_out(play, hero)
    else:
        hero.marks.append(stat)
        hero.note_damage(play.action.outlived)
        play.say(f"{hero.name} marks {play.world.stat_names()[stat]}.")
    play.first += event_steps(hero, "harmed", by)


def take_out(play: Play[Campaign], hero: Hero) -> None:
    """Mark the hero as Taken Out, and log it. Any offer from the Overlord starts after the step, in `update_fallen`."""
    hero.status = "taken_out"
    play.say(
        f"{hero.name} is Taken Out. Tell us how it happened, what comes next, and whether the others can save you.",
        role="grave",
    )


def lose_item(hero: Hero, item: Item) -> None:
    """Take the item from the hero, without logging it.

    Gear that was found is removed for good. Their own Gear stays on the sheet as lost, because it returns when they
    Recover.
    """
    if item.found:
        hero.items.remove(item)
    item.lost = True


def warn_of_loss(form: Form[Campaign], item: Item) -> None:
    """Add a warning to the form if the item was found on the way, so that losing it is permanent."""
    if item.found:
        form.warn(f"The {bare(item.name)} will not come back when you Recover, because found Gear never does.")


def warn_of_take_out(form: Form[Campaign], hero: Hero) -> None:
    """Add a warning to the form if every stat of the hero is marked, so that damage could take them out."""
    if not hero.unmarked and hero.status == "active":
        form.warn(f"Every stat is marked, so damage could take {hero.name} out.")


def warn_of_offer(form: Form[Campaign], hero: Hero) -> None:
    """Add a warning to the form if being Taken Out now would bring the hero the Overlord's offer."""
    if form.world.would_bring_offer(hero):
        form.warn("The Overlord is here, and will make you an offer.")


def will_mark(form: Form[Campaign], hero: Hero, stat: Stat) -> None:
    """Add to the form's preview that the hero will mark the stat, and will then roll it with Despair."""
    form.will(f"{hero.name} marks {form.world.stat_names()[stat]}. Until it is healed, it rolls with {DESPAIR}")


def next_to_mark(hero: Hero) -> Stat | None:
    """Return the stat that the hero marks by default: the next in their standing order, or else their lowest.

    Returns None if every stat is marked.
    """
    ordered = [stat for stat in hero.orders.mark_order if stat not in hero.marks]
    return ordered[0] if ordered else min(hero.unmarked, key=hero.score, default=None)


def read_price(
    form: Form[Campaign],
    payer: Hero,
    *,
    damage: bool = True,
    spared: str | None = None,
    is_upfront: bool = False,
) -> Payment:
    """Ask which price the hero pays, among those that they can, and return a function that pays it.

    Nothing is paid until the caller finishes the form and calls that function. If `damage` is false, damage is not
    offered. `spared` is the id of an Advantage that the Move needs, which is not offered either. A price that
    `is_upfront` is recorded on the step that it pays for, so that it can be refunded. A setback and being Taken Out
    are never refunded.
    """
    spendable = [item for item in payer.gear if item.uses]
    # A brief distraction is not offered, because giving it up would avoid the retaliation that ends it.
    advantages = [
        one for one in form.world.advantages_of(payer) if one.source in ("earned", "busy") and one.id != spared
    ]
    possible = {
        "damage": damage and payer.status == "active",
        "item": payer.gear,
        "use": spendable,
        "advantage": advantages,
    }
    kinds = {kind: label for kind, label in KINDS.items() if possible.get(kind, True)}
    kind = form.choose("price", "The price", kinds, None if payer.unmarked else "setback")
    form.button = "Pay"
    message, change, paid = _read_price_details(form, payer, kind, spendable, advantages)

    def pay(play: Play[Campaign]) -> None:
        news = f"{payer.name} pays a price: {sentence(message)}"
        if is_upfront and paid:
            play.say(news)
            next(step for step in play.action.steps if isinstance(step, PaidUpfront)).outlay.prices.append(paid)
        else:
            play.pay(news)
        change(play)

    return pay


def _read_price_details(
    form: Form[Campaign], payer: Hero, kind: Kind, spendable: list[Item], advantages: list[Advantage]
) -> tuple[str, Payment, PaidPrice | None]:
    """Ask for the details of one kind of price, and show on the form what it will do. Nothing is paid yet.

    Returns its description for the log, a function that applies it, and a record of it if it can be given back.
    """
    match kind:
        case "damage" if not payer.unmarked:
            form.will(f"{payer.name} pays with damage")
            form.warn(f"Every stat is marked, so this takes {payer.name} out.")
            warn_of_offer(form, payer)
            return "damage", lambda play: mark(play, payer, None), None
        case "damage":
            stat = form.pick(
                "mark",
                "Stat to mark",
                payer.unmarked,
                default=next_to_mark(payer),
                called=form.world.stat_names().__getitem__,
            )
            will_mark(form, payer, stat)
            return "damage", lambda play: mark(play, payer, stat), PaidPrice(payer.id, stat=stat)
        case "item":
            item = form.pick("item", "Item to lose", payer.gear)
            form.will(f"{payer.name} loses the {bare(item.name)}{'' if item.found else ' until the heroes Recover'}")
            warn_of_loss(form, item)
            return (
                f"the loss of the {bare(item.name)}",
                lambda play: lose_item(payer, item),
                PaidPrice(payer.id, lost=item),
            )
        case "use":
            used = form.pick("item", "Item to spend a Use of", spendable, note=lambda item: f"{item.uses} left")
            form.will(f"{payer.name} spends a Use of the {bare(used.name)}, which leaves {used.uses - 1 or 'none'}")
            paid = PaidPrice(payer.id, used=used.id)
            return f"a Use of the {bare(used.name)}", lambda play: setattr(used, "uses", used.uses - 1), paid
        case "advantage":
            advantage = form.pick(
                "advantage", "Advantage to give up", advantages, note=lambda one: f"over {form.world.name_of(one.over)}"
            )
            form.will(
                f"{payer.name} gives up the Advantage “{advantage.name}” over {form.world.name_of(advantage.over)}"
            )
            paid = PaidPrice(payer.id, advantage=advantage)
            return f"the Advantage “{advantage.name}”", lambda play: play.world.advantages.remove(advantage), paid
    form.will(f"{payer.name} suffers this setback in the story, and loses nothing from the sheet")
    return (
        form.sentence("setback", "What is the setback?", help="For example: The guards hear me"),
        lambda play: None,
        None,
    )


def read_payer(form: Form[Campaign], hero: Hero, helpers: list[str]) -> Hero:
    """Ask who pays the hero's price: the hero, or a partner in play here whose id is in `helpers`.

    A player can choose only among their own heroes.
    """
    return form.actor([hero, *(one for one in form.world.active() if one.id in helpers)], label="Who pays")


class Price(Step[Campaign], tag="fellowship.price"):
    """Asks which price a hero pays. One of the partners in `helpers` may pay it instead."""

    hero: str
    reason: str
    helpers: list[str] = []
    damage: bool = True
    """Whether the price may be paid by taking damage."""
    spared: str | None = None
    """The id of an Advantage that cannot be given up, because the Move that is being paid for needs it."""
    is_upfront: bool = False
    """Whether it pays for the action's next `PaidUpfront` step, which gives it back if that step is never taken."""

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who owes the price. The helpers are not included."""
        return [self.hero]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero or a helper to pay, and stop the hero from acting until then.

        Return None if the hero is dead.
        """
        hero = world.hero(self.hero)
        if hero.status == "dead":
            return None
        others = [one.id for one in world.active() if one.id in self.helpers]
        return Ask(
            title=f"{hero.name} pays a price",
            text=self.reason,
            who=[hero.id],
            others=others,
            holds=[hero.id],
            rule="Damage and prices",
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read who pays and which price they choose, and take it from them at once."""
        payer = read_payer(form, form.world.hero(self.hero), self.helpers)
        pay = read_price(form, payer, damage=self.damage, spared=self.spared, is_upfront=self.is_upfront)
        pay(form.done())
        return []


def helpers_of(world: Campaign, hero: Hero, partners: list[str] | None = None) -> list[str]:
    """Return the ids of the heroes who may pay a price for this hero: partners with whom they have mutual Bonds.

    They must be in play in this scene. `partners` defaults to the heroes with whom the hero last worked closely.
    """
    partners = hero.partners if partners is None else partners
    return [one.id for one in world.active() if one.id in partners and one.is_mutual_with(hero)]
