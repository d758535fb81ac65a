"""The scoring of diagnoses, on made-up answers. It needs no Java."""
import unittest

from lab.diagnose import NO_WARNING, Answer, diagnosis, totals


def dag(*findings, query_id="q", duration_ms=1):
    return {"query_id": query_id, "duration_ms": duration_ms,
            "findings": [{"rule": rule, "severity": severity} for rule, severity in findings]}


def failures(**causes):
    return [{"query_id": query_id, "cause": cause} for query_id, cause in causes.items()]


class Diagnosis(unittest.TestCase):
    def test_of_a_slow_query_is_the_first_finding_of_its_longest_dag(self):
        dags = [dag(("gc", "warning"), query_id="other", duration_ms=9), dag(("retries", "info")),
                dag(("skew", "warning"), ("spill", "warning"), duration_ms=5)]
        self.assertEqual(diagnosis("finding", "q", {"dags": dags}), "skew")

    def test_of_a_failed_query_is_its_own_cause(self):
        said = {"failures": failures(other="lock", q="heap") + failures(q="heap")}
        self.assertEqual(diagnosis("cause", "q", said), "heap")
        said["failures"] += failures(q="killed")
        self.assertEqual(diagnosis("cause", "q", said), "heap, killed")

    def test_of_a_healthy_query_overlooks_only_info(self):
        dags = [dag(("gc", "info"))]
        self.assertEqual(diagnosis("healthy", "q", {"dags": dags}), NO_WARNING)
        dags.append(dag(("gc", "info"), ("skew", "warning")))
        self.assertEqual(diagnosis("healthy", "q", {"dags": dags}), "skew")

    def test_silence_is_not_health(self):
        for said in [{}, {"dags": [{"query_id": "q"}]},
                     {"dags": [dag()], "failures": failures(q="heap")}]:
            self.assertNotEqual(diagnosis("healthy", "q", said), NO_WARNING)


class Totals(unittest.TestCase):
    def enough(self, *groups):
        return [enough for _, enough in totals(
            [Answer(stack, "logs", kind, "q", "a", got)
             for stack, kind, right, wrong in groups for got in "a" * right + "b" * wrong])]

    def test_each_stack_and_kind_needs_nine_in_ten(self):
        self.assertEqual(self.enough(("hive3", "cause", 9, 1), ("hive3", "finding", 10, 2),
                                     ("hive4", "finding", 99, 0)), [True, False, True])

    def test_one_false_warning_is_too_many(self):
        self.assertEqual(self.enough(("hive3", "healthy", 99, 1)), [False])


if __name__ == "__main__":
    unittest.main()
