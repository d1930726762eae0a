"""The types of entry that a Fellowship pack can hold, and the terms that its entries can refer to."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, structs

from tableside.engine import limits
from tableside.engine.content import Feature, Name, Prop
from tableside.engine.keys import key
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT, Band
from tableside.engine.text import bare, counted, fold, signed
from tableside.kit.homebrew import pack_terms as terms
from tableside.kit.homebrew.effect_types import FATE, Description
from tableside.kit.homebrew.move_types import Unfound
from tableside.kit.homebrew.pack_terms import ANY, Number, RollKind, UsualRoll, Value, Wording
from tableside.kit.homebrew.rule_types import Bonus
from tableside.kit.homebrew.trait_types import CharacterTemplate, RuleSource

Stat = Literal["forceful", "agile", "insightful", "charming"]
STATS: dict[Stat, str] = {"forceful": "Forceful", "agile": "Agile", "insightful": "Insightful", "charming": "Charming"}
Move = Literal["finish_them", "overcome", "keep_them_busy", "get_away", "look_closely", "speak_softly", "talk_sense"]
MOVES: dict[Move, str] = {
    "finish_them": "Finish Them",
    "overcome": "Overcome",
    "keep_them_busy": "Keep Them Busy",
    "get_away": "Get Away",
    "look_closely": "Look Closely",
    "speak_softly": "Speak Softly",
    "talk_sense": "Talk Sense",
}
STAT_NAMED = {name: stat for stat, name in STATS.items()}
Role = Literal["enemy", "general", "overlord", "other"]
ROLES: dict[Role, str] = {
    "enemy": "Enemy",
    "general": "General",
    "overlord": "The Overlord",
    "other": "Friendly or neutral",
}
MAX_STAT = 3
SPENDING_TAGS = ("Ammo", "Food", "Precious", "Armor", "Healing", "Useful")

StatNames = Annotated[list[Name], Meta(min_length=1, max_length=4)]


class Gear(RuleSource, kw_only=True):
    """An item, with its tags and its Uses."""

    topic: ClassVar[str] = "gear"
    can_be_loot: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "loot"

    tags: Annotated[list[Name], Meta(title="Tags", max_length=10)] = []
    uses: Annotated[int, Meta(title="Uses", ge=0, le=99)] = 0
    text: Annotated[str, Meta(title="Description", max_length=limits.NOTES, extra={"long": True})] = ""
    secret: Unfound = False

    @property
    def quantity(self) -> int:
        """How much of it an effect gives: its Uses, or one piece if it has none."""
        return self.uses or 1

    def has(self, tag: str) -> bool:
        """Whether the Gear has the tag, ignoring case."""
        return fold(tag) in map(fold, self.tags)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the usual faults of a rule source, and one for each tag that spends Uses if the Gear has no Uses."""
        yield from super().faults(library)
        for tag in SPENDING_TAGS:
            if self.has(tag) and not self.uses:
                yield f"Gear with the tag {tag} needs Uses to spend."

    def summary(self) -> str:
        """Return the Gear's tags, its Uses and then its description, as one line."""
        return ". ".join(
            filter(None, [", ".join([*self.tags, *([counted(self.uses, "Use")] if self.uses else [])]), self.text])
        )


class Companion(CharacterTemplate, kw_only=True):
    """Someone who can become a Companion, with the names of their stats."""

    topic: ClassVar[str] = "companions"
    can_be_loot: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "foe"

    text: Description = ""
    stats: StatNames

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the usual faults of a character template, and one if two stats have the same name."""
        yield from super().faults(library)
        if len(set(map(fold, self.stats))) < len(self.stats):
            yield "stats: two have the same name."

    def summary(self) -> str:
        """Return the description, followed by the names of the stats, as one line."""
        return f"{self.text} {', '.join(self.stats)}".strip()


class Enemy(Companion, kw_only=True):
    """An enemy, a General or an Overlord."""

    topic: ClassVar[str] = "enemies"
    is_secret: ClassVar[bool] = True
    is_foe: ClassVar[bool] = True

    role: Annotated[Role, key(options=ROLES)] = "enemy"
    outclasses: Annotated[bool | None, key("Outclasses the heroes", none="Only if a General or the Overlord")] = None

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the faults that a Companion can have, and one if an Overlord does not have exactly three stats."""
        yield from super().faults(library)
        if self.role == "overlord" and len(self.stats) != 3:
            yield "The Overlord has three stats."


HOPE = "Hope (roll 3 dice, keep the best 2)"
DESPAIR = "Despair (roll 3 dice, keep the worst 2)"


def hope_on(move: Move) -> Bonus:
    """Return a bonus that gives Hope (roll 3d6 and keep the best two) on one of the basic Moves."""
    return Bonus(on=[MOVES[move]], advantage=True)


_BringsGear = Annotated[Name | None, key("Gear gained", of="gear")]
_HOPE = {"any": "A Move of their choice"}


class Advancement(RuleSource, kw_only=True):
    """Something that a hero can take on reaching a level."""

    text: Description = ""
    stat: Annotated[
        Literal[Stat, "any"] | None, key("Stat that gains +1", options={**STATS, "any": "A stat of their choice"})
    ] = None
    # `expanded` turns a named Move into an ordinary bonus, so during play this is only "any" or None.
    hope: Annotated[Literal[Move, "any"] | None, key("Move that gains Hope", options=MOVES | _HOPE)] = None
    gear: _BringsGear = None
    companion: Annotated[Name | None, key("Companion gained", of="companions")] = None

    def expanded(self) -> Self:
        """Return a copy in which Hope on a named Move is an ordinary bonus, or this entry if it names no Move."""
        if self.hope is None or self.hope == "any":
            return self
        return structs.replace(self, bonuses=[hope_on(self.hope), *self.bonuses], hope=None)

    def summary(self) -> str:
        """Return the description, and a sentence for each of the stat, Hope, Gear and Companion that it gives."""
        effects = [
            self.stat and f"+1 {'to a stat of your choice' if self.stat == 'any' else STATS[self.stat]}.",
            self.hope and f"{HOPE} on {'a Move of your choice' if self.hope == 'any' else MOVES[self.hope]}.",
            self.gear and f"Comes with this Gear: {self.gear}.",
            self.companion and f"Comes with a Companion: {self.companion}.",
        ]
        return " ".join(filter(None, [self.text, *effects]))


class Playbook(CharacterTemplate, kw_only=True):
    """A kind of hero: their own moves, their starting Gear and their Advancements."""

    topic: ClassVar[str] = "playbooks"

    text: Description = ""
    people: Annotated[str, Meta(max_length=100), key("Their people")] = ""
    gear: Annotated[list[Name], key("Starting Gear", of="gear", repeats=True)] = []
    advancements: Annotated[list[Advancement], Meta(max_length=30), key(one="an Advancement", last=True)] = []
    blank: Annotated[bool, key("Blank: any number of players can name it and pick their own Gear", use="rare")] = False

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the usual faults of a character template, and one if two Advancements have the same name."""
        yield from super().faults(library)
        if len({fold(one.name) for one in self.advancements}) < len(self.advancements):
            yield "advancements: two have the same name."

    def linked(self, library: Library) -> Self:
        """Return a copy that is linked to the library's entries, as is each of its Advancements."""
        return structs.replace(super().linked(library), advancements=list(map(library.as_played, self.advancements)))

    def summary(self) -> str:
        """Return the description and the starting Gear. `rules_in_words` describes the moves and Advancements."""
        return " ".join(filter(None, [self.text, f"Gear: {', '.join(self.gear)}." if self.gear else ""]))

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Describe the playbook's own rules, and then each of its Advancements."""
        options = (f"{one.name}: {library.describe(one)}" for one in self.advancements)
        return [*super().rules_in_words(library), *(["Advancements.", *options] if self.advancements else [])]


class FellowshipMove(RuleSource, kw_only=True):
    """A Move that a community's Fellowship can grant."""

    topic: ClassVar[str] = "fellowship_moves"

    text: Description = ""
    gear: _BringsGear = None

    def summary(self) -> str:
        """Return the description, and a sentence about any Gear that comes with the Move."""
        return Advancement(name=self.name, text=self.text, gear=self.gear).summary()


class ReadyHero(CharacterTemplate, kw_only=True):
    """A hero that a player can take as they are."""

    topic: ClassVar[str] = "heroes"

    text: Description = ""
    playbook: Annotated[Name, key(of="playbooks")]
    people: Annotated[str, Meta(max_length=100), key("Their people")] = ""
    forceful: Annotated[int, Meta(ge=-3, le=MAX_STAT)] = 0
    agile: Annotated[int, Meta(ge=-3, le=MAX_STAT)] = 0
    insightful: Annotated[int, Meta(ge=-3, le=MAX_STAT)] = 0
    charming: Annotated[int, Meta(ge=-3, le=MAX_STAT)] = 0

    def summary(self) -> str:
        """Return one line with the hero's playbook, their description and their four stats."""
        return f"The {bare(self.playbook)}. {self.text} " + ", ".join(
            f"{name} {signed(getattr(self, key))}" for key, name in STATS.items()
        )


REFUSING = "Refuse the Offer"
TERMS = (
    Feature(name=FATE),
    UsualRoll(
        name="a Move",
        dice="2d6",
        scores=(-1, 0, 1, 2, 3),
        bands=[Band("10 or more", 10, "good"), Band("7 to 9", 7), Band("6 or less", None, "bad")],
    ),
    Wording(
        harm="take {} damage",
        heal="heal {} damage",
        spend="pay {} price{s}",
        gain="gain {} Advantage{s}",
        labels=("Damage", "Marks healed", "Prices to pay", "Advantages gained"),
        advantage=HOPE,
        disadvantage=DESPAIR,
        gain_needs_target=True,
    ),
    *(terms.Stat(name=name) for name in STATS.values()),
    *(RollKind(name=name) for name in (ANY, *MOVES.values(), REFUSING)),
    Number(name="damage", is_used=True, is_rolled=True),
    Number(
        name="Armor",
        is_used=True,
        is_all_or_nothing=True,
        caution="A bonus to Armor with no condition, cost or limit cancels all damage except Piercing.",
    ),
    *(Value(name=name) for name in ("Level", "Marks", RESULT)),
)


def with_rule_text(news: str, rule: str) -> str:
    """Return `news` with a full stop added, followed by `rule` unless that is empty.

    The rule is put in quotation marks, because its "you" is not the reader.
    """
    return f"{news}. Its rule is: “{rule}”" if rule else f"{news}."
