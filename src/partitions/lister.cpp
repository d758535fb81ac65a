#include "src/partitions/lister.h"

#include <algorithm>

#include "src/partitions/work_queue.h"

namespace tezlens {
namespace {

/// U+10FFFF, which sorts after every name.
constexpr std::string_view kLastCharacter = "\xF4\x8F\xBF\xBF";
/// Up to this many children are listed one by one; more are listed in kRuns runs.
constexpr size_t kMostSingles = 32;
constexpr size_t kRuns = 16;
/// Pages follow each other, so a directory that needs more than this many is split up.
constexpr int64_t kMostSerialPages = 10;

std::string_view WithoutSlash(std::string_view directory) {
  return directory.substr(0, directory.size() - 1);
}

/// Whether directory `a` is listed before its sibling `b` on every server. S3 orders whole keys,
/// so "d=a-2/" comes before "d=a/". Servers built on a file tree order names, the other way round.
bool SurelyBefore(std::string_view a, std::string_view b) {
  return a < b && WithoutSlash(a) < WithoutSlash(b);
}

/// The directory in `path` that is a child of its first `length` bytes. Empty for a file there.
std::string_view ChildIn(std::string_view path, size_t length) {
  return path.substr(0, path.find('/', length) + 1);
}

/// Whether a flat listing that has reached `cursor` is past all of `directory`.
bool IsBehind(std::string_view directory, std::string_view cursor) {
  const std::string_view parent = directory.substr(0, WithoutSlash(directory).rfind('/') + 1);
  if (!cursor.starts_with(parent)) return false;
  const std::string_view reached = ChildIn(cursor, parent.size());
  return !reached.empty() && SurelyBefore(directory, reached);
}

/// Neighbouring directories that one flat listing covers.
struct DirectoryRange {
  std::vector<std::string> directories;  ///< Sorted.
  /// The sibling just before them, if the server is sure to list them in this order.
  std::string after;
  bool in_order = true;
};

/// How far the flat listing of a run has come.
struct Progress {
  std::vector<bool> seen;  ///< For each of its directories.
  std::string cursor;      ///< The last key.
  std::string parent;      ///< The last parent entered.
  int64_t parents_finished = 0;
  int64_t pages = 0;
  bool in_byte_order = true;
  bool past_the_end = false;
};

class Lister {
 public:
  Lister(ObjectStore& store, const PartitionLayout& layout, const ListerOptions& options,
         Collector& collector)
      : store_(store),
        layout_(layout),
        every_file_(options.every_file),
        collector_(collector),
        queue_(options.threads) {}

  void ListFrom(const std::string& start, bool walk) {
    queue_.Add([this, start, walk] {
      if (walk || !store_.lists_flat()) return Walk(start, "");
      if (every_file_ && LevelsBelow(start) == 0) return ListFlat({{start}});
      Split(start, "");
    });
    queue_.Wait();
  }

 private:
  /// 0 for a partition, 1 for a parent.
  size_t LevelsBelow(std::string_view directory) const {
    return layout_.columns().size() - layout_.Classify(directory).depth;
  }

  bool NeedsOpening(std::string_view directory) const {
    const Place place = layout_.Classify(directory);
    if (place.kind != Place::kPartition) return place.kind == Place::kAbove;
    return every_file_ && !IsHiddenPath(directory.substr(place.directory.size()));
  }

  /// Lists one level, and returns the children that are still to be listed, sorted.
  std::vector<std::string> Open(const std::string& directory, const std::string& cursor) {
    std::vector<std::string> children;
    const bool one_page_proves_it = !every_file_ && LevelsBelow(directory) == 0;
    Pager pager({.prefix = directory, .one_level = true});
    for (bool more = true; more && !queue_.failed();) {
      ListPage page = store_.List(pager.request());
      const bool empty = page.objects.empty() && page.directories.empty();
      more = (empty || !one_page_proves_it) && pager.Advance(page);
      const std::lock_guard lock(collecting_);
      for (const ListedObject& object : page.objects) collector_.Add(object.path, object.size);
      for (std::string& child : page.directories) {
        if (IsBehind(child, cursor)) continue;
        collector_.Add(child, 0);
        if (NeedsOpening(child)) children.push_back(std::move(child));
      }
    }
    std::ranges::sort(children);
    children.erase(std::unique(children.begin(), children.end()), children.end());
    return children;
  }

  void WalkEach(const std::vector<std::string>& directories, const std::string& cursor) {
    for (const std::string& directory : directories) {
      if (IsBehind(directory, cursor)) continue;
      queue_.Add([this, directory, within = cursor.starts_with(directory) ? cursor : ""] {
        Walk(directory, within);
      });
    }
  }

  void Walk(const std::string& directory, const std::string& cursor) {
    WalkEach(Open(directory, cursor), cursor);
  }

  /// Lists one level, then its children flat and in parallel.
  void Split(const std::string& directory, const std::string& cursor) {
    std::vector<std::string> children = Open(directory, cursor);
    const size_t count = children.size();
    if (count == 0) return;
    const bool few_and_large = every_file_ && count <= 4 && LevelsBelow(directory) > 1;
    if (few_and_large || layout_.Classify(directory).depth < layout_.filter().size()) {
      for (const std::string& child : children) {
        queue_.Add(
            [this, child] { LevelsBelow(child) == 0 ? ListRun({{child}}) : Split(child, ""); });
      }
      return;
    }
    const auto disordered = [](const auto& a, const auto& b) { return !SurelyBefore(a, b); };
    const bool in_order = std::ranges::adjacent_find(children, disordered) == children.end();
    const size_t runs = count <= kMostSingles ? count : in_order ? kRuns : 1;
    std::string after;
    for (size_t i = 0; i < runs; ++i) {
      const auto first = std::make_move_iterator(children.begin());
      DirectoryRange run{
          {first + count * i / runs, first + count * (i + 1) / runs}, after, in_order};
      after = run.directories.back();
      queue_.Add([this, run = std::move(run)] { ListRun(run); });
    }
  }

  void ListRun(const DirectoryRange& run) {
    // One call lists 1,000 partitions of a parent, however many files they hold.
    const bool one_parent = run.directories.size() == 1 && LevelsBelow(run.directories[0]) <= 1;
    one_parent && !every_file_ ? Walk(run.directories[0], "") : ListFlat(run);
  }

  static ListRequest FirstRequest(const DirectoryRange& run) {
    const std::string& first = run.directories.front();
    if (run.directories.size() == 1) return {.prefix = first};
    auto differs = std::ranges::mismatch(first, run.directories.back()).in1;
    while (differs != first.begin() && (*differs & 0xC0) == 0x80) --differs;  // A whole character.
    ListRequest request{.prefix = {first.begin(), differs}};
    if (!run.after.empty() && run.after.starts_with(request.prefix)) {
      request.start_after = run.after + std::string(kLastCharacter);
    }
    return request;
  }

  void TakePage(const DirectoryRange& run, const ListPage& page, Progress& progress) {
    const size_t above = WithoutSlash(run.directories[0]).rfind('/') + 1;
    const std::lock_guard lock(collecting_);
    for (const ListedObject& object : page.objects) {
      progress.in_byte_order = progress.in_byte_order && progress.cursor < object.path;
      progress.cursor = object.path;
      const std::string_view child = ChildIn(object.path, above);
      const auto found = std::ranges::lower_bound(run.directories, child);
      if (found == run.directories.end()) {
        progress.past_the_end |= run.in_order && SurelyBefore(run.directories.back(), child);
      } else if (*found == child) {
        progress.seen[found - run.directories.begin()] = true;
        collector_.Add(object.path, object.size);
        CountParent(object.path, progress);
      }
    }
    ++progress.pages;
  }

  void CountParent(std::string_view path, Progress& progress) const {
    if (!progress.parent.empty()) {
      if (path.starts_with(progress.parent)) return;
      ++progress.parents_finished;
    }
    const Place place = layout_.Classify(path);
    const std::string_view leaf = WithoutSlash(place.directory);
    progress.parent = place.kind == Place::kPartition ? leaf.substr(0, leaf.rfind('/') + 1) : "";
  }

  void ListFlat(const DirectoryRange& run) {
    Progress progress{.seen = std::vector<bool>(run.directories.size())};
    Pager pager(FirstRequest(run));
    while (!queue_.failed()) {
      const ListPage page = store_.List(pager.request());
      TakePage(run, page, progress);
      if (progress.past_the_end || !pager.Advance(page)) break;
      if (every_file_) continue;

      const std::string cursor = progress.in_byte_order ? progress.cursor : "";
      if (progress.parents_finished < progress.pages) return WalkEach(run.directories, cursor);
      if (run.directories.size() == 1 && progress.pages >= kMostSerialPages && !cursor.empty()) {
        return Split(run.directories[0], cursor);
      }
      const Place place = layout_.Classify(cursor);
      if (place.kind != Place::kAbove && !page.objects.empty()) {
        progress.cursor = std::string(place.directory).append(kLastCharacter);
        pager.JumpPast(progress.cursor);
      }
    }
    // Each directory exists, so one that gave no key was passed over by the server.
    for (size_t i = 0; run.directories.size() > 1 && i < run.directories.size(); ++i) {
      if (!progress.seen[i])
        queue_.Add([this, one = DirectoryRange{{run.directories[i]}}] { ListRun(one); });
    }
  }

  ObjectStore& store_;
  const PartitionLayout& layout_;
  bool every_file_;
  std::mutex collecting_;
  Collector& collector_;
  WorkQueue queue_;
};

}  // namespace

void ListTable(ObjectStore& store, const PartitionLayout& layout, const ListerOptions& options,
               Collector& collector) {
  Lister(store, layout, options, collector).ListFrom(options.start, options.walk);
}

}  // namespace tezlens
