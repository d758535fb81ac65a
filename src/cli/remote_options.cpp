#include "src/cli/remote_options.h"

#include <algorithm>
#include <mutex>

#include "src/cli/dag_filter.h"
#include "src/cli/partition_options.h"

namespace tezlens {
namespace {

std::string* TextOptionNamed(const std::vector<Option>& options, const std::string& name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : std::get<std::string*>(found->target);
}

}  // namespace

Option InputOption(std::vector<std::string>* inputs) {
  return {
      "INPUT", "PATH",
      "Logs, folders, archives, S3 or HDFS URLs, or an application's id; - or nothing for stdin",
      inputs};
}

void RemoteOptions::AddTo(std::vector<Option>* options, const std::vector<std::string>* inputs) {
  std::string* id = TextOptionNamed(*options, "--id");
  since_ = TextOptionNamed(*options, "--since");
  until_ = TextOptionNamed(*options, "--until");
  options->push_back({.name = "--yarn",
                      .value = "URL",
                      .help = "The ResourceManager to ask for an id's logs, or else for all",
                      .target = &yarn,
                      .after_parsing = [this, id, inputs] {
                        if (id != nullptr) TakeId(id, *inputs);
                      }});
  AddS3Options(&s3, options);
}

void RemoteOptions::TakeId(std::string* id, const std::vector<std::string>& inputs) {
  id_ = id;
  if (id->empty() && std::ranges::count_if(inputs, IsYarnId) == 1)
    *id = *std::ranges::find_if(inputs, IsYarnId);
}

bool RemoteOptions::Fetches(const std::vector<std::string>& inputs) const {
  return !yarn.empty() || std::ranges::any_of(inputs, IsUrl) ||
         std::ranges::any_of(inputs, IsYarnId);
}

Wanted RemoteOptions::ReadWanted(const std::vector<std::string>& inputs) const {
  Wanted wanted;
  if (since_ != nullptr) wanted.since = TimeOption("--since", *since_);
  if (until_ != nullptr) wanted.until = TimeOption("--until", *until_);
  if (id_ != nullptr && !id_->empty()) {
    wanted.SetId(*id_);
    return wanted;
  }
  for (const std::string& input : inputs) {
    if (!input.starts_with("dag_") || !IsYarnId(input)) continue;
    throw Error(
        "cannot take " + input + " beside other ids", "all DAGs of its session would be read",
        "name one DAG at a time, or name " + TezId::Parse(input)->ApplicationId(), kExitUsage);
  }
  return wanted;
}

std::unique_ptr<MixedInputs> RemoteOptions::Open(IngestOptions& options) const {
  if (!Fetches(options.inputs)) return nullptr;
  Fetcher::IsUnchanged is_unchanged;
  if (options.is_unchanged) {
    // The fetching threads ask too.
    options.is_unchanged = [ask = std::move(options.is_unchanged),
                            mutex = std::make_shared<std::mutex>()](const InputFile& file,
                                                                    const std::string& name) {
      const std::lock_guard lock(*mutex);
      return ask(file, name);
    };
    is_unchanged = [&options](const InputFile& file) {
      return options.is_unchanged(file, file.path);
    };
  }
  return std::make_unique<MixedInputs>(
      options.inputs, FetchOptions{s3, yarn, ReadWanted(options.inputs)}, std::move(is_unchanged));
}

std::vector<std::string> RemoteOptions::Words() const {
  std::vector<std::string> words;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {name, value});
  };
  add("--yarn", yarn);
  add("--endpoint", s3.endpoint);
  add("--region", s3.region);
  add("--profile", s3.profile);
  add("--ca-bundle", s3.ca_bundle);
  if (s3.anonymous) words.emplace_back("--no-sign-request");
  if (s3.requester_pays) words.emplace_back("--requester-pays");
  return words;
}

}  // namespace tezlens
