#include "src/render/whatif_time.h"

#include <fmt/format.h>

#include <ostream>

#include "rules/units.h"
#include "src/format/json.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/format/wrap.h"

namespace tezlens {

std::string TimeChange(int64_t now_ms, const Estimate& ms) {
  return fmt::format("{} → {} ({} to {})", HumanDuration(now_ms), HumanDuration(ms.best),
                     HumanDuration(ms.low), HumanDuration(ms.high));
}

std::string MemoryChange(const Dag& dag, const simulation::Forecast& forecast) {
  if (!dag.memory_mb_seconds || !forecast.memory_mb_seconds) return "";
  return fmt::format("{} → {} GiB-seconds", Commas((*dag.memory_mb_seconds + 512) / 1024),
                     Commas((*forecast.memory_mb_seconds + 512) / 1024));
}

void PrintForecast(std::ostream& out, const Dag& dag, const simulation::Forecast& forecast) {
  if (!forecast.duration_ms) {
    PrintWrapped(out << '\n', fmt::format("The DAG's time is unknown: {}.", forecast.missing), "");
    return;
  }
  out << '\n'
      << Styled("The whole DAG", Style::kBold) << "   "
      << TimeChange(dag.duration_ms.value_or(0), *forecast.duration_ms) << "   estimated\n";
  Table table;
  for (const bool slower : {false, true}) {
    for (const simulation::VertexForecast& vertex : forecast.vertices) {
      if (vertex.vertex == forecast.replaced || !IsNotable(vertex, dag) ||
          (vertex.span_ms.best > vertex.span_ms_now) != slower)
        continue;
      table.Add(
          {slower ? Styled("Slower", Style::kWarning) : "Faster",
           Printable(vertex.vertex->name) + ": " + TimeChange(vertex.span_ms_now, vertex.span_ms)});
    }
  }
  const std::string containers = Commas(forecast.containers.value_or(0)) + " at once";
  table.Add({"Containers", forecast.containers == forecast.containers_now
                               ? containers
                               : Commas(forecast.containers_now.value_or(0)) + " → " + containers});
  if (const std::string memory = MemoryChange(dag, forecast); !memory.empty())
    table.Add({"Memory", memory});
  for (const std::string& note : forecast.notes) table.Add({"Note", Printable(note)});
  table.Print(out, "  ");
}

void WriteEstimate(JsonWriter& json, const std::string& key, const std::optional<Estimate>& value,
                   bool range_only) {
  const auto part = [&](int64_t Estimate::*member) {
    return value ? std::optional(*value.*member) : std::nullopt;
  };
  json.Member(key, range_only ? std::nullopt : part(&Estimate::best))
      .Member(key + "_low", part(&Estimate::low))
      .Member(key + "_high", part(&Estimate::high));
}

void WriteForecast(JsonWriter& json, const Dag& dag, const simulation::Forecast& forecast) {
  json.Text("dag_id", dag.id)
      .Text("query_id", dag.query_id)
      .Member("duration_ms_now", dag.duration_ms);
  WriteEstimate(json, "duration_ms", forecast.duration_ms);
  json.Member("memory_mb_seconds_now", dag.memory_mb_seconds)
      .Member("memory_mb_seconds", forecast.memory_mb_seconds)
      .Member("containers_now", forecast.containers_now)
      .Member("containers", forecast.containers)
      .Member("replayed_ms", forecast.replayed_ms)
      .Text("missing", forecast.missing);
  std::vector<std::string> slower;
  for (const simulation::VertexForecast& vertex : forecast.vertices) {
    if (IsNotable(vertex, dag) && vertex.span_ms.best > vertex.span_ms_now)
      slower.push_back(vertex.vertex->name);
  }
  json.Member("slower_vertices", slower);
}

void WriteSettings(JsonWriter& json, std::string_view key, const SettingValues& values) {
  json.Key(key).BeginObject();
  for (const auto& [name, value] : values) json.Member(name, value);
  json.EndObject();
}

std::string WhitelistNote(const SettingValues& set) {
  const auto keys = set.NotWhitelisted();
  if (keys.empty()) return "";
  return fmt::format(
      "SQL-standard authorization refuses {} until an administrator adds it to "
      "hive.security.authorization.sqlstd.confwhitelist.append.",
      fmt::join(keys, " and "));
}

}  // namespace tezlens
