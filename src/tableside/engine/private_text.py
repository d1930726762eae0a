"""Text that was typed in a private scene and has stayed in the game, such as a Bond, an Aspect or an item's name.

The state holds only a placeholder in its place, so no rule can show it to the wrong player. The text itself is kept in
the world's `private_text`, and is put back as a view or a log line goes out to people who may read it.
"""

import re
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct, structs

from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.content import Content
from tableside.engine.encoding import to_json
from tableside.engine.fields import Choice, Field
from tableside.engine.keys import within
from tableside.engine.library import Library
from tableside.engine.sheets import Offer
from tableside.engine.steps import AnyState
from tableside.engine.text import fold
from tableside.engine.world import Character, PrivateText, World

if TYPE_CHECKING:
    from tableside.engine.play import Play

T = TypeVar("T")

# A rule may have added a full stop, which text that ends in its own punctuation does not need.
_PLACEHOLDER = re.compile(r"\[private text (\d+)\](\.?)", re.IGNORECASE)
_VEILED = "[text from a private scene]"
_MARKDOWN = re.compile(r"[*_~`]")


def reveal(thing: T, texts: Sequence[PrivateText]) -> T:
    """Return a string, struct, list or dict as it is shown to someone who may read only `texts`.

    Their placeholders are filled in, and any other is veiled. The original is not changed.
    """
    return _rewritten(_filled_in(thing, texts), veil, keeps_keys=True)


def veil(text: str) -> str:
    """Replace each placeholder in a text with the stand-in that people see: "[text from a private scene]"."""
    return _PLACEHOLDER.sub(rf"{_VEILED}\2", text) if "[" in text else text


def unveil(edited: str, original: str, texts: Sequence[PrivateText]) -> str:
    """Put the placeholders of `original` back into an edit of it, so that the text behind them is not lost.

    `texts` are those that the editor could read, and so did not see veiled.
    """
    unread = (f"[private text {found[1]}]" for found in _PLACEHOLDER.finditer(_filled_in(original, texts)))
    return re.sub(re.escape(_VEILED), lambda found: next(unread, found[0]), edited, flags=re.IGNORECASE)


def _filled_in(thing: T, texts: Sequence[PrivateText]) -> T:
    """Return a string, struct, list or dict with the placeholders of `texts` filled in, and the others left.

    The original is not changed, but the result may share parts with it.
    """
    known = {one.id: one.text for one in texts}

    def fill_in(found: re.Match[str]) -> str:
        text = known.get(found[1])
        return found[0] if text is None else text + ("" if text.endswith((".", "!", "?", "…")) else found[2])

    return _rewritten(thing, lambda text: _PLACEHOLDER.sub(fill_in, text)) if known else thing


def _rewritten(thing: T, rewrite: Callable[[str], str], *, keeps_keys: bool = False) -> T:
    """Return a copy of something with `rewrite` applied to each string that may hold a placeholder.

    With `keeps_keys`, it leaves alone the values that the page sends back without showing them.
    """

    def visit(value: Any) -> Any:
        if isinstance(value, str):
            return rewrite(value) if "[" in value else value
        if isinstance(value, Struct):
            kept = _key_of(value) if keeps_keys else ""
            parts = structs.asdict(value)
            changed = {name: new for name, part in parts.items() if name != kept and (new := visit(part)) != part}
            return structs.replace(value, **changed) if changed else value
        if type(value) in (list, tuple):
            return type(value)(map(visit, value))
        return {visit(key): visit(part) for key, part in value.items()} if isinstance(value, dict) else value

    rewritten: T = visit(thing)
    return rewritten


def _key_of(thing: Struct) -> str:
    """Return the name of the field of a view's struct that identifies something and is not read, or "" if none does."""
    if isinstance(thing, Choice) or (isinstance(thing, Field) and thing.kind in ("pick", "picks", "fixed")):
        return "value"
    return "args" if isinstance(thing, Offer) else ""


def audience_of(world: World[Any], text: str) -> Audience:
    """Return who may read a text from the state. That is everyone, unless the whole text is one placeholder."""
    return next((one.audience for one in world.private_text if one.placeholder == text), EVERYONE)


def texts_in(world: World[Any], thing: object) -> list[PrivateText]:
    """Return the private texts whose placeholders are anywhere in `thing`, such as a character or an item."""
    if not world.private_text:
        return []
    ids = {found[1] for found in _PLACEHOLDER.finditer(to_json(thing).decode())}
    return [one for one in world.private_text if one.id in ids]


def share(state: AnyState, texts: Iterable[PrivateText], audience: Audience) -> None:
    """Add `audience` to the readers of some private texts.

    Any text in the world that everyone may now read replaces its placeholder throughout the state, and leaves
    `private_text`. Each character, thing or open action that held it is replaced by a copy, so look it up again.
    """
    for one in texts:
        one.audience |= audience
    world = state.world
    if public := [one for one in world.private_text if one.audience.is_public]:
        world.private_text = [one for one in world.private_text if one.audience.is_private]
        for scene in (world, *state.elsewhere):
            for name, value in structs.asdict(scene).items():
                setattr(scene, name, _filled_in(value, public))
        state.open = _filled_in(state.open, public)


class PrivateWriting:
    """Watches one command, and puts placeholders in the state for what its actions write there in private."""

    def __init__(self, play: "Play[Any]") -> None:
        """Start watching a command. If the world has any private text, note which things exist and who has each.

        `finish` uses that to tell what has changed hands.
        """
        # The play holds this object. A cycle would keep the whole state until the next garbage collection.
        self._play: Play[Any] = weakref.proxy(play)
        # Each struct that holds text, with a copy of its fields, by its `id()`. It is None while nothing is watched.
        self._before: dict[int, tuple[Struct, dict[str, Any]]] | None = None
        # The ids of the things that were in the scene when the command began, and who had each one.
        self._things: set[str] = set()
        self._owners: dict[str, str] = {}
        if play.world.private_text:
            self._things = {getattr(one, "id", "") for one in _text_holders(play.world)}
            self._owners = {thing.id: character.id for character, thing in self._possessions()}

    def begin(self, typed: Sequence[str] = ()) -> None:
        """Take a snapshot of the scene's text for `end`, if anything was typed in private for the running action.

        Call this before the action changes anything. `typed` is the text that its sender has just typed, which is
        stored on the action if that is private but not secret.
        """
        play = self._play
        if typed and not play.action.secret and play.context.audience_of(play.action).is_private:
            play.action.typed_text = list(dict.fromkeys([*play.action.typed_text, *typed]))
        if play.action.typed_text:
            holders = _text_holders(play.world)
            self._before = {id(one): (one, _text_in(play.world, one)) for one in holders}

    def end(self) -> None:
        """Hide each text that is new since `begin`, if it holds anything that was typed in private for the action.

        The text moves to the world's `private_text`, and a placeholder takes its place. New characters, the game's own
        terms, and the names and descriptions of pack entries are left alone.
        """
        play, before, self._before = self._play, self._before, None
        if before is None or (audience := play.context.audience_of(play.action)).is_public:
            return
        world, phrases = play.world, [_plain(one) for one in play.action.typed_text]
        # A character who is new is made in private, but is meant to be met as they are.
        newcomers = [one for one in world.characters if id(one) not in before]

        def hide(text: str, old: list[str], holder: Struct, name: str) -> str:
            """If a text is new and has privately typed words, store it and return a placeholder. Else return it."""
            is_typed = any(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", _plain(text)) for phrase in phrases)
            if not text or text in old or not is_typed:
                return text
            if _is_from_the_content(play.library, holder, text) or world.is_game_term(name, text):
                return text
            world.private_text.append(hidden := PrivateText(world.new_id(""), text, play.action.thread, audience))
            return hidden.placeholder

        for holder in list(_text_holders(world, skip=newcomers)):
            earlier = before[id(holder)][1] if id(holder) in before else {}
            for name, value in _text_in(world, holder).items():
                old = _strings(earlier.get(name, []))
                if isinstance(value, dict) and _has_text_keys(value):
                    new: Any = {hide(text, old, holder, name): number for text, number in value.items()}
                elif isinstance(value, dict):
                    new = {key: hide(text, old, holder, name) for key, text in value.items()}
                elif isinstance(value, list):
                    new = [hide(text, old, holder, name) for text in value]
                else:
                    new = hide(value, old, holder, name)
                if new != value:
                    setattr(holder, name, new)

    def finish(self) -> None:
        """Fill in the placeholders in this command's log lines, and delete private texts that the state no longer uses.

        A placeholder is filled in only if all the line's readers may see its text, and is otherwise veiled. First, the
        text on anything that has changed hands is shared with the new owner's player.
        """
        play, world = self._play, self._play.world
        if not world.private_text:
            return
        self._share_with_new_owners()
        for thread, lines in play.told.items():
            for at, line in enumerate(lines):
                audience = line.to & play.context.audience_of(thread)
                lines[at] = reveal(line, [one for one in world.private_text if one.audience.covers(audience)])
        world.private_text = texts_in(world, play.context.state)

    def _possessions(self) -> Iterator[tuple[Character, Any]]:
        """Yield each thing that is on a sheet in any scene, with its character."""
        rules = self._play.context.game.cast_rules
        return ((one, thing) for one in self._play.world.everyone() for _, thing in rules.possessions(one))

    def _share_with_new_owners(self) -> None:
        """Let the player of each character who has been handed a thing, or has picked it up, read the text on it."""
        world = self._play.world
        for character, thing in self._possessions():
            if thing.id in self._things and self._owners.get(thing.id) != character.id:
                players = Audience(filter(None, [character.seat, character.stand_in]))
                share(self._play.context.state, texts_in(world, thing), players)


def _text_holders(world: World[Any], skip: Sequence[Struct] = ()) -> Iterator[Struct]:
    """Yield every struct that play in this scene can write text in, except the rules inside copies of pack entries.

    The structs in `skip` are left out, along with everything inside them.
    """

    def visit(value: object) -> Iterator[Struct]:
        if isinstance(value, list):
            for item in value:
                yield from visit(item)
        elif isinstance(value, Struct) and not any(value is one for one in skip):
            yield value
            for part in structs.astuple(value):
                if isinstance(part, list) or not isinstance(value, Content):
                    yield from visit(part)

    return visit(world.written_things())


def _text_in(world: World[Any], holder: Struct) -> dict[str, Any]:
    """Return a copy of those fields of a struct that hold people's own words."""
    names = set(world.text_fields).intersection(holder.__struct_fields__) - set(getattr(holder, "public_text", ()))
    values = {name: getattr(holder, name) for name in sorted(names)}
    return {name: copy(value) for name, value in values.items() if isinstance(value, str | list | dict)}


def _has_text_keys(value: dict[str, Any]) -> bool:
    """Whether a dict's keys are people's words, as with ranks by name. If its values are text, its keys are labels."""
    return not any(isinstance(one, str) for one in value.values())


def _strings(value: str | list[str] | dict[str, Any]) -> list[str]:
    """Return the texts in a field as a list: the string itself, a list's items, or a dict's keys or values."""
    if isinstance(value, dict) and not _has_text_keys(value):
        return list(value.values())
    return [value] if isinstance(value, str) else list(value)


def _plain(text: str) -> str:
    """Normalize text for comparing, without its Markdown emphasis."""
    return fold(_MARKDOWN.sub("", text))


def _is_from_the_content(library: Library, holder: Struct, text: str) -> bool:
    """Whether `holder` is part of a pack entry, or is a copy of one and `text` is any entry's name or description.

    A new copy shares its parts with the library, which must not change. Rules find entries by name.
    """
    if any(holder is part for entry in library.entries for part in within(entry)):
        return True
    entries = library.entries if isinstance(holder, Content) else []
    return any(fold(text) == fold(one.name) or text == getattr(one, "text", "") for one in entries)
