// No command replaces an input, or a file of another kind than it writes.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/cli.h"
#include "tests/support/files.h"

namespace tezlens::test::output_test {
namespace {

using testing::HasSubstr;

/// Runs `script` in a folder that holds logs/a.log, logs/b.log and runs.db.
CliResult InFolder(const TempDir& dir, const std::string& script) {
  const std::string log = ReadFile(Sample("events.log"));
  dir.Write("logs/a.log", log);
  dir.Write("logs/b.log", log);
  return RunShell("cd " + ShellQuoted(dir.path()) +
                  "; umask 022; tezlens ingest --db runs.db logs 2>/dev/null\n" + script);
}

TEST(Output, NeverReplacesAnInputOrAFileOfAnotherKind) {
  const std::pair<const char*, const char*> slips[] = {
      {"", "report -o logs/*"},
      {"", "report logs -o logs/a.log"},
      {"", "report -o logs/a.log < logs/a.log"},
      {"", "report -o /dev/stdin < logs/a.log"},
      {"", "report logs -o runs.db"},
      {"", "report --db runs.db -o runs.db"},
      {"", "report --db runs.db -o runs.db-wal"},
      {"ln -s logs/a.log link.html", "report logs -o link.html"},
      {"ln logs/a.log hard.html", "report logs -o hard.html"},
      {"echo '<!doctype html><title>Mine</title>' > mine.html", "report logs -o mine.html"},
      {"tezlens report logs -o r.html", "report logs r.html -o r.html"},
      {": > logs/0.log", "report -o logs/*"},
      {": > logs/0.log; chmod 600 logs/0.log", "report logs -o logs/0.log"},
      {"", "ingest --db logs/*"},
      {"", "ingest --db logs/a.log < logs/a.log"},
      {": > logs/0.log", "ingest --db logs/*"},
      {": > logs/0.log; chmod 600 logs/0.log", "ingest --db logs/0.log logs"},
      {"cp logs/a.log new-journal", "ingest --db new logs"},
      {"mkfifo pipe", "ingest --db pipe logs"},
      {"", "merge --db logs/a.log runs.db"},
      {": > logs/0.log", "merge --db logs/0.log runs.db"},
      {": > logs/0.log", "audit --db logs/0.log; false"},
  };
  for (const auto& [setup, command] : slips) {
    const TempDir dir;
    const CliResult result = InFolder(dir, std::string(setup) + R"(
        sums() { find . -type f -exec cksum {} + | sort; }
        before=$(sums)
        { timeout 20 tezlens )" + command + R"(; } >/dev/null && echo accepted
        diff <(echo "$before") <(sums))");
    EXPECT_EQ(result.out, "") << command;
    EXPECT_THAT(result.err, HasSubstr("tezlens: ")) << command;
  }
}

TEST(Output, AReportIsPrivateAndReplacesAnEarlierOne) {
  const TempDir dir;
  const CliResult result = InFolder(dir, R"(set -e
      tezlens report logs -o logs/r.html; stat -c %a logs/r.html
      chmod 644 logs/r.html; ln -s logs/r.html latest
      tezlens report logs --share -o latest; stat -c %a logs/r.html
      grep -c query_1 logs/r.html | grep -qv '^0'; test -L latest
      made=$(mktemp -p .); tezlens report logs -o "$made"; test -s "$made"
      touch new.html; tezlens report logs -o new.html; stat -c %a new.html)");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out, "600\n600\n600\n");
}

TEST(Output, AFailedWriteLeavesTheEarlierReport) {
  const TempDir dir;
  const CliResult result = InFolder(dir, R"(
      mkdir out; tezlens report logs -o out/r.html; cp out/r.html before
      (ulimit -f 16; tezlens report logs -o out/r.html); echo $?
      cmp before out/r.html; ls -A out)");
  EXPECT_EQ(result.out, "3\nr.html\n");
}

TEST(Output, StreamsAreWrittenInPlace) {
  const TempDir dir;
  const CliResult result = InFolder(dir, R"(set -e
      tezlens report logs -o /dev/null; test -c /dev/null
      tezlens report logs -o /dev/stdout | sed -n 1p
      { echo first; tezlens report logs -o /dev/stdout; } > both; head -2 both
      tezlens report logs -o /dev/fd/3 3> third; head -1 third
      mkfifo pipe; tezlens report logs -o pipe & sed -n 1p pipe; wait $!; test -p pipe)");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out,
            "<!doctype html>\nfirst\n<!doctype html>\n<!doctype html>\n<!doctype html>\n");
}

}  // namespace
}  // namespace tezlens::test::output_test
