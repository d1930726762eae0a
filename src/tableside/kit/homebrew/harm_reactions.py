"""Letting a character react to harm before they take it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

from msgspec import structs

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import RESULT, Roll
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.world import W, id_of
from tableside.kit.homebrew.amounts import value_range
from tableside.kit.homebrew.dangers import could_put_out, warn_of_dangers
from tableside.kit.homebrew.effect_types import Consequence, Effects
from tableside.kit.homebrew.effects import ApplyResult
from tableside.kit.homebrew.local_values import Values
from tableside.kit.homebrew.onlookers import can_step_in, onlookers_of
from tableside.kit.homebrew.participants import Participants, clamp_amount
from tableside.kit.homebrew.reactions import Change, HeldReaction, Opening, reactions_to, use_trait
from tableside.kit.homebrew.triggers import fired_so_far, trigger_once
from tableside.kit.homebrew.usage_terms import Promised


class HarmComing(Step[W], kw_only=True):
    """Holds some harm while its victim can react to it. Each game's subclass then deals what is left.

    A game returns this step instead of dealing harm when `harm_must_wait`. Onlookers react before the victim does.
    """

    victim: str
    harm: int
    # The id of whoever deals the harm.
    by: str | None = None
    done: list[str] = []
    # A reaction that has been paid for, and has not changed the harm yet.
    change: Change | None = None
    # Whether `done` has been told which reactions led to this harm. They are not used again, so that a loop ends.
    has_begun: bool = False
    # Whether the traits that watch for harm have seen its final amount.
    is_final: bool = False
    # The ids of the others who can still step in.
    onlookers: list[str] = []

    is_pressing: ClassVar[bool] = True

    def deal(self, play: Play[W], victim: Any, /) -> Steps:
        """Deal the harm, which is at least 1, and return the steps that follow. A subclass must implement this."""
        raise NotImplementedError

    def taken_by(self, victim: str) -> Self:
        """Return the step for someone who takes the harm in the victim's place. Nobody else can then step in."""
        return structs.replace(self, victim=victim, onlookers=[])

    def involves(self) -> Sequence[str]:
        """Return the id of the victim, who must not change before the harm is dealt."""
        return [self.victim]

    def relies_on(self) -> Sequence[str]:
        """Return the id of whoever deals the harm, if anyone does, since a reaction may read their numbers."""
        return [self.by] if self.by else []

    def with_marks(self, rewrite: Callable[[str], str]) -> Self:
        """Return a copy of this step with `rewrite` applied to each mark in `done`."""
        return structs.replace(self, done=list(map(rewrite, self.done)))

    def _opening(self, world: Any) -> "BeforeHarm":
        """Return the `BeforeHarm` in which the victim themselves can react."""
        return BeforeHarm(world, world.character(self.victim), world.find(self.by), "harm", self.done, self)

    def _next_opening(self, world: Any) -> "BeforeHarm":
        """Return the opening of the first onlooker who has a question, or else the victim's."""
        victim = world.character(self.victim)
        here = (one for one in map(world.find, self.onlookers) if one and can_step_in(world, one, victim, "harm"))
        openings = (BeforeHarm(world, one, victim, "harm", self.done, self, is_onlooker=True) for one in here)
        return next((one for one in openings if one.ask()), None) or self._opening(world)

    def ask(self, world: W) -> Ask | None:
        """Ask an onlooker or the victim for a reaction, as long as there is harm left and anyone has one.

        Return None if `run` has work to do first, or if the amount is final.
        """
        is_open = self.has_begun and self.harm and not (self.change or self.is_final)
        return self._next_opening(world).ask() if is_open else None

    def answer(self, form: Form[W]) -> Steps:
        """Pay for a reaction, or pass. Return the reaction's effects, and then this step to go on."""
        opening = self._next_opening(form.world)
        done, change, steps = opening.answer(form)
        # An onlooker who has passed is not asked again after each of the victim's reactions.
        onlookers = [id for id in self.onlookers if change or id != opening.character.id]
        change = change if change and opening.could_matter(change) else None
        return [*steps, structs.replace(self, done=[*self.done, done], change=change, onlookers=onlookers)]

    def run(self, play: Play[W]) -> Steps:
        """Take the harm one stage further, and return the steps that follow, which include this one until it is dealt.

        The stages are finding the onlookers, making each change that has been paid for, triggering the traits that
        watch for harm, and calling `deal`. Harm that has fallen to 0 is not dealt.
        """
        victim = play.world.character(self.victim)
        if not self.has_begun:
            onlookers = onlookers_of(play, "harm", victim)
            return [structs.replace(self, done=fired_so_far(play), has_begun=True, onlookers=onlookers)]
        if self.change:
            return [self._changed(play, self.change)]
        if self.harm and not self.is_final and (watching := self._opening(play.world).watching_steps(play)):
            return [*watching, structs.replace(self, is_final=True)]
        return self.deal(play, victim) if self.harm else []

    def _changed(self, play: Play[Any], change: Change) -> Self:
        """Roll any dice in a change, log what is left of the harm and for whom, and return the step that holds it."""
        step, victim, add = self, play.world.character(self.victim), change.add
        if isinstance(add, str):
            add = play.roll(Roll(label=change.reason, dice=add, by=change.by or victim.id, hides=change.hides)).total
        harm = clamp_amount(play.world, "harm", self.harm + add)
        if change.instead and (protector := play.world.find(change.by)):
            play.say(f"{protector.name} takes the harm in {victim.name}’s place.")
            step, victim = self.taken_by(protector.id), protector
        news = f"The harm to {victim.name} is now {harm}, not {self.harm}." if harm else f"{victim.name} is unharmed."
        if change.add or change.hides:
            play.say(news, gm_only=bool(harm and (change.hides or victim.visibility != "shown")))
        return structs.replace(step, harm=harm, change=None)


@dataclass
class BeforeHarm(Opening):
    """The moment before a character takes harm."""

    step: HarmComing[Any]

    declining: ClassVar[str] = "Take the harm"

    def title(self) -> str:
        """Return the question's title. It gives the amount of harm unless the victim's numbers are hidden."""
        amount = f" {self.step.harm}" if self.subject.visibility == "shown" else ""
        coming = f"{self.subject.name} is about to take{amount} harm"
        return f"{self.character.name} can step in: {coming}" if self.is_onlooker else coming

    def values(self) -> Values:
        """Return the harm that is left, as `@result`."""
        return {RESULT: self.step.harm}

    def fits(self, held: HeldReaction) -> bool:
        """Whether a reaction is offered or changes the harm. Those that only watch are left for `watching_steps`."""
        return not held.reaction.comes_last

    def watching_steps(self, play: Play[Any]) -> Steps:
        """Pay for the traits that only watch for harm, and return their steps.

        Every condition is checked before any of them takes effect, so that one cannot set off another.
        """
        triggers: dict[str, Callable[[], Step[Any]]] = {}
        promised = Promised(int)
        for held in () if self.character.is_hidden else reactions_to(self.character, "harm"):
            if held.reaction.comes_last and not (terms := self._terms(held)).why_not(
                self.world, self._look_up, promised
            ):
                terms.promise(self.world, promised)
                rule = self._filled_in(held).reaction
                triggers[self._mark(held)] = partial(use_trait, play, terms, rule, id_of(self.other))
        return trigger_once(play, triggers)

    def could_matter(self, change: Change) -> bool:
        """Whether a change alters the amount or who takes it. A secret amount always could."""
        return bool(change.add or change.hides or change.instead)

    def effect_steps(self, play: Play[Any], mark: str, step: ApplyResult) -> Steps:
        """Return the step for a reaction's effects. If it has any, also mark it as fired in this chain of events.

        That keeps any harm that the effects lead to from setting the reaction off again.
        """
        has_effects = any(any(one.effects()) for one in step.result.consequences())
        return (has_effects and trigger_once(play, {mark: lambda: step})) or [step]

    def is_deadly(self) -> bool:
        """Whether the harm could put the victim out of play. It is always False for a foe who looks on."""
        return self.whose != "foes" and could_put_out(
            self.world, Participants(self.subject.id), [Consequence(text="", you=Effects(harm=self.step.harm))]
        )

    def show(self, form: Form[Any], change: Change | None) -> None:
        """Say how much harm will be left, and warn if that could put the character out of play."""
        victim = self.character if change and change.instead else self.subject
        name, harm = victim.name, self.step.harm
        if change and change.hides and not form.seat.gm:
            form.will(f"The harm to {name} changes by a hidden amount")
            return
        least, most = (clamp_amount(self.world, "harm", harm + by) for by in value_range(change.add if change else 0))
        left = f"{least} to {most}" if least < most else most or "no"
        place = "" if victim is self.subject else f" in {self.subject.name}’s place"
        form.will(f"{name} takes {left} harm{place or (f' instead of {harm}' if change and change.add else '')}")
        warn_of_dangers(form, Participants(victim.id), [Consequence(text="", you=Effects(harm=most))])
