#include "parsers/log/literals.h"

#include <hs.h>

#include <algorithm>
#include <numeric>

#include "parsers/error.h"

namespace tezlens {
namespace {

[[noreturn]] void Fail(const std::string& cause) {
  throw Error("cannot start the log scanner", cause,
              "run tezlens on a processor with SSE4.2 or NEON, and with free memory");
}

struct Compiled {
  Compiled() {
    for (const Message& message : Messages()) {
      auto known = std::ranges::find(literals, message.literal, &Literal::text);
      if (known == literals.end()) known = literals.insert(known, {message.literal});
      known->messages.push_back(&message);
    }
    std::vector<const char*> texts;
    std::vector<size_t> sizes;
    for (const Literal& literal : literals) {
      texts.push_back(literal.text.data());
      sizes.push_back(literal.text.size());
    }
    std::vector<unsigned> ids(literals.size());
    std::iota(ids.begin(), ids.end(), 0);
    const std::vector<unsigned> flags(literals.size());
    hs_compile_error_t* error = nullptr;
    hs_database_t* compiled = nullptr;
    if (hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(), ids.size(),
                             HS_MODE_BLOCK, nullptr, &compiled, &error) != HS_SUCCESS) {
      Fail(error->message);
    }
    database.reset(compiled);
  }

  std::vector<Literal> literals;
  std::unique_ptr<hs_database_t, int (*)(hs_database_t*)> database{nullptr, hs_free_database};
};

const Compiled& AllLiterals() {
  static const Compiled kCompiled;
  return kCompiled;
}

}  // namespace

LiteralFinder::LiteralFinder() : scratch_(nullptr, hs_free_scratch) {
  hs_scratch_t* scratch = nullptr;
  if (hs_alloc_scratch(AllLiterals().database.get(), &scratch) != HS_SUCCESS)
    Fail("no scratch space");
  scratch_.reset(scratch);
}

const std::vector<LiteralFinder::Found>& LiteralFinder::Find(std::string_view text) {
  const auto collect = [](unsigned id, unsigned long long, unsigned long long end, unsigned,
                          void* context) {
    const Literal& literal = AllLiterals().literals[id];
    auto& found = *static_cast<std::vector<Found>*>(context);
    found.push_back({&literal, end - literal.text.size()});
    // Only one huge line of nothing but literals has this many, and it must not exhaust memory.
    return found.size() < (1 << 20) ? 0 : 1;
  };
  found_.clear();
  if (!text.empty()) {
    hs_scan(AllLiterals().database.get(), text.data(), text.size(), 0, scratch_.get(), collect,
            &found_);
  }
  return found_;
}

}  // namespace tezlens
