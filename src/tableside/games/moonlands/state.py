"""The stored world of a Moonlands table, the numbers that depend on its house rules, and how turns are taken."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar

from msgspec import Struct, field

from tableside.engine.content import Content
from tableside.engine.merging import ADDITIVE
from tableside.engine.play import Play
from tableside.engine.repeats import same_for_equal
from tableside.engine.seats import Seat
from tableside.engine.text import fold
from tableside.engine.world import cached_while_read_only
from tableside.games.moonlands.characters import Aspect, HeldRelic, MoonlandsCharacter, Severity
from tableside.games.moonlands.content_types import Creature, Spell, is_standard_power
from tableside.games.moonlands.house_rules import HouseRules
from tableside.kit.fate import FateCharacter
from tableside.kit.fights import Fight
from tableside.kit.world import KitWorld

_OUT = {
    "out": "is taken out",
    "conceded": "has conceded",
    "left": "is not in this scene",
    "gone": "has left the story",
}


class Zone(Struct, kw_only=True):
    """A place on the scene's map."""

    id: str
    name: str
    height: int = 0
    aspects: list[Aspect] = []


class Border(Struct, kw_only=True):
    """The connection between two Zones. `barrier` adds to the cost of crossing, and `needs` names a required power."""

    id: str
    zones: tuple[str, str]
    barrier: int = 0
    needs: str = ""


class Story(KitWorld[MoonlandsCharacter], kw_only=True):
    """The world of a Moonlands table. The game calls one adventure a Story, and `story` is the current one's number."""

    hero_name: ClassVar[str] = "magi"
    scene_fields: ClassVar[tuple[str, ...]] = (
        *KitWorld.scene_fields,
        *("aspects", "zones", "borders", "dropped", "fate_unseen"),
    )
    text_fields: ClassVar[tuple[str, ...]] = (*KitWorld.text_fields, "aspect", "narrow", "powers", "needs")

    house_rules: HouseRules = field(default_factory=HouseRules)
    storyteller: FateCharacter = field(default_factory=lambda: FateCharacter(name="The Storyteller"))
    """A stand-in character who holds the Storyteller's Fate points. It is in no scene."""
    fate_counted: Annotated[int, ADDITIVE] = 0
    """The Storyteller's Fate points at the last `count_fate`."""
    fate_unseen: Annotated[int, ADDITIVE] = 0
    """The net change to the Storyteller's Fate points within this scene. It is ignored if the scene is public."""
    story: int = 1
    aspects: list[Aspect] = []
    tagged: dict[str, list[str]] = {}
    """For each Aspect's id, the sides that have tagged it in this Story."""
    zones: list[Zone] = []
    borders: list[Border] = []
    dropped: list[HeldRelic] = []
    """The relics that lie in this scene for anyone to pick up."""

    @property
    def fight(self) -> "Conflict":
        """This scene's rules for taking turns. It exists even when there is no conflict, and `turns` is then None."""
        return Conflict(self)

    def is_game_term(self, field_name: str, text: str) -> bool:
        """Whether the rules read this text, so that it cannot be kept private.

        That is so of a standard power, such as Flight, in the field "powers" or "needs", and of a formula in "needs".
        """
        is_condition = field_name == "needs" and "@" in text
        return is_condition or (field_name in ("powers", "needs") and is_standard_power(text))

    def leader(self, character: MoonlandsCharacter) -> MoonlandsCharacter:
        """Return a summoned creature's magi. For any other character, return the character."""
        if not character.magi:
            return character
        return self.find(character.magi) or character

    def why_out(self, character: MoonlandsCharacter) -> str | None:
        """Return the reason that the character is not in play, such as being taken out or having conceded, or None."""
        if character.is_active:
            return None
        back = (
            ", and is back in play when the next scene starts" if character.hero and character.status != "gone" else ""
        )
        return f"{character.name} {_OUT[character.status]}{back}."

    def is_deadly_harm(self, character: MoonlandsCharacter, harm: int) -> bool:
        """Whether `harm` is more stress than the character has Energy left. Armor and consequences are not counted."""
        return harm > self.energy_left(character)

    def lost_in(self, hero: MoonlandsCharacter) -> int | None:
        """Return 0 for a magi who has left the story, and None for any other. Being taken out does not lose a magi."""
        # Session 0 is earlier than any other, so the player can bring in a new magi at once.
        return 0 if hero.status == "gone" else None

    def players_magi(self) -> list[MoonlandsCharacter]:
        """Return the players' magi in every scene, except those who have left the story."""
        return [one for one in self.heroes_anywhere() if one.status != "gone"]

    def is_behind(self, character: MoonlandsCharacter) -> bool:
        """Whether the end of a scene, a session or a Story waits for the character to finish an open action."""
        return character.behind is not None

    def player_of(self, character: MoonlandsCharacter) -> str | None:
        """Return the id of the seat that plays the character now, or None if the GM does.

        A summoned creature is played by its magi's player.
        """
        return super().player_of(self.leader(character))

    def plays(self, seat: Seat, character: MoonlandsCharacter) -> bool:
        """Whether the seat may act for the character. Whoever plays a magi also plays their summoned creatures."""
        return super().plays(seat, self.leader(character))

    def magi(self) -> list[MoonlandsCharacter]:
        """Return every magi in this scene, including rivals."""
        return [character for character in self.characters if character.kind == "magi"]

    def creatures_of(self, magi: MoonlandsCharacter) -> Sequence[MoonlandsCharacter]:
        """Return the creatures in this scene that the magi has summoned, including hidden ones."""
        return self._creatures().get(magi.id, ())

    @cached_while_read_only
    def _creatures(self) -> dict[str, list[MoonlandsCharacter]]:
        """Return this scene's summoned creatures, keyed by their magi's id."""
        creatures = defaultdict(list)
        for character in self.characters:
            if character.magi:
                creatures[character.magi].append(character)
        return creatures

    def purse(self, character: MoonlandsCharacter) -> FateCharacter:
        """Return whose Fate points the character spends.

        A hero and their creatures spend the hero's. Everyone else, including a rival magi, spends the Storyteller's.
        """
        leader = self.leader(character)
        return leader if leader.hero else self.storyteller

    def count_fate(self) -> None:
        """In a private scene, add the change in the Storyteller's Fate points since the last call to `fate_unseen`.

        This lets `fate_in_sight` hide private changes from other scenes.
        """
        change, self.fate_counted = self.storyteller.fate - self.fate_counted, self.storyteller.fate
        if self.is_private:
            self.fate_unseen += change

    def fate_in_sight(self) -> int:
        """Return the Storyteller's Fate points as this scene sees them, ignoring changes in other private scenes."""
        return max(0, self.storyteller.fate - sum(other.fate_unseen for other in self._elsewhere if other.is_private))

    def known_fate(self, character: MoonlandsCharacter) -> int:
        """Return the Fate points that the character can spend, ignoring changes in other private scenes."""
        purse = self.purse(character)
        return self.fate_in_sight() if purse is self.storyteller else purse.fate

    def set_storytellers_fate(self, points: int) -> None:
        """Set the Storyteller's Fate points. From a public scene, this also forgets the private scenes' changes."""
        if not self.is_private:
            for other in self._elsewhere:
                other.fate_unseen = 0
        self.storyteller.fate = points

    def is_party(self, character: MoonlandsCharacter) -> bool:
        """Whether the character is a hero, or a creature that a hero has summoned."""
        return (self.leader(character) if character.magi else character).hero

    def capacity(self, character: MoonlandsCharacter) -> int:
        """Return the length of the character's Energy track, which is the most stress that they can hold."""
        return max(
            0, character.energy + self.house_rules.energy * (character.kind == "magi") + character.added("Energy")
        )

    def energize_rate(self, character: MoonlandsCharacter) -> int:
        """Return the stress that the character recovers at the start of each turn."""
        own = self.house_rules.energize * (character.kind == "magi") + character.energize + character.power("Energize")
        return max(0, own + character.added("Energize"))

    def absorbs(self, *severities: Severity) -> int:
        """Return the total stress that consequences of these severities absorb."""
        return sum(getattr(self.house_rules, severity) for severity in severities)

    def cost(self, magi: MoonlandsCharacter, magic: Creature | Spell) -> int:
        """Return the Energy that the magi pays to summon the creature or cast the spell.

        That is its points, plus a surcharge if it has a region that is neither the magi's home nor one that has adopted
        them.
        """
        return magic.points + self.house_rules.surcharge * (magic.region not in (None, magi.region, *magi.adopted))

    def surcharge_in_words(self, magi: MoonlandsCharacter, magic: Creature | Spell) -> str:
        """Return a sentence that explains the regional surcharge, or "" if there is none."""
        extra = self.cost(magi, magic) - magic.points
        return (
            f"{magic.name} is from another region ({magic.region}), so it costs {magi.name} {extra} more Energy."
            if extra
            else ""
        )

    @same_for_equal(1)
    def numbers_of(self, character: MoonlandsCharacter) -> dict[str, int]:
        """Return the character's skill totals with bonuses, and their Stress, Fate, Armor, Energize and Energy left."""
        # Include skills that have a bonus but no rank. Skip names of traits, which refer to the trait instead.
        held = {fold(rule_source.name) for rule_source in character.rule_sources()}
        skills = character.totals(
            [*(name for name in character.passive_bonuses() if name not in held), *character.skills]
        )
        values = {
            "Armor": character.armor,
            "Energize": self.energize_rate(character),
            "Energy": self.energy_left(character),
        }
        return character.own_numbers() | skills | values

    def stat_score(self, character: MoonlandsCharacter, stat: str) -> int:
        """Return the character's rank in the skill plus their passive bonuses to it."""
        return character.total(stat)

    def loose_copies(self) -> Iterable[Content]:
        """Return the relics that have been dropped in this scene."""
        return self.dropped

    def energy_left(self, character: MoonlandsCharacter) -> int:
        """Return how much more stress the character's track can hold."""
        return self.capacity(character) - character.stress

    def energy_in_words(self, character: MoonlandsCharacter) -> str:
        """Describe the character's remaining Energy for the log, such as "3 Energy left"."""
        return f"{self.energy_left(character) or 'no'} Energy left"

    def blockers(self, magi: MoonlandsCharacter) -> list[MoonlandsCharacter]:
        """Return the magi's visible creatures that are Blocking in the magi's Zone."""
        return [one for one in self.creatures_of(magi) if one.blocks and one.zone == magi.zone and not one.is_hidden]

    @property
    def round(self) -> int:
        """The number of the current Exchange, which is a round of turns, or 0 outside a conflict."""
        return self.turns.round if self.turns else 0

    def keep_sides_together(self) -> None:
        """Put each creature just after its magi in any turn order, and take hidden characters out of the order."""
        if self.turns:
            creatures, order = self._creatures(), []
            for leader in self.fight.fighters():
                if not leader.magi:
                    order += [leader, *creatures.get(leader.id, ())]
            self.turns.order = [character.id for character in order if character.visibility != "hidden"]

    def remove_abandoned_wards(self) -> None:
        """Remove every shield and full defence in this scene whose maker is hidden, out of play or elsewhere."""
        for character in self.characters:
            if character.wards:
                makers = {one.id for one in self.in_play()}
                character.wards = [ward for ward in character.wards if ward.maker in makers]

    def with_creatures(self, leaving: Sequence[MoonlandsCharacter]) -> list[MoonlandsCharacter]:
        """Return the given characters who are in this scene, with each one's magi and all that magi's creatures."""
        sides = {character.side for character in leaving}
        return [character for character in self.characters if character.side in sides]


class Conflict(Fight[MoonlandsCharacter]):
    """Moonlands' rules for turns. Creatures act with their magi, and each character Energizes as their turn begins."""

    world: Story
    name = "conflict"
    round_name = "Exchange"

    def leader(self, character: MoonlandsCharacter) -> MoonlandsCharacter:
        """Return a summoned creature's magi, whose place in the order it shares.

        For anyone else, return the character.
        """
        return self.world.leader(character)

    def duel_side(self, character: MoonlandsCharacter) -> str:
        """Return the id that a magi shares with their creatures, since each magi is a side of their own in a duel."""
        return character.side

    def is_able(self, character: MoonlandsCharacter) -> bool:
        """Whether the character can take turns, which is whenever they are in play. Their Energy does not matter."""
        return character.is_active

    def acts_with(self, character: MoonlandsCharacter) -> str:
        """Return the character's group. Each magi forms one with their creatures, and all other foes form one together.

        Under the house rule `free_order`, everyone is in the same group.
        """
        if self.world.house_rules.free_order:
            return "everyone"
        return character.side if self.leader(character).kind == "magi" else "foes"

    def begin_turn(self, play: Play[Any], character: MoonlandsCharacter) -> None:
        """Reset the character's movement and resting Rings, recover stress by Energizing, and end their expired wards.

        In free order the wards last until `end_turn` instead.
        """
        character.moved = 0
        for ring in character.rings:
            ring.resting = False
        if recovered := min(character.stress, self.world.energize_rate(character)):
            character.stress -= recovered
            play.note(
                character,
                f"{character.name} Energizes, and recovers {recovered} Energy "
                f"({self.world.energy_left(character)} left).",
            )
        # In free order all turns begin together, so a ward made late in one Exchange would end before it was any use.
        if not self.world.house_rules.free_order:
            self._remove_expired_wards(character)

    def end_turn(self, character: MoonlandsCharacter) -> None:
        """Mark the character as having acted, and remove the expired shields and full defences that they made."""
        super().end_turn(character)
        self._remove_expired_wards(character)

    def _remove_expired_wards(self, maker: MoonlandsCharacter) -> None:
        """Remove the expired shields and full defences that `maker` made."""
        for character in self.world.characters:
            if character.wards:
                character.wards = [
                    ward for ward in character.wards if ward.maker != maker.id or ward.round >= self.world.round
                ]

    def end(self, play: Play[Any]) -> None:
        """Clear everyone's wards, movement and other conflict state, then end the conflict and announce it."""
        for character in self.world.characters:
            character.leave_conflict()
        super().end(play)
