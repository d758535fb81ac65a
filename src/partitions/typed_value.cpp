#include "src/partitions/typed_value.h"

#include <date/date.h>
#include <fmt/core.h>
#include <re2/re2.h>
#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "parsers/listing/partition_name.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

using Text = std::optional<std::string>;

/// More digits than any double has before or after its point.
constexpr size_t kMostDigits = 400;
constexpr size_t kLongestChar = 255;

/// The largest value of an integer type, or 0 for any other type.
int64_t LargestOf(std::string_view type) {
  if (type == "int" || type == "integer") return INT32_MAX;
  if (type == "bigint" || type == "long") return INT64_MAX;
  if (type == "smallint" || type == "short") return INT16_MAX;
  if (type == "tinyint" || type == "byte") return INT8_MAX;
  return 0;
}

/// All of `text` as a number. Unlike std::from_chars, Java takes a '+'.
template <typename Number>
std::optional<Number> Parsed(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// A number with any count of digits: 0.DIGITS times ten to the power of `point`.
struct Decimal {
  bool negative = false;
  std::string digits;  ///< With no zero at either end, so empty for 0.
  int64_t point = 0;

  static std::optional<Decimal> Parse(std::string_view text) {
    static const RE2 kNumber(R"(([-+]?)(\d*)\.?(\d*)(?:[eE]([-+]?\d{1,3}))?)");
    std::string sign;
    std::string whole;
    std::string fraction;
    std::string exponent;
    if (!RE2::FullMatch(text, kNumber, &sign, &whole, &fraction, &exponent)) return std::nullopt;
    if (whole.empty() && fraction.empty()) return std::nullopt;
    Decimal number{sign == "-", whole + fraction,
                   std::ssize(whole) + Parsed<int>(exponent).value_or(0)};
    number.Trim();
    return number;
  }

  void Trim() {
    const size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
    digits.erase(0, zeros);
    digits.erase(digits.find_last_not_of('0') + 1);
    point = digits.empty() ? 0 : point - static_cast<int64_t>(zeros);
  }

  size_t scale() const { return std::max<int64_t>(std::ssize(digits) - point, 0); }

  /// Rounds half away from zero, as Hive does.
  void RoundTo(size_t places) {
    if (scale() <= places) return;
    const int64_t kept = point + static_cast<int64_t>(places);
    const bool up = kept >= 0 && digits[kept] >= '5';
    digits = "0" + digits.substr(0, std::max<int64_t>(kept, 0));
    ++point;
    if (up) {
      digits.erase(digits.find_last_not_of('9') + 1);
      ++digits.back();
    }
    Trim();
  }

  std::string Plain() const {
    if (digits.empty()) return "0";
    const std::string sign = negative ? "-" : "";
    if (point <= 0) return sign + "0." + std::string(-point, '0') + digits;
    if (scale() == 0) return sign + digits + std::string(point - digits.size(), '0');
    return sign + digits.substr(0, point) + "." + digits.substr(point);
  }
};

/// The numbers in a type's brackets. Without brackets, neither limits anything.
std::pair<size_t, size_t> SizeOf(std::string_view type) {
  const size_t open = type.find('(');
  if (open == kNpos) return {SIZE_MAX, kMostDigits};
  std::string_view rest = type.substr(open + 1);
  const size_t size = TakeInteger(rest).value_or(0);
  rest = Trimmed(rest.substr(std::min(rest.find(','), rest.size() - 1) + 1));
  return {size, TakeInteger(rest).value_or(0)};
}

Text IntegerValue(std::string_view value, int64_t largest) {
  const std::optional<int64_t> number = Parsed<int64_t>(value);
  if (!number || *number > largest || *number < -largest - 1) return std::nullopt;
  return std::to_string(*number);
}

Text DecimalValue(std::string_view value, size_t precision, size_t scale) {
  std::optional<Decimal> number = Decimal::Parse(value);
  if (!number) return std::nullopt;
  number->RoundTo(scale);
  if (std::max<int64_t>(number->point, 0) + scale > precision) return std::nullopt;
  return number->Plain();
}

/// As Java's Float.toString and Double.toString spell it.
template <typename Float>
Text FloatValue(std::string_view value) {
  if (value == "NaN" || value == "Infinity" || value == "-Infinity") return std::string(value);
  const std::optional<Float> parsed = Parsed<Float>(value);
  if (!parsed || !std::isfinite(*parsed)) return std::nullopt;
  Decimal number = Decimal::Parse(fmt::format("{}", std::abs(*parsed))).value();
  const bool scientific = number.point > 7 || number.point < -2;
  const std::string exponent = scientific ? fmt::format("E{}", number.point - 1) : "";
  if (scientific) number.point = 1;
  return (std::signbit(*parsed) ? "-" : "") + number.Plain() + (number.scale() == 0 ? ".0" : "") +
         exponent;
}

/// Hive reads any other word as true, and Spark reads some of those as false.
Text BooleanValue(std::string_view value) {
  const std::string word = AsciiLower(value);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return "true";
  if (word == "false" || word == "no" || word == "off" || word == "0") return "false";
  return std::nullopt;
}

/// With `lenient`, the 30th of February is a day in March, as it is to Hive 2.
Text TimestampValue(std::string_view value, bool lenient = false) {
  static const RE2 kTime(
      R"((\d{4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{0,9}))?)?)?)");
  int year = 0;
  int month = 0;
  int day = 0;
  std::string hours;
  std::string minutes;
  std::string seconds;
  std::string fraction;
  if (!RE2::FullMatch(value, kTime, &year, &month, &day, &hours, &minutes, &seconds, &fraction)) {
    return std::nullopt;
  }
  const int hour = Parsed<int>(hours).value_or(0);
  const int minute = Parsed<int>(minutes).value_or(0);
  const int second = Parsed<int>(seconds).value_or(0);
  const date::year_month_day written = date::year(year) / month / day;
  if (!(lenient ? written.month().ok() : written.ok()) || hour > 23 || minute > 59 || second > 59) {
    return std::nullopt;
  }
  const date::year_month_day real = date::sys_days(written);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}{}{}", int{real.year()},
                     unsigned{real.month()}, unsigned{real.day()}, hour, minute, second,
                     fraction.empty() ? "" : ".", fraction);
}

Text DateValue(std::string_view value) {
  const Text time = TimestampValue(value);
  return time ? Text(time->substr(0, time->find(' '))) : std::nullopt;
}

std::string FirstCharacters(std::string_view value, size_t count) {
  if (value.size() <= count) return std::string(value);
  return utf8::utf32to8(utf8::utf8to32(utf8::replace_invalid(value)).substr(0, count));
}

}  // namespace

bool IsIntegerType(std::string_view type) { return LargestOf(type) != 0; }

bool IsWholeType(std::string_view type) {
  return !type.empty() && type != "decimal" && !type.ends_with("char");
}

Text CanonicalValue(std::string_view type, std::string_view value) {
  if (value == kDefaultPartition) return std::string(value);
  if (const int64_t largest = LargestOf(type)) return IntegerValue(value, largest);
  if (type == "date") return DateValue(value);
  if (type == "timestamp") return TimestampValue(value);
  if (type == "boolean") return BooleanValue(value);
  if (type == "float") return FloatValue<float>(value);
  if (type == "double") return FloatValue<double>(value);
  const auto [size, scale] = SizeOf(type);
  if (type.starts_with("decimal")) return DecimalValue(value, size, scale);
  if (type.starts_with("varchar")) return FirstCharacters(value, size);
  if (!type.starts_with("char")) return std::string(value);
  std::string text = FirstCharacters(value, size);
  text.erase(text.find_last_not_of(' ') + 1);
  return text.empty() ? std::nullopt : Text(text);
}

std::string StoredValue(std::string_view type, std::string canonical, bool before_hive_3) {
  if (canonical == kDefaultPartition) return canonical;
  if (type == "timestamp" && before_hive_3 && !Contains(canonical, ".")) canonical += ".0";
  if (type.starts_with("char(")) {
    const size_t longest = std::min(SizeOf(type).first, kLongestChar);
    canonical.append(longest - std::min(CharacterCount(canonical), longest), ' ');
  }
  return canonical;
}

std::string ValueOfAnyType(std::string_view value) {
  const std::string_view bare = Trimmed(value);
  // Most values are plain integers or words, and are spared the patterns.
  if (const Text integer = IntegerValue(bare, INT64_MAX)) return *integer;
  if (!bare.empty() && (IsDigit(bare[0]) || Contains("+-.", bare.substr(0, 1)))) {
    if (const Text time = TimestampValue(bare, /*lenient=*/true)) return *time;
    if (const std::optional<Decimal> number = Decimal::Parse(bare)) return number->Plain();
  }
  const std::string word = AsciiLower(bare);
  return word == "true" || word == "false" ? word : std::string(value);
}

void PossibleType::Observe(const std::string& stored) {
  if (stored == kDefaultPartition) return;
  booleans_ = booleans_ && (stored == "true" || stored == "false");
  dates_ = dates_ && DateValue(stored) == stored;
  floats_ = floats_ && FloatValue<float>(stored) && !IntegerValue(stored, INT64_MAX);
  const std::optional<Decimal> number = numbers_ ? Decimal::Parse(stored) : std::nullopt;
  numbers_ = number.has_value();
  if (number) scale_ = std::max(scale_, number->scale());
  length_ = std::max(length_, CharacterCount(stored));
}

std::string PossibleType::Read(const std::string& value) const {
  if (value == kDefaultPartition) return value;
  if (booleans_) return BooleanValue(value).value_or("true");
  if (dates_) return DateValue(value).value_or(value);
  if (!numbers_ && !floats_) return FirstCharacters(value, length_);
  const std::string rounded =
      numbers_ ? DecimalValue(value, SIZE_MAX, scale_).value_or(value) : value;
  return floats_ ? FloatValue<float>(rounded).value_or(rounded) : rounded;
}

}  // namespace tezlens
