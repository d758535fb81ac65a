#include "src/report/blocks.h"

#include <sstream>

#include "parsers/hash.h"
#include "rules/audit/finding.h"

namespace tezlens {

void DataBlocks::Add(std::string_view name, const std::function<void(JsonWriter&)>& write_members) {
  std::ostringstream text;
  JsonWriter json(text, JsonWriter::kCompact);
  write_members(json.BeginObject());
  json.EndObject();
  html_.append(R"(<script type="application/json" id=")").append(name).append("\">");
  // Only a '<' can end the block or hide its end, and JSON has one only inside a string.
  for (const char c : text.view()) c == '<' ? html_ += "\\u003c" : html_ += c;
  html_ += "</script>\n";
}

int64_t DataBlocks::NumberOf(const TextPairs& list) {
  constexpr size_t kLongestValue = 1000;
  uint64_t hash = 0;
  for (const auto& [first, second] : list) hash = HashOf(second, HashOf(first, hash));
  const auto [entry, is_new] = lists_.try_emplace(hash, std::ssize(lists_));
  if (!is_new) return entry->second;
  Add("list-" + std::to_string(entry->second), [&](JsonWriter& json) {
    json.Key("pairs").BeginArray();
    for (const auto& [first, second] : list)
      json.BeginArray().Value(first).Value(Clipped(second, kLongestValue)).EndArray();
    json.EndArray();
  });
  return entry->second;
}

}  // namespace tezlens
