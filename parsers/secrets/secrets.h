#pragma once

// Takes credentials out of text. A value counts as one by where it stands, as docs/secrets.md
// lists. Each function leaves its own result as it is.

#include <string>
#include <string_view>

namespace tezlens {

/// What stands in place of a secret.
constexpr std::string_view kRedacted = "***";

/// For a message, a path or a setting's value.
std::string WithoutSecrets(std::string_view text);

/// In SQL, `name = value` compares a column.
std::string SqlWithoutSecrets(std::string_view text);

/// A DAG's name is a statement whose middle Hive has cut out.
std::string DagNameWithoutSecrets(std::string_view text);

}  // namespace tezlens
