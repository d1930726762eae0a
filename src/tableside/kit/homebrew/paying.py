"""What a move, a bonus or a trait's answer needs, costs and uses up."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.kit.homebrew.amounts import LookUp, is_met
from tableside.kit.homebrew.effect_types import Uses
from tableside.kit.homebrew.effects import change_gauge
from tableside.kit.homebrew.holders import AnyHolderWorld, Holder, Spent
from tableside.kit.homebrew.wording import cost_in_words, needs_in_words, uses_in_words

Promised = Counter[Hashable]


class Terms(NamedTuple):
    """The terms on which someone can use a thing. `key` tells it from all else, and `name` is for people."""

    holder: Holder
    name: str
    key: str
    needs: str
    cost: Mapping[str, int]
    uses: Uses | None

    def why_not(self, world: AnyHolderWorld, look_up: LookUp, promised: Promised) -> str | None:
        """Why they cannot use it now, on top of what is promised, or None."""
        holder = self.holder
        if not is_met(self.needs, look_up):
            return f"{self.name} needs {needs_in_words(self.needs)}."
        if self.uses and holder.uses_left(self.key, self.uses) <= promised[holder.id, self.key]:
            return f"{self.name} can be used {uses_in_words(self.uses)}, and has been."
        for name, amount in self.cost.items():
            gauge = world.gauge(holder, name)
            left = gauge.value - gauge.counter.least - promised[self._purse(world, name)] if gauge else 0
            if left < amount:
                has = "" if gauge and gauge.counter.secret else f", and {holder.name} has {max(0, left) or 'none'}"
                return f"{self.name} costs {cost_in_words({name: amount})}{has}."
        return None

    def _purse(self, world: AnyHolderWorld, name: str) -> Hashable:
        return (None if world.gauge(None, name) else self.holder.id), "counter", name

    def promise(self, world: AnyHolderWorld, promised: Promised) -> None:
        """Set aside what it takes."""
        promised[self.holder.id, self.key] += 1
        promised.update({self._purse(world, name): amount for name, amount in self.cost.items()})

    def show(self, form: Form[Any]) -> None:
        """Put what it takes beside a form's button, once it is promised. All that comes from one counter is one sum."""
        for name in self.cost:
            if gauge := form.world.gauge(self.holder, name):
                purse = self._purse(form.world, name)
                of = "" if gauge.counter.secret else f" of {gauge.value}"
                form.cost(f"{form.promised[purse]} {gauge.counter.name}{of}", purse)
        if self.uses:
            form.cost(f"{self.name}: {uses_in_words(self.uses)}")

    def pay(self, play: Play[Any]) -> None:
        """Take what it costs, and use it up. Outside a fight, nothing is limited by the turn."""
        if self.uses and (self.uses.per != "turn" or play.world.takes_turns(self.holder)):
            self.holder.spent.append(Spent(self.key, self.uses.per))
        for name, amount in self.cost.items():
            if gauge := play.world.gauge(self.holder, name):
                change_gauge(play, self.holder, gauge, -amount)
                if self.holder.visibility == "shown" and not gauge.counter.secret:
                    play.action.paid.append(f"{self.holder.name} spends {cost_in_words({name: amount})}.")
