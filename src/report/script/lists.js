// Sorting, searching and paging. Only one page of a list is ever in the document.

const NATURAL_ORDER = new Intl.Collator('en', {numeric: true});

/** Unknown values come last in both directions. */
function sorted(items, value, descending) {
  const order = (a, b) => (typeof a === 'string' ? NATURAL_ORDER.compare(a, b) : a - b);
  return items
    .map((item) => [value(item), item])
    .sort(([a], [b]) =>
      a == null || b == null ? (a == null) - (b == null) : order(a, b) * (descending ? -1 : 1))
    .map(([, item]) => item);
}

/** Fills `node` with one page of `items`, as `draw` shows them, and buttons for the others. */
function paginate(node, items, size, draw) {
  const pages = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(Math.max(parseInt(currentAddress().options.page) || 1, 1), pages);
  const first = (page - 1) * size;
  const shown = items.slice(first, first + size);
  const turn = (label, to) =>
    html('button', {type: 'button', disabled: to < 1 || to > pages, click: () => {
      remember({page: to});
      paginate(node, items, size, draw);
      const enabled = [...node.querySelectorAll('.pager button:enabled')];
      (enabled.find((button) => button.textContent === label) ?? enabled[0]).focus();
      scrollTo(0, 0);
    }}, label);
  fill(node, draw(shown), pages > 1 &&
    html('div.row.pager',
      html('span.dim', `${commas(first + 1)} to ${commas(first + shown.length)} of ${commas(items.length)}`),
      html('span.end'), turn('Previous', page - 1), turn('Next', page + 1)));
}

/**
 * A sortable table. A column has a `title`, a `value` to sort by, and optionally `show`, a `style`
 * and `descending` for the first click. `order` is a column's title, with '-' before it for
 * descending; the address overrides it. Without `pageSize` all rows are shown.
 */
function table(columns, rows, {order, pageSize}) {
  const node = html('div.stack');
  const render = () => {
    const wanted = currentAddress().options.sort;
    const columnOf = (sort) => columns.find((column) => column.title === sort?.replace(/^-/, ''));
    const sort = columnOf(wanted) ? wanted : order;
    const active = columnOf(sort);
    const descending = sort.startsWith('-');
    const heading = (column) => {
      const next = column === active ? !descending : column.descending ?? column.style === 'number';
      const click = () => {
        remember({sort: (next ? '-' : '') + column.title, page: null});
        render();
        node.querySelector('[aria-sort] button').focus();
      };
      return html(`th.${column.style ?? ''}`,
        {scope: 'col', 'aria-sort': column === active && (descending ? 'descending' : 'ascending')},
        html('button', {type: 'button', click}, column.title));
    };
    const cell = (column, row) =>
      html(`td.${column.style ?? ''}`, (column.show ?? column.value)(row) ?? UNKNOWN);
    const draw = (shown) =>
      html('div.scroll', html('table',
        html('thead', html('tr', columns.map(heading))),
        html('tbody', shown.map((row) => html('tr', columns.map((column) => cell(column, row)))))));
    const ordered = sorted(rows, active.value, descending);
    if (pageSize) paginate(node, ordered, pageSize, draw);
    else fill(node, draw(ordered));
  };
  render();
  return node;
}

/**
 * A search box and menus above what `draw` makes of the matching items. Every word of the search
 * must stand in an item's `text`. A filter has a `key`, a `label` for no choice, the `values` of
 * an item, and optionally a `name` for a value.
 */
function searchable(items, {hint, text, filters, draw}) {
  const results = html('div.stack');
  const count = html('span.dim', {role: 'status'});
  const texts = items.map((item) => text(item).join('\n').toLowerCase());
  const render = () => {
    const {options} = currentAddress();
    const terms = (options.q ?? '').toLowerCase().split(/\s+/);
    const chosen = filters.filter((filter) => options[filter.key]);
    const matching = items.filter((item, index) =>
      terms.every((term) => texts[index].includes(term)) &&
      chosen.every((filter) => filter.values(item).includes(options[filter.key])));
    fill(count, `${commas(matching.length)} of ${commas(items.length)}`);
    fill(results, matching.length ? draw(matching) : html('p.dim', 'Nothing matches.'));
  };
  const input = (key) => (event) => {
    remember({[key]: event.target.value, page: null});
    render();
  };
  const {options} = currentAddress();
  const menu = ({key, label, values, name = String}) => {
    const choices = [...new Set([...items.flatMap(values), options[key]])].filter(Boolean);
    const option = (value) =>
      Object.assign(html('option', {selected: value === options[key]}, abridged(name(value), 30)), {value});
    return choices.length > 0 &&
      html('select', {name: key, 'aria-label': label, change: input(key)},
        html('option', {value: ''}, label), sorted(choices, name).map(option));
  };
  render();
  return html('section.card',
    html('div.row.controls',
      html('input', {type: 'search', placeholder: hint, 'aria-label': hint, value: options.q, input: input('q')}),
      filters.map(menu), count),
    results);
}
