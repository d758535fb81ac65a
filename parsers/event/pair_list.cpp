#include "parsers/event/pair_list.h"

#include <utf8.h>

#include "parsers/hash.h"
#include "parsers/text.h"

namespace tezlens {

PairList::PairList(Use use, Pairs pairs) : use(use), pairs(std::move(pairs)), bytes(sizeof *this) {
  uint64_t hash = use;
  for (auto& [key, value] : this->pairs) {
    for (std::string* text : {&key, &value}) {
      if (!IsAscii(*text)) *text = utf8::replace_invalid(*text);
      hash = HashOf(*text, hash);
      bytes += sizeof(std::string) + text->size();
    }
  }
  id = static_cast<int64_t>(hash >> 1 | 1);
}

}  // namespace tezlens
