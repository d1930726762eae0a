"""2D6: a light adventure game for one to three evenings."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tableside.engine.errors import Refusal
from tableside.engine.formats import only_new_fields
from tableside.engine.forms import Form
from tableside.engine.library import Content, Library, as_entry
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.world import id_of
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
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.content_types import (
    TERMS,
    Ability,
    Beast,
    Enemy,
    Gear,
    ReadyCharacter,
    WoundTable,
)
from tableside.games.two_d6.forecast import FightForecaster
from tableside.games.two_d6.state import Adventure
from tableside.games.two_d6.upgrades import to_version_2
from tableside.kit import turns as taking_turns
from tableside.kit.fate import lose_and_gain_fate
from tableside.kit.game import KitGame, Possession
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.chapters import CHAPTERS, CONTENT
from tableside.kit.homebrew.effect_types import CoreEffects, Result
from tableside.kit.homebrew.move_types import OwnMove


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
        *CHAPTERS,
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
        "maneuvers": OwnMove,
        **CONTENT,
        "gear": Gear,
        "beasts": Beast,
        "enemies": Enemy,
        "wound_tables": WoundTable,
    }

    content_aliases = {"moves": "maneuvers"}
    pack_terms = TERMS
    move_roll = staticmethod(maneuvers.own_roll)
    sheet = staticmethod(sheets.sheet)
    sheet_summary = staticmethod(sheets.summary)
    panels = staticmethod(sheets.panels)
    suggestions = staticmethod(sheets.suggestions)
    awaited_turns = staticmethod(taking_turns.awaited_turns)
    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.make_foe)
    lay_down = staticmethod(loot.lay_down)
    reroll_rule = fate.REROLLS
    upgrades = (to_version_2, only_new_fields)
    forecaster = FightForecaster()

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
        taking_turns.advance(play)
        periods.catch_up(play)
        if reason := loot.check_loads(play.world):
            raise Refusal(reason, rule="Carrying")

    def read_mover(
        self, form: Form[Adventure], among: Sequence[Any], why_not: Callable[[Any], str | None], *, is_free: bool
    ) -> Adventurer:
        def why_not_now(one: Adventurer) -> str | None:
            return acting.why_not_awake(one) if is_free else acting.why_no_turn(form, one) or acting.why_not_free(one)

        mover: Adventurer = form.actor(among, why_not=lambda one: why_not(one) or why_not_now(one))
        return mover

    def use_turn(self, play: Play[Adventure], mover: Adventurer) -> None:
        play.world.end_turn(mover)

    def apply(self, play: Play[Adventure], character: Adventurer, effects: CoreEffects, other: Any) -> Steps:
        wounds.mend_worst(play, character, effects.heal if character.is_active else 0)
        lose_and_gain_fate(play, character, effects.spend, effects.gain)
        return wounds.wounding(character, effects.harm, character.unconscious, id_of(other))

    def foresee(self, world: Adventure, character: Adventurer, harm: int) -> str | None:
        peril = wounds.peril_of(world, character, harm, character.unconscious)
        return f"{character.name} could {peril.what}." if peril else None

    def is_hurt(self, world: Adventure, character: Adventurer) -> bool:
        return bool(character.wounds)

    def roll_move(self, roll: Roll, target: str | None, targets: list[str], results: list[Result]) -> Step[Adventure]:
        return maneuvers.SpecialManeuver(target, results, targets, roll=roll)

    def pack_entries(self, world: Adventure, library: Library) -> Sequence[Content]:
        made: list[Content] = [ability for character in world.characters for ability in character.abilities]
        made += [as_entry(Gear, item) for item in world.all_items()]
        return made + [creation.as_profile(character, library) for character in world.characters]
