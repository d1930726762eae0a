"""A command never costs more than the preview that its sender saw, whatever others have done in between."""

import re

from tableside.engine.encoding import to_plain
from tableside.engine.errors import Refusal
from tests.properties.walk import Walk, in_every_game
from tests.support.random_play import refusal_of


def as_the_page_sends(seat, action, args):
    """The form as the page draws it, and the arguments that its button would send."""
    shown = seat.reader().preview(action, args, "draw")
    values = {one.name: "" if one.value is None else one.value for one in shown.fields if not one.stored}
    question = {"question": args["question"]} if action == "answer" else {}
    edited = {one.name: one.value for one in shown.fields if one.stored and one.name in args}
    return shown, question | values | edited | {"as_previewed": shown.terms, "for_readers": to_plain(shown.readers)}


def fate_points_in(texts, pattern):
    return sum(int(number) for text in texts for number in re.findall(pattern + r"(\d+) Fate points?", text))


@in_every_game("2d6")
def test_a_form_that_was_left_open_costs_what_it_showed_or_is_shown_again(game, seed):
    walk, left_open = Walk(game, seed, never={"replace_invitation"}), []
    for seat, action, args in walk:
        left_open.append((seat, action, *as_the_page_sends(seat, action, args)))
        if len(left_open) < 3:
            continue
        seat, action, shown, args = left_open.pop(walk.random.randrange(3))
        if shown.problems or refusal_of_preview(seat, action, args):
            continue
        now, own = seat.reader().preview(action, args, "draw"), [one.name for one in seat.overview().sheets if one.mine]
        # Someone who accepted a warning has no reason to see the form again once every warning has gone.
        is_the_same = now.cost == shown.cost and now.warnings in (shown.warnings, [])
        before = walk.table.opened().seq
        if refusal := refusal_of(seat, action, args):
            assert not (is_the_same and refusal.field == "as_previewed"), f"{action} was refused with nothing changed."
            assert not (now.readers == shown.readers and refusal.field == "for_readers"), action
            continue
        walk.taken[action] += 1
        # An answer to some attacks leaves out any that have come since, and so costs less than a fresh form.
        assert is_the_same or shown.title.startswith("Defend"), action
        lines = [line.text for entry in walk.table.gm.log(before) for line in entry.lines]
        for name in own:
            assert fate_points_in(lines, f"^{re.escape(name)} spends ") <= fate_points_in(shown.cost, ""), action


def refusal_of_preview(seat, action, args):
    try:
        seat.reader().preview(action, args, "draw")
    except Refusal as refusal:
        return refusal
    return None
