#pragma once

#include <string_view>

#include "parsers/log/repaired_text.h"

namespace tezlens {

/// Larger blocks hold one huge record, and are read as they stand.
constexpr size_t kMaxRepairBytes = 8 << 20;

/// A quick look at whether RepairText would change the block. Of a large block it sees a sample.
bool LooksPasted(std::string_view block);

/// Undoes what terminals, editors, tickets and search tools do to a log: CRLF, colour codes,
/// no-break spaces, prefixes or JSON of their own, lost line breaks and wrapping. A clean log is
/// unchanged. `margin` is that of the text before the block.
RepairedText RepairText(std::string_view block, MessageMatcher& matcher, Margin margin = {});

}  // namespace tezlens
