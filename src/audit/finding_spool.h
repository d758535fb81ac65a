#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rules/audit/finding.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// The findings that share a fingerprint.
struct FindingGroup {
  int64_t rank = 0;  ///< From 1.
  int64_t repeats = 0;
  std::optional<int64_t> container_ms;
  std::optional<int64_t> wasted_ms;
  std::optional<int64_t> wasted_mb_seconds;
};

/// Keeps an audit's findings in a temporary file and ranks them there, so that their number costs
/// no memory.
class FindingSpool {
 public:
  struct Total {
    int64_t findings = 0;
    int64_t container_ms = 0;
    int64_t wasted_ms = 0;
  };
  using Visit = std::function<void(const Finding&, const FindingGroup&)>;

  FindingSpool();

  void Add(const Finding& finding);
  /// Ends the adding. Errors rank first, and then groups by what they waste. Ties go by severity,
  /// container time and repeats.
  void Rank();
  /// Rewrites the findings that have a question, in the first `groups` groups: all of them, or the
  /// costliest of each group. Their rank must stay the same.
  void ReviseQuestions(int64_t groups, bool repeats, const std::function<void(Finding&)>& revise);

  /// The findings of the first `groups` groups, in order of rank; within a group, costliest first.
  void ForEach(int64_t groups, const Visit& visit);
  /// The same, with only the first finding of each group.
  void ForEachGroup(int64_t groups, const Visit& visit);

  int64_t findings() const { return findings_; }
  int64_t questions() const { return questions_; }
  int64_t groups() const { return groups_; }
  std::optional<Severity> worst() const { return worst_; }
  Total TotalOf(std::string_view rule) const;

 private:
  using VisitRow = std::function<void(const Statement&, const FindingGroup&)>;

  void Walk(int64_t groups, bool repeats, const VisitRow& visit);
  void Write(int64_t id, const Finding& finding);
  Finding Read(const Statement& row);

  Database database_;
  int64_t findings_ = 0;
  int64_t questions_ = 0;
  int64_t groups_ = 0;
  std::optional<Severity> worst_;
  std::map<std::string, Total, std::less<>> totals_;
};

/// Replaces the rows of the `findings` view, all or none.
void SaveFindings(Database& database, FindingSpool& spool, const std::string& audited_at);

}  // namespace tezlens
