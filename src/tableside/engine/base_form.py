"""A form is declared by the same code that reads it.

Each call describes one field and returns its value, so later fields can depend on earlier ones. One function therefore
draws the form, previews it half filled in, and checks it when it is sent.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import Any, Final, Literal, NoReturn, TypeVar

from tableside.engine import limits
from tableside.engine.errors import Missing, Refusal
from tableside.engine.faces import Face
from tableside.engine.fields import JUST_CHANGED, SEARCH, Args, Choice, Field, Mode
from tableside.engine.form_layout import FormLayout
from tableside.engine.long_lists import LONG, Excerpt, excerpt_of
from tableside.engine.sheets import Offer
from tableside.engine.text import (
    capital,
    fold,
    is_storable,
    listed,
    nearest,
    quoted,
    sentence,
    signed,
    tidy_line,
    tidy_text,
    told_apart,
    whole_number,
    yes_or_no,
)

T = TypeVar("T")
K = TypeVar("K", bound=str)

AS_SENT = object()
"""The default for `sent`. A caller who has already interpreted an argument passes the result instead."""

# The most unknown arguments that one refusal reports.
_MOST_STRAYS = 20
# What the id of a character or a thing looks like, such as "c12".
_ID = re.compile("[a-z][0-9]+(:.*)?")


class Stop(Exception):
    """Ends a form's function early, because it is only a preview or because a choice has not been made yet."""


def key_of(thing: object) -> str:
    """Return the value that is sent when a thing is chosen: its id, or else its name, or else the thing as a string."""
    return thing if isinstance(thing, str) else str(getattr(thing, "id", "") or getattr(thing, "name", thing))


def name_of(thing: object) -> str:
    """Return the default label of a thing in a list of choices."""
    return thing if isinstance(thing, str) else str(getattr(thing, "name", thing))


class BaseForm:
    """One run of a form's function on some arguments. Each field method adds a field and returns its value."""

    # These arguments are read before the form runs, and so need no field.
    _read_already: tuple[str, ...] = ()
    # Whether anything reads its `costs`. If not, the wording of a cost can be left out.
    shows_costs = True

    def __init__(self, args: Args, mode: Mode) -> None:
        self.args: Final = MappingProxyType(dict(args))
        self.mode = mode
        self.fields: list[Field] = []
        self.layout = FormLayout(self.fields)
        self.problems: list[Refusal] = []
        self.notes: list[str] = []
        # Buttons that open another form in place of this one.
        self.offers: list[Offer] = []
        self.costs: dict[Hashable, str] = {}
        self.warnings: list[str] = []
        # What sending it will do, in sentences.
        self.outcomes: list[str] = []
        # Nothing is left to decide, so a tap on the map may send the form without showing it.
        self.is_routine = False
        # Only the GM learns of the action and its words, as when it concerns a hidden character.
        self.gm_only = False
        self.title = ""
        # Results of their own in the search box, such as each move. A label gives the arguments to open the form with.
        self.shortcuts: dict[str, dict[str, str]] = {}
        self.button = ""
        # The heading of the rule that applies, where it is not the one that the action declares.
        self.rule = ""
        # The texts that the sender has typed, other than those that the form had filled in.
        self.typed: list[str] = []
        # The part of each long list of choices that the page draws, by the field's name.
        self.excerpts: dict[str, Excerpt] = {}
        self._names: set[str] = set()
        self._ignored_prefixes: tuple[str, ...] = ()

    @property
    def is_shown(self) -> bool:
        """Whether someone will read this run of the form. If not, a costly note or warning can be left out."""
        return self.mode in ("preview", "draw")

    def pick(
        self,
        name: str,
        label: str,
        things: Iterable[T],
        *,
        default: T | None = None,
        guess: bool = True,
        note: Callable[[T], str] | None = None,
        why_not: Callable[[T], str | None] | None = None,
        called: Callable[[T], str] = name_of,
        none: str = "",
        firm: bool = False,
        instead: T | None = None,
        sent: object = AS_SENT,
    ) -> T:
        """Ask for one of some things, and return it.

        If nothing was sent, the `default` or else the first allowed thing is chosen. With `guess` off, nothing is
        chosen and the form stops. `called` gives each thing's label, and `note` the text beside it. `sent` replaces the
        form's own argument.

        `why_not` gives the reason why a thing cannot be chosen. Sending such a thing is a problem, and the form stops,
        or goes on with `instead` if that is given. The page forgets a choice that an earlier field has just ruled out,
        unless `firm` is set.

        If no thing is allowed, the form is refused with the first thing's reason, or with `none` if there are no
        things.
        """
        things = list(things)
        choices = self._choices(things, called, why_not)
        field = self._add(Field(name=name, label=label, kind="pick", choices=choices, required=True))
        faults, given = len(self.problems), self._argument(name, sent)
        if given == "" and all(choice.value for choice in choices):
            given, guess = None, False
        at = self._given(field, given, firm)
        allowed = [at for at, choice in enumerate(choices) if not choice.why_not]
        if not allowed:
            self.fields.pop()
            reason = choices[0].why_not if choices else none
            self.refuse(reason or f"There is nothing to choose for “{label}”.", name)
        if len(self.problems) > faults:
            at = next((at for at in allowed if things[at] is instead), None)
        elif at is None and guess:
            at = next(
                (at for at in allowed if default is not None and choices[at].value == key_of(default)), allowed[0]
            )
        elif at is None:
            self.problems.append(Missing(_about(label, "choose one."), name))
        field.value = None if at is None else choices[at].value
        self._describe_choices(field, things, note)
        if at is None:
            raise Stop
        return things[at]

    def aim(self, name: str, label: str, things: Iterable[T], likely: Iterable[T] = (), **options: Any) -> T:
        """Like `pick`, for a choice that does harm, such as the target of an attack.

        It defaults to the first allowed thing in `likely`. If there is none, the form stops until the sender chooses.
        """
        why_not = options.get("why_not") or (lambda thing: None)
        default = next((thing for thing in likely if not why_not(thing)), None)
        return self.pick(name, label, things, default=default, guess=default is not None, firm=True, **options)

    def aims(self, name: str, label: str, things: Iterable[T], likely: Iterable[T] = (), **options: Any) -> list[T]:
        """Ask for one or more targets, and return them as a list.

        The page, and a program that sends a list, get a multiple choice, which ignores `likely` and every option except
        `why_not`. Otherwise, or if nothing can be chosen, this is `aim`, with its one result in a list.
        """
        things, given, why_not = list(things), self.args.get(name), options.get("why_not")
        is_possible = any(not (why_not and why_not(thing)) for thing in things)
        if not (is_possible and (isinstance(given, list) or self.mode == "draw")):
            return [self.aim(name, label, things, likely, **options)]
        return self.picks(
            name, label, things, least=1, why_not=why_not, sent=[given] if isinstance(given, str) else given
        )

    def maybe(
        self,
        name: str,
        label: str,
        things: Iterable[T],
        *,
        nothing: str = "None",
        default: T | None = None,
        note: Callable[[T], str] | None = None,
        why_not: Callable[[T], str | None] | None = None,
        called: Callable[[T], str] = name_of,
        firm: bool = False,
        sent: object = AS_SENT,
    ) -> T | None:
        """Like `pick`, with an extra choice labelled `nothing`, which is sent as an empty string and returns None.

        If nothing was sent, it returns the `default` if that is allowed, or else None. It does not refuse the form when
        no thing is allowed. A bad choice records a problem and stops the form.
        """
        things = list(things)
        choices = [Choice("", nothing), *self._choices(things, called, why_not)]
        field = self._add(Field(name=name, label=label, kind="pick", choices=choices))
        faults = len(self.problems)
        at = self._given(field, self._argument(name, sent), firm)
        if len(self.problems) > faults:
            self._describe_choices(field, things, note)
            raise Stop
        if at is None:
            wanted = "" if default is None else key_of(default)
            at = next((at for at, choice in enumerate(choices) if choice.value == wanted and not choice.why_not), 0)
        field.value = choices[at].value
        self._describe_choices(field, things, note)
        return things[at - 1] if at else None

    def choose(
        self, name: str, label: str, options: Mapping[K, str], default: K | None = None, guess: bool = True
    ) -> K:
        """Ask for one of some options, given as labels by key, and return the key.

        If nothing was sent, it is the `default` or else the first key. With `guess` off, the form stops instead, as it
        does for a bad choice. See `pick`.
        """
        return self.pick(name, label, options, default=default, guess=guess, called=options.__getitem__)

    def optional(
        self, name: str, label: str, options: Mapping[K, str], nothing: str, default: K | None = None
    ) -> K | None:
        """Like `choose`, with an extra option labelled `nothing`, which returns None."""
        return self.maybe(name, label, options, nothing=nothing, default=default, called=options.__getitem__)

    def picks(
        self,
        name: str,
        label: str,
        things: Iterable[T],
        *,
        least: int = 0,
        most: int | None = None,
        default: Iterable[T] = (),
        note: Callable[[T], str] | None = None,
        why_not: Callable[[T], str | None] | None = None,
        called: Callable[[T], str] = name_of,
        repeats: bool = False,
        sent: object = AS_SENT,
    ) -> list[T]:
        """Ask for between `least` and `most` of some things, and return them in the order in which they were sent.

        With `repeats`, one thing can be chosen several times, and `most` is required. A bad choice or a wrong count is
        recorded as a problem, and the valid choices are still returned. See `pick` for the other options.
        """
        things = list(things)
        choices = self._choices(things, called, why_not)
        field = self._add(Field(name=name, label=label, kind="picks", choices=choices, least=least, most=most))
        field.required, field.look = least > 0, "tally" if repeats else ""
        given = self._argument(name, sent)
        if given is None:
            keys = [choice.value for choice in choices if not choice.why_not]
            given = [key for key in map(key_of, default) if key in keys]
        if not isinstance(given, list):
            self.problem(name, f"{label}: send a list of choices.")
            given = []
        # One more item than there are choices is enough to find a fault, so the rest are not read.
        given = given[: (most or 0 if repeats else len(choices)) + 1]
        found = [at for value in given if (at := self._given(field, "" if value is None else value)) is not None]
        if len(set(found)) < len(found) and not repeats:
            self.problem(name, f"{label}: each can be chosen only once.")
            found = list(dict.fromkeys(found))
        field.value = [choices[at].value for at in found]
        self._describe_choices(field, things, note)
        if len(found) < least:
            self.problems.append(Missing(f"Tick {'' if least == most else 'at least '}{least} under “{label}”.", name))
        elif repeats and len(found) > (most or 0):
            self.problem(name, f"{label}: there can be at most {most}.", "Limits")
        elif most is not None and len(found) > most:
            self.problem(name, f"Tick {'' if least == most else 'at most '}{most} under “{label}”, not {len(found)}.")
        return [things[at] for at in found]

    def number(
        self,
        name: str,
        label: str,
        default: int = 0,
        *,
        least: int = 0,
        most: int = 99,
        suggest: Mapping[int, str] | None = None,
        help: str = "",
    ) -> int:
        """Ask for a whole number from `least` to `most`. For a bad one, record a problem and return the default.

        `suggest` gives labels for some numbers, such as "Easy" for 7, and a label can be sent in place of its number.
        """
        choices = [Choice(str(number), words) for number, words in (suggest or {}).items()]
        field = self._add(
            Field(
                name=name, label=label, kind="number", value=default, choices=choices, least=least, most=most, help=help
            )
        )
        given = self.args.get(name)
        if given is None:
            return default
        number = whole_number(given)
        if number is None and isinstance(given, str):
            number = _suggested(given, suggest or {})
        if number is not None and least <= number <= most:
            field.value = number
            return number
        field.value = given if isinstance(given, str) and is_storable(given) else default
        wanted = f"a whole number from {least} to {most}" if least < most else least
        self.problem(name, f"{label} must be {wanted}, not {quoted(given)}.")
        return default

    def spread(
        self, labels: Mapping[K, str], scores: Sequence[int], say: Callable[[int], str] = signed
    ) -> dict[K, int]:
        """Ask the sender to give each name one of some scores, as with stats. Return the scores by name.

        It adds a number field for each key of `labels`, and the fields start with `scores` in order. Unless each score
        is used once, it records a problem. `say` turns a score into its label.
        """
        options = {score: say(score) for score in sorted(scores, reverse=True)}
        given = {
            name: self.number(name, label, score, least=min(scores), most=max(scores), suggest=options)
            for (name, label), score in zip(labels.items(), scores, strict=True)
        }
        for field in self.fields[-len(given) :]:
            field.swaps, field.look = True, "" if len(options) > max(scores) - min(scores) else "list"
        if unused := Counter(scores) - Counter(given.values()):
            twice = next(name for name in reversed(given) if (Counter(given.values()) - Counter(scores))[given[name]])
            wanted, left = listed(map(say, scores)), listed(map(say, unused.elements()))
            self.problem(twice, f"Assign {wanted}, each once. Still to assign: {left}.")
        return given

    def text(
        self,
        name: str,
        label: str,
        default: str = "",
        *,
        required: bool = True,
        most: int = limits.NAME,
        kind: Literal["text", "prose", "file"] = "text",
        suggest: Iterable[str] = (),
        help: str = "",
        allow_number: bool = False,
        sent: object = AS_SENT,
    ) -> str:
        """Ask for text of at most `most` characters, and return it tidied. It is one line unless its `kind` differs.

        For text that is too long or cannot be stored, it records a problem and returns the default. Empty text is a
        problem if it is `required`. Text that differs from the default is also added to `typed`, unless it is a file.

        With `allow_number`, a program may send a whole number in place of its digits. `sent` replaces the form's own
        argument.
        """
        choices = [Choice(words, words) for words in suggest]
        field = self._add(
            Field(name=name, label=label, kind=kind, choices=choices, required=required, most=most, help=help)
        )
        given = self._argument(name, sent)
        if given is None:
            given = default
        elif allow_number and isinstance(given, int):
            given = str(given)
        elif not isinstance(given, str) or not is_storable(given):
            self.problem(name, f"{label} must be text, with no NUL or half characters.")
            return default
        field.value = given
        longest = max(most, len(default))
        # Tidying can shorten text, but not by this much unless it is mostly blank.
        words = given if len(given) > 4 * longest + 100 else tidy_line(given) if kind == "text" else tidy_text(given)
        if words == self._as_shown(default) != default:
            return default
        words = self._as_stored(words, default)
        if len(words) > longest:
            self.problem(name, f"{label} can be at most {most:,} characters long; this is {len(words):,}.")
            return default
        if required and not words:
            self.problems.append(Missing(f"Fill in “{label}”.", name))
        if words != default and kind != "file":
            self.typed += filter(None, map(tidy_line, words.splitlines()))
            self._on_edit(default)
        return words

    def sentence(self, name: str, label: str, default: str = "", *, required: bool = True, help: str = "") -> str:
        """Ask for one line of text that can be longer than a name."""
        return self.text(name, label, default, required=required, most=limits.SENTENCE, help=help)

    def prose(self, name: str, label: str, default: str = "", *, required: bool = False, help: str = "") -> str:
        """Ask for text that can have paragraphs."""
        return self.text(name, label, default, required=required, most=limits.NOTES, kind="prose", help=help)

    def names(self, name: str, label: str, default: Sequence[str] = (), *, least: int = 0, most: int = 20) -> list[str]:
        """Ask for several different short texts, one to a line, and return them as a list.

        It records a problem if one is too long or is repeated, or if their number is not from `least` to `most`.
        A program can send a list instead.
        """
        sent = self.args.get(name)
        if isinstance(sent, list) and all(isinstance(one, str) for one in sent):
            sent = "\n".join(sent)
        shown = "\n".join(default)
        typed = self.text(name, label, shown, required=least > 0, most=limits.NOTES, kind="prose", sent=sent)
        self.layout.help("Write one on each line.")
        names = [tidy_line(line) for line in typed.splitlines() if line.strip()]
        if typed and not least <= len(names) <= most:
            wanted = f"from {least} to {most}" if 0 < least < most else f"{'' if least else 'at most '}{most}"
            self.problem(name, f"{label}: write {wanted}, not {len(names)}.")
        if any(len(one) > limits.NAME for one in names):
            self.problem(name, f"{label}: each can be at most {limits.NAME} characters long.")
        if len(set(map(fold, names))) < len(names):
            self.problem(name, f"{label}: one of them is listed twice.")
        return names

    def flag(self, name: str, label: str, default: bool = False, *, help: str = "") -> bool:
        """Show a tick box, and return whether it is ticked.

        For a bad value, record a problem and return the default.
        """
        field = self._add(Field(name=name, label=label, kind="flag", value=default, help=help))
        given = self.args.get(name)
        ticked = default if given is None else yes_or_no(given)
        if ticked is None:
            self.problem(name, f"{label} must be true or false, not {quoted(given)}.")
            return default
        field.value = ticked
        return ticked

    def fixed(self) -> None:
        """Make the latest field a hidden one. The page sends its value, but does not show it."""
        self.fields[-1].kind = "fixed"

    def page_only_default(self, default: T) -> T | None:
        """Return `default` when the page draws the form. Return None in any other mode, including when it is sent."""
        return default if self.mode == "draw" else None

    def will(self, text: str) -> None:
        """Show above the button what sending the form will do, such as "Marks Forceful"."""
        self.outcomes.append(sentence(text))

    def note(self, text: str) -> None:
        """Show a line of explanation below the fields."""
        self.notes.append(text)

    def cost(self, text: str, purse: Hashable = None) -> None:
        """Show a cost beside the button. It does not take the payment.

        `purse` is any key for what is spent from, such as a counter. A cost replaces an earlier one with the same
        `purse`.
        """
        self.costs[purse or len(self.costs)] = text

    def warn(self, text: str) -> None:
        """Say, above the button, that something will be wasted or lost for good. The form can still be sent.

        A warning that the form already has is not repeated.
        """
        if text not in self.warnings:
            self.warnings.append(text)

    def ignore_args(self, *prefixes: str) -> None:
        """Accept and ignore arguments whose names start with these prefixes, although the form has no such field.

        Use it for a field that the sender may have seen, and that the form has since lost.
        """
        self._ignored_prefixes += prefixes

    def problem(self, field: str | None, message: str, rule: str | None = None) -> None:
        """Record a reason to refuse the form, and carry on so that the rest of it is still drawn."""
        self.problems.append(Refusal(message, field, rule))

    def refuse(self, message: str, field: str | None = None, rule: str | None = None) -> NoReturn:
        """Raise a `Refusal`, for a problem that leaves nothing more to fill in."""
        raise Refusal(message, field, rule)

    def finish(self) -> None:
        """End the form. This returns only if it is being sent and has no problems, and otherwise raises `Stop`.

        An argument that no field has read is a problem, unless the page is drawing the form or `ignore_args` covers it.
        """
        known = [field.name for field in self.fields]
        taken = {*known, *self._read_already}
        strays = (name for name in self.args if name not in taken and not name.startswith(self._ignored_prefixes))
        for name in islice(strays, 0 if self.mode == "draw" else _MOST_STRAYS):
            unknown = Refusal(f"There is no field {quoted(name)} here. {nearest(name, known)}", quoted(name)[1:-1])
            sound = all(isinstance(problem, Missing) for problem in self.problems)
            self.problems.insert(0 if sound else len(self.problems), unknown)
        if self.problems or self.mode != "send":
            raise Stop

    def _argument(self, name: str, sent: object) -> object:
        """Return `sent` if the caller has given it, or else the form's own argument for the field `name`."""
        return self.args.get(name) if sent is AS_SENT else sent

    def _on_edit(self, original: str) -> None:
        """Called when the sender has changed the text that a field started with. The base form does nothing."""

    def _as_shown(self, text: str) -> str:
        """Return a text as the sender sees it. The base form leaves it unchanged, and `Form` fills in private text."""
        return text

    def _as_stored(self, edited: str, original: str) -> str:
        """Return what to store for an edit of `original`. The base form returns `edited` unchanged.

        `Form` overrides this to put back the placeholders of private text.
        """
        return edited

    def _face_of(self, thing: object) -> Face | None:
        """Return the face to draw beside a choice, or None. The base form draws none."""
        return None

    def _why_not_listed(self, typed: str) -> str | None:
        """Return a helpful reason why something that was typed is not among the choices, or None.

        The base form has no reason to give, and returns None.
        """
        return None

    def _stop_if_probed(self) -> None:
        """In "probe" mode, raise `Stop` if the previous field has given something to choose."""
        # The field that is being added does not count yet, since `fixed` can still hide it.
        if self.mode == "probe" and self.fields and self.fields[-1].gives_a_choice:
            raise Stop

    def _add(self, field: Field) -> Field:
        """Add a field to the form's present section, and return it. No other field may have its name.

        In "probe" mode it may raise `Stop`.
        """
        self._stop_if_probed()
        assert field.name not in self._names, f"This form has two fields called {field.name}."
        self._names.add(field.name)
        self.layout.place(field)
        self.fields.append(field)
        return field

    def _choices(
        self, things: list[T], called: Callable[[T], str], why_not: Callable[[T], str | None] | None
    ) -> list[Choice]:
        """Return a `Choice` for each thing, with its label and the reason why it cannot be chosen.

        In "probe" mode, it raises `Stop` at the second thing that can be chosen.
        """
        self._stop_if_probed()
        choices, allowed = [], 0
        for thing in things:
            reason = why_not(thing) if why_not else None
            allowed += not reason
            if allowed > 1 and self.mode == "probe":
                raise Stop
            choices.append(Choice(key_of(thing), called(thing), "", reason))
        return choices

    def _describe_choices(self, field: Field, things: list[T], note: Callable[[T], str] | None) -> None:
        """Add notes to a field's choices if the form is shown, and faces if it is drawn. Call it once it has a value.

        The page draws only an excerpt of a long list, so the other choices get neither. Choices that would look the
        same are numbered.
        """
        if not self.is_shown:
            return
        is_drawn, positions = self.mode == "draw", set(range(len(field.choices)))
        if is_drawn and len(things) > LONG:
            sought = self.args.get(SEARCH.format(field.name))
            sought = sought[: limits.NAME] if isinstance(sought, str) and is_storable(sought) else ""
            excerpt = self.excerpts[field.name] = excerpt_of(field, sought, self._as_shown)
            positions = excerpt.positions
        # An empty choice may come before the things.
        for at, thing in enumerate(things, len(field.choices) - len(things)):
            if at in positions:
                field.choices[at].note = note(thing) if note else ""
                field.choices[at].face = self._face_of(thing) if is_drawn else None
        named = [choice for choice in field.choices if choice.label]
        labels = told_apart([choice.label for choice in named], [choice.note for choice in named])
        for choice, label in zip(named, labels, strict=True):
            choice.label = label

    def _given(self, field: Field, given: object, firm: bool = False) -> int | None:
        """Return the index of the choice that a sent value names, by its value or its label.

        Returns None if nothing was sent. If the value names no single allowed choice, this records a problem and
        returns None. The problem is left out if the page has just changed an earlier field, unless `firm` is set.
        """
        if given is None:
            return None
        typed = str(given)
        choices = list(enumerate(field.choices))
        found = [at for at, choice in choices if choice.value == typed][:1]
        if not found:
            wanted, shown = fold(typed), self._as_shown
            found = [at for at, one in choices if wanted in (fold(shown(one.label)), fold(shown(one.value)))]
        if len(found) == 1 and not field.choices[found[0]].why_not:
            return found[0]
        changed = self.args.get(JUST_CHANGED)
        if self.mode == "draw" and not firm and any(one.name == changed for one in self.fields[:-1]):
            return None
        if len(found) == 1:
            self.problem(field.name, field.choices[found[0]].why_not or "")
        elif found:
            self.problem(field.name, _about(field.label, f"more than one is called {quoted(given)}. Send its value."))
        elif why := self._why_not_listed(typed):
            self.problem(field.name, why)
        elif self.mode == "draw" or _ID.fullmatch(typed):
            gone = "your choice is no longer available. Someone may have moved, taken or removed it"
            self.problem(field.name, _about(field.label, f"{gone}. Choose again."))
        else:
            hint = nearest(typed, (choice.label for choice in field.choices))
            self.problem(field.name, _about(field.label, f"{quoted(given)} is not one of the choices. {hint}"))
        return None


def _about(label: str, message: str) -> str:
    """Put a field's label before a message about it. A label that is a question stays a sentence of its own."""
    return f"{label} {capital(message)}" if label.endswith("?") else f"{label}: {message}"


def _suggested(typed: str, suggestions: Mapping[int, str]) -> int | None:
    """Return the suggested number whose label was typed, or None. "Easy" matches the label "Easy 7"."""
    wanted = fold(typed)
    found = (one for one, label in suggestions.items() if fold(label) in (wanted, f"{wanted} {one}"))
    return next(found, None)
