"""Drives reports in Chromium: what each view shows."""

import json
import re
import unittest

from fleet import Names, Run, WideRun, dag_id, write_fleet, write_runs
from harness import SAMPLES, PageTest, dag_address, report, scratch, start_browser, tezlens
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

REAL_LOGS = SAMPLES.parents[1] / "shared" / "real-logs"


def setUpModule():
    global browser
    browser = start_browser()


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
        rows = browser.texts("tbody [data-vertex]")
        self.press("j")
        self.assertShows(rows[rows.index("Map 4") + 1], ".vertex h2")
        self.assertIn("Reducer 3", browser.texts(".graph a.critical .name"))

    def test_the_page_opens_with_what_explain_says(self):
        browser.open(report("join", SAMPLES / "join"))
        said = " ".join(tezlens("explain", SAMPLES / "join").split())
        shown = browser.texts(".answer-card .answer, .answer-card > .dim, .path-parts .number")
        self.assertGreater(len(shown), 8)
        for text in shown:
            self.assertIn(text, said)
        self.assertEqual(browser.texts("main > section h2")[0], "Where the time went")

    def test_a_setting_that_is_tried_gives_what_whatif_gives(self):
        logs, dag = SAMPLES / "hive4/one-reducer", "dag_1798628049941_0001_2"
        browser.open(report("trial", logs, "--id", dag))
        self.assertShows("1 task, as it ran: 21.9 s", ".trial [role=status]")
        self.find(".trial input").send_keys(Keys.RIGHT, Keys.RIGHT)
        setting = re.fullmatch(r"SET (\S+);", browser.texts(".trial pre")[0])[1]
        answer = json.loads(tezlens("whatif", logs, "--id", dag, "--set", setting,
                                    "--format", "json"))["dags"][0]
        best, low, high = (answer[f"duration_ms{end}"] / 1000
                           for end in ("", "_low", "_high"))
        self.assertShows(f"about {best:.1f} s, between {low:.1f} s and {high:.1f} s", ".trial")
        browser.refresh()
        self.assertShows(setting, ".trial pre")

    def test_the_scans_of_a_hive_log_are_no_vertex(self):
        browser.open(report("scans", SAMPLES / "join/hive.log"))
        self.assertShows("event_dt = '2018-10-19'")
        self.assertEqual(browser.texts(".vertex"), [])

    def test_two_files_of_one_name_are_cited_apart(self):
        browser.open(report("samples", SAMPLES))
        cites = browser.execute_script("""
            citation('a:1');
            return [...shortPaths].filter(([path]) => path.endsWith('/hive.log'));""")
        self.assertGreater(len(cites), 2)
        self.assertEqual(len({short for _, short in cites}), len(cites))
        self.assertIn([str(SAMPLES / "join/hive.log"), "join/hive.log"], cites)

    def test_a_command_names_the_application(self):
        page = report("beeline", SAMPLES / "hive4/two-sessions/hiveserver2.log.gz")
        self.assertIn("-applicationId application_", page.read_text())
        self.assertNotIn("-applicationId ID", page.read_text())

    def test_each_tile_opens_as_many_rows_as_it_says(self):
        page = report("samples", SAMPLES)
        for number in (0, 2, 3):
            browser.open(page)
            tile = browser.find_elements("css selector", ".tile")[number]
            count = tile.text.split()[0]
            tile.click()
            browser.settle()
            self.assertEqual(browser.texts("[role=status]")[0].split()[0], count)

    def test_severities_are_listed_by_their_weight(self):
        browser.open(report("samples", SAMPLES), "#/findings")
        self.assertEqual(browser.texts("[name=severity] option")[1:], ["error", "warning", "info"])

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
        for link, title in [("Review", "The weekly review"), ("Findings", "Findings"),
                            ("Queries", "Queries"), ("About", "About this report"),
                            ("Overview", "Hive on Tez")]:
            self.click(link)
            self.assertEqual(browser.texts("h1"), [title])
        browser.back()
        browser.settle()
        self.assertEqual(browser.texts("h1"), ["About this report"])

    def test_a_vertex_shows_its_chain_slots_waves_and_straggler(self):
        browser.open(self.page, dag_address(1, vertex="Map 1"))
        self.assertEqual(browser.texts(".chain strong")[:2], ["6 slots", "12 tasks"])
        self.assertShows("am.log:", ".chain")
        self.assertShows("190.7 MiB200,000,000 bytes", ".chain")
        self.assertShows("Task 0, 3 min 20 s", ".vertex dd")
        self.assertEqual(browser.texts(".vertex svg .label"), ["6 slots", "median"])
        self.assertShows("2 waves, with at most 6 tasks at once")
        self.assertShows("slowest 3 min 20 s")
        bars = {tone: self.find(f".vertex path.{tone}").get_attribute("d").count("M")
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
        self.addCleanup(browser.execute_script, "localStorage.clear()")
        self.click("Dark")
        browser.refresh()
        self.assertTrue(is_dark())

    def test_a_report_of_one_dag_opens_on_it(self):
        browser.open(report("one", self.logs, "--id", dag_id(3)))
        self.assertEqual(browser.texts("h1"), [dag_id(3)])
        self.click("Overview")
        self.assertEqual(browser.texts(".tile")[0], "1DAG")

    def test_a_link_to_a_vertex_that_is_not_there_says_so(self):
        browser.open(self.page, dag_address(1, vertex="Map 9"))
        self.assertShows("no vertex named Map 9. The page shows Map 1 instead", "[role=alert]")


class Attempts(PageTest):
    @classmethod
    def setUpClass(cls):
        cls.page = report("wide", write_runs(scratch / "wide", [WideRun(1, Names(), 20, 3)]))

    def test_the_swimlane_has_each_host_and_tells_the_lost_attempts_apart(self):
        browser.open(self.page)
        chart = self.find("svg[aria-label^='62 attempts on 10 hosts']")
        hosts = re.findall(r"node\d: (\d+) attempts", chart.text)
        self.assertEqual((len(hosts), sum(map(int, hosts))), (10, 62))
        self.assertIn("up to 62 tasks", chart.text)
        marks = {tone: chart.find_element("css selector", f"path.area.{tone}")
                 for tone in ["wait", "mark", "path", "killed", "bad"]}
        counts = {tone: mark.get_attribute("d").count("M") for tone, mark in marks.items()}
        self.assertEqual((counts["killed"], counts["bad"]), (1, 1))
        self.assertEqual(counts["mark"] + counts["path"], 60)
        self.assertEqual(len({mark.value_of_css_property("fill") for mark in marks.values()}), 5)

    def test_the_failed_task_is_named_and_found_by_its_error(self):
        browser.open(self.page)
        self.assertShows("Task 1, attempt 0 on node1: IOException: disk trouble", ".vertex dd")
        self.click("62 attempts")
        self.find("details [type=search]").send_keys("trouble")
        self.assertEqual(browser.texts("details td[data-title=State]"), ["failed"])

    def test_counters_and_settings_are_searched(self):
        browser.open(self.page)
        self.click("Counters")
        self.find("details [type=search]").send_keys("rows task 59,")
        self.assertEqual(browser.texts("details td[data-title=Value]"), ["59"])
        browser.open(report("settings", SAMPLES / "hive4/one-reducer", "--id",
                            "dag_1798628049941_0001_2"))
        self.click("Settings")
        self.find("details [type=search]").send_keys("container.reuse.enabled")
        self.assertEqual(browser.texts("details td[data-title=Value]"), ["true"])

    def test_a_dag_of_a_hundred_thousand_attempts_makes_a_small_document(self):
        browser.open(report("huge", write_runs(scratch / "huge", [WideRun(1, Names(), 500, 200)])))
        self.assertShows("100,002 attempts", "summary")
        self.assertLess(len(browser.texts("main *")), 1000)


class Recurring(PageTest):
    @classmethod
    def setUpClass(cls):
        """A run every 50 minutes. From the 400th on, its straggler takes twice as long."""
        runs = (Run(n, Names(user=f"user{n % 2}"), 400_000 if n >= 400 else 200_000)
                for n in range(1, 501))
        cls.logs = write_runs(scratch / "recurring", runs)
        cls.page = report("recurring", cls.logs)

    def test_the_history_leads_to_the_run_that_changed_beside_its_usual_run(self):
        browser.open(self.page, dag_address(500))
        self.click("The 500 runs of this query")
        self.assertShows("The median run took 3 min 21 s before, and 6 min 41 s from then on")
        self.click("See what changed in that run")
        self.assertShows("This run was 3 min 20 s slower than usual", ".answer")
        self.assertShows(dag_id(400), ".columns")
        self.assertEqual(len(browser.texts(".columns .path-parts")), 2)

    def test_a_report_of_one_run_still_has_its_usual_run(self):
        browser.open(report("changed", self.logs, "--id", dag_id(400)))
        self.click("Beside its usual run")
        self.assertShows("3 min 20 s slower than usual", ".answer")

    def test_the_review_adds_up_as_sql_does(self):
        database = scratch / "recurring.db"
        tezlens("ingest", "--db", database, self.logs)

        def query(sql):
            return tezlens("sql", "--db", database, "--format", "csv", sql).splitlines()[1:]

        def rows(title):
            return browser.execute_script("""
                const card = [...main.querySelectorAll('section')]
                  .find((each) => each.querySelector('h2').textContent === arguments[0]);
                return [...card.querySelectorAll('tbody tr')]
                  .map((row) => [...row.cells].map((cell) => cell.textContent));""", title)

        browser.open(self.page, "#/review")
        self.assertEqual(sorted(",".join(row[:2]) for row in rows("By user")),
                         query("SELECT user, count(*) FROM dags GROUP BY 1"))
        self.assertEqual([",".join(row[:2]) for row in rows("By day")],
                         query("SELECT date(started_at), count(*) FROM dags GROUP BY 1"
                               " ORDER BY 1 DESC LIMIT 10"))
        weeks = query("""SELECT count(*) || ',' || sum(state = 'FAILED') FROM (SELECT state,
            CAST((max(julianday(started_at)) OVER () - julianday(started_at)) / 7 AS INT) AS back
            FROM dags) WHERE back < 2 GROUP BY back ORDER BY back DESC""")
        dags, failed = rows("This week against last")[:2]
        self.assertEqual([f'"{dags[i]},{failed[i]}"' for i in (1, 2)], weeks)
        self.assertShows("71 of 71", "[role=status]")

    def test_weeks_that_the_logs_do_not_cover_are_not_compared(self):
        browser.open(report("short", write_fleet(scratch / "short", 250)), "#/review")
        self.assertShows("so the two weeks cannot be compared", ".note")
        self.assertEqual(set(browser.texts("td[data-title=Change]")), {"–"})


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
