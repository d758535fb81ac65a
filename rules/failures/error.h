#pragma once

// Reads one error: an exception with those that caused it, or what YARN says of a container.

#include <string>
#include <string_view>

#include "rules/failures/cause.h"

namespace tezlens {

struct ErrorReading {
  const FailureCause* cause = CauseNamed("unknown");
  const Wording* wording = nullptr;  ///< The one that told the cause.
  /// The line that tells the cause, or else the innermost exception. On one line.
  std::string message;
  /// It is what an earlier failure or a kill leaves behind, such as a file that exists already.
  bool follows_another = false;

  bool known() const { return cause->id != "unknown"; }
  /// The same for repeats of an error: the cause, or else the first words of the message.
  std::string Kind() const;
};

ErrorReading ReadError(std::string_view text);

/// What stands for an error where its text may not be shown: `shown`, and a note of the cause that
/// ReadError reads back. `shown` must end in "withheld)".
std::string WithCause(std::string shown, const ErrorReading& reading);
/// True for such a text.
bool IsWithheld(std::string_view text);

}  // namespace tezlens
