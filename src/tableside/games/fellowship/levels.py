"""Levels and Advancements."""

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, fold, listed
from tableside.games.fellowship.bonds import forge, outsider_from
from tableside.games.fellowship.content_types import MAX_STAT, MOVES, STATS, Advancement, Companion, Gear, Move, Stat
from tableside.games.fellowship.gear import equip
from tableside.games.fellowship.state import Campaign, Hero, Option


def option_from(advancement: Advancement, library: Library) -> Option:
    """A hero's own copy of an Advancement, with the Gear and the Companion that it names."""
    option = Option(**{name: getattr(advancement, name) for name in Advancement.__struct_fields__})
    option.brings_gear = library.find(Gear, advancement.gear or "")
    option.brings_companion = library.find(Companion, advancement.companion or "")
    return option


def _raisable(hero: Hero, option: Option) -> list[Stat]:
    return [stat for stat in STATS if option.stat in (stat, "any") and hero.score(stat) < MAX_STAT]


def _why_not(hero: Hero, option: Option) -> str | None:
    if option.taken:
        return f"{option.name} is taken already, and no Advancement is taken twice."
    return f"No stat goes above +{MAX_STAT}." if option.stat and not _raisable(hero, option) else None


class Advance(Step[Campaign], tag="fellowship.advance"):
    """Asks a hero which Advancement they take."""

    hero: str

    def ask(self, world: Campaign) -> Ask | None:
        hero = world.hero(self.hero)
        if hero.status == "dead" or all(_why_not(hero, option) for option in hero.options):
            return None
        return Ask(title=f"{hero.name} takes an Advancement", who=[hero.id], rule="Rest and rewards")

    def run(self, play: Play[Campaign]) -> Steps:
        play.say(f"{play.world.hero(self.hero).name} has no Advancement left to take.")
        return []

    def answer(self, form: Form[Campaign]) -> Steps:
        hero = form.world.hero(self.hero)
        option = form.pick(
            "advancement", "Advancement", hero.options, note=Option.summary, why_not=lambda one: _why_not(hero, one)
        )
        form.look("list")
        stat = form.pick("stat", "Raise", _raisable(hero, option), called=STATS.__getitem__) if option.stat else None
        moves: list[Move] = [move for move in MOVES if option.hope in (move, "any")]
        new = next((move for move in moves if all(on != move for on, _ in hero.hopes)), None)
        move = form.pick("move", "Hope on", moves, default=new, called=MOVES.__getitem__) if moves else None
        if any(on == move for on, _ in hero.hopes):
            form.warn(f"{hero.name} has Hope on that Move already, and it counts only once.")
        companion = outsider_from(option.brings_companion) if option.brings_companion else None
        if companion:
            companion.name = form.text("name", "Their name", companion.name)
            bond = form.sentence("bond", "Your Bond with them", f"{companion.name} follows me")
        form.button = "Take it"
        gains = [f"+1 {STATS[stat]}"] if stat else []
        gains += [f"Hope on {MOVES[move]}"] if move else []
        gains += [f"the {bare(option.brings_gear.name)}"] if option.brings_gear else []
        gains += [f"{companion.name or 'someone'} as a Companion"] if companion else []
        gained = listed(gains)
        form.will(f"{hero.name} takes {option.name} for good{', and gains ' + gained if gained else ''}")
        play = form.done()
        option.taken = True
        play.say(f"{hero.name} takes {option.name}. {option.summary()}")
        if stat:
            setattr(hero, stat, hero.score(stat) + 1)
        if move:
            hero.hopes.append((move, option.name))
        if option.brings_gear:
            equip(play.world, hero, option.brings_gear)
        if companion:
            forge(play, hero, play.world.add(companion), bond)
        return []


def level_up(play: Play[Campaign], hero: Hero) -> None:
    """Raise a hero one level, and open their choice of an Advancement."""
    hero.level += 1
    play.say(f"{hero.name} reaches level {hero.level}.")
    play.start("Level Up", [Advance(hero.id)])


def raise_to(play: Play[Campaign], hero: Hero, level: int) -> None:
    """Bring a hero up to the level of the one whom their player lost, with an Advancement for each level gained."""
    if (gained := level - hero.level) > 0:
        hero.level = level
        play.say(f"{hero.name} comes in at level {level}.")
        if choices := min(gained, sum(not option.taken for option in hero.options)):
            play.start("Level Up", [Advance(hero.id) for _ in range(choices)])


@action("Write an Advancement", who="gm", rule="Rest and rewards")
def write_advancement(form: Form[Campaign]) -> None:
    """Add an option to one hero's list, as a blank playbook needs, or strike one off it."""
    hero = form.actor(form.world.living(), none="There is no hero.")
    if struck := form.maybe("strike", "Strike off", hero.options, nothing="Nothing: add one"):
        form.done().say(f"{hero.name} no longer has the Advancement {struck.name}.")
        hero.options.remove(struck)
        hero.hopes = [hope for hope in hero.hopes if hope[1] != struck.name]
        return
    new = Advancement(name=form.text("name", "Name"), text=form.sentence("text", "What it means", required=False))
    if any(fold(option.name) == fold(new.name) for option in hero.options):
        form.problem("name", f"{hero.name} has an Advancement of that name.")
    new.stat = form.optional("stat", "It raises", STATS, "No stat")
    new.hope = form.optional("hope", "It gives Hope on", MOVES, "No Move")
    new.gear = form.maybe("gear", "It brings", [gear.name for gear in form.library.all(Gear)], nothing="No Gear")
    new.companion = form.maybe(
        "companion", "It brings along", [one.name for one in form.library.all(Companion)], nothing="Nobody"
    )
    form.done().say(f"{hero.name} can now take {new.name}. {new.summary()}")
    hero.options.append(option_from(new, form.library))
