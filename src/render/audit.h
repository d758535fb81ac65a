#pragma once

#include <cstdint>
#include <iosfwd>
#include <set>
#include <string>

#include "rules/audit/auditor.h"
#include "src/audit/finding_spool.h"

namespace tezlens {

/// A finished audit.
struct AuditResult {
  const Auditor& auditor;
  FindingSpool& spool;
  int64_t top;                         ///< How many groups to print.
  int64_t hidden;                      ///< Findings that the baseline knew.
  const std::set<std::string>& known;  ///< Their fingerprints.
};

void PrintAuditText(std::ostream& out, const AuditResult& result);
void PrintAuditJson(std::ostream& out, const AuditResult& result);
void PrintAuditCsv(std::ostream& out, const AuditResult& result);
void PrintAuditPrometheus(std::ostream& out, const AuditResult& result);

/// For each rule that lacked its data: how many vertices it left out, and why.
void PrintUnjudged(std::ostream& out, const Auditor& auditor);

}  // namespace tezlens
