"""Rendering HTML once when several pages need the same, without ever giving a seat what was drawn for another.

Nothing here decides who may see what. HTML is reused only for a page that would have rendered it from the same values.
"""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from cachetools import LRUCache
from jinja2.runtime import Macro
from markupsafe import Markup

from tableside.engine.encoding import to_json
from tableside.web.image_urls import current_table

# Characters of HTML that the process keeps.
CACHE_SIZE = 8_000_000

_RENDERED: LRUCache[tuple[Macro, str, bytes], Markup] = LRUCache(CACHE_SIZE, len)
_LOCK = threading.Lock()


def cached(macro: Macro, *args: object) -> Markup:
    """Call a macro that depends on nothing but its arguments, or reuse its HTML for equal arguments at this table."""
    key = macro, current_table(), hashlib.sha256(to_json(args)).digest()
    with _LOCK:
        html = _RENDERED.get(key)
    if html is None:
        html = Markup(macro(*args))
        if len(html) <= CACHE_SIZE:
            with _LOCK:
                _RENDERED[key] = html
    return html


class _Lookup(NamedTuple):
    """Something that a template read from its context. `args` is None for an attribute, and a tuple for a call."""

    name: str
    args: tuple[object, ...] | None
    answer: object

    def is_same_in(self, context: object) -> bool:
        """Repeat this lookup on another context, and return whether it gives an equal answer."""
        found = getattr(context, self.name)
        return bool((found if self.args is None else found(*self.args)) == self.answer)


class _Recorder:
    """Stands in for a template's context, and records each attribute that is read and each call that is made."""

    def __init__(self, context: object) -> None:
        self._context = context
        self.lookups: list[_Lookup] = []

    def __getattr__(self, name: str) -> Any:
        """Return the context's attribute, and record its value. A method is wrapped so that each call is recorded."""
        found = getattr(self._context, name)
        if not callable(found):
            self.lookups.append(_Lookup(name, None, found))
            return found

        def call(*args: object) -> object:
            self.lookups.append(_Lookup(name, args, found(*args)))
            return self.lookups[-1].answer

        return call


class SharedHtml:
    """HTML that also depends on a seat's context. Keep one for as long as it takes to update a table's pages."""

    def __init__(self) -> None:
        self._rendered: defaultdict[bytes, list[tuple[list[_Lookup], str]]] = defaultdict(list)

    def render(self, content: object, context: object, draw: Callable[[Any], str]) -> str:
        """Return `draw(context)`, which must depend on nothing but `content` and what it reads from the context.

        Earlier HTML for equal content is reused if this context gives the same answer to everything that was read.
        """
        earlier = self._rendered[to_json(content)]
        for lookups, html in earlier:
            if all(lookup.is_same_in(context) for lookup in lookups):
                return html
        recorder = _Recorder(context)
        earlier.append((recorder.lookups, draw(recorder)))
        return earlier[-1][1]
