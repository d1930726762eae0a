"""Harm, healing and rest."""

from collections.abc import Sequence

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.endings import why_behind, why_harm_pending
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.repeats import keep_up
from tableside.engine.rolls import RESULT
from tableside.engine.steps import Steps
from tableside.engine.text import listed, signed, whole_number
from tableside.engine.world import id_of
from tableside.games.custom.content_types import start_faults
from tableside.games.custom.creation import add_to_score
from tableside.games.custom.rules import rules_of
from tableside.games.custom.state import CustomCharacter, CustomWorld, HarmTrack
from tableside.kit.homebrew.changes import find_or_add_counter, gain_trait, lose_trait
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter
from tableside.kit.homebrew.dangers import warn_of_dangers
from tableside.kit.homebrew.effect_types import Consequence, CoreEffects, Effects
from tableside.kit.homebrew.effects import ApplyEffects, change_counter, counter_changed
from tableside.kit.homebrew.events import event_steps
from tableside.kit.homebrew.harm_reactions import HarmComing
from tableside.kit.homebrew.local_values import with_values
from tableside.kit.homebrew.onlookers import harm_must_wait
from tableside.kit.homebrew.participants import Participants
from tableside.kit.homebrew.periods import does_rest_matter, take_rest
from tableside.kit.homebrew.reactions import reactions_to
from tableside.kit.homebrew.rule_types import Reaction
from tableside.kit.homebrew.trait_types import Trait


def _change_track(play: Play[CustomWorld], character: CustomCharacter, track: HarmTrack, harm: int) -> None:
    """Move one harm track by `harm`, which is negative for healing. Log it, and queue any effects of reaching an end.

    If the track is a stat, the loss is recorded in `worn`. If it is a counter that the sheet lacks, it is added first.
    """
    name = track.bound.counter.name
    # A counter that they lack is put on their sheet.
    bound = track.bound if name in character.stats else find_or_add_counter(play, character, name) or track.bound
    change_counter(play, character, bound, harm * track.step)
    if name in character.stats:
        character.worn = {other: lost for other, lost in (character.worn | {name: track.taken}).items() if lost}


def apply(
    play: Play[CustomWorld], character: CustomCharacter, effects: CoreEffects, other: CustomCharacter | None
) -> Steps:
    """Apply healing and then harm to a character, and return the steps that follow. `other` deals the harm.

    If the character or someone who could step in has a reaction to harm, only the healing is applied now. The harm
    waits in the `TakeHarm` step that is returned.
    """
    if not (effects.harm and harm_must_wait(play.world, character)):
        return _heal_and_harm(play, character, effects, id_of(other))
    if effects.heal:
        _heal_and_harm(play, character, structs.replace(effects, harm=0), None)
    return [TakeHarm(victim=character.id, harm=effects.harm, by=id_of(other))]


class TakeHarm(HarmComing[CustomWorld], tag="own.harm_coming"):
    """Lets a character react to harm, and then marks what is left on their harm tracks."""

    def deal(self, play: Play[CustomWorld], victim: CustomCharacter) -> Steps:
        """Mark the remaining harm on the victim's tracks now, and return the steps of any traits that it triggers."""
        return _heal_and_harm(play, victim, CoreEffects(source="", harm=self.harm), self.by)


def _heal_and_harm(play: Play[CustomWorld], character: CustomCharacter, effects: CoreEffects, by: str | None) -> Steps:
    """Apply healing and then harm to a character, and return the steps of any traits that the harm triggers.

    Harm fills the character's harm tracks from the first to the last, and healing works from the last to the first.
    Harm that finds no room is only logged.
    """
    harm_tracks, harm, heal = play.world.harm_tracks(character), effects.harm, effects.heal
    is_secret = character.visibility != "shown" or any(track.bound.counter.secret for track in harm_tracks)
    if not harm_tracks:
        told = [f"{what} {amount} harm" for what, amount in (("is healed of", heal), ("takes", harm)) if amount]
        why = "" if _harm_rules(character) and not heal else ", but this game’s sheets do not track harm"
        play.note(character, f"{character.name} {listed(told)}{why}.")
    elif not (harm or any(track.taken for track in harm_tracks)):
        play.say(f"{character.name} has nothing to heal.", gm_only=is_secret)
    for track in reversed(harm_tracks):
        if mended := min(heal, track.taken):
            _change_track(play, character, track, -mended)
            heal -= mended
    if harm and is_secret and not character.is_hidden:
        play.say(f"{character.name} is hurt.")
    for track in harm_tracks:
        if dealt := min(harm, track.room):
            _change_track(play, character, track, dealt)
            harm -= dealt
    emptied = [track for track in harm_tracks if not track.room]
    if effects.harm and emptied and (fresh := next((one for one in harm_tracks if one.room), None)) and not fresh.taken:
        name = play.world.stat_label(fresh.bound.counter.name)
        play.say(f"Any more harm goes to {character.name}’s {name}.", gm_only=is_secret)
    if harm_tracks and harm:
        play.say(f"{character.name} cannot take any more harm, so the remaining {harm} is ignored.", gm_only=is_secret)
    return event_steps(character, "harmed", by) if effects.harm else []


def _harm_rules(character: CustomCharacter) -> list[Reaction]:
    """Return the character's rules that say what harm does, and so make it matter even without a harm track."""
    return [one.reaction for one in reactions_to(character, "harm") if one.reaction.comes_last]


def _sets_off_a_rule(world: CustomWorld, character: CustomCharacter, harm: int | str) -> bool:
    """Whether some harm, which can be dice, could set off one of a character's `_harm_rules`."""
    look_up = world.look_up(character)
    return any(
        isinstance(harm, str) or is_met(with_values(one, {RESULT: harm}).needs, look_up)
        for one in _harm_rules(character)
    )


def update_down_traits(play: Play[CustomWorld]) -> None:
    """Give the rules' `down` traits to each character whose harm tracks have filled, and remove them after healing.

    It acts only at the moment when that changes, so the GM can give or remove those traits by hand in between.
    """
    if rules_of(play.library).down:
        keep_up(_update_down_traits, play, play.world.characters)


def _update_down_traits(play: Play[CustomWorld], characters: Sequence[CustomCharacter]) -> None:
    """Update each character's `is_spent`, and give or remove the `down` traits if it has changed, with a log line."""
    traits = play.library.named(Trait, rules_of(play.library).down) if characters else []
    for one in characters if traits else ():
        harm_tracks = play.world.harm_tracks(one)
        was_spent = one.is_spent
        one.is_spent = any(track.taken for track in harm_tracks) and not any(track.room for track in harm_tracks)
        for trait in traits if one.is_spent != was_spent else ():
            if one.is_spent:
                gain_trait(play, one, trait)
            else:
                lose_trait(play, one, trait.name)


def change_score(play: Play[CustomWorld], character: CustomCharacter, name: str, by: int) -> bool:
    """Permanently change a stat or a number by `by`, and log it. Return whether the character has one with this name.

    A number with a formula does not change, but still returns True. A stat does not fall below the rules' `least`. If
    the change empties a stat, its effects for running out are queued to run next.
    """
    name = play.library.name_now(("scores",), name)
    if name in character.formulas:
        play.note(character, f"{name} now comes from a formula, so it does not change.")
        return True
    if (before := (character.stats | character.numbers).get(name)) is None:
        return False
    emptied = play.world.effects_of_change(character, name, by)
    add_to_score(
        character, name, play.world.changed_stat(character, name, by) - before if name in character.stats else by
    )
    score = (character.stats | character.numbers)[name]
    shown = rules_of(play.library).say(score) if name in character.stats else score
    news = f"is now {shown} ({signed(score - before)}, permanently)" if score != before else f"stays at {shown}"
    play.note(character, f"{character.name}’s {play.world.stat_label(name)} {news}.")
    character.clamp_stat_harm()
    for effects in emptied:
        # Treat the stat as a counter that has just emptied, to trigger its effects.
        play.first += counter_changed(play, character, BoundCounter(OwnCounter(name=name, empty=effects), {}), before=1)
    return True


def _read_amount(form: Form[CustomWorld], help: str) -> int | str:
    """Ask for an amount of harm or healing, and return it as a number or as dice.

    If what was typed is not valid, the form gets a problem, and 1 is returned so that the preview can go on.
    """
    typed = form.text("amount", "Amount", "1", help=help, allow_number=True)
    amount = whole_number(typed)
    if amount is None and (fault := next(iter(start_faults(typed)), None)):
        form.problem("amount", f"Amount: {fault.partition(': ')[2]}")
    elif amount is not None and not 1 <= amount <= form.world.most_at_once:
        form.problem("amount", f"The amount must be from 1 to {form.world.most_at_once}, not {amount}.")
    else:
        return typed if amount is None else amount
    return 1


@action("Harm or heal", group="Play", who="gm", rule="Harm", icon="heart-crack", keywords="damage hurt hp")
def harm(form: Form[CustomWorld]) -> Steps:
    """Harm or heal characters directly, such as for a fall, a trap or a potion."""
    # Returns a step for each chosen character, which rolls any dice and applies the harm or the healing.
    world = form.world
    names = rules_of(form.library).harm_track_names(form.library)
    if not (names or any(map(_harm_rules, world.in_play()))):
        form.refuse(
            "This game has no harm track. Use “Change a counter or a clock” instead, "
            "or add a harm track in the workshop, under Rules."
        )
    recipients = form.aims(
        "character", "Who", world.in_play(), why_not=lambda one: why_behind(world, one), none="There is nobody here."
    )
    is_harm = form.choose("what", "Effect", {"harm": "Harm", "heal": "Heal"}) == "harm"
    where = f" It is marked on {', then '.join(names)}." if names else ""
    amount = _read_amount(form, f"A number or dice, such as 2 or 1d6.{where}")
    effects = Effects(harm=amount) if is_harm else Effects(heal=amount)
    for one in recipients:
        has_room = any(track.room if is_harm else track.taken for track in world.harm_tracks(one))
        if not (has_room or (is_harm and _sets_off_a_rule(world, one, amount))):
            form.problem(
                "character", f"{one.name} {'cannot take any more harm' if is_harm else 'has nothing to heal'}."
            )
        warn_of_dangers(form, Participants(one.id), [Consequence(text="", you=effects)])
    form.button = "Deal harm" if is_harm else "Heal"
    play = form.done()
    whom = listed(one.name for one in recipients)
    play.say(f"The GM deals {amount} harm to {whom}." if is_harm else f"The GM heals {whom} of {amount} harm.")
    return [ApplyEffects(Participants("", source="The GM"), one.id, None, effects) for one in recipients]


@action("Call a rest", group="Story", who="gm", rule="Harm", icon="tent", keywords="heal recover sleep camp")
def rest(form: Form[CustomWorld]) -> None:
    """Let characters rest. This resets any counters and limited uses that come back after a rest."""
    if form.world.turns:
        form.refuse("Nobody can rest during a fight. End the fight first.")
    if not (present := form.world.in_play()):
        form.refuse("There is nobody here.")
    party = [one for one in present if form.world.is_party(one)]
    resting = form.picks(
        "characters", "Who rests", present, least=1, default=party, why_not=lambda one: why_harm_pending(form, one)
    )
    if resting and not does_rest_matter(form.world, resting):
        form.note("This rest will change nothing on the sheets. They have nothing that a rest brings back.")
    play = form.done()
    play.say(f"{listed(one.name for one in resting)} {'rests' if len(resting) == 1 else 'rest'}.")
    take_rest(play, resting)
