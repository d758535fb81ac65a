"""Drives reports in Chromium. Usage: page_test.py TEZLENS [unittest's arguments]"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode

from fleet import Names, dag_id, write_fleet

if not (shutil.which("chromium") and shutil.which("chromedriver") and find_spec("selenium")):
    print("needs a browser: ./dev need chromium chromium-driver python3-selenium")
    sys.exit(1 if os.environ.get("TEZLENS_NEED_BROWSER") else 77)

from browser import Browser  # noqa: E402
from selenium.webdriver import ActionChains, Keys  # noqa: E402
from selenium.webdriver.support.select import Select  # noqa: E402

TEZLENS = sys.argv.pop(1)
SAMPLES = Path(__file__).resolve().parents[2] / "samples"
REAL_LOGS = SAMPLES.parents[1] / "shared" / "real-logs"

# Opens every vertex of every DAG, and returns the views that are empty or show a missing value.
VISIT_ALL = r"""
const visited = ['overview', 'findings', 'queries', 'about'].map((view) => address(view));
for (const run of runs) {
  visited.push(dagAddress(run.id), ...run.vertices.map((vertex) => dagAddress(run.id, vertex.key)));
}
const broken = visited.filter((view) => {
  history.replaceState(null, '', view);
  render();
  return /NaN|Infinity|undefined|\[object|>(null|false)<|Not in this report/.test(main.innerHTML);
});
return {visited: visited.length, broken};
"""


def setUpModule():
    global browser, scratch
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    scratch = Path(folder.name)
    browser = Browser()
    unittest.addModuleCleanup(browser.quit)


def report(name, *arguments):
    page = scratch / f"{name}.html"
    subprocess.run([TEZLENS, "report", *arguments, "-o", page], check=True)
    return page


def dag_address(number, **options):
    return "#/dag?" + urlencode({"id": dag_id(number), **options})


class PageTest(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(browser.console(), [])
        self.assertEqual(browser.requests(), [])

    def find(self, selector):
        return browser.find_element("css selector", selector)

    def click(self, text):
        browser.find_element("xpath", f"//a[.='{text}'] | //button[.='{text}']").click()
        browser.settle()

    def press(self, *keys):
        for key in keys:
            ActionChains(browser).send_keys(key).perform()
            browser.settle()

    def assertShows(self, text, selector="main"):
        self.assertIn(text, "\n".join(browser.texts(selector)))

    def assertAllViewsDraw(self, page, at_least):
        browser.open(page)
        result = browser.execute_script(VISIT_ALL)
        self.assertEqual(result["broken"], [])
        self.assertGreaterEqual(result["visited"], at_least)


class Watch(PageTest):
    def test_a_request_and_an_error_would_be_seen(self):
        page = scratch / "faulty.html"
        page.write_text("<img src=absent.png><script>undeclared()</script>")
        browser.open(page)
        self.assertEqual(browser.requests(), [(scratch / "absent.png").as_uri()])
        self.assertIn("undeclared is not defined", "".join(browser.console()))


class Samples(PageTest):
    def test_every_view_of_every_sample_draws(self):
        self.assertAllViewsDraw(report("samples", SAMPLES), 20)

    @unittest.skipUnless(REAL_LOGS.exists(), "needs the reference data in ../shared")
    def test_every_view_of_real_logs_and_fragments_draws(self):
        self.assertAllViewsDraw(report("real", REAL_LOGS), 100)

    def test_every_shared_view_draws(self):
        self.assertAllViewsDraw(report("shared", SAMPLES, "--share"), 20)
        self.assertTrue(self.find("#shared").is_displayed())

    def test_the_graph_has_the_dags_edges_and_opens_a_vertex(self):
        browser.open(report("join", SAMPLES / "join"))
        self.assertEqual(browser.texts(".graph .name"),
                         ["Map 1", "Map 4", "Map 5", "Reducer 2", "Reducer 3"])
        self.assertEqual(len(browser.texts(".graph .edge")), 4)
        self.find(".graph a[href$='Map+4']").click()
        browser.settle()
        self.assertEqual(browser.texts(".vertex h2"), ["Map 4: 7 tasks"])
        self.press("j")
        self.assertEqual(browser.texts(".vertex h2"), ["Map 5: 7 tasks"])

    def test_paper_gets_every_vertex_and_the_screen_keeps_one(self):
        browser.open(report("join", SAMPLES / "join"))
        browser.execute_script("addEventListener('beforeprint', () => {"
                               "  window.printed = document.querySelectorAll('.vertex').length; })")
        browser.print_page()
        self.assertEqual(browser.execute_script("return window.printed"), 5)
        self.assertEqual(len(browser.texts(".vertex")), 1)

    def test_a_query_that_never_compiled_shows_its_error(self):
        browser.open(report("failures", SAMPLES / "failures"), "#/queries")
        self.click("select count(*) from no_such_table")
        self.assertShows("Table not found", ".note.bad")

    def test_a_query_that_failed_after_its_dag_is_failed(self):
        lines = (SAMPLES / "join/hive.log").read_text().splitlines(keepends=True)
        prefix = lines[-1].partition("Completed executing")[0]
        lines.insert(-1, prefix + "FAILED: Execution Error, return code 1 from "
                                  "org.apache.hadoop.hive.ql.exec.MoveTask. Disk quota\n")
        (scratch / "moved.log").write_text("".join(lines))
        browser.open(report("moved", scratch / "moved.log", *SAMPLES.glob("join/syslog*")))
        self.assertRegex(browser.texts(".card .row")[0], r"(?is)failed.*DAG succeeded")
        self.assertShows("Disk quota", ".note.bad")

    def test_a_scan_with_no_filter_is_not_called_pruned(self):
        browser.open(report("failures", SAMPLES / "failures"),
                     "#/dag?id=dag_1798195067847_0010_3&vertex=Map+1")
        self.assertShows("No partition filter is logged", ".vertex")
        self.assertNotIn("At compile time", self.find(".vertex").text)

    def test_no_logged_count_is_marked_as_assumed(self):
        browser.open(report("samples", SAMPLES))
        steps = browser.execute_script("""
            return [stepItem({name: 'groups', result: 'assumed', logged: 7, formula: 'x'}),
                    stepItem({name: 'groups', result: 'assumed', formula: 'x'})]
              .map((item) => item.querySelector('.end').textContent.toLowerCase());""")
        self.assertEqual(steps, ["logged", "assumed"])


class SmallFleet(PageTest):
    @classmethod
    def setUpClass(cls):
        cls.logs = write_fleet(scratch / "small", 60)
        cls.page = report("small", cls.logs)

    def test_the_overview_leads_from_a_finding_to_its_vertex(self):
        browser.open(self.page)
        self.assertEqual(browser.texts(".tile strong"), ["60", "780", "2", "8", "0"])
        self.assertEqual(len(browser.texts("svg.chart")), 2)
        self.assertShows("60 vertices", ".bars")
        self.assertShows("60 times", ".finding")
        self.click("Map 1")
        self.assertShows("Map 1: 16 tasks", ".vertex h2")

    def test_the_menu_reaches_each_view_and_back_returns(self):
        browser.open(self.page)
        for link, title in [("Findings", "Findings"), ("Queries", "Queries"),
                            ("About", "About this report"), ("Overview", "Hive on Tez")]:
            self.click(link)
            self.assertEqual(browser.texts("h1"), [title])
        browser.back()
        browser.settle()
        self.assertEqual(browser.texts("h1"), ["About this report"])

    def test_a_vertex_shows_its_chain_slots_waves_and_straggler(self):
        browser.open(self.page, dag_address(1, vertex="Map 1"))
        self.assertEqual(browser.texts(".chain strong")[:2], ["6", "12"])
        self.assertShows("am.log:", ".chain")
        self.assertEqual(browser.texts("svg .label"), ["6 slots", "median"])
        self.assertShows("2 waves, with at most 6 tasks at once")
        self.assertShows("slowest 3 min 20 s")
        bars = {tone: self.find(f"path.{tone}").get_attribute("d").count("M")
                for tone in ["mark", "alt", "slow"]}
        self.assertEqual(bars, {"mark": 5, "alt": 6, "slow": 1})

    def test_a_dot_of_a_chart_opens_its_dag(self):
        browser.open(self.page)
        dots = self.find("path.dots.bad")
        x, y = browser.execute_script(
            "const [dots] = arguments; dots.scrollIntoView({block: 'center'});"
            "const {x, y} = DOMPoint.fromPoint(dots.getPointAtLength(0))"
            "  .matrixTransform(dots.getScreenCTM());"
            "return [x, y];", dots)
        actions = ActionChains(browser)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y)).click()
        actions.perform()
        browser.settle()
        self.assertShows("disk trouble", ".note.bad")

    def test_sort_search_filter_and_page_survive_in_a_link(self):
        browser.open(self.page, "#/queries")
        self.click("Tasks")
        self.assertEqual(browser.texts("tbody td:nth-last-child(2)")[0], "16")
        self.click("Tasks")
        self.click("Next")
        self.assertEqual(browser.texts("tbody td:nth-last-child(2)"), ["16"] * 10)
        Select(self.find("[name=outcome]")).select_by_value("unsuccessful")
        self.assertShows("8 of 60", "[role=status]")
        self.find("input").send_keys("ORDERS _001")
        rows = browser.texts("tbody tr")
        self.assertEqual(len(rows), 1)

        browser.open(self.page, "#" + browser.current_url.split("#")[1])
        self.assertEqual(browser.texts("tbody tr"), rows)
        self.assertEqual(self.find("input").get_attribute("value"), "ORDERS _001")

    def test_the_keyboard_alone_finds_and_opens_a_dag(self):
        browser.open(self.page)
        self.press("/", "_002", Keys.ENTER, "j", "j", "j", "k", Keys.ENTER)
        self.assertEqual(browser.texts("h1"), [dag_id(28)])
        self.press("f")
        self.assertEqual(browser.texts("h1"), ["Findings"])

    def test_a_stale_or_broken_link_is_answered(self):
        for address in ["#/dag?id=gone", "#/constructor", "#%", "#/dag?id=__proto__"]:
            browser.open(self.page, address)
            self.assertEqual(browser.texts("h1"), ["Not in this report"])
        browser.open(self.page, "#/queries?page=99&sort=nothing")
        self.assertShows("51 to 60 of 60")

    def test_the_theme_follows_the_system_and_paper_stays_light(self):
        def is_dark(**media):
            browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
            browser.settle()
            return self.find(".top").value_of_css_property("background-color").count("255") == 0

        dark = [{"name": "prefers-color-scheme", "value": "dark"}]
        browser.open(self.page)
        self.assertTrue(is_dark(features=dark))
        self.assertFalse(is_dark(features=dark, media="print"))
        self.assertFalse(is_dark(features=[], media=""))
        self.click("Dark")
        self.assertTrue(is_dark())

    def test_a_report_of_one_dag_opens_on_it(self):
        browser.open(report("one", self.logs, "--id", dag_id(3)))
        self.assertEqual(browser.texts("h1"), [dag_id(3)])


class HostileText(PageTest):
    def test_it_stays_text(self):
        markup = "</script><!--<script><img/src=x/onerror=document.title=1>"
        sql = f"=cmd|'{markup}' \"&amp;\" \x1b]0;title\x07 \u202e é"
        names = Names(sql=sql, queue=markup, vertex="<b>Map</b> \"1\"&#", error=markup)
        page = report("hostile", write_fleet(scratch / "<i>hostile", 7, names))

        self.assertNotIn(b"\x1b", page.read_bytes())
        self.assertAllViewsDraw(page, 18)
        shown = sql.translate({0x1B: "\\x1b", 0x07: "\\x07", 0x202E: "\\u202e"})
        for address, text in [("#/overview", markup), ("#/findings", names.vertex),
                              ("#/queries", markup), (dag_address(7), shown)]:
            browser.open(page, address)
            self.assertShows(text)
            self.assertEqual(browser.texts("img, main b, main script"), [])
        self.assertShows(markup, ".note.bad")
        self.find(".finding a").click()
        browser.settle()
        self.assertShows(names.vertex, ".vertex h2")


class LargeFleet(PageTest):
    def test_ten_thousand_dags_make_a_small_document_that_says_what_it_lacks(self):
        page = report("large", write_fleet(scratch / "large", 10_000))
        self.assertLess(page.stat().st_size, 12 << 20)
        for address in ["#/findings", "#/queries", "#/overview"]:
            browser.open(page, address)
            self.assertLess(len(browser.texts("main *")), 1000)
        self.assertEqual(browser.texts(".tile strong")[0], "10,000")
        self.assertShows("1,000 of the 10,000 listed DAGs have their derivation", ".note")

        browser.open(page, dag_address(10_000))
        self.assertShows("5 slots", "svg")
        browser.open(page, dag_address(2))
        self.assertShows(f"--id {dag_id(2)}", ".note")
        self.assertShows("Map 1", "tbody")


if __name__ == "__main__":
    unittest.main()
