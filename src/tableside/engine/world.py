"""The part of a game's state that the engine reads: who is there, who plays them, and who may see them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Literal, Protocol, TypeVar, cast

from msgspec import Meta, Struct, field

from tableside.engine import limits
from tableside.engine.audience import Audience
from tableside.engine.errors import Gone, Refusal
from tableside.engine.faces import COLOURS, Face, Likeness, colour_for, heroic_emblem
from tableside.engine.images import ImageId
from tableside.engine.library import Library
from tableside.engine.scenes import Scenes, by_age

Visibility = Literal["shown", "veiled", "hidden"]
VISIBILITIES: dict[Visibility, str] = {"shown": "Shown", "veiled": "Numbers hidden", "hidden": "Hidden"}


class Seat(Struct, kw_only=True):
    """Someone at the table. `last_post` is the number of their latest public post in character."""

    id: str
    name: str
    gm: bool = False
    last_post: int = 0
    away: bool = False
    # They roll real dice, and are asked for the faces of every roll that is theirs to make.
    own_dice: bool = False
    # They sit at the kitchen table with no link, and the GM presses the buttons for them.
    no_device: bool = False
    likeness: Likeness = Likeness()

    @property
    def face(self) -> Face:
        """How they are drawn when they speak as themselves."""
        emblem, colour, portrait = self.likeness.emblem, self.likeness.colour, self.likeness.portrait
        if self.gm:
            return Face(emblem or "book-open", colour or "gold", portrait=portrait)
        # Players' ids count up from "s2", so the first dozen all differ.
        number = int(self.id[1:]) if self.id[1:].isdecimal() else 1
        return Face(emblem or "user", colour or COLOURS[(number - 2) % len(COLOURS)], portrait=portrait)


class Character(Struct, kw_only=True):
    """Anyone with a sheet. A hero is a player's character, or one that waits for a player."""

    id: str = ""
    name: Annotated[str, Meta(title="Name", min_length=1)]
    about: Annotated[str, Meta(title="Description", extra={"long": True})] = ""
    hero: bool = False
    seat: str | None = None
    stand_in: str | None = None
    visibility: Visibility = "shown"
    notes: str = ""
    likeness: Likeness = Likeness()

    # The fields that are never kept private, even if they are written in a private scene.
    public_text: ClassVar[tuple[str, ...]] = ("name",)

    @property
    def is_hidden(self) -> bool:
        """Whether the players know nothing of them."""
        return self.visibility == "hidden"


class Scene(Struct, kw_only=True):
    """Where and when the story is."""

    number: int = 1
    title: str = ""
    text: str = ""
    image: ImageId = ""
    map_image: ImageId = ""


class OpenedScene(Struct, kw_only=True):
    """What the GM still has in hand of the prepared scene with this id. Foes and loot go by their names."""

    id: str
    waiting: list[str] = []
    loot: list[str] = []
    # The ids of the characters that it has brought on.
    cast: list[str] = []


class PrivateText(Struct):
    """Text that was typed in a private thread. The rest of the state holds its placeholder. See `private_text`."""

    id: str
    text: str
    thread: str
    audience: Audience

    @property
    def placeholder(self) -> str:
        """What everyone outside its audience sees instead."""
        return f"[private text {self.id}]"


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


C = TypeVar("C", bound=Character)
T = TypeVar("T", bound=_Identified)
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])


def by_id(things: list[T], id: str | None) -> T:
    """The thing in a list with this id. Raises `Gone` if there is none."""
    for thing in things:
        if thing.id == id:
            return thing
    raise Gone(id)


def id_of(character: "Character | None") -> str | None:
    """The id of someone, if there is anyone."""
    return character.id if character else None


def derived(work_out: F) -> F:
    """Mark a function of a world, and of hashable arguments, whose result can be kept while the world is unchanging.

    Each of 300 sheets can then ask whose turn it is, at the cost of asking once. Callers must not change the result.
    """

    @wraps(work_out)
    def remembered(world: "World[Any]", *args: Hashable) -> Any:
        if world._memo is None:
            return work_out(world, *args)
        return world.memoized((work_out, *args), work_out, world, *args)

    return cast(F, remembered)


class World(Scenes, Generic[C], kw_only=True):
    """A game's whole state. Subclass it, and give every field a default.

    Where the party has split, `characters` and `scene` are those of the scene that is being played.
    """

    scene_fields: ClassVar[tuple[str, ...]] = (*Scenes.scene_fields, "characters", "scene", "prepared_scene")
    # The names of the fields, on sheets and on the things in a scene, that hold people's own words.
    text_fields: ClassVar[tuple[str, ...]] = ("name", "text", "about")

    characters: list[C] = []
    scene: Scene = field(default_factory=Scene)
    prepared_scene: OpenedScene | None = None
    # The ids of the prepared scenes that have been opened, in any thread.
    prepared_and_opened: list[str] = []
    session: int = 1
    notes: str = ""
    last_id: int = 0
    private_text: list[PrivateText] = []

    # Unannotated at run time, or msgspec would store it.
    if TYPE_CHECKING:
        _memo: dict[Hashable, Any] | None = None
        library: Library = Library()
    else:
        _memo = None
        # The table's content, which each `SeatContext` puts here.
        library = Library()

    def stat_label(self, stat: str) -> str:
        """What the table calls a stat, given its name in the rules."""
        return self.library.called(stat)

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """A block in which the world is only read, so that what is `derived` from it is worked out once."""
        if self._memo is not None:
            yield
            return
        self._memo = {}
        try:
            yield
        finally:
            self.allow_change()

    def allow_change(self) -> None:
        """End `unchanging` early, and forget what was derived."""
        self._memo = None

    def memoized(self, key: Hashable, work_out: Callable[..., R], *args: object) -> R:
        """Call `work_out(*args)`, unless its result is known under this key from earlier in an `unchanging` block."""
        if self._memo is None:
            return work_out(*args)
        key = (self.thread_id, key)
        if key not in self._memo:
            self._memo[key] = work_out(*args)
        return cast(R, self._memo[key])

    def character(self, id: str | None) -> C:
        """The character with this id. Raises `Gone` if there is none."""
        if (found := self.find(id)) is None:
            raise Gone(id)
        return found

    def find(self, id: str | None) -> C | None:
        """The character with this id, in whatever scene, or None."""
        if id is None:
            return None
        # Rules change the list freely, so a remembered position is checked before it is trusted.
        characters, at = self.characters, self._positions.get(id, 0)
        if at < len(characters) and characters[at].id == id:
            return characters[at]
        self._positions = {character.id: at for at, character in enumerate(characters)}
        if id in self._positions:
            return characters[self._positions[id]]
        return next((one for other in self._elsewhere for one in other.characters if one.id == id), None)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {}

    @derived
    def on_stage(self) -> Sequence[C]:
        """The characters who are not hidden. Only they act or are acted on, so no rule can give a hidden one away."""
        return [character for character in self.characters if not character.is_hidden]

    @derived
    def heroes(self) -> Sequence[C]:
        """The players' characters, and those that wait for a player."""
        return [character for character in self.characters if character.hero]

    @derived
    def everyone(self) -> Sequence[C]:
        """The characters of every scene, private ones too, in the order in which they came to the table."""
        return self._together(self._elsewhere)

    @derived
    def in_sight(self) -> Sequence[C]:
        """The characters of this scene, and of every other that is open to all. Only they can be told of here."""
        return self._together([other for other in self._elsewhere if not other.is_private])

    def _together(self, others: Sequence["World[C]"]) -> Sequence[C]:
        if not others:
            return self.characters
        return sorted((one for world in [self, *others] for one in world.characters), key=lambda one: by_age(one.id))

    def is_in_sight(self, character: C) -> bool:
        """Whether a character is in this scene, or in one that is open to all."""
        scene = self.scene_of(character)
        return not any(other.is_private and other.thread_id == scene for other in self._elsewhere)

    @derived
    def heroes_anywhere(self) -> Sequence[C]:
        """The heroes of every scene. All know who they are, but what befalls those out of sight is a secret."""
        return [character for character in self.everyone() if character.hero]

    def heroes_in_sight(self) -> list[C]:
        """The heroes of this scene, and of every other that is open to all."""
        return [character for character in self.in_sight() if character.hero]

    def scene_of(self, character: C) -> str:
        """The id of the scene that a character is in."""
        return self._scenes_of_others().get(character.id, self.thread_id)

    @derived
    def _scenes_of_others(self) -> dict[str, str]:
        return {one.id: other.thread_id for other in self._elsewhere for one in other.characters}

    def seen_by(self, seat: Seat) -> Sequence[C]:
        """The characters of this scene that a seat may know of."""
        return self.characters if seat.gm else self.on_stage()

    def player_of(self, character: C) -> str | None:
        """The seat that speaks for a character, or None where it falls to the GM."""
        return character.stand_in or character.seat

    def plays(self, seat: Seat, character: C) -> bool:
        """Whether a seat may act for a character: as their owner, their stand-in or the GM."""
        return seat.gm or seat.id in (character.seat, self.player_of(character))

    def is_party(self, character: C) -> bool:
        """Whether a character is on the heroes' side."""
        return character.hero

    def is_foe(self, character: C) -> bool:
        """Whether a character is against the heroes, and not a bystander."""
        return not self.is_party(character)

    def face_of(self, character: C) -> Face:
        """How a character is drawn. Those who have the same emblem and no colour, as a band of foes do, look alike."""
        is_foe, chosen = self.is_foe(character), character.likeness
        emblem = chosen.emblem or (heroic_emblem(character.name) if character.hero else "swords" if is_foe else "user")
        return Face(emblem, chosen.colour or colour_for(emblem if is_foe else character.name), is_foe, chosen.portrait)

    def why_out(self, character: C) -> str | None:
        """Why a character can do nothing for now, being dead, say; or None."""
        return None

    def has_fallen(self, character: C) -> bool:
        """Whether a character is dead, defeated or unconscious."""
        return self.why_out(character) is not None

    def lost_in(self, hero: C) -> int | None:
        """Return the session in which a hero died or left the story, or None while they are in it."""
        return None

    def is_behind(self, character: C) -> bool:
        """Whether a scene or more has ended for everyone else, while a character waits on an action from before."""
        return False

    def scene_name(self) -> str:
        """The present scene's title, or nothing if that names no place, as between two scenes."""
        return self.scene.title

    def written_things(self) -> list[Any]:
        """The lists of things that play in this scene can add to and write in. By default, all of the scene's own."""
        return [value for name in self.scene_fields if isinstance(value := getattr(self, name), list)]

    def bring_in(self, characters: list[C]) -> None:
        """Called when characters come on stage."""

    def note_passing(self, *what: str) -> None:
        """Called as a "scene", a "session" or the like ends in the present scene, and as a "new scene" begins."""

    def new_id(self, prefix: str) -> str:
        """An id that nothing in this state has had."""
        self.last_id += 1
        return f"{prefix}{self.last_id}"

    def add(self, character: C) -> C:
        """Put a character at the table, with a new id and a name of their own. Raises `Refusal` past the limit."""
        if len(self.characters) + len(self._scenes_of_others()) >= limits.CHARACTERS:
            raise Refusal(f"A table holds at most {limits.CHARACTERS} characters. Remove some first.", rule="Limits")
        character.id = self.new_id("c")
        self.characters.append(character)
        self.tell_apart(character)
        return character

    def receive(self, newcomers: Sequence[C]) -> None:
        """Add characters who come from another scene to this one."""
        self.characters = sorted([*self.characters, *newcomers], key=lambda one: by_age(one.id))
        for character in newcomers:
            self.tell_apart(character)

    def tell_apart(self, character: C) -> None:
        """Number a namesake. Those who are hidden or out of sight are not counted, which would betray them."""
        others = (one for one in [*self.in_sight(), *self.heroes_anywhere()] if one is not character)
        taken = {other.name for other in others if character.is_hidden or not other.is_hidden}
        stem, number = character.name[: limits.NAME - 4], 1
        while character.name in taken:
            number += 1
            character.name = f"{stem} {number}"


W = TypeVar("W", bound=World[Any])
