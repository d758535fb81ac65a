#include "parsers/log/message.h"

#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

std::vector<Message>& Table() {
  static std::vector<Message> table;
  return table;
}

bool ContinuesStackTrace(std::string_view line) {
  const std::string_view text = Trimmed(line);
  const std::string_view first_word = text.substr(0, text.find(' '));
  return text.starts_with("at ") || text.starts_with("... ") || text.starts_with("Caused by:") ||
         text.starts_with("]") || text.starts_with(", ") || Contains(first_word, "Exception") ||
         (Contains(first_word, ".") && Contains(first_word, "Error")) ||
         (first_word.starts_with("org.apache.tez.dag.api.") && first_word.ends_with(':'));
}

}  // namespace

void Hit::Emit() {
  event.fields = fields.fields();
  batch.Add(event);
  fields.Clear();
}

std::span<const Message> Messages() { return Table(); }

RegisterMessages::RegisterMessages(std::vector<Message> messages) {
  for (Message& message : messages) Table().push_back(std::move(message));
}

size_t MessageSize(std::string_view text, Message::Extent extent) {
  std::string_view rest = text;
  size_t size = TakeLine(rest).size();
  while (extent != Message::kLine && !rest.empty() && !StartsRecord(rest)) {
    const std::string_view line = TakeLine(rest);
    if (Trimmed(line).empty()) continue;
    if (extent == Message::kStackTrace && !ContinuesStackTrace(line)) break;
    size = line.data() + line.size() - text.data();
  }
  return size;
}

}  // namespace tezlens
