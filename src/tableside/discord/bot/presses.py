"""Reading a press on a button, a select or a modal."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple


class Press(NamedTuple):
    """A use of one of our components. Its custom id is its table's id, its kind and its `parts`, joined by colons."""

    table_id: str
    kind: str
    parts: list[str]
    selected: list[str]
    # The texts of a modal, by their custom ids.
    typed: dict[str, str]

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> "Press":
        """Read a press from the data of an interaction that has one of our custom ids."""
        table_id, kind, *parts = data["custom_id"].split(":")
        return cls(table_id, kind, parts, data.get("values", []), dict(_typed(data.get("components", []))))


def _typed(components: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yield the custom id and the text of each box in a modal."""
    for label in components:
        yield label["component"]["custom_id"], label["component"].get("value") or ""
