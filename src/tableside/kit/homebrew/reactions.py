"""The moments at which a character can react: which reactions are open, who is asked, and the form that asks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from tableside.engine import limits
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.rolls import Hiding
from tableside.engine.steps import Ask, Steps
from tableside.engine.text import capital, fold, sentence
from tableside.engine.world import id_of
from tableside.kit.homebrew.amounts import LookUp, evaluate, value_range
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.dangers import warn_of_dangers
from tableside.kit.homebrew.effect_types import Result, cost_now
from tableside.kit.homebrew.effect_wording import consequence_in_words
from tableside.kit.homebrew.effects import ApplyResult
from tableside.kit.homebrew.local_values import Values, filled_in, with_values
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.reaction_marks import pass_mark, use_mark
from tableside.kit.homebrew.rule_types import AddedResult, Event, Reaction, Whose
from tableside.kit.homebrew.secrecy import Secrets, library_for_wording
from tableside.kit.homebrew.trait_types import RuleSource
from tableside.kit.homebrew.usage_terms import Promised, UsageTerms
from tableside.kit.homebrew.wording import change_by_reaction_in_words, terms_in_words, with_terms
from tableside.kit.world import AnyKitWorld

RULE = "Traits and counters"


class HeldReaction(Struct):
    """One reaction on a sheet. `id` is the key under which its uses are counted."""

    id: str
    source: RuleSource
    reaction: Reaction
    # The character whose sheet it is on, if that is not the one who would use it.
    lender: KitCharacter | None = None

    @property
    def family(self) -> tuple[str | None, str]:
        """A key that it shares with its alternatives, of which only one can be used at a time."""
        return (id_of(self.lender) or "", fold(self.reaction.one_of)) if self.reaction.one_of else (None, self.id)

    @property
    def origin(self) -> str:
        """The name of the trait that gives it, with its holder's if it is someone else's."""
        return f"{self.lender.name}’s {self.source.name}" if self.lender else self.source.name

    @property
    def name(self) -> str:
        """The text that offers it, or else the name of the trait that gives it."""
        return self.reaction.offer or self.source.name

    def terms(self, character: KitCharacter, look_up: LookUp) -> UsageTerms:
        """Return the condition, cost and limit on uses that the character must meet to use it."""
        one = self.reaction
        return UsageTerms(character, self.source.name, self.id, one.needs, cost_now(one.cost, look_up), one.uses)


def _labels(some: Sequence[HeldReaction]) -> dict[str, str]:
    """Return the shortest label that tells each reaction from the others, by its id."""
    options = {
        one.id: [one.name, *([f"{one.name}: {one.lender.name}"] if one.lender else []), f"{one.name}: {one.origin}"]
        for one in some
    }
    uses = Counter(label for labels in options.values() for label in labels)
    return {id: next((one for one in labels if uses[one] == 1), labels[-1]) for id, labels in options.items()}


def _on_sheet(character: KitCharacter, event: Event | None) -> list[HeldReaction]:
    """Return the reactions to an event on a sheet, or with None to every event, whoever may use them."""
    return [
        HeldReaction(f"{source.name} event {at}", source, one)
        for source in character.rule_sources()
        for at, one in enumerate(source.events)
        if event is None or one.on == event
    ]


def reactions_to(character: KitCharacter, event: Event | None = None) -> list[HeldReaction]:
    """Return the reactions on a character's sheet to an event, or with None, to every event.

    Those that only foes can use are left out. Their terms and their `whose` are not checked.
    """
    return [one for one in _on_sheet(character, event) if one.reaction.used_by != "foes"]


def _has_lent_reactions(library: Library) -> bool:
    """Whether any entry in the library has a reaction that someone other than its holder can use."""
    return any(one.used_by != "holder" for entry in library.written for one in getattr(entry, "events", ()))


def borrowed_reactions(world: AnyKitWorld, character: KitCharacter) -> Iterator[HeldReaction]:
    """Yield the reactions to a roll that a character can use from the sheets that everyone in the scene can read."""
    for lender in world.in_play() if world.library.once(_has_lent_reactions) else ():
        if lender is not character and lender.visibility == "shown":
            users = ("anyone", "allies" if world.is_party(lender) == world.is_party(character) else "foes")
            lent = (one for one in _on_sheet(lender, "rolled") if one.reaction.used_by in users)
            yield from (replace(one, id=f"{lender.id} {one.id}", lender=lender) for one in lent)


def reacts_to(character: KitCharacter, event: Event) -> bool:
    """Whether the character's sheet has any reaction to an event, whatever its terms and whoever may use it."""
    return any(one.on == event for source in character.rule_sources() for one in source.events)


def relation_of(world: AnyKitWorld, character: KitCharacter, other: KitCharacter) -> Whose:
    """Return the `whose` that a character's reaction needs to apply to another's roll or harm."""
    return "allies" if world.is_party(character) == world.is_party(other) else "foes"


def use_trait(play: Play[Any], terms: UsageTerms, rule: Reaction | AddedResult, target: str | None) -> ApplyResult:
    """Pay for a trait's reaction or added result, and return the step that applies its effects. Nothing is checked.

    The text of an offered reaction is logged at once, and any other is logged by the step.
    """
    name, offer = terms.character.name, rule.offer if isinstance(rule, Reaction) else ""
    if offer:
        text = f"{name} chooses “{offer}”. {rule.text}".strip()
        play.say(sentence(text))
    else:
        text = f"{name}’s {terms.name}: {rule.text}" if rule.text else f"{name}’s {terms.name} takes effect."
    terms.pay(play)
    result = Result(
        text=text[: limits.NOTES],
        you=rule.you,
        target=rule.target,
        party=rule.party,
        choices=rule.choices,
        pick=rule.pick,
    )
    return ApplyResult(Participants(terms.character.id, target, source=terms.name), result, is_told=bool(offer))


class Change(NamedTuple):
    """What a reaction does to a roll or to harm. `add` is a number or plain dice, and `reason` is its label."""

    reason: str
    add: int | str
    reroll: bool
    hides: Hiding
    # The id of the character who reacts, and whether they take the harm in another's place.
    by: str | None = None
    instead: bool = False


class Reacted(NamedTuple):
    """The answer to an `Opening`: what to add to its `done`, any change to make, and the steps of any effects."""

    done: str
    change: Change | None = None
    steps: Steps = ()


@dataclass
class Opening:
    """A moment at which one character may react. A subclass says what is at stake, and what a reaction would change.

    `other` is the other character involved. `done` holds a mark for each reaction that has been used, and for each
    pass. Each reaction can be used once, so that an exchange always ends. If `is_onlooker`, the roll or the harm is
    the other character's.
    """

    world: AnyKitWorld
    character: KitCharacter
    other: KitCharacter | None
    event: Event
    done: Sequence[str]
    # The id of an offered reaction that is known to make a difference. `ask` sets it, and is quicker when given it.
    helpful: str = field(default="", kw_only=True)

    is_onlooker: bool = field(default=False, kw_only=True)

    declining: ClassVar[str] = "Do nothing"

    @property
    def subject(self) -> KitCharacter:
        """The character whose roll or harm it is."""
        return self.other if self.is_onlooker and self.other else self.character

    @cached_property
    def whose(self) -> Whose:
        """The `whose` of the reactions that are meant for this moment."""
        return relation_of(self.world, self.character, self.subject) if self.is_onlooker else "yours"

    def title(self) -> str:
        """Return the question's title, which everyone in the scene can read. By default it is like "Ada can react"."""
        return f"{self.character.name} can react"

    def values(self) -> Values:
        """Return the values of `@result` and of any named dice. By default there are none."""
        return {}

    def fits(self, held: HeldReaction) -> bool:
        """Whether a reaction to this event is meant for this moment. By default, only those with an `offer` are."""
        return bool(held.reaction.offer)

    def could_matter(self, change: Change) -> bool:
        """Whether a change could make any difference. By default, every change could."""
        return True

    def is_deadly(self) -> bool:
        """Whether doing nothing could put someone out of play, so that a deadline must not choose it.

        By default it is False.
        """
        return False

    def show(self, form: Form[Any], change: Change | None) -> None:
        """Say on the form what will happen. By default, it says only which reaction is used, or that none is."""
        form.will(f"{self.character.name} uses {change.reason}" if change else f"{self.character.name} does nothing")

    def effect_steps(self, play: Play[Any], mark: str, step: ApplyResult) -> Steps:
        """Return the steps for the effects of a reaction that has been paid for. By default that is only `step`.

        `mark` is the reaction's mark in `done`.
        """
        return [step]

    @property
    def _pass_mark(self) -> str:
        """What goes into `done` if the character passes now."""
        return pass_mark(self.character.id, self.done, self.subject.id if self.is_onlooker else None)

    @cached_property
    def _look_up(self) -> LookUp:
        """The `LookUp` for the reacting character's numbers, with `other` as the target."""
        return self.world.look_up(self.character, self.other)

    @cached_property
    def _held(self) -> list[HeldReaction]:
        """The reactions that fit, and are not ruled out by their use, by an alternative or by a standing order."""
        character = self.character
        if character.is_hidden or self._pass_mark in self.done:
            return []
        borrowed = borrowed_reactions(self.world, character) if self.event == "rolled" else ()
        every = [one for one in (*reactions_to(character, self.event), *borrowed) if one.reaction.whose == self.whose]
        if self.done:
            closed = {one.family for one in every if self._mark(one) in self.done}
            every = [one for one in every if one.family not in closed]
        if character.reaction_orders:
            every = [one for one in every if self._order_for(one) != "never"]
        return list(filter(self.fits, every))

    def _mark(self, held: HeldReaction) -> str:
        """Return what goes into `done` once the character has used a reaction."""
        return use_mark(self.character.id, held.id)

    def _order_for(self, held: HeldReaction) -> str | None:
        """Return the character's standing order for a reaction. They have none for those on other sheets."""
        return None if held.lender else self.character.reaction_orders.get(held.reaction.offer)

    @cached_property
    def _values(self) -> Values:
        """The result of `values`, which is calculated only once."""
        return self.values()

    def _filled_in(self, held: HeldReaction) -> HeldReaction:
        """Return a reaction with this moment's `@result` and named dice filled in."""
        return replace(held, reaction=with_values(held.reaction, self._values))

    def _change(self, held: HeldReaction) -> Change:
        """Work out what a reaction would change."""
        add, by, instead = held.reaction.add, self.character.id, held.reaction.instead
        if isinstance(add, int):
            return Change(held.name, add, held.reaction.reroll, "", by, instead)
        add = filled_in(add, self._values)
        number, dice = evaluate(add, self._look_up)
        hides = Secrets(self.world, self.character, self.other).hiding(add)
        return Change(held.name, dice or number, held.reaction.reroll, hides, by, instead)

    def _terms(self, held: HeldReaction) -> UsageTerms:
        """Return a reaction's condition, cost and limit, with this moment's values filled in."""
        has_formulas = held.reaction.needs or any(isinstance(one, str) for one in held.reaction.cost.values())
        return (self._filled_in(held) if has_formulas else held).terms(self.character, self._look_up)

    def _why_unpaid(self, held: HeldReaction) -> str | None:
        """Return why the character cannot meet a reaction's terms, or None. The reason may reveal a secret."""
        return self._terms(held).why_not(self.world, self._look_up, Promised(int))

    @cached_property
    def _bonuses(self) -> list[tuple[int, HeldReaction]]:
        """Each offered reaction that can raise a roll, with the most that it adds, the largest first."""
        changes = ((self._change(one), one) for one in self._held if one.reaction.offer and self.event == "rolled")
        most = ((value_range(change.add)[1], one) for change, one in changes if not (change.reroll or change.hides))
        return sorted((pair for pair in most if pair[0] > 0), key=lambda pair: -pair[0])

    def _helps_alone(self, held: HeldReaction) -> bool:
        """Whether a reaction could make a difference by itself. One that only has effects always could."""
        return not held.reaction.changes_something or self.could_matter(self._change(held))

    def _helps_with_others(self, held: HeldReaction) -> bool:
        """Whether an offered reaction could matter with the other bonuses that the character can afford after it."""
        others = [pair for pair in self._bonuses if pair[1].family != held.family]
        if not (others and held.reaction.offer):
            return False
        change = self._change(held)
        add = value_range(change.add)[1]
        if not self.could_matter(change._replace(add=add + sum(most for most, _ in others))):
            return False
        promised, used = Promised(int), set()
        self._terms(held).promise(self.world, promised)
        for most, other in others:
            terms = self._terms(other)
            if other.family not in used and not terms.why_not(self.world, self._look_up, promised):
                used.add(other.family)
                terms.promise(self.world, promised)
                add += most
        return self.could_matter(change._replace(add=add))

    def _why_not(self, held: HeldReaction) -> str | None:
        """Return the reason why a reaction is not open, or None."""
        could_help = self._helps_alone(held) or self._helps_with_others(held)
        return self._why_unpaid(held) if could_help else "It could not change the result."

    def _is_any_open(self, some: list[HeldReaction]) -> bool:
        """Whether any of some reactions could help and can be paid for. Its id, or "", is stored in `helpful`."""
        if not any(one.id == self.helpful and not self._why_unpaid(one) for one in some if self.helpful):
            tests = self._helps_alone, self._helps_with_others
            found = (one.id for helps in tests for one in some if helps(one) and not self._why_unpaid(one))
            self.helpful = next(found, "")
        return bool(self.helpful)

    def ask(self) -> Ask | None:
        """Return the question, or None if the character has no reaction that they can pay for and that could matter.

        An automatic reaction or a standing order answers it. The GM is asked about a character whose numbers are hidden
        either way, because the pause would give those numbers away.
        """
        character = self.character
        with self.world.read_only():
            automatic, offered = None, []
            for one in self._held:
                if one.reaction.offer and not (character.reaction_orders and self._order_for(one) == "always"):
                    offered.append(one)
                elif automatic is None and not self._why_not(one):
                    automatic = one
            if not (automatic or (offered and character.visibility != "shown") or self._is_any_open(offered)):
                return None
        return Ask(
            title=self.title(),
            who=[character.id],
            find_default=lambda: None if automatic or self.is_deadly() else {"reaction": ""},
            auto_answer={"reaction": automatic.id} if automatic else None,
            holds=[character.id],
            rule=RULE,
            is_self_contained=True,
        )

    def _in_words(self, form: Form[Any], held: HeldReaction) -> str:
        """Describe a reaction for its place in the form's list."""
        one, words = (
            self._filled_in(held).reaction,
            library_for_wording(form.library, self.character, is_gm=form.seat.gm),
        )
        change = change_by_reaction_in_words(one, words) if one.changes_something else held.source.name
        lead = with_terms(capital(change), terms_in_words("", one.cost, one.uses, words))
        whose = f"It is on {held.lender.name}’s sheet." if held.lender else ""
        return " ".join(filter(None, [sentence(lead), consequence_in_words(one, words), whose]))

    def answer(self, form: Form[Any]) -> Reacted:
        """Ask which reaction is used, if any, finish the form, and pay for it. A pass is logged.

        The caller must make the change that is returned, run its steps, and add its mark to `done`.
        """
        character, is_shown = self.character, self.character.visibility == "shown"
        listed = [one for one in self._held if not (is_shown and self._why_not(one))]
        labels = _labels(listed)
        declining = Opening.declining if self.is_onlooker else self.declining
        held = form.maybe(
            "reaction",
            "What do you do?",
            listed,
            nothing=declining,
            called=lambda one: labels[one.id],
            note=lambda one: self._in_words(form, one),
            why_not=None if is_shown else self._why_not,
        )
        form.layout.look("list")
        form.button = held.name if held else declining
        if held is None:
            self.show(form, None)
            form.done().say(f"{character.name} does not react.")
            return Reacted(self._pass_mark)
        change, held = self._change(held), self._filled_in(held)
        terms = held.terms(character, self._look_up)
        terms.promise(self.world, form.promised)
        terms.show(form)
        self.show(form, change)
        warn_of_dangers(form, Participants(character.id, id_of(self.other)), held.reaction.consequences())
        play = form.done()
        mark = self._mark(held)
        return Reacted(
            mark, change, self.effect_steps(play, mark, use_trait(play, terms, held.reaction, id_of(self.other)))
        )
