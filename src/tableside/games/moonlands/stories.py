"""Scenes, sessions, Stories and milestones.

A new scene clears stress, creatures and Minor consequences. A new session also clears Moderate consequences, and a new
Story clears Severe ones and resets Fate points. For a character with an open action, these changes wait until it is
finished.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from tableside.content.adventures import MAX_SCENE_ASPECTS
from tableside.engine.actions import action
from tableside.engine.endings import end, left_behind, read_summary, why_harm_pending
from tableside.engine.forms import Form
from tableside.engine.leaving import LeftBehind, leave_behind, read_left_behind
from tableside.engine.play import Play
from tableside.engine.steps import Open
from tableside.engine.text import listed, listed_briefly, sentence
from tableside.games.moonlands.characters import Aspect, Ending, MoonlandsCharacter, PostponedEndings
from tableside.games.moonlands.content_types import Map
from tableside.games.moonlands.energy import placeholder_name, recover, undream
from tableside.games.moonlands.maps import lay_out, update_places
from tableside.games.moonlands.state import Story
from tableside.games.moonlands.tags import taggable
from tableside.kit.homebrew.periods import take_rest
from tableside.kit.scenes import open_scene, open_session, read_scene, read_wrap_up, show_session_change

_LEFT: tuple[Ending] = ("left",)
_CLEARS: dict[Ending, tuple[str, ...]] = {
    "scene": ("", "Minor"),
    "session": ("Minor", "Moderate"),
    "story": ("Moderate", "Severe"),
}


def _queue_endings(play: Play[Story], endings: Callable[[MoonlandsCharacter], list[Ending]]) -> None:
    """Queue the endings that `endings` returns for each character in this scene, for `catch_up` to apply.

    A character whose side is involved in an open action also keeps a snapshot of the Aspects that they can tag.
    """
    world, involved = play.world, left_behind(play.context)
    sides = {character.side for character in world.characters if character.id in involved}
    for character in world.characters:
        character.behind = character.behind or PostponedEndings(
            [], taggable(world, character) if character.side in sides else []
        )
        character.behind.endings += endings(character)


def catch_up(play: Play[Story]) -> None:
    """Apply the queued endings to each character whose side has no open action from before those endings.

    It works on this scene only, logs what each recovers from, and then updates everyone's place on the map.
    """
    world = play.world
    if behind := [character for character in world.characters if character.behind]:
        involved = left_behind(play.context)
        sides = {character.side for character in behind if character.id in involved}
        for character in behind:
            if character.behind and character.side not in sides:
                endings, character.behind = character.behind.endings, None
                if play.answered and _clears_stress(world, endings) and character.stress and character.kind == "magi":
                    play.note(
                        character, f"{character.name} catches up with the new scene, and recovers all their Energy."
                    )
                _apply_endings(play, character, endings)
        update_places(world)


def _clears_stress(world: Story, endings: list[Ending]) -> bool:
    """Whether the endings clear stress. A Story always does, and a scene does unless a house rule says otherwise."""
    return "story" in endings or ("scene" in endings and world.house_rules.scene_clears_energy)


def _apply_endings(play: Play[Story], character: MoonlandsCharacter, endings: list[Ending]) -> None:
    """Apply the end of a scene, a session or a Story to one character.

    A scene's end undreams a summoned creature. For anyone else it clears conflict state and usually stress, and puts a
    defeated magi back in play. Each ending removes the kinds of Aspect in `_CLEARS`, and a Story's end resets a hero's
    Fate points.
    """
    if character.magi and "scene" in endings:
        undream(play, character, rests=False)
        return
    if "scene" in endings:
        if character.is_active or (character.kind == "magi" and character.status not in ("left", "gone")):
            character.status = "left" if "left" in endings else "active"
            if _clears_stress(play.world, endings):
                character.stress = 0
        # A magi who was taken out is back in play by now, but a defeated foe does not come to the next scene.
        character.zone, character.wards = character.zone if character.is_active else None, []
        character.fell_earlier = not character.is_active
        character.exposed, character.consequences_in_conflict, character.moved, character.crossing = False, 0, 0, None
    kinds = {kind for ending in endings for kind in _CLEARS.get(ending, ())}
    for aspect in [aspect for aspect in character.aspects if aspect.kind in kinds]:
        character.aspects.remove(aspect)
        if aspect.kind:
            words = "" if aspect.name == placeholder_name(aspect.kind) else f": {aspect.name}"
            play.note(character, sentence(f"{character.name} recovers from their {aspect.kind} consequence{words}"))
    if "story" in endings:
        character.compelled_at = 0
        character.fate = character.refresh if character.hero else character.fate
        for casting in character.castings.values():
            casting.tags = []


def _warn_of_dropped(form: Form[Story]) -> None:
    """Add a warning to the form that any dropped relics will be lost with the scene."""
    if dropped := form.world.dropped:
        form.warn(
            f"Nobody has picked up these relics, so they will be lost: {listed(relic.name for relic in dropped)}."
        )


def _show_consequences_cleared(form: Form[Story], characters: Iterable[MoonlandsCharacter], ending: Ending) -> None:
    """Say on the form which kinds of consequence the ending will clear from these characters, if they have any."""
    held = {aspect.kind for one in characters for aspect in one.aspects}
    if kinds := listed(kind for kind in _CLEARS[ending] if kind and kind in held):
        form.will(f"{kinds} consequences clear.")


def _show_energy_recovered(form: Form[Story], left: LeftBehind) -> None:
    """Say on the form which magi recover their Energy as the scene ends. Those who go off stage or have left do not."""
    tired = [one for one in form.world.magi() if one.stress] if _clears_stress(form.world, ["scene"]) else []
    recovering = [one.name for one in tired if one.id not in left.ids and one.status not in ("left", "gone")]
    if len(recovering) == len(tired) > 0:
        form.will("Every magi recovers all their Energy.")
    elif recovering:
        form.will(f"These magi recover all their Energy: {listed_briefly(recovering)}.")


def _end_scene(play: Play[Story], *more: Ending, staying: Collection[str] = (), left: LeftBehind | None = None) -> None:
    """End the scene: end any conflict, discard dropped relics and temporary Aspects, and apply the ending to everyone.

    `more` holds any other endings to apply with it, such as "story". `staying` holds the ids of foes who are not in the
    next scene. Those who are `left` behind leave as they are. A character with an open action gets the endings later.
    """
    world = play.world
    _queue_endings(play, lambda character: ["scene", *more, *(_LEFT if character.id in staying else ())])
    if world.turns:
        world.fight.end(play)
    if left:
        leave_behind(play, left)
    for relic in world.dropped:
        play.say(f"Left behind: {relic.name}.")
    world.aspects, world.dropped = [], []
    for zone in world.zones:
        zone.aspects = [aspect for aspect in zone.aspects if aspect.kind]
    catch_up(play)


def _read_who_stays(form: Form[Story], coming: Collection[MoonlandsCharacter], settled: Sequence[Open]) -> LeftBehind:
    """Ask which of the NPCs who are not `coming` to the next scene are left behind.

    The page ticks all who are not hidden. For a program, the default is nobody, and they wait under Elsewhere.
    """
    npcs = [one for one in form.world.characters if not (one.hero or one.magi)]
    others = [one for one in npcs if one not in coming]
    likely = form.page_only_default([one for one in others if not one.is_hidden]) or ()
    form.layout.section("NPCs who stay behind", folded=True)
    return read_left_behind(form, form.context, likely, others if form.mode == "draw" else npcs, settled)


@action("Start a scene", group="Story", who="gm", rule="Fate points", icon="clapperboard")
def scene(form: Form[Story]) -> None:
    """Move the story to a new place or time."""
    # Ends the current scene and any conflict, and opens the next with its Aspects and map. Foes who are neither picked
    # nor left behind, such as those in an open action, stay at the table with the status "left".
    world, new = form.world, read_scene(form)
    aspects = form.names("aspects", "Scene Aspects, such as Thick fog", most=MAX_SCENE_ASPECTS)
    form.layout.help("Write one on each line. Anyone can use an Aspect for +2 on a roll.")
    keeps_map = bool(world.zones) and form.flag("keep_map", "Keep the map")
    map_entry = None if keeps_map else form.maybe("map", "Map", form.library.all(Map), nothing="No map")
    summary, settled = read_wrap_up(form)
    foes = [one for one in world.unhidden() if not (one.hero or one.magi) and one.status not in ("left", "gone")]
    able = [one for one in foes if one.is_active or one.kind == "magi"]
    here = [one for one in able if keeps_map and one.is_active and one.id not in world.withdrawn]
    coming = form.picks("foes", "NPCs who are in the new scene", able, default=here)
    if able:
        form.layout.help("Those whom you do not tick stay behind.")
    left = _read_who_stays(form, coming, settled)
    staying = [one for one in able if one not in coming]
    if waiting := [one.name for one in staying if one.id not in left.ids]:
        form.warn(f"These NPCs stay behind, until you bring them in: {listed_briefly(waiting)}.")
    if creatures := [one.name for one in world.characters if one.magi]:
        form.will(f"Summoned creatures vanish: {listed_briefly(creatures)}.")
    _show_energy_recovered(form, left)
    _show_consequences_cleared(form, [one for one in world.characters if one.id not in left.ids], "scene")
    if world.turns:
        form.warn("The conflict ends with the scene.")
    _warn_of_dropped(form)
    play = end(form, "scene", summary=summary, settled=settled)
    _end_scene(play, staying={one.id for one in staying}, left=left)
    open_scene(play, new)
    world.aspects = [Aspect(world.new_id("a"), name) for name in aspects]
    world.withdrawn = [id for id in world.withdrawn if id not in {one.id for one in coming}]
    if not keeps_map:
        lay_out(play, map_entry)


@action("Rest", group="Story", who="gm", rule="Energy", icon="tent", keywords="heal recover sleep camp")
def rest(form: Form[Story]) -> None:
    """The characters recover all their Energy, without ending the scene. Effects that last until a rest also end."""
    # Applies to the chosen characters and their creatures, except anyone with harm still to settle. It is refused in a
    # conflict.
    world = form.world
    if world.turns:
        form.refuse("Nobody can rest during a conflict. End the conflict first.")
    if not (able := [one for one in world.in_play() if not one.magi]):
        form.refuse("There is nobody to rest.")
    heroes = [one for one in able if one.hero]
    leaders = form.picks(
        "characters", "Who", able, least=1, default=heroes, why_not=lambda one: why_harm_pending(form, one)
    )
    play = form.save("Rest")
    resting = [one for one in world.with_creatures(leaders) if not why_harm_pending(form, one)]
    play.say(f"A rest for {listed(one.name for one in leaders)}.")
    for character in resting:
        recover(play, character, character.stress)
    take_rest(play, resting)


@action(
    "Start a session",
    group="Story",
    who="gm",
    rule="Fate points",
    icon="calendar",
    for_all=True,
    keywords="end the session",
)
def session(form: Form[Story]) -> None:
    """Use this each time that you meet again. The first session began with the table."""
    # Begins the next session in every scene. The endings are only queued here, and `catch_up` applies them.
    show_session_change(form)
    _show_consequences_cleared(form, form.world.everyone(), "session")
    play = end(form, "session", everywhere=True)
    open_session(play)
    for id in play.world.scene_ids():
        with play.world.in_scene(id):
            _queue_endings(play, lambda character: ["session"])


@action("Start a Story", group="Story", who="gm", rule="Fate points", icon="book-open", for_all=True)
def story(form: Form[Story]) -> None:
    """A Story is one whole adventure. Starting one ends the scene, resets everyone’s Fate points, makes every Aspect
    free to tag once more, and clears Severe consequences.
    """
    # Ends every open scene, counts as a rest for everyone, and gives the Storyteller one Fate point for each magi in
    # place of those that they had.
    world, title = form.world, form.text("title", "Title", required=False)
    heroes = world.players_magi()
    if rich := [f"{magi.name} {magi.fate - magi.refresh}" for magi in heroes if magi.fate > magi.refresh]:
        form.warn(f"Fate points above Refresh are lost: {listed(rich)}.")
    if world.is_split:
        form.warn("A new Story starts for the whole table, so every scene ends.")
    for id in world.scene_ids():
        with world.in_scene(id):
            _warn_of_dropped(form)
            if world.aspects:
                form.warn(f"The scene’s Aspects end with it: {listed_briefly([one.name for one in world.aspects])}.")
    play = end(form, "scene", "story", everywhere=True, summary=read_summary(form, world))
    for id in world.scene_ids():
        with world.in_scene(id):
            if world.aspects:
                play.say(sentence(f"These Aspects end with the scene: {listed(one.name for one in world.aspects)}"))
            _end_scene(play, "story")
            take_rest(play, world.characters)
            world.fate_unseen = 0
    world.story, world.tagged, world.storyteller.fate = world.story + 1, {}, len(heroes)
    play.say_everywhere(f"Story {world.story}{': ' + title if title else ''}", heading=True, role="session")
    play.say_everywhere("Each magi’s Fate points reset to their Refresh, and every Aspect is free to tag once more.")


@action("Leave the story", group="Characters", rule="Energy", icon="door-open", keywords="retire a magi dies death")
def retire(form: Form[Story]) -> None:
    """Retire a magi who has died or moved on. Their sheet is kept, and their player can make a new magi."""
    # Sets the magi's status to "gone".
    heroes = [one for one in form.world.heroes() if one.status != "gone"]
    magi = form.actor(heroes, why_not=lambda one: why_harm_pending(form, one))
    form.warn(f"{magi.name} takes no further part, unless the Storyteller corrects their status.")
    form.done().say(f"{magi.name} leaves the story.", role="grave")
    magi.status = "gone"


@action(
    "Declare a milestone",
    group="Growth",
    who="gm",
    rule="Fate points",
    icon="milestone",
    for_all=True,
    keywords="level up xp experience advancement",
)
def milestone(form: Form[Story]) -> None:
    """Each magi gains a skill point and a power point. A major milestone also adds 1 Refresh, which is the
    Fate points that they start each Story with. It lets them take an Extreme consequence again.
    """
    is_major = form.choose("size", "Milestone", {"lesser": "Lesser", "major": "Major"}) == "major"
    if not form.world.players_magi():
        form.refuse("There is no magi yet.")
    play = form.done()
    for magi in play.world.players_magi():
        magi.skill_points, magi.power_points = magi.skill_points + 1, magi.power_points + 1
        if is_major:
            magi.refresh += 1
            magi.extreme_used = False
    gains = "a skill point, a power point and 1 Refresh" if is_major else "a skill point and a power point"
    play.say_everywhere(f"A {'major' if is_major else 'lesser'} milestone: each magi gains {gains}.")
    play.say_everywhere("To spend the points, open your sheet and look under “Points to spend”.")
