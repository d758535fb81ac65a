#pragma once

#include "parsers/log/message.h"

namespace tezlens {

/// Parses a hit by the regex of `message`, which is compiled on first use. Returns as
/// Message::parse does.
size_t ParseByRegex(const Message& message, Hit& hit);

}  // namespace tezlens
