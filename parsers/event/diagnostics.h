#pragma once

#include <string>
#include <string_view>

#include "parsers/event/event.h"

namespace tezlens {

constexpr size_t kMaxDiagnostics = 8000;

/// An error as it is stored: with no secrets, with only those stack frames that tell a cause, and
/// within kMaxDiagnostics bytes. Where it must be cut, each attempt keeps its innermost exception.
std::string CondensedDiagnostics(std::string_view text);

/// Marks an error that stood inside other text, such as a client's own exception. A log that has
/// the error itself often quotes it again, with no thread and no query id.
void MarkQuoted(FieldWriter& fields);
bool IsQuotedError(const Event& event);

}  // namespace tezlens
