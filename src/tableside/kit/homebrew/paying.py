"""What a move, a bonus or a trait's answer needs, costs and uses up."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.kit.homebrew.amounts import LookUp, is_met
from tableside.kit.homebrew.changes import set_counter
from tableside.kit.homebrew.effect_types import Uses
from tableside.kit.homebrew.effects import change_counter
from tableside.kit.homebrew.holders import BoundCounter, KitCharacter, Receipt, Spent
from tableside.kit.homebrew.secrecy import Secrets
from tableside.kit.homebrew.wording import cost_in_words, needs_in_words, uses_in_words
from tableside.kit.world import AnyKitWorld

Promised = Counter[Hashable]


class Terms(NamedTuple):
    """The terms on which someone can use a thing. `key` tells it from all else, and `name` is for people."""

    holder: KitCharacter
    name: str
    key: str
    needs: str
    cost: Mapping[str, int]
    uses: Uses | None

    def split(self, secrets: Secrets) -> tuple["Terms", "Terms"]:
        """Return the terms that players can check for themselves, and then those that rest on a secret."""
        hidden_needs = self.needs if secrets.are_in(self.needs) else ""
        hidden_cost = {name: amount for name, amount in self.cost.items() if secrets.has_counter(name)}
        known_cost = {name: amount for name, amount in self.cost.items() if name not in hidden_cost}
        return (
            self._replace(needs="" if hidden_needs else self.needs, cost=known_cost),
            self._replace(key=f"{self.key} hidden", needs=hidden_needs, cost=hidden_cost, uses=None),
        )

    @property
    def are_empty(self) -> bool:
        """Whether they need nothing, cost nothing and set no limit."""
        return not (self.needs or self.cost or self.uses)

    def why_not(self, world: AnyKitWorld, look_up: LookUp, promised: Promised) -> str | None:
        """Why they cannot use it now, on top of what is promised, or None. Before telling a player, `split` them."""
        holder = self.holder
        if not is_met(self.needs, look_up):
            return f"{self.name} needs {needs_in_words(self.needs)}."
        if self.uses and holder.uses_left(self.key, self.uses) <= promised[holder.id, self.key]:
            return f"{self.name} can be used {uses_in_words(self.uses)}, and has been."
        for name, amount in self.cost.items():
            bound, set_aside = world.find_counter(holder, name), promised[self._purse(world, name)]
            if bound is None or bound.value - bound.counter.least - set_aside < amount:
                return f"{self.name} costs {cost_in_words({name: amount})}, and {self._balance(bound, set_aside)}."
        return None

    def _balance(self, bound: BoundCounter | None, set_aside: int) -> str:
        """Say what a counter holds, and why not all of that can be spent."""
        if bound is None or bound.value == bound.counter.least == 0:
            return f"{self.holder.name} has none"
        balance = f"{self.holder.name} has {bound.value}"
        if set_aside:
            balance += f", with {set_aside} of that already going to something else here"
        if bound.counter.least:
            balance += f", and cannot go below {bound.counter.least}"
        return balance.replace(" -", " −")

    def _purse(self, world: AnyKitWorld, name: str) -> Hashable:
        return (None if world.find_counter(None, name) else self.holder.id), "counter", name

    def promise(self, world: AnyKitWorld, promised: Promised) -> None:
        """Set aside what it takes."""
        promised[self.holder.id, self.key] += 1
        promised.update({self._purse(world, name): amount for name, amount in self.cost.items()})

    def show(self, form: Form[Any]) -> None:
        """Put what it takes beside a form's button, once it is promised. All that comes from one counter is one sum."""
        for name in self.cost:
            if bound := form.world.find_counter(self.holder, name):
                purse = self._purse(form.world, name)
                form.cost(f"{form.promised[purse]} {bound.counter.name} of {bound.value}", purse)
        if self.uses:
            form.cost(f"{self.name}: {uses_in_words(self.uses)}")

    def pay(self, play: Play[Any], receipt: str = "") -> None:
        """Take what it costs, and use it up. Outside a fight, nothing is limited by the turn.

        If it pays for a roll, give that roll's `receipt`. The payment is then not final until the roll is made.
        """
        holder = self.holder
        if self.uses and (self.uses.per != "turn" or play.world.fight.includes(holder)):
            holder.spent.append(use := Spent(self.key, self.uses.per))
            if receipt:
                holder.receipt(receipt).uses.append(use)
                holder.receipt(receipt).names.append(self.name)
        for name, amount in self.cost.items():
            if (bound := play.world.find_counter(holder, name)) is None:
                continue
            if receipt:
                _pay_for_roll(play, holder, bound, amount, holder.receipt(receipt))
                continue
            change_counter(play, holder, bound, -amount)
            if holder.visibility == "shown" and not bound.counter.secret:
                play.action.paid.append(f"{holder.name} spends {cost_in_words({name: amount})}.")


def _pay_for_roll(play: Play[Any], holder: KitCharacter, bound: BoundCounter, amount: int, receipt: Receipt) -> None:
    """Take from a counter. Its `empty` effects wait for the roll, so that there are none to undo without one."""
    name, before = bound.counter.name, bound.value
    if bound.counter.secret:
        # The GM is told after the roll. A card that starts with a secret line loses its title, which players would see.
        bound.set(before - amount)
    else:
        set_counter(play, holder, bound, -amount)
    receipt.cost[name] = receipt.cost.get(name, 0) + before - bound.value
    if before > bound.value == bound.counter.least:
        receipt.emptied.append(name)
