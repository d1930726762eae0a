"""Templates, and the few helpers that they draw with."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import segno
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from litestar import Response
from markupsafe import Markup

from tableside.engine.encoding import to_json
from tableside.engine.fields import Box, Field
from tableside.engine.text import counted, listed, listed_briefly, sentence, tallied
from tableside.render import odds
from tableside.render.markup import MARKUPS
from tableside.render.placed_pictures import placed_in
from tableside.render.posts import excerpt
from tableside.render.story import roll_in_words
from tableside.tables import MEGABYTE, REACTIONS
from tableside.web import cards, cast, links, manual
from tableside.web.assets import assets, static
from tableside.web.icons import icon
from tableside.web.image_urls import image_url
from tableside.web.shared_html import cached
from tableside.web.zone_map import lay_out

_TEMPLATE_FOLDER = Path(__file__).with_name("templates")
TEMPLATES = Environment(
    loader=FileSystemLoader(_TEMPLATE_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


class Links(NamedTuple):
    """A table's address as others should be given it, and whether that works only on this computer or its network."""

    table: str
    is_local: bool
    is_on_home_network: bool = False


@cache
def assets_digest() -> str:
    """Return a digest of the templates, styles and scripts, to detect a page that another release served."""
    templates = b"".join(path.read_bytes() for path in sorted(_TEMPLATE_FOLDER.rglob("*")) if path.is_file())
    return hashlib.sha256(templates + assets().version.encode()).hexdigest()


def slug(text: str) -> str:
    """Turn a heading into an element id."""
    return re.sub(r"\W+", "-", text.lower()).strip("-")


def grouped(things: Iterable[Any], attribute: str) -> list[tuple[Any, list[Any]]]:
    """Group things by an attribute, and return (value, things) pairs in order of first appearance."""
    groups: dict[Any, list[Any]] = {}
    for thing in things:
        groups.setdefault(getattr(thing, attribute), []).append(thing)
    return list(groups.items())


def runs(things: Iterable[Any], attribute: str) -> list[tuple[Any, list[Any]]]:
    """Group consecutive things that have the same value of an attribute, and return (value, things) pairs."""
    return [(key, list(run)) for key, run in groupby(things, attrgetter(attribute))]


def in_boxes(fields: Iterable[Field], depth: int) -> list[tuple[Box | None, list[Field]]]:
    """Group consecutive fields by the box that holds them at this nesting depth, which can be None."""
    return [(box, list(run)) for box, run in groupby(fields, lambda field: next(iter(field.boxes[depth:]), None))]


@lru_cache(maxsize=256)
def qr_code(link: str) -> Markup:
    """Return a link's QR code as inline SVG. It is cached, since it takes as long as all the rest of a page."""
    code = segno.make(link, micro=False)
    return Markup(code.svg_inline(omitsize=True, dark="#000", light="#fff", svgclass="qr", lineclass=None))


TEMPLATES.filters |= {
    "in_boxes": in_boxes,
    "sentence": sentence,
    "listed": listed,
    "listed_briefly": listed_briefly,
    "percent": odds.percent,
    "slug": slug,
    "zip": zip,
    "grouped": grouped,
    "runs": runs,
    "runs_of_kind": lambda parts: runs(parts, "__struct_config__.tag"),
    "extract": lambda key, mapping: mapping[key],
    "qr_code": qr_code,
    "json": lambda thing: to_json(thing).decode(),
    "in_words": roll_in_words,
    "vitals_of": cast.vitals_of,
    "numbers_of": cast.numbers_of,
    "arithmetic": cards.arithmetic,
    "gloss": cards.gloss,
    "excerpt": excerpt,
    "for_party": cards.for_party,
    "linked": links.linked,
    "prose": links.prose,
    "prose_excerpt": links.prose_excerpt,
    "page_prose": links.page_prose,
    "placed_pictures": placed_in,
    "tallied": lambda names: list(tallied(names).values()),
    "megabytes": lambda size: f"{max(size / MEGABYTE, 0.01 * bool(size)):,.{2 if size < MEGABYTE else 1}f} MB",
    "kind": lambda part: part.__struct_config__.tag,
}
TEMPLATES.globals |= {
    "bars": odds.bars,
    "remarks": odds.remarks,
    "lay_out": lay_out,
    "markups": MARKUPS,
    "reactions": REACTIONS,
    "counted": counted,
    "icon": icon,
    "static": static,
    "help_for": manual.section_for,
    "help_tasks": manual.tasks,
    "image_url": image_url,
    "cached": cached,
    "card_layout": cards.card_layout,
}


def fragment(template: str, macro: str, *args: object, **options: object) -> str:
    """Render one macro of a template."""
    return str(getattr(TEMPLATES.get_template(template).module, macro)(*args, **options))


def html(text: str) -> Response[str]:
    """Wrap HTML in a response."""
    return Response(text, media_type="text/html")


def page(template: str, **context: object) -> Response[str]:
    """Render a whole page."""
    return html(TEMPLATES.get_template(template).render(**context))


def chunked(pieces: Iterable[str], size: int = 256_000) -> Iterator[str]:
    """Join small pieces into chunks of about `size`, since a stream pays for a thread hop with each."""
    gathered, length = [], 0
    for piece in pieces:
        gathered.append(piece)
        if (length := length + len(piece)) >= size:
            yield "".join(gathered)
            gathered, length = [], 0
    yield "".join(gathered)
