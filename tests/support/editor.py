"""The editor's whole way, from the front page to the leaderboard, in either browser."""

from playwright.sync_api import expect
from selenium.webdriver import ActionChains, Keys

from support.arena import PASSWORD
from support.processes import wait_for

# Puts the cursor at the end of a line of the open file, and selects the line if asked.
GO_TO_LINE = """(line, select) => {
    const [editor] = monaco.editor.getEditors();
    const end = editor.getModel().getLineMaxColumn(line);
    editor.setSelection(new monaco.Range(line, select ? 1 : end, line, end));
    editor.focus();
}"""


class InChromium:
    def __init__(self, page):
        self.page, self.open, self.run_script = page, page.goto, page.evaluate

    def click(self, selector):
        self.page.locator(selector).first.click()

    def type(self, text):
        self.page.keyboard.type(text)

    def press_run_key(self):
        self.page.keyboard.press("Control+Enter")

    def see(self, selector, text=""):
        expect(self.page.locator(selector, has_text=text).first).to_be_visible(timeout=120_000)

    def text(self):
        return self.page.inner_text("main")


class InFirefox:
    def __init__(self, firefox):
        self.firefox, self.open, self.run_script = firefox, firefox.get, firefox.execute_script

    def click(self, selector):
        self.firefox.one(selector).click()

    def type(self, text):
        ActionChains(self.firefox).send_keys(text.replace("\n", Keys.ENTER)).perform()

    def press_run_key(self):
        keys = ActionChains(self.firefox).key_down(Keys.CONTROL).send_keys(Keys.ENTER)
        keys.key_up(Keys.CONTROL).perform()

    def see(self, selector, text=""):
        shown = """return [...document.querySelectorAll(arguments[0])]
            .some((node) => node.checkVisibility() && node.innerText.includes(arguments[1]))"""
        wait_for(lambda: self.run_script(shown, selector, text), f"{text!r} in {selector}", 120)

    def text(self):
        return self.firefox.one("main").text


def go_to_line(browser, line, select=False):
    browser.run_script(f"({GO_TO_LINE})({line}, {int(select)})")


def write_a_ranked_bot(browser, site, name):
    browser.open(site)
    browser.click(".pitch .primary")
    browser.see("#run:enabled")
    browser.click("#run")
    browser.see("#notice", "Sign up")
    go_to_line(browser, 7)  # an edit that is newer than the link must come along too
    browser.type("\nself.note(view.colour)")
    browser.see("#save-state", "Kept in this browser")

    browser.click("#notice a")
    for field, text in (("#name", name), ("#password", f"{PASSWORD}\n")):
        browser.click(field)
        browser.type(text)
    browser.see("#save-state", "Saved")
    browser.see("#run:enabled")
    browser.press_run_key()
    browser.see(".fault", "crashed in bot.py, line 8")
    browser.see(".fault-line")
    browser.see("#replay .card")

    go_to_line(browser, 8, select=True)
    browser.type("        self.note('mended')")
    browser.press_run_key()
    browser.see(".score", "Ahead of house:random")
    browser.see("#replay .remark", "mended")

    browser.click("#path-tab")
    browser.click("[data-fight='house:random']")
    browser.see(".victory", "You have beaten house:random")

    browser.click("#submit")
    browser.see("#changes-title", "This is a new bot")
    browser.click("#submit-dialog .primary")
    browser.see("main .notice", "Your upload arrived")

    def is_ranked():
        browser.open(f"{site}/ladders/duel")
        return name in browser.text()

    wait_for(is_ranked, "its line on the leaderboard", 240)
