"""Posts, whispers and free rolls. None of them changes the game."""

from collections.abc import Collection

from tableside import dice
from tableside.dice.tree import MAX_LENGTH
from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.common_fields import read_modifier
from tableside.engine.errors import NotYours
from tableside.engine.images import MOST_IMAGES
from tableside.engine.log import Entry, Post
from tableside.engine.text import listed
from tableside.engine.text_edits import read_list_base
from tableside.render import markdown
from tableside.render.checks import TOO_MANY_LINKS
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.meta import TableMeta
from tableside.tables.notifications import mentions
from tableside.tables.prep.image_actions import read_image_edit
from tableside.tables.prep.links import links_in
from tableside.tables.seats.types import GM, Member
from tableside.tables.story.redrawing import mark_for_redraw
from tableside.tables.story.voices import default_thread, read_character, read_voice, speak_under
from tableside.tables.story.words import (
    WORDS,
    check_brackets,
    check_public,
    read_markdown,
    read_markdown_edit,
    roll_freely,
    write_post,
)
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread
from tableside.tables.waiting import replies
from tableside.tables.waiting.types import AwaitedReply

MAX_EDITS = 20
REACTIONS = {"👍": "Like", "❤️": "Love", "😂": "Laugh", "😮": "Gasp", "😢": "Weep", "🎲": "Luck"}


def _read_thread(form: TableForm) -> Thread:
    """Return the open thread that the hidden field `thread` names, or else the default one.

    The command is logged there.
    """
    thread = form.pick_thread(threads.open_to(form.table, form.seat), default_thread(form))
    form.fixed()
    return thread


@action("Post", place="thread", is_message=True, searchable=False)
def post(form: TableForm) -> None:
    """Write in Markdown. Dice in double brackets, such as [[2d6+1]], are rolled when you post. [[A name]] is a link."""
    # A post can be whispered, reply to another, carry pictures, and wait on other seats' replies. One that is in
    # character, in a scene and not whispered also becomes the sender's `last_post`.
    text = read_markdown(form, "text", "Your words", required=not form.args.get("images"))
    thread = _read_thread(form)
    speaker = read_character(form, thread)
    voice = read_voice(form, speaker)
    ooc = form.flag("ooc", "Out of character")
    audience = _read_whisper(form, thread)
    awaited = _read_awaited(form, audience & thread.readers)
    reply_to = _read_reply_to(form, thread, audience)
    images = form.images("images", "Pictures")
    _check_hidden_text(form, text, audience)
    check_brackets(form, "text", text)
    command = form.done()
    entry = command.entry
    if voice and not ooc:
        speak_under(command, thread, voice)
    written = write_post(command, text, "text", audience, speaker or command.speaker)
    written.ooc, written.reply_to, written.awaits, written.images = ooc, reply_to, awaited, images
    command.speak_as(None if ooc else speaker)
    if awaited:
        by, name = form.seat.id, entry.voice or entry.by
        reply = AwaitedReply(seq=entry.seq, thread=thread.id, author=by, speaker=name, to=audience, seats=list(awaited))
        replies.wait_for(form.meta, reply)
    if thread.kind == "scene" and audience.is_public and not ooc:
        form.seat.last_post = entry.seq


def _check_hidden_text(form: TableForm, text: str, audience: Audience) -> None:
    """Add a problem if `text` has markup that is meant to hide it, unless only its writer and the GM can read it."""
    if not Audience([form.seat.id, GM]).covers(audience):
        check_public(form, "text", text)


def _read_whisper(form: TableForm, thread: Thread) -> Audience:
    """Ask whom to whisper to, and return the post's audience. That is `EVERYONE` if it is not a whisper.

    A whisper always includes its sender, and can go only to readers of `thread`. An empty `to` list is a problem.
    """

    def why_not(seat: Member) -> str | None:
        return None if thread.readers.includes(seat) else f"{seat.name} cannot read this thread."

    # An empty list must not quietly make a whisper public.
    least = int(form.args.get("to") is not None)
    to = form.picks("to", "Whisper to", form.meta.seated(), least=least, why_not=why_not)
    return Audience(sorted({form.seat.id, *(seat.id for seat in to)})) if to else EVERYONE


def _read_awaited(form: TableForm, readers: Audience) -> list[str]:
    """Ask whose replies the post waits for, and return their seat ids.

    The sender cannot choose themselves, or anyone outside `readers`.
    """

    def why_not(seat: Member) -> str | None:
        if seat is form.seat:
            return "You cannot ask yourself for a reply."
        return (
            None
            if readers.includes(seat)
            else f"{seat.name} cannot read this post, so you cannot ask them for a reply."
        )

    return [seat.id for seat in form.picks("awaits", "Ask for a reply from", form.meta.seated(), why_not=why_not)]


def _read_reply_to(form: TableForm, thread: Thread, audience: Audience) -> int:
    """Return the number of the post that is being replied to, or 0.

    It is a problem if the sender sees no such post in `thread`, or if a reply to a whisper would reach more people.
    """
    seq = form.number("reply_to", "In reply to", most=2**31 - 1)
    form.fixed()
    found = _seen_post(form, seq) if seq else None
    if seq and not (found and found[0].thread == thread.id):
        form.problem("reply_to", "There is no such post in this thread to reply to.")
    elif found and not (found[1].to | Audience([GM])).covers(audience):
        names = listed(form.meta.name_of(id) for id in found[1].to.seats if id != form.seat.id) or "yourself"
        form.problem("reply_to", f"That post was a whisper, so your reply must be a whisper to {names}.")
    return seq


@action("Roll dice", group="Dice", icon="dices", place="thread", is_message=True)
def roll(form: TableForm) -> None:
    """Roll any dice, such as 2d6+1, 4dF or 2d6 vs 9. The result is posted, and changes nothing on a sheet."""
    expression = form.text("expression", "Dice", most=MAX_LENGTH, suggest=["2d6", "4dF", "d6", "d20", "d%"])
    roller = read_character(form, _read_thread(form))
    secret = form.gm_only = form.flag("secret", "Secret", help="Only you and the GM see it.")
    typed = (
        form.text("faces", "Your own dice", required=form.seat.own_dice, most=MAX_LENGTH) if form.meta.real_dice else ""
    )
    field, faces = "expression", None
    try:
        if expression:
            dice.parse(expression)
        field = "faces"
        faces = dice.read_faces(typed) or None
    except dice.DiceError as error:
        form.problem(field, str(error))
    mods = read_modifier(form)
    form.layout.section(WORDS, folded=True)
    words = read_markdown(form, "words", "Your words", required=False)
    if not secret:
        check_public(form, "words", words)
    check_brackets(form, "words", words)
    form.button = "Roll"
    command, audience = form.done(), Audience([form.seat.id]) if secret else EVERYONE
    command.speak_as(roller)
    if words:
        write_post(command, words, "words", audience, roller)
    roll_freely(command, expression, "faces" if faces else "expression", audience, roller, faces, mods)


def _seen_post(form: TableForm, seq: int) -> tuple[Entry, Post] | None:
    """Return an entry and its post, unredacted, or None if the sender cannot see that post."""
    entry = next(iter(form.table.entries([seq])), None)
    seen = entry and entry.seen_by(form.seat)
    return (entry, entry.post) if entry and entry.post and seen and seen.post else None


def _read_post(form: TableForm) -> tuple[Entry, Post]:
    """Return the entry and post that the hidden field `seq` names.

    Refuse the form if the sender cannot see that post.
    """
    seq = form.number("seq", "Post", most=2**31 - 1)
    form.fixed()
    return _seen_post(form, seq) or form.refuse("That post was not found. Use the ⋯ menu on the post.", "seq")


def _read_own_post(form: TableForm, *, gm_too: bool) -> tuple[Entry, Post]:
    """Return the entry and post that the hidden field `seq` names. Raises `NotYours` unless it is the sender's.

    With `gm_too`, the GM may name anyone's post. The form is refused if the sender cannot see the post.
    """
    entry, post = _read_post(form)
    if entry.seat != form.seat.id and not (gm_too and form.seat.gm):
        raise NotYours("That post is someone else's.", "seq")
    return entry, post


def _log_amendment(command: Command, entry: Entry, post: Post, what: str) -> None:
    """Store a changed post, and log a quiet line such as "Ann edited a post" for its readers.

    The command's entry moves to the post's thread, and makes open pages redraw the post.
    """
    command.table.amend(entry)
    command.entry.touches, command.entry.quiet = [entry.seq], True
    command.entry.thread, command.entry.readers = entry.thread, entry.readers
    command.say(f"{command.seat.name} {what}.", post.to)


def _take_off_the_screen(meta: TableMeta, entry: Entry, images: Collection[str]) -> None:
    """Clear the TV view if `entry` put a picture there, and that picture is among the removed `images`."""
    if entry.action == "show_on_screen" and meta.on_screen in images:
        meta.on_screen = ""


def _check_edited_brackets(form: TableForm, text: str, post: Post) -> None:
    """Add a problem if a post's new text changes its rolls, or has too many links."""
    # The rolls were already made, so only compare them. Their notation may no longer be accepted.
    if markdown.inline_rolls(text, post.totals) != (rolls := markdown.inline_rolls(post.text, post.totals)):
        kept = (
            f"Keep these, in this order: {' '.join(f'[[{one}]]' for one in rolls)}"
            if rolls
            else "This post had no rolls."
        )
        form.problem("text", f"An edit cannot add, change or remove a roll. {kept}")
    if len(markdown.links(text, post.totals)) > limits.LINKS:
        form.problem("text", TOO_MANY_LINKS, "Limits")


@action("Edit a post")
def edit_post(form: TableForm) -> None:
    """The post is marked as edited, and the GM can read the old text. Its dice are not rolled again."""
    # Only its author can edit a post. The old text is kept, and anyone who is newly mentioned is notified.
    entry, post = _read_own_post(form, gm_too=False)
    has_images = bool(form.args.get("images", post.images))
    text = read_markdown_edit(form, "text", "Your words", post.text, required=not has_images)
    # The sender controls that list, so keep only the pictures that they may see.
    began = read_list_base(form, "images", post.images)[:MOST_IMAGES]
    began = [id for id in began if id in post.images or form.context.album.words(id) is not None]
    images = read_image_edit(form, "images", post.images, began)
    _check_hidden_text(form, text, post.to)
    if not entry.is_imported:
        _check_edited_brackets(form, text, post)
    if len(post.earlier) >= MAX_EDITS:
        form.refuse(f"A post can be edited at most {MAX_EDITS} times.", rule="Limits")
    form.button = "Save"
    command = form.done()
    if (text, images) == (post.text, post.images):
        command.say_unchanged()
        return
    _take_off_the_screen(form.meta, entry, {*post.images} - {*images})
    post.earlier.append(post.text)
    post.text, post.edited, post.images = text, True, images
    if entry.is_imported:
        post.html = markdown.to_html_as_typed(text)
    else:
        post.mentions = mentions.mentioned_in(form.table, text, post.totals)
        post.html = markdown.to_html(text, post.totals, post.mentions)
        post.links = links_in(form.table, text, post.links, entry.thread, post.totals, post.earlier[-1])
        mentions.notify(form.table, entry)
    _log_amendment(command, entry, post, "edited a post")


@action("Hide a post")
def hide_post(form: TableForm) -> None:
    """Only its author and the GM can read a hidden post. Others still see its dice rolls."""
    # This hides a post or shows it again. The post stops waiting for replies, and hiding it takes its picture off the
    # shared screen.
    entry, post = _read_own_post(form, gm_too=True)
    if post.hidden_by_gm and not form.seat.gm:
        raise NotYours("The GM hid this post, and only the GM can show it again.", "seq")
    hidden = form.flag("hidden", "Hidden", not post.hidden)
    form.fixed()
    form.title = form.button = "Hide it" if hidden else "Show it again"
    command = form.done()
    if (hidden, hidden and form.seat.gm) == (post.hidden, post.hidden_by_gm):
        command.say_unchanged()
        return
    post.hidden = hidden
    _take_off_the_screen(form.meta, entry, post.images if hidden else ())
    post.hidden_by_gm = post.hidden and form.seat.gm
    form.meta.replies = [one for one in form.meta.replies if one.seq != entry.seq]
    _log_amendment(command, entry, post, "hid a post" if post.hidden else "showed a post again")


@action("React to a post", searchable=False)
def react(form: TableForm) -> None:
    """Add an emoji to a post. Nobody gets a notification."""
    # This adds or removes the sender's emoji on the post's stored entry.
    entry, post = _read_post(form)
    if post.hidden:
        form.refuse("That post is hidden.", "seq")
    # A heart is typed with and without the mark that makes it an emoji.
    sent = "❤️" if form.args.get("emoji") == "❤" else form.args.get("emoji")
    emoji = form.pick("emoji", "Reaction", REACTIONS, called=REACTIONS.__getitem__, sent=sent)
    is_on = form.flag("on", "Add it", True, help="Untick this to remove your reaction.")
    form.done().is_logged = False
    others = [seat for seat in post.reactions.get(emoji, []) if seat != form.seat.id]
    post.reactions[emoji] = [*others, form.seat.id] if is_on else others
    post.reactions = {one: seats for one in REACTIONS if (seats := post.reactions.get(one))}
    form.table.amend(entry)
    mark_for_redraw(form.table, entry)


@action("Stop waiting for a reply", icon="hourglass", page_follows="never")
def stop_waiting(form: TableForm) -> None:
    """Continue the story without the replies that a post asked for."""
    own = {str(one.seq): one for one in replies.still_waiting(form.table) if form.seat.gm or one.author == form.seat.id}
    if not own:
        form.refuse("None of your posts is waiting for a reply.")

    def called(seq: str) -> str:
        return f"{own[seq].speaker}, waiting on {listed(map(form.meta.name_of, own[seq].seats))}"

    reply = own[form.pick("seq", "Post", own, called=called)]
    form.button, form.thread = "Stop waiting", threads.by_id(form.table, reply.thread)
    command = form.done()
    form.meta.replies = [one for one in form.meta.replies if one.seq != reply.seq]
    command.say(f"The story goes on without waiting for {listed(map(form.meta.name_of, reply.seats))}.", reply.to)
