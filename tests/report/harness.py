"""What the tests of the page share. Each takes TEZLENS, then unittest's arguments."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode

from fleet import dag_id


def skip_all():
    print("needs browsers: tests/report/install browsers")
    sys.exit(1 if os.environ.get("TEZLENS_NEED_BROWSER") else 77)


if not (find_spec("selenium") and
        all(map(shutil.which, ["chromium", "chromedriver", "firefox-esr", "pdftotext"]))):
    skip_all()

from browser import TOOLS, Browser  # noqa: E402
from selenium.webdriver import ActionChains  # noqa: E402

if not (TOOLS / "gecko/bin/geckodriver").exists():
    skip_all()

TEZLENS = sys.argv.pop(1)
SAMPLES = Path(__file__).resolve().parents[2] / "samples"
folder = tempfile.TemporaryDirectory()
scratch = Path(folder.name)

# Opens every view, and returns those that are empty or show a missing value.
VISIT_ALL = r"""
const visited = ['overview', 'review', 'findings', 'queries', 'about'].map((view) => address(view));
for (const run of runs) {
  visited.push(dagAddress(run.id), ...run.vertices.map((vertex) => dagAddress(run.id, vertex.key)));
  if (run.recurring != null) visited.push(historyAddress(run), address('compare', {after: run.id}));
  if (!run.without_dag) visited.push(address('compare', {before: runs[0].id, after: run.id}));
}
const broken = visited.filter((view) => {
  history.replaceState(null, '', view);
  unfolded = new Set(view.includes('vertex=') ? [] : ['attempts', 'counters', 'settings']);
  render();
  const drawn = main.innerHTML.replace(/<td class="prose" data-title="\w+">(null|false)</g, '');
  return /NaN|Infinity|undefined|\[object|>(null|false)<|Not in this report/.test(drawn);
});
return {visited: visited.length, broken};
"""


def tezlens(*arguments):
    return subprocess.run([TEZLENS, *arguments], check=True, capture_output=True, text=True).stdout


def report(name, *arguments):
    page = scratch / f"{name}.html"
    tezlens("report", *arguments, "-o", page)
    return page


def dag_address(number, **options):
    return "#/dag?" + urlencode({"id": dag_id(number), **options})


class PageTest(unittest.TestCase):
    """`browser` is set by the module that has the tests."""

    def tearDown(self):
        self.assertEqual(self.browser.console(), [])
        self.assertEqual(self.browser.requests(), [])

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def click(self, text):
        path = " | ".join(f"//{tag}[.='{text}']" for tag in ("a", "button", "summary"))
        target = self.browser.find_element("xpath", path)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)
        target.click()
        self.browser.settle()

    def press(self, *keys):
        for key in keys:
            ActionChains(self.browser).send_keys(key).perform()
            self.browser.settle()

    def assertShows(self, text, selector="main"):
        self.assertIn(text, "\n".join(self.browser.texts(selector)))

    def assertAllViewsDraw(self, page, at_least):
        self.browser.open(page)
        result = self.browser.execute_script(VISIT_ALL)
        self.assertEqual(result["broken"], [])
        self.assertGreaterEqual(result["visited"], at_least)


def start_browser():
    """For a module's setUpModule."""
    PageTest.browser = Browser()
    unittest.addModuleCleanup(PageTest.browser.quit)
    return PageTest.browser
