"""Code that needs a docstring has one, and no docstring merely repeats the name above it."""

import ast
import importlib
import re
from functools import cache
from pathlib import Path

import pytest

import tableside

SOURCE = Path(tableside.__file__).parent
# A function of this many lines is read as quickly as its docstring would be.
SHORT = 3
SMALL_WORDS = {"a", "an", "the", "its", "their", "this", "of", "for", "to", "is", "it", "get", "give", "return"}
DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@cache
def modules():
    files = (file for file in sorted(SOURCE.rglob("*.py")) if "migrations" not in file.parts)
    names = {file: ".".join(file.relative_to(SOURCE.parent).with_suffix("").parts) for file in files}
    return {name.removesuffix(".__init__"): ast.parse(file.read_text(encoding="utf-8")) for file, name in names.items()}


def lacks_docstring(node):
    """Whether a public class, an action or a public function that is not short has no docstring."""
    if not isinstance(node, DEFINITIONS) or node.name.startswith("_") or ast.get_docstring(node):
        return False
    # An action's docstring is the help that players read.
    is_action = any(ast.unparse(decorator).startswith("action(") for decorator in node.decorator_list)
    return isinstance(node, ast.ClassDef) or is_action or node.end_lineno - node.body[0].lineno >= SHORT


def undocumented(module, tree):
    if not ast.get_docstring(tree):
        yield module
    yield from (f"{module}.{node.name}" for node in tree.body if lacks_docstring(node))
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            # A method that overrides another has that one's contract.
            bases = getattr(importlib.import_module(module), node.name).__mro__[1:]
            for method in filter(lacks_docstring, node.body):
                if not any(hasattr(base, method.name) for base in bases):
                    yield f"{module}.{node.name}.{method.name}"


def words_in(text):
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", text))
    return {word.removesuffix("s") for word in words if word not in SMALL_WORDS} - {""}


def only_repeats(name, docstring):
    return words_in(docstring) <= words_in(name)


def test_modules_classes_actions_and_longer_functions_have_docstrings():
    assert [name for module, tree in modules().items() for name in undocumented(module, tree)] == []


def test_no_docstring_only_repeats_its_name():
    repeats = [
        f"{module}.{node.name}"
        for module, tree in modules().items()
        for outer in tree.body
        for node in [outer, *(outer.body if isinstance(outer, ast.ClassDef) else ())]
        if isinstance(node, DEFINITIONS) and (text := ast.get_docstring(node)) and only_repeats(node.name, text)
    ]
    assert repeats == []


def test_a_method_that_is_left_to_subclasses_says_so():
    methods = [
        (f"{module}.{outer.name}.{node.name}", ast.get_docstring(node) or "")
        for module, tree in modules().items()
        for outer in tree.body
        for node in (outer.body if isinstance(outer, ast.ClassDef) else ())
        if isinstance(node, DEFINITIONS) and ast.unparse(node.body[-1]) == "raise NotImplementedError"
    ]
    assert methods
    assert [name for name, text in methods if not re.search(r"implement|override", text)] == []


@pytest.mark.parametrize(
    ("name", "docstring", "is_filler"),
    [
        ("seat_names", "Return the seats' names.", True),
        ("TableRow", "A row of a table.", True),
        ("seat_names", "Return the name of everyone who has had a seat.", False),
    ],
)
def test_filler_is_told_from_a_real_docstring(name, docstring, is_filler):
    assert only_repeats(name, docstring) == is_filler
