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
                f'{SESSION}[[actions]]\ndo = "dance"\nafter = ""': "actions are kill-am",
                f'stacks = ["hive9"]\n{SESSION}': "hive9",
                '[[sessions]]\nsql = "-- planted: skew\\nselect 1;"': "'skew' is not healthy",
                '[[sessions]]\nsql = "select 1;\\n-- planted: healthy"': "no statement follows",
                '[[sessions]]\nsql = "-- planted: healthy\\nselect 1; select  1;"': "there twice",
                f"tables = 1\n{SESSION}": "is not a scenario",
                "[settings": "line 2|end of document"}.items():
            with self.subTest(text), self.assertRaisesRegex(LabError, cause):
                self.load(f'about = ""\n{text}')

    def test_a_mark_names_the_next_statement_and_stays_out_of_the_script(self):
        session = scenario.Session("set a=1;\n-- planted: cause heap\nselect a\n  from t;\n"
                                   "-- planted: healthy\nselect a;")
        self.assertEqual(session.statements, [scenario.Planted("cause", "heap", "select a from t"),
                                              scenario.Planted("healthy", None, "select a")])
        self.assertNotIn("planted", session.script)

    def test_a_statement_is_found_by_its_whole_text(self):
        log = ("2024-01-01 Compiling command(queryId=q1): select a\nfrom t\n"
               "2024-01-01 Compiling command(queryId=q2): select a\n2024-01-01 Next\n")
        for sql, query_id in {"select a from t": "q1", "select a": "q2", "select": None}.items():
            self.assertEqual(scenario.Planted("healthy", None, sql).query_id(log), query_id)

    def test_an_unknown_name_lists_the_known(self):
        with self.assertRaisesRegex(LabError, "neither a file nor one of: .*gzip"):
            scenario.load("zip")


if __name__ == "__main__":
    unittest.main()
