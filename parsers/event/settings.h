#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "parsers/event/fields.h"
#include "parsers/event/pair_list.h"

namespace tezlens {

using SettingText = std::pair<std::string_view, std::string_view>;

/// Sets kSettings to a configuration without its credentials. Two configurations differ in few of
/// their thousand keys, so each is cut into lists at keys that any other would be cut at too, and
/// shares most of them. A few settings make one list.
void PackSettings(std::span<const SettingText> settings, FieldWriter& fields, PairLists& lists);

}  // namespace tezlens
