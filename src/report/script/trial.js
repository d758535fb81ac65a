// Trying a setting: the DAG's predicted time against the task count of one vertex.

function trialChart(trial, run, onPick) {
  const {points} = trial;
  const [fewest, most] = [points[0].tasks, points.at(-1).tasks];
  const width = Math.min(layout.width, 700);
  const every = Math.ceil(points.length / ticksIn(1.6 * width));
  const chart = plot({
    width,
    height: layout.printing ? 140 : 200,
    xAxis: {
      ticks: points.map((point) => point.tasks).filter((_, index) => index % every === 0),
      label: commas,
      place: (tasks) => Math.log(tasks / fewest) / Math.log(most / fewest),
    },
    yAxis: durationAxis(largest([run.ms, ...points.map((point) => point.high)]), 4),
    title: `The DAG's predicted time for ${commas(fewest)} to ${commas(most)} tasks of ${trial.vertex}`,
  });
  const line = (some, key) => some.map((point) => `${chart.x(point.tasks)} ${chart.y(point[key])}`).join('L');
  const picked = svg('circle.picked', {r: 6});
  chart.node.append(
    svg('path.area.range', {d: `M${line(points, 'high')}L${line([...points].reverse(), 'low')}z`}),
    svg('path.curve', {d: `M${line(points, 'ms')}`}),
    svg('line.rule', {x1: chart.left, x2: chart.right, y1: chart.y(run.ms), y2: chart.y(run.ms)}),
    svg('text.label', {x: chart.right, y: chart.y(run.ms) - 5, 'text-anchor': 'end'}, 'as it ran'),
    picked);
  chart.node.addEventListener('click', (event) => {
    const {x} = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.node.getScreenCTM().inverse());
    onPick(points.indexOf(sorted(points, (point) => Math.abs(chart.x(point.tasks) - x))[0]));
  });
  const show = (point) => {
    picked.setAttribute('cx', chart.x(point.tasks));
    picked.setAttribute('cy', chart.y(point.ms));
  };
  return {node: chart.node, show};
}

function trialOf(trial, run, number) {
  const {points} = trial;
  const key = `try${number}`;
  const result = html('p', {role: 'status'});
  const statements = html('div.stack');
  const slider = html('input', {type: 'range', min: 0, max: points.length - 1,
    'aria-label': `Tasks of ${trial.vertex}`, input: () => pick(Number(slider.value))});
  const show = (index) => {
    const point = points[index];
    slider.value = index;
    slider.setAttribute('aria-valuetext', counted(point.tasks, 'task'));
    chart.show(point);
    fill(result, html('strong', counted(point.tasks, 'task')), point.set
      ? `: about ${duration(point.ms)}, between ${duration(point.low)} and ${duration(point.high)}, against ${duration(run.ms)} now.`
      : `, as it ran: ${duration(run.ms)}.`);
    fill(statements, point.set && copyable(point.set, `the statements for ${counted(point.tasks, 'task')}`),
      point.notes.map((note) => html('p.dim.small', withCode(note))));
  };
  const pick = (index) => {
    remember({[key]: String(points[index].tasks)});
    show(index);
  };
  const chart = trialChart(trial, run, pick);
  const wanted = points.findIndex((point) => String(point.tasks) === currentAddress().options[key]);
  show(wanted >= 0 ? wanted : points.findIndex((point) => !point.set));
  return html('figure.stack.trial', html('figcaption', html('h3', `Tasks of ${trial.vertex}`)),
    chart.node, slider, result, statements);
}

function trialCard(run, {trials, trials_missing: missing, trials_left_out: leftOut}) {
  if (leftOut) {
    return card('Try a setting', html('p.dim', 'The page has no predictions for this DAG. ',
      html('code', `tezlens tune --id ${run.id}`), ' on the same logs has them.'));
  }
  if (missing) return card('Try a setting', html('p.dim', withCode(`The time under other settings is unknown: ${missing}.`)));
  return trials?.length > 0 && card('Try a setting',
    html('p.dim', 'The line is the time of the whole DAG, by a simulation of this run. The band is its range.'),
    trials.map((trial, number) => trialOf(trial, run, number)));
}
