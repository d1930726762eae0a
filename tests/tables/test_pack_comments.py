"""Saving in the workshop changes only what was changed in the pack's file."""

import re
from random import Random

import pytest
from msgspec import structs

from tableside.content import editing
from tableside.content.packs import Pack, parse_pack
from tableside.games import registry
from tests.support.custom import FAMILIES, STARTERS
from tests.support.table import GameTable, in_memory

FILE = """# Salt, by Ida. Do not share before the playtest.
game = "custom"
name = "Salt"  # a working title
format = 3

[rules]
dice = "2d6"   # tried 3d6, too flat

# The body
[[stats]]
Name = "Brawn"

# Sneaking
[[moves]]
name = "Slip"  # not "Sneak"
text = "Roll #1 [quietly]."
results = [
    # The good one
    { at_least = 10, text = "Past." },  # rare
    { text = "Seen." },  # usual
]

# The mind
[[stats]]
name = "Wits"

# [[stats]]
# name = "Luck"
"""


def saved(action, file=FILE, /, **args):
    t = GameTable(in_memory(), "custom", pack=file)
    t.gm.send(action, args)
    reader = t.gm.reader()
    return reader.pack(reader.own_pack())[1]


@pytest.mark.parametrize(
    ("args", "old", "new"),
    [
        ({"list": "stats", "entry": "Brawn", "text": "Lifting."}, '"Brawn"\n', '"Brawn"\ntext = "Lifting."\n'),
        ({"list": "stats", "entry": "Wits", "name": "Guile"}, '"Wits"\n', '"Guile"\nwas = ["Wits"]\n'),
        ({"list": "moves", "entry": "Slip", "text": "Hush."}, "Roll #1 [quietly].", "Hush."),
        ({"list": "rules", "dice": "2d8"}, '"2d6"', '"2d8"'),
        ({"list": "rules", "name": "Brine"}, '"Salt"', '"Brine"'),
        ({"list": "stats", "name": "Nerve"}, '# name = "Luck"\n', '# name = "Luck"\n\n[[stats]]\nname = "Nerve"\n'),
    ],
    ids=["a new key", "a new name", "a text", "the rules", "the game's name", "a new entry"],
)
def test_a_save_changes_nothing_else(args, old, new):
    assert saved("write_entry", **args) == FILE.replace(old, new)


def test_an_entry_that_brings_another_is_added_in_place_too():
    text = saved("write_entry", list="traits", name="Sly", text="Quiet.", moves=["Slip"])
    assert text == f'{FILE}\n[[traits]]\nname = "Sly"\nmoves = ["Slip"]\ntext = "Quiet."\n'


def test_removing_an_entry_keeps_the_comments_around_it():
    assert saved("remove_entry", list="stats", entry="Brawn") == FILE.replace('[[stats]]\nName = "Brawn"\n', "")


@pytest.mark.parametrize(
    "body",
    [
        'stats = [\n  { name = "Brawn" },  # kept\n  { name = "Wits" },\n]\nrules = { dice = "2d6" }',
        'rules.dice = "2d6"  # kept\nstats = { name = "Brawn" }',
        "[Rules]\n[[ 'Stats' ]]  # kept\nNAME = “Brawn”",
        '[rules]\n[stats]\nname = "Brawn"  # kept',
        '[rules]\n[[stats]]\nname = "Brawn"\n# kept\n[rules.difficulties]\nEasy = 1',
    ],
    ids=["in brackets", "dotted", "from a word processor", "one table", "a sub-table far from its parent"],
)
@pytest.mark.parametrize("args", [{"name": "Nerve"}, {"entry": "Brawn", "text": "Nerve"}], ids=["new", "changed"])
def test_any_layout_keeps_its_comments(body, args):
    text = saved("write_entry", f'game = "custom"\nname = "Salt"\n{body}', list="stats", **args)
    assert text.count("# kept") == 1
    assert '"Nerve"' in text


@pytest.mark.parametrize("name", [*STARTERS, *FAMILIES])
def test_random_edits_of_a_real_game_are_made_in_place_and_lose_no_comment(name, monkeypatch):
    # Without this, a file that could not be edited in place would be written afresh.
    monkeypatch.delattr(editing, "write_pack")
    game, random, numbers = registry.game("custom"), Random(name), iter(range(1000))
    text = re.sub(r"(?m)^(?=\[|    \{)", lambda _: f"# Note {next(numbers)}\n", (STARTERS | FAMILIES)[name])
    notes = sorted(re.findall(r"# Note \d+", text))
    for number in range(25):
        pack = parse_pack(text, game).pack
        things = pack.everything()
        at = random.choice([at for at, one in enumerate(things) if not one.is_single])
        other = random.choice([one for one in things if type(one) is type(things[at])])
        match random.choice(["overwrite", "overwrite", "rename", "copy", "remove"]):
            case "overwrite":
                things[at] = structs.replace(other, name=things[at].name)
            case "rename":
                things[at] = structs.replace(things[at], name=f"New {number}")
            case "copy":
                things.append(structs.replace(other, name=f"New {number}"))
            case "remove":
                del things[at]
        text = editing.edit_pack(text, Pack.of(pack.name, things), game)
        assert sorted(map(repr, parse_pack(text, game).pack.everything())) == sorted(map(repr, things))
        assert sorted(re.findall(r"# Note \d+", text)) == notes
