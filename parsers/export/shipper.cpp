#include "parsers/export/shipper.h"

#include <re2/re2.h>

#include "parsers/export/json_rows.h"
#include "parsers/log/outer_prefix.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// What follows the opening quote of a shipper's message, or nothing for another line.
std::optional<std::string_view> RawMessage(std::string_view line) {
  static const RE2 kKey(R"([ \t]*\{.*?"(?i:)" + TextKeys() + R"re()"\s*:\s*")re", RE2::Latin1);
  if (!Trimmed(line).starts_with('{') || StartsRecord(line)) return std::nullopt;
  re2::StringPiece rest(line);
  if (!RE2::Consume(&rest, kKey)) return std::nullopt;
  return std::string_view(rest);
}

}  // namespace

bool IsShipped(std::string_view line) { return RawMessage(line).has_value(); }

bool ShipsRecord(std::string_view text) {
  if (!text.starts_with('{')) return false;
  const std::optional<std::string_view> message = RawMessage(TakeLine(text));
  return message && !RecordIn(*message).empty();
}

std::optional<RepairedText> UnwrapShipped(std::string_view block) {
  bool shipped = false;
  for (std::string_view rest = block; !rest.empty() && !shipped;)
    shipped = RawMessage(TakeLine(rest)).has_value();
  if (!shipped) return std::nullopt;
  RepairedText out;
  std::string file;
  bool goes_on = false;
  for (int32_t number = 0; !block.empty(); ++number) {
    const bool whole = Contains(block, "\n");
    const std::string_view line = TakeLine(block);
    if (!RawMessage(line)) {
      out.Add(line, number);
      if (!whole) out.text.pop_back();
      continue;
    }
    ExportText json(line);
    const bool parsed = ReadJsonRows(json, [&](ExportRow&& row) {
      if (TezId::InPath(row.source).has_application() && row.source != file) {
        file = row.source;
        out.Add(std::string(kGrepFileMark) + file, number);
      }
      std::string_view rest = row.text;
      if (std::exchange(goes_on, row.partial)) {
        out.text.insert(out.text.size() - 1, TakeLine(rest));
        if (rest.empty()) return;
      }
      do {
        out.Add(TakeLine(rest), number);
      } while (!rest.empty());
    });
    if (!parsed) out.unreadable.push_back(number);
  }
  return out;
}

}  // namespace tezlens
