"""Actions and form fields for managing characters: who plays them, who can see them, and the GM's corrections."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from tableside.engine import private_text
from tableside.engine.actions import action
from tableside.engine.audience import Audience
from tableside.engine.cast import add_npcs, give_hero
from tableside.engine.content import E
from tableside.engine.editing import Changed, Edit
from tableside.engine.forms import Form
from tableside.engine.leaving import send_off_stage, why_cannot_leave
from tableside.engine.play import Play
from tableside.engine.seats import Seat
from tableside.engine.sheets import offer
from tableside.engine.splitting import tell_of
from tableside.engine.text import listed
from tableside.engine.text_edits import read_edit
from tableside.engine.world import VISIBILITIES, Character, PrivateText, Visibility, World
from tableside.kit.homebrew.trait_types import CharacterTemplate

AnyForm = Form[World[Character]]
P = TypeVar("P", bound=CharacterTemplate)


def seat_for_newcomer(form: Form[Any], *, any_player: bool = False) -> str | None:
    """Return the id of the seat that will own a new hero, or None if the hero is left for anyone to take.

    A player gets their own seat, or is refused if they may not have a new hero yet. The GM is asked to choose among the
    players who have no device, or with `any_player` among them all, and gets None if there are no such players.
    """
    if reason := form.context.game.cast_rules.why_no_new_hero(form.context):
        form.refuse(reason)
    if not form.seat.gm:
        return form.seat.id
    if not (seated := [seat for seat in form.context.seats if seat.no_device or (any_player and not seat.gm)]):
        return None
    playing = {hero.seat for hero in form.world.heroes_anywhere()}
    lacking = next((seat for seat in seated if seat.no_device and seat.id not in playing), None)
    seat = form.maybe("player", "Played by", seated, nothing="Nobody yet", default=lacking)
    return seat.id if seat else None


def why_seat_cannot_play(form: Form[Any], seat: str | None, hero: Character) -> str | None:
    """Return the reason why the game's rules do not let the seat with this id play this hero, or None.

    If `seat` is None, the hero is left without a player, which is always allowed.
    """
    return form.context.game.cast_rules.why_seat_cannot_play(form.world, seat, hero) if seat else None


def read_ready_character(form: Form[Any], kind: type[E], why_not: Callable[[E], str | None] = lambda _: None) -> E:
    """Ask for one of the packs' ready-made characters of type `kind`, and return that entry. No hero is added.

    One is disabled if a hero at the table has the same name, or if `why_not` gives a reason. Refuses if every name is
    taken, or the packs have none.
    """
    here = {hero.name for hero in form.world.heroes_anywhere()}
    form.button = "Add this character" if form.seat.gm else "Play this character"
    if all(ready.name in here for ready in form.library.all(kind)):
        form.refuse("All the ready-made characters are taken. Build a character instead.", "ready")
    return form.pick(
        "ready",
        "Character",
        form.library.all(kind),
        note=form.library.describe,
        why_not=lambda ready: f"{ready.name} is already at this table." if ready.name in here else why_not(ready),
    )


def add_enemies(
    form: Form[Any],
    known: Sequence[P],
    read_new: Callable[[Form[Any]], P],
    read_options: Callable[[Form[Any], P], Callable[[], Character]],
) -> None:
    """Run the GM's whole form for adding copies of an enemy: ask, finish the form, and add the NPCs to the scene.

    The GM picks a `known` enemy, or describes a new one in the fields of `read_new`. `read_options` reads any further
    fields that the game needs, and returns a function that builds one copy.
    """
    known = form.pickable(known, "enemy")
    first = next(iter(known), None)
    entry = form.maybe("enemy", "Who", known, nothing="Create a new NPC", default=first, note=form.library.describe)
    entry = entry or read_new(form)
    form.offers.append(offer("Bring on someone from People", "bring_on"))
    if form.is_shown and entry.name and (away := form.context.off_stage.named(form.world, entry.name)):
        form.note(f"{entry.name} is off stage. To bring them back as they were, choose “Bring back {entry.name}”.")
        form.offers.append(offer(f"Bring back {entry.name}", "bring_on", people=[away[0].character.id]))
    count = form.number("count", "How many", 1, least=1, most=30)
    make = read_options(form, entry)
    visibility = read_visibility(form)
    form.button = "Add"
    play = form.done()
    add_npcs(play, [make() for _ in range(count)], visibility)


def read_visibility(form: Form[Any], default: Visibility = "shown") -> Visibility:
    """Ask how much the players can see of a character. Choosing "hidden" makes the whole action GM-only."""
    visibility = form.choose("visibility", "What the players see", VISIBILITIES, default)
    form.gm_only |= visibility == "hidden"
    return visibility


def log_correction(play: Play[Any], character: Character, changes: Iterable[Changed], what: str = "") -> None:
    """Log each of the GM's changes to a sheet. `what` names the part that changed, such as an item."""
    for change in changes:
        play.note(character, change.about(f"{character.name}’s {what}" if what else character.name))


@action("Take an unclaimed character", group="Characters", who="players", icon="user-check", minor=True)
def claim(form: AnyForm) -> None:
    """Play a character at this table who has no player."""
    seat = seat_for_newcomer(form)
    waiting = [hero for hero in form.world.visible_heroes() if hero.seat is None]
    hero = form.pick(
        "hero",
        "Character",
        waiting,
        note=lambda hero: hero.about,
        why_not=lambda hero: why_seat_cannot_play(form, seat, hero),
        none="Every character already has a player.",
    )
    play = form.done()
    play.say(f"{form.seat.name} plays {hero.name}.")
    give_hero(play, hero, seat)


@action("Lend a character", group="Characters", icon="arrow-right-left", minor=True)
def hand_over(form: AnyForm) -> None:
    """Let the GM or another player play your character while you are away. Use this again to take them back."""
    # Sets or clears the hero's `stand_in`. The hero still belongs to the same seat.
    hero = form.actor([hero for hero in form.world.heroes() if hero.seat], none="You have no character to lend.")
    others = [seat for seat in form.context.seats if seat.id != hero.seat]
    owner = form.context.seat_name(hero.seat)
    default = None if hero.stand_in else others[0]
    seat = form.maybe("to", "Who plays them for now", others, nothing=f"{owner} again", default=default)
    shared = _read_text_to_share(form, hero, seat) if seat else []
    play = form.save("Lend" if seat else "Take back")
    hero.stand_in = seat.id if seat else None
    play.say(f"{seat.name} plays {hero.name} for now." if seat else f"{owner} plays {hero.name} again.")
    if seat and shared:
        private_text.share(form.context.state, shared, Audience([seat.id]))
        play.say(f"{seat.name} can now read the private text on {hero.name}’s sheet.")


def _read_text_to_share(form: AnyForm, hero: Character, stand_in: Seat) -> list[PrivateText]:
    """Ask whether a stand-in may read the private text on a hero's sheet, and return the texts to share with them.

    Nothing is shared unless the lender asks, because the secret may be about the stand-in's own hero. The lender can
    share only what they can read.
    """
    unread = [
        one
        for one in private_text.texts_in(form.world, hero)
        if one.audience.includes(form.seat) and not one.audience.includes(stand_in)
    ]
    if not unread:
        form.ignore_args("share")
        return []
    label = f"Let {stand_in.name} read the private text on this sheet"
    help = (
        f"The sheet has text from a private scene, such as “{unread[0].text}”. If you share it, {stand_in.name} can "
        f"still read it after giving {hero.name} back."
    )
    return unread if form.flag("share", label, help=help) else []


@action("Change the player", who="gm", icon="users", minor=True)
def assign(form: AnyForm) -> None:
    """Give a character to another player permanently, or leave them for anyone to take."""
    # If the game's rules do not let the new player have this hero, the GM is only warned.
    hero = form.actor(form.world.heroes())
    players = [seat for seat in form.context.seats if not seat.gm]
    now = next((seat for seat in players if seat.id == hero.seat), None)
    seat = form.maybe("to", "Player", players, nothing="Nobody", default=now)
    if seat and seat is not now and (reason := why_seat_cannot_play(form, seat.id, hero)):
        form.warn(reason)
    play = form.save()
    play.say(f"{seat.name} plays {hero.name}." if seat else f"{hero.name} has no player now.")
    give_hero(play, hero, seat.id if seat else None)


@action("Edit name and description", icon="user-pen", minor=True)
def describe(form: AnyForm) -> None:
    """Change a character’s name or description. Everyone can read the description."""
    # A name that another character has is made unique, so the saved name can differ from the typed one.
    character = form.actor(form.world.characters)
    name = form.text("name", "Name", character.name)
    about = read_edit(form, "about", "Description", character.about)
    play = form.save()
    was, character.name, character.about = character.name, name, about
    play.world.make_name_unique(character)
    play.say(f"{was} is now called {character.name}." if character.name != was else f"{was} has a new description.")


@action("Correct a sheet", group="Corrections", who="gm", icon="pencil", minor=True)
def correct(form: AnyForm) -> None:
    """Change any number on a sheet. The story records what you changed."""
    # The fields are generated from the annotations on the game's character class.
    character = form.actor(form.world.characters)
    edit = Edit(form, character)
    play = form.save()
    changes = edit.apply()
    play.world.make_name_unique(character)
    log_correction(play, character, changes)


@action("Show or hide an NPC", group="NPCs", who="gm", icon="eye")
def show(form: AnyForm) -> None:
    """Only you can see a hidden NPC. With numbers hidden, players see the NPC, but not their stats or the odds."""
    # Sets the visibility of some NPCs. One who is revealed joins any fight, and the game's `on_shown_or_hidden` hook
    # runs for each who is revealed or hidden.
    others = [one for one in form.world.characters if not one.hero]
    characters = form.aims("character", "Who", others, others, none="There are no NPCs in this scene.")
    now = form.page_only_default(characters[0].visibility) if characters else None
    visibility = form.choose("visibility", "What the players see", VISIBILITIES, now)
    form.gm_only = visibility == "hidden" and all(one.is_hidden for one in characters)
    form.speaker = characters[0] if len(characters) == 1 else None
    play = form.save()
    changed = [one for one in characters if one.is_hidden != (visibility == "hidden")]
    for character in characters:
        character.visibility = visibility
        play.world.make_name_unique(character)
    if changed:
        play.world.on_enter(changed)
        for character in changed:
            play.context.game.cast_rules.on_shown_or_hidden(play, character)
        one, many = ("is out of sight", "are out of sight") if visibility == "hidden" else ("appears", "appear")
        play.say(f"{listed(character.name for character in changed)} {one if len(changed) == 1 else many}.")
    if rest := [one.name for one in characters if one not in changed]:
        play.say(f"{listed(rest)}: {VISIBILITIES[visibility].lower()}.", gm_only=True)


@action(
    "Send an NPC off stage",
    group="NPCs",
    who="gm",
    icon="log-out",
    minor=True,
    keywords="leave leaves exit away people",
)
def send_off(form: AnyForm) -> None:
    """They leave the scene, and wait in People with their sheet, wounds and gear until you bring them on again."""
    context = form.context

    def why_not(character: Character) -> str | None:
        if not context.game.scene_rules.can_go_off_stage(character):
            return f"{character.name} cannot exist outside a scene. Dismiss or remove them instead."
        return why_cannot_leave(context, character)

    if not (npcs := [one for one in form.world.characters if not one.hero]):
        form.refuse("There are no NPCs in this scene.")
    leaving = form.picks("characters", "Who", npcs, least=1, why_not=why_not)
    form.gm_only = bool(leaving) and all(one.is_hidden for one in leaving)
    form.button, form.is_routine = "Send off", True
    play = form.done()
    tell_of(play, leaving, "leaves the scene", "leave the scene")
    send_off_stage(play, leaving, scene_goes_on=True)


@action("GM notes on a character", who="gm", icon="notebook-pen", minor=True)
def character_notes(form: AnyForm) -> None:
    """Only you can read these."""
    character = form.actor(form.world.characters)
    notes = read_edit(form, "notes", "Notes", character.notes)
    play = form.save()
    character.notes = notes
    play.say(f"Your notes on {character.name} are saved.", gm_only=True)


@action("Remove characters", group="Corrections", who="gm", icon="trash-2", minor=True)
def remove(form: AnyForm) -> None:
    """Remove characters and their sheets from the game. To keep an NPC for later, send them off stage instead."""
    leaving = form.picks("characters", "Who", form.world.characters, least=1)
    form.gm_only = all(character.is_hidden for character in leaving)
    for hero in leaving:
        if hero.seat and form.world.lost_in(hero) is not None:
            form.warn(
                f"{form.context.seat_name(hero.seat)} can then make a new character, as if {hero.name} were never lost."
            )
    play = form.done()
    for character in leaving:
        play.world.characters.remove(character)
        play.say(f"{character.name} is removed from the table.", gm_only=character.is_hidden)
