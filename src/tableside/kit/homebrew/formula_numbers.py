"""Working out the numbers on a sheet that are formulas, such as a modifier or a damage die."""

from collections.abc import Callable, Iterable, Mapping

from tableside.kit.homebrew.amounts import MAX_COUNTER, LookUp, evaluate, name_key


class WithFormulas:
    """A `LookUp` that works out the numbers that have `formulas`, and passes any other name to `plain`.

    `added` gives the numbers and dice that bonuses add to a number, by its name.
    """

    def __init__(
        self, formulas: Mapping[str, str], plain: LookUp, added: Callable[[str], Iterable[int | str]] = lambda name: ()
    ) -> None:
        self._formulas = {name_key(name): (name, formula) for name, formula in formulas.items()}
        self._plain, self._added = plain, added
        self._known: dict[str, int | str] = {}

    def __call__(self, name: str, is_targets: bool) -> int | str:
        """Return the number or the dice that a name stands for. A target's name always goes to `plain`.

        Each formula is worked out only once, with its bonuses. One that refers to itself counts there as 0.
        """
        if is_targets or name not in self._formulas:
            return self._plain(name, is_targets)
        if name not in self._known:
            # Two packs can make a loop that neither has alone. The number then counts as 0 within itself.
            self._known[name] = 0
            written, formula = self._formulas[name]
            more = "".join(f"{one:+}" if isinstance(one, int) else f"+{one}" for one in self._added(written) if one)
            number, dice = evaluate(formula + more.replace("+-", "-"), self, MAX_COUNTER)
            self._known[name] = dice or number
        return self._known[name]

    def numbers(self) -> dict[str, int]:
        """Return the value of each number that has a formula and is not dice, by its name."""
        values = {written: self(name, False) for name, (written, _) in self._formulas.items()}
        return {name: value for name, value in values.items() if isinstance(value, int)}
