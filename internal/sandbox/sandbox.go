// Package sandbox runs a process under a policy and ends its whole tree.
package sandbox

// Init must be the first call of main and of any TestMain that runs commands.
func Init() {}
