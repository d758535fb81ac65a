// What the report holds, what it leaves out, and how to read it.

function contentsCard() {
  const left = omissions();
  const command = (text) => html('code', text);
  return card('What is left out',
    left.length > 0 ? left.map((sentence) => html('p', sentence)) : html('p', 'Every DAG is here in full, with every finding.'),
    left.length > 0 && html('p',
      'Detail goes first to the DAGs of the top findings, then to those that failed or at which a query changed, then to the newest. ',
      'For the others, run ', command('tezlens report'), ' again with ', command('--id'), ', ',
      command('--since'), ', ', command('--until'), ', ', command('--user'), ' or ', command('--queue'), '.'),
    fleet.other_queries > 0 && html('p',
      `Not listed: ${counted(fleet.other_queries, 'statement')} with neither an error nor a DAG in the logs.`),
    html('p', `Lists and search see the first ${fleet.title_characters} characters of a query, and its tables.`),
    fleet.shared && html('p',
      'Queries, paths, tables, filters, users, hosts, queues and file names are pseudonyms, which hold ',
      'within this page only. Of error messages, only well-known phrases are kept.'));
}

function rulesCard() {
  const lacking = (rule) => rule.missing.map(([what, count]) => `${commas(count)} with no ${what}`).join('; ');
  return card('What the rules could judge',
    html('p.dim', 'Counts of vertices; for the rules on queries, of DAGs and queries. A rule says nothing of a vertex whose logs lack its data.'),
    table([
      {title: 'Rule', value: (rule) => rule.id, style: 'fixed'},
      {title: 'Looks for', value: (rule) => rule.summary, style: 'prose'},
      numberColumn('Judged', (rule) => rule.judged),
      {title: 'Not judged', value: (rule) => sum(rule.missing.map(([, count]) => count)),
        show: lacking, descending: true, style: 'prose'},
    ], fleet.rules, {order: 'Rule'}));
}

function aboutView() {
  const keys = (...names) => names.map((name) => [html('kbd', name), ' ']);
  return [
    heading('About this report', `Made by tezlens ${VERSION} from logs alone. The page loads nothing and sends nothing.`),
    contentsCard(),
    html('div.columns',
      card('Words', definitions('facts', [
        [badge('consistent'), 'Each step to the task count was recomputed, and holds.'],
        [badge('incomplete'), 'Nothing contradicts the arithmetic, but a log line is missing.'],
        [badge('mismatch'), 'The logged numbers contradict the arithmetic under every setting.'],
        ['Critical path', 'What the end of the DAG waited for, one thing after another. Only time on it can be saved.'],
        ['Slots', 'The tasks that fit the headroom at once. Fewer may be free by the time they run.'],
        ['Wave', 'As many tasks as ever ran at once, in order of start.'],
        ['Straggler', 'A task that took three times the median or more.'],
        ['Times', 'UTC where the log gives an epoch time; otherwise as the log line has them.'],
        ['Bounded', 'The log does not state the setting, but its numbers allow only these values.'],
        [UNKNOWN, 'The logs do not say.'],
      ])),
      card('Keys', definitions('facts', [
        [keys('o', 'w', 'f', 'q', '?'), 'Overview, weekly review, findings, queries, this page'],
        [keys('/'), 'Search'],
        [keys('j', 'k'), 'Next and previous row, finding or vertex'],
        [keys('Enter'), 'Open it'],
        [keys('t'), 'Light or dark'],
      ]))),
    rulesCard(),
  ];
}
