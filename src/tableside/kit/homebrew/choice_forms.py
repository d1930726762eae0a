"""The part of a form on which a player picks among the choices of a move or a result."""

from collections.abc import Sequence
from typing import Any

from tableside.engine.forms import Form
from tableside.engine.text import listed
from tableside.kit.homebrew.dangers import warn_of_dangers, warn_of_harm, worst_known_harm
from tableside.kit.homebrew.effect_types import Choice
from tableside.kit.homebrew.effect_wording import consequence_in_words
from tableside.kit.homebrew.formula_wording import needs_in_words
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.secrecy import library_for_wording
from tableside.kit.world import AnyKitWorld


def is_closed(world: AnyKitWorld, parties: Participants, choice: Choice) -> bool:
    """Whether players can see that a choice's condition is not met."""
    return not (parties.meets(world, choice.needs) or parties.secrets(world).are_in(choice.needs))


def read_choices(
    form: Form[Any], parties: Participants, label: str, choices: list[Choice], pick: int, start: Sequence[str] = ()
) -> list[Choice]:
    """Ask the player to pick `pick` of the choices, show what they would do, and return them without applying them.

    They pick fewer if too few are open. The form warns if the choices could put someone out of play. `start` holds the
    texts of the choices that are ticked at first.
    """
    by_text, world = {choice.text: choice for choice in choices}, form.world
    words = library_for_wording(form.library, world.character(parties.you), is_gm=form.seat.gm)
    closed = [text for text, choice in by_text.items() if is_closed(world, parties, choice)]
    pick = min(pick, len(by_text) - len(closed))
    texts = form.picks(
        "choices",
        label,
        by_text,
        least=pick,
        most=pick,
        default=by_text if len(by_text) - len(closed) == pick else start,
        why_not=lambda text: f"Only if {needs_in_words(by_text[text].needs)}." if text in closed else None,
        note=lambda text: consequence_in_words(by_text[text], words, with_text=False),
    )
    # Two choices together can put someone out when neither would alone.
    harm = worst_known_harm(world, parties, [by_text[text] for text in texts])
    harmed = listed(world.character(id).name for id, amount in harm.items() if amount)
    named = listed(f"“{text.rstrip('.')}”" for text in texts) or "nothing yet"
    form.will(f"{world.character(parties.you).name} chooses {named}{', which harms ' + harmed if harmed else ''}.")
    warn_of_harm(form, harm)
    warn_of_dangers(form, parties, [by_text[text] for text in texts])
    return [by_text[text] for text in texts]
