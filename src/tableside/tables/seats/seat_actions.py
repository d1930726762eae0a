"""Seats, and the links that open them."""

from tableside.engine import runner
from tableside.engine.actions import action
from tableside.engine.audience import GM_ONLY
from tableside.engine.base_form import BaseForm
from tableside.engine.cast import give_hero
from tableside.engine.common_fields import read_likeness
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.forms import NO_REAL_DICE
from tableside.engine.log import Line
from tableside.engine.play import Play
from tableside.engine.text import fold, listed
from tableside.engine.throws import DiceRoller
from tableside.engine.world import Character
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.devices.removal import check_may_make_links, remove_all_devices
from tableside.tables.history.recording import close_reroll_window, log_play, record_change
from tableside.tables.meta import TableMeta
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.tokens import matches_secret, new_token
from tableside.tables.seats.types import MAX_SEATS, Member
from tableside.tables.story import sheet_changes

JOIN = "join"


def read_name(form: BaseForm, meta: TableMeta, own: str = "", *, is_mine: bool = True) -> str:
    """Ask for a seat's name, which no other seat may have, and return it.

    `own` is the seat's current name. `is_mine` is false if the sender is naming someone else, which changes the
    wording.
    """
    name = form.text("name", "Your name" if is_mine else "Their name", own)
    if fold(name) != fold(own) and any(fold(name) == fold(member.name) for member in meta.seated()):
        advice = "If that is you, open your own link, or ask the GM for a new one." if is_mine else "Choose another."
        form.problem("name", f"Someone here is already called {name}. {advice}")
    return name


def check_invitation(table: TableDraft, invite: str) -> None:
    """Raise `NotYours` unless this is the table's present invitation."""
    if not matches_secret(invite, table.meta.private.invite):
        raise NotYours("That invitation does not work. It may have been replaced. Ask the GM for a new one.", "invite")


def take_seat(table: TableDraft, name: str) -> Member:
    """Add a seat, with no token yet, and log that it has joined. Raises `Refusal` if the table is full.

    The caller must have checked the invitation and the name.
    """
    member = _new_member(table, name)
    entry = table.new_entry(member, JOIN)
    entry.lines.append(Line(text=f"{name} joins the table."))
    table.append(entry)
    return member


def _new_member(table: TableDraft, name: str) -> Member:
    """Add a seat to the table and return it. Raises `Refusal` if the table is full."""
    meta = table.meta
    if len(meta.seated()) >= MAX_SEATS:
        raise Refusal(f"This table is full: the limit is {MAX_SEATS} people.", rule="Limits")
    meta.members.append(Member(id=f"s{len(meta.members) + 1}", name=name, joined=table.seq))
    return meta.members[-1]


@action(
    "Add a player who has no device",
    group="Characters",
    who="gm",
    icon="user-plus",
    minor=True,
    keywords="playtest solo alone",
)
def add_seat(form: TableForm) -> None:
    """You press the buttons for this player, or sit in their seat with “Playing as” to playtest alone. If they get a
    device later, make them a link in Settings.
    """
    # The new seat has no token. If it is given a hero, undo takes the hero back but leaves the seat.
    name = read_name(form, form.meta, is_mine=False)
    world = form.table.state.world
    waiting = [hero for hero in world.heroes_anywhere() if hero.seat is None]
    hero = form.maybe("hero", "Their character", waiting, nothing="Nobody yet")
    form.button = "Add player"
    command = form.done()
    member = _new_member(form.table, name)
    member.no_device = True
    if hero is None:
        command.say(f"{name} joins the table.")
        return
    world.switch_scene(world.scene_of(hero))
    command.entry.thread = world.thread_id
    play = Play(form.table.context(form.seat), DiceRoller(command.dice, form.meta.last_roll))
    play.say(f"{name} plays {hero.name}.")
    played = sheet_changes.played(form.table)
    give_hero(play, hero, member.id)
    runner.settle(play)
    log_play(command, play)
    _store_change_of_player(command, f"Give {hero.name} to {name}", [hero])
    form.table.changes.documents.update(sheet_changes.as_given(form.table, played))


def _store_change_of_player(command: Command, title: str, characters: list[Character]) -> None:
    """Store the state, put the change on the undo stack, and close the reroll windows in the characters' scenes.

    The caller has already changed who plays `characters`.
    """
    table, before = command.table, command.table.stored_state
    table.set_state(table.state)
    record_change(command, title, before, harmless=True)
    for character in characters:
        close_reroll_window(table, table.state.world.scene_of(character))


@action("My portrait and colour", icon="palette", minor=True)
def seat_likeness(form: TableForm) -> None:
    """This picture appears beside the posts that you write as yourself."""
    face = form.seat.face
    chosen = read_likeness(form, face)
    form.save().say(f"{form.seat.name} has a new look.")
    if chosen != face.likeness:
        form.seat.likeness = chosen


def _players(form: TableForm) -> list[Member]:
    """Return the members who have not left, without the GM."""
    return [member for member in form.meta.seated() if not member.gm]


@action("Change my name", minor=True)
def rename_seat(form: TableForm) -> None:
    """This is your own name at the table, not your character’s."""
    name = read_name(form, form.meta, form.seat.name)
    form.save().say(f"{form.seat.name} is now called {name}.")
    form.seat.name = name


@action("Mark as away or back", minor=True)
def away(form: TableForm) -> None:
    """While a player is away, they get no notifications, and the GM gets their turns and questions."""
    # A player can mark only themselves, and the GM can mark any player. Someone who is back can also take their
    # characters back from stand-ins, which is an undoable change.
    players = [member for member in _players(form) if form.seat.gm or member is form.seat]
    member = form.pick("seat", "Who", players, none="There are no players yet.")
    is_away = form.flag("away", "Away", not member.away)
    lent = [one for one in form.table.state.world.everyone() if one.seat == member.id and one.stand_in]
    names = listed(character.name for character in lent)
    takes_back = bool(lent) and not is_away and form.flag("take_back", f"Take {names} back from the stand-in", True)
    command = form.save()
    if is_away != member.away or not takes_back:
        command.say(f"{member.name} is {'away' if is_away else 'back'}.")
    member.away = is_away
    if takes_back:
        for character in lent:
            character.stand_in = None
        command.say(f"{member.name} plays {names} again.")
        _store_change_of_player(command, f"Take {names} back", lent)


@action("Roll my own dice", group="Dice", icon="dice-5", minor=True)
def own_dice(form: TableForm) -> None:
    """Roll real dice instead of letting Tableside roll. You will be asked to type in each result."""
    if not form.meta.real_dice:
        form.refuse(NO_REAL_DICE)
    uses_real_dice = form.flag("own_dice", "I roll my own dice", not form.seat.own_dice)
    form.save().say(
        f"{form.seat.name} {'rolls their own dice' if uses_real_dice else 'lets Tableside roll'} from now on."
    )
    form.seat.own_dice = uses_real_dice


@action("Replace someone’s link", who="gm", while_archived=True, changes_links=True)
def replace_link(form: TableForm) -> None:
    """Use this if a link is lost or leaked. The old link, its linked devices and its notifications all stop working."""
    # A player with no device now counts as having one.
    member = form.pick("seat", "Whose link", form.meta.seated(), guess=False)
    if form.meta.private.plays_in_discord(member.id):
        form.warn(f"{member.name} will be disconnected from Discord. To open the page, they can just type /page there.")
    form.button = "Make a new link"
    command = form.done()
    check_may_make_links(form.table, command.token_hash)
    command.say_to_sender(f"{member.name} has a new link.")
    if news := remove_all_devices(form.table, member.id):
        command.entry.lines += news
        command.entry.quiet = False
    form.meta.private.forget(member.id)
    command.new_links, member.no_device = [member.id], False


@action("New links for all players", who="gm", icon="link", minor=True, while_archived=True, changes_links=True)
def replace_links(form: TableForm) -> None:
    """Use this when the table has a new address. Players keep their characters, but their old links stop working."""
    # Nobody's link has been stolen, so emails and pings carry on, and the GM keeps the link that they are using.
    private = form.meta.private
    # Someone who joined in Discord has never had a link, and does not need one.
    in_discord = {seat for seat in private.devices if private.plays_in_discord(seat)} - private.token_hashes.keys()
    players = [member.id for member in _players(form) if not member.no_device and member.id not in in_discord]
    if not players:
        form.refuse("No player has joined yet. Send them the invitation instead.")
    form.button = "Make new links"
    command = form.done()
    check_may_make_links(form.table, command.token_hash)
    command.new_links = players
    command.say_to_sender("The players have new links.")


@action("Remove a player", who="gm", minor=True, changes_links=True)
def remove_seat(form: TableForm) -> None:
    """Their link stops working. Their posts stay, and another player can take their characters."""
    # The member is only marked as having left, since the log still names them. Storing the state again is what
    # unassigns their characters. By default the invitation is replaced too.
    member = form.pick("seat", "Player", _players(form), guess=False, none="There are no players yet.")
    help = "Otherwise they can use the old invitation to join again. The other players are not affected."
    new_invitation = form.flag("replace_invitation", "Replace the invitation", True, help=help)
    command = form.done()
    member.left = True
    form.meta.private.forget(member.id)
    for thread, _ in form.meta.reroll_windows():
        close_reroll_window(form.table, thread)
    form.table.set_state(form.table.state)
    command.say(f"{member.name} has left the table.")
    if new_invitation:
        form.meta.private.invite = new_token()
        command.say("There is a new invitation. The old one has stopped working.", GM_ONLY)


@action("Replace the invitation", who="gm")
def replace_invitation(form: TableForm) -> None:
    """The old invitation stops working. Players who have already joined are not affected."""
    form.done().say_to_sender("There is a new invitation.")
    form.meta.private.invite = new_token()


@action("Allow spectators", who="gm", icon="tv", minor=True, while_archived=True, changes_links=True)
def spectators(form: TableForm) -> None:
    """Get a link that lets anyone read the public story or open the TV view. Spectators cannot post or play."""
    # Opening keeps any existing link. Closing deletes it, so opening again makes a new one.
    private = form.meta.private
    is_open = form.flag("open", "Allow spectators", private.spectator is None)
    form.save().say("Spectators can now follow this table." if is_open else "This table is closed to spectators.")
    private.spectator = (private.spectator or new_token()) if is_open else None
