#include "rules/advice/file_selection.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tezlens {
namespace {

/// A path without its scheme, host and outer slashes.
std::string_view Bare(std::string_view path) {
  if (const size_t scheme = path.find("://"); scheme != std::string_view::npos) {
    path.remove_prefix(std::min(path.find('/', scheme + 3), path.size()));
  }
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  return path;
}

/// The length of the folder that holds every file. Names within it may well start with a dot.
size_t SharedFolder(const std::vector<ListedFile>& listing) {
  if (listing.empty()) return 0;
  std::string_view shared = listing[0].path;
  for (const ListedFile& file : listing) {
    shared = shared.substr(0, std::ranges::mismatch(shared, file.path).in1 - shared.begin());
  }
  return shared.rfind('/') + 1;
}

bool IsHidden(std::string_view path) {
  for (size_t name = 0, end = 0; end != std::string_view::npos; name = end + 1) {
    end = path.find('/', name);
    const std::string_view part = path.substr(name, end - name);
    const bool is_partition = end != std::string_view::npos && part.find('=') != std::string::npos;
    if ((part.starts_with('_') || part.starts_with('.')) && !is_partition) return true;
  }
  return false;
}

bool InLoggedDirectory(const Vertex& vertex, std::string_view path) {
  path = Bare(path);
  for (const Input& input : vertex.inputs) {
    for (const std::string& logged : input.paths) {
      const std::string_view directory = Bare(logged);
      const size_t at = directory.empty() ? std::string_view::npos : path.find(directory);
      if (at != std::string_view::npos && (at == 0 || path[at - 1] == '/') &&
          path.substr(at + directory.size()).starts_with('/')) {
        return true;
      }
    }
  }
  return false;
}

bool InTableFolder(const Vertex& vertex, const std::string& path) {
  return std::ranges::any_of(vertex.inputs, [&](const Input& input) {
    return !input.table.empty() && ("/" + path).find("/" + input.table + "/") != std::string::npos;
  });
}

/// 0 if every total that the log has agrees.
double Distance(const Vertex& vertex, const FileSelection& selection) {
  const auto apart = [](const Number& logged, double listed) {
    return logged > 0 ? std::abs(std::log((listed + 1) / (logged.value_or(0) + 1.0))) : 0;
  };
  const Number& bytes =
      vertex.counters.split_bytes || vertex.orc ? vertex.counters.split_bytes : vertex.total_length;
  return apart(vertex.input_files, selection.files.size()) + apart(bytes, selection.bytes);
}

}  // namespace

FileSelection SelectFiles(const Vertex& vertex, const std::vector<ListedFile>& listing) {
  const size_t shared = SharedFolder(listing);
  const auto select = [&](bool related, const std::function<bool(const std::string&)>& wanted) {
    FileSelection selection{.related = related};
    for (const ListedFile& file : listing) {
      if (IsHidden(std::string_view(file.path).substr(shared)) || !wanted(file.path)) continue;
      selection.files.push_back(&file);
      selection.bytes += file.size;
    }
    return selection;
  };
  FileSelection best = select(false, [](const std::string&) { return true; });
  best.related = vertex.total_length == best.bytes;
  for (const FileSelection& narrower :
       {select(true, [&](const std::string& path) { return InTableFolder(vertex, path); }),
        select(true, [&](const std::string& path) { return InLoggedDirectory(vertex, path); })}) {
    if (!narrower.files.empty() && Distance(vertex, narrower) <= Distance(vertex, best)) {
      best = narrower;
    }
  }
  return best;
}

}  // namespace tezlens
