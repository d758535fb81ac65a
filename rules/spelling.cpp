#include "rules/spelling.h"

#include <algorithm>
#include <numeric>

namespace tezlens {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string NearestWord(std::string_view given, const std::vector<std::string>& words) {
  std::string nearest;
  size_t least = 3;  // Two swapped letters are two edits.
  for (const std::string& word : words) {
    const size_t distance = EditDistance(given, word);
    if (distance >= least || 2 * distance > std::max(given.size(), word.size())) continue;
    least = distance;
    nearest = word;
  }
  return nearest;
}

}  // namespace tezlens
