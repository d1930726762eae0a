"""The Move Get Away, with which a hero escapes to a place that they name. On 10+ they pick two benefits, on 7–9 one."""

from collections.abc import Sequence

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod, Outcome
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, listed
from tableside.games.fellowship.advantages import lose_advantages
from tableside.games.fellowship.characters import AnyCharacter
from tableside.games.fellowship.move_wording import MISS, STRONG, wording_of
from tableside.games.fellowship.rolling import AttemptStep, read_attempt, read_hero, record_move
from tableside.games.fellowship.state import Campaign
from tableside.games.fellowship.trouble import goes_wrong

# The value that is sent for each benefit, in the order of the Move's choices.
WAYS = ("fast", "quiet", "along")


class PickEscapeBenefits(Step[Campaign], tag="fellowship.got_away"):
    """Asks a hero to pick one or two benefits of Get Away: arriving unharmed, unnoticed, or with someone else."""

    hero: str
    picks: int

    def ask(self, world: Campaign) -> Ask:
        """Ask the hero's player. The default is the first one or two benefits, so it never brings anyone along."""
        title = f"How does {world.hero(self.hero).name} get there?"
        return Ask(title=title, who=[self.hero], default={"ways": list(WAYS)[: self.picks]}, rule="Get Away")

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read and log the benefits, and who comes along. Nobody is moved to another scene.

        A hero who is taken along loses their Advantages from Keep Them Busy.
        """
        hero = form.world.hero(self.hero)
        benefits = dict(zip(WAYS, wording_of(form.library, "Get Away").choices, strict=True))
        ways = form.picks(
            "ways", f"Pick {self.picks}", WAYS, least=self.picks, most=self.picks, called=benefits.__getitem__
        )
        picked = listed(f"“{benefits[way]}”" for way in ways)
        message = f"{hero.name} gets away{', and picks ' + picked if picked else ''}."
        other = None
        if "along" in ways:
            near: list[AnyCharacter] = [
                *(one for one in form.world.living() if one is not hero),
                *form.world.outsiders(),
            ]
            other = form.maybe(
                "along",
                "Who comes along?",
                near,
                nothing="Someone else",
                default=next(iter(form.world.friends_of(hero)), None),
                why_not=lambda one: f"{one.name} outclasses you." if getattr(one, "outclasses", False) else None,
            )
            name = other.name if other else form.text("along_name", "Their name")
            message += f" {name or 'Someone else'} comes along."
        form.will(message)
        play = form.done()
        play.say(message)
        if other:
            _stop_keeping_busy(play, other)
        return []


@action("Get Away", group="Moves", rule="Get Away", icon="footprints")
def get_away(form: Form[Campaign]) -> Steps:
    """Escape to somewhere out of reach or out of sight. Say where you go."""
    # Carrying any Clumsy Gear gives −1 to the roll, however many such items there are.
    hero = read_hero(form)
    where = form.text("where", "Where do you go?")
    clumsy = [Mod(-1, f"Clumsy {bare(item.name)}") for item in hero.gear if item.has("Clumsy")][:1]
    results = wording_of(form.library, "Get Away").results
    attempt = read_attempt(form, hero, "Get Away", f"Get Away: {where}", "agile", results, clumsy)
    play = form.done()
    record_move(play, attempt)
    return GetAwayRoll(attempt).run(play)


class GetAwayRoll(AttemptStep, tag="fellowship.get_away_roll"):
    """Rolls Get Away. On a miss, the GM is asked what goes wrong.

    Otherwise the hero loses their Advantages from Keep Them Busy, and picks two benefits on 10+ or one on 7–9.
    """

    def verdicts(self, world: Campaign) -> Sequence[str]:
        """Return the table's words for a 10+, a 7–9 and a miss on Get Away."""
        return wording_of(world.library, "Get Away").results

    def resolve(self, play: Play[Campaign], outcome: Outcome) -> Steps:
        """On a miss, return the step that asks the GM what goes wrong.

        Otherwise end the hero's Advantages from Keep Them Busy, and return the step that asks for their benefits.
        """
        hero = play.world.hero(self.attempt.hero)
        if outcome.band == MISS:
            return goes_wrong(hero)
        _stop_keeping_busy(play, hero)
        return [PickEscapeBenefits(hero.id, 2 if outcome.band == STRONG else 1)]


def _stop_keeping_busy(play: Play[Campaign], character: AnyCharacter) -> None:
    """Remove the Advantages that the character holds from Keep Them Busy, because they have got away.

    A late answer leaves alone any that they have gained in a later scene.
    """
    held = (one for one in play.world.advantages if one.is_busy and one.holder == character.id)
    lose_advantages(play, [one for one in held if one.lapsed or "scene" not in play.action.outlived])
