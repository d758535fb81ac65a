#include "rules/simulation/heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens::simulation {
namespace {

std::vector<std::string_view> WordsOf(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(" \t\r\n"), text.size());
    if (end > 0) words.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

}  // namespace

std::optional<int64_t> MaxHeapMb(std::string_view java_options) {
  std::optional<int64_t> megabytes;
  for (const std::string_view word : WordsOf(java_options)) {
    if (!word.starts_with("-Xmx")) continue;
    const auto bytes = AsNumber<int64_t>(PlainValue(kMaxSizeKey, word.substr(4)).value_or(""));
    if (bytes > 0) megabytes = *bytes >> 20;
  }
  return megabytes;
}

std::string WithMaxHeap(std::string_view java_options, int64_t megabytes) {
  std::string options = fmt::format("-Xmx{}m", megabytes);
  for (const std::string_view word : WordsOf(java_options)) {
    if (!word.starts_with("-Xmx") && !word.starts_with("-Xms") && !word.starts_with("-Xmn"))
      options.append(" ").append(word);
  }
  return options;
}

Heap::Heap(const MeasuredRun& run, const RunSettings& settings, const SettingValues& set)
    : container_mb(run.capacity.request_mb()),
      sort_mb(settings.QueryNumber<int64_t>(kSortBufferKey)) {
  // A query that set its own container size has most likely set its own options too.
  if (settings.Certain(kJavaOptionsKey) ||
      (container_mb && settings.QueryNumber<int64_t>(kContainerSizeKey) == container_mb)) {
    java_options = settings.OfQuery(kJavaOptionsKey);
    if (java_options.value_or("").empty())
      java_options = settings.OfQuery("mapreduce.map.java.opts");
    if (!java_options && settings.Certain(kJavaOptionsKey)) java_options = "";
  }
  int64_t number = 0;
  if ((set.Read(kContainerSizeKey, number) && number > 0) ||
      (set.Read(kMapMemoryKey, number) && number > 0))
    container_mb = number;
  if (set.Read(kSortBufferKey, number)) sort_mb = number;
  if (const auto given = set.find(kJavaOptionsKey); given != set.end())
    java_options = given->second;
  if (!java_options) return;
  heap_mb = MaxHeapMb(*java_options);
  if (!heap_mb && container_mb) heap_mb = static_cast<int64_t>(kHeapShare * *container_mb);
}

bool Heap::CanResize() const {
  return java_options && (java_options->find("-Xm") == std::string::npos ||
                          PlainValue(kJavaOptionsKey, *java_options));
}

HeapRisk RiskOf(const MeasuredRun& run, const RunSettings& settings, const SettingValues& set) {
  const Heap before(run, settings, {});
  const Heap after(run, settings, set);
  const int64_t room_mb =
      after.container_mb ? run.capacity.GrantedMb(*after.container_mb) : INT64_MAX;
  const int64_t heap_mb = after.heap_mb.value_or(room_mb);
  const bool shrinks = after.container_mb < before.container_mb;
  if (after.sort_mb >= heap_mb &&
      (after.sort_mb != before.sort_mb || after.heap_mb != before.heap_mb)) {
    return {.failure =
                fmt::format("the query would fail, as a {} of {} does not fit a heap of {} MB",
                            kSortBufferKey, *after.sort_mb, Commas(heap_mb))};
  }
  const std::string reserved =
      run.reserved_heap_mb > 0
          ? fmt::format("A task reserved {} MB of heap", Commas(run.reserved_heap_mb))
          : "The logs do not show how much heap the tasks reserved";
  if (heap_mb > room_mb && (shrinks || after.heap_mb > before.heap_mb)) {
    return {.warning = fmt::format(
                "-Xmx{}m is more than the container's {} MB, and YARN kills a task that uses it. "
                "{}. Lower -Xmx in {} to {}m.",
                heap_mb, Commas(room_mb), reserved, kJavaOptionsKey,
                static_cast<int64_t>(kHeapShare * room_mb))};
  }
  if (shrinks && !after.heap_mb) {
    return {.warning =
                fmt::format("The logs lack {}. Any -Xmx in it must shrink with the container, "
                            "or YARN may kill the tasks.",
                            kJavaOptionsKey)};
  }
  const bool less_heap = shrinks || (after.heap_mb && after.heap_mb < before.heap_mb);
  if (less_heap && (run.reserved_heap_mb == 0 || run.reserved_heap_mb > heap_mb)) {
    return {.warning = fmt::format("{}. With {} MB a task may collect more garbage or run out of "
                                   "memory, which this time leaves out.",
                                   reserved, Commas(heap_mb))};
  }
  return {};
}

}  // namespace tezlens::simulation
