#pragma once

#include <string_view>

#include "parsers/log/matcher.h"

namespace tezlens {

constexpr size_t kMaxDocumentBytes = 64 << 20;

/// True if a file that starts with `head` holds Timeline Server entities, as the server's replies
/// and the Tez UI's download do. A history file is not one: it is read line by line.
bool StartsHistoryDocument(std::string_view head);

/// Where a log follows such a document, as after `cat`, the start of its first record; otherwise
/// npos. The first `searched` bytes of `text` were looked at before.
size_t EndOfHistoryDocument(std::string_view text, size_t searched = 0);

/// The start of the line that opens the first such document in `text`, or npos.
size_t FindHistoryDocument(std::string_view text);

/// Reads the documents that `text` starts with, up to `reach`. A damaged one gives its intact
/// entities, and a flaw.
ScannedBlock ScanHistoryDocument(std::string_view text);

}  // namespace tezlens
