"""Moving a fight through its turns and rounds, and the actions that manage the turn order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.game import Turn
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Listing, Panel, Row, offer
from tableside.engine.steps import Open
from tableside.engine.text import listed
from tableside.kit.fights import Turns
from tableside.kit.homebrew import periods
from tableside.kit.world import AnyKitWorld


def advance(play: Play[Any]) -> None:
    """Move the fight on: end it if it is decided, or else start any round and turns that are due.

    It also ends the traits whose last turn is over. A character's turn does not begin while an open question holds
    them. A new round's log lines are held back until the last round's actions finish. Without a fight, it does nothing.
    """
    world: AnyKitWorld = play.world
    turns = world.turns
    if turns is None:
        return
    fight = world.fight
    turns.has_had_foes = turns.has_had_foes or len(set(map(world.is_party, fight.fighters()))) > 1
    if world.withdrawn:
        world.withdrawn = [id for id in world.withdrawn if id not in turns.order and world.find(id)]
    for character in filter(None, map(world.find, turns.done)):
        if character.traits:
            periods.finish_turn(play, character)
    with world.read_only():
        is_decided, up = fight.is_decided(), fight.up()
    if is_decided:
        fight.end(play)
        return
    if turns.untold and not play.answered and play.lines and play.lines[0].to.is_public:
        _log_held_back_lines(play, turns, at=0)
    told = len(play.lines)
    is_new_round = not up and any(map(fight.is_able, fight.fighters()))
    if is_new_round:
        _log_held_back_lines(play, turns, at=told)
        told = len(play.lines)
        fight.begin_round(turns)
        play.say(f"{fight.round_name} {turns.round}", heading=True)
        up = fight.up()
    begun = set(turns.begun)
    beginning = [one for one in up if one.id not in begun]
    held = play.context.held() if beginning else {}
    for character in beginning:
        if not (character.id in held or fight.leader(character).id in held):
            turns.begun.append(character.id)
            fight.begin_turn(play, character)
            periods.begin_turn(play, character)
    # The new round starts at once, but its log lines wait, so that its heading comes after the last round's rolls.
    if is_new_round or turns.untold:
        turns.untold += play.lines[told:]
        del play.lines[told:]
        if not _unfinished_actions(play):
            _log_held_back_lines(play, turns, at=told)


def _unfinished_actions(play: Play[Any]) -> list[Open]:
    """Return this scene's unfinished public actions that a new round's heading should wait for."""
    return [one for one in play.context.open_here() if one.involved() and one.audience.is_public and not one.back_in]


def _log_held_back_lines(play: Play[Any], turns: Turns, at: int) -> None:
    """Insert the round's held-back lines into the log at index `at`.

    Any older action that is still unfinished is marked, so that it says "Back in Round 1" when it continues.
    """
    if not turns.untold:
        return
    for overtaken in _unfinished_actions(play):
        if not overtaken.id.startswith(f"{play.context.seq}-"):
            overtaken.back_in = f"{play.world.fight.round_name} {turns.round - 1}"
    play.lines[at:at], turns.untold = turns.untold, []


def awaited_turns(context: SeatContext[Any]) -> list[Turn]:
    """Return a `Turn` for each player who is being waited for, and one for the GM if their characters are up.

    A character whose turn has not begun yet is left out.
    """
    world: AnyKitWorld = context.world
    if world.turns is None:
        return []
    begun, by_player = set(world.turns.begun), defaultdict(list)
    for character in world.fight.up():
        if character.id in begun:
            by_player[world.player_of(character)].append(character)
    return [
        Turn(
            key=f"{world.turns.id}-{world.turns.round}",
            characters=characters,
            skip=offer("End turn", "end_turn", characters=[one.id for one in characters]),
        )
        for characters in by_player.values()
    ]


def turn_panel(context: SeatContext[Any]) -> list[Panel]:
    """Return the panel that shows the turn order, or no panel if there is no fight."""
    world: AnyKitWorld = context.world
    if world.turns is None:
        return []
    rows, done = [], set(world.turns.done)
    for one in world.fight.fighters():
        is_up = world.fight.is_up_now(one)
        tags = ["up now"] if is_up else ["has acted"] if one.id in done else []
        offers = (
            [offer("End turn", "end_turn", characters=[one.id])] if is_up and world.plays(context.seat, one) else []
        )
        rows.append(
            Row(one.name, tags=tags, struck=not world.fight.is_able(one), marked=is_up, offers=offers, character=one.id)
        )
    offers = [
        offer("Add to the turn order", "join_fight"),
        offer("Change the turn order", "reorder"),
        offer("Flee or withdraw", "leave_fight"),
        offer(f"End the {world.fight.name}", "end_fight"),
    ]
    return [
        Panel(
            f"{world.fight.round_name} {world.turns.round}",
            [Listing("", rows)],
            first=True,
            is_order=True,
            offers=offers,
        )
    ]


def _turns(form: Form[AnyKitWorld]) -> Turns:
    """Return the current fight's state, or refuse the form if there is no fight."""
    return form.world.turns or form.refuse(f"There is no {form.world.fight.name} going on.")


@action("End turn", group="Turns", rule="Turns", icon="skip-forward", upkeep=True, page_follows="never")
def end_turn(form: Form[AnyKitWorld]) -> None:
    """End a turn without doing anything more. The GM can use this to skip anyone’s turn."""
    _turns(form)
    mine = [character for character in form.world.fight.up() if form.plays(character)]
    if not mine:
        form.refuse("It is not your turn.")
    ending = form.picks("characters", "Whose turn", mine, least=1, default=mine)
    play = form.done()
    for character in ending:
        play.world.fight.end_turn(character)
        play.say(f"{character.name}’s turn ends.")


def _read_fighters(form: Form[AnyKitWorld], among: Sequence[Any]) -> list[Any]:
    """Ask the sender to choose fighters from `among`, and return them.

    If a side shares one place in the turn order, choosing one of its members also chooses its others in `among`.
    """
    world = form.world
    leaders = {world.fight.leader(one).id for one in form.picks("characters", "Who", among, least=1)}
    chosen = [one for one in among if world.fight.leader(one).id in leaders]
    if any(world.fight.leader(one) is not one for one in chosen):
        form.note(f"They share a turn, so this applies to {listed(one.name for one in chosen)}.")
    return chosen


@action("Add to the turn order", group="Turns", who="gm", rule="Turns", icon="log-in")
def join_fight(form: Form[AnyKitWorld]) -> None:
    """Add characters to the fight. They act last in this round."""
    _turns(form)
    world = form.world
    outside = [one for one in world.unhidden() if not world.fight.includes(one) and world.fight.is_able(one)]
    if not outside:
        form.refuse("Everyone who can act is already in the turn order.")
    joining = _read_fighters(form, outside)
    play = form.done()
    play.world.on_enter(joining)
    play.say(f"Joining the {play.world.fight.name}: {listed(character.name for character in joining)}.")


@action("Flee or withdraw", group="Turns", who="gm", rule="Turns", icon="log-out")
def leave_fight(form: Form[AnyKitWorld]) -> None:
    """Remove characters from the turn order when they flee or surrender. They stay in the scene."""
    # They are recorded as `withdrawn`, so that they are not drawn in again by default.
    turns = _turns(form)
    leaving = _read_fighters(form, form.world.fight.fighters())
    play = form.done()
    for character in leaving:
        turns.order.remove(character.id)
        play.world.withdrawn.append(character.id)
    play.say(f"Leaving the {play.world.fight.name}: {listed(character.name for character in leaving)}.")


@action("Change the turn order", group="Turns", who="gm", rule="Turns", icon="arrow-down-up", minor=True)
def reorder(form: Form[AnyKitWorld]) -> None:
    """Move a character earlier or later in the turn order."""
    turns = _turns(form)
    world = form.world
    chosen = form.pick("character", "Who", world.fight.fighters())
    moved = world.fight.leader(chosen)
    if moved is not chosen:
        form.note(f"{chosen.name} acts with {moved.name}, so the two move together.")
    others = [character for character in world.fight.fighters() if world.fight.leader(character) is not moved]
    after = form.maybe("after", "Acts after", others, nothing="Nobody (acts first)")
    play = form.save("Reorder")
    turns.order.remove(moved.id)
    turns.late = [id for id in turns.late if id != moved.id]
    turns.order.insert(turns.order.index(after.id) + 1 if after else 0, moved.id)
    play.say(f"{moved.name} now acts {'after ' + after.name if after else 'first'}.")


@action("End the fight", group="Turns", who="gm", rule="Turns", icon="flag")
def end_fight(form: Form[AnyKitWorld]) -> None:
    """Stop taking turns. Everyone can act freely again."""
    _turns(form)
    play = form.done()
    play.world.fight.end(play)
