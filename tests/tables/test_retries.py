"""A request for a new link, sent again because its answer was lost."""

import pytest

from tableside.store.queries import Reading
from tableside.tables import NoSeat, Tables
from tests.support.services import collect


def replace(t, token, seat, request_id="the same", tables=None):
    return (tables or t.tables).submit(t.id, token, request_id, "replace_link", {"seat": seat})


@pytest.mark.parametrize("seat", ["s1", "s2"], ids=["the GM's own", "a player's"])
def test_it_gets_the_same_answer_from_any_process_and_no_token_is_stored(t, db, seat):
    first = replace(t, t.gm.token, seat)
    stored, other = t.stored(), Tables(db, clock=t.tables._storage.clock)
    assert replace(t, t.gm.token, seat) == replace(t, t.gm.token, seat, tables=other) == first
    other.close()
    assert (t.tables.seat(t.id, first.token).seat.id, t.stored()) == (seat, stored)
    assert first.token not in repr([stored, t.opened().rows.after(0, 100, Reading())])


def test_two_that_are_sent_at_once_both_get_it(t):
    sent = [t.tables.start_command(t.id, t.gm.token, "a", "replace_link", {"seat": "s1"}) for _ in range(2)]
    assert sent[0].result() == sent[1].result()


def test_the_old_token_gains_nothing_else(t):
    old = t.gm.token
    replace(t, old, "s2", "earlier"), replace(t, old, "s1")
    for attempt in (
        lambda: replace(t, old, "s1", "another"),
        lambda: replace(t, old, "s2"),
        lambda: replace(t, old, "s2", "earlier"),
        lambda: replace(t, "not a token \ud800", "s1"),
        lambda: t.tables.submit(t.id, old, "the same", "post", {"text": "Hello"}),
        lambda: t.tables.seat(t.id, old),
    ):
        with pytest.raises(NoSeat):
            attempt()


def test_it_ends_after_ten_minutes_and_leaves_nothing_to_work_the_token_out_from(t):
    replace(t, t.gm.token, "s1")
    t.tables._storage.clock.now += 599
    assert replace(t, t.gm.token, "s1").token
    t.tables._storage.clock.now += 1
    with pytest.raises(NoSeat):
        replace(t, t.gm.token, "s1")
    collect(t.tables, 0)
    assert ("salt" in t.stored().desk, t.stored().due) == (False, None)


def test_a_link_that_was_replaced_again_is_not_given_out(t):
    first = replace(t, t.gm.token, "s2")
    replace(t, t.gm.token, "s2", "later")
    again = replace(t, t.gm.token, "s2")
    assert (again.seq, again.token) == (first.seq, None)
    replace(t, t.gm.token, "s1", "own"), t.tables.recover(t.id)
    with pytest.raises(NoSeat):
        replace(t, t.gm.token, "s1", "own")
