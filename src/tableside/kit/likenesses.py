"""Choosing an emblem and a colour."""

from typing import Any

from tableside.engine.actions import action
from tableside.engine.faces import COLOURS, EMBLEMS, Colour, Emblem, Likeness, least_used
from tableside.engine.fields import Fields
from tableside.engine.forms import Form
from tableside.engine.world import World


def _called(name: str) -> str:
    return name.replace("-", " ").capitalize()


def read_likeness(form: Fields, emblem: Emblem, colour: Colour) -> Likeness:
    """Ask for a colour and an emblem, starting from these."""
    colour = form.pick("colour", "Colour", COLOURS, default=colour, called=_called)
    form.look("colours")
    emblem = form.pick("emblem", "Emblem", EMBLEMS, default=emblem, called=_called)
    form.look("emblems")
    return Likeness(emblem, colour)


def free_colour(world: World[Any]) -> Colour:
    """A colour for a new hero, which no other has if that can be helped."""
    return least_used(world.face_of(hero).colour for hero in world.heroes())


@action("Emblem and colour", group="Characters", icon="palette", minor=True)
def likeness(form: Form[Any]) -> None:
    """Choose the face that stands beside a character's name."""
    character = form.actor(form.world.characters)
    face = form.world.face_of(character)
    chosen = read_likeness(form, face.emblem, face.colour)
    play = form.save()
    if chosen != Likeness(face.emblem, face.colour):
        character.likeness = chosen
    play.say(f"{character.name} has a new look.")
