"""The comparison of critical paths, on a made-up DAG. It needs no Java."""
import dataclasses
import json
import pathlib
import tempfile
import unittest

from lab.critical_path import Attempt, attempts_on, compare, read_history


class Comparison(unittest.TestCase):
    def setUp(self):
        """Three mappers share two containers, and the reducer waits for the third."""
        self.attempts = {each.id: each for each in [
            Attempt("m0_0", "SUCCEEDED", "a", 1, 2, 10),
            Attempt("m1_0", "SUCCEEDED", "b", 1, 2, 9),
            Attempt("m2_0", "SUCCEEDED", "a", 1, 11, 20),
            Attempt("r0_0", "SUCCEEDED", "b", 8, 12, 30, inputs=((19, "m2_0"),))]}

    def change(self, name, **fields):
        self.attempts[name] = dataclasses.replace(self.attempts[name], **fields)

    def compare(self, path):
        return compare(path.split(), self.attempts)

    def test_allows_the_path_of_the_data(self):
        self.assertEqual(self.compare("m2_0 r0_0"), (None, 0))

    def test_allows_the_attempt_that_held_the_container(self):
        self.assertEqual(self.compare("m0_0 m2_0 r0_0"), (None, 1))

    def test_refuses_all_else(self):
        for path, fault in {
                "": "ends with no attempt", "m2_0": "ends with m2_0", "x r0_0": "has no x",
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

    def test_a_retry_follows_the_attempt_that_failed(self):
        self.change("r0_0", state="FAILED")
        self.attempts["r0_1"] = Attempt("r0_1", "SUCCEEDED", "c", 31, 33, 40, "r0_0",
                                        ((19, "m2_0"),))
        self.assertEqual(self.compare("m2_0 r0_0 r0_1"), (None, 0))
        self.assertIn("m2_0, not r0_0", self.compare("m2_0 r0_1")[0])


class Reading(unittest.TestCase):
    def test_segments_of_one_attempt_count_once(self):
        segments = [{"attempt_id": name} for name in (None, "a", "a", "b", None)]
        self.assertEqual(attempts_on(segments), ["a", "b"])

    def test_a_history_that_was_cut_gives_its_whole_records(self):
        name = "attempt_1_0002_3_01_000000_0"
        records = [
            {"otherinfo": {}, "relatedEntities": [{"entitytype": "containerId", "entity": "c"}]},
            {"otherinfo": {"creationTime": 1, "startTime": 2, "endTime": 4, "status": "FAILED",
                           "lastDataEvents": {"lastDataEvents": [
                               {"TEZ_TASK_ATTEMPT_ID": "m", "ts": 3}]}}}]
        file = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())) / "history.txt"
        file.write_text("".join(
            json.dumps({"entity": name, "entitytype": "TEZ_TASK_ATTEMPT_ID", **each}) + "\x01\n"
            for each in records) + '{"entity": "att')
        self.assertEqual(read_history([file]), {
            "dag_1_0002_3": {name: Attempt(name, "FAILED", "c", 1, 2, 4, None, ((3, "m"),))}})


if __name__ == "__main__":
    unittest.main()
