"""The hooks through which a game says what happens when the party splits, joins or moves on."""

from collections.abc import Collection, Sequence
from typing import Any, Generic

from tableside.engine.base_form import BaseForm
from tableside.engine.play import Play
from tableside.engine.world import W


class SceneRules(Generic[W]):
    """A game's rules for moving between scenes. By default, only characters move.

    In each hook the world holds the scene concerned. `destination` and `other` are worlds that hold another scene, and
    only their `scene_fields` mean anything.
    """

    def with_followers(self, world: W, leaving: Sequence[Any]) -> list[Any]:
        """Return the characters who are leaving, and anyone who must go with them. By default nobody else goes."""
        return list(leaving)

    def warnings_on_leaving(self, world: W, leaving: Sequence[Any]) -> list[str]:
        """Return a sentence for each thing that is lost if these characters leave and the others stay.

        By default there are none.
        """
        return []

    def read_baggage(self, form: BaseForm, world: W) -> list[Any]:
        """Ask what else goes with the characters who leave. The result is passed to `move_baggage`.

        By default it asks nothing, and returns an empty list.
        """
        return []

    def move_baggage(self, play: Play[W], baggage: list[Any], destination: W) -> None:
        """Move the things that `read_baggage` returned into another scene. By default it does nothing."""

    def on_leave(self, play: Play[W], leaving: Sequence[Any], destination: W) -> None:
        """Called just before characters leave this scene. Put whatever goes with them into `destination`.

        By default it does nothing.
        """

    def warnings_on_joining(self, world: W, other: W) -> list[str]:
        """Return a sentence for each thing that `on_join` would lose or rearrange. By default there are none."""
        return []

    def on_join(self, play: Play[W], other: W) -> None:
        """Make everything in another scene a part of this one. By default, only its characters are brought in."""
        play.world.receive(other.characters)

    def lost_by_closing(self, world: W) -> list[str]:
        """Return the names of the things that are lost if this scene is closed and its heroes go elsewhere.

        By default there are none.
        """
        return []

    def warning_on_new_scene(self, world: W, left_behind: Collection[str]) -> str | None:
        """Return a warning for the form that starts the next scene, without the characters with these ids.

        By default it returns None.
        """
        return None

    def on_new_scene(self, play: Play[W], left_behind: Collection[str]) -> None:
        """Called as the next scene starts, just before the characters with these ids are left behind.

        By default it does nothing.
        """

    def loose_items(self, world: W) -> list[Any]:
        """Return the world's own list of the items that lie on the ground, if they would last into the next scene.

        By default there are none.
        """
        return []

    def follows_to_next_scene(self, foe: Any) -> bool:
        """Whether a foe who is still at the table is automatically present in the next scene.

        By default it returns True.
        """
        return True

    def outlasts_scene(self, world: W, character: Any) -> bool:
        """Whether the GM is likely to want a character after their scene has finished.

        By default, that is the party, hidden characters, and anyone with GM's notes.
        """
        return bool(world.is_party(character) or character.is_hidden or character.notes)

    def can_go_off_stage(self, character: Any) -> bool:
        """Whether an NPC can exist outside a scene. A summoned creature cannot, for example.

        By default it returns True.
        """
        return True

    def on_send_off(self, play: Play[W], leaving: Sequence[Any], *, scene_goes_on: bool) -> None:
        """Called just before NPCs go off stage. Clear whatever ties them to this scene, such as a grapple.

        By default it does nothing.
        """

    def on_return(self, play: Play[W], character: Any, missed: Sequence[str]) -> None:
        """Called when an NPC is back from off stage. `missed` has "scene" and "session" if those ended meanwhile.

        By default it does nothing.
        """
