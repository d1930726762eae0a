import json
import lzma
from pathlib import Path

import pytest

from tests.frozen.shapes import shapes

FILES = sorted(Path(__file__).parent.glob("*/shapes.json*"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.parent.name)
def test_a_released_shape_changes_only_with_its_version(file):
    """Otherwise that release would open what we write, drop the fields that it does not know, and store the rest."""
    present, text = shapes(), lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
    for name, released in json.loads(text).items():
        assert present[name]["version"] >= released["version"], name
        if present[name]["version"] == released["version"]:
            changed = set(present[name]["lines"]) ^ set(released["lines"])
            changed |= set(released.get("defaults", ())) - set(present[name]["defaults"])
            assert not changed, f"The shape of “{name}” has changed. Add an upgrade, which raises its version."
