"""A person at a browser, who finds things by what they say."""

import re

from axe_playwright_python.base import AXE_SCRIPT, AxeResults
from playwright.sync_api import expect

# Not localhost, where browsers grant what a phone on a home network does not get.
HOST = "table.test"
FLAGS = [
    f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
    # These two save starting a process for graphics, and a spare renderer for every person in a test.
    "--in-process-gpu",
    "--renderer-process-limit=1",
]
WIDE, PHONE = {"width": 1366, "height": 800}, {"width": 360, "height": 740}
SMALL_PHONE, TALL_PHONE = {"width": 360, "height": 640}, {"width": 390, "height": 844}
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

SMALL_TEXT = """[...document.querySelectorAll("body *:not(svg *)")]
  .filter(one => one.checkVisibility() && [...one.childNodes].some(node => node.nodeType === 3 && node.data.trim()))
  .filter(one => parseFloat(getComputedStyle(one).fontSize) < 12).map(one => one.outerHTML.slice(0, 80))"""
# `holdHistory(true)` stops the page from going back, and returns a promise for any move that it has already begun.
HOLD_HISTORY = """{
  const go = history.go.bind(history);
  let isHeld = false, moved;
  history.go = steps => {
    if (isHeld) return;
    moved = new Promise(done => { addEventListener("popstate", done, { once: true }); setTimeout(done, 5000); });
    go(steps);
  };
  window.holdHistory = async hold => { isHeld = hold; await moved; };
}"""
RUN_AXE = "async options => ({ violations: (await axe.run(options)).violations })"
expect.set_options(timeout=15_000)


def _once_history_is_still(page, navigate):
    """A form that closes goes back in the history. That would cancel or undo a navigation that starts in that instant."""

    def go(*args, **options):
        page.evaluate("window.holdHistory?.(true)")
        response = navigate(*args, **options)
        if response is None:
            # It is still the same document.
            page.evaluate("window.holdHistory?.(false)")
        return response

    return go


class Person:
    def __init__(self, browser, server, size=WIDE, **options):
        self.server, self.is_phone = server, size["width"] < 500
        self.site = server.url.replace("127.0.0.1", HOST)
        self.context = browser.new_context(viewport=size, has_touch=self.is_phone, base_url=self.site, **options)
        self.context.set_default_timeout(15_000)
        self.page = self.context.new_page()
        self.page.add_init_script(HOLD_HISTORY)
        self.page.goto = _once_history_is_still(self.page, self.page.goto)
        self.page.reload = _once_history_is_still(self.page, self.page.reload)
        self.errors = []
        self.taps = 0
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda note: "Content Security" in note.text and self.errors.append(note.text))

    def sit(self, player):
        self.page.goto(f"/t/{player.table.id}/enter#{player.token}")
        self.page.wait_for_selector("#table")
        self.page.wait_for_load_state()
        if player.id and player.asked():
            self.page.wait_for_selector("#asking")
        return self

    def tap(self, name, within="body"):
        self.taps += 1
        self.page.locator(within).get_by_role("button", name=name, exact=True).first.click()

    def link(self, name):
        self.taps += 1
        self.page.get_by_role("link", name=name).first.click()

    def tab(self, name):
        if self.is_phone:
            self.lower()
            self.taps += 1
            self.page.locator("#tabs").get_by_role("button", name=name).click()

    def lower(self):
        """Lower any question that has risen. In one step, since it may be closing by itself."""
        self.page.evaluate(
            "document.querySelector('#answer:not([hidden]) form') && document.getElementById('handle').click()"
        )

    def go_to(self, title):
        """Another thread, from the list."""
        if self.is_phone:
            self.page.locator("#thread-switch").click()
        self.page.locator("#threads li a", has_text=title).click()
        self.is_in(title)

    def is_in(self, title):
        self.sees(title, "#threads [aria-current]")

    def open(self, action):
        """From the list of actions."""
        self.tab("Story")
        self.tap("Actions")
        self.tap(action, "#palette")
        return self.form()

    def form(self):
        return Form(self, self.page.locator("#dialog form"))

    def question(self, title):
        """One's own question once it has risen, or else one from the list of waits."""
        wait = self.page.locator("#waits li", has_text=title).first
        wait.wait_for(state="attached")
        button = wait.locator("[data-raise]")
        if button.text_content() == "Answer":
            self.page.locator("#asking").wait_for()
        form = self.page.locator("#answer form", has=self.page.locator("h2", has_text=title))
        if not form.is_visible():
            self.tab("Story")
            if self.page.locator("#waits").is_visible():
                self.page.locator("#waits > summary").click()
                button.click()
            else:
                self.page.locator("#handle").click()
        return Form(self, form)

    def box(self, selector):
        return self.page.locator(selector).last.bounding_box()

    def post(self, text):
        self.page.get_by_label("Your post").fill(text)
        self.tap("Post", "#composer")
        expect(self.page.get_by_label("Your post")).to_have_value("")

    def sees(self, text, within="#story"):
        expect(self.page.locator(within)).to_contain_text(text)
        # A new page shows its text before its scripts have run, and a click in between would do nothing.
        self.page.wait_for_load_state()

    def check_page(self):
        """Nothing sticks out sideways, no text is under 12 px, and axe finds nothing."""
        self.page.evaluate("Promise.allSettled(document.getAnimations().map(one => one.finished))")
        assert self.page.evaluate(SMALL_TEXT) == []
        wide = (
            "[document.documentElement, ...document.querySelectorAll('#scroller, #cast, #sheet_pane, #dock, .fields')]"
        )
        assert (
            self.page.evaluate(
                f"{wide}.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.id || one.tagName)"
            )
            == []
        )
        # Axe is loaded once for each page, and is also quicker when the browser has run it before.
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(f"{AXE_SCRIPT}\n;undefined")
        options = {"runOnly": WCAG, "resultTypes": ["violations"], "preload": False}
        found = AxeResults(self.page.evaluate(RUN_AXE, options))
        assert found.violations_count == 0, found.generate_report()


class Form:
    def __init__(self, person, locator):
        self.person, self.locator = person, locator
        locator.wait_for()

    def _field(self, label):
        named = self.person.page.locator(".label", has_text=re.compile(rf"^\s*{re.escape(label)}( optional)?\s*$"))
        return self.locator.locator(".field", has=named).first

    def unfold(self, section):
        self.locator.locator("summary", has_text=section).last.click()
        return self

    def choose(self, label, *choices):
        field = self._field(label)
        field.wait_for()
        for choice in choices:
            self.person.taps += 1
            if field.locator("select").count():
                value = field.locator("option", has_text=choice).first.get_attribute("value")
                self._redrawn(lambda value=value: field.locator("select").select_option(value))
            elif field.locator(".settled").count():
                expect(field).to_contain_text(choice)
            elif not (box := field.locator(".choice", has_text=choice).first.locator("input")).is_checked():
                self._redrawn(box.check)
        return self

    def tick(self, label):
        self._redrawn(self.locator.get_by_label(label).click)
        return self

    def type(self, label, text):
        self._field(label).locator("input:not([type=file]), textarea").fill(text)
        return self

    def _redrawn(self, act):
        with self.person.page.expect_response("**/form") as response:
            act()
        response.value.finished()
        self.person.page.evaluate("new Promise(requestAnimationFrame)")

    def shows(self, text):
        expect(self.locator).to_contain_text(text)
        return self

    def step(self, title):
        self.locator.locator(".steps").get_by_role("button", name=title).click()
        return self

    def next(self):
        step = self.locator.locator("[aria-current=step]")
        was = step.text_content()
        self.press()
        expect(step).not_to_have_text(was)
        return self

    def press(self, answer=None):
        """The form's main button, or one of a question's answers."""
        self.person.taps += 1
        answers = self.locator.locator(".answer", has=self.person.page.locator(".answer-name", has_text=answer))
        (answers.first if answer else self.locator.locator(".send .primary:visible")).click()
        return self

    def send(self, *dice, answer=None):
        script = getattr(self.person.server, "dice", None)
        if dice:
            script.left.extend(dice)

        def is_the_command(response):
            # After a lost answer, the page also sends an empty post, to ask whether its request got through.
            return response.url.endswith("/do") and bool(response.request.post_data_json["args"])

        with self.person.page.expect_response(is_the_command) as response:
            self.press(answer)
        assert response.value.ok, response.value.text()
        assert not (dice and script.left)
