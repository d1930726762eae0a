"""Creating a table, either empty or with its game's example already in play."""

import tomllib
from functools import cache
from typing import Any

import msgspec

from tableside.content.packs import Pack
from tableside.content.writing import write_pack
from tableside.dice import Faces
from tableside.engine.content import Content
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.game import AnyGame
from tableside.engine.images import ImageId
from tableside.engine.log import Line
from tableside.games import registry
from tableside.games.registry import file_of, folder
from tableside.imaging.formats import Converted
from tableside.store.queries import TableRow
from tableside.tables.commands import dispatch
from tableside.tables.commands.command import Command
from tableside.tables.history.recording import delete_unneeded_states
from tableside.tables.meta import TABLE_META, TableMeta
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import images
from tableside.tables.seats.seat_actions import take_seat
from tableside.tables.seats.tokens import hashed
from tableside.tables.seats.types import GM, Member
from tableside.tables.story import sheet_changes

# None of these is easily confused with another.
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


class CreatedTable(msgspec.Struct):
    """A new table's id, its GM's token, and the invitation that lets players take a seat."""

    id: str
    token: str
    invite: str


class _ScriptedCommand(msgspec.Struct, forbid_unknown_fields=True):
    """One command in a game's `example.toml`, with the dice that it rolls."""

    action: str
    args: dict[str, Any] = {}
    # Players count from 1, and 0 is the GM.
    player: int = 0
    faces: list[int] = []


class _Picture(msgspec.Struct, forbid_unknown_fields=True):
    """A small WebP file in the game's folder, which is stored unconverted. The example's commands use its `id`."""

    id: ImageId
    file: str
    width: int
    height: int
    description: str


class _Example(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    players: int
    commands: list[_ScriptedCommand]
    pictures: list[_Picture] = []
    starter: str = ""


def table_id_for(token: str) -> str:
    """Derive a new table's id from its GM's first token, so that a repeated request finds the same table."""
    digest = bytes.fromhex(hashed(f"table {token}"))
    return "".join(_ID_LETTERS[byte % len(_ID_LETTERS)] for byte in digest[:12])


def seat_gm(table: TableDraft, token: str) -> CreatedTable:
    """Make `token` the GM's token at a table that is about to be stored, and return the table's id and links."""
    table.meta.private.set_link(GM, token)
    return CreatedTable(table.id, token, table.meta.private.invite)


def _example_of(game: AnyGame) -> _Example | None:
    """Read and parse the game's `example.toml`, or return None if it has none."""
    text = file_of(game, "example.toml")
    return msgspec.convert(tomllib.loads(text), _Example) if text else None


@cache
def example_name(game: AnyGame) -> str | None:
    """Return the name of a game's example table, or None if it has no example."""
    example = _example_of(game)
    return example.name if example else None


def example_pictures(game: AnyGame) -> dict[str, bytes]:
    """Return the bytes of each picture in a game's example, keyed by image id."""
    example = _example_of(game)
    return {one.id: (folder(game) / one.file).read_bytes() for one in example.pictures} if example else {}


def first_row(id: str, game: AnyGame, name: str, example: bool) -> TableRow:
    """Return the database row for a new table, which has only the GM's seat, with no token and no entries.

    `example` only marks it as an example. `set_up` plays the example's commands.
    """
    meta = TableMeta(name=name, members=[Member(id=GM, name=game.gm_title, gm=True)], example=example)
    meta.shows_first_steps = not example
    return TableRow(id, game.id, 0, None, TABLE_META.dump(meta), game.save(game.new_state()), revision=1)


def first_pack(game: AnyGame, name: str, *, example: bool, starter: str, pack: str) -> str:
    """Return the TOML of the pack that a new table starts with, or "" for none.

    That is the starter named by `starter` or by the game's example, or else the TOML in `pack`. Raises `Refusal` if
    more than one of the three is given. A game whose rules come from packs always gets one, even if it holds only
    `name`.
    """
    if sum(map(bool, (example, starter, pack))) > 1:
        raise Refusal(
            "Choose only one thing to start from: an example, a starter or a pack.", "pack" if pack else "starter"
        )
    if starter := scripted.starter if example and (scripted := _example_of(game)) else starter:
        return registry.starter(game, starter).text
    rules: list[Content] = [kind(name=name) for kind in game.content.values() if kind.is_single]
    return pack or (write_pack(Pack(name, rules), game) if rules else "")


def _run(table: TableDraft, scripted: _ScriptedCommand) -> None:
    """Run and log one scripted command as its player, using exactly its own dice."""
    faces = Faces(scripted.faces)
    command = Command(table, table.meta.members[scripted.player], scripted.action, faces)
    dispatch.run(command, scripted.args)
    faces.finish()
    dispatch.finish(command)


def set_up(table: TableDraft, pack: str = "") -> None:
    """Write a new table's first entry, and add the pack whose TOML is `pack`, if any.

    For an example table, also seat its players, add its pictures, and play its commands with their scripted dice.
    """
    meta = table.meta
    entry = table.new_entry(meta.members[0], "open")
    entry.lines.append(Line(text=f"{meta.name}: a table for {table.game.name}."))
    entry.quiet = True
    table.append(entry)
    if pack:
        _run(table, _ScriptedCommand("add_pack", {"text": pack, "file": "The file"}))
        # The table begins with this pack, so there is nothing before it to go back to.
        kept, meta.changes = meta.kept_states(), []
        delete_unneeded_states(table, kept)
    if example := meta.example and _example_of(table.game):
        for number in range(1, example.players + 1):
            take_seat(table, f"Player {number}")
        files = example_pictures(table.game)
        for one in example.pictures:
            converted = Converted(one.width, one.height, [files[one.id]])
            images.add(table, meta.members[0], converted, one.description, one.id)
        for scripted in example.commands:
            _run(table, scripted)
        # What the example did to the sheets is no news to someone who has only just sat down.
        table.changes.documents.update(sheet_changes.as_given(table, set()))


def issue_players_tokens(table: TableDraft) -> dict[str, str]:
    """Issue a new token for every player of an example, and return them by seat id. Awaited players come first.

    Their old links, linked devices and contact details are deleted. Raises `NotYours` at any other table.
    """
    meta = table.meta
    if not meta.example:
        raise NotYours("One person can play as everyone only at an example table.")
    awaited = {seat for wait in meta.waits.values() for seat in wait.seats}
    players = sorted(meta.seated()[1:], key=lambda member: member.id not in awaited)
    return {member.id: meta.private.issue_token(member.id) for member in players}
