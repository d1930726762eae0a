"""Picks during play, and at creation."""

from tests.properties.pack_keys.demos import register, shows
from tests.support.workbench import GAMES


def _open(t):
    return [
        one.label for one in t.ann.field("answer", "picks", question=t.ann.question().id).choices if not one.why_not
    ]


def a_player_picks_what_they_qualify_for(bench, list_name):
    entries = [
        {"name": "Jab", "tags": "boxer"},
        {"name": "Hook", "tags": "boxer", "to_learn": {"after": "Jab"}},
        {"name": "Feint", "tags": "boxer", "to_learn": {"needs": "@Luck > 3"}},
        {"name": "Flurry", "tags": "boxer", "to_learn": {"picks": 2}},
    ]
    train = {"name": "Train", "you": {"learn": {"tagged": "boxer"}}}
    t = bench.table(**{"moves": [train, *entries]} if list_name == "moves" else {"moves": [train], list_name: entries})
    t.move("Train")
    assert _open(t) == ["Jab"]
    t.ann.answer(picks=["Jab"])
    t.adjust("Luck", 1)
    t.move("Train")
    assert _open(t) == ["Hook", "Feint"]


for game in GAMES:
    for list_name, kind in (("traits", "Trait"), ("moves", "OwnMove")):
        keys = {kind: "tags to_learn", "ToLearn": "needs after picks", "Effects": "learn", "Learn": "tagged"}
        register(a_player_picks_what_they_qualify_for, game, list_name, **keys)


@shows(Learn="count replace")
def new_picks_can_replace_the_earlier_ones(bench):
    spells = [{"name": name, "tags": "spell"} for name in ("Light", "Sleep", "Shield")]
    prepare = {"name": "Prepare", "you": {"learn": {"tagged": "spell", "count": "@Luck-1", "replace": True}}}
    t = bench.table(traits=spells, moves=[prepare])
    for picks in (["Light", "Sleep"], ["Sleep", "Shield"]):
        t.move("Prepare")
        t.ann.answer(picks=picks)
    assert [one.name for one in t.character("Ada").traits] == ["Sleep", "Shield"]


@shows("custom", Pick="tagged")
def a_new_character_picks_from_a_tag(bench):
    playbook = {"name": "Mole", "picks": [{"name": "Your trick", "tagged": "mole"}]}
    t = bench.table(playbooks=[playbook], moves=[{"name": name, "tags": "mole"} for name in ("Dig", "Sniff")])
    t.join("Cat").do("create", name="Cy", **{"pick.1": "Sniff"})
    assert t.gm.rows("Cy", "Moves") == ["Sniff", "Try"]
