"""Starting and ending scenes, and Recover, the week of rest that heals the heroes and refills their Gear.

When a scene ends, its Advantages end and Taken Out heroes return. For a hero who still has a question to answer, all of
that waits until they have answered it.
"""

from tableside.engine.actions import action
from tableside.engine.endings import end, left_behind, read_summary
from tableside.engine.forms import Form
from tableside.engine.leaving import leave_behind
from tableside.engine.play import Play
from tableside.engine.text import listed, sentence
from tableside.engine.world import Scene
from tableside.games.fellowship.characters import AnyCharacter, Hero, Outsider, PreviousScene
from tableside.games.fellowship.plans import describe_stage, move_plan, unfinished_plans, warn_of_destruction
from tableside.games.fellowship.state import Campaign
from tableside.kit.homebrew.periods import take_rest
from tableside.kit.scenes import open_scene, read_scene, read_who_stays, read_wrap_up


def clean_up_ended_scene(play: Play[Campaign], *, recovers: bool = False) -> None:
    """Clean up after a scene that has ended: its Advantages expire, the Overlord leaves, and the heroes are reset.

    This puts the world between scenes. A hero with an open question is reset later, by `reset_delayed_heroes`. If
    `recovers` is true, each hero also Recovers when they are reset.
    """
    world = play.world
    for hero in world.living():
        hero.behind = hero.behind or PreviousScene(world.overlord_present)
        hero.behind.recovers |= recovers
    for hero in world.heroes_here():
        # The living keep theirs until they are reset.
        if not hero.behind:
            hero.answers = []
    for advantage in world.advantages:
        advantage.lapsed = True
    # A shared Feast gives its bonus once between any two scenes, so it resets only if a scene was running.
    if not world.between_scenes:
        world.shared_bonus_used = False
    world.between_scenes, world.overlord_present = True, False
    _reset_finished_heroes(play)


def reset_delayed_heroes(play: Play[Campaign]) -> None:
    """Reset each hero whose reset at the end of a scene had to wait, if they have now answered their questions."""
    if any(hero.behind for hero in play.world.heroes_here()) or any(one.lapsed for one in play.world.advantages):
        _reset_finished_heroes(play)


def _reset_finished_heroes(play: Play[Campaign]) -> None:
    """Reset each hero who has no open question from the ended scene, and drop its Advantages once nobody needs them.

    A reset returns a Taken Out hero to play, and clears their partners, answers, `has_moved` and `had_offer`. If the
    others Recovered when the scene ended, the hero Recovers now.
    """
    world = play.world
    still_answering = left_behind(play.context)
    for hero in world.heroes_here():
        if hero.behind and hero.id not in still_answering:
            behind, hero.behind = hero.behind, None
            if hero.status == "taken_out":
                hero.status, hero.is_down = "active", False
                play.say(f"{hero.name} is back on their feet.")
            hero.has_moved, hero.had_offer, hero.partners, hero.answers = False, False, [], []
            if behind.recovers and hero.status == "active":
                _recover(world, hero)
    staying = [hero for hero in world.heroes_here() if hero.behind]
    world.advantages = [one for one in world.advantages if not one.lapsed or any(map(one.serves, staying))]


def _recover(world: Campaign, hero: Hero) -> None:
    """Heal the hero and their Companions, and refill the hero's own Gear, bringing back any that was lent or lost.

    A Companion is skipped if they are hidden or out of play, or if a hero with a Bond with them is still finishing the
    previous scene. Nothing is logged.
    """
    hero.marks = []
    for other in (one for one in world.everyone() if isinstance(one, Hero)):
        for item in [item for item in other.items if item.lent_by == hero.id]:
            other.items.remove(item)
            hero.items.append(item)
            item.lent_by = None
    for item in hero.items:
        if not item.found:
            item.uses, item.lost = item.starting_uses, False
    for companion in (one for one in world.everyone() if isinstance(one, Outsider) and hero.bonds_with(one)):
        # A Companion heals later if a hero could still use them to answer a question from the previous scene.
        is_wanted = any(other.behind and other.bonds_with(companion) for other in world.living())
        if companion.status == "active" and not (companion.is_hidden or is_wanted):
            for stat in companion.stats:
                stat.marked = False


def is_leader(character: AnyCharacter) -> bool:
    """Whether the character is an Overlord or a General who is still in play."""
    is_active = character.status == "active"
    return isinstance(character, Outsider) and character.role in ("overlord", "general") and is_active


def find_same_leader(world: Campaign, newcomer: AnyCharacter) -> Outsider | None:
    """Return the active Overlord or General who has the newcomer's name and role, in any scene, or None.

    It may be a hidden one, or the newcomer themselves if they are already in the world.
    """
    if not isinstance(newcomer, Outsider) or newcomer.role not in ("overlord", "general"):
        return None
    active = (one for one in world.everyone() if isinstance(one, Outsider) and one.status == "active")
    return next((one for one in active if (one.name, one.role) == (newcomer.name, newcomer.role)), None)


def update_overlord_presence(play: Play[Campaign], character: AnyCharacter) -> None:
    """Update whether the Overlord is present, after `character` has entered, been revealed or been hidden.

    Only an Overlord who is in play changes it. Hiding one in a secret action does not, because players would see that.
    """
    if isinstance(character, Outsider) and character.role == "overlord" and character.status == "active":
        if not character.is_hidden:
            play.world.overlord_present = True
        elif not play.action.secret:
            play.world.overlord_present = False


def _show_what_ends(form: Form[Campaign]) -> None:
    """Say on the form that Advantages will end and that Taken Out heroes will return, if there are any of each."""
    if any(not one.lapsed for one in form.world.advantages):
        form.will("All Advantages end.")
    if fallen := listed(hero.name for hero in form.world.living() if hero.status == "taken_out"):
        form.will(f"{fallen} will no longer be Taken Out.")


@action("Start a scene", group="Story", who="gm", rule="Heroes", icon="clapperboard")
def scene(form: Form[Campaign]) -> None:
    """Move the story to a new place or time."""
    # Ends the current scene and starts the next. Loot that nobody took is lost, and the NPCs whom the GM leaves
    # behind go off stage or are discarded.
    new = read_scene(form)
    is_present = form.flag(
        "overlord",
        "The Overlord is present",
        help="The Overlord is the main villain. While present, they make an offer to any hero who is Taken Out.",
    )
    summary, settled = read_wrap_up(form)
    left = read_who_stays(form, settled)
    _show_what_ends(form)
    if any(hero.marks for hero in form.world.living()):
        form.note("Each hero can still Feast to heal, until they make a Move or take damage.")
    if finds := listed(item.name for item in form.world.finds):
        form.warn(f"Nobody has picked up this Gear, so it will be lost: {finds}.")
    play = end(form, "scene", summary=summary, settled=settled)
    if finds:
        play.say(f"Left behind: {finds}.")
    play.world.finds = []
    leave_behind(play, left)
    open_scene(play, new)
    # The old scene is cleaned up second, so that lines such as "back on their feet" come under the new heading.
    clean_up_ended_scene(play)
    play.world.between_scenes, play.world.overlord_present = False, is_present
    if is_present:
        play.say("The Overlord is here.")


@action("End the scene", group="Story", who="gm", rule="Heroes", icon="sunset")
def end_scene(form: Form[Campaign]) -> None:
    """Take a break between scenes, in which the heroes can Feast to heal."""
    if form.world.between_scenes:
        form.refuse("The heroes are between scenes already.")
    _show_what_ends(form)
    play = end(form, "scene", summary=read_summary(form, form.world))
    play.say("The scene ends.")
    play.world.scene = Scene(number=play.world.scene.number, title="Between scenes")
    clean_up_ended_scene(play)


@action("Bring in or send away the Overlord", group="Story", who="gm", rule="The Overlord", icon="crown")
def overlord_presence(form: Form[Campaign]) -> None:
    """While the Overlord is in the scene, they make an offer to any hero who is Taken Out."""
    was_present = form.world.overlord_present
    is_present = form.flag("present", "The Overlord is present", not was_present)
    if form.mode == "draw":
        # There is only one thing to do, and a box that is ticked for it would read as how things stand.
        form.fields.pop()
        form.will("The Overlord leaves the scene" if was_present else "The Overlord enters the scene")
    form.save("Send them away" if was_present else "Bring them in").say(
        "The Overlord is here." if is_present else "The Overlord is gone, for now."
    )
    form.world.overlord_present = is_present


@action(
    "Recover",
    group="Rewards",
    who="gm",
    rule="Recover",
    icon="heart-pulse",
    for_all=True,
    keywords="heal rest sleep camp",
)
def recover(form: Form[Campaign]) -> None:
    """The heroes rest for a week in a safe place. They heal every stat, and their Gear refills. Then the Overlord’s
    plans advance.
    """
    # Ends every scene, even when the party is split. The house rules say whether one plan advances or all of them.
    world = form.world
    havens = [one for one in world.communities if one.has_fellowship]
    haven = form.maybe("haven", "Where", havens, nothing="Another safe place", default=next(iter(havens), None))
    place = haven.name if haven else form.text("place", "The safe place", "a safe place")
    plans = unfinished_plans(world)
    if plans and world.house_rules.plans_advance == "one":
        plans = [form.pick("plan", "The plan that advances", plans, note=describe_stage)]
    for plan in plans:
        warn_of_destruction(form, plan, plan.stage + 1)
    if world.is_split:
        form.warn("The whole fellowship Recovers, so every scene ends.")
    play = end(form, "scene", everywhere=True, summary=read_summary(form, world))
    play.say_everywhere(
        f"The fellowship Recovers for a week, in {sentence(place)} Every stat is healed, and their Gear is refilled."
    )
    for id in world.scene_ids():
        with world.in_scene(id):
            world.scene = Scene(number=world.scene.number, title="Between scenes")
            clean_up_ended_scene(play, recovers=True)
            take_rest(play, [one for one in world.characters if world.is_party(one)])
    for plan in plans:
        move_plan(play, plan, plan.stage + 1)
    if not plans:
        play.say(
            "The Overlord has no plan to advance. Use “Add a plan for the Overlord” to give them one.", gm_only=True
        )
