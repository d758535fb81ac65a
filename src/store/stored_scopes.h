#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "src/derive/scopes.h"
#include "src/store/batch.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// The blob of a scope, or nothing.
std::optional<std::string> ReadScope(Database& database, const std::string& key);

/// Locks the mutex of a connection that several threads read from.
std::unique_lock<std::mutex> TakeTurn(std::mutex& turn);

/// The scopes of a database, for deriving one thing.
class StoredScopes : public Scopes {
 public:
  /// `written` holds whole blobs that were just stored, and saves reading them back. `turn` is held
  /// while the connection is used, if other threads share it.
  explicit StoredScopes(Database& database, const Batch* written = nullptr,
                        std::mutex* turn = nullptr)
      : database_(database), written_(written), turn_(turn) {}

  Observations Load(const std::string& key) override;

  struct Loaded {
    std::string blob;
    std::vector<Observation> observations;
  };
  /// All that was asked for, found or not.
  const std::map<std::string, Loaded>& loaded() const { return loaded_; }

 private:
  Database& database_;
  const Batch* written_;
  std::mutex* turn_;
  std::map<std::string, Loaded> loaded_;
};

}  // namespace tezlens
