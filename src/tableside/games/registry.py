"""Finding the installed games by their entry points, and reading the files in their packages."""

import logging
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import NamedTuple

from tableside.content.files import BadFile
from tableside.content.packs import parse_pack, read_pack
from tableside.engine.errors import Refusal
from tableside.engine.game import AnyGame, Branding
from tableside.engine.library import Library
from tableside.engine.text import fold, nearest, quoted
from tableside.kit.shared import SHARED

_log = logging.getLogger("tableside")


@cache
def _entry_points() -> dict[str, EntryPoint]:
    """Return the installed games' entry points, by id and in order of id. No game is loaded."""
    return {point.name: point for point in sorted(entry_points(group="tableside.games"), key=lambda point: point.name)}


@cache
def _load(id: str) -> AnyGame | None:
    """Load a game, or return None if its package is broken.

    The error is logged once, and the other games still work.
    """
    try:
        game: AnyGame = _entry_points()[id].load()(id)
        game.add_extension(SHARED)
        if not isinstance(game.name, str):
            raise TypeError("A game's name is text.")
    except Exception:
        _log.exception("The game “%s” could not be loaded, and is left out.", id)
        return None
    return game


def games() -> list[AnyGame]:
    """Return every installed game that loads, in order of id. Games whose rules come from packs are last."""
    return sorted((game for id in _entry_points() if (game := _load(id))), key=is_made_of_packs)


def game(id: str) -> AnyGame:
    """Return the game with this id, ignoring case and spacing. Raises `Refusal` if it is unknown or cannot load."""
    known = id if id in _entry_points() else next((one for one in _entry_points() if fold(one) == fold(id)), None)
    if known is None:
        raise Refusal(f"There is no game {quoted(id)} here. {nearest(id, _entry_points())}", "game")
    if (found := _load(known)) is None:
        raise Refusal(
            f"The game {quoted(known)} is installed, but could not be loaded. The host's log says why.", "game"
        )
    return found


def game_of_file(id: str, file: str) -> AnyGame:
    """Return the game with this id, which was read from a file.

    If it is unknown or cannot load, raises `BadFile`. `file` is only the name for that error, and is not opened.
    """
    try:
        return game(id)
    except Refusal as refusal:
        raise BadFile(file, [refusal.message]) from None


def library_with(game: AnyGame, packs: Iterable[str]) -> Library:
    """Return a game's built-in content with these pack texts on top, the last one highest.

    Unreadable parts of a pack are left out, and the packs are not checked for faults.
    """
    return Library(layers=[*built_in_library(game).layers, *(parse_pack(text, game).layer for text in packs)])


def folder(game: AnyGame) -> Path:
    """Return the folder of the module that defines a game."""
    return Path(sys.modules[type(game).__module__].__file__ or "").parent


@cache
def file_of(game: AnyGame, name: str) -> str:
    """Return the text of a file in a game's folder, or "" if there is no such file."""
    path = folder(game) / name
    return path.read_text(encoding="utf-8") if path.is_file() else ""


class Starter(NamedTuple):
    """A pack that a game offers a new table to start from."""

    text: str
    library: Library
    branding: Branding


@cache
def starters(game: AnyGame) -> dict[str, Starter]:
    """Return the packs in a game's `starters` folder, by file name without ".toml". The result is shared."""
    found = {}
    for path in sorted(folder(game).glob("starters/*.toml")):
        library = library_with(game, [text := path.read_text(encoding="utf-8")])
        found[path.stem] = Starter(text, library, game.branding(library))
    return found


def starter(game: AnyGame, id: str) -> Starter:
    """Return the game's starter with this id or name, ignoring case and spacing. Raises `Refusal` if there is none."""
    if found := next(
        (one for key, one in starters(game).items() if fold(id) in (fold(key), fold(one.branding.name))), None
    ):
        return found
    raise Refusal(f"{game.name} has no starter {quoted(id)}. {nearest(id, starters(game))}", "starter")


def is_made_of_packs(game: AnyGame) -> bool:
    """Whether a game's core rules come from a pack, as a custom game's do."""
    return any(kind.is_single for kind in game.content.values())


@cache
def built_in_library(game: AnyGame) -> Library:
    """Return a game's `pack_terms` and the packs in its `content` folder, as one library that all tables share.

    Raises `BadFile` if one of those packs has a fault.
    """
    library = Library(game.pack_terms)
    for path in sorted(folder(game).glob("content/*.toml")):
        pack = read_pack(path.read_text(encoding="utf-8"), path.name, game, library)
        library = Library([*library.entries, *pack.entries])
    return library
