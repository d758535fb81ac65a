#include "src/share/shown_runs.h"

#include "src/store/earlier_runs.h"
#include "src/store/simulation_inputs.h"

namespace tezlens {

void ShownRuns::Show(const Dag& dag, const DagVisitor& visit) {
  if (sharer_ == nullptr) return visit(dag);
  const Dag shared = sharer_->Shared(dag);
  if (shared.id != dag.id) stored_ids_[shared.id] = dag.id;
  visit(shared);
}

void ShownRuns::ForEachDag(const Selection& selection, const DagVisitor& visit) {
  tezlens::ForEachDag(database_, selection, [&](const Dag& dag) { Show(dag, visit); });
}

void ShownRuns::ForEachDagBefore(const Selection& selection, const DagVisitor& visit) {
  tezlens::ForEachDagBefore(database_, selection, [&](const Dag& dag) { Show(dag, visit); });
}

void ShownRuns::ForEachQueryWithoutDag(const Selection& selection,
                                       const std::function<void(const Query&)>& visit) {
  tezlens::ForEachQueryWithoutDag(database_, selection, [&](const Query& query) {
    sharer_ == nullptr ? visit(query) : visit(sharer_->Shared(query));
  });
}

void ShownRuns::ReadAgain(const std::string& shown_id, bool with_tasks,
                          const std::function<void(Dag&)>& visit) {
  const auto renamed = stored_ids_.find(shown_id);
  const std::string id = renamed == stored_ids_.end() ? shown_id : renamed->second;
  // An empty id would select every DAG.
  if (id.empty()) return;
  tezlens::ForEachDag(database_, {.id = id, .with_tasks = with_tasks}, [&](Dag& dag) {
    if (dag.id == id) visit(dag);
  });
}

void ShownRuns::Visit(const std::string& shown_id, bool with_tasks, const DagVisitor& visit) {
  ReadAgain(shown_id, with_tasks, [&](const Dag& dag) { Show(dag, visit); });
}

void ShownRuns::VisitToSimulate(const std::string& shown_id, const DagVisitor& visit) {
  ReadAgain(shown_id, true, [&](Dag& dag) {
    LoadHeldContainers(database_, dag);
    Show(dag, visit);
  });
}

}  // namespace tezlens
