"""The GM's call for characters to roll one of a custom game's moves."""

from typing import Annotated

from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.keys import key
from tableside.engine.library import Library
from tableside.engine.steps import Ask, Steps
from tableside.engine.text import fold
from tableside.games.custom.move_rules import CustomMoves
from tableside.games.custom.rolling import Call, read_difficulty, stats_for
from tableside.games.custom.state import CustomCharacter, CustomWorld
from tableside.kit.called_rolls import CalledRoll, call_for_roll
from tableside.kit.homebrew.dangers import could_put_out, possible_from
from tableside.kit.homebrew.known_moves import move_named, moves_of, why_not_now
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.moves import make_move
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.roll_forms import modifiers_in_words


def _why_cannot_make_move(world: CustomWorld, character: CustomCharacter, name: str) -> str | None:
    """Return the reason why a character cannot make the move called `name` when the GM calls for it, or None.

    They cannot if they are out of play, lack the move, or cannot afford or use it now. Nor can they if their version of
    it has no roll or needs a target. Whose turn it is does not matter.
    """
    if out := character.out_trait_name():
        return f"{character.name} is {out}."
    if (move := move_named(world.library, character, name)) is None:
        return f"{name} is not one of {character.name}’s moves."
    if not _can_be_called(world.library, move):
        return f"You cannot call for {character.name}’s {name}, because it needs a target or has no roll."
    return world.why_out(character) or why_not_now(world, character, move, world.look_up(character))


def _can_be_called(library: Library, move: OwnMove) -> bool:
    """Whether the GM can call for a move: it must be rolled, and must need no target."""
    return bool(move.results) and not (move.as_rolled(library).has_target() or move.effects_on("targets"))


class CalledMove(CalledRoll[CustomWorld], tag="own.called"):
    """Asks a character to make a move that the GM has called for."""

    character: str
    move: Annotated[str, key(of="moves")]
    """The name of the move."""
    call: Call

    @property
    def roller_id(self) -> str:
        """The id of the character who is asked to make the move."""
        return self.character

    def can_roll(self, world: CustomWorld, character: CustomCharacter) -> bool:
        """Whether the character is still in play, still has the move, and can afford and use it now.

        It must also still be a move that the GM can call for: one that is rolled and needs no target.
        """
        return not _why_cannot_make_move(world, character, self.move)

    def question(self, world: CustomWorld, character: CustomCharacter) -> Ask:
        """Return the question that asks the character to make the move.

        It has a default answer only if the move has no cost, limit on uses or choices, and could put nobody out of
        play.
        """
        move = move_named(world.library, character, self.move)
        assert move is not None
        is_free = not (move.cost or move.uses or move.choices or move.ask)
        return Ask(
            title=f"{character.name}: {move.name}",
            text=move.text,
            default={}
            if is_free and not could_put_out(world, Participants(character.id), possible_from(world, move))
            else None,
            rule="Moves",
        )

    def dropped_message(self, roller_name: str) -> str:
        """Return a sentence that says the character can no longer make this move."""
        return f"{roller_name} can no longer make the move {self.move}."

    def answer(self, form: Form[CustomWorld]) -> Steps:
        """Read the move's form and make the move, with what the GM decided in `call`. It does not use a turn."""
        character = form.world.character(self.character)
        move = move_named(form.library, character, self.move)
        assert move is not None
        return make_move(form, character, move, CustomMoves(self.call))


@action("Call for a roll", group="Play", who="gm", rule="Moves", icon="dices")
def call_move(form: Form[CustomWorld]) -> None:
    """Ask one or more characters to roll a move. Each player sees their odds, and then rolls."""
    # Starts a separate question for each chosen character. The GM may fix the stat, the difficulty and a modifier.
    world, library = form.world, form.library
    present = sorted(world.in_play(), key=lambda one: not one.hero)
    known = {
        fold(move.name): move for one in present for move in moves_of(library, one) if _can_be_called(library, move)
    }
    none = "Nobody here has a move that you can call for. It must have a roll, and need no target."
    move = form.pick("move", "Move", known.values(), note=lambda one: one.text, none=none).as_rolled(library)
    if any(one.results and not _can_be_called(library, one) for one in library.all(OwnMove)):
        form.layout.help("Moves that need a target are not listed. Players make those from their sheets.")

    def why_not(character: CustomCharacter) -> str | None:
        return _why_cannot_make_move(world, character, move.name) or why_behind(world, character)

    called, call = form.picks("characters", "Who rolls", present, least=1, why_not=why_not), Call()
    if len(stats := stats_for(library, move, present[0], move.stat)) > 1:
        call.stat = form.maybe("stat", "Stat", stats, nothing="The player chooses", called=world.stat_label) or ""
    if has_difficulty := move.against in ("difficulty", "either"):
        call.difficulty, call.veiled = read_difficulty(form), form.flag("hide_difficulty", "Keep the difficulty hidden")
    stakes = form.sentence("stakes", "What is at stake", required=False)
    call.mods = read_modifier(form, is_pool=bool(move.pool))
    description = (
        f"{move.name}{f' ({world.stat_label(call.stat)})' if call.stat else ''}{modifiers_in_words(call.mods)}"
    )
    description += f", difficulty {call.difficulty}" if has_difficulty and not call.veiled else ""
    calls = [CalledMove(one.id, move.name, call, stakes=stakes) for one in called]
    call_for_roll(form, move.name, description, calls, str(call.difficulty) if call.veiled else "")
