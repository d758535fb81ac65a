#pragma once

#include "parsers/secrets/values.h"

namespace tezlens {

/// What a stretch of text is, which decides what `name = value` means in it.
enum class Context {
  kSql,      ///< A comparison, unless the name is quoted as in a property list.
  kLiteral,  ///< A setting, whose value ends with the text at the latest.
  kMessage,  ///< A setting, unless the words around it are SQL's.
};

/// Adds the values that `text` gives to names of credentials: `name=value`, `"name": "value"`,
/// `--name value` and the like. Only names that start before `names_end` are looked at.
void FindAssignedSecrets(std::string_view text, size_t names_end, Context context,
                         Secrets& secrets);

}  // namespace tezlens
