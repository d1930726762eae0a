import sys
import unicodedata
from collections import Counter

import pytest

from tableside.engine.text import fold, nearest, quoted, tidy_line, tidy_text, whole_number


@pytest.mark.parametrize("tidy", [tidy_line, tidy_text, fold])
def test_no_long_run_of_marks_is_sorted_whole(tidy, monkeypatch):
    """Sorting one is what takes quadratic time."""
    marks = "".join(filter(unicodedata.combining, map(chr, range(sys.maxunicode))))
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text))
    tidy("x" + marks[:990])
    assert 0 < max(lengths) <= 31


def test_a_long_run_of_marks_loses_none():
    name = "x" + "\u0301\u0316" * 40_000
    assert Counter(tidy_line(name)) == Counter(name)


def test_ordinary_marks_are_composed_however_long_the_text():
    assert tidy_text("e\u0302\u0323 か\u3099" * 9_000) == "ệ が" * 9_000
    assert tidy_text("か\u3099" * 9_000) == "が" * 9_000


def test_text_far_too_long_for_a_name_or_a_number_is_not_worked_on():
    assert (fold("\ufdfa" * 5_000), whole_number("1" + " " * 5_000)) == ("\ufdfa" * 5_000, None)


def test_the_nearest_spelling_is_found_among_many():
    names = [f"Sword of the {number}th king" for number in range(500)]
    assert nearest("swrod", [*names, "Spear", "Sword"]) == "Did you mean “Sword”?"


def test_a_value_of_any_depth_can_be_quoted():
    value = []
    for _ in range(5_000):
        value = [value]
    assert quoted(value).startswith("“[[[")


@pytest.mark.parametrize(
    "typed", ["Ann\u200b", "A\u200dnn", "\ufeffAnn", "An\u00adn", "Ann\u200e", "Ann \u3164", "Ann\ufe0f"]
)
def test_invisible_characters_make_no_new_name(typed):
    assert fold(typed) == "ann"


@pytest.mark.parametrize("typed", ["The “Rose”", "The „Rose“", "The «Rose»"])
def test_the_style_of_quotation_marks_makes_no_new_name(typed):
    assert fold(typed) == fold('The "Rose"')


def test_a_line_of_which_nothing_can_be_seen_is_empty():
    assert tidy_line("\u200b \u3164\u200d") == ""


def test_a_line_keeps_the_joiners_that_spell_it():
    assert tidy_line("👩\u200d🚀 می\u200cرود") == "👩\u200d🚀 می\u200cرود"


def test_words_line_breaks_are_newlines():
    assert tidy_text("One\vTwo\fThree") == "One\nTwo\nThree"
