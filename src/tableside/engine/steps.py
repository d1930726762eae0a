"""An unfinished action is data: a stack of named steps, the first of which waits on a question."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.fields import Args
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.throws import TypedFaces
from tableside.engine.world import W

if TYPE_CHECKING:
    from tableside.engine.forms import Form
    from tableside.engine.play import Play


class Ask(Struct, kw_only=True):
    """A question as it stands now. It is worked out afresh each time, and never stored."""

    title: str
    text: str = ""
    # The characters whose answer is awaited; with none, the GM's is.
    who: list[str] = []
    # Characters who may step in, though nobody waits for them.
    others: list[str] = []
    # An answer that kills nobody and spends nothing, for a deadline to take.
    default: Args | None = None
    # An answer known already: a standing order, or the only one there is.
    auto_answer: Args | None = None
    # Characters who cannot act until it is answered.
    holds: list[str] = []
    rule: str = ""


class Step(Struct, Generic[W], tag_field="step"):
    """The next thing that an action will do.

    It holds only ids and plain values, and its stored tag must never change.
    """

    # Whether those whom it involves cannot act either, as under an attack that is not yet settled.
    is_pressing: ClassVar[bool] = False

    def ask(self, world: W) -> Ask | None:
        """The question that this step waits on. With none, or once it has become moot, the step runs."""
        return None

    def run(self, play: "Play[W]") -> "Steps":
        """Do its work, and return the steps that follow. Called when it has no question.

        A step that rolls must change nothing beforehand: it is started again if the roll has to wait for real dice.
        """
        return []

    def on_cancel(self, play: "Play[W]") -> None:
        """Give back what was paid for this step, when its action is dropped before the step is taken."""

    def may_roll_unattended(self, world: W) -> bool:
        """Whether a deadline may have the table roll, where this step waits for someone's real dice."""
        return True

    def involves(self) -> Sequence[str]:
        """The ids of the characters who must stay as they are until it is taken, even if the scene ends."""
        return ()

    def answer(self, form: "Form[W]") -> "Steps":
        """Like an action. Returning this very step first keeps the question open, under its id, for more answers."""
        raise NotImplementedError


Steps = Sequence[Step[Any]]
S = TypeVar("S")


class OpenAction(Struct, Generic[S], kw_only=True, omit_defaults=True):
    """An action that has steps left. Between commands, the first of them waits on a question."""

    # It is the same each time that the command which began it is run.
    id: str = ""
    title: str
    # The log entry that began it, or 0 if each answer is told by itself.
    card: int
    steps: list[S]
    secret: bool = False
    paid: list[str] = []
    # The id that an answer must cite, and the one that the question first had, before any undo reopened it.
    question: str = ""
    origin: str = ""
    typed: list[TypedFaces] = []
    # What has ended since it began, in order: "scene" or "session", say.
    outlived: list[str] = []
    # Where it belongs in the story, once the log has moved on from there: "Round 1", say.
    back_in: str = ""
    # Its place among the actions of its card, as in `Line.branch`, and how many it has started there.
    branch: str = ""
    branches: int = 0
    # The scene that its steps are taken in.
    thread: str = FIRST_THREAD
    # If only some of that scene's readers know of it: as when it began in a private scene, which has since been joined.
    readers: Audience = EVERYONE
    # What has been typed for it in private. See `private_text`.
    typed_text: list[str] = []
    # The player's seat that began it, if one did.
    seat: str = ""

    @property
    def audience(self) -> Audience:
        """Which of its scene's readers know of it."""
        return GM_ONLY if self.secret else self.readers

    def involved(self) -> list[str]:
        """The ids of the characters whom any of its steps involves."""
        return [id for step in self.steps if isinstance(step, Step) for id in step.involves()]


class State(Struct, Generic[W, S]):
    """All that undo restores: the world, the open actions, and the scenes that the world does not hold just now."""

    version: int
    world: W
    open: list[OpenAction[S]] = []
    elsewhere: list[W] = []

    def __post_init__(self) -> None:
        # The world shares this list, so it must only ever be changed in place.
        self.world._elsewhere = self.elsewhere


AnyState = State[Any, Step[Any]]
Open = OpenAction[Step[Any]]
