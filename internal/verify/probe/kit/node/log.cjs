// The log of one process, in which the probes say which tests ran.
'use strict';
const { appendFileSync, existsSync } = require('node:fs');
const path = require('node:path');

const { LEAD_TESTS, LEAD_STATEMENT = '0', LEAD_PROJECT = '.' } = process.env;
const file = `${LEAD_TESTS}/${LEAD_STATEMENT}.${process.pid}-${process.hrtime.bigint()}.events`;
const seen = new Map();

exports.relative = (suite) => path.relative(LEAD_PROJECT, suite);

// The files and the pattern of titles that a trial is about. Each is undefined if it is about all.
const { LEAD_TESTS_SUITES, LEAD_TESTS_ONLY } = process.env;
exports.suites = LEAD_TESTS_SUITES ? LEAD_TESTS_SUITES.split('\n').map((suite) => path.resolve(LEAD_PROJECT, suite)) : undefined;
exports.titles = LEAD_TESTS_ONLY ? `(${LEAD_TESTS_ONLY})$` : undefined;

// A runner that is started in one package of several is given only that package's files.
exports.suitesHere = () => exports.suites?.filter((file) => file.startsWith(process.cwd() + path.sep) && existsSync(file)) ?? [];

exports.log = (event, fields) => appendFileSync(file, JSON.stringify({ event, ...fields }) + '\n');

exports.start = (runner, suite) => {
  delete process.env.LEAD_TESTS; // the tests may run runners of their own
  exports.log('start', { runner, suite });
};

// Tests may share a title, and each must count.
exports.test = (source, titles, outcome, milliseconds) => {
  const suite = exports.relative(source);
  const name = titles.join(' > ') || suite;
  const count = (seen.get(suite + name) ?? 0) + 1;
  seen.set(suite + name, count);
  const names = count === 1 ? { name } : { name: `${name} #${count}`, parent: name };
  exports.log('test', { suite, ...names, outcome, seconds: (milliseconds || 0) / 1000 });
};
