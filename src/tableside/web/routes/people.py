"""The list of people, and one person, on the page and in the HTTP API. People are changed by commands."""

from typing import Annotated

from litestar import Response, get
from litestar.params import FromPath, QueryParameter
from msgspec import Struct

from tableside.engine import limits
from tableside.tables import NotFound, PersonSummary, PersonView, part_of
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.routes.api import SEATED, PartNumber, Query, bearer_token
from tableside.web.routes.table import page_context
from tableside.web.templating import page
from tableside.web.workers import in_worker

Name = Annotated[str, QueryParameter(max_length=limits.NAME)]


class People(Struct):
    """The people whom a seat has met."""

    people: list[PersonSummary]


@get("/t/{id:str}/people")
@in_worker
def people_page(request: AppRequest, id: FromPath[str], q: Query = "", part: PartNumber = 1) -> Response[str]:
    """List the people whom the seat has met, or those who match a search. Those in a scene come first."""
    reader = seat_of(request, id)
    people = sorted(reader.people.all(q), key=lambda one: (not one.on_stage, not one.has_sheet))
    return page("people.html", at=page_context(request, reader), people=part_of(people, part), query=q)


@get("/t/{id:str}/people/names")
@in_worker
def names(request: AppRequest, id: FromPath[str]) -> list[str]:
    """List the names of the people whom the seat has met, for the post box to suggest."""
    return [one.name for one in seat_of(request, id).people.all()]


@get("/t/{id:str}/person")
@in_worker
def person_page(request: AppRequest, id: FromPath[str], name: Name) -> Response[str]:
    """Show the person with a name or an id. For any other name, show the page and the last post that have it."""
    reader = seat_of(request, id)
    try:
        person, speaker = reader.people.person(name), None
    except NotFound:
        person, speaker = None, reader.people.speaker(name)
    one = person or speaker
    assert one is not None
    about = reader.prep.page(one.page) if one.page else None
    return page("person.html", at=page_context(request, reader), one=one, person=person, page=about)


@get("/tables/{id:str}/people", **SEATED)
@in_worker
def people(request: AppRequest, id: FromPath[str], q: Query = "") -> People:
    """List the NPCs whom this seat has met, on stage or off, sorted by name. The GM gets them all.

    Each must match the words and "quoted phrases" of `q`.
    """
    return People(request.tables.seat(id, bearer_token(request)).people.all(q))


@get("/tables/{id:str}/people/{person:str}", **SEATED)
@in_worker
def person(request: AppRequest, id: FromPath[str], person: FromPath[str]) -> PersonView:
    """Get a person by their id or name, with the id of their page, and their sheet if this seat may see it."""
    return request.tables.seat(id, bearer_token(request)).people.person(person)


routes = [people_page, names, person_page]
api_routes = [people, person]
