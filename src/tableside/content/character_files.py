"""A character as a file, to take to another table of the same game."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from tableside.content.decoding import plain_cause
from tableside.content.files import without_code_fence
from tableside.engine import limits
from tableside.engine.errors import NewerFormat, Refusal
from tableside.engine.faces import Likeness
from tableside.engine.formats import Versions
from tableside.engine.seat_context import SeatContext
from tableside.engine.text import is_storable, quoted
from tableside.engine.world import Character

CHARACTER_FILE = Versions("character")


class _Heading(msgspec.Struct):
    tableside: Literal["character"]
    format: int


class _File(_Heading, forbid_unknown_fields=True):
    game: str
    # The version of the game's state that the character is written in.
    version: int
    character: dict[str, Any]


def character_file(context: SeatContext[Any], character: Character) -> bytes:
    """Return a character as a JSON file, without its id, player, portrait or GM's notes.

    Unless the seat is the GM, the game also removes whatever is secret from players. It does not check that the seat
    may have this character.
    """
    likeness = without_portrait(character)
    bare = replace(character, id="", seat=None, stand_in=None, notes="", likeness=likeness, person="", met=[])
    plain = msgspec.to_builtins(bare)
    if not context.seat.gm:
        plain = context.game.content_rules.without_secrets(plain)
    file = _File("character", CHARACTER_FILE.version, context.game.id, context.game.version, plain)
    return msgspec.json.format(msgspec.json.encode(file))


def without_portrait(character: Character) -> Likeness:
    """Return a character's likeness without the portrait, whose id is valid only at the table that has the picture."""
    return replace(character.likeness, portrait="")


def read_character_file(context: SeatContext[Any], text: str) -> Character:
    """Return the character in a file's text, without adding them to the world or checking the game's rules.

    Raises `Refusal` if the file is damaged, or is for another game or a newer release.
    """
    game = context.game
    try:
        text = without_code_fence(text)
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
        raise Refusal(f"That is not a valid character file: {plain_cause(error, text)}", "text") from None
    if faults or len(character.name) > limits.NAME:
        raise Refusal(f"That is not a valid character file: {'; '.join(faults) or 'its name is too long'}.", "text")
    return character


def _faults(given: Any, kept: Any, is_current: bool) -> Iterator[str]:
    """Yield a fault for each text in a file's data that cannot be stored, and for each key that decoding dropped.

    `given` is the file's data, and `kept` is the same after decoding. Dropped keys count only if the file `is_current`,
    since an upgrade may remove some.
    """
    if isinstance(given, str) and not is_storable(given):
        yield "it contains a NUL character"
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
