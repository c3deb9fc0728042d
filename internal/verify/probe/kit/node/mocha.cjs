// Logs what Mocha's runner tells its reporter, whichever that is.
'use strict';
const { EventEmitter } = require('node:events');
const probe = require('./log.cjs');

// The runner is known by its shape, since its module differs between Mocha's versions.
const { emit } = EventEmitter.prototype;
EventEmitter.prototype.emit = function (event, ...rest) {
  if (event === 'start' && this.suite?.root && typeof this.runSuite === 'function') {
    EventEmitter.prototype.emit = emit; // the tests may run Mochas of their own
    watch(this);
  }
  return emit.call(this, event, ...rest);
};

function watch(runner) {
  probe.start('Mocha');
  if (probe.titles && runner._grep === runner._defaultGrep) runner.grep(new RegExp(probe.titles));
  for (const [event, outcome] of [['pass', 'passed'], ['fail', 'failed'], ['pending', 'skipped']]) {
    runner.on(event, (test) => probe.test(test.file ?? test.parent?.file ?? '.', titlePath(test), outcome));
  }
  // Mocha's own listener may end the process. The tests may replace the clock, but not this copy.
  const { uptime } = process;
  const began = uptime();
  runner.prependListener('end', () => probe.log('end', { seconds: uptime() - began }));
}

// Mocha has a method for this only from version 4.
function titlePath(test) {
  return !test || test.root ? [] : [...titlePath(test.parent), test.title];
}
