#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "parsers/log/message.h"

namespace tezlens {

/// The messages that share a literal.
struct Literal {
  std::string_view text;
  std::vector<const Message*> messages;
};

/// The literals of all messages.
std::span<const Literal> MessageLiterals();

/// Finds many literals in one pass. For one thread at a time.
///
/// It reads the text as words of four bytes, and looks each up in a small table. Wherever a literal
/// of seven bytes or more stands, one of those words lies inside it, so the table needs four words
/// of each literal, its anchors: one for each way that it can be aligned. The finder counts a
/// sample of the words that it reads, and takes the rarest as anchors. That changes the speed,
/// never the result.
///
/// General matchers look at every byte, as they must allow for short literals. Log messages have
/// none, and that makes this several times faster on them.
class LiteralFinder {
 public:
  static constexpr size_t kShortest = 7;
  static constexpr size_t kSlots = 1 << 14;

  struct Found {
    const Literal* literal;
    size_t at;
  };

  /// `literals` must outlive the finder.
  explicit LiteralFinder(std::span<const Literal> literals = MessageLiterals());

  /// In order of their places. Valid until the next call.
  const std::vector<Found>& Find(std::string_view text);
  /// The line breaks before `at` in the text that was last searched. Most were counted on the way.
  int64_t NewlinesBefore(size_t at) const;

 private:
  struct Anchor {
    const Literal* literal = nullptr;
    std::string_view text;  ///< The literal's, and its ends, kept here to spare some loads.
    uint32_t first_word = 0;
    uint32_t last_word = 0;
    uint16_t offset = 0;  ///< Of the word in the literal.
    uint16_t next = 0;    ///< Another anchor in its slot, or 0.
  };

  /// The bits in and around the word that all anchors of a slot agree on. They turn away most near
  /// misses with one comparison.
  struct Context {
    uint64_t agreed;
    uint64_t bits;
  };

  struct Table {
    /// Whether `first` is set. It is read for every word, so it is kept small.
    std::array<uint8_t, kSlots> used;
    std::array<Context, kSlots> contexts;
    std::array<uint16_t, kSlots> first;
    std::array<uint32_t, kSlots> seen;  ///< In the samples.
  };

  void ChooseAnchors();
  void AddAnchor(const Literal& literal, size_t offset);
  /// Adds the literals that are anchored on the word at `at`.
  void Confirm(size_t at);
  /// Looks at `rows` times 32 bytes, which must not be the first or last word of the text.
  void Sift(size_t from, size_t rows);

  std::span<const Literal> literals_;
  std::vector<Anchor> anchors_;
  std::unique_ptr<Table> table_ = std::make_unique<Table>();
  size_t samples_ = 0;  ///< Since the anchors were chosen.
  size_t patience_ = 8;
  std::string_view text_;
  std::vector<Found> found_;
  std::vector<uint32_t> newlines_;  ///< Before each stretch of rows, and after the last.
};

}  // namespace tezlens
