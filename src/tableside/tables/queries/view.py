"""One seat's view of a table."""

from datetime import datetime
from itertools import islice
from typing import Any

from msgspec import Struct

from tableside.engine import runner, views
from tableside.engine.actions import Preview
from tableside.engine.faces import Face
from tableside.engine.play import Sitting
from tableside.engine.sheets import Offer, Panel, Sheet, offer
from tableside.engine.views import Listed
from tableside.engine.world import Scene, Seat
from tableside.tables import dispatch
from tableside.tables.actions.rerolls import rerollable
from tableside.tables.actions.undo import latest_change, why_no_undo
from tableside.tables.deadlines import pace_in_words
from tableside.tables.desk import Desk
from tableside.tables.transaction import Table, moment
from tableside.tables.waits import awaited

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


class Waiting(Struct, kw_only=True):
    """A question or a turn, as everyone sees it."""

    id: str
    title: str
    seats: list[str]
    since: datetime
    due: datetime | None
    # The ids of the characters whose answer or turn it is.
    characters: list[str] = []
    is_question: bool = False


class Question(Struct, kw_only=True):
    """A question that this seat may answer. It is `mine` if it waits on this seat, or on one that it handles."""

    id: str
    title: str
    action: str
    mine: bool
    has_default: bool
    form: Preview


class View(Struct, kw_only=True):
    """A table as one seat sees it now."""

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
    undo: Offer | None
    # These two are for the GM alone.
    invite: str | None = None
    spectator_token: str | None = None
    # Why notices are not getting through: all of them for the GM, and a player's own email for that player.
    failures: list[str] = []


def waiting_for(table: Table, seat: Seat) -> list[Waiting]:
    """The questions and turns that a seat may know the table is waiting on."""
    shown = []
    for one in [] if table.desk.archived else awaited(table):
        if seat.gm or not one.secret:
            wait = table.desk.waits.get(one.key)
            due = moment(wait.deadline) if wait and wait.deadline and table.desk.pace.paused_at is None else None
            known = filter(None, map(table.state.world.find, one.characters))
            characters = [character.id for character in known if seat.gm or not character.is_hidden]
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
                )
            )
    return shown


def view(table: Table, seat: Seat, can_email: bool, *, with_actions: bool, whole_sheets: bool) -> View:
    """A seat's view. The list of all actions, and the inside of each sheet, are most of its cost, and optional."""
    with table.state.world.unchanging():
        return _view(table, seat, can_email, with_actions, whole_sheets)


def _view(table: Table, seat: Seat, can_email: bool, with_actions: bool, whole_sheets: bool) -> View:
    desk, sitting = table.desk, table.sitting(seat)
    seats = [SeatView.of(member) for member in desk.seated()]
    waiting = waiting_for(table, seat)
    can_play = bool(seat.id) and not desk.archived
    questions = _questions(table, seat, waiting) if can_play else []
    actions = dispatch.listed_actions(table, seat, can_email, bool(questions)) if with_actions else []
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
        sheets=views.sheets(sitting, whole=whole_sheets),
        panels=views.panels(sitting),
        suggestions=_suggestions(sitting, actions) if can_play else [],
        actions=actions,
        questions=questions,
        waiting=waiting,
        rerolls=list(rerollable(table, seat)) if can_play else [],
        undo=undo,
        failures=_failures(desk, seat),
    )
    if seat.gm:
        shown.invite, shown.spectator_token = desk.private.invite, desk.private.spectator
    return shown


def _suggestions(sitting: Sitting[Any], actions: list[Listed]) -> list[Offer]:
    """The first few of the game's suggestions that can be taken now."""
    known, game = {action.id: action for action in actions}, sitting.game
    available = (
        one
        for one in views.offers_for(sitting, game.suggestions(sitting))
        if not (known.get(one.action) or views.listed_action(sitting, game.actions[one.action])).why_not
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
                title=ask.title,
                action=action.title,
                mine=not own.isdisjoint(awaits[action.question]),
                has_default=ask.default is not None and runner.may_take_default(sitting, ask),
                form=dispatch.preview(table, seat, "answer", {"question": action.question}, "draw"),
            )
            questions.append(question)
    return sorted(questions, key=lambda question: not question.mine)
