"""The `pack` commands."""

import sys
from argparse import Namespace
from pathlib import Path

import msgspec

from tableside.cli.output import print_json
from tableside.content.files import read_file, read_toml
from tableside.content.packs import game_named_in, pack_kinds, pack_schema, read_pack, warnings_of
from tableside.content.writing import starter_pack, with_all_keys
from tableside.engine.content import Label
from tableside.engine.text import counted
from tableside.games import registry
from tableside.render.checks import check_adventure


def check(options: Namespace) -> None:
    """Check a pack file, and print its entries and warnings. Raises `BadFile` if it has faults.

    With `--json`, it prints the entries with all their keys instead, and no warnings.
    """
    text = read_file(Path(options.file))
    game = registry.game_of_file(game_named_in(read_toml(text, options.file), options.file), options.file)
    library = registry.built_in_library(game)
    pack = read_pack(text, options.file, game, library)
    check_adventure(pack, options.file)
    things = pack.everything()
    by_kind = {key: [entry for entry in things if type(entry) is kind] for key, kind in pack_kinds(game).items()}
    if options.json:
        print_json(
            {
                "game": game.id,
                "name": pack.name,
                **{key: with_all_keys(found) for key, found in by_kind.items() if found},
            }
        )
        return
    print(f"“{pack.name}” is a valid pack for {game.name}, with {counted(len(things), 'entry', 'entries')}.")
    for key, entries in by_kind.items():
        for entry in entries:
            note = " (replaces the built-in one)" if library.find(type(entry), entry.name) else ""
            print(f"  {key}: {entry.name}{note}")
    for label in (one for one in things if isinstance(one, Label)):
        print(f"  labels: {label.name} is called {label.text}")
    whole = registry.library_with(game, [text])
    for warning in [
        *warnings_of(pack, whole),
        *(game.content_rules.gaps(whole) if any(one.is_single for one in things) else ()),
    ]:
        print(f"Warning: {warning}")


def new(options: Namespace) -> None:
    """Print a pack to start from."""
    game = registry.game(options.game)
    text = registry.file_of(game, "new.toml") or starter_pack(game, registry.built_in_library(game))
    sys.stdout.buffer.write(text.encode())


def schema(options: Namespace) -> None:
    """Print the JSON Schema of a game's packs."""
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(pack_schema(registry.game(options.game)))) + b"\n")
