#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "src/derive/scopes.h"
#include "src/observation/batch.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// The blob of a scope, or nothing.
std::optional<std::string> ReadScope(Database& database, const std::string& key);

/// Stores the lists that the database lacks.
void WriteLists(Database& database, const PairLists& lists);

/// A connection that several threads derive from.
class SharedReader {
 public:
  /// `written` holds whole blobs that were just stored, and saves reading them back. No view needs
  /// the settings themselves, so they are read only without it.
  explicit SharedReader(Database& database, const Batch* written = nullptr)
      : database_(database), written_(written) {}

  /// Valid as long as `written` and `storage` are.
  std::string_view Blob(const std::string& key, std::string& storage);
  std::vector<std::string> KeysUnder(const std::string& prefix);
  std::shared_ptr<const TextPairs> List(PairList::Use use, int64_t id);
  /// Null unless that scope has been derived lately.
  std::shared_ptr<const ContainerSlice> KnownContainers(const std::string& key);
  void NoteContainers(const std::string& key, std::shared_ptr<const ContainerSlice> slice);
  /// Of the blobs that had to be read from the database.
  size_t bytes_read() const { return bytes_read_; }

 private:
  Database& database_;
  const Batch* written_;
  std::mutex mutex_;
  std::unordered_map<int64_t, std::shared_ptr<const TextPairs>> lists_;
  size_t list_bytes_ = 0;
  std::atomic<size_t> bytes_read_ = 0;
  std::mutex containers_mutex_;
  std::unordered_map<std::string, std::shared_ptr<const ContainerSlice>> containers_;
  size_t containers_kept_ = 0;
};

/// The scopes of a database, for deriving one thing on one thread.
class StoredScopes : public Scopes {
 public:
  explicit StoredScopes(SharedReader& reader) : reader_(reader) {}

  Observations Load(const std::string& key) override;
  // Assigning an empty one would leave the blob its memory.
  void Release(const std::string& key) override { std::exchange(loaded_[key], {}); }
  std::shared_ptr<const ContainerSlice> Containers(const std::string& key) override;
  std::vector<std::string> KeysUnder(const std::string& prefix) override {
    return reader_.KeysUnder(prefix);
  }
  std::shared_ptr<const TextPairs> List(PairList::Use use, int64_t id) override;

  struct Loaded {
    std::string blob;
    std::vector<Observation> observations;
    bool held = false;
  };
  /// All that was asked for, found or not.
  const std::map<std::string, Loaded>& loaded() const { return loaded_; }

 private:
  SharedReader& reader_;
  std::map<std::string, Loaded> loaded_;
  std::unordered_map<int64_t, std::shared_ptr<const TextPairs>> lists_;
};

}  // namespace tezlens
