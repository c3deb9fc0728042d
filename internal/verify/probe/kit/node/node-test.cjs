// Logs the tests of node:test from inside the process that runs one test file.
// The runner itself counts a file that exits early as one test that passed.
'use strict';
const assert = require('node:assert');
const { createHook } = require('node:async_hooks');
const probe = require('./log.cjs');

const file = require('node:fs').existsSync(process.argv[1] ?? '') ? process.argv[1] : '';
const underRunner = Boolean(process.env.NODE_TEST_CONTEXT);
const tests = [];
const assertions = Object.entries({ assert, 'assert.strict': assert.strict }).map(([name, object]) => [name, object, { ...object }]);
let endedByOthers = false;

if (underRunner && probe.suites?.includes(file) === false) process.exit(0);
if (underRunner) probe.start('node --test', probe.relative(file));

// Each test is an asynchronous resource, and so shows itself to a hook.
createHook({
  init(id, type, trigger, resource) {
    if (type === 'Test') tests.push(resource);
  },
}).enable();

// A test file, or a runner that it uses, may exit when it is done. The code under test may not.
for (const method of ['exit', 'reallyExit']) {
  const exit = process[method];
  process[method] = function (...args) {
    const caller = new Error().stack.split('\n')[2] ?? '';
    const own = /\[eval\]|node:|node_modules|[\\/._-](tests?|spec)[\\/._-]/;
    endedByOthers ||= !(file && caller.includes(file)) && !own.test(caller.replace(process.env.LEAD_PROJECT, ''));
    return exit.apply(this, args);
  };
}

process.on('exit', (status) => {
  const cases = tests.filter((test) => test.parent && !['Suite', 'TestHook'].includes(test.constructor.name));
  if (!underRunner) {
    if (cases.length > 0) probe.start('node --test', probe.relative(file));
    else if (endedByOthers && !status && (!file || isBareAssertions())) probe.log('start', { suite: 'a module of the project exited' });
  }
  for (const test of cases.filter((test) => !test.filtered)) probe.test(file, titles(test), outcome(test), Number(test.endTime) / 1e6 - Number(test.startTime) / 1e6);
  if (underRunner && cases.length === 0) {
    // A file of bare assertions is one test. One that declares tests and has none is not.
    if (status) probe.log('broken');
    else if (!endedByOthers && isBareAssertions()) probe.test(file, [], 'passed');
  }
  for (const [name, object, original] of assertions) {
    for (const key in original) if (object[key] !== original[key]) probe.log('disarmed', { name: `${name}.${key}` });
  }
  if (!endedByOthers || status) probe.log('end');
});

function titles(test) {
  return test.parent ? [...titles(test.parent), test.name] : [];
}

function outcome(test) {
  if (test.skipped || test.isTodo || test.parent.isTodo || !test.endTime) return 'skipped';
  return test.passed ? 'passed' : 'failed';
}

function isBareAssertions() {
  const source = require('node:fs').readFileSync(file, 'utf8');
  return /\b(assert|throw)\b/.test(source) && !(underRunner && source.includes('node:test'));
}
