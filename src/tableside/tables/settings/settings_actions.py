"""The GM's actions on the table itself: renaming it, allowing real dice, rules notes, archiving and deleting."""

from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.text import fold
from tableside.engine.text_edits import read_edit
from tableside.render.checks import ON_A_PAGE
from tableside.tables.commands.command import TableForm
from tableside.tables.settings.queries import built_in_kinds
from tableside.tables.story.words import check_public
from tableside.tables.waiting.deadlines import set_paused


@action("Rename table", who="gm", icon="pencil", minor=True)
def rename_table(form: TableForm) -> None:
    """Everyone’s links keep working."""
    name = form.text("name", "Table name", form.meta.name)
    form.save("Rename").say(f"This table is now called {name}.")
    form.meta.name = name


# Stored entries name this action by its id.
@action("Allow real dice", id="table_settings", who="gm", icon="dice-5", minor=True)
def allow_real_dice(form: TableForm) -> None:
    """Let people roll their own dice and type in the results. The story marks those rolls as “real dice”."""
    is_allowed = form.flag("real_dice", "Allow real dice", not form.meta.real_dice)
    form.save().say(f"Real dice are {'now' if is_allowed else 'no longer'} allowed.")
    form.meta.real_dice = is_allowed


@action("Hide built-in NPCs and gear", group="Workshop", who="gm", icon="eye-off", minor=True)
def hide_built_ins(form: TableForm) -> None:
    """List only your own NPCs or gear when you add an NPC, give loot, prepare a scene or build a character.

    Anything that is already in play or in a prepared scene keeps working.
    """
    if not (kinds := built_in_kinds(form.table)):
        form.refuse("This game has no built-in NPCs or gear.")
    now = form.meta.hidden_built_ins
    hidden = [kind for kind, noun in kinds.items() if form.flag(noun.lower(), f"Hide the built-in {noun}", kind in now)]
    form.save().say_to_sender("Your choice of built-in content is saved.")
    form.meta.hidden_built_ins = hidden


@action("Add notes to the rules page", who="gm", minor=True)
def rules_notes(form: TableForm) -> None:
    """Everyone reads these at the top of this table’s rules page. Write in Markdown."""
    notes = read_edit(form, "text", "Notes", form.meta.rules_notes, most=limits.POST)
    check_public(form, "text", notes, ON_A_PAGE)
    form.save().say("The notes on the rules page have changed.")
    form.meta.rules_notes = notes


@action("Archive or reopen this table", who="gm", minor=True, while_archived=True)
def archive(form: TableForm) -> None:
    """Everyone can read an archived table, but nobody can play. Deadlines stay paused until you resume them."""
    # Archiving and reopening both leave the deadlines paused, unless the table has no pace.
    meta = form.meta
    archived = form.flag("archived", "Archived", not meta.archived)
    form.fixed()
    form.title = "Archive this table" if archived else "Reopen this table"
    form.save(form.title).say("This table is archived." if archived else "This table is open again.")
    if archived != meta.archived and meta.pace.kind != "none":
        set_paused(form.table, True)
    meta.archived = archived


@action("Delete this table", who="gm", while_archived=True)
def delete_table(form: TableForm) -> None:
    """This permanently deletes the table and its story for everyone. To keep a copy, export it first."""
    name = form.text("name", "To confirm, type the table’s name")
    if name and fold(name) != fold(form.meta.name):
        form.problem("name", f"That is not its name. Type “{form.meta.name}”.")
    form.button = "Delete permanently"
    form.done()
    form.table.is_deleted = True
