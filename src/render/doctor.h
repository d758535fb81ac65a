#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "rules/checks/missing.h"
#include "src/ingest/report.h"

namespace tezlens {

/// What is shown of an input. A database keeps only its size and counts.
struct InputSummary {
  struct Rejection {
    std::string source;
    int64_t line = 0;
    std::string_view message;
  };

  std::string name;
  std::string_view status;  ///< "read", "damaged", "skipped" or "not_text".
  std::vector<std::string> problems;
  int64_t bytes = 0;
  std::optional<int64_t> lines;
  int64_t records = 0;
  int64_t rejected = 0;
  std::optional<int64_t> long_lines;
  std::vector<Rejection> rejections;
  std::vector<std::string_view> kinds;
  std::vector<std::string_view> layouts;
  std::vector<std::string> tez_versions;
  std::string ingested_at;
};

InputSummary Summarise(const InputReport& report);

/// Takes each DAG with what it missing, or null with what is lacking for there to be one.
using MissingVisitor = std::function<void(const Dag*, const std::vector<MissingFact>&)>;

void PrintDoctorText(std::ostream& out, const std::vector<InputSummary>& inputs,
                     const std::function<void(const MissingVisitor&)>& for_each);
void PrintDoctorJson(std::ostream& out, const std::vector<InputSummary>& inputs,
                     const std::function<void(const MissingVisitor&)>& for_each);

}  // namespace tezlens
