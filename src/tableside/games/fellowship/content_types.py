"""What a Fellowship pack can hold."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from tableside.engine.library import Content, Library, Name, Portrayed, Prop
from tableside.engine.text import bare, counted, fold, signed
from tableside.kit.move_types import Description, OwnMove, Words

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
Role = Literal["enemy", "general", "overlord", "other"]
ROLES: dict[Role, str] = {"enemy": "Enemy", "general": "General", "overlord": "The Overlord", "other": "Someone else"}
MAX_STAT = 3
SPENDING_TAGS = ("Ammo", "Food", "Precious", "Armor", "Healing", "Useful")

StatNames = Annotated[list[Name], Meta(min_length=1, max_length=4)]


class Gear(Content, kw_only=True):
    """An item, with its tags and its Uses."""

    prepared_as: ClassVar[Prop | None] = "loot"

    tags: Annotated[list[Name], Meta(title="Tags", max_length=10)] = []
    uses: Annotated[int, Meta(title="Uses", ge=0, le=99)] = 0
    text: Annotated[str, Meta(title="Description", max_length=500)] = ""

    def has(self, tag: str) -> bool:
        """Whether it has a tag, however that is spelt."""
        return any(fold(own) == fold(tag) for own in self.tags)

    def faults(self, library: Library) -> Iterable[str]:
        for tag in SPENDING_TAGS:
            if self.has(tag) and not self.uses:
                yield f"Gear with the tag {tag} needs Uses to spend."

    def summary(self) -> str:
        return ". ".join(
            filter(None, [", ".join([*self.tags, *([counted(self.uses, "Use")] if self.uses else [])]), self.text])
        )


class Companion(Portrayed, kw_only=True):
    """Someone who can become a Companion, with the names of their stats."""

    prepared_as: ClassVar[Prop | None] = "foe"

    text: Description = ""
    stats: StatNames

    def faults(self, library: Library) -> Iterable[str]:
        if len(set(map(fold, self.stats))) < len(self.stats):
            yield "stats: one of them is there twice."

    def summary(self) -> str:
        return f"{self.text} {', '.join(self.stats)}".strip()


class Enemy(Companion, kw_only=True):
    """An enemy, a General or an Overlord."""

    is_secret: ClassVar[bool] = True
    is_foe: ClassVar[bool] = True

    role: Role = "enemy"
    # Left out, it holds for the Overlord and Generals.
    outclasses: bool | None = None

    def faults(self, library: Library) -> Iterable[str]:
        yield from super().faults(library)
        if self.role == "overlord" and len(self.stats) != 3:
            yield "The Overlord has three stats."


class Advancement(Struct, kw_only=True):
    """Something that a hero can take on reaching a level."""

    name: Name
    text: Words = ""
    stat: Literal[Stat, "any"] | None = None
    hope: Literal[Move, "any"] | None = None
    gear: Name | None = None
    companion: Name | None = None

    def faults(self, library: Library) -> Iterable[str]:
        """A fault for any Gear or Companion that it names and the content lacks."""
        yield from library.unknown(Gear, filter(None, [self.gear]), "gear")
        yield from library.unknown(Companion, filter(None, [self.companion]), "companion")

    def summary(self) -> str:
        """Its effects and its text, in a line."""
        effects = [
            self.stat and f"+1 {'to a stat of your choice' if self.stat == 'any' else STATS[self.stat]}.",
            self.hope and f"Hope on {'a Move of your choice' if self.hope == 'any' else MOVES[self.hope]}.",
            self.gear and f"Gear: {self.gear}.",
            self.companion and f"A Companion: {self.companion}.",
        ]
        return " ".join(filter(None, [self.text, *effects]))


class Playbook(Portrayed, kw_only=True):
    """A kind of hero: their starting Gear and their Advancements."""

    text: Words = ""
    people: Annotated[str, Meta(max_length=100)] = ""
    gear: list[Name] = []
    advancements: Annotated[list[Advancement], Meta(max_length=30)] = []
    # Its player names it and picks its Gear, and any number can do so.
    blank: bool = False

    def faults(self, library: Library) -> Iterable[str]:
        yield from library.unknown(Gear, self.gear, "gear")
        if len({fold(one.name) for one in self.advancements}) < len(self.advancements):
            yield "advancements: two have the same name."

    def summary(self) -> str:
        options = " ".join(f"{one.name}: {one.summary()}" for one in self.advancements)
        gear = f"Gear: {', '.join(self.gear)}." if self.gear else ""
        return " ".join(filter(None, [self.text, gear, options and f"Advancements. {options}"]))


class FellowshipMove(Content, kw_only=True):
    """A Move that a community's Fellowship can grant."""

    text: Words = ""
    hope: Move | None = None
    gear: Name | None = None

    def faults(self, library: Library) -> Iterable[str]:
        return library.unknown(Gear, filter(None, [self.gear]), "gear")

    def summary(self) -> str:
        return Advancement(name=self.name, text=self.text, hope=self.hope, gear=self.gear).summary()


class ReadyHero(Portrayed, kw_only=True):
    """A hero that a player can take as they are."""

    text: Words = ""
    playbook: Name
    people: Annotated[str, Meta(max_length=100)] = ""
    forceful: Annotated[int, Meta(ge=-3, le=MAX_STAT)] = 0
    agile: Annotated[int, Meta(ge=-3, le=MAX_STAT)] = 0
    insightful: Annotated[int, Meta(ge=-3, le=MAX_STAT)] = 0
    charming: Annotated[int, Meta(ge=-3, le=MAX_STAT)] = 0

    def faults(self, library: Library) -> Iterable[str]:
        return library.unknown(Playbook, [self.playbook], "playbook")

    def summary(self) -> str:
        return f"The {bare(self.playbook)}. {self.text} " + ", ".join(
            f"{name} {signed(getattr(self, key))}" for key, name in STATS.items()
        )


class CustomMove(OwnMove, kw_only=True):
    """A rolled Move that a pack adds."""

    stat_names: ClassVar[tuple[str, ...]] = tuple(STATS)

    def has_target(self) -> bool:
        """As for any move, and also if it gains: that is an Advantage, which is over someone."""
        return super().has_target() or any(one.you.gain for one in self.consequences())
