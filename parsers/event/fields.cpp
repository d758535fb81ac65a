#include "parsers/event/fields.h"

#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "parsers/event/diagnostics.h"
#include "parsers/secrets/secrets.h"
#include "parsers/text.h"
#include "parsers/varint.h"

namespace tezlens {
namespace {

constexpr size_t kMaxText = 1 << 20;
constexpr int64_t kYear10000 = 253'402'300'800'000;

bool Fits(Field field, int64_t number) {
  if (field >= Field::kInitRequestedAt) return number > 0 && number < kYear10000;
  if (field >= Field::kLength) return number >= 0;
  return number == static_cast<int32_t>(number);
}

[[gnu::always_inline]] inline const char* NextField(const char* at, const char* end) {
  if (IsText(static_cast<Field>(*at++))) {
    std::string_view rest(at, end);
    TakeText(rest);
    return rest.data();
  }
  return at + NumberSize({at, end});
}

}  // namespace

std::optional<Field> FieldNamed(std::string_view name) {
  for (const auto& [known, field] : kFieldNames) {
    if (known == name) return field;
  }
  return std::nullopt;
}

std::string WithoutSecrets(Field field, std::string_view text) {
  if (field == Field::kName) return DagNameWithoutSecrets(text);
  if (field == Field::kSql || field == Field::kFilter) return SqlWithoutSecrets(text);
  return WithoutSecrets(text);
}

std::string_view Fields::Find(Field field) const {
  const char* const end = packed_.data() + packed_.size();
  for (const char* at = packed_.data(); at < end; at = NextField(at, end)) {
    if (static_cast<Field>(*at) == field) return {at + 1, end};
  }
  return {};
}

uint64_t Fields::Presence() const {
  const char* const end = packed_.data() + packed_.size();
  uint64_t bits = 0;
  for (const char* at = packed_.data(); at < end; at = NextField(at, end))
    bits |= Bit(static_cast<Field>(*at));
  return bits;
}

std::string_view Fields::Text(Field field) const {
  std::string_view value = Find(field);
  return TakeText(value);
}

[[gnu::always_inline]] inline char* FieldWriter::Open(Field field, size_t bytes) {
  if (size_ + 1 + bytes > packed_.size()) packed_.resize(2 * (size_ + 1 + bytes));
  packed_[size_] = static_cast<char>(field);
  return &packed_[size_ + 1];
}

bool FieldWriter::Set(Field field, int64_t number) {
  if (!Fits(field, number)) return false;
  size_ = PutNumber(Open(field, kLongestNumber), number) - packed_.data();
  return true;
}

void FieldWriter::SetText(Field field, std::string_view text) {
  std::string valid;
  if (!IsAscii(text)) text = valid = utf8::replace_invalid(text);
  SetVerbatim(field, text);
}

void FieldWriter::SetVerbatim(Field field, std::string_view text) {
  char* const at = PutNumber(Open(field, kLongestNumber + text.size()), std::ssize(text));
  size_ = at + text.copy(at, text.size()) - packed_.data();
}

bool FieldWriter::Set(Field field, std::string_view text) {
  text = Trimmed(text);
  if (field == Field::kDurationMs) {
    double seconds = -1;
    std::from_chars(text.begin(), text.end(), seconds);
    return seconds >= 0 && seconds < kYear10000 && Set(field, std::llround(seconds * 1000));
  }
  if (!IsText(field)) {
    if (!text.empty() && text[0] > '9' && (text == "true" || text == "false"))
      return Set(field, text[0] == 't' ? 1 : 0);
    const std::optional<int64_t> number = TakeInteger(text);
    return number && text.empty() && Set(field, *number);
  }
  if (text.empty()) return true;
  text = text.substr(0, kMaxText);
  if (field == Field::kDiagnostics) {
    SetText(field, CondensedDiagnostics(text));
  } else if (field >= Field::kName) {
    SetText(field, WithoutSecrets(field, text));
  } else {
    SetText(field, text);
  }
  return true;
}

}  // namespace tezlens
