"""Making a move that a pack has added."""

from collections.abc import Sequence
from typing import Any, ClassVar

from tableside.dice import DiceError, parse
from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import listed
from tableside.kit.endings import why_behind, why_pressed
from tableside.kit.game import kit_game
from tableside.kit.move_types import Consequence, Effects, OwnMove, Result


class MoveRoll(Step[Any], tag="own.roll"):
    """Rolls a pack's move, and applies its result."""

    character: str
    target: str | None
    roll: Roll
    results: list[Result]

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        return [self.character, *filter(None, [self.target])]

    def run(self, play: Play[Any]) -> Steps:
        result = result_of(self.roll, self.results, play.roll(self.roll).band)
        return bring_about(play, self.character, self.target, result)


def result_of(roll: Roll, results: list[Result], band: str) -> Result:
    """The result that goes with one of the bands of a move's roll."""
    return results[[one.name for one in roll.bands].index(band)]


def bring_about(play: Play[Any], character: str, target: str | None, result: Result) -> Steps:
    """Apply a move's result, and give the steps that follow, with any choice that it leaves."""
    choosing = [MoveChoice(character, target, result)] if result.choices else []
    return [*_befall(play, character, target, result), *choosing]


class MoveChoice(Step[Any], tag="own.choice"):
    """Asks the mover to pick among a result's choices, and applies them."""

    character: str
    target: str | None
    result: Result

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        choices = self.result.choices
        affected = [(self.character, [one.you for one in choices]), (self.target, [one.target for one in choices])]
        return [id for id, effects in affected if id and any(one != Effects() for one in effects)]

    def ask(self, world: Any) -> Ask:
        name = world.character(self.character).name
        everything = [choice.text for choice in self.result.choices]
        standing = {"choices": everything} if len(everything) == self.result.pick else None
        return Ask(title=f"{name} picks {self.result.pick}", who=[self.character], standing=standing)

    def answer(self, form: Form[Any]) -> Steps:
        choices = {choice.text: choice for choice in self.result.choices}
        picked = form.picks("choices", self.result.text, choices, least=self.result.pick, most=self.result.pick)
        character, target = form.world.character(self.character), form.world.find(self.target)
        whole = _together([choices[text] for text in picked])
        parties = ((character, whole.you), (target, whole.target))
        harmed = listed(dict.fromkeys(one.name for one, effects in parties if one and effects.harm))
        named = listed(f"“{text.rstrip('.')}”" for text in picked) or "nothing yet"
        form.will(f"{character.name} picks {named}{', which harms ' + harmed if harmed else ''}.")
        _warn(form, character, target, [whole])
        play = form.done()
        return [step for text in picked for step in _befall(play, self.character, self.target, choices[text])]


def _together(consequences: list[Consequence]) -> Consequence:
    """The effects of several consequences, added up: two harms can fell someone whom neither would."""

    def total(effects: list[Effects]) -> Effects:
        return Effects(**{name: sum(getattr(one, name) for one in effects) for name in Effects.__struct_fields__})

    you, target = total([one.you for one in consequences]), total([one.target for one in consequences])
    return Consequence(text=" ".join(one.text for one in consequences), you=you, target=target)


def _warn(form: Form[Any], character: Any, target: Any, consequences: list[Consequence]) -> None:
    for one in consequences:
        for whom, effects in ((character, one.you), (target, one.target)):
            is_known = whom and form.knows_numbers(whom)
            if is_known and (warning := kit_game(form.sitting.game).foresee(form.world, whom, effects)):
                form.warn(warning)


def _read_target(form: Form[Any], move: OwnMove, character: Any) -> Any:
    world, game = form.world, kit_game(form.sitting.game)

    def why_not(one: Any) -> str | None:
        if move.only_heals() and form.knows_numbers(one) and not game.is_hurt(one):
            return f"{one.name} has nothing to heal."
        return why_pressed(form, one) if move.is_kind() else why_behind(world, one)

    likely = [*world.friends_of(character), character] if move.is_kind() else world.foes_of(character)
    everyone = {one.id: one for one in [*likely, *world.in_play()]}
    return form.aim("target", "On whom", everyone.values(), likely, why_not=why_not)


def _befall(play: Play[Any], character: str, target: str | None, what: Consequence) -> Steps:
    play.say(what.text)
    steps: list[Step[Any]] = []
    parties = play.world.find(character), play.world.find(target)
    for (one, other), effects in ((parties, what.you), (parties[::-1], what.target)):
        if one and effects != Effects():
            steps += kit_game(play.sitting.game).apply(play, one, effects, other)
    return steps


@action("Special move", group="Play", icon="zap")
def own_move(form: Form[Any]) -> Steps:
    """A rolled move that an Ability or a content pack adds."""
    moves = [entry for entry in form.library.entries if isinstance(entry, OwnMove)]
    mine = [character for character in form.world.on_stage() if form.plays(character)]
    move = form.pick(
        "move",
        "Move",
        moves,
        note=lambda move: move.text,
        why_not=lambda move: min(map(move.why_not_for, mine), key=bool, default="You have no character."),
        none="" if moves else "This table's packs add no moves.",
    )
    try:
        parse(move.dice or "d6")
    except DiceError as error:
        # A pack is checked when it is added, and the notation may have grown stricter since.
        form.refuse(f"The dice of {move.name} cannot be read. {error} The GM can correct its pack.", "move")
    game = kit_game(form.sitting.game)
    character, roll, commit = game.own_move(form, move)
    target = _read_target(form, move, character) if move.has_target() else None
    _warn(form, character, target, move.consequences())
    roll.dice, roll.again = (move.dice, "") if move.dice else (roll.dice, roll.again)
    roll.bands = [band for band, _ in move.banded()]
    for band, result in move.banded():
        form.note(f"{band.name}: {result.text}")
    form.title = move.name
    form.odds(roll)
    commit(form.done())
    target_id, results = target.id if target else None, [result for _, result in move.banded()]
    return [game.roll_move(roll, character.id, target_id, results) or MoveRoll(character.id, target_id, roll, results)]
