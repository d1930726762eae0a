"""The page's `forms.js` and the bot's `Draft` each keep a form's arguments, and must keep them alike."""

import pytest

from tableside.discord.bot.drafts import Draft
from tests.browser.test_forms import skirmish
from tests.support.table import GameTable

pytestmark = pytest.mark.long

CHANGE = """(field, value) => {
  const control = [...field.querySelectorAll("[name]")].find(one => one.type !== "radio" || one.value === value);
  Object.assign(control, control.type === "radio" ? { checked: true } : { value });
  control.dispatchEvent(new Event("input", { bubbles: true }));
}"""


def as_text(args):
    """The page sends numbers as text. An empty list is the same as none, since the bot leaves it out."""
    return {name: str(value) for name, value in args.items() if value != []}


CHANGES = {
    # Scores swap, and another playbook resets everything but what was typed.
    "Build a character": [("name", "Ida"), ("forceful", "0"), ("playbook", "Elf"), ("charming", "+2")],
    # Earlier choices are pinned, and a weapon that another attacker lacks is forgotten.
    "Attack": [("target", "Footpad"), ("character", "Wren"), ("weapon", "Bow"), ("character", "Brannoch")],
    # An edit of a stored value is not carried over to someone else, and one that is unchanged is not sent.
    "Portrait and colour": [("colour", "Violet"), ("character", "Wren")],
}


@pytest.mark.parametrize("title", CHANGES)
def test_the_same_changes_give_the_same_arguments(person, server, title):
    t = GameTable(server.tables, "fellowship") if title == "Build a character" else skirmish(server)
    gm = person().sit(t.gm)
    form = gm.open(title)
    draft = Draft(id="1", action=form.locator.get_attribute("data-do"))
    shown = t.gm.reader().preview(draft.action, draft.chosen, "draw")
    for name, label in CHANGES[title]:
        field = next(one for one in shown.fields if one.name == name)
        value = next((one.value for one in field.choices if one.label.startswith(label)), label)
        draft.change(shown, field, value)
        with gm.page.expect_response("**/form") as redrawn:
            form.locator.locator(f"[data-field={name}]").evaluate(CHANGE, value)
        assert as_text(redrawn.value.request.post_data_json["args"]) == as_text(draft.chosen)
        draft.accept(shown := t.gm.reader().preview(draft.action, draft.chosen, "draw"))
        redrawn.value.finished()
        gm.page.evaluate("new Promise(requestAnimationFrame)")
    if (steps := form.locator.locator("[data-step]")).count():
        steps.last.click()
    gm.page.route("**/do", lambda route: route.fulfill(status=400, json={"detail": "Not sent."}))
    with gm.page.expect_request("**/do") as sent:
        form.press()
    assert as_text(sent.value.post_data_json["args"]) == as_text(draft.args_for(shown))
