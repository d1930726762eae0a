"""Tagging Aspects.

Tagging an Aspect that fits the moment adds 2 to a Challenge. The first tag of each Aspect in a Story is free, and later
ones cost a Fate point. A house rule gives each side a free tag of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod, Roll
from tableside.engine.text import counted, listed, sentence
from tableside.engine.world import cached_while_read_only
from tableside.games.moonlands.characters import MoonlandsCharacter, Tag
from tableside.games.moonlands.state import Story, Zone
from tableside.kit.fate import fate_points, spend_fate

TAG = 2


def is_free(world: Story, aspect: str, tagger: MoonlandsCharacter) -> bool:
    """Whether `tagger` could tag the Aspect with this id without paying a Fate point."""
    taggers = world.tagged.get(aspect, [])
    return tagger.side not in taggers if world.house_rules.free_tag_each else not taggers


def taggable(world: Story, tagger: MoonlandsCharacter, other: MoonlandsCharacter | None = None) -> list[Tag]:
    """Return every Aspect that `tagger` could tag.

    These are their own, the scene's, every Zone's, and those of the other fully shown characters in the scene. A
    character who is still finishing an action from an ended scene gets their own and that scene's instead. `other` is
    their opponent, whose Aspects are marked `near` so that the form lists them among the first.
    """
    if tagger.behind:
        then = {tag.id: tag for tag in tagger.behind.tags}
        tags = then | {one.id: Tag(one.id, one.name, "yours", True) for one in tagger.aspects if one.id not in then}
        if "story" in tagger.behind.endings:
            return list(tags.values())
        return [structs.replace(tag, free=is_free(world, tag.id, tagger)) for tag in tags.values()]
    places = [("yours", tagger.aspects, True), ("the scene", world.aspects, True)]
    places += [(zone.name, zone.aspects, zone.id == tagger.zone) for zone in world.zones]
    others = [one for one in world.unhidden() if one is not tagger and one.visibility == "shown" and one.is_in_scene]
    places += [(one.name, one.aspects, one is other or one.id == tagger.magi) for one in others]
    return [
        Tag(one.id, one.name, where, is_free(world, one.id, tagger), near)
        for where, aspects, near in places
        for one in aspects
    ]


@cached_while_read_only
def aspects_in_sight(world: Story) -> dict[str, str]:
    """Return the names of the Aspects on the scene, its Zones and its fully shown characters, keyed by id."""
    shown = [one for one in world.unhidden() if one.visibility == "shown"]
    places: list[Story | Zone | MoonlandsCharacter] = [world, *world.zones, *shown]
    return {aspect.id: aspect.name for place in places for aspect in place.aspects}


def as_offered(then: Sequence[Tag], now: Sequence[Tag]) -> list[Tag]:
    """Merge the tags that were available when a question opened (`then`) with those available `now`.

    A tag from either list can be used, and one that is free in either is free, so a late answer costs nothing extra.
    """
    tags = {tag.id: tag for tag in now}
    for tag in then:
        tags[tag.id] = tag if tag.free or tag.id not in tags else tags[tag.id]
    return list(tags.values())


class Tagging(Struct):
    """The Aspects that are tagged on one roll, and the player's explanation of why they fit."""

    tags: list[Tag] = []
    why: str = ""

    @property
    def cost(self) -> int:
        """The cost in Fate points, which is 1 for each tag that is not free."""
        return sum(not tag.free for tag in self.tags)

    def add_to(self, roll: Roll) -> None:
        """Add +2 to the roll for each tag."""
        roll.mods += [Mod(TAG, tag.name) for tag in self.tags]

    def pay(self, play: Play[Story], tagger: MoonlandsCharacter) -> None:
        """Log the tags, record that their Aspects have been tagged, and spend the Fate points."""
        if self.tags:
            play.say(f"{tagger.name} tags {listed(f'“{tag.name}”' for tag in self.tags)}: {sentence(self.why)}")
        for tag in self.tags:
            if tagger.behind and "story" in tagger.behind.endings:
                # This roll belongs to the previous Story, so it uses up that Story's free tag and not the new one's.
                kept = [one for one in tagger.behind.tags if one.id != tag.id]
                tagger.behind.tags = [*kept, structs.replace(tag, free=False)]
            else:
                play.world.tagged.setdefault(tag.id, []).append(tagger.side)
        if self.cost:
            spend_fate(play, play.world.purse(tagger), self.cost, "on tags", is_refundable=True)

    def refund(self, play: Play[Story], tagger: MoonlandsCharacter) -> None:
        """Undo `pay`, without logging anything: return the Fate points, and forget that the Aspects were tagged."""
        play.world.purse(tagger).fate += self.cost
        for tag in self.tags:
            if tagger.side in play.world.tagged.get(tag.id, []):
                play.world.tagged[tag.id].remove(tagger.side)

    def give_back(self, play: Play[Story], tagger: MoonlandsCharacter) -> None:
        """Refund the tags of a roll that will not be made, and log it."""
        self.refund(play, tagger)
        play.say(f"Given back: {listed(f'“{tag.name}”' for tag in self.tags)}.", gm_only=tagger.is_hidden)


class PendingCosts:
    """Tracks the Fate points and free tags that a form has used so far. One form can hold several Challenges."""

    def __init__(self, form: Form[Story]) -> None:
        """Start with no Fate points reserved and no free tags used. Nothing is added to the form."""
        self.form = form
        self.spent: dict[str, int] = defaultdict(int)
        self.used: set[tuple[str, str]] = set()
        # The number of attacks aimed at each target's id so far, or None if the form does not spread attacks out.
        self.aimed: Counter[str] | None = None

    def left(self, character: MoonlandsCharacter) -> int:
        """Return the Fate points that the character can still spend on this form."""
        purse = self.form.world.purse(character)
        return purse.fate - self.spent[purse.id]

    def promise(self, character: MoonlandsCharacter, points: int) -> None:
        """Reserve Fate points for the character, so that later fields of the form cannot spend them."""
        self.spent[self.form.world.purse(character).id] += points

    def read_tags(
        self,
        prefix: str,
        tagger: MoonlandsCharacter,
        tags: Iterable[Tag],
        *,
        default: Sequence[str] = (),
        most: int | None = None,
        heading: str = "",
    ) -> Tagging:
        """Ask which of `tags` are used on one roll and why, show and reserve the cost, and return the choice.

        Nothing is paid yet. A free tag that an earlier roll on this form has used is no longer free, and the form gets
        a problem if the tagger cannot pay. `default` holds the ids of Aspects to fill in, as far as they can pay.
        `most` overrides the table's limit on tags.
        """
        form, rules = self.form, self.form.world.house_rules
        whose = tagger.side if rules.free_tag_each else ""
        tags = [structs.replace(tag, free=False) if (tag.id, whose) in self.used else tag for tag in tags]
        most = (rules.max_tags or None) if most is None else most
        ordered = self._affordable([tag for tag in tags if tag.id in default], tagger)[:most]
        form.layout.section(heading or "Tag Aspects that help (+2 each)", folded=bool(prefix) and not ordered)
        chosen = self._pick(f"{prefix}tags", "Aspects", tags, ordered, most)
        if tags:
            form.layout.help("Tick an Aspect to tag it, and then say how it helps. Each is free once per adventure.")
        tagging = Tagging(chosen)
        if chosen:
            tagging.why = form.sentence(f"{prefix}why", "How do they help?", "Chosen in advance" if ordered else "")
            if not tagging.why:
                # The new box can be out of sight, and this line is always beside the button.
                form.will("First fill in “How do they help?”, under the Aspects")
            if tagging.cost:
                cost = f"{counted(len(chosen), 'tag')}: {fate_points(tagging.cost)}"
                form.spend(cost, form.world.purse(tagger), max(0, self.left(tagger)))
            else:
                form.cost(f"{counted(len(chosen), 'tag')}: free")
        if tagging.cost > max(0, self.left(tagger)):
            purse = form.world.purse(tagger)
            form.problem(
                f"{prefix}tags",
                f"These tags cost {fate_points(tagging.cost)}. {purse.name} has {max(0, self.left(tagger)) or 'none'}.",
                "Aspects",
            )
        self.promise(tagger, tagging.cost)
        self.used |= {(tag.id, whose) for tag in chosen}
        form.layout.section()
        return tagging

    def _pick(self, name: str, label: str, tags: list[Tag], default: list[Tag], most: int | None) -> list[Tag]:
        """Ask for some of the tags, with the near ones first and the others marked as rarely wanted."""
        tags.sort(key=lambda tag: not tag.near)
        chosen = self.form.picks(
            name,
            label,
            tags,
            default=default,
            most=most,
            note=lambda tag: f"{tag.where} · {'free' if tag.free else '1 Fate'}",
        )
        for choice, tag in zip(self.form.fields[-1].choices, tags, strict=True) if self.form.is_shown else ():
            choice.rare = not tag.near
        return chosen

    def _affordable(self, tags: list[Tag], tagger: MoonlandsCharacter) -> list[Tag]:
        """Return the free tags first, and then as many others as the tagger's remaining Fate points can pay for."""
        return [tag for tag in tags if tag.free] + [tag for tag in tags if not tag.free][: max(0, self.left(tagger))]
