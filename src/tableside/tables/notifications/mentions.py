"""Mentions in posts. `@name` can be a player's name or their character's."""

from collections import Counter
from collections.abc import Sequence

from tableside.engine.log import Entry
from tableside.engine.text import bare, fold
from tableside.render import markdown
from tableside.tables.notifications import outbox
from tableside.tables.notifications.types import Mention
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.threads.threads import players_of

MAX_MENTIONS_KEPT = 10


def _seats_by_name(table: TableDraft) -> dict[str, set[str]]:
    """Map each name that can be mentioned to the seats that it notifies. A unique first name also counts."""
    named: list[tuple[str, set[str]]] = [(member.name, {member.id}) for member in table.meta.seated()]
    named += [(hero.name, players_of([hero])) for hero in table.state.world.heroes_anywhere()]
    firsts = [(bare(name).partition(" ")[0], seats) for name, seats in named]
    counts = Counter(fold(name) for name, _ in firsts)
    found: dict[str, set[str]] = {}
    for name, seats in [*named, *((name, seats) for name, seats in firsts if counts[fold(name)] == 1)]:
        found.setdefault(name, set()).update(seats)
    return found


def names_of(table: TableDraft, seat: str) -> list[str]:
    """Return the names by which a post can mention the seat with this id."""
    return [name for name, seats in _seats_by_name(table).items() if seat in seats]


def mentioned_in(table: TableDraft, text: str, totals: Sequence[str]) -> list[str]:
    """Return the names that a post mentions, each once and as it was typed.

    `totals` are the results of the post's inline rolls, which are needed to parse its Markdown.
    """
    return markdown.mentions(text, totals, list(_seats_by_name(table))) if "@" in text else []


def notify(table: TableDraft, entry: Entry) -> None:
    """Record a mention for each seat that an entry's post names, if it can read the post and has not been told yet.

    The post's author is skipped, and a hidden post mentions nobody. It also queues a notification, unless the seat is
    away or the post already waits on its reply.
    """
    post = entry.post
    if not (post and post.mentions) or post.hidden:
        return
    typed, readers = {fold(name) for name in post.mentions}, post.to & entry.readers
    called = {seat for name, seats in _seats_by_name(table).items() if fold(name) in typed for seat in seats}
    for member in table.meta.seated():
        earlier = table.meta.private.mentions.get(member.id, [])
        is_news = member.id != entry.seat and all(one.seq != entry.seq for one in earlier)
        if member.id in called and readers.includes(member) and is_news:
            table.meta.private.mentions[member.id] = [*earlier, Mention(entry.seq, entry.thread)][-MAX_MENTIONS_KEPT:]
            if not (member.away or member.id in post.awaits):
                outbox.add(table, "mention", [member.id], str(entry.seq), is_public=readers.is_public)
