#include "parsers/log/repaired_text.h"

#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {

void RepairedText::AddParts(std::string_view line, int32_t original) {
  // RFC 5424 writes a message's line breaks as \r. Elsewhere a CR redraws a terminal's line.
  const bool escaped = LayoutOf(line) == Layout::kRfc5424;
  for (size_t at = 0; at < line.size() && (escaped || (at = line.find('\r', at)) != kNpos);) {
    const size_t size = line[at] == '\r' ? 1 : (line.substr(at).starts_with("\\r") ? 2 : 0);
    if (size == 0) {
      ++at;
      continue;
    }
    Add(line.substr(0, at), original);
    line.remove_prefix(at + size);
    at = 0;
  }
  Add(line, original);
}

}  // namespace tezlens
