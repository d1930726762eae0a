"""The pack entry for a trait, and the base class of every entry that gives a character rules."""

from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, Struct, structs

from tableside.engine.content import Content
from tableside.engine.faces import Emblem, Face, colour_for
from tableside.engine.keys import HOLDERS_MENU, key
from tableside.engine.library import Library
from tableside.engine.text import fold
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import Description, Names
from tableside.kit.homebrew.learning_types import ANY_TIME, Learning, Tags, learning_faults
from tableside.kit.homebrew.move_types import OwnMove, Requires, Secret
from tableside.kit.homebrew.named_types import RANK, Many, Ranks, many_faults, many_in_words
from tableside.kit.homebrew.pack_terms import Number, too_many_common_faults, usual_roll
from tableside.kit.homebrew.rule_types import AddedResult, Bonus, Reaction, moves_named
from tableside.kit.homebrew.wording import UNTIL, rules_of_source_in_words, terms_of_trait

Until = Literal["roll", "turn", "scene", "session", "rest"]
OUT = "traits that take a character out of action"
"""The `Feature` of a game in which a pack's traits decide when a character is out of action."""


class Carried(Struct, kw_only=True, omit_defaults=True, frozen=True):
    """Copies of the traits, moves and counters that an entry grants. They keep working after their pack is removed."""

    traits: list["Trait"] = []
    moves: list[OwnMove] = []
    counters: list[OwnCounter] = []


NOTHING_CARRIED = Carried()


class RuleSource(Content, kw_only=True, omit_defaults=True):
    """Anything that can give a character rules, such as a trait, a playbook, an Ability or a piece of gear."""

    # Whether its bonuses count toward the character's `cap`.
    is_capped: ClassVar[bool] = False

    traits: Annotated[Names, key("Traits it gives", of="traits", last=True, new=True)] = []
    moves: Annotated[Names, key("Moves it gives", of="moves", last=True, new=True)] = []
    counters: Annotated[Names, key("Counters it gives", of="counters", last=True, new=True)] = []
    bonuses: Annotated[list[Bonus], Meta(max_length=30), key(one="a bonus", last=True)] = []
    results: Annotated[
        list[AddedResult], Meta(max_length=30), key("Extra results on rolls", one="an extra result", last=True)
    ] = []
    events: Annotated[
        list[Reaction], Meta(max_length=30), key("Triggered effects", one="a triggered effect", last=True)
    ] = []
    carried: Annotated[Carried, key(use="derived")] = NOTHING_CARRIED

    @property
    def has_rules(self) -> bool:
        """Whether it has any bonuses, traits, moves, counters, added results or events."""
        return bool(self.bonuses or self.traits or self.moves or self.counters or self.results or self.events)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each clock or temporary trait that this entry grants, since neither can be granted."""
        for counter in library.named(OwnCounter, self.counters):
            if counter.of != "character":
                yield f"counters: {counter.name} is a clock, so it cannot go on a sheet."
        for trait in library.named(Trait, self.traits):
            if trait.until and not trait.many:
                yield f"traits: {trait.name} is temporary, but traits listed here are permanent. Use an effect."

    def warnings(self, library: Library) -> Iterable[str]:
        """Return the game's caution for each number to which this entry gives a permanent, unconditional bonus."""
        always_on = (name for one in self.bonuses if one.is_passive and not one.needs for name in one.on)
        return [
            one.caution for one in library.named(Number, always_on) if one.caution and not getattr(self, "until", None)
        ]

    def local_names(self, library: Library) -> Sequence[str]:
        """Return the named dice that its "rolled" reactions can use: those of the game's roll and of the moves in `to`.

        There are none if it has no such reaction.
        """
        if not (reactions := [one for one in self.events if one.on == "rolled"]):
            return ()
        moves = moves_named(library, (name for one in reactions for name in one.to))
        return list(dict.fromkeys(name for keys in [usual_roll(library), *moves] for name in keys.rolls))

    def follow_entry(self, old: Content, new: Content) -> None:
        """Do nothing. This is called on a sheet's copy when its entry changes from `old` to `new`.

        A subclass overrides it to update any field that was copied under another name.
        """

    def linked(self, library: Library) -> Self:
        """Return the entry with `carried` set to the library's traits, moves and counters that it names."""
        if not (self.traits or self.moves or self.counters):
            return self
        carried = Carried(
            traits=library.named(Trait, self.traits),
            moves=library.named(OwnMove, self.moves),
            counters=library.named(OwnCounter, self.counters),
        )
        return structs.replace(self, carried=carried)

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Yield sentences for its own bonuses, results and events, and one that names what it grants."""
        return rules_of_source_in_words(self, library)


RULE_KEYS = RuleSource.__struct_fields__[1:]


class Trait(RuleSource, kw_only=True):
    """An ability or a condition that works by itself, such as Night Eyes or Poisoned."""

    topic: ClassVar[str] = "traits"
    keeps_secrets: ClassVar[bool] = True

    traits: Annotated[Names, key(use="derived")] = []
    text: Annotated[Description, key("Description")] = ""
    until: Annotated[Until | None, key("How long it lasts", options=UNTIL, none="Permanently")] = None
    out: Annotated[bool, key("The character cannot take turns or make moves", feature=OUT)] = False
    turns: Annotated[int, Meta(ge=1, le=20), key("How many turns", use="rare")] = 1
    requires: Requires = []
    replaces: Annotated[
        Names, key("Replaces these traits", of=("traits", "abilities"), use="rare", menu=HOLDERS_MENU)
    ] = []
    heroes: Annotated[bool, key("Every hero has it", use="rare", menu=HOLDERS_MENU)] = False
    everyone: Annotated[bool, key("Every hero and NPC has it", use="rare", menu=HOLDERS_MENU)] = False
    secret: Secret = False
    tags: Tags = []
    to_learn: Learning = ANY_TIME
    many: Many = False
    ranks: Ranks = {}

    def local_names(self, library: Library) -> Sequence[str]:
        """Return the named dice that its "rolled" reactions can use, and "rank" if it has ranks."""
        return [*super().local_names(library), *([RANK] if self.ranks else [])]

    @property
    def is_offered(self) -> bool:
        """Whether it has tags, so that players can pick it during play."""
        return bool(self.tags)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each problem with the trait's rules, and for keys that contradict each other."""
        yield from super().faults(library)
        yield from learning_faults(self, library)
        yield from many_faults(self, library, {"out": self.out, "replaces": self.replaces, "tags": self.tags})
        if self.many and self.until in ("roll", "turn"):
            yield "until: a named copy can last for a scene, for a session or until a rest, but not for less."
        for counter in library.named(OwnCounter, self.counters) if self.many else ():
            if counter.many or counter.secret or counter.heroes or counter.everyone:
                yield f"counters: each copy has its own {counter.name}, so that cannot be secret, everyone’s or `many`."
        yield from too_many_common_faults(self, library)
        if self.turns > 1 and self.until != "turn":
            yield "turns: this works only if `until` is set to a turn."
        if self.out and (self.heroes or self.everyone or self.until in ("roll", "turn")):
            yield "out: the character could not roll or take a turn, so this trait would never end."
        if self.until and (self.heroes or self.everyone) and not self.many:
            yield "until: a trait that every hero has cannot be temporary."
        if self.requires and (self.heroes or self.everyone):
            yield "requires: every hero has this trait, so it cannot require another. Use `needs` on its bonuses."
        for name, others in (("requires", self.requires), ("replaces", self.replaces)):
            if fold(self.name) in map(fold, others):
                yield f"{name}: a trait cannot name itself here."

    def summary(self) -> str:
        """Return its description as the pack wrote it, without its rules."""
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Return sentences for the trait's rules, and for what it requires, what it replaces and how long it lasts."""
        return [*many_in_words(self), *super().rules_in_words(library), *terms_of_trait(self)]


class CharacterTemplate(RuleSource, kw_only=True):
    """An entry that a character is made from, such as a playbook or an enemy. It can give them an emblem."""

    # Whether its emblem is drawn in a foe's frame in a list of choices.
    is_foe: ClassVar[bool] = False

    emblem: Annotated[Emblem | None, key(use="rare")] = None

    def face(self) -> Face | None:
        """Return the face to show for this entry in a list of choices, or None if it has no emblem."""
        return self.emblem and Face(self.emblem, colour_for(self.emblem), self.is_foe)
