"""Explaining in plain words why a file that Tableside wrote cannot be decoded."""

import re

import msgspec

from tableside.engine.text import quoted

_PLACE = re.compile(r"(?: - at `key` in| - at) `\$([^`]*)`\Z")
_BYTE = re.compile(r"\(byte ([0-9]+)\)")
_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "a group of named values",
}
_BOUNDS = {">=": "at least", "<=": "at most"}


def plain_cause(error: Exception, text: str = "") -> str:
    """Explain a msgspec error or a `RecursionError`, in a sentence that can follow a colon.

    It names a bad value by its key, which the user can search for. Given the `text` that was decoded, it names the line
    with invalid JSON.
    """
    if isinstance(error, RecursionError):
        return "it is nested too deeply."
    if not isinstance(error, msgspec.ValidationError):
        if (place := _BYTE.search(str(error))) and text.lstrip().startswith("{"):
            line = text.encode()[: int(place[1])].count(b"\n") + 1
            return f"line {line} is not valid JSON. Look there for a stray comma, quotation mark or comment."
        return (
            "the file is incomplete." if "truncated" in str(error) else "it is damaged, or is a different kind of file."
        )
    message, keys = str(error), []
    if place := _PLACE.search(message):
        message, keys = message[: place.start()], re.findall(r"\.(\w+)", place[1])
    return _explain(message, f"its {quoted(keys[-1])}" if keys else "what it holds")


def _explain(message: str, value: str) -> str:
    """Reword one of msgspec's validation messages. `value` is the phrase that names the bad value.

    A message that it does not recognize gets a general wording.
    """
    if found := re.fullmatch(r"Object missing required field `(.*)`", message):
        return f"{quoted(found[1])} is missing."
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.DOTALL):
        return f"{quoted(found[1])} is not known."
    if found := re.fullmatch(r"Invalid (?:enum )?value '?(.*?)'?", message, re.DOTALL):
        return f"{value} cannot be {quoted(found[1])}."
    if found := re.fullmatch(r"Expected `\w+` ([<>]=) (\S+)", message):
        return f"{value} must be {_BOUNDS[found[1]]} {found[2]}."
    if found := re.match(r"Expected `\w+` of (?:at (?:least|most) )?length (>=|<=)?", message):
        return f"{value} is {({'>=': 'too short', '<=': 'too long'}).get(found[1], 'of the wrong length')}."
    if (found := re.match(r"Expected `(\w+)[^`]*`, got", message)) and found[1] in _KINDS:
        return f"{value} must be {_KINDS[found[1]]}."
    if message.startswith("It is not laid out"):
        return "its layout does not match the release that saved it."
    return f"{value} is not something that Tableside writes."
