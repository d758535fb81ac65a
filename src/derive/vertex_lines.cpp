#include "src/derive/vertex_lines.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "parsers/log/threads.h"
#include "src/derive/split_passes.h"

namespace tezlens {
namespace {

bool NamesVertex(const Observation& line) {
  return ScopeOf(line.kind) == EventScope::kVertex || line.kind == EventKind::kProgress ||
         line.kind == EventKind::kVertexFailed;
}

/// Empty for a thread whose name was trimmed too far to tell it from the others of its pool.
std::string_view ThreadOf(const Observation& line) {
  const bool trimmed = MayMakeSplits(line.thread) && !Contains(line.thread, "#") &&
                       VertexOfThread(line.thread).empty();
  return trimmed ? std::string_view() : line.thread;
}

std::optional<int64_t> GroupsOf(const SplitPass& pass) {
  for (auto line = pass.lines.rbegin(); line != pass.lines.rend(); ++line) {
    if (Has((*line)->kind, kCountsGroups)) {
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
      } else if (const EventScope scope = ScopeOf(line->kind); scope == EventScope::kThread) {
        AddNeighbour(*line);
      } else if (scope == EventScope::kListing || scope == EventScope::kSplits) {
        AddToPass(*line);
      }
    }
  }

  std::vector<VertexLines> Finish() {
    for (Work& work : works_) Place(work);
    for (const Observation* line : by_input_) {
      VertexLines* vertex = Reading(line->Text(Field::kInput));
      vertex != nullptr ? vertex->lines.push_back(line) : void();
      if (vertex == nullptr && line->kind == EventKind::kInitializerError)
        nameless_.push_back(line);
    }
    PlaceNameless();
    return {std::make_move_iterator(vertices_.begin()), std::make_move_iterator(vertices_.end())};
  }

 private:
  /// A pass, and what is known of its vertex so far.
  struct Work {
    SplitPass pass;
    VertexLines* vertex = nullptr;
    std::string_view thread;
  };
  struct Thread {
    Work* work = nullptr;
    VertexLines* managed = nullptr;  ///< The vertex whose manager this thread set up last.
    const Observation* expected_output = nullptr;
  };

  VertexLines* Find(int32_t index, std::string_view name) {
    if (index < 0 && name.empty()) return nullptr;
    VertexLines*& vertex = index >= 0 ? by_index_[index] : by_name_[name];
    if (vertex == nullptr) vertex = &vertices_.emplace_back(VertexLines{.index = index});
    if (vertex->name.empty() && !name.empty()) {
      vertex->name = name;
      by_name_.emplace(name, vertex);
    }
    return vertex;
  }

  void AddNamed(const Observation& line) {
    VertexLines* vertex = Find(line.id.vertex, line.Text(Field::kVertex));
    if (vertex == nullptr) {
      (line.kind == EventKind::kInitializerError ? by_input_ : nameless_).push_back(&line);
      return;
    }
    vertex->lines.push_back(&line);
    const EventKind kind = line.kind;
    const bool decision = kind == EventKind::kReduced || kind == EventKind::kNotReduced ||
                          kind == EventKind::kNotHalved;
    const bool ends =
        kind == EventKind::kInitializerSucceeded || kind == EventKind::kInitializerFailed;
    if (ends) return End(*vertex, line);
    if (!decision && kind != EventKind::kVertexManager && kind != EventKind::kInitializerStarted &&
        kind != EventKind::kParallelism)
      return;

    Thread& thread = threads_[ThreadOf(line)];
    if (kind == EventKind::kVertexManager) thread.managed = vertex;
    if (decision && thread.expected_output != nullptr) {
      vertex->lines.push_back(std::exchange(thread.expected_output, nullptr));
    }
    if (kind == EventKind::kInitializerStarted && !ThreadOf(line).empty()) {
      thread.work =
          &works_.emplace_back(Work{{.input = line.Text(Field::kInput), .started = &line}, vertex});
    }
    // A vertex manager that groups goes on to set the count, on the same thread.
    if (kind == EventKind::kParallelism && thread.work != nullptr &&
        thread.work->vertex == nullptr && !ThreadOf(line).empty() &&
        !ReadsOnlyOthers(*vertex, thread.work->pass.input)) {
      std::exchange(thread.work, nullptr)->vertex = vertex;
    }
  }

  /// True if the vertex's initializers are known, and none is for `input`.
  static bool ReadsOnlyOthers(const VertexLines& vertex, std::string_view input) {
    bool others = false;
    for (const Observation* line : vertex.lines) {
      if (line->kind != EventKind::kInitializerStarted || input.empty()) continue;
      if (line->Text(Field::kInput) == input) return false;
      others = true;
    }
    return others;
  }

  /// An initializer that ends at once is reported on another thread than its own.
  void End(const VertexLines& vertex, const Observation& line) {
    for (auto& [name, thread] : threads_) {
      Work* work = thread.work;
      if (work != nullptr && work->vertex == &vertex && work->pass.started != nullptr &&
          work->pass.input == line.Text(Field::kInput)) {
        work->pass.ended = &line;
        // A thread that is named after the vertex cannot be working for another.
        if (VertexOfThread(name).empty()) thread.work = nullptr;
      }
    }
  }

  void AddNeighbour(const Observation& line) {
    if (line.kind == EventKind::kInitializerClass) return by_input_.push_back(&line);
    Thread& thread = threads_[ThreadOf(line)];
    if (line.kind == EventKind::kExpectedOutput) {
      thread.expected_output = &line;
    } else if (thread.managed != nullptr) {
      thread.managed->lines.push_back(&line);
    }
  }

  void AddToPass(const Observation& line) {
    const std::string_view name = ThreadOf(line);
    Thread& thread = threads_[name];
    const bool new_input = line.kind == EventKind::kBucketInput && !line.Number(Field::kSplits);
    if (thread.work == nullptr || (new_input && !name.empty())) {
      thread.work =
          &works_.emplace_back(Work{.vertex = Find(-1, VertexOfThread(name)), .thread = name});
    }
    SplitPass& pass = thread.work->pass;
    if (pass.input.empty() || line.kind == EventKind::kBucketInput)
      pass.input = line.Text(Field::kInput);
    pass.lines.push_back(&line);
  }

  /// The one vertex that reads `input`, or null.
  VertexLines* Reading(std::string_view input) {
    VertexLines* found = nullptr;
    for (const Work& work : works_) {
      if (input.empty() || work.pass.input != input || work.vertex == nullptr ||
          work.vertex == found)
        continue;
      if (found != nullptr) return nullptr;
      found = work.vertex;
    }
    return found;
  }

  /// Of the bucket joins that read `input`, the one whose initializer ended last before `pass`.
  VertexLines* Joining(const SplitPass& pass) {
    const Work* found = nullptr;
    for (const Work& work : works_) {
      const Observation* ended = work.pass.ended;
      if (work.pass.input != pass.input || ended == nullptr ||
          !work.pass.Has(EventKind::kTezRequest) || ended->time > pass.lines.front()->time)
        continue;
      if (found == nullptr || ended->time > found->pass.ended->time) found = &work;
    }
    return found == nullptr ? nullptr : found->vertex;
  }

  void Place(Work& work) {
    if (work.pass.started != nullptr) return work.vertex->passes.push_back(work.pass);
    const bool of_manager =
        work.pass.Has(EventKind::kBucketInput) || work.pass.Has(EventKind::kBucketTasks);
    if (work.vertex == nullptr && of_manager) {
      // A pass that shows nothing but its first line says nothing of any vertex.
      if (work.pass.lines.size() == 1 && work.pass.Has(EventKind::kBucketInput)) return;
      work.vertex = Reading(work.pass.input);
    }
    if (work.vertex == nullptr && of_manager) {
      work.vertex = Joining(work.pass);
      work.pass.ambiguous = true;
    }
    std::vector<SplitPass> passes =
        of_manager ? std::vector{work.pass} : SeparatePasses(work.pass, !work.thread.empty());
    for (SplitPass& pass : passes) {
      VertexLines* vertex = work.vertex;
      if (vertex == nullptr) {
        unowned_.push_back(std::move(pass));
        continue;
      }
      const bool repeats = anonymous_ && &pass != &passes.front();
      if (repeats) vertex = &vertices_.emplace_back(VertexLines{.name = vertex->name});
      pass.ambiguous |= anonymous_ && passes.size() > 1;
      vertex->passes.push_back(std::move(pass));
    }
  }

  /// The one vertex without a pass whose count is that of the pass's groups, or null.
  VertexLines* Counting(const SplitPass& pass) {
    VertexLines* found = nullptr;
    const std::optional<int64_t> groups = GroupsOf(pass);
    const auto same_groups = [&](const SplitPass& other) { return GroupsOf(other) == groups; };
    if (!groups || std::ranges::count_if(unowned_, same_groups) > 1) return nullptr;
    for (VertexLines& vertex : vertices_) {
      const bool counts = std::ranges::any_of(vertex.lines, [&](const Observation* line) {
        return line->kind == EventKind::kParallelism && !line->Number(Field::kPrevious) &&
               line->Number(Field::kTasks) == groups;
      });
      if (!counts || !vertex.passes.empty()) continue;
      if (found != nullptr) return nullptr;
      found = &vertex;
    }
    return found;
  }

  void PlaceNameless() {
    const auto may_read = [](const VertexLines& vertex) {
      return !vertex.name.starts_with("Reducer");
    };
    const auto readers = std::ranges::count_if(vertices_, may_read);
    VertexLines* only = readers == 1 ? &*std::ranges::find_if(vertices_, may_read) : nullptr;
    if (unowned_.size() > 1) only = nullptr;
    VertexLines* spare = nullptr;
    for (SplitPass& pass : unowned_) {
      pass.ambiguous |= readers > 1;
      // Listing lines alone may be any program's.
      const bool only_lists = std::ranges::all_of(pass.lines, [](const Observation* line) {
        return ScopeOf(line->kind) == EventScope::kListing;
      });
      if (only_lists && only == nullptr && !vertices_.empty()) continue;
      VertexLines* vertex = only != nullptr ? only : Counting(pass);
      if (vertex == nullptr) vertex = spare = &vertices_.emplace_back();
      vertex->adopted = vertex != spare;
      // Part of a vertex's lines may have kept their thread.
      if (vertex == only && vertex->passes.size() == 1) {
        SplitPass& own = vertex->passes.front();
        own.lines.insert(own.lines.end(), pass.lines.begin(), pass.lines.end());
        own.ambiguous = true;
      } else {
        vertex->passes.push_back(pass);
      }
    }
    if (nameless_.empty()) return;
    VertexLines* vertex =
        only != nullptr
            ? only
            : (unowned_.size() == 1 && spare != nullptr ? spare : &vertices_.emplace_back());
    vertex->adopted |= vertex == only;
    vertex->lines.insert(vertex->lines.end(), nameless_.begin(), nameless_.end());
  }

  bool anonymous_;
  std::deque<VertexLines> vertices_;
  std::deque<Work> works_;
  std::unordered_map<int32_t, VertexLines*> by_index_;
  std::unordered_map<std::string_view, VertexLines*> by_name_;
  std::map<std::string_view, Thread> threads_;
  Lines by_input_;  ///< Name an input, but no vertex.
  Lines nameless_;

  std::vector<SplitPass> unowned_;
};

}  // namespace

std::vector<VertexLines> LinesByVertex(const Lines& lines, bool anonymous) {
  return Sorter(lines, anonymous).Finish();
}

}  // namespace tezlens
