"""Asking a leader's allies to join in a move that a group rolls."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.rolls import Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.world import id_of
from tableside.kit.game import move_rules
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.move_rolls import GroupResult, MoveRoll
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.roll_forms import show_roll
from tableside.kit.world import AnyKitWorld


def _can_join(world: AnyKitWorld, character: KitCharacter) -> bool:
    """Whether a character is in play and able to act, and is not a shared sheet."""
    return not character.shared and any(one is character for one in world.in_play()) and world.fight.is_able(character)


def read_group(form: Form[Any], leader: KitCharacter) -> list[KitCharacter]:
    """Ask which of the leader's allies are invited to roll too."""
    world = form.world
    allies = [one for one in world.friends_of(leader) if _can_join(world, one)]
    return form.picks("group", "Who rolls with you", allies, why_not=lambda one: why_behind(world, one))


def group_steps(form: Form[Any], move: OwnMove, roll: Roll, parties: Participants, group: list[KitCharacter]) -> Steps:
    """Return the steps that follow the leader's roll: the others' rolls, with the same stat, and then the result."""
    assert move.group is not None
    stat = next((kind for kind in roll.kinds if form.library.lookup(("stats",), kind)), "")
    as_led = structs.replace(move, stat=stat or move.stat)
    joining = [JoinGroup(as_led, roll, [one.id for one in group], parties.target)] if group else []
    return [*joining, GroupResult(parties, move.group)]


class JoinGroup(Step[Any], tag="own.join_group"):
    """Asks each of the invited characters to roll or to stay out, in any order."""

    move: OwnMove
    leaders_roll: Roll
    invited: list[str]
    target: str | None = None

    def involves(self) -> Sequence[str]:
        """Return the ids of the invited characters who have not answered yet."""
        return self.invited

    def _waiting(self, world: AnyKitWorld) -> list[KitCharacter]:
        """Return the invited characters who have not answered, and who can still join."""
        return [one for one in map(world.find, self.invited) if one and _can_join(world, one)]

    def ask(self, world: AnyKitWorld) -> Ask | None:
        """Ask those who have not answered yet, or return None if none can join. A deadline leaves them all out."""
        if not (waiting := self._waiting(world)):
            return None
        title = f"Join {world.character(self.leaders_roll.by).name} in {self.move.name}?"
        return Ask(
            title=title, text=self.move.text, who=[one.id for one in waiting], default={"join": "nobody"}, rule="Moves"
        )

    def answer(self, form: Form[Any]) -> Steps:
        """Read one character's roll or refusal. Return any roll, and then a question for the rest.

        A sender who plays all the rest can instead leave them all out, which returns no steps.
        """
        world, options = form.world, {"roll": "Roll", "out": "Stay out of it"}
        answer = form.choose(
            "join",
            "What do you do?",
            options | ({"nobody": "Go on without the rest"} if self._speaks_for_all(form) else {}),
        )
        if answer == "nobody":
            form.button = "Go on"
            form.will("Nobody else rolls")
            form.done().say("Nobody else joins in.")
            return []
        member = form.actor(self._waiting(world))
        rest = structs.replace(self, invited=[id for id in self.invited if id != member.id])
        if answer == "out":
            form.button = "Stay out"
            form.will(f"{member.name} does not roll")
            form.done().say(f"{member.name} stays out of it.")
            return [rest]
        move, target = form.library.as_played(self.move), world.find(self.target)
        rules = move_rules(form.context).for_group(self.leaders_roll)
        roll = rules.read_roll(form, move, member, target)
        wrap = rules.read_move_extras(form, member, roll, target)
        show_roll(form, roll)
        if not form.outcomes:
            form.will(f"{member.name} rolls {roll.label}")
        form.will(f"The group’s {move.group} result counts")
        form.done()
        step = MoveRoll(member.id, id_of(target), roll, [result for _, result in move.cases()], in_group=True)
        return [wrap(step) if wrap else step, rest]

    def _speaks_for_all(self, form: Form[Any]) -> bool:
        """Whether the sender plays everyone who has still to answer."""
        return all(map(form.plays, self._waiting(form.world)))
