"""One seat's view of a table."""

from datetime import datetime
from itertools import islice
from typing import Any

from msgspec import Struct

from tableside.engine import runner, views
from tableside.engine.actions import Preview
from tableside.engine.faces import Face
from tableside.engine.log import ANSWER
from tableside.engine.play import Sitting
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.sheets import Offer, Panel, Sheet, offer
from tableside.engine.views import Listed
from tableside.engine.world import Scene, Seat
from tableside.tables.commands import dispatch
from tableside.tables.commands.rules_handlers import rules_handlers
from tableside.tables.history.rerolls import rerollable
from tableside.tables.history.undo import latest_change, why_no_undo
from tableside.tables.meta import Desk
from tableside.tables.persistence.draft import Table, moment
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread, ThreadKind
from tableside.tables.waiting.deadlines import pace_in_words
from tableside.tables.waiting.waits import awaited

# With Undo, that makes eight.
MOST_SUGGESTIONS = 7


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
        """What everyone may know of a seat."""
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
    def of(cls, table: Table, seat: Seat, thread: Thread) -> "ThreadView":
        """What a seat may know of a thread that it can read."""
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
    # The ids of the characters whose answer or turn it is.
    characters: list[str] = []
    is_question: bool = False
    thread: str = FIRST_THREAD
    # The entry whose post waits, if it is a reply, and whether this seat can stop the waiting.
    post: int = 0
    can_stop: bool = False


class Question(Struct, kw_only=True):
    """A question that this seat may answer. It is `mine` if it waits on this seat, or on one that it handles."""

    id: str
    title: str
    action: str
    mine: bool
    has_default: bool
    form: Preview
    thread: str = FIRST_THREAD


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
    actions: list[Listed]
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
    # Why notices are not getting through: all of them for the GM, and a player's own email for that player.
    failures: list[str] = []
    threads: list[ThreadView] = []
    thread: str = FIRST_THREAD
    # The scene that this seat's commands go to if they name no thread and no character.
    home: str = FIRST_THREAD
    # The id of the picture that the GM has put on the shared screen.
    on_screen: str = ""


def waiting_for(table: Table, seat: Seat) -> list[Waiting]:
    """The questions, turns and replies that a seat may know the table is waiting on."""
    sitting = table.sitting(seat)
    shown, own_posts = [], [one.seq for one in table.desk.replies if seat.gm or one.author == seat.id]
    for one in [] if table.desk.archived else awaited(table):
        if one.audience.includes(seat):
            wait = table.desk.waits.get(one.key)
            due = moment(wait.deadline) if wait and wait.deadline and table.desk.pace.paused_at is None else None
            known = filter(None, map(table.state.world.find, one.characters))
            characters = [character.id for character in known if sitting.may_know(character)]
            since = moment(wait.since if wait else table.now)
            shown.append(
                Waiting(
                    id=one.key,
                    title=one.title,
                    seats=one.seats,
                    since=since,
                    due=due,
                    characters=characters,
                    is_question=one.is_question,
                    thread=one.thread,
                    post=one.post,
                    can_stop=one.post in own_posts,
                )
            )
    return sitting.reveal(shown)


def scene_for(table: Table, seat: Seat, thread: str | None, *, to_act: bool = False) -> str:
    """The scene to go with a thread: itself, if it is one that the seat reads (and can act in), or else its own."""
    sitting = table.sitting(seat)
    if thread is not None and thread in sitting.readable_scenes():
        with sitting.world.in_scene(thread):
            if not (to_act and sitting.is_onlooker()):
                return thread
    return sitting.home_scene()


def view(table: Table, seat: Seat, thread: str | None, *, with_actions: bool, whole: bool) -> View:
    """A seat's view, from a thread or from its own scene.

    Most of its cost is optional: the list of all actions, and unless it is `whole`, the inside of each sheet and the
    threads that were finished long ago.
    """
    world = table.state.world
    with world.unchanging(), world.in_scene(scene_for(table, seat, thread)):
        return _view(table, seat, with_actions, whole)


def _view(table: Table, seat: Seat, with_actions: bool, whole: bool) -> View:
    desk, sitting = table.desk, table.sitting(seat)
    world, seats = sitting.world, [SeatView.of(member) for member in desk.seated()]
    waiting = waiting_for(table, seat)
    can_play = bool(seat.id) and not desk.archived
    questions = _questions(table, seat, waiting) if can_play else []
    with world.in_scene(scene_for(table, seat, world.thread_id, to_act=True)):
        actions = dispatch.listed_actions(table, seat) if with_actions else []
    rerolls = rerollable(table, seat) if can_play else {}
    own = {one.id for one in sitting.own_characters()} if rerolls else set()
    undo = None
    if can_play and (change := latest_change(table, seat)) and not why_no_undo(table, seat):
        undo = offer(f"Undo “{change.title}”", "undo", seq=change.seq)
    shown = View(
        id=table.id,
        name=desk.name,
        game=table.game.id,
        seq=table.seq,
        seat=SeatView.of(seat),
        seats=seats,
        scene=sitting.world.scene,
        session=sitting.world.session,
        pace=pace_in_words(desk.pace),
        paused=desk.pace.paused_at is not None,
        archived=desk.archived,
        sheets=views.sheets(sitting, whole=whole),
        panels=views.panels(sitting),
        suggestions=_suggestions(table, sitting, actions) if can_play else [],
        actions=actions,
        questions=questions,
        waiting=waiting,
        rerolls=list(rerolls),
        own_rerolls=[number for number, one in rerolls.items() if one.throw.about in own],
        undo=undo,
        failures=_failures(desk, seat),
        threads=[ThreadView.of(table, seat, one) for one in threads.known_to(table, seat, whole=whole)],
        thread=world.thread_id,
        home=sitting.home_scene(),
        on_screen=desk.on_screen,
    )
    if seat.gm:
        shown.invite, shown.spectator_token = desk.private.invite, desk.private.spectator
    return shown


def _suggestions(table: Table, sitting: Sitting[Any], actions: list[Listed]) -> list[Offer]:
    """The first few of the game's suggestions that can be taken now."""
    if sitting.is_onlooker():
        return []
    known, game = {action.id: action for action in actions}, sitting.game
    available = (
        one
        for one in views.offers_for(sitting, game.suggestions(sitting))
        if not (known.get(one.action) or rules_handlers(table)[one.action].listed(table, sitting)).why_not
    )
    return list(islice(available, MOST_SUGGESTIONS))


def _failures(desk: Desk, seat: Seat) -> list[str]:
    found = []
    for id, reason in desk.private.failures.items():
        if id and id == seat.id:
            found.append(f"Email to you: {reason}")
        elif seat.gm:
            found.append(f"Email to {desk.name_of(id)}: {reason}" if id else f"Discord: {reason}")
    return found


def _questions(table: Table, seat: Seat, waiting: list[Waiting]) -> list[Question]:
    sitting = table.sitting(seat)
    awaits = {one.id: one.seats for one in waiting}
    own = table.desk.handled_by(seat)
    questions = []
    for action in sitting.state.open:
        ask = runner.question_of(sitting, action)
        if action.question in awaits and runner.may_answer(sitting, ask):
            question = Question(
                id=action.question,
                title=sitting.reveal(ask.title),
                action=sitting.reveal(action.title),
                mine=not own.isdisjoint(awaits[action.question]),
                has_default=ask.default is not None and runner.may_take_default(sitting, ask),
                form=dispatch.preview(table, seat, ANSWER, {"question": action.question}, "draw"),
                thread=action.thread,
            )
            questions.append(question)
    return sorted(questions, key=lambda question: not question.mine)
