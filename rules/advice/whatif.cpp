#include "rules/advice/whatif.h"

#include <memory>

#include "rules/task_times.h"

namespace tezlens {
namespace {

struct Subject {
  const Vertex* vertex;
  std::shared_ptr<const ListingModel> listing;
  Predictor predict;
};

/// The vertices asked about. With a target that is all of them, the one aimed at first.
std::vector<const Vertex*> Chosen(const Dag& dag, const Question& question) {
  std::vector<const Vertex*> chosen;
  for (const Vertex& vertex : dag.vertices) {
    if (question.vertex.empty() || vertex.name == question.vertex || vertex.id == question.vertex) {
      chosen.push_back(&vertex);
    }
  }
  if (!question.target_tasks || chosen.empty()) return chosen;
  chosen = {*std::ranges::max_element(chosen, {}, [](const Vertex* vertex) {
    return std::tuple(!vertex->groupings.empty(), !IsReducer(*vertex), vertex->tasks.value_or(0));
  })};
  for (const Vertex& vertex : dag.vertices) {
    if (&vertex != chosen[0]) chosen.push_back(&vertex);
  }
  return chosen;
}

/// Gives the listing to each map vertex that it is about. If that is none, the largest one gets it,
/// so that the user learns how it disagrees.
std::vector<Subject> Subjects(const std::vector<const Vertex*>& chosen, const Question& question,
                              const SettingValues& known) {
  std::vector<Subject> subjects;
  subjects.reserve(chosen.size());
  for (const Vertex* vertex : chosen) subjects.push_back({vertex});
  if (question.listing) {
    const auto use = [&](Subject& subject, FileSelection selection) {
      subject.listing =
          std::make_shared<ListingModel>(*subject.vertex, known, std::move(selection));
    };
    Subject* largest = nullptr;
    bool used = false;
    for (Subject& subject : subjects) {
      if (IsReducer(*subject.vertex)) continue;
      if (largest == nullptr ||
          subject.vertex->tasks.value_or(0) > largest->vertex->tasks.value_or(0)) {
        largest = &subject;
      }
      FileSelection selection = SelectFiles(*subject.vertex, *question.listing);
      used = used || selection.related;
      if (selection.related) use(subject, std::move(selection));
    }
    if (!used && largest != nullptr)
      use(*largest, SelectFiles(*largest->vertex, *question.listing));
  }
  for (Subject& subject : subjects) {
    const auto replay = [listing = subject.listing](const Change& change) {
      return listing->Predict(change);
    };
    subject.predict = subject.listing ? replay : MakePredictor(*subject.vertex, known);
  }
  return subjects;
}

}  // namespace

DagAnswer AnswerQuestion(const Dag& dag, const Question& question) {
  const SettingValues known = KnownSettings(dag, question.known);
  const std::vector<Subject> subjects = Subjects(Chosen(dag, question), question, known);
  DagAnswer answer;
  Change change = question.change;
  if (question.target_tasks && !subjects.empty()) {
    const Subject& aim = subjects[0];
    answer.advice = AdviseTarget(aim.listing ? aim.listing->vertex() : *aim.vertex,
                                 *question.target_tasks, change, known, aim.predict);
    change.set = answer.advice->set;
  }
  answer.set = change.set;
  for (const Subject& subject : subjects) {
    VertexAnswer result{subject.vertex, subject.predict(change)};
    if (subject.listing) {
      result.listing = subject.listing->check();
      result.group_bytes = subject.listing->GroupBytes(change);
    }
    result.waves = WavesAsRun(*subject.vertex, InputsReadyAt(dag, *subject.vertex));
    answer.vertices.push_back(std::move(result));
  }
  return answer;
}

}  // namespace tezlens
