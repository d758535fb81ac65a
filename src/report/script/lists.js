// Sorting, searching and paging. Only one page of a list is on the screen. A view with several
// lists gives each a `name`, which starts its keys in the address.

const MOST_PRINTED_ROWS = 2000;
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
function paginate(node, items, {size, name = ''}, draw) {
  if (layout.printing) {
    fill(node, draw(items.slice(0, MOST_PRINTED_ROWS)), items.length > MOST_PRINTED_ROWS &&
      html('p.note', `These are the first ${commas(MOST_PRINTED_ROWS)} of ${commas(items.length)}.`));
    return;
  }
  const pages = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(Math.max(parseInt(currentAddress().options[`${name}page`]) || 1, 1), pages);
  const first = (page - 1) * size;
  const shown = items.slice(first, first + size);
  const turn = (label, to) =>
    html('button', {type: 'button', disabled: to < 1 || to > pages, click: () => {
      remember({[`${name}page`]: to});
      paginate(node, items, {size, name}, draw);
      const enabled = [...node.querySelectorAll('.pager button:enabled')];
      (enabled.find((button) => button.textContent === label) ?? enabled[0]).focus();
    }}, label);
  // Above the rows, where turning a page leaves both the button and the first row in sight.
  fill(node, pages > 1 &&
    html('div.row.pager',
      html('span.dim', `${commas(first + 1)} to ${commas(first + shown.length)} of ${commas(items.length)}`),
      html('span.end'), turn('Previous', page - 1), turn('Next', page + 1)),
    draw(shown));
}

/** A table with its rows in the given order. A column has a `title`, a `show` and optionally a `style`. */
function plainTable(columns, rows, heading = (column) => html(`th.${column.style ?? ''}`, {scope: 'col'}, column.title)) {
  const cell = (column, row) =>
    html(`td.${column.style ?? ''}`, {'data-title': column.title}, (column.show ?? column.value)(row) ?? UNKNOWN);
  return html('table',
    html('thead', html('tr', columns.map(heading))),
    html('tbody', rows.map((row) => html('tr', columns.map((column) => cell(column, row))))));
}

/** A column of numbers, for `table`. */
const numberColumn = (title, value, format = commas) =>
  ({title, value, show: (row) => format(value(row)), style: 'number'});

/**
 * A sortable table. A column has a `title`, a `value` to sort by, and optionally `show`, a `style`
 * and `descending` for the first click. `order` is a column's title, with '-' before it for
 * descending; the address overrides it. Without `pageSize` all rows are shown.
 */
function table(columns, rows, {order, pageSize, name = ''}) {
  const node = html('div.stack');
  const render = () => {
    const wanted = currentAddress().options[`${name}sort`];
    const columnOf = (sort) => columns.find((column) => column.title === sort?.replace(/^-/, ''));
    const sort = columnOf(wanted) ? wanted : order;
    const active = columnOf(sort);
    const descending = sort.startsWith('-');
    const heading = (column) => {
      const next = column === active ? !descending : column.descending ?? column.style === 'number';
      const click = () => {
        remember({[`${name}sort`]: (next ? '-' : '') + column.title, [`${name}page`]: null});
        render();
        node.querySelector('[aria-sort] button').focus();
      };
      return html(`th.${column.style ?? ''}`,
        {scope: 'col', 'aria-sort': column === active && (descending ? 'descending' : 'ascending')},
        html('button', {type: 'button', click}, column.title));
    };
    const draw = (shown) => plainTable(columns, shown, heading);
    const ordered = sorted(rows, active.value, descending);
    if (pageSize) paginate(node, ordered, {size: pageSize, name}, draw);
    else fill(node, draw(ordered));
  };
  render();
  return node;
}

/**
 * A search box and menus above what `draw` makes of the matching items. Every word of the search
 * must stand in an item's `text`. A filter has a `key`, a `label` for no choice, the `values` of
 * an item, and optionally a `name` for a value and a `rank` to order the values by.
 */
function searchable(items, {hint, text, filters, draw, name: list = ''}) {
  const results = html('div.stack');
  const count = html('span.dim', {role: 'status'});
  const texts = items.map((item) => text(item).join('\n').toLowerCase());
  const render = () => {
    const {options} = currentAddress();
    const terms = (options[`${list}q`] ?? '').toLowerCase().split(/\s+/);
    const chosen = filters.filter((filter) => options[filter.key]);
    const matching = items.filter((item, index) =>
      terms.every((term) => texts[index].includes(term)) &&
      chosen.every((filter) => filter.values(item).includes(options[filter.key])));
    fill(count, `${commas(matching.length)} of ${commas(items.length)}`);
    fill(results, matching.length ? draw(matching) : html('p.dim', 'Nothing matches.'));
  };
  const input = (key) => (event) => {
    remember({[key]: event.target.value, [`${list}page`]: null});
    render();
  };
  const {options} = currentAddress();
  const menu = ({key, label, values, name = String, rank = name}) => {
    const choices = [...new Set([...items.flatMap(values), options[key]])].filter(Boolean);
    const option = (value) =>
      Object.assign(html('option', {selected: value === options[key]}, abridged(name(value), 30)), {value});
    return choices.length > 0 &&
      html('select', {name: key, 'aria-label': label, change: input(key)},
        html('option', {value: ''}, label), sorted(choices, rank).map(option));
  };
  render();
  const asked = [options[`${list}q`], ...filters.map(({key}) => options[key])].filter(Boolean);
  return html('div.stack',
    layout.printing && asked.length > 0 && html('p.dim', `Matching ${asked.join(', ')}: ${count.textContent}`),
    html('div.row.controls',
      html('input', {type: 'search', placeholder: hint, 'aria-label': hint, value: options[`${list}q`], input: input(`${list}q`)}),
      filters.map(menu), count),
    results);
}
