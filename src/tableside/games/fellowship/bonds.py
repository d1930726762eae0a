"""Bonds and Companions.

A Bond is one sentence on a hero's sheet about another character, and a hero holds at most three with any one character.
An NPC is a Companion, who travels with the heroes, for as long as any hero holds a Bond with them.
"""

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.fields import Args
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.scenes import by_age
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import listed, sentence
from tableside.games.fellowship.characters import AnyCharacter, Bond, Hero, Outsider, OutsiderStat, Target
from tableside.games.fellowship.content_types import Companion
from tableside.games.fellowship.state import MAX_BONDS, OUT_OF_SIGHT, Campaign

REASONS = ["got them harmed or captured", "forgot their needs", "failed them when they asked", "the Overlord broke it"]


def outsider_from(entry: Companion) -> Outsider:
    """Create an NPC with the role "other" from a pack entry, even an `Enemy`. The caller adds them to the world.

    They are not a Companion until a hero has a Bond with them.
    """
    outsider = Outsider(name=entry.name, about=entry.text, role="other", stats=list(map(OutsiderStat, entry.stats)))
    outsider.apply_template(entry)
    return outsider


def add_bond(play: Play[Campaign], hero: Hero, other: AnyCharacter, text: str) -> None:
    """Add a Bond with `other` to the hero's sheet, and log it. The limit of three is not checked.

    An NPC becomes a Companion after the step, in `update_companions`.
    """
    hero.bonds.append(Bond(play.world.new_id("b"), other.id, text))
    play.say(f"{hero.name} forges a Bond with {other.name}: {sentence(text)}")


def remove_bond(play: Play[Campaign], hero: Hero, bond: Bond) -> None:
    """Remove the Bond from the hero's sheet, and log it. A Companion with no Bond left leaves after the step."""
    hero.bonds.remove(bond)
    play.say(f"{hero.name} erases a Bond: {sentence(bond.text)}")


def warn_of_last_bond(form: Form[Campaign], other: Target) -> None:
    """Add a warning to the form if `other` is not a hero, and the heroes hold exactly one Bond with them.

    Bonds of heroes in other private scenes are not counted, so that the warning reveals nothing about them.
    """
    world = form.world
    visible_characters = [hero for hero in world.fellowship() if world.is_visible_from_here(hero)]
    is_hero = isinstance(world.find(other.id), Hero)
    if not is_hero and sum(len(hero.bonds_with(other)) for hero in visible_characters) == 1:
        unless = (
            "" if len(visible_characters) == len(world.fellowship()) else ", unless a hero in another scene has one"
        )
        form.warn(f"This is the last Bond with {other.name}, who will leave{unless}.")


def keep_bonds_with(world: Campaign, leaving: Outsider) -> None:
    """Mark every Bond with an NPC who is going off stage, so that it stays on its sheet.

    Anyone may read that sheet later, so it gets the NPC's name only if everyone can see them go.
    """
    is_seen = not (world.is_private or leaving.is_hidden)
    for hero in (one for one in world.everyone() if isinstance(one, Hero)):
        for bond in hero.bonds_with(leaving):
            bond.away = leaving.name if is_seen else bond.away or OUT_OF_SIGHT


def update_companions(play: Play[Campaign]) -> None:
    """Drop Bonds with characters who have been removed, and update and log which NPCs are Companions.

    An NPC with whom any living hero holds a Bond becomes a Companion, and returns to play if they were out of it. A
    Companion with no Bond left leaves the story. A Bond with someone off stage is kept, and loses its `away` name once
    everyone can see them again. Only the characters in this scene are updated.
    """
    world = play.world
    present = {one.id for one in world.everyone()}
    for hero in world.heroes_here():
        hero.bonds = [bond for bond in hero.bonds if bond.other in present or bond.away]
        for bond in hero.bonds:
            if bond.away and not world.is_private and world.is_in_sight(bond.other):
                bond.away = ""
    bonded = {bond.other for hero in world.fellowship() for bond in hero.bonds}
    for one in world.characters:
        if isinstance(one, Outsider) and one.is_companion != (one.id in bonded):
            one.is_companion = one.id in bonded
            if one.is_companion:
                one.status = "active"
            elif one.status == "active":
                one.status = "left"
            message = "is now a Companion" if one.is_companion else "leaves, because nobody has a Bond with them"
            play.say(f"{one.name} {message}.", gm_only=one.is_hidden)


def _read_newcomer(form: Form[Campaign]) -> Outsider:
    """Ask for a new NPC to forge a Bond with, from the library or made up. They are not yet added to the world."""
    known = form.maybe(
        "companion",
        "Who are they?",
        form.on_offer(Companion, "companion"),
        nothing="I will make them up",
        note=form.library.describe,
    )
    name = form.text("name", "Their name", known.name if known else "")
    if known is None:
        return outsider_from(
            Companion(
                name=name,
                stats=form.names(
                    "stats", "Abilities (their stats), such as Keen nose. Most have two.", least=1, most=4
                ),
            )
        )
    return structs.replace(outsider_from(known), name=name)


@action("Forge a Bond", group="Bonds", rule="Forge a Bond", icon="heart-handshake")
def forge_bond(form: Form[Campaign]) -> Steps:
    """Write one sentence about what someone means to you. A Bond with an NPC makes them a Companion."""
    # Adds a Bond or rewrites one, and may create the NPC or spend a Use of something Precious. A player's new Bond with
    # an enemy or a defeated NPC waits for the GM's approval, unless it comes with that gift.
    world = form.world
    hero = form.actor(world.living(), none="You have no hero.")
    outsiders = [
        one
        for one in world.visible_characters()
        if isinstance(one, Outsider) and one.role != "overlord" and not one.is_hidden
        if one.is_companion or world.scene_of(one) == world.thread_id
    ]
    known: list[AnyCharacter] = [
        *(one for one in world.fellowship() if one is not hero),
        *sorted(outsiders, key=lambda one: not one.is_companion),
    ]
    other = form.maybe("other", "With", known, nothing="Someone new", default=next(iter(known), None))
    held = hero.bonds_with(other) if other else []
    old: Bond | None
    if len(held) >= MAX_BONDS:
        form.note("You already have three Bonds with them, which is the maximum. Choose one to rewrite.")
        old = form.pick("rewrite", "Bond to rewrite", held, guess=False, called=lambda bond: bond.text)
    else:
        old = form.maybe(
            "rewrite", "Bond to rewrite", held, nothing="None: add a new Bond", called=lambda bond: bond.text
        )
    other = other or _read_newcomer(form)
    text = form.sentence("text", "The Bond", old.text if old else "", help="For example: I trust them with my life")
    form.layout.section("Give them something Precious", folded=True)
    gift = form.maybe("gift", "Gift (costs 1 Use)", hero.usable("Precious"), nothing="Nothing")
    if gift:
        form.spend(f"{gift.name}: 1 Use", hero, gift.uses)
    if gift and old:
        form.warn("You do not need a gift to rewrite a Bond.")
    form.button = "Forge it"
    play = form.save("Rewrite it") if old else form.done()
    if not other.id:
        world.add(other)
    if gift:
        gift.uses -= 1
        play.pay(f"{hero.name} gives {other.name} something Precious: {gift.name}.")
    if old:
        old.text = text
        play.say(f"{hero.name} rewrites a Bond with {other.name}: {sentence(text)}")
    elif _needs_approval(other) and not (gift or form.seat.gm):
        play.say(f"{hero.name} tries to forge a Bond with {other.name}.")
        return [WinOver(hero.id, other.id, text)]
    else:
        add_bond(play, hero, other, text)
    return []


def _needs_approval(other: AnyCharacter) -> bool:
    """Whether a Bond with `other` needs the GM's approval: they are an enemy or defeated, and not yet a Companion.

    Without this check, a player could turn a General into a Companion by writing one sentence.
    """
    return (
        isinstance(other, Outsider) and not other.is_companion and (other.role != "other" or other.status == "defeated")
    )


class WinOver(Step[Campaign], tag="fellowship.win_over"):
    """Asks the GM whether a hero may forge a Bond with an enemy."""

    hero: str
    other: str
    text: str

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the GM. Return None, which drops the Bond, if the NPC is now hidden or the hero has no room for it."""
        hero, other = world.hero(self.hero), world.character(self.other)
        if len(hero.bonds_with(other)) >= MAX_BONDS or other.is_hidden:
            return None
        return Ask(title=f"Does {hero.name} win {other.name} over?", text=self.text, rule="Bonds")

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read and log the GM's yes or no. A yes adds the Bond, which makes the NPC a Companion after the step."""
        hero, other = form.world.hero(self.hero), form.world.character(self.other)
        if form.choose("agree", "Do they become a Companion?", {"yes": "Yes", "no": "No"}) == "yes":
            form.will(f"{hero.name} forges the Bond, and {other.name} becomes a Companion")
            add_bond(form.done(), hero, other, self.text)
        else:
            form.will(f"{hero.name} forges no Bond with {other.name}")
            form.done().say(f"{other.name} is not won over.")
        return []


class LoseBond(Step[Campaign], tag="fellowship.lose_bond"):
    """Asks a hero which of their Bonds with `other` to erase. If there is no `holder`, it first asks the GM whose."""

    holder: str | None
    other: str

    def _partner(self, world: Campaign) -> Target:
        """Return whom the Bond is with. Raises `Gone` if they have been removed, but not if they are off stage."""
        bond = next((one for hero in world.fellowship() for one in hero.bonds if one.other == self.other), None)
        if bond and bond.away:
            return world.partner_in(bond)
        return Target(self.other, world.known_as(world.character(self.other)))

    def _holders(self, world: Campaign) -> list[Hero]:
        """Return the heroes who could lose the Bond: all who hold one with `other`, or only `holder` if that is set."""
        other = self._partner(world)
        return [hero for hero in world.fellowship() if hero.bonds_with(other) and self.holder in (None, hero.id)]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the GM whose Bond is lost, or the holder which one. A choice of one answers itself.

        Returns None if there is no such Bond left, and raises `Gone` if `other` has been removed from the table.
        """
        holders, other = self._holders(world), self._partner(world)
        if not holders:
            return None
        if self.holder is None:
            return Ask(
                title=f"Whose Bond with {other.name} is lost?",
                auto_answer={} if len(holders) == 1 else None,
                rule="Bonds",
            )
        auto_answer: Args | None = {} if len(holders[0].bonds_with(other)) == 1 else None
        return Ask(
            title=f"{holders[0].name} erases a Bond with {other.name}",
            who=[self.holder],
            auto_answer=auto_answer,
            rule="Bonds",
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Erase the chosen Bond. If there is no `holder` yet, read who it is, and return a step that asks them."""
        other = self._partner(form.world)
        if self.holder is None:
            holders = self._holders(form.world)
            holder = form.aim("holder", "Who loses a Bond?", holders, holders if len(holders) == 1 else ())
            form.will(f"{holder.name} loses a Bond with {other.name} for good")
            form.done().say(f"{holder.name} must erase a Bond.")
            return [LoseBond(holder.id, self.other)]
        hero = form.world.hero(self.holder)
        bond = form.pick("bond", "Bond to erase", hero.bonds_with(other), called=lambda bond: bond.text)
        form.will(f"{hero.name} loses this Bond with {other.name} for good")
        remove_bond(form.done(), hero, bond)
        return []


@action("Erase a Bond", group="Bonds", rule="Bonds", icon="heart-crack")
def erase_bond(form: Form[Campaign]) -> Steps:
    """A hero loses a Bond when they get a friend hurt, forget their needs or fail to help them. The Overlord can also
    break one. The hero’s player picks which Bond.
    """
    # The Bond is erased at once, unless the GM sends this for another player's hero. That player is then asked which.
    world = form.world
    hero = form.actor([hero for hero in world.living() if hero.bonds], none="You have no Bonds.")
    partners = {bond.other: world.partner_in(bond) for bond in hero.bonds}
    other = form.aim("other", "With", [partners[id] for id in sorted(partners, key=by_age)])
    warn_of_last_bond(form, other)
    is_for_another = form.seat.gm and world.player_of(hero) not in (None, form.seat.id)
    bond = (
        None
        if is_for_another
        else form.pick("bond", "Bond to erase", hero.bonds_with(other), called=lambda bond: bond.text)
    )
    reason = form.pick("reason", "Why", REASONS)
    play = form.done()
    play.say(f"{hero.name} loses a Bond with {other.name}: {reason}.")
    if bond:
        remove_bond(play, hero, bond)
    return [] if bond else [LoseBond(hero.id, other.id)]


class FirstBonds(Step[Campaign], tag="fellowship.first_bonds"):
    """Asks a hero to write a first Bond with each hero whom they have just met."""

    hero: str
    others: list[str]

    def _strangers(self, world: Campaign) -> list[Hero]:
        """Return the living heroes in `others` with whom the hero still has no Bond."""
        hero = world.hero(self.hero)
        return [one for one in world.fellowship() if one.id in self.others and not hero.bonds_with(one)]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, or return None if the hero is dead, has no player, or has all these Bonds already."""
        hero, strangers = world.hero(self.hero), self._strangers(world)
        if not strangers or hero.status == "dead" or hero.seat is None:
            return None
        return Ask(
            title=f"{hero.name}’s Bond with {listed(one.name for one in strangers)}",
            text=(
                "A Bond is one sentence, such as “I owe her my life.” Two heroes who have Bonds with each other roll "
                "better when they work together. You can write yours now or later."
            ),
            who=[hero.id],
            default={},
            rule="Bonds",
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read an optional Bond with each of the other heroes, and add and log those that are written.

        The question closes even if some or all are left empty.
        """
        hero = form.world.hero(self.hero)
        texts = [
            (one, form.sentence(f"with_{one.id}", f"What {one.name} means to you", required=False))
            for one in self._strangers(form.world)
        ]
        form.ignore_args("with_")
        form.button = "Done"
        if names := [other.name for other, text in texts if text]:
            form.will(f"{hero.name} forges {'a Bond' if len(names) == 1 else 'Bonds'} with {listed(names)}")
        else:
            form.will(f"{hero.name} forges no Bond for now")
        play = form.done()
        for other, text in texts:
            if text:
                add_bond(play, hero, other, text)
        if not any(text for _, text in texts):
            play.say(f"{hero.name} will write their Bonds later.")
        return []


def ask_for_first_bonds(play: Play[Campaign], newcomer: Hero) -> None:
    """Ask a new hero for a Bond with each living hero in any scene, and ask each of those for one in return.

    Each question is a separate action. If a hero is already being asked for first Bonds, the names are added to that
    question. A hero who has no player, or has those Bonds already, is not asked.
    """
    others = [hero for hero in play.world.fellowship() if hero is not newcomer]
    asked = {step.hero: step for step in play.context.waiting(FirstBonds)}
    for hero, strangers in [(newcomer, others), *((other, [newcomer]) for other in others)]:
        ids = [stranger.id for stranger in strangers]
        if hero.id in asked:
            asked[hero.id].others = list(dict.fromkeys(asked[hero.id].others + ids))
        else:
            with play.world.in_scene(play.world.scene_of(hero)):
                play.start("First Bonds", [FirstBonds(hero.id, ids)], same_card=False)
