"""The house rules that a Moonlands table can set."""

from typing import Annotated

from msgspec import Struct

from tableside.engine.editing import house_rule


class HouseRules(Struct, kw_only=True):
    """One table's house rules."""

    skill_points: Annotated[int, house_rule("Skill points", "What a new magi has to spend on skills.", ge=0, le=99)] = (
        20
    )
    skill_cap: Annotated[
        int, house_rule("Highest skill", "No skill of a magi or a creature goes above this.", ge=1, le=8)
    ] = 4
    power_points: Annotated[int, house_rule("Power points", "What a new magi has to spend on powers.", ge=0, le=99)] = (
        15
    )
    refresh: Annotated[
        int, house_rule("Refresh", "A new magi's Fate points at the start of each Story.", ge=0, le=20)
    ] = 3
    energy: Annotated[int, house_rule("Energy", "The length of a magi's track, before powers.", ge=1, le=50)] = 10
    energize: Annotated[
        int, house_rule("Energize", "The stress that a magi recovers each turn, before powers.", ge=0, le=50)
    ] = 4
    scene_clears_energy: Annotated[
        bool, house_rule("A scene clears stress", "Without this, only Energizing, a rest or a new Story does.")
    ] = True
    surcharge: Annotated[
        int, house_rule("Regional surcharge", "The extra Energy for another region's creature or spell.", ge=0, le=20)
    ] = 1
    minor: Annotated[int, house_rule("Minor consequence", "The stress that it absorbs.", ge=1, le=50)] = 2
    moderate: Annotated[int, house_rule("Moderate consequence", "The stress that it absorbs.", ge=1, le=50)] = 4
    severe: Annotated[int, house_rule("Severe consequence", "The stress that it absorbs.", ge=1, le=50)] = 6
    extreme: Annotated[int, house_rule("Extreme consequence", "The stress that it absorbs.", ge=1, le=50)] = 8
    ties_succeed: Annotated[
        bool, house_rule("Ties succeed", "A Challenge that equals its difficulty succeeds.", games_own=True)
    ] = False
    approve_tags: Annotated[bool, house_rule("Tags need a yes", "A player's tags wait for the Storyteller.")] = False
    max_tags: Annotated[
        int, house_rule("Most tags", "How many one Challenge can have. 0 is no limit.", ge=0, le=20)
    ] = 0
    free_tag_each: Annotated[
        bool,
        house_rule("A free tag each", "Every character, and not only the first, tags an Aspect free once a Story."),
    ] = False
    tag_after_roll: Annotated[
        bool, house_rule("Tag after the roll", "Each side is asked for more tags once the dice have fallen.")
    ] = False
    free_order: Annotated[bool, house_rule("Free order", "Everyone acts in any order within an Exchange.")] = False
    block_stops_spells: Annotated[
        bool, house_rule("Blocks stop spells", "A Block guards against harmful spells too.")
    ] = True
