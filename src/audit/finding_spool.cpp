#include "src/audit/finding_spool.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

#include "rules/task_times.h"
#include "src/store/row_writer.h"

namespace tezlens {
namespace {

// One transaction that is never committed: the file goes when the connection does.
constexpr const char* kSpoolSchema = R"(
PRAGMA journal_mode = OFF;
PRAGMA temp_store = FILE;
PRAGMA cache_size = -16384;
BEGIN;
CREATE TABLE findings(id INTEGER PRIMARY KEY, fingerprint, severity, container_ms, rule, kind,
  application_id, dag_id, vertex, query_id, user, queue, at, message, advice, shape,
  tasks, tasks_low, tasks_high, question, question_number, question_name, wasted_ms,
  wasted_mb_seconds);
CREATE TABLE evidence(finding, ordinal, name, value, unit, basis, source, line,
  PRIMARY KEY(finding, ordinal)) WITHOUT ROWID;
CREATE TABLE settings(finding, ordinal, key, value, PRIMARY KEY(finding, ordinal)) WITHOUT ROWID;
)";

// The sums are floats', which cannot overflow. A TiB held for a second weighs as a second's wait.
constexpr const char* kRank = R"(
CREATE INDEX repeats ON findings(
  fingerprint, wasted_ms DESC, container_ms DESC, at DESC, dag_id, severity, rule);
CREATE TABLE ranking AS
  SELECT fingerprint, count(*) FILTER (WHERE kind IS NOT '{}') AS repeats,
    CAST(sum(container_ms * 1.0) AS INTEGER) AS cost, CAST(sum(wasted_ms * 1.0) AS INTEGER),
    CAST(sum(wasted_mb_seconds * 1.0) AS INTEGER)
  FROM findings GROUP BY fingerprint
  ORDER BY max(severity) = {} DESC, total(wasted_ms) + total(wasted_mb_seconds) / 1048.576 DESC,
    max(severity) DESC, cost DESC, repeats DESC, fingerprint;
)";

}  // namespace

FindingSpool::FindingSpool()
    : database_("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, "the audit's temporary file") {
  database_.Execute(kSpoolSchema);
}

void FindingSpool::Write(int64_t id, const Finding& finding) {
  const Remedy& remedy = finding.remedy;
  database_.Cached("REPLACE INTO findings VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)")
      .Run(id, finding.fingerprint, static_cast<int>(finding.severity), finding.container_ms,
           finding.rule, finding.kind, finding.application_id, finding.dag_id, finding.vertex,
           finding.query_id, finding.user, finding.queue, finding.when, finding.message,
           finding.advice, finding.shape, remedy.tasks, remedy.tasks_low, remedy.tasks_high,
           static_cast<int>(finding.question.kind), finding.question.number, finding.question.name,
           finding.wasted_ms, finding.wasted_mb_seconds);
  int ordinal = 0;
  for (const Evidence& item : finding.evidence) {
    const std::string_view source = item.at.source ? *item.at.source : std::string_view();
    database_.Cached("REPLACE INTO evidence VALUES(?,?,?,?,?,?,?,?)")
        .Run(id, ordinal++, item.name, item.value, static_cast<int>(item.unit),
             static_cast<int>(item.basis), source, item.at.line);
  }
  for (const auto& [key, value] : remedy.set) {
    database_.Cached("REPLACE INTO settings VALUES(?,?,?,?)").Run(id, ordinal++, key, value);
  }
}

void FindingSpool::Add(const Finding& finding) {
  Write(++findings_, finding);
  questions_ += finding.question.kind == OpenQuestion::kNone ? 0 : 1;
  worst_ = std::max(worst_.value_or(Severity::kInfo), finding.severity);
  Total& total = totals_[finding.rule];
  ++total.findings;
  total.container_ms = *AddKnown(total.container_ms, finding.container_ms);
  total.wasted_ms = *AddKnown(total.wasted_ms, finding.wasted_ms);
}

void FindingSpool::Rank() {
  database_.Execute(fmt::format(kRank, kExplained, static_cast<int>(Severity::kError)));
  groups_ = database_.Scalar("SELECT count(*) FROM ranking").value_or(0);
}

void FindingSpool::ReviseQuestions(int64_t groups, bool repeats,
                                   const std::function<void(Finding&)>& revise) {
  std::vector<int64_t> ids;
  Walk(groups, repeats, [&](const Statement& row, const FindingGroup&) {
    if (row.Integer(19) != OpenQuestion::kNone) ids.push_back(*row.Integer(0));
  });
  Statement row(database_, "SELECT * FROM findings WHERE id = ?");
  for (const int64_t id : ids) {
    row.With(id).Step();
    Finding finding = Read(row);
    row.Reset();
    revise(finding);
    Write(id, finding);
  }
}

void FindingSpool::ForEach(int64_t groups, const Visit& visit) {
  Walk(groups, true,
       [&](const Statement& row, const FindingGroup& group) { visit(Read(row), group); });
}

void FindingSpool::ForEachGroup(int64_t groups, const Visit& visit) {
  Walk(groups, false,
       [&](const Statement& row, const FindingGroup& group) { visit(Read(row), group); });
}

FindingSpool::Total FindingSpool::TotalOf(std::string_view rule) const {
  const auto found = totals_.find(rule);
  return found == totals_.end() ? Total{} : found->second;
}

void FindingSpool::Walk(int64_t groups, bool repeats, const VisitRow& visit) {
  Statement ranking(database_, "SELECT rowid, * FROM ranking WHERE rowid <= ? ORDER BY rowid");
  Statement members(database_,
                    "SELECT * FROM findings WHERE fingerprint = ?"
                    " ORDER BY wasted_ms DESC, container_ms DESC, at DESC, dag_id, severity, rule");
  for (ranking.With(groups); ranking.Step();) {
    const FindingGroup group{*ranking.Integer(0), *ranking.Integer(2), ranking.Integer(3),
                             ranking.Integer(4), ranking.Integer(5)};
    for (members.With(ranking.Text(1)); members.Step();) {
      visit(members, group);
      if (!repeats) break;
    }
  }
}

Finding FindingSpool::Read(const Statement& row) {
  const auto text = [&](int column) { return std::string(row.Text(column)); };
  Finding finding{
      .rule = text(4),
      .severity = static_cast<Severity>(*row.Integer(2)),
      .kind = text(5),
      .application_id = text(6),
      .dag_id = text(7),
      .vertex = text(8),
      .query_id = text(9),
      .user = text(10),
      .queue = text(11),
      .when = row.Integer(12),
      .message = text(13),
      .advice = text(14),
      .remedy = {{}, row.Integer(16), row.Integer(17), row.Integer(18)},
      .question = {static_cast<OpenQuestion::Topic>(*row.Integer(19)), *row.Integer(20), text(21)},
      .shape = text(15),
      .fingerprint = text(1),
      .container_ms = row.Integer(3),
      .wasted_ms = row.Integer(22),
      .wasted_mb_seconds = row.Integer(23)};
  Statement& evidence = database_.Cached(
      "SELECT name, value, unit, basis, source, line FROM evidence WHERE finding = ?"
      " ORDER BY ordinal");
  for (evidence.With(row.Integer(0)); evidence.Step();) {
    Position at{nullptr, *evidence.Integer(5)};
    if (!evidence.Text(4).empty()) at.source = std::make_shared<std::string>(evidence.Text(4));
    finding.evidence.push_back({std::string(evidence.Text(0)), *evidence.Integer(1),
                                static_cast<Evidence::Unit>(*evidence.Integer(2)),
                                static_cast<Evidence::Basis>(*evidence.Integer(3)), at});
  }
  Statement& settings =
      database_.Cached("SELECT key, value FROM settings WHERE finding = ? ORDER BY ordinal");
  for (settings.With(row.Integer(0)); settings.Step();) {
    finding.remedy.set.emplace_back(settings.Text(0), settings.Text(1));
  }
  return finding;
}

void SaveFindings(Database& database, FindingSpool& spool, const std::string& audited_at) {
  Transaction transaction(database);
  database.Execute("DELETE FROM finding_rows");
  RowWriter writer(database);
  spool.ForEach(spool.groups(), [&](const Finding& finding, const FindingGroup&) {
    Rows rows;
    rows.Add(FindingColumns(), FindingRow{.finding = &finding, .audited_at = audited_at});
    writer.Insert({&rows, 1});
  });
  transaction.Commit();
}

}  // namespace tezlens
