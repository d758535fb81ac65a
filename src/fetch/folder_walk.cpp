#include "src/fetch/folder_walk.h"

#include <algorithm>
#include <utility>

#include "parsers/text.h"
#include "src/remote/retries.h"

namespace tezlens {
namespace {

constexpr size_t kListingsAhead = 16;
constexpr size_t kMostDeniedShown = 10;

}  // namespace

FolderWalk::FolderWalk(RemoteStore& store, std::string path, const Wanted& wanted, bool must_exist)
    : store_(store),
      path_(std::move(path)),
      one_application_(wanted.application.has_application()),
      must_exist_(must_exist),
      choice_(wanted, path_.empty() ? 0 : path_.size() + 1, store.lists_open_files()) {}

std::optional<FoundLog> FolderWalk::Next() {
  if (!std::exchange(begun_, true)) Begin();
  while (found_.empty() && !listings_.empty()) TakePage();
  if (found_.empty()) End();
  if (found_.empty()) return std::nullopt;
  FoundLog next = std::move(found_.front());
  found_.pop_front();
  return next;
}

void FolderWalk::Begin() {
  if (path_.empty()) return Enter("");
  const std::string url = store_.UrlOf(path_);
  const bool has_folders = !store_.lists_flat();
  if (must_exist_) {
    otherwise_ = {.file = {url},
                  .named = true,
                  .failure = Error("cannot read " + url, "there is no such file or folder",
                                   "check the URL, which takes whole names and no wildcard")};
  }
  try {
    const std::optional<ListedObject> object = store_.Find(path_);
    if (!object && has_folders) return;
    if (object) otherwise_.reset();
    if (object && !object->path.ends_with('/')) {
      otherwise_ = {store_.FileOf(*object), /*named=*/true, choice_.MayBeOpen(*object)};
      // An empty object may only mark a folder.
      if (object->size > 0 || has_folders) return;
    }
  } catch (const RemoteError& error) {
    otherwise_ = {.file = {url}, .named = true, .failure = error};
    // Rights to a prefix do not cover the key that it would be without its slash.
    if (has_folders || error.kind() != Refusal::kDenied) return;
  }
  Enter(path_ + "/");
}

void FolderWalk::Enter(const std::string& folder) {
  listings_.push_back(
      {Pager({.prefix = folder, .one_level = !store_.lists_flat(), .stamps = true})});
}

void FolderWalk::AskAhead() {
  const size_t count = std::min(listings_.size(), kListingsAhead);
  for (auto listing = listings_.rbegin(); listing != listings_.rbegin() + count; ++listing) {
    if (listing->page.valid()) continue;
    listing->page = std::async(
        std::launch::async,
        [&store = store_, request = listing->pager.request()] { return store.List(request); });
  }
}

bool FolderWalk::Advance(Pager& pager, const ListPage& page) const {
  if (!pager.Advance(page)) return false;
  const std::string& folder = pager.request().prefix;
  if (store_.lists_flat()) {
    if (page.objects.empty()) return true;
    const std::string& last = page.objects.back().path;
    std::string up_to = choice_.UnwantedUpTo(last);
    if (up_to > std::max(last, pager.request().start_after)) pager.JumpPast(std::move(up_to));
    return true;
  }
  // The token is the page's last name. HDFS sorts bytes as signed, which only ASCII does not
  // notice.
  const std::string last = folder + page.next_token;
  std::string up_to = choice_.UnwantedUpTo(last + "/");
  if (up_to > last && up_to.starts_with(folder) && up_to.find('/', folder.size()) == kNpos &&
      IsAscii(up_to.substr(folder.size()) + page.next_token)) {
    pager.JumpPast(std::move(up_to));
  }
  return true;
}

void FolderWalk::TakePage() {
  AskAhead();
  Listing listing = std::move(listings_.back());
  listings_.pop_back();
  const std::string folder = listing.pager.request().prefix;
  try {
    const ListPage page = listing.page.get();
    if (!page.objects.empty() || !page.directories.empty()) otherwise_.reset();
    for (const ListedObject& object : page.objects) {
      if (object.path.ends_with('/') || object.path.ends_with("_$folder$")) continue;
      const std::vector<ListedObject> chosen = choice_.Offer(object);
      left_out_ |= chosen.empty();
      for (const ListedObject& file : chosen) Add(file);
    }
    if (Advance(listing.pager, page)) listings_.push_back(std::move(listing));
    for (auto child = page.directories.rbegin(); child != page.directories.rend(); ++child) {
      choice_.UnwantedUpTo(*child).empty() ? Enter(*child) : void(left_out_ = true);
    }
  } catch (const Error& error) {
    // An empty object that may be read needs no listing.
    if (!otherwise_ || otherwise_->failure) {
      otherwise_.reset();
      Fail(folder, error);
    }
  }
  AskAhead();
}

void FolderWalk::Add(const ListedObject& file) {
  const PathFacts facts = FactsOfPath(file.path);
  found_application_ |= facts.id.has_application();
  const bool aggregated = !facts.application_folder.empty() &&
                          facts.application_folder.size() + facts.name.size() == file.path.size();
  if (aggregated && facts.name.ends_with("-checksum")) return;
  if (aggregated && facts.name.ends_with(".tmp")) {
    found_.push_back({.file = {store_.UrlOf(file.path)}, .skipped = "YARN is still writing it"});
  } else {
    found_.push_back({.file = store_.FileOf(file), .may_be_open = choice_.MayBeOpen(file)});
  }
}

void FolderWalk::Fail(const std::string& path, const Error& error) {
  FoundLog failed{.file = {store_.UrlOf(path)}, .failure = error};
  const auto* remote = dynamic_cast<const RemoteError*>(&error);
  const bool denied = remote != nullptr && remote->kind() == Refusal::kDenied;
  // Only a user's folder, above those that YARN names, can be taken for somebody else's.
  if (!one_application_ || !denied || store_.lists_flat() ||
      std::count(path.begin() + std::min(path.size(), path_.size() + 1), path.end(), '/') != 1) {
    found_.push_back(std::move(failed));
  } else if (denied_.size() < kMostDeniedShown) {
    denied_.push_back(std::move(failed));
  }
}

void FolderWalk::End() {
  if (otherwise_) found_.push_back(*std::exchange(otherwise_, std::nullopt));
  if (!found_application_) found_.insert(found_.end(), denied_.begin(), denied_.end());
  denied_.clear();
}

}  // namespace tezlens
