// The audit's findings, on any view.

const TOP_FINDINGS = 5;

/** `finding.repeats` and `finding.total_ms` are set if it stands for a group. */
function findingItem(finding, {withQuery}) {
  const dag = runsById.get(finding.dag);
  const lines = finding.advice.split('\n');
  const statements = lines.filter((line) => /^(SET|ALTER|ANALYZE) /.test(line));
  const stake = [
    finding.repeats > 1 && `${commas(finding.repeats)} times`,
    finding.wasted_ms > 0 ? `about ${duration(finding.wasted_ms)} wasted`
      : finding.total_ms > 0 && `${duration(finding.total_ms)} of container time`,
  ];
  return html('article.finding', badge(finding.severity), html('div.stack',
    html('div.row',
      html('strong', finding.rule),
      html('a', {href: dagAddress(finding.dag, finding.vertex)}, finding.vertex ?? (dag?.without_dag ? 'open the query' : 'open the DAG')),
      html('span.dim.small.end', stake.filter(Boolean).join(' · '))),
    withQuery && dag && html('a.mono.clip.dim', {href: dagAddress(dag.id)}, dag.title),
    html('p', finding.message),
    html('details', html('summary', 'What to do, and the evidence'), html('div.stack',
      lines.filter((line) => !statements.includes(line)).map((line) => html('p', withCode(line))),
      statements.length > 0 && html('pre', statements.join('\n')),
      definitions('facts', finding.evidence.map(({name, amount, basis, cite}) =>
        [name, [amount, ' ', citation(cite) || html('span.dim.small', basis)]]))))));
}

const findingList = (findings, options) =>
  findings.map((finding) => findingItem(finding, options));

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
      ? findingList(fleet.findings.slice(0, TOP_FINDINGS), {withQuery: true}) : noFindings());
}

function findingsView() {
  const listed = fleet.findings.length;
  return [
    heading('Findings', 'Errors first, then by the time and memory wasted. Repeats of one query count once, and show their costliest run.'),
    fleet.finding_groups > listed && html('p.note',
      `These are the top ${commas(listed)} of ${commas(fleet.finding_groups)}. `,
      html('code', 'tezlens audit'), ' has them all.'),
    listed === 0 ? html('section.card', noFindings()) : searchable(fleet.findings, {
      hint: 'Search rule, message, query, user or queue',
      text: (finding) => [finding.rule, finding.message, finding.vertex, finding.dag,
        ...searchText(runsById.get(finding.dag))],
      filters: [
        {key: 'severity', label: 'Any severity', values: (finding) => [finding.severity]},
        {key: 'rule', label: 'Any rule', values: (finding) => [finding.rule]},
      ],
      draw: (findings) => {
        const node = html('div.stack.loose');
        paginate(node, findings, 25, (shown) => findingList(shown, {withQuery: true}));
        return node;
      },
    }),
  ];
}
