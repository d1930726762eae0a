"""Asking a player to pick from the entries that have a tag, as when they level up or prepare spells."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from tableside.engine.forms import Form
from tableside.engine.keys import key
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import counted, fold, listed
from tableside.kit.homebrew import changes
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.formula_wording import needs_in_words
from tableside.kit.homebrew.learning_types import LEARNABLE, Learn, has_tag, tagged_entries, to_learn
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.trait_types import Trait
from tableside.kit.world import AnyKitWorld

if TYPE_CHECKING:
    from tableside.kit.homebrew.learning_types import Learnable


def _held(character: KitCharacter) -> "list[Learnable]":
    """Return the traits, gear and moves on a sheet, including those that another has replaced."""
    sources = character.all_rule_sources()
    return [*sources, *(move for one in sources for move in one.carried.moves), *character.learned_moves]


def _key_of(entry: "Learnable") -> tuple[str, str]:
    """Return an entry's topic and folded name, which are the same for a pack's entry and for a sheet's copy of it."""
    return entry.topic, fold(entry.name)


def names_within_reach(world: AnyKitWorld, character: KitCharacter, entries: "Sequence[Learnable]") -> list[str]:
    """Return the names of the entries that have a condition for learning them, and whose condition is met."""
    look_up = world.look_up(character)
    return [one.name for one in entries if (needs := to_learn(one).needs) and is_met(needs, look_up)]


def why_not_learned(character: KitCharacter, entry: "Learnable", within_reach: Collection[str]) -> str | None:
    """Return why a character does not qualify for an entry, or None. See `names_within_reach`."""
    terms = to_learn(entry)
    if terms.needs and entry.name not in within_reach:
        return f"{entry.name} can be picked only if {needs_in_words(terms.needs)}."
    held = {fold(one.name) for one in _held(character)} if terms.after else ()
    lacking = [name for name in terms.after if fold(name) not in held]
    lacking += character.missing_traits(getattr(entry, "requires", ()))
    return f"{entry.name} requires {listed(lacking)}, which {character.name} does not have." if lacking else None


def has_entry(character: KitCharacter, entry: "Learnable") -> bool:
    """Whether a character already has a trait, a move or a piece of gear."""
    return _key_of(entry) in map(_key_of, _held(character))


def check_picks(
    form: Form[Any], field: str, chosen: "Sequence[Learnable]", allowed: "Sequence[Learnable]", count: int
) -> int:
    """Add a problem to the form if the chosen entries take more than `count` picks.

    Return how many picks are left, or 0 if none of the other `allowed` entries would fit in them.
    """
    left = count - sum(to_learn(one).picks for one in chosen)
    if left < 0:
        form.problem(field, f"That takes {counted(count - left, 'pick')}, but you have only {count}.")
    return left if any(0 < to_learn(one).picks <= left for one in allowed if one not in chosen) else 0


class PickEntries(Step[Any], tag="own.learn"):
    """Asks a character's player to pick from a tag, and puts what they pick on the sheet."""

    character: str
    learn: Learn
    """The pick, whose `count` has been worked out."""
    within_reach: Annotated[list[str], key(of=LEARNABLE)] = []
    """The entries whose conditions were met when the pick was earned, so that waiting for a level gains nothing."""

    def _earlier(self, character: KitCharacter) -> "list[Learnable]":
        """Return the directly held traits and learned moves that this pick replaces, if it has `replace`."""
        picked: list[Learnable] = [*character.traits, *character.learned_moves]
        return [one for one in picked if self.learn.replace and has_tag(one, self.learn.tagged)]

    def _options(self, world: AnyKitWorld) -> "list[tuple[Learnable, str | None]]":
        """Return each entry to list, with the reason why it cannot be picked, or None. Those with a reason are last.

        An entry that the character already has is left out, unless it is an earlier pick that this one replaces.
        """
        character, count = world.character(self.character), int(self.learn.count)
        earlier = {_key_of(one): one for one in self._earlier(character)}
        held = set(map(_key_of, _held(character)))
        # An earlier pick can be kept even if its pack has been removed.
        entries = {_key_of(one): one for one in tagged_entries(world.library, self.learn.tagged)}
        entries = {key: one for key, one in (entries | earlier).items() if key in earlier or key not in held}

        def why_not(entry: "Learnable") -> str | None:
            if (picks := to_learn(entry).picks) > count:
                return f"{entry.name} takes {counted(picks, 'pick')}."
            return None if _key_of(entry) in earlier else why_not_learned(character, entry, self.within_reach)

        return sorted(((one, why_not(one)) for one in entries.values()), key=lambda pair: bool(pair[1]))

    def ask(self, world: Any) -> Ask | None:
        """Ask for the picks, unless there is nothing to pick.

        A deadline keeps the earlier picks if they are being replaced. A lasting pick has no default, and stays open.
        """
        character = world.character(self.character)
        earlier, count = self._earlier(character), int(self.learn.count)
        if not earlier and all(why_not for _, why_not in self._options(world)):
            return None
        kept = []
        for one in earlier:
            if to_learn(one).picks <= count:
                kept.append(one.name)
                count -= to_learn(one).picks
        return Ask(
            title=f"{character.name}: {self.learn.in_words().partition(', in place of')[0]}",
            who=[self.character],
            default={"picks": kept} if self.learn.replace else None,
        )

    def run(self, play: Play[Any]) -> Steps:
        """Log that there is nothing to pick."""
        character = play.world.character(self.character)
        play.note(character, f"{character.name} has nothing to pick from the {listed(self.learn.tagged, 'or')} list.")
        return []

    def answer(self, form: Form[Any]) -> Steps:
        """Read the picks, take away any earlier picks that are not kept, and add the new ones."""
        character, count = form.world.character(self.character), int(self.learn.count)
        options, earlier = self._options(form.world), self._earlier(character)
        reasons = {_key_of(entry): why_not for entry, why_not in options}
        allowed = [entry for entry, why_not in options if not why_not]
        is_plain = not self.learn.replace and all(to_learn(one).picks == 1 for one in allowed)
        chosen = form.picks(
            "picks",
            "Your picks" if count > 1 else "Your pick",
            [entry for entry, _ in options],
            least=min(count, len(allowed)) if is_plain else 0 if self.learn.replace else 1,
            most=count if is_plain else None,
            default=earlier,
            note=form.library.describe,
            why_not=lambda entry: reasons[_key_of(entry)],
        )
        form.layout.look("list")
        if not is_plain and (left := check_picks(form, "picks", chosen, allowed, count)):
            form.warn(f"This leaves {counted(left, 'pick')} unused.")
        new, dropped = [one for one in chosen if one not in earlier], [one for one in earlier if one not in chosen]
        picks = f"{character.name} picks {listed(one.name for one in chosen) or 'nothing' + ' yet' * is_plain}"
        form.will(f"{picks}, and gives up {listed(one.name for one in dropped)}" if dropped else picks)
        form.button = "Pick"
        play = form.done()
        for entry in dropped:
            _give_up(play, character, entry)
        for entry in new:
            _gain(play, character, entry)
        if not (new or dropped):
            play.note(character, f"{character.name} keeps the same picks." if earlier else f"{picks}.")
        return []


def _gain(play: Play[Any], character: KitCharacter, entry: "Learnable") -> None:
    """Put a picked move or trait on a sheet, and log it. Any other kind of entry is ignored."""
    if isinstance(entry, OwnMove):
        character.learned_moves.append(entry)
        play.note(character, f"{character.name} learns {entry.name}.")
    elif isinstance(entry, Trait):
        changes.gain_trait(play, character, entry)


def _give_up(play: Play[Any], character: KitCharacter, entry: "Learnable") -> None:
    """Take an earlier pick, which is a move or a trait, off a sheet, and log it."""
    if isinstance(entry, OwnMove):
        forget_move(play, character, entry)
    else:
        changes.lose_trait(play, character, entry.name)


def forget_move(play: Play[Any], character: KitCharacter, move: OwnMove) -> None:
    """Take a move that a character has learned off their sheet, and log it."""
    character.learned_moves.remove(move)
    play.note(character, f"{character.name} loses {move.name}.")


def offer_picks(play: Play[Any], character: KitCharacter, learn: Learn, source: str) -> None:
    """Ask a character to pick, in an action of its own, which holds nobody up and outlasts the scene.

    If they have not yet answered an offer to replace the same picks, that offer is brought up to date instead.
    """
    reach = names_within_reach(play.world, character, tagged_entries(play.library, learn.tagged))
    for step in play.context.waiting(PickEntries, here=True, audience=play.action.audience) if learn.replace else ():
        if (step.character, step.learn.tagged, step.learn.replace) == (character.id, learn.tagged, True):
            step.learn, step.within_reach = learn, reach
            play.note(character, f"{character.name} has still to pick from the {listed(learn.tagged, 'or')} list.")
            return
    play.start(source, [PickEntries(character.id, learn, reach)], same_card=False)
