#pragma once

// Slices of tasks and containers repeat themselves, and are most of a database, so they are stored
// in LZ4. Any other scope is stored as it is.

#include <string>
#include <string_view>

namespace tezlens {

/// What to store in place of the scope's blob, or nothing to store the blob itself.
std::string PackedScope(std::string_view key, std::string_view blob);

/// The blob that was stored, packed or not. Throws Error if it is damaged.
std::string UnpackedScope(std::string_view stored);

}  // namespace tezlens
