#include "src/render/rules.h"

#include <iostream>

#include "src/audit/config.h"
#include "src/cli/command.h"

namespace tezlens {
namespace {

class RulesCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {
        "rules",
        "List the audit rules, or document one",
        {"tezlens rules", "tezlens rules small-files", "tezlens rules --format toml > audit.toml"},
        {{"ID", "RULE", "The rule to document", &id_},
         FormatOption(&format_, {"text", "json", "markdown", "toml"})}};
  }

  ExitCode Run() override {
    const std::vector<Rule> rules = id_.empty() ? AuditRules() : std::vector{RuleNamed(id_)};
    if (format_ == "json") {
      PrintRulesJson(std::cout, rules);
    } else if (format_ == "toml") {
      PrintRulesToml(std::cout, rules);
    } else if (!id_.empty()) {
      PrintRulePage(std::cout, rules.front());
    } else if (format_ == "markdown") {
      PrintRuleReference(std::cout, rules);
    } else {
      PrintRuleList(std::cout, rules);
    }
    return kExitDone;
  }

 private:
  std::string id_;
  std::string format_;
};

const RegisterCommand<RulesCommand> kRulesCommand;

}  // namespace
}  // namespace tezlens
