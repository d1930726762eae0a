"""Command Lore: anyone may ask about a hero's people or the Overlord, and the answer goes on the lore page."""

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, sentence
from tableside.games.fellowship.state import Campaign


class AnswerLore(Step[Campaign], tag="fellowship.lore"):
    """Asks a hero's player about their people, or the GM about the Overlord, and adds the answer to the lore page."""

    # The id of the hero whom the question is about, or None if it is about the Overlord.
    hero: str | None
    question: str

    def _topic(self, world: Campaign) -> str:
        """Return the heading under which the lore page files the answer, such as "Brin and the Hill Folk"."""
        if not self.hero:
            return "The Overlord"
        hero = world.hero(self.hero)
        return f"{hero.name} and the {bare(hero.people)}" if hero.people else hero.name

    def ask(self, world: Campaign) -> Ask:
        """Ask the hero's player, or the GM if the question is about the Overlord. There is no default answer."""
        return Ask(
            title=f"Lore: {self._topic(world)}", text=self.question, who=[self.hero] if self.hero else [], rule="Lore"
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read the answer, and log it under its topic on the lore page. The GM may decline to answer instead."""
        if form.seat.gm and form.flag("decline", "Decline to answer"):
            form.will("The question is closed, and nothing goes on the Lore page")
            form.done().say("That question goes unanswered.")
            return []
        answer = form.prose("answer", "Your answer", required=True)
        form.will("Your answer becomes true in the story, and goes on the Lore page")
        play = form.done()
        play.revealed = True
        play.say(f"{self.question}\n{answer}", topic=self._topic(play.world), role="answer")
        return []


@action("Command Lore", group="The world", rule="Command Lore", icon="scroll-text")
def command_lore(form: Form[Campaign]) -> Steps:
    """Ask a player about their hero or their people, or ask the GM about the Overlord. The answer becomes true, and
    goes on the Lore page.
    """
    world = form.world
    # The player must be able to read the question.
    heroes = sorted(world.living() if world.is_private else world.fellowship(), key=form.plays)
    hero = form.maybe(
        "about",
        "About",
        heroes,
        nothing="The Overlord",
        default=next(iter(heroes), None),
        note=lambda hero: hero.people,
    )
    question = form.sentence("ask", "Your question")
    form.button = "Ask"
    about = hero.name if hero else "the Overlord"
    form.done().say(f"{form.seat.name} asks about {about}: {sentence(question)}", role="asked")
    return [AnswerLore(hero.id if hero else None, question)]
