// Building blocks. Text reaches the document only as text nodes and attribute values: the page's
// content security policy forbids parsing a string as markup.

/** Spells out control characters, and those that reorder text, so that none acts when pasted. */
const printable = (text) =>
  String(text).replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (c) => {
    const code = c.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });

/** How wide a card's content is, and whether it is drawn for paper. */
const layout = {width: 0, printing: false};

/** Children may be nested arrays; null, false and '' are skipped. */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child == null || child === false || child === '') continue;
    node.append(child instanceof Node ? child : printable(child));
  }
  return node;
}

function build(create, selector, children) {
  const [tag, ...classes] = selector.split('.');
  const node = create(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, printable(value));
  }
  return fill(node, children);
}

/** html('a.small', {href, click: handler}, children...). The attributes are optional. */
const html = (selector, ...children) =>
  build((tag) => document.createElement(tag), selector, children);

const svg = (selector, ...children) =>
  build((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag), selector, children);

const TONES = new Map([
  ...['SUCCEEDED', 'consistent', 'ok', 'in_range'].map((word) => [word, 'good']),
  ...['KILLED', 'warning'].map((word) => [word, 'warn']),
  ...['FAILED', 'ERROR', 'error', 'mismatch'].map((word) => [word, 'bad']),
]);

/** A state, verdict, result or severity. */
const badge = (word) =>
  word && html(`span.badge.${TONES.get(word) ?? ''}`, words(word).toLowerCase());

const card = (title, ...children) => html('section.card', html('h2', title), children);

/** Sets the `quoted` parts of tezlens's own sentences as code. */
const withCode = (text) => text.split('`').map((part, i) => (i % 2 ? html('code', part) : part));

/** Text to paste somewhere, with a button that copies it. */
function copyable(text, what) {
  const block = html('pre', {tabindex: 0}, text);
  const status = html('span.dim.small', {role: 'status'});
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(block.textContent);
      fill(status, 'Copied');
    } catch {
      getSelection().selectAllChildren(block);
      fill(status, 'Selected: copy it as you would any text');
    }
  };
  return html('div.copyable', block,
    html('div.row', html('button', {type: 'button', 'aria-label': `Copy ${what}`, click: copy}, 'Copy'), status));
}

/** Terms and their values, without the unknown ones. `style` is 'facts', 'settings' or 'strip'. */
function definitions(style, pairs) {
  const known = pairs.filter(([, value]) => value && value !== UNKNOWN && value.length !== 0);
  const entries = known.map(([term, value]) => [html('dt', term), html('dd', value)]);
  return entries.length > 0 &&
    html(`dl.${style}`, style === 'strip' ? entries.map((entry) => html('div', entry)) : entries);
}

/** A bar over part of its track; `from` and `length` are fractions. */
const bar = (tone, from, length) =>
  html(`i.${tone}`, {style: `left:${from * 100}%;width:${length * 100}%`});

/** `entries` are pairs of a tone and its meaning, or false. */
const legend = (entries) =>
  html('div.row.legend',
    entries.filter(Boolean).map(([tone, meaning]) => html('span', html(`i.${tone}`), meaning)));
