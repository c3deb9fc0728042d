// Loaded into every Node process of a check; attaches the probe that fits it.
'use strict';
const script = process.argv[1] ?? '';

if (process.env.LEAD_TESTS && require('node:worker_threads').isMainThread) {
  if (/[\\/]vitest(\.m?js)?$/.test(script)) {
    require('./vitest.cjs').attach();
  } else if (/[\\/](jest(\.js)?|react-scripts[\\/]scripts[\\/]test(\.js)?)$/.test(script)) {
    require('./jest.cjs');
  } else if (/[\\/](_?mocha(\.c?js)?|mocha[\\/]lib[\\/]cli([\\/]cli\.c?js)?)$/.test(script)) {
    require('./mocha.cjs');
  } else if (process.env.NODE_TEST_CONTEXT || isScriptOfTests()) {
    require('./node-test.cjs');
  }
}

function isScriptOfTests() {
  if (process.execArgv.includes('--test')) return false; // its children do the testing
  if (process.execArgv.some((arg) => /\bassert\b/.test(arg))) return true;
  const { LEAD_PROJECT } = process.env;
  return script.startsWith(LEAD_PROJECT) && !script.includes('node_modules') &&
    /[\\/._-](tests?|spec|check)[\\/._-]/.test(script.slice(LEAD_PROJECT.length));
}
