"""An unfinished action is stored as data. It is a stack of steps, and the first of them waits on a question."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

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
    """A question that a step asks. It is worked out afresh each time, and is never stored."""

    title: str
    text: str = ""
    # The characters whose answer is awaited; with none, the GM's is.
    who: list[str] = []
    # The id of a seat whose answer is awaited instead of the GM's, when the question concerns no character.
    seat: str = ""
    # Characters who may step in, though nobody waits for them.
    others: list[str] = []
    # An answer that kills nobody and spends nothing, for a deadline to take.
    default: Args | None = None
    # A function that returns `default`, where that is costly to work out. Only `runner.question_of` calls it.
    find_default: Callable[[], Args | None] | None = None
    # An answer to give without asking, such as a player's standing order or the only possible choice.
    auto_answer: Args | None = None
    # Characters who cannot act until it is answered.
    holds: list[str] = []
    rule: str = ""
    # True if its form needs only characters whom `ask` has found, so that it need not be drawn to see if one is gone.
    is_self_contained: bool = False


class Step(Struct, Generic[W], tag_field="step"):
    """The next thing that an action will do.

    It holds only ids and plain values, and its stored tag must never change.
    """

    # Whether the characters that it involves cannot act until it is taken, as with an attack on them.
    is_pressing: ClassVar[bool] = False

    def ask(self, world: W) -> Ask | None:
        """Return the question that this step waits on. If this returns None, the step is run instead.

        By default there is no question.
        """
        return None

    def run(self, play: "Play[W]") -> "Steps":
        """Do the step's work, and return the steps that follow. Called when it has no question.

        A step that rolls must change nothing before the roll, since it is started again if the roll has to wait for
        real dice. By default it does nothing, and no steps follow.
        """
        return []

    def on_cancel(self, play: "Play[W]") -> None:
        """Give back what was paid for this step, when its action is dropped before the step is taken.

        By default it does nothing.
        """

    def may_roll_unattended(self, world: W) -> bool:
        """Whether the table may roll for someone who uses real dice, once their deadline has passed.

        By default it returns True.
        """
        return True

    def involves(self) -> Sequence[str]:
        """Return the ids of the characters who must not change until this step is taken, even if the scene ends.

        By default there are none.
        """
        return ()

    def relies_on(self) -> Sequence[str]:
        """Return the ids of any other characters whose traits or numbers this step will read.

        The end of a scene waits for them too, but a pressing step does not stop them from acting. By default there are
        none.
        """
        return ()

    def with_marks(self, rewrite: Callable[[str], str]) -> Self:
        """Return this step with `rewrite` applied to each mark that it keeps of a used reaction.

        A mark contains the name of the reaction's trait, so it must follow when that is renamed. By default a step
        keeps no marks, and is returned unchanged.
        """
        return self

    def answer(self, form: "Form[W]") -> "Steps":
        """Declare the form of this step's question and act on it, as an action does. Return the steps that follow.

        Return this same step first to keep the question open for more answers. A subclass that asks a question must
        implement this.
        """
        raise NotImplementedError


Steps = Sequence[Step[Any]]
S = TypeVar("S")


class OpenAction(Struct, Generic[S], kw_only=True, omit_defaults=True):
    """An action that has steps left. Between commands, the first of them waits on a question."""

    # The id stays the same when a reroll runs its command again.
    id: str = ""
    title: str
    # The number of the log entry that began it, or 0 if each answer gets a card of its own.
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
    # The values that those endings have reset, as they were before. Its steps read these. See `World.as_it_was`.
    earlier: dict[str, int] = {}
    # Where it belongs in the story, once the log has moved on from there: "Round 1", say.
    back_in: str = ""
    # Its place among the actions of its card, as in `Line.branch`, and how many it has started there.
    branch: str = ""
    branches: int = 0
    # The scene that its steps are taken in.
    thread: str = FIRST_THREAD
    # Which of that scene's readers know of it. It is private if it began in a private scene that has since been joined
    # to another.
    readers: Audience = EVERYONE
    # What has been typed for it in private. See `private_text`.
    typed_text: list[str] = []
    # The player's seat that began it, if one did.
    seat: str = ""

    @property
    def audience(self) -> Audience:
        """Which of its scene's readers know of it."""
        return GM_ONLY if self.secret else self.readers

    @property
    def began_at(self) -> int:
        """The number of the entry that began its card, or else of the command that started it, or else 0."""
        command = self.id.partition("-")[0]
        return self.card or (int(command[:10]) if command.isdecimal() else 0)

    @property
    def belongs_to_a_scene(self) -> bool:
        """Whether it has a card or involves someone. An Advancement, for example, has neither."""
        return bool(self.card or self.involved())

    def involved(self) -> list[str]:
        """Return the ids of the characters whom any of its steps involves or relies on."""
        return [id for step in self.steps if isinstance(step, Step) for id in (*step.involves(), *step.relies_on())]


class State(Struct, Generic[W, S]):
    """Everything that undo restores: the world, the open actions, and the scenes other than the present one."""

    version: int
    world: W
    open: list[OpenAction[S]] = []
    elsewhere: list[W] = []

    def __post_init__(self) -> None:
        """Give the world the list of the other scenes, so that it can switch to them."""
        # The world shares this list, so it must only ever be changed in place.
        self.world._elsewhere = self.elsewhere


AnyState = State[Any, Step[Any]]
Open = OpenAction[Step[Any]]
