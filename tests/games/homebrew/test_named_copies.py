"""Things that are named in play: vows, Aspects and injuries."""

import pytest

from tableside.engine.keys import with_names_replaced
from tableside.engine.renaming import Renaming
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.named_copies import NamedCopy, rules_of_copy
from tableside.kit.homebrew.rule_types import Bonus
from tableside.kit.homebrew.trait_types import Carried, Trait
from tests.support.workbench import SIMPLE_RESULTS, Workbench

COUNTERS = [
    {"name": "Vow", "many": True, "heroes": True, "most": 10, "ranks": {"Easy": 3, "Epic": 1}},
    {"name": "Invokes", "most": 3},
]
FREE_INVOKE = {"on": "any", "add": 2, "when": "Free invoke", "cost": {"Invokes": 1}}
TRAITS = [
    {"name": "Aspect", "many": True, "heroes": True, "counters": "Invokes", "bonuses": [FREE_INVOKE]},
    {"name": "Injury", "many": True, "ranks": {"Light": 1, "Grave": 2}, "bonuses": [{"on": "any", "add": "-@rank"}]},
]
CHOICES = [{"text": "End it.", "you": {"take": "Vow"}}, {"text": "Go on.", "you": {"change": {"Vow": -1}}}]
MOVES = [
    {"name": "Progress", "needs": "@Vow < 6", "you": {"change": {"Vow": "@rank"}}},
    {"name": "Fulfil", "dice": "1d6+@Vow", "no_stat": True, "results": [{"text": "So.", "choices": CHOICES}]},
    {"name": "Set Up", "you": {"give": "Aspect", "change": {"Invokes": 2}}},
    {"name": "Wound", "target": {"give": "Injury"}},
    {"name": "Mend", "target": {"take": "Injury"}},
    {"name": "Lean", "dice": "1d6+@Aspect", "no_stat": True, "results": SIMPLE_RESULTS},
]


def table(**more):
    return Workbench("custom", **{"counters": COUNTERS, "traits": TRAITS, "moves": MOVES} | more)


@pytest.fixture
def t():
    t = table()
    t.ann.do("add_named", kind="Vow", name="Find the bell", rank="Easy")
    t.ann.do("add_named", kind="Vow", name="Slay the king", rank="Epic")
    return t


def names(t, who="Ada"):
    return [copy.name for copy in t.character(who).named]


def values(t, who="Ada"):
    return [bound.value for bound in t.character(who).counters_of_copies()]


def about(name):
    return {"which.vow": name}


def test_a_move_changes_the_chosen_copy_by_its_rank(t):
    assert "Ada’s Vow (Find the bell) is now 3 of 10 (+3)." in t.move("Progress", **about("Find the bell"))
    t.move("Progress", **about("Slay the king"))
    assert values(t) == [3, 1]


def test_a_condition_is_checked_for_each_copy(t):
    for _ in range(2):
        t.move("Progress", **about("Find the bell"))
    refusal = t.ann.refused("own_move", move="Progress", **about("Find the bell"))
    assert refusal.message == "Progress works only if Vow is less than 6."
    t.move("Progress")
    assert values(t) == [6, 1]


def test_a_move_that_reads_a_copy_needs_one(t):
    assert t.ben.refused("own_move", move="Fulfil").message == "Bo has no Vow."


def test_a_late_choice_finds_its_copy_after_a_rename_and_an_export(t):
    t.move("Progress", **about("Find the bell"))
    t.move("Progress", **about("Slay the king"))
    assert t.total("Fulfil", **about("Slay the king")) == 3 + 1
    question = t.ann.question().id
    notes = [one.note for one in t.ann.field("answer", "choices", question=question).choices]
    assert notes == ["You lose Vow.", "You lose 1 Vow."]
    t.gm.do("edit_named", character="Ada", copy="Slay the king", name="Spare the king")
    t.move_house()
    assert "Ada no longer has Vow (Spare the king)." in t.ann.answer(choices=["End it."])
    assert names(t) == ["Find the bell"]


def test_a_choice_about_a_removed_copy_leaves_the_others_alone(t):
    t.move("Progress", **about("Find the bell"))
    t.move("Fulfil", **about("Slay the king"))
    t.gm.do("edit_named", character="Ada", copy="Slay the king", remove=True)
    assert "Ada no longer has that Vow." in t.ann.answer(choices=["Go on."])
    assert values(t) == [3]


def test_each_aspect_has_its_own_tick_box_and_pays_from_its_own_counter():
    t = table()
    assert t.total() == 3 + 1
    for name in ("Smoke", "High ground"):
        t.move("Set Up")
        t.ann.answer(name=name)
    assert t.total(bonuses=["Free invoke (High ground)"]) == 3 + 1 + 2
    assert values(t) == [2, 1]
    assert t.total(bonuses=["Free invoke (Smoke)", "Free invoke (High ground)"]) == 3 + 1 + 4
    refusal = t.ann.refused("own_move", move="Try", bonuses=["Free invoke (High ground)"])
    assert refusal.message == "Aspect (High ground) costs 1 Invoke, but Ada has none."
    assert t.total("Lean") == 3 + 2


def test_each_aspect_is_a_reaction_of_its_own_even_if_its_name_is_private():
    invoke = {"on": "rolled", "offer": "Invoke", "cost": {"Invokes": 1}, "add": 2}
    t = table(traits=[TRAITS[0] | {"bonuses": [], "events": [invoke]}, TRAITS[1]])
    t.gm.do("open_thread", title="Alone", kind="scene", cast=["Ada"], private=True)
    for name in ("Smoke", "Mud"):
        t.move("Set Up")
        t.ann.answer(name=name)
    t.face = 1
    t.move()
    shown = t.ann.preview("answer", question=t.ann.question().id).fields[0]
    assert [one.label for one in shown.choices if one.value] == ["Invoke (Smoke)", "Invoke (Mud)"]
    t.ann.answer(**{shown.name: shown.choices[-1].value})
    assert [one.value for one in t.world.everyone()[0].counters_of_copies()] == [2, 1]
    assert "Mud" not in repr(t.ben.view())


def test_a_copy_can_end_itself_when_its_counter_runs_out():
    t = table(counters=[COUNTERS[0], {"name": "Invokes", "start": 1, "empty": {"take": "Aspect"}}])
    for name in ("Smoke", "Mud"):
        t.ann.do("add_named", kind="Aspect", name=name)
    t.move(bonuses=["Free invoke (Mud)"])
    assert names(t) == ["Smoke"]


def test_a_hero_names_their_own_injury_and_a_deadline_keeps_it():
    t = table()
    t.move("Wound", by="Ogre", target="Bo")
    t.ben.answer(name="Broken arm", rank="Grave")
    t.move("Wound", by="Ogre", target="Bo")
    t.gm.answer(default=True)
    assert names(t, "Bo") == ["Broken arm", "Injury"]
    assert t.total(by="Bo") == 3 + 1 - 2 - 1


def test_an_effect_asks_which_copy_only_if_there_are_several():
    t = table()
    for name in ("Limp", "Cut"):
        t.move("Wound", target="Ogre")
        t.ann.answer(name=name)
    t.move("Mend", target="Ogre")
    t.move_house()
    t.ann.answer(copy="Cut")
    assert names(t, "Ogre") == ["Limp"]
    t.move("Mend", target="Ogre")
    assert names(t, "Ogre") == []
    assert "Ogre has no Injury." in t.move("Mend", target="Ogre")


def test_players_learn_nothing_of_the_copies_of_an_npc_whose_numbers_are_hidden():
    def seen_with(injuries):
        t = table()
        t.gm.do("show", character="Ogre", visibility="veiled")
        for name in injuries:
            t.gm.do("grant", character="Ogre", trait="Injury", name=name)
        return t.move("Mend", target="Ogre"), t.ann.asked(), t.ann.view().waiting

    assert seen_with(["Limp", "Cut"]) == seen_with([])


def test_a_player_adds_only_what_their_sheet_allows_and_edits_only_their_own(t):
    assert t.ann.choices("add_named", "kind") == ["Vow", "Aspect"]
    t.ann.do("add_named", kind="Vow", name="find the bell")
    assert names(t)[-1] == "find the bell 2"
    t.ben.refused("edit_named", character="Ada", copy="Find the bell", remove=True)


def test_undo_brings_back_a_removed_copy_with_its_value(t):
    t.ann.do("adjust", counter="Vow (Find the bell)", by=2)
    t.ann.do("edit_named", copy="Find the bell", remove=True)
    t.ann.do("undo")
    assert values(t) == [2, 0]


def test_renaming_a_counter_leaves_a_trait_of_the_same_name_alone():
    renamed = Renaming(("counters",), "Marked", "Scars").among(table().opened().library)
    effects = with_names_replaced(Effects(give=["Marked"], change={"Marked": 1}), renamed.spell)
    assert effects == Effects(give=["Marked"], change={"Scars": 1})


def test_a_temporary_copy_ends_with_its_scene_and_a_rename_gives_no_use_back():
    bonus = {"on": "any", "add": 1, "uses": {"per": "session"}}
    t = table(traits=[*TRAITS, {"name": "Edge", "many": True, "heroes": True, "until": "scene", "bonuses": [bonus]}])
    t.ann.do("add_named", kind="Edge", name="Smoke")
    assert t.total() == 3 + 1 + 1
    t.ann.do("edit_named", copy="Smoke", name="Fog")
    assert t.total() == 3 + 1
    t.pass_time("scene")
    assert names(t) == []


@pytest.fixture
def used_edge():
    """A table where Ada has used up her Edge called Smoke, which adds 1 once a session."""
    edge = {
        "name": "Edge",
        "many": True,
        "heroes": True,
        "bonuses": [{"on": "any", "add": 1, "uses": {"per": "session"}}],
    }
    t = table(traits=[*TRAITS, edge], moves=[{"name": "Find", "you": {"give": "Edge"}}])
    t.ann.do("add_named", kind="Edge", name="Smoke")
    assert t.total() == 3 + 1 + 1
    return t


def test_naming_a_new_copy_gives_no_use_of_another_back(used_edge):
    used_edge.move("Find")
    used_edge.ann.answer(name="Mud")
    assert used_edge.total() == 3 + 1 + 1


def test_renaming_a_trait_gives_no_use_of_its_copies_back(used_edge):
    used_edge.gm.do("write_entry", list="traits", entry="Edge", name="Boon")
    assert used_edge.total() == 3 + 1


@pytest.mark.parametrize("what", ["copy", "trait"])
def test_a_rename_gives_no_use_back_to_someone_who_has_borrowed_a_reaction(what):
    invoke = {"on": "rolled", "offer": "Invoke", "add": 2, "used_by": "allies", "uses": {"per": "session"}}
    t = table(traits=[*TRAITS, {"name": "Edge", "many": what == "copy", "events": [invoke]}])
    t.gm.do("grant", character="Bo", trait="Edge", **({"name": "Smoke"} if what == "copy" else {}))
    t.face = 1
    t.move()
    t.ann.answer(reaction=t.ann.field("answer", "reaction", question=t.ann.question().id).choices[-1].value)
    if what == "copy":
        t.ben.do("edit_named", copy="Smoke", name="Fog")
    else:
        t.gm.do("write_entry", list="traits", entry="Edge", name="Boon")
    assert "It fails." in t.move()


def with_an_oath():
    """Return a table where Ada has an Oath called Smoke, which changes her roll or helps an ally's."""
    helps = {"on": "any", "whose": "allies", "add": 1, "when": "Help", "uses": {"per": "session"}}
    events = [{"on": "rolled", "offer": "Push", "add": 9}, {"on": "rolled", "offer": "Again", "reroll": True}]
    t = table(traits=[*TRAITS, {"name": "Oath", "many": True, "heroes": True, "bonuses": [helps], "events": events}])
    t.ann.do("add_named", kind="Oath", name="Smoke")
    return t


def test_a_renamed_copy_keeps_its_standing_orders_and_its_offer_of_help():
    t = with_an_oath()
    t.ann.do("set_reactions", order_1="never", order_2="never")
    t.ann.do("offer_help", until="always")
    t.ann.do("edit_named", copy="Smoke", name="Fog")
    assert t.ann.part("Ada", "Help for allies").rows[0].tags == ["offered always"]
    t.face = 1
    assert "It fails." in t.move()
    assert t.ann.asked() == []


def test_a_renamed_copy_does_not_take_over_the_offer_of_an_earlier_namesake():
    t = with_an_oath()
    t.ann.do("offer_help", until="always")
    t.ann.do("edit_named", copy="Smoke", remove=True)
    t.ann.do("add_named", kind="Oath", name="Fog")
    t.ann.do("edit_named", copy="Fog", name="Smoke")
    assert t.ann.part("Ada", "Help for allies").rows[0].tags == []


@pytest.mark.parametrize("what", ["copy", "trait"])
def test_a_rename_does_not_let_a_reaction_be_used_twice_on_one_roll(what):
    def offered():
        return t.ann.field("answer", "reaction", question=t.ann.question().id).choices

    t = with_an_oath()
    t.face = 1
    t.move()
    t.ann.answer(reaction=next(one.value for one in offered() if "Again" in one.label))
    before = len(offered())
    if what == "copy":
        t.gm.do("edit_named", character="Ada", copy="Smoke", name="Fog")
    else:
        t.gm.do("write_entry", list="traits", entry="Oath", name="Pledge")
    assert len(offered()) == before


def test_copies_keep_their_values_when_their_counter_is_renamed(t):
    t.move("Progress", **about("Slay the king"))
    t.move("Fulfil", **about("Slay the king"))
    t.gm.do("write_entry", list="counters", entry="Vow", name="Oath")
    assert values(t) == [0, 1]
    assert "Ada’s Oath (Slay the king) is now 0 of 10 (−1)." in t.ann.answer(choices=["Go on."])


def test_copies_follow_their_pack(t):
    t.move("Progress", **about("Find the bell"))
    t.change_pack(counters=[COUNTERS[0] | {"most": 2}])
    assert values(t) == [2, 0]


@pytest.mark.parametrize(
    ("entries", "fault"),
    [
        ({"moves": [{"name": "Odd", "you": {"give": "Luck"}}]}, "Luck has no named copies"),
        ({"moves": [{"name": "Odd", "you": {"give": "Vwo"}}]}, "Did you mean “Vow”?"),
        ({"moves": [{"name": "Odd", "you": {"heal": "@rank"}}]}, "“@rank” is not known"),
        ({"counters": [{"name": "Odd", "ranks": {"Low": 1}}]}, "set `many` too"),
        ({"counters": [{"name": "Odd", "many": True, "secret": True}]}, "cannot be used together with `many`"),
        ({"counters": [{"name": "Rank"}]}, "would mean both"),
        ({"enemies": [{"name": "Odd", "named": [{"kind": "Vow", "name": "X", "rank": "Epik"}]}]}, "mean “Epic”?"),
    ],
)
def test_a_faulty_entry_is_refused(t, entries, fault):
    assert fault in t.refuses_pack(**entries)


def test_the_players_rules_describe_copies_and_ranks(t):
    library = t.ann.reader().rules().library
    words = {one.name: library.describe(one) for one in library.entries}
    assert words["Vow"].startswith(
        "You can have several, each with its own name. Each has a rank: Easy (3) or Epic (1)."
    )
    assert "hidden" not in words["Progress"] + words["Injury"]
    assert words["Set Up"] == "You gain a new Aspect and gain 2 Invokes."


def test_a_fault_in_a_kind_is_not_blamed_on_the_entries_that_use_it():
    nan = {"name": "Nan", "named": [{"kind": "Vow", "name": "Go home", "rank": "Easy"}]}
    swear = {"name": "Swear", "you": {"give": "Vow"}}
    why = table(moves=[]).refuses_pack(counters=[COUNTERS[0] | {"mots": 3}], characters=[nan], moves=[swear])
    assert "mots" in why
    assert "named copies" not in why


def test_the_moves_that_follow_are_about_the_same_copy(t):
    push = {"name": "Push On", "you": {"change": {"Vow": 1}, "then": "Pause"}}
    t.change_pack(moves=[push, {"name": "Pause", "you": {"then": "Progress"}}])
    t.move("Push On", **about("Slay the king"))
    assert values(t) == [0, 1 + 1]
    assert t.waiting() == []


def test_a_move_that_follows_a_gift_is_about_the_new_copy(t):
    t.change_pack(moves=[{"name": "Swear", "you": {"give": "Vow", "then": "Progress"}}])
    t.move("Swear")
    assert values(t) == [0, 0, 3]


def test_a_following_move_asks_which_copy_if_the_first_was_about_none(t):
    t.change_pack(moves=[{"name": "Pause", "you": {"then": "Progress"}}])
    t.move("Pause")
    t.ann.answer("Progress", **about("Slay the king"))
    assert values(t) == [0, 1]


def test_a_copys_cached_rules_follow_its_counter_and_its_owners_numbers():
    grudge = OwnCounter(name="Grudge", start="@Grit")
    feud = Trait(name="Feud", many=True, bonuses=[Bonus(on=["any"], add="@Grudge")], carried=Carried(counters=[grudge]))
    copy = NamedCopy.of(feud, "The miller")

    def bonus(grit):
        return rules_of_copy(copy, {"Grit": grit}).bonuses[0].add

    assert bonus(grit=1) == "1"
    assert bonus(grit=3) == "3"
    copy.counts["Grudge"] = 5
    assert bonus(grit=3) == "5"


def test_a_player_who_renames_a_copy_during_a_roll_is_told_about_the_roll():
    t = with_an_oath()
    t.face = 1
    t.move()
    refusal = t.ann.refused("edit_named", copy="Smoke", name="Fog")
    assert refusal.message.startswith("A roll or an effect that involves Ada is not resolved yet.")
