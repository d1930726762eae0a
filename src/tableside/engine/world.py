"""The part of a game's state that the engine reads: who is there, who plays them, and who may see them."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Literal, Protocol, TypeVar, cast

from msgspec import Meta, Struct, field

from tableside.engine import limits
from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.errors import Gone, Refusal
from tableside.engine.faces import Face, Likeness, colour_for, heroic_emblem
from tableside.engine.images import ImageId
from tableside.engine.library import Library
from tableside.engine.scenes import Scenes, by_age
from tableside.engine.seats import Seat

Visibility = Literal["shown", "veiled", "hidden"]
VISIBILITIES: dict[Visibility, str] = {"shown": "Shown", "veiled": "Numbers hidden", "hidden": "Hidden"}


class Meeting(Struct, frozen=True):
    """A record that some seats, or everyone if that is None, could see a character from the entry `seq` on."""

    seq: int
    # It is not an `Audience`, so that a character stays plain data, which msgspec can copy without our hooks.
    seats: tuple[str, ...] | None = None

    @classmethod
    def of(cls, seq: int, audience: Audience) -> "Meeting":
        """Return the record for an audience."""
        return cls(seq, None if audience.is_public else tuple(audience.seats))

    @property
    def audience(self) -> Audience:
        """Who could see them."""
        return EVERYONE if self.seats is None else Audience(self.seats)


class Character(Struct, kw_only=True, dict=True):
    """Anyone with a sheet. A hero is a player's character, or one that waits for a player."""

    id: str = ""
    name: Annotated[str, Meta(title="Name", min_length=1)]
    about: Annotated[str, Meta(title="Description", extra={"long": True})] = ""
    hero: bool = False
    seat: str | None = None
    stand_in: str | None = None
    # It is the sheet of a crew, a ship or the like, which every player can act for. It is not a hero.
    shared: bool = False
    visibility: Visibility = "shown"
    notes: str = ""
    likeness: Likeness = Likeness()
    # The id of the table's record of this NPC, if it has one. While a character carries it, that person is on stage.
    person: str = ""
    # When they came into view, oldest first. The table keeps this, to tell a returning player who is new.
    met: list[Meeting] = []

    # The fields that are never kept private, even if they are written in a private scene.
    public_text: ClassVar[tuple[str, ...]] = ("name",)

    # What has been worked out about them while their world is `read_only`. If it were annotated at run time, msgspec
    # would store it.
    if TYPE_CHECKING:
        _memo: dict[Hashable, Any] | None = None
    else:
        _memo = None

    @property
    def is_hidden(self) -> bool:
        """Whether the players know nothing of this character."""
        return self.visibility == "hidden"


class Scene(Struct, kw_only=True):
    """The title, text and pictures of the present scene."""

    number: int = 1
    title: str = ""
    text: str = ""
    image: ImageId = ""
    map_image: ImageId = ""


class OpenedScene(Struct, kw_only=True):
    """The parts of an opened prepared scene that the GM has not revealed yet. Foes and loot are listed by name."""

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
        """What the state holds in its place."""
        return f"[private text {self.id}]"


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


C = TypeVar("C", bound=Character)
T = TypeVar("T", bound=_Identified)
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])


def by_id(things: list[T], id: str | None) -> T:
    """Return the thing in a list that has this id. Raises `Gone` if there is none."""
    for thing in things:
        if thing.id == id:
            return thing
    raise Gone(id)


def id_of(character: "Character | None") -> str | None:
    """Return a character's id, or None if there is no character."""
    return character.id if character else None


def cached_while_read_only(work_out: F) -> F:
    """Cache a function of a world or a character, and of hashable arguments, for as long as the world is `read_only`.

    Each of 300 sheets can then ask whose turn it is, at the cost of asking once. Callers must not change the result.
    """

    @wraps(work_out)
    def remembered(owner: "World[Any] | Character", *args: Hashable) -> Any:
        if (memo := owner._memo) is None:
            return work_out(owner, *args)
        key = (work_out, args) if isinstance(owner, Character) else (owner.thread_id, work_out, args)
        if (result := memo.get(key, memo)) is memo:
            result = memo[key] = work_out(owner, *args)
        return result

    return cast(F, remembered)


class World(Scenes, Generic[C], kw_only=True):
    """A game's whole state. Subclass it, and give every field a default.

    When the party has split, `characters` and `scene` are those of the present scene.
    """

    scene_fields: ClassVar[tuple[str, ...]] = (*Scenes.scene_fields, "characters", "scene", "prepared_scene")
    # The names of the fields, on sheets and on the things in a scene, that hold people's own words. In a dict of
    # numbers, the words are the keys.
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
        _earlier: dict[str, int] | None = None
        library: Library = Library()
    else:
        _memo = _earlier = None
        # The table's content, which each `SeatContext` puts here.
        library = Library()

    def is_game_term(self, field_name: str, text: str) -> bool:
        """Whether rules read this value of one of the `text_fields`, so that it cannot be kept private.

        By default it returns False.
        """
        return False

    def stat_label(self, stat: str) -> str:
        """Return the table's name for a stat, given its name in the rules."""
        return self.library.called(stat)

    def read_only(self) -> AbstractContextManager[None]:
        """Promise that a `with` block only reads the world, so that results can be cached until it ends.

        Nothing enforces the promise, and a change leaves the cache out of date. Call `allow_change` before making one.
        """
        return _ReadOnly(self) if self._memo is None else nullcontext()

    def allow_change(self) -> None:
        """End `read_only` early, and clear its cache."""
        if self._memo is not None:
            for character in self.everyone():
                character._memo = None
            self._memo = None

    def memoized(self, key: Hashable, work_out: Callable[..., R], *args: object) -> R:
        """Return `work_out(*args)`. In a `read_only` block, the result is cached under `key` for the present scene.

        The `args` are not part of the key, so `key` must tell them apart. Callers must not change the result.
        """
        if self._memo is None:
            return work_out(*args)
        key = (self.thread_id, key)
        if key not in self._memo:
            self._memo[key] = work_out(*args)
        result: R = self._memo[key]
        return result

    def character(self, id: str | None) -> C:
        """Return the character with this id, as `find` does, from any scene. Raises `Gone` if there is none."""
        if (found := self.find(id)) is None:
            raise Gone(id)
        return found

    def find(self, id: str | None) -> C | None:
        """Return the character with this id, or None. They may be hidden, or in any scene, including a private one."""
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
        """A cache for `find` of each character's index in `characters`, by id.

        It starts empty and may be out of date.
        """
        return {}

    @cached_while_read_only
    def unhidden(self) -> Sequence[C]:
        """Return this scene's characters who are not hidden.

        Rules use only these, so that they cannot reveal a hidden one.
        """
        return [character for character in self.characters if character.visibility != "hidden"]

    @cached_while_read_only
    def heroes(self) -> Sequence[C]:
        """Return this scene's player characters, including any who wait for a player, are dead or have retired."""
        return [character for character in self.characters if character.hero]

    def everyone(self) -> Sequence[C]:
        """Return the characters of every scene, including hidden and private ones, the oldest first."""
        return self._of_every_scene() if self._elsewhere else self.characters

    @cached_while_read_only
    def _of_every_scene(self) -> Sequence[C]:
        """Return the characters of this scene and of all the others, the oldest first. It is cached for `everyone`."""
        return self._together(self._elsewhere)

    @cached_while_read_only
    def visible_characters(self) -> Sequence[C]:
        """Return the characters of this scene and of every public scene, including hidden ones.

        Only these may be mentioned in this scene's log, and the caller must still check `is_hidden`.
        """
        return self._together([other for other in self._elsewhere if not other.is_private])

    def _together(self, others: Sequence["World[C]"]) -> Sequence[C]:
        """Return the characters of this scene and of some others, the oldest first."""
        if not others:
            return self.characters
        return sorted((one for world in [self, *others] for one in world.characters), key=lambda one: by_age(one.id))

    def is_visible_from_here(self, character: C) -> bool:
        """Whether a character is in this scene or in a public one. It does not check whether they are hidden."""
        return not any(other.is_private and other.thread_id == self.scene_of(character) for other in self._elsewhere)

    @cached_while_read_only
    def heroes_anywhere(self) -> Sequence[C]:
        """Return the heroes of every scene.

        Everyone knows their names, but what happens in a private scene is secret.
        """
        return [character for character in self.everyone() if character.hero]

    def visible_heroes(self) -> list[C]:
        """Return the heroes of this scene and of every public scene."""
        return [character for character in self.visible_characters() if character.hero]

    def scene_of(self, character: C) -> str:
        """Return the id of the scene that a character is in, or that of the present scene if they are in none."""
        return self._scenes_of_others().get(character.id, self.thread_id) if self._elsewhere else self.thread_id

    @cached_while_read_only
    def _scenes_of_others(self) -> dict[str, str]:
        """Map the id of each character who is outside the present scene to the id of their scene."""
        return {one.id: other.thread_id for other in self._elsewhere for one in other.characters}

    def seen_by(self, seat: Seat) -> Sequence[C]:
        """Return the characters of this scene that a seat may know of. Only the GM gets the hidden ones."""
        return self.characters if seat.gm else self.unhidden()

    def player_of(self, character: C) -> str | None:
        """Return the id of the seat that plays a character now, or None if the GM does."""
        return character.stand_in or character.seat

    def plays(self, seat: Seat, character: C) -> bool:
        """Whether a seat may act for a character: as their owner, their stand-in or the GM, or as it is shared."""
        is_own = seat.gm or seat.id in (character.seat, self.player_of(character))
        return is_own or (character.shared and self._is_shared_with(seat, character))

    def _is_shared_with(self, seat: Seat, sheet: C) -> bool:
        """Whether a player can act for a shared sheet. It must be shown, and in a public scene or in one of theirs."""
        id = self.scene_of(sheet)
        scene = next((other for other in self._elsewhere if other.thread_id == id), self)
        is_near = not scene.is_private or any(seat.id in (one.seat, one.stand_in) for one in scene.characters)
        return bool(seat.id) and sheet.visibility == "shown" and is_near

    def is_party(self, character: C) -> bool:
        """Whether a character is on the heroes' side. By default, only heroes are."""
        return character.hero

    def is_foe(self, character: C) -> bool:
        """Whether a character is an enemy of the heroes. By default, everyone outside the party is.

        A game that has allies or bystanders overrides this.
        """
        return not self.is_party(character)

    def face_of(self, character: C) -> Face:
        """Return the face to draw for a character, filling in whatever they have not chosen.

        The default emblem is swords for a foe, a plain figure for another NPC, and one picked by name for a hero. The
        default colour goes by a foe's emblem, and by anyone else's name.
        """
        is_foe, chosen = self.is_foe(character), character.likeness
        emblem = chosen.emblem or (heroic_emblem(character.name) if character.hero else "swords" if is_foe else "user")
        return Face(emblem, chosen.colour or colour_for(emblem if is_foe else character.name), is_foe, chosen.portrait)

    def why_out(self, character: C) -> str | None:
        """Return why a character cannot act at all, such as being dead, or None. By default it returns None."""
        return None

    def has_fallen(self, character: C) -> bool:
        """Whether a character is dead, defeated or unconscious. By default, it is true if `why_out` has a reason."""
        return self.why_out(character) is not None

    def lost_in(self, hero: C) -> int | None:
        """Return the session in which a hero died or left the story, or None while they are in it.

        By default it returns None.
        """
        return None

    def is_behind(self, character: C) -> bool:
        """Whether the end of a scene has not affected a character yet, because they are still in one of its actions.

        By default it returns False.
        """
        return False

    def values_that_reset(self, periods: Sequence[str]) -> dict[str, int]:
        """Return the values in this scene that the end of some periods would reset, under keys of the game's own.

        By default there are none.
        """
        return {}

    def as_it_was(self, earlier: dict[str, int], run: Callable[..., R], *args: object) -> R:
        """Return `run(*args)`, during which rules read some `values_that_reset` in place of the present ones."""
        if not (earlier or self._earlier):
            return run(*args)
        outer, self._earlier = self._earlier, earlier
        try:
            return run(*args)
        finally:
            self._earlier = outer

    def scene_name(self) -> str:
        """Return the present scene's title, which is empty if it has none.

        A game that has breaks between scenes overrides this to return an empty string during one.
        """
        return self.scene.title

    def written_things(self) -> list[Any]:
        """Return the lists of things that players can add to or write in from this scene, such as its characters.

        By default, they are all the `scene_fields` that are lists.
        """
        return [value for name in self.scene_fields if isinstance(value := getattr(self, name), list)]

    def on_enter(self, characters: list[C]) -> None:
        """Called when characters enter the scene or stop being hidden. By default it does nothing."""

    def on_period_end(self, *what: str) -> None:
        """Called with "scene", "session" or the like when such a period ends here.

        It is also called with "new scene" when one begins. By default it does nothing.
        """

    def new_id(self, prefix: str) -> str:
        """Use up and return an id that nothing in this state has had, such as "c12" for the prefix "c"."""
        self.last_id += 1
        return f"{prefix}{self.last_id}"

    def check_room(self) -> None:
        """Raise `Refusal` if the scenes can hold no more characters."""
        if len(self.characters) + len(self._scenes_of_others()) >= limits.CHARACTERS:
            limit = f"A table’s scenes hold at most {limits.CHARACTERS} characters. Send some off stage first."
            raise Refusal(limit, rule="Limits")

    def add(self, character: C) -> C:
        """Add a character to this scene, with a new id and a unique name, and return it.

        Raises `Refusal` past the limit. It does not announce them or call `on_enter`. The functions in `cast` do both.
        """
        self.check_room()
        character.id = self.new_id("c")
        self.characters.append(character)
        self.make_name_unique(character)
        return character

    def receive(self, newcomers: Sequence[C]) -> None:
        """Add characters who keep their ids, such as those from another scene, and number any whose name is taken.

        It does not remove them from their old scene, check the limit or call `on_enter`.
        """
        self.characters = sorted([*self.characters, *newcomers], key=lambda one: by_age(one.id))
        for character in newcomers:
            self.make_name_unique(character)

    def make_name_unique(self, character: C) -> None:
        """Add a number to a character's name if someone else has it, as in "Wolf 2".

        NPCs in other private scenes are ignored, since the number would reveal them. So are hidden characters, unless
        this one is hidden too.
        """
        others = (one for one in [*self.visible_characters(), *self.heroes_anywhere()] if one is not character)
        taken = {other.name for other in others if character.is_hidden or not other.is_hidden}
        stem, number = character.name[: limits.NAME - 4], 1
        while character.name in taken:
            number += 1
            character.name = f"{stem} {number}"


class _ReadOnly:
    """A `with` block in which a world and its characters cache what is worked out about them."""

    def __init__(self, world: World[Any]) -> None:
        self._world = world

    def __enter__(self) -> None:
        """Give the world, and each character in every scene, an empty cache."""
        for character in self._world.everyone():
            character._memo = {}
        self._world._memo = {}

    def __exit__(self, *error: object) -> None:
        """Discard the caches, and so stop caching. An exception is not suppressed."""
        self._world.allow_change()


W = TypeVar("W", bound=World[Any])
