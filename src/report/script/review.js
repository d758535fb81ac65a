// The weekly review: what the cluster's time and memory went to, what would gain most, and what failed.

const REVIEW_ROWS = 10;

function weeksCard() {
  if (!fleet.weeks) return null;
  const [now, last] = fleet.weeks;
  const row = (label, key, format) => ({label, format, before: last.dags > 0 ? last[key] : null, after: now[key]});
  const rows = [row('DAGs', 'dags', commas), row('DAGs of failed or killed queries', 'failed', commas),
    row('Time in DAGs', 'ms', duration), row('Container memory', 'mb_seconds', memoryHours)];
  const side = (title, key) => ({title, show: (each) => each.format(each[key]), style: 'number'});
  const whole = fleet.logs_begin <= last.from + DAY;
  const unmeasured = now.dags + last.dags - now.with_memory - last.with_memory;
  return card('This week against last',
    html('p.dim', `This week is the seven days up to the newest DAG, which started at ${dateTime(now.to - 1)}.`),
    plainTable([{title: 'Measure', show: (each) => each.label, style: 'prose'}, side('Last week', 'before'), side('This week', 'after'),
      {title: 'Change', show: (each) => (whole ? growth(each.before, each.after) : UNKNOWN), style: 'number'}], rows),
    !whole && html('p.note', `The logs begin at ${dateTime(fleet.logs_begin)}, so the two weeks cannot be compared.`),
    whole && last.dags === 0 && html('p.note', 'The logs have no DAG of last week.'),
    unmeasured > 0 && html('p.dim.small', `The memory leaves out ${counted(unmeasured, 'DAG')} whose logs do not give it.`));
}

const totalOf = (dags, key) => knownSum(dags.map((dag) => dag[key]));

const usageOf = ([key, dags]) =>
  ({key, dags, ms: totalOf(dags, 'ms'), mbSeconds: totalOf(dags, 'mb_seconds'), gainMs: totalOf(dags, 'gain_ms')});

const USAGE_COLUMNS = [
  numberColumn('DAGs', (row) => row.dags.length),
  numberColumn('Time', (row) => row.ms, duration),
  numberColumn('Memory', (row) => row.mbSeconds, memoryHours),
];

const costOrder = () => (fleet.dags.some((dag) => dag.mb_seconds != null) ? '-Memory' : '-Time');

/** On paper a review keeps to its top rows. */
function topTable(columns, rows, {order, name}) {
  const column = columns.find(({title}) => title === order.replace(/^-/, ''));
  const top = layout.printing ? sorted(rows, column.value, order.startsWith('-')).slice(0, REVIEW_ROWS) : rows;
  return [table(columns, top, {order, name, pageSize: REVIEW_ROWS}),
    top.length < rows.length && html('p.dim.small', `These are the top ${REVIEW_ROWS} of ${commas(rows.length)}.`)];
}

/** `filter` is that of the list of queries which shows a row's DAGs. */
function usageCard(filter, keysOf, {order = costOrder(), note} = {}) {
  const rows = grouped(fleet.dags, keysOf).map(usageOf);
  const first = {title: filter[0].toUpperCase() + filter.slice(1), value: (row) => row.key, style: 'prose',
    show: ({key}) => (key == null ? html('span.dim', 'not logged') : html('a', {href: address('queries', {[filter]: key})}, key))};
  return rows.some((row) => row.key != null) &&
    card(`By ${filter}`, note && html('p.dim.small', note), topTable([first, ...USAGE_COLUMNS], rows, {order, name: filter}));
}

function queryCards() {
  const rows = grouped(fleet.dags, (dag) => [dag.recurring ?? dag.id]).map(usageOf);
  const query = (href) => ({title: 'Query', value: ({dags}) => dags[0].title, style: 'wide',
    show: ({dags}) => html('a.mono.clip', {href: href(dags), title: dags[0].title}, dags[0].title)});
  const gaining = rows.filter((row) => row.gainMs > 0);
  return [
    card('The queries that cost most', topTable(
      [query((dags) => (dags.length > 1 ? historyAddress(dags[0]) : dagAddress(dags[0].id))), ...USAGE_COLUMNS],
      rows, {order: costOrder(), name: 'cost'})),
    card('The queries that would gain most', gaining.length === 0 ? html('p.dim', 'No finding puts a figure on a gain.') : [
      html('p.dim.small', 'The gain is an estimate: the largest finding of each run, added up. ',
        'It counts waits before a DAG, which the time does not. A query opens on the run that would gain most.'),
      topTable([query((dags) => dagAddress(sorted(dags, (dag) => dag.gain_ms, true)[0].id)), ...USAGE_COLUMNS.slice(0, 2),
        numberColumn('Gain', (row) => row.gainMs, duration)], gaining, {order: '-Gain', name: 'gain'})]),
  ];
}

function failuresCard() {
  const failed = runs.filter((run) => run.cause);
  if (failed.length === 0) return card('Failures by cause', html('p.dim', 'No query failed or was killed.'));
  const causes = sorted(grouped(failed, (run) => [run.cause]), ([, own]) => own.length, true);
  const columns = [STARTED_COLUMN, {title: 'Cause', value: (run) => run.cause, style: 'fixed'},
    {...QUERY_COLUMN, show: (run) => [QUERY_COLUMN.show(run), html('span.dim.small.block.prose', run.error)]}];
  return card('Failures by cause',
    html('div.bars.three', causes.map(([cause, own]) =>
      [html('span', cause), html('span.track', bar('bad', 0, own.length / causes[0][1].length)), html('span.number', commas(own.length))])),
    searchable(failed, {
      name: 'f',
      hint: 'Search error, query, table, user or queue',
      text: searchText,
      filters: [{key: 'cause', label: 'Any cause', values: (run) => [run.cause]}],
      draw: (matching) => table(columns, matching, {order: '-Started', pageSize: REVIEW_ROWS, name: 'f'}),
    }));
}

function hostsCard() {
  const findings = fleet.findings.filter((finding) => finding.rule === 'slow-host' || finding.rule === 'failing-host');
  const failing = fleet.hosts.filter(([, , failed]) => failed > 0);
  const judged = fleet.rules.some((rule) => rule.id === 'slow-host' && rule.judged > 0);
  return card('Hosts that are slow or fail',
    findings.length > 0 ? findingList(findings.slice(0, REVIEW_ROWS))
      : html('p.dim', judged ? `No rule singles out one of the ${counted(fleet.hosts.length, 'host')}.`
        : 'The logs lack the attempts that would show a slow host.'),
    findings.length > REVIEW_ROWS && html('p', html('a', {href: address('findings', {q: '-host'})}, `All ${commas(findings.length)} findings on hosts`)),
    failing.length > 0 && [
      html('p.dim.small', 'A bad query fails on every host. A failure points at its host only if the task then succeeded on another.'),
      topTable([{title: 'Host', value: ([host]) => host, style: 'prose'}, numberColumn('Attempts', (host) => host[1]),
        numberColumn('Failed', (host) => host[2]), numberColumn('Then succeeded elsewhere', (host) => host[3])],
      failing, {order: '-Then succeeded elsewhere', name: 'host'})]);
}

function reviewView() {
  const unmeasured = fleet.dags.filter((dag) => dag.mb_seconds == null).length;
  return [
    heading('The weekly review', period()),
    fleet.dags_found > fleet.dags.length && html('p.note', omissions()[0]),
    weeksCard(),
    fleet.dags.length > 0 && [
      queryCards(),
      html('p.dim', 'Memory is the size of each container times how long it was held. ',
        unmeasured > 0 && `It leaves out ${commas(unmeasured)} of ${counted(fleet.dags.length, 'DAG')}, which ran on LLAP or lack the AM’s log.`),
      html('div.columns',
        usageCard('user', (dag) => [dag.user]),
        usageCard('queue', (dag) => [dag.queue]),
        usageCard('table', (dag) => (dag.tables.length > 0 ? dag.tables : [null]), {note: 'A DAG counts in full for each table that it reads.'}),
        usageCard('day', (dag) => [dayOf(dag)], {order: '-Day'})),
    ],
    failuresCard(),
    hostsCard(),
  ];
}
