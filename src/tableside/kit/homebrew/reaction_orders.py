"""Standing orders for reactions, so that a game by post need not wait for each one."""

from typing import Any, Literal

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.sheets import Text, offer
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.reactions import RULE, reactions_to

_ORDERS: dict[Literal["always", "never"], str] = {"always": "Use it whenever it can help", "never": "Never use it"}


def _offers(character: KitCharacter) -> list[str]:
    """Return the text that offers each of the character's reactions, except those that are automatic."""
    return list(dict.fromkeys(one.reaction.offer for one in reactions_to(character) if one.reaction.offer))


def _orders_in_words(character: KitCharacter) -> str:
    """Describe the standing orders for the character's present reactions, or return "Ask me each time." if none."""
    orders = ((text, character.reaction_orders.get(text)) for text in _offers(character))
    return " ".join(f"{order.capitalize()} use “{text}”." for text, order in orders if order) or "Ask me each time."


def orders_parts(character: KitCharacter) -> list[Text]:
    """Return the part of a sheet that shows the character's standing orders, or none if they have no reactions."""
    change = offer("Change", "set_reactions", character=character.id)
    return [Text("Reactions", _orders_in_words(character), offers=[change])] if _offers(character) else []


@action("Choose how to react", rule=RULE, icon="list-checks", minor=True, keywords="standing orders")
def set_reactions(form: Form[Any]) -> None:
    """Decide now which reactions you use, so that the game does not have to wait for you."""
    having = [one for one in form.world.characters if _offers(one)]
    character = form.actor(having, none="Your sheet has no reactions.")
    orders = {
        text: form.optional(f"order_{at}", text, _ORDERS, "Ask me each time", character.reaction_orders.get(text))
        for at, text in enumerate(_offers(character), 1)
    }
    play = form.save()
    character.reaction_orders = {text: order for text, order in orders.items() if order}
    play.note(character, f"{character.name}’s reactions: {_orders_in_words(character)}")
