"""Applying the effects of a move or a trait, and what they lead to: a choice, or a counter that fills or empties."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from msgspec import structs

from tableside.engine import limits
from tableside.engine.forms import Form
from tableside.engine.keys import amounts_in, key
from tableside.engine.play import Play
from tableside.engine.rolls import Hiding, Outcome, Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import fold, sentence
from tableside.engine.world import id_of
from tableside.kit.game import move_rules
from tableside.kit.homebrew import changes
from tableside.kit.homebrew.amounts import names_target
from tableside.kit.homebrew.chains import LeadTo
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.choice_forms import is_closed, read_choices
from tableside.kit.homebrew.clock_kinds import clocks_of_kind, kind_of_clock
from tableside.kit.homebrew.counter_types import EXCESS, OwnCounter
from tableside.kit.homebrew.counters import BoundCounter, Clock
from tableside.kit.homebrew.effect_types import CORE_EFFECTS, Choice, Consequence, CoreEffects, Effects, Result
from tableside.kit.homebrew.effect_wording import choose_in_words, effects_in_words
from tableside.kit.homebrew.gear_effects import apply_to_gear
from tableside.kit.homebrew.learning import offer_picks
from tableside.kit.homebrew.local_values import with_values
from tableside.kit.homebrew.named_copies import NamedCopy
from tableside.kit.homebrew.named_types import plain_name
from tableside.kit.homebrew.naming import (
    apply_to_copies,
    copies_called,
    start_question,
    take_trait_or_copy,
    who_decides,
)
from tableside.kit.homebrew.pack_terms import shared_counter_names
from tableside.kit.homebrew.participants import Participants, clamp_amount
from tableside.kit.homebrew.secrecy import Secrets
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.homebrew.triggers import TriggerChain, trigger_once
from tableside.kit.homebrew.which_copy import copy_note
from tableside.kit.random_tables.rolling import table_effects
from tableside.kit.world import AnyKitWorld


class ApplyEffects(Step[Any], tag="own.affect"):
    """Rolls any dice in some effects, one amount at a time, and then applies the effects to one character."""

    parties: Participants
    whom: str
    """The id of the character who receives the effects."""
    other: str | None
    """The id of the other character involved, such as the one who deals the harm, or None."""
    effects: Effects
    # How much to hide from players of each amount that depends on a secret, by the amount's name.
    hiding: dict[str, Hiding] = {}

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return the id of the recipient, who must not change before the effects are applied."""
        return [self.whom]

    def relies_on(self) -> Sequence[str]:
        """Return the id of the character whose move or trait this is, if there is one."""
        return list(filter(None, [self.parties.you]))

    def run(self, play: Play[Any]) -> Steps:
        """Roll the first amount that still has dice, and return a copy of this step with the number in its place.

        Once no dice are left, apply the effects instead. Nothing happens if the recipient is gone.
        """
        recipient, rolled = play.world.find(self.whom), list[Outcome]()
        if recipient is None:
            return []

        def roll_first(name: str, amount: int | str) -> int | str:
            if isinstance(amount, int) or rolled:
                return amount
            by = self.parties.you if play.world.find(self.parties.you) else None
            what = "something hidden" if Secrets(play.world, recipient).has_counter(name) else plain_name(name)
            what = "number of rolls" if name == "times" else what
            label = f"{self.parties.source or play.action.title}: {what} for {recipient.name}"
            rolled.append(play.roll(Roll(label=label, dice=amount, by=by, hides=self.hiding.get(name, ""))))
            return clamp_amount(play.world, name, rolled[0].total)

        effects = self.effects.with_amounts(roll_first)
        return [structs.replace(self, effects=effects)] if rolled else self.apply(play, recipient)

    def has_dice(self) -> bool:
        """Whether any amount has still to be rolled."""
        return any(isinstance(amount, str) for amount in self.effects.amounts())

    def apply(self, play: Play[Any], recipient: KitCharacter) -> Steps:
        """Apply and log the effects, which must have no dice left in them, and return the steps that follow.

        The game applies harm, heal, spend and gain first. Gear, counters, stats, traits and any bonus on the next roll
        come next. The steps include further moves and rolls on tables. A question about a named copy, a clock or a pick
        starts as an action of its own.
        """
        effects, source = self.effects, (self.parties.source or play.action.title)[: limits.NAME]
        amounts = {name: getattr(effects, name) for name in CORE_EFFECTS}
        core, other = CoreEffects(source=source, **amounts), play.world.find(self.other)
        game = move_rules(play.context)
        steps = game.apply(play, recipient, core, other) if any(amounts.values()) else []
        effects, unclear = apply_to_copies(play, recipient, apply_to_gear(play, recipient, effects), self.parties.you)
        for part in unclear:
            start_question(play, recipient, source, WhichCopy(self.parties, self.whom, self.other, part))
        for name, by in effects.change.items():
            if not by or (recipient.id == self.parties.you and _is_for_heroes_alone(play, recipient, name)):
                continue
            if kind := kind_of_clock(play.library, name):
                _move_a_clock(play, self.parties, kind, int(by))
            elif _lacks_its_shared_sheet(play, recipient, name):
                play.note(recipient, f"{name} does not change, because no shared sheet here has it.")
            elif bound := changes.find_or_add_counter(play, recipient, name):
                change_counter(play, recipient, bound, int(by))
            elif not game.change_score(play, recipient, name, int(by)):
                play.say(f"{name} is no longer in any of this table’s packs, so it does not change.", gm_only=True)
        for name in effects.take:
            take_trait_or_copy(play, recipient, name)
        for name in effects.give:
            _give(play, recipient, name)
        if effects.next or "next" in self.hiding:
            changes.give_next_roll_bonus(play, recipient, int(effects.next), source, is_secret="next" in self.hiding)
        steps = [*steps, *(LeadTo(recipient.id, name, self.other, effects.about) for name in effects.then)]
        if effects.learn:
            offer_picks(play, recipient, effects.learn, source)
        return [*steps, *table_effects(play, recipient.id, effects)]


class WhichCopy(ApplyEffects, tag="own.which_copy"):
    """Asks which of a character's named copies some changes or a `take` apply to, and then applies them."""

    is_pressing: ClassVar[bool] = False

    def _copies(self, world: AnyKitWorld) -> list[NamedCopy]:
        """Return the recipient's named copies that the effects could mean."""
        return copies_called(world.character(self.whom), [*self.effects.take, *self.effects.change][0])

    def ask(self, world: Any) -> Ask | None:
        """Ask which copy. A deadline takes the oldest.

        With fewer than two left, return None, so that the step runs as a plain `ApplyEffects`.
        """
        owner, copies = world.character(self.whom), self._copies(world)
        if len(copies) < 2:
            return None
        title, who = f"{owner.name}: which {copies[0].kind.name}?", who_decides(world, owner, self.parties.you)
        return Ask(title=title, who=who, default={"copy": copies[0].id})

    def answer(self, form: Form[Any]) -> Steps:
        """Read the choice, and return the step that applies the effects to that copy."""
        owner = form.world.character(self.whom)
        copy = form.pick("copy", "Which one", self._copies(form.world), note=lambda one: copy_note(owner, one))
        form.layout.look("list")
        form.will(f"{copy.title}: {effects_in_words(self.effects, form.library, owner.name)}")
        form.done()
        return [ApplyEffects(self.parties, self.whom, self.other, copy.aimed(self.effects))]


class WhichClock(Step[Any], tag="own.which_clock"):
    """Asks which of several clocks of one kind a change applies to, and then makes it."""

    # The id of the character whose player chooses, or "" if the GM does.
    character: str
    kind: Annotated[str, key(of="counters")]
    by: int
    # The names of the clocks to choose from. They are stored so that the question outlasts a scene's clocks.
    clocks: list[str]

    def ask(self, world: Any) -> Ask:
        """Ask which clock. A deadline takes the oldest."""
        who = [self.character] if world.find(self.character) else []
        return Ask(title=f"Which {self.kind} clock moves?", who=who, default={"clock": self.clocks[0]})

    def answer(self, form: Form[Any]) -> Steps:
        """Read the choice, and move that clock. If it is gone or its scene has ended, log that instead."""

        def note(name: str) -> str:
            return changes.value_in_words(bound) if (bound := form.world.find_counter(None, name)) else "over"

        name = form.pick("clock", "Which clock", self.clocks, note=note)
        form.layout.look("list")
        form.will(f"{name} goes {'up' if self.by > 0 else 'down'} by {abs(self.by)}")
        play = form.done()
        if _has_ended(play, self.kind):
            return []
        if bound := play.world.find_counter(None, name):
            change_counter(play, None, bound, self.by)
        else:
            play.say(f"The clock {name} has been renamed or removed, so it does not change.")
        return []


def _has_ended(play: Play[Any], name: str) -> bool:
    """Whether the clocks of a kind have ended with the running action's scene. If so, log that."""
    kind = kind_of_clock(play.library, name)
    if has_ended := bool(kind and kind.of in play.action.outlived):
        play.say(f"{name} has been reset since this action began, so it does not change.")
    return has_ended


def _move_a_clock(play: Play[Any], parties: Participants, kind: OwnCounter, by: int) -> None:
    """Change the one clock of a kind that can move that way, or ask which in an action that holds nobody up.

    If there is none, or the clocks have ended with the action's scene, log that instead.
    """
    if _has_ended(play, kind.name):
        return
    clocks = [one for one in clocks_of_kind(play.world, kind) if one.again or one.bounded(one.value + by) != one.value]
    if len(clocks) > 1:
        play.start(kind.name, [WhichClock(parties.you, kind.name, by, [one.name for one in clocks])])
    elif clocks:
        change_counter(play, None, BoundCounter(clocks[0], {}), by)
    else:
        play.say(f"There is no {kind.name} clock to move.")


def _lacks_its_shared_sheet(play: Play[Any], recipient: KitCharacter, name: str) -> bool:
    """Whether the named counter belongs on a shared sheet, and this character can reach none that has it."""
    return name in play.library.once(shared_counter_names) and play.world.find_counter(recipient, name) is None


def _is_for_heroes_alone(play: Play[Any], recipient: KitCharacter, name: str) -> bool:
    """Whether the named counter is for heroes only, like experience, and this character is an NPC who lacks it."""
    counter = play.library.find(OwnCounter, name)
    return bool(counter and counter.heroes and not recipient.hero and play.world.find_counter(recipient, name) is None)


def _give(play: Play[Any], recipient: KitCharacter, name: str) -> None:
    """Give a character the named trait, or log why not if they lack what it requires.

    If the library no longer has the trait, they get one with that name and no rules, and the GM is told.
    """
    trait = play.library.find(Trait, name)
    if trait is None:
        play.say(f"{name} is no longer in any of this table’s packs, so it has no rules.", gm_only=True)
    if trait and (reason := changes.why_not_gained(recipient, trait)):
        play.note(recipient, reason)
    else:
        changes.gain_trait(play, recipient, trait or Trait(name=name))


def apply_consequence(play: Play[Any], parties: Participants, what: Consequence) -> Steps:
    """Log a consequence's text, apply its effects to each affected character, and return the steps that follow.

    Effects whose condition is not met are skipped, and those with dice are returned as an `ApplyEffects` step. A
    result's choices are not offered. If a condition depends on a secret, the player can no longer undo the command.
    """
    if what.text:
        play.say(sentence(what.text))
    if not any(what.effects()):
        return []
    world = play.world
    steps: list[Step[Any]] = []
    # A player cannot take back something that has told them whether a secret condition is met.
    play.revealed |= any(one.needs for one in what.effects()) and _has_secret_condition(world, parties, what)
    # Evaluate every amount first, so that one effect cannot change the amount of another.
    affected = [
        (
            applied,
            ApplyEffects(
                parties, applied.recipient.id, id_of(applied.other), applied.evaluate(world), applied.hiding(world)
            ),
        )
        for applied in parties.each(world, what)
    ]
    for applied, step in affected:
        if applied.effects.harm and not step.effects.harm:
            play.say(f"{applied.recipient.name} takes no harm.", gm_only=applied.recipient.is_hidden)
        steps += [step] if step.has_dice() else step.apply(play, applied.recipient)
    return steps


def _has_secret_condition(world: AnyKitWorld, parties: Participants, what: Consequence) -> bool:
    """Whether any of a consequence's effects has a condition that could depend on a secret."""
    return any(
        Secrets(world, applied.source, applied.target).are_in(one.needs)
        for applied in parties.each(world, what, at_worst=True)
        for one in what.effects()
    )


def apply_choices(play: Play[Any], parties: Participants, choices: Sequence[Choice]) -> Steps:
    """Apply the choices that a player has picked, and return the steps that follow.

    Only secret conditions are checked here. If one is not met, the log says that the choice does not work. Once a
    secret condition has been checked, the player can no longer undo the command.
    """
    if not choices:
        return []
    world, steps = play.world, list[Step[Any]]()
    is_secret = [bool(one.needs) and parties.secrets(world).are_in(one.needs) for one in choices]
    works = [not secret or parties.meets(world, one.needs) for one, secret in zip(choices, is_secret, strict=True)]
    play.revealed |= any(is_secret)
    for choice, does_work in zip(choices, works, strict=True):
        if does_work:
            steps += apply_consequence(play, parties, choice)
        else:
            play.say(f"{world.character(parties.you).name} chooses “{choice.text.rstrip('.')}”, but it does not work.")
    return steps


def apply_pack_result(play: Play[Any], parties: Participants, result: Result, *, with_text: bool = True) -> Steps:
    """Apply a result, and return the steps that follow. They end with a question if the result has choices.

    Its text is logged, unless `with_text` is false. Its own `needs` is not checked.
    """
    choosing = [MoveChoice(parties.you, parties.target, result, parties.targets, parties.source)]
    applied = apply_consequence(play, parties, result if with_text else structs.replace(result, text=""))
    return [*applied, *(choosing if result.choices else [])]


class ApplyResult(Step[Any], tag="own.bring_about"):
    """Applies a result that does not come from a move's own roll, such as a trait's or a counter's."""

    parties: Participants
    result: Result
    # Only the GM is told the result's text. Its effects are logged as usual.
    is_secret: bool = False
    # The result's text is already in the story.
    is_told: bool = False

    def involves(self) -> Sequence[str]:
        """Return the id of the character whose trait or counter this is. A clock's result involves nobody."""
        return list(filter(None, [self.parties.you]))

    def run(self, play: Play[Any]) -> Steps:
        """Log the result's text unless `is_told`, apply its effects, and return the steps that follow.

        They include any choice. If `is_secret`, the text is logged for the GM alone, and no choice is offered.
        """
        if self.is_secret:
            play.say(self.result.text, gm_only=True)
            return apply_consequence(play, self.parties, structs.replace(self.result, text=""))
        return apply_pack_result(play, self.parties, self.result, with_text=not self.is_told)


class MoveChoice(Step[Any], tag="own.choice"):
    """Asks the character who made a move to pick among a result's choices, and applies them."""

    character: str
    target: str | None
    result: Result
    targets: list[str] = []
    source: str = ""

    is_pressing: ClassVar[bool] = True

    def involves(self) -> Sequence[str]:
        """Return the ids of the mover and the targets, but only of those whom some choice could affect."""
        groups: dict[str, Sequence[str | None]] = {
            "you": [self.character],
            "target": [self.target],
            "targets": self.targets,
        }
        affected = (ids for party, ids in groups.items() if any(getattr(one, party) for one in self.result.choices))
        return [id for ids in affected for id in ids if id]

    def relies_on(self) -> Sequence[str]:
        """Return the mover's id if any choice has rules, and the targets' too if one refers to `@target`."""
        choices = self.result.choices
        reads_target = any(names_target(*amounts_in(one)) for one in choices)
        targets = filter(None, [self.target, *self.targets]) if reads_target else ()
        return [self.character, *targets] if any(one.needs or any(one.effects()) for one in choices) else []

    @property
    def parties(self) -> Participants:
        """The characters whom the choices can affect."""
        return Participants(self.character, self.target, self.targets, self.source)

    def ask(self, world: Any) -> Ask:
        """Ask the mover to pick. A deadline takes the choices marked as default, if they are open.

        If every open choice must be picked, the question is answered without being shown.
        """
        name, pick = world.character(self.character).name, self.result.pick
        offered = [one for one in self.result.choices if not is_closed(world, self.parties, one)]
        marked = [one.text for one in offered if one.default]
        return Ask(
            title=f"{name}: {choose_in_words(pick).lower()}",
            who=[self.character],
            default={"choices": marked} if len(marked) == pick else None,
            auto_answer={} if len(offered) <= pick else None,
        )

    def answer(self, form: Form[Any]) -> Steps:
        """Read the picks, apply each one's effects, and return the steps that follow."""
        picked = read_choices(form, self.parties, self.result.text, self.result.choices, self.result.pick)
        return apply_choices(form.done(), self.parties, picked)


class CounterReachedLimit(Step[Any], tag="own.at_the_edge"):
    """Applies a counter's `full` or `empty` effects, at most once in a chain of events."""

    key: str
    """The trigger's key for `trigger_once`, made of the owner's id, the counter's name and "full" or "empty"."""
    then: ApplyResult
    # True for a clock of the table's, whose effects apply to the heroes of every scene.
    everywhere: bool = False

    def run(self, play: Play[Any]) -> Steps:
        """Return the step `then`, or no step if this trigger has already fired in the chain.

        If `everywhere`, also start an action with the same effects in each other scene that has heroes.
        """
        steps, world = trigger_once(play, {self.key: lambda: self.then}), play.world
        answered = next((step.answered for step in [*steps, *play.action.steps] if isinstance(step, TriggerChain)), [])
        if not (steps and self.everywhere):
            return steps
        for id in [id for id in world.scene_ids() if id != world.thread_id]:
            with world.in_scene(id):
                if world.heroes():
                    play.start(
                        self.then.parties.source, [_without_clocks(world, self.then), TriggerChain(list(answered))]
                    )
        return steps


def _without_clocks(world: AnyKitWorld, then: ApplyResult) -> ApplyResult:
    """Return a copy of the step for another scene, without its changes to table clocks and shared sheets."""
    effects, moved = (
        then.result.party,
        {
            *(fold(clock.kind) or clock.id for clock in world.clocks),
            *map(fold, world.library.once(shared_counter_names)),
        },
    )
    effects = structs.replace(
        effects, change={name: by for name, by in effects.change.items() if fold(name) not in moved}
    )
    return structs.replace(then, result=structs.replace(then.result, party=effects))


def change_counter(play: Play[Any], character: KitCharacter | None, bound: BoundCounter, by: int) -> None:
    """Add `by` to a counter, within its bounds, log the change, and queue the counter's effects if it fills or empties.

    Those run before the action's other steps. A counter that has been reset since the action began does not change.
    `character` is the counter's owner, and can be None for a clock.
    """
    before = bound.value
    if changes.add_to_counter(play, character, bound, by):
        play.first += counter_changed(play, character, bound, before, excess=abs(before + by - bound.value))


def counter_changed(
    play: Play[Any], character: KitCharacter | None, bound: BoundCounter, before: int, excess: int = 0
) -> Steps:
    """Return the steps of a counter's `full` or `empty` effects, if its change from `before` filled or emptied it.

    Call this after any change to a counter. It also clamps the stored value, and takes a counter that nothing grants
    off the sheet once it is back at its start. A clock's effects apply to the party. `excess` is how much of the change
    did not fit. With `again`, that is enough to trigger the effects.
    """
    counter, value, character = bound.counter, bound.value, bound.owner or character
    bound.set(value)
    if character and value == counter.first:
        character.counters = [one for one in character.counters if one.name != counter.name]
    if (value == before and not (counter.again and excess)) or not (effects := counter.at(value)):
        return []
    if EXCESS in counter.local_names(play.library):
        effects = with_values(effects, {EXCESS: excess})
    edge = "full" if value == counter.most else "empty"
    if owner := counter if isinstance(counter, Clock) else character:
        owner.maxima.pop(counter.name, None)
    text = f"{changes.counter_label(character, bound)} is {edge}."
    if character is None or isinstance(counter, Clock):
        whose, result = "", Result(text=text, party=effects)
    else:
        whose, result = character.id, Result(text=text, you=effects)
    is_secret = changes.is_secret(character, counter)
    then = ApplyResult(Participants(whose, source="Something hidden" if is_secret else counter.name), result, is_secret)
    return [CounterReachedLimit(f"{whose} {bound.reference} {edge}", then, everywhere=counter.of == "table")]
