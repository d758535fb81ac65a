#include <re2/re2.h>
#include <strings.h>

#include <algorithm>
#include <set>

#include "parsers/text.h"
#include "src/derive/compilation.h"
#include "src/derive/splits.h"

namespace tezlens {
namespace {

struct Scan {
  std::string_view alias;
  std::vector<std::string_view> paths;
  const Observation* filter = nullptr;
  const Observation* first = nullptr;
};

/// True if `filter` is about the partition columns in `path`, and does not plainly exclude it.
bool Fits(std::string_view filter, std::string_view path) {
  static const RE2 kToken(R"re((\w+)(?: = '([^'\\%]*)'(\))?)?|'(?:[^'\\]|\\.)*')re");
  const bool conjunction =
      !Contains(filter, " or ") && !Contains(filter, "not ") && !Contains(filter, "CASE ");
  bool names_column = false;
  re2::StringPiece rest(filter.data(), filter.size());
  std::string word;
  std::string value;
  std::string closing;
  while (RE2::FindAndConsume(&rest, kToken, &word, &value, &closing)) {
    const size_t at = word.empty() ? kNpos : path.find("/" + word + "=");
    if (at == kNpos) continue;
    names_column = true;
    std::string_view actual = path.substr(at + word.size() + 2);
    actual = actual.substr(0, actual.find('/'));
    if (conjunction && !value.empty() && !closing.empty() && !Contains(actual, "%") &&
        actual != value)
      return false;
  }
  return names_column;
}

/// The pruner logs a scan's filter while optimising, and again just before the scan's directories.
/// A scan without a filter logs none, so the filter before it may be another's.
std::vector<Scan> ReadScans(const Lines& compilation) {
  std::vector<Scan> scans;
  std::set<std::string_view> paths;
  const Observation* previous = nullptr;
  for (const Observation* line : compilation) {
    if (line->kind == EventKind::kScanDirectory) {
      const std::string_view path = line->Text(Field::kPath);
      const bool continues = previous != nullptr && previous->kind == EventKind::kScanDirectory &&
                             scans.back().alias == line->Text(Field::kInput) &&
                             !paths.contains(path);
      if (!continues) {
        const bool filtered = previous != nullptr && previous->kind == EventKind::kFilter;
        scans.push_back({line->Text(Field::kInput), {}, filtered ? previous : nullptr, line});
        paths.clear();
      }
      paths.insert(path);
      scans.back().paths.push_back(path);
    }
    previous = line;
  }
  for (Scan& scan : scans) {
    if (scan.filter == nullptr) continue;
    const std::string_view filter = scan.filter->Text(Field::kFilter);
    if (!Fits(filter, scan.paths.front()) || !Fits(filter, scan.paths.back()))
      scan.filter = nullptr;
  }
  return scans;
}

std::string_view FilterOf(const Scan& scan) {
  return scan.filter == nullptr ? std::string_view() : scan.filter->Text(Field::kFilter);
}

/// The one scan that is this input's, or null. Subqueries may use one alias twice.
const Scan* ScanOf(const Input& input, const std::vector<Scan>& scans, bool only_input) {
  if (input.alias.empty()) return only_input && scans.size() == 1 ? &scans.front() : nullptr;
  std::vector<const Scan*> found;
  for (const Scan& scan : scans) {
    if (strcasecmp(std::string(scan.alias).c_str(), input.alias.c_str()) == 0)
      found.push_back(&scan);
  }
  if (found.size() > 1 && !input.paths.empty()) {
    std::erase_if(found, [&](const Scan* scan) {
      return std::ranges::count(scan->paths, input.paths.front()) == 0;
    });
  }
  const auto alike = [&](const Scan* scan) {
    return scan->paths == found.front()->paths && FilterOf(*scan) == FilterOf(*found.front());
  };
  return !found.empty() && std::ranges::all_of(found, alike) ? found.front() : nullptr;
}

Pruning* DynamicPruningOf(Vertex& vertex, const Input& input) {
  for (Pruning& pruning : vertex.pruning) {
    if (pruning.kind == Pruning::kDynamic && pruning.alias == input.alias) return &pruning;
  }
  return nullptr;
}

void Apply(Scopes& scopes, const Scan& scan, Input& input, Vertex& vertex) {
  const int64_t kept = std::ssize(scan.paths);
  if (Pruning* dynamic = DynamicPruningOf(vertex, input)) {
    if (dynamic->directories_pruned)
      Default(dynamic->directories_kept, std::optional(kept - *dynamic->directories_pruned));
  } else {
    input.paths.assign(scan.paths.begin(), scan.paths.end());
    Default(input.directories, {kept, scopes.At(*scan.first)});
  }
  Default(input.alias, scan.alias);
  input.table = TableOf(scan.paths.front());
  vertex.pruning.insert(vertex.pruning.begin(),
                        {.alias = input.alias,
                         .filter = std::string(FilterOf(scan)),
                         .directories_kept = kept,
                         .at = scopes.At(scan.filter != nullptr ? *scan.filter : *scan.first)});
}

using Unjoined = std::vector<std::pair<Vertex*, Input*>>;

/// Without the directory lines, a filter goes to the one input that it fits. A scan that keeps no
/// directory has no such lines either.
void JoinFilters(Scopes& scopes, const Lines& filters, const Unjoined& inputs) {
  const auto fits = [](const Observation* filter, const Unjoined::value_type& entry) {
    const auto& [vertex, input] = entry;
    return input->paths.empty() ? vertex->input_splits == 0
                                : Fits(filter->Text(Field::kFilter), input->paths.front());
  };
  for (const auto& entry : inputs) {
    const auto& [vertex, input] = entry;
    Lines found = filters;
    std::erase_if(found, [&](const Observation* filter) { return !fits(filter, entry); });
    const bool sure = found.size() == 1 && std::ranges::count_if(inputs, [&](const auto& other) {
                                             return fits(found.front(), other);
                                           }) == 1;
    const bool partitioned = !input->paths.empty() && Contains(input->paths.front(), "=");
    if (!sure && !(partitioned && input->directories)) continue;
    Pruning pruning{
        .alias = input->alias, .directories_kept = input->directories, .at = input->directories.at};
    const Pruning* dynamic = DynamicPruningOf(*vertex, *input);
    if (dynamic != nullptr && pruning.directories_kept)
      *pruning.directories_kept += dynamic->directories_pruned.value_or(0);
    if (sure) {
      pruning.filter = found.front()->Text(Field::kFilter);
      pruning.at = scopes.At(*found.front());
      if (input->paths.empty() && dynamic == nullptr) pruning.directories_kept = 0;
    }
    vertex->pruning.insert(vertex->pruning.begin(), std::move(pruning));
  }
}

}  // namespace

void JoinScans(Scopes& scopes, const Lines& compilation, std::vector<Vertex>& vertices) {
  const std::vector<Scan> scans = ReadScans(compilation);
  std::set<std::string_view> taken;
  for (const Scan& scan : scans) taken.insert(FilterOf(scan));
  Lines filters;
  for (const Observation* line : compilation) {
    if (line->kind == EventKind::kFilter && taken.insert(line->Text(Field::kFilter)).second)
      filters.push_back(line);
  }
  size_t inputs = 0;
  for (const Vertex& vertex : vertices) inputs += vertex.inputs.size();

  if (inputs == 0 && !(scans.empty() && filters.empty())) {
    const auto reads = [](const Vertex& vertex) { return vertex.route != Route::kReducer; };
    const bool one_reader = scans.size() <= 1 && std::ranges::count_if(vertices, reads) == 1;
    Vertex& vertex = one_reader ? *std::ranges::find_if(vertices, reads) : vertices.emplace_back();
    for (const Scan& scan : scans) Apply(scopes, scan, vertex.inputs.emplace_back(), vertex);
    for (const Observation* filter : filters) {
      vertex.pruning.push_back(
          {.filter = std::string(filter->Text(Field::kFilter)), .at = scopes.At(*filter)});
    }
    return;
  }
  Unjoined unjoined;
  for (Vertex& vertex : vertices) {
    for (Input& input : vertex.inputs) {
      const Scan* scan = ScanOf(input, scans, inputs == 1);
      scan != nullptr ? Apply(scopes, *scan, input, vertex)
                      : void(unjoined.emplace_back(&vertex, &input));
    }
  }
  JoinFilters(scopes, filters, unjoined);
}

}  // namespace tezlens
