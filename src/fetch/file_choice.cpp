#include "src/fetch/file_choice.h"

#include <algorithm>
#include <utility>

#include "src/format/time.h"

namespace tezlens {
namespace {

/// For clocks that differ, and for a query that was compiled well before its DAG started.
constexpr int64_t kSlackMs = 3'600'000;
constexpr int64_t kLongestOpenMs = 7 * kDayMs;
/// Beyond so many, old files are read, not remembered.
constexpr size_t kMostHeld = 50'000;

}  // namespace

std::string FileChoice::UnwantedUpTo(const std::string& path) const {
  // A cluster's containers/ is listed before its node/. Folders may be asked about ahead of turn.
  if (wanted_.application.has_application() && !path.ends_with('/')) {
    const PathFacts facts = FactsOfPath(path);
    if (facts.on_node && facts.cluster_folder.size() > start_ &&
        (!seen_ || seen_->cluster_folder != facts.cluster_folder)) {
      return PastFolder(facts.cluster_folder);
    }
  }
  return tezlens::UnwantedUpTo(path, start_, wanted_);
}

bool FileChoice::MayBeOpen(const ListedObject& file) const {
  return open_files_ && file.modified_ms.value_or(INT64_MAX) > NowMs() - kLongestOpenMs &&
         !file.path.ends_with(".gz") && FactsOfPath(file.path).application_folder.empty();
}

bool FileChoice::IsRecent(const ListedObject& file) const {
  return !wanted_.since || !file.modified_ms || *file.modified_ms >= *wanted_.since - kSlackMs ||
         MayBeOpen(file);
}

bool FileChoice::CoversWantedTime(const ListedObject& file, const PathFacts& facts) const {
  int64_t until = wanted_.until.value_or(INT64_MAX);
  if (seen_ && seen_->first_ms <= seen_->last_ms && (facts.on_node || facts.hive_history)) {
    // An open file has the time at which it was opened, and Hive opens one each day.
    const int64_t before = facts.hive_history ? 2 * kDayMs : kDayMs;
    if (file.modified_ms.value_or(INT64_MAX) < seen_->first_ms - before) return false;
    until = std::min(until, seen_->last_ms);
  }
  if (facts.day_ms && *facts.day_ms - kDayMs >= until) return false;
  if (facts.hive_history && *facts.day_ms + 2 * kDayMs <= wanted_.since.value_or(INT64_MIN))
    return false;
  return IsRecent(file);
}

std::vector<ListedObject> FileChoice::OfferOfApplication(ListedObject file,
                                                         const PathFacts& facts) {
  const std::string application = facts.id.ApplicationId();
  const bool in_folder = !facts.application_folder.empty();
  if (folder_ != facts.application_folder) {
    folder_ = facts.application_folder;
    held_in_folder_.clear();
  }
  if (!IsRecent(file)) {
    if (!in_folder && facts.id.dag >= 0) return {};
    if (!recent_applications_.contains(application) &&
        (in_folder ? held_in_folder_.size() : held_elsewhere_.size()) < kMostHeld) {
      in_folder ? held_in_folder_.push_back(std::move(file))
                : void(held_elsewhere_.emplace(application, std::move(file)));
      return {};
    }
  }
  recent_applications_.insert(application);
  std::vector<ListedObject> chosen = std::exchange(held_in_folder_, {});
  while (auto held = held_elsewhere_.extract(application))
    chosen.push_back(std::move(held.mapped()));
  chosen.push_back(std::move(file));
  return chosen;
}

std::vector<ListedObject> FileChoice::Offer(ListedObject file) {
  if (wanted_.everything()) return {std::move(file)};
  const std::string path = file.path;
  if (!UnwantedUpTo(path).empty()) return {};
  const PathFacts facts = FactsOfPath(path);
  if (!facts.id.has_application()) {
    if (!CoversWantedTime(file, facts)) return {};
  } else if (wanted_.application.has_application()) {
    if (!seen_) seen_ = Seen();
    seen_->cluster_folder = facts.cluster_folder;
    if (file.modified_ms) {
      seen_->first_ms = std::min(seen_->first_ms, *file.modified_ms);
      seen_->last_ms = std::max(seen_->last_ms, MayBeOpen(file) ? NowMs() : *file.modified_ms);
    }
  } else if (wanted_.since) {
    return OfferOfApplication(std::move(file), facts);
  }
  return {std::move(file)};
}

}  // namespace tezlens
