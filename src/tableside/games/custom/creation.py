"""Making characters and enemies."""

from collections import Counter
from collections.abc import Callable, Iterable

from msgspec import structs

from tableside.engine import limits
from tableside.engine.actions import action
from tableside.engine.base_form import BaseForm
from tableside.engine.cast import add_hero, new_face
from tableside.engine.common_fields import read_likeness
from tableside.engine.forms import Form
from tableside.engine.keys import at_name
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.seat_form import SeatForm
from tableside.engine.steps import Step, Steps
from tableside.engine.text import capital, counted, listed, signed, whole_number
from tableside.games.custom.content_types import (
    LEAST,
    MOST,
    Enemy,
    Gear,
    OwnNumber,
    OwnStat,
    Pick,
    Playbook,
    Profile,
    ReadyCharacter,
    SheetField,
    StartingCopy,
    score_faults,
)
from tableside.games.custom.layout import add_slots, field_name, layout_of, start_of
from tableside.games.custom.rules import rules_of
from tableside.games.custom.state import CustomCharacter, CustomWorld, Item, put_with
from tableside.kit.characters import add_enemies, read_ready_character, seat_for_newcomer
from tableside.kit.experienced import read_builder, read_made_up, read_traits_and_counters
from tableside.kit.homebrew.amounts import MAX_COUNTER, as_notation, evaluate, sample
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.formula_wording import plain_amount
from tableside.kit.homebrew.held_traits import HeldTrait
from tableside.kit.homebrew.learning import check_picks, has_entry, names_within_reach, why_not_learned
from tableside.kit.homebrew.learning_types import tagged_entries, to_learn
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.named_copies import NamedCopy
from tableside.kit.homebrew.named_types import is_many, ranks_of
from tableside.kit.homebrew.naming import all_kinds
from tableside.kit.homebrew.sheet_updates import give_common_rules
from tableside.kit.homebrew.trait_types import RuleSource, Trait

MOST_LINES = 40


def add_to_score(character: CustomCharacter, name: str, by: int) -> int | None:
    """Permanently add to a stat or a number, and return its new value, or None if the sheet does not have it.

    The value is kept from `LEAST` to `MOST`. Nothing is logged or triggered: `harm.change_score` does that.
    """
    for scores in (character.stats, character.numbers):
        if name in scores:
            scores[name] = max(LEAST, min(MOST, scores[name] + by))
            return scores[name]
    return None


def _equip(character: CustomCharacter, library: Library, gear: Iterable[str]) -> None:
    """Give the character a copy of each piece of gear that is named and in the library. The items have no ids yet."""
    for found in library.named(Gear, gear):
        put_with(character.items, Item.of(found))


def apply_playbook(character: CustomCharacter, library: Library, playbook: Playbook) -> None:
    """Give a new character a playbook's rules, its gear and its additions to stats."""
    character.apply_template(playbook)
    _equip(character, library, playbook.gear)
    _set_own_formulas(character, playbook)
    for name, by in playbook.stats.items():
        if isinstance(by, int) and name not in character.formulas:
            add_to_score(character, name, by)


def _set_own_formulas(character: CustomCharacter, playbook: Playbook) -> None:
    """Give a new character their playbook's value for each number that has a formula, such as their damage die."""
    character.own_formulas |= {name: str(own) for name, own in playbook.stats.items() if name in character.formulas}


def read_own_formula(form: SeatForm, number: OwnNumber, now: str = "") -> str:
    """Ask for a character's own value of a number that has a formula. Return "" if they follow the formula."""
    field, kind = field_name(number), "A number or dice" if number.is_rolled else "A number"
    help = f"{kind}. Leave it empty to use {plain_amount(number.formula or 0)}."
    text = form.text(field, number.name, now, required=False, help=help, allow_number=True)
    whole = whole_number(text)
    if whole is not None and not LEAST <= whole <= MOST:
        form.problem(field, f"{number.name} must be from {LEAST} to {MOST}.")
    elif text and whole is None and (fault := next(iter(score_faults({number.name: text}, form.library)), None)):
        form.problem(field, capital(fault.partition(": ")[2]))
    return text if whole is None else str(whole)


def give_ids(world: CustomWorld, character: CustomCharacter) -> CustomCharacter:
    """Give each of a new character's items a new id, and return the character."""
    for item in character.items:
        item.id = world.new_id("i")
    return character


def from_profile(world: CustomWorld, library: Library, profile: Profile) -> CustomCharacter:
    """Build a new character from a profile. The profile's stats override anything that its playbook would add.

    Their items get ids from `world`, but the caller adds the character to it.
    """
    one = CustomCharacter(name=profile.name, about=profile.text)
    add_slots(one, library)
    one.likeness = structs.replace(one.likeness, emblem=profile.emblem)
    if playbook := library.find(Playbook, profile.playbook):
        apply_playbook(one, library, playbook)
    one.apply_template(profile)
    _equip(one, library, profile.gear)
    piles = profile.piles(library)
    for gear, quantity in piles:
        if (more := quantity - one.quantity_of(gear.name)) > 0:
            world.add_to_pile(one.items, gear, more)
        else:
            one.remove_gear(gear.name, -more)
    for name, score in profile.stats.items():
        one.set_score(name, score)
    one.fields |= profile.fields
    kinds = {kind.name: kind for kind in library.once(all_kinds)}
    one.named = [NamedCopy.of(kinds[each.kind], each.name, each.rank) for each in profile.named if each.kind in kinds]
    # A counter that nothing grants is put on the sheet, as a `change` effect would do.
    brought = {bound.counter.name for bound in one.bound_counters()}
    loose = (counter for counter in library.named(OwnCounter, profile.counts) if counter.name not in brought)
    one.counters += [counter for counter in loose if not counter.everyone]
    one.sizes |= profile.sizes
    # A counter that gear brings is kept on the gear.
    kept_in = {bound.counter.name: bound.counts for bound in one.bound_counters()}
    for name, value in profile.counts.items():
        if not any(gear.is_called(name) for gear, _ in piles):
            kept_in.get(name, one.counts)[name] = value
    return give_ids(world, one)


def follow_profile(character: CustomCharacter, library: Library, before: Library | None) -> None:
    """Update a character's scores and counter sizes after the enemy or ready character that they came from is edited.

    Whatever play has changed is left alone. `before` is the library before the edit. If it is None, nothing happens.
    """
    origin = next((each for each in character.origins if each.source in (Enemy.topic, ReadyCharacter.topic)), None)
    if origin is None or before is None:
        return
    old, new = (content.lookup((origin.source,), origin.name) for content in (before, library))
    if not (isinstance(old, Profile) and isinstance(new, Profile)):
        return
    was, now = (from_profile(CustomWorld(), content, entry) for content, entry in ((before, old), (library, new)))
    if character.own_formulas == was.own_formulas:
        character.own_formulas = now.own_formulas
    for name, score in now.scores().items():
        mine = character.scores().get(name)
        is_untouched = mine is not None and mine == was.scores().get(name)
        if is_untouched and mine != score:
            character.set_score(name, score)
            character.unset = [other for other in character.unset if other != name]
    character.sizes = now.sizes if character.sizes == was.sizes else character.sizes
    character.clamp_stat_harm()


def as_profile(character: CustomCharacter, library: Library) -> Profile:
    """Convert a character into a pack entry: a ready character if they are a hero, and otherwise an enemy.

    Scores, fields and gear that the library does not define are left out, as is gear that their playbook gives. A pile
    of gear keeps its size. A hero keeps the values of their counters, except secret ones, which players would read on
    the rules page. An enemy's counters start afresh.
    """
    playbook = character.playbook if library.find(Playbook, character.playbook) else ""
    given = found.gear if (found := library.find(Playbook, playbook)) else []
    own = structs.replace(character, origins=[origin for origin in character.origins if origin.name != playbook])
    carried = library.named(Gear, (item.name for item in character.items))
    gear = [one.name for one in carried if one.name not in given][:30]
    bundles = Counter(one.name for one in library.named(Gear, [*given, *gear]))
    counts = {
        one.name: min(quantity, MAX_COUNTER)
        for one in carried
        if (quantity := character.quantity_of(one.name)) != bundles[one.name] * one.quantity
        and not library.find(OwnCounter, one.name)
    }
    for bound in character.bound_counters() if character.hero else ():
        counter = library.find(OwnCounter, bound.counter.name)
        if not counter or counter.of != "character" or counter.many or counter.secret or bound.counter.secret:
            continue
        if bound.value != bound.counter.first and bound.value >= LEAST:
            counts[counter.name] = bound.value
    return (ReadyCharacter if character.hero else Enemy)(
        name=character.name,
        text=character.about,
        emblem=character.likeness.emblem,
        playbook=playbook,
        stats={name: score for name, score in character.scores().items() if library.lookup(("scores",), name)},
        fields={name: words for name, words in character.fields.items() if words and library.find(SheetField, name)},
        gear=gear,
        counts=counts,
        sizes={name: size for name, size in character.sizes.items() if library.lookup(("counters",), name)},
        named=[
            StartingCopy(kind=one.kind.name, name=one.name, rank=one.rank if one.rank in ranks_of(kind) else "")
            for one in character.named
            if is_many(kind := library.lookup(("traits", "counters"), one.kind.name))
        ],
        **own.rules_to_save(library),
    )


def read_field_text(form: BaseForm, field: SheetField, now: str = "") -> str:
    """Ask for the text of one of a sheet's fields, with `now` filled in.

    A list is returned with one item on each line.
    """
    name = field_name(field)
    if field.kind == "list":
        words = "\n".join(form.names(name, field.name, now.splitlines(), most=MOST_LINES))
        form.layout.help(f"{field.text} Write one on each line.".strip())
        return words
    if field.kind == "text":
        return form.prose(name, field.name, now, help=field.text)
    return form.text(
        name, field.name, now, required=False, most=limits.SENTENCE, suggest=field.suggest, help=field.text
    )


def _read_stats(form: Form[CustomWorld], stats: list[OwnStat], playbook: Playbook | None) -> list[int]:
    """Ask for a new character's stats, and return them in order, without what the playbook adds.

    The rules say whether scores are handed out from an array, bought with points or typed freely. Nothing is asked if
    only one score is possible, or if stats are rolled, in which case each is returned as 0.
    """
    library, rules, before = form.library, rules_of(form.library), len(form.fields)
    labels = {field_name(stat): library.called(stat.name) for stat in stats}
    least, most = rules.bounds()
    start = max(least, min(most, int(start_of(stats[0], library))))
    if rules.array:
        scores = list(form.spread(labels, rules.scores_for(len(stats)), rules.say).values())
    elif rules.is_rolled or least == most:
        return [0 if rules.is_rolled else start] * len(stats)
    else:
        options = {one: rules.say(one) for one in range(least, most + 1)} if most - least < 8 else None
        scores = [
            form.number(name, label, start, least=least, most=most, suggest=options) for name, label in labels.items()
        ]
    for field, stat in zip(form.fields[before:], stats, strict=True):
        added = playbook and (by := playbook.stats.get(stat.name)) and f"{playbook.name} then adds {signed(int(by))}."
        field.help = " ".join(str(words) for words in (stat.text, added) if words)
    if rules.points:
        left = rules.points - sum(scores) + start * len(stats)
        if left < 0:
            form.problem(
                form.fields[-1].name, f"That is {counted(-left, 'point')} more than the {rules.points} that you have."
            )
        elif left:
            form.warn(f"{counted(left, 'point')} of {rules.points} left to spend.")
    return scores


def read_and_apply_pick(form: Form[CustomWorld], character: CustomCharacter, pick: Pick, name: str) -> None:
    """Ask for one of a new character's choices of traits, moves or gear, and add what is chosen to the character.

    This happens even in a preview, so the character must not be in the world yet. `name` is the form field's name. If
    fewer options are open to them than the pick asks for, they take that many.
    """
    library = form.library
    options: list[RuleSource | OwnMove] = [*library.named(Trait, pick.traits), *library.named(Gear, pick.gear)]
    options += [one for one in tagged_entries(library, pick.tagged) if one not in options]
    within_reach = names_within_reach(form.world, character, options)

    def why_not(option: RuleSource | OwnMove) -> str | None:
        if not isinstance(option, Gear) and has_entry(character, option):
            return f"You already have {option.name}."
        return why_not_learned(character, option, within_reach)

    def note(option: RuleSource | OwnMove) -> str:
        reminder = "You already have one. " if option.name in held else ""
        return f"{reminder}{library.describe(option)}".strip()

    allowed = [option for option in options if not why_not(option)]
    count, held = min(pick.count, len(allowed)), {item.name for item in character.items}
    if any(to_learn(option).picks != 1 for option in allowed):
        label = f"{pick.name} ({counted(pick.count, 'pick')})"
        chosen = form.picks(name, label, options, note=note, why_not=why_not)
        if left := check_picks(form, name, chosen, allowed, pick.count):
            form.warn(f"{pick.name}: this leaves {counted(left, 'pick')} unused.")
    elif pick.count == 1 and count == 1:
        new = next((option for option in allowed if option.name not in held), None)
        chosen = [form.pick(name, pick.name, options, default=new, note=note, why_not=why_not)]
        form.layout.look("list")
    else:
        label = f"{pick.name} (choose {count})"
        chosen = form.picks(name, label, options, least=count, most=count, note=note, why_not=why_not)
    character.traits += [HeldTrait.of(trait) for trait in chosen if isinstance(trait, Trait)]
    character.learned_moves += [move for move in chosen if isinstance(move, OwnMove)]
    _equip(character, library, [gear.name for gear in chosen if isinstance(gear, Gear)])


class RollScore(Step[CustomWorld], tag="custom.roll_score"):
    """Rolls for one of a new character's stats or numbers."""

    character: str
    name: str
    dice: str

    def run(self, play: Play[CustomWorld]) -> Steps:
        """Roll the dice, keep the total within what the rules allow, and add it to the character's score.

        It is added, and not set, so that what their playbook gave is kept.
        """
        one = play.world.character(self.character)
        label = f"{one.name}’s {play.world.stat_label(self.name)}"
        total = play.roll(Roll(label=label, dice=self.dice, by=one.id)).total
        least, most = rules_of(play.library).bounds() if self.name in one.stats else (LEAST, MOST)
        if (score := max(least, min(most, total))) != total:
            play.note(
                one, f"{label} counts as {score}, because a new character’s stats must be from {least} to {most}."
            )
        add_to_score(one, self.name, score)
        return []


def _read_beginner(form: Form[CustomWorld], one: CustomCharacter, playbook: Playbook | None) -> dict[str, int | str]:
    """Ask for a new hero's stats and choices, and put them on the sheet with the playbook and every hero's rules.

    Return the dice for each score that is still to be rolled, by its name. The caller rolls them, and adds the totals.
    """
    library, rules, layout = form.library, rules_of(form.library), form.library.once(layout_of)
    form.layout.page("Stats")
    one.stats = dict(zip(one.stats, _read_stats(form, layout.stats, playbook), strict=True)) if layout.stats else {}
    rolled = {stat.name: rules.start for stat in layout.stats if rules.is_rolled}
    rolled |= {number.name: number.start for number in layout.numbers if isinstance(number.start, str)}
    one.numbers |= {name: 0 for name in rolled if name in one.numbers}
    if playbook:
        apply_playbook(one, library, playbook)
    form.layout.page("Choices")
    # What they can pick may depend on a counter or a trait that every hero has, such as Level.
    one.hero = True
    give_common_rules(library, one)
    for at, pick in enumerate([*(playbook.picks if playbook else ()), *rules.picks], 1):
        read_and_apply_pick(form, one, pick, f"pick.{at}")
    return rolled


def _read_experienced(form: Form[CustomWorld], one: CustomCharacter, playbook: Playbook | None) -> None:
    """Ask for an experienced hero's scores, gear, traits and counters as they stand, and put them on the sheet.

    The playbook gives its rules, but adds nothing to the scores. Its gear is only the default choice.
    """
    library = form.library
    if playbook:
        one.apply_template(playbook)
        _set_own_formulas(one, playbook)
    form.layout.page("Stats")
    for slot in library.once(layout_of).plain_scores():
        label, start = library.called(slot.name), int(start_of(slot, library))
        one.set_score(slot.name, form.number(field_name(slot), label, start, least=LEAST, most=MOST))
    form.layout.page("Gear")
    usual = library.named(Gear, dict.fromkeys(playbook.gear if playbook else ()))
    gear = form.picks("gear", "Gear", library.all(Gear), default=usual, note=library.describe)
    gear += read_made_up(form, "own_gear", "Gear of their own", Gear)
    one.items = [Item.of(each) for each in gear]
    read_traits_and_counters(form, one)


@action("Build a character", group="Characters", rule="Characters", icon="user-pen", minor=True)
def create(form: Form[CustomWorld]) -> Steps:
    """Create your own hero, step by step."""
    # Adds the hero to the table at once. The steps returned then roll any stats and numbers that start as dice.
    library, layout = form.library, form.library.once(layout_of)
    playbook, playbooks = None, [one for one in library.all(Playbook) if not one.shared]
    form.layout.page("Playbook" if len(playbooks) > 1 else "Name")
    seat, is_experienced = read_builder(form)
    if playbooks:
        playbook = form.pick("playbook", "Playbook", playbooks, note=library.describe)
        form.layout.look("list")
        brought = [*library.named(Trait, playbook.traits), *library.named(OwnMove, playbook.moves)]
        form.layout.facts((part.name, library.describe(part)) for part in brought)
    form.layout.page("Name")
    one = CustomCharacter(
        name=form.text("name", "Name"), about=form.sentence("about", "Short description", required=False)
    )
    one.likeness = read_likeness(form, new_face(form.context, playbook.emblem if playbook else None))
    add_slots(one, library)
    rolled: dict[str, int | str] = {}
    if is_experienced:
        _read_experienced(form, one, playbook)
    else:
        rolled = _read_beginner(form, one, playbook)
    form.layout.page("Details")
    one.fields = {field.name: read_field_text(form, field) for field in layout.fields}
    if rolled:
        form.will(f"Your {listed(map(library.called, rolled))} will be rolled for you")
    form.button = "Join the story"
    play = form.done()
    add_hero(play, give_ids(play.world, one), seat)
    return [RollScore(one.id, name, as_notation(evaluate(dice, sample))) for name, dice in rolled.items()]


@action("Take a ready-made character", group="Characters", rule="Characters", icon="user-check", minor=True)
def take_ready(form: Form[CustomWorld]) -> None:
    """Start playing at once. You can change the name later."""
    seat, ready = seat_for_newcomer(form), read_ready_character(form, ReadyCharacter)
    play = form.done()
    add_hero(play, from_profile(play.world, play.library, ready), seat)


def read_foe(form: SeatForm) -> Enemy:
    """Ask the GM for a new enemy's name, stats, numbers and sizes of harm counters, and return it as an entry."""
    library, enemy = form.library, Enemy(name=form.text("name", "Name"))
    for slot in library.once(layout_of).plain_scores():
        label, start = library.called(slot.name), int(start_of(slot, library))
        enemy.stats[slot.name] = form.number(field_name(slot), label, start, least=LEAST, most=MOST)
    for number in (one for one in library.once(layout_of).numbers if one.is_rolled):
        enemy.stats |= {number.name: own} if (own := read_own_formula(form, number)) else {}
    for counter in library.named(OwnCounter, rules_of(library).harm_track_names(library)):
        if counter.top is not None and counter.of == "character":
            size = form.number(
                f"size.{at_name(counter.name).lower()}",
                f"Maximum {counter.name}",
                counter.top,
                least=min(1, counter.top),
                most=max(MOST, counter.top),
            )
            enemy.sizes |= {counter.name: min(size, MOST)} if size != counter.top and size > 0 else {}
    return enemy


def _read_side(form: Form[CustomWorld], enemy: Enemy) -> Callable[[], CustomCharacter]:
    """Ask whether the new characters are allies, and return a function that builds one of them.

    Call that function only after `form.done()`, because it takes new ids from the world.
    """
    is_ally = form.flag("ally", "On the party’s side")
    return lambda: structs.replace(from_profile(form.world, form.library, enemy), ally=is_ally)


@action(
    "Add an NPC", group="NPCs", who="gm", rule="Characters", icon="user-plus", minor=True, keywords="enemy monster foe"
)
def add_enemy(form: Form[CustomWorld]) -> None:
    """Choose an NPC from the list, or make one up. If there is a fight, they join it."""
    add_enemies(form, form.library.all(Enemy), read_foe, _read_side)
