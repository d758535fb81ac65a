#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tezlens {

/// The places of one byte in a text, in order. For a byte that comes every few dozen, where a call
/// of memchr for each would cost more than the search.
class ByteFinder {
 public:
  ByteFinder(std::string_view text, char wanted) : text_(text), wanted_(wanted) {}

  /// npos after the last.
  size_t Next() {
    for (; marks_ == 0; end_ += kWidth) {
      if (end_ >= text_.size()) return std::string_view::npos;
      marks_ = MarksAt(end_);
    }
    const size_t at = end_ - kWidth + std::countr_zero(marks_);
    marks_ &= marks_ - 1;
    return at;
  }

 private:
  static constexpr size_t kWidth = 64;

  uint64_t MarksAt(size_t from) const {
    uint64_t marks = 0;
#ifdef __SSE2__
    if (text_.size() >= kWidth) {
      // The end of the text is read together with bytes that were read before.
      const size_t start = std::min(from, text_.size() - kWidth);
#pragma GCC unroll 4
      for (size_t i = 0; i < kWidth; i += sizeof(__m128i)) {
        __m128i bytes;
        std::memcpy(&bytes, &text_[start + i], sizeof bytes);
        const int equal = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted_)));
        marks |= static_cast<uint64_t>(equal) << i;
      }
      return marks >> (from - start);
    }
#endif
    for (size_t i = 0; i < kWidth && from + i < text_.size(); ++i)
      marks |= static_cast<uint64_t>(text_[from + i] == wanted_) << i;
    return marks;
  }

  std::string_view text_;
  char wanted_;
  size_t end_ = 0;      ///< Of the bytes that were marked.
  uint64_t marks_ = 0;  ///< A bit for each of the last of them that is still to be given.
};

}  // namespace tezlens
