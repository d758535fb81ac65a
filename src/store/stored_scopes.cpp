#include "src/store/stored_scopes.h"

namespace tezlens {

std::optional<std::string> ReadScope(Database& database, const std::string& key) {
  Statement& select = database.Cached("SELECT observations FROM scopes WHERE key = ?").With(key);
  std::optional<std::string> blob;
  if (select.Step()) blob = select.Text(0);
  select.Reset();
  return blob;
}

std::unique_lock<std::mutex> TakeTurn(std::mutex& turn) {
  // A turn lasts microseconds, far less than going to sleep and being woken.
  for (int tries = 0; tries < 20'000; ++tries) {
    if (std::unique_lock lock(turn, std::try_to_lock); lock) return lock;
  }
  return std::unique_lock(turn);
}

Observations StoredScopes::Load(const std::string& key) {
  const auto [entry, is_new] = loaded_.try_emplace(key);
  Loaded& loaded = entry->second;
  if (!is_new) return loaded.observations;
  if (written_ != nullptr && written_->scopes.contains(key)) {
    loaded.observations = ReadObservations(written_->scopes.at(key));
  } else {
    std::unique_lock lock = turn_ == nullptr ? std::unique_lock<std::mutex>() : TakeTurn(*turn_);
    loaded.blob = ReadScope(database_, key).value_or("");
    lock = {};
    loaded.observations = ReadObservations(loaded.blob);
  }
  return loaded.observations;
}

}  // namespace tezlens
