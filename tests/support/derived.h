#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "src/derive/scopes.h"
#include "src/observation/batch.h"

namespace tezlens::test {

/// The scopes of a batch, with no database.
class BatchScopes : public Scopes {
 public:
  explicit BatchScopes(const Batch& batch) : batch_(batch) {}

  Observations Load(const std::string& key) override;
  std::vector<std::string> KeysUnder(const std::string& prefix) override;
  std::shared_ptr<const TextPairs> List(PairList::Use use, int64_t id) override;

 private:
  const Batch& batch_;
  std::map<std::string, std::vector<Observation>> loaded_;
};

/// Adds the observations of a file that holds `text`.
void Observe(std::string_view text, const std::string& path, Batch& batch);

/// The rows that come of `batch` in one table: for each, its values in `columns`, joined by commas.
std::vector<std::string> DerivedRows(const Batch& batch, std::string_view table,
                                     const std::vector<std::string_view>& columns);

}  // namespace tezlens::test
