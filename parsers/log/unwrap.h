#pragma once

#include "parsers/log/repair.h"

namespace tezlens {

/// Joins the lines of a text that was wrapped as a whole, going by where its lines end.
RepairedText UnwrapAtMargin(RepairedText in);

/// Joins lines where that lets more of a message parse, for text that has no one margin.
RepairedText UnwrapMessages(const RepairedText& in, Scanner& scanner);

}  // namespace tezlens
