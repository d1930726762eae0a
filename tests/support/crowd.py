from tests.support.table import GameTable

NAMES = [
    "Wolfeschlegelsteinhausenbergerdorff" * 2,
    "מרים בת אברהם",
    "عبد الرحمن الداخل",
    "Anne-Marie of the Very Long and Winding Road Home",
    "李",
    "Zoë",
]
BUILDS = {
    "2d6": lambda name: {"talent_1": name, "talent_2": "Luck", "weapon": ""},
    "fellowship": lambda name: {"playbook": "Blank playbook", "playbook_name": name},
    "moonlands": lambda name: {"high_concept": name, "trouble": "Late", "like": ""},
}


def crowded(tables, game):
    """An example, grown to eight players and twenty foes, with long names and right-to-left text."""
    t = GameTable(tables, game, example=True)
    for name in NAMES[: 8 - len(t.players)]:
        player = t.join(name)
        player.do("create", name=name, **BUILDS[game](name))
        player.do("post", text=f"{name}! [[4dF]] [[d20+2d8]] `{name}`")
    t.gm.do("add_enemy", count=18), t.gm.do("add_enemy", enemy="", name=NAMES[0])
    return t


def party(tables, game, size):
    """An empty table with so many players, each with a hero of their own name."""
    t = GameTable(tables, game)
    for name in ["Ada", "Bo", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal"][:size]:
        t.join(name).do("create", name=name, **BUILDS[game](f"{name}’s way"))
        for question in t.gm.view().questions:
            t.gm.do("answer", question=question.id, default=True)
    return t
