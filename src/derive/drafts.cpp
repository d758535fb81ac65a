#include "src/derive/drafts.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "parsers/log/threads.h"
#include "src/derive/runs.h"

namespace tezlens {
namespace {

bool NamesVertex(const Observation& line) {
  return HomeOf(line.kind) == Home::kVertex || line.kind == Kind::kProgress ||
         line.kind == Kind::kVertexFailed;
}

/// Empty for a thread whose name was trimmed too far to tell it from the others of its pool.
std::string_view ThreadOf(const Observation& line) {
  const bool trimmed = MayMakeSplits(line.thread) && !Contains(line.thread, "#") &&
                       VertexOfThread(line.thread).empty();
  return trimmed ? std::string_view() : line.thread;
}

std::optional<int64_t> GroupsOf(const Run& run) {
  for (auto line = run.lines.rbegin(); line != run.lines.rend(); ++line) {
    if ((*line)->kind >= Kind::kPacked && (*line)->kind <= Kind::kSplitGroups) {
      return (*line)->Number(Field::kGroups);
    }
  }
  return std::nullopt;
}

class Sorter {
 public:
  Sorter(const Lines& lines, bool anonymous) : anonymous_(anonymous) {
    for (const Observation* line : lines) {
      if (line->id.vertex >= 0 && NamesVertex(*line))
        Find(line->id.vertex, line->Text(Field::kVertex));
    }
    for (const Observation* line : lines) {
      if (NamesVertex(*line)) {
        AddNamed(*line);
      } else if (const Home home = HomeOf(line->kind); home == Home::kThread) {
        AddNeighbour(*line);
      } else if (home == Home::kListing || home == Home::kSplits) {
        AddToRun(*line);
      }
    }
  }

  std::vector<Draft> Finish() {
    for (Work& work : works_) Place(work);
    for (const Observation* line : by_input_) {
      Draft* draft = Reading(line->Text(Field::kInput));
      draft != nullptr ? draft->lines.push_back(line) : void();
      if (draft == nullptr && line->kind == Kind::kInitializerError) nameless_.push_back(line);
    }
    PlaceNameless();
    return {std::make_move_iterator(drafts_.begin()), std::make_move_iterator(drafts_.end())};
  }

 private:
  /// A run, and what is known of its vertex so far.
  struct Work {
    Run run;
    Draft* draft = nullptr;
    std::string_view thread;
  };
  struct Thread {
    Work* work = nullptr;
    Draft* managed = nullptr;  ///< The vertex whose manager this thread set up last.
    const Observation* expected_output = nullptr;
  };

  Draft* Find(int32_t index, std::string_view name) {
    if (index < 0 && name.empty()) return nullptr;
    Draft*& draft = index >= 0 ? by_index_[index] : by_name_[name];
    if (draft == nullptr) draft = &drafts_.emplace_back(Draft{.index = index});
    if (draft->name.empty() && !name.empty()) {
      draft->name = name;
      by_name_.emplace(name, draft);
    }
    return draft;
  }

  void AddNamed(const Observation& line) {
    Draft* draft = Find(line.id.vertex, line.Text(Field::kVertex));
    if (draft == nullptr) {
      (line.kind == Kind::kInitializerError ? by_input_ : nameless_).push_back(&line);
      return;
    }
    draft->lines.push_back(&line);
    const Kind kind = line.kind;
    const bool decision =
        kind == Kind::kReduced || kind == Kind::kNotReduced || kind == Kind::kNotHalved;
    const bool ends = kind == Kind::kInitializerSucceeded || kind == Kind::kInitializerFailed;
    if (ends) return End(*draft, line);
    if (!decision && kind != Kind::kVertexManager && kind != Kind::kInitializerStarted &&
        kind != Kind::kParallelism)
      return;

    Thread& thread = threads_[ThreadOf(line)];
    if (kind == Kind::kVertexManager) thread.managed = draft;
    if (decision && thread.expected_output != nullptr) {
      draft->lines.push_back(std::exchange(thread.expected_output, nullptr));
    }
    if (kind == Kind::kInitializerStarted && !ThreadOf(line).empty()) {
      thread.work =
          &works_.emplace_back(Work{{.input = line.Text(Field::kInput), .started = &line}, draft});
    }
    // A vertex manager that groups goes on to set the count, on the same thread.
    if (kind == Kind::kParallelism && thread.work != nullptr && thread.work->draft == nullptr &&
        !ThreadOf(line).empty() && !ReadsOnlyOthers(*draft, thread.work->run.input)) {
      std::exchange(thread.work, nullptr)->draft = draft;
    }
  }

  /// True if the vertex's initializers are known, and none is for `input`.
  static bool ReadsOnlyOthers(const Draft& draft, std::string_view input) {
    bool others = false;
    for (const Observation* line : draft.lines) {
      if (line->kind != Kind::kInitializerStarted || input.empty()) continue;
      if (line->Text(Field::kInput) == input) return false;
      others = true;
    }
    return others;
  }

  /// An initializer that ends at once is reported on another thread than its own.
  void End(const Draft& draft, const Observation& line) {
    for (auto& [name, thread] : threads_) {
      Work* work = thread.work;
      if (work != nullptr && work->draft == &draft && work->run.started != nullptr &&
          work->run.input == line.Text(Field::kInput)) {
        work->run.ended = &line;
        // A thread that is named after the vertex cannot be working for another.
        if (VertexOfThread(name).empty()) thread.work = nullptr;
      }
    }
  }

  void AddNeighbour(const Observation& line) {
    if (line.kind == Kind::kInitializerClass) return by_input_.push_back(&line);
    Thread& thread = threads_[ThreadOf(line)];
    if (line.kind == Kind::kExpectedOutput) {
      thread.expected_output = &line;
    } else if (thread.managed != nullptr) {
      thread.managed->lines.push_back(&line);
    }
  }

  void AddToRun(const Observation& line) {
    const std::string_view name = ThreadOf(line);
    Thread& thread = threads_[name];
    const bool new_input = line.kind == Kind::kBucketInput && !line.Number(Field::kSplits);
    if (thread.work == nullptr || (new_input && !name.empty())) {
      thread.work =
          &works_.emplace_back(Work{.draft = Find(-1, VertexOfThread(name)), .thread = name});
    }
    Run& run = thread.work->run;
    if (run.input.empty() || line.kind == Kind::kBucketInput) run.input = line.Text(Field::kInput);
    run.lines.push_back(&line);
  }

  /// The one vertex that reads `input`, or null.
  Draft* Reading(std::string_view input) {
    Draft* found = nullptr;
    for (const Work& work : works_) {
      if (input.empty() || work.run.input != input || work.draft == nullptr || work.draft == found)
        continue;
      if (found != nullptr) return nullptr;
      found = work.draft;
    }
    return found;
  }

  /// Of the bucket joins that read `input`, the one whose initializer ended last before `run`.
  Draft* Joining(const Run& run) {
    const Work* found = nullptr;
    for (const Work& work : works_) {
      const Observation* ended = work.run.ended;
      if (work.run.input != run.input || ended == nullptr || !work.run.Has(Kind::kTezRequest) ||
          ended->time > run.lines.front()->time)
        continue;
      if (found == nullptr || ended->time > found->run.ended->time) found = &work;
    }
    return found == nullptr ? nullptr : found->draft;
  }

  void Place(Work& work) {
    if (work.run.started != nullptr) return work.draft->runs.push_back(work.run);
    const bool of_manager = work.run.Has(Kind::kBucketInput) || work.run.Has(Kind::kBucketTasks);
    if (work.draft == nullptr && of_manager) {
      // A pass that shows nothing but its first line says nothing of any vertex.
      if (work.run.lines.size() == 1 && work.run.Has(Kind::kBucketInput)) return;
      work.draft = Reading(work.run.input);
    }
    if (work.draft == nullptr && of_manager) {
      work.draft = Joining(work.run);
      work.run.ambiguous = true;
    }
    std::vector<Run> runs =
        of_manager ? std::vector{work.run} : SeparateRuns(work.run, !work.thread.empty());
    for (Run& run : runs) {
      Draft* draft = work.draft;
      if (draft == nullptr) {
        unowned_.push_back(std::move(run));
        continue;
      }
      const bool repeats = anonymous_ && &run != &runs.front();
      if (repeats) draft = &drafts_.emplace_back(Draft{.name = draft->name});
      run.ambiguous |= anonymous_ && runs.size() > 1;
      draft->runs.push_back(std::move(run));
    }
  }

  /// The one vertex without a run whose count is that of the run's groups, or null.
  Draft* Counting(const Run& run) {
    Draft* found = nullptr;
    const std::optional<int64_t> groups = GroupsOf(run);
    const auto same_groups = [&](const Run& other) { return GroupsOf(other) == groups; };
    if (!groups || std::ranges::count_if(unowned_, same_groups) > 1) return nullptr;
    for (Draft& draft : drafts_) {
      const bool counts = std::ranges::any_of(draft.lines, [&](const Observation* line) {
        return line->kind == Kind::kParallelism && !line->Number(Field::kPrevious) &&
               line->Number(Field::kTasks) == groups;
      });
      if (!counts || !draft.runs.empty()) continue;
      if (found != nullptr) return nullptr;
      found = &draft;
    }
    return found;
  }

  void PlaceNameless() {
    const auto may_read = [](const Draft& draft) { return !draft.name.starts_with("Reducer"); };
    const auto readers = std::ranges::count_if(drafts_, may_read);
    Draft* only = readers == 1 ? &*std::ranges::find_if(drafts_, may_read) : nullptr;
    if (unowned_.size() > 1) only = nullptr;
    Draft* spare = nullptr;
    for (Run& run : unowned_) {
      run.ambiguous |= readers > 1;
      // Listing lines alone may be any program's.
      const bool only_lists = std::ranges::all_of(
          run.lines, [](const Observation* line) { return HomeOf(line->kind) == Home::kListing; });
      if (only_lists && only == nullptr && !drafts_.empty()) continue;
      Draft* draft = only != nullptr ? only : Counting(run);
      if (draft == nullptr) draft = spare = &drafts_.emplace_back();
      draft->adopted = draft != spare;
      // Part of a vertex's lines may have kept their thread.
      if (draft == only && draft->runs.size() == 1) {
        Run& own = draft->runs.front();
        own.lines.insert(own.lines.end(), run.lines.begin(), run.lines.end());
        own.ambiguous = true;
      } else {
        draft->runs.push_back(run);
      }
    }
    if (nameless_.empty()) return;
    Draft* draft =
        only != nullptr
            ? only
            : (unowned_.size() == 1 && spare != nullptr ? spare : &drafts_.emplace_back());
    draft->adopted |= draft == only;
    draft->lines.insert(draft->lines.end(), nameless_.begin(), nameless_.end());
  }

  bool anonymous_;
  std::deque<Draft> drafts_;
  std::deque<Work> works_;
  std::unordered_map<int32_t, Draft*> by_index_;
  std::unordered_map<std::string_view, Draft*> by_name_;
  std::map<std::string_view, Thread> threads_;
  Lines by_input_;  ///< Name an input, but no vertex.
  Lines nameless_;

  std::vector<Run> unowned_;
};

}  // namespace

std::vector<Draft> DraftVertices(const Lines& lines, bool anonymous) {
  return Sorter(lines, anonymous).Finish();
}

}  // namespace tezlens
