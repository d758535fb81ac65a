"""Reads scenario files, good and bad. It needs no Java."""
import pathlib
import tempfile
import unittest

from lab import scenario
from lab.errors import LabError
from lab.stacks import STACKS

SESSION = '[[sessions]]\nsql = "select 1;"\n'


class Files(unittest.TestCase):
    def load(self, text):
        path = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())) / "mine.toml"
        path.write_text(text)
        return scenario.load(path)

    def test_every_scenario_can_tell_whether_it_took_its_route(self):
        for stack in STACKS:
            scenarios = scenario.all_for(stack)
            self.assertGreaterEqual(len(scenarios), 15)
            self.assertEqual([each.name for each in scenarios if not each.planted], [])

    def test_a_setting_may_be_quoted_or_not(self):
        loaded = self.load(f'\ufeffabout = ""\r\n{SESSION}[settings]\r\na.b.c = 1\r\n"a.b" = true')
        self.assertEqual(loaded.settings, {"a.b.c": 1, "a.b": True})

    def test_a_bad_file_is_refused_with_the_cause(self):
        for text, cause in {
                "": r"no \[\[sessions\]\]",
                f"colour = 1\n{SESSION}": "colour",
                f'{SESSION}after = "("': r"missing \)",
                f'{SESSION}[[actions]]\ndo = "dance"\nafter = ""': "only action is kill-am",
                f'stacks = ["hive9"]\n{SESSION}': "hive9",
                f"tables = 1\n{SESSION}": "is not a scenario",
                "[settings": "line 2|end of document"}.items():
            with self.subTest(text), self.assertRaisesRegex(LabError, cause):
                self.load(f'about = ""\n{text}')

    def test_an_unknown_name_lists_the_known(self):
        with self.assertRaisesRegex(LabError, "neither a file nor one of: .*gzip"):
            scenario.load("zip")


if __name__ == "__main__":
    unittest.main()
