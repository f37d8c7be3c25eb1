// scripts/lint runs ESLint from the cache, and sets NODE_PATH so that these two are found there.
'use strict';
const js = require('@eslint/js');
const globals = require('globals');

const checkers = ['pprof', 'speedscope', 'perfetto'].map((name) => `tests/oracles/${name}`);

module.exports = [
  {ignores: ['build*/']},
  js.configs.recommended,
  {
    rules: {
      'eqeqeq': 'error',
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['writers/html/**/*.js'],
    languageOptions: {sourceType: 'module', globals: globals.browser},
  },
  {
    // Node programs, some of whose functions run inside a page.
    files: ['*.cjs', 'tests/**/*.js', 'benchmarks/**/*.js', ...checkers],
    languageOptions: {sourceType: 'commonjs', globals: {...globals.node, ...globals.browser}},
  },
];
