"""A sheet as plain facts, and as text to paste."""

from collections.abc import Iterable, Iterator

from tableside.engine.sheets import Counter, Element, Listing, Row, Sheet, Stat, Text, Track
from tableside.render.markup import Markup


def _row(row: Row) -> str:
    """Describe a listing's row in one line: its text, its tags, its track, and whether it is struck out."""
    track = [f"{row.track.filled} of {row.track.size}"] if row.track else []
    track += [f"{one.label} {one.filled if isinstance(one, Track) else one.value}" for one in row.counters]
    return "; ".join(filter(None, [row.text, *row.tags, *track, "struck out" if row.struck else ""]))


def sheet_facts(sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Yield a label and a value for each thing on a sheet, starting with its tags as "Condition".

    Each row of a listing is a fact of its own. Grids and maps are left out.
    """
    yield "Condition", ", ".join(sheet.tags)
    yield from facts_in(sheet.parts)


def facts_in(parts: Iterable[Element]) -> Iterator[tuple[str, str]]:
    """Yield a label and a value for each of these parts, except grids and maps, and for each row of a listing."""
    for part in parts:
        match part:
            case Stat():
                yield part.label, part.value + (" (marked)" if part.marked else "")
            case Counter():
                yield part.label, f"{'d' * part.is_die}{part.value}"
            case Track():
                yield part.label, f"{part.filled} of {part.size}"
            case Text():
                yield part.label, part.text
            case Listing():
                for row in part.rows:
                    yield f"{part.label}: {row.label}" if part.label else row.label, _row(row)


def sheet_text(sheet: Sheet, markup: Markup) -> str:
    """Return a sheet in a forum's markup: its name, its subtitle, and then one fact on each line."""
    lines = [markup.wrap("bold", markup.escape(sheet.name)), markup.escape(sheet.subtitle)]
    for label, value in sheet_facts(sheet):
        if value or label != "Condition":
            lines.append(markup.escape(f"{label}: {value}" if value else label))
    return "\n".join(filter(None, lines))
