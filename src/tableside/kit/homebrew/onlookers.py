"""Finding the characters who could react to someone else's roll or harm."""

from typing import Any

from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.earlier_values import was_unable
from tableside.kit.homebrew.reactions import reactions_to, reacts_to, relation_of
from tableside.kit.homebrew.rule_types import Event
from tableside.kit.world import AnyKitWorld


def _has_reactions_for_others(library: Library) -> bool:
    """Whether any entry in the library has a reaction to an ally's or a foe's roll or harm."""
    return any(one.whose != "yours" for entry in library.written for one in getattr(entry, "events", ()))


def has_onlookers(world: AnyKitWorld) -> bool:
    """Whether any of the table's packs has a reaction to someone else's roll or harm."""
    return world.library.once(_has_reactions_for_others)


def can_step_in(world: AnyKitWorld, onlooker: KitCharacter, subject: KitCharacter, event: Event) -> bool:
    """Whether a character is here, can act, and has a reaction to another's roll or harm.

    A player cannot step in for someone whose numbers are hidden, since the question would give those away.
    """
    is_seen = subject.visibility == "shown" or not (subject.is_hidden or world.player_of(onlooker) or onlooker.shared)
    if onlooker is subject or not (is_seen and world.scene_of(subject) == world.scene_of(onlooker)):
        return False
    whose = relation_of(world, onlooker, subject)
    is_able = not (onlooker.is_hidden or world.has_fallen(onlooker) or was_unable(world, onlooker))
    return is_able and any(one.reaction.whose == whose for one in reactions_to(onlooker, event))


def _onlookers(world: AnyKitWorld, event: Event, *subjects: KitCharacter) -> list[str]:
    """Return the ids of the characters in play who can step in for any of the `subjects`.

    There are none unless a pack at the table has a reaction to other people's rolls or harm.
    """
    if not has_onlookers(world):
        return []
    return [one.id for one in world.in_play() if any(can_step_in(world, one, whom, event) for whom in subjects)]


def onlookers_of(play: Play[Any], event: Event, *subjects: KitCharacter) -> list[str]:
    """Return the ids of those who can step in for any of some characters. Nobody can in a secret action."""
    return _onlookers(play.world, event, *subjects) if play.action.audience.is_public else []


def harm_must_wait(world: AnyKitWorld, victim: KitCharacter) -> bool:
    """Whether the victim, or anyone who could step in, has a reaction to harm. Its terms are not checked."""
    return reacts_to(victim, "harm") or bool(_onlookers(world, "harm", victim))
