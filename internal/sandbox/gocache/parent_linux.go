package gocache

import (
	"fmt"
	"os"
	"strings"
)

// parentArgs returns the command line of the process that started this one, if it can be read.
func parentArgs() []string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", os.Getppid()))
	return strings.Split(string(line), "\x00")
}
