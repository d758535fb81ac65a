// One DAG: its query, findings, drawing and vertices.

/** The query's state, and its DAG's where that is another. */
const outcomeBadge = (run) =>
  [badge(run.state) ?? UNKNOWN, run.dag_state && html('span.dim.small', ` DAG ${run.dag_state.toLowerCase()}`)];

function dagHeader(run, detail) {
  const sql = detail ? detail.sql : !run.name_only && run.query;
  const cut = detail?.sql_cut ?? 0;
  return html('section.card',
    html('div.row', html('h1', run.anonymous ? 'Lines with no DAG id' : run.id), outcomeBadge(run)),
    definitions('strip', [
      ['Started', run.at != null && `${startTime(run)} ${run.utc ? 'UTC' : 'log time'}`],
      ['Time', duration(run.ms)],
      ['Tasks', taskTotal(run)],
      ['User', run.user],
      ['Queue', run.queue],
      ['Headroom', run.headroom_mb != null && `${commas(run.headroom_mb)} MB`],
      ['Tez', detail?.tez_version],
      ['Session', run.application_id &&
        html('a', {href: address('queries', {q: run.application_id})}, run.application_id)],
      ['Query id', run.query_id],
      ['DAG name', !sql && run.query],
    ]),
    sql && html('pre.sql', {tabindex: 0}, sql),
    !sql && html('p.dim.small', 'For the whole text of the query, add hive.log or HiveServer2’s log as an input.'),
    cut > 0 && html('p.dim.small', `The last ${bytes(cut)} of the query are left out.`),
    detail?.failure && rootCause(detail.failure));
}

function rootCause(why) {
  return html('div',
    html('p.note.bad', html('strong', `${why.summary}. `), why.message, ' ', citation(why.cite)),
    definitions('strip', [['Cause', why.cause], ['Task', why.task], ['Attempts', why.attempts], ['Hosts', why.hosts]]),
    why.host_diagnosis && html('p', why.host_diagnosis),
    html('p', why.remedy),
    why.command && html('pre.sql', {tabindex: 0}, why.command));
}

function vertexTable(run, vertices, selected) {
  const begin = (vertex) => vertex.started_at - (vertex.init_ms ?? 0);
  const timed = vertices.filter((vertex) => vertex.started_at != null && vertex.ms != null);
  const first = smallest(timed.map(begin));
  const span = Math.max(largest(timed.map((vertex) => vertex.started_at + vertex.ms)) - first, 1);
  const when = (vertex) => timed.includes(vertex) &&
    html('span.track', {title: `Initialised in ${duration(vertex.init_ms)}, ran ${duration(vertex.ms)}`},
      bar('wait', (begin(vertex) - first) / span, (vertex.init_ms ?? 0) / span),
      bar(hasFailed(vertex.state) ? 'bad' : '', (vertex.started_at - first) / span, vertex.ms / span));
  const link = (vertex) =>
    html('a', {href: dagAddress(run.id, vertex.key), 'aria-current': vertex === selected}, vertex.label);
  const rows = table([
    {title: 'Vertex', value: (vertex) => vertex.label, show: selected && link, style: 'name'},
    vertices.some((vertex) => vertex.tables) && {title: 'Reads', value: (vertex) => vertex.tables || null, style: 'name'},
    {title: 'Tasks', value: (vertex) => vertex.tasks, show: (vertex) => commas(vertex.tasks), style: 'number'},
    {title: 'Limited by', value: (vertex) => vertex.limit && limitLabel(vertex.limit)},
    {title: 'Verdict', value: (vertex) => vertex.verdict,
      show: (vertex) => [hasFailed(vertex.state) && [badge(vertex.state), ' '], badge(vertex.verdict)]},
    {title: 'Time', value: (vertex) => vertex.ms, show: (vertex) => duration(vertex.ms), style: 'number'},
    timed.length > 0 && {title: 'When', value: (vertex) => vertex.started_at, show: when, style: 'wide'},
  ].filter(Boolean), vertices, {order: '-Time'});
  return [rows, timed.length > 0 && legend([
    ['wait', 'initialising'],
    ['mark', 'running, or waiting for input'],
    timed.some((vertex) => hasFailed(vertex.state)) && ['bad', 'failed or killed'],
  ])];
}

/** The vertex to open first: one in trouble, else the one with the most tasks. */
function notableVertex(vertices) {
  return vertices.find((vertex) => vertex.state === 'FAILED') ??
    vertices.find((vertex) => vertex.verdict === 'mismatch') ??
    sorted(vertices, (vertex) => vertex.tasks, true)[0];
}

function summaryOnly(run) {
  const id = run.anonymous ? null : run.id;
  return [
    dagHeader(run),
    html('p.note', 'To keep the page small, it has only a summary of this DAG',
      run.findings > 0 && `, without its ${counted(run.findings, 'finding')}`, '. ',
      id && ['For all of it, run ', html('code', 'tezlens report'), ' again with ', html('code', `--id ${id}`), '.']),
    run.vertices.length > 0 && card('Vertices', vertexTable(run, run.vertices)),
  ];
}

function dagView({id, vertex: wanted}, {printing}) {
  const run = runsById.get(id);
  if (!run) return missingView();
  if (run.without_dag) return [dagHeader(run, run), html('p.dim', 'No DAG of this query was found.')];
  const detail = detailOf(run);
  if (!detail) return summaryOnly(run);
  const vertices = run.vertices.map((vertex, index) => ({...vertex, ...detail.vertices[index]}));
  const selected = vertices.find((vertex) => vertex.key === wanted) ?? notableVertex(vertices);
  const linked = vertices.some((vertex) => vertex.upstream.length > 0);
  return [
    dagHeader(run, detail),
    detail.findings.length > 0 && card('Findings', findingList(detail.findings, {withQuery: false})),
    vertices.length === 0 && html('p.dim', 'The logs name no vertex of this DAG.'),
    vertices.length > 1 && card('Vertices',
      linked ? dagGraph(run.id, vertices, selected) : html('p.dim', 'The logs do not say how the vertices are joined.'),
      vertexTable(run, vertices, selected)),
    (printing ? vertices : vertices.filter((vertex) => vertex === selected)).map(vertexCard),
  ];
}

const missingView = () =>
  [heading('Not in this report'), html('p', html('a', {href: address('queries')}, 'See the queries that are'), '.')];
