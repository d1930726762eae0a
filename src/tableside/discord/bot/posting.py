"""Turning a Discord message into a post, and following its edits and its deletion. These functions block."""

import re
import tempfile
from contextlib import suppress
from typing import Any, NamedTuple

from tableside.discord import records
from tableside.discord.bot.directory import Place
from tableside.discord.records import CHANNEL, Copy
from tableside.engine.errors import Refusal
from tableside.engine.log import Entry
from tableside.tables import FOR_READERS, GM, Account, DiscordReader, Source, Tables

# The brackets need not be closed, but if they close before the end, the rest of the message is in character.
_OUT_OF_CHARACTER = re.compile(r"(?is)\(\((?!.*\)\)[^)])(.*?)(?:\)\))?|ooc:\s*(.*)")


class Written(NamedTuple):
    """A message from a linked player."""

    source: Source
    text: str
    # The description and the bytes of each of its pictures.
    pictures: list[tuple[str, bytes]]
    # The id of the message that it replies to, or 0.
    replies_to: int = 0


def posted_as(table: DiscordReader, source: Source) -> tuple[Account, Entry] | None:
    """Return the account that wrote a message and the entry that it became, or None if it is not a post here."""
    request = table.request_id(source)
    found = ((account, table.entry_sent_by(account, request)) for account in table.accounts.values())
    return next(((account, entry) for account, entry in found if entry), None)


def entry_shown_by(table: DiscordReader, account: Account, source: Source) -> Entry | None:
    """Return the entry that one of our messages shows, or that a player's message became.

    It is as the account sees it. Return None if there is no such entry, or if they may not see it.
    """
    posted = posted_as(table, source)
    seq = posted[1].seq if posted else records.load(table, records.message_key(source.message), int)
    return table.reader_for(account).entry(seq) if seq else None


def post(tables: Tables, table: DiscordReader, account: Account, thread: str | None, written: Written) -> None:
    """Post a message in a thread, or privately if `thread` is None. Doing so again is harmless. Raises `Refusal`."""
    request = table.request_id(written.source)
    if table.entry_sent_by(account, request):
        return
    source = Source(written.source.place, written.replies_to)
    cause = entry_shown_by(table, account, source) if written.replies_to else None
    args: dict[str, Any] = {"thread": thread} if thread else _privately(table, account, cause)
    if cause and cause.post and cause.thread == args["thread"]:
        args["reply_to"] = cause.seq
    args["text"], args["ooc"] = _words(written.text)
    images = []
    for description, data in written.pictures:
        with tempfile.TemporaryFile() as file:
            file.write(data)
            file.seek(0)
            images.append(tables.add_image(table.id, account.token, file, description, request).id)
    tables.submit(table.id, account.token, request, "post", args | {"images": images})


def table_meant(tables: list[DiscordReader], user: int, replied_to: Source) -> DiscordReader:
    """Return a user's only table, or the one with the message that they replied to. Raises `Refusal` if none has it."""
    found = (
        tables if len(tables) == 1 else [one for one in tables if entry_shown_by(one, one.accounts[user], replied_to)]
    )
    if not found:
        raise Refusal("You play at several tables. Reply to one of my messages from the table that you mean.")
    return found[0]


def _words(text: str) -> tuple[str, bool]:
    """Return a message's words, and whether all are out of character: in ((double brackets)), or after "OOC:"."""
    aside = _OUT_OF_CHARACTER.fullmatch(text.strip())
    words = aside and (aside[1] or aside[2])
    return (words, True) if words else (text, False)


def _privately(table: DiscordReader, account: Account, cause: Entry | None) -> dict[str, Any]:
    """Return the arguments that say who reads a direct message. It never becomes public.

    A reply goes to whoever read its `cause`. Anything else goes to the player's private scene, or else to the GM.
    """
    reader = table.reader_for(account)
    thread = (reader.in_thread(cause.thread) if cause else reader.at_home()).thread()
    if cause and cause.post and cause.post.to.is_private:
        return {"thread": thread.id, "to": [seat for seat in cause.post.to.seats if seat != account.seat] or [GM]}
    if thread.private:
        return {"thread": thread.id, FOR_READERS: thread.readers}
    return {"thread": thread.id, "to": [GM]}


def edit(tables: Tables, table: DiscordReader, source: Source, text: str, version: str) -> None:
    """Give a message's post the text of one `version` of it, unless that was done before. Raises `Refusal`.

    It does nothing if the message is not a post at this table.
    """
    if (posted := posted_as(table, source)) is None:
        return
    account, entry = posted
    # An edit cannot put a post out of character, so there any new brackets stay in its text.
    request, words = table.request_id(source, version), _words(text)[0] if entry.post and entry.post.ooc else text
    if not table.entry_sent_by(account, request):
        tables.submit(table.id, account.token, request, "edit_post", {"seq": entry.seq, "text": words})


def hide(tables: Tables, table: DiscordReader, source: Source) -> None:
    """Hide the post of a message that has been deleted, unless we deleted it ourselves."""
    if (posted := posted_as(table, source)) is None:
        return
    account, entry = posted
    copy = records.load(table, records.copy_key(CHANNEL, entry.seq), Copy)
    if entry.post and not entry.post.hidden and not (copy and copy.replaces_original):
        # An archived table refuses this, and nobody is left to tell.
        with suppress(Refusal):
            args = {"seq": entry.seq, "hidden": True}
            tables.submit(table.id, account.token, table.request_id(source, "deleted"), "hide_post", args)


def recent_sources(table: DiscordReader, place: Place) -> list[Source]:
    """Return the messages in a place that became the table's latest posts, leaving out those that are hidden."""
    account = table.accounts[place.id] if place.is_direct else None
    reader = table.reader_for(account) if account else table.public
    entries = (entry for card in reader.page_before().cards for entry in card.entries)
    posts = [
        one.seq for one in entries if one.post and not one.post.hidden and (not account or one.seat == account.seat)
    ]
    return [source for source in table.sources(posts).values() if source == place.source(source.message)]


def last_heard(tables: list[DiscordReader], place: Place) -> int:
    """Return the id of the latest message in a place that needs no more attention."""
    return max(records.load(table, f"heard {place.id}", int) or 0 for table in tables)


def note_heard(table: DiscordReader, place: Place, message: int) -> None:
    """Store that a place's messages up to this id are dealt with, so that none of them is posted later."""
    records.store(table, {f"heard {place.id}": message})


def refused_version(table: DiscordReader, message: int) -> str | None:
    """Return which version of a message was refused, or None if its latest one was not."""
    return records.load(table, f"refused {message}", str)


def note_refused(table: DiscordReader, message: int, version: str | None) -> None:
    """Store which version of a message was refused, or with None, forget that any was."""
    records.store(table, {f"refused {message}": version})
