#pragma once

#include <string>
#include <string_view>

namespace tezlens {

/// One CSV cell of outside text: quoted where needed, free of terminal escapes, and with a leading
/// apostrophe where a spreadsheet would take it for a formula. Numbers should not pass through it.
std::string CsvText(std::string_view text);

}  // namespace tezlens
