"""Trying a spell in the workshop."""

from tableside.engine.content import Content, as_entry
from tableside.engine.library import Library
from tableside.games.moonlands.characters import KnownSpell
from tableside.games.moonlands.content_types import Spell
from tableside.kit.homebrew.entry_trials import Attempt, Sandbox, attempt_with_moves


def find_attempt(library: Library, entry: Content) -> Attempt | None:
    """Return how the workshop tries out an entry, or None if it has no rules to try. Nothing is tried yet.

    A spell is cast by a sample magi of its own region, who knows no other. Any other entry is tried by making moves.
    """
    if not isinstance(entry, Spell):
        return attempt_with_moves(library, entry)
    spell = as_entry(KnownSpell, entry, id="sample")

    def teach(sandbox: Sandbox) -> None:
        sandbox.hero.spells = [spell]
        sandbox.hero.region = spell.region or sandbox.hero.region
        # These effects need a map. The foe stands beside the caster, so that any range is enough.
        if spell.strengths.keys() & {"move", "barrier"}:
            sandbox.send("use_map", {})
            for character in sandbox.context.world.characters:
                character.zone = sandbox.hero.zone

    return Attempt("cast", "spell", [spell.id], teach, "Cast the spell")
