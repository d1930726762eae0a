"""Someone who uses the bot's private cards, with no Discord in between. Every card is checked against its limits.

The limits are from Discord's Component Reference and its page on modals. That 4,000 characters fit on a card is from
discord.py. Discord does not say how it counts characters, so they are counted the stricter way, in UTF-16.
"""

from collections import Counter
from itertools import count

from discord import ui
from msgspec import structs

from tableside.discord.bot.player import Player
from tableside.discord.bot.presses import Press
from tableside.discord.wording import key_for
from tableside.tables import DiscordUser

ROW, BUTTON, SELECT, BOX, SECTION, TEXT, CONTAINER, LABEL = 1, 2, 3, 4, 9, 10, 17, 18
FIRST_USER = 10**18
WEBHOOK = f"https://discord.com/api/v10/webhooks/{'1' * 18}/{'a' * 60}?wait=true"


def length(text):
    return len(text.encode("utf-16-le")) // 2


def check_text(text, most):
    assert text.strip()
    assert length(text) <= most, text


def flatten(components):
    found = list(components)
    for one in found:
        found += [*one.get("components", []), *filter(None, [one.get("accessory"), one.get("component")])]
    return found


def check_components(parts):
    ids = [one["custom_id"] for one in parts if one["type"] in (BUTTON, SELECT, BOX)]
    assert len(set(ids)) == len(ids)
    for id in ids:
        check_text(id, 100)
    for one in parts:
        inside = [child["type"] for child in one.get("components", [])]
        if one["type"] == ROW:
            assert inside == [SELECT] or (set(inside) == {BUTTON} and len(inside) <= 5)
        elif one["type"] == SECTION:
            assert inside in ([TEXT], [TEXT] * 2, [TEXT] * 3)
        elif one["type"] == CONTAINER:
            assert set(inside) <= {ROW, SECTION, TEXT}
        elif one["type"] == TEXT:
            check_text(one["content"], 4000)
        elif one["type"] == BUTTON:
            check_text(one["label"], 80)
        elif one["type"] == SELECT:
            check_select(one)
        elif one["type"] == LABEL:
            check_text(one["label"], 45)
            check_text(one.get("description", "None"), 100)
        else:
            assert one["type"] == BOX
            assert length(one.get("value", "")) <= one["max_length"] <= 4000


def check_select(select):
    options = select["options"]
    assert 1 <= len(options) <= 25
    assert len({one["value"] for one in options}) == len(options)
    assert select["min_values"] <= select["max_values"] <= len(options)
    assert select["min_values"] >= select.get("required", True)
    assert sum(one["default"] for one in options) <= select["max_values"]
    check_text(select["placeholder"], 150)
    for one in options:
        for text in (one["label"], one["value"], one.get("description", "None")):
            check_text(text, 100)


def as_sent(reply):
    """Return the JSON of each component of a card or a modal, once it is known to be within the limits."""
    if isinstance(reply.shown, ui.Modal):
        modal = reply.shown.to_dict()
        check_text(modal["title"], 45)
        check_text(modal["custom_id"], 100)
        assert 1 <= len(modal["components"]) <= 5
        parts = flatten(modal["components"])
    else:
        parts = flatten([reply.shown.to_component_dict()])
        assert len(parts) <= 40
        assert sum(length(one.get("content", "")) for one in parts) <= 4000
    check_components(parts)
    return parts


def stands_for(shown, label):
    """Whether a reader would take what is shown for a label, which may have been shortened."""
    label = label.strip() or "—"
    cuts = (at for at, letter in enumerate(shown) if letter == "…")
    return shown == label or any(label.startswith(shown[:at]) and label.endswith(shown[at + 1 :]) for at in cuts)


def link_everyone(t, users=None, channel=1, webhook=WEBHOOK):
    """Link a channel to a table, and a user to each of its seats. Return the users' ids by seat id."""
    links, seats = t.tables.discord, [t.gm, *t.players]
    users = dict(zip((seat.id for seat in seats), users or count(FIRST_USER), strict=False))
    for seat in seats:
        links.link_seat(t.id, t.tables.linker.code_for_seat(t.id, seat.token), DiscordUser(users[seat.id], seat.name))
    links.link_channel(t.id, users[t.gm.id], channel, "game", webhook)
    return users


class _Watched(Player):
    """Remembers the form behind its latest card."""

    form = None

    def _draw(self, draft, refusal=None):
        card = super()._draw(draft, refusal)
        self.form = self._previews[-1]
        return card

    def _preview(self, draft):
        self._previews = [super()._preview(draft)]
        return self._previews[-1]


class CardUser:
    """A linked player. They change a form only by pressing what is on its card, and find each option by its label."""

    def __init__(self, t, user, used=None):
        self._table, self._user, self._requests = t, user, count(9 * FIRST_USER)
        # How often each way of using a card was needed.
        self.used = Counter() if used is None else used
        self.parts, self.form = [], None

    def player(self):
        table = self._table.tables.discord.read(self._table.id)
        return _Watched(self._table.tables, table, table.accounts[self._user], None, "https://table.test")

    def run(self, work):
        """Make an interaction, and return its reply. `work` gets a `Player` and the interaction's id."""
        player = self.player()
        reply = work(player, str(next(self._requests)))
        parts = as_sent(reply)
        if not isinstance(reply.shown, ui.Modal):
            self.parts, self.form = parts, player.form
        return reply

    @property
    def text(self):
        return "\n".join(one["content"] for one in self.parts if one["type"] == TEXT)

    def open(self, offer):
        self.run(lambda player, request: player.open(request, offer))

    def press(self, part, selected=(), typed=None):
        """Press a component, or submit a modal."""
        if "options" in part:
            assert part["min_values"] <= len(selected) <= part["max_values"]
        press = Press.of({"custom_id": part["custom_id"], "values": [one["value"] for one in selected]})
        return self.run(lambda player, request: player.press(request, press._replace(typed=typed or {})))

    def button(self, *labels):
        return next((one for one in self.parts if one["type"] == BUTTON and one["label"] in labels), None)

    def select(self):
        return next((one for one in self.parts if one["type"] == SELECT), None)

    def read_menu(self, character=""):
        """Open a sheet or the scene, and turn every page. Return all of its text, and the labels of its options."""
        self.run(lambda player, _: player.menu(character))
        text, labels = self.text, []
        while turn := self.button("Read on"):
            self.press(turn)
            self.used["read on"] += 1
            text += f"\n{self.text}"
        for select in self._pages(self.select) if self.select() else ():
            labels += (one["label"] for one in select["options"] if one["label"] not in TURNS)
        return text, labels

    def choose_in_menu(self, label):
        for select in self._pages(self.select):
            if option := _option(select, label):
                return self.press(select, [option])
        raise AssertionError(f"The menu has no “{label}”.")

    def fill_and_send(self, wanted):
        """Give each field of the open form the value that it has in the preview `wanted`, and send it."""
        if not self._tap_an_answer(wanted):
            self.fill(wanted)
            self.press(next(one for one in self.parts if one.get("custom_id", "").endswith(":send:send")))

    def _tap_an_answer(self, wanted):
        """If a question shows a button for each answer, and nothing else is wanted, press one. Return if it is sent."""
        answers = [one["accessory"] for one in self.parts if one.get("accessory", {}).get("style") == 1]
        if not answers:
            return False
        pick = next(one for one in wanted.fields if one.kind == "pick")
        if any(one.name != pick.name for one in self._differences(wanted)):
            self.press(self.button("More options"))
            self.used["answer with more"] += 1
            return False
        label = next(one.label for one in pick.choices if one.value == pick.value)
        (answer,) = [one for one in answers if one["label"] == label] or (
            one for one in answers if stands_for(one["label"], label) or stands_for(one["label"], f"{label}…")
        )
        self.press(answer)
        self.used["one tap"] += 1
        return self.form is None

    def _differences(self, wanted):
        values, found = {one.name: one for one in wanted.fields if one.kind != "fixed"}, []
        for shown in (one for one in self.form.fields if one.name in values and one.kind != "fixed"):
            field = values[shown.name]
            if (field.kind, shown.kind) == ("pick", "picks"):
                # A program may name one target where a card always lists them.
                field = structs.replace(field, kind="picks", value=[field.value])
            found += [field] * (_value(field) != _value(shown))
        return found

    def fill(self, wanted):
        for _ in range(3 * len(wanted.fields) + 1):
            if not (differences := self._differences(wanted)):
                return
            self._set(differences[0])
        raise AssertionError(f"The card will not take {differences[0]}")

    def _control(self, name):
        """Return the component of a field, and turn to its step if need be."""
        for labels in (["Next", "More options"], ["Back"]):
            while True:
                if part := next((one for one in self.parts if one.get("custom_id", "").endswith(key_for(name))), None):
                    return part
                if not (turn := self.button(*labels)):
                    break
                self.press(turn)
                self.used["step"] += 1
        raise AssertionError(f"No step of “{self.form.title}” has a control for {name}.")

    def _field(self, name):
        return next(one for one in self.form.fields if one.name == name)

    def _set(self, field):
        self.used["swap" if field.swaps else "tally" if field.look == "tally" else field.kind] += 1
        if field.kind == "flag":
            self.press(self._control(field.name))
        elif field.kind in ("text", "prose"):
            self.type(self.press(self._control(field.name)), field.value)
        elif field.kind == "number":
            select = self._control(field.name)
            label = next((one.label for one in field.choices if one.value == str(field.value)), str(field.value))
            if option := _option(select, label):
                self.press(select, [option])
            else:
                self.type(self.press(select, [_option(select, "Type a number…")]), str(field.value))
                self.used["typed number"] += 1
        elif field.kind == "pick":
            select, option = self._find(field, field.value)
            self.press(select, [option])
        else:
            self._set_picks(field)

    def _set_picks(self, field):
        """Take away choices until the rest begin the wanted list, and then add the others in order."""
        is_tally = field.look == "tally"
        for _ in range(300):
            present = self._field(field.name).value
            if present == field.value:
                return
            is_adding = present == field.value[: len(present)]
            value = field.value[len(present)] if is_adding else present[-1]
            select, option = self._find(field, value, ("Add " if is_adding else "Remove ") * is_tally)
            assert is_tally or option["default"] != is_adding
            others = [one for one in _ticked(select) if one != option]
            self.press(select, others + [option] * (is_adding or is_tally))
        raise AssertionError(f"The card will not take {field}")

    def _find(self, field, value, verb=""):
        """Return a field's select and the option for a value, after searching or turning pages."""
        choice = next(one for one in [*self._field(field.name).choices, *field.choices] if one.value == value)
        select, label = self._control(field.name), verb + choice.label
        note = "" if verb == "Remove " else choice.note
        if not _option(select, label, note) and (search := _option(select, "Search…")):
            self.type(self.press(select, [*_ticked(select), search]), choice.label)
            self.used["search"] += 1
        for select in self._pages(lambda: self._control(field.name)):
            if option := _option(select, label, note):
                return select, option
        raise AssertionError(f"“{field.label}” does not offer “{label}”.")

    def _pages(self, find_select):
        """Yield a select at each of its pages, from the present one to the last, and then back if it began later."""
        yield (select := find_select())
        for label in TURNS if _option(select, TURNS[1]) else TURNS[:1]:
            while turn := _option(select, label):
                self.press(select, [*_ticked(select), turn])
                self.used["page"] += 1
                yield (select := find_select())

    def type(self, reply, text):
        """Type in a modal's first box, and leave the others as they are."""
        boxes = [one for one in as_sent(reply) if one["type"] == BOX]
        typed = {one["custom_id"]: one.get("value", "") for one in boxes} | {boxes[0]["custom_id"]: text}
        self.press(reply.shown.to_dict(), typed=typed)


TURNS = ["More choices →", "← Earlier choices"]


def _value(field):
    return field.value or "" if field.kind in ("text", "prose") else field.value


def _ticked(select):
    """Return the options that stay selected when another one is chosen."""
    return [one for one in select["options"] if one["default"] and not select["min_values"]]


def _option(select, label, note=None):
    """Return the option that a reader would choose for a label and its note, or None. It must not look like another."""
    options = [one for one in select["options"] if note is None or stands_for(one.get("description", "—"), note)]
    found = [one for one in options if one["label"] == label] or [
        one for one in options if stands_for(one["label"], label)
    ]
    assert len(found) <= 1, found
    return next(iter(found), None)
