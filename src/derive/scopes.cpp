#include "src/derive/scopes.h"

#include <algorithm>
#include <cctype>

#include "parsers/hash.h"
#include "parsers/moved_line.h"
#include "parsers/text.h"
#include "rules/model/java.h"

namespace tezlens {

SharedText Scopes::Shared(std::string_view text) {
  constexpr size_t kRemembered = 512;
  if (text.empty()) return {};
  texts_.resize(kRemembered);
  SharedText& known = texts_[HashOf(text) % kRemembered];
  if (!SameName(known, text)) known = SharedText(text);
  return known;
}

Position Scopes::At(const Observation& observation) {
  // Task logs bring a source each, so only the latest are shared.
  for (size_t back = 1; back <= std::min<size_t>(sources_.size(), 8); ++back) {
    const auto& source = sources_[sources_.size() - back];
    if (SameName(*source, observation.source)) return {source, CitedLine(observation.line)};
  }
  return {sources_.emplace_back(std::make_shared<std::string>(observation.source)),
          CitedLine(observation.line)};
}

Number Scopes::NumberOf(const Observation& observation, Field field) {
  const std::optional<int64_t> number = observation.Number(field);
  return number ? Number(*number, At(observation)) : Number();
}

Fact<bool> Scopes::FlagOf(const Observation& observation, Field field) {
  const std::optional<int64_t> number = observation.Number(field);
  return number ? Fact<bool>(*number != 0, At(observation)) : Fact<bool>();
}

Fact<std::string> Scopes::TextOf(const Observation& observation, Field field) {
  const std::string_view text = observation.Text(field);
  return text.empty() ? Fact<std::string>() : Fact<std::string>(std::string(text), At(observation));
}

void AddTo(Number& sum, const Number& term) {
  if (term) sum = sum ? Number(java::Add(*sum, *term), sum.at) : term;
}

CounterList CounterListOf(Scopes& scopes, const Observation& observation) {
  const std::optional<int64_t> names = observation.Number(Field::kCounterNames);
  if (!names) return {};
  return {*names, scopes.List(PairList::kCounterNames, *names),
          SharedText(observation.Text(Field::kCounterValues))};
}

void ReadSettings(Scopes& scopes, const Observation& observation, Configuration& configuration) {
  const Position at = scopes.At(observation);
  for (std::string_view ids = observation.Text(Field::kSettings); ids.size() > 1;) {
    ids.remove_prefix(1);
    const int64_t id = TakeInteger(ids).value_or(0);
    configuration.parts.push_back({id, scopes.List(PairList::kSettings, id), at});
  }
}

void ReadCounters(Scopes& scopes, const Observation& observation, Counters& counters) {
  if (!counters.all && (counters.all = CounterListOf(scopes, observation)))
    counters.all_at = scopes.At(observation);
  Default(counters.bytes_read, scopes.NumberOf(observation, Field::kBytesRead));
  Default(counters.split_bytes, scopes.NumberOf(observation, Field::kSplitBytes));
  Default(counters.input_records, scopes.NumberOf(observation, Field::kTableRows));
  Default(counters.output_bytes, scopes.NumberOf(observation, Field::kOutputBytes));
  Default(counters.shuffle_bytes, scopes.NumberOf(observation, Field::kShuffleBytes));
  Default(counters.cpu_ms, scopes.NumberOf(observation, Field::kCpuMs));
  Default(counters.gc_ms, scopes.NumberOf(observation, Field::kGcMs));
}

Fact<std::string> StateOf(Scopes& scopes, const Observation& observation) {
  Fact<std::string> state = scopes.TextOf(observation, Field::kState);
  if (!state) return state;
  for (char& c : *state) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (*state == "FINISHED") *state = "SUCCEEDED";
  return state;
}

std::optional<int64_t> Elapsed(const Observation& observation, Field from, Field to) {
  const std::optional<int64_t> start = observation.Number(from);
  const std::optional<int64_t> end = observation.Number(to);
  if (!start || !end || *end < *start) return std::nullopt;
  return *end - *start;
}

}  // namespace tezlens
