import json
from pathlib import Path

import pytest

from tests.frozen.shapes import shapes


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*/shapes.json")), ids=lambda file: file.parent.name)
def test_a_released_shape_changes_only_with_its_version(file):
    """Otherwise that release would open what we write, drop the fields that it does not know, and store the rest."""
    present = shapes()
    for name, released in json.loads(file.read_text()).items():
        assert present[name]["version"] >= released["version"], name
        if present[name]["version"] == released["version"]:
            changed = set(present[name]["lines"]) ^ set(released["lines"])
            changed |= set(released.get("defaults", ())) - set(present[name]["defaults"])
            assert not changed, f"The shape of “{name}” has changed. Add an upgrade, which raises its version."
