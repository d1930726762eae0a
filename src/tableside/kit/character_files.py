"""A character as a file, to take to another table of the same game."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from tableside.content.decoding import plain_cause
from tableside.content.files import unfenced
from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.errors import NewerFormat, Refusal
from tableside.engine.faces import Likeness
from tableside.engine.formats import Versions
from tableside.engine.play import Play, Sitting
from tableside.engine.text import is_storable, quoted
from tableside.engine.world import Character, Visibility
from tableside.kit.characters import AnyForm, bring_on, read_visibility, welcome, why_not_for
from tableside.kit.game import KitGame
from tableside.kit.homebrew.holders import Holder
from tableside.kit.trying_out import on_trial, try_out

CHARACTER_FILE = Versions("character")
MAX_LENGTH = 200_000


class _Heading(msgspec.Struct):
    tableside: Literal["character"]
    format: int


class _File(_Heading, forbid_unknown_fields=True):
    game: str
    # The version of the game's state that the character is written in.
    version: int
    character: dict[str, Any]


def character_file(sitting: Sitting[Any], character: Character) -> bytes:
    """A character as JSON, with no id, no player, no portrait and none of the GM's notes or secret counters."""
    bare = replace(character, id="", seat=None, stand_in=None, notes="", likeness=_without_portrait(character))
    plain = msgspec.to_builtins(bare)
    if isinstance(character, Holder) and not sitting.seat.gm:
        plain = _without_counters(plain, set(_secret_counters(plain)))
    file = _File("character", CHARACTER_FILE.version, sitting.game.id, sitting.game.version, plain)
    return msgspec.json.format(msgspec.json.encode(file))


def _secret_counters(data: Any) -> Iterator[str]:
    """The names of the secret counters anywhere on a sheet, at work or not."""
    if isinstance(data, dict) and isinstance(listed_counters := data.get("counters"), list):
        yield from (one["name"] for one in listed_counters if isinstance(one, dict) and one.get("secret"))
    for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _secret_counters(inner) if isinstance(inner, dict | list) else ()


def _without_counters(data: Any, names: set[str], key: str = "") -> Any:
    if isinstance(data, dict):
        kept = {name: one for name, one in data.items() if not (key == "counts" and name in names)}
        return {name: _without_counters(one, names, name) for name, one in kept.items()}
    if not isinstance(data, list):
        return data
    items = (one for one in data if key != "counters" or (one["name"] if isinstance(one, dict) else one) not in names)
    return [_without_counters(one, names) for one in items]


def _without_portrait(character: Character) -> Likeness:
    """A portrait's id means something only at the table that has the picture."""
    return replace(character.likeness, portrait="")


def _read(sitting: Sitting[Any], text: str) -> Character:
    game = sitting.game
    try:
        text = unfenced(text)
        version = msgspec.json.decode(text, type=_Heading).format
        file = msgspec.json.decode(CHARACTER_FILE.upgraded_json(text, version), type=_File)
        if file.game != game.id:
            raise Refusal(f"That character is for the game {quoted(file.game)}, not for {game.name}.", "text")
        # As a state of one character, so that the game's own upgrades apply.
        state = {"version": file.version, "world": {"characters": [file.character]}, "open": []}
        character: Character = game.load(msgspec.json.encode(state)).world.characters[0]
        faults = list(_faults(file.character, msgspec.to_builtins(character), file.version == game.version))
    except NewerFormat:
        raise Refusal("That character was saved by a newer release of Tableside.", "text") from None
    except (msgspec.MsgspecError, RecursionError) as error:
        raise Refusal(f"That is not a sound character file: {plain_cause(error, text)}", "text") from None
    if faults or len(character.name) > limits.NAME:
        raise Refusal(f"That is not a sound character file: {'; '.join(faults) or 'its name is too long'}.", "text")
    return character


def _faults(given: Any, kept: Any, is_current: bool) -> Iterator[str]:
    if isinstance(given, str) and not is_storable(given):
        yield "it holds a NUL, which no text can"
    elif isinstance(given, dict) and isinstance(kept, dict):
        for key, value in given.items():
            if key in kept:
                yield from _faults(value, kept[key], is_current)
            # A value at its default is not written, so neither is one that was typed in as such.
            elif is_current and value not in ([], {}):
                yield f"{quoted(key)} is not known"
    elif isinstance(given, list) and isinstance(kept, list):
        for one, other in zip(given, kept, strict=False):
            yield from _faults(one, other, is_current)


@action("Import a character", who="gm", minor=True, file_field="text")
def import_character(form: AnyForm) -> None:
    """Bring in a character who was saved as a file at another table."""
    text = form.text("text", "The character’s file", most=MAX_LENGTH, kind="file")
    form.excuse("file")
    seat = form.maybe("to", "Player", [seat for seat in form.sitting.seats if not seat.gm], nothing="Nobody yet")
    player = seat.id if seat else None
    character = _read(form.sitting, text) if text else None
    if character:
        with on_trial("That is not a sound character file: the game cannot play with it", "text"):
            # Shown, since a hidden character takes no part in the rules until they are.
            try_out(form.sitting, lambda play: _bring_in(play, deepcopy(character), player, "shown"))
        form.note(f"This is {character.name}.")
        if character.hero and seat and (reason := why_not_for(form, seat.id, character)):
            form.warn(reason)
    visibility = read_visibility(form, character.visibility) if character and not character.hero else "shown"
    play = form.done()
    assert character is not None
    _bring_in(play, character, player, visibility)


def _bring_in(play: Play[Any], character: Character, player: str | None, visibility: Visibility) -> None:
    character.stand_in, character.visibility, character.likeness = None, visibility, _without_portrait(character)
    if isinstance(game := play.sitting.game, KitGame):
        game.arrive(play, character)
    if character.hero:
        welcome(play, character, player)
    else:
        character.seat = None
        bring_on(play, [character], visibility)
