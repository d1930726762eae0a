"""A game of your own: it has no rules but its packs'."""

from collections.abc import Iterator, Sequence

from tableside.engine.formats import only_new_fields
from tableside.engine.game import Billing
from tableside.engine.library import Content, Library, as_entry
from tableside.engine.play import Play
from tableside.games.custom import acting, creation, editing, gear, harm, layout, sheets
from tableside.games.custom.content_types import Enemy, Gear, OwnNumber, OwnStat, Playbook, ReadyCharacter, SheetField
from tableside.games.custom.rules import HUES, NAME, TERMS, Rules, rules_of
from tableside.games.custom.state import Persona, Setting
from tableside.kit import turns as taking_turns
from tableside.kit.game import KitGame, Possession
from tableside.kit.homebrew import periods
from tableside.kit.homebrew.chapters import CHAPTERS, CONTENT, OWN_ROLL_CHAPTERS
from tableside.kit.homebrew.move_types import OwnMove


class Custom(KitGame[Setting]):
    """The game `custom`."""

    name = NAME
    blurb = (
        "Your stats, your dice and your moves, with exact odds and no code. Begin from nothing, or from one of ours."
    )
    hue = HUES["teal"]
    world = Setting
    upgrades = (only_new_fields,)
    chapters = (*CHAPTERS, *OWN_ROLL_CHAPTERS, acting, harm, taking_turns, gear, creation, editing)
    content = {
        "rules": Rules,
        "stats": OwnStat,
        "moves": OwnMove,
        **CONTENT,
        "numbers": OwnNumber,
        "fields": SheetField,
        "gear": Gear,
        "playbooks": Playbook,
        "characters": ReadyCharacter,
        "enemies": Enemy,
    }
    pack_terms = TERMS

    sheet = staticmethod(sheets.sheet)
    sheet_summary = staticmethod(sheets.summary)
    panels = staticmethod(sheets.panels)
    suggestions = staticmethod(sheets.suggestions)
    awaited_turns = staticmethod(taking_turns.awaited_turns)
    read_mover = staticmethod(acting.read_mover)
    read_foe = staticmethod(creation.read_foe)
    make_foe = staticmethod(creation.from_profile)
    lay_down = staticmethod(gear.lay_down)
    fit_sheets = staticmethod(layout.keep_sheets)
    follow = staticmethod(creation.follow_profile)
    apply = staticmethod(harm.apply)
    change_score = staticmethod(harm.change_score)

    def billing(self, library: Library) -> Billing:
        rules = rules_of(library)
        blurb = self.blurb if rules.name == NAME else rules.blurb
        return Billing(rules.name, blurb, HUES[rules.colour], rules.backdrop, rules.text)

    def content_gaps(self, library: Library) -> list[str]:
        gaps = {
            "It has no stats. See that the dice in its rules are yours, and then add each stat.": library.all(OwnStat),
            "It has no moves, so nobody can roll. A move that nothing brings is everyone’s.": library.all(OwnMove),
        }
        return [words for words, found in gaps.items() if not found]

    def content_losses(self, world: Setting, before: Library, after: Library) -> list[str]:
        return list(layout.losses(world, before, after))

    def tidy(self, play: Play[Setting]) -> None:
        play.world.drop_the_absent()
        harm.keep_down(play)

    def settled(self, play: Play[Setting]) -> None:
        layout.keep_sheets(play)
        # Before the turns, since what ends here may be all that keeps someone out.
        periods.catch_up(play)
        harm.keep_down(play)
        taking_turns.advance(play)
        periods.catch_up(play)

    def use_turn(self, play: Play[Setting], mover: Persona) -> None:
        play.world.end_turn(mover)

    def is_hurt(self, world: Setting, character: Persona) -> bool:
        tracks = world.tracks(character)
        return not tracks or any(track.taken or track.gauge.counter.secret for track in tracks)

    def possessions(self, character: Persona) -> Iterator[tuple[str, Possession]]:
        return (("i", item) for item in character.items)

    def pack_entries(self, world: Setting, library: Library) -> Sequence[Content]:
        items = [*world.ground, *(item for one in world.characters for item in one.items)]
        plain = [as_entry(Gear, item) for item in items if not item.has_rules]
        return [*plain, *(creation.as_profile(one, library) for one in world.characters)]
