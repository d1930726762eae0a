"""How a move is made in a custom game."""

from collections.abc import Callable, Sequence

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.real_dice import has_secret_dice, what_to_roll
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step
from tableside.games.custom import harm
from tableside.games.custom.rolling import Call, Resist, read_move_roll, read_opposition
from tableside.games.custom.state import CustomCharacter, CustomWorld
from tableside.kit.homebrew.move_rolls import MoveRoll
from tableside.kit.homebrew.move_rules import MoveRules
from tableside.kit.homebrew.move_types import OwnMove


class CustomMoves(MoveRules[CustomWorld]):
    """The hooks for making a move in a custom game, where the packs say how it is rolled."""

    apply = staticmethod(harm.apply)
    change_score = staticmethod(harm.change_score)

    def __init__(self, call: Call | None = None) -> None:
        """If the GM has called for the move, `call` holds what they decided. A called move does not use a turn."""
        self.call = call

    def read_mover(
        self,
        form: Form[CustomWorld],
        among: Sequence[CustomCharacter],
        why_not: Callable[[CustomCharacter], str | None],
        *,
        is_free: bool,
    ) -> CustomCharacter:
        """Ask which character makes the move, among those who are not out and whom `why_not` allows.

        Unless the move `is_free`, it must be their turn in any fight, and they must have no question to answer first.
        """

        def why_not_now(one: CustomCharacter) -> str | None:
            if out := one.out_trait_name():
                return f"{one.name} is {out}."
            return why_not(one) or (None if is_free else form.why_held(one) or form.world.fight.why_not_up(one))

        usual = among if form.is_shown or not form.args.get("character") else ()
        own = next((one for one in usual if form.context.speaks_for(one) and not why_not_now(one)), None)
        return form.actor(among, why_not=why_not_now, default=own)

    def read_variant(self, form: Form[CustomWorld], move: OwnMove) -> OwnMove:
        """Return the move with its roll keys filled in, after asking what it is against if it allows a choice."""
        return read_opposition(form, move, self.call)

    def read_roll(
        self, form: Form[CustomWorld], move: OwnMove, mover: CustomCharacter, target: CustomCharacter | None
    ) -> Roll:
        """Ask for the move's stat, difficulty and bonuses, and return its roll.

        The form also says which dice will be rolled, unless they are secret from this seat.
        """
        roll = read_move_roll(form, move, mover, target, self.call)
        if form.is_shown and roll.has_dice and not has_secret_dice(roll, form.seat):
            form.note(what_to_roll(roll))
        return roll

    def roll_step(self, move: OwnMove, step: MoveRoll) -> Step[CustomWorld]:
        """Return `step`, or for an opposed roll a `Resist` step, which first asks the target how they resist."""
        return Resist.of(move, step) if move.against == "roll" else step

    def for_group(self, roll: Roll) -> "CustomMoves":
        """Return rules under which the others roll against the leader's difficulty, without using their turns."""
        return CustomMoves(Call(difficulty=roll.mark or 0, veiled=roll.veiled))

    def use_turn(self, play: Play[CustomWorld], mover: CustomCharacter) -> None:
        """End the mover's turn, unless the GM called for this move or the mover is following a group's leader."""
        if self.call is None:
            play.world.fight.end_turn(mover)

    def is_hurt(self, world: CustomWorld, character: CustomCharacter) -> bool:
        """Whether the character may have harm to heal.

        This is also true if they have no harm tracks, or a secret one, so that the answer gives nothing away.
        """
        harm_tracks = world.harm_tracks(character)
        return not harm_tracks or any(track.taken or track.bound.counter.secret for track in harm_tracks)
