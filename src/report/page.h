#pragma once

#include <string_view>

namespace tezlens {

/// page.html with its style and script, cut where the data goes. The build defines both.
extern const std::string_view kPageBeforeData;
extern const std::string_view kPageAfterData;

}  // namespace tezlens
