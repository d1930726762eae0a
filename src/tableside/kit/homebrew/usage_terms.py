"""Checking and paying what it takes to use a move, a bonus or a trait: its condition, its cost and its limited uses."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.kit.homebrew.amounts import LookUp
from tableside.kit.homebrew.changes import add_to_counter, has_moved_on
from tableside.kit.homebrew.characters import KitCharacter, Receipt, Spent
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.counters import BoundCounter
from tableside.kit.homebrew.effect_types import Uses
from tableside.kit.homebrew.effects import change_counter
from tableside.kit.homebrew.formula_wording import needs_in_words, points_in_words
from tableside.kit.homebrew.secrecy import Secrets
from tableside.kit.homebrew.wording import cost_in_words, uses_in_words
from tableside.kit.world import AnyKitWorld

Promised = defaultdict[Hashable, int]


class UsageTerms(NamedTuple):
    """The condition, cost and limit on uses that one character must meet to use a move, a bonus or a trait.

    `key` identifies the thing when its uses are counted, and `name` is shown to people.
    """

    character: KitCharacter
    name: str
    key: str
    needs: str
    cost: Mapping[str, int]
    uses: Uses | None

    def split(self, secrets: Secrets) -> tuple["UsageTerms", "UsageTerms"]:
        """Split the terms in two: those that players can check for themselves, and those that depend on a secret."""
        character, name, key, needs, cost, uses = self
        if not (needs or cost):
            return self, UsageTerms(character, name, f"{key} hidden", "", cost, None)
        hidden_needs = needs if needs and secrets.are_in(needs) else ""
        hidden_cost = {counter: amount for counter, amount in cost.items() if secrets.has_counter(counter)}
        known_cost = {counter: amount for counter, amount in cost.items() if counter not in hidden_cost}
        return (
            UsageTerms(character, name, key, "" if hidden_needs else needs, known_cost, uses),
            UsageTerms(character, name, f"{key} hidden", hidden_needs, hidden_cost, uses=None),
        )

    @property
    def are_empty(self) -> bool:
        """Whether there is no condition, no cost and no limit."""
        return not (self.needs or self.cost or self.uses)

    def why_not(self, world: AnyKitWorld, look_up: LookUp, promised: Promised) -> str | None:
        """Return the reason why the character cannot meet the terms now, or None.

        `promised` holds what other parts of the same form have reserved. The reason may reveal a secret, so `split` the
        terms before showing it to a player.
        """
        character = self.character
        if not is_met(self.needs, look_up):
            return f"{self.name} works only if {needs_in_words(self.needs)}."
        if self.uses and character.uses_left(self.key, self.uses) <= promised[character.id, self.key]:
            return f"{self.name} has no uses left. It can be used {uses_in_words(self.uses)}."
        for name, amount in self.cost.items():
            bound = world.find_counter(character, name)
            set_aside = promised[self._reservation_key(world, name)] if promised else 0
            if bound is None or bound.value - bound.counter.least - set_aside < amount:
                return f"{self.name} costs {cost_in_words({name: amount})}, but {self._balance(bound, set_aside)}."
        return None

    def _balance(self, bound: BoundCounter | None, set_aside: int) -> str:
        """Return a phrase that says how much is in a counter, and why not all of it can be spent."""
        owner = (bound and bound.owner) or self.character
        if bound is None or bound.value == bound.counter.least == 0:
            return f"{owner.name} has none"
        balance = f"{owner.name} has {bound.value}"
        if set_aside:
            balance += f", and is already spending {set_aside} on this action"
        if bound.counter.least:
            balance += f", and cannot go below {bound.counter.least}"
        return balance.replace(" -", " −")

    def _reservation_key(self, world: AnyKitWorld, name: str) -> Hashable:
        """Return the key under which points are reserved from a counter.

        A clock or a shared sheet's counter has one key for all characters.
        """
        bound = world.find_counter(self.character, name)
        return (
            (None if world.is_common_counter(self.character, name) else self.character.id),
            "counter",
            bound.reference if bound else name,
        )

    def promise(self, world: AnyKitWorld, promised: Promised) -> None:
        """Reserve the cost and one use in `promised`, so that the rest of the form cannot spend them again."""
        promised[self.character.id, self.key] += 1
        for name, amount in self.cost.items():
            promised[self._reservation_key(world, name)] += amount

    def show(self, form: Form[Any]) -> None:
        """Show the cost beside the form's button, as one total for each counter, and any limit on uses.

        Call `promise` first. Secret counters would be shown too, so `split` the terms.
        """
        for name in self.cost if form.shows_costs else ():
            if bound := form.world.find_counter(self.character, name):
                key = self._reservation_key(form.world, name)
                form.cost(f"{points_in_words(form.promised[key], bound.title)} of {bound.value}", key)
        if self.uses and form.shows_costs:
            form.cost(f"{self.name}: {uses_in_words(self.uses)}")

    def pay(self, play: Play[Any], receipt: str = "") -> None:
        """Deduct the cost and record one use, without checking the terms.

        No use is recorded for a per-turn limit outside a fight, or if the action began in a period that has now ended.

        When paying for a roll, pass the roll's `receipt`. The payment is then refunded if the roll is never made, and a
        counter's `empty` effects wait for the roll. Without one, those effects are queued now.
        """
        character = self.character
        is_counted = self.uses and (self.uses.per != "turn" or play.world.fight.includes(character))
        if self.uses and is_counted and not has_moved_on(play, character, self.uses.per):
            character.spent.append(use := Spent(self.key, self.uses.per))
            if receipt:
                character.receipt(receipt).uses.append(use)
                character.receipt(receipt).names.append(self.name)
        for name, amount in self.cost.items():
            if (bound := play.world.find_counter(character, name)) is None:
                continue
            if receipt:
                _pay_for_roll(play, character, bound, amount, character.receipt(receipt))
                continue
            change_counter(play, character, bound, -amount)
            if character.visibility == "shown" and not bound.counter.secret:
                play.action.paid.append(f"{character.name} spends {cost_in_words({name: amount})}.")


def _pay_for_roll(play: Play[Any], character: KitCharacter, bound: BoundCounter, amount: int, receipt: Receipt) -> None:
    """Deduct from a counter, record that on the receipt, and log it unless the counter is secret.

    Any `empty` effects wait until the roll is made.
    """
    name, before = bound.reference, bound.value
    if bound.counter.secret:
        # The GM is told after the roll. A card that starts with a secret line loses its title, which players would see.
        bound.set(before - amount)
    else:
        add_to_counter(play, character, bound, -amount)
    receipt.cost[name] = receipt.cost.get(name, 0) + before - bound.value
    if before > bound.value == bound.counter.least:
        receipt.emptied.append(name)
