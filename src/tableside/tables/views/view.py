"""One seat's view of a table."""

from datetime import datetime
from itertools import islice
from typing import Any

from msgspec import Struct, field

from tableside.engine import runner, views
from tableside.engine.actions import Preview
from tableside.engine.faces import Face
from tableside.engine.log import ANSWER
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.sheets import Offer, Panel, Sheet, offer
from tableside.engine.views import ActionListing
from tableside.engine.world import Scene
from tableside.tables.commands import dispatch
from tableside.tables.commands.rules_handlers import rules_handlers
from tableside.tables.history.rerolls import rerollable_rolls
from tableside.tables.history.undo import latest_change, why_no_undo
from tableside.tables.meta import TableMeta
from tableside.tables.notifications import subscriptions
from tableside.tables.persistence.draft import TableDraft, as_datetime
from tableside.tables.safety.types import AvoidedSubject
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread, ThreadKind
from tableside.tables.waiting.deadlines import pace_in_words
from tableside.tables.waiting.quiet_times import WEEKDAYS, clock_time, hours_of
from tableside.tables.waiting.waits import all_pending

# With Undo, that makes eight.
MAX_SUGGESTIONS = 7


class SeatView(Struct):
    """A seat, as everyone sees it."""

    id: str
    name: str
    gm: bool
    away: bool
    face: Face
    no_device: bool = False

    @classmethod
    def of(cls, seat: Seat) -> "SeatView":
        """Copy a seat's public details."""
        return cls(seat.id, seat.name, seat.gm, seat.away, seat.face, seat.no_device)


class ThreadView(Struct, kw_only=True):
    """A thread, as one of its readers sees it."""

    id: str
    title: str
    kind: ThreadKind
    private: bool
    # Nothing more of it will reach this seat: it is finished, or the seat has left it.
    closed: bool
    # The players who read it now, if it is private.
    readers: list[str]

    @classmethod
    def of(cls, table: TableDraft, seat: Seat, thread: Thread) -> "ThreadView":
        """Return what a seat may know of a thread that it can read."""
        return cls(
            id=thread.id,
            title=threads.title_for(table, thread, seat),
            kind=thread.kind,
            private=thread.readers.is_private,
            closed=not threads.is_open_to(thread, seat),
            readers=list(thread.readers.seats) if thread.readers.includes(seat) else [],
        )


class Waiting(Struct, kw_only=True):
    """A question, a turn or a reply, as everyone who may know of it sees it."""

    id: str
    title: str
    seats: list[str]
    since: datetime
    due: datetime | None
    why_moved: str = ""
    # The ids of the characters whose answer or turn it is.
    characters: list[str] = []
    is_question: bool = False
    thread: str = FIRST_THREAD
    # The entry whose post waits, if it is a reply, and whether this seat can stop the waiting.
    post: int = 0
    can_stop: bool = False


class Question(Struct, kw_only=True):
    """A question that this seat may answer. It is `mine` if it waits on this seat, or on a player whom it acts for."""

    id: str
    title: str
    action: str
    mine: bool
    has_default: bool
    form: Preview
    thread: str = FIRST_THREAD
    # The `card` of the entries that led to it, or 0 if it has none.
    card: int = 0


class QuietHoursView(Struct):
    """A seat's own time zone and quiet hours, with times such as "22:00". Each is empty if there is none."""

    zone: str = ""
    start: str = ""
    end: str = ""
    # The seat has not chosen any hours, so it has the default ones whenever the table has deadlines.
    is_default: bool = False

    @classmethod
    def of(cls, meta: TableMeta, seat: Seat) -> "QuietHoursView":
        """Return the hours that are in force for a seat. A spectator has none."""
        if not (member := meta.member(seat.id)):
            return cls()
        hours = hours_of(meta, member)
        start, end = (clock_time(hours.start), clock_time(hours.end)) if hours.minutes else ("", "")
        return cls(member.zone, start, end, is_default=member.quiet_hours is None)


class DaysOffView(Struct):
    """The table's days off, such as "sunday", and the time zone that they are in."""

    days: list[str] = []
    zone: str = ""


class Takebacks(Struct):
    """What a seat can undo and reroll. See `View` for the fields."""

    undo: Offer | None
    rerolls: list[int]
    own_rerolls: list[int]


class View(Struct, kw_only=True):
    """A table as one seat sees it now. `scene`, `panels` and `suggestions` are those of one scene, `thread`."""

    id: str
    name: str
    game: str
    seq: int
    seat: SeatView
    seats: list[SeatView]
    scene: Scene
    session: int
    pace: str
    paused: bool
    archived: bool
    sheets: list[Sheet]
    panels: list[Panel]
    suggestions: list[Offer]
    actions: list[ActionListing]
    questions: list[Question]
    waiting: list[Waiting]
    # The numbers of the rolls that this seat can have made again.
    rerolls: list[int]
    # Those of them that are made by this seat's own characters, or against them.
    own_rerolls: list[int]
    undo: Offer | None
    # These two are for the GM alone.
    invite: str | None = None
    spectator_token: str | None = None
    # Why notifications are failing. The GM sees every failure, and a player sees only their own.
    failures: list[str] = []
    threads: list[ThreadView] = []
    thread: str = FIRST_THREAD
    # The scene that this seat's commands go to if they name no thread and no character.
    home: str = FIRST_THREAD
    # The id of the picture that the GM has put on the TV view.
    on_screen: str = ""
    # Someone has asked for a pause, and the GM has not resumed yet.
    safety_pause: bool = False
    # A spectator is not shown these.
    lines_and_veils: list[AvoidedSubject] = []
    quiet_hours: QuietHoursView = field(default_factory=QuietHoursView)
    days_off: DaysOffView = field(default_factory=DaysOffView)


def waiting_for(table: TableDraft, seat: Seat) -> list[Waiting]:
    """Return the questions, turns and replies that the table is waiting on, and that this seat may know of.

    An archived table has none, and a paused table's have no due time.
    """
    context = table.context(seat)
    shown, own_posts = [], [one.seq for one in table.meta.replies if seat.gm or one.author == seat.id]
    for one in [] if table.meta.archived else context.world.memoized(all_pending, all_pending, table):
        if one.audience.includes(seat):
            wait = table.meta.waits.get(one.key)
            due = as_datetime(wait.deadline) if wait and wait.deadline and table.meta.pace.paused_at is None else None
            known = filter(None, map(table.state.world.find, one.characters))
            characters = [character.id for character in known if context.may_know(character)]
            since = as_datetime(wait.since if wait else table.now)
            shown.append(
                Waiting(
                    id=one.key,
                    title=one.title,
                    seats=one.seats,
                    since=since,
                    due=due,
                    why_moved=wait.why_moved if wait and due else "",
                    characters=characters,
                    is_question=one.is_question,
                    thread=one.thread,
                    post=one.post,
                    can_stop=one.post in own_posts,
                )
            )
    return context.reveal(shown)


def takebacks(table: TableDraft, seat: Seat) -> Takebacks:
    """Return what a seat can undo and reroll now. That is nothing for a spectator, or at an archived table."""
    if not seat.id or table.meta.archived:
        return Takebacks(None, [], [])
    rerolls, undo = rerollable_rolls(table, seat), None
    own = {one.id for one in table.context(seat).own_characters()} if rerolls else set()
    if (change := latest_change(table, seat)) and not why_no_undo(table, seat):
        undo = offer(f"Undo “{change.title}”", "undo", seq=change.seq)
    return Takebacks(undo, list(rerolls), [number for number, one in rerolls.items() if one.throw.about in own])


def scene_for(table: TableDraft, seat: Seat, thread: str | None, *, to_act: bool = False) -> str:
    """Return `thread` if it is an open scene that the seat can read, or else the seat's home scene.

    With `to_act`, the seat must also be able to act in it.
    """
    context = table.context(seat)
    if thread is not None and thread in context.readable_scenes():
        with context.world.in_scene(thread):
            if not (to_act and context.is_onlooker()):
                return thread
    return context.home_scene()


def actions_for(table: TableDraft, seat: Seat, thread: str | None) -> list[ActionListing]:
    """Return a seat's list of actions for the scene `thread` if it can act there, or else for its home scene."""
    world = table.state.world
    with world.read_only(), world.in_scene(scene_for(table, seat, thread, to_act=True)):
        return dispatch.listed_actions(table, seat)


def view(table: TableDraft, seat: Seat, thread: str | None, *, with_actions: bool, whole: bool) -> View:
    """Return a seat's view of the scene `thread`, or else of its home scene.

    The costly parts are optional. `with_actions` adds the list of actions. `whole` adds the inside of each sheet, and
    the older finished threads.
    """
    world = table.state.world
    with world.read_only(), world.in_scene(scene_for(table, seat, thread)):
        return _view(table, seat, with_actions, whole)


def _view(table: TableDraft, seat: Seat, with_actions: bool, whole: bool) -> View:
    """Build all that a seat sees of a table apart from its log, for the scene that the world is in.

    `with_actions` and `whole` are as in `view`. Only the GM's view has the invitation and spectators' token. A
    spectator, or anyone at an archived table, gets no questions, suggestions, rerolls or undo.
    """
    meta, context = table.meta, table.context(seat)
    world, seats = context.world, [SeatView.of(member) for member in meta.seated()]
    waiting = waiting_for(table, seat)
    can_play = bool(seat.id) and not meta.archived
    questions = _questions(table, seat, waiting) if can_play else []
    actions = actions_for(table, seat, world.thread_id) if with_actions else []
    back = takebacks(table, seat)
    shown = View(
        id=table.id,
        name=meta.name,
        game=table.game.id,
        seq=table.seq,
        seat=SeatView.of(seat),
        seats=seats,
        scene=context.world.scene,
        session=context.world.session,
        pace=pace_in_words(meta.pace),
        paused=meta.pace.paused_at is not None,
        archived=meta.archived,
        sheets=views.sheets(context, whole=whole),
        panels=views.panels(context),
        suggestions=_suggestions(table, context, actions) if can_play else [],
        actions=actions,
        questions=questions,
        waiting=waiting,
        rerolls=back.rerolls,
        own_rerolls=back.own_rerolls,
        undo=back.undo,
        failures=_failures(meta, seat),
        threads=[ThreadView.of(table, seat, one) for one in threads.known_to(table, seat, whole=whole)],
        thread=world.thread_id,
        home=context.home_scene(),
        on_screen=meta.on_screen,
        safety_pause=meta.pace.safety_pause is not None,
        lines_and_veils=meta.lines_and_veils if seat.id else [],
        quiet_hours=QuietHoursView.of(meta, seat),
        days_off=DaysOffView([WEEKDAYS[day] for day in meta.pace.days_off.days], meta.pace.days_off.zone),
    )
    if seat.gm:
        shown.invite, shown.spectator_token = meta.private.invite, meta.private.spectator
    return shown


def _suggestions(table: TableDraft, context: SeatContext[Any], actions: list[ActionListing]) -> list[Offer]:
    """Return the first few of the game's suggested actions that the seat can take now. An onlooker gets none.

    `actions` only saves checking those listings again. A suggestion that is not among them is checked here.
    """
    if context.is_onlooker():
        return []
    known, game = {action.id: action for action in actions}, context.game
    # The game's first suggestion keeps its place, since it is the one for whoever is up.
    usual = game.suggestions(context)
    available = (
        one
        for one in views.offers_for(context, [*usual[:1], *game.content_rules.suggestions(context), *usual[1:]])
        if not (known.get(one.action) or rules_handlers(table)[one.action].listed(table, context)).why_not
    )
    return list(islice(available, MAX_SUGGESTIONS))


def _failures(meta: TableMeta, seat: Seat) -> list[str]:
    """Return why notifications have failed: a player's own emails and pushes, or every failure for the GM."""
    found = []
    for recipient, reason in meta.private.failures.items():
        pushed_to = subscriptions.seat_in(recipient)
        channel, id = ("Push", pushed_to) if pushed_to else ("Email", recipient)
        if id and id == seat.id:
            found.append(f"{channel} to you: {reason}")
        elif seat.gm:
            found.append(f"{channel} to {meta.name_of(id)}: {reason}" if id else f"Discord: {reason}")
    return list(dict.fromkeys(found))


def _questions(table: TableDraft, seat: Seat, waiting: list[Waiting]) -> list[Question]:
    """Return the open questions in `waiting` that a seat may answer, with its own first.

    For the GM, those of players who have no device come next.
    """
    context = table.context(seat)
    awaits = {one.id: one.seats for one in waiting}
    own = table.meta.handled_by(seat)
    questions = []
    for action in context.state.open:
        ask = runner.question_of(context, action)
        if action.question in awaits and runner.may_answer(context, ask):
            question = Question(
                id=action.question,
                title=context.reveal(ask.title),
                action=context.reveal(action.title),
                mine=not own.isdisjoint(awaits[action.question]),
                has_default=ask.default is not None and runner.may_take_default(context, ask),
                form=dispatch.preview(table, seat, ANSWER, {"question": action.question}, "draw"),
                thread=action.thread,
                card=action.card,
            )
            questions.append(question)
    return sorted(questions, key=lambda question: (seat.id not in awaits[question.id], not question.mine))
