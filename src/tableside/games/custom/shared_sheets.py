"""Setting up a sheet that all the players share, such as a crew's."""

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Offer, offer
from tableside.games.custom.content_types import Playbook
from tableside.games.custom.creation import apply_playbook, give_ids, read_and_apply_pick
from tableside.games.custom.layout import add_slots
from tableside.games.custom.state import CustomCharacter, CustomWorld


def _shared_playbooks(library: Library) -> list[Playbook]:
    """Return the playbooks that are for a sheet which all the players share, such as a crew's."""
    return [one for one in library.all(Playbook) if one.shared]


def _sheet_like(world: CustomWorld, playbook: Playbook) -> CustomCharacter | None:
    """Return a shared sheet that players know of, and that has this playbook or any of its counters, or None."""
    for sheet in (one for one in world.visible_characters() if one.shared and not one.is_hidden):
        counters = {name for origin in sheet.origins for name in origin.counters}
        if sheet.playbook == playbook.name or not counters.isdisjoint(playbook.counters):
            return sheet
    return None


def setup_offers(context: SeatContext[CustomWorld]) -> list[Offer]:
    """Return a button that sets up a shared sheet, if the game has shared playbooks and players see no such sheet."""
    playbooks = context.library.once(_shared_playbooks)
    if not playbooks or any(one.shared and not one.is_hidden for one in context.world.visible_characters()):
        return []
    return [offer(f"Set up: {playbooks[0].name}" if len(playbooks) == 1 else "Set up a shared sheet", "create_shared")]


@action("Set up a shared sheet", group="Characters", rule="Shared sheets", icon="users", keywords="crew ship base")
def create_shared(form: Form[CustomWorld]) -> None:
    """Make the sheet of your crew, ship or settlement. Every player can act for it."""
    library = form.library

    def why_not(playbook: Playbook) -> str | None:
        other = _sheet_like(form.world, playbook)
        return f"The party already has {other.name}. The GM can add another." if other and not form.seat.gm else None

    playbook = form.pick(
        "playbook",
        "Playbook",
        library.once(_shared_playbooks),
        note=library.describe,
        why_not=why_not,
        none="This game has no shared sheets.",
    )
    form.layout.look("list")
    if other := _sheet_like(form.world, playbook):
        form.warn(f"The party already has {other.name}. Heroes use the counters of the older sheet in their scene.")
    name, about = form.text("name", "Name"), form.sentence("about", "Short description", required=False)
    sheet = CustomCharacter(name=name, about=about, shared=True)
    add_slots(sheet, library)
    apply_playbook(sheet, library, playbook)
    for at, pick in enumerate(playbook.picks, 1):
        read_and_apply_pick(form, sheet, pick, f"pick.{at}")
    form.button = "Set it up"
    play = form.done()
    play.world.add(give_ids(play.world, sheet))
    play.say(f"The party now has {sheet.name}. Every player can act for it.")
