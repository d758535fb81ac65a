#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

/// How Hive spells a null or empty value. It is valid in a column of any type.
constexpr std::string_view kDefaultPartition = "__HIVE_DEFAULT_PARTITION__";

/// One `column=value` of a partition, unescaped, with the column in lower case.
struct KeyPart {
  std::string column;
  std::string value;
  bool operator==(const KeyPart&) const = default;
};
using PartitionKey = std::vector<KeyPart>;

/// Splits one directory name at its first '='. Nothing if it has none, or no column before it.
std::optional<KeyPart> ParseKeyPart(std::string_view segment);
/// Splits a name or a path, "a=1/b=2". Nothing unless every segment is a key part.
std::optional<PartitionKey> ParsePartitionKey(std::string_view name);
/// The name that Spark and the metastore give to a key.
std::string PartitionName(const PartitionKey& key);

/// `text` with each %XX from 80 up as a byte, if that makes it UTF-8. Hive never escapes such
/// bytes, and reads each as a character, but pyarrow, DuckDB and others write "São" as "S%C3%A3o".
std::string WithUtf8Decoded(std::string_view text);

size_t CharacterCount(std::string_view utf8);

/// A key as S3 encodes it in listings and inventories: each %XX is a byte, and '+' is a space.
std::string DecodeS3Key(std::string_view text);

std::string AsciiLower(std::string_view text);

}  // namespace tezlens
