"""The parts of the table's page that are redrawn as play goes on.

A region is one macro and its arguments. A page holds a digest of each region's arguments, so that it is sent only the
regions whose arguments have changed, and only those are rendered. All else is the page's frame, which only a reload
can change.
"""

import hashlib
import threading
from collections.abc import Collection, Hashable
from datetime import datetime
from typing import NamedTuple

from cachetools import LRUCache
from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from tableside.engine.encoding import to_json
from tableside.engine.errors import TooLate
from tableside.engine.sheets import Sheet
from tableside.engine.text import listed_briefly
from tableside.engine.world import Scene
from tableside.tables import LORE, UNTITLED, SeatReader, SeatView, Takebacks, ThreadView, View
from tableside.web.cast import cast_of, map_of, own_sheets
from tableside.web.templating import Links, assets_digest, fragment
from tableside.web.waits import waits_of

PAGES_REMEMBERED = 10_000
# The search box finds this many pages by their titles, the most lately changed. Its search finds the rest.
WIKI_PAGES_FOUND = 200


class OpenPanes(NamedTuple):
    """What a page has open: a character's sheet by id, if any, and the list of actions."""

    sheet: str = ""
    actions: bool = False


class Region:
    """A template macro with its arguments, and a digest of both."""

    def __init__(self, template: str, macro: str, *args: object) -> None:
        self.template = template
        self.macro = macro
        self.args = args
        self.digest = digest(macro, args)

    def html(self) -> Markup:
        """Render the macro with its arguments."""
        return Markup(fragment(self.template, self.macro, *self.args))


class QuestionStatus(Struct):
    """A question that the seat may answer. The page fetches its form, and does so again when its `version` changes."""

    id: str
    title: str
    # Whom it waits on, in words.
    whose: str
    mine: bool
    due: datetime | None
    why_moved: str
    version: str


class PageStatus(Struct):
    """What a page needs with every refresh: its digests, and what its scripts draw."""

    # Each region's by its element's id, the frame's, and for the GM that of the players with no device.
    digests: dict[str, str]
    # These change with nearly every command, so they are in no region.
    takebacks: Takebacks
    # How many things wait on this seat.
    count: int
    questions: list[QuestionStatus]
    # The ids of the threads in which this seat can write.
    writable: list[str]
    # Where a player's character is. It is empty for the GM, who follows nobody.
    home: str


def regions(reader: SeatReader, links: Links, panes: OpenPanes) -> tuple[dict[str, Region], PageStatus]:
    """Return a seat's regions, keyed by the id of the element that each fills, and the page's `PageStatus`.

    Nothing is rendered yet. `panes` says which sheet is open, and whether to include the list of actions.
    """
    seat, game, handled = reader.seat, reader.game, reader.handles()
    view = reader.overview(with_actions=panes.actions)
    chart, own, faces = map_of(view), own_sheets(view), {sheet.id: sheet.face for sheet in view.sheets}
    drawn = reader.prep.images_shown([view.scene.map_image]) if view.scene.map_image else {}
    map_words = "".join(one.description for one in drawn.values())
    tokens, has_map = faces if chart else {}, bool(chart or view.scene.map_image)
    panels = [one for one in view.panels if not (one.is_order or one.is_private or one.is_prompt or chart in one.parts)]
    is_on_hold = view.paused and not view.safety_pause
    notice = "This table is archived." if view.archived else "The deadlines are paused." if is_on_hold else ""
    here = reader.thread()
    waits, is_played = waits_of(view, handled, here.id), here.id == view.thread
    # Link to the home scene if this thread is closed, or if a player is reading a scene that they are not in.
    is_astray = here.closed or (is_played and bool(own) and own[0].thread != here.id)
    home = next(one for one in view.threads if one.id == view.home) if is_astray else None
    listed = view.threads if here in view.threads else [*view.threads, here]
    calling = sorted({wait.thread for wait in waits if wait.is_mine})
    others = [one for one in view.seats if one.id != seat.id and (one.gm or not here.private or one.id in here.readers)]
    characters = reader.characters()
    speakers = [one for one in reader.people.recent_speakers() if all(one.name != name for _, name, _ in characters)]
    found = {
        "pause": Region("safety.html", "pause_notice", view.safety_pause, seat.gm and not view.archived),
        "banner": Region("images.html", "backdrop", view.scene.image if is_played else ""),
        "heading": _heading(view, here, reader.branding.name, has_map),
        "threads": Region("threads.html", "threads", view.id, listed, here, calling, seat.gm and not view.archived),
        "whereabouts": Region(
            "threads.html", "whereabouts", view.id, view.seat, here, home, own[0].name if own else "", view.archived
        ),
        "first-steps": _first_steps(reader, view, links),
        "vitals": Region("cast.html", "own_vitals", own[0] if own else None),
        "characters": Region(
            "cast.html", "cast", view.scene, cast_of(view), panels, chart, tokens, seat.gm, reader.can_forecast()
        ),
        "map": Region("map.html", "large_map", view.id, chart, tokens, view.scene.map_image, map_words, seat.gm),
        "sheet_pane": _sheet_pane(reader, view, links, own, panes.sheet),
        "prompts": Region(
            "dock.html",
            "prompts",
            view.id,
            view.seat,
            notice,
            seat.gm and is_on_hold and not view.archived,
            view.failures,
            waits,
            view.suggestions if is_played else [],
            [one for one in view.panels if one.is_prompt and is_played and not view.archived],
        ),
        "voices": Region("composer.html", "voices", view.seat, others, here, characters, speakers, game.gm_title),
        "awaits": Region("composer.html", "awaits", others, _mentionable_names(view, others)),
    }
    if panes.actions:
        people = [(sheet.id, sheet.name, sheet.face) for sheet in view.sheets]
        extras = (game.lore_title, seat.gm, reader.can_forecast(), has_map)
        found["actions"] = Region(
            "palette.html",
            "results",
            view.id,
            view.actions,
            view.suggestions,
            people,
            view.threads,
            _latest_pages(reader),
            *extras,
        )
    digests = {id: region.digest for id, region in found.items()} | {"frame": _frame_digest(reader)}
    if seat.gm:
        # The page fetches its "Playing as" list again when this changes.
        digests["seats"] = digest([(one.id, one.name) for one in view.seats if one.no_device])
    rows = {wait.id: wait for wait in waits}
    asked = [
        QuestionStatus(
            one.id, one.title, rows[one.id].whose, one.mine, rows[one.id].due, rows[one.id].why_moved, digest(one.form)
        )
        for one in view.questions
    ]
    writable = [one.id for one in view.threads if not one.closed]
    return found, PageStatus(
        digests,
        Takebacks(view.undo, view.rerolls, view.own_rerolls),
        sum(wait.is_mine for wait in waits),
        asked,
        writable,
        view.home if own else "",
    )


def _heading(view: View, here: ThreadView, game_name: str, has_map: bool) -> Region:
    """Return the heading region: the scene's title, under a small label such as the thread's title or the session."""
    scene = view.scene if here.id == view.thread else Scene(title=here.title)
    if here.private:
        names = [seat.name for seat in view.seats if seat.gm or seat.id in here.readers]
        kicker = "Private" if here.closed else f"Private to {listed_briefly([*names[1:], names[0]])}"
    elif here.id != view.thread:
        kicker = "Closed" if here.closed else "Chat"
    elif scene.title:
        kicker = f"Session {view.session}" if here.title in (scene.title, UNTITLED) else here.title
    else:
        kicker = game_name
    return Region("dock.html", "heading", kicker, scene.title or view.name, scene.text, here.private, has_map)


def _first_steps(reader: SeatReader, view: View, links: Links) -> Region:
    """Return the region that leads a new table's GM to its first scene.

    It is empty for anyone else, outside a scene, and once the steps are done or dismissed.
    """
    if not (steps := reader.first_steps() if reader.thread().kind == "scene" else None):
        return Region("first_steps.html", "first_steps", None)
    ways_to_a_hero = [(action.name, id) for id in ("take_ready", "create") if (action := reader.action(id))]
    prepared = reader.prep.unopened()[:3]
    return Region("first_steps.html", "first_steps", steps, view.id, links, view.invite, ways_to_a_hero, prepared)


def _mentionable_names(view: View, readers: list[SeatView]) -> list[tuple[str, str]]:
    """Return each name that can be mentioned in a thread, with the player's name if it is a character's."""
    players = {seat.name for seat in readers}
    heroes = [(one.name, one.player) for one in view.sheets if one.player in players and not one.follows]
    return [*heroes, *((seat.name, "") for seat in readers)]


def _latest_pages(reader: SeatReader) -> list[tuple[str, str]]:
    """Return the id and title of each wiki page that the seat can read, for the search box.

    The most recently changed come first, up to `WIKI_PAGES_FOUND`. The page that collects the table's lore is left out.
    """
    pages = sorted(reader.prep.pages(), key=lambda page: -page.version)
    return [(page.id, page.title) for page in pages[:WIKI_PAGES_FOUND] if page.id != LORE]


def _frame_digest(reader: SeatReader) -> str:
    """Return a digest of everything outside the regions. If it changes, the page must reload."""
    seat, branding = reader.seat, reader.branding
    server, look = (assets_digest(), reader.database_id), (branding.hue, branding.backdrop)
    return digest(server, reader.table_name, reader.is_archived, seat.id, seat.gm, reader.revealed(), look)


def digest(*parts: object) -> str:
    """Return a short digest of some values, by which a page says what it already shows."""
    return hashlib.sha256(to_json(parts)).hexdigest()[:16]


def _sheet_pane(reader: SeatReader, view: View, links: Links, own: list[Sheet], chosen: str) -> Region:
    """Return the region for the sheet of the character whose id is `chosen`.

    Without one, the GM gets their screen, a player gets the first of their `own` sheets, and anyone else gets a
    placeholder.
    """
    seat = view.seat
    if sheet := (chosen and reader.sheet(chosen)) or (own and reader.sheet(own[0].id)):
        others = [(one.id, one.name) for one in own if one.id != sheet.id]
        back = [("", "GM tools")] if seat.gm else others
        return Region("side.html", "sheet_pane", view.id, sheet, back, sheet.mine or seat.gm)
    if not seat.gm:
        return Region("side.html", "no_sheet", bool(seat.id), view.suggestions)
    private = [panel for panel in view.panels if panel.is_private]
    turns = [one for one in view.waiting if one.thread == view.thread and not (one.is_question or one.post)]
    is_up = any(seat.id in one.seats for one in turns)
    prep = (view.id, reader.prep.being_played(view.thread), reader.prep.unopened(), view.on_screen)
    return Region("side.html", "gm_screen", view.suggestions, is_up, private, prep, links, view.invite)


class RegionDigests:
    """Caches each page's latest region digests, so that a command which leaves the game as it was builds no view."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: LRUCache[Hashable, tuple[bytes, PageStatus]] = LRUCache(PAGES_REMEMBERED)

    def changed(
        self, reader: SeatReader, links: Links, panes: OpenPanes, held: Collection[str] | None = None
    ) -> tuple[dict[str, Markup], PageStatus]:
        """Return the HTML of each region whose digest is not in `held`, by element id, and the page's `PageStatus`.

        `held` is None for a page's first load. Raises `TooLate` if an open page must reload, as after an upgrade
        or a restored backup.
        """
        if held is None:
            held = ()
        elif _frame_digest(reader) not in held:
            raise TooLate("This page is out of date. Reload it.")
        page, view_key = (reader.table_id, reader.seat.id, reader.thread_id, links, panes), reader.view_key()
        with self._lock:
            known_key, status = self._known.get(page, (None, None))
        is_current = status and known_key == view_key and all(digest in held for digest in status.digests.values())
        # The list of actions says whether there is anything to undo, which the key leaves out.
        if status and is_current and not panes.actions:
            return {}, replace(status, takebacks=reader.takebacks())
        found, status = regions(reader, links, panes)
        with self._lock:
            self._known[page] = (view_key, status)
        return {id: region.html() for id, region in found.items() if region.digest not in held}, status
