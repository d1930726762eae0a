"""What people upload: packs, forecast files, character files and exports."""

import gzip
import io
import json
import tomllib
from contextlib import contextmanager, suppress
from copy import copy
from functools import cache
from pathlib import Path
from random import Random

from tableside.content.files import MAX_BYTES, decode
from tableside.engine.encoding import to_json
from tableside.engine.errors import Refusal
from tableside.forecasting.fights import fight_in_file
from tableside.forecasting.worker import Sampler
from tableside.games import registry
from tableside.render.markup import MARKUPS
from tableside.render.story import passages, story_text
from tableside.web.card_context import CardContext
from tableside.web.regions import OpenPanes, regions
from tableside.web.templating import Links, fragment
from tests.fuzz.mutations import MARKS, change_bytes, change_data, change_text
from tests.support.custom import FAMILIES, STARTERS
from tests.support.homebrew import patterns
from tests.support.random_play import Filler, refusal_of
from tests.support.table import GameTable, Player, in_memory

ROOT = Path(__file__).parents[2]
FROZEN = ROOT / "tests/frozen/first"
GAMES = ["2d6", "fellowship", "moonlands"]
SYNTAX = [
    *"[]{}=,.:#\"'\\\n “”‘’„−",
    '"""',
    "'''",
    "[[",
    "]]",
    "a.",
    "0x",
    "1e999",
    "nan",
    "true",
    "null",
    "1979-05-27",
    "\\u0000",
    "\\ud800",
]
ENCODINGS = ["utf-8"] * 12 + ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "cp1251"]


def _toml(value):
    """Unlike a real writer, it takes anything."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("null", "1979-05-27")


def _as_toml(data):
    return "".join(f"{_toml(key)} = {_toml(value)}\n" for key, value in data.items())


def _saved(random, data, write):
    """Some data as a file, changed in its structure, or else in its text or its bytes."""
    how = random.random()
    text = write(change_data(random, data) if how < 0.75 else data)
    if 0.75 <= how < 0.95:
        text = change_text(random, text, SYNTAX, 100_000)
    saved = text.encode(random.choice(ENCODINGS), errors="replace")
    return change_bytes(random, saved) if how >= 0.95 else saved


@contextmanager
def _accepted():
    """Once a file is taken, even a refusal is a fault."""
    try:
        yield
    except Refusal as refusal:
        raise AssertionError(f"It was taken, and then: {refusal}") from refusal


@cache
def _table(game):
    table = GameTable(in_memory(), game, example=True)
    table.tables.dice = lambda low, high: low
    return table


@cache
def _packs(game):
    paths = sorted(registry.folder(registry.game(game)).glob("content/*.toml"))
    paths += [ROOT / "examples/marsh.toml", ROOT / "examples/crypt.toml"] if game == "2d6" else []
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]


def homebrew(random):
    """The whole pack of patterns, since its entries name each other. Then its traits are given, and its moves made."""
    game = random.choice(GAMES)
    text = decode(_saved(random, tomllib.loads(patterns(game)), _as_toml), "fuzz.toml")
    t = GameTable(in_memory(random.randint), game, example=True)
    t.gm.send("add_pack", {"text": text})
    hero, filler = t.world.heroes()[0].id, Filler(random)
    with _accepted():
        assert t.gm.reader().workshop()
        for trait in t.gm.choices("grant", "trait", character=hero)[1:]:
            t.gm.send("grant", {"character": hero, "trait": trait})
        for _ in range(5):
            refusal_of(t.gm, "own_move", filler.fill(t.gm, "own_move", {"character": hero})[0])
        assert t.gm.view().sheets


def game(random):
    """A whole game of one's own. Then characters are made in it, and make its moves."""
    sample = tomllib.loads(random.choice([*FAMILIES.values(), *STARTERS.values()]))
    t = GameTable(in_memory(random.randint), "custom", pack=decode(_saved(random, sample, _as_toml), "fuzz.toml"))
    with _accepted():
        assert t.gm.reader().workshop()
        for action in ("create", "take_ready", "add_enemy", "start_fight", "call_move", *["own_move"] * 4):
            refusal_of(t.gm, action, Filler(random).fill(t.gm, action, {})[0])
        assert t.gm.view().actions
        assert t.gm.preview("write_entry", list="rules").entry_preview


def pack(random):
    game = random.choice(GAMES)
    sample = random.choice(_packs(game))
    few = {key: random.sample(one, min(2, len(one))) if isinstance(one, list) else one for key, one in sample.items()}
    add_pack(decode(_saved(random, few, _as_toml), "fuzz.toml"), game)


def add_pack(text, game="2d6"):
    gm = _table(game).gm
    gm.send("add_pack", {"text": text})
    with _accepted():
        try:
            assert all(isinstance(item.text, str) for shelf in gm.reader().workshop() for item in shelf.items)
            assert gm.view().actions
            assert all(gm.preview(action).title for action in ("add_enemy", "own_move"))
            _look_at_prep(gm.reader())
        finally:
            gm.send("remove_pack", {})


def forecast(random):
    sample = tomllib.loads((ROOT / "examples/ambush.toml").read_text(encoding="utf-8"))
    fight = fight_in_file(decode(_saved(random, sample, _as_toml), "fuzz.toml"), "fuzz.toml")
    assert Sampler(fight, None).play(1, range(1), is_quick=True).fights == 1


@cache
def _characters(game):
    files = [_table(game).gm.character_file(one.id) for one in _table(game).world.characters]
    return [json.loads(text) for text in [(FROZEN / f"{game}-character.json").read_bytes(), *files]]


def character(random):
    game = random.choice(GAMES)
    text = decode(_saved(random, random.choice(_characters(game)), json.dumps), "fuzz.json")
    table = _table(game)
    table.gm.send("import_character", {"text": text, "to": "s2"})
    with _accepted():
        try:
            _look(table.gm), _look(table.players[0])
        finally:
            table.gm.send("undo", {})


def _with_two_changes(export):
    """An export's records, with only its last two earlier states."""
    heading, *rest = map(json.loads, gzip.decompress(export).splitlines())
    heading["desk"]["changes"] = heading["desk"]["changes"][-2:]
    kept = [change["seq"] for change in heading["desk"]["changes"]]
    return [heading, *(one for one in rest if one["record"] != "before" or one["seq"] in kept)]


@cache
def _records(game):
    """A frozen export, with a post."""
    records = _with_two_changes((FROZEN / f"{game}.tableside").read_bytes())
    records[-2]["entry"]["post"] = {"text": "*Psst* [[d6]]", "totals": ["4"], "to": ["s2"], "earlier": ["[[d6]]"]}
    return records


@cache
def _split_records():
    """An export with an open, a private and several finished threads, and all that goes on in them."""
    t = GameTable(in_memory(Random(0).randint), "2d6", example=True)
    for number in range(4):
        t.gm.do("open_thread", title=f"Room {number}", kind="talk"), t.gm.do("close_thread", thread=f"Room {number}")
    t.gm.do("open_thread", title="The cellar", cast=["Odile", "Brigand"], private=True)
    t.gm.do("start_fight", thread="The cellar"), t.gm.do("attack", character="Odile")
    t.gm.do("post", text="||Well||, @Odile?", voice="Osk", awaits=["s4"], thread="The cellar")
    (
        t.gm.do("post", text="Well?", reply_to=t.opened().seq, thread="The cellar"),
        t.gm.send("react", {"seq": t.opened().seq}),
    )
    return _with_two_changes(t.exported())


def export(random):
    game = random.choice([*GAMES, None])
    records = list(_records(game) if game else _split_records())
    earlier = [at for at, record in enumerate(records) if record["record"] == "before"]
    prep = [at for at, record in enumerate(records) if record["record"] in ("page", "version", "scene", "image")]
    at = random.choice([0, 0, random.choice(earlier), random.choice(prep or [0]), random.randrange(len(records))])

    def write(record):
        return "".join(json.dumps(one) + "\n" for one in [*records[:at], record, *records[at + 1 :]])

    data = _saved(random, records[at], write)
    if random.random() < 0.05:
        data = change_bytes(random, gzip.compress(data, 1))
    import_table(data)


def import_table(data):
    table = copy(_table("2d6"))
    created = table.tables.import_table(io.BytesIO(data))
    table.id, gm = created.id, Player(table, "s1", created.token, "GM")
    with _accepted():
        _look(gm)
        story = passages(gm.log(), gm.reader().titles(), gm.reader().is_bookkeeping)
        assert "".join(story_text(story, MARKUPS["markdown"], "https://table.test"))
        gm.send("archive", {"archived": False})
        gm.send("post", {"text": "[[d6]]"})
        # A rule may refuse every change until the GM has put something right.
        with suppress(Refusal):
            gm.send("notes", {"notes": "Play goes on."})
        while table.opened().meta.changes:
            gm.send("undo", {})
            assert gm.reader().overview()
        assert table.exported()
    table.tables._storage.purge_table(table.id, table.stored().revision)


def _look(seat):
    reader = seat.reader()
    assert to_json(reader.view())
    assert reader.settings()
    for thread in reader.threads():
        assert regions(reader.in_thread(thread.id), Links("https://table.test", False), OpenPanes())
    for card in reader.page_before().cards:
        assert fragment("cards.html", "card", card, CardContext(reader))
    _look_at_prep(reader)


def _look_at_prep(reader):
    prep = reader.prep
    pages = [prep.page(one.id) for one in prep.pages()[:10]]
    assert all(prep.page(page.id, one.version).id == page.id for page in pages for one in page.history)
    assert all(prep.image_file(one.id, "large") and prep.uses(one.id) is not None for one in prep.own_images())
    for scene in prep.prepared()[:3] if reader.seat.gm else ():
        assert reader.is_archived or reader.preview("prepare_scene", {"scene": scene.id}).title


def _filled(unit, start='game = "2d6"\nname = "Worst"\n'):
    """A pack of nearly the largest size. Each # in `unit` stands for a new number."""
    count = (MAX_BYTES - 100) // len(unit.replace("#", "123456").encode())
    return start + "".join(unit.replace("#", str(number)) for number in range(count))


WORST = [
    (add_pack, _filled("a.") + "a = 1"),
    (add_pack, _filled("k#.a.a.a.a.a.a.a.a = 1\n")),
    (add_pack, _filled("k# = 1\n")),
    (add_pack, _filled('\\"""')),
    (add_pack, _filled('"\\')),
    (add_pack, _filled("„‘")),
    (add_pack, _filled(MARKS, 'game = "2d6"\nname = "') + '"'),
    (
        add_pack,
        _filled('[[gear]]\nname = "The long sword of king #"\n[[enemies]]\nname = "#"\ngear = "The lnog sword of #"\n'),
    ),
    (add_pack, "game = " + "{a.a.a.a.a.a.a.a = " * 250 + "1" + "}" * 250),
    (import_table, gzip.compress(b"\n" * 20_000_000, 1)),
    (import_table, b'{"record":"tableside","format":1,"desk":' + b"[" * 1_000_000),
]
