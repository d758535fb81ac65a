// The data that tezlens wrote into the page. `fleet` has a row for each DAG; the detail of a DAG is
// a block of its own, parsed when it is opened.

const readBlock = (name) => JSON.parse(document.getElementById(name).textContent);

const fleet = readBlock('fleet');
const detailed = readBlock('detailed').ids;

/** DAGs, and queries that failed before they had one. */
const runs = [...fleet.dags, ...fleet.failed_queries];
const runsById = new Map(runs.map((run) => [run.id, run]));

for (const run of runs) {
  run.vertices = (run.vertices ?? []).map(([name, state, tasks, ms, limit, verdict]) =>
    ({key: name ?? '-', label: name ?? 'Unnamed vertex', name, state, tasks, ms, limit, verdict}));
  run.tasks = knownSum(run.vertices.map((vertex) => vertex.tasks));
  run.title = run.query ?? run.id;
  run.findings = fleet.findings_by_dag[run.id] ?? 0;
  run.mismatch = run.vertices.some((vertex) => vertex.verdict === 'mismatch');
}

/** A DAG's tasks, marked as a lower bound if some vertex's count is unknown. */
const taskTotal = (run) =>
  (run.tasks != null && run.vertices.some((vertex) => vertex.tasks == null) ? '≥ ' : '') + commas(run.tasks);

const detailOf = (run) => detailed.includes(run.id) && readBlock(`detail-${detailed.indexOf(run.id)}`);

const searchText = (run) =>
  run ? [run.title, run.id, run.application_id, run.query_id, run.user, run.queue, run.tables] : [];
