"""What a game tells the engine. Past this file, the rest of the program need not know a game's types."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from operator import or_
from types import ModuleType
from typing import Any, ClassVar, Generic, Literal, NamedTuple, cast

import msgspec

from tableside.engine import limits
from tableside.engine.actions import Action, actions_in, declared_in
from tableside.engine.cast_rules import CastRules
from tableside.engine.content_rules import ContentRules
from tableside.engine.errors import Refusal
from tableside.engine.forecasts import Forecaster
from tableside.engine.formats import FormerKeys, JsonFormat, Upgrade
from tableside.engine.forms import Form
from tableside.engine.library import Content, Library
from tableside.engine.play import Play, SeatContext
from tableside.engine.real_dice import TypeDice
from tableside.engine.rerolls import RerollRule
from tableside.engine.scene_rules import SceneRules
from tableside.engine.sheets import Offer, Panel, Sheet
from tableside.engine.steps import State, Step
from tableside.engine.workshop import Workshop
from tableside.engine.world import W

Backdrop = Literal["plain", "embers", "greenwood", "night"]


class Branding(NamedTuple):
    """What a game is called at one table, and how it looks there. `text` is rules in Markdown that a pack has given."""

    name: str
    blurb: str
    hue: int
    backdrop: Backdrop
    text: str = ""


class Turn(msgspec.Struct, kw_only=True):
    """One player's turn, as the table waits on it."""

    # No other turn of the same player, earlier or later, has the same key.
    key: str
    # The characters who are up. They all have the same player.
    characters: list[Any]
    # The action that passes the turn when its time runs out.
    skip: Offer


class Extension(NamedTuple):
    """Actions that a game is given from outside, with the places where a seat finds them."""

    chapters: Sequence[ModuleType]
    # Adds to the offers on a character's sheet.
    add_offers: Callable[[SeatContext[Any], Any, Sheet], None]
    panels: Callable[[SeatContext[Any]], list[Panel]]


class Game(Generic[W]):
    """A game. Subclass it, and name the subclass under the entry point `tableside.games`.

    Beside the class's module may lie `rules.md`, `example.toml`, packs in `content/`, and in `starters/` the packs
    that a new table can start from.
    """

    name: ClassVar[str]
    blurb: ClassVar[str] = ""
    world: type[W]
    # The modules that declare its actions and steps.
    chapters: ClassVar[Sequence[ModuleType]] = ()

    # A hue from 0 to 360, for the page's accent colour.
    hue: ClassVar[int] = 250
    # The page's paper, type and scenery.
    backdrop: ClassVar[Backdrop] = "plain"
    gm_title: ClassVar[str] = "GM"
    lore_title: ClassVar[str] = ""
    # The kinds of entry in its packs, by their TOML names.
    content: ClassVar[Mapping[str, type[Content]]] = {}
    # Other TOML names that are read as one of those.
    content_aliases: ClassVar[Mapping[str, str]] = {}
    # The keys that some of those kinds used to have.
    former_keys: ClassVar[Mapping[type[Content], type[FormerKeys]]] = {}
    # What its packs can name, though none writes them: its stats and its kinds of roll, say.
    pack_terms: ClassVar[Sequence[Content]] = ()
    # Its hooks, by subject. The defaults suit a game that has no rules on the subject.
    scene_rules: ClassVar[SceneRules[Any]] = SceneRules()
    cast_rules: ClassVar[CastRules[Any]] = CastRules()
    content_rules: ClassVar[ContentRules[Any]] = ContentRules()
    workshop: ClassVar[Workshop | None] = None
    forecaster: ClassVar[Forecaster[Any] | None] = None
    # How a roll can be made again, if it can.
    reroll_rule: ClassVar[RerollRule | None] = None
    # Each turns the stored JSON of one version into that of the next, open steps included.
    upgrades: ClassVar[Sequence[Upgrade]] = ()

    extensions: tuple[Extension, ...] = ()

    def __init__(self, id: str) -> None:
        self.id = id

    def branding(self, library: Library) -> Branding:
        """The game's name and look, as it is played with some content."""
        return Branding(self.name, self.blurb, self.hue, self.backdrop)

    def sheet(self, context: SeatContext[W], character: Any) -> Sheet:
        """A character's sheet, as the sitting's seat would like it. The engine then takes out what it may not see."""
        raise NotImplementedError

    def sheet_summary(self, context: SeatContext[W], character: Any) -> Sheet:
        """The same sheet, for the list of everyone. A game can save time here by leaving out `parts` and `more`."""
        return self.sheet(context, character)

    def panels(self, context: SeatContext[W]) -> list[Panel]:
        """What is shown about the table as a whole, such as the turn order."""
        return []

    def stats(self, context: SeatContext[W], character: Any) -> dict[str, int]:
        """The numbers that `@name` can stand for in a roll."""
        return {}

    def awaited_turns(self, context: SeatContext[W]) -> list[Turn]:
        """The turns that the table is waiting on, one for each player who is up."""
        return []

    def suggestions(self, context: SeatContext[W]) -> list[Offer]:
        """The few actions that this seat most likely wants now."""
        return []

    def heeds_posts(self, world: W) -> bool:
        """Whether a rule just now depends on `Seat.last_post`. If none does, a post changes nobody's view."""
        return False

    def after_step(self, play: Play[W]) -> None:
        """Draw the consequences of any change, however it was made. Called after every step."""

    def after_command(self, play: Play[W]) -> None:
        """Called once a command has run as far as it can."""

    @property
    def version(self) -> int:
        """The version of its stored state."""
        return self.state_format.version

    @cached_property
    def actions(self) -> dict[str, Action[Form[W]]]:
        """Every action of the game, by the id that it declares. This includes the actions of its extensions."""
        return actions_in(self.chapters)

    def add_extension(self, extension: Extension) -> None:
        """Add an extension's actions, except where the game has its own with the same id, and its offers and panels."""
        for id, action in actions_in(extension.chapters).items():
            self.actions.setdefault(id, action)
        self.extensions += (extension,)

    @cached_property
    def steps(self) -> list[type[Step[W]]]:
        """Every kind of step that can be stored."""
        kinds = [thing for thing in declared_in(self.chapters) if isinstance(thing, type) and issubclass(thing, Step)]
        bases = {base for kind in kinds for base in kind.__mro__[1:]}
        # A base class that was given no tag has its own name for one, and is never stored.
        return [TypeDice, *(kind for kind in kinds if kind not in bases or kind.__struct_config__.tag != kind.__name__)]

    def new_state(self) -> State[W, Step[W]]:
        """The state of an empty table."""
        return State(self.version, self.world())

    def load(self, stored: str | bytes) -> State[W, Step[W]]:
        """Decode a stored state, upgrading it if need be. Raises `NewerFormat`."""
        return self.state_format.load(stored)

    def save(self, state: State[W, Step[W]]) -> str:
        """Encode a state that is known to load again. Raises `Refusal` if it is too large."""
        return self.round_trip(state)[0]

    def round_trip(self, state: State[W, Step[W]]) -> tuple[str, State[W, Step[W]]]:
        """Like `save`, and gives also the copy that loading it yields."""
        stored, copy = self.state_format.round_trip(state)
        if len(stored.encode()) > limits.STATE_BYTES:
            raise Refusal("The sheets and notes at this table have reached 2 MB. Remove some first.", rule="Limits")
        return stored, copy

    @cached_property
    def state_format(self) -> JsonFormat[State[W, Step[W]]]:
        """How its state is stored."""
        steps = reduce(or_, cast(list[Any], self.steps))
        return JsonFormat(f"{self.name} table", cast(Any, State)[self.world, steps], self.upgrades)


AnyGame = Game[Any]
