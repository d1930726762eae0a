"""The base class of every game. The rest of the program knows a game only through this."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from operator import or_
from types import ModuleType
from typing import Any, ClassVar, Generic, Literal, NamedTuple, cast

import msgspec

from tableside.engine import limits
from tableside.engine.actions import Action, actions_in, declared_in
from tableside.engine.cast_rules import CastRules
from tableside.engine.content import Content
from tableside.engine.content_rules import ContentRules
from tableside.engine.errors import Refusal
from tableside.engine.forecasts import Forecaster
from tableside.engine.formats import FormerKeys, JsonFormat, Upgrade
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.real_dice import TypeDice
from tableside.engine.rerolls import RerollRule
from tableside.engine.scene_rules import SceneRules
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Offer, Panel, Sheet
from tableside.engine.steps import State, Step
from tableside.engine.workshop import Workshop
from tableside.engine.world import W

Backdrop = Literal["plain", "embers", "greenwood", "night"]


class Branding(NamedTuple):
    """A game's name and look at one table. `text` holds the rules in Markdown, if a pack provides them."""

    name: str
    blurb: str
    hue: int
    backdrop: Backdrop
    text: str = ""


class Turn(msgspec.Struct, kw_only=True):
    """One player's turn, which the table is waiting for."""

    # No other turn of the same player, earlier or later, has the same key.
    key: str
    # The characters who are up. They all have the same player.
    characters: list[Any]
    # The action that passes the turn when its time runs out.
    skip: Offer


class Extension(NamedTuple):
    """Actions that are added to a game from outside it, with the buttons and panels that lead to them."""

    chapters: Sequence[ModuleType]
    # Adds to the offers on a character's sheet.
    add_offers: Callable[[SeatContext[Any], Any, Sheet], None]
    panels: Callable[[SeatContext[Any]], list[Panel]]


class Game(Generic[W]):
    """A game. Subclass it, and name the subclass under the entry point `tableside.games`.

    Its folder can also hold `rules.md`, `example.toml`, built-in packs in `content/`, and packs that a new table can
    start from in `starters/`.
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
    # The keys that an entry has under one of those other names, unless it gives them itself.
    implied_keys: ClassVar[Mapping[str, Mapping[str, object]]] = {}
    # The keys that some of those kinds used to have.
    former_keys: ClassVar[Mapping[type[Content], type[FormerKeys]]] = {}
    # Names that its packs can refer to but cannot define, such as its stats and its kinds of roll.
    pack_terms: ClassVar[Sequence[Content]] = ()
    # Its hooks, by subject. The defaults suit a game that has no rules on the subject.
    scene_rules: ClassVar[SceneRules[Any]] = SceneRules()
    cast_rules: ClassVar[CastRules[Any]] = CastRules()
    content_rules: ClassVar[ContentRules[Any]] = ContentRules()
    workshop: ClassVar[Workshop | None] = None
    forecaster: ClassVar[type[Forecaster[Any]] | None] = None
    # How a roll can be made again, if it can.
    reroll_rule: ClassVar[RerollRule | None] = None
    # Each turns the stored JSON of one version into that of the next, open steps included.
    upgrades: ClassVar[Sequence[Upgrade]] = ()

    extensions: tuple[Extension, ...] = ()

    def __init__(self, id: str) -> None:
        self.id = id

    def branding(self, library: Library) -> Branding:
        """Return the game's name and look, which can depend on the table's content."""
        return Branding(self.name, self.blurb, self.hue, self.backdrop)

    def sheet(self, context: SeatContext[W], character: Any) -> Sheet:
        """Return a character's sheet. The engine then removes whatever the seat may not see.

        A subclass must implement this.
        """
        raise NotImplementedError

    def sheet_summary(self, context: SeatContext[W], character: Any) -> Sheet:
        """Return the sheet for the list of characters. By default, it is the whole sheet.

        A game can save time by leaving out `parts` and `more`.
        """
        return self.sheet(context, character)

    def panels(self, context: SeatContext[W]) -> list[Panel]:
        """Return the panels about the whole scene, such as the turn order. By default there are none."""
        return []

    def stats(self, context: SeatContext[W], character: Any) -> dict[str, int]:
        """Return the numbers that `@name` can stand for in a character's free rolls. By default there are none."""
        return {}

    def awaited_turns(self, context: SeatContext[W]) -> list[Turn]:
        """Return the turns that the table is waiting for in this scene, one for each player who is up.

        By default there are none.
        """
        return []

    def suggestions(self, context: SeatContext[W]) -> list[Offer]:
        """Return buttons for what the seat most likely wants now, best first. Unavailable ones are then dropped.

        By default there are none.
        """
        return []

    def depends_on_posts(self, world: W) -> bool:
        """Whether a rule depends on `Seat.last_post` just now. If not, a post need not refresh anyone's view.

        By default it returns False.
        """
        return False

    def after_step(self, play: Play[W]) -> None:
        """Apply the consequences of any change, such as a death, however it was made.

        It is called after a form is sent, after every step, and in each scene of a split party. So it must do nothing
        if there is nothing new. By default it does nothing.
        """

    def after_command(self, play: Play[W]) -> None:
        """Called in each scene once a command has run as far as it can. Use it to advance turns, for example.

        It is called again in the same command if an open action then moves on. By default it does nothing.
        """

    @property
    def version(self) -> int:
        """The version of its stored state."""
        return self.state_format.version

    @cached_property
    def actions(self) -> dict[str, Action[Form[W]]]:
        """Every action of the game, by the id that it declares. This includes the actions of its extensions."""
        return actions_in(self.chapters)

    def add_extension(self, extension: Extension) -> None:
        """Add an extension's actions, buttons and panels to this game, for every table that plays it.

        If the game has an action with the same id as one of the extension's, the game's is kept.
        """
        for id, action in actions_in(extension.chapters).items():
            self.actions.setdefault(id, action)
        self.extensions += (extension,)

    @cached_property
    def steps(self) -> list[type[Step[W]]]:
        """Every step class that can be stored in this game's open actions, including the engine's own `TypeDice`."""
        kinds = [thing for thing in declared_in(self.chapters) if isinstance(thing, type) and issubclass(thing, Step)]
        bases = {base for kind in kinds for base in kind.__mro__[1:]}
        # A base class that was given no tag has its own name for one, and is never stored.
        return [TypeDice, *(kind for kind in kinds if kind not in bases or kind.__struct_config__.tag != kind.__name__)]

    def new_state(self) -> State[W, Step[W]]:
        """Return the state of an empty table."""
        return State(self.version, self.world())

    def load(self, stored: str | bytes) -> State[W, Step[W]]:
        """Decode a stored state, upgrading it if need be. Raises `NewerFormat`."""
        return self.state_format.load(stored)

    def save(self, state: State[W, Step[W]]) -> str:
        """Encode a state as JSON, having checked that it will load again. Raises `Refusal` if it is too large."""
        return self.round_trip(state)[0]

    def round_trip(self, state: State[W, Step[W]]) -> tuple[str, State[W, Step[W]]]:
        """Like `save`, but return both the JSON and a copy that was decoded from it."""
        stored = self.state_format.dump(state)
        return stored, self.load_new(stored)

    def load_new(self, stored: str) -> State[W, Step[W]]:
        """Decode JSON that is about to be stored, to show that it will load. Raises `Refusal` if it is too large."""
        # A character takes at most four bytes.
        if 4 * len(stored) > limits.STATE_BYTES and len(stored.encode()) > limits.STATE_BYTES:
            raise Refusal("The sheets and notes at this table have reached 2 MB. Remove some first.", rule="Limits")
        return self.state_format.load(stored)

    @cached_property
    def state_format(self) -> JsonFormat[State[W, Step[W]]]:
        """The stored format of this game's state."""
        steps = reduce(or_, cast(list[Any], self.steps))
        return JsonFormat(f"{self.name} table", cast(Any, State)[self.world, steps], self.upgrades)


AnyGame = Game[Any]
