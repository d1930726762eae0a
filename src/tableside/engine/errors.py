"""The exceptions that the engine raises."""


class Refusal(Exception):
    """A command was refused, and changed nothing. `field` and `rule` say what was at fault."""

    def __init__(self, message: str, field: str | None = None, rule: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.rule = rule


class Missing(Refusal):
    """A required field has not been filled in yet."""


class NotYours(Refusal):
    """This seat is not allowed to do that."""


class TooLate(Refusal):
    """The table has changed since the sender saw it, so the command no longer applies."""


class Gone(Exception):
    """A character or a thing that a step refers to is no longer at the table."""


class NewerFormat(Exception):
    """The data was stored by a later release, and cannot be read safely."""
