#pragma once

// Takes credentials out of text. A value counts as one by where it stands, as docs/secrets.md
// lists. Each function leaves its own result as it is.

#include <string>
#include <string_view>

#include "parsers/fields.h"

namespace tezlens {

/// What stands in place of a secret.
constexpr std::string_view kRedacted = "***";

/// For a message, a path or a setting's value.
std::string WithoutSecrets(std::string_view text);

/// For a field of free text. In SQL `name = value` compares a column, and a DAG's name is a
/// statement whose middle Hive has cut out.
std::string WithoutSecrets(Field field, std::string_view text);

}  // namespace tezlens
