// Logs what Jest's runCLI returns, whichever reporters the project has chosen.
'use strict';
const Module = require('node:module');
const probe = require('./log.cjs');

const load = Module._load;
Module._load = function (request, ...rest) {
  const loaded = load.call(this, request, ...rest);
  return request === '@jest/core' ? { ...loaded, __esModule: true, runCLI: watched(loaded.runCLI) } : loaded;
};

const watched = (runCLI) => async (...args) => {
  probe.start('Jest');
  // A check that waited for changes would never end.
  select(Object.assign(args[0], { watch: false, watchAll: false }));
  const run = await runCLI(...args);
  for (const file of run.results.testResults) {
    if (file.testExecError) probe.log('broken');
    for (const { ancestorTitles, title, status, failing, duration } of file.testResults) {
      const ran = status === 'failed' || (status === 'passed' && !failing);
      probe.test(file.testFilePath, [...ancestorTitles, title], ran ? status : 'skipped', duration);
    }
  }
  probe.log('end');
  return run;
};

function select(options) {
  if (probe.titles) options.testNamePattern ??= probe.titles;
  const files = probe.suitesHere();
  const picked = [options._, options.testPathPattern, options.testPathPatterns].some((patterns) => patterns?.length);
  if (files.length > 0 && !picked) Object.assign(options, { _: files, runTestsByPath: true, passWithNoTests: true });
}
