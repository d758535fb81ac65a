#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "parsers/fields.h"

namespace tezlens {

/// Picks the counters that tezlens keeps out of a DAG's, vertex's or task's.
class CounterSums {
 public:
  void OpenGroup(std::string_view name);
  void Add(std::string_view name, int64_t value);
  /// Adds those of a list as Tez logs it: ", NAME=VALUE" for each, between the names of groups.
  void AddPrinted(std::string_view text);
  void WriteTo(FieldWriter& fields) const;

 private:
  static std::optional<Field> FieldOf(std::string_view name);

  static constexpr int kFirst = static_cast<int>(Field::kBytesRead);
  std::array<std::optional<int64_t>, static_cast<int>(Field::kGcMs) - kFirst + 1> sums_;
  bool repeated_ = false;
};

/// Works out the rows that a vertex read, which no one counter holds.
class RowCounters {
 public:
  void Add(std::string_view name, int64_t value);
  /// As CounterSums::AddPrinted.
  void AddPrinted(std::string_view text);
  /// Sets kTableRows if Hive counted a table's rows, and else kRecordsRead.
  void WriteTo(FieldWriter& fields) const;

 private:
  std::optional<int64_t> records_in_;
  std::optional<int64_t> scanned_;
  std::optional<int64_t> processed_;
  std::optional<int64_t> sorted_;
  bool shuffled_ = false;
};

}  // namespace tezlens
