"""--id, --since and --until fetch what can matter, and little else."""
import random
import time
import unittest

from remote_case import APPLICATION, DAY, SESSION, BucketCase

CLUSTER = "1798195067847"
NOW = time.time()
LOG = SESSION["syslog"]


def date(days_ago):
    return time.strftime("%F", time.gmtime(NOW - days_ago * DAY))


def container(number, name="syslog.gz"):
    tail = f"{CLUSTER}_{number:04}"
    return f"containers/application_{tail}/container_{tail}_01_000001/{name}"


class Layouts(BucketCase):
    def check(self, arguments, wanted, others):
        """Both map keys to their age in days."""
        for key, age in {**wanted, **others}.items():
            self.bucket.put(f"logs/{key}", LOG, NOW - age * DAY)
        for page in [1000, 1]:
            self.bucket.page = page
            self.ingest("s3://lake/logs", *arguments)
            self.assertEqual(self.bucket.fetched(), {f"logs/{key}" for key in wanted})
            self.db.unlink(missing_ok=True)

    def test_one_application_of_ten_thousand_costs_few_requests(self):
        cluster = "emr/j-2AXXXXXXGAPLF/"
        for number in range(1, 10001):
            if number != 9:
                self.put({container(number, name): b"x" for name in ["stderr.gz", "syslog.gz"]},
                         cluster)
        for number in range(2000):
            self.put({f"steps/s-{number:05}/stderr.gz": b"x",
                      f"node/i-{number % 5}/daemons/instance-state/{number}.gz": b"x"}, cluster)
        own = self.put({container(9, name): text for name, text in SESSION.items()}, cluster)
        hive = "node/i-2/applications/hive/user/hadoop/hive.log.gz"
        self.put({hive: b""}, cluster)
        for url in ["s3://lake/emr", f"s3://lake/{cluster}"]:
            self.assertEqual(self.dags(url, "--id", "dag_1798195067847_0009_2"),
                             ["dag_1798195067847_0009_2"])
            self.assertLess(len(self.bucket.requests) - len(own), 10)
            self.assertEqual(self.bucket.fetched(), {cluster + key for key in [*own, hive]})

    def test_an_id_takes_the_hive_logs_of_its_own_cluster_and_time(self):
        hive = "node/i-1/applications/hive/"
        self.check(["--id", APPLICATION], {
            f"j-B/{container(9)}": 10, f"j-B/{hive}hive.log.gz": 0, "j-B/node/i-2/hive/a.gz": 9,
            f"j-B/{hive}hive.log.{date(10)}.gz": 9.5,
        }, {
            f"j-A/{container(8)}": 10, f"j-A/{hive}hive.log.gz": 0, f"j-C/{hive}hive.log.gz": 0,
            f"j-B/{hive}hive.log.{date(13)}.gz": 12, f"j-B/{hive}hive.log.{date(7)}.gz": 6,
            "j-B/node/i-1/applications/hive-hcatalog/a.gz": 0, "j-B/steps/s-1/stderr.gz": 10,
            "j-B/node/i-1/applications/hadoop-yarn/a.gz": 0, "j-B/node/i-1/setup-devices/a": 0})

    def test_an_id_selects_among_aggregated_logs_and_histories(self):
        other = f"application_{CLUSTER}_10009"
        self.check(["--id", APPLICATION], {
            f"ada/bucket-logs-tfile/0009/{APPLICATION}/n_1": 1, f"bo/logs/{APPLICATION}/n_1": 1,
            f"sys.db/dag_data/date={date(1)}/dag_{CLUSTER}_0009_1_1": 1, "hiveserver2.log": 30,
            f"sys.db/app_data/date={date(9)}/appattempt_{CLUSTER}_0009_000001": 2,
            f"sys.db/query_data/date={date(1)}/hive_a_1": 1,
        }, {
            f"ada/bucket-logs-tfile/0009/{other}/n_1": 1, "ada/bucket-logs-tfile/0010/x": 1,
            f"ada/bucket-logs-tfile/0009/{APPLICATION}/n_1-checksum": 1,
            f"bo/logs/{APPLICATION}/n_2.tmp": 1, f"history.txt.appattempt_{CLUSTER}_0008_000001": 1,
            f"sys.db/dag_data/date={date(1)}/dag_{CLUSTER}_0010_1_1": 1,
            f"sys.db/query_data/date={date(9)}/hive_a_1": 9})

    def test_since_keeps_the_old_files_of_a_session_that_went_on(self):
        self.check(["--since", "2d"], {
            container(1, "a"): 9, container(1, "b"): 1, container(1, "c"): 9, "hive.log": 0,
            f"app_data/date={date(9)}/appattempt_{CLUSTER}_0003_000001": 9,
            f"dag_data/date={date(1)}/dag_{CLUSTER}_0003_2_1": 1,
            f"query_data/date={date(3)}/hive_a_1": 2,
        }, {
            container(2, "a"): 9, container(2, "b"): 3, f"hive.log.{date(5)}": 4,
            f"app_data/date={date(9)}/appattempt_{CLUSTER}_0004_000001": 9,
            f"dag_data/date={date(9)}/dag_{CLUSTER}_0003_1_1": 0,
            f"query_data/date={date(5)}/hive_a_1": 0})

    def test_until_goes_by_names_since_a_late_file_may_have_begun_early(self):
        self.check(["--until", "2027-01-10"], {
            container(1): 0, "hive.log.2027-01-10": 0, "query_data/date=2027-01-10/hive_a_1": 0,
        }, {
            "application_1800000000000_0001/n_1": 0, "hive.log.2027-01-11": 0,
            f"dag_data/date=2027-01-11/dag_{CLUSTER}_0003_1_1": 0})

    def test_a_query_id_leaves_out_what_ended_before_it(self):
        made = time.strftime("%Y%m%d%H%M%S", time.gmtime(NOW - 2 * DAY))
        self.put({container(1): LOG}, modified=NOW - 2.4 * DAY)
        self.put({container(2): LOG}, modified=NOW - 3 * DAY)
        self.ingest("s3://lake/logs", "--id", f"hive_{made}_f63772a9-683a-48aa-868d-7293f05371b3")
        self.assertEqual(self.bucket.fetched(), {f"logs/{container(1)}"})

    def test_no_jump_passes_a_wanted_key(self):
        forms = ["application_{}/n", "application_{}.txt", "dag_{}_1_1", "appattempt_{}_000001"]
        numbers = [1, 99, 100, 999, 1000, 1001, 9999, 10000, 10001, 10010, 100000]
        chance = random.Random(1)
        keys = {f"logs/{form.format(f'{cluster}_{number:04}')}": (cluster, number) for form in forms
                for cluster in [1700000000000, CLUSTER] for number in numbers}
        for key in [*keys, "logs/application_notes", "logs/z"]:
            self.bucket.put(key, LOG)
        for number in numbers:
            self.bucket.page = chance.randint(1, 4)
            self.ingest("s3://lake/logs", "--id", f"application_{CLUSTER}_{number:04}")
            self.assertEqual(self.bucket.fetched() - {"logs/application_notes", "logs/z"},
                             {key for key in keys if keys[key] == (CLUSTER, number)})
        self.assertIn("2 files unchanged", self.ingest("s3://lake/logs", "--id", APPLICATION))

    def test_nothing_wanted_is_said_to_be_so(self):
        self.put({container(1): LOG})
        self.assertIn("--id", self.ingest("s3://lake/logs", "--id", APPLICATION, status=4))


if __name__ == "__main__":
    unittest.main()
