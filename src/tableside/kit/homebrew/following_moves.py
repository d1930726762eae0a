"""Asking a character to make the move that an earlier one has led to."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from msgspec import structs

from tableside.engine.fields import Args
from tableside.engine.forms import Form
from tableside.engine.keys import AT_NAME, key
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import fold, listed
from tableside.engine.world import id_of
from tableside.kit.game import move_rules
from tableside.kit.homebrew.amounts import sample
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.dangers import could_put_out, possible_from
from tableside.kit.homebrew.known_moves import moves_of, why_not_now
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.moves import make_move
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.which_copy import has_choice_of_copy
from tableside.kit.world import AnyKitWorld


class FollowingMove(Step[Any], tag="own.following"):
    """Makes the move that a `then` effect names. It uses no turn, and a character who is out can still make it."""

    character: str
    move: Annotated[str, key(of="moves")]
    other: str | None = None
    about: list[str] = []

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return the id of the character who makes the move, and who must not change before then."""
        return [self.character]

    def relies_on(self) -> Sequence[str]:
        """Return the id of the other character, if there is one, since the move may read their numbers."""
        return [self.other] if self.other else []

    def _move(self, world: AnyKitWorld, mover: KitCharacter) -> OwnMove | None:
        """Return the character's own copy of the move, or the move that has replaced it, or the pack's, or else None.

        It is about the same named copies as the earlier move, if the character still has them. If there is no target,
        it is adapted by `_without_a_target`.
        """
        own = (one for one in moves_of(world.library, mover) if fold(self.move) in map(fold, [one.name, *one.replaces]))
        move = next(own, None) or world.library.find(OwnMove, self.move)
        for copy in filter(None, map(mover.named_copy, self.about)):
            move = move and copy.applied_to(move, mover.full_numbers())
        return _without_a_target(move) if move and self._target(world, mover, move) is None else move

    def _why_not(self, world: AnyKitWorld, mover: KitCharacter, move: OwnMove | None) -> str | None:
        """Return the reason why the move cannot be made, or None."""
        if move is None:
            return "It is no longer in any of this table’s packs."
        if mover.is_hidden or (mover.hero and world.lost_in(mover) is not None):
            return f"{mover.name} is not in play."
        if lacking := mover.missing_traits(move.requires):
            return f"It requires {listed(lacking)}."
        target = self._target(world, mover, move)
        return why_not_now(world, mover, move, world.look_up(mover, target), target)

    def _target(self, world: AnyKitWorld, mover: KitCharacter, move: OwnMove) -> KitCharacter | None:
        """Return the other character, if they are still here. A helpful move is never aimed at the other side."""
        other = next((one for one in world.unhidden() if one.id == self.other and one is not mover), None)
        is_wrong = other and move.is_helpful("target", world.library) and world.is_party(other) != world.is_party(mover)
        return None if is_wrong else other

    def ask(self, world: AnyKitWorld) -> Ask | None:
        """Ask the character to make the move, or return None if they cannot, in which case `run` logs why.

        A move with no roll, no cost and nothing to decide is answered without being shown. A deadline skips a move that
        has a cost or limited uses. It makes any other, unless that takes a choice or could be deadly.
        """
        mover = world.character(self.character)
        if (move := self._move(world, mover)) is None or self._why_not(world, mover, move):
            return None
        target = self._target(world, mover, move)
        needs_aim = move.effects_on("targets") or (move.as_rolled(world.library).has_target() and target is None)
        has_choice = bool(needs_aim or move.choices or move.ask) or has_choice_of_copy(world.library, mover, move)
        is_costly = bool(move.cost or move.uses)

        def find_default() -> Args | None:
            if is_costly:
                return {"skip": True}
            parties = Participants(mover.id, id_of(target))
            return None if has_choice or could_put_out(world, parties, possible_from(world, move)) else {}

        return Ask(
            title=f"{mover.name}: {move.name}",
            text=move.text,
            who=[mover.id],
            find_default=find_default,
            auto_answer=None if has_choice or is_costly or move.results else {},
            rule="Moves",
            is_self_contained=True,
        )

    def run(self, play: Play[Any]) -> Steps:
        """Log why the move is not made."""
        mover = play.world.character(self.character)
        why = self._why_not(play.world, mover, self._move(play.world, mover))
        play.note(mover, f"{mover.name} does not make the move {self.move}. {why}")
        return []

    def answer(self, form: Form[Any]) -> Steps:
        """Read the move's form and make it. A move that has a cost or limited uses can be skipped."""
        mover = form.world.character(self.character)
        move = self._move(form.world, mover)
        assert move is not None
        if (move.cost or move.uses) and form.flag("skip", "Skip this move, and pay nothing"):
            form.button = "Skip"
            form.will(f"{mover.name} does not make the move {move.name}")
            form.done().say(f"{mover.name} skips {move.name}.")
            return []
        target = self._target(form.world, mover, move)
        form.will(f"{mover.name} makes the move {move.name}{f' on {target.name}' if target else ''}")
        return make_move(form, mover, structs.replace(move, free=True), move_rules(form.context), target)


def _without_a_target(move: OwnMove) -> OwnMove:
    """Return a move for when nobody else is involved, as with a save after a fall.

    If only its results' conditions need a target, they read the target's numbers as 0, and the results that can then
    never happen are dropped. A move that needs a target for anything else is returned as it is.
    """
    results = [
        structs.replace(one, needs=AT_NAME.sub(lambda name: "0" if name[1] else name[0], one.needs))
        for one in move.results
    ]
    possible = [one for one in results if "@" in one.needs or is_met(one.needs, sample)]
    alone = structs.replace(move, results=possible)
    return move if alone.has_target() else alone
