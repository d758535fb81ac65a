// simdjson is given one entity at a time. A whole document would take several times its size in
// memory, give nothing if cut short, and leave its entities without line numbers.

#include "parsers/scan/timeline_document.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "parsers/history/entity.h"
#include "parsers/log/message.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kHeadBytes = 64 << 10;
/// A command, HTTP headers or a code fence may stand above the document.
constexpr int kLongestTitle = 30;
/// StartsRecord needs no more of a line.
constexpr size_t kLongestPrefix = 256;

const Flaw kTooLarge = {
    "it is a JSON document of over 64 MiB",
    "fetch it in pages with the Timeline Server's limit and fromId, or use the Tez UI's download"};
const Flaw kTruncated = {"its JSON is truncated; the entities before the cut were read",
                         "download it again"};
const Flaw kMalformed = {
    "an entity in it is not valid JSON, or has over a million values; the others were read",
    "download it again"};

bool StartsAs(re2::StringPiece text, const RE2& pattern) { return RE2::Consume(&text, pattern); }

bool OpensJson(std::string_view text) {
  static const RE2 kOpening(R"([ \t\xc2\xa0]*(?:\[[\s\xc2\xa0]*)?\{[\s\xc2\xa0]*")", RE2::Latin1);
  return StartsAs(text.substr(0, kLongestPrefix), kOpening);
}

bool NamesEntityType(std::string_view text) {
  static const RE2 kType(R"("entity[tT]ype"\s*:\s*"(?:TEZ|HIVE)_)", RE2::Latin1);
  return RE2::PartialMatch(text, kType);
}

/// Where the JSON starts, or npos.
size_t StartOfJson(std::string_view text) {
  std::string_view rest = text.substr(0, kHeadBytes);
  for (int line = 0; line <= kLongestTitle && !rest.empty(); ++line) {
    if (StartsRecord(rest) && !rest.starts_with(R"({"entitytype")")) break;
    if (OpensJson(rest)) return rest.data() - text.data();
    TakeLine(rest);
  }
  return kNpos;
}

/// False for an object that only holds entities, under a key such as "entities" or "vertices".
bool OpensEntity(std::string_view text) {
  static const RE2 kOwnKey(R"((?i)\{[\s\xc2\xa0]*"(?:entity|entityid|entitytype|events|domain|)"
                           R"re(starttime|otherinfo|primaryfilters|relatedentities)")re",
                           RE2::Latin1);
  return StartsAs(text, kOwnKey);
}

/// The offset of the last byte of the string at `at`. One that was cut ends with its line.
size_t EndOfString(std::string_view text, size_t at) {
  while (++at < text.size() && text[at] != '"') {
    if (text[at] == '\n' && StartsRecord(text.substr(at + 1))) return at - 1;
    at += text[at] == '\\' ? 1 : 0;
  }
  return at;
}

/// These give no record. They make the scan of a log notice a document among its lines.
Message EntityTypeKey(std::string_view literal) {
  return {.literal = literal,
          .parse = [](Hit& /*hit*/) { return size_t{0}; },
          .origin = Origin::kHistory,
          .common = true,
          .samples = {{literal, {}}}};
}

const RegisterMessages kMessages({EntityTypeKey(R"("entitytype")"),
                                  EntityTypeKey(R"("entityType")")});

}  // namespace

size_t FindHistoryDocument(std::string_view text) {
  size_t opening = kNpos;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t at = text.size() - rest.size();
    const std::string_view line = TakeLine(rest);
    const bool is_history_line = Contains(line, "}\x01") || line.starts_with(R"({"entity":")") ||
                                 line.starts_with(R"({"entityId":")");
    if (is_history_line || (!line.starts_with('{') && StartsRecord(line))) {
      opening = kNpos;
      continue;
    }
    if (opening == kNpos && OpensJson(text.substr(at))) opening = at;
    if (opening != kNpos && NamesEntityType(line)) return opening;
    // Other JSON, on a line of its own.
    if (opening == at && Trimmed(line).ends_with('}')) opening = kNpos;
  }
  return kNpos;
}

bool StartsHistoryDocument(std::string_view head) {
  head = head.substr(0, kHeadBytes);
  if (StartOfJson(head) == kNpos) return false;
  head = head.substr(0, EndOfHistoryDocument(head));
  // A history file that lost its first bytes still has the byte that ends its lines.
  return !Contains(head, "}\x01") && NamesEntityType(head);
}

size_t EndOfHistoryDocument(std::string_view text, size_t searched) {
  // The last line may have been too short to tell.
  size_t at = searched - std::min(searched, kLongestPrefix);
  while ((at = text.find('\n', at)) != kNpos) {
    const std::string_view rest = text.substr(++at);
    if (!rest.starts_with('{') && StartsRecord(rest)) return at;
  }
  return kNpos;
}

ScannedBlock ScanHistoryDocument(std::string_view text) {
  if (text.size() > kMaxDocumentBytes) return {.reach = text.size(), .flaw = kTooLarge};
  ScannedBlock result;
  size_t counted = 0;
  size_t depth = 0;
  size_t entity = kNpos;
  size_t entity_depth = 0;
  size_t at = 0;
  for (bool opened = false; at < text.size(); ++at) {
    const char c = text[at];
    if (opened && depth == 0 && c == '\n' && !OpensJson(text.substr(at + 1))) break;
    // A log goes on below a document that was cut.
    if (c == '\n' && !text.substr(at + 1).starts_with('{') && StartsRecord(text.substr(at + 1)))
      break;
    opened |= depth > 0;
    if (c == '"' && depth > 0) {
      at = EndOfString(text, at);
    } else if (c == '{' || c == '[') {
      if (c == '{' && entity == kNpos && OpensEntity(text.substr(at))) {
        entity = at;
        entity_depth = depth;
      }
      ++depth;
    } else if ((c == '}' || c == ']') && depth > 0 && --depth == entity_depth && entity != kNpos) {
      result.lines += static_cast<int64_t>(CountNewlines(text.substr(counted, entity - counted)));
      counted = std::exchange(entity, kNpos);
      if (!DecodeEntity(text.substr(counted, at + 1 - counted), result.lines, result.batch))
        result.flaw = kMalformed;
    }
  }
  if (depth > 0) result.flaw = kTruncated;
  result.reach = std::min(at, text.size());
  result.lines += static_cast<int64_t>(CountNewlines(text.substr(counted, result.reach - counted)));
  return result;
}

}  // namespace tezlens
