"""Whatever a table can hold, its export can be imported."""

import base64
import gzip
import io
import json
from random import Random

import pytest
import zstandard

from tableside.engine import limits
from tableside.engine.errors import Refusal
from tableside.games import registry
from tableside.tables.transfer import record_reader
from tests.frozen.comparing import records
from tests.support.table import GameTable, in_memory


def prose(length, seed=0):
    """Words that no compressor can shorten by more than half."""
    return Random(seed).randbytes(length).hex(" ", 4)[:length].strip()


def as_file(lines):
    return io.BytesIO("".join(json.dumps(line) + "\n" for line in lines).encode())


@pytest.fixture
def crowded():
    """A state of over 100 KB, and 31 earlier ones."""
    t = GameTable(in_memory(), "2d6")
    t.gm.do("add_enemy", enemy="Wolf", count=30)
    for number, wolf in enumerate(t.world.everyone()):
        t.gm.send("character_notes", {"character": wolf.id, "notes": prose(4_000, number)})
    return t


def test_the_versions_of_a_long_page_take_the_room_of_their_changes():
    t, text = GameTable(in_memory(), "2d6"), prose(49_000)
    t.gm.send("write_page", {"title": "Long", "text": text})
    for number in range(20):
        t.gm.send("write_page", {"page": "Long", "title": "Long", "text": f"Version {number}. {text}"})
    assert len(gzip.decompress(t.exported())) < 2 * len(text)
    t.move_house()
    prep = t.gm.reader().prep
    versions = [prep.page("Long", one.version).text for one in prep.page("Long").history]
    assert versions == [*(f"Version {number}. {text}" for number in reversed(range(20))), text]


def test_the_states_for_undo_take_the_room_of_their_changes(crowded):
    t = crowded
    lines = gzip.decompress(t.exported()).splitlines()
    assert sum(len(line) for line in lines if line.startswith(b'{"record":"packed"')) < len(t.stored().state)
    t.move_house()
    t.gm.do("undo")
    assert [wolf.notes for wolf in t.world.everyone()] == [*(prose(4_000, number) for number in range(29)), ""]


def test_only_a_server_that_is_open_to_anyone_limits_an_import(crowded, monkeypatch):
    file = crowded.exported()
    for limit, says in (("MAX_IMPORT_BYTES", "200 MB"), ("MAX_PACKED_BYTES", "2 GB")):
        with monkeypatch.context() as patched:
            patched.setattr(record_reader, limit, 200_000)
            tables = in_memory()
            tables.import_table(io.BytesIO(file))
            tables.limits_imports = True
            with pytest.raises(Refusal, match=f"{says}.*tableside import"):
                tables.import_table(io.BytesIO(file))


@pytest.mark.parametrize(
    "damage",
    [
        lambda frame: frame[:-20],
        lambda frame: frame[:50] + bytes([frame[50] ^ 1]) + frame[51:],
        lambda frame: b"",
        lambda frame: zstandard.compress(bytes(65_000_000)),
        lambda frame: zstandard.compress(b'{"record":"packed","frame":""}'),
    ],
    ids=["cut short", "a flipped bit", "empty", "too large", "packed twice"],
)
def test_a_damaged_packed_record_is_refused(crowded, damage):
    lines = [json.loads(line) for line in gzip.decompress(crowded.exported()).splitlines()]
    packed = next(line for line in lines if line["record"] == "packed")
    packed["frame"] = base64.b64encode(damage(base64.b64decode(packed["frame"]))).decode()
    with pytest.raises(Refusal, match="damaged at record"):
        crowded.tables.import_table(as_file(lines))
    assert len(crowded.tables.summaries()) == 1


def test_a_full_table_imports_even_if_an_upgrade_takes_it_past_the_limit(crowded, monkeypatch):
    t, kinds = crowded, records(crowded.exported())
    state = kinds["tableside"][0]["state"]
    # As if it came from a release before these fields, and was exactly full.
    state["world"] = {key: value for key, value in state["world"].items() if value != []}
    lines = (json.dumps(line, separators=(",", ":")) for lines in kinds.values() for line in lines)
    monkeypatch.setattr(limits, "STATE_BYTES", len(json.dumps(state, separators=(",", ":"))))
    assert len(t.stored().state) > limits.STATE_BYTES
    created = t.tables.import_table(io.BytesIO("\n".join(lines).encode()))
    t.id, t.gm.token = created.id, created.token
    t.gm.do("remove", characters=["Wolf 2"])
    assert len(t.world.everyone()) == 29


@pytest.mark.parametrize("game", [game.id for game in registry.games()])
def test_a_server_that_takes_no_pictures_imports_its_own_example(game):
    tables = in_memory()
    tables.image_quota = 0
    t = GameTable(tables, game, example=True)
    pictures = t.gm.reader().prep.own_images()
    t.move_house()
    assert t.gm.reader().prep.own_images() == pictures
