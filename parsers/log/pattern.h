#pragma once

#include "parsers/log/message.h"

namespace tezlens {

/// Parses a message by its regex, which is compiled on first use. Returns as Message::parse does.
size_t ParseByRegex(const Message& message, Hit& hit);

}  // namespace tezlens
