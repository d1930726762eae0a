"""Reading tables from the JSON of other programs: Foundry's RollTables, and Datasworn's oracles."""

import html
import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import msgspec
from msgspec import Struct

from tableside.content.decoding import plain_cause
from tableside.engine.text import is_storable
from tableside.kit.random_tables.pasting.found import FoundRow, FoundTable, unreadable
from tableside.kit.random_tables.ranges import written

_IS_JSON = re.compile(r'\A\s*(?:\[\s*)?\{\s*"|"(?:results|rows)": ?\[')
_BLOCK_END = re.compile(r"<(?:br|/p|/li|/div|/h[1-6]|/t[dhr])\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
# Such as @UUID[…]{Wolf}, &Reference[prone] or [[/r 1d4 # rats]]{a few}.
_FOUNDRY_LINK = re.compile(r"[@&]\w{1,30}\[([^\[\]]{0,300})\](?:\{([^{}]{0,200})\})?")
_FOUNDRY_COMMAND = re.compile(r"\[\[(?:/(\w{1,30}) )?([^\[\]]{0,200})\]\](?:\{([^{}]{0,200})\})?")
_FOUNDRY_ROLLS = (None, "r", "roll", "gmr", "gmroll", "br", "blindroll", "sr", "selfroll", "pr", "publicroll")


def is_json(text: str) -> bool:
    """Whether some text is meant as JSON, even if it is damaged."""
    return bool(_IS_JSON.search(text))


def read_json(text: str) -> list[FoundTable]:
    """Return every table in some JSON. Raises `Refusal` if it is damaged or has none."""
    try:
        found = list(_tables_in(json.loads(text), ""))
    except json.JSONDecodeError as error:
        raise unreadable(
            f"This JSON cannot be read at line {error.lineno}. Paste the whole file, as it was saved."
        ) from None
    except (msgspec.ValidationError, RecursionError, ValueError) as error:
        raise unreadable(f"This JSON cannot be read: {plain_cause(error)}") from None
    if not found:
        raise unreadable("This JSON has no table in it. Export a RollTable from Foundry, or use a Datasworn file.")
    if not all(is_storable(words) for one in found for words in (one.name, one.dice, *(row.text for row in one.rows))):
        raise unreadable("This JSON has NUL or half characters in its text. Remove them.")
    return found


def _tables_in(data: Any, group: str) -> Iterator[FoundTable]:
    """Yield the tables at any depth of some data. `group` is the name of the collection that holds it."""
    if isinstance(data, dict) and isinstance(data.get("results"), list):
        yield _from_foundry(msgspec.convert(data, _RollTable, strict=False))
    elif isinstance(data, dict) and isinstance(data.get("rows"), list):
        yield _from_datasworn(msgspec.convert(data, _Oracle, strict=False), group)
    elif isinstance(data, dict | list):
        name = data.get("name") if isinstance(data, dict) else None
        for inner in data.values() if isinstance(data, dict) else data:
            yield from _tables_in(inner, name if isinstance(name, str) else group)


class _Result(Struct):
    """A row in Foundry. Version 13 has `name` and `description` where earlier versions have `text`."""

    text: str | None = None
    name: str | None = None
    description: str | None = None
    range: list[int | None] | None = None
    weight: int | None = None


class _RollTable(Struct):
    results: list[_Result]
    name: str = ""
    formula: str | None = None
    replacement: bool = True


def _from_foundry(table: _RollTable) -> FoundTable:
    """Convert a RollTable. Foundry gives all the results that share a range, so those become one row.

    If it has no ranges, they are made from the weights. Raises `Refusal` if only some results have a range.
    """
    ends = [tuple(end for end in one.range or () if end is not None) for one in table.results]
    dice = table.formula or ""
    if any(ends) and (number := next((at for at, pair in enumerate(ends, 1) if len(pair) != 2), 0)):
        raise unreadable(f"Row {number} has no range. Give it one in Foundry, and export the table again.")
    if not any(ends) or (len(set(ends)) == 1 < len(ends) and not dice):
        highs = list(accumulate(max(one.weight or 1, 1) for one in table.results))
        ends, dice = [(low + 1, high) for low, high in zip([0, *highs], highs, strict=False)], ""
    texts: dict[tuple[int, ...], list[str]] = {}
    for pair, result in zip(ends, table.results, strict=True):
        name, text = (_foundry_text(one or "") for one in (result.name, result.description or result.text))
        texts.setdefault(pair, []).append(text if text.startswith(name) else ": ".join(filter(None, [name, text])))
    rows = [FoundRow(written(*pair), "; ".join(filter(None, texts[pair]))) for pair in sorted(texts)]
    return FoundTable(rows, table.name, dice, deck=not table.replacement)


def _foundry_text(markup: str) -> str:
    """Return Foundry's HTML as plain text, with its links as words and its inline rolls as ours."""

    def link(found: re.Match[str]) -> str:
        return found[2] or found[1].partition(" ")[0].rpartition(".")[2]

    def command(found: re.Match[str]) -> str:
        formula = found[2].partition("#")[0].strip()
        if found[1] in _FOUNDRY_ROLLS:
            return found[3] or f"[[{formula}]]"
        return found[3] or re.sub(r"\b\w+=", "", re.sub(r"\bdc=", "DC ", formula))

    text = html.unescape(_TAG.sub("", _BLOCK_END.sub(" ", markup)))
    return " ".join(_FOUNDRY_COMMAND.sub(command, _FOUNDRY_LINK.sub(link, text)).split())


class _Ends(Struct):
    min: int | None = None
    max: int | None = None


class _OracleRoll(Struct):
    # With None, it is the same table.
    oracle: str | None = None
    number_of_rolls: int = 1


class _OracleRow(_Ends):
    """A row in Datasworn. Version 0.1 has its range under `roll`."""

    roll: _Ends | None = None
    text: str | None = None
    text2: str | None = None
    text3: str | None = None
    oracle_rolls: list[_OracleRoll] | None = None


class _Oracle(Struct):
    rows: list[_OracleRow]
    name: str = ""
    dice: str = "1d100"


def _from_datasworn(oracle: _Oracle, group: str) -> FoundTable:
    """Convert an oracle. Rows with no range are only headings, and are left out."""
    rows = []
    for row in oracle.rows:
        ends = row.roll or row
        if ends.min is not None and ends.max is not None:
            again = sum(one.number_of_rolls for one in row.oracle_rolls or () if one.oracle is None)
            text = ": ".join(filter(None, [row.text, "; ".join(filter(None, [row.text2, row.text3]))]))
            rows.append(FoundRow(written(ends.min, ends.max), re.sub(r"\{\{[^{}]*\}\}", "", text), again))
    # Many oracles have the same name, such as "Feature", in different collections.
    return FoundTable(rows, ": ".join(filter(None, [group, oracle.name])), oracle.dice)
