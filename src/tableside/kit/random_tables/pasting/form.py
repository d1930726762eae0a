"""The form for pasting a random table, and for editing one as text."""

import csv
import io
import re
from functools import lru_cache
from itertools import islice
from typing import Any

from msgspec import structs

from tableside.content.files import MAX_BYTES, MOST_FILE_CHARACTERS, BadFile, without_code_fence
from tableside.content.validation import Validator
from tableside.engine import limits
from tableside.engine.actions import EntryPreview
from tableside.engine.content import Content, Feature
from tableside.engine.errors import Refusal
from tableside.engine.library import Library
from tableside.engine.seat_form import SeatForm
from tableside.engine.sheets import Listing, Row, offer
from tableside.engine.text import capital, counted, fold, listed, tidy_line, told_apart
from tableside.kit.homebrew.secret_wording import for_the_gm
from tableside.kit.random_tables.pasting.found import FoundTable, check_size
from tableside.kit.random_tables.pasting.other_programs import is_json, read_json
from tableside.kit.random_tables.pasting.rows import RowReader
from tableside.kit.random_tables.pasting.text import read_text
from tableside.kit.random_tables.table_types import WOUNDS, RandomTable, TableRow
from tableside.kit.random_tables.wording import how_it_is_rolled, range_labels, row_in_words

_MOST_ROWS_IN_A_FORM = 200
_MOST_FAULTS = 10
_MISLEADING = re.compile(r"^[-(*_]*\d|^\[\d|[;,] *\d|\|")
_MOST_PREVIEWED = 100


def read_pasted_table(form: SeatForm) -> list[RandomTable]:
    """Ask for a table's text, name and options. Return the tables that the caller must save, with this one last.

    The others are tables of Wounds that would be used in its place, changed into ordinary tables. If the text is
    missing or faulty, the problem is on the form and the list is empty. This does not finish the form.
    """
    like = form.maybe("like", "Table to edit", form.library.all(RandomTable), firm=True)
    form.fixed()
    form.title = f"Edit {like.name}" if like else ""
    help = "Paste rows such as “2-4 Wolves”, or a plain list, or a Foundry or Datasworn file."
    text = form.text("text", "Rows", as_text(like) if like else "", most=MOST_FILE_CHARACTERS, kind="file", help=help)
    found = _read_found(form, text) if text else None
    own_name = like.name if like else tidy_line(found.name)[: limits.NAME] if found else ""
    name = form.text("name", "Name", like.name if like else "", required=not own_name) or own_name
    form.layout.help(f"If you leave it empty, it is called “{own_name}”." if own_name and not like else "")
    old = form.library.find(RandomTable, name)
    base = like or old
    for_wounds = _read_for_wounds(form, base, name)
    is_secret = base.secret if base else bool(form.page_only_default(True))
    keys: dict[str, Any] = {
        "name": name or "?",
        "deck": form.flag("deck", "A deck: a drawn row stays out until you shuffle", base.deck if base else False),
        "secret": form.flag("secret", "GM-only: players cannot read it or roll on it", is_secret),
        "for_wounds": for_wounds,
        "was": old.was if old else [],
    }
    if found is None:
        return []
    if found.deck and not keys["deck"]:
        keys["deck"] = True
        form.note("The file says that drawn rows stay out, so this is a deck.")
    for note in found.notes:
        form.warn(note)
    table = _validated(form, keys | {"dice": found.dice}, found, base)
    if table is None:
        return []
    library = form.library.with_entries([table])
    if form.is_shown:
        form.entry_preview = table_preview(library, table)
    # The last table of Wounds is the one that is used, and a table keeps its place when it is replaced.
    charts = [one for one in library.all(RandomTable) if one.for_wounds]
    later = charts[[one.name for one in charts].index(table.name) + 1 :] if for_wounds else []
    return [*map(_not_for_wounds, later), table]


def _read_for_wounds(form: SeatForm, base: RandomTable | None, name: str) -> bool:
    """Ask whether Wounds are to be rolled on the table. In a game that rolls none, ask nothing and return False.

    Saying no is a problem on the form if `name` is that of the game's own table of Wounds.
    """
    if not form.library.find(Feature, WOUNDS):
        return False
    is_usual = RandomTable(name=name).linked(form.library).for_wounds
    help = "A row’s first phrase names the Wound. Add a penalty such as “-1 Agility” if it has one."
    is_ticked = is_usual or bool(base and base.for_wounds)
    if for_wounds := form.flag("for_wounds", "Roll Wounds on this table", is_ticked, help=help):
        form.will("From now on, every Wound is rolled on this table")
    elif is_usual:
        form.problem("for_wounds", f"Wounds are always rolled on a table called “{name}”. Tick this, or rename it.")
    return for_wounds


def _not_for_wounds(table: RandomTable) -> RandomTable:
    """Return a table of Wounds as an ordinary table, with each penalty written in its row's text."""
    rows = [
        structs.replace(row, text=f"{row.text} {_penalty_in_words(row)}".strip(), attribute="", penalty=0)
        for row in table.rows
    ]
    return structs.replace(table, for_wounds=False, rows=rows)


def _penalty_in_words(row: TableRow) -> str:
    """Return a Wound's penalty in brackets, such as "(-1 Agility)", or "" if the row has none."""
    return f"({row.penalty} {row.attribute})" if row.penalty else ""


def offer_to_paste(form: SeatForm, base: Content | None) -> None:
    """Add a button to the workshop's form: "Edit as text" if `base` is a table, or else "Paste a table instead".

    Refuses the form if the table has too many rows for it.
    """
    if not isinstance(base, RandomTable):
        form.offers.append(offer("Paste a table instead", "add_random_table"))
        return
    form.offers.append(offer("Edit as text", "add_random_table", like=base.name))
    if len(base.rows) > _MOST_ROWS_IN_A_FORM:
        form.refuse(
            f"{base.name} has more than {_MOST_ROWS_IN_A_FORM} rows. Use “Edit as text” instead.", rule="Limits"
        )


@lru_cache(maxsize=2)
def _tables_in(text: str, name: str) -> list[FoundTable]:
    """Return the tables in some pasted text or JSON. Raises `Refusal` if it cannot be read.

    The form is drawn again at each change, so the result is cached, and must not be changed.
    """
    text = without_code_fence(text.removeprefix("\ufeff"))
    return read_json(text) if is_json(text) else [read_text(text, name)]


def _read_found(form: SeatForm, text: str) -> FoundTable | None:
    """Return the table in some text, asking which if it has several.

    If it cannot be read or is too large, record the problem on the form and return None.
    """
    name = str(form.args.get("name") or "")[: limits.NAME]
    form.ignore_args("which")
    try:
        tables = _tables_in(text, name)
        if len(tables) > 1:
            by_label = dict(zip(told_apart([one.name or "A table" for one in tables]), tables, strict=True))
            named = [one for one in by_label if fold(name) in (fold(one), fold(one.rpartition(": ")[2]))]
            tables = [
                by_label[form.aim("which", "Which of this file’s tables?", by_label, named[:1] * (len(named) == 1))]
            ]
        check_size(len(tables[0].rows))
        if sum(len(row.text) for row in tables[0].rows) > MAX_BYTES:
            raise Refusal("This table has more text than a pack can hold, which is 1 MB.", "text", "Limits")
    except Refusal as refusal:
        form.problems.append(refusal)
        return None
    return tables[0]


def _validated(form: SeatForm, keys: dict[str, Any], found: FoundTable, base: RandomTable | None) -> RandomTable | None:
    """Return the table with its rows, or record its faults on the form and return None.

    A row whose text `base` has too keeps that row's effects and NPCs, unless only one of the two tables is for Wounds.
    The form warns of any effects that are dropped, and of any penalty that stays as text.
    """
    reader, validator = RowReader(form.library, for_wounds=keys["for_wounds"]), Validator("")
    earlier = _earlier_rows(found, base.rows if base and base.for_wounds == keys["for_wounds"] else [])
    # A text that is too long is refused, so there is no need to read all of it.
    rows = [reader.keys_of(one._replace(text=one.text[: 2 * limits.NOTES])) for one in found.rows]
    try:
        table = validator.validate(keys | {"rows": rows}, RandomTable)
    except BadFile:
        table = None
    faults = validator.faults
    if table:
        pairs = zip(earlier, table.rows, strict=True)
        kept = [structs.replace(old, on=row.on) if old else row for old, row in pairs]
        table = structs.replace(table, rows=kept)
        table = structs.replace(table, dice=table.rolled_dice) if all(one.on for one in found.rows) else table
        faults = _faults(form.library.with_entries([table]), table)
    for fault in faults[:_MOST_FAULTS]:
        form.problem("text", _plainly(fault))
    _warn_of_penalties(form, [reader.penalty_left_in(row.get("text", "")) for row in rows])
    reused = set(map(id, earlier))
    if lost := [row for row in (base.rows if base else ()) if (row.you or row.party) and id(row) not in reused]:
        form.warn(f"This drops the effects of {counted(len(lost), 'row')} whose text has changed or gone.")
    return None if faults else table


def _warn_of_penalties(form: SeatForm, penalties: list[str]) -> None:
    """Warn of the first few penalties that stay as text. `penalties` has an item for each row, which can be ""."""
    if left := [f"“{words}” in row {at}" for at, words in enumerate(penalties, 1) if words]:
        shown = left if len(left) <= 4 else [*left[:3], f"{len(left) - 3} more"]
        form.warn(
            f"You must apply {listed(shown)} yourself. Tableside applies one penalty for each Wound, "
            "if it stands alone in brackets or ends a sentence."
        )


def _earlier_rows(found: FoundTable, rows: list[TableRow]) -> list[TableRow | None]:
    """Return, for each pasted row, the one of `rows` that has the same text, or None.

    Rows that share a text are paired in order, and the last of them is used again for any further copies.
    """
    by_text: dict[str, list[TableRow]] = {}
    for row in rows:
        by_text.setdefault(_one_line(row), []).append(row)
    alike = (by_text.get(one.text, []) for one in found.rows)
    return [same.pop(0) if len(same) > 1 else next(iter(same), None) for same in alike]


def _faults(library: Library, table: RandomTable) -> list[str]:
    """Return the first few faults of a table's rows or, if they have none, those of the whole table."""
    of_rows = (f"rows {at}: {fault}" for at, row in enumerate(table.rows, 1) for fault in library.faults_of(row))
    return list(islice(of_rows, _MOST_FAULTS)) or list(islice(library.faults_of(table), _MOST_FAULTS))


def _plainly(fault: str) -> str:
    """Reword a pack's fault, such as "rows 3: text: …", for someone who has pasted text and knows no keys."""
    fault = re.sub(r"^rows ([0-9]+)(?: \(“.*?”\))?[,:] \w+: ", r"Row \1: ", fault)
    fault = fault.replace("write `again` = 2", "write “Roll twice”").replace("an `on`", "a range")
    return capital(re.sub(r"^(?:rows|dice): ", "", fault))


def _one_line(row: TableRow) -> str:
    """Return a row as `as_text` writes it, without its range. A row with no text says how many more times to roll."""
    return " ".join(f"{row.full_text} {_penalty_in_words(row)}".split()) or f"Roll {counted(row.again, 'more time')}"


def as_text(table: RandomTable) -> str:
    """Return a table's dice, ranges and rows as text that can be edited and pasted back.

    The rows' effects and NPCs are not in it. Pasting restores them from the stored table, for rows whose text is the
    same.
    """
    texts = [_one_line(row) for row in table.rows]
    # A plain list is easier to add to, but a row that starts with a number could be taken for a range there.
    if all(row.on is None for row in table.rows) and not (table.is_usable and any(map(_MISLEADING.search, texts))):
        return "\n".join([*filter(None, [table.dice]), *(f"- {text}" for text in texts)])
    text = io.StringIO()
    ranges = [
        str(table.totals[at][0] if row.on is None and table.is_usable else row.on) for at, row in enumerate(table.rows)
    ]
    rows = zip(ranges, texts, strict=True)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows([[table.rolled_dice, "Result"], *rows])
    return text.getvalue().rstrip("\n")


def table_preview(library: Library, table: RandomTable) -> EntryPreview:
    """Return a preview of a usable table: how it is rolled, and its first 100 rows, each with its chance."""
    words, all_ways = library.once(for_the_gm), sum(table.weights)
    labelled = list(zip(range_labels(table), table.rows, table.weights, strict=True))[:_MOST_PREVIEWED]
    rows = [Row(on or "Card", row_in_words(row, words), [f"{ways / all_ways:.1%}"]) for on, row, ways in labelled]
    more = f"These are the first {len(rows)} of {len(table.rows):,} rows." if len(rows) < len(table.rows) else ""
    return EntryPreview([Listing(how_it_is_rolled(table), rows, more)], [])
