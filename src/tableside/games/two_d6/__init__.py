"""2D6: a light adventure game for one to three evenings."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tableside.engine.errors import Refusal
from tableside.engine.forms import Form
from tableside.engine.library import Content, Library, as_entry
from tableside.engine.play import Play, Sitting
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.games.two_d6 import (
    acting,
    carrying,
    checks,
    combat,
    creation,
    enemies,
    fate,
    grapples,
    legacy,
    loot,
    maneuvers,
    rest,
    sheets,
    wounds,
)
from tableside.games.two_d6.content_types import (
    ATTRIBUTES,
    Ability,
    Beast,
    Enemy,
    Gear,
    Maneuver,
    ReadyCharacter,
    WoundTable,
)
from tableside.games.two_d6.forecast import FightForecaster
from tableside.games.two_d6.state import Adventure, Adventurer
from tableside.games.two_d6.upgrades import to_version_2
from tableside.kit import moves as pack_moves
from tableside.kit import turns as taking_turns
from tableside.kit.fate import lose_and_gain_fate
from tableside.kit.game import KitGame, Possession
from tableside.kit.move_types import Effects, OwnMove, Result


class TwoD6(KitGame[Adventure]):
    """The game `2d6`."""

    name = "2D6"
    blurb = (
        "Quick, dangerous adventure for an evening or three. Weapons break, Wounds have names, and the dead still help."
    )
    hue = 28
    backdrop = "embers"
    world = Adventure
    chapters = (
        checks,
        enemies,
        combat,
        maneuvers,
        grapples,
        pack_moves,
        wounds,
        taking_turns,
        rest,
        carrying,
        fate,
        legacy,
        creation,
        loot,
    )
    content = {
        "characters": ReadyCharacter,
        "abilities": Ability,
        "maneuvers": Maneuver,
        "gear": Gear,
        "beasts": Beast,
        "enemies": Enemy,
        "wound_tables": WoundTable,
    }

    sheet = staticmethod(sheets.sheet)
    summary = staticmethod(sheets.summary)
    panels = staticmethod(sheets.panels)
    suggestions = staticmethod(sheets.suggestions)
    turns = staticmethod(taking_turns.awaited_turns)
    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.make_foe)
    lay_down = staticmethod(loot.lay_down)
    rerolls = fate.REROLLS
    upgrades = (to_version_2,)
    forecaster = FightForecaster()

    def stats(self, sitting: Sitting[Adventure], character: Adventurer) -> dict[str, int]:
        return character.scores(sitting.world.house_rules)

    def cut_ties(self, play: Play[Adventure], character: Adventurer) -> None:
        character.grappling = character.legacy = character.last_target = None
        character.left_in_session = None if character.is_active else play.world.session
        character.sunder = "ask"

    def possessions(self, character: Adventurer) -> Iterator[tuple[str, Possession]]:
        yield from (("i", item) for item in character.belongings())
        yield from (("w", wound) for wound in character.wounds)

    def tidy(self, play: Play[Adventure]) -> None:
        world = play.world
        world.drop_the_absent()
        for character in world.characters:
            wounds.update_consciousness(play, character)
            legacy.update_departure(play, character)
        for character in world.characters:
            grapples.update_grapple(play, character)

    def settled(self, play: Play[Adventure]) -> None:
        if reason := loot.check_loads(play.world):
            raise Refusal(reason, rule="Carrying")
        taking_turns.advance(play)

    def own_move(
        self, form: Form[Adventure], move: OwnMove
    ) -> tuple[Adventurer, Roll, Callable[[Play[Adventure]], None]]:
        actor = acting.read_actor(form, lambda one: move.why_not_for(one) or acting.why_not_free(one))
        attribute = form.pick("attribute", "Attribute", move.allowed(ATTRIBUTES), called=ATTRIBUTES.__getitem__)
        talent = None if move.dice else acting.read_talent(form, actor)
        roll = acting.attribute_roll(form.world, actor, attribute, move.name, talent)
        return actor, roll, lambda play: acting.use_action(play.world, actor)

    def apply(self, play: Play[Adventure], character: Adventurer, effects: Effects, other: Any) -> Steps:
        wounds.mend_worst(play, character, effects.heal if character.is_active else 0)
        lose_and_gain_fate(play, character, effects.spend, effects.gain)
        return wounds.wounding(character, effects.harm, character.unconscious)

    def foresee(self, world: Adventure, character: Adventurer, effects: Effects) -> str | None:
        peril = wounds.peril_of(world, character, effects.harm, character.unconscious)
        return f"{character.name} could {peril.what}." if peril else None

    def is_hurt(self, character: Adventurer) -> bool:
        return bool(character.wounds)

    def roll_move(self, roll: Roll, character: str, target: str | None, results: list[Result]) -> Step[Adventure]:
        return maneuvers.SpecialManeuver(target, results, roll=roll)

    def pack_entries(self, world: Adventure, library: Library) -> Sequence[Content]:
        made: list[Content] = [ability for character in world.characters for ability in character.abilities]
        made += [as_entry(Gear, item) for item in world.all_items()]
        return made + [creation.as_profile(character, library) for character in world.characters]
