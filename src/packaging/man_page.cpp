#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "src/packaging/manual.h"

namespace tezlens {
namespace {

constexpr std::string_view kPage = R"(.TH TEZLENS 1 "" "tezlens {}" "User Commands"
.nh
.ad l
.SH NAME
tezlens \- explain the task counts of Hive on Tez from its logs
.SH SYNOPSIS
.B tezlens
.I COMMAND
[\fIOPTIONS\fR] [\fIARGUMENTS\fR]
.br
.B tezlens
[\fICOMMAND\fR]
.B \-\-help
.br
.B tezlens \-\-version
.SH DESCRIPTION
.B tezlens
reads hive.log and the logs of Tez application masters, recomputes each vertex's task count,
and says what set it.
Results go to stdout; progress, warnings and summaries go to stderr.
.SH COMMANDS
{}.SH EXIT STATUS
.IP {}
Done.
.IP {}
A mismatch, or a finding at the level of \-\-fail\-on.
.IP {}
The command line is wrong.
.IP {}
A file, the network or the database failed, or an input is damaged.
.IP {}
Nothing was found.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.TP
.B TMPDIR
Where temporary files go.
.TP
.B HADOOP_USER_NAME
The default of \-\-user for a metastore.
.TP
.BR AWS_PROFILE ", " AWS_ACCESS_KEY_ID ", " AWS_REGION ", " AWS_ENDPOINT_URL ", ..."
Settings for AWS; credentials.md describes them.
.SH SEE ALSO
The manual, in share/doc/tezlens below the prefix that tezlens is installed in.
)";

/// Text that roff prints as it is, even at the start of a line.
std::string Roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  boost::replace_all(text, "'", "\\(aq");
  boost::replace_all(text, "`", "\\(ga");
  boost::replace_all(text, "\n", "\n\\&");
  return "\\&" + text;
}

std::string OptionEntry(const Option& option) {
  std::string term = fmt::format("\\f{}{}\\fR", IsPositional(option) ? 'I' : 'B',
                                 Roff(boost::replace_all_copy(option.name, ",", ", ")));
  if (!IsPositional(option) && TakesValue(option)) {
    const std::string choices = fmt::format("{}", fmt::join(option.choices, "|"));
    term += fmt::format(" \\fI{}\\fR", Roff(choices.empty() ? option.value : choices));
  }
  return fmt::format(".TP\n{}{}{}\n{}\n", term, IsRepeatable(option) ? " ..." : "",
                     option.required ? " (required)" : "", Roff(option.help));
}

}  // namespace

std::string ManPage(const CommandSpecs& commands, const std::string& version) {
  std::string text;
  for (const CommandSpec& command : commands) {
    text += fmt::format(".SS tezlens {}\n{}\n", Roff(command.name), Roff(command.summary));
    for (const Option& option : command.options) text += OptionEntry(option);
    text += ".PP\nExamples:\n.RS\n";
    for (const std::string& example : command.examples) text += Roff(example) + "\n.br\n";
    text += ".RE\n";
  }
  return fmt::format(kPage, version, text, +kExitDone, +kExitFinding, +kExitUsage, +kExitIo,
                     +kExitNothingFound);
}

}  // namespace tezlens
