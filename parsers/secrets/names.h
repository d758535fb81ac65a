#pragma once

#include <string_view>

namespace tezlens {

/// How surely a name says that its value is a credential.
enum class Secrecy {
  kNone,
  kPossible,  ///< `key`, `cust_key`: only a value that looks generated is one.
  kLikely,    ///< `token`, `auth.pass`, `service.key`: any value but a small number is one.
  kCertain,   ///< `password`, `client.secret`, `api_key`
};

/// For the name of a setting, a property, a URL's parameter or a flag.
Secrecy SecrecyOfSetting(std::string_view name);

/// True if a string that is compared with this column, or put in it, is a credential.
bool IsSecretColumn(std::string_view name);

/// True if `value`, given to a setting of this secrecy, must not be kept.
bool IsSecretValue(Secrecy secrecy, std::string_view value);

/// The same for a setting of this name.
bool IsSecretSetting(std::string_view name, std::string_view value);

/// True for a number or a ZooKeeper path that only describes a credential, as the 256 of
/// `secret.bits` does. Any other value of such a name is judged as usual.
bool DescribesSecret(std::string_view name, std::string_view value);

}  // namespace tezlens
