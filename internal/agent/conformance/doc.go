// Package conformance holds the tests that run real processes through the
// adapters: the makers' own agent programs against a scripted model API, and
// shell lines as --agent-command. It has no code of its own.
package conformance
