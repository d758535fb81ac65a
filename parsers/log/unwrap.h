#pragma once

#include "parsers/log/repaired_text.h"

namespace tezlens {

struct Wrapping {
  Margin margin;
  bool undecided = false;  ///< It may be wrapped, but is too short to tell.
};

/// What the whole lines that have arrived so far show.
Wrapping WrappingOf(std::string_view text);

/// Joins the lines of a text that was wrapped as a whole, going by where its lines end, or by
/// the `known` margin of the text before it.
RepairedText UnwrapAtMargin(RepairedText in, Margin known);

/// Joins lines where that lets more of a message parse, for text that has no one margin.
RepairedText UnwrapMessages(const RepairedText& in, MessageMatcher& matcher);

bool HasLineWiderThanWindows(std::string_view text);

}  // namespace tezlens
