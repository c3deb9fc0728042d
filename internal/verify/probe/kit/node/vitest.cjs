// A Vitest reporter that logs results, and the means of adding it to a run.
'use strict';
const fs = require('node:fs');
const probe = require('./log.cjs');

module.exports = class Reporter {
  onInit() {
    probe.start('Vitest');
  }

  // Vitest 3 calls both of these, earlier versions the first and later ones the second.
  onFinished(files = []) {
    if (this.done) return;
    this.done = true;
    for (const file of files) {
      if (file.result?.state === 'fail' && file.tasks.length === 0) probe.log('broken');
      file.tasks.forEach((task) => logTask(file, task, []));
    }
    probe.log('end');
  }

  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task));
  }
};

function logTask(file, task, groups) {
  const titles = [...groups, task.name];
  if (task.tasks) return task.tasks.forEach((inner) => logTask(file, inner, titles));
  const outcomes = { pass: task.fails ? 'skipped' : 'passed', fail: 'failed' };
  probe.test(file.filepath, titles, outcomes[task.result?.state] ?? 'skipped', task.result?.duration);
}

module.exports.attach = () => {
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  // Before version 3, Vitest waits for changes even without a terminal.
  if (!process.argv.some((arg) => arg === 'run' || arg === '--run')) process.argv.splice(end, 0, '--run');
  // A reporter on the command line replaces those in the configuration, so a
  // project that configures its own is left alone, and its output is read instead.
  const given = process.argv.some((arg) => arg.startsWith('--reporter'));
  const configured = fs.readdirSync('.').some((name) =>
    /^vite(st)?\.config\./.test(name) && /\breporters\b/.test(fs.readFileSync(name, 'utf8')));
  if (configured && !given) return;
  const named = process.argv.some((arg) => /^(-t|--test-?[nN]ame)/.test(arg));
  process.argv.splice(end, 0, ...(probe.titles && !named ? [`--testNamePattern=${probe.titles}`] : []), ...probe.suitesHere());
  process.argv.splice(end, 0, ...(given ? [] : ['--reporter=default']), `--reporter=${__dirname}/node_modules/vitest-reporter.mjs`);
};
