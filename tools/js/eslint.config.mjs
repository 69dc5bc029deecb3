import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals['shared-node-browser'] },
    rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  // Tests and benchmarks hand functions to a page.
  { files: ['plugins/**/page/**', '**/*_browser.mjs', 'tools/bench/drawing.mjs'], languageOptions: { globals: globals.browser } },
];
