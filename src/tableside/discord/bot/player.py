"""What the bot answers to one linked player's commands and presses. These methods block, so run them in a thread."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from discord import ButtonStyle, ui

from tableside.discord import wording
from tableside.discord.bot import controls, drafts, forms, menus, pages
from tableside.discord.bot.controls import Item, button
from tableside.discord.bot.drafts import Draft
from tableside.discord.bot.presses import Press
from tableside.discord.wording import key_for
from tableside.engine.actions import Preview
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.log import ANSWER, Entry
from tableside.engine.sheets import Offer, offer
from tableside.engine.text import fold, nearest
from tableside.render.markup import DISCORD
from tableside.tables import CODE_MINUTES, FOR_READERS, Account, DiscordReader, NotFound, SeatReader, Tables

MAX_TEXT = 3_800


class Reply(NamedTuple):
    """A private card or a modal. With `replaces`, the card takes the place of the one that was pressed."""

    shown: Item | ui.Modal
    replaces: bool = False


def text_card(text: str, *buttons: Item) -> Item:
    """Return a card with some text and any buttons. The text must be escaped already, and is cut if too long."""
    return ui.Container(ui.TextDisplay(wording.cut(text, MAX_TEXT)), *([ui.ActionRow(*buttons)] if buttons else []))


class Player:
    """One account at one table. `thread` is the thread that they are writing in, or None in a direct message.

    A `request_id` is the id of the Discord interaction. It becomes the id of any draft or command that this starts.
    """

    def __init__(self, tables: Tables, table: DiscordReader, account: Account, thread: str | None, site: str) -> None:
        self._tables, self._table, self._account, self._thread, self._site = tables, table, account, thread, site
        self._reader = self._read()

    def _read(self) -> SeatReader:
        """Return a reader of the thread that the player is writing in, or of their own scene if there is none."""
        reader = self._table.reader_for(self._account)
        with suppress(NotFound):
            if self._thread:
                return reader.in_thread(self._thread)
        return reader.at_home()

    def _in_own_scene(self) -> SeatReader:
        """Return a reader of the scene in which the player acts from here, which may be a private one."""
        return self._reader if self._reader.seat.gm else self._reader.at_home()

    def actions_like(self, typed: str) -> dict[str, str]:
        """Return the labels of the actions that match some words, by key."""
        found = menus.matching(self._in_own_scene().overview(with_actions=True), typed)
        return {menus.offer_key(one): one.label for one in found}

    def characters_like(self, typed: str) -> dict[str, str]:
        """Return the names of the characters that contain some text, by id, with the player's own first."""
        sheets = sorted(self._in_own_scene().overview().sheets, key=lambda sheet: not sheet.mine)
        return {sheet.id: sheet.name for sheet in sheets if fold(typed) in fold(sheet.name)}

    def do(self, request_id: str, wanted: str) -> Reply:
        """Open the action with this key, or the best match for these words. With neither, show the scene.

        Nothing is sent yet. Raises `Refusal` if no available action matches.
        """
        if not wanted.strip():
            return self.menu("")
        view = self._in_own_scene().overview(with_actions=True)
        offers = menus.offers_in(view)
        found = [one for one in offers if menus.offer_key(one) == wanted] or menus.matching(view, wanted)
        if not found:
            barred = next((one for one in view.actions if fold(one.name) == fold(wanted) and one.why_not), None)
            hint = nearest(wanted, (one.label for one in offers))
            raise Refusal((barred and barred.why_not) or f"Nothing that you can do now is called that. {hint}")
        return self.open(request_id, found[0])

    def sheet(self, wanted: str) -> Reply:
        """Show the sheet with this id or part of a name, or the player's own if `wanted` is empty. Raises `Refusal`."""
        sheets = self._in_own_scene().overview().sheets
        if not wanted:
            own = [one for one in sheets if one.mine]
            if not own:
                raise Refusal("You have no character yet. Type /do to take or make one.")
            return self.menu(own[0].id)
        found = [one.id for one in sheets if one.id == wanted] or list(self.characters_like(wanted))
        if not found:
            raise Refusal(f"Nobody here is called that. {nearest(wanted, (one.name for one in sheets))}")
        return self.menu(found[0])

    def pages_like(self, typed: str) -> dict[str, str]:
        """Return the labels of the pages and the latest links that contain some text, by subject."""
        return pages.contents(self._table.reader_for(self._account), typed)

    def read(self, wanted: str) -> Reply:
        """Show what has this subject, name or part of a label. With none, list the pages. Raises `Refusal`."""
        labels = self.pages_like("")
        if not wanted or wanted in labels:
            return self.menu(wanted or pages.CONTENTS)
        link = self._reader.prep.destination(wanted.strip("[] "))
        if not (found := pages.subject_of(link) if link else next(iter(self.pages_like(wanted)), None)):
            raise Refusal(f"No page that you can read is called that. {nearest(wanted, labels.values())}")
        return self.menu(found)

    def _menu_of(self, subject: str) -> menus.Menu:
        """Build the menu for a subject: a page, a person or the list of pages, or else what `menus.menu_of` gives."""
        found = pages.menu_of(self._table.reader_for(self._account), subject)
        return found or menus.menu_of(self._in_own_scene(), subject)

    def menu(self, subject: str) -> Reply:
        """Show the menu for a subject that `menus.menu_of` or `pages.menu_of` takes, such as a character's id."""
        return Reply(menus.card(self._table.id, subject, self._menu_of(subject)))

    def press(self, request_id: str, press: Press) -> Reply:
        """Answer a press on any of the table's components but Join. Raises `Refusal` for one that no longer works."""
        match press.kind, press.parts:
            case "ask", [seat, key]:
                return self.ask(request_id, seat, key)
            case "reroll", []:
                return self.open(request_id, menus.REROLL)
            case "menu", [subject, _, page]:
                return self.press_menu(request_id, subject, int(page), press.selected)
            case "form", [draft, verb, key]:
                return self.press_form(request_id, draft, verb, key, press.selected, press.typed)
        raise Refusal("That button no longer works. Type /do to see what you can do.")

    def press_menu(self, request_id: str, subject: str, page: int, selected: Sequence[str]) -> Reply:
        """Turn a menu's page, or open the form or link that was chosen. If that has gone, draw the menu afresh."""
        menu = self._menu_of(subject)
        if link := next((one for one in selected if one in menu.links), None):
            return self.menu(link)._replace(replaces=True)
        if chosen := next((one for one in menu.offers if menus.offer_key(one) in selected), None):
            return self.open(request_id, chosen)
        offers_page = controls.page_asked_for(selected) or 0
        return Reply(menus.card(self._table.id, subject, menu, page, offers_page), replaces=True)

    def ask(self, request_id: str, seat: str, key: str) -> Reply:
        """Open the question whose title has this key, or else any that waits on a seat. Only its player may.

        For a turn, or if nothing is asked, show the scene.
        """
        if seat != self._account.seat:
            name = self._reader.names().get(seat, "someone else")
            raise NotYours(f"That button is for {name}. Type /do to see what you can do.")
        questions = [one for one in self._reader.overview().questions if one.mine and key != wording.TURN]
        # Of those that are alike, the one in the thread where the button was pressed comes first.
        here = self._reader.thread_id
        question = min(questions, key=lambda one: (key_for(one.title) != key, one.thread != here), default=None)
        return self.open(request_id, offer("", ANSWER, question=question.id)) if question else self.menu("")

    def open(self, request_id: str, chosen: Offer) -> Reply:
        """Start a draft of a form, or say where to find it if it needs the page."""
        action = self._reader.action(chosen.action)
        if action and (action.id in menus.PAGE_ONLY or action.file_field):
            where = f"<{self._site}/t/{self._table.id}>"
            advice = "Type /page if your browser does not have your seat yet."
            return Reply(text_card(f"“{DISCORD.escape(action.name)}” is done on the table’s page: {where}\n{advice}"))
        thread = self._reader.thread_for(chosen.action)
        draft = drafts.load(self._table, self._account).get(request_id)
        args = ({"thread": thread} if thread else {}) | chosen.args
        return Reply(self._draw(draft or Draft(id=request_id, action=chosen.action, chosen=args)))

    def _preview(self, draft: Draft) -> Preview:
        """Return the form of a draft's action as the table now is, filled in with what has been chosen so far."""
        return self._reader.preview(draft.action, draft.chosen, "draw")

    def _draw(self, draft: Draft, refusal: Refusal | None = None) -> Item:
        """Return a draft's card as the table now is, and store the draft."""
        form = self._preview(draft)
        draft.accept(form)
        if refusal:
            forms.go_to_field(form, draft, refusal.field)
        answers = self._reader.answers(draft.chosen, form) if form.question and not draft.shows_fields else []
        card = forms.card(self._table.id, form, draft, answers, refusal.message if refusal else "")
        drafts.save(self._table, self._account, draft)
        return card

    def press_form(
        self, request_id: str, id: str, verb: str, key: str, selected: Sequence[str], typed: Mapping[str, str]
    ) -> Reply:
        """Send, change or redraw the draft `id`, as a press on its card asks, or open a modal or another form.

        If the draft was sent already, show what came of it. Raises `Refusal` if it is no longer stored.
        """
        if sent := self._table.entry_sent_by(self._account, id):
            return Reply(self._result(sent), replaces=True)
        if (draft := drafts.load(self._table, self._account).get(id)) is None:
            raise Refusal("That form is closed, since you have opened many others. Type /do to start again.")
        if verb == forms.SEND and key in draft.sends:
            return Reply(self._send(draft, key), replaces=True)
        form = self._preview(draft)
        if other := next((one for one in form.offers if verb == "open" and key_for(one) in selected), None):
            return self.open(request_id, other)._replace(replaces=True)
        forms.press(form, draft, verb, key, selected, typed)
        if forms.needs_modal(verb, selected) and (modal := forms.modal(self._table.id, form, draft, key)):
            if selected:
                # Whatever was ticked together with "Search…" stays ticked.
                drafts.save(self._table, self._account, draft)
            return Reply(modal)
        return Reply(self._draw(draft), replaces=True)

    def _send(self, draft: Draft, key: str) -> Item:
        """Send what one of a card's buttons stands for. If that is refused, return the form as it now is."""
        try:
            return self._submit(draft.id, draft.action, draft.sends[key])
        except Refusal as refusal:
            if refusal.field == FOR_READERS:
                # To send it again is to agree to the new readers.
                draft.chosen.pop(FOR_READERS, None)
            return self._draw(draft, refusal)

    def roll(self, request_id: str, dice: str, is_secret: bool) -> Reply:
        """Roll dice at once, in the thread that the player is writing in, and show the result. Raises `Refusal`."""
        args = {"expression": dice, "secret": is_secret, "thread": self._reader.thread_id}
        return Reply(self._submit(request_id, "roll", args))

    def _submit(self, request_id: str, action: str, args: Mapping[str, object]) -> Item:
        """Send a command, read the table again, and return the card for its result. Raises `Refusal`."""
        self._tables.submit(self._table.id, self._account.token, request_id, action, args)
        self._table = self._tables.discord.read(self._table.id)
        if self._account.user not in self._table.accounts:
            return text_card("Done.")
        self._reader = self._read()
        return self._result(self._table.entry_sent_by(self._account, request_id))

    def _result(self, entry: Entry | None) -> Item:
        """Return the card that says what came of a command, with a button for whatever comes next."""
        table_id, seat = self._table.id, self._account.seat
        lines, buttons = [(wording.entry_text(entry) if entry else "") or "Done."], []
        if asked := [wait for wait in self._reader.waiting() if wait.is_question and seat in wait.seats]:
            latest = max(reversed(asked), key=lambda wait: wait.since)
            lines.append(f"⏳ {DISCORD.escape(latest.title)}")
            buttons.append(button(*wording.button_for(table_id, latest, seat), ButtonStyle.primary))
        rolls = {line.roll.number for line in entry.lines if line.roll} if entry else set()
        if rolls and rolls.intersection(self._in_own_scene().overview().own_rerolls):
            buttons.append(button("Reroll…", f"{table_id}:reroll"))
        buttons.append(button("What can I do now?", f"{table_id}:ask:{seat}:{wording.TURN}"))
        return text_card("\n".join(lines), *buttons)

    def private_story(self) -> Reply:
        """Show the latest entries that the player can read and the channel cannot, as far as they fit."""
        reader, parts = self._table.reader_for(self._account), list[str]()
        for entry in (entry for card in reversed(reader.page_before().cards) for entry in reversed(card.entries)):
            if text := wording.entry_text(wording.private_part(entry, self._table.public.entry(entry.seq))):
                part = f"**{DISCORD.escape(entry.voice or entry.by)}**\n{text}"
                if parts and sum(map(len, [*parts, part])) + 2 * len(parts) > MAX_TEXT:
                    break
                parts.insert(0, part)
        return Reply(text_card("\n\n".join(parts) or "Nothing private has happened lately."))

    def code_for_the_page(self) -> Reply:
        """Make a code with which a browser gets the player's seat."""
        code = self._tables.linker.code_for_seat(self._table.id, self._account.token)
        advice = f"It works once, within {CODE_MINUTES} minutes. Give it to nobody else."
        return Reply(text_card(f"Open <{self._site}/#code={code}> to play on the table’s page too. {advice}"))
