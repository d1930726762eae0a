"""The form for making a move that a pack has added."""

from functools import partial
from typing import Any

from tableside.engine.actions import action
from tableside.engine.endings import why_behind, why_harm_pending
from tableside.engine.forms import Form
from tableside.engine.keys import at_name
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.secret_entries import secrets
from tableside.engine.spreads import totals_of
from tableside.engine.steps import Steps
from tableside.engine.text import capital, fold, listed, listed_briefly
from tableside.engine.world import id_of
from tableside.kit.game import move_rules
from tableside.kit.homebrew.added_results import read_optional_target
from tableside.kit.homebrew.amounts import names_target
from tableside.kit.homebrew.asking import range_now
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.choice_forms import read_choices
from tableside.kit.homebrew.dangers import warn_of_dangers
from tableside.kit.homebrew.effect_wording import choose_in_words
from tableside.kit.homebrew.effects import apply_choices, apply_consequence
from tableside.kit.homebrew.group_moves import group_steps, read_group
from tableside.kit.homebrew.known_moves import move_named, moves_by_name, terms_of, why_not_now, why_terms_unmet
from tableside.kit.homebrew.local_values import with_values, without_at_signs
from tableside.kit.homebrew.move_rolls import MoveRoll, possible_consequences
from tableside.kit.homebrew.move_rules import MoveRules
from tableside.kit.homebrew.move_types import MISSES, OwnMove
from tableside.kit.homebrew.participants import Participants, clamp_amount
from tableside.kit.homebrew.roll_forms import show_roll
from tableside.kit.homebrew.secrecy import Secrets, library_for_wording
from tableside.kit.homebrew.usage_terms import UsageTerms
from tableside.kit.homebrew.which_copy import read_copies
from tableside.kit.homebrew.wording import cases_in_words, unconditional_effects_in_words
from tableside.kit.world import AnyKitWorld

_MOST_SUGGESTED = 7


def _why_not_theirs(move: OwnMove, character: KitCharacter | None) -> str:
    """Return a message that explains why a character does not have a move. With None, it is about the whole seat."""
    lacking = character.missing_traits(move.requires) if character else move.requires
    if lacking:
        return f"{move.name} requires {listed(lacking)}."
    return (
        f"{move.name} is not one of {character.name}’s moves."
        if character
        else f"None of your characters has {move.name}."
    )


def _why_not_now(world: AnyKitWorld, move: OwnMove, character: KitCharacter) -> str | None:
    """Return why a character cannot afford or use a move now, whoever its target is, or None."""
    return why_not_now(world, character, move, world.look_up(character))


def _read_move(form: Form[Any]) -> tuple[str, KitCharacter]:
    """Ask which move is made and who makes it. Return the move's folded name and the character.

    The name is returned because each sheet has its own copy of the move.
    """
    world, library = form.world, form.library
    mine = [one for one in world.in_play() if form.plays(one)]
    named = next((one for one in mine if form.args.get("character") in (one.id, one.name)), None)
    if named and form.mode == "send" and (own := move_named(library, named, str(form.args.get("move", "")))):
        # The sender has named both, so nobody else's moves make a difference.
        name = fold(form.pick("move", "Move", [own]).name)
        return name, move_rules(form.context).read_mover(
            form, [named], partial(_why_not_now, world, own), is_free=own.free
        )
    theirs = {one.id: moves_by_name(one, library, False) for one in mine}
    # Once a character is chosen, the page offers only that character's moves.
    offered = [theirs[named.id]] if named and form.mode == "draw" else list(theirs.values())
    known = {name: move for moves in reversed(offered) for name, move in moves.items()}
    form.shortcuts = {move.name: {"move": move.name} for move in known.values()}
    # A move that was asked for but is unavailable is listed with the reason, unless the move is secret.
    asked = library.find(OwnMove, str(form.args.get("move", "")))
    lacked = [asked] if asked and fold(asked.name) not in known and id(asked) not in library.once(secrets) else []
    move = form.pick(
        "move",
        "Move",
        [*known.values(), *lacked],
        default=next(iter(theirs[named.id].values()), None) if named else None,
        note=lambda move: move.text,
        why_not=lambda move: _why_not_theirs(move, named) if move in lacked else None,
        none="Your sheet has no moves from a playbook, gear or homebrew." if mine else "You have no character in play.",
    )
    # Once a move is chosen, the list collapses to one row.
    form.layout.look("row" if form.args.get("move") and len(known) > 2 else "")
    name = fold(move.name)

    def why_not(character: KitCharacter) -> str | None:
        if (own := theirs[character.id].get(name)) is None:
            return _why_not_theirs(move, character)
        return _why_not_now(world, own, character)

    having = [one for one in world.in_play() if name in theirs.get(one.id, [name]) or one is named] or mine
    return name, move_rules(form.context).read_mover(form, having, why_not, is_free=move.free)


def _read_aimed(form: Form[Any], move: OwnMove, mover: KitCharacter, party: str) -> list[KitCharacter]:
    """Ask for a move's one target if `party` is "target", or for several if it is "targets". Return them as a list.

    A helpful move lists friends first, and any other lists foes first. A move that only heals cannot be aimed at
    someone who is known to be unhurt.
    """
    world, game = form.world, move_rules(form.context)
    is_helpful, only_heals = move.is_helpful(party, form.library), move.only_heals(party)

    def why_not(one: KitCharacter) -> str | None:
        if one is mover and party == "target" and move.against == "roll":
            return "A character cannot roll against themselves."
        if only_heals and form.knows_numbers(one) and not game.is_hurt(world, one):
            return f"{one.name} has nothing to heal."
        return why_harm_pending(form, one) if is_helpful else why_behind(world, one)

    likely = [*world.friends_of(mover), mover] if is_helpful else world.foes_of(mover)
    if only_heals and all(form.knows_numbers(one) and not game.is_hurt(world, one) for one in likely):
        form.warn(f"Nobody on {mover.name}’s side is hurt, so this can only heal the other side.")
    everyone = {one.id: one for one in [*likely, *world.in_play()]}.values()
    if party == "targets":
        return form.picks("targets", "Targets", everyone, least=1, why_not=why_not)
    return [form.aim("target", "Target", everyone, likely, why_not=why_not)]


def _show_results(form: Form[Any], move: OwnMove, mover: KitCharacter, roll: Roll) -> None:
    """Show each of a move's results on the form, and the odds of its roll."""
    if form.is_shown:
        move = without_at_signs(move, [*move.rolls, *([MISSES] if move.group else [])])
        for case in cases_in_words(move, library_for_wording(form.library, mover, is_gm=form.seat.gm)):
            form.note(case)
    show_roll(form, roll)


def _show_spreads(form: Form[Any], parties: Participants, move: OwnMove) -> None:
    """Show the range and the average of any dice of harm or healing that a move has whatever is rolled."""
    for applied in parties.each(form.world, move.unconditional_effects(), at_worst=True) if form.is_shown else ():
        effects, hidden = applied.evaluate(form.world), applied.hiding(form.world)
        for name, word in (("harm", "Harm"), ("heal", "Healing")):
            if isinstance(dice := getattr(effects, name), str) and name not in hidden:
                amounts = totals_of(dice, is_amount=True).mapped(partial(clamp_amount, form.world, name)).chances
                average = float(sum(amount * chance for amount, chance in amounts.items()))
                spread = f"{min(amounts)} to {max(amounts)}, and {round(average, 1):g} on average"
                form.note(f"{word} for {applied.recipient.name}: {spread}.")


def _read_target(
    form: Form[Any], move: OwnMove, mover: KitCharacter, given: KitCharacter | None
) -> KitCharacter | None:
    """Ask for a move's one target, and return them, or return None if it has none.

    The target is required if the move needs one, and optional if only a bonus on the move or a move that it leads to
    does. In both cases, a target that is `given` is used without asking. Otherwise the result is None, even with
    `given`.
    """
    needs_target = move_rules(form.context).needs_target
    if needs_target(move):
        return given or _read_aimed(form, move, mover, "target")[0]
    bonuses = (
        one
        for rule_source in mover.rule_sources()
        for one in rule_source.bonuses
        if fold(move.name) in map(fold, one.on)
    )
    following = form.library.named(OwnMove, [name for effects in move.effects_on("you") for name in effects.then])
    if any(names_target(bonus.add, bonus.needs) for bonus in bonuses) or any(map(needs_target, following)):
        return given or read_optional_target(form, mover, list(form.world.foes_of(mover)))
    return None


def _read_terms(
    form: Form[Any], move: OwnMove, mover: KitCharacter, target: KitCharacter | None
) -> tuple[list[UsageTerms], str | None]:
    """Show and reserve what a move costs, and add a problem to the form if players can see that it cannot be made.

    Return the terms to pay, and the secret reason why the move will fail, or None if it will not. The list has a second
    item if some of the terms are secret.
    """
    world, look_up = form.world, form.world.look_up(mover, target)
    known, hidden = terms_of(mover, move, look_up).split(Secrets(world, mover, target))
    if reason := known.why_not(world, look_up, form.promised):
        form.problem("target", reason)
    known.promise(world, form.promised)
    known.show(form)
    if hidden.are_empty:
        return [known], None
    obstacle = hidden.why_not(world, look_up, form.promised)
    hidden.promise(world, form.promised)
    form.note(
        "This move has a hidden requirement. You find out whether it works by trying it, and everyone sees you try."
    )
    if obstacle and form.seat.gm:
        form.warn(f"The attempt will fail. {obstacle}")
    return [known, hidden], obstacle


def _read_numbers(form: Form[Any], move: OwnMove, mover: KitCharacter) -> tuple[OwnMove, list[str]]:
    """Ask for the numbers in a move's `ask`. Return the move with them filled in, and a phrase for each.

    Refuses if one of the ranges is empty.
    """
    chosen = []
    for name in move.ask:
        allowed = range_now(move.ask[name], form.world.look_up(mover))
        if not allowed:
            form.refuse(f"{name} must be at least {allowed.start}, but can be at most {allowed.stop - 1}.")
        suggest = {one: str(one) for one in allowed} if len(allowed) <= _MOST_SUGGESTED else None
        field = f"ask.{at_name(name).lower()}"
        number = form.number(
            field, capital(name), allowed.start, least=allowed.start, most=allowed[-1], suggest=suggest
        )
        move = with_values(move, {name: number})
        chosen.append(f"{number} for {name}".replace("-", "−", number < 0))
    return move, chosen


def make_move(
    form: Form[Any], mover: KitCharacter, move: OwnMove, rules: MoveRules[Any], target: KitCharacter | None = None
) -> Steps:
    """Read the rest of a move's form under a game's `rules`, make the move, and return the steps that follow.

    This pays its cost, uses the turn unless it is free, and applies its unconditional effects and choices. The steps
    end with any roll, and with a group's rolls. If a secret condition or cost is not met, the attempt is logged and
    still uses the turn, but nothing is paid or applied. If a `target` is given, the form does not ask for one.
    """
    words = library_for_wording(form.library, mover, is_gm=form.seat.gm)
    why_not = partial(why_terms_unmet, form.world, mover, form.world.look_up(mover))
    move, copies = read_copies(form, mover, rules.read_variant(form, move), why_not)
    move, numbers = _read_numbers(form, move, mover)
    target = _read_target(form, move, mover, target)
    targets = _read_aimed(form, move, mover, "targets") if move.effects_on("targets") else []
    group = read_group(form, mover) if move.group else []
    parties = Participants(mover.id, id_of(target), [one.id for one in targets], move.name)
    owed, obstacle = _read_terms(form, move, mover, target)
    whom = listed_briefly([one.name for one in [target, *targets] if one and one is not mover], most=12)

    def announce_and_pay(play: Play[Any]) -> None:
        # If the move has effects before its roll, its cost is not refunded when the roll is cancelled.
        is_only_a_roll = roll and not (chosen or any(move.unconditional_effects().effects()))
        # A card shows whatever comes before a roll above the roll's title, so the move must be named there too.
        has_lead = mover.visibility == "shown" and (form.costs or not is_only_a_roll)
        news = f"{mover.name} uses {move.name}{' on ' + whom if whom else ''}."
        if roll and whom and not roll.versus:
            roll.attempt = f"{roll.label} → {whom}"
        if roll is None or roll.versus or has_lead:
            play.say(news)
        elif whom:
            play.say(news, attempt=roll.attempt)
        for terms in owed:
            terms.pay(play, roll.receipt if roll and is_only_a_roll else "")

    form.pay_when_sent(announce_and_pay)
    if form.is_shown and (always := unconditional_effects_in_words(move, words)):
        form.note(always)
        _show_spreads(form, parties, move)
    usual = [choice.text for choice in move.choices if choice.default]
    chosen = (
        read_choices(form, parties, choose_in_words(move.pick), move.choices, move.pick, usual) if move.choices else []
    )
    form.button = "" if move.results else move.name
    roll = rules.read_roll(form, move, mover, target) if move.results else None
    wrap = rules.read_move_extras(form, mover, roll, target) if roll else None
    if roll:
        _show_results(form, move, mover, roll)
    results = [result for _, result in move.cases()]
    if form.is_shown:
        possible = [move.unconditional_effects(), *(possible_consequences(roll, results) if roll else ())]
        warn_of_dangers(
            form, parties, [with_values(one, {MISSES: len(group) + 1}) if move.group else one for one in possible]
        )
    play = form.done(pay=not obstacle)
    # A player cannot take back an attempt that has told them something about a secret.
    play.revealed |= len(owed) > 1
    if not move.free:
        rules.use_turn(play, mover)
    if obstacle:
        play.say(f"{mover.name} tries {move.name}{' on ' + whom if whom else ''}, but it does not work.")
        play.say(obstacle, gm_only=True)
        return []
    if group:
        play.say(f"{mover.name} leads {listed(one.name for one in group)} in {move.name}.")
    if copies:
        play.note(mover, f"This is about {mover.name}’s {listed(one.title for one in copies)}.")
    if numbers:
        play.note(mover, f"{mover.name} chooses {listed(numbers)}.")
    steps = [*apply_consequence(play, parties, move.unconditional_effects()), *apply_choices(play, parties, chosen)]
    if roll:
        step = MoveRoll(mover.id, parties.target, roll, results, parties.targets, in_group=bool(move.group))
        steps.append(wrap(step) if wrap else step if move.group else rules.roll_step(move, step))
        steps += group_steps(form, move, roll, parties, group) if move.group else []
    return steps


@action("Use a move from your sheet", group="Play", icon="zap", keywords="special")
def own_move(form: Form[Any]) -> Steps:
    """Use a move that comes from your playbook, your gear or the GM’s homebrew."""
    # Makes any move that a pack defines. The form asks for the move and the character, and `make_move` does the rest.
    name, mover = _read_move(form)
    move = move_named(form.library, mover, name)
    assert move is not None
    form.title = move.name
    return make_move(form, mover, move, move_rules(form.context))
