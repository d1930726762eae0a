"""Pasting a random table into the table's own pack."""

from tableside.engine.actions import action
from tableside.engine.audience import GM_ONLY
from tableside.tables.commands.command import TableForm
from tableside.tables.packs.pack_actions import HOW_TO_RESTORE, add_to_own_pack
from tableside.tables.packs.workshop_actions import GROUP


@action(
    "Paste a random table",
    group=GROUP,
    who="gm",
    rule="Random tables",
    icon="table",
    minor=True,
    keywords="add new import encounter deck cards oracle wound chart foundry datasworn",
    file_field="text",
)
def add_random_table(form: TableForm) -> None:
    """Copy a table from a book, a web page or a spreadsheet. It is saved in this table’s own pack."""
    if (workshop := form.table.game.workshop) is None:
        form.refuse(f"{form.table.game.name} has no random tables.")
    entries = workshop.read_pasted_table(form)
    if entries and not form.args.get("like") and form.library.find(type(entries[-1]), entries[-1].name):
        form.warn(f"This replaces the table called {entries[-1].name}. {HOW_TO_RESTORE}")
    form.button = "Save"
    command = form.done()
    add_to_own_pack(form.table, list(entries))
    command.say(f"Saved in “{form.table.own_pack}”: {entries[-1].name}.", GM_ONLY)
