"""Trying an entry in the workshop: a sample character makes a real move, in a world that is then thrown away."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from secrets import token_hex
from typing import Any, TypeAlias

from msgspec import structs

from tableside.engine import runner, views
from tableside.engine.actions import Preview, Trial
from tableside.engine.content import Content
from tableside.engine.errors import Refusal
from tableside.engine.fields import JUST_CHANGED, Args, Choice, Field
from tableside.engine.keys import within
from tableside.engine.library import Library
from tableside.engine.log import Line
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.seat_form import SeatForm
from tableside.engine.seats import Seat
from tableside.engine.throws import DiceRoller
from tableside.kit.game import move_rules
from tableside.kit.homebrew.changes import find_or_add_counter
from tableside.kit.homebrew.effect_types import Effects, Result, cost_now
from tableside.kit.homebrew.entry_previews import usual_bands
from tableside.kit.homebrew.held_traits import HeldTrait
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.sheets import trait_row
from tableside.kit.homebrew.trait_types import RULE_KEYS, Carried, RuleSource, Trait

PREFIX = "try."
_SEED = f"{PREFIX}seed"
# The seed that shows the sample's form, before anything is rolled.
_NOT_ROLLED = "ready"
_MOST_ANSWERS = 12
_SAMPLE_HARM = 3
_GM = Seat(id="s1", name="GM", gm=True)


def _plausible_answers(shown: Preview, words: str = "Something") -> dict[str, object]:
    """Return an answer for each field that is missing one: its first allowed choices, or else `words`.

    A question that offers reactions gets the first, even though it could be declined.
    """
    missing = {problem.field for problem in shown.problems if problem.missing}
    answers: dict[str, object] = {}
    for field in (one for one in shown.fields if one.name in missing or one.name == "reaction"):
        allowed = [one.value for one in field.choices if one.value and not one.why_not]
        answers[field.name] = allowed[: field.least or 1] if field.kind == "picks" else next(iter(allowed), words)
    return answers


class Sandbox:
    """A world of a game with one hero and one foe, which belongs to no table."""

    def __init__(self, game: Any, library: Library) -> None:
        """Start a new state, and add a sample hero and a foe to it by sending the game's own actions as the GM."""
        self.context: SeatContext[Any] = SeatContext(game, game.new_state(), library, _GM, [_GM])
        self._random = Random(0)
        has_ready_hero = not self.preview("take_ready", {}).problems
        for action, name in (("take_ready" if has_ready_hero else "create", "Robin"), ("add_enemy", "The foe")):
            self.send(action, _plausible_answers(self.preview(action, {}), name))
        self.hero = self.context.world.heroes()[0]

    def _play(self) -> Play[Any]:
        """Return the `Play` for a new command, which takes the next sequence number."""
        self.context.seq += 1
        return Play(self.context, DiceRoller(self._random.randint))

    def preview(self, action: str, args: Args) -> Preview:
        """Return an action's form as the page would show it."""
        return views.preview_action(self.context, self.context.game.actions[action], args, "draw")

    def send(self, action: str, args: Args, seed: str = "") -> list[Line]:
        """Take an action, give the first answer to each question that follows, and return the lines that are logged.

        The dice start afresh from `seed`. It stops after `_MOST_ANSWERS` questions. Raises `Refusal`.
        """
        self._random.seed(seed)
        runner.act(play := self._play(), self.context.game.actions[action], args)
        lines = play.lines
        for _ in range(_MOST_ANSWERS):
            if not (waiting := next(iter(self.context.state.open), None)):
                break
            ask = runner.question_of(self.context, waiting)
            answers = _plausible_answers(views.preview_answer(self.context, waiting, ask, {}, "preview"))
            runner.answer(play := self._play(), waiting, ask, answers)
            lines += play.lines
        return lines

    def give(self, rules: RuleSource) -> None:
        """Give the hero some rules as a trait, and enough of each counter to pay for any one of them.

        If one of the moves in those rules heals, the hero is hurt first.
        """
        if any(isinstance(part, Effects) and part.heal for move in rules.carried.moves for part in within(move)):
            hurting = OwnMove(name="An earlier hurt", you=Effects(harm=1))
            self.give(RuleSource(name=hurting.name, carried=Carried(moves=[hurting])))
            # Armor can stop the first few.
            for _ in range(_MOST_ANSWERS):
                if not move_rules(self.context).is_hurt(self.context.world, self.hero):
                    self.send("own_move", {"move": hurting.name, "character": self.hero.id})
        kept = [*RULE_KEYS, *(("until", "turns") if isinstance(rules, Trait) else ())]
        self.hero.traits.append(HeldTrait.of(Trait(name=rules.name, **{key: getattr(rules, key) for key in kept})))
        look_up, play = self.context.world.look_up(self.hero), self._play()
        costs = [one.cost for one in (*rules.carried.moves, *rules.bonuses, *rules.events)]  # type: ignore[attr-defined]
        for name, amount in (pair for cost in costs for pair in cost_now(cost, look_up).items()):
            if bound := find_or_add_counter(play, self.hero, name):
                bound.set(max(bound.value, bound.counter.least + amount))

    def what_goes_on(self) -> Iterator[Line]:
        """Yield a line for each trait that a character has gained, and that is temporary or acts on every turn.

        A trial plays only one turn, so these lines say what would go on. Bonuses on the next roll are left out.
        """
        for character in self.context.world.characters:
            for trait in character.traits:
                if (trait.until and not trait.is_forward) or any("turn" in one.on for one in trait.events):
                    row = trait_row(self.context.library, trait)
                    held = " ".join([f"“{trait.name}”", *row.tags]).replace(" your ", " their ")
                    rules = row.text and f" Their sheet says: {row.text}"
                    if self.context.world.why_out(character):
                        yield Line(text=f"If {character.name} were still in play, they would have {held}.{rules}")
                    else:
                        yield Line(text=f"This goes on. {character.name} still has {held}.{rules}")


def _rules_to_try(library: Library, entry: Content) -> RuleSource | None:
    """Return the rules that the sample is given: a move, or a trait's rules with some moves that bring them into play.

    The moves lose their conditions, which the sample may not meet. Returns None for an entry that has no rules to try.
    """
    if isinstance(entry, OwnMove):
        rules, moves = RuleSource(name="A sample"), [entry]
    elif isinstance(entry, RuleSource) and entry.has_rules:
        named = [name for one in (*entry.bonuses, *entry.results) for name in one.on]  # type: ignore[attr-defined]
        named += [name for one in entry.events for name in one.to]
        results = [Result(text=f"{band.name}.", at_least=band.least) for band in usual_bands(library)]
        hurt = (
            [OwnMove(name="Take harm", you=Effects(harm=_SAMPLE_HARM))]
            if any("harm" in one.on for one in entry.events)
            else []
        )
        rules = entry
        moves = [
            *entry.carried.moves,
            *library.named(OwnMove, named),
            *hurt,
            OwnMove(name="A plain roll", results=results),
        ]
    else:
        return None
    moves = [structs.replace(one, needs="", requires=[]) for one in moves]
    return structs.replace(rules, carried=structs.replace(rules.carried, moves=moves))


@dataclass(frozen=True)
class Attempt:
    """How the sample hero tries an entry."""

    action: str
    # The action's field that says what is used, and the values that the trial offers for it.
    field: str
    names: list[str]
    # Gives the sample hero what they need.
    prepare: Callable[[Sandbox], None]
    # What the button says if nothing is rolled.
    verb: str


# Returns the way to try an entry, or None if it cannot be tried.
AttemptFinder: TypeAlias = Callable[[Library, Content], Attempt | None]


def attempt_with_moves(library: Library, entry: Content) -> Attempt | None:
    """Return the way to try an entry by making moves, or None if it has no rules."""
    if (rules := _rules_to_try(library, entry)) is None:
        return None
    names = [one.name for one in rules.carried.moves]
    return Attempt("own_move", "move", names, lambda sandbox: sandbox.give(rules), "Make the move")


def _with_prefix(shown: Preview) -> Preview:
    """Return the sample's form without its "character" field, and with `PREFIX` before the other fields' names."""
    fields = [structs.replace(one, name=PREFIX + one.name) for one in shown.fields if one.name != "character"]
    problems = [structs.replace(one, field=one.field and PREFIX + one.field) for one in shown.problems]
    return structs.replace(shown, fields=fields, problems=problems)


def read_trial(form: SeatForm, library: Library, attempt: Attempt) -> Trial:
    """Return the trial of an entry, as far as the form's arguments have taken it. The table is not touched.

    At first it is only a "Try it" button. The next press shows a sample hero's form, and later ones also send that form
    in a new `Sandbox` and show its log. A refusal there becomes the trial's message.
    """
    seed = str(form.args.get(_SEED) or "")
    button = Field(name=_SEED, label="Try it", kind="pick", look="button", value=seed)
    if not seed:
        button.choices = [Choice(_NOT_ROLLED, "Try it")]
        return Trial(button)
    args = {
        name.removeprefix(PREFIX): one for name, one in form.args.items() if name.startswith(PREFIX) and name != _SEED
    }
    action, used = attempt.action, attempt.field
    choices = {name: Choice(name, name) for name in attempt.names}
    try:
        sandbox = Sandbox(form.context.game, library)
        attempt.prepare(sandbox)
        args |= {
            "character": sandbox.hero.id,
            used: args[used] if str(args.get(used)) in choices else next(iter(choices)),
        }
        # A change to the entry can take away any of the sample's choices, and they then start afresh.
        shown = sandbox.preview(action, args | {JUST_CHANGED: used})
        if missing := _plausible_answers(shown):
            shown = sandbox.preview(action, args | missing | {JUST_CHANGED: used})
        button.choices = [Choice(token_hex(4), shown.button if shown.rolls else attempt.verb)]
        sent = {one.name: one.value for one in shown.fields if one.value is not None}
        is_sent = seed != _NOT_ROLLED and not shown.problems
        lines = [*sandbox.send(action, sent, seed), *sandbox.what_goes_on()] if is_sent else []
    except Refusal as refusal:
        return Trial(button, f"This cannot be tried yet. {refusal.message}")
    for field in (one for one in shown.fields if one.name == used):
        field.choices, field.look, field.sought = list(choices.values()), "", None
        field.kind = "pick" if len(choices) > 1 else "fixed"
    who = f"{sandbox.hero.name} is a sample hero, who meets any condition. Nothing here touches your table."
    return Trial(button, who, _with_prefix(shown), lines)
