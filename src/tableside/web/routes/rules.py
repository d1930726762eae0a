"""The rules pages, for a game or for one table, and the workshop page."""

from typing import Annotated

from litestar import Response, get
from litestar.params import FromPath, FromQuery, QueryParameter
from msgspec import Struct

from tableside.engine.editing import house_rules_of
from tableside.engine.errors import Refusal
from tableside.engine.game import AnyGame
from tableside.engine.library import Library
from tableside.engine.secret_entries import without_secrets
from tableside.games import registry
from tableside.tables import NotFound, part_of
from tableside.web import rulebook
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.links import prose
from tableside.web.routes.api import PartNumber, Query
from tableside.web.routes.table import page_context
from tableside.web.templating import page
from tableside.web.workers import in_worker

ListName = Annotated[str, QueryParameter(name="list", max_length=100)]


def _rules_page(
    game: AnyGame,
    rules: Struct | None,
    library: Library,
    path: str = "",
    opened: str = "",
    part: int = 1,
    **context: object,
) -> Response[str]:
    """Render a rules page: the game's rulebook with the house `rules` filled in, and the lists in `library`.

    The list named `opened` shows its page number `part`, and the others their first page. `path` is the table's URL
    path, for wiki links, and `context` goes to the template.
    """
    html, headings, branding = rulebook.as_played(game, rules, library), rulebook.headings(game), game.branding(library)
    lists = rulebook.lists(game, library)
    content = {label: part_of(entries, part if label == opened else 1) for label, entries in lists.items() if entries}
    own = None
    if registry.is_made_of_packs(game):
        # For a custom game, the pack's rules and moves are the main text, not an appendix.
        own = {"text": prose(branding.text, path), "rules": lists["Rules"][-1], "moves": content.pop("Moves", None)}
        del content["Rules"]
    context |= {"html": html, "headings": headings, "content": content.items(), "own": own, "opened": opened}
    return page("rules.html", game=game, branding=branding, library=library, **context)


@get("/rules/{game_id:str}", sync_to_thread=True)
def game_rules(game_id: FromPath[str], starter: FromQuery[str] = "") -> Response[str]:
    """Show a game's rules with its default house rules, or a starter's rules without its secrets."""
    try:
        game = registry.game(game_id)
        library = (
            without_secrets(registry.starter(game, starter).library) if starter else registry.built_in_library(game)
        )
    except Refusal as refusal:
        raise NotFound(refusal.message) from None
    return _rules_page(game, house_rules_of(game.world()), library, table=None, notes="")


@get("/t/{id:str}/rules")
@in_worker
def table_rules(request: AppRequest, id: FromPath[str], opened: ListName = "", part: PartNumber = 1) -> Response[str]:
    """Show the rules as this table plays them."""
    reader = seat_of(request, id)
    rules = reader.rules()
    notes = prose(rules.notes, f"/t/{id}")
    table = {"id": id, "name": reader.table_name, "has_packs": rules.has_packs}
    return _rules_page(
        reader.game, rules.house_rules, rules.library, f"/t/{id}", opened, part, table=table, notes=notes
    )


@get("/t/{id:str}/workshop")
@in_worker
def workshop(
    request: AppRequest, id: FromPath[str], q: Query = "", only: ListName = "", part: PartNumber = 1
) -> Response[str]:
    """Show the workshop, which lists the table's content for editing. GM only."""
    reader = seat_of(request, id)
    groups, library = reader.workshop(q, only, part), reader.rules().library
    is_whole_game = registry.is_made_of_packs(reader.game)
    # In a custom game, a stat is renamed by editing its entry, so it needs no list of labels.
    stats = [(name, library.called(name)) for name in library.names(("stats",)) if library.labels or not is_whole_game]
    context = {
        "own": reader.own_pack(),
        "gaps": reader.game.content_rules.gaps(library),
        "is_whole_game": is_whole_game,
        "is_blank": is_whole_game and not library.names(("stats",)),
    }
    return page(
        "workshop.html", at=page_context(request, reader), groups=groups, stats=stats, query=q, only=only, **context
    )


@get("/t/{id:str}/packs")
@in_worker
def pack_history(request: AppRequest, id: FromPath[str], part: PartNumber = 1) -> Response[str]:
    """List the earlier versions of the table's packs. GM only."""
    reader = seat_of(request, id)
    return page("pack_history.html", at=page_context(request, reader), versions=part_of(reader.earlier_packs(), part))


routes = [game_rules, table_rules, workshop, pack_history]
