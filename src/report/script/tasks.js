// A vertex's tasks: when each ran, and how long they took.

/** Unpacks the rows of a vertex's timeline, in order of start. */
function timedTasks({timeline, waves}) {
  const slow = new Set(waves.slow_tasks);
  const tasks = timeline.map(([index, start, ms, wait, state = 'SUCCEEDED']) =>
    ({index, start, ms, wait, state, slow: slow.has(index)}));
  tasks.sort((a, b) => a.start - b.start);
  return tasks.map((task, order) => ({...task, wave: Math.floor(order / waves.peak) + 1}));
}

/**
 * Puts each task in a `lane` that is free when it starts, so that there are as many lanes as tasks
 * ran at once. Returns the number of lanes.
 */
function assignLanes(tasks) {
  const events = tasks.flatMap((task) => [[task.start, 1, task], [task.start + Math.max(task.ms, 1), 0, task]]);
  events.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  let lanes = 0;
  const free = [];
  for (const [, starts, task] of events) {
    if (starts) task.lane = free.pop() ?? lanes++;
    else free.push(task.lane);
  }
  return lanes;
}

function timelineChart(tasks, {slots, waves}) {
  const summary = waves.includes_queued ?
    `LLAP had up to ${counted(waves.peak, 'task')} at once, running or waiting for an executor.` :
    `${counted(waves.count, 'wave')}, with at most ${counted(waves.peak, 'task')} at once.` +
    (waves.tail_ms >= SECOND ? ` For the last ${duration(waves.tail_ms)}, half as many or fewer.` : '');
  const lanes = assignLanes(tasks);
  // Slots far above the tasks would flatten them to a line, so they are then named, not drawn.
  const slotsFit = slots > 0 && slots <= Math.max(4 * lanes, 12);
  const rows = slotsFit ? Math.max(slots, lanes) : lanes;
  const width = isWide() ? 0.62 * layout.width : layout.width;
  const chart = plot({
    width,
    height: Math.min(Math.max(42 + 14 * rows, 170), 280),
    xAxis: durationAxis(largest(tasks.map((task) => task.start + task.ms)), ticksIn(width)),
    yAxis: linearAxis(0, Math.max(rows, 3), roundStep(rows / 5), commas),
    title: `Tasks over time. ${summary}`,
  });
  const pitch = chart.y(0) - chart.y(1);
  const thickness = Math.max(pitch > 4 ? pitch * 0.8 : pitch, 0.6);
  const marks = tasks.map((task) => ({
    task,
    tone: hasFailed(task.state) ? 'bad' : task.slow ? 'slow' : task.wave % 2 ? 'mark' : 'alt',
    x: chart.x(task.start),
    y: chart.y(task.lane + 0.5),
    width: Math.max(chart.x(task.start + task.ms) - chart.x(task.start) - 1, 1),
  }));
  // Later waves wait by design.
  const waits = marks.filter(({task}) => task.wave === 1 && task.wait > 0).map((mark) => {
    const x = chart.x(mark.task.start - mark.task.wait);
    return {tone: 'wait', x, y: mark.y, width: mark.x - x};
  });
  drawBars(chart, ['wait', 'mark', 'alt', 'slow', 'bad'], [...waits, ...marks], (tone) =>
    (tone === 'wait' ? Math.min(thickness, 3) : Math.max(thickness, tone === 'slow' || tone === 'bad' ? 2 : 0)));
  if (slots > 0) {
    const y = slotsFit ? chart.y(slots) : chart.top;
    if (slotsFit) chart.node.append(svg('line.rule', {x1: chart.left, x2: chart.right, y1: y, y2: y}));
    chart.node.append(svg('text.label', {x: chart.right, y: y - 5, 'text-anchor': 'end'},
      counted(slots, 'slot'), !slotsFit && ', far above this chart ↑'));
  }
  addTips(chart, marks,
    (mark, x, y) => Math.max(mark.x - x, x - mark.x - mark.width, 0) + Math.abs(mark.y - y) / Math.max(pitch / 12, 1),
    ({task}) => `Task ${task.index}, ${task.state?.toLowerCase() ?? 'state unknown'}\nran ${duration(task.ms)}` +
      (task.wait == null ? '' : `, after waiting ${duration(task.wait)}`));
  const has = (tone) => marks.some((mark) => mark.tone === tone);
  return html('figure.stack',
    html('figcaption', html('h3', 'Tasks over time'),
      html('span.dim.small', summary)),
    chart.node,
    legend([
      has('alt') && ['mark', 'odd waves'],
      has('alt') && ['alt', 'even waves'],
      waits.length > 0 && ['wait', 'waiting to start'],
      has('slow') && ['slow', counted(waves.stragglers, 'straggler')],
      has('bad') && ['bad', 'failed or killed'],
    ]));
}

function spreadChart(tasks, {median_ms: median}) {
  const times = tasks.map((task) => task.ms).sort((a, b) => a - b);
  const longest = times.at(-1);
  const step = timeStep(longest / 36);
  const bins = multiples(step, 0, longest).map((from) => ({from, count: 0, tone: 'slow'}));
  for (const task of tasks) {
    const bin = bins[Math.floor(task.ms / step)];
    bin.count++;
    if (!task.slow) bin.tone = 'mark';
  }
  const filled = bins.filter((bin) => bin.count > 0);
  const summary = `Median ${duration(median)}` +
    (times.length >= 20 ? `, 95% within ${duration(times[Math.ceil(0.95 * times.length) - 1])}` : '') +
    `, slowest ${duration(longest)}.`;
  const chart = plot({
    width: isWide() ? 0.38 * layout.width - 16 : layout.width,
    height: layout.printing ? 130 : 200,
    xAxis: durationAxis(bins.length * step, 3),
    yAxis: countAxis(0, largest(filled.map((bin) => bin.count))),
    title: `Tasks by their time. ${summary}`,
  });
  const width = chart.x(step) - chart.x(0);
  drawMarks(chart, 'path.area', ['mark', 'slow'], filled, (bin) =>
    rectangle(chart.x(bin.from), chart.bottom, width - 1, Math.min(chart.y(bin.count) - chart.bottom, -3)));
  const x = chart.x(median);
  chart.node.append(svg('line.rule', {x1: x, x2: x, y1: chart.top, y2: chart.bottom}),
    svg('text.label', {x, y: chart.top - 5, 'text-anchor': 'middle'}, 'median'));
  addTips(chart, filled, (bin, at) => Math.abs(chart.x(bin.from) + width / 2 - at),
    (bin) => `${counted(bin.count, 'task')} took ${roundDuration(bin.from)} to ${roundDuration(bin.from + step)}`);
  return html('figure.stack',
    html('figcaption', html('h3', 'Spread of task times'), html('span.dim.small', summary)),
    chart.node);
}

/** The slowest, the last and the failed tasks, in words. */
function notableTasks(vertex, attempts) {
  const mostNamed = 5;
  const on = (host) => host && ` on ${host}`;
  const timed = (task) => task && [`Task ${task.index}`, on(task.host), `, ${duration(task.ms)}`,
    vertex.net_of_waiting && ' once its input was ready', ' ', citation(task.cite)];
  const failed = attempts?.length > 0
    ? attempts.filter((attempt) => attempt.vertex === vertex && attempt.state === 'FAILED')
      .map((attempt) => [`Task ${attempt.task}, attempt ${attempt.number}`, on(attempt.host),
        attempt.more?.error && `: ${abridged(attempt.more.error, 160)}`, ' ', citation(attempt.more?.cite)])
    : (vertex.timeline ?? []).filter((task) => task[4] === 'FAILED').map(([index]) => `Task ${index}`);
  return definitions('facts', [
    [vertex.tasks === 1 ? 'Its task' : 'Slowest', timed(vertex.slowest)],
    ['Last to end', vertex.tasks !== 1 && timed(vertex.last)],
    ['Failed', failed.length > 0 && [failed.slice(0, mostNamed).map((line) => html('p', line)),
      failed.length > mostNamed && html('p.dim', `and ${commas(failed.length - mostNamed)} more`)]],
  ]);
}

function taskCharts(vertex) {
  if (vertex.timeline == null) {
    return html('p.note', 'The tasks are left out: this DAG has too many to draw. They are in the ',
      html('code', 'tasks'), ' view of ', html('code', 'tezlens sql'), '.');
  }
  if (!vertex.waves) {
    return vertex.tasks !== 0 && html('p.dim', 'The logs have no task times for this vertex.');
  }
  const tasks = timedTasks(vertex);
  const untimed = (vertex.tasks ?? 0) - tasks.length;
  return [
    html(`div.${isWide() ? 'task-charts' : 'stack'}`, timelineChart(tasks, vertex), tasks.length > 1 && spreadChart(tasks, vertex.waves)),
    untimed > 0 && html('p.dim.small',
      `Not drawn: ${counted(untimed, 'task')} without a start and an end in the logs.`),
  ];
}
