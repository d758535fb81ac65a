#include "parsers/log/literals.h"

#include <hs.h>

#include <algorithm>
#include <numeric>

#include "parsers/error.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

[[noreturn]] void Fail(const std::string& cause) {
  throw Error("cannot start the log scanner", cause,
              "run tezlens on a processor with SSE4.2 or NEON, and with free memory");
}

/// Vectorscan matches eight bytes at full speed, and by itself takes a literal's last eight. Those
/// are often the commonest ("FINISHED", "vertex_"), so the rarest are chosen here instead.
constexpr size_t kKeyBytes = 8;

/// What most lines of a Tez log are made of. It affects speed only.
constexpr std::string_view kCommonText =
    "INFO [Dispatcher thread: Central] impl.VertexImpl: TaskAttemptImpl for vertex: vertex_ "
    "vertexName= vertexId= taskId=task_ attempt_ container_ AMContainer container_ containerId= "
    "ContainerLauncherImpl YarnTaskSchedulerService: TaskSchedulerEventHandler [InputInitializer "
    "initializer parallelism history.HistoryEventHandler: [HISTORY][DAG:dag_][Event:TASK_ATTEMPT_"
    "FINISHED]: _STARTED]: CONTAINER_ Writing event TASK_STARTED TASK_FINISHED [Event:VERTEX_DATA "
    "to "
    "history Transitioned from due to event Processing the event request for task: resource: "
    "<memory: "
    "status=SUCCEEDED, diagnostics=, counters=Counters: org.apache.tez.common.counters. "
    "DAGAppMaster ShuffleVertexManager Received _BYTES_READ= INPUT_RECORDS OUTPUT_ "
    "numCompletedTasks completed started failed Source task Resolved "
    "/default-rack events for Sending Assigning Allocation priority splits Number of Starting "
    "Setting the and tion ing ed TaskParallelism ParallelismSpec DAGName : VertexName: Reducer ";

/// Where the key of `literal` starts: the part that shares least with kCommonText.
size_t KeyOffset(std::string_view literal) {
  if (literal.size() <= kKeyBytes) return 0;
  // For each place in the literal, the longest run from there that is common.
  std::vector<size_t> runs(literal.size());
  for (size_t at = 0, run = 0; at < literal.size(); runs[at++] = run) {
    run -= run > 0 ? 1 : 0;
    while (run < kKeyBytes && at + run < literal.size() &&
           Contains(kCommonText, literal.substr(at, run + 1)))
      ++run;
  }
  std::pair<size_t, size_t> best = {SIZE_MAX, 0};
  for (size_t from = 0; from + kKeyBytes <= literal.size(); ++from) {
    size_t cost = 0;
    for (size_t i = 0; i < kKeyBytes; ++i) {
      const size_t run = std::min(runs[from + i], kKeyBytes - i);
      cost += run * run * run;
    }
    best = std::min(best, {cost, from});
  }
  return best.second;
}

struct Compiled {
  Compiled() {
    for (const Message& message : Messages()) {
      auto known = std::ranges::find(literals, message.literal, &Literal::text);
      if (known == literals.end())
        known = literals.insert(known, {message.literal, KeyOffset(message.literal)});
      known->messages.push_back(&message);
    }
    std::vector<const char*> texts;
    std::vector<size_t> sizes;
    for (const Literal& literal : literals) {
      texts.push_back(literal.text.data() + literal.key_offset);
      sizes.push_back(std::min(literal.text.size(), kKeyBytes));
    }
    std::vector<unsigned> ids(literals.size());
    std::iota(ids.begin(), ids.end(), 0);
    const std::vector<unsigned> flags(literals.size());
    hs_compile_error_t* error = nullptr;
    hs_database_t* compiled = nullptr;
    if (hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(), ids.size(),
                             HS_MODE_BLOCK, nullptr, &compiled, &error) != HS_SUCCESS) {
      Fail(error->message);
    }
    database.reset(compiled);
  }

  std::vector<Literal> literals;
  std::unique_ptr<hs_database_t, int (*)(hs_database_t*)> database{nullptr, hs_free_database};
};

const Compiled& AllLiterals() {
  static const Compiled kCompiled;
  return kCompiled;
}

}  // namespace

LiteralFinder::LiteralFinder()
    : literals_(AllLiterals().literals.data()), scratch_(nullptr, hs_free_scratch) {
  hs_scratch_t* scratch = nullptr;
  if (hs_alloc_scratch(AllLiterals().database.get(), &scratch) != HS_SUCCESS)
    Fail("no scratch space");
  scratch_.reset(scratch);
}

int LiteralFinder::Collect(unsigned id, unsigned long long, unsigned long long end, unsigned,
                           void* context) {
  LiteralFinder& finder = *static_cast<LiteralFinder*>(context);
  const Literal& literal = finder.literals_[id];
  const size_t before = literal.key_offset + std::min(literal.text.size(), kKeyBytes);
  if (end < before || !finder.text_.substr(end - before).starts_with(literal.text)) return 0;
  std::vector<Found>& found = finder.found_;
  auto place = found.end();
  while (place != found.begin() && (place - 1)->at > end - before) --place;
  found.insert(place, {&literal, end - before});
  // Only one huge line of nothing but literals has this many, and it must not exhaust memory.
  return found.size() < (1 << 20) ? 0 : 1;
}

const std::vector<LiteralFinder::Found>& LiteralFinder::Find(std::string_view text) {
  found_.clear();
  text_ = text;
  if (!text.empty())
    hs_scan(AllLiterals().database.get(), text.data(), text.size(), 0, scratch_.get(), Collect,
            this);
  return found_;
}

}  // namespace tezlens
