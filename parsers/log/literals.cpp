#include "parsers/log/literals.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <string>

namespace tezlens {
namespace {

constexpr size_t kWord = sizeof(uint32_t);
/// Eight words, for a byte of marks.
constexpr size_t kRowBytes = 8 * kWord;
/// Rows that are marked before any mark is looked into, so that marking never branches.
constexpr size_t kRows = 256;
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

uint32_t LiteralFinder::SlotOf(const char* word) {
  return Load<uint32_t>(word) * 0x9E3779B1U >> (32 - kSlotBits);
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
  for (size_t row = 0; row < rows; ++row) {
    unsigned mark = 0;
#pragma GCC unroll 8
    for (size_t word = 8; word-- > 0;)
      mark = 2 * mark + table.used[SlotOf(bytes + row * kRowBytes + word * kWord)];
    marks[row] = static_cast<uint8_t>(mark);
  }
  static_assert(std::endian::native == std::endian::little, "marks are read eight at a time");
  for (size_t row = 0; row < rows; row += sizeof(uint64_t)) {
    for (auto left = Load<uint64_t>(&marks[row]); left != 0; left &= left - 1) {
      const char* const word = bytes + row * kRowBytes + std::countr_zero(left) * kWord;
      const uint32_t slot = SlotOf(word);
      const Context& context = table.contexts[slot];
      if (((Load<uint64_t>(word - kBefore) ^ context.bits) & context.agreed) != 0) {
        ++table.misses[slot];
        ++misses_;
      } else if (!Confirm(text, word - text.data())) {
        table.misses[slot] += kLateMiss;
        misses_ += kLateMiss;
      }
    }
  }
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
