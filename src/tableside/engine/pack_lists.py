"""What the lists of a pack, and their entries, are called on the page."""

_ENDINGS = (("ies", "y"), ("heroes", "hero"), ("s", ""))


def plural(key: str) -> str:
    """Return the page's name for a list in a pack, such as "wound tables" for the key "wound_tables"."""
    return key.replace("_", " ")


def singular(key: str) -> str:
    """Return the page's name for one entry of a list in a pack, such as "enemy" for the key "enemies"."""
    name = plural(key)
    return next((name.removesuffix(many) + one for many, one in _ENDINGS if name.endswith(many)), name)
