#include "src/partitions/sampler.h"

#include <algorithm>
#include <set>
#include <utility>

#include "parsers/listing/partition_name.h"
#include "src/partitions/columns.h"
#include "src/partitions/work_queue.h"

namespace tezlens {
namespace {

/// Below this depth only one child is followed, so that deep tables cost few calls.
constexpr int kDeepestFork = 4;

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
  for (bool more = true; more;) {
    const ListPage& page = Fetch(pager.request());
    for (const std::string_view child : page.directories) {
      if (KeyDirectories(child) != child) continue;
      by_column[ParseKeyPart(child.substr(directory.size())).value().column].push_back(child);
    }
    // Deeper down, a page of files is a partition's data, and there may be no end to it.
    more = by_column.empty() && (is_start || page.objects.empty()) && pager.Advance(page);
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
  const ListPage& page = Fetch({.prefix = directory});
  for (const ListedObject& object : page.objects) Note(object.path);
  if (page.next_token.empty()) return;
  // A page that never leaves one directory may be all staging files, with partitions after them.
  const std::string first(page.objects.empty() ? directory : KeyDirectories(page.objects[0].path));
  if (page.objects.empty() || KeyDirectories(page.objects.back().path) == first) Descend(first);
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
