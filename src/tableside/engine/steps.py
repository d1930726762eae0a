"""An unfinished action is data: a stack of named steps, the first of which waits on a question."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct

from tableside.engine.fields import Args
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
    standing: Args | None = None
    # Characters who cannot act until it is answered.
    holds: list[str] = []
    rule: str = ""


class Step(Struct, Generic[W], tag_field="step"):
    """A step holds ids and plain values. Its tag is stored, and so is permanent."""

    def ask(self, world: W) -> Ask | None:
        """The question that this step waits on. With none, or once it has become moot, the step runs."""
        return None

    def run(self, play: "Play[W]") -> "Steps":
        return []

    def answer(self, form: "Form[W]") -> "Steps":
        """Like an action. Returning this very step first keeps the question open, under its id, for more answers."""
        raise NotImplementedError


Steps = Sequence[Step[Any]]
S = TypeVar("S")


class OpenAction(Struct, Generic[S], kw_only=True):
    title: str
    # The log entry that began it, or 0 if each answer is told by itself.
    card: int
    steps: list[S]
    secret: bool = False
    paid: list[str] = []
    # The id that an answer must cite, and the one that the question first had, before any undo reopened it.
    question: str = ""
    origin: str = ""


class State(Struct, Generic[W, S]):
    version: int
    world: W
    open: list[OpenAction[S]] = []


AnyState = State[Any, Step[Any]]
Open = OpenAction[Step[Any]]
