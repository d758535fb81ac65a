#include "src/store/stored_scopes.h"

#include "src/derive/containers.h"
#include "src/store/packed_scope.h"

namespace tezlens {
namespace {

constexpr size_t kMaxListBytes = 16 << 20;
constexpr size_t kMaxContainers = 16 << 10;

Statement& SelectList(Database& database, PairList::Use use, int64_t id) {
  return (use == PairList::kSettings
              ? database.Cached("SELECT key, value FROM setting_lists WHERE list = ? ORDER BY key")
              : database.Cached("SELECT counter_group, name FROM counter_lists WHERE list = ? "
                                "ORDER BY position"))
      .With(id);
}

}  // namespace

std::optional<std::string> ReadScope(Database& database, const std::string& key) {
  Statement& select = database.Cached("SELECT observations FROM scopes WHERE key = ?").With(key);
  std::optional<std::string> blob;
  if (select.Step()) blob = UnpackedScope(select.Text(0));
  select.Reset();
  return blob;
}

void WriteLists(Database& database, const PairLists& lists) {
  // In the order of their keys, most rows of a new database are appended.
  for (const auto& [id, list] : std::map(lists.by_id().begin(), lists.by_id().end())) {
    Statement& select = SelectList(database, list->use, id);
    const bool known = select.Step();
    select.Reset();
    if (known) continue;
    int64_t position = 0;
    for (const auto& [key, value] : list->pairs) {
      // An empty value is a value, and not an unknown one.
      list->use == PairList::kSettings
          ? database
                .Cached(
                    "INSERT OR IGNORE INTO setting_lists VALUES (?, coalesce(?, ''), coalesce(?, "
                    "''))")
                .Run(id, key, value)
          : database.Cached("INSERT INTO counter_lists VALUES (?, ?, ?, ?)")
                .Run(id, position++, key, value);
    }
  }
}

std::string_view SharedReader::Blob(const std::string& key, std::string& storage) {
  if (written_ != nullptr) {
    if (const auto found = written_->scopes.find(key); found != written_->scopes.end())
      return found->second;
  }
  const std::lock_guard lock(mutex_);
  storage = ReadScope(database_, key).value_or("");
  bytes_read_ += storage.size();
  return storage;
}

std::shared_ptr<const ContainerSlice> SharedReader::KnownContainers(const std::string& key) {
  const std::lock_guard lock(containers_mutex_);
  const auto known = containers_.find(key);
  return known == containers_.end() ? nullptr : known->second;
}

void SharedReader::NoteContainers(const std::string& key,
                                  std::shared_ptr<const ContainerSlice> slice) {
  const std::lock_guard lock(containers_mutex_);
  if (containers_kept_ > kMaxContainers) {
    containers_.clear();
    containers_kept_ = 0;
  }
  containers_kept_ += 1 + slice->containers.size() + slice->errors.size();
  containers_[key] = std::move(slice);
}

std::vector<std::string> SharedReader::KeysUnder(const std::string& prefix) {
  const std::string end = prefix + '\x7f';
  std::vector<std::string> keys;
  const std::lock_guard lock(mutex_);
  Statement& select = database_.Cached("SELECT key FROM scopes WHERE key >= ? AND key < ?");
  for (select.With(prefix, end); select.Step();) keys.emplace_back(select.Text(0));
  return keys;
}

std::shared_ptr<const TextPairs> SharedReader::List(PairList::Use use, int64_t id) {
  if (written_ != nullptr) {
    if (use == PairList::kSettings) return nullptr;
    if (const auto found = written_->lists.by_id().find(id); found != written_->lists.by_id().end())
      return {found->second, &found->second->pairs};
  }
  const std::lock_guard lock(mutex_);
  if (const auto known = lists_.find(id); known != lists_.end()) return known->second;
  if (list_bytes_ > kMaxListBytes) {
    lists_.clear();
    list_bytes_ = 0;
  }
  TextPairs pairs;
  for (Statement& select = SelectList(database_, use, id); select.Step();) {
    const auto& [key, value] = pairs.emplace_back(select.Text(0), select.Text(1));
    list_bytes_ += sizeof(TextPairs::value_type) + key.size() + value.size();
  }
  return lists_[id] = std::make_shared<const TextPairs>(std::move(pairs));
}

Observations StoredScopes::Load(const std::string& key) {
  Loaded& loaded = loaded_[key];
  if (!std::exchange(loaded.held, true))
    loaded.observations = ReadObservations(reader_.Blob(key, loaded.blob));
  return loaded.observations;
}

std::shared_ptr<const ContainerSlice> StoredScopes::Containers(const std::string& key) {
  loaded_.try_emplace(key);
  auto slice = reader_.KnownContainers(key);
  if (!slice) reader_.NoteContainers(key, slice = Scopes::Containers(key));
  return slice;
}

std::shared_ptr<const TextPairs> StoredScopes::List(PairList::Use use, int64_t id) {
  // A DAG asks for each list of settings once.
  if (use == PairList::kSettings) return reader_.List(use, id);
  const auto [entry, is_new] = lists_.try_emplace(id);
  if (is_new) entry->second = reader_.List(use, id);
  return entry->second;
}

}  // namespace tezlens
