#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tezlens {

// A type is spelt as in the metastore, "decimal(5,2)". An empty one is unknown.

bool IsIntegerType(std::string_view type);
/// False for an unknown type, and for a decimal, char or varchar without its size.
bool IsWholeType(std::string_view type);

/// A partition value as Hive reads it, spelt as ADD PARTITION stores it since Hive 3.1: "3" for
/// "03", "1.5" for "1.50", "2024-01-05" for "2024-1-5". A char is not padded. Nothing if the value
/// is not of the type.
std::optional<std::string> CanonicalValue(std::string_view type, std::string_view value);

/// What ADD PARTITION sends to the metastore for a canonical value. It pads a char, and up to Hive
/// 2 it gives every timestamp a fraction.
std::string StoredValue(std::string_view type, std::string canonical, bool before_hive_3);

/// Equal for any two spellings of one number, day, time or boolean. Other text stays as it is.
std::string ValueOfAnyType(std::string_view value);

/// What a column of unknown type may have done to its values, going by those that it stores: a
/// decimal or a float rounds, a date drops the time, a varchar cuts, and a boolean has only two.
class PossibleType {
 public:
  void Observe(const std::string& stored);
  /// Equal for two values if the column may store them as one.
  std::string Read(const std::string& value) const;

 private:
  bool booleans_ = true;
  bool dates_ = true;
  bool numbers_ = true;
  bool floats_ = true;
  size_t scale_ = 0;
  size_t length_ = 0;
};

}  // namespace tezlens
