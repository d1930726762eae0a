"""A game's rules, as it comes or as one table plays them, and the workshop in which they are added to."""

from litestar import Response, get
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from tableside.engine.editing import house_rules_of
from tableside.engine.errors import Refusal
from tableside.engine.game import AnyGame
from tableside.engine.library import Library, without_secrets
from tableside.games import registry
from tableside.tables import NotFound
from tableside.web import rulebook
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.links import prose
from tableside.web.routes.table import page_context
from tableside.web.templating import page
from tableside.web.workers import in_worker


def _draw(game: AnyGame, rules: Struct | None, library: Library, path: str = "", **context: object) -> Response[str]:
    html, headings, billing = rulebook.as_played(game, rules, library), rulebook.headings(game), game.billing(library)
    lists = {key.replace("_", " ").capitalize(): library.all(kind) for key, kind in game.content.items()}
    content, own = {label: entries for label, entries in lists.items() if entries}, None
    if registry.is_made_of_packs(game):
        # What would be an appendix to another game is the whole of this one.
        own = {"text": prose(billing.text, path), "rules": content.pop("Rules")[-1], "moves": content.pop("Moves", [])}
    context |= {"html": html, "headings": headings, "content": content.items(), "own": own}
    return page("rules.html", game=game, billing=billing, library=library, **context)


@get("/rules/{game_id:str}", sync_to_thread=True)
def game_rules(game_id: FromPath[str], starter: FromQuery[str] = "") -> Response[str]:
    """A game's rules, with its default house rules; or those of one of its starters, less its secrets."""
    try:
        game = registry.game(game_id)
        library = (
            without_secrets(registry.starter(game, starter).library) if starter else registry.built_in_library(game)
        )
    except Refusal as refusal:
        raise NotFound(refusal.message) from None
    return _draw(game, house_rules_of(game.world()), library, table=None, notes="")


@get("/t/{id:str}/rules")
@in_worker
def table_rules(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """The rules as this table plays them."""
    reader = seat_of(request, id)
    rules = reader.rules()
    notes = prose(rules.notes, f"/t/{id}")
    table = {"id": id, "name": reader.table_name, "has_packs": rules.has_packs}
    return _draw(reader.game, rules.house_rules, rules.library, f"/t/{id}", table=table, notes=notes)


@get("/t/{id:str}/workshop")
@in_worker
def workshop(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """For the GM: all of the table's content, to change, to copy and to add to."""
    reader = seat_of(request, id)
    shelves, library = reader.workshop(), reader.rules().library
    is_whole_game = registry.is_made_of_packs(reader.game)
    # A game that is all its own renames a stat by changing it.
    stats = [(name, library.called(name)) for name in library.names(("stats",)) if library.labels or not is_whole_game]
    context = {"own": reader.own_pack(), "gaps": reader.game.content_gaps(library), "is_whole_game": is_whole_game}
    return page("workshop.html", at=page_context(request, reader), shelves=shelves, stats=stats, **context)


routes = [game_rules, table_rules, workshop]
