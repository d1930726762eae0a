"""Things that are named in play."""

from tests.properties.pack_keys.demos import shows

RANKS = {"Light": 1, "Grave": 3}


@shows(OwnCounter="many ranks")
def each_copy_of_a_counter_has_its_own_value(bench):
    vow = {"name": "Vow", "many": True, "heroes": True, "ranks": RANKS}
    t = bench.table(counters=[vow], moves=[{"name": "Progress", "you": {"change": {"Vow": "@rank"}}}])
    for name in ("Bell", "King"):
        t.ann.do("add_named", kind="Vow", name=name, rank="Grave")
    t.move("Progress", **{"which.vow": "King"})
    assert [bound.value for bound in t.character("Ada").counters_of_copies()] == [0, 3]


@shows(Trait="many ranks")
def each_copy_of_a_trait_has_its_rules(bench):
    t = bench.table(traits=[{"name": "Gift", "many": True, "ranks": RANKS, "bonuses": [{"on": "any", "add": "@rank"}]}])
    before = t.total()
    for rank in RANKS:
        t.gm.do("grant", character="Ada", trait="Gift", name=rank, rank=rank)
    assert t.total() == before + 1 + 3


@shows("custom", ReadyCharacter="named", Enemy="named", StartingCopy="kind rank")
def a_character_starts_with_named_copies(bench):
    start = {"named": [{"kind": "Vow", "name": "Bell", "rank": "Grave"}]}
    vow = {"name": "Vow", "many": True, "ranks": RANKS}
    t = bench.table(counters=[vow], characters=[{"name": "Ada", **start}], enemies=[{"name": "Ogre", **start}])
    for name in ("Ada", "Ogre"):
        assert [(one.title, one.rank) for one in t.character(name).named] == [("Vow (Bell)", "Grave")]
