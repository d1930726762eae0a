"""The parts of the builder that only an experienced magi has: powers of their own design, Training and regions."""

from tableside.engine.forms import Form
from tableside.games.moonlands.builders import Part, build_relic, build_spell, read_creature
from tableside.games.moonlands.challenges import read_any_skill
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.content_types import MOST_FROM_GEAR, Creature, Relic, Skill, Spell, Training
from tableside.games.moonlands.growth import MOST_IN_A_SKILL
from tableside.games.moonlands.state import Story
from tableside.kit.experienced import each_named


def read_own_designs(form: Form[Story], magi: MoonlandsCharacter, page: str) -> list[Creature | Spell | Relic]:
    """Ask for the magi's own "Rings", "Spells" or "Relics", whichever `page` is, and return them."""
    parts = (Part(*named) for named in each_named(form, f"own_{page.lower()}", f"{page} of their own"))
    if page == "Rings":
        return [read_creature(form, magi, part, MOST_IN_A_SKILL) for part in parts]
    build = build_spell if page == "Spells" else build_relic
    return [build(form, magi, part) for part in parts]


def read_training_and_regions(form: Form[Story], magi: MoonlandsCharacter) -> None:
    """Ask on a page of its own for a magi's Focused Training, other regions and Extra Fingers, and apply them."""
    form.layout.page("Training")
    skills = form.library.all(Skill)
    form.layout.section("Focused Training that always gives +1", folded=True)
    trained = form.picks(
        "training",
        "Skills",
        skills,
        called=lambda one: form.library.called(one.name),
        repeats=True,
        most=MOST_FROM_GEAR * len(skills),
    )
    magi.training = [Training(skill=one.name) for one in trained]
    label = "Conditions in which Focused Training gives +2, such as “when climbing”"
    for prefix, condition in each_named(form, "narrow_training", label):
        magi.training.append(Training(skill=read_any_skill(form, f"{prefix}skill", "Skill"), narrow=condition))
    form.layout.section("Other regions", folded=True)
    others = [one for one in form.library.names(("regions",)) if one != magi.region]
    adapted = form.picks("adapted", "Regional Adaptation", others)
    magi.adopted = form.picks("adopted", "Regional Adoption, which includes Adaptation", others)
    magi.adapted = list(dict.fromkeys([*adapted, *magi.adopted]))
    form.layout.section()
    magi.extra_fingers = form.flag("extra_fingers", "Extra Fingers", help="They can wear ten Rings instead of eight.")
