"""A sheet that all the players share."""

from tests.properties.pack_keys.demos import shows


@shows("custom", Playbook="shared")
def a_hero_spends_the_crews_coin(bench):
    t = bench.table(
        playbooks=[{"name": "Crew", "shared": True, "counters": "Coin"}],
        counters=[{"name": "Coin", "start": 3}],
        moves=[{"name": "Bribe", "cost": {"Coin": 1}}],
    )
    t.ben.do("create_shared", name="The Crows")
    t.move("Bribe")
    assert t.count("Coin", "The Crows") == 2
