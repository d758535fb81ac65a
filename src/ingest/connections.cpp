#include "src/ingest/connections.h"

#include "parsers/text.h"

namespace tezlens {
namespace {

/// Only the binary transport has a thread for each connection. While it works for a session, the
/// session's id stands before this.
constexpr std::string_view kHandler = "HiveServer2-Handler-Pool";
constexpr size_t kMostRemembered = 1 << 12;

}  // namespace

void Connections::NoteCompiling(std::string_view thread, std::string_view query) {
  const size_t at = thread.find(kHandler);
  if (at == kNpos) return;
  if (last_queries_.size() >= kMostRemembered) last_queries_.clear();
  if (handlers_.size() >= kMostRemembered) handlers_.clear();
  const std::string handler(thread.substr(at));
  last_queries_[handler] = query;
  if (const std::string_view session = Trimmed(thread.substr(0, at)); !session.empty())
    pooled_ |= handlers_.emplace(session, handler).first->second != handler;
}

std::string_view Connections::FetchedBy(std::string_view thread) const {
  const size_t at = thread.find(kHandler);
  if (at == kNpos || pooled_) return {};
  const auto found = last_queries_.find(thread.substr(at));
  return found == last_queries_.end() ? std::string_view() : found->second;
}

}  // namespace tezlens
