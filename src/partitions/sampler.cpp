#include "src/partitions/sampler.h"

#include <algorithm>
#include <set>
#include <utility>

#include "parsers/listing/partition_name.h"
#include "src/partitions/columns.h"
#include "src/partitions/layout.h"
#include "src/partitions/work_queue.h"

namespace tezlens {
namespace {

/// Below this depth only one child is followed, so that deep tables cost few calls.
constexpr int kDeepestFork = 4;
/// The keys of a full page. A server may end a page sooner, so they are counted across pages.
constexpr size_t kEnoughKeys = 1000;

}  // namespace

ListPage Sampler::List(const ListRequest& request) {
  {
    const std::lock_guard lock(mutex_);
    if (auto seen = pages_.extract(request)) return std::move(seen.mapped());
  }
  return store_.List(request);
}

const ListPage& Sampler::Fetch(const ListRequest& request) {
  ListPage page = List(request);
  const std::lock_guard lock(mutex_);
  return pages_.emplace(request, std::move(page)).first->second;
}

void Sampler::Note(const std::string& path) {
  const std::lock_guard lock(mutex_);
  paths_.push_back(path);
}

/// Up to three key directories of the commonest column, from the first page that has any.
std::vector<std::string> Sampler::SomeChildren(const std::string& directory, bool is_start) {
  std::map<std::string, std::vector<std::string_view>> by_column;
  Pager pager({.prefix = directory, .one_level = true});
  size_t keys = 0;
  for (bool more = true; more;) {
    const ListPage& page = Fetch(pager.request());
    for (const std::string_view child : page.directories) {
      if (KeyDirectories(child) != child) continue;
      by_column[ParseKeyPart(child.substr(directory.size())).value().column].push_back(child);
    }
    // Deeper down, so many files are a partition's data, and there may be no end to it.
    keys += page.objects.size();
    more = by_column.empty() && (is_start || keys < kEnoughKeys) && pager.Advance(page);
  }
  if (by_column.empty()) return {};
  const std::vector<std::string_view>& all =
      std::ranges::max_element(by_column, {}, [](const auto& c) {
        return c.second.size();
      })->second;
  std::set<std::string_view> chosen = {all.back()};
  if (std::ranges::count(directory, '/') < kDeepestFork) {
    chosen.insert({all.front(), all[all.size() / 2]});
  }
  return {chosen.begin(), chosen.end()};
}

void Sampler::Descend(const std::string& directory) {
  Note(directory);
  for (const std::string& child : SomeChildren(directory, /*is_start=*/false)) Descend(child);
}

void Sampler::Probe(const std::string& directory) {
  Note(directory);
  std::set<std::string_view> with_files;
  std::string_view last = directory;
  Pager pager({.prefix = directory});
  for (size_t keys = 0; keys < kEnoughKeys;) {
    const ListPage& page = Fetch(pager.request());
    for (const ListedObject& object : page.objects) {
      Note(object.path);
      last = KeyDirectories(object.path);
      if (!IsMarker(object.path) && !IsHiddenPath(object.path)) with_files.insert(last);
    }
    if (!pager.Advance(page)) return;
    keys += page.objects.size();
  }
  // Keys that never leave one directory may be all staging files, with partitions after them.
  if (with_files.size() < 2) Descend(std::string(last));
}

std::vector<std::string> Sampler::Sample(const std::string& directory) {
  WorkQueue queue(threads_);
  for (const std::string& child : SomeChildren(directory, /*is_start=*/true)) {
    queue.Add([this, child] { lists_flat() ? Probe(child) : Descend(child); });
  }
  queue.Wait();
  return std::exchange(paths_, {});
}

}  // namespace tezlens
