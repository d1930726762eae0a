"""Posts that wait for replies. A post waits on each chosen player until they next post or act in its thread."""

from msgspec import structs

from tableside.engine.actions import ActionSpec
from tableside.engine.audience import Audience
from tableside.engine.errors import Refusal
from tableside.engine.log import Entry
from tableside.tables.commands.command import Command
from tableside.tables.meta import TableMeta
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.types import GM
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread
from tableside.tables.waiting.types import AwaitedReply

MAX_AWAITED = 100


def wait_for(meta: TableMeta, reply: AwaitedReply) -> None:
    """Start waiting for replies to a post. Raises `Refusal` if too many posts are waiting.

    The author's earlier posts to the same thread and audience stop waiting on the same seats.
    """
    for earlier in meta.replies:
        if (earlier.thread, earlier.author, earlier.to) == (reply.thread, reply.author, reply.to):
            earlier.seats = [seat for seat in earlier.seats if seat not in reply.seats]
    meta.replies = [*(one for one in meta.replies if one.seats), reply]
    if len(meta.replies) > MAX_AWAITED:
        raise Refusal(f"At most {MAX_AWAITED} posts can wait for replies at once.", "awaits", "Limits")


def still_waiting(table: TableDraft) -> list[AwaitedReply]:
    """Return the posts that still wait for replies, each with only the seats that can still reply.

    Posts in closed threads are left out. The results are copies, so changing one changes nothing that is stored.
    """
    meta, found = table.meta, []
    open_threads = {thread.id: thread for thread in meta.threads if not thread.finished}
    for reply in meta.replies:
        if thread := open_threads.get(reply.thread):
            able = [one.id for one in meta.seated() if one.id in reply.seats and thread.readers.includes(one)]
            found += [structs.replace(reply, seats=able)] if able else []
    return found


def keep_for_undo(table: TableDraft, seq: int, before: list[AwaitedReply]) -> None:
    """Store the awaited replies from `before` that the change `seq` ended, so that undo can bring them back.

    Those of changes that have left the undo stack are forgotten.
    """
    private, undoable = table.meta.private, {change.seq for change in table.meta.changes}
    now = {(reply.seq, seat) for reply in still_waiting(table) for seat in reply.seats}
    ended = [structs.replace(one, seats=[seat for seat in one.seats if (one.seq, seat) not in now]) for one in before]
    private.ended_replies = {old: some for old, some in private.ended_replies.items() if old in undoable}
    if ended := [reply for reply in ended if reply.seats]:
        private.ended_replies[seq] = ended


def move_to_joined_scene(meta: TableMeta, ending: Thread, into: Thread) -> None:
    """Move the awaited replies from the scene `ending` to the scene `into`, without widening who knows of them."""
    for reply in meta.replies:
        if reply.thread == ending.id:
            reply.thread, reply.to = into.id, reply.to & ending.readers


def restore_after_undo(table: TableDraft, seq: int) -> None:
    """Wait again for the replies that the undone change `seq` ended.

    Posts that were still waiting also go back to waiting in the thread where they were written, if it is open. This
    matters when the joining of two scenes is undone.
    """
    meta = table.meta
    open_threads = {thread.id for thread in meta.threads if not thread.finished}
    written_in = {post.seq: post.thread for post in table.entries([reply.seq for reply in meta.replies])}
    for reply in meta.replies:
        if written_in.get(reply.seq) in open_threads:
            reply.thread = written_in[reply.seq]
    for ended in meta.private.ended_replies.pop(seq, ()):
        if same := next((one for one in meta.replies if one.seq == ended.seq), None):
            same.seats += ended.seats
        else:
            meta.replies.append(ended)


def record_reply(command: Command) -> list[str]:
    """Stop waiting on a command's sender, and on the seats that it answers for, if the command counts as a reply.

    It answers only earlier posts in its own thread. It does not count if only the GM can see it, if it is whispered to
    someone other than the post's author, or if it is an out-of-character aside.

    Returns the ids of the other seats whose posts it has answered.
    """
    table, entry = command.table, command.entry
    if not table.meta.replies or not command.replies_with or entry.audience() == Audience([GM]):
        return []
    answering, authors = {entry.seat, *_spoken_for(command, command.replies_with)}, set()
    whispered_to = entry.post.to.seats if entry.post else ()
    for reply in (one for one in table.meta.replies if one.thread == entry.thread and one.seq < entry.seq):
        # A whisper to someone else is no reply, and others would learn of it by the wait's ending.
        if reply.author in (whispered_to or [reply.author]) and not _is_an_aside(table, entry, reply):
            if answering.intersection(reply.seats):
                authors.add(reply.author)
            reply.seats = [seat for seat in reply.seats if seat not in answering]
    return sorted(authors - {entry.seat})


def _is_an_aside(table: TableDraft, entry: Entry, reply: AwaitedReply) -> bool:
    """Whether a post in a scene is out of character, while the post that waits is in character."""
    if not (entry.post and entry.post.ooc) or threads.by_id(table, entry.thread).kind == "talk":
        return False
    return not any(asking.post and asking.post.ooc for asking in table.entries([reply.seq]))


def _spoken_for(command: Command, action: ActionSpec) -> list[str]:
    """Return the ids of the other seats that a command's sender answers for.

    Those are the player and stand-in of the character who speaks and, when the GM posts, players who are away. The GM
    answers for a character's player only with a post or a free roll, unless that player has no device.
    """
    speaker, is_gm, members = command.speaker, command.seat.gm, command.table.meta.members
    players = [one for one in members if speaker and one.id in (speaker.seat, speaker.stand_in)]
    voiced = [one.id for one in players if not is_gm or one.no_device or action.is_message]
    return voiced + [one.id for one in members if is_gm and one.away and action.id == "post"]
