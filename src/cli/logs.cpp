#include "src/cli/logs.h"

#include <unistd.h>

#include "parsers/secrets/secrets.h"
#include "src/cli/input_notes.h"
#include "src/format/terminal.h"
#include "src/ingest/pipeline.h"
#include "src/store/open.h"

namespace tezlens {

std::vector<Option> Logs::Options(std::vector<Option> others) {
  others.insert(others.begin(), {InputOption(&inputs),
                                 {"--db", "FILE", "Read this database in place of logs", &db}});
  remote.AddTo(&others, &inputs);
  return others;
}

Database& Logs::Open() {
  if (!db.empty()) {
    if (!inputs.empty()) {
      const std::string for_id = RemedyForId(inputs.front());
      throw Error("cannot read both logs and a database", "INPUT and --db were both given",
                  for_id.empty()
                      ? "add the logs first: tezlens ingest --db " + db + " " + inputs.front()
                      : for_id,
                  kExitUsage);
    }
    if (!remote.yarn.empty()) {
      throw Error("cannot read both logs and a database", "--yarn and --db were both given",
                  "add the logs first: tezlens ingest --db " + db + " --yarn URL", kExitUsage);
    }
    database_ = OpenForReading(db);
    return *database_;
  }
  if (!named() && isatty(STDIN_FILENO) != 0)
    PrintNote("reading stdin: paste a log, then press Ctrl-D");
  database_ = OpenTemporaryWithoutTables();
  IngestOptions options{.inputs = named() ? inputs : std::vector<std::string>{"-"},
                        .before_storing = [this] { BringUpToDate(*database_); },
                        .on_input = on_input};
  const std::unique_ptr<MixedInputs> mixed = remote.Open(options);
  InputNotes notes(options, mixed.get());
  const IngestTotals totals =
      mixed ? Ingest(*database_, *mixed, options) : Ingest(*database_, options);
  notes.Finish(totals);
  damaged_ = totals.damaged > 0;
  return *database_;
}

std::string Logs::Arguments() const {
  const auto quoted = [](const std::string& text) {
    if (text.find_first_of(" '\"$`\\&|;<>()*?[]{}!#~") == std::string::npos) return Printable(text);
    std::string result = "'";
    for (const char c : Printable(text)) result += c == '\'' ? "'\\''" : std::string(1, c);
    return result + "'";
  };
  if (!db.empty()) return "--db " + quoted(db);
  std::string arguments;
  std::vector<std::string> words =
      remote.Fetches(inputs) ? remote.Words() : std::vector<std::string>();
  words.insert(words.begin(), inputs.begin(), inputs.end());
  for (const std::string& word : words) arguments += (arguments.empty() ? "" : " ") + quoted(word);
  const bool secret = WithoutSecrets(arguments) != arguments;
  return arguments.empty() || arguments == "-" || inputs.size() > 3 || secret ? "LOGS" : arguments;
}

Option IdOption(std::string* id) {
  return {"--id", "ID", "Only this application, DAG or Hive query", id};
}

}  // namespace tezlens
