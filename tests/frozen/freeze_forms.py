"""Finding, for every field of every form, a moment of play at which the form takes it.

Many fields appear only sometimes, so a list of names could not be checked. Each is kept with a witness instead: an
exported table, a seat, and arguments that the form accepted there.
"""

import gzip
import json
import lzma
import re
from pathlib import Path
from random import Random

from tests.frozen.moments import MOMENTS, REACTION, begin, stop_at_every_question
from tests.frozen.test_interface import UNPROMISED_FORMS
from tests.support.pictures import add_picture
from tests.support.random_play import NOT_PLAYED, Filler, refusal_of
from tests.support.table import GameTable, in_memory

COMMANDS = 20
# A pack's move with a target and a choice, under the key that each game lists its moves by.
PACK = """game = "{game}"
name = "Moves"
[[{key}]]
name = "Shove"
results = [{{ text = "Pick.", choices = [{{ text = "Hard.", target = {{ harm = 1 }} }}, {{ text = "Soft." }}] }}]
"""
RALLY = """game = "{game}"
name = "More"
[[moves]]
name = "Rally"
targets = {{ next = 1 }}
choices = [{{ text = "Loudly.", you = {{ next = 1 }} }}, {{ text = "Softly." }}]
"""


def promise(game, form, field):
    """A field that is named after a character or an item is one promise, whatever the id."""
    return f"{game} {form} {re.sub('[0-9]+', 'N', field)}"


class Witnesses:
    def __init__(self):
        earlier = (line for file in Path(__file__).parent.glob("*/forms.txt") for line in file.read_text().splitlines())
        self.earlier, self.promised, self.tables, self.cases = set(earlier), set(), [], []
        self._latest = None

    def consider(self, seat, action, args):
        """Keep these arguments if the form accepts them, and takes a field that no witness has shown yet."""
        if action in UNPROMISED_FORMS:
            return
        t, shown = seat.table, seat.preview(action, **args)
        form = action
        if action == "answer":
            state = json.loads(t.stored().state)
            form += ":" + next(one["steps"][0]["step"] for one in state["open"] if one["question"] == args["question"])
        game, names = t.game, [field.name for field in shown.fields]
        new = {promise(game, form, name) for name in names} - self.promised - self.earlier
        if not new or shown.problems:
            return
        # What the form filled in is spelt out, since a later release may guess differently.
        args = args | {one.name: one.value for one in shown.fields if one.value not in (None, []) and not one.stored}
        if seat.preview(action, **args).problems:
            return
        if self._latest != (t.id, t.stored().seq):
            self._latest = (t.id, t.stored().seq)
            self.tables.append(gzip.decompress(t.exported()).decode())
        self.promised |= new
        case = {"table": len(self.tables) - 1, "seat": seat.id, "action": action, "args": args, "fields": names}
        self.cases.append({"game": game, "form": form, **case})

    def do(self, seat, action, dice=(), /, **args):
        self.consider(seat, action, args)
        seat.do(action, dice, **args)

    def play(self, t, random):
        """Try every form from a seat, send one of them, and go round again."""
        filler, t.tables.dice = Filler(random), random.randint
        for _ in range(COMMANDS):
            seat = random.choice([t.gm, random.choice(t.players)])
            view = seat.view()
            offers = [one for whole in [*view.sheets, *view.panels] for part in whole.walk() for one in part.offers]
            answers = [("answer", {"question": one.id}) for one in view.questions]
            starts = [(one.id, {}) for one in view.actions if not one.why_not and one.id != "answer"]
            starts += [(one.action, one.args) for one in random.sample(offers, min(10, len(offers)))]
            starts += [("reroll", {"roll": number}) for number in view.rerolls]
            filled = [(action, filler.fill(seat, action, args)[0]) for action, args in starts + answers]
            for action, args in filled:
                self.consider(seat, action, args)
            sendable = [one for one in filled if one[0] not in NOT_PLAYED]
            refusal_of(seat, *random.choice(filled[len(starts) :] if answers and random.random() < 0.4 else sendable))

    def fill_by_hand(self, t):
        """The forms that need something which no random filling would type."""
        pack = PACK.format(game=t.game, key="maneuvers" if t.game == "2d6" else "moves")
        enemy = next(one for one in t.world.characters if not one.hero)
        post, picture = t.gm.send("post", {"text": "Once"}).seq, add_picture(t.gm)
        for action in ("describe_image", "delete_image", "show_on_screen"):
            self.consider(t.gm, action, {"image": picture})
        self.consider(t.gm, "react", {"seq": post, "emoji": REACTION})
        if t.game != "custom":
            t.gm.do("add_pack", text=pack)
        self.consider(t.gm, "add_pack", {"text": pack})
        self.consider(t.gm, "import_character", {"text": t.gm.character_file(enemy.id)})
        self.consider(t.gm, "delete_table", {"name": "The test table"})
        self.consider(t.gm, "edit_post", {"seq": post, "text": "Twice"})
        self.consider(t.gm, "hide_post", {"seq": post})


def rare_fellowship(t, witnesses):
    do, gm, (dagna, ilvane, pim) = witnesses.do, t.gm, t.players

    def answer(seat, title, dice=(), **args):
        do(seat, "answer", dice, question=seat.question(title).id, **args)

    answer(pim, "A threat", [3, 3]), answer(pim, "temporary", choice="temporary")
    do(gm, "drop_stopgap"), gm.do("undo"), do(gm, "threat", stopgap=t.world.stopgaps[-1].id)
    (
        do(pim, "get_away", [6, 6], where="Home"),
        answer(pim, "get there", ways=["along", "fast"], along="", along_name="Tam"),
    )
    (
        do(dagna, "talk_sense", [4, 4, 4], want="The grain"),
        do(gm, "call_favor", demand="A goat"),
        do(dagna, "settle_favor"),
    )
    do(gm, "add_community", name="Mere", need="Salt"), do(gm, "reveal_need")
    do(ilvane, "look_closely", [1, 1, 1]), answer(ilvane, "asks 1", default=True)
    asked = gm.question("Answer Ilvane").id
    do(gm, "answer", question=asked, answer_1="It is loose"), do(ilvane, "advantage", answer="It is loose")
    do(dagna, "forge_bond", other="", name="Mule", stats="Strong", text="Mine")
    do(pim, "forge_bond", other="Mule", text="Mine too"), do(gm, "set_marks", character="Mule", marks=["Strong"])
    do(gm, "damage", target="Mule"), answer(gm, "Whose Bond", holder="Pim")


def rare_moonlands(t, witnesses):
    do, gm, (kessa, _) = witnesses.do, t.gm, t.players
    gift = {"character": "Kessa", "gift": True}
    do(gm, "add_enemy"), do(gm, "leave_fight", characters=["Orrin"]), do(gm, "join_fight", characters=["Orrin"])
    do(gm, "buy_power", power="A relic", which="", name="Wings", skill="Might", lends="Flight", **gift)
    do(gm, "buy_power", power="A spell", which="Stone Curtain", **gift)
    for skill in gm.choices("challenge", "skill", character="Kessa"):
        gm.do("buy_power", power="Focused Training", skill=skill, narrow="at night", **gift)
    witnesses.consider(kessa, "side_turn", {})
    do(gm, "end_fight"), do(gm, "correct", character="Kessa", stress=0)
    witnesses.consider(kessa, "cast", {"character": "Kessa", "spell": "Stone Curtain"})
    witnesses.consider(kessa, "move", {"character": "Kessa"})
    do(gm, "place", zone="The bridge", characters=["Kessa"]), witnesses.fill_by_hand(t)
    for action in ("challenge", "attack", "cast", "summon", "own_move"):
        witnesses.consider(kessa, action, {"character": "Kessa"})
    witnesses.consider(kessa, "maneuver", {"character": "Kessa", "aspect": "Dazzled"})
    witnesses.consider(kessa, "define_fact", {"fact": "She is my cousin", "skill": "Might"})
    do(gm, "call_challenge", characters=["Kessa"]), do(gm, "challenge", character="Ring thief", opponent="Kessa")


def keep_a_campaign(t, witnesses):
    """A move on several, and pages, prepared scenes and threads, each as far as its last form."""
    do, gm, (ann, *_) = witnesses.do, t.gm, t.players
    foe, hero = gm.choices("prepare_scene", "foes")[0], t.world.heroes()[0].name
    gm.do("add_pack", text=RALLY.format(game=t.game))
    if getattr(t.world, "turns", None):
        gm.do("end_fight")
    rally = {"move": "Rally", "character": hero, "targets": [t.world.heroes()[1].name], "choices": ["Loudly."]}
    do(gm, "own_move", **rally)
    do(gm, "write_page", title="A letter", text="Burn this.", secret=True)
    do(gm, "show_page", page="A letter", to=[ann.id]), do(gm, "delete_page", page="A letter")
    do(gm, "prepare_scene", title="The vault", waiting=[foe, foe], other_loot="A key")
    do(gm, "open_prepared", scene="The vault", beside=True, cast=[hero], private=True)
    thread = "The vault"
    do(gm, "reveal_foes", thread=thread, count=1), do(gm, "reveal_loot", thread=thread)
    do(gm, "delete_prepared", scene="The vault")
    do(gm, "open_thread", title="Chatter", kind="talk"), do(gm, "close_thread", thread="Chatter")
    do(gm, "reopen_thread", thread="Chatter")


RARE_MOMENTS = {"fellowship": rare_fellowship, "moonlands": rare_moonlands}


def freeze_forms(folder, seeds=8):
    witnesses = Witnesses()
    for game in MOMENTS:
        for seed in range(seeds):
            t = begin(in_memory(), game)
            t.tables.server.can_email = True
            if seed % 2:
                stop_at_every_question(t)
            t.join("Latecomer"), t.gm.do("table_settings", real_dice=True), witnesses.fill_by_hand(t)
            witnesses.play(t, Random(seed))
        keep_a_campaign(begin(in_memory(), game), witnesses)
    for game, reach_rare_moments in RARE_MOMENTS.items():
        t = GameTable(in_memory(), game, example=True)
        t.gm.do("table_settings", real_dice=True), reach_rare_moments(t, witnesses)
        witnesses.play(t, Random(0))
    kept = {"tables": witnesses.tables, "cases": witnesses.cases}
    (folder / "forms.json.xz").write_bytes(lzma.compress(json.dumps(kept).encode(), preset=9))
    (folder / "forms.txt").write_text("".join(f"{line}\n" for line in sorted(witnesses.promised)))
