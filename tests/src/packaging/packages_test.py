"""What `cmake --install`, the Debian package and the portable archive give a user."""
import os
import pathlib
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[3]
BINARY = pathlib.Path(os.environ.get("TEZLENS", ROOT / "build/tezlens")).resolve()
LOG = ROOT / "samples/join/syslog_dag_1798195067847_0003_1"
sys.path.append(str(ROOT / "tests/servers"))
from mock_s3 import MockS3, make_certificate  # noqa: E402


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, f"{command} exited with {result.returncode}: {result.stderr}"
    return result.stdout


def helps(*command):
    """The help of the program and of each command, by the command's words."""
    text = run(BINARY, *command, "--help")
    found = {command: text}
    listed = text.partition("Subcommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\w\S*)", listed, re.M):
        found.update(helps(*command, name))
    return found


def options_in(text):
    return re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.M)


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def need(self, program):
        if not shutil.which(program):
            self.skipTest(f"needs {program}")


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("cmake", "--install", BINARY.parent, "--prefix", cls.folder)
        cls.helps = helps()

    def bash_offers(self, *words):
        script = ('source "$0"; COMP_WORDS=(tezlens "$@"); COMP_CWORD=$#; '
                  '_tezlens tezlens "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; '
                  'echo "${COMPREPLY[@]}"')
        completion = self.folder / "share/bash-completion/completions/tezlens"
        return run("bash", "-c", script, completion, *words).split()

    def zsh_makes_of(self, typed):
        """The line after a Tab, in a real line editor."""
        script = r"""
            zmodload zsh/zpty; zpty shell zsh -f
            zpty -w shell "fpath=($0 \$fpath); autoload compinit; compinit -uD"
            zpty -w shell 'tezlens() { echo "<$*>" DO""NE }'
            zpty -w shell "tezlens $1"$'\t'
            zpty -r shell seen '*DONE*'; print -r -- $seen"""
        seen = run("zsh", "-fc", script, self.folder / "share/zsh/site-functions", typed,
                   cwd=ROOT, timeout=120)
        return re.search(r"<([^<]*)> DONE", seen)[1]

    def test_the_program_runs(self):
        self.assertEqual(run(self.folder / "bin/tezlens", "explain", LOG),
                         run(BINARY, "explain", LOG))

    def test_each_help_has_an_example_of_its_command(self):
        self.assertIn(("partitions", "recover"), self.helps)
        for command, text in self.helps.items():
            self.assertIn(" ".join(["tezlens", *command]), text.partition("Examples:\n")[2])

    def test_the_man_page_has_each_option_and_no_fault(self):
        self.need("groff")
        page = subprocess.run(["groff", "-man", "-Tascii", "-P-cbou", "-ww", "-rLL=300n",
                               self.folder / "share/man/man1/tezlens.1"],
                              capture_output=True, text=True)
        self.assertEqual(page.stderr, "")
        sections = dict(re.findall(r"^   tezlens (.*)\n((?:(?: {4}.*)?\n)*)", page.stdout, re.M))
        for command, text in self.helps.items():
            for option in set(options_in(text)) - {"--help", "--version"}:
                self.assertIn(option, sections[" ".join(command)])

    def test_bash_completes_commands_options_and_choices(self):
        for command, text in self.helps.items():
            self.assertCountEqual(self.bash_offers(*command, "--"), options_in(text))
            if command:
                self.assertIn(command[-1], self.bash_offers(*command[:-1], ""))
        self.assertEqual(self.bash_offers("explain", "log", "--format", "j"), ["json"])
        self.assertEqual(self.bash_offers("explain", "sam"), [])

    def test_bash_completes_rules_and_settings(self):
        self.assertEqual(self.bash_offers("rules", "sma"), ["small-files"])
        self.assertEqual(self.bash_offers("audit", "--rule", "sma"), ["small-files"])
        self.assertEqual(self.bash_offers("whatif", "--set", "tez.grouping.split-w"),
                         ["tez.grouping.split-waves="])

    def test_zsh_completes_commands_options_choices_and_files(self):
        self.need("zsh")
        for typed, line in [("mer", "merge"), ("partitions rec", "partitions recover"),
                            ("partitions recover --metas", "partitions recover --metastore"),
                            ("explain --format j", "explain --format json"),
                            ("rules sma", "rules small-files"),
                            ("audit --rule sma", "audit --rule small-files"),
                            ("whatif --set dfs.b", "whatif --set dfs.blocksize="),
                            ("ingest --db x CMakeL", "ingest --db x CMakeLists.txt")]:
            self.assertEqual(self.zsh_makes_of(typed), line)


class Deb(Case):
    def test_it_runs_and_depends_on_the_package_of_each_library(self):
        self.need("dpkg-shlibdeps")
        deb = run(ROOT / "src/packaging/deb", BINARY.parent, self.folder).strip()
        run("dpkg-deb", "--extract", deb, self.folder)
        program = self.folder / "usr/bin/tezlens"

        self.assertEqual(run(program, "explain", LOG), run(BINARY, "explain", LOG))
        self.assertTrue((self.folder / "usr/share/zsh/vendor-completions/_tezlens").exists())
        depends = re.findall(r"[\w.+-]+", run("dpkg-deb", "--field", deb, "Depends"))
        libraries = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", program))
        self.assertIn("libarchive.so.13", libraries)
        libraries.append("libcurl.so.4")  # The program loads it when it needs it.
        for library in libraries:
            owners = re.findall(r"^[^:]+", run("dpkg-query", "--search", f"*/{library}"), re.M)
            self.assertTrue(set(owners) & set(depends), library)


class Portable(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        archive = run(ROOT / "src/packaging/portable", BINARY.parent, cls.folder).strip()
        cls.root = cls.folder / "root"
        cls.home = cls.root / "un packed"
        cls.home.mkdir(parents=True)
        run("tar", "-xf", archive, "-C", cls.home, "--strip-components=1")
        shutil.copy(LOG, cls.root / "am.log")
        (cls.root / "utf16.log").write_text(LOG.read_text(), encoding="utf-16")
        with tarfile.open(cls.root / "logs.tar.gz", "w:gz") as logs:
            logs.add(LOG, "東京/am.log")

    def expected(self, *arguments):
        return run(BINARY, *arguments, cwd=self.root)

    def inside(self, *arguments):
        """Runs the program with nothing but `self.root` for a file system."""
        enter = [shutil.which("unshare") or "unshare", f"--root={self.root}"]
        if os.geteuid() != 0:
            enter.append("--map-root-user")
        if subprocess.run([*enter[:1], "--root=/", *enter[2:], "true"]).returncode != 0:
            self.skipTest("this user may not change the root folder")
        return run(*enter, "/un packed/bin/tezlens", *arguments, env={})

    def test_it_finds_the_certificates_of_other_systems(self):
        pem = make_certificate(self.folder / "server.pem")
        mock = self.enterContext(MockS3(["t/d=1/f"], certificate=pem))
        mock.public = True
        for bundle in ["etc/pki/tls/certs/ca-bundle.crt", "etc/ssl/ca-bundle.pem",
                       "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"]:
            (self.root / bundle).parent.mkdir(parents=True)
            shutil.copy(pem, self.root / bundle)
            self.assertEqual(self.inside("partitions", "discover", "s3://lake/t",
                                         "--no-sign-request", "--endpoint", mock.url), "d=1\n")
            shutil.rmtree(self.root / "etc")

    def test_it_runs_in_an_empty_root(self):
        inside = self.inside
        for log in ["am.log", "utf16.log", "logs.tar.gz"]:
            self.assertEqual(inside("explain", log), self.expected("explain", log))
        inside("ingest", "--db", "runs.db", "logs.tar.gz")
        self.assertIn("東京/am.log", inside("sql", "--db", "runs.db", "SELECT source FROM checks"))
        inside("report", "am.log", "-o", "report.html")
        self.assertIn("1798195067847_0003", (self.root / "report.html").read_text())

    def test_it_runs_through_a_link_on_the_path(self):
        (self.folder / "tezlens").symlink_to(self.home / "bin/tezlens")
        self.assertEqual(run("tezlens", "explain", "am.log", cwd=self.root,
                             env={"PATH": str(self.folder)}), self.expected("explain", "am.log"))

    @unittest.skipUnless(platform.machine() == "x86_64", "is about x86-64")
    def test_it_needs_no_avx(self):
        self.need("qemu-x86_64")
        # The emulator does not follow an exec, so the launcher and the program are run in turn.
        old = ["qemu-x86_64", "-cpu", "Nehalem"]
        run(*old, self.home / "bin/tezlens", "--version")
        program = [self.home / "lib/ld.so", "--library-path", self.home / "lib",
                   self.home / "libexec/tezlens"]
        self.assertEqual(run(*old, *program, "explain", "am.log", "logs.tar.gz", cwd=self.root),
                         self.expected("explain", "am.log", "logs.tar.gz"))


if __name__ == "__main__":
    unittest.main()
