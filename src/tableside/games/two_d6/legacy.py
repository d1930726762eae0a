"""Death, leaving the story, and the Legacy that a departed hero can lend."""

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.text import signed
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.state import Adventure
from tableside.kit.fate import gain_fate, show_fate_cost, spend_fate, why_no_fate


def update_departure(play: Play[Adventure], character: Adventurer) -> None:
    """Record the session in which a character died or left, or clear it if they are back in play.

    A hero who has just died or left gains a Fate point.
    """
    if character.is_active:
        character.left_in_session = None
    elif character.left_in_session is None:
        character.left_in_session = play.session
        if character.hero:
            gain_fate(play, character, 1, "one for the road")


@action("Leave the story", group="Characters", rule="Death and Legacy", icon="door-open")
def retire(form: Form[Adventure]) -> None:
    """The character is out of play, and gains a Fate point to spend on the others."""
    character = form.actor(form.world.in_play())
    how = form.pick("how", "What happens", ["leaves the story", "cannot go on", "dies"], guess=False)
    if character.hero and (reason := form.world.why_never_replaced()):
        form.warn(reason)
    form.done().say(f"{character.name} {how}.")
    character.status = "dead" if how == "dies" else "retired"


@action("Lend a Legacy", group="Fate", rule="Death and Legacy", icon="ghost")
def legacy(form: Form[Adventure]) -> None:
    """For a turn, a living character acts with the departed one's attributes and Talents."""
    # The departed hero spends a Fate point. The Legacy lasts for the heir's next turn in a fight, or else for one roll.
    world = form.world

    def why_not(departed: Adventurer) -> str | None:
        if departed.seat and world.has_hero(departed.seat):
            return "A Legacy is lent by a player who has no character in play."
        return why_no_fate(departed)

    gone = [hero for hero in world.heroes() if not hero.is_active]
    departed = form.actor(
        gone, label="Whose", why_not=why_not, none="Only a character who is out of play has a Legacy."
    )
    heir = form.pick(
        "to",
        "To",
        [hero for hero in world.visible_heroes() if hero.is_active],
        why_not=lambda hero: f"{hero.name} already carries a Legacy." if hero.legacy else None,
    )
    for key, name in world.attributes().items():
        lent, own = getattr(departed, key), getattr(heir, key)
        if lent != own:
            form.note(f"{name}: {signed(lent)} in place of {signed(own)}.")
    if not (form.notes or set(departed.talents) - set(heir.talents)):
        form.warn(f"This changes nothing: {heir.name} has the same attributes, and those Talents too.")
    show_fate_cost(form, departed)
    spend_fate(form.done(), departed, 1, f"to lend {heir.name} their Legacy")
    heir.legacy = departed.id
