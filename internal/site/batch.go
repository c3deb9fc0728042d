package site

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// maxBatchOutput is the size, in KiB, of a stream that a batch keeps in a file.
const maxBatchOutput = 4096

// batchLoop runs its arguments once for each folder that it is given, with the streams in files there.
const batchLoop = `ulimit -f "$0"; while IFS= read -r dir; do "$@" <"$dir/in" >"$dir/out" 2>"$dir/err"; echo $?; done`

// Batch starts the sandbox once for a series of commands that only read files, and so take
// less time than that start. They must differ in nothing but their streams. It is not safe for concurrent use.
type Batch struct {
	site *Site
	// These are nil unless the sandbox is running.
	folders  *os.File
	statuses *bufio.Reader
	stop     func()
}

// Batch starts nothing yet. Close it before the site.
func (s *Site) Batch() *Batch { return &Batch{site: s} }

// Close ends the sandbox. A later Run starts another.
func (b *Batch) Close() {
	if b.stop != nil {
		b.stop()
		b.stop = nil
	}
}

// Run is Site.Run, to which it leaves any command that the batch cannot see through.
func (b *Batch) Run(ctx context.Context, c Command) (exit int, err error) {
	input, err := io.ReadAll(c.Stdin)
	if err != nil {
		return 0, err
	}
	if exit, stdout, stderr, ok := b.try(ctx, c, input); ok {
		// As with a pipe, a reader that fails does not change how the command ended.
		_, _ = c.Stdout.Write(stdout)
		_, _ = c.Stderr.Write(stderr)
		return exit, nil
	}
	b.Close()
	c.Stdin = bytes.NewReader(input)
	return b.site.Run(ctx, c)
}

func (b *Batch) try(ctx context.Context, c Command, input []byte) (exit int, stdout, stderr []byte, ok bool) {
	dir, err := os.MkdirTemp(b.site.Temp, "batch-")
	if err != nil || !c.ReadsOnly || b.stop == nil && b.start(ctx, c) != nil {
		return 0, nil, nil, false
	}
	streams, err := os.OpenRoot(b.site.Temp)
	if err != nil {
		return 0, nil, nil, false
	}
	defer streams.Close()
	name := filepath.Base(dir)
	if streams.WriteFile(name+"/in", input, 0o600) != nil {
		return 0, nil, nil, false
	}
	defer context.AfterFunc(ctx, b.stop)()
	fmt.Fprintln(b.folders, dir)
	status, _ := b.statuses.ReadString('\n')
	exit, err = strconv.Atoi(strings.TrimSpace(status))
	stdout, outErr := streams.ReadFile(name + "/out")
	stderr, errErr := streams.ReadFile(name + "/err")
	// The unit of ulimit is half as large in some shells.
	return exit, stdout, stderr, err == nil && outErr == nil && errErr == nil && max(len(stdout), len(stderr)) < maxBatchOutput*512
}

func (b *Batch) start(ctx context.Context, c Command) error {
	stdin, folders, err := os.Pipe()
	if err != nil {
		return err
	}
	statuses, stdout := io.Pipe()
	c.Args = append([]string{"bash", "--noprofile", "--norc", "-c", batchLoop, strconv.Itoa(maxBatchOutput)}, c.Args...)
	c.Stdin, c.Stdout, c.Stderr = stdin, stdout, io.Discard
	// It outlasts the time limit of the command that starts it.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = b.site.Run(ctx, c) // The command meets any fault again, outside the batch.
		stdout.Close()
		stdin.Close()
	}()
	b.folders, b.statuses = folders, bufio.NewReader(statuses)
	b.stop = func() {
		folders.Close()
		statuses.Close()
		cancel()
		<-ended
	}
	return nil
}
