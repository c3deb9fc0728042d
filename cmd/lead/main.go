//go:build !windows

// Lead carries a SPEC to a branch on which every acceptance criterion is shown to hold.
package main

import (
	"os"

	"lead/internal/cli"
	"lead/internal/sandbox"
)

func main() {
	sandbox.Init()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
