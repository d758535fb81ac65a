#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "parsers/log/message.h"

struct hs_scratch;

namespace tezlens {

/// The messages that share a literal.
struct Literal {
  std::string_view text;
  size_t key_offset = 0;  ///< Of the part that is searched for.
  std::vector<const Message*> messages;
};

/// Finds the literals of all messages in one pass, with Vectorscan. For one thread at a time.
class LiteralFinder {
 public:
  struct Found {
    const Literal* literal;
    size_t at;
  };

  LiteralFinder();

  /// In order of their places. Valid until the next call.
  const std::vector<Found>& Find(std::string_view text);

 private:
  static int Collect(unsigned id, unsigned long long, unsigned long long end, unsigned,
                     void* context);

  const Literal* literals_;
  std::unique_ptr<hs_scratch, int (*)(hs_scratch*)> scratch_;
  std::string_view text_;
  std::vector<Found> found_;
};

}  // namespace tezlens
