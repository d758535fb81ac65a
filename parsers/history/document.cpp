// simdjson is given one entity at a time. A whole document would take several times its size in
// memory, give nothing if cut short, and leave its entities without line numbers.

#include "parsers/history/document.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "parsers/history/entity.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kHeadBytes = 64 << 10;
/// A command, HTTP headers or a code fence may stand above the document.
constexpr int kLongestTitle = 30;
/// StartsRecord needs no more of a line.
constexpr size_t kLongestPrefix = 256;

constexpr Flaw kTooLarge = {
    "it is a JSON document of over 64 MiB",
    "fetch it in pages with the Timeline Server's limit and fromId, or use the Tez UI's download"};
constexpr Flaw kTruncated = {"its JSON is truncated; the entities before the cut were read",
                             "download it again"};
constexpr Flaw kMalformed = {
    "an entity in it is not valid JSON, or has over a million values; the others were read",
    "download it again"};

bool StartsAs(re2::StringPiece text, const RE2& pattern) { return RE2::Consume(&text, pattern); }

/// Where the JSON starts, or npos.
size_t StartOfJson(std::string_view text) {
  static const RE2 kOpening(R"([ \t\xc2\xa0]*(?:\[[\s\xc2\xa0]*)?\{[\s\xc2\xa0]*")", RE2::Latin1);
  std::string_view rest = text.substr(0, kHeadBytes);
  for (int line = 0; line <= kLongestTitle && !rest.empty(); ++line) {
    if (StartsRecord(rest) && !rest.starts_with(R"({"entitytype")")) break;
    if (StartsAs(rest, kOpening)) return rest.data() - text.data();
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

/// The offset of the quote that closes the string at `at`, or one past the text.
size_t EndOfString(std::string_view text, size_t at) {
  while (++at < text.size() && text[at] != '"') at += text[at] == '\\' ? 1 : 0;
  return at;
}

}  // namespace

bool StartsHistoryDocument(std::string_view head) {
  static const RE2 kType(R"("entity[tT]ype"\s*:\s*"(?:TEZ|HIVE)_)", RE2::Latin1);
  head = head.substr(0, kHeadBytes);
  if (StartOfJson(head) == kNpos) return false;
  head = head.substr(0, EndOfHistoryDocument(head));
  // A history file that lost its first bytes still has the byte that ends its lines.
  return !Contains(head, "}\x01") && RE2::PartialMatch(head, kType);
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
  if (text.size() > kMaxDocumentBytes) return {.flaw = kTooLarge};
  ScannedBlock result;
  size_t counted = 0;
  size_t depth = 0;
  size_t entity = kNpos;
  size_t entity_depth = 0;
  for (size_t at = StartOfJson(text); at < text.size(); ++at) {
    const char c = text[at];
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
      if (!ReadEntity(text.substr(counted, at + 1 - counted), result.lines, result.batch))
        result.flaw = kMalformed;
    }
  }
  if (depth > 0) result.flaw = kTruncated;
  result.lines += static_cast<int64_t>(CountNewlines(text.substr(counted)));
  return result;
}

}  // namespace tezlens
