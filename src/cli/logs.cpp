#include "src/cli/logs.h"

#include <unistd.h>

#include "parsers/secrets/secrets.h"
#include "src/cli/input_notes.h"
#include "src/format/terminal.h"
#include "src/ingest/pipeline.h"
#include "src/store/open.h"

namespace tezlens {

std::vector<Option> Logs::Options(std::vector<Option> others) {
  others.insert(
      others.begin(),
      {{"INPUT", "PATH", "Log files, folders or archives; - or nothing for stdin", &inputs},
       {"--db", "FILE", "Read this database in place of logs", &db}});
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
    database_ = OpenForReading(db);
    return *database_;
  }
  if (inputs.empty() && isatty(STDIN_FILENO) != 0)
    PrintNote("reading stdin: paste a log, then press Ctrl-D");
  database_ = OpenTemporary();
  IngestOptions options{.inputs = inputs.empty() ? std::vector<std::string>{"-"} : inputs,
                        .on_input = on_input};
  InputNotes notes(options);
  const IngestTotals totals = Ingest(*database_, options);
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
  for (const std::string& input : inputs)
    arguments += (arguments.empty() ? "" : " ") + quoted(input);
  const bool secret = WithoutSecrets(arguments) != arguments;
  return arguments.empty() || arguments == "-" || inputs.size() > 3 || secret ? "LOGS" : arguments;
}

Option IdOption(std::string* id) {
  return {"--id", "ID", "Only this application, DAG or Hive query", id};
}

}  // namespace tezlens
