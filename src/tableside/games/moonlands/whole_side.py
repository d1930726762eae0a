"""Taking several characters' turns in one form: a magi with their creatures, or all the foes."""

from collections import Counter
from collections.abc import Callable

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.steps import Steps
from tableside.engine.text import listed, sentence
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.conflict import can_hit, read_attack, read_full_defence, read_maneuver
from tableside.games.moonlands.spells import castable, read_casting
from tableside.games.moonlands.state import Story, Zone
from tableside.games.moonlands.summoning import can_summon, read_summoning
from tableside.games.moonlands.tags import PendingCosts
from tableside.games.moonlands.turns import Turn, read_actor, why_no_turn
from tableside.games.moonlands.zones import distance, routes

# Each character's fields list all the others as targets, so the form grows with the square of this number.
MOST_AT_ONCE = 20
TURN_ACTIONS: dict[str, Callable[[Turn], None]] = {
    "Attack": read_attack,
    "Cast a spell": read_casting,
    "Summon": read_summoning,
    "Place an Aspect": read_maneuver,
    "Full defence": read_full_defence,
    "Nothing": lambda turn: None,
}


def _why_cannot_do(turn: Turn, choice: str) -> str | None:
    """Return why the actor cannot take the action labelled `choice` now, or None if they can.

    Only Attack, Cast a spell and Summon can be ruled out. The form disables such an action, because choosing it would
    stop the form before the other characters' fields.
    """
    if choice == "Attack" and not can_hit(turn, turn.actor.reach):
        return "No enemy is in range from there."
    if choice == "Cast a spell" and not castable(turn):
        return "Every spell costs too much Energy, or has no target in range."
    if choice == "Summon" and not can_summon(turn.form, turn.actor):
        return "No creature can be summoned just now."
    return None


def _default_action(turn: Turn) -> str:
    """Return the label of the action to fill in, which is the first of these that the actor can do.

    They are Summon if the actor has no creature, Cast a spell if one would harm, Attack, and Full defence.
    """
    if not turn.world.creatures_of(turn.actor) and not _why_cannot_do(turn, "Summon"):
        return "Summon"
    if any("harm" in spell.strengths for spell in castable(turn)):
        return "Cast a spell"
    return "Full defence" if _why_cannot_do(turn, "Attack") else "Attack"


def _read_action(turn: Turn) -> str:
    """Ask which action the actor takes, and return its label."""
    lacks = {"Cast a spell": not turn.actor.spells, "Summon": not turn.actor.rings}
    choices = [choice for choice in TURN_ACTIONS if not lacks.get(choice)]
    return turn.form.pick(
        f"{turn.prefix}do",
        "Action",
        choices,
        default=_default_action(turn),
        why_not=lambda choice: _why_cannot_do(turn, choice),
    )


def _toward_an_opponent(turn: Turn) -> Zone | None:
    """Return the nearest Zone from which the actor could attack, or None if they already can or there is none."""
    world, actor = turn.world, turn.actor
    if can_hit(turn, actor.reach) or any("harm" in spell.strengths for spell in castable(turn)):
        return None
    ways, foes = routes(world, actor, actor.zone), world.foes_of(actor)
    near = [
        zone
        for zone in world.zones
        if ways.get(zone.id) and any(distance(world, zone.id, foe.zone) <= actor.reach for foe in foes)
    ]
    return min(near, key=lambda zone: sum(leg.cost for leg in ways[zone.id]), default=None)


def _collapse_notes(form: Form[Story], character: MoonlandsCharacter, choice: str, first_note: int) -> str:
    """Remove the form's notes on one character's turn, from index `first_note` on, and return them as one line.

    `choice` is the label of their action, or "". It is added to the line unless a note already gives a chance.
    """
    told, form.notes[first_note:] = form.notes[first_note:], []
    if choice and not any(note.endswith("%") for note in told):
        told.append(choice if told else f"{character.name}: {choice}")
    return " ".join(map(sentence, told)) or character.name


def _play_turns(form: Form[Story], members: list[MoonlandsCharacter], *, close_in: bool = False) -> Steps:
    """Ask for a move and an action for each of `members`, then finish the form and take all the turns.

    With `close_in`, the form fills in moves toward opponents, spreads attacks among them, and folds each turn into one
    line.
    """
    costs, turns = PendingCosts(form), []
    costs.aimed = Counter() if close_in else None
    for member in members:
        turn = Turn(costs, member, f"{member.id}_")
        form.layout.section("" if close_in else member.name)
        first, notes, choice = len(form.fields), len(form.notes), ""
        turn.read_move("to", "Moves to", may_run=True, likely=_toward_an_opponent(turn) if close_in else None)
        if not turn.is_over:
            turn.act(TURN_ACTIONS[choice := _read_action(turn)])
        summary = _collapse_notes(form, member, choice, notes) if close_in else ""
        for field in form.fields[first:]:
            field.look, field.summary = "row" if field.kind == "pick" else field.look, summary
        turns.append(turn)
    form.button = "Take the turn"
    play = form.done()
    play.say(f"The turn of {listed(turn.actor.name for turn in turns)}.", role="working")
    return [step for turn in turns for step in turn.take(play)]


def _ready(form: Form[Story]) -> list[MoonlandsCharacter]:
    """Return the characters who can take their turn now. Refuses if there is no conflict."""
    if not form.world.turns:
        form.refuse("There is no conflict going on.")
    return [character for character in form.world.fight.up() if not why_no_turn(form, character)]


@action("Play my whole turn", group="Conflict", rule="Turns", icon="users")
def side_turn(form: Form[Story]) -> Steps:
    """Choose a move and an action for your magi and each of their creatures, all in one form."""
    # A side is a magi with their creatures, or else all the foes who are not magi. The form asks for one character, and
    # plays everyone on that side who is ready.
    world, ready = form.world, _ready(form)

    def side_of(character: MoonlandsCharacter) -> str:
        return character.side if world.leader(character).kind == "magi" else "foes"

    firsts = {side_of(character): character for character in reversed(ready)}
    ready_ids = {character.id for character in ready}
    first = read_actor(form, lambda character: character.id not in ready_ids or firsts[side_of(character)] is character)
    form.title = "Turn"
    return _play_turns(form, [character for character in ready if side_of(character) == side_of(first)])


@action("Play the foes’ turn", group="Conflict", who="gm", rule="Turns", icon="swords")
def enemies_turn(form: Form[Story]) -> Steps:
    """Choose a move and an action for every foe at once. Each moves closer and attacks, unless you change that."""
    # One form takes the turns of up to `MOST_AT_ONCE` foes, with a move and an action filled in for each.
    foes = [character for character in _ready(form) if not form.world.is_party(character)]
    if not foes:
        form.refuse("No foe can take a turn now.")
    form.title = "The foes’ turn"
    if len(foes) > MOST_AT_ONCE:
        form.note(f"These are the first {MOST_AT_ONCE} of {len(foes)} foes. Open this form again for the rest.")
    return _play_turns(form, foes[:MOST_AT_ONCE], close_in=True)
