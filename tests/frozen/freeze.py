"""Write a new folder of fixtures, for a release that adds a question or a format: python -m tests.frozen.freeze NAME

The folders that are there already must never be changed.
"""

import gzip
import json
import lzma
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

import tomli_w

from tableside.dice import Faces
from tableside.games import registry
from tableside.tables import Tables, admin
from tests.frozen.freeze_links import freeze_links
from tests.frozen.moments import EXAMPLES, MOMENTS, begin, link_a_device_and_discord, stop_at_every_question
from tests.frozen.shapes import shapes
from tests.support.table import Clock


def freeze_tables(folder):
    with tempfile.TemporaryDirectory() as scratch:
        tables, index = Tables(f"{scratch}/live.db", Faces(), Clock()), {}
        for game in MOMENTS:
            t = begin(tables, game)
            t.gm.do("pace", kind="days"), t.players[0].do("post", text="A whisper", to=["s1"])
            device = link_a_device_and_discord(t)
            stop_at_every_question(t)
            index[game] = {
                "id": t.id,
                "token": t.gm.token,
                "device": {"seat": device.id, "token": device.token},
                "story": t.gm.story(),
                "questions": len(t.gm.view().questions),
            }
            (folder / f"{game}.tableside").write_bytes(t.exported())
            (folder / f"{game}-character.json").write_text(
                t.gm.character_file(t.world.heroes()[0].id), encoding="utf-8"
            )
        admin.back_up(f"{scratch}/live.db", Path(scratch, "copy.db"))
        (folder / "tables.db.gz").write_bytes(gzip.compress(Path(scratch, "copy.db").read_bytes()))
        (folder / "index.json").write_text(json.dumps(index, indent=1))


def freeze_packs(folder):
    """Each game's own content as one pack, the starters, the manual's examples, and the largest test games."""
    (folder / "packs").mkdir()
    for game in registry.games():
        pack = {"game": game.id, "name": "Everything"}
        for file in sorted(registry.folder(game).glob("content/*.toml")):
            for key, entries in tomllib.loads(file.read_text(encoding="utf-8")).items():
                if isinstance(entries, list):
                    pack.setdefault(key, []).extend(entries)
        texts = {id: one.text for id, one in registry.starters(game).items()} or {game.id: tomli_w.dumps(pack)}
        for name, text in texts.items():
            (folder / "packs" / f"{name}.toml").write_text(text, encoding="utf-8")
    for name in ("crypt.toml", "salt.toml"):
        shutil.copy(EXAMPLES / name, folder / "packs")
    # Between them, these use the keys of every rules mechanism.
    for file in Path(__file__).parents[1].glob("games/custom/published/*.toml"):
        shutil.copy(file, folder / "packs")


def freeze(folder):
    folder.mkdir()
    freeze_tables(folder), freeze_packs(folder), freeze_links(folder)
    (folder / "shapes.json.xz").write_bytes(lzma.compress(json.dumps(shapes(), indent=1).encode()))


if __name__ == "__main__":
    freeze(Path(__file__).with_name(sys.argv[1]))
