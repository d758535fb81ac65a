// Two runs side by side. For a run and its usual run the page has all that `diff` says; for any other
// two it has what each says of itself.

const MEASURE_FORMATS = {count: commas, bytes, mb: (mb) => (mb == null ? UNKNOWN : `${commas(mb)} MB`), mb_seconds: memoryHours, ms: duration};

/** A table of rows that have a `label`, a `before` and an `after`. */
function beforeAndAfter(title, rows, format, change = (row) => growth(row.before, row.after)) {
  const side = (name, key) => ({title: name, show: (row) => format(row)(row[key]), style: 'number'});
  return plainTable([{title, show: (row) => row.label, style: 'prose'}, side('Before', 'before'), side('After', 'after'),
    {title: 'Change', show: change, style: 'number'}], rows);
}

function sideCard(name, run, time, longestMs) {
  return html('section.card',
    html('div.row', html('h2', name), runsById.has(run.id) ? html('a', {href: dagAddress(run.id)}, run.id) : run.id, outcomeBadge(run)),
    definitions('strip', [['Started', startTime(run)], ['Time', duration(run.ms)], ['Memory', memoryHours(run.mb_seconds)], ['Tasks', taskTotal(run)]]),
    run.error && html('p.note.bad', run.error),
    time ? [sentences(time.cause), pathRows(time, run.ms, run.ms / longestMs)]
      : html('p.dim', 'The page has only a summary of this DAG.'));
}

function changedSettings({settings, sessions_compared: sessions, queries_compared: queries}) {
  const side = (title, key) => ({title, style: 'prose',
    show: (change) => (change[key] == null ? html('span.dim', 'not set') : settingValue(change.key, change[key]))});
  return card('Settings that changed',
    settings.length === 0 ? html('p', 'None of those that are logged.') : plainTable([
      {title: 'Setting', style: 'prose', show: (change) => [html('code', change.key),
        change.ignored && html('span.dim.small.block', 'It had no effect: it was SET after the session opened.')]},
      side('Before', 'before'), side('After', 'after')], settings),
    fleet.shared && html('p.dim.small', 'A shared page has only the settings of task counts and memory.'),
    !sessions && html('p.dim.small', 'The sessions’ whole settings are not compared. They are in each run’s Tez history.'),
    !queries && html('p.dim.small', 'The logs lack a query’s own settings, so a SET after the session opened does not show.'));
}

function vertexChanges(before, after) {
  const named = (run) => new Map(run.vertices.filter((vertex) => vertex.name).map((vertex) => [vertex.name, vertex]));
  const [earlier, later] = [named(before), named(after)];
  const both = (key, format) => (name) => `${format(earlier.get(name)?.[key])} → ${format(later.get(name)?.[key])}`;
  const names = sorted([...new Set([...earlier.keys(), ...later.keys()])], String);
  return names.length > 0 && card('Vertices of the same name', plainTable([
    {title: 'Vertex', show: String, style: 'prose'},
    {title: 'Tasks', show: both('tasks', commas), style: 'number'},
    {title: 'Time, with waiting', show: both('ms', duration), style: 'number'},
  ], names));
}

function compareView({before: beforeId, after: afterId}) {
  const after = runsById.get(afterId);
  const detail = after && detailOf(after);
  const usual = detail?.comparison;
  const comparison = usual && (beforeId ?? usual.before.id) === usual.before.id && usual;
  const before = comparison ? unpackRun(comparison.before) : runsById.get(beforeId);
  if (!after || (beforeId && !before)) return missingView();
  const command = copyable(`tezlens diff --db FILE ${before ? `${before.id} ` : ''}${after.id}`, 'the command');
  if (!before) {
    return [heading('Two runs side by side'),
      html('section.card', html('p', 'This page does not have the usual run of that query. This command finds it:'), command)];
  }
  const longestMs = Math.max(before.ms, after.ms, 1);
  const moved = comparison && comparison.parts.filter((part) => Math.abs(part.after - part.before) >= 100).slice(0, 10);
  const signed = ({before: from, after: to}) => `${to < from ? '-' : '+'}${duration(Math.abs(to - from))}`;
  return [
    heading('Two runs side by side', abridged(after.title, 200)),
    html('section.card', comparison
      ? [html('p.answer', comparison.summary), html('p.dim', comparison.earlier_runs >= 3
        ? `The earlier run is the median of ${commas(comparison.earlier_runs)}.`
        : `Only ${counted(comparison.earlier_runs, 'earlier run')} succeeded, too few to tell what is usual.`)]
      : [html('p.answer', `The DAGs took ${duration(before.ms)} and ${duration(after.ms)}.`),
        before.recurring !== after.recurring && html('p.note', 'These are not runs of one query.'),
        html('p.dim', 'For the cause, and the settings and data that changed:'), command]),
    html('div.columns',
      sideCard('Before', before, comparison ? comparison.time_before : detailOf(before)?.time, longestMs),
      sideCard('After', after, detail?.time, longestMs)),
    moved?.length > 0 && card('Where the time changed', beforeAndAfter('Part', moved, () => duration, signed)),
    comparison && changedSettings(comparison),
    comparison?.measures?.length > 0 &&
      card('Data and containers', beforeAndAfter('Measure', comparison.measures, (row) => MEASURE_FORMATS[row.unit])),
    vertexChanges(before, after),
  ];
}
