#pragma once

#include <map>
#include <mutex>

#include "src/remote/object_store.h"

namespace tezlens {

/// Looks into a few directories of a store, enough to infer a table's columns. It is a store
/// itself, which answers from the pages that it has seen before it asks again.
class Sampler : public ObjectStore {
 public:
  Sampler(ObjectStore& store, size_t threads) : store_(store), threads_(threads) {}

  /// Paths below the first, middle and last key directories in `directory`.
  std::vector<std::string> Sample(const std::string& directory);

  bool lists_flat() const override { return store_.lists_flat(); }
  ListPage List(const ListRequest& request) override;

 private:
  const ListPage& Fetch(const ListRequest& request);
  std::vector<std::string> SomeChildren(const std::string& directory, bool is_start);
  void Descend(const std::string& directory);
  void Probe(const std::string& directory);
  void Note(const std::string& path);

  ObjectStore& store_;
  size_t threads_;
  std::mutex mutex_;
  std::map<ListRequest, ListPage> pages_;
  std::vector<std::string> paths_;
};

}  // namespace tezlens
