"""The actions for editing a sheet and for retiring a hero."""

from tableside.engine.actions import action
from tableside.engine.editing import Changed
from tableside.engine.endings import why_harm_pending
from tableside.engine.forms import Form
from tableside.engine.text import listed
from tableside.engine.text_edits import merge_list, read_edit, read_list_base
from tableside.games.custom.content_types import LEAST, MOST, OwnNumber, OwnStat, SheetField
from tableside.games.custom.creation import MOST_LINES, read_field_text, read_own_formula
from tableside.games.custom.layout import field_name, layout_of
from tableside.games.custom.rules import range_of, rules_of
from tableside.games.custom.state import CustomCharacter, CustomWorld
from tableside.kit.characters import log_correction


def _score_entries(form: Form[CustomWorld], character: CustomCharacter) -> list[OwnStat | OwnNumber]:
    """Return the entries of the stats and numbers that are on this character's sheet, and have no formula."""
    return [
        slot for slot in form.library.once(layout_of).plain_scores() if slot.name in character.stats | character.numbers
    ]


def _read_edited_text(form: Form[CustomWorld], field: SheetField, now: str) -> str:
    """Ask for changes to one of a sheet's fields, whose stored text is `now`, and return the new text.

    For a list or paragraphs, whatever was saved since the form was opened is merged in.
    """
    name = field_name(field)
    if field.kind == "list":
        base = read_list_base(form, name, now.splitlines())
        lines = merge_list(base, read_field_text(form, field, "\n".join(base)).splitlines(), now.splitlines())
        form.layout.stored()
        if len(lines) > MOST_LINES:
            form.problem(
                name,
                f"Someone else has added to this list, so it now has {len(lines)} lines. The limit is {MOST_LINES}.",
            )
        return "\n".join(lines)
    if field.kind == "text":
        words = read_edit(form, name, field.name, now)
        form.layout.help(field.text)
        return words
    words = read_field_text(form, field, now)
    form.layout.stored()
    return words


def _read_score(
    form: Form[CustomWorld], character: CustomCharacter, slot: OwnStat | OwnNumber, bounds: tuple[int, int]
) -> int:
    """Ask for a new value of a stat or a number. Its current value is allowed even if it is outside `bounds`."""
    now = character.full_numbers()[slot.name]
    score = form.number(
        field_name(slot), form.world.stat_label(slot.name), now, least=min(now, bounds[0]), most=max(now, bounds[1])
    )
    form.layout.stored(slot.name not in character.unset)
    return score


def _bounds_for_new(form: Form[CustomWorld], slot: OwnStat | OwnNumber, scores: dict[str, int]) -> tuple[int, int]:
    """Return the range in which a new stat or number can be set. A player gets no more than a new character could.

    The GM may set any value. `scores` has the character's other stats, which show how many points are left to spend.
    """
    rules = rules_of(form.library)
    if form.seat.gm:
        return LEAST, MOST
    if isinstance(slot, OwnNumber):
        return range_of(slot.start)
    least, most = rules.bounds()
    if rules.points:
        start, stats = rules.starting_score(), form.library.once(layout_of).stats
        spent = sum(scores.get(stat.name, start) - start for stat in stats if stat.name != slot.name)
        most = min(most, start + max(0, rules.points - spent))
    return least, most


def _set_scores(world: CustomWorld, character: CustomCharacter, scores: dict[str, int], given: set[str]) -> list[str]:
    """Store new scores, and return a log line for each that changed or was set for the first time.

    `given` names the scores that the sender filled in. An unset score that is among them counts as set even if its
    value is the same.
    """
    changes, before = [], character.full_numbers()
    for name, score in scores.items():
        if score != before[name] or (name in given and name in character.unset):
            character.set_score(name, score)
            character.unset = [other for other in character.unset if other != name]
            change = f": {before[name]} → {score}" if score != before[name] else f" is set to {score}"
            changes.append(world.stat_label(name) + change.replace(" -", " −"))
    return changes


@action("Edit a sheet’s details", group="Characters", rule="Characters", icon="pencil-line", minor=True)
def fill_in(form: Form[CustomWorld]) -> None:
    """Edit the text on a sheet, and set any stat that the GM has added to the game."""
    fields = form.library.once(layout_of).fields
    if not (fields or any(one.unset for one in form.world.characters if form.plays(one))):
        form.refuse("This game’s sheets have no text fields.")
    one = form.actor(form.world.characters)
    unset = [slot for slot in _score_entries(form, one) if slot.name in one.unset]
    scores: dict[str, int] = {}
    for slot in unset:
        scores[slot.name] = _read_score(form, one, slot, _bounds_for_new(form, slot, one.stats | scores))
    words = {}
    for field in fields:
        words[field.name] = _read_edited_text(form, field, one.fields.get(field.name, ""))
    play = form.save()
    given = {slot.name for slot in unset if field_name(slot) in form.args}
    log_correction(play, one, map(Changed, _set_scores(play.world, one, scores, given)))
    if written := [name for name in words if words[name] != one.fields.get(name, "")]:
        one.fields |= words
        play.note(one, f"{one.name}’s sheet is updated: {listed(written)}.")


@action("Correct a sheet", group="Corrections", who="gm", icon="pencil")
def correct(form: Form[CustomWorld]) -> None:
    """Set any stat or number, not counting bonuses from gear and traits. The story shows what changed."""
    # It can also change an NPC's side, bring back a hero who has left, and discard values that the rules no longer
    # have.
    one = form.actor(form.world.characters)
    scores = {slot.name: _read_score(form, one, slot, (LEAST, MOST)) for slot in _score_entries(form, one)}
    calculated = (number for number in form.library.once(layout_of).numbers if number.name in one.formulas)
    own = {number.name: read_own_formula(form, number, one.own_formulas.get(number.name, "")) for number in calculated}
    for field in form.fields[1:]:
        field.stored = True
    is_ally = one.ally if one.hero or one.shared else form.flag("ally", "On the party’s side", one.ally)
    is_back = one.retired and form.flag("retired", "Bring this hero back into the story")
    forgotten = form.picks("forget", "Delete values that are no longer in the rules", one.former)
    play = form.save()
    changes = _set_scores(play.world, one, scores, set())
    for name, text in own.items():
        changes += [f"{name}: {text or 'by its formula'}"] if text != one.own_formulas.get(name, "") else []
    one.own_formulas = {name: text for name, text in (one.own_formulas | own).items() if text}
    changes += [f"{'Now' if is_ally else 'No longer'} on the party’s side"] if is_ally != one.ally else []
    changes += ["Back in the story"] if is_back else []
    changes += [f"Deleted: {listed(forgotten)}"] if forgotten else []
    one.ally, one.retired = is_ally, one.retired and not is_back
    one.former = {name: value for name, value in one.former.items() if name not in forgotten}
    one.clamp_stat_harm()
    log_correction(play, one, map(Changed, changes))


@action("Retire a hero", rule="Characters", icon="door-open", keywords="leave the story dies death")
def retire(form: Form[CustomWorld]) -> None:
    """Use this when a hero dies or leaves. Their sheet is kept, and their player can make a new hero."""
    # Marks the hero as retired, takes them out of the turn order, and puts their gear on the ground unless told not to.
    heroes = [one for one in form.world.heroes() if not one.retired]
    one = form.actor(heroes, why_not=lambda one: why_harm_pending(form, one))
    form.warn(f"{one.name} will leave the story. Only the GM can bring them back.")
    drops = bool(one.items) and form.flag("drop", "Leave their gear on the ground", True)
    play = form.done()
    play.say(f"{one.name} leaves the story.", role="grave")
    one.retired = True
    if turns := play.world.turns:
        turns.order = [id for id in turns.order if id != one.id]
    if drops:
        play.say(f"On the ground: {listed(item.name for item in one.items)}.")
        play.world.ground += one.items
        one.items = []
