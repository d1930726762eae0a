"""NPCs who are off stage, which means in no scene. The table stores their sheets outside the state."""

from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from tableside.engine.world import PrivateText, World


class StoryTime(Struct, frozen=True):
    """A point in the story: a thread, the number of the scene that is being played there, and the session."""

    thread: str
    scene: int
    session: int

    @classmethod
    def now(cls, world: World[Any]) -> "StoryTime":
        """Return the point that the world's present scene has reached."""
        return cls(world.thread_id, world.scene.number, world.session)

    def periods_ended_by(self, later: "StoryTime") -> list[str]:
        """Return which of "scene" and "session" have ended between this point and a later one."""
        is_same_scene = (self.thread, self.scene) == (later.thread, later.scene)
        return ["scene"] * (not is_same_scene) + ["session"] * (self.session != later.session)


@dataclass(eq=False)
class Departure:
    """An NPC as they were when they went off stage, with the private text that their sheet has placeholders for."""

    character: Any
    private_text: list[PrivateText]
    left: StoryTime


class OffStage:
    """Finds the NPCs who are off stage. This base class is for a game that has no table, and finds nobody."""

    def named(self, world: World[Any], name: str) -> list[Departure]:
        """Return the off-stage NPCs who have this name and a sheet. Only the GM may learn of them.

        This base class always returns an empty list.
        """
        return []
