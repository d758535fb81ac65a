// The audit's findings, on any view.

const TOP_FINDINGS = 5;

const SEVERITIES = ['error', 'warning', 'info'];

const findingKey = (finding) => [finding.rule, finding.vertex].filter(Boolean).join(' ');

/** Sentences, then the statements to run, ready to copy. */
function adviceOf(finding) {
  const lines = finding.advice.split('\n');
  const statements = lines.filter((line) => /^(SET|ALTER|ANALYZE) /.test(line));
  return [
    lines.filter((line) => line && !statements.includes(line)).map((line) => html('p', withCode(line))),
    statements.length > 0 && copyable(statements.join('\n'), `the statements for ${findingKey(finding)}`),
  ];
}

const evidenceOf = (finding) => definitions('facts', finding.evidence.map(({name, amount, basis, cite}) =>
  [name, [html('span.fixed', amount), ' ', citation(cite) ?? html('span.dim.small', basis)]]));

/** `finding.repeats` and `finding.total_ms` are set if it stands for a group. */
function findingItem(finding, link, body) {
  const stake = [
    finding.repeats > 1 && `${commas(finding.repeats)} times`,
    finding.wasted_ms > 0 ? `about ${duration(finding.wasted_ms)} wasted`
      : finding.total_ms > 0 && `${duration(finding.total_ms)} of container time`,
  ];
  return html('article.finding', {'data-key': findingKey(finding), tabindex: -1}, badge(finding.severity),
    html('div.stack',
      html('div.row', html('strong', finding.rule), link,
        html('span.dim.small.end', stake.filter(Boolean).join(' · '))),
      body));
}

/** Findings of any runs. Each leads to itself on its DAG's page. */
const findingList = (findings) => findings.map((finding) => {
  const run = runsById.get(finding.dag);
  const href = address('dag', {id: finding.dag, vertex: finding.vertex, finding: findingKey(finding)});
  return findingItem(finding,
    run && html('a', {href}, finding.vertex ?? (run.without_dag ? 'open the query' : 'open the DAG')), [
      run && html('span.mono.clip.dim', run.title),
      html('p', finding.message),
      fold(`${finding.dag} ${findingKey(finding)}`, 'What to do, and the evidence',
        () => [adviceOf(finding), evidenceOf(finding)]),
    ]);
});

function noFindings() {
  return html('p.dim', 'No rule fired. ', fleet.rules.some((rule) => rule.missing.length > 0) &&
    ['Some rules lacked their data: see ', html('a', {href: address('about')}, 'About'), '.']);
}

function topFindings() {
  const more = fleet.findings.length > TOP_FINDINGS;
  return html('section.card',
    html('div.row', html('h2', 'Most worth fixing'),
      more && html('a.end', {href: address('findings')}, `All ${commas(fleet.findings.length)} findings`)),
    fleet.findings.length > 0
      ? findingList(fleet.findings.slice(0, TOP_FINDINGS)) : noFindings());
}

function findingsView() {
  const listed = fleet.findings.length;
  return [
    heading('Findings', 'Errors first, then by the time and memory wasted. Repeats of one query count once, and show their costliest run.'),
    fleet.finding_groups > listed && html('p.note',
      `These are the top ${commas(listed)} of ${commas(fleet.finding_groups)}. `,
      html('code', 'tezlens audit'), ' has them all.'),
    listed === 0 ? html('section.card', noFindings()) : html('section.card', searchable(fleet.findings, {
      hint: 'Search rule, message, query, user or queue',
      text: (finding) => [finding.rule, finding.message, finding.vertex, finding.dag,
        ...searchText(runsById.get(finding.dag))],
      filters: [
        {key: 'severity', label: 'Any severity', values: (finding) => [finding.severity],
          rank: (severity) => SEVERITIES.indexOf(severity)},
        {key: 'rule', label: 'Any rule', values: (finding) => [finding.rule]},
      ],
      draw: (findings) => {
        const node = html('div.stack.loose');
        paginate(node, findings, {size: 25}, findingList);
        return node;
      },
    })),
  ];
}
