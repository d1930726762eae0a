"""Open pages are sent their updates down a stream, or get them by long polling."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from tableside.tables import SeatReader, admin
from tableside.web import events, live
from tableside.web.context import AppContext
from tableside.web.routes import story
from tableside.web.settings import Settings
from tests.support.pages import OpenPage
from tests.support.servers import Caller, ThreadServer, eventually
from tests.support.table import in_memory


@pytest.fixture
def gm(client):
    return Caller.found(client, example=True)


def streams(stack, seats):
    """Open a page for each seat, and return their streams once each has sent its first update."""
    opened = [stack.enter_context(OpenPage(seat).stream()) for seat in seats]
    for updates in opened:
        next(updates)
    return opened


def test_a_stream_sends_each_change_once(gm):
    with OpenPage(gm.take("s3")).stream() as updates:
        assert next(updates)["cards"] == []
        gm.do("award", to=["Wren"])
        assert "sheet_pane" in next(updates)["regions"]
        seq = gm.do("post", text="Onward")["seq"]
        news = next(updates)
    assert [card["id"] for card in news["cards"]] == [seq]
    assert news["regions"] == {}


def test_a_poll_waits_for_the_next_change(gm, server):
    page = OpenPage(gm)
    with ThreadPoolExecutor(1) as pool:
        polling = pool.submit(page.refresh, "poll")
        eventually(lambda: gm.table in server.context.hub.channels)
        assert not polling.done()
        gm.do("post", text="Onward")
        assert "Onward" in polling.result(30)["cards"][0]["html"]


def test_a_poll_that_is_behind_is_answered_at_once(gm):
    page = OpenPage(gm)
    gm.do("post", text="Onward")
    assert "Onward" in page.refresh("poll")["cards"][0]["html"]


def test_a_quiet_table_sends_heartbeats_that_a_script_can_see(gm, monkeypatch):
    monkeypatch.setattr(events, "HEARTBEAT", 0)
    page = OpenPage(gm)
    assert page.refresh("poll") == {}
    with page.stream() as updates:
        next(updates)
        assert next(updates) == {}


def test_a_stream_ends_when_its_link_is_replaced_and_the_others_go_on(gm):
    with ExitStack() as stack:
        old, own = streams(stack, [gm.take("s3"), gm])
        seq = gm.do("replace_link", seat="s3")["seq"]
        assert list(old) == []
        assert next(own)["seq"] == seq


def test_a_stream_ends_when_its_table_is_deleted(gm):
    with OpenPage(gm).stream() as updates:
        next(updates)
        gm.do("delete_table", name=gm.view()["name"])
        assert list(updates) == []


def test_a_check_is_drawn_once_for_all_the_pages_and_builds_no_view(gm, monkeypatch):
    drawn, fragment = [], story.fragment
    with ExitStack() as stack:
        pages = streams(stack, [gm, gm.take("s2"), gm.take("s3")])
        monkeypatch.delattr(SeatReader, "overview")
        monkeypatch.setattr(story, "fragment", lambda *args: (drawn.append(args), fragment(*args))[1])
        seq = gm.do("check", character="Wren")["seq"]
        updates = [next(page) for page in pages]
    assert len(drawn) == 1
    assert [news["cards"][0]["id"] for news in updates] == [seq] * 3
    assert updates[0]["status"]["takebacks"]["undo"]["args"] == {"seq": seq}
    assert updates[1]["status"]["takebacks"]["undo"] is None


def test_a_reply_quotes_a_hidden_post_only_on_the_pages_of_those_who_can_read_it(gm):
    brannoch, wren = gm.take("s2"), gm.take("s3")
    hidden = brannoch.do("post", text="The cook did it")["seq"]
    reply = gm.do("post", text="Hush", reply_to=hidden)["seq"]
    gm.do("hide_post", seq=hidden)
    with ExitStack() as stack:
        pages = streams(stack, [brannoch, wren])
        gm.do("react", seq=reply, emoji="👍")
        author, outsider = (next(page)["cards"][0]["html"] for page in pages)
    assert "The cook" in author
    assert "The cook" not in outsider


def test_a_page_reloads_after_a_backup_is_restored_but_not_after_a_restart(tmp_path):
    with ThreadServer(tmp_path / "tables.db") as server, httpx.Client(base_url=server.url, verify=False) as client:
        gm = Caller.found(client)
        admin.back_up(tmp_path / "tables.db", tmp_path / "backup.db")
        gm.do("post", text="Erased")
        page = OpenPage(gm)
        with server.stopped():
            pass
        assert page.ask().status_code == 200
        with server.stopped():
            (tmp_path / "backup.db").replace(tmp_path / "tables.db")
        # The log is now as long as the one that the page has shown.
        gm.do("post", text="Written since")
        assert page.ask().status_code == 409


def test_slow_tables_that_take_every_turn_hold_up_no_other_tables_page(monkeypatch):
    monkeypatch.setattr(live, "LONGEST_WAIT", 0.01)
    tables, finish = in_memory(), threading.Event()
    pages = AppContext(Settings(db=""), tables).live
    *slow, other = (tables.create("2d6", "A table") for _ in range(live.UPDATES_AT_ONCE + 1))

    class SlowPage(live.LivePage):
        def update(self, reader, shared):
            finish.wait(30)
            return {}

    async def ask():
        stuck = [asyncio.create_task(pages.respond(one.id, SlowPage(one.token, 0), "now")) for one in slow]
        await asyncio.sleep(0)
        answer = await pages.respond(other.id, live.LivePage(other.token, 0), "now")
        assert json.loads(answer.content) == {"revision": tables.seat(other.id, other.token).revision}
        assert not any(task.done() for task in stuck)
        finish.set()
        await asyncio.gather(*stuck)

    asyncio.run(ask())
