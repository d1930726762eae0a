import pytest

from tableside.engine import views
from tableside.engine.actions import fill, send, why_unavailable
from tableside.engine.base_form import BaseForm
from tableside.engine.errors import Missing, NotYours, Refusal
from tests.engine.toy import ANN, BEN, GM, Match


def order(form):
    drink = form.choose("drink", "Drink", {"ale": "Black ale", "tea": "Tea"})
    sugar = form.number("sugar", "Sugar", 1, most=3) if drink == "tea" else None
    name = form.text("name", "Name")
    form.finish()
    return drink, sugar, name


@pytest.mark.parametrize(
    ("args", "read"),
    [
        ({"name": " Ann  Lee "}, ("ale", None, "Ann Lee")),
        ({"drink": "BLACK ALE", "name": "Ann"}, ("ale", None, "Ann")),
        ({"drink": "tea", "name": "Ann"}, ("tea", 1, "Ann")),
        ({"drink": "tea", "sugar": "+3", "name": "Ann"}, ("tea", 3, "Ann")),
    ],
)
def test_a_form_fills_in_defaults_and_forgives_spelling(args, read):
    assert send(BaseForm(args, "send"), order, "") == read


@pytest.mark.parametrize(
    ("args", "kind", "field"),
    [
        ({}, Missing, "name"),
        ({"drink": "wine", "name": "Ann"}, Refusal, "drink"),
        ({"drink": "tea", "sugar": 4, "name": "Ann"}, Refusal, "sugar"),
        ({"drink": "ale", "sugar": 1, "name": "Ann"}, Refusal, "sugar"),
        ({"nmae": "Ann"}, Refusal, "nmae"),
    ],
)
def test_a_refusal_names_its_field_and_its_rule(args, kind, field):
    with pytest.raises(Refusal) as raised:
        send(BaseForm(args, "send"), order, "Taverns")
    assert (type(raised.value), raised.value.field, raised.value.rule) == (kind, field, "Taverns")


def test_a_preview_gives_the_odds_of_the_roll_and_rolls_nothing():
    shown = Match().preview(ANN, "joust")
    # With Skill 1, four faces of six reach 4.
    assert [(one.name, one.exactly) for one in shown.odds] == [("Unhorsed", "2/3"), ("Missed", "1/3")]
    assert [(field.name, field.kind) for field in shown.fields] == [("character", "fixed"), ("rival", "pick")]


def test_a_seat_acts_only_with_its_own_characters_and_actions():
    for seat, action, args in ((BEN, "joust", {"character": "Kay"}), (ANN, "banish", {})):
        with pytest.raises(NotYours):
            Match().do(seat, action, [6], **args)


def test_an_action_is_unavailable_only_if_it_is_refused_before_any_choice():
    alone = Match(hero=False, seat=None, visibility="hidden")
    joust = alone.game.actions["joust"]
    assert [views.listed_action(alone.context(seat), joust).why_not for seat in (ANN, GM)] == ["Nobody is here.", None]


def test_finding_that_out_stops_at_the_first_choice():
    checked = []

    def choose_a_drink(form):
        form.pick("drink", "Drink", ["ale", "mead", "tea", "wine"], why_not=checked.append)
        form.refuse("The inn is shut.")

    assert why_unavailable(BaseForm({}, "probe"), choose_a_drink) is None
    assert checked == ["ale", "mead"]


def test_typed_dice_are_used_only_where_the_table_takes_them():
    match = Match()
    with pytest.raises(Refusal, match="Real dice are not allowed"):
        match.do(ANN, "joust", faces="6")
    match.real_dice = True
    assert (match.do(ANN, "joust", [1], faces="6"), match.play.lines[0].roll.typed) == (["Unhorsed"], True)


def test_a_flood_of_unknown_choices_or_fields_is_not_read_to_its_end():
    form = BaseForm({"some": ["x"] * 1000} | dict.fromkeys(map(str, range(1000))), "preview")
    form.picks("some", "Some", ["a", "b"])
    fill(form, BaseForm.finish)
    assert len(form.problems) == 3 + 20
