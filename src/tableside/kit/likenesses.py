"""Choosing a portrait, an emblem and a colour."""

from typing import Any

from tableside.engine.actions import action
from tableside.engine.faces import COLOURS, EMBLEMS, Emblem, Face, Likeness, unlike
from tableside.engine.forms import Form
from tableside.engine.play import Sitting
from tableside.engine.seated_fields import SeatedFields


def _called(name: str) -> str:
    return name.replace("-", " ").capitalize()


def read_likeness(form: SeatedFields, face: Face) -> Likeness:
    """Ask for a portrait, a colour and an emblem, starting from a face's."""
    portrait = form.image("portrait", "Portrait", face.portrait, look="portrait")
    colour = form.pick("colour", "Colour", COLOURS, default=face.colour, called=_called)
    form.look("colours")
    emblem = form.pick("emblem", "Emblem", EMBLEMS, default=face.emblem, called=_called)
    form.look("emblems")
    return Likeness(emblem, colour, portrait)


def new_face(sitting: Sitting[Any], emblem: Emblem | None = None) -> Face:
    """A face for a new hero, unlike the others' if that can be helped. It has the given emblem, if any."""
    world, players = sitting.world, [seat.id for seat in sitting.seats if not seat.gm]
    # Each player starts from another, since they often build at the same time.
    skip = players.index(sitting.seat.id) if sitting.seat.id in players else 0
    face = unlike([world.face_of(hero) for hero in world.heroes_anywhere()], skip)
    return Face(emblem or face.emblem, face.colour)


@action("Portrait and colour", group="Characters", icon="palette", minor=True)
def likeness(form: Form[Any]) -> None:
    """Choose the face that stands beside a character's name."""
    character = form.actor(form.world.characters)
    face = form.world.face_of(character)
    chosen = read_likeness(form, face)
    play = form.save()
    if chosen != face.likeness:
        character.likeness = chosen
    play.say(f"{character.name} has a new look.")
