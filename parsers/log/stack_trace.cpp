#include "parsers/log/stack_trace.h"

#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// The most lines that a message inside a trace may have, such as the end of a container's stderr.
constexpr int kMostLinesBetween = 100;

bool StartsWithAny(std::string_view line, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return line.starts_with(start); });
}

/// Such a line shows that the error has gone on up to it.
bool IsOnlyInErrors(std::string_view line) {
  const bool has_yarns_time = line.size() > 25 && line.starts_with("[20") && line[20] == '.' &&
                              line[24] == ']' && line[25] != ' ';
  return (line.starts_with("at ") && Contains(line, "(")) || has_yarns_time ||
         StartsWithAny(line, {"Caused by:", "... ", "]", ", errorMessage=", "Failing this attempt",
                              ". Failing the application", "Diagnostics: ", "Dump of the process",
                              "|- ", "Container killed", "Container exited", "Halting due to",
                              "For more detailed output", "Error: Could not "});
}

bool MayFollow(std::string_view previous, std::string_view line) {
  const std::string_view first_word = line.substr(0, line.find(' '));
  return (!previous.empty() && Contains("([,:", previous.substr(previous.size() - 1))) ||
         line.starts_with(", ") || line.starts_with("at ") || Contains(first_word, "Exception") ||
         (Contains(first_word, ".") && Contains(first_word, "Error")) ||
         (first_word.starts_with("org.apache.tez.dag.api.") && first_word.ends_with(':'));
}

/// A console has no prefixes, so its next message is known by its words.
bool StartsOtherOutput(std::string_view line) {
  if (line.starts_with("at ") || line.starts_with("Caused by:")) return false;
  return line == "OK" || Contains(line, "statement: FAILED: ") || Contains(line, "[HISTORY]") ||
         Contains(line.substr(0, 20), "jdbc:hive2:") ||
         (line.starts_with("Error: ") && Contains(line, " (state=")) ||
         StartsWithAny(
             line, {"FAILED: ", "Failed with exception", "Failed to execute tez", "Vertex failed, ",
                    "Vertex killed, ", "Vertex re-running", "Vertex Input: ", "DAG did not succeed",
                    "Status: ", "Query ID = ", "hive>", "hive (", "Time taken: ", "VERTICES",
                    "Map ", "Reducer ", "Compiling command", "Executing command", "Completed "});
}

}  // namespace

size_t StackTraceSize(std::string_view text) {
  std::string_view rest = text;
  std::string_view previous = TakeLine(rest);
  size_t size = previous.size();
  for (int between = 0; !rest.empty() && !StartsRecord(rest) && between <= kMostLinesBetween;) {
    const std::string_view whole = TakeLine(rest);
    const std::string_view line = Trimmed(whole);
    if (line.empty()) continue;
    if (StartsOtherOutput(line)) break;
    if (IsOnlyInErrors(line) || (between == 0 && MayFollow(Trimmed(previous), line))) {
      size = whole.data() + whole.size() - text.data();
      between = 0;
    } else {
      ++between;
    }
    previous = line;
  }
  return size;
}

}  // namespace tezlens
