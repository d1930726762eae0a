"""Twin tables, with and without a secret, look the same to everyone who should not know it.

Both play the same commands with the same dice. At one, the GM also does secret things. Gaps in the numbering are
allowed, so the other is made to skip the same numbers, and everything else must then be equal.
"""

from random import Random

from tableside.engine.errors import Refusal
from tests.properties.open_pages import TwinPages
from tests.properties.pushes import TwinPushes
from tests.properties.walk import Walk, all_that_is_seen, in_every_game, set_table, skip_to
from tests.support.random_play import Filler, refusal_of

SECRET = "Xyzzy"
# Whatever is done with these, the players are meant to learn of it.
TELLS = {"show", "save_to_pack", "recover", "advance_plan", "cancel", "reveal_roll", "add_rolled_foes"}
NEVER = {*TELLS, "scene", "replace_invitation", "spectators"}
SECRET_PAGE = {"secret": True, "folder": SECRET, "aliases": ["Old Marta"], "tags": [SECRET]}
OPEN_TABLES = """
[[random_tables]]
name = "Weather"
rows = ["Sun", { text = "Rain for [[1d4]] days", party = { next = -1 } }]
"""


class Twins:
    def __init__(self, game, seed):
        self.walk = Walk(game, seed, NEVER)
        self.plain, self.secret = self.walk.table, set_table(game, seed)
        self.random, self.hidden, self.secrets_kept = Random(-seed), [], 0
        for t in (self.plain, self.secret):
            t.gm.do("add_enemy", enemy="", name="Lookout", visibility="veiled")
            t.gm.do("add_pack", text=f'game = "{t.game}"\nname = "Tables"\n{OPEN_TABLES}')
        self.secret.gm.do("add_random_table", name=f"{SECRET} cards", text=f"{SECRET}\nJoker", deck=True, secret=True)
        self.secret.gm.do("add_random_table", name=SECRET, text=f"1d4 rats\n{{{SECRET} cards}}", secret=True)
        self.skip_the_same_numbers()
        self.lookout = self.plain.character("Lookout").id
        self.pages, self.pushes = TwinPages(self.plain, self.secret), TwinPushes(self.plain, self.secret)

    def twin_of(self, seat):
        return next(one for one in [self.secret.gm, *self.secret.players] if one.id == seat.id)

    def skip_the_same_numbers(self):
        skip_to(self.plain, self.secret)

    def do_something_secret(self):
        gm, random = self.secret.gm, self.random
        listed = [one.id for one in gm.actions() if not one.why_not and one.id not in {*NEVER, "answer"}]
        self.hidden = [id for id in self.hidden if self.secret.world.find(id)]
        if "add_enemy" in listed and (not self.hidden or random.random() < 0.2):
            # A namesake of a hero is the likeliest to be mistaken for them.
            name = random.choice([SECRET, *(hero.name for hero in self.secret.world.heroes())])
            gm.do("add_enemy", enemy="", name=name, visibility="hidden")
            self.hidden.append(self.secret.world.characters[-1].id)
        elif random.random() < 0.15:
            self._change_hidden_numbers()
        elif random.random() < 0.25:
            table = random.choice(["Weather", SECRET, f"{SECRET} cards"])
            if refusal_of(gm, "roll_on", {"table": table, "secret": True}):
                refusal_of(gm, "shuffle", {"table": table})
        elif random.random() < 0.3:
            action, args = random.choice(
                [
                    ("notes", {"notes": f"{SECRET} {random.random()}"}),
                    ("roll", {"expression": "2d6", "secret": True}),
                    ("post", {"text": SECRET, "to": ["s1"]}),
                    ("write_page", {"title": SECRET, "text": f"[[Old Marta]] {random.random()}"} | SECRET_PAGE),
                    ("prepare_scene", {"title": f"{SECRET} {random.random()}"}),
                    *([("hatch_plan", {"name": SECRET, "community": "", "target": "all"})] * ("hatch_plan" in listed)),
                ]
            )
            refusal = refusal_of(gm, action, args)
            # The walk may have given the GM real dice.
            assert not refusal or refusal.field == "faces"
        elif self.hidden:
            self._act_on_the_hidden(listed)
        self.secrets_kept += 1
        self.skip_the_same_numbers()

    def _change_hidden_numbers(self):
        """The lookout's numbers are hidden at both tables. The GM changes them at one, and then puts them back."""
        gm, lookout = self.secret.gm, self.secret.world.find(self.lookout)
        # Higher numbers could bring a fallen lookout round, and everyone would rightly see that.
        is_standing = lookout and not self.secret.world.has_fallen(lookout)
        if is_standing and lookout.visibility == "veiled" and not self.secret.opened().state.open:
            shown = gm.preview("correct", character=self.lookout)
            numbers = {one.name: one.value for one in shown.fields if one.kind == "number" and one.value < one.most}
            numbers.pop("stress", None)
            higher = {name: value + 1 for name, value in numbers.items()}
            if numbers and not refusal_of(gm, "correct", {"character": self.lookout, **higher}):
                self.skip_the_same_numbers()
                self._compare_forms_aimed_at(self.lookout)
                gm.send("undo", {})

    def _compare_forms_aimed_at(self, target):
        seat = self.random.choice(self.plain.players)
        self.compare(seat)
        reader, twin = seat.reader(), self.twin_of(seat).reader()
        for action in (one.id for one in reader.actions() if not one.why_not and one.id != "answer"):
            shown = outcome(reader.preview, action, {"target": target})
            assert shown == outcome(twin.preview, action, {"target": target})

    def _act_on_the_hidden(self, listed):
        """Any action at all whose form offers the hidden character."""
        gm, hidden = self.secret.gm, self.random.choice(self.hidden)
        reader = gm.reader()
        for action in self.random.sample(listed, len(listed)):
            for field in reader.preview(action, {}).fields:
                if any(choice.value == hidden and not choice.why_not for choice in field.choices):
                    aimed = {field.name: [hidden] if field.kind == "picks" else hidden, "words": ""}
                    args, shown = Filler(self.random).fill(gm, action, aimed)
                    # A later choice can make it nothing to do with them, as when a counter turns out to be a clock.
                    if any(one.name == field.name for one in shown.fields):
                        refusal_of(gm, action, args)
                    return

    def play(self, seat, action, args, dice_seed):
        if seat.id == "s1":
            # The GM's forms do know the secret, so nothing is left to their defaults.
            shown = seat.preview(action, **args)
            args |= {one.name: one.value for one in shown.fields if one.value not in (None, []) and not one.stored}
            if shown.problems or (action == "undo" and self.twin_of(seat).overview().undo != seat.overview().undo):
                return
        else:
            assert outcome(seat.preview, action, **args) == outcome(self.twin_of(seat).preview, action, **args)
        self.plain.tables.dice, self.secret.tables.dice = Random(dice_seed).randint, Random(dice_seed).randint
        refusals = [refusal_of(one, action, args) for one in (seat, self.twin_of(seat))]
        assert str(refusals[0]) == str(refusals[1]), action
        self.walk.taken[action] += not refusals[0]
        self.skip_the_same_numbers()

    def compare(self, seat):
        assert all_that_is_seen(seat, SECRET) == all_that_is_seen(self.twin_of(seat), SECRET)
        self.pages.compare(self.plain.players)
        self.pushes.compare(self.plain.players)


def outcome(ask, /, *args, **fields):
    try:
        return ask(*args, **fields)
    except Refusal as refusal:
        return refusal.message


@in_every_game("moonlands")
def test_a_secret_leaves_no_trace(game, seed):
    twins = Twins(game, seed)
    for number, (seat, action, args) in enumerate(twins.walk.until(lambda: twins.secrets_kept > 10)):
        twins.play(seat, action, args, number)
        if twins.random.random() < 0.35:
            twins.do_something_secret()
            twins.compare(seat if seat.id != "s1" else twins.random.choice(twins.plain.players))
    for seat in twins.plain.players:
        assert seat.log() == twins.twin_of(seat).log()
    twins.pushes.compare_after_a_call(twins.plain.players)
