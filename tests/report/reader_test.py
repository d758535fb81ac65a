"""Drives a report as its readers do: in narrow windows, by keyboard, on paper and in Firefox."""

import re
import subprocess
import unittest
import xml.etree.ElementTree as ElementTree

from fleet import Names, Run, WideRun, dag_id, write_runs
from harness import SAMPLES, PageTest, dag_address, report, scratch, start_browser
from browser import Firefox
from selenium.webdriver import Keys

JOIN = "#/dag?id=dag_1798195067847_0003_1"
SLOW = "#/dag?id=dag_1798628049941_0001_2"
VIEWS = ["#/overview", "#/review", "#/findings", "#/queries", "#/about", JOIN + "&vertex=Reducer+2",
         SLOW, dag_address(7), dag_address(61), f"#/history?id={dag_id(60)}",
         f"#/compare?after={dag_id(60)}", "#/dag?id=dag_1798195067847_0010_3"]

# What sticks out of the window or its card, numbers broken over two lines, and boxes too narrow.
MISFITS = r"""
const faults = [];
const main = document.querySelector('main');
const page = document.documentElement;
if (page.scrollWidth > page.clientWidth) faults.push(`the page is ${page.scrollWidth} wide`);
for (const node of main.querySelectorAll('.card :not(.scroll *, svg *)')) {
  const [box, card] = [node, node.closest('.card')].map((each) => each.getBoundingClientRect());
  if (box.right > card.right + 1) faults.push(`too wide: ${node.outerHTML.slice(0, 120)}`);
  const squeezed = node.matches('dd') && box.width < 100 && box.height > 70;
  if (squeezed) faults.push(`too narrow: ${node.textContent}`);
}
const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
  for (const {index, 0: number} of texts.currentNode.data.matchAll(/\d{1,3}(,\d{3})+/g)) {
    const range = new Range();
    range.setStart(texts.currentNode, index);
    range.setEnd(texts.currentNode, index + number.length);
    const lines = new Set([...range.getClientRects()].map((rect) => rect.top));
    if (lines.size > 1) faults.push(`broken: ${number}`);
  }
}
return faults.slice(0, 3);
"""
FOCUS = """
const box = document.activeElement.getBoundingClientRect();
return [document.activeElement.textContent, box.top >= 0 && box.top < innerHeight];
"""


def setUpModule():
    global browser, page
    browser = start_browser()
    names = Names(sql="select " + "a_very_long_name_" * 20 + " from orders", table="t" * 90)
    runs = [Run(n, names, 400_000 if n > 50 else 200_000) for n in range(1, 61)]
    logs = write_runs(scratch / "logs", [*runs, WideRun(61, Names(), 20, 3)])
    page = report("all", logs, SAMPLES / "join", SAMPLES / "failures",
                  SAMPLES / "hive4/one-reducer")


class Windows(PageTest):
    def test_every_view_fits_and_has_no_serious_fault_at_each_width_and_in_each_theme(self):
        self.addCleanup(browser.resize, 1280, 900)
        self.addCleanup(browser.execute_cdp_cmd, "Emulation.setEmulatedMedia", {"features": []})
        for width in (390, 768, 1280):
            browser.resize(width, 900)
            browser.open(page)
            for view in VIEWS:
                browser.execute_script("location.hash = arguments[0]", view)
                browser.settle()
                browser.execute_script("[...main.querySelectorAll('details')].slice(-5)"
                                       "  .forEach((details) => (details.open = true))")
                for theme in ("light", "dark"):
                    with self.subTest(width=width, view=view, theme=theme):
                        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [
                            {"name": "prefers-color-scheme", "value": theme}]})
                        browser.settle()
                        self.assertNotEqual(browser.texts("h1"), ["Not in this report"])
                        self.assertEqual(browser.execute_script(MISFITS), [])
                        self.assertEqual(browser.serious_faults(), [])

    def test_a_misfit_and_a_serious_fault_would_be_seen(self):
        browser.open(page)
        browser.execute_script("main.querySelector('section').append("
                               "html('p', {style: 'width:3000px;color:#eee'}, 'faint'))")
        self.assertIn("the page is", browser.execute_script(MISFITS)[0])
        self.assertIn("color-contrast", browser.serious_faults()[0])

    def test_a_narrow_list_of_queries_shows_state_and_time(self):
        self.addCleanup(browser.resize, 1280, 900)
        for width in (390, 768):
            browser.resize(width, 900)
            browser.open(page, "#/queries")
            for title in ("State", "Time"):
                self.assertTrue(self.find(f"td[data-title={title}]").is_displayed())


class Keyboard(PageTest):
    def focus(self):
        """The text that has the focus, and whether it is in sight."""
        return tuple(browser.execute_script(FOCUS))

    def tab_to(self, text):
        for _ in range(150):
            if self.focus()[0] == text:
                return
            self.press(Keys.TAB)
        self.fail(f"Tab does not reach {text}")

    def test_a_statement_is_copied(self):
        browser.execute_cdp_cmd("Browser.grantPermissions",
                                {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
        browser.open(page, SLOW)
        self.tab_to("Copy")
        self.press(Keys.ENTER)
        copied = browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])")
        self.assertRegex(copied, r"^SET \S+=\S+;")
        self.assertEqual(copied, browser.texts(".copyable pre")[0])

    def test_back_returns_to_the_row_that_was_opened(self):
        browser.open(page, "#/queries")
        self.press(*"j" * 40)
        row = browser.execute_script("return document.activeElement.href")
        self.press(Keys.ENTER)
        browser.back()
        browser.settle()
        self.assertEqual(browser.execute_script("return document.activeElement.href"), row)
        self.assertTrue(self.focus()[1])

    def test_the_focus_stays_in_sight_after_paging_and_unfolding(self):
        browser.open(page, "#/queries")
        self.tab_to("Next")
        self.press(Keys.ENTER)
        self.assertEqual(self.focus(), ("Previous", True))
        browser.open(page, "#/findings")
        self.press("j", "j", Keys.TAB, Keys.ENTER)
        self.assertEqual(self.focus(), ("What to do, and the evidence", True))
        self.press("j")
        self.assertEqual(browser.execute_script(
            "return [...main.querySelectorAll('.finding')]"
            "  .findIndex((each) => each.contains(document.activeElement))"), 2)

    def test_a_menu_does_not_keep_j(self):
        browser.open(page, "#/queries")
        self.press("/", Keys.TAB, "j")
        self.assertEqual(self.focus()[0], browser.texts("tbody a")[0])

    def test_picking_a_vertex_keeps_the_order_the_folds_and_the_scroll(self):
        browser.open(page, JOIN)
        self.click("Counters")
        self.click("Tasks")
        order = browser.texts("tbody [data-vertex]")
        link = self.find("tbody [data-vertex='Map 5']")
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
        top = browser.execute_script("return scrollY")
        link.click()
        self.assertShows("Map 5", ".vertex h2")
        self.assertEqual(browser.texts("tbody [data-vertex]"), order)
        self.assertEqual(browser.execute_script("return scrollY"), top)
        self.assertShows("Counters", "details[open] > summary")

    def test_a_finding_that_is_opened_is_in_sight(self):
        browser.open(page, "#/findings?rule=skew")
        self.press("j", Keys.ENTER)
        text, in_sight = self.focus()
        self.assertIn("skew", text[:20])
        self.assertTrue(in_sight)


class Paper(PageTest):
    def printed(self, view):
        """The pages of the PDF, and the size in points of its smallest type."""
        browser.open(page, view)
        pdf = browser.print_to(scratch / "page.pdf")
        text = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True)
        tree = ElementTree.fromstring(subprocess.check_output(
            ["pdftohtml", "-xml", "-zoom", "3", "-i", "-stdout", pdf]))
        return text.split("\f")[:-1], min(int(f.get("size")) for f in tree.iter("fontspec")) / 3

    def test_a_dag_takes_few_pages_of_legible_type_and_names_every_vertex(self):
        pages, smallest = self.printed(JOIN)
        self.assertLessEqual(len(pages), 3)
        self.assertGreaterEqual(smallest, 6.5)
        self.assertIn("Where the time went", pages[0])
        for name in ("Map 1", "Map 4", "Map 5", "Reducer 2", "Reducer 3"):
            self.assertIn(name, "".join(pages[1:]))
        self.assertEqual(len(browser.texts(".vertex")), 1)

    def test_a_filtered_list_has_all_its_rows(self):
        pages, _ = self.printed("#/queries?queue=batch")
        self.assertEqual(len(re.findall(r"2023-11-\d\d \d\d:", "".join(pages))), 61)

    def test_the_review_is_legible(self):
        pages, smallest = self.printed("#/review")
        self.assertLessEqual(len(pages), 5)
        self.assertGreaterEqual(smallest, 6.5)


class InFirefox(PageTest):
    def test_the_way_from_the_overview_to_a_changed_run(self):
        self.browser = Firefox()
        try:
            for view in VIEWS:
                self.browser.open(page, view)
                self.assertGreater(len(self.browser.texts("main .card")), 0, view)
                self.assertEqual(self.browser.execute_script(MISFITS), [], view)
            self.browser.open(page)
            self.press("/", "_0060_", Keys.ENTER, "j", Keys.ENTER)
            self.assertShows("Map 1 took", ".answer")
            self.click("The 60 runs of this query")
            self.click("See what changed in that run")
            self.assertShows("slower than usual", ".answer")
            self.browser.back()
            self.browser.settle()
            self.assertEqual(self.browser.execute_script(FOCUS)[0], "See what changed in that run")
            self.browser.open(page, SLOW)
            self.click("Copy")
            self.assertShows("Copied", ".copyable")
        finally:
            self.browser.quit()
            del self.browser


if __name__ == "__main__":
    unittest.main()
