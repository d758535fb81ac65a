// The runs of one recurring query, and the one at which its time changed.

const historyAddress = (run) => address('history', {id: run.id});

/** Newest first. Those from before the report's period have only an id, a start and a time. */
const historyOf = (run) =>
  [...runsByQuery.get(run.recurring) ?? [], ...[...fleet.histories[run.recurring]?.earlier ?? []].reverse()];

function changeNote(all, {changed, before_ms: before, since_ms: since}) {
  const run = all.find(({id}) => id === changed);
  if (!run) {
    return html('p.dim', all.length <= 3 ? 'There are too few runs to tell what is usual.'
      : 'Its time shows no lasting change of a quarter or more.');
  }
  const listed = runsById.get(changed);
  return html('p.note',
    html('strong', `It has been ${since > before ? 'slower' : 'faster'} since ${startTime(run)}. `),
    `The median run took ${duration(before)} before, and ${duration(since)} from then on. `,
    listed ? html('a', {href: address('compare', {after: changed})}, 'See what changed in that run')
      : ['That run is older than this report. ', html('code', `tezlens diff --db FILE ${changed}`), ' says what changed.']);
}

function historyView({id}) {
  const own = runsById.get(id);
  if (own?.recurring == null) return missingView();
  const all = historyOf(own);
  const change = fleet.histories[own.recurring] ?? {};
  const points = all.filter((run) => run.at != null && run.ms != null).map((run) =>
    ({run, at: run.at, value: run.ms, href: runsById.has(run.id) && dagAddress(run.id), tone: hasFailed(run.state) ? 'bad' : 'mark'}));
  const chart = points.length > 0 && scatter(points, {
    title: 'The time of each run',
    width: layout.width,
    yAxis: durationAxis(largest(points.map((point) => point.value)), 5),
    describe: ({run}) => `${duration(run.ms)}, ${startTime(run)}`,
  });
  const changed = points.find(({run}) => run.id === change.changed);
  if (changed) {
    const x = chart.x(changed.at);
    chart.node.append(svg('line.rule', {x1: x, x2: x, y1: chart.top, y2: chart.bottom}),
      svg('text.label', {x, y: chart.top - 5, 'text-anchor': 'middle'}, 'changed'));
  }
  const columns = [
    STARTED_COLUMN,
    {title: 'DAG', value: (run) => run.id, style: 'prose',
      show: (run) => [runsById.has(run.id) ? html('a', {href: dagAddress(run.id)}, run.id) : run.id,
        run.id === change.changed && [' ', badge('changed')]]},
    {title: 'State', value: (run) => run.state ?? null, show: (run) => badge(runsById.has(run.id) ? run.state : 'SUCCEEDED')},
    numberColumn('Time', (run) => run.ms, duration),
    numberColumn('Memory', (run) => run.mb_seconds, memoryHours),
    {title: 'Compare', value: () => null,
      show: (run) => (run !== own && runsById.has(run.id) ? html('a', {href: address('compare', {before: run.id, after: own.id})}, 'side by side') : '')},
  ];
  return [
    heading('The history of a query', `${counted(all.length, 'run')} that differ only in their literals. Each can be compared with ${own.id}.`),
    html('section.card', html('p.mono', own.title), changeNote(all, change), chart?.node,
      legend([points.some((point) => point.tone === 'bad') && ['bad', 'failed or killed']])),
    html('section.card', table(columns, all, {order: '-Started', pageSize: 50})),
  ];
}
