"""Several scenes at once, as when the party splits.

A world holds one scene at a time, so a rule that ignores the other scenes can neither change nor reveal them. Each
other scene is stored as a separate world, of which only the `scene_fields` are used.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import Struct

FIRST_THREAD = "t1"


def by_age(id: str) -> tuple[int, str]:
    """Return a sort key that puts ids in the order in which they were made, so that "t2" comes before "t10"."""
    return len(id), id


class Scenes(Struct, kw_only=True, dict=True):
    """The part of a world that switches between scenes. A scene has the same id as its thread."""

    # The fields that each scene has for itself. All others are the whole table's.
    scene_fields: ClassVar[tuple[str, ...]] = ("thread_id", "is_private")

    thread_id: str = FIRST_THREAD
    # Only its own players know what goes on in it. The table keeps this up to date, since undo must leave it alone.
    is_private: bool = False

    # The state's list of the other scenes. Unannotated at run time, or msgspec would store it here too.
    if TYPE_CHECKING:
        _elsewhere: Sequence[Any] = ()
    else:
        _elsewhere = ()

    @property
    def is_split(self) -> bool:
        """Whether there is more than one scene. The answer may be a secret."""
        return bool(self._elsewhere)

    def scene_ids(self) -> list[str]:
        """Return the id of every scene, including private ones, the oldest first."""
        if not self._elsewhere:
            return [self.thread_id]
        return sorted([self.thread_id, *(other.thread_id for other in self._elsewhere)], key=by_age)

    def first_public_scene(self) -> str:
        """Return the id of the oldest public scene. A table always has one."""
        return min((one.thread_id for one in [self, *self._elsewhere] if not one.is_private), key=by_age)

    def switch_scene(self, thread_id: str) -> None:
        """Make another scene the present one, by swapping in its `scene_fields`. Raises `KeyError` if there is none."""
        if thread_id != self.thread_id:
            other = {one.thread_id: one for one in self._elsewhere}[thread_id]
            for name in self.scene_fields:
                held = getattr(self, name)
                setattr(self, name, getattr(other, name))
                setattr(other, name, held)

    def in_scene(self, thread_id: str) -> AbstractContextManager[None]:
        """Make another scene the present one for the length of a `with` block. Raises `KeyError` if there is none."""
        return _InScene(self, thread_id)


class _InScene:
    """A `with` block for `in_scene`. It is a class because rules enter many, and `contextmanager` is slow."""

    def __init__(self, scenes: Scenes, thread_id: str) -> None:
        self._scenes, self._wanted, self._held = scenes, thread_id, scenes.thread_id

    def __enter__(self) -> None:
        """Switch the world to the wanted scene."""
        self._scenes.switch_scene(self._wanted)

    def __exit__(self, *error: object) -> None:
        """Switch back to the scene that was the present one before, even if the block raised."""
        self._scenes.switch_scene(self._held)
