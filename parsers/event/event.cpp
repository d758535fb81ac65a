#include "parsers/event/event.h"

#include <algorithm>

namespace tezlens {

void EventBatch::Add(const Event& event) {
  Event& added = events_.emplace_back(event);
  if (!event.thread.empty()) added.thread = Keep(event.thread);
  added.fields = Fields(Keep(event.fields.packed()));
}

std::string_view EventBatch::Keep(std::string_view text) {
  if (text.size() > free_size_) {
    free_size_ = std::max<size_t>(text.size(), 8 << 10);
    free_ = chunks_.emplace_back(new char[free_size_]).get();
    memory_ += free_size_;
  }
  const std::string_view kept(free_, text.size());
  free_ = std::copy(text.begin(), text.end(), free_);
  free_size_ -= text.size();
  return kept;
}

}  // namespace tezlens
