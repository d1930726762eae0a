"""Writing a pack as TOML."""

from typing import Any

import msgspec
import tomli_w

from tableside.content.adventures import Page, Scene
from tableside.content.packs import PACK, Pack, PackHeading, pack_kinds
from tableside.engine.content import Content, Label
from tableside.engine.game import AnyGame
from tableside.engine.keys import keys_of, said
from tableside.engine.library import Library


def with_all_keys(thing: Any) -> Any:
    """Return an entry as plain data, with every key that a file can have, including those at their defaults.

    It also takes a list of entries. Any other value is returned unchanged.
    """
    if isinstance(thing, msgspec.Struct):
        return {
            one.name: with_all_keys(getattr(thing, one.name)) for one in keys_of(type(thing)) if one.use != "derived"
        }
    return list(map(with_all_keys, thing)) if isinstance(thing, list) else thing


def write_pack(pack: Pack, game: AnyGame) -> str:
    """Return a pack as TOML that `read_pack` accepts, leaving out keys that have their default values."""
    chunks = [tomli_w.dumps(said(PackHeading(game.id, pack.name, PACK.version)))]
    if labels := {one.name: one.text for one in pack.entries if isinstance(one, Label)}:
        chunks.append(tomli_w.dumps({"labels": labels}))
    for key, kind in pack_kinds(game).items():
        chunks += [write_entry(key, entry) for entry in pack.everything() if type(entry) is kind]
    return "\n".join(chunks)


def written_keys(entry: Content) -> dict[str, Any]:
    """Return an entry's keys and values as they are written in a file, without defaults or derived keys.

    An entry of which a pack has only one, such as a game's rules, also omits `name`, which is the pack's.
    """
    return {name: one for name, one in said(entry).items() if not (entry.is_single and name == "name")}


def write_entry(key: str, entry: Content) -> str:
    """Return one entry as TOML, under the heading `key`."""
    pairs = "".join(f"{name} = {toml_value(value)}\n" for name, value in written_keys(entry).items())
    return f"[{key}]\n{pairs}" if entry.is_single else f"[[{key}]]\n{pairs}"


def starter_pack(game: AnyGame, library: Library) -> str:
    """Return the TOML of a sample pack, with an entry of each kind that the library has, a scene and a page.

    They are all commented out, so that none replaces a built-in entry.
    """
    samples = [found[0] for kind in game.content.values() if (found := library.all(kind))]
    foes, loot = ([one.name for one in library.props(prop).values()][:1] for prop in ("foe", "loot"))
    scene = Scene(
        name="The cellar", text="Words to read out.", notes="Notes that only the GM sees.", foes=foes * 2, loot=loot
    )
    page = Page(name="Old Marta", text="What everyone knows.", gm_text="What only you know.")
    heading, _, entries = write_pack(Pack("My pack", samples, [page], [scene]), game).partition("\n\n")
    advice = "# To use an entry, remove its # signs and edit it. It replaces any built-in entry of the same name."
    return f"{heading}\n\n{advice}\n\n" + "".join(f"# {line}\n" if line else "\n" for line in entries.splitlines())


def toml_value(value: Any) -> str:
    """Format a value as TOML, with multi-line strings for paragraphs, and one line for each struct in a list."""
    if isinstance(value, str):
        return tomli_w.dumps({"v": value}, multiline_strings=True).removeprefix("v = ").strip()
    if isinstance(value, list) and len(value) > 1 and isinstance(value[0], msgspec.Struct):
        return "[\n" + "".join(f"    {_inline(one)},\n" for one in value) + "]"
    return _inline(value)


def _inline(value: Any) -> str:
    """Format a value as TOML on one line."""
    if isinstance(value, msgspec.Struct):
        short_form, value = getattr(value, "short_form", None), said(value)
        value = value[short_form] if list(value) == [short_form] else value
    if isinstance(value, dict):
        return (
            "{ "
            + ", ".join(
                f"{key if key.isascii() and key.isidentifier() else _inline(key)} = {_inline(one)}"
                for key, one in value.items()
            )
            + " }"
        )
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").strip()
