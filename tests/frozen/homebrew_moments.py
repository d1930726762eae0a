"""Stopping a table of any game at each of the questions that homebrew rules can ask."""

import json

STATS = {"2d6": "Strength", "fellowship": "Forceful", "moonlands": "Might", "custom": "Slyly"}

PACK = """game = "GAME"
name = "Questions"
counters = [
    { name = "Vow", many = true, most = 6, ranks = { Slight = 3, Grave = 1 } },
    { name = "Project", many = true, of = "table", most = 4 },
]
moves = [
    { name = "Swear", free = true, you = { give = "Vow" } },
    { name = "Remind", free = true, target = { change = { Vow = "@rank" } } },
    { name = "Study", free = true, you = { learn = { tagged = "lesson" } } },
    { name = "Stumble", free = true, you = { harm = 1 } },
    { name = "Lead", free = true, dice = "d4", no_stat = true, group = "best", results = [{ at_least = 3, text = "Yes." }, { text = "No." }] },
    { name = "Feint", free = true, you = { then = "Strike Home" } },
    { name = "Strike Home", free = true, ask = { Effort = "0..2" }, you = { next = "@Effort" } },
    { name = "Toil", free = true, you = { change = { Project = 1 } } },
    { name = "Gamble", free = true, dice = "d20", stat = "STAT", results = [{ at_least = 15, text = "You win." }, { text = "You lose." }] },
]
random_tables = [{ name = "Omens", deck = true, rows = ["A crow", "A comet", "A cold hearth"] }]
traits = [
    { name = "Patient", tags = "lesson" },
    { name = "Bold", tags = "lesson" },
    { name = "Scholar", counters = "Vow", moves = ["Swear", "Remind", "Study", "Lead", "Feint", "Strike Home", "Gamble", "Stumble", "Toil"] },
    { name = "Lucky", events = [{ on = "rolled", offer = "Trust your luck", uses = { per = "scene" }, reroll = true }] },
    { name = "Shielded", events = [{ on = "harm", offer = "Raise your shield", uses = { per = "scene" }, add = -1 }] },
    { name = "Vengeful", events = [{ on = "miss", offer = "Swear revenge", you = { next = 1 } }] },
]
"""


def prepare(t):
    """Add the pack, start two clocks, draw a card, give the first hero named copies, and return that hero's file."""
    gm, first = t.gm, t.world.heroes()[0]
    gm.do("add_pack", text=PACK.replace("GAME", t.game).replace("STAT", STATS[t.game]))
    gm.do("grant", character=first.id, trait="Scholar")
    for name in ("Find my sister", "Repay the miller"):
        gm.do("add_named", character=first.id, kind="Vow", name=name, rank="Grave")
    for name in ("The bridge", "The wall"):
        gm.do("clock", name=name, kind="Project")
    gm.do("roll_on", [1], table="Omens")
    return json.loads(gm.character_file(first.id))


def stop_at_homebrew_questions(t, file):
    """Each question goes to a new copy of the hero in `file`, since whoever has an action open can take no other."""
    gm = t.gm

    def hero(name, *traits):
        file["character"]["name"] = name
        gm.do("import_character", text=json.dumps(file))
        for trait in traits:
            gm.do("grant", character=name, trait=trait)
        return name

    gm.move("Swear", character=hero("Namer")), gm.move("Study", character=hero("Student"))
    gm.move("Remind", character=hero("Friend"), target=hero("Sworn"))
    gm.move("Feint", character=hero("Fencer")), gm.move("Toil", character=hero("Builder"))
    gm.move("Gamble", [1], character=hero("Gambler", "Lucky"))
    gm.move("Lead", [3], group=[hero("Follower")], character=hero("Leader"))
    if t.game == "moonlands":
        player = t.join("Tagger")
        gm.do("assign", character=hero("Poet"), to=player.id), player.move("Gamble", tags=["Rising mist"], why="Cover")
    gm.move("Stumble", character=hero("Guard", "Shielded"))
    gm.move("Gamble", [1], character=hero("Avenger", "Vengeful"))
