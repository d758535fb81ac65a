"""The comparison of critical paths, on a made-up answer of the analyzer. It needs no Java."""
import dataclasses
import json
import pathlib
import tempfile
import unittest

from lab.critical_path import Dag, attempts_on, compare, judge, whole_records
from lab.tez_analyzer import Answer, Attempt, Step, read_answer


class Comparison(unittest.TestCase):
    def setUp(self):
        """Three mappers share two containers, and the reducer waits for the third."""
        self.steps = [Step("m2_0", 1), Step("r0_0", 19)]
        self.attempts = {each.id: each for each in [
            Attempt("m0_0", "a", 1, 2, 10, [Step("m0_0", 1)]),
            Attempt("m1_0", "b", 1, 2, 9, [Step("m1_0", 1)]),
            Attempt("m2_0", "a", 1, 11, 20, [Step("m2_0", 1)]),
            Attempt("r0_0", "b", 8, 12, 30, self.steps)]}

    def change(self, name, **fields):
        self.attempts[name] = dataclasses.replace(self.attempts[name], **fields)

    def compare(self, path):
        return compare(path.split(), Answer(self.steps, self.attempts))

    def test_allows_the_path_of_the_analyzer(self):
        self.assertEqual(self.compare("m2_0 r0_0"), (None, 0))

    def test_allows_the_attempt_that_held_the_container(self):
        self.assertEqual(self.compare("m0_0 m2_0 r0_0"), (None, 1))

    def test_refuses_all_else(self):
        for path, fault in {
                "": "ends with no attempt", "m2_0": "ends with m2_0", "x r0_0": "knows no x",
                "r0_0": "no attempt, not m2_0", "m0_0 r0_0": "m0_0, not m2_0",
                "m1_0 m2_0 r0_0": "m1_0, not the splits",  # It held another container.
                "m1_0 r0_0": "m1_0, not m2_0",  # It held this one, but the input came later.
                "m1_0 m0_0 m2_0 r0_0": "before m0_0"}.items():
            with self.subTest(path):
                self.assertIn(fault, self.compare(path)[0])

    def test_refuses_a_holder_that_ended_before_the_wait(self):
        self.change("m2_0", created=10)
        self.assertIn("before m2_0", self.compare("m0_0 m2_0 r0_0")[0])

    def test_a_new_container_follows_only_one_that_was_given_back(self):
        self.change("m2_0", container="c")
        self.assertEqual(self.compare("m0_0 m2_0 r0_0"), (None, 1))
        self.assertIn("before m2_0", self.compare("m1_0 m2_0 r0_0")[0])

    def test_the_analyzer_also_decides_what_comes_before_a_holder(self):
        self.attempts["d0_0"] = Attempt("d0_0", "c", 1, 1, 3, [Step("d0_0", 1)])
        self.change("m0_0", steps=[Step("d0_0", 1), Step("m0_0", 3)])
        self.assertEqual(self.compare("d0_0 m0_0 m2_0 r0_0"), (None, 1))
        self.assertIn("no attempt, not d0_0", self.compare("m0_0 m2_0 r0_0")[0])

    def test_verdicts(self):
        found = Answer(self.steps, self.attempts)
        for path, answer, verdict in [
                ("m2_0 r0_0", found, "same"), ("m0_0 m2_0 r0_0", found, "container"),
                ("r0_0", found, "DIFFERENT"), ("", found, "DIFFERENT"),
                ("r0_0", Answer([], self.attempts), "no answer"),
                ("r0_0", read_answer('{"error": "TezException"}'), "no answer")]:
            with self.subTest(path=path, verdict=verdict):
                dag = Dag("dag", pathlib.Path(), pathlib.Path(), path.split())
                self.assertEqual(judge(dag, answer)[0], verdict)


class Reading(unittest.TestCase):
    def test_segments_of_one_attempt_count_once(self):
        segments = [{"attempt_id": name} for name in (None, "a", "a", "b", None)]
        self.assertEqual(attempts_on(segments), ["a", "b"])

    def test_a_history_that_was_cut_gives_its_whole_records(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "1").write_bytes(b'{"a": 1}\x01\n{"b')
        (folder / "2").write_bytes(b'{"c": 3}\x01\n')
        self.assertEqual(whole_records([folder / "1", folder / "2"]), [b'{"a": 1}', b'{"c": 3}'])

    def test_an_answer_has_the_steps_to_each_attempt(self):
        answer = read_answer(json.dumps({"steps": [["m", 1]], "attempts": [
            {"id": "m", "container": "c", "created": 1, "started": 2, "finished": 4,
             "steps": [["m", 1]]}]}))
        self.assertEqual(answer.steps[0].attempt, "m")
        self.assertEqual(answer.attempts["m"].steps[0].since, 1)
        self.assertEqual(answer.attempts["m"].finished, 4)


if __name__ == "__main__":
    unittest.main()
