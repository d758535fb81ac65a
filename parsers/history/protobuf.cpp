#include "parsers/history/protobuf.h"

#include <algorithm>
#include <array>
#include <deque>
#include <protozero/pbf_reader.hpp>

#include "parsers/history/objects.h"

namespace tezlens {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

/// Both kinds of message have their type in field 1, one time, a few texts and then pairs.
struct Proto {
  explicit Proto(std::string_view bytes) {
    constexpr uint32_t kTezPairs = 10;
    constexpr uint32_t kHivePairs = 50;
    constexpr size_t kMaxPairs = 1000;
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      const uint32_t tag = reader.tag();
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        time = reader.get_int64();
      } else if (reader.wire_type() != protozero::pbf_wire_type::length_delimited) {
        reader.skip();
      } else if (const std::string_view text = TextOf(reader); tag < texts.size()) {
        texts[tag] = text;
      } else if (tag == (of_hive() ? kHivePairs : kTezPairs) && pairs.size() < kMaxPairs) {
        pairs.push_back(PairIn(text));
      }
    }
  }

  static std::string_view TextOf(protozero::pbf_reader& reader) {
    const protozero::data_view view = reader.get_view();
    return {view.data(), view.size()};
  }

  static Pair PairIn(std::string_view bytes) {
    Pair pair;
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      if (reader.wire_type() != protozero::pbf_wire_type::length_delimited || reader.tag() > 2) {
        reader.skip();
      } else {
        std::string_view& text = reader.tag() == 1 ? pair.first : pair.second;
        text = TextOf(reader);
      }
    }
    return pair;
  }

  std::string_view type() const { return texts[1]; }
  bool of_hive() const { return type().starts_with("QUERY_"); }
  std::string_view operator[](std::string_view key) const {
    const auto found = std::ranges::find(pairs, key, &Pair::first);
    return found == pairs.end() ? std::string_view() : found->second;
  }

  std::array<std::string_view, 10> texts;  ///< By field number.
  std::optional<int64_t> time;
  std::vector<Pair> pairs;
};

bool DecodeTez(const HistoryType& type, const Proto& proto, const Event& place, EventBatch& batch) {
  constexpr size_t kUser = 3;
  FieldWriter fields;
  HistoryEvent event(type, place, fields, batch);
  for (const std::string_view text : std::span(proto.texts).subspan(kUser + 1)) event.SetId(text);
  event.SetId(proto["containerId"]);
  event.SetTime(proto.time);
  std::deque<ParsedJson> objects;
  // A status can come twice, and the last is the event's own.
  for (auto pair = proto.pairs.rbegin(); pair != proto.pairs.rend(); ++pair) {
    const auto& [key, value] = *pair;
    if (!HasObject(type, key)) {
      event.Set(key, value);
    } else if (objects.size() < 4) {
      SetObject(event, key, objects.emplace_back(value).root());
    }
  }
  event.Set("user", proto.texts[kUser]);
  return event.Emit();
}

bool DecodeHive(const Proto& proto, Event event, EventBatch& batch) {
  const std::string_view query_id = proto.texts[2];
  const std::string_view request_user = proto.texts[5];
  const std::string_view queue = proto.texts[6];
  const std::string_view user = proto.texts[7];
  if (query_id.empty() || !proto.time) return false;
  FieldWriter fields;
  const auto emit = [&](EventKind kind) {
    fields.Set(Field::kQueryId, query_id);
    event.kind = kind;
    event.fields = fields.fields();
    batch.Add(event);
    fields.Clear();
  };
  if (proto.type() == "QUERY_SUBMITTED") {
    fields.Set(Field::kStartedAt, *proto.time);
    fields.Set(Field::kUser, request_user.empty() ? user : request_user);
    fields.Set(Field::kQueue, queue);
    fields.Set(Field::kSql, ParsedJson(proto["QUERY"]).root()["queryText"].Text());
    PackConfiguration(ParsedJson(proto["CONF"]).root(), fields, batch.lists());
    emit(EventKind::kHookSubmitted);
  } else if (proto.type() == "QUERY_COMPLETED") {
    fields.Set(Field::kFinishedAt, *proto.time);
    if (!proto["STATUS"].empty())
      fields.Set(Field::kState, proto["STATUS"] == "true" ? "SUCCEEDED" : "FAILED");
    fields.Set(Field::kDiagnostics, proto["ERROR_MESSAGE"]);
    emit(EventKind::kHookCompleted);
    const ParsedJson perf(proto["PERF"]);
    perf.root().ForEachMember([&](std::string_view name, const JsonValue& value) {
      // Names with a dot are those of single vertices and hooks.
      if (name.find('.') != std::string_view::npos ||
          !fields.Set(Field::kDurationMs, value.Number().value_or(-1)))
        return;
      fields.Set(Field::kKey, name);
      emit(EventKind::kPhaseTimed);
    });
  }
  return true;
}

}  // namespace

bool DecodeProtobuf(std::string_view message, int64_t line, EventBatch& batch) {
  try {
    const Proto proto(message);
    const Event place{.origin = Origin::kHistory, .line = line};
    if (proto.of_hive()) return DecodeHive(proto, place, batch);
    const HistoryType* type = HistoryTypeNamed(proto.type());
    return type == nullptr || DecodeTez(*type, proto, place, batch);
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace tezlens
