#include "parsers/log/literals.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <string>

#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kWord = sizeof(uint32_t);
/// Eight words, for a byte of marks.
constexpr size_t kRowBytes = 8 * kWord;
/// Rows that are marked before any mark is looked into, so that marking never branches.
constexpr size_t kRows = 256;
/// Marks that are listed without asking if there are that many, which no processor could predict.
constexpr size_t kAtOnce = 4;
/// A slot's context starts this far before the word.
constexpr size_t kBefore = 2;
/// What a miss weighs that only Confirm finds out.
constexpr uint32_t kLateMiss = 4;
/// Anchors are chosen again after more misses each time, up to this many. Choosing takes about a
/// fiftieth of their time.
constexpr size_t kMostPatience = 1 << 18;
/// Only one huge line of nothing but literals has this many, and it must not exhaust memory.
constexpr size_t kMostFound = 1 << 20;

template <typename Integer>
Integer Load(const void* bytes) {
  Integer value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

constexpr uint32_t kMultiplier = 0x9E3779B1;
constexpr int kShift = 32 - std::countr_zero(LiteralFinder::kSlots);

uint32_t SlotOf(const char* word) { return Load<uint32_t>(word) * kMultiplier >> kShift; }

/// Gives each row a byte of marks, with a bit for each word whose slot is `used`.
TEZLENS_ALSO_FOR_AVX2 void Mark(const char* bytes, size_t rows, const uint8_t* used,
                                uint8_t* marks) {
  using Row = uint32_t __attribute__((vector_size(kRowBytes)));
  // Slots go through memory, as reading them back costs less than taking a vector apart.
  std::array<std::array<uint32_t, 8>, 32> slots;
  for (size_t first = 0; first < rows; first += slots.size()) {
    const size_t count = std::min(rows - first, slots.size());
    for (size_t row = 0; row < count; ++row) {
      Row words;
      std::memcpy(&words, bytes + (first + row) * kRowBytes, sizeof words);
      words = words * kMultiplier >> kShift;
      std::memcpy(slots[row].data(), &words, sizeof words);
    }
    for (size_t row = 0; row < count; ++row) {
      unsigned mark = 0;
#pragma GCC unroll 8
      for (size_t word = 8; word-- > 0;) mark = 2 * mark + used[slots[row][word]];
      marks[first + row] = static_cast<uint8_t>(mark);
    }
  }
}

/// Lists the numbers of the bits that are set in `marks`, and returns how many. It may write
/// kAtOnce more.
TEZLENS_ALSO_FOR_AVX2 size_t ListMarks(const uint8_t* marks, size_t rows, uint16_t* list) {
  static_assert(std::endian::native == std::endian::little, "marks are read eight at a time");
  size_t count = 0;
  for (size_t row = 0; row < rows; row += sizeof(uint64_t)) {
    auto left = Load<uint64_t>(&marks[row]);
    uint16_t* out = list + count;
    count += std::popcount(left);
    do {
#pragma GCC unroll 4
      for (size_t i = 0; i < kAtOnce; ++i, left &= left - 1)
        *out++ = static_cast<uint16_t>(8 * row + std::countr_zero(left | uint64_t{1} << 63));
    } while (left != 0);
  }
  return count;
}

}  // namespace

std::span<const Literal> MessageLiterals() {
  static const std::vector<Literal> kLiterals = [] {
    std::vector<Literal> literals;
    for (const Message& message : Messages()) {
      auto known = std::ranges::find(literals, message.literal, &Literal::text);
      if (known == literals.end()) known = literals.insert(known, {message.literal});
      known->messages.push_back(&message);
    }
    return literals;
  }();
  return kLiterals;
}

LiteralFinder::LiteralFinder(std::span<const Literal> literals) : literals_(literals) {
  for (const Literal& literal : literals) {
    if (literal.text.size() < kShortest)
      throw std::logic_error("too short for a literal: " + std::string(literal.text));
  }
  ChooseAnchors();
}

void LiteralFinder::ChooseAnchors() {
  table_->used = {};
  table_->first = {};
  anchors_.resize(1);
  for (const Literal& literal : literals_) {
    const auto misses = [&](size_t offset) {
      return table_->misses[SlotOf(&literal.text[offset])];
    };
    for (size_t alignment = 0; alignment < kWord; ++alignment) {
      size_t best = alignment;
      for (size_t offset = best + kWord; offset + kWord <= literal.text.size(); offset += kWord) {
        if (misses(offset) < misses(best)) best = offset;
      }
      AddAnchor(literal, best);
    }
  }
  misses_ = 0;
  patience_ = std::min(patience_ * 2, kMostPatience);
}

void LiteralFinder::AddAnchor(const Literal& literal, size_t offset) {
  std::array<char, sizeof(uint64_t)> around = {};
  std::array<uint8_t, sizeof(uint64_t)> known = {};
  for (size_t i = 0; i < around.size(); ++i) {
    if (offset + i < kBefore || offset + i - kBefore >= literal.text.size()) continue;
    around[i] = literal.text[offset + i - kBefore];
    known[i] = 0xFF;
  }
  const uint32_t slot = SlotOf(&literal.text[offset]);
  Context context{Load<uint64_t>(known.data()), Load<uint64_t>(around.data())};
  if (table_->used[slot] != 0) {
    const Context& others = table_->contexts[slot];
    context.agreed &= others.agreed & ~(others.bits ^ context.bits);
  }
  table_->contexts[slot] = context;
  const Anchor anchor{&literal, literal.text,
                      Load<uint32_t>(&literal.text[literal.text.size() - kWord]),
                      static_cast<uint16_t>(offset), table_->first[slot]};
  table_->first[slot] = static_cast<uint16_t>(anchors_.size());
  table_->used[slot] = 1;
  anchors_.push_back(anchor);
}

bool LiteralFinder::Confirm(std::string_view text, size_t at) {
  const size_t known = found_.size();
  for (uint16_t i = table_->first[SlotOf(&text[at])]; i != 0; i = anchors_[i].next) {
    const Anchor& anchor = anchors_[i];
    const std::string_view literal = anchor.text;
    const size_t start = at - anchor.offset;
    const size_t last = literal.size() - kWord;
    if (anchor.offset > at || start + literal.size() > text.size() ||
        Load<uint32_t>(&text[start + last]) != anchor.last_word ||
        std::memcmp(&text[start], literal.data(), last) != 0) {
      continue;
    }
    auto place = found_.end();
    while (place != found_.begin() &&
           std::pair(start, anchor.literal) < std::pair((place - 1)->at, (place - 1)->literal)) {
      --place;
    }
    found_.insert(place, {anchor.literal, start});
  }
  return found_.size() > known;
}

void LiteralFinder::Sift(std::string_view text, size_t from, size_t rows) {
  Table& table = *table_;
  const char* const bytes = &text[from];
  std::array<uint8_t, kRows + sizeof(uint64_t)> marks;
  std::fill_n(&marks[rows], sizeof(uint64_t), 0);
  Mark(bytes, rows, table.used.data(), marks.data());
  std::array<uint16_t, 8 * kRows + kAtOnce> marked;
  const size_t count = ListMarks(marks.data(), rows, marked.data());
  size_t misses = 0;
  for (const size_t number : std::span(marked).first(count)) {
    const char* const word = bytes + number * kWord;
    const uint32_t slot = SlotOf(word);
    const Context& context = table.contexts[slot];
    if (((Load<uint64_t>(word - kBefore) ^ context.bits) & context.agreed) != 0) {
      ++table.misses[slot];
      ++misses;
    } else if (!Confirm(text, word - text.data())) {
      table.misses[slot] += kLateMiss;
      misses += kLateMiss;
    }
  }
  misses_ += misses;
}

const std::vector<LiteralFinder::Found>& LiteralFinder::Find(std::string_view text) {
  // Never within a text, where a literal could slip between its old anchor and its new one.
  if (misses_ > patience_) ChooseAnchors();
  found_.clear();
  for (size_t at = 0; at + kWord <= text.size() && found_.size() < kMostFound;) {
    const size_t rows = at == 0 ? 0 : std::min((text.size() - at - kWord) / kRowBytes, kRows);
    if (rows > 0) {
      Sift(text, at, rows);
    } else if (table_->used[SlotOf(&text[at])] != 0) {
      Confirm(text, at);
    }
    at += std::max(rows * kRowBytes, kWord);
  }
  return found_;
}

}  // namespace tezlens
