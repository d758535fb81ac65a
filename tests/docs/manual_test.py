"""The manual's commands run and print what it shows, its links lead somewhere, and it is short."""
import re
import unittest

import pages
from tables import ROOT
from workplace import Workplace

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
USER_PAGES = [page for page in PAGES if page.stem not in ("architecture", "lab", "performance")]
# These build or install tezlens, or need Spark. The packaging and Spark tests do the like.
NOT_RUN = re.compile(r"\./dev (?!run )|sudo apt |cmake |tar -xzf |mkdir -p ~/bin |spark-submit ")


class Manual(unittest.TestCase):
    def test_each_command_succeeds_and_prints_what_is_shown(self):
        ran = 0
        for page in USER_PAGES:
            commands = [each for each in pages.commands(page.read_text())
                        if not NOT_RUN.match(each[0])]
            if not commands:
                continue
            with Workplace() as workplace:
                for command, shown in commands:
                    with self.subTest(page=page.name, command=command):
                        self.check(workplace.run(command), shown)
                    ran += 1
        self.assertGreater(ran, 30)

    def check(self, result, shown):
        self.assertEqual(result.returncode, 0, result.stderr)
        if shown is not None:
            notes = [line for line in shown if line.startswith("tezlens: ")]
            self.assertEqual([line for line in notes if line not in result.stderr.splitlines()], [],
                             result.stderr)
            self.assertTrue(pages.shows([line for line in shown if line not in notes],
                                        result.stdout), f"it prints:\n{result.stdout}")

    def test_each_link_leads_to_a_file_and_a_heading(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "samples/README.md"]:
            for name, anchor in pages.links(page.read_text()):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, pages.anchors(target.read_text()))

    def test_the_readme_links_to_each_page(self):
        linked = {ROOT / name for name, _ in pages.links(PAGES[0].read_text())}
        self.assertEqual(set(PAGES[1:]) - linked, set())

    def test_the_user_pages_have_at_most_17000_words(self):
        """Words are counted as `wc -w` does, so with code blocks and the bars of tables."""
        words = {page.name: len(page.read_text().split()) for page in USER_PAGES}
        self.assertLessEqual(sum(words.values()), 17_000, words)


class Pages(unittest.TestCase):
    def test_commands_are_found_in_blocks_and_in_prose(self):
        page = ("`tezlens sql` or `tezlens rules\ngc`\n```sh\n# A\nb \\\nc\n```\n"
                "```console\n$ d\ne\n```\n```toml\nf\n```\n")
        self.assertEqual(pages.commands(page),
                         [("tezlens rules gc", None), ("b c", None), ("d", ["e"])])

    def test_only_a_marked_gap_may_hide_lines(self):
        self.assertTrue(pages.shows(["a", "…", "d"], "a\nb\nc\nd\n"))
        for shown in [["a", "d"], ["a", "…", "c"], ["…", "c", "b", "…"]]:
            self.assertFalse(pages.shows(shown, "a\nb\nc\nd\n"), shown)


if __name__ == "__main__":
    unittest.main()
