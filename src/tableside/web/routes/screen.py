"""The view for a television. Whoever opens it, it holds only what a spectator would see."""

from itertools import takewhile
from typing import Any

from litestar import Response, get
from litestar.params import FromPath
from markupsafe import Markup

from tableside.tables import ECHO, SeatReader
from tableside.web.card_context import CardContext
from tableside.web.cards import card_layout
from tableside.web.cast import CharacterRow, cast_of, map_of
from tableside.web.context import AppRequest
from tableside.web.cookies import async_token_of, seat_of
from tableside.web.live import LivePage, Mode
from tableside.web.routes.api import Seq, ThreadName
from tableside.web.routes.story import PageThread
from tableside.web.routes.table import page_context
from tableside.web.shared_html import SharedHtml
from tableside.web.templating import fragment, page
from tableside.web.waits import waits_of
from tableside.web.workers import in_worker

MAX_ROWS = 10


def _rows_that_fit(rows: list[CharacterRow]) -> list[CharacterRow]:
    """Return up to `MAX_ROWS` rows in their original order.

    The party is kept first, then whoever is up, and characters who are out of the fight last.
    """
    ranked = sorted(rows, key=lambda one: (one.is_foe, not one.is_up, one.sheet.is_out))
    kept = {one.sheet.id for one in ranked[:MAX_ROWS]}
    return [one for one in rows if one.sheet.id in kept]


def _scene_to_show(reader: SeatReader, thread: str) -> SeatReader:
    """Return a spectator's reader of `thread`, or else of the open scene where something public last happened.

    If nothing has happened lately, that is the oldest open scene.
    """
    public = reader.as_spectator()
    if thread:
        return public.in_thread(thread)
    scenes = public.scenes()
    latest = (card.entries[-1] for card in reversed(public.page_before().cards)) if len(scenes) > 1 else ()
    return public.in_thread(
        next((one.thread for one in latest if one.thread in scenes and one.action != ECHO), scenes[0])
    )


def _render_stage(reader: SeatReader, thread: str) -> Markup:
    """Render the contents of the TV view, as a spectator sees them, for `thread` or else the latest active scene.

    They are the characters, the turn order, the waits, the map or picture, the last roll and the last post.
    """
    public = _scene_to_show(reader, thread)
    view, cards = public.overview(), public.page_before().cards[::-1]
    rolled = (
        (card.entries[0], attempt)
        for card in takewhile(lambda card: not card.entries[0].scene_title, cards)
        for attempt in reversed(card_layout(card).attempts)
        if attempt.rolls and not attempt.is_undone
    )
    posts = (one for card in cards for one in reversed(card.entries) if one.post and one.post.text and not one.post.ooc)
    groups = [group for group in cast_of(view) if not group.folded]
    rows = [row for group in groups for row in group.rows]
    fitting = _rows_that_fit(rows)
    # Zones are drawn over their own map.
    pictures = list(filter(None, [view.on_screen, "" if map_of(view) else view.scene.map_image]))
    images = public.prep.images_shown(pictures)
    shown = fragment(
        "stage.html",
        "stage",
        view,
        order=next((group for group in groups if group.is_order), None),
        rows=fitting,
        left_out=len(rows) - len(fitting),
        waits=[wait for wait in waits_of(view, (), view.thread) if not wait.where],
        chart=map_of(view),
        picture=next((images[id] for id in pictures if id in images), None),
        rolled=next(rolled, None),
        post=next(posts, None),
        context=CardContext(public, live=False),
    )
    return Markup(shown)


@get("/t/{id:str}/screen")
@in_worker
def screen(request: AppRequest, id: FromPath[str], thread: ThreadName = "") -> Response[str]:
    """Show the TV view: whose turn it is, the last roll, everyone's tracks and the map."""
    reader = seat_of(request, id)
    return page("screen.html", at=page_context(request, reader.in_thread(thread)), stage=_render_stage(reader, thread))


class ScreenPage(LivePage):
    """An open TV view of `thread`, or of the latest active scene if that is empty."""

    def __init__(self, token: str, revision: int, thread: str) -> None:
        super().__init__(token, revision)
        self._thread, self._sent = thread, ""

    def update(self, reader: SeatReader, shared: SharedHtml) -> dict[str, Any]:
        """Return the view's contents as `stage`, unless they have not changed.

        Sending the same contents again would tell the room that something has happened in secret.
        """
        if reader.revision == self.revision or (stage := str(_render_stage(reader, self._thread))) == self._sent:
            return {}
        self._sent = stage
        return {"stage": stage}


@get("/t/{id:str}/screen/live/{mode:str}")
async def live_screen(
    request: AppRequest, id: FromPath[str], mode: FromPath[Mode], thread: PageThread = "", revision: Seq = 0
) -> Response[Any]:
    """Send an open TV view its contents whenever the table has changed since `revision`."""
    return await request.context.live.respond(id, ScreenPage(await async_token_of(request), revision, thread), mode)


routes = [screen, live_screen]
