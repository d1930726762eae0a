"""Gear with a quantity and numbers."""

from tests.properties.pack_keys.demos import shows


@shows("custom", Gear="quantity numbers")
def a_bundle_adds_to_a_number_once(bench):
    t = bench.table(numbers=[{"name": "Weight"}], gear=[{"name": "Arrows", "quantity": 5, "numbers": {"Weight": 2}}])
    t.gm.do("give", character="Ada", gear="Arrows")
    assert t.character("Ada").quantity_of("Arrows") == 5
    assert t.world.numbers_of(t.character("Ada"))["Weight"] == 2


@shows("custom", OwnNumber="most")
def a_number_limits_what_is_carried(bench):
    t = bench.table(
        numbers=[{"name": "Weight", "most": bench.n}],
        gear=[{"name": "Brick", "numbers": {"Weight": 1}}],
        moves=[{"name": "Dig", "you": {"change": {"Brick": 20}}}],
    )
    t.move("Dig")
    assert t.character("Ada").quantity_of("Brick") == bench.n
