"""Form fields for building creatures, spells and relics, and for setting skills and powers."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tableside.engine.forms import Form
from tableside.engine.seat_form import SeatForm
from tableside.engine.text import counted, fold
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.content_types import (
    EFFECTS,
    POWERS,
    Creature,
    Relic,
    Skill,
    Spell,
    is_standard_power,
    rank_in,
    relic_numbers,
)
from tableside.games.moonlands.ladder import rung
from tableside.games.moonlands.state import Story
from tableside.kit.homebrew.rule_types import Bonus


class Part(NamedTuple):
    """The part of a form that describes one of several things. Its fields start with `prefix`."""

    prefix: str
    name: str

    def field(self, name: str) -> str:
        """Return the name of one of this part's fields, which is `name` with the part's prefix before it."""
        return self.prefix + name

    def heading(self, subject: str) -> str:
        """Return a section's heading, such as "Wolf: Skills", or just `subject` if the part has no name."""
        return f"{self.name}: {subject}" if self.name else subject

    def read_name(self, form: SeatForm) -> str:
        """Return the part's `name`. If that is empty, the whole form is about one thing, so ask for its name."""
        return self.name or form.text("name", "Name")


WHOLE_FORM = Part("", "")


def read_ranks(
    form: SeatForm, names: Iterable[str], now: Mapping[str, int], most: int, prefix: str = "", ladder: bool = False
) -> dict[str, int]:
    """Ask for a rank from 0 to `most` for each name, and return those above 0, keyed by name.

    The fields start at the ranks in `now`, and one that is already above `most` may stay there. Their names start with
    `prefix`. With `ladder`, the page shows them as the skill ladder. Otherwise a short range is shown as buttons.
    """
    ranks = {}
    for name in names:
        was = rank_in(now, name)
        top = max(most, was)
        scale = {rank: rung(rank) if ladder else str(rank) for rank in range(top + 1)} if ladder or top <= 5 else None
        ranks[name] = form.number(
            prefix + fold(name).replace(" ", "_"), form.library.called(name), was, most=top, suggest=scale
        )
        if ladder:
            form.layout.look("ladder")
    return {name: rank for name, rank in ranks.items() if rank}


def read_skills(form: SeatForm, now: Mapping[str, int], most: int, part: Part = WHOLE_FORM) -> dict[str, int]:
    """Ask for a rank from 0 to `most` in each skill, and return those above 0, keyed by name.

    The fields start at the ranks in `now`, whose skills are listed even if the library no longer has them.
    """
    known = {fold(name): name for name in [*now, *(skill.name for skill in form.library.all(Skill))]}.values()
    form.layout.section(part.heading("Skills"), folded=bool(part.name))
    ranks = read_ranks(form, sorted(known, key=form.library.called), now, most, part.field("skill_"), ladder=True)
    form.layout.section()
    return ranks


def read_powers(
    form: SeatForm, now: Mapping[str, int], part: Part = WHOLE_FORM, *, folded: bool = False
) -> dict[str, int]:
    """Ask for a rank in each standard power and for the names of any custom abilities, and return the ranks above 0.

    The fields start at the ranks in `now`. A custom ability keeps its rank, and a new one has rank 1. With `folded`,
    the section starts closed.
    """
    form.layout.section(part.heading("Powers"), folded=folded)
    powers: dict[str, int] = {}
    for name, (cost, effect) in POWERS.items():
        powers |= read_ranks(form, [name], now, 1 if name in ("Flight", "Swimming") else 4, part.field("power_"))
        form.layout.help(f"Each rank costs {counted(cost, 'point')}, and {effect}.")
    own = form.names(
        part.field("abilities"),
        "Other abilities, such as Climbing (1 point each)",
        [name for name in now if not is_standard_power(name)],
        most=5,
    )
    form.layout.section()
    return {name: rank_in(now, name) or 1 for name in own} | powers


def read_region(form: SeatForm, label: str = "Region", default: str | None = None, part: Part = WHOLE_FORM) -> str:
    """Ask for one of the table's regions, and return its name."""
    return form.pick(part.field("region"), label, form.library.names(("regions",)), default=default)


def read_creature(form: Form[Story], magi: MoonlandsCharacter, part: Part, most_in_a_skill: int) -> Creature:
    """Ask for the details of a custom Dream Creature, and return it. `magi` only supplies the default region.

    The form gets a problem if the creature is invalid. Its Energy need not pay for its skills and powers.
    """
    creature = Creature(
        name=part.read_name(form),
        aspect=form.text(part.field("aspect"), "Aspect", help="A phrase that describes it, such as “Always hungry”."),
        region=read_region(form, default=magi.region, part=part),
        energy=1,
        blocks=form.flag(part.field("blocks"), "It can Block (guard its magi from attacks)", True),
    )
    creature.skills = read_skills(form, {}, most_in_a_skill, part)
    creature.powers = read_powers(form, {}, part, folded=bool(part.name))
    least, label = max(1, creature.points_spent), part.heading("Energy (also the cost of its Ring)")
    help = "Each point buys 3 skill points or 1 point of powers. More Energy makes it tougher, and harder to summon."
    creature.energy = form.number(part.field("energy"), label, min(least, 20), least=1, most=20, help=help)
    for fault in creature.faults(form.library):
        form.problem(part.field("energy"), fault)
    return creature


def build_creature(form: Form[Story], magi: MoonlandsCharacter) -> Creature:
    """Ask for the details of a custom Dream Creature whose Ring is being bought, and return it.

    No skill can be above the table's cap, and the form gets a problem if the creature's Energy does not pay for its
    skills and powers. `magi` only supplies the default region.
    """
    creature = read_creature(form, magi, WHOLE_FORM, form.world.house_rules.skill_cap)
    for warning in creature.warnings(form.library):
        form.problem("energy", warning)
    return creature


def build_spell(form: Form[Story], magi: MoonlandsCharacter, part: Part = WHOLE_FORM) -> Spell:
    """Ask for the details of a custom spell with one effect, and return it. `magi` only supplies the default region."""
    return Spell(
        name=part.read_name(form),
        effect=form.choose(part.field("effect"), "Effect", EFFECTS),
        points=form.number(
            part.field("points"),
            "Points",
            2,
            least=1,
            most=20,
            help="This is both the spell’s strength and its cost in Energy.",
        ),
        range=form.number(
            part.field("range"), "Range in Zones", 1, most=3, suggest={zones: str(zones) for zones in range(4)}
        ),
        region=read_region(form, default=magi.region, part=part),
        text=form.sentence(part.field("text"), "Description", required=False),
    )


def build_relic(form: Form[Story], magi: MoonlandsCharacter, part: Part = WHOLE_FORM) -> Relic:
    """Ask for the details of a custom relic, and return it with its cost in points set from what it gives.

    `magi` is not used. It is there so that all three builders have the same signature.
    """
    relic = Relic(
        name=part.read_name(form), text=form.sentence(part.field("text"), "Description", required=False), points=1
    )
    ranks = read_ranks(form, ["Weapon", "Armor", "Energize"], {}, 2, part.prefix)
    skills = {}
    if skill := form.maybe(
        part.field("skill"),
        "Skill that it improves",
        form.library.all(Skill),
        nothing="No skill",
        called=lambda one: form.library.called(one.name),
    ):
        skills[skill.name] = form.number(part.field("bonus"), "Bonus", 1, least=1, most=2, suggest={1: "+1", 2: "+2"})
    if power := form.maybe(
        part.field("lends"), "Power that it gives", ["Ranged attack", "Speed", "Flight", "Swimming"]
    ):
        relic.powers = {power: 2 if power == "Ranged attack" else 1}
    added, _ = relic_numbers(relic.powers, **{name.lower(): rank for name, rank in ranks.items()})
    relic.bonuses = [Bonus(on=[on], add=add) for on, add in (added | skills).items()]
    relic.points = max(1, relic.points_spent)
    return relic
