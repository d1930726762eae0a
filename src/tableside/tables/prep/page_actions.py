"""Writing, showing and deleting pages. None of it changes the game."""

from collections.abc import Sequence

from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.errors import NotYours
from tableside.engine.folders import path_of, steps_of, tidy_folder
from tableside.engine.log import Line, Role
from tableside.engine.text import fold, listed, listed_briefly, nearest, quoted, sentence, whole_number, yes_or_no
from tableside.engine.text_edits import merge_list, read_edit
from tableside.render import markdown
from tableside.render.checks import ON_A_PAGE, why_no_title
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import pages
from tableside.tables.prep.image_actions import GROUP, read_image_edit
from tableside.tables.prep.links import edited_prose, pages_linked_from
from tableside.tables.prep.pages import Prose, Save, Version, WikiPage
from tableside.tables.story.redrawing import entries_about, mark_for_redraw, redraw_handouts
from tableside.tables.story.words import check_brackets, check_public, read_markdown_edit
from tableside.tables.threads import threads


def read_page(form: TableForm) -> WikiPage:
    """Return the page that the hidden field `page` names. Refuse the form if there is none.

    It is also refused if several pages match, or if the sender cannot read the page.
    """
    return _read_optional_page(form) or form.refuse("Open the page first, and use the button under it.", "page")


def _read_optional_page(form: TableForm) -> WikiPage | None:
    """Return the page whose id, title, or folder and title is in the hidden field `page`, or None if that is empty.

    Refuse the form unless exactly one page matches. A page that is hidden from the sender counts as missing.
    """
    typed = form.text("page", "Page", required=False, most=limits.LONG_LINK)
    form.fixed()
    if not typed:
        return None
    if not (found := pages.called(form.table, form.seat, typed)):
        known = (one.title for one in pages.readable_by(form.table, form.seat))
        form.refuse(f"There is no page {quoted(typed)} that you can read. {nearest(typed, sorted(known))}", "page")
    return _only_match(form, found, "page")


def _only_match(form: TableForm, found: list[WikiPage], field: str) -> WikiPage:
    """Return the only page in `found`. Refuse the form if there are several."""
    if len(found) > 1:
        form.refuse(f"More than one page is called “{found[0].title}”. Open the one that you mean.", field)
    return found[0]


def _namesakes(form: TableForm, title: str, page: WikiPage | None) -> list[WikiPage]:
    """Return the pages that the sender can read with this title, in the folder that is being written to.

    `page` is the one being edited, and can be among them. If a new page has namesakes only in other folders, a note is
    added to the form. For a program that sends only a title, every folder counts.
    """
    every, sent = pages.titled(form.table, form.seat, title) if title else [], form.args.get("folder")
    if not (page or isinstance(sent, str) or "version" in form.args):
        return every
    folder = steps_of(tidy_folder(sent[: limits.LONG_LINK]) if isinstance(sent, str) else page.folder if page else "")
    here = [one for one in every if steps_of(one.folder) == folder]
    if every and not (here or page):
        form.note(f"There is already a page “{path_of(every[0].folder, every[0].title)}”. This makes a second one.")
    return here


def _read_title(form: TableForm, page: WikiPage | None) -> tuple[str, WikiPage | None]:
    """Ask for a title, and return it with the page to write: `page`, or else a page with that title, or None.

    Renaming `page` to the title of another in its folder is a problem. Among pages with that title, one with the
    requested secrecy is preferred. If there is none, a writer who began from a blank form gets a new page, and anyone
    else is warned that the existing page's secrecy will change. A title with [, ] or | in it is a problem too, and the
    form is refused if several pages fit equally well.
    """
    if page:
        began = _save_numbered(form, page, whole_number(form.args.get("version")))
        base = began.title if began else None
        title = read_edit(form, "title", "Title", page.title, base=base, required=True, most=limits.NAME, kind="text")
    else:
        title = form.text("title", "Title")
    if fault := why_no_title(title):
        form.problem("title", fault)
    elif title and markdown.link_to(title) != f"[[{title}]]":
        form.note(f"That title looks like a dice roll. To link to this page, type {markdown.link_to(title)}.")
    namesakes = _namesakes(form, title, page)
    if page and namesakes and fold(title) != fold(page.title):
        form.problem("title", f"Another page is called “{namesakes[0].title}”. Choose another title.")
    if page or not namesakes:
        return title, page
    is_secret = yes_or_no(form.args.get("secret"))
    alike = [one for one in namesakes if is_secret in (None, one.readers.is_private)]
    # The writer started from a blank page, so they did not mean to change another page's secrecy.
    if not alike and "version" in form.args:
        return title, None
    page = _only_match(form, alike or namesakes, "title")
    if not alike:
        form.warn(f"This edits the page that has this title, and makes it {'secret' if is_secret else 'public'}.")
    return title, page


def _save_numbered(form: TableForm, page: WikiPage, seq: int | None) -> Save | None:
    """Return the page's save with this entry number, if the sender may see it, or None."""
    return next((save for save in page.saves_seen_by(form.seat) if save.seq == seq), None)


def _read_base(form: TableForm, page: WikiPage | None) -> Version:
    """Return the version that the writer started from, by the field `version`.

    It is blank if there is no such version.
    """
    seq = form.number("version", "Version", page.saves_seen_by(form.seat)[-1].seq if page else 0, most=2**31 - 1)
    form.fixed()
    form.layout.stored()
    return pages.version_of(form.table, page, seq) if page and _save_numbered(form, page, seq) else Version("")


def _read_part(form: TableForm, prefix: str, label: str, base: Prose, now: Prose) -> Prose:
    """Ask for a page's public or secret part, and return it merged with `now`, which may have changed since `base`.

    The part has text and pictures. `prefix` starts their field names: "" for the public part, or "gm_". Changed text
    has its links and rolls checked, but not its privacy markup.
    """
    text = read_markdown_edit(form, f"{prefix}text", label, now.text, base=base.text)
    if text != now.text:
        check_brackets(form, f"{prefix}text", text, is_rolled=False)
    return edited_prose(form.table, now, text, read_image_edit(form, f"{prefix}images", now.images, base.images))


def _read_folder(form: TableForm, base: str, now: str) -> str:
    """Ask for the page's folder, and return it merged with `now`, which may have changed since `base`."""
    typed = read_edit(form, "folder", "Folder", now, base=base, most=limits.FOLDER, kind="text")
    form.layout.help("Such as People, or People/Nobles for a folder inside another.")
    return tidy_folder(typed)


def _read_names(form: TableForm, name: str, label: str, base: list[str], now: list[str], help: str) -> list[str]:
    """Ask for the page's aliases or tags, and return them merged with `now`, which may have changed since `base`.

    `name` is "aliases" or "tags". A tag loses its leading #. It is a problem if an alias has [, ] or | in it, or if the
    merged list is too long.
    """
    sent = form.names(name, label, base, most=limits.ALIASES_OR_TAGS)
    form.layout.stored()
    form.layout.help(f"{help} Write one on each line.")
    if name == "tags":
        sent = list(dict.fromkeys(filter(None, (tag.lstrip("# ") for tag in sent))))
    elif any(map(why_no_title, sent)):
        form.problem(name, "An alias cannot contain [, ] or |, because links use those characters.")
    if len(merged := merge_list(base, sent, now)) > max(limits.ALIASES_OR_TAGS, len(sent)):
        form.problem(name, f"With someone else’s changes, there are more than {limits.ALIASES_OR_TAGS}.", "Limits")
    return merged


def _read_secrecy(form: TableForm, page: WikiPage | None) -> Audience:
    """Ask the GM whether the page is secret, and return its readers. A player is not asked, and gets `EVERYONE`.

    Raises `NotYours` if a player edits a private or locked page, makes one secret, or sends anything for the GM's part.
    """
    now = page.readers if page else EVERYONE
    if not form.seat.gm:
        if yes_or_no(form.args.get("secret")) or form.args.get("gm_text") or form.args.get("gm_images"):
            raise NotYours(f"Only the {form.table.game.gm_title} can write secret pages and GM-only notes.", "secret")
        if now.is_private:
            raise NotYours(f"Only the {form.table.game.gm_title} can edit a secret page.", "title")
        if page and page.is_locked:
            raise NotYours(f"The {form.table.game.gm_title} has locked this page, so only they can edit it.", "title")
        form.ignore_args("secret", "gm_")
        return EVERYONE
    label = f"Secret: only for {listed(['you', *map(form.meta.name_of, now.seats)])}"
    is_secret = form.flag("secret", label, now.is_private, help="You can show it to players later.")
    form.layout.stored()
    return Audience(now.seats) if is_secret else EVERYONE


def announce(form: TableForm, command: Command, line: Line) -> None:
    """Log a line about pages: in the sender's thread if all the line's readers can read that, or else in a public one.

    The command's whole entry moves with it. A line for `GM_ONLY` is shown to the sender and the GM, and keeps the entry
    out of the story.
    """
    if line.to == GM_ONLY:
        command.say_to_sender(line.text)
        return
    if form.thread and not form.thread.readers.covers(line.to):
        command.entry.thread = threads.first_public(form.meta)
    command.entry.lines.append(line)


def _remove_old_titles_from_log(table: TableDraft, page: WikiPage) -> None:
    """Shorten each log line that gives an earlier title of the page, to "Ann writes a page." or the like."""
    present = sentence(f": {page.title}").removeprefix(":")
    for entry in entries_about(table, {page.id}):
        told = (one for one in entry.lines if one.page == page.id)
        old = [one for one in told if one.text.removeprefix(entry.by).partition(":")[2] != present]
        for line in old:
            line.text = f"{entry.by} {line.text.removeprefix(entry.by).split()[0]} a page."
        if old:
            table.amend(entry)
            mark_for_redraw(table, entry)


def warn_of_secret_links(
    form: TableForm, shared: Sequence[WikiPage], readers: Audience, text: Prose | None = None
) -> None:
    """Warn if pages that are being shown to `readers` link to others that those cannot all read.

    `text` is the public part that is about to be saved, if there is one.
    """
    if not form.is_shown or readers == GM_ONLY:
        return
    parts = [text] if text else [version.public for version in pages.latest_versions(form.table, shared)]
    ids = {page.id for page in shared}
    linked = (page for page in pages_linked_from(form.table, form.seat, parts) if page.id not in ids)
    if secret := sorted({f"“{page.title}”" for page in linked if not page.readers.covers(readers)}):
        form.warn(
            f"Some links lead to pages that stay secret: {listed_briefly(secret)}. "
            "The words of those links will be readable, and so will the names that they point to."
        )


def read_thread(form: TableForm) -> None:
    """Declare the field `thread`, where the change is logged. A closed thread falls back to the first public scene."""
    open_threads, given = threads.open_to(form.table, form.seat), form.args.get("thread")
    if given and not threads.is_open_to(threads.find(form.table, form.seat, given), form.seat):
        given = None
    form.pick_thread(open_threads, threads.first_public(form.meta), sent=given)
    form.fixed()


@action("Write a page", group=GROUP, rule="Pages", icon="file-pen", minor=True, place="thread")
def write_page(form: TableForm) -> None:
    """Write a handout, or notes on a person or a place. Type [[Old Marta]] to link to a page or a character."""
    # This creates a page or saves a new version, merged with any edits made since the writer began. The page stops
    # following its pack. Its readers are told only if their part has changed, or the page has become public.
    table, named = form.table, _read_optional_page(form)
    title, page = _read_title(form, named)
    base, now = _read_base(form, page), pages.version_of(table, page) if page else Version("")
    readers = _read_secrecy(form, page)
    public = _read_part(form, "", "Text", base.public, now.public)
    if public.text != now.public.text:
        check_public(form, "text", public.text, ON_A_PAGE)
    form.layout.section("Folder, aliases and tags", folded=True)
    folder = _read_folder(form, base.folder, now.folder)
    aliases = _read_names(form, "aliases", "Aliases", base.aliases, now.aliases, "Other names that a link can use.")
    tags = _read_names(form, "tags", "Tags", base.tags, now.tags, "Words to find it by, such as npc.")
    form.layout.section()
    secret, hides_past = now.secret, False
    if form.seat.gm:
        form.layout.section("GM-only")
        secret = _read_part(form, "gm_", "Notes that only you can see", base.secret, now.secret)
        form.layout.section()
        if page and page.readers != GM_ONLY:
            hides_past = form.flag("hide_history", "Hide its earlier versions from the players")
    read_thread(form)
    form.title, form.button = "Edit the page" if page else "Write a page", "Save"
    names = listed(["you", *map(form.meta.name_of, readers.seats)])
    form.will("Everyone can read it" if readers.is_public else f"Only {names} can read it")
    if page and not page.readers.covers(readers):
        warn_of_secret_links(form, [page], readers, public)
    command = form.done()

    version = Version(title, public, secret, folder, aliases, tags)
    if page and (version, readers, hides_past) == (now, page.readers, False):
        command.say_unchanged()
        command.entry.quiet = True
        return
    is_shown = page is not None and page.readers.is_private and readers.is_public
    verb = "shows" if is_shown else "changes" if page else "writes"
    if page and not readers.covers(page.readers):
        redraw_handouts(table, page.id)
    page = page or pages.new_page(table, form.seat, title, readers)
    page.readers, page.pack = readers, ""
    if version != now:
        pages.add_version(table, page, version, command.entry.seq, command.entry.at, form.seat.id)
    for save in page.saves if hides_past else ():
        save.readers = GM_ONLY
    if hides_past:
        _remove_old_titles_from_log(table, page)
    pages.set_readers(page, readers)
    pages.store(table, page)
    is_news = is_shown or (version.title, version.public) != (now.title, now.public)
    text = sentence(f"{form.seat.name} {verb} a page: {page.title}")
    role: Role = "" if verb == "changes" else "new_page"
    announce(form, command, Line(text=text, to=readers if is_news else GM_ONLY, page=page.id, role=role))


def read_readers(form: TableForm, chosen: Sequence[WikiPage]) -> tuple[Audience, Audience]:
    """Ask who can read some pages. Return the readers, and the audience to tell of it. Nothing is changed yet.

    That audience is `EVERYONE` if the pages will be public, even if they already were. Otherwise it is the players who
    were not yet named as readers of them all, which can be `GM_ONLY`. The form warns of anyone who will lose a page,
    and of links to pages that stay secret.
    """
    players, readers = form.meta.seated()[1:], EVERYONE
    before = {page.readers for page in chosen}
    if len(before) > 1:
        form.note("These pages have different readers now. They will all get the ones that you choose here.")
    # The page starts with the present readers. A program that names none shows the pages to everyone.
    is_public = form.args.get("to") is None and (form.mode != "draw" or before == {EVERYONE})
    if not form.flag("everyone", "Everyone, including spectators", is_public):
        shown_to = [one for one in players if all(audience.includes(one) for audience in before)]
        readers = Audience(one.id for one in form.picks("to", "Or only these players", players, default=shown_to))
    elif form.args.get("to") and form.mode == "send":
        form.problem("to", "Choose either everyone or some players.")
    form.ignore_args("to")
    if losing := [
        one.name for one in players if not readers.includes(one) and any(old.includes(one) for old in before)
    ]:
        form.warn(f"{listed(losing)} will no longer be able to read {'it' if len(chosen) == 1 else 'these pages'}.")
    warn_of_secret_links(form, chosen, readers)
    newcomers = Audience(seat for seat in readers.seats if not all(seat in audience.seats for audience in before))
    return readers, EVERYONE if readers.is_public else newcomers


def change_readers(table: TableDraft, chosen: Sequence[WikiPage], readers: Audience) -> None:
    """Replace the readers of some pages, and store them. They stop following their packs.

    If someone loses a page, the cards that handed it out are redrawn. Nothing is logged.
    """
    redraw_handouts(table, *(page.id for page in chosen if not readers.covers(page.readers)))
    for page in chosen:
        pages.set_readers(page, readers)
        page.pack = ""
        pages.store(table, page)


@action("Show a page to players", who="gm", rule="Pages", icon="scroll-text", place="thread")
def show_page(form: TableForm) -> None:
    """Choose who can read this page. They will not see its GM-only notes or its earlier versions."""
    # This replaces the page's readers, so it can also take the page away from someone. Only new readers are told.
    page = read_page(form)
    readers, newcomers = read_readers(form, [page])
    read_thread(form)
    form.title, form.button = f"Show “{page.title}”", "Show it" if newcomers != GM_ONLY else "Save"
    command = form.done()
    change_readers(form.table, [page], readers)
    whom = "" if newcomers.is_public else f" to {listed(map(form.meta.name_of, newcomers.seats))}"
    told = (
        f"{form.seat.name} shows a page{whom}: {page.title}"
        if newcomers != GM_ONLY
        else f"Saved: who reads {page.title}"
    )
    announce(form, command, Line(text=sentence(told), to=newcomers, page=page.id))


@action("Delete a page", who="gm", rule="Pages", icon="trash-2")
def delete_page(form: TableForm) -> None:
    """Links to this page will stop working. You can restore it later, from the list of pages."""
    # This only marks the page as deleted. `restore_page` brings it back or erases it.
    page = read_page(form)
    form.title, form.button = f"Delete “{page.title}”", "Delete it"
    form.done().say_to_sender(f"The page “{page.title}” is deleted.")
    page.is_deleted, page.pack = True, ""
    redraw_handouts(form.table, page.id)
    pages.store(form.table, page)


@action("Restore a deleted page", group=GROUP, who="gm", rule="Pages", icon="archive-restore")
def restore_page(form: TableForm) -> None:
    """The page comes back with its history, and links to it work again."""
    # With `erase`, the page and its history are deleted for good instead.
    deleted = pages.deleted_titles(form.table)
    id = form.pick("page", "Page", deleted, called=deleted.__getitem__, none="There are no deleted pages.")
    page = pages.deleted_page(form.table, id) or form.refuse("That page has just been restored.", "page")
    if wants_erasing(form, page.title):
        form.done().say_to_sender(f"The page “{page.title}” is permanently deleted.")
        pages.delete(form.table, page)
        return
    names = listed(["you", *map(form.meta.name_of, page.readers.seats)])
    form.will("Everyone can read it" if page.readers.is_public else f"Only {names} can read it")
    if any(steps_of(one.folder) == steps_of(page.folder) for one in pages.titled(form.table, form.seat, page.title)):
        form.warn("Another page has this title too. Rename one of them afterwards.")
    form.done().say_to_sender(f"The page “{page.title}” is restored.")
    page.is_deleted = False
    pages.store(form.table, page)


def wants_erasing(form: TableForm, title: str) -> bool:
    """Ask whether to delete something for good instead of restoring it, and set the button and warning to match."""
    if is_wanted := form.flag("erase", "Delete it permanently instead"):
        form.warn(f"“{title}” and its history will be lost. This cannot be undone.")
    form.button = "Delete permanently" if is_wanted else "Restore it"
    return is_wanted
