#include "src/fetch/mixed_inputs.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "parsers/text.h"
#include "src/fetch/yarn_logs.h"

namespace tezlens {
namespace {

std::vector<std::string> ResourceManagersIn(const std::string& list) {
  std::vector<std::string> servers;
  re2::StringPiece rest(list);
  for (std::string each; RE2::FindAndConsume(&rest, R"(([^,\s]+))", &each);)
    servers.push_back(OriginOf(Contains(each, "://") ? each : "http://" + each));
  if (servers.empty() || std::ranges::count(servers, "") > 0) {
    throw Error("cannot use --yarn", "it is not http(s)://HOST:PORT",
                "give the ResourceManager's web address, such as http://master:8088", kExitUsage);
  }
  return servers;
}

}  // namespace

bool IsUrl(const std::string& input) {
  static const RE2 kUrl("^([A-Za-z][A-Za-z0-9+.-]+)://", RE2::Latin1);
  std::string scheme;
  std::error_code missing;
  return RE2::PartialMatch(input, kUrl, &scheme) && scheme != "file" &&
         !std::filesystem::exists(input, missing);
}

bool IsYarnId(const std::string& input) {
  static const RE2 kId(R"(application_\d+_\d+|dag_\d+_\d+_\d+)");
  std::error_code missing;
  return RE2::FullMatch(input, kId) && TezId::Parse(input) &&
         !std::filesystem::exists(input, missing);
}

MixedInputs::MixedInputs(const std::vector<std::string>& inputs, const FetchOptions& options,
                         Fetcher::IsUnchanged is_unchanged)
    : stores_(options.s3), fetcher_([this] { return Find(); }, std::move(is_unchanged)) {
  // The cluster's own settings must be known before an hdfs:// URL is opened.
  if (!options.yarn.empty()) Yarn(options.yarn)->AddSettingsTo(stores_.conf());
  std::set<std::string> applications;
  for (const std::string& input : inputs) {
    if (IsUrl(input)) {
      finders_.push_back(stores_.Walk(Location::Parse(input), options.wanted, /*must_exist=*/true));
    } else if (IsYarnId(input) && Yarn(options.yarn) != nullptr) {
      Wanted wanted;
      wanted.SetId(input);
      if (applications.insert(wanted.application.ApplicationId()).second)
        finders_.push_back(std::make_unique<YarnLogs>(*yarn_, stores_, wanted));
    } else {
      local_inputs_.push_back(input);
    }
  }
  if (!options.yarn.empty() && applications.empty())
    finders_.push_back(std::make_unique<YarnLogs>(*yarn_, stores_, options.wanted));
  local_.emplace(local_inputs_);
}

YarnClient* MixedInputs::Yarn(const std::string& named) {
  if (yarn_) return yarn_.get();
  std::vector<std::string> servers =
      named.empty() ? stores_.conf().ResourceManagers() : ResourceManagersIn(named);
  if (!servers.empty()) yarn_ = std::make_unique<YarnClient>(std::move(servers), stores_.options());
  return yarn_.get();
}

std::optional<FoundLog> MixedInputs::Find() {
  for (; next_finder_ < finders_.size(); ++next_finder_) {
    if (std::optional<FoundLog> log = finders_[next_finder_]->Next()) return log;
  }
  return std::nullopt;
}

std::optional<InputFile> MixedInputs::Next() {
  if (std::optional<InputFile> file = local_->Next()) return file;
  return fetcher_.Next();
}

std::unique_ptr<Stream> MixedInputs::Open(const InputFile& file) {
  return file.open_remote ? file.open_remote() : local_->Open(file);
}

bool MixedInputs::left_out() const {
  return std::ranges::any_of(finders_, [](const auto& finder) { return finder->left_out(); });
}

}  // namespace tezlens
