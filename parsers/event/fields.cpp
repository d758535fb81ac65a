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

FieldIndex::FieldIndex(Fields fields) {
  const char* const start = fields.packed().data();
  const char* const end = start + fields.packed().size();
  const char* at = start;
  size_t count = 0;
  for (; at < end && count < kMost && at - start < UINT16_MAX; at = NextField(at, end), ++count) {
    fields_[count] = *at;
    starts_[count] = at + 1 - start;
  }
  count_ = count;
  whole_ = at >= end;
}

std::string_view Fields::Text(Field field) const {
  std::string_view value = Find(field);
  return TakeText(value);
}

void FieldWriter::SetText(Field field, std::string_view text) {
  IsAscii(text) ? SetVerbatim(field, text) : SetVerbatim(field, utf8::replace_invalid(text));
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
