"""Random tables and decks, and the effects that use them."""

from tests.properties.pack_keys.demos import shows


@shows(RandomTable="dice rows was", TableRow="on text name foes you party again", Effects="roll_on times")
def a_move_rolls_on_a_table(bench):
    luck = {"change": {"Luck": 1}}
    row = {
        "on": "5-8",
        "name": "Ambush",
        "text": "Out they leap.",
        "foes": "Ogre",
        "you": luck,
        "party": {"give": "Marked"},
    }
    road = {"name": "Road", "was": "Path", "dice": "1d6+2", "rows": [{"on": "3-4", "text": "Nothing."}, row]}
    twice = {"name": "Twice", "rows": [{"again": 2}, "{Road}"]}
    t = bench.table(random_tables=[road, twice], moves=[{"name": "Walk", "you": {"roll_on": "Path", "times": bench.n}}])
    assert t.move("Walk").count("Ambush: Out they leap.") == bench.n
    assert t.count("Luck") == 3 + bench.n
    assert t.has("Marked", "Bo")
    assert "Ogre 2" in t.gm.do("add_rolled_foes")
    faces = iter([1, 2, 1, 2, 1])
    t.tables.dice = lambda low, high: next(faces)
    assert t.gm.do("roll_on", table="Twice").count("Nothing.") == 2


@shows(RandomTable="deck secret", Effects="shuffle")
def a_move_shuffles_a_secret_deck(bench):
    deck = {"name": "Fates", "deck": True, "secret": True, "rows": ["Doom."]}
    t = bench.table(random_tables=[deck], moves=[{"name": "Pray", "you": {"shuffle": "Fates"}}])
    t.gm.do("roll_on", table="Fates")
    t.gm.refused("roll_on", table="Fates")
    t.move("Pray")
    assert "Doom." in t.gm.do("roll_on", table="Fates")
    assert "Doom." not in t.ann.story()


@shows(Effects="cards")
def a_move_draws_a_named_card_and_puts_it_back(bench):
    deck = {"name": "Fates", "deck": True, "rows": ["Doom", "Hope", "Luck"]}
    moves = [
        {"name": "Seek", "you": {"roll_on": "Fates", "cards": "Hope"}},
        {"name": "Return", "you": {"shuffle": "Fates", "cards": "Hope"}},
    ]
    t = bench.table(random_tables=[deck], moves=moves)
    assert "Fates: Hope." in t.move("Seek")
    assert "Fates has no Hope left." in t.move("Seek")
    t.gm.do("roll_on", table="Fates", times=2)
    t.move("Return")
    assert "Fates: Hope." in t.gm.do("roll_on", table="Fates")
    t.gm.refused("roll_on", table="Fates")
