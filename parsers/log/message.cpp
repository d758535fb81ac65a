#include "parsers/log/message.h"

#include "parsers/log/prefix.h"
#include "parsers/log/stack_trace.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

std::vector<Message>& Table() {
  static std::vector<Message> table;
  return table;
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
  if (extent == Message::kStackTrace) return StackTraceSize(text);
  std::string_view rest = text;
  size_t size = TakeLine(rest).size();
  while (extent != Message::kLine && !rest.empty() && !StartsRecord(rest)) {
    const std::string_view line = TakeLine(rest);
    if (Trimmed(line).empty()) continue;
    size = line.data() + line.size() - text.data();
  }
  return size;
}

}  // namespace tezlens
