// What the application master's scheduler logs about containers, and the graph that it draws.

#include <re2/re2.h>

#include "parsers/event/settings.h"
#include "parsers/log/message.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// What follows `key` in `line`, up to the first of `ends`, which are three at most. Empty if the
/// line ends before that.
std::string_view ValueAfter(std::string_view line, std::string_view key, std::string_view ends) {
  const size_t at = line.find(key);
  if (at == kNpos) return {};
  line.remove_prefix(at + key.size());
  const auto* end = line.begin();
  while (end != line.end() && *end != ends.front() && *end != ends.back() &&
         *end != ends[ends.size() / 2])
    ++end;
  return end == line.end() ? std::string_view() : std::string_view(line.begin(), end);
}

/// There is one of these for each attempt, too many for a regex. Only they give a container's size.
size_t ParseAssignment(Hit& hit) {
  constexpr std::string_view kId = "container_";
  const std::string_view number = ValueAfter(hit.line, kId, ", ");
  if (number.empty()) return 0;
  const std::string_view container(number.begin() - kId.size(), number.end());
  const std::string_view rest(container.end(), hit.line.end());
  const std::optional<TezId> id = TezId::Parse(container);
  if (!id || !hit.fields.Set(Field::kMemoryMb, ValueAfter(rest, "<memory:", ",>"))) return 0;
  const std::string_view key = rest.starts_with(", NodeId: ") ? "NodeId: " : "ost=";
  hit.fields.Set(Field::kContainer, container);
  hit.fields.Set(Field::kHost, ValueAfter(rest, key, ":, "));
  hit.event.id = *id;
  // A container that is used again says the same again.
  hit.event.time = kNoTime;
  hit.Emit();
  return hit.line.size();
}

/// The only settings that an AM logs. Each scheduler has its own words for them.
size_t ParseSchedulerSettings(Hit& hit) {
  constexpr SettingText kKeys[] = {
      {"maxRMHeartbeatInterval", "tez.am.am-rm.heartbeat.interval-ms.max"},
      {"containerReuseEnabled", "tez.am.container.reuse.enabled"},
      {"reuseEnabled", "tez.am.container.reuse.enabled"},
      {"reuseRackLocal", "tez.am.container.reuse.rack-fallback.enabled"},
      {"reuseRack", "tez.am.container.reuse.rack-fallback.enabled"},
      {"reuseNonLocal", "tez.am.container.reuse.non-local-fallback.enabled"},
      {"reuseAny", "tez.am.container.reuse.non-local-fallback.enabled"},
      {"localitySchedulingDelay", "tez.am.container.reuse.locality.delay-allocation-millis"},
      {"localityDelay", "tez.am.container.reuse.locality.delay-allocation-millis"},
      {"preemptionPercentage", "tez.am.preemption.percentage"},
      {"preemptPercentage", "tez.am.preemption.percentage"},
      {"preemptionMaxWaitTime", "tez.am.preemption.max.wait-time-ms"},
      {"preemptMaxWaitTime", "tez.am.preemption.max.wait-time-ms"},
      {"numHeartbeatsBetweenPreemptions", "tez.am.preemption.heartbeats-between-preemptions"},
      {"idleContainerMinTimeout", "tez.am.container.idle.release-timeout-min.millis"},
      {"idleContainerMaxTimeout", "tez.am.container.idle.release-timeout-max.millis"},
      {"sessionMinHeldContainers", "tez.am.session.min.held-containers"}};
  std::vector<SettingText> settings;
  for (size_t colon = 0; (colon = hit.line.find(':', colon)) != kNpos; ++colon) {
    const std::string_view before = hit.line.substr(0, colon);
    const auto* known = std::ranges::find_if(
        kKeys, [&](const SettingText& key) { return before.ends_with(key.first); });
    if (known == std::end(kKeys)) continue;
    std::string_view value = Trimmed(hit.line.substr(colon + 1));
    value = value.substr(0, value.find_first_of(", \t"));
    if (value == "true" || value == "false" ||
        (!value.empty() && std::ranges::all_of(value, IsDigit)))
      settings.emplace_back(known->second, value);
  }
  if (settings.empty()) return 0;
  PackSettings(settings, hit.fields, hit.batch.lists());
  hit.Emit();
  return hit.line.size();
}

/// An edge in the .dot file beside the AM's log, which otherwise does not say how data moves.
size_t ParseGraphEdge(Hit& hit) {
  static const RE2 kSource(R"re(^\.(\w+)" -> ")re", RE2::Latin1);
  static const RE2 kTarget(R"re(^\.(\w+)" \[ label)re", RE2::Latin1);
  constexpr size_t kLongest = 4096;
  // Each end is the DAG's name, a dot and the vertex's.
  const auto read = [&](std::string_view after, const RE2& end, re2::StringPiece& name) {
    const size_t dot = hit.before.rfind('.', hit.before.rfind(after));
    return dot != kNpos && RE2::PartialMatch(hit.before.substr(dot), end, &name);
  };
  re2::StringPiece source;
  re2::StringPiece target;
  if (hit.before.size() < kLongest && read("\" -> \"", kSource, source) &&
      read("\" [ label", kTarget, target)) {
    hit.fields.Set(Field::kSource, source);
    hit.fields.Set(Field::kVertex, target);
    hit.fields.Set(Field::kMovement, ValueAfter(hit.line, "=", ","));
    hit.Emit();
  }
  return hit.line.size();
}

const RegisterMessages kTezSchedulerMessages({
    {.kind = EventKind::kContainerAssigned,
     .literal = "Assigning container ",
     .parse = ParseAssignment,
     .common = true,
     .threadless = true,
     .samples =
         {{"Assigning container to task: containerId=container_1700000000000_0007_01_000002, "
           "task=attempt_1700000000000_0007_1_02_000004_0, containerHost=n1:8041, "
           "containerPriority= 5, containerResources=<memory:1024, vCores:1>",
           {{"container", "container_1700000000000_0007_01_000002"},
            {"host", "n1"},
            {"memory_mb", "1024"}}},
          {"Assigning container to task, container=Container: [ContainerId: "
           "container_e09_1700000000000_0007_01_000002, NodeId: n2:8041, NodeHttpAddress: "
           "n2:8042, Resource: <memory:5120, vCores:1>, Priority: 2",
           {{"host", "n2"}, {"memory_mb", "5120"}}},
          {"Assigning container container_1700000000000_0007_01_000002 to task "
           "attempt_1700000000000_0007_1_02_000004_0 host=n3 priority=11 "
           "capability=<memory:2048, vCores:1> match=n3 lastTask=null",
           {{"host", "n3"}, {"memory_mb", "2048"}}}}},
    {.kind = EventKind::kSessionSettings,
     .literal = "maxRMHeartbeatInterval:",
     .parse = ParseSchedulerSettings,
     .threadless = true,
     .samples = {{"scheduler initialized with maxRMHeartbeatInterval:250 reuseEnabled:true", {}}}},
    {.kind = EventKind::kGraphEdge,
     .literal = " dataMovement=",
     .parse = ParseGraphEdge,
     .threadless = true,
     .samples = {{R"("q.Map_1" -> "q.Reducer_2" [ label = "[input=A,\n dataMovement=BROADCAST,\n")",
                  {{"source", "Map_1"}, {"vertex", "Reducer_2"}, {"movement", "BROADCAST"}}}}},
});

}  // namespace
}  // namespace tezlens
