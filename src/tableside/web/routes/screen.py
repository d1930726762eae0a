"""The view for a television. Whoever opens it, it holds only what a spectator would see."""

from itertools import takewhile

from litestar import Response, get
from litestar.params import FromPath
from markupsafe import Markup

from tableside.tables import ECHO, SeatReader
from tableside.web.cards import CardContext, tell
from tableside.web.cast import Figure, cast_of, map_of
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.routes.api import ThreadName
from tableside.web.routes.story import PageThread
from tableside.web.routes.table import page_context
from tableside.web.templating import fragment, html, page
from tableside.web.waits import waits_of
from tableside.web.workers import in_worker

MOST_ROWS = 10


def _that_fit(figures: list[Figure]) -> list[Figure]:
    """As many as fit, in their order. The party comes first, then whoever is up, and those who are down last."""
    ranked = sorted(figures, key=lambda one: (one.is_foe, not one.is_up, one.sheet.is_out))
    kept = {one.sheet.id for one in ranked[:MOST_ROWS]}
    return [one for one in figures if one.sheet.id in kept]


def _scene_to_show(reader: SeatReader, thread: str) -> SeatReader:
    """The thread that was asked for, or else the scene in which something last happened for all to see."""
    public = reader.as_spectator()
    if thread:
        return public.in_thread(thread)
    scenes = public.scenes()
    latest = (card.entries[-1] for card in reversed(public.page_before().cards)) if len(scenes) > 1 else ()
    return public.in_thread(
        next((one.thread for one in latest if one.thread in scenes and one.action != ECHO), scenes[0])
    )


def _stage(reader: SeatReader, thread: str) -> Markup:
    public = _scene_to_show(reader, thread)
    view, cards = public.overview(), public.page_before().cards[::-1]
    rolled = (
        (card.entries[0], attempt)
        for card in takewhile(lambda card: not card.entries[0].scene_title, cards)
        for attempt in reversed(tell(card).attempts)
        if attempt.rolls and not attempt.is_undone
    )
    posts = (one for card in cards for one in reversed(card.entries) if one.post and one.post.text and not one.post.ooc)
    groups = [group for group in cast_of(view) if not group.folded]
    figures = [figure for group in groups for figure in group.figures]
    fitting = _that_fit(figures)
    # Zones are drawn over their own map.
    pictures = list(filter(None, [view.on_screen, "" if map_of(view) else view.scene.map_image]))
    images = public.prep.images_shown(pictures)
    shown = fragment(
        "stage.html",
        "stage",
        view,
        order=next((group for group in groups if group.is_order), None),
        figures=fitting,
        left_out=len(figures) - len(fitting),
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
    """Whose turn it is, the last roll, everyone's tracks and the map."""
    reader = seat_of(request, id)
    return page("screen.html", at=page_context(request, reader.in_thread(thread)), stage=_stage(reader, thread))


@get("/t/{id:str}/screen/stage")
@in_worker
def stage(request: AppRequest, id: FromPath[str], thread: PageThread = "") -> Response[str]:
    """The inside of the screen, as it is now."""
    return html(_stage(seat_of(request, id), thread))


routes = [screen, stage]
