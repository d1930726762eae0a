"""`DiceError`, which is raised for any expression that cannot be parsed or rolled."""


class DiceError(ValueError):
    """An expression that cannot be rolled. `position` is where in it the fault lies, if it lies in one place."""

    def __init__(self, reason: str, expression: str = "", position: int | None = None) -> None:
        """Store the reason, the whole expression as it was typed, and the index of the fault in it."""
        super().__init__(reason, expression, position)
        self.reason = reason
        self.expression = expression
        self.position = position

    def __str__(self) -> str:
        """Return the reason. If there is a position, add the text around it, with a mark at the fault."""
        if self.position is None:
            return self.reason
        before = self.expression[: self.position][-24:]
        after = self.expression[self.position :][:24]
        return f"{self.reason} (at the mark: {before}▸{after})"
