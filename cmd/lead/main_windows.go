package main

import (
	"fmt"
	"os"
)

// The lead rests on Unix process groups, file locks and sandboxes. On Windows it
// builds only to say so, in place of a page of compiler errors.
func main() {
	fmt.Fprintln(os.Stderr, `lead: Windows has none of the sandboxes that lead runs agents in. Use it under WSL:
  wsl --install
Then, inside WSL, install the Linux build, and keep the repository in the Linux file system.`)
	os.Exit(1)
}
