"""Taking several characters' turns in one form: a magi with their creatures, or all the foes."""

from collections import Counter
from collections.abc import Callable

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.steps import Steps
from tableside.engine.text import listed, sentence
from tableside.games.moonlands.beings import Being
from tableside.games.moonlands.conflict import can_hit, read_attack, read_full_defence, read_maneuver
from tableside.games.moonlands.spells import castable, read_casting
from tableside.games.moonlands.state import Story, Zone
from tableside.games.moonlands.summoning import can_summon, read_summoning
from tableside.games.moonlands.tags import PendingCosts
from tableside.games.moonlands.turns import Turn, read_actor, why_no_turn
from tableside.games.moonlands.zones import distance, routes

# Each character's fields list all the others as targets, so the form grows with the square of this number.
MOST_AT_ONCE = 20
DEEDS: dict[str, Callable[[Turn], None]] = {
    "Attack": read_attack,
    "Cast a spell": read_casting,
    "Summon": read_summoning,
    "Place an Aspect": read_maneuver,
    "Full defence": read_full_defence,
    "Nothing": lambda turn: None,
}


def _why_not(turn: Turn, deed: str) -> str | None:
    """Return the reason that the actor cannot take this action now, or None if they can.

    The form disables such an action, because choosing it would stop the form before the other characters' fields.
    """
    if deed == "Attack" and not can_hit(turn, turn.actor.reach):
        return "No opponent is in reach from there."
    if deed == "Cast a spell" and not castable(turn):
        return "No spell has both the Energy and a target in reach."
    if deed == "Summon" and not can_summon(turn.form, turn.actor):
        return "No creature can be summoned just now."
    return None


def _likely(turn: Turn) -> str:
    """Return the action to fill in: Summon if the actor has no creature, else a harmful spell, Attack or Full defence."""
    if not turn.world.creatures_of(turn.actor) and not _why_not(turn, "Summon"):
        return "Summon"
    if any("harm" in spell.strengths for spell in castable(turn)):
        return "Cast a spell"
    return "Full defence" if _why_not(turn, "Attack") else "Attack"


def _read_deed(turn: Turn) -> str:
    """Ask which action the actor takes, and return its label."""
    lacks = {"Cast a spell": not turn.actor.spells, "Summon": not turn.actor.rings}
    deeds = [deed for deed in DEEDS if not lacks.get(deed)]
    return turn.form.pick(
        f"{turn.prefix}do", "Action", deeds, default=_likely(turn), why_not=lambda deed: _why_not(turn, deed)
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


def _sum_up(form: Form[Story], being: Being, deed: str, first_note: int) -> str:
    """Remove the notes about one character's turn from the form, from `first_note` on, and return them as one line."""
    told, form.notes[first_note:] = form.notes[first_note:], []
    if deed and not any(note.endswith("%") for note in told):
        told.append(deed if told else f"{being.name}: {deed}")
    return " ".join(map(sentence, told)) or being.name


def _play_turns(form: Form[Story], members: list[Being], *, close_in: bool = False) -> Steps:
    """Ask for a move and an action for each of `members`, then finish the form and take all the turns.

    With `close_in`, the form fills in moves toward opponents, spreads attacks among them, and folds each turn into one
    line.
    """
    costs, turns = PendingCosts(form), []
    costs.aimed = Counter() if close_in else None
    for member in members:
        turn = Turn(costs, member, f"{member.id}_")
        form.layout.section("" if close_in else member.name)
        first, notes, deed = len(form.fields), len(form.notes), ""
        turn.read_move("to", "Moves to", may_run=True, likely=_toward_an_opponent(turn) if close_in else None)
        if not turn.is_over:
            turn.act(DEEDS[deed := _read_deed(turn)])
        summary = _sum_up(form, member, deed, notes) if close_in else ""
        for field in form.fields[first:]:
            field.look, field.summary = "row" if field.kind == "pick" else field.look, summary
        turns.append(turn)
    form.button = "Take the turn"
    play = form.done()
    play.say(f"The turn of {listed(turn.actor.name for turn in turns)}.", role="working")
    return [step for turn in turns for step in turn.take(play)]


def _ready(form: Form[Story]) -> list[Being]:
    """Return the characters who can take their turn now. Refuses if there is no conflict."""
    if not form.world.turns:
        form.refuse("There is no conflict going on.")
    return [being for being in form.world.fight.up() if not why_no_turn(form, being)]


@action("Take my side’s turn", group="Conflict", rule="Turns", icon="users")
def side_turn(form: Form[Story]) -> Steps:
    """A move and an action for each of yours who is up, all in one go."""
    world, ready = form.world, _ready(form)

    def side_of(being: Being) -> str:
        return being.side if world.leader(being).kind == "magi" else "foes"

    firsts = {side_of(being): being for being in reversed(ready)}
    ready_ids = {being.id for being in ready}
    first = read_actor(form, lambda being: being.id not in ready_ids or firsts[side_of(being)] is being)
    form.title = "Turn"
    return _play_turns(form, [being for being in ready if side_of(being) == side_of(first)])


@action("Play the foes’ turn", group="Conflict", who="gm", rule="Turns", icon="swords")
def enemies_turn(form: Form[Story]) -> Steps:
    """Every foe who is up closes in and attacks, unless you choose otherwise."""
    foes = [being for being in _ready(form) if not form.world.is_party(being)]
    if not foes:
        form.refuse("No foe can take a turn now.")
    form.title = "The foes’ turn"
    if len(foes) > MOST_AT_ONCE:
        form.note(f"These are the first {MOST_AT_ONCE} of {len(foes)}. The rest stay up, for another go.")
    return _play_turns(form, foes[:MOST_AT_ONCE], close_in=True)
