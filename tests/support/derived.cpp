#include "tests/support/derived.h"

#include <algorithm>

#include "parsers/scan/scanner.h"
#include "src/derive/scope_rows.h"
#include "src/ingest/attribution.h"

namespace tezlens::test {

Observations BatchScopes::Load(const std::string& key) {
  const auto [entry, is_new] = loaded_.try_emplace(key);
  if (is_new && batch_.scopes.contains(key))
    entry->second = ReadObservations(batch_.scopes.at(key));
  return entry->second;
}

std::vector<std::string> BatchScopes::KeysUnder(const std::string& prefix) {
  std::vector<std::string> keys;
  for (const auto& [key, blob] : batch_.scopes) {
    if (key.starts_with(prefix)) keys.push_back(key);
  }
  return keys;
}

std::shared_ptr<const TextPairs> BatchScopes::List(PairList::Use /*use*/, int64_t id) {
  const std::shared_ptr<const PairList>& list = batch_.lists.by_id().at(id);
  return {list, &list->pairs};
}

void Observe(std::string_view text, const std::string& path, Batch& batch) {
  InputReport report;
  const Block block{.text = text, .last = true};
  ScannedBlock scanned = Scanner().Scan(block);
  Attribution(path, batch, report).Add(scanned, block);
}

std::vector<std::string> DerivedRows(const Batch& batch, std::string_view table,
                                     const std::vector<std::string_view>& columns) {
  std::vector<std::string> lines;
  for (const auto& [key, blob] : batch.scopes) {
    BatchScopes scopes(batch);
    const Rows rows = DeriveRows(scopes, key);
    for (const Rows::Section& section : rows.sections()) {
      size_t next = section.first_cell;
      for (size_t row = 0; section.table->table == table && row < section.rows; ++row) {
        std::map<std::string_view, std::string> values;
        for (const ColumnSpec& column : section.table->specs) {
          if (!column.In(ColumnSpec::kTable)) continue;
          const Rows::Cell& cell = rows.cell(next++);
          values[column.name] = cell.type == Rows::Cell::kInteger ? std::to_string(cell.integer)
                                : cell.type == Rows::Cell::kText  ? std::string(Rows::TextOf(cell))
                                                                  : "";
        }
        std::string line;
        for (const std::string_view column : columns) line += values.at(column) + ",";
        lines.push_back(line.substr(0, line.size() - 1));
      }
    }
  }
  return lines;
}

}  // namespace tezlens::test
