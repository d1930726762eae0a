"""Deciding whether an amount, a condition or a cost depends on a number that players may not know."""

import re
from functools import cached_property

from tableside.dice.scanner import TIDY
from tableside.engine.keys import AT_NAME, NAMED_IN_AMOUNTS
from tableside.engine.library import Library
from tableside.engine.repeats import same_for_equal
from tableside.engine.rolls import Hiding
from tableside.kit.homebrew.amounts import DICELESS_BRACKETS, SECRET, name_key
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.secret_wording import for_the_gm
from tableside.kit.world import AnyKitWorld

_SUCCESS_THRESHOLD = re.compile(f"cs[<>=≤≥]*{SECRET}")
_INSIDE_DICE = re.compile(f"{SECRET}d|[a-z!<>=≤≥]{SECRET}")


def _secret_counter_keys(library: Library) -> set[str]:
    """Return the names of the library's secret counters, normalized with `name_key`."""
    return {name_key(counter.name) for counter in library.all(OwnCounter) if counter.secret}


@same_for_equal()
def _secret_on(character: KitCharacter) -> list[str]:
    """Return the normalized names of the secret counters on a sheet."""
    return [name_key(counter.name) for counter in character.written_counters() if counter.secret]


class Secrets:
    """Tells which numbers in one character's rules are secret: secret counters, and a target's hidden numbers.

    The answers depend only on what is marked as secret, and never on its value, so they are safe to show to players.
    """

    def __init__(self, world: AnyKitWorld, character: KitCharacter, target: KitCharacter | None = None) -> None:
        self._world, self._character, self._target = world, character, target

    @cached_property
    def _counters(self) -> set[str]:
        """The normalized names of the secret counters and clocks in the library, in play, and on both sheets."""
        # A sheet keeps its copy of a counter after the counter's pack is removed.
        world, target = self._world, self._target
        clocks = [name_key(bound.counter.name) for bound in world.bound_clocks() if bound.counter.secret]
        on_sheets = [*_secret_on(self._character), *(_secret_on(target) if target else ())]
        return world.library.once(_secret_counter_keys).union(clocks, on_sheets)

    def has_counter(self, name: str) -> bool:
        """Whether the counter with this name is secret."""
        return name_key(name) in self._counters

    def are_in(self, amount: int | str) -> bool:
        """Whether an amount or a condition refers to a secret counter, or to a target whose numbers are hidden."""
        return isinstance(amount, str) and any(map(self._is_secret, AT_NAME.finditer(amount)))

    def _is_secret(self, found: re.Match[str]) -> bool:
        """Whether a matched `@name` is a secret counter, or a number of a target whose numbers are hidden."""
        is_of_hidden_target = bool(found[1]) and self._target is not None and self._target.visibility != "shown"
        return is_of_hidden_target or self.has_counter(found[2])

    def hiding(self, amount: int | str) -> Hiding:
        """Return how much of a roll must be hidden if this amount goes into it.

        That is "dice" if a secret decides which dice are thrown, "sum" if it only changes the total, and otherwise "".
        The character's own numbers count as secret here if the GM keeps them hidden.
        """
        if isinstance(amount, int) or "@" not in amount:
            return ""
        if self._character.visibility == "shown" and not self.are_in(amount):
            return ""

        def marked(found: re.Match[str]) -> str:
            is_own_and_hidden = not found[1] and self._character.visibility != "shown"
            if not (is_own_and_hidden or self._is_secret(found)):
                return "1"
            is_dice = getattr(self._world.library.lookup(NAMED_IN_AMOUNTS, found[2]), "is_rolled", False)
            return f"{SECRET}d6" if is_dice else SECRET

        shape, count = AT_NAME.sub(marked, amount).translate(TIDY).lower(), 1
        while count:
            shape, count = DICELESS_BRACKETS.subn(lambda found: SECRET if SECRET in found[0] else "1", shape)
        if _INSIDE_DICE.search(_SUCCESS_THRESHOLD.sub("", shape)):
            return "dice"
        return "sum" if SECRET in shape else ""


def library_for_wording(library: Library, character: KitCharacter, *, is_gm: bool) -> Library:
    """Return the library to use for describing a character's rules. Only the GM's version names secret counters."""
    if is_gm:
        return library.once(for_the_gm)
    secret = (bound.counter for bound in character.bound_counters() if bound.counter.secret)
    # Descriptions check the library for secrets, so add any secret counter that is now only on the sheet.
    lost = [counter for counter in secret if not library.find(OwnCounter, counter.name)]
    return Library([*library.written, *lost]) if lost else library
