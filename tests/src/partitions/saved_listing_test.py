"""`--listing` with lists of paths, listings of part of a table, versions and inventories."""
import hashlib
import json
import pathlib
import random
import subprocess
import tempfile
import unittest

from tables import partitions, write_tree

NAMES = ["y=2023/m=1", "y=2024/m=1", "y=2024/m=1 b"]
PATHS = ["_SUCCESS", "backup/", "backup/old", "notes.txt", "y=2023/", "y=2023/m=1/",
         "y=2023/m=1/f", "y=2024/", "y=2024/m=1/", "y=2024/m=1/f", "y=2024/m=1 b/",
         "y=2024/m=1 b/f", "y=2024/x/", "y=2024/x/f"]


def lines(paths, before=""):
    return "".join(f"{before}{path}\n" for path in paths)


def unmarked(paths):
    return [path.rstrip("/") for path in paths]


def hadoop(paths):
    return "".join(f"{'d' if path.endswith('/') else '-'}rwxr-xr-x   - hive hive  4 "
                   f"2024-03-01 10:00 s3a://lake/t/{path.rstrip('/')}\n" for path in paths)


def aws_ls(paths):
    return lines(paths, "2024-03-01 10:00:00          4 t/")


def api(paths, **more):
    return json.dumps({"Contents": [{"Key": f"t/{path}", "Size": 4} for path in paths], **more})


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_on(self, listing, *arguments, location="s3a://lake/t"):
        (self.folder / "listing").write_text(listing)
        return partitions(*arguments, location, "--listing", self.folder / "listing")

    def found(self, listing, **options):
        result = self.run_on(listing, "discover", "--format", "json", **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        answer = json.loads(result.stdout)
        return ([each["name"] for each in answer["partitions"]],
                [(each["path"], each["reason"]) for each in answer["skipped"]])

    def drop(self, listing, known=NAMES):
        (self.folder / "known").write_text(lines(known))
        return self.run_on(listing, "recover", "--table", "t", "--known", self.folder / "known",
                           "--drop", "--external")

    def assert_refused(self, result, words):
        self.assertEqual((result.returncode, result.stdout), (3, ""), result.stderr)
        self.assertIn(words, result.stderr)


class OnePathALine(Case):
    def test_each_tool_gives_what_a_full_listing_gives(self):
        expected = self.found(hadoop(PATHS))
        self.assertEqual(expected[0], NAMES)
        for tool, listing in {
            "hadoop -C": lines(unmarked(PATHS), "s3a://lake/t/"),
            "hadoop -C with a path": lines(unmarked(PATHS), "/t/"),
            "rclone in the table": lines(PATHS),
            "rclone in the bucket": "t/\n" + lines(PATHS, "t/") + "u/y=1/m=1/f\n",
            "find .": ".\n" + lines(unmarked(PATHS), "./"),
            "find -type f": lines([path for path in PATHS if path[-1] != "/"], "t/"),
            "pasted": "\ufeff[me@edge ~]$ hadoop fs -ls -R -C /t\r\n24/03/01 10:00 WARN x\r\n\r\n"
                      + lines(unmarked(PATHS), "/t/").replace("\n", "\r\n"),
        }.items():
            with self.subTest(tool):
                self.assertEqual(self.found(listing), expected)

    def test_the_order_does_not_matter(self):
        expected = self.found(hadoop(PATHS))
        for seed in range(10):
            shuffled = random.Random(seed).sample(unmarked(PATHS), len(PATHS))
            self.assertEqual(self.found(lines(shuffled, "/t/")), expected, seed)

    def test_a_long_list_is_read_whole(self):
        names = sorted(f"d={i}" for i in range(1500))
        listing = "".join(f"/t/{name}\n/t/{name}/f\n" for name in names)
        self.assertEqual(self.found(listing), (names, []))

    def test_an_empty_name_is_neither_added_nor_dropped(self):
        table = self.folder / "t"
        write_tree(table, {"d=1/f": b"", "d=2/": b"", "d=3.tar": b""})

        def find(*arguments):
            return subprocess.check_output(["find", table, *arguments], text=True)

        self.assertEqual(self.found(find(), location=table), (
            ["d=1"], [("d=2", "file_or_directory"), ("d=3.tar", "file_or_directory")]))
        self.assertEqual(self.found(find("-type", "d", "-printf", r"%p/\n", "-o", "-print"),
                                    location=table), (["d=1", "d=2"], [("d=3.tar", "stray_file")]))
        self.assert_refused(self.drop("/t/d=1/f\n/t/d=2\n", ["d=1", "d=2"]), "empty directories")

    def test_directories_alone_do_not_lose_a_column(self):
        self.assertEqual(self.found("/t/y=1\n/t/y=1/m=1\n"),
                         ([], [("y=1/", "no_partition_below"), ("y=1/m=1", "file_or_directory")]))

    def test_what_it_cannot_give_is_refused(self):
        self.assert_refused(self.run_on(lines(PATHS), "discover", "--sizes"), "no size")
        self.assert_refused(self.run_on(lines(PATHS, "other/"), "discover"), "lies below")
        for failure in ["find: '/t/y=1': Permission denied", "2024/03/01 10:00:00 ERROR : denied"]:
            self.assert_refused(self.run_on(lines(PATHS + [failure]), "discover"), failure)

    def test_a_path_above_another_form_is_only_a_title(self):
        self.assertEqual(self.found("t/y=1/m=1/\n" + aws_ls(PATHS))[0], NAMES)


class PartOfATable(Case):
    PART = ["y=2024/m=1/f", "y=2024/m=1 b/f"]

    def test_it_drops_nothing(self):
        for listing, words in [
            (api(self.PART, Prefix="t/y=2024/"), "only a part"),
            (api(["y=2023/m=1/f", "y=2024/m=1/f"], Prefix="t/y=202"), "only a part"),
            (api(self.PART, Prefix="t/", StartAfter="t/y=2024"), "leaves out"),
            (hadoop(["y=2024/m=1/", "y=2024/m=1/f"]), "only a part"),
            (aws_ls(self.PART), "holds only y=2024/"),
            (aws_ls(self.PART[:1]), "holds only y=2024/m=1/"),
            (lines(["y=2024", "y=2024/m=1", "y=2024/m=1/f"], "/t/"), "holds only y=2024/"),
        ]:
            with self.subTest(listing):
                self.assert_refused(self.drop(listing), words)

    def test_a_whole_listing_drops_what_is_gone(self):
        for listing in [api(self.PART, Prefix="t/"), api(self.PART, Prefix="t"),
                        hadoop(["y=2024/", *self.PART]), aws_ls(["_SUCCESS", *self.PART]),
                        "/t\n" + lines(self.PART, "/t/"), lines(self.PART)]:
            with self.subTest(listing):
                self.assertIn("DROP IF EXISTS\n  PARTITION (`y`='2023', `m`='1');",
                              self.drop(listing).stdout)
        self.assertIn("(`y`='2024', `m`='2');",
                      self.drop(aws_ls(self.PART), NAMES[1:] + ["y=2024/m=2"]).stdout)


class OtherReplies(Case):
    ROW = b'"lake","t/d%3D1/f","4"\n'

    def test_only_current_versions_count(self):
        self.assertEqual(self.found(json.dumps({
            "Versions": [{"Key": "t/d=1/f", "Size": 4, "IsLatest": False},
                         {"IsLatest": True, "Key": "t/d=2/f", "Size": 4}],
            "DeleteMarkers": [{"Owner": {"ID": "x"}, "Key": "t/d=1/f", "IsLatest": True}]})),
            (["d=2"], []))

    def test_encoded_keys_are_refused_by_name(self):
        self.assert_refused(self.run_on(api(["y%3D2023/f"]), "discover"), "--encoding-type url")
        self.assertEqual(self.found(api(["y=a%3Db/f"], EncodingType="url"))[0], ["y=a%3Db"])

    def inventory(self, place, content):
        write_tree(self.folder, {f"{place}/part.csv": content})
        return self.run_on(json.dumps({
            "fileFormat": "CSV", "fileSchema": "Bucket, Key, Size",
            "files": [{"key": f"reports/{place}/part.csv", "size": len(self.ROW),
                       "MD5checksum": hashlib.md5(self.ROW).hexdigest()}]}), "discover")

    def test_a_part_must_be_the_manifests(self):
        self.assert_refused(self.inventory("data", b""), "it has 0 bytes")
        self.assert_refused(self.inventory("data", self.ROW.replace(b"1", b"2")), "MD5")

    def test_parts_may_be_in_files(self):
        self.assertEqual(self.inventory("files", self.ROW).stdout, "d=1\n")

    def test_flags_may_be_capitalised(self):
        self.assertEqual(self.found('"lake","t/d%3D1/f","v","True","True",""\n'
                                    '"lake","t/d%3D2/f","v","TRUE","False","4"\n')[0], ["d=2"])


if __name__ == "__main__":
    unittest.main()
