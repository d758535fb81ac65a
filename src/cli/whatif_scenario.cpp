#include "src/cli/whatif_scenario.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <array>
#include <charconv>
#include <iostream>

#include "parsers/listing/text_reader.h"
#include "parsers/text.h"
#include "rules/model/grouper.h"
#include "src/format/json.h"
#include "src/format/terminal.h"

namespace tezlens {
namespace {

using Element = simdjson::dom::element;
using Array = simdjson::dom::array;
using Version = std::array<int, 3>;

struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename T>
T As(Element element, std::string_view key) {
  T value{};
  if (element.get(value) != simdjson::SUCCESS) {
    throw Malformed(fmt::format("\"{}\" holds a value of the wrong type", key));
  }
  return value;
}

/// Nothing if the key is absent or null.
template <typename T>
std::optional<T> Find(Element object, std::string_view key) {
  Element found;
  if (object[key].get(found) != simdjson::SUCCESS || found.is_null()) return std::nullopt;
  if constexpr (std::is_same_v<T, Element>) {
    return found;
  } else {
    return As<T>(found, key);
  }
}

template <typename T>
T Need(Element object, std::string_view key) {
  if (const auto value = Find<T>(object, key)) return *value;
  throw Malformed(fmt::format("\"{}\" is missing", key));
}

int64_t AsInt(int64_t number, std::string_view key) {
  if (number >= INT32_MIN && number <= INT32_MAX) return number;
  throw Malformed(fmt::format("\"{}\" does not fit a Java int", key));
}

template <typename Stored, typename Parsed = Stored>
std::vector<Stored> List(Element object, std::string_view key,
                         std::optional<size_t> size = std::nullopt) {
  std::vector<Stored> values;
  const auto array = Find<Array>(object, key);
  if (!array) return values;
  for (const Element element : *array) values.emplace_back(As<Parsed>(element, key));
  if (size && values.size() != *size) {
    throw Malformed(fmt::format("\"{}\" has {} entries, not {}", key, values.size(), *size));
  }
  return values;
}

/// The newest release if the key is absent.
Version ReadVersion(Element scenario, std::string_view key) {
  const auto text = Find<std::string_view>(scenario, key);
  if (!text) return {INT32_MAX};
  Version version{};
  const char* at = text->data();
  const char* end = at + text->size();
  for (int& part : version) {
    at = std::from_chars(at, end, part).ptr;
    if (at == text->data()) throw Malformed(fmt::format("\"{}\" is no release number", key));
    if (at != end && *at == '.') ++at;
  }
  return version;
}

void ReadLocations(Array locations, Splits& splits) {
  const size_t hosts = splits.hosts.size();
  // A null entry stands for Tez's own placeholder, which is a rack to itself.
  splits.racks.resize(hosts, "/default-rack");
  splits.hosts.emplace_back(kNoLocation);
  splits.racks.emplace_back(kNoLocation);
  for (const Element of_split : locations) {
    if (!of_split.is_null()) {
      for (const Element entry : As<Array>(of_split, "locations")) {
        const uint64_t host = entry.is_null() ? hosts : As<uint64_t>(entry, "locations");
        if (host >= hosts && !entry.is_null()) {
          throw Malformed(fmt::format("\"locations\" names host {} of {}", host, hosts));
        }
        splits.locations.push_back(static_cast<uint32_t>(host));
      }
    }
    splits.location_ends.push_back(static_cast<uint32_t>(splits.locations.size()));
  }
  if (splits.location_ends.size() != splits.lengths.size()) {
    throw Malformed(R"("locations" and "lengths" differ in number)");
  }
}

Splits ReadSplits(Element object) {
  Need<Array>(object, "lengths");
  Splits splits{.lengths = List<int64_t>(object, "lengths")};
  if (std::ranges::any_of(splits.lengths, [](int64_t length) { return length < 0; })) {
    throw Malformed("a length is negative");
  }
  splits.projected_sizes = List<int64_t>(object, "projected_sizes", splits.lengths.size());
  splits.buckets = List<int64_t>(object, "buckets", splits.lengths.size());
  splits.hosts = List<std::string, std::string_view>(object, "hosts");
  splits.racks = List<std::string, std::string_view>(object, "racks", splits.hosts.size());
  if (const auto locations = Find<Array>(object, "locations")) ReadLocations(*locations, splits);
  return splits;
}

GroupingConfig ReadConfig(Element scenario) {
  GroupingConfig config;
  const auto given = Find<simdjson::dom::object>(scenario, "config");
  if (!given) return config;
  for (const auto [key, value] : *given) {
    if (key == "waves") {
      config.waves = static_cast<float>(As<double>(value, key));
    } else if (key == "min_size") {
      config.min_size = As<int64_t>(value, key);
    } else if (key == "max_size") {
      config.max_size = As<int64_t>(value, key);
    } else if (key == "split_count") {
      config.split_count = AsInt(As<int64_t>(value, key), key);
    } else if (key == "by_length") {
      config.by_length = As<bool>(value, key);
    } else if (key == "by_count") {
      config.by_count = As<bool>(value, key);
    } else if (key == "node_local_only") {
      config.node_local_only = As<bool>(value, key);
    } else if (key == "rack_split_reduction") {
      config.rack_reduction = static_cast<float>(As<double>(value, key));
    } else {
      throw Malformed(fmt::format(R"("config" has the unknown key "{}")", key));
    }
  }
  return config;
}

Replay Run(Element scenario) {
  const Splits splits = ReadSplits(Need<Element>(scenario, "splits"));
  const GroupingConfig config = ReadConfig(scenario);
  Release release{.localhost_rule = ReadVersion(scenario, "tez_version") >= Version{0, 8, 4},
                  .weighs_splits = false,
                  .drops_localhost = false};
  const auto entry = Need<std::string_view>(scenario, "entry");
  const auto count = [&](std::string_view key) { return AsInt(Need<int64_t>(scenario, key), key); };
  if (entry == "tez") return ReplayTez(splits, count("desired"), config, release);
  if (entry != "hive") throw Malformed(R"("entry" is neither "hive" nor "tez")");
  release.weighs_splits = ReadVersion(scenario, "hive_version") >= Version{2, 0, 0};
  release.drops_localhost =
      Find<bool>(scenario, "hive_drops_localhost").value_or(release.weighs_splits);
  return ReplayHive(splits, count("available_slots"), config, release);
}

/// The reader's own lines are short ones, so it is first made to hold all of this one.
std::optional<std::string_view> NextLongLine(TextReader& reader) {
  constexpr size_t kLongestLine = 64 << 20;
  for (size_t size = 1 << 16;; size *= 2) {
    const std::string_view ahead = reader.Ahead(size);
    if (ahead.size() < size || ahead.find('\n') != std::string_view::npos) break;
    if (size >= kLongestLine) {
      throw Error("cannot replay " + reader.name(), "it has a line of 64 MiB or more",
                  "replay fewer splits, or give the files with --listing");
    }
  }
  return reader.NextLine();
}

void Print(std::string_view id, const Replay& replay) {
  JsonWriter json(std::cout, JsonWriter::kCompact);
  json.BeginObject().Text("id", id);
  if (replay.failure.empty()) {
    json.Member("tasks", replay.tasks()).Member("group_bytes", replay.group_bytes);
  } else {
    json.Member("error", replay.failure);
  }
  json.EndObject();
}

}  // namespace

ExitCode ReplayScenarios(const std::string& path) {
  constexpr const char* kRemedy = "write one JSON object a line, as docs/tuning.md describes";
  ExitCode code = kExitDone;
  bool any = false;
  simdjson::dom::parser parser;
  ForEachText(path, [&](TextReader& reader) {
    while (const auto line = NextLongLine(reader)) {
      if (Trimmed(*line).empty()) continue;
      any = true;
      try {
        Element scenario;
        if (const auto error = parser.parse(line->data(), line->size()).get(scenario)) {
          throw Malformed(fmt::format("it is not JSON ({})", simdjson::error_message(error)));
        }
        Print(Find<std::string_view>(scenario, "id").value_or(""), Run(scenario));
      } catch (const Malformed& problem) {
        PrintError({"cannot replay " + reader.position(), problem.what(), kRemedy});
        code = kExitIo;
      }
    }
  });
  if (!any) throw Error("cannot replay " + path, "it is empty", kRemedy);
  return code;
}

}  // namespace tezlens
