"""Listing the text that was written in private scenes, and letting the GM share it."""

from typing import Any

from tableside.engine import private_text
from tableside.engine.actions import action
from tableside.engine.audience import EVERYONE
from tableside.engine.play import Sitting
from tableside.engine.sheets import Listing, Panel, Row, offer
from tableside.engine.text import listed
from tableside.engine.world import PrivateText
from tableside.kit.characters import AnyForm


def _readers(sitting: Sitting[Any], one: PrivateText) -> str:
    return f"Known to {listed([*map(sitting.seat_name, one.audience.seats), f'the {sitting.game.gm_title}'])}"


@action("Share what was written in private", group="Threads", who="gm", rule="Threads", icon="lock-open", for_all=True)
def share_text(form: AnyForm) -> None:
    """Let everyone read a Bond, a favor, an Aspect or anything else that was written in a private scene."""
    if not form.world.private_text:
        form.refuse("Nothing that was written in a private scene is still in play.")
    chosen = form.picks(
        "texts",
        "What to share",
        form.world.private_text,
        least=1,
        called=lambda one: one.text,
        note=lambda one: _readers(form.sitting, one),
    )
    form.button = "Share with everyone"
    play = form.done()
    private_text.share(form.sitting.state, chosen, EVERYONE)
    for one in chosen:
        play.say(f"No longer private: “{one.text}”")


def panel(sitting: Sitting[Any]) -> list[Panel]:
    """List the private text that this seat can read, and that some of this scene's readers cannot."""
    here = sitting.audience_of(sitting.world.thread_id)
    rows = [
        Row(one.text, _readers(sitting, one), offers=[offer("Share", "share_text", texts=[one.id])])
        for one in sitting.world.private_text
        if one.audience.includes(sitting.seat) and not one.audience.covers(here)
    ]
    listing = Listing("Hidden from the other players", rows, folded=True)
    return [Panel("Written in private", [listing])] if rows else []
