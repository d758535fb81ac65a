#pragma once

#include <string_view>

#include "parsers/export/export_text.h"

namespace tezlens {

/// True if `text` starts as an object or a list of objects, lists or strings does.
bool OpensJsonRows(std::string_view text);

/// Reads one JSON value of any size. A row is that value, or an item of any list in it, that has
/// a log's text in one of its fields. False if it does not parse: `text` is then at the error, and
/// the whole rows before it were visited.
bool ReadJsonRows(ExportText& text, const RowVisitor& visit);

}  // namespace tezlens
