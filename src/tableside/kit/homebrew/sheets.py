"""Showing traits, moves, counters and clocks on sheets and panels."""

from typing import Any

from tableside.engine.fields import Value
from tableside.engine.library import Library
from tableside.engine.private_text import audience_of
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import UNAVAILABLE, Counter, Element, Listing, Offer, Panel, Row, Sheet, Track, offer
from tableside.engine.text import sentence
from tableside.kit.game import move_rules
from tableside.kit.homebrew.character_numbers import Numbers
from tableside.kit.homebrew.characters import KitCharacter, Origin
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter, Clock, choice_of
from tableside.kit.homebrew.formula_wording import amount_in_words
from tableside.kit.homebrew.held_traits import HeldTrait, is_used_up
from tableside.kit.homebrew.helping import help_parts
from tableside.kit.homebrew.known_moves import moves_of, why_not_now
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.named_copies import CopyRules, NamedCopy
from tableside.kit.homebrew.reaction_orders import orders_parts
from tableside.kit.homebrew.secrecy import library_for_wording
from tableside.kit.homebrew.secret_wording import HIDDEN_BONUS
from tableside.kit.homebrew.trait_types import RuleSource, Trait
from tableside.kit.homebrew.wording import lasting_in_words, own_rules_in_words, terms_of_move

MOST_BOXES = 12
MOST_SLICES = 24
# How many of a character's own moves can appear among the suggested actions.
MOVES_SUGGESTED = 3


def counter_element(bound: BoundCounter, *, is_clock: bool = False, **args: Value) -> Track | Counter:
    """Draw a counter as boxes if it is small enough, or else as a number, with − and + buttons.

    `args` are added to the buttons' arguments.
    """
    counter = bound.counter
    steps = [offer(label, "adjust", counter=choice_of(bound), by=by, **args) for label, by in (("−", -1), ("+", 1))]
    if counter.least == 0 and counter.top is not None and counter.top <= (MOST_SLICES if is_clock else MOST_BOXES):
        is_reserve = not (is_clock or counter.full)
        return Track(counter.name, bound.value, counter.top, counter.text, is_reserve, True, is_clock, offers=steps)
    return Counter(counter.name, bound.value, is_stepped=True, most=counter.top, note=counter.text, offers=steps)


def _shown(context: SeatContext[Any], bound_counters: list[BoundCounter]) -> list[BoundCounter]:
    """Return those of the counters that this seat may see. A clock that was set in private is only for its readers."""

    def is_seen(counter: OwnCounter) -> bool:
        is_reader = not isinstance(counter, Clock) or audience_of(context.world, counter.name).includes(context.seat)
        return is_reader and not counter.secret

    return [one for one in bound_counters if context.seat.gm or is_seen(one.counter)]


def with_rules(library: Library, rule_source: RuleSource, text: str) -> str:
    """Return `text` followed by a description of the entry's homebrew rules, if it has any."""
    return (
        library.with_stat_labels(" ".join([text, *rule_source.rules_in_words(library)]).strip())
        if rule_source.has_rules
        else text
    )


def trait_row(library: Library, rule_source: RuleSource) -> Row:
    """Return the sheet row for a trait, which says what it does and how long it lasts."""
    turns = rule_source.turns_left if isinstance(rule_source, HeldTrait) else None
    lasting = lasting_in_words(rule_source, turns) if isinstance(rule_source, Trait) else ""
    return Row(rule_source.name, library.worded(_trait_text, rule_source), [lasting] if lasting else [])


def _trait_text(library: Library, rule_source: RuleSource) -> str:
    """Describe a trait for its row: its summary and its own rules. A secret bonus on the next roll shows no amount."""
    summary = rule_source.summary()
    text = " ".join(filter(None, [summary and sentence(summary), *own_rules_in_words(rule_source, library)]))
    if isinstance(rule_source, HeldTrait) and rule_source.is_forward and rule_source.secret:
        text = f"{HIDDEN_BONUS.capitalize()} on any roll."
    return library.with_stat_labels(text)


def move_row(library: Library, move: OwnMove) -> Row:
    """Return the sheet row for a move: its text and its terms, or a description of its rules if it has no text."""
    return Row(move.name, library.worded(_text_and_terms, move) if move.text else library.describe(move))


def _text_and_terms(library: Library, move: OwnMove) -> str:
    """Return a move's text, followed by a sentence on its condition, cost and limit if it has any."""
    return library.with_stat_labels(" ".join(filter(None, [move.text, terms_of_move(move, library)])))


def homebrew_parts(context: SeatContext[Any], character: KitCharacter) -> list[Element]:
    """Return the parts of a sheet that show counters, named copies, moves, traits, standing orders and offers of help.

    Only the GM sees secret counters. An NPC's sheet leaves out the moves that everyone has. The caller must check that
    the seat may see this character's numbers.
    """
    world, library, id, rule_sources = context.world, context.library, character.id, character.rule_sources()
    drawn = [counter_element(one, character=id) for one in _shown(context, character.bound_counters(rule_sources))]
    parts: list[Element] = [*sorted(drawn, key=lambda one: isinstance(one, Track))]
    moves, look_up = [], Numbers(character, rule_sources, world)
    words = library_for_wording(library, character, is_gm=context.seat.gm)
    can_act = not (world.why_out(character) or character.is_hidden or character.out_trait_name())
    for move in moves_of(library, character, only_own=not character.hero):
        moves.append(row := move_row(words, move))
        if why_not_now(world, character, move, look_up):
            row.tags = [UNAVAILABLE]
        elif can_act:
            row.offers = [offer(move.name, "own_move", move=move.name, character=id)]
        if move in character.learned_moves:
            row.offers.append(offer("Remove", "revoke", character=id, trait=move.name))
    traits = []
    for rule_source in (one for one in rule_sources if not (is_used_up(one) or isinstance(one, CopyRules))):
        if isinstance(rule_source, Trait):
            traits.append(row := trait_row(words, rule_source))
            row.offers = [offer("Remove", "revoke", character=id, trait=rule_source.name)]
        elif isinstance(rule_source, Origin) and (rule_source.bonuses or rule_source.results or rule_source.events):
            traits.append(trait_row(words, rule_source))
    parts += _named_copies(context, character, words)
    return [
        *parts,
        *(Listing(label, rows) for label, rows in (("Moves", moves), ("Traits", traits)) if rows),
        *orders_parts(character),
        *help_parts(character),
    ]


def _named_copies(context: SeatContext[Any], character: KitCharacter, words: Library) -> list[Listing]:
    """Return a list of copies for each kind that a character has or may add."""
    granted = {one.name: one for one in character.granted_kinds()}
    kinds = granted | {one.kind.name: one.kind for one in character.named}
    listings = []
    for name, kind in kinds.items():
        rows = [_copy_row(character, one, words) for one in character.named if one.kind.name == name]
        can_add = name in granted or context.seat.gm
        offers = [offer("Add", "add_named", character=character.id, kind=name)] if can_add else []
        listings.append(Listing(name, rows, "" if rows else kind.text, offers=offers))
    return listings


def _copy_row(character: KitCharacter, copy: NamedCopy, words: Library) -> Row:
    """Return the row for a named copy, with its rank, its own rules and its counters."""
    row = trait_row(words, copy.trait) if copy.trait else Row("", copy.kind.text)
    row.label, row.tags = copy.name, [*filter(None, [copy.rank]), *row.tags]
    row.counters = [
        counter_element(one, character=character.id) for one in copy.bound_counters(character.full_numbers())
    ]
    if copy.counter:
        row.counters[0].note = ""
    row.offers = [offer("Edit", "edit_named", character=character.id, copy=copy.id)]
    return row


def _tag_of(trait: HeldTrait) -> str:
    """Return the short tag for a temporary trait: its name, or a label such as "+1 next roll"."""
    if not trait.is_forward:
        return trait.name
    return f"{HIDDEN_BONUS if trait.secret else amount_in_words(trait.bonuses[0].add)} next roll"


def with_conditions(context: SeatContext[Any], character: KitCharacter, sheet: Sheet) -> Sheet:
    """Add the character's temporary traits and changed counters to their summary `sheet`, in place, and return it.

    Only the GM is shown secret counters, and the traits of a character whose numbers are hidden. That character's other
    counters are added for everyone, and the engine hides them afterwards.
    """
    if character.traits and (character.visibility == "shown" or context.seat.gm):
        sheet.tags += [_tag_of(trait) for trait in character.traits if trait.until and not trait.ends_with]
    if character.counts:
        moved = (one for one in _shown(context, character.bound_counters()) if one.value != one.counter.first)
        sheet.brief = [*sheet.brief, *(Counter(one.counter.name, one.value) for one in moved)]
    return sheet


def _has_a_patient(context: SeatContext[Any], character: KitCharacter) -> bool:
    """Whether anyone on the character's side may be hurt. Someone whose numbers are hidden always may be."""
    world, rules = context.world, move_rules(context)
    return any(
        one.visibility != "shown" or rules.is_hurt(world, one) for one in (character, *world.friends_of(character))
    )


def likely_move_offers(context: SeatContext[Any], character: KitCharacter, *, only_own: bool) -> list[Offer]:
    """Return a button for each move that the character can afford now, the likeliest first.

    Attacks come first in a fight. A move that only heals its target is left out while their side is unhurt.
    `only_own` leaves out everyone's moves.
    """
    world = context.world
    moves, look_up = moves_of(context.library, character, only_own=only_own), world.look_up(character)
    usable = [
        move
        for move in moves
        if not why_not_now(world, character, move, look_up)
        and (not move.only_heals("target") or _has_a_patient(context, character))
    ]
    if world.turns:
        usable.sort(key=lambda move: not move.is_attack())
    return [offer(one.name, "own_move", move=one.name, character=character.id) for one in usable]


def suggested_moves(context: SeatContext[Any]) -> list[Offer]:
    """Return buttons for a few special moves that this player's characters can afford now. The GM gets none."""
    mine = (one for one in context.world.in_play() if not context.seat.gm and context.world.plays(context.seat, one))
    return [move for one in mine for move in likely_move_offers(context, one, only_own=True)][:MOVES_SUGGESTED]


def clock_panels(context: SeatContext[Any]) -> list[Panel]:
    """Return the panel of public clocks and, for the GM, the panel of secret clocks. An empty panel is left out."""
    panels, is_gm = [], context.seat.gm
    for is_secret, label in ((False, "Clocks"), (True, "GM-only clocks")):
        bound_counters = [
            one for one in _shown(context, context.world.bound_clocks()) if one.counter.secret == is_secret
        ]
        parts: list[Element] = [counter_element(one, is_clock=True) for one in bound_counters]
        for part in () if is_gm else parts:
            part.offers = []
        is_own = any(not context.library.find(OwnCounter, one.counter.name) for one in bound_counters)
        offers = [offer("Add or change a clock" if is_own else "Add a clock", "clock")]
        panels += [Panel(label, parts, is_private=is_secret, offers=offers)] if parts else []
    return panels
