"""Settling the questions that are still open as a scene starts, with their default answers or by cancelling them."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from tableside.engine import limits, runner, views
from tableside.engine.actions import Preview
from tableside.engine.base_form import AS_SENT, BaseForm
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Open
from tableside.engine.text import listed_briefly, sentence


def read_settled(form: BaseForm, context: SeatContext[Any], among: Iterable[Open]) -> list[Open]:
    """Ask which of some open actions to settle, show what would become of each, and return those that are chosen.

    Only those that belong to a scene are offered. The page ticks those that have already outlived one. A program gets
    none unless it lists some or sends true.
    """
    actions = {one.question: one for one in among if one.belongs_to_a_scene}
    given = form.args.get("settle")
    chosen = form.picks(
        "settle",
        "Questions to settle now",
        actions,
        default=form.page_only_default([id for id, one in actions.items() if "scene" in one.outlived]) or (),
        called=lambda id: _title(context, actions[id]),
        note=lambda id: _outcome(context, actions[id]),
        sent=list(actions if given else ()) if isinstance(given, bool) else AS_SENT,
    )
    if chosen:
        form.layout.help("A question that follows from one of these also gets its default answer, if it has one.")
        form.will(f"Settled first: {listed_briefly([f'“{_title(context, actions[id])}”' for id in chosen])}")
    return [actions[id] for id in chosen]


def _title(context: SeatContext[Any], action: Open) -> str:
    """Return the title of the question that an open action waits on."""
    return runner.question_of(context, action).title


def _default_answer(context: SeatContext[Any], action: Open) -> Preview | None:
    """Return a preview of an open action's default answer, or None if it has none that would be accepted."""
    world, ask = context.world, runner.question_of(context, action)
    if ask.default is None:
        return None
    with world.read_only(), world.in_scene(action.thread):
        shown = views.preview_answer(runner.as_table(context), action, ask, ask.default, "preview")
    return None if shown.problems else shown


def _outcome(context: SeatContext[Any], action: Open) -> str:
    """Say what settling an open action would do."""
    if shown := _default_answer(context, action):
        return " ".join([f"Default answer: {sentence(shown.outcome)}", *shown.warnings])
    return " ".join(["It has no default answer, so it is cancelled.", *(f"Not refunded: {one}" for one in action.paid)])


def settle_questions(play: Play[Any], chosen: Sequence[Open]) -> None:
    """Give some open actions their default answers, and cancel those that have none that would be accepted.

    A question that follows gets its default answer too. One that has none stays open, because the GM has not agreed to
    cancel it, and it may be a matter of life and death. If anything was chosen, no roll that this command has made so
    far can be rerolled.
    """
    if not chosen:
        return
    context, sent, here = play.context, play.action, play.world.thread_id
    agreed, scenes = [one.question for one in chosen], {one.thread for one in chosen}
    spared = [one for one in context.state.open if one.question not in agreed]

    def is_next(action: Open) -> bool:
        is_ours = action.thread in scenes and action not in spared and action.belongs_to_a_scene
        return is_ours and (action.question in agreed or _default_answer(context, action) is not None)

    for _ in range(limits.STEPS):
        if not (action := next(filter(is_next, context.state.open), None)):
            break
        _settle(play, action)
    # The story has moved on, so nobody can pay to make these rolls again.
    for throw in play.dice_roller.throws:
        throw.payers = []
    play.action, play.answered = sent, ""
    play.world.switch_scene(here)
    play.private_writing.begin()


def _settle(play: Play[Any], action: Open) -> None:
    """Give one open action its default answer, or else cancel it, and run whatever follows."""
    play.action = action
    play.world.switch_scene(action.thread)
    if _default_answer(play.context, action) is None:
        runner.cancel(play, action)
        runner.settle(play)
        return
    ask = runner.question_of(play.context, action)
    play.say(f"The default answer is used: {sentence(ask.title)}")
    # A late answer's label would make the whole card, with the new scene on it, look like part of the old one.
    back_in, action.back_in = action.back_in, ""
    runner.take_default(play, action, ask)
    action.back_in = back_in


def tell_secrets_last(play: Play[Any]) -> None:
    """Move the private lines with which a command begins, in each scene, to its end.

    Players are not told the name of an action whose first line they cannot read, and that would betray the secret.
    """
    for lines in play.told.values():
        count = len(list(takewhile(lambda line: line.to.is_private, lines)))
        lines[:] = [*lines[count:], *lines[:count]]
