#include "src/remote/object_store.h"

#include <bit>

#include "parsers/error.h"

namespace tezlens {

bool Pager::Advance(const ListPage& page) {
  if (page.next_token.empty()) return false;
  if (page.next_token == landmark_) {
    throw Error("the listing does not end", "the server repeats a continuation token",
                "check the server, or save a listing and give it with --listing");
  }
  request_.token = page.next_token;
  if (std::has_single_bit(static_cast<uint64_t>(++pages_))) landmark_ = page.next_token;
  return true;
}

void Pager::JumpPast(std::string path) {
  request_.start_after = std::move(path);
  // A token would override the jump.
  request_.token.clear();
  landmark_.clear();
  pages_ = 0;
}

}  // namespace tezlens
