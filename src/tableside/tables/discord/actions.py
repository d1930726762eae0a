"""Starting and stopping the copying of a table's story to Discord."""

from tableside.engine.actions import action
from tableside.tables.commands.command import TableForm
from tableside.tables.discord.types import IS_MIRRORED
from tableside.tables.notifications import outbox
from tableside.tables.persistence.draft import TableDraft


def set_mirroring(table: TableDraft, is_on: bool) -> None:
    """Copy the story to the table's webhook from the next entry on, or stop. If it is on already, it carries on.

    This only records the choice, and does not check that there is a webhook. The Discord front end does the copying.
    """
    private = table.meta.private
    if is_on != (private.mirrors_after is not None):
        private.mirrors_after = table.seq if is_on else None
        table.changes.documents[IS_MIRRORED] = "{}" if is_on else None


def remove_webhook(table: TableDraft) -> None:
    """Forget the table's webhook and its channel, stop copying the story, and drop the queued Discord notifications."""
    table.meta.private.webhook = table.meta.private.channel = None
    set_mirroring(table, False)
    outbox.reset_recipient(table, "")


@action("Copy the story to Discord", who="gm", minor=True)
def mirror_story(form: TableForm) -> None:
    """While the story is copied, each new public post and roll appears in the webhook’s channel. Secrets never do."""
    private = form.meta.private
    if private.channel:
        form.refuse(f"The bot already copies the story to #{private.channel.name}.")
    if not (private.webhook or private.mirrors_after is not None):
        form.refuse("First paste a webhook’s address under “Discord notifications” in Settings.")
    is_on = form.flag("on", "Copy the public story to the channel", private.mirrors_after is None)
    form.fixed()
    form.save("Start copying" if is_on else "Stop copying").say(
        f"The story is {'now' if is_on else 'no longer'} copied to Discord."
    )
    set_mirroring(form.table, is_on)


@action("Unlink the Discord channel", who="gm", minor=True, searchable=False, while_archived=True)
def unlink_discord(form: TableForm) -> None:
    """The story stops going to Discord, and nobody can play from there. What is already in the channel stays."""
    if (channel := form.meta.private.channel) is None:
        form.refuse("This table is not linked to a Discord channel.")
    form.button = "Unlink"
    form.done().say(f"This table is no longer played in #{channel.name} on Discord.")
    remove_webhook(form.table)
