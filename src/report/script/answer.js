// The top of a DAG's page: the cause, where the time went, and what to change.

function rootCause(why) {
  return html('div.stack',
    html('p.note.bad', html('strong', `${why.summary}. `), why.message, ' ', citation(why.cite)),
    definitions('strip', [['Cause', why.cause], ['Task', why.task], ['Attempts', why.attempts], ['Hosts', why.hosts]]),
    why.host_diagnosis && html('p', why.host_diagnosis),
    html('p', withCode(why.remedy ?? '')),
    why.command && copyable(why.command, 'the command that fetches the log'));
}

const PHASE_TONES = {run: 'path', retry: 'bad', container_wait: 'slow'};

/** A row for each part of the critical path. `scale` is the share of the track that this run takes. */
function pathRows(time, wholeMs, scale = 1) {
  const row = (ms, label, bars, detail) => html('li',
    html('span.number', duration(ms)), html('span.number.dim', percent(ms, wholeMs)),
    html('span', label, detail && html('span.dim.small.block', detail)), html('span.track', bars));
  return time.parts.length > 0 && html('ol.path-parts', {'aria-label': 'The critical path'},
    time.parts.map(({phase, ms, label, detail, stretches}) => row(ms, label,
      stretches.map(([from, length]) => bar(PHASE_TONES[phase] ?? 'wait', (scale * from) / 1000, (scale * length) / 1000)),
      detail)),
    time.rest_ms > 0 && row(time.rest_ms, 'the rest'));
}

const sentences = (text, style = '') =>
  text && text.split('\n').filter(Boolean).map((line) => html(`p.${style}`, withCode(line)));

/** The failure stands above them, and says all that these findings do. */
const isOutcome = (finding) => finding.rule === 'query-failed' || finding.rule === 'query-killed';

function whatToChange(run, detail, vertexLink) {
  const findings = detail.findings.filter((finding) => !isOutcome(finding));
  const ranked = sorted(findings, (finding) => (finding.severity === 'error' ? Infinity : finding.wasted_ms), true);
  const judged = detail.ruled_out.length > 0;
  return (ranked.length > 0 || judged) && [
    html('h2', 'What to change'),
    ranked.length === 0 && html('p', 'No rule found anything worth changing.'),
    ranked.map((finding) => findingItem(finding, vertexLink(finding.vertex), [
      html('p', finding.message),
      adviceOf(finding),
      finding.evidence.length > 0 && fold(findingKey(finding), 'The evidence', () => evidenceOf(finding), {printed: false}),
    ])),
    judged && html('p.dim', `Not the cause: ${detail.ruled_out.join(', ')}.`),
  ];
}

function answerCard(run, detail, vertexLink) {
  const {time} = detail;
  const body = [
    detail.failure && rootCause(detail.failure),
    sentences(time.cause, 'answer'),
    sentences(time.why_idle),
    time.parts.length > 0 && html('h2', 'Where the time went'),
    pathRows(time, run.ms),
    sentences(time.caveat, 'dim'),
    sentences(time.around, 'dim'),
    time.parts.length === 0 && !detail.failure && html('p.dim', run.ms == null && run.utc
      ? 'The logs end before the DAG does, so they do not say where its time went.'
      : 'These logs do not say where the DAG’s time went. The AM’s log or Tez’s history does.'),
    whatToChange(run, detail, vertexLink),
  ];
  return html('section.card.answer-card', body);
}
