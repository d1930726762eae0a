"""What happens to fights and clocks when scenes join or end."""

from collections.abc import Collection, Sequence
from typing import Any

from tableside.engine.play import Play
from tableside.engine.scene_rules import SceneRules
from tableside.kit.world import K


class KitSceneRules(SceneRules[K]):
    """The scene rules that all the games built from the kit share."""

    def warnings_on_joining(self, world: K, other: K) -> list[str]:
        """Return a warning that the fights merge, or that the others are drawn in, if either scene has a fight."""
        fight = world.fight
        if world.turns and other.turns:
            return [f"They become one {fight.name}, in {fight.round_name} {world.turns.round}. Newcomers act last."]
        return [f"The other characters join the {fight.name}, and act last."] if world.turns or other.turns else []

    def on_join(self, play: Play[K], other: K) -> None:
        """Bring another scene's characters into this one, and merge the two scenes' fights and clocks.

        If only one scene has a fight, the other's characters join it, unless they cannot act, are hidden or have
        withdrawn. If both scenes have the same clock, the one that has moved further is kept.
        """
        world = play.world
        outside = [one for scene in (world, other) if not scene.turns for one in scene.characters]
        world.fight.merge(play, other)
        clocks = sorted([*world.scene_clocks, *other.scene_clocks], key=lambda one: abs(one.value - one.first))
        world.scene_clocks = list({clock.id: clock for clock in clocks}.values())
        super().on_join(play, other)
        world.fight.add([one for one in outside if world.fight.is_able(one) and one.id not in world.withdrawn])

    def warning_on_new_scene(self, world: K, left_behind: Collection[str]) -> str | None:
        """Return a warning that says whether the fight ends or goes on, or None if there is no fight.

        It ends if it is decided without the characters whose ids are in `left_behind`.
        """
        if not world.turns:
            return None
        if world.fight.is_decided(without=left_behind):
            return f"The {world.fight.name} ends with the scene."
        return f"The {world.fight.name} continues in the new scene, unless you end it."

    def on_new_scene(self, play: Play[K], left_behind: Collection[str]) -> None:
        """End the fight if it is decided without the characters whose ids are in `left_behind`."""
        if play.world.turns and play.world.fight.is_decided(without=left_behind):
            play.world.fight.end(play)

    def on_send_off(self, play: Play[K], leaving: Sequence[Any], *, scene_goes_on: bool) -> None:
        """Forget that the NPCs have withdrawn from a fight, so that they can join one when they return."""
        ids = {one.id for one in leaving}
        play.world.withdrawn = [id for id in play.world.withdrawn if id not in ids]

    def on_return(self, play: Play[K], character: Any, missed: Sequence[str]) -> None:
        """Add the periods that ended while an NPC was off stage, such as "scene", to their `passed`.

        `periods.catch_up` later ends whatever lasted only that long.
        """
        character.passed += missed
