"""What the engine adds to `World` and `Game` must not get in the way of a plug-in that was written before it."""

from tableside import Character, Game, World
from tableside.engine.library import Library
from tableside.engine.play import Sitting
from tableside.engine.runner import TABLE
from tableside.engine.steps import State


class College(World[Character], kw_only=True):
    library: list[str] = []


def test_a_world_keeps_a_library_of_its_own():
    sitting = Sitting(Game("college"), State(world=College(library=["Bestiary"]), version=1), Library(), TABLE)
    assert sitting.world.library == ["Bestiary"]


def test_a_summary_can_be_asked_for_by_keyword():
    class Plain(Game):
        def sheet(self, sitting, character):
            return character.name

    assert Plain("plain").summary(sitting=None, character=Character(name="Ada")) == "Ada"
