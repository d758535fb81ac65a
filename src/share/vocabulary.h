#pragma once

// The only outside text that may be shared. Each function returns words of a list or a pattern of
// its own, and nothing else of its argument.

#include <string>
#include <string_view>

namespace tezlens {

/// An id as YARN or Tez makes it, which is a fixed word and numbers.
bool IsNumericId(std::string_view id);
/// A name as Hive makes it, such as "Map 1".
bool IsHiveVertexName(std::string_view name);
/// A setting that bears on task counts, whose value is a number or a truth value.
bool IsPlainSetting(std::string_view key, std::string_view value);
/// Of a setting that holds Java's options, those on memory. Empty for any other setting.
std::string MemoryFlagsOf(std::string_view key, std::string_view value);

/// A counter that Tez or Hive defines, and whose name holds none of the user's.
bool IsKnownCounter(std::string_view group, std::string_view name);

/// A way of moving data or a cause of an attempt's end, or "OTHER".
std::string KnownTezWord(std::string_view word);
/// A phase of a query, or "other".
std::string KnownPhase(std::string_view phase);
/// One of Hive's and Tez's states, or "OTHER". Unknown stays unknown.
std::string KnownState(std::string_view state);
/// The release without a vendor's suffix: "0.9.2" of "0.9.2-acme-1".
std::string KnownVersion(std::string_view version);
/// The well-known exceptions and messages that `diagnostics` holds, in their order.
std::string KnownFailures(std::string_view diagnostics);
/// A well-known file system's scheme, or "fs".
std::string KnownScheme(std::string_view scheme);

}  // namespace tezlens
