"""The odds beside a button must be those of what its rule then does.

Each rolling action is run through the rules for every way that its first roll can fall.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

from tableside.engine import runner
from tableside.engine.play import Play
from tableside.engine.throws import DiceRoller
from tests.support.effort import cases
from tests.support.every_way import every_way
from tests.support.table import GameTable, in_memory

WORDS = {"where": "there", "want": "a boat", "aspect": "Dazed", "what": "a leap", "claim": "luck"}
CASES = {
    "2d6": [
        ("check", {"talent": "Bow"}), ("attack", {}), ("attack", {"weapon": "Bare hands"}), ("grapple", {}),
        ("maneuver", {"maneuver": "Trip"}), ("maneuver", {"maneuver": "Disarm"}), ("maneuver", {"maneuver": "Hide"}),
        ("maneuver", {"maneuver": "Something else"}), ("mend", {"patient": "Brigand"}), ("wrestle", {}), ("harm", {"target": "Wren", "damage": "2d4"}),
        ("own_move", {}), ("answer", {}),
    ],
    "fellowship": [
        ("finish_them", {}), ("finish_them", {"companion": "Turnip"}), ("keep_them_busy", {"partners": ["Pim"]}),
        ("overcome", {"despair": "dark"}), ("get_away", {}), ("look_closely", {}), ("speak_softly", {}),
        ("talk_sense", {}), ("answer", {}),
    ],
    "moonlands": [
        ("challenge", {"tags": ["Rising mist"], "why": "so"}), ("challenge", {"opponent": "Ring thief"}),
        ("summon", {}), ("attack", {"target": "Cindermaw"}), ("cast", {}), ("maneuver", {}), ("answer", {}),
    ],
}  # fmt: skip


class Rolled(BaseException):
    pass


class Watched(Play):
    def roll(self, roll, **options):
        outcome = super().roll(roll, **options)
        if roll.bands:
            raise Rolled(outcome.band)
        return outcome


# A die, a number that is ticked, and for the games whose own dice are few enough to count, one more of those.
LUCKY = """game = "{game}"
name = "Luck"
[[traits]]
name = "Lucky"
heroes = true
bonuses = [{{ on = "any", add = "d2-1" }}, {{ on = "any", add = 2, when = "by day", disadvantage = {is_short} }}]
"""


def set_scene(game, action, is_lucky):
    t = GameTable(in_memory(), game, example=True)
    if is_lucky:
        t.gm.do("add_pack", text=LUCKY.format(game=game, is_short=str(game == "fellowship").lower()))
    seat = t.players[game != "fellowship"]
    if action == "wrestle":
        t.gm.do("end_fight"), seat.do("grapple", [6, 6, *[1] * is_lucky])
    elif (game, action) == ("2d6", "own_move"):
        t.gm.do("ability", character="Wren", ability="Hedge Magic")
    elif (game, action) == ("2d6", "answer"):
        t.gm.do("call_check", characters=["Wren"], stakes="all", margin=2)
    elif (game, action) == ("moonlands", "answer"):
        t.gm.do("call_challenge", characters=["Orrin"])
    return t, t.gm if action == "harm" else seat


@cache
def fate_totals():
    """Four Fate dice as one throw for each total, since eight of them fall in 6,561 ways."""
    ways = {}
    for faces in product((-1, 0, 1), repeat=4):
        ways.setdefault(sum(faces), []).append(faces)
    return [(Fraction(len(all_faces), 81), all_faces[0]) for all_faces in ways.values()]


ROLLS = [(game, *case, is_lucky) for game, some in CASES.items() for case in some for is_lucky in (False, True)]


@pytest.mark.parametrize(("game", "action", "args", "is_lucky"), cases(ROLLS, *(one for one in ROLLS if one[-1])))
def test_the_odds_shown_are_the_odds_played(game, action, args, is_lucky):
    t, seat = set_scene(game, action, is_lucky)
    asked = {"question": seat.question().id} if action == "answer" else {}
    if is_lucky:
        args = args | {"modifier": -1} | ({} if action == "harm" else {"bonuses": ["by day"]})
    args = args | {one.field: WORDS[one.field] for one in seat.preview(action, **asked, **args).problems}
    shown = {band: Fraction(chance) for band, chance in seat.odds(action, **asked, **args).items()}

    table = t.opened()
    member = table.meta.member(seat.id)

    def band(source):
        context = table.context(member, table.game.load(table.stored_state))
        play = Watched(context, DiceRoller(source))
        with pytest.raises(Rolled) as rolled:  # noqa: PT012
            if asked:
                runner.answer(play, *runner.find_question(context, asked["question"]), args)
            runner.act(play, table.game.actions[action], args)
        return rolled.value.args[0]

    played = Counter()
    if game == "moonlands":
        coins = [1, 2] if is_lucky else [1]
        for (one, mine), (other, theirs), coin in product(fate_totals(), fate_totals(), coins):
            faces = [*mine, *theirs]
            fallen = band(lambda low, high, faces=faces, coin=coin: faces.pop(0) if low < 0 else coin)
            played[fallen] += one * other / len(coins)
    else:
        for chance, name in every_way(band, longest=6):
            played[name] += chance
    unseen = 1 - played.total()
    assert unseen < 0.001
    assert all(0 <= chance - played[name] <= unseen for name, chance in shown.items())
    assert sum(shown.values()) == 1
