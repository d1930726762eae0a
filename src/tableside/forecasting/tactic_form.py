"""The form with which a tactic sends a game's real actions and answers."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from tableside.engine.base_form import AS_SENT, Stop, key_of
from tableside.engine.fields import Field
from tableside.engine.forms import Form

T = TypeVar("T")


class TacticForm(Form[Any]):
    """Runs an action's own function with lenient arguments, and builds nothing for people to read.

    A choice can be given as a tuple, whose first allowed value is taken. In a list, the values that are not allowed are
    dropped. A field that has no argument gets its default, or else the first allowed value. An argument that has no
    field is ignored. Afterwards, `fields` holds what a player would have had to send.
    """

    is_shown = shows_costs = False

    def _chosen(self, name: str, kind: Any, value: Any) -> None:
        """Add a bare field that records the value which was chosen."""
        self.fields.append(Field(name=name, label="", kind=kind, value=value))

    def _first_allowed(
        self, things: list[T], wanted: Iterable[object], why_not: Callable[[T], str | None] | None
    ) -> T | None:
        """Return the first of the things with the `wanted` values that can be chosen, or None."""
        for value in wanted:
            for thing in things:
                if key_of(thing) == value and not (why_not and why_not(thing)):
                    return thing
        return None

    def pick(
        self,
        name: str,
        label: str,
        things: Iterable[T],
        *,
        default: T | None = None,
        why_not: Callable[[T], str | None] | None = None,
        sent: object = AS_SENT,
        **shown: Any,
    ) -> T:
        """Return the first allowed thing that was sent, or if none was sent, the default or the first allowed thing.

        Raises `Refusal` if there is no such thing. Things are matched only by key, and `guess` and `instead` are
        ignored.
        """
        things, given = list(things), self._argument(name, sent)
        if given is None:
            likely = things if default is None else [default, *things]
            chosen = self._first_allowed(things, map(key_of, likely), why_not)
        else:
            chosen = self._first_allowed(things, given if isinstance(given, tuple) else [given], why_not)
        if chosen is None:
            self.refuse(f"The tactic has nothing to choose for “{label}”.", name)
        self._chosen(name, "pick", key_of(chosen))
        return chosen

    def maybe(
        self,
        name: str,
        label: str,
        things: Iterable[T],
        *,
        default: T | None = None,
        why_not: Callable[[T], str | None] | None = None,
        sent: object = AS_SENT,
        **shown: Any,
    ) -> T | None:
        """Return the first allowed thing that was sent, or if none was sent, an allowed default. Else return None."""
        given = self._argument(name, sent)
        if given is None and default is not None:
            given = key_of(default)
        wanted = given if isinstance(given, tuple) else [given]
        chosen = self._first_allowed(list(things), wanted, why_not) if given else None
        self._chosen(name, "pick", "" if chosen is None else key_of(chosen))
        return chosen

    def picks(
        self,
        name: str,
        label: str,
        things: Iterable[T],
        *,
        least: int = 0,
        most: int | None = None,
        default: Iterable[T] = (),
        why_not: Callable[[T], str | None] | None = None,
        sent: object = AS_SENT,
        **shown: Any,
    ) -> list[T]:
        """Return up to `most` allowed things from the list that was sent, or else from `default`, each only once.

        If nothing was sent, other things are added to reach `least`. Raises `Refusal` if there are still too few.
        """
        given = self._argument(name, sent)
        wanted = given if isinstance(given, list) else [key_of(one) for one in default]
        chosen: list[T] = []
        if wanted or least:
            by_key = {key_of(thing): thing for thing in things}
            for at, key in enumerate(dict.fromkeys([*wanted, *by_key]) if given is None else dict.fromkeys(wanted)):
                if len(chosen) == most or (at >= len(wanted) and len(chosen) >= least):
                    break
                if key in by_key and not (why_not and why_not(by_key[key])):
                    chosen.append(by_key[key])
        if len(chosen) < least:
            self.refuse(f"The tactic has too little to choose for “{label}”.", name)
        self._chosen(name, "picks", [key_of(one) for one in chosen])
        return chosen

    def number(self, name: str, label: str, default: int = 0, *, least: int = 0, most: int = 99, **shown: Any) -> int:
        """Return the int that was sent, moved into the range from `least` to `most`, or else the default."""
        given = self.args.get(name)
        number = max(least, min(most, given)) if isinstance(given, int) else default
        self._chosen(name, "number", number)
        return number

    def text(self, name: str, label: str, default: str = "", *, required: bool = True, **shown: Any) -> str:
        """Return the text that was sent, unchecked, or else the default, or else the label if it is `required`."""
        words = str(self.args.get(name) or default or (label if required else ""))
        self._chosen(name, "text", words)
        return words

    def finish(self) -> None:
        """Raise `Stop` unless the form is being sent and has no problems. Unknown arguments are not a problem."""
        if self.problems or self.mode != "send":
            raise Stop
