"""What a rule reads: a table's game, state and content, and the seat that is looking or acting."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

from tableside.engine import private_text
from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.content import Prop
from tableside.engine.errors import Gone
from tableside.engine.images import SeatImages
from tableside.engine.library import Library
from tableside.engine.off_stage import OffStage
from tableside.engine.rolls import Roll
from tableside.engine.seats import Seat
from tableside.engine.steps import Ask, Open, OpenAction, State, Step
from tableside.engine.world import Character, W

if TYPE_CHECKING:
    from tableside.engine.game import Game

S = TypeVar("S")


@dataclass
class SeatContext(Generic[W]):
    """A table's game, state and content, together with the seat that is looking at it or acting on it."""

    game: "Game[W]"
    state: State[W, Step[W]]
    library: Library
    seat: Seat
    seats: list[Seat] = field(default_factory=list)
    # The number that the next log entry will have.
    seq: int = 0
    real_dice: bool = False
    # The kinds of built-in content that the GM has hidden from the page's lists.
    hidden_built_ins: Collection[Prop] = ()
    # Who reads each thread, by its id. One that is not listed is open to all.
    readers: Mapping[str, Audience] = field(default_factory=dict)
    album: SeatImages = field(default_factory=SeatImages)
    off_stage: OffStage = field(default_factory=OffStage)
    # The ids of the table's own actions, such as "post" and "roll".
    reserved_ids: Collection[str] = ()

    def __post_init__(self) -> None:
        """Give the world this context's library, in place of any that it had."""
        # `Step.ask` is given only the world, and needs the content too.
        self.state.world.library = self.library

    @property
    def world(self) -> W:
        """The game's own part of the state."""
        return self.state.world

    def speaks_for(self, character: Character) -> bool:
        """Whether this seat is the one that is expected to play a character now.

        The GM may act for anyone, but is only expected to play NPCs, and heroes whose player has no device.
        Nobody in particular is expected to play a shared sheet.
        """
        player = self.world.player_of(character)
        if player == self.seat.id or character.shared:
            return not character.shared
        return self.seat.gm and (player is None or any(seat.no_device and seat.id == player for seat in self.seats))

    def audience_of(self, thing: Character | Open | str) -> Audience:
        """Return who may know of a character, of an open action, or of the thread with an id.

        Everyone knows that a hero exists, even one who is in a private scene.
        """
        if isinstance(thing, str):
            return self.readers.get(thing, EVERYONE)
        if isinstance(thing, OpenAction):
            return thing.audience & self.audience_of(thing.thread)
        if thing.hero:
            return EVERYONE
        return GM_ONLY if thing.is_hidden else self.audience_of(self.world.scene_of(thing))

    def may_know(self, thing: Character | Open | str) -> bool:
        """Whether this seat may know of a character, of an open action, or of the thread with an id."""
        return self.audience_of(thing).includes(self.seat)

    def within_scene(self, audience: Audience) -> Audience:
        """Return `EVERYONE` if an audience includes all of this scene's readers, or else the audience itself."""
        return EVERYONE if audience.covers(self.audience_of(self.world.thread_id)) else audience

    def reveal(self, thing: S) -> S:
        """Return part of a view with the private text that this seat may read filled in, and the rest veiled."""
        if not self.world.private_text:
            return thing
        return private_text.reveal(thing, [one for one in self.world.private_text if one.audience.includes(self.seat)])

    def readable_scenes(self) -> list[str]:
        """Return the ids of the scenes that this seat can read, the oldest first."""
        return [id for id in self.world.scene_ids() if self.may_know(id)]

    def own_characters(self) -> list[Character]:
        """Return a player's characters from every scene, with the one that they most likely mean first.

        Characters in play come first, then their own before any that they stand in for, then heroes, and then the
        newest. Hidden characters and shared sheets are left out, and the GM gets an empty list.
        """
        world, seat = self.world, self.seat
        mine = [
            one for one in world.everyone() if not (seat.gm or one.is_hidden or one.shared) and world.plays(seat, one)
        ]
        return sorted(mine, key=lambda one: (not world.why_out(one), one.seat == seat.id, one.hero))[::-1]

    def home_scene(self) -> str:
        """Return the id of the scene of a player's main character, or else of the first public scene."""
        world = self.world
        mine = self.own_characters() if world.is_split and self.seat.id else []
        return world.scene_of(mine[0]) if mine else world.first_public_scene()

    def is_onlooker(self) -> bool:
        """Whether this seat can only watch the present scene, because its characters are all in other ones.

        A seat with no character still in play is never an onlooker, and neither is the GM.
        """
        world = self.world
        mine = self.own_characters() if world.is_split else []
        has_a_part = any(not world.why_out(one) for one in mine)
        return has_a_part and all(world.scene_of(one) != world.thread_id for one in mine)

    def open_here(self) -> list[Open]:
        """Return the open actions of the present scene, including those that this seat may not know of."""
        return [action for action in self.state.open if action.thread == self.world.thread_id]

    def once(self, work_out: "Callable[[SeatContext[W]], S]") -> S:
        """Return `work_out(context)`, cached for this seat and scene for as long as the world is `read_only`.

        The function itself is the key, and callers must not change the result.
        """
        return self.world.memoized((work_out, self.seat.id, self.seat.gm), work_out, self)

    def is_against_party(self, roll: Roll) -> bool:
        """Whether a good outcome of a roll is bad for the heroes.

        It is if the roll is aimed at one of the party. If it is aimed at nobody, it is if a foe makes it.
        """
        world = self.world
        if victim := world.find(roll.at):
            return world.is_party(victim)
        roller = world.find(roll.first_by or roll.by)
        return roller is not None and world.is_foe(roller)

    def seat_name(self, id: str | None) -> str:
        """Return the name of the player with a seat id, or "the GM" for any other id."""
        return next((seat.name for seat in self.seats if seat.id == id and not seat.gm), "the GM")

    def ask(self, action: Open) -> Ask | None:
        """Return the question of an action's next step, or None if it has none or if its subject is gone.

        Its `default` may not be worked out yet, so use `runner.question_of` for that. It is cached for as long as the
        world is `read_only`, so callers must not change it.
        """
        world, step = self.world, action.steps[0]
        try:
            with world.in_scene(action.thread):
                ask: Ask | None = world.memoized((Ask, id(step)), world.as_it_was, action.earlier, step.ask, world)
                return ask
        except Gone:
            return None

    def held(self) -> dict[str, str]:
        """Map the id of each character who cannot act until a question is answered to that question's title.

        A question blocks the characters in its `holds`, those involved in a step of its action that `is_pressing`, and
        those whom the action keeps in an earlier scene. Secret actions block nobody.
        """
        held: dict[str, str] = {}
        world = self.world
        for action in self.state.open:
            # In mid-command a question may have lost its subject, and not yet have been closed.
            with suppress(Gone), world.in_scene(action.thread):
                if action.question and not action.secret and (ask := self.ask(action)):
                    ids = [*ask.holds, *(id for step in action.steps if step.is_pressing for id in step.involves())]
                    if action.outlived:
                        ids += [id for id in action.involved() if (one := world.find(id)) and world.is_behind(one)]
                    held |= dict.fromkeys(ids, ask.title)
        return held

    def in_pressing_steps(self) -> set[str]:
        """Return the ids of everyone whom a pressing step of an open action involves, such as an unsettled attack.

        It covers every scene, and skips secret actions. See `Step.is_pressing` and `Step.involves`.
        """
        steps = (step for action in self.state.open if not action.secret for step in action.steps)
        return {id for step in steps if step.is_pressing for id in step.involves()}

    def waiting(self, kind: type[S], *, here: bool = False, audience: Audience = EVERYONE) -> list[S]:
        """Return the steps of one type that open actions have still to take, in every scene and including secret ones.

        With `here`, only actions in this scene with exactly the given `audience` count, since adding to any other could
        reveal a secret. Without it, `audience` is ignored.
        """
        actions = [one for one in self.open_here() if one.audience == audience] if here else self.state.open
        return [step for action in actions for step in action.steps if isinstance(step, kind)]
