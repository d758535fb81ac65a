#pragma once

// Credentials that no `name=` announces.

#include "parsers/secrets/values.h"

namespace tezlens {

/// Adds those in URLs, XML, command lines and headers. A URL may be cut by the end of `text`.
void FindPlacedSecrets(std::string_view text, Secrets& secrets);

/// Adds the strings that SQL gives to a function as its key, or to a column of credentials.
void FindSecretArguments(std::string_view text, Secrets& secrets);

}  // namespace tezlens
