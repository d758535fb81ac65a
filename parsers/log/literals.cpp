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
/// Rows that are hashed at once, and whose line breaks are counted together.
constexpr size_t kStretch = 32;
constexpr size_t kStretchBytes = kStretch * kRowBytes;
/// Rows that are marked before any mark is looked into, so that marking never branches.
constexpr size_t kRows = 256;
/// Marks that are listed without asking if there are that many, which no processor could predict.
constexpr size_t kAtOnce = 4;
/// A slot's context starts this far before the word.
constexpr size_t kBefore = 2;
/// Words that are counted, of each kRows.
constexpr size_t kSampled = 16;
/// Anchors are chosen again after more samples each time, up to this many.
constexpr size_t kMostPatience = 1 << 13;
/// Only one huge line of nothing but literals has this many, and it must not exhaust memory.
constexpr size_t kMostFound = 1 << 20;

constexpr uint32_t kMultiplier = 0x9E3779B1;
constexpr int kShift = 32 - std::countr_zero(LiteralFinder::kSlots);

uint32_t SlotOf(const char* word) { return Load<uint32_t>(word) * kMultiplier >> kShift; }

/// Gives each of kStretch rows a byte of marks, with a bit for each word whose slot is `used`.
/// Returns how many line breaks they hold.
TEZLENS_ALSO_FOR_AVX2 uint32_t Mark(const char* bytes, const uint8_t* used, uint8_t* marks) {
  using Words = uint32_t __attribute__((vector_size(kRowBytes)));
  using Bytes = int8_t __attribute__((vector_size(kRowBytes)));
  // Slots go through memory, as reading them back in pairs costs less than taking a vector apart.
  alignas(kRowBytes) std::array<std::array<uint64_t, 4>, kStretch> pairs;
  Bytes newlines = {};
#pragma GCC unroll 4
  for (size_t row = 0; row < kStretch; ++row) {
    Words words;
    std::memcpy(&words, bytes + row * kRowBytes, sizeof words);
    newlines -= reinterpret_cast<Bytes>(words) == '\n';
    words = words * kMultiplier >> kShift;
    std::memcpy(pairs[row].data(), &words, sizeof words);
  }
#pragma GCC unroll 4
  for (size_t row = 0; row < kStretch; ++row) {
    unsigned mark = 0;
#pragma GCC unroll 4
    for (size_t i = 4; i-- > 0;) {
      const uint64_t pair = pairs[row][i];
      const unsigned first = used[static_cast<uint32_t>(pair)];
      mark = 4 * mark + (first + 2 * used[pair >> 32]);
    }
    marks[row] = static_cast<uint8_t>(mark);
  }
  std::array<uint64_t, 4> sums;
  std::memcpy(sums.data(), &newlines, sizeof sums);
  return SumOfBytes(sums[0] + sums[1] + sums[2] + sums[3]);
}

/// Lists the numbers of the bits that are set in `marks`, and returns how many. It may write
/// kAtOnce more.
TEZLENS_ALSO_FOR_AVX2 size_t ListMarks(const uint8_t* marks, size_t rows, uint16_t* list) {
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
    const auto seen = [&](size_t offset) { return table_->seen[SlotOf(&literal.text[offset])]; };
    for (size_t alignment = 0; alignment < kWord; ++alignment) {
      size_t best = alignment;
      for (size_t offset = best + kWord; offset + kWord <= literal.text.size(); offset += kWord) {
        if (seen(offset) < seen(best)) best = offset;
      }
      AddAnchor(literal, best);
    }
  }
  samples_ = 0;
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
  const Anchor anchor{&literal,
                      literal.text,
                      Load<uint32_t>(literal.text.data()),
                      Load<uint32_t>(&literal.text[literal.text.size() - kWord]),
                      static_cast<uint16_t>(offset),
                      table_->first[slot]};
  table_->first[slot] = static_cast<uint16_t>(anchors_.size());
  table_->used[slot] = 1;
  anchors_.push_back(anchor);
}

void LiteralFinder::Confirm(size_t at) {
  for (uint16_t i = table_->first[SlotOf(&text_[at])]; i != 0; i = anchors_[i].next) {
    const Anchor& anchor = anchors_[i];
    const size_t start = at - anchor.offset;
    const size_t size = anchor.text.size();
    if (anchor.offset > at || start + size > text_.size()) continue;
    const uint32_t differences = (Load<uint32_t>(&text_[start]) ^ anchor.first_word) |
                                 (Load<uint32_t>(&text_[start + size - kWord]) ^ anchor.last_word);
    if (differences != 0 || std::memcmp(&text_[start], anchor.text.data(), size) != 0) continue;
    auto place = found_.end();
    while (place != found_.begin() &&
           std::pair(start, anchor.literal) < std::pair((place - 1)->at, (place - 1)->literal)) {
      --place;
    }
    found_.insert(place, {anchor.literal, start});
  }
}

void LiteralFinder::Sift(size_t from, size_t rows) {
  Table& table = *table_;
  const char* const bytes = &text_[from];
  std::array<uint8_t, kRows> marks;
  for (size_t row = 0; row < rows; row += kStretch)
    newlines_.push_back(newlines_.back() +
                        Mark(bytes + row * kRowBytes, table.used.data(), &marks[row]));
  std::array<uint16_t, 8 * kRows + kAtOnce> marked;
  const size_t count = ListMarks(marks.data(), rows, marked.data());
  std::array<uint16_t, 8 * kRows> likely;
  size_t kept = 0;
  for (const uint16_t number : std::span(marked).first(count)) {
    const char* const word = bytes + number * kWord;
    const Context& context = table.contexts[SlotOf(word)];
    likely[kept] = number;
    kept += ((Load<uint64_t>(word - kBefore) ^ context.bits) & context.agreed) == 0 ? 1 : 0;
  }
  for (const uint16_t number : std::span(likely).first(kept)) Confirm(from + number * kWord);
  for (size_t i = 0; i < kSampled; ++i) ++table.seen[SlotOf(bytes + i * kWord)];
  ++samples_;
}

const std::vector<LiteralFinder::Found>& LiteralFinder::Find(std::string_view text) {
  // Never within a text, where a literal could slip between its old anchor and its new one.
  if (samples_ > patience_) ChooseAnchors();
  text_ = text;
  found_.clear();
  newlines_.assign(1, CountNewlines(text.substr(0, kWord)));
  for (size_t at = 0; at + kWord <= text.size() && found_.size() < kMostFound;) {
    const size_t stretches = at == 0 ? 0 : (text.size() - at - kWord) / kStretchBytes;
    const size_t rows = std::min(stretches * kStretch, kRows);
    if (rows > 0) {
      Sift(at, rows);
    } else if (table_->used[SlotOf(&text[at])] != 0) {
      Confirm(at);
    }
    at += std::max(rows * kRowBytes, kWord);
  }
  return found_;
}

int64_t LiteralFinder::NewlinesBefore(size_t at) const {
  if (at < kWord) return static_cast<int64_t>(CountNewlines(text_.substr(0, at)));
  const size_t nearest =
      std::min((at - kWord + kStretchBytes / 2) / kStretchBytes, newlines_.size() - 1);
  const size_t known = kWord + nearest * kStretchBytes;
  const auto between = static_cast<int64_t>(
      CountNewlines(text_.substr(std::min(at, known), std::max(at, known) - std::min(at, known))));
  return newlines_[nearest] + (at < known ? -between : between);
}

}  // namespace tezlens
