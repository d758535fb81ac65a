#include "src/derive/containers.h"
#include "parsers/text.h"
#include "src/derive/slice_lines.h"

#include <algorithm>

namespace tezlens {
namespace {

/// Each AM attempt numbers its containers from the start, so one number may have several ids.
void AddContainersOfNumber(Scopes& scopes, std::span<const Observation*> lines,
                           std::vector<int64_t>& starts, std::vector<YarnContainer>& containers) {
  while (!lines.empty()) {
    const std::string_view id = lines.front()->Text(Field::kContainer);
    YarnContainer& container = containers.emplace_back();
    container.id = id;
    container.at = scopes.At(*lines.front());
    starts.clear();
    size_t others = 0;
    for (const Observation* line : lines) {
      if (!SameName(line->Text(Field::kContainer), id)) {
        lines[others++] = line;
        continue;
      }
      if (container.host.empty()) container.host = line->Text(Field::kHost);
      if (line->kind == EventKind::kContainerAssigned) {
        Default(container.memory_mb, line->Number(Field::kMemoryMb));
      } else if (line->kind == EventKind::kContainerLaunched) {
        Default(container.launched_at, line->Number(Field::kStartedAt));
      } else if (line->kind == EventKind::kContainerStopped) {
        Default(container.stopped_at, line->Number(Field::kFinishedAt));
        Default(container.exit_status, line->Number(Field::kExitStatus));
      } else {
        starts.push_back(line->Number(Field::kStartedAt).value_or(0));
      }
    }
    // A container runs one attempt at a time, so its attempts are told apart by their starts.
    std::ranges::sort(starts);
    container.attempts = std::ranges::unique(starts).begin() - starts.begin();
    lines = lines.first(others);
  }
}

}  // namespace

ContainerSlice DeriveContainers(Scopes& scopes, Observations observations) {
  ContainerSlice slice;
  Lines lines = LinesOfSlice(observations, SliceOrder::kContainers);
  slice.containers.reserve(lines.size() / 4);
  std::vector<int64_t> starts;
  for (auto first = lines.begin(), end = first; first != lines.end(); first = end) {
    while (end != lines.end() && (*end)->id.task == (*first)->id.task) ++end;
    const size_t before = slice.containers.size();
    AddContainersOfNumber(scopes, {first, end}, starts, slice.containers);
    if (slice.containers.size() > before + 1)
      std::ranges::sort(std::span(slice.containers).subspan(before), {}, &YarnContainer::id);
  }
  for (const Observation& line : observations) {
    if (line.origin != Origin::kTaskLog) continue;
    slice.errors.push_back({std::string(line.Text(Field::kContainer)),
                            {std::string(line.Text(Field::kDiagnostics)), scopes.At(line)}});
  }
  return slice;
}

std::shared_ptr<const ContainerSlice> Scopes::Containers(const std::string& key) {
  auto slice = std::make_shared<const ContainerSlice>(DeriveContainers(*this, Load(key)));
  Release(key);
  return slice;
}

}  // namespace tezlens
