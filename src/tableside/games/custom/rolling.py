"""Reading a move's roll in a custom game, including pools, rolls under a stat and opposed rolls."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct, structs

from tableside.dice import DiceError
from tableside.engine.common_fields import read_modifier
from tableside.engine.errors import Refusal
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.rolls import Hiding, Mod, Roll, most_hidden
from tableside.engine.steps import Ask, Step, Steps
from tableside.games.custom.state import CustomCharacter, CustomWorld
from tableside.kit.homebrew.added_results import show_added_results
from tableside.kit.homebrew.amounts import STAT, name_key
from tableside.kit.homebrew.bonuses import Bonuses
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.dangers import warn_of_dangers, who_could_go_out
from tableside.kit.homebrew.move_rolls import MoveRoll
from tableside.kit.homebrew.move_rules import add_bands
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import RESIST, usual_roll
from tableside.kit.homebrew.roll_building import roll_by_keys
from tableside.kit.homebrew.roll_forms import modifiers_in_words, read_bonuses
from tableside.kit.homebrew.roll_keys import AGAINST, Against, RollKeys
from tableside.kit.homebrew.secrecy import Secrets
from tableside.kit.world import AnyKitWorld


class Call(Struct, kw_only=True):
    """The GM's decisions when calling for a move. An empty `stat` leaves the stat to the move or the player."""

    stat: str = ""
    difficulty: int = 0
    veiled: bool = False
    """Whether the difficulty is hidden from the players."""
    mods: list[Mod] = []


def stats_for(library: Library, move: OwnMove, character: CustomCharacter, fixed: str = "") -> list[str]:
    """Return the stats that a character could roll for a move, or an empty list if it uses none.

    `move` must come from `as_rolled`. `fixed` is a stat that the move or the GM has already chosen, and is then the
    only one. Without it, any of the character's stats will do. A stat that the dice name, as in 1d6+@Might, overrides
    all of this except the move's own `stat`.
    """
    named = move.stats_in_dice(library)
    if move.no_stat or (named and STAT not in named and not (fixed and fixed == move.stat)):
        return named[:1]
    return [library.name_now(("stats",), fixed)] if fixed else list(character.stat_names())


def _best_stat(world: CustomWorld, character: CustomCharacter, stats: Sequence[str]) -> str:
    """Return the name of the character's highest stat among `stats`, or "" if there are none."""
    return max(stats, key=lambda stat: world.stat_score(character, stat), default="")


def _read_stat(form: Form[CustomWorld], character: CustomCharacter, stats: list[str]) -> str:
    """Ask which of the stats is rolled, with the character's best as the default. Return "" if there are none."""
    world, say = form.world, usual_roll(form.library).say
    if not stats:
        return ""
    best = _best_stat(world, character, stats)
    return form.pick(
        "stat",
        "Stat",
        stats,
        default=best,
        called=world.stat_label,
        note=lambda one: say(world.stat_score(character, one)),
    )


def _build_roll(
    world: AnyKitWorld, move: OwnMove, roll_context: RollContext, bonuses: Bonuses, mods: Sequence[Mod]
) -> Roll:
    """Build one side's roll for a move, with its stat, bonuses, `mods` and bands. Nothing is rolled yet.

    `roll_context` says who rolls, and whether they are resisting. Parts of the roll that would reveal a secret are
    marked as hidden. Raises `Refusal` if its dice cannot be rolled.
    """
    library, roller, stat = world.library, roll_context.character, bonuses.stat
    numbers, score = world.look_up(roller, roll_context.target), world.stat_score(roller, stat)
    # A bonus may have put another stat in the place of the one that the dice name.
    look_up = numbers.swapped({STAT: score, name_key(roll_context.stat): score})
    own = [Mod(score, world.stat_label(stat))] if stat and (move.under or move.adds_stat(library)) else []
    tally = structs.replace(bonuses.roll, mods=[*own, *bonuses.roll.mods, *mods])
    label = f"{roller.name} resists" if RESIST in roll_context.on else move.name
    is_hidden = roller.visibility != "shown"
    # A character resists with their best stat, so naming that stat would reveal something about hidden numbers.
    if stat and not (is_hidden and RESIST in roll_context.on):
        label += f", with {world.stat_label(bonuses.known_stat)}"
    try:
        roll = roll_by_keys(move, label, look_up, tally)
        add_bands(roll, move, numbers, Secrets(world, roller, roll_context.target))
    except DiceError as error:
        raise Refusal(f"{move.name} cannot be rolled for {roller.name}. {error.reason}", "move") from None
    in_pool: Hiding = "dice" if move.pool and is_hidden else ""
    roll.by, roll.hides = roller.id, most_hidden(roll.hides, in_pool)
    return bonuses.mark(roll)


def read_opposition(form: Form[CustomWorld], move: OwnMove, call: Call | None) -> OwnMove:
    """Return the move with its missing roll keys filled in, and with `against` decided if it was "either".

    For such a move, this asks whether it is rolled against a difficulty or against the target's roll. If the GM has
    called for the move, it uses a difficulty without asking.
    """
    move = move.as_rolled(form.library)
    if move.against != "either":
        return move
    options: dict[Against, str] = {one: AGAINST[one] for one in ("difficulty", "roll")}
    likely: Against = "roll" if form.args.get("target") and "difficulty" not in form.args else "difficulty"
    return structs.replace(move, against="difficulty" if call else form.choose("against", "Against", options, likely))


def read_difficulty(form: Form[CustomWorld]) -> int:
    """Ask for a difficulty and return it. The form suggests those that the game has names for."""
    usual = usual_roll(form.library)
    named = usual.named_difficulties()
    return form.number("difficulty", "Difficulty", usual.usual_difficulty(), least=-99, most=999, suggest=named)


def read_move_roll(
    form: Form[CustomWorld], move: OwnMove, mover: CustomCharacter, target: CustomCharacter | None, call: Call | None
) -> Roll:
    """Ask for a move's stat, difficulty and bonuses, and return its roll. Call `read_opposition` on the move first.

    If the GM called for the move, `call` supplies the difficulty, any stat and their modifiers. Otherwise it is None.

    For an opposed roll, the target's side is built too, as `roll.versus`, with their best stat and no optional bonuses.
    `Resist` replaces it later. What the roll is against is hidden from players (`roll.veiled`) if the GM hid the
    difficulty, or if the target's numbers are hidden.
    """
    world = form.world
    stat = _read_stat(form, mover, stats_for(form.library, move, mover, move.stat or (call.stat if call else "")))
    mark = (call.difficulty if call else read_difficulty(form)) if move.against == "difficulty" else None
    roll_context = RollContext(mover, [move.name], stat, target)
    bonuses = read_bonuses(form, roll_context)
    mods = [*(call.mods if call else ()), *read_modifier(form, is_pool=bool(move.pool))]
    roll = _build_roll(world, move, roll_context, bonuses, mods)
    if mark is not None:
        roll.mark, roll.against = mark, f"difficulty {mark}"
        roll.veiled |= bool(call and call.veiled)
    if target and move.against == "roll":
        theirs = _resist_context(world, move, target, mover)
        roll.versus = _build_roll(world, _roll_keys_only(move), theirs, Bonuses(world, theirs), [])
        roll.veiled |= target.visibility != "shown"
        if theirs.stat and form.knows_numbers(target):
            resisting = f"{target.name} resists with {world.stat_label(theirs.stat)}"
            form.note(f"These odds assume that {resisting}, and uses no optional bonuses.")
    if call:
        form.will(f"{mover.name} rolls {roll.label}{modifiers_in_words(mods)}")
    return roll


def _roll_keys_only(move: OwnMove) -> OwnMove:
    """Return a copy of a move with only the keys that say how it is rolled, and none of its results or effects."""
    keys = {name: getattr(move, name) for name in (*RollKeys.__struct_fields__, "no_stat", "resist")}
    return OwnMove(**keys)


def _resisting_stats(library: Library, move: OwnMove, target: CustomCharacter) -> list[str]:
    """Return the stats that the target can resist a move with."""
    return [library.name_now(("stats",), move.resist)] if move.resist else stats_for(library, move, target)


def _resist_context(
    world: CustomWorld, move: OwnMove, target: CustomCharacter, mover: CustomCharacter, stat: str = ""
) -> RollContext:
    """Return the `RollContext` of the target's roll to resist. Without a `stat`, their best is used."""
    return RollContext(
        target, [RESIST], stat or _best_stat(world, target, _resisting_stats(world.library, move, target)), mover
    )


class Resist(Step[CustomWorld], tag="own.resist"):
    """Asks the target of a move how they resist it, and then goes on to roll for both sides."""

    move: OwnMove
    """A copy of the move with only the keys that say how it is rolled."""
    then: MoveRoll
    """The step that rolls the move, which runs once the target's side of the roll is known."""

    is_pressing: ClassVar[bool] = True

    @classmethod
    def of(cls, move: OwnMove, then: MoveRoll) -> "Resist":
        """Return the step that asks the target how they resist, and is followed by the roll `then`."""
        return cls(_roll_keys_only(move), then)

    def involves(self) -> Sequence[str]:
        """Return the ids of the character who makes the move, and of its targets."""
        return self.then.involves()

    def ask(self, world: CustomWorld) -> Ask:
        """Ask the target's player how they resist.

        The question answers itself if the target is hidden or out, or has nothing to choose: an optional bonus or, for
        a hero, one of several stats. It has no default answer if the move could put the target out of play.
        """
        then = self.then
        mover, target = world.character(then.character), world.character(then.target)
        has_stats = target.hero and len(_resisting_stats(world.library, self.move, target)) > 1
        has_choice = has_stats or Bonuses(world, _resist_context(world, self.move, target, mover)).has_choice
        is_asked = has_choice and not (target.is_hidden or target.out_trait_name())

        def is_deadly() -> bool:
            return any(whom is target for whom, _ in who_could_go_out(world, then.parties, then.possible()))

        return Ask(
            title=f"{target.name} resists {mover.name}’s {self.move.name}",
            who=[target.id],
            find_default=lambda: None if is_asked and is_deadly() else {},
            auto_answer=None if is_asked else {},
            is_self_contained=True,
        )

    def answer(self, form: Form[CustomWorld]) -> Steps:
        """Read the target's stat and bonuses, and return the move's roll step with their roll as its opposition."""
        world, move = form.world, form.library.as_played(self.move)
        mover, target = world.character(self.then.character), world.character(self.then.target)
        stat = _read_stat(form, target, _resisting_stats(form.library, move, target))
        roll_context = _resist_context(world, move, target, mover, stat)
        bonuses = read_bonuses(form, roll_context)
        theirs = _build_roll(world, move, roll_context, bonuses, read_modifier(form, is_pool=bool(move.pool)))
        show_added_results(form, theirs)
        form.own_dice(theirs)
        roll = structs.replace(self.then.roll, versus=theirs)
        then = structs.replace(self.then, roll=roll)
        # The odds are shown to the target, so label each result with the mover's name, and mark the roll as against the
        # target.
        bands = [structs.replace(band, name=f"{mover.name}: {band.name}") for band in roll.bands]
        form.odds(structs.replace(roll, bands=bands, at=target.id, veiled=roll.veiled or mover.visibility != "shown"))
        form.will(f"{theirs.label}. Then both sides roll")
        if form.is_shown:
            warn_of_dangers(form, then.parties, then.possible())
        form.done()
        return [then]
