"""Declaring an action, and running its form to send it or to preview it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from types import ModuleType
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack

from msgspec import Struct

from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.base_form import BaseForm, Stop
from tableside.engine.errors import Missing, NotYours, Refusal
from tableside.engine.fields import Field
from tableside.engine.log import Line
from tableside.engine.long_lists import shortened
from tableside.engine.rolls import Chance
from tableside.engine.seats import Seat
from tableside.engine.sheets import Element, Offer

F = TypeVar("F", bound=BaseForm)
R = TypeVar("R")
Who = Literal["anyone", "gm", "players"]
Place = Literal["table", "thread", "scene"]
Following = Literal["always", "never", "home"]


@dataclass(frozen=True, kw_only=True)
class ActionSpec:
    """Everything that the table and the page need to know about an action, apart from its form."""

    id: str
    name: str
    help: str
    # The heading that it is listed under. An action with no group is reached only from the thing that it concerns.
    group: str = ""
    who: Who = "anyone"
    # The heading of its rule on the rules page.
    rule: str = ""
    # The name of a Lucide icon, for its buttons and its cards.
    icon: str = ""
    # It is only bookkeeping, such as a change of settings or a correction. The story and its downloads fold its lines
    # away, its form has no box for the sender's words, and it does not count as a reply to a waiting post.
    minor: bool = False
    # It concerns the whole group, and so is never taken in a private scene.
    for_all: bool = False
    # It is routine, like moving an item or ending a turn, so it does not count as a reply to a waiting post.
    upkeep: bool = False
    # The page's search box finds it.
    searchable: bool = True
    # Everyday words that also find it there, such as "heal" for a rest.
    keywords: str = ""
    # Whether the sender's page goes to the thread where it is logged: always, never, or only to their own scene.
    page_follows: Following = "always"
    # The name of an argument that holds a whole file, which the form checks by itself.
    file_field: str = ""

    # The rest matter only for the table's own actions. A game's actions are always taken in a scene.
    # What its form is opened on: the whole table, the thread that the page shows, or a scene.
    place: Place = "table"
    # It is a post or a free roll, which any thread can hold.
    is_message: bool = False
    # It is a move in the game, and so counts as a reply to a waiting post.
    is_play: bool = False
    while_archived: bool = False
    # It can stop a link from working, so open pages must have their links checked again.
    changes_links: bool = False
    # It is logged as the table's own doing, and its request id is not stored. Sending it twice must be harmless.
    anonymous: bool = False

    def is_for(self, seat: Seat) -> bool:
        """Whether the action's `who` allows this seat. An action is for anyone, for the GM or for players."""
        return self.who == "anyone" or seat.gm == (self.who == "gm")

    def check_seat(self, seat: Seat) -> None:
        """Raise `NotYours` unless the action's `who` allows a seat. It does not tell a spectator from a player."""
        if not self.is_for(seat):
            who = "the GM" if self.who == "gm" else "a player"
            raise NotYours(f"Only {who} can do this: {self.name}.", rule=self.rule or self.name)


@dataclass(frozen=True, kw_only=True)
class Action(ActionSpec, Generic[F]):
    """Something that a seat can do. `run` declares its form and then acts. Make one with the `action` decorator."""

    run: Callable[[F], Any]


class _Options(TypedDict, total=False):
    group: str
    who: Who
    rule: str
    icon: str
    minor: bool
    for_all: bool
    upkeep: bool
    searchable: bool
    keywords: str
    page_follows: Following
    file_field: str
    place: Place
    is_message: bool
    is_play: bool
    while_archived: bool
    changes_links: bool
    anonymous: bool


def action(name: str, *, id: str = "", **options: Unpack[_Options]) -> Callable[[Callable[[F], Any]], Action[F]]:
    """Declare an action. The function's name is its id, and its docstring is the help that players read.

    The `options` are the fields of `ActionSpec`.
    """

    def declare(run: Callable[[F], Any]) -> Action[F]:
        return Action(id=id or run.__name__, name=name, help=" ".join((run.__doc__ or "").split()), run=run, **options)

    return declare


def sent_as(id: str, reserved_ids: Collection[str]) -> str:
    """Return the id under which a game's action is sent. It starts with "game." if the table has the same id."""
    return f"game.{id}" if id in reserved_ids else id


def declared_in(modules: Iterable[ModuleType]) -> Iterator[object]:
    """Yield the things that some modules define themselves, leaving out what they import."""
    for module in modules:
        for thing in vars(module).values():
            definition = thing.run if isinstance(thing, Action) else thing
            if getattr(definition, "__module__", None) == module.__name__:
                yield thing


def actions_in(modules: Iterable[ModuleType]) -> dict[str, Action[Any]]:
    """Return the actions that some modules declare, by id. Of two with the same id, the later one is kept."""
    return {thing.id: thing for thing in declared_in(modules) if isinstance(thing, Action)}


class Problem(Struct):
    """A reason why a form would be refused if it were sent as it is."""

    field: str | None
    message: str
    rule: str | None
    # Nothing is wrong yet: the field is still to be filled in.
    missing: bool


class LabelledOdds(Struct):
    """The odds of a sample roll, with a label that says what is rolled."""

    label: str
    odds: list[Chance]


class Trial(Struct):
    """A pack entry as it is tried on a sample character.

    `button` starts the trial, or rolls again. `form` is the sample's own form, and `lines` say what came of sending it.
    """

    button: Field
    who: str = ""
    form: "Preview | None" = None
    lines: list[Line] = []


class HarmRow(Struct):
    """The harm that one use of a spell or a move deals on average, what it costs, and the harm for each point."""

    name: str
    harm: float
    cost: str
    for_each_point: float | None
    is_being_written: bool = False


class HarmComparison(Struct):
    """An entry's harm beside the game's others. `unit` is what costs are paid in, and `note` what is assumed."""

    rows: list[HarmRow]
    unit: str
    note: str


class EntryPreview(Struct):
    """How a pack entry that is being written would look on a sheet, and the odds of its rolls."""

    parts: list[Element]
    odds: list[LabelledOdds]
    trial: Trial | None = None
    harm: HarmComparison | None = None


class Preview(Struct, kw_only=True):
    """A form as far as it has been filled in, with its cost, its odds and its problems."""

    title: str
    help: str
    rule: str
    button: str
    fields: list[Field]
    notes: list[str]
    cost: list[str]
    warnings: list[str]
    odds: list[Chance]
    problems: list[Problem]
    # What sending the form will do. The form of a question always says this.
    outcome: str = ""
    # The name that the sender's words are posted under, and whether only the GM reads them.
    voice: str = ""
    secret: bool = False
    rolls: bool = False
    # A good outcome of its roll is good for the party's foes.
    against_party: bool = False
    # A tap on the map may send it without showing the form.
    routine: bool = False
    # The id of the thread that it will be logged in, and its title if the sender has a choice of scenes.
    thread: str = ""
    where: str = ""
    # Only some of the players read that thread.
    private: bool = False
    # Who will read it.
    readers: Audience = EVERYONE
    # The id of the question that it answers, if it is an answer.
    question: str = ""
    # Digests of its cost and of its warnings, joined by "-". A command that sends this back as `as_previewed` is
    # refused if either has changed.
    terms: str = ""
    entry_preview: EntryPreview | None = None
    # Other forms that the sender may have been looking for.
    offers: list[Offer] = []


def send(form: F, run: Callable[[F], R], rule: str) -> R:
    """Run the function of a form in "send" mode to its end, and return its result.

    Raises the form's first problem as a `Refusal`. If the function raises a refusal itself, that one comes before any
    field that is merely missing. `rule` is the heading on the rules page to cite if neither the refusal nor the form
    names one.
    """
    try:
        return run(form)
    except Stop:
        refusal = form.problems[0]
    except Refusal as raised:
        refusal = next((problem for problem in form.problems if not isinstance(problem, Missing)), raised)
    refusal.rule = refusal.rule or form.rule or rule or None
    raise refusal


def fill(form: F, run: Callable[[F], object]) -> Refusal | None:
    """Run a form's function as far as `done`, without acting. The form must not be in "send" mode.

    If a refusal stops it earlier, that is added to the form's problems and returned. Otherwise this returns None, even
    if the form has recorded other problems.
    """
    try:
        run(form)
    except Stop:
        return None
    except Refusal as refusal:
        # Its traceback leads back to the form, and that cycle would keep the whole state until the next collection.
        form.problems.append(refusal.with_traceback(None))
        return refusal
    raise AssertionError("An action must call form.done() before it acts.")


def why_unavailable(form: F, run: Callable[[F], object]) -> str | None:
    """Return why an action cannot be taken at all, or None. The form must be new, and not in "send" mode.

    Only a refusal that is raised before any field gives a choice counts. Recorded problems do not.
    """
    refusal = fill(form, run)
    return refusal.message if refusal and not any(field.gives_a_choice for field in form.fields) else None


def describe(form: BaseForm, title: str, help: str, rule: str, odds: list[Chance]) -> Preview:
    """Build the preview of a form that `fill` has run.

    The form's own title, rule and button win over `title` and `rule`. With no label of its own, the button says "Roll"
    if there are `odds`, or else `title`. Choice fields with no options are left out, and long ones are shortened.
    """
    rule = form.rule or rule
    return Preview(
        title=form.title or title,
        help=help,
        rule=rule,
        button=form.button or ("Roll" if odds else title),
        fields=[shortened(field, form.excerpts.get(field.name)) for field in form.fields if _offers_something(field)],
        notes=form.notes,
        offers=form.offers,
        cost=list(form.costs.values()),
        warnings=form.warnings,
        terms=f"{_digest(form.costs.values())}-{_digest(form.warnings)}",
        odds=odds,
        outcome=" ".join(form.outcomes),
        secret=form.gm_only,
        routine=form.is_routine and not (form.problems or form.warnings),
        problems=[
            Problem(one.field, one.message, one.rule or rule or None, isinstance(one, Missing)) for one in form.problems
        ],
    )


def _digest(sentences: Iterable[str]) -> str:
    """Return a hash of some sentences in their order, as 12 hexadecimal digits."""
    return blake2b(repr(list(sentences)).encode(), digest_size=6).hexdigest()


def _offers_something(field: Field) -> bool:
    """Whether a field is worth showing. Every field is, except a choice with no options that is not for pictures."""
    return field.kind not in ("pick", "picks") or field.look == "image" or any(choice.value for choice in field.choices)
