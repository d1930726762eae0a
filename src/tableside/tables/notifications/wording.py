"""The text of a notification, which is written when it is sent, from the items that still apply."""

import re
from typing import NamedTuple

from tableside.engine.log import Entry, seen_by
from tableside.engine.private_text import veil
from tableside.engine.runner import TABLE
from tableside.engine.seats import Seat
from tableside.engine.text import counted, listed, listed_briefly
from tableside.render.markup import DISCORD
from tableside.tables.notifications.types import Contact, Item
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.story import log, unread
from tableside.tables.threads import threads
from tableside.tables.waiting.missed import missed_by
from tableside.tables.waiting.quiet_times import in_own_zone
from tableside.tables.waiting.waits import Pending, all_pending, query_that_opens

# A notification's subject names the first of these kinds that it has.
_SUBJECTS = {
    "pause": "someone has asked for a pause",
    "soon": "time is nearly up",
    "new": "waiting on you",
    "missed": "your time ran out",
    "mention": "you were mentioned",
    "reply": "a reply has come",
    "lapse": "a reply did not come in time",
    "posts": "new posts",
}


class _News(NamedTuple):
    """A notification item that still applies, with its wait or its unread entries."""

    kind: str
    seat: str
    key: str
    wait: Pending | None
    posts: list[Entry]


class PushText(NamedTuple):
    """What a push notification says, the query of the table's page that it opens, and the items that it lists."""

    title: str
    lines: list[str]
    query: dict[str, str]
    items: list[Item]


def _current_news(table: TableDraft, items: list[Item], *, only_public: bool) -> list[_News]:
    """Return the items that still apply: waits and pauses that have not ended, and entries that are still unread.

    With `only_public`, as for Discord, private posts are left out, and so are private waits unless their
    seat has asked for them.
    """
    waits, found = {one.key: one for one in all_pending(table)}, []
    for kind, id, key in items:
        if kind in ("new", "soon"):
            wait, takes_private = waits.get(key), not only_public or pings_in_private(table, id)
            if wait and id in wait.seats and (takes_private or wait.audience.is_public):
                found.append(_News(kind, id, key, wait, []))
        elif kind == "pause":
            if table.meta.pace.safety_pause:
                found.append(_News(kind, id, key, None, []))
        elif kind in _SUBJECTS and (seat := table.meta.member(id)) and not seat.left:
            posts = _unread_entries(table, seat, kind, int(key))
            if posts := [one for one in posts if not only_public or unread.is_public(one)]:
                found.append(_News(kind, id, key, None, posts))
    return found


def pings_in_private(table: TableDraft, seat: str) -> bool:
    """Whether a seat has asked to be pinged in the Discord channel when it is awaited in private."""
    contact = table.meta.private.contacts.get(seat)
    return bool(contact and contact.discord and contact.pings_in_private)


def _unread_entries(table: TableDraft, seat: Seat, kind: str, seq: int) -> list[Entry]:
    """Return the entries that an item is about, and that its seat has not read. `seq` is the item's key."""
    if kind == "posts":
        return unread.posts(table, seat, seq)
    if kind == "mention":
        return [one for one in unread.among(table, seat, [seq]) if not unread.has_replied(table, seat, one)]
    if kind == "missed" and all(one.seq != seq for one in missed_by(table, seat, seq - 1)):
        return []
    return unread.not_yet_read(table, seat, seen_by(table.entries([seq]), seat))


def _subject(table: TableDraft, news: list[_News]) -> str:
    """Return the table's name with the words for the most pressing kind of news, such as "Ashes: waiting on you"."""
    kinds = {one.kind for one in news}
    return f"{table.meta.name}: {next((words for kind, words in _SUBJECTS.items() if kind in kinds), '')}"


def email_text(table: TableDraft, items: list[Item], link: str) -> tuple[str, str]:
    """Return the subject and body of one seat's email. The body is empty if no item still applies."""
    news, name, parts = _current_news(table, items, only_public=False), table.meta.name, []
    if any(one.kind == "pause" for one in news):
        parts.append(f"Someone at {name} has asked for a pause. The deadlines are stopped until you resume the game.")
    if waits := {one.wait.key: one.wait for one in news if one.wait}:
        lines = [f"- {veil(_wait_line(table, wait, news[0].seat))}" for wait in waits.values()]
        parts += [f"{name} is waiting on you:", "\n".join(lines)]
    for post in (post for one in news if one.kind == "mention" for post in one.posts):
        where = _where_posted(table, post, table.meta.member(news[0].seat) or TABLE)
        parts.append(f"{post.voice or post.by} mentioned you{where}:\n{link}/at/{post.seq}")
    if posts := {post.seq: post for one in news if one.kind == "posts" for post in one.posts}:
        lines = [f"- {line}" for line in _digest_lines(table, list(posts.values()), news[0].seat)]
        parts += [f"You have unread posts at {name}:", "\n".join(lines)]
    return _subject(table, news), "\n\n".join([*parts, f"{link}\n"]) if parts else ""


def push_text(table: TableDraft, seat: str, new: list[Item], earlier: list[Item]) -> PushText:
    """Return a push notification that lists whichever items still apply, with the `new` ones first.

    A device keeps one notification for each seat, so this takes the place of the one that listed `earlier`. It opens
    the first thing that it lists. If no item applies, it says that nothing is waiting, and has no `items`.
    """
    ranks = list(_SUBJECTS)
    news = _current_news(table, [*new, *earlier], only_public=False)
    # A question comes before a turn, since it usually holds that turn up.
    news.sort(key=lambda one: not (one.wait and one.wait.is_question))
    news.sort(key=lambda one: ((one.kind, seat, one.key) not in new, ranks.index(one.kind)))
    distinct: dict[tuple[str, str], _News] = {}
    for one in news:
        # A wait is listed once, even if it has a reminder too.
        distinct.setdefault(("wait" if one.wait else one.kind, one.key), one)
    if not distinct:
        return PushText(table.meta.name, ["Nothing is waiting on you now."], {}, [])
    context = table.context(table.meta.member(seat) or TABLE)
    lines = [veil(context.reveal(line)) for one in distinct.values() for line in _push_lines(table, one)]
    items = [(one.kind, seat, one.key) for one in distinct.values()]
    return PushText(_subject(table, news[:1]), list(dict.fromkeys(lines)), _query_that_opens(news[0]), items)


def _push_lines(table: TableDraft, news: _News) -> list[str]:
    """Return the lines of a push notification for one item. They can still have placeholders for private text."""
    if news.wait:
        return [_wait_line(table, news.wait, news.seat)]
    if news.kind == "pause":
        return ["The game is paused until you resume it."]
    if news.kind == "posts":
        return _digest_lines(table, news.posts, news.seat)
    (entry,) = news.posts
    if news.kind == "lapse":
        return [entry.lines[0].text]
    seat = table.meta.member(news.seat) or TABLE
    if news.kind == "missed":
        return [one.text for one in missed_by(table, seat) if one.seq == entry.seq]
    verb = "mentioned you" if news.kind == "mention" else "replied"
    return [f"{entry.voice or entry.by} {verb}{_where_posted(table, entry, seat)}"]


def _where_posted(table: TableDraft, post: Entry, seat: Seat) -> str:
    """Return words such as " in “The mill”" for a post, or "" if its scene had no title that the seat knows.

    A thread with no title of its own is named after its latest scene, which may have begun after the post.
    """
    thread = threads.by_id(table, post.thread)
    title = threads.title_for(table, thread, seat)
    scenes = [] if thread.title else [one for one in log.chapters(table, seat) if one.thread == thread.id]
    if any(one.scene_title and one.seq > post.seq for one in scenes):
        title = next((one.scene_title for one in reversed(scenes) if one.scene_title and one.seq <= post.seq), "")
    return f" in “{title}”" if title else ""


def _query_that_opens(news: _News) -> dict[str, str]:
    """Return the query that opens the table's page at an item's question or entry, or else at its thread."""
    if not (wait := news.wait):
        return {"thread": news.posts[0].thread, "start": str(news.posts[0].seq)} if news.posts else {}
    return query_that_opens(wait.thread, wait.key, wait.post, is_question=wait.is_question)


def _thread_title(table: TableDraft, thread: str, seat: str) -> str:
    """Return a thread's title as a seat knows it. `thread` and `seat` are ids."""
    return threads.title_for(table, threads.by_id(table, thread), table.meta.member(seat) or TABLE)


def _wait_line(table: TableDraft, wait: Pending, seat: str) -> str:
    """Return a line for one wait, with its thread if that is needed, and its deadline. It can have placeholders."""
    stored = table.meta.waits[wait.key]
    due, why = stored.deadline, stored.why_moved and f", {stored.why_moved}"
    has_several = len(table.context(table.meta.member(seat) or TABLE).readable_scenes()) > 1
    where = f", in “{_thread_title(table, wait.thread, seat)}”" if wait.post or has_several else ""
    return f"{wait.title}{where}" + (f" (by {in_own_zone(table.meta, seat, due)}{why})" if due else "")


def _digest_lines(table: TableDraft, posts: list[Entry], seat: str) -> list[str]:
    """Return one line for each thread, saying how many of the posts are in it and who wrote them."""
    lines = []
    for thread in dict.fromkeys(post.thread for post in posts):
        names = [post.voice or post.by for post in posts if post.thread == thread]
        by = listed_briefly(list(dict.fromkeys(names)))
        lines.append(f"{_thread_title(table, thread, seat)}: {counted(len(names), 'post')}, by {by}")
    return lines


def is_discord_id(text: str) -> bool:
    """Whether Discord would take this as an id. It refuses a whole message that names one of 2^63 or more."""
    return re.fullmatch("[0-9]{15,19}", text) is not None and int(text) < 2**63


def discord_text(table: TableDraft, items: list[Item], link: str) -> tuple[str, list[str]]:
    """Return a Discord message and the user ids that it pings. The message is "" if no item is left to announce.

    Others may read the channel, so it names only the seats and the kind of notification, as in "Waiting on Ann."
    Private items are left out, except the waits of a seat that has asked for those. So are the new waits of those who
    play in Discord, since the bot announces them.
    """
    meta, pings = table.meta, []
    openings = {
        "pause": "Someone has asked for a pause. Waiting on",
        "new": "Waiting on",
        "soon": "Time is nearly up for",
        "mention": "Mentioned:",
        "posts": "New posts for",
    }
    names: dict[str, list[str]] = {kind: [] for kind in openings}
    # The bot announces new waits to its own players, with a button.
    items = [
        (kind, seat, key) for kind, seat, key in items if not (kind == "new" and meta.private.plays_in_discord(seat))
    ]
    # Each seat is named once: for a pause, or else for its latest wait, if it has one.
    news = sorted(
        _current_news(table, items, only_public=True),
        key=lambda one: (one.kind == "pause", bool(one.wait), one.kind == "mention"),
    )
    for seat, kind in {one.seat: one.kind for one in news}.items():
        if is_discord_id(user := meta.private.contacts.get(seat, Contact()).discord):
            pings.append(user)
        names[kind].append(f"<@{user}>" if user in pings else DISCORD.escape(meta.name_of(seat)[:20]))
    lines = [f"{openings[kind]} {listed(some)}." for kind, some in names.items() if some]
    return "\n".join([f"**{DISCORD.escape(meta.name)}**", *lines, f"<{link}>"]) if lines else "", pings
