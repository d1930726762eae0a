"""Which cards of a deck are out.

A deck has no stored order. Each draw picks at random among the cards that are left, so there is no order to leak, and
undoing a draw tells nobody what comes next.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

from tableside.engine.audience import Audience
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.seats import Seat
from tableside.engine.text import fold, listed, sentence
from tableside.kit.random_tables.table_types import RandomTable, TableRow
from tableside.kit.world import AnyKitWorld


def cards_of(deck: RandomTable) -> dict[str, TableRow]:
    """Return a deck's rows by their ids. An id goes by the row's text, so editing other rows does not change it."""
    cards, seen = {}, Counter[str]()
    for row in deck.rows:
        seen[row.full_text] += 1
        cards[blake2b(f"{seen[row.full_text]} {row.full_text}".encode(), digest_size=6).hexdigest()] = row
    return cards


def _keys_of_drawn(world: AnyKitWorld, deck: RandomTable) -> dict[str, str]:
    """Return the key in `world.drawn_cards` of each card that is out of a deck, by the card's id.

    It includes cards that were drawn under the deck's former names, and those whose rows have since been edited.
    """
    parts = ((key, *key.partition(" ")) for key in world.drawn_cards)
    names = {fold(deck.name)} | {
        fold(one) for one in deck.was if world.library.name_now(deck.topics(), one) == deck.name
    }
    return {card: key for key, card, _, name in parts if name in names}


def drawn_from(world: AnyKitWorld, deck: RandomTable) -> dict[str, Audience]:
    """Return who knows that each card is out of a deck, by the card's id. Secret draws are included.

    So is a card whose row has since been edited or removed, whose id is no longer in `cards_of`.
    """
    return {card: world.drawn_cards[key] for card, key in _keys_of_drawn(world, deck).items()}


def cards_left(world: AnyKitWorld, deck: RandomTable, seat: Seat) -> int:
    """Return how many cards are left in a deck as far as a seat knows. Draws that were secret from it do not count."""
    out = {card for card, audience in drawn_from(world, deck).items() if audience.includes(seat)}
    return len(cards_of(deck).keys() - out) if out else len(deck.rows)


def _ids_of(deck: RandomTable, only: Sequence[str]) -> set[str]:
    """Return the ids of the deck's cards whose names are in `only`, ignoring case. An empty `only` gives none."""
    names = set(map(fold, only))
    return {card for card, row in cards_of(deck).items() if fold(row.card_name) in names}


def draw(play: Play[Any], deck: RandomTable, audience: Audience, only: Sequence[str] = ()) -> str | None:
    """Draw a card by weight, record it as seen by `audience`, and return its id. The caller logs the card.

    If every card is out, one that was drawn in secret from `audience` is drawn again, and the GM is told. An empty deck
    would reveal those draws. If there is no such card either, return None. If `only` names some cards, the others are
    ignored.
    """
    drawn, weights = drawn_from(play.world, deck), dict(zip(cards_of(deck), deck.weights, strict=True))
    if only:
        wanted = _ids_of(deck, only)
        weights = {card: weight for card, weight in weights.items() if card in wanted}
    left = [card for card in weights if card not in drawn]
    if not left and (left := [card for card in weights if not drawn[card].covers(audience)]):
        play.say(f"Every card of {deck.name} is out, so one that was drawn in secret is drawn again.", gm_only=True)
    if not left:
        return None
    # The die is not logged, because its size would say how many cards are out.
    die = Roll(label=deck.name, dice=f"1d{sum(weights[card] for card in left)}")
    face = play.dice_roller.throw(die, play.dice_roller.next_throw(play.action.id)).total
    card = next(card for card in left if (face := face - weights[card]) <= 0)
    key = _keys_of_drawn(play.world, deck).get(card, f"{card} {fold(deck.name)}")
    play.world.drawn_cards[key] = drawn.get(card, audience) | audience
    return card


def shuffle_deck(play: Play[Any], deck: RandomTable, only: Sequence[str] = ()) -> None:
    """Put every drawn card back in a deck. If `only` names some cards, put back just those.

    It is logged even if no card was out. For a secret deck, only the GM reads that line.
    """
    wanted = _ids_of(deck, only)
    for card, key in _keys_of_drawn(play.world, deck).items():
        if card in wanted or not only:
            del play.world.drawn_cards[key]
    play.say(sentence(f"{deck.name} is shuffled, and has {listed(only) or 'all its cards'} again"), gm_only=deck.secret)
