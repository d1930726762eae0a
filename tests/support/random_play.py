"""Seeded random play by several seats at once. It knows no game: it acts only on what the table offers."""

import json
from collections import Counter
from random import Random

import msgspec
from msgspec import structs

from tableside.engine.encoding import to_json
from tableside.engine.errors import Refusal
from tests.support.homebrew import add_patterns
from tests.support.table import GameTable, LazyView, in_memory

SECRET = "Xyzzy"
WORDS = ["the old mill", "Æthelflæd", "<b>bold</b>", "[[1d6]] and on", "שלום", "a long way round"]
# These would end the test's own access to the table, or give its secrets away on purpose.
NOT_PLAYED = {"replace_link", "replace_links", "remove_seat", "delete_table", "archive", "add_pack", "answer"}
# Only tests/properties/test_scenes.py splits the party, so that the other walks stay in one fight for long enough.
NOT_PLAYED |= {"open_thread", "close_thread", "rename_thread"}
# A walk has no browser to subscribe, and the twin tables must keep the subscriptions that they are given.
NOT_PLAYED |= {"push_subscribe", "push_unsubscribe"}
# The clock stands still in a walk, so these would hold its notifications for good.
NOT_PLAYED |= {"quiet_hours", "days_off"}
RARE = {"remove", "cancel", "retire", "house_rules", "correct", "assign", "hand_over", "show", "end_fight", "away"}


def steps_until(usual, has_seen_enough):
    """Count the steps of a walk: the `usual` number, and then more until it has seen enough, whatever its luck."""
    for number in range(10 * usual):
        if number >= usual and has_seen_enough():
            return
        yield number
    raise AssertionError("Too little was checked, even in a walk of ten times the usual length.")


class Filler:
    """Fills in any form at random. `watch` is shown every preview."""

    def __init__(self, random, watch=lambda seat, shown: None):
        self.random, self.watch = random, watch

    def acceptable_answer(self, seat, question):
        for attempt in range(50):
            args, shown = self.fill(seat, "answer", {"question": question}, boldness=attempt / 50)
            if faces := next((one for one in shown.fields if one.name == "faces" and one.required), None):
                # This seat rolls its own dice. Any faces that the roll does not need are left over.
                args["faces"] = ("0 " if "Fate" in faces.help else "1 ") * 20
                shown = seat.reader().preview("answer", dict(args))
            if not shown.problems:
                return args
        raise AssertionError(f"There is no acceptable answer to {shown}")

    def fill(self, seat, action, args, boldness=1.0):
        """Fill in one field at a time, since each can change those that follow."""
        args, seen, reader = dict(args), set(args), seat.reader()
        while True:
            shown = reader.preview(action, dict(args))
            self.watch(seat, shown)
            fields = [field for field in shown.fields if field.name not in seen]
            if not fields:
                return args, shown
            for field in fields:
                seen.add(field.name)
                is_needed = field.required and not field.value
                value = self._value(field) if is_needed or self.random.random() < boldness else None
                if value is not None:
                    args[field.name] = value
                    if field.kind in ("pick", "picks", "flag"):
                        break

    def _value(self, field):
        random = self.random
        allowed = [choice.value for choice in field.choices if not choice.why_not]
        if field.name.endswith("faces"):
            return None
        if field.stored and random.random() < 0.85:
            return None
        match field.kind:
            case "pick" if allowed:
                return field.value if field.value is not None and random.random() < 0.4 else random.choice(allowed)
            case "picks" if field.value and random.random() < 0.6:
                return None
            case "picks":
                most = min(len(allowed), 3 if field.most is None else field.most)
                return random.sample(allowed, random.randint(min(field.least, most), most)) or None
            case "flag":
                return None if random.random() < 0.7 else not field.value
            case "number" if random.random() < 0.3:
                return min(field.most, max(field.least, field.value + random.randint(-2, 2)))
            case "text" | "prose" if field.required and not field.value:
                return random.choice(allowed or WORDS)
        return None


def choose(random, view):
    """Something to do from a view: an action, and the arguments that its button brings."""
    chance = random.random()
    if chance < 0.5 and view.questions:
        return "answer", {"question": random.choice(view.questions).id}
    if chance < 0.1 and view.rerolls:
        return "reroll", {"roll": random.choice(view.rerolls)}
    offers = view.suggestions if chance < 0.6 else []
    if chance < 0.7 and not offers:
        offers = [one for whole in [*view.sheets, *view.panels] for part in whole.walk() for one in part.offers]
    if offers:
        chosen = random.choice(offers)
        return chosen.action, dict(chosen.args)
    listed = [one.id for one in view.actions if not one.why_not and one.id not in NOT_PLAYED]
    return random.choices(listed, [0.2 if id in RARE else 1 for id in listed])[0], {}


class RandomPlay:
    def __init__(self, game, seed, invariants, plant_hidden, table=None):
        self.random = Random(seed)
        self.filler = Filler(self.random, self._check_secrets)
        self.table = table or GameTable(in_memory(Random(seed).randint), game, example=True)
        self.table.join("Latecomer")
        if seed % 2 and not table:
            add_patterns(self.table)
        self.seats = [self.table.gm, *self.table.players]
        self.invariants = invariants
        self.taken, self.views = Counter(), {}
        self._plant_secrets(plant_hidden)
        self.table.share_readings()

    def _plant_secrets(self, plant_hidden):
        gm, first = self.table.gm, self.table.players[0]
        plant_hidden(gm, SECRET)
        self.hidden = self.table.character(SECRET).id
        gm.do("notes", notes=f"{SECRET} is behind it all")
        gm.do("character_notes", character=self.table.world.heroes()[0].id, notes=f"owes {SECRET}")
        gm.do("roll", expression=f"2d6 # {SECRET}", secret=True)
        first.do("post", text=f"whispers {SECRET}", to=["s1"])
        self.outsiders = self.table.players[1:]

    def play(self, commands, including, kinds=1):
        """Play some commands, and go on until the action `including` and at least `kinds` actions have been taken."""
        for _ in steps_until(commands, lambda: self.taken[including] and len(self.taken) >= kinds):
            seat = self.random.choice([self.table.gm, *self.seats])
            before = self.table.stored()
            view = seat.view()
            self._check_secrets(seat, view)
            self._check_page(seat, view)
            action, args = choose(self.random, view)
            args, shown = self.filler.fill(seat, action, args)
            assert self.table.stored() == before, "Looking changed the table."
            # With these, the GM gives the planted secret away on purpose, after which it could not be looked for.
            is_told = (action, args.get("character")) == ("show", self.hidden) or SECRET in str(args.get("things"))
            is_told |= action == "bring_on" and "visibility" in args and self.hidden in args.get("people", ())
            if not is_told:
                self._send(seat, action, args, shown, before)
        for seat in self.outsiders:
            self._check_secrets(seat, seat.log())

    def _check_page(self, seat, view):
        """The shortcuts that a page takes give what the whole view does."""
        reader = seat.reader()
        # The key does not cover these parts, which a page works out afresh for each revision.
        timeless = structs.replace(view, seq=0, undo=None, rerolls=[], own_rerolls=[], actions=[])
        assert self.views.setdefault((seat.id, reader.view_key()), timeless) == timeless
        if view.seq % 5 == 0:
            summaries = [structs.replace(sheet, parts=[], more=[]) for sheet in view.sheets]
            assert reader.overview() == structs.replace(view, sheets=summaries, actions=[])
            assert LazyView(reader).sheets == view.sheets
            assert reader.actions() == view.actions

    def _send(self, seat, action, args, shown, before):
        if refusal := refusal_of(seat, action, args):
            assert self.table.stored() == before, "A refusal changed the table."
            self._check_secrets(seat, refusal.message)
            assert shown.problems or refusal.rule in ("Carrying", "Limits"), f"{action}: {refusal} was not foreseen."
            return
        assert not shown.problems, f"{action} was taken despite {shown.problems}."
        self.taken[action] += 1
        self._check_invariants()
        self._check_questions()
        undo = self.table.gm.overview().undo if self.random.random() < 0.1 else None
        if undo and undo.args["seq"] == before.seq + 1:
            self.table.gm.send("undo", undo.args)
            # The content stays as it was saved, and the earlier state is fitted to it.
            if json.loads(before.desk)["packs"] == json.loads(self.table.stored().desk)["packs"]:
                assert without_question_ids(self.table.stored().state) == without_question_ids(before.state)
            self._check_invariants()

    def _check_invariants(self):
        table = self.table.opened()
        self.invariants(table.state.world, table.entries([table.seq])[0])

    def _check_questions(self):
        ids = [action.question for action in self.table.opened().state.open]
        assert len(set(ids)) == len(ids)
        for id in ids:
            self.filler.acceptable_answer(self.table.gm, id)

    def _check_secrets(self, seat, seen):
        text = to_json(seen).decode() if seat in self.outsiders else ""
        at = text.find(SECRET)
        assert at < 0, text[max(0, at - 120) : at + 60]


def without_question_ids(stored):
    state = msgspec.json.decode(stored)
    for action in state["open"]:
        del action["question"]
    return state


def refusal_of(seat, action, args):
    try:
        seat.send(action, args)
    except Refusal as refusal:
        return refusal
    return None
