// Lints the page's scripts. They share one scope, so they are checked joined, as the page has them.
// Usage: NODE_PATH=FOLDER/node_modules node lint.js

const fs = require('node:fs');
const path = require('node:path');
const {Linter} = require('eslint');
const {configs} = require('@eslint/js');
const globals = require('globals');

const folder = path.join(__dirname, '../../src/report/script');
const lines = fs.readdirSync(folder).flatMap((name) =>
  fs.readFileSync(path.join(folder, name), 'utf8').split('\n').map((text, index) => ({name, number: index + 1, text})));

const lint = (text, languageOptions) => new Linter().verify(text, [configs.recommended, {
  languageOptions,
  rules: {
    'eqeqeq': ['error', 'always', {null: 'ignore'}],
    'prefer-const': 'error',
    'no-var': 'error',
    // Control characters are matched in order to spell them out.
    'no-control-regex': 'off',
    'no-redeclare': ['error', {builtinGlobals: false}],
  },
}]);

const ofPage = lint(lines.map(({text}) => text).join('\n'), {sourceType: 'script', globals: {...globals.browser, VERSION: 'readonly'}})
  .map(({line, message}) => `src/report/script/${lines[line - 1].name}:${lines[line - 1].number}: ${message}`);
const ofItself = lint(fs.readFileSync(__filename, 'utf8'), {sourceType: 'commonjs', globals: globals.node})
  .map(({line, message}) => `tests/report/lint.js:${line}: ${message}`);
for (const fault of [...ofPage, ...ofItself]) console.error(fault);
process.exitCode = ofPage.length + ofItself.length > 0 ? 1 : 0;
