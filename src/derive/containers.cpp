#include "src/derive/containers.h"

#include <algorithm>

namespace tezlens {
namespace {

struct ContainerLine {
  int32_t number;
  std::string_view id;
  const Observation* line;
};

}  // namespace

std::vector<YarnContainer> DeriveContainers(Scopes& scopes, Observations observations) {
  std::vector<ContainerLine> lines;
  lines.reserve(observations.size());
  for (const Observation& line : observations)
    lines.push_back({line.id.task, line.Text(Field::kContainer), &line});
  // Each AM attempt numbers its containers from the start. Of each, the best source comes first.
  std::ranges::sort(lines, [](const ContainerLine& a, const ContainerLine& b) {
    if (a.number != b.number) return a.number < b.number;
    return std::tie(a.id, a.line->origin, a.line) < std::tie(b.id, b.line->origin, b.line);
  });
  std::vector<YarnContainer> containers;
  std::vector<int64_t> starts;
  for (size_t i = 0; i < lines.size(); ++i) {
    const Observation& line = *lines[i].line;
    if (i == 0 || lines[i].id != lines[i - 1].id)
      containers.push_back({.id = std::string(lines[i].id), .at = scopes.At(line)});
    YarnContainer& container = containers.back();
    if (container.host.empty()) container.host = line.Text(Field::kHost);
    if (line.kind == EventKind::kContainerAssigned) {
      Default(container.memory_mb, line.Number(Field::kMemoryMb));
    } else if (line.kind == EventKind::kContainerLaunched) {
      Default(container.launched_at, line.Number(Field::kStartedAt));
    } else if (line.kind == EventKind::kContainerStopped) {
      Default(container.stopped_at, line.Number(Field::kFinishedAt));
      Default(container.exit_status, line.Number(Field::kExitStatus));
    } else {
      starts.push_back(line.Number(Field::kStartedAt).value_or(0));
    }
    if (i + 1 < lines.size() && lines[i + 1].id == lines[i].id) continue;
    // A container runs one attempt at a time, so its attempts are told apart by their starts.
    std::ranges::sort(starts);
    container.attempts = std::ranges::unique(starts).begin() - starts.begin();
    starts.clear();
  }
  return containers;
}

}  // namespace tezlens
