"""Writing, showing and deleting pages. None of it changes the game."""

from typing import TypeVar

from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.errors import NotYours, TooLate
from tableside.engine.images import MOST_IMAGES
from tableside.engine.log import Audience, Line, reaches
from tableside.engine.text import fold, listed, nearest, quoted, sentence, yes_or_no
from tableside.render import markdown
from tableside.render.checks import ON_A_PAGE, why_no_title
from tableside.tables import threads
from tableside.tables.actions.images import GROUP
from tableside.tables.actions.words import check_public, check_rolls
from tableside.tables.commands import Command, TableForm
from tableside.tables.prep import pages
from tableside.tables.prep.links import rewritten
from tableside.tables.prep.pages import Prose, Version, WikiPage

T = TypeVar("T")

_MERGED = "merged_"


def _read_page(form: TableForm, *, required: bool) -> WikiPage | None:
    """The field `page`: an id or a title. One that the sender may not read is refused like one that is not there."""
    typed = form.text("page", "Page", required=False)
    form.fixed()
    if not typed:
        return form.refuse("Start from the page itself.", "page") if required else None
    found = pages.by_ids(form.table, form.seat, [typed]) or pages.titled(form.table, form.seat, typed)
    if not found:
        known = (one.title for one in pages.everything(form.table) if reaches(one.readers, form.seat))
        form.refuse(f"There is no page {quoted(typed)} for you here. {nearest(typed, sorted(known))}", "page")
    return _the_one(form, found, "page")


def _the_one(form: TableForm, found: list[WikiPage], field: str) -> WikiPage:
    if len(found) > 1:
        form.refuse(f"More than one page is called “{found[0].title}”. Start from the page, or send its id.", field)
    return found[0]


def _read_title(form: TableForm, page: WikiPage | None, default: str) -> tuple[str, WikiPage | None]:
    """Ask for a title, and give it with the page to be written: the one named, or else any that has this title."""
    title = form.text("title", "Title", default)
    if fault := why_no_title(title):
        form.problem("title", fault)
    elif title and markdown.link_to(title) != f"[[{title}]]":
        form.note(f"That title reads as dice, so link to it as {markdown.link_to(title)}.")
    namesakes = pages.titled(form.table, form.seat, title) if title else []
    if page and namesakes and fold(title) != fold(page.title):
        form.problem("title", f"Another page is called “{namesakes[0].title}”. Choose another title.")
    if page or not namesakes:
        return title, page
    is_secret = yes_or_no(form.args.get("secret"))
    alike = [one for one in namesakes if is_secret in (None, one.readers is not None)]
    # Whoever began with a blank page did not mean to show or to hide another.
    if not alike and "version" in form.args:
        return title, None
    page = _the_one(form, alike or namesakes, "title")
    if not alike:
        form.warn(f"A page has this title already. It becomes {'secret' if is_secret else 'public, pictures and all'}.")
    return title, page


class _Editor:
    """One writer's changes to a page, from the version that they began with. Another's meanwhile are never lost."""

    def __init__(self, form: TableForm, page: WikiPage | None) -> None:
        self.form = form
        saves = page.saves_seen_by(form.seat) if page else []
        self.latest = saves[-1] if saves else None
        seq = form.number("version", "Version", saves[-1].seq if saves else 0, most=2**31 - 1)
        form.fixed()
        form.fields[-1].stored = True
        self.now = pages.version_of(form.table, page) if page else Version("")
        is_known = page and any(save.seq == seq for save in saves)
        self.base = pages.version_of(form.table, page, seq) if page and is_known else Version("")
        self.clashes: list[str] = []
        self._is_merged = False

    def merged(self, base: T, now: T, sent: T) -> T:
        """What was sent, unless the writer left it as they found it."""
        return now if sent == base else sent

    def read(self, prefix: str, label: str, base: Prose, now: Prose) -> Prose:
        """Ask for one part of the page."""
        form, name = self.form, f"{prefix}text"
        text = form.text(name, label, base.text, required=False, most=limits.POST, kind="prose")
        if self.latest and len({base.text, now.text, text}) == 3:
            form.fields[-1].facts = [(f"As {form.desk.name_of(self.latest.seat)} has saved it", now.text)]
            self.clashes.append(name)
            if len(self.clashes) == 1:
                self._is_merged = form.flag(f"{_MERGED}{self.latest.seq}", "I have taken what I want from theirs")
        if text != base.text:
            check_rolls(form, name, text, is_rolled=False)
        images = form.images(f"{prefix}images", "Pictures", base.images)
        kept = [id for id in now.images if id in images or id not in base.images]
        images = (
            images if now.images == base.images else [*kept, *(id for id in images if id not in [*base.images, *kept])]
        )
        if len(images) > MOST_IMAGES:
            added = "With the pictures that were added meanwhile, that makes"
            form.problem(f"{prefix}images", f"{added} {len(images)}, and there can be {MOST_IMAGES}.", "Limits")
        return rewritten(form.table, now, self.merged(base.text, now.text, text), images)

    def settle(self) -> None:
        """Refuse words that would replace someone else's, until the writer has seen both."""
        form = self.form
        form.excuse(_MERGED)
        if self.clashes and self.latest and not self._is_merged:
            clash = f"{form.desk.name_of(self.latest.seat)} has saved other words on this page since you began"
            advice = "put what you want of theirs into yours, tick the box below them, and save again."
            form.problems.append(TooLate(f"{clash}. Nothing is lost: {advice}", self.clashes[0]))


def _read_secrecy(form: TableForm, page: WikiPage | None) -> Audience:
    """Ask whether the page is for all, and give its readers."""
    now = page.readers if page else None
    if not form.seat.gm:
        if yes_or_no(form.args.get("secret")) or form.args.get("gm_text") or form.args.get("gm_images"):
            raise NotYours(f"Only the {form.table.game.gm_title} can keep a page, or a part of one, secret.", "secret")
        if now is not None:
            raise NotYours(f"Only the {form.table.game.gm_title} can change a page that is not for everyone.", "title")
        form.excuse("secret", "gm_")
        return None
    label = f"Secret: only for {listed(['you', *map(form.desk.name_of, now or ())])}"
    is_secret = form.flag("secret", label, now is not None, help="You can show it to some players, or to all, later.")
    form.fields[-1].stored = True
    return (now or []) if is_secret else None


def _announce(form: TableForm, command: Command, page: WikiPage, text: str, to: Audience) -> None:
    """Tell some of a page's readers of it: in the sender's thread if they all read that, or else in a public one."""
    if to == []:
        command.confide(text)
        return
    here = form.thread.readers if form.thread else None
    if here is not None and (to is None or not {*to} <= {*here}):
        command.entry.thread = threads.first_public(form.desk)
    command.entry.lines.append(Line(text=text, to=to, page=page.id))


def _read_thread(form: TableForm) -> None:
    """The field `thread`, in which to tell of a page. A page can be written from a closed thread too."""
    going_on, given = threads.open_to(form.table, form.seat), form.args.get("thread")
    if given and not threads.is_open_to(threads.find(form.table, form.seat, given), form.seat):
        form.args = {**form.args, "thread": None}
    form.pick_thread(going_on, threads.first_public(form.desk))
    form.fixed()


@action("Write a page", group=GROUP, rule="Pages", icon="file-pen", minor=True)
def write_page(form: TableForm) -> None:
    """People, places, handouts, the story so far. It is Markdown, and [[Old Marta]] links to a page or a character."""
    table, named = form.table, _read_page(form, required=False)
    title, page = _read_title(form, named, named.title if named else "")
    editor = _Editor(form, page)
    base, now = editor.base, editor.now
    readers = _read_secrecy(form, page)
    public = editor.read("", "What its readers see" if form.seat.gm else "Words", base.public, now.public)
    if public.text != now.public.text:
        check_public(form, "text", public.text, ON_A_PAGE)
    secret, hides_past = now.secret, False
    if form.seat.gm:
        form.section("The secret part")
        secret = editor.read("gm_", "Only you ever see this", base.secret, now.secret)
        form.section()
        if page and page.readers != []:
            hides_past = form.flag("hide_history", "Hide its earlier versions from the players")
    editor.settle()
    _read_thread(form)
    form.title, form.button = "Edit the page" if page else "Write a page", "Save"
    names = listed(["you", *map(form.desk.name_of, readers or ())])
    form.will("Everyone can read it" if readers is None else f"Only {names} can read it")
    command = form.done()

    version = Version(editor.merged(base.title, now.title, title) if named else title, public, secret)
    if page and (version, readers, hides_past) == (now, page.readers, False):
        command.say_unchanged()
        command.entry.quiet = True
        return
    is_shown = page is not None and page.readers is not None and readers is None
    verb = "shows" if is_shown else "changes" if page else "writes"
    page = page or pages.new_page(table, form.seat, title, readers)
    page.readers, page.pack = readers, ""
    if version != now:
        pages.add_version(table, page, version, command.entry.seq, command.entry.at, form.seat.id)
    for save in page.saves if hides_past else ():
        save.readers = []
    pages.set_readers(page, readers)
    pages.put(table, page)
    is_news = is_shown or (version.title, version.public) != (now.title, now.public)
    _announce(
        form, command, page, sentence(f"{form.seat.name} {verb} a page: {page.title}"), readers if is_news else []
    )


@action("Show a page", who="gm", rule="Pages", icon="scroll-text")
def show_page(form: TableForm) -> None:
    """Hand it to some players, or to all. Its secret part and its earlier versions stay yours."""
    page = _read_page(form, required=True)
    assert page is not None
    players, before = form.desk.seated()[1:], page.readers
    readers: Audience = None
    if not form.flag("everyone", "Everyone, spectators too", form.args.get("to") is None and form.mode != "draw"):
        shown_to = [one for one in players if one.id in (before or ())]
        readers = [one.id for one in form.picks("to", "Or only", players, default=shown_to)]
    elif form.args.get("to") and form.mode == "send":
        form.problem("to", "Show it to everyone or to some, not both.")
    form.excuse("to")
    _read_thread(form)
    newcomers = readers and [seat for seat in readers if seat not in (before or ())]
    if losing := [one.name for one in players if reaches(before, one) and not reaches(readers, one)]:
        form.warn(f"{listed(losing)} can then no longer read it.")
    form.title, form.button = f"Show “{page.title}”", "Show it" if newcomers != [] else "Save"
    command = form.done()
    pages.set_readers(page, readers)
    page.pack = ""
    pages.put(form.table, page)
    whom = "" if newcomers is None else f" to {listed(map(form.desk.name_of, newcomers))}"
    told = f"{form.seat.name} shows a page{whom}: {page.title}" if newcomers != [] else f"Saved: who reads {page.title}"
    _announce(form, command, page, sentence(told), newcomers)


@action("Delete a page", who="gm", rule="Pages", icon="trash-2")
def delete_page(form: TableForm) -> None:
    """Links to it then lead nowhere."""
    page = _read_page(form, required=True)
    assert page is not None
    form.warn(f"“{page.title}” and its history are gone for good. Undo does not bring them back.")
    form.button = "Delete it for good"
    form.done().confide(f"The page “{page.title}” is deleted.")
    pages.delete(form.table, page)
