"""The workshop's comparison of spells, by the stress that they deal for each point of Energy."""

from collections.abc import Iterator

from tableside.engine.actions import HarmRow
from tableside.engine.content import Content
from tableside.engine.seat_context import SeatContext
from tableside.engine.text import signed
from tableside.games.moonlands.content_types import Spell
from tableside.games.moonlands.expected_stress import average_of_spell
from tableside.games.moonlands.state import Story
from tableside.kit.homebrew.effect_types import Consequence
from tableside.kit.homebrew.expected_harm import ExpectedHarm
from tableside.kit.homebrew.harm_comparison import HarmGauge
from tableside.kit.homebrew.move_types import OwnMove


class EnergyGauge(HarmGauge):
    """Measures spells as well as moves. Stress that either gives its own maker is Energy that it costs."""

    unit = "Energy"

    def note(self, context: SeatContext[Story]) -> str:
        """Return the text that says what the comparison assumes, such as the caster's skill."""
        discipline, athletics = map(self.library.called, ("Discipline", "Athletics"))
        return (
            f"This is the stress to one target, with misses and later turns included. A spell is cast at home, with "
            f"{discipline} {signed(context.world.house_rules.skill_cap)}. Every other skill is {signed(self.score)}, "
            f"including the target’s {athletics}, and nobody has armor, relics or tags."
        )

    def row(self, context: SeatContext[Story], entry: Content) -> HarmRow | None:
        """Return the row of a spell or a move, or None if the entry is neither or does not harm a target.

        A spell's cost is its points, plus the average harm that it does to its caster.
        """
        if not isinstance(entry, Spell):
            return super().row(context, entry)
        if not ("harm" in entry.strengths or entry.target.harm):
            return None
        rules, expected = context.world.house_rules, ExpectedHarm(self.library, self.look_up)
        extra = expected.of_consequence(Consequence(text="", target=entry.target))
        stress = average_of_spell(entry, rules.skill_cap - self.score, 0, 0, rules.ties_succeed, extra)
        cost = entry.points + round(expected.of_consequence(Consequence(text="", target=entry.you)))
        return HarmRow(entry.name, stress, f"{cost} Energy", stress / cost)

    def others(self, context: SeatContext[Story]) -> Iterator[HarmRow]:
        """Yield the rows of the table's harmful spells, starting with its own, and then those of its harmful moves."""
        # The table's own spells come last in the library, and matter most if there is no room for all.
        yield from filter(None, (self.row(context, one) for one in reversed(context.library.all(Spell))))
        yield from super().others(context)

    def row_of_move(self, move: OwnMove) -> HarmRow | None:
        """Return a move's row, or None if it harms no target.

        The row gives the harm for each point only if Energy is the move's only cost.
        """
        row = super().row_of_move(move)
        if row and [*self.cost_of(move)] != ["Energy"]:
            row.for_each_point = None
        return row

    def cost_of(self, move: OwnMove) -> dict[str, int]:
        """Return what a move costs, by the name of what is paid. Its average harm to its maker counts as "Energy"."""
        stress = round(ExpectedHarm(self.library, self.look_up).of_consequence(Consequence(text="", target=move.you)))
        return super().cost_of(move) | ({"Energy": stress} if stress else {})
