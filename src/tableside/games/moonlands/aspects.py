"""Writing, rewording and removing Aspects.

An Aspect is a phrase, such as "Afraid of deep water", that belongs to a character, a Zone or the scene. A magi has up
to seven permanent ones.
"""

from tableside.engine.actions import action
from tableside.engine.editing import wants_removal
from tableside.engine.forms import Form
from tableside.engine.seats import Seat
from tableside.engine.text import sentence
from tableside.games.moonlands.characters import SEVERITIES, Aspect, MoonlandsCharacter
from tableside.games.moonlands.energy import PERMANENT_KINDS
from tableside.games.moonlands.state import Story, Zone

MAX_ASPECTS = 7
# A magi's own player writes this many of the seven, and other players write the rest.
OWN_ASPECTS = 5


def count_permanent_aspects(magi: MoonlandsCharacter) -> int:
    """Count the magi's permanent Aspects. An Extreme consequence counts, because it replaced one."""
    return sum(aspect.kind in PERMANENT_KINDS for aspect in magi.aspects)


def why_cannot_write_aspect(seat: Seat, world: Story, magi: MoonlandsCharacter) -> str | None:
    """Return the reason that the seat may not write the magi's next permanent Aspect, or None if it may.

    A magi has at most seven. Their own player writes up to the fifth, and other players write the last two. The
    Storyteller may write any.
    """
    is_own = not seat.gm and world.plays(seat, magi)
    if count_permanent_aspects(magi) >= MAX_ASPECTS:
        return f"{magi.name} has all {MAX_ASPECTS} Aspects."
    if is_own and count_permanent_aspects(magi) >= OWN_ASPECTS:
        return "The last two Aspects are written by other players."
    if not (is_own or seat.gm) and count_permanent_aspects(magi) < OWN_ASPECTS:
        return f"{magi.name}’s own player must write the first {OWN_ASPECTS} Aspects."
    return None


@action("Write an Aspect from the past", group="Growth", rule="Magi", icon="quote", upkeep=True)
def write_aspect(form: Form[Story]) -> None:
    """Add a phrase about a magi’s past, such as “Raised by wolves”. You write three for your own magi, and other
    players write two more.
    """
    # Adds one permanent Aspect to a hero, who need not be the sender's own.
    heroes = sorted(form.world.visible_heroes(), key=lambda one: not form.plays(one))
    magi = form.pick("magi", "Magi", heroes, why_not=lambda one: why_cannot_write_aspect(form.seat, form.world, one))
    name = form.text("aspect", "The Aspect")
    play = form.done()
    magi.aspects.append(Aspect(play.world.new_id("a"), name, "Past"))
    play.say(f"From {magi.name}’s past: {sentence(name)}")


@action("Add an Aspect", group="Story", who="gm", rule="Aspects", icon="quote")
def add_aspect(form: Form[Story]) -> None:
    """Add a phrase, such as “Thick smoke”, to the scene, a Zone or a character. Anyone can tag it for +2."""
    # An Aspect on the scene is temporary, and one on a Zone is permanent. On a character it can be either, or it can
    # fill a free consequence slot.
    world = form.world
    places: list[Zone | MoonlandsCharacter] = [*world.zones, *world.characters]
    on = form.maybe("on", "Put it on", places, nothing="The scene")
    name = form.text("aspect", "The Aspect")
    kind = "Nature" if isinstance(on, Zone) else ""
    if isinstance(on, MoonlandsCharacter):
        kinds = {slot.title(): f"A {slot.title()} consequence" for slot in on.free_slots() if slot != "extreme"}
        kind = form.choose("kind", "How long does it last?", {"": "For this scene", "Past": "Permanently"} | kinds)
        form.gm_only = on.visibility != "shown"
    play = form.done()
    (on or world).aspects.append(Aspect(world.new_id("a"), name, kind))
    play.say(f"A new Aspect on {on.name if on else 'the scene'}: {sentence(name)}")


@action("Change an Aspect", rule="Aspects", upkeep=True)
def reword(form: Form[Story]) -> None:
    """Players can name their own consequences here. The Storyteller can change or remove any Aspect."""
    # Renames an Aspect. The Storyteller can also remove it, or set whether its next tag is free.
    world = form.world
    holders: list[Story | Zone | MoonlandsCharacter] = [world, *world.zones, *world.characters]
    held = {
        aspect.id: (aspect, holder)
        for holder in holders
        for aspect in holder.aspects
        if form.seat.gm
        or (isinstance(holder, MoonlandsCharacter) and form.plays(holder) and aspect.kind.lower() in SEVERITIES)
    }
    aspect = form.pick(
        "aspect", "Aspect", [aspect for aspect, _ in held.values()], none="You have no consequence to name."
    )
    holder = held[aspect.id][1]
    form.gm_only = isinstance(holder, MoonlandsCharacter) and holder.visibility != "shown"
    if form.seat.gm and wants_removal(form):
        form.done().say(f"An Aspect is removed: {sentence(aspect.name)}")
        holder.aspects.remove(aspect)
        return
    name = form.text("name", "New wording", aspect.name)
    was_free = not world.tagged.get(aspect.id)
    is_free = form.flag("free", "Its next tag is free", was_free) if form.seat.gm else was_free
    play = form.save()
    tagging = (
        ""
        if is_free == was_free
        else ", and its next tag is free"
        if is_free
        else ", and its next tag costs a Fate point"
    )
    play.say(f"“{aspect.name}” is now “{name}”{tagging}.")
    aspect.name = name
    if is_free != was_free:
        world.tagged[aspect.id] = [] if is_free else [magi.id for magi in world.everyone()]
