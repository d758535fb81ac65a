// Credentials reach no database, report or terminal, and nothing else is changed.

#include "parsers/secrets/secrets.h"

#include "parsers/event/fields.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

#include "src/format/json.h"
#include "tests/src/secrets/forms.h"
#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::secrets_test {
namespace {

using testing::HasSubstr;

/// A query, its DAG and its failure, all made of `text`.
std::string LogOf(std::string_view text, int number) {
  const std::string at = fmt::format("2024-03-02T08:{:02}:{:02},000", number / 60, number % 60);
  std::ostringstream json;
  JsonWriter(json, JsonWriter::kCompact).Value(text);
  return fmt::format(
      "{0}  INFO [pool-{1}] ql.Driver: Executing command(queryId=hive_20240302080000_q{1}): {2}\n"
      "{0}  INFO [pool-{1}] client.TezClient: Submitted dag to TezSession, sessionName=s, "
      "applicationId=application_1700000000000_0001, dagId=dag_1700000000000_0001_{1}, "
      "dagName={2}\n"
      "{0} ERROR [pool-{1}] ql.Driver: FAILED: SemanticException {2}\n"
      "{0}  INFO [pool-{1}] ql.Driver: Completed executing "
      "command(queryId=hive_20240302080000_q{1})\n"
      R"({{"entity":"dag_1700000000000_0002_{1}","entitytype":"TEZ_DAG_ID","otherinfo":{{)"
      R"("endTime":9,"status":"FAILED","diagnostics":{3},)"
      R"("dagPlan":{{"dagName":{3},"dagContext":{{"description":{3}}}}}}}}})"
      "\n",
      at, number, text, Rewritten(json.str() + "\n", "\n", ""));
}

/// The lines around each mark in `text`.
std::string Leaks(std::string_view text) {
  std::string found;
  for (size_t at = 0; (at = text.find(kMark, at)) != std::string_view::npos; ++at)
    found.append(text.substr(at - std::min<size_t>(at, 60), 80)).append("\n");
  return found.substr(0, 3000);
}

TEST(Secrets, ReachNoDatabaseReportOrTerminal) {
  static_assert(std::size(kCredentialForms) >= 40);
  const TempDir dir;
  std::string log;
  int count = 0;
  for (const std::string_view form : kCredentialForms) log += LogOf(form, ++count);
  dir.Write("hive.log", log);
  // An open connection keeps the write-ahead log from being removed.
  const CliResult result = RunShell("cd " + ShellQuoted(dir.path()) + R"(
      tezlens ingest --db runs.db /dev/null 2>/dev/null
      sqlite3 runs.db 'SELECT count(*) FROM dags' '.system tezlens ingest --db runs.db hive.log' \
        '.system tezlens audit --db runs.db; cp runs.db-wal wal'
      for command in explain 'explain --format json' list doctor audit 'report -o -'; do
        tezlens $command hive.log
      done)");
  EXPECT_EQ(Rows(dir.path("runs.db"), "SELECT count(*) FROM dags WHERE sql LIKE '%***%'"),
            fmt::format("{}\n", 2 * count));
  EXPECT_THAT(ReadFile(dir.path("wal")), HasSubstr("hive.sql.dbcp.password"));
  EXPECT_THAT(result.out, HasSubstr("<title>tezlens report"));
  EXPECT_EQ(Leaks(result.out + result.err), "");
  EXPECT_EQ(Leaks(ReadFile(dir.path("runs.db")) + ReadFile(dir.path("wal"))), "");
}

TEST(Secrets, OrdinaryStatementsAndSettingsStay) {
  static_assert(std::size(kOrdinaryTexts) >= 40);
  const TempDir dir;
  std::string log;
  int count = 0;
  for (const std::string_view text : kOrdinaryTexts) log += LogOf(text, ++count);
  ASSERT_EQ(RunCli({"ingest", "--db", dir.path("db")}, log).status, 0);
  const CliResult stored = RunShell("sqlite3 " + ShellQuoted(dir.path("db")) +
                                    " 'SELECT sql FROM dags WHERE sql = name'");
  for (const std::string_view text : kOrdinaryTexts)
    EXPECT_TRUE(stored.out.find(std::string(text) + "\n") != std::string::npos) << text;
  EXPECT_EQ(Rows(dir.path("db"), "SELECT error FROM queries WHERE error LIKE '%***%'"), "");
}

TEST(Secrets, ANumberThatDescribesOneStaysAmongTheSettings) {
  const TempDir dir;
  const std::string history = dir.Write(
      "history.txt",
      R"({"entity":"tez_application_1700000000000_0001","entitytype":"TEZ_APPLICATION",)"
      R"("otherinfo":{"user":"ana","config":{"fs.azure.sas.expiry.period":"90d",)"
      R"("hive.spark.client.secret.bits":"256","a.password":"256","b.secret.bits":"8374619253",)"
      R"("yarn.resourcemanager.delegation-token-renewer.thread-retry-max-attempts":"10"}}})"
      "\x01\n"
      R"({"entity":"dag_1700000000000_0001_1","entitytype":"TEZ_DAG_ID",)"
      R"("events":[{"ts":1700000000001,"eventtype":"DAG_STARTED"}]})"
      "\x01\n");
  ASSERT_EQ(RunCli({"ingest", "--db", dir.path("db"), history}).status, 0);
  EXPECT_EQ(Rows(dir.path("db"), "SELECT value FROM settings ORDER BY key"),
            "***\n***\n90d\n256\n10\n");
}

TEST(Secrets, OnlyTheValueGoes) {
  EXPECT_EQ(
      WithoutSecrets(Field::kSql, "alter table t set tblproperties('a.password'='x', 'b'='c')"),
      "alter table t set tblproperties('a.password'='***', 'b'='c')");
  EXPECT_EQ(WithoutSecrets("fs.s3a.access.key=AKIA1, next"), "fs.s3a.access.key=***, next");
  EXPECT_EQ(WithoutSecrets("(jdbc:x://h?pwd=a&ssl=1&sig=b) x"),
            "(jdbc:x://h?pwd=***&ssl=1&sig=***) x");
  EXPECT_EQ(WithoutSecrets("s3n://id:se/cret@bucket/t"), "s3n://id:***@bucket/t");
  for (const char* message :
       {"Access denied for user 'etl'@'h' (using password: YES)",
        "Unable to load AWS credentials: profile file cannot be null",
        "No valid credentials provided (Mechanism level: Failed to find any Kerberos tgt)",
        "SecretManager$InvalidToken: token (HDFS_DELEGATION_TOKEN token 7 for etl) is expired",
        R"(while processing row {"key":{"reducesinkkey0":7},"value":{"_col0":"a"}})",
        "Invalid function in (secret = 7)", "Call From a/10.0.0.1 to auth:8020 failed"}) {
    EXPECT_EQ(WithoutSecrets(message), message);
  }
}

TEST(Secrets, AreNotRepeatedByAParseError) {
  for (const char* error :
       {"missing = at ''Zq9a'' near '<EOF>'", "cannot recognize input near ''a'' ''Zq9'' ''Zq9 b''",
        "mismatched input ''a'' expecting ) near ''Zq9a'' in table properties",
        R"(extraneous input '"Zq9a"' expecting EOF near '<EOF>')"}) {
    EXPECT_EQ(Leaks(WithoutSecrets(std::string("ParseException line 1:58 ") + error)), "");
  }
  const char* plain =
      "ParseException line 1:9 cannot recognize input near 'from' ''2024-03-01'' ')'";
  EXPECT_EQ(WithoutSecrets(plain), plain);
}

TEST(Secrets, GoWholeFromAMapThatJavaPrinted) {
  EXPECT_EQ(WithoutSecrets("properties:{a.password=Zq9, b Zq9, c=1, d.secret=Zq9 Zq9} x"),
            "properties:{a.password=***, c=1, d.secret=***} x");
}

/// Hive keeps a statement's start and its end, and may cut either in the middle of anything.
TEST(Secrets, DoNotSurviveInADagNameThatHiveCut) {
  for (const std::string_view sql :
       {"insert overwrite directory 's3a://ID:Zq9Zq9Zq9Zq9Zq9@lake/t' select 1",
        "export table t to 's3a://ID:Zq9Zq9Zq9Zq9Zq9@lake/t'",
        "create table t (a int) tblproperties ('a.password' = 'Zq9Zq9Zq9Zq9Zq9')",
        "select aes_encrypt(a, 'Zq9Zq9Zq9Zq9Zq9')", "select 1 from t where password='Zq9Zq9Zq9'"}) {
    for (size_t kept = 1; kept < sql.size(); ++kept) {
      const std::string start = fmt::format("{}...t (Stage-1)", sql.substr(0, kept));
      const std::string end = fmt::format("select...{}(Stage-1)", sql.substr(kept));
      EXPECT_EQ(Leaks(WithoutSecrets(Field::kName, start)), "") << start;
      EXPECT_EQ(Leaks(WithoutSecrets(Field::kName, end)), "") << end;
    }
  }
  for (const char* name :
       {"select count(*) from ev...'2024-03-01'(Stage-1)", "select 1 fr...'Started' (Stage-1)",
        "select 1 fr...a.key = b.key (Stage-2)", "select 1 fr...nd sku = 'A-17x' (Stage-1)"}) {
    EXPECT_EQ(WithoutSecrets(Field::kName, name), name);
  }
}

TEST(Secrets, AreNotRepeatedFromNamesOrOptions) {
  const TempDir dir;
  dir.Write("logs/am.log?sp=r&sig=Zq9a", ReadFile(Sample("events.log")));
  dir.Write("site.xml", "tez.grouping.max-size=jdbc:x://h?password=Zq9a\nfs.s3a.secret.key=Zq9a\n");
  const CliResult result = RunShell("cd " + ShellQuoted(dir.path()) + R"(
      tezlens ingest --db runs.db logs; tezlens ingest --db runs.db logs
      cat logs/* | tezlens ingest --db runs.db --stdin-name https://etl:Zq9a@h/am.log
      tezlens explain logs/*; tezlens doctor logs; tezlens explain s3a://ID:Zq9a@lake/log
      tezlens whatif logs --set fs.s3a.secret.key=Zq9a
      tezlens whatif logs --conf site.xml --target-tasks 9
      tezlens list --password=Zq9a; cat runs.db)");
  EXPECT_THAT(result.out, HasSubstr("am.log?sp=r&sig=***:9"));
  EXPECT_THAT(result.err, HasSubstr("1 file unchanged"));
  EXPECT_EQ(Leaks(result.out + result.err), "");
}

TEST(Secrets, RedactingTwiceChangesNothingMore) {
  for (const std::string_view form : kCredentialForms) {
    for (const Field field : {Field::kSql, Field::kName, Field::kDiagnostics}) {
      const std::string once = WithoutSecrets(field, form);
      EXPECT_EQ(Leaks(once), "");
      EXPECT_EQ(WithoutSecrets(field, once), once);
    }
  }
}

TEST(Secrets, AnyPiecesOfTextKeepAllButWhatIsReplaced) {
  EXPECT_TRUE(rc::check([] {
    std::string text;
    for (int i = 0; i < 4; ++i) {
      const std::string_view form = *rc::gen::elementOf(
          std::vector(std::begin(kCredentialForms), std::end(kCredentialForms)));
      const auto within = rc::gen::resize(100, rc::gen::inRange<size_t>(0, form.size()));
      text += form.substr(*within, *within);
    }
    const std::string result =
        WithoutSecrets(*rc::gen::element(Field::kSql, Field::kName, Field::kPath), text);
    size_t at = 0;
    for (const char c : result) {
      if (c == '*') continue;
      at = text.find(c, at);
      RC_ASSERT(at++ != std::string::npos);
    }
  }));
}

}  // namespace
}  // namespace tezlens::test::secrets_test
