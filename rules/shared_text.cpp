#include "rules/shared_text.h"

#include <new>

namespace tezlens {

SharedText::SharedText(std::string_view text) {
  if (text.empty()) return;
  header_ = new (operator new(sizeof(Header) + text.size()))
      Header{1, static_cast<uint32_t>(text.size())};
  text.copy(reinterpret_cast<char*>(header_ + 1), text.size());
}

void SharedText::Release() {
  if (header_->copies.fetch_sub(1, std::memory_order_acq_rel) == 1) operator delete(header_);
}

}  // namespace tezlens
