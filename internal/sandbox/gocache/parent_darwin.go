package gocache

import (
	"encoding/binary"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// parentArgs returns the command line of the process that started this one, if it can be read.
func parentArgs() []string {
	// The answer is the count of arguments, the program's path, padding, the arguments and the environment.
	data, err := unix.SysctlRaw("kern.procargs2", os.Getppid())
	if err != nil || len(data) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(data)))]
}
