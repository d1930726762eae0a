"""How a move is made in a custom game."""

from collections.abc import Callable, Sequence

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.real_dice import has_secret_dice, what_to_roll
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step
from tableside.games.custom import harm
from tableside.games.custom.rolling import Call, Resist, read_opposition, read_own_roll
from tableside.games.custom.state import Persona, Setting
from tableside.kit.homebrew.move_rules import MoveRules
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.results import MoveRoll


class CustomMoves(MoveRules[Setting]):
    """The hooks for making a move in a custom game, where the packs say how it is rolled."""

    apply = staticmethod(harm.apply)
    change_score = staticmethod(harm.change_score)

    def __init__(self, call: Call | None = None) -> None:
        """If the GM has called for the move, `call` holds what they decided. A called move does not use a turn."""
        self.call = call

    def read_mover(
        self, form: Form[Setting], among: Sequence[Persona], why_not: Callable[[Persona], str | None], *, is_free: bool
    ) -> Persona:
        def why_not_now(one: Persona) -> str | None:
            if out := one.out_by():
                return f"{one.name} is {out}."
            return why_not(one) or (None if is_free else form.why_held(one) or form.world.fight.why_not_up(one))

        own = next((one for one in among if form.context.speaks_for(one) and not why_not_now(one)), None)
        return form.actor(among, why_not=why_not_now, default=own)

    def read_variant(self, form: Form[Setting], move: OwnMove) -> OwnMove:
        return read_opposition(form, move, self.call)

    def read_roll(self, form: Form[Setting], move: OwnMove, mover: Persona, target: Persona | None) -> Roll:
        roll = read_own_roll(form, move, mover, target, self.call)
        if roll.has_dice and not has_secret_dice(roll, form.seat):
            form.note(what_to_roll(roll))
        return roll

    def roll_step(self, move: OwnMove, step: MoveRoll) -> Step[Setting]:
        return Resist.of(move, step) if move.against == "roll" else step

    def use_turn(self, play: Play[Setting], mover: Persona) -> None:
        if self.call is None:
            play.world.fight.end_turn(mover)

    def is_hurt(self, world: Setting, character: Persona) -> bool:
        tracks = world.tracks(character)
        return not tracks or any(track.taken or track.bound.counter.secret for track in tracks)
