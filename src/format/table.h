#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace tezlens {

/// Rows of text in aligned columns. Cells are printed as given: pass outside text through
/// Printable first.
class Table {
 public:
  /// `alignment` has an 'l' or 'r' for each column; columns beyond it are aligned left.
  explicit Table(std::string alignment = "") : alignment_(std::move(alignment)) {}

  void Add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  bool empty() const { return rows_.empty(); }
  void Print(std::ostream& out, const std::string& indent = "") const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace tezlens
