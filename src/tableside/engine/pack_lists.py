"""What the lists of a pack, and their entries, are called on the page."""

_ENDINGS = (("ies", "y"), ("heroes", "hero"), ("s", ""))


def plural(key: str) -> str:
    """What a list of a pack is called, given its TOML name."""
    return key.replace("_", " ")


def singular(key: str) -> str:
    """What one entry of a pack's list is called."""
    name = plural(key)
    return next((name.removesuffix(many) + one for many, one in _ENDINGS if name.endswith(many)), name)
