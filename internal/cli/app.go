package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"lead/internal/project"
	"lead/internal/text"
)

// app is what every command shares: the streams and the flags common to all.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json, plain    bool
	// projects are those that the command opened.
	projects []*project.Project
	// parsed is set once the command line is known to be well formed.
	parsed bool
	// reported is set once stdout holds the command's JSON document.
	reported bool
}

// jsonFlag lets a command that reports take --json.
func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON document on stdout, and progress on stderr")
}

// report prints document under --json, and otherwise what words writes.
func (a *app) report(document any, words func(w io.Writer)) error {
	if !a.json {
		words(plainWriter{a.stdout})
		return nil
	}
	a.reported = true
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// reportOutcome is report for a command that then exits by whether it is blocked.
func (a *app) reportOutcome(document any, blocked bool, words func(w io.Writer)) error {
	if err := a.report(document, words); err != nil || !blocked {
		return err
	}
	return exitError(exitBlocked)
}

// progress is where lines go while a command works.
func (a *app) progress() io.Writer {
	if a.json {
		return plainWriter{a.stderr}
	}
	return plainWriter{a.stdout}
}

// warn tells the user something on stderr.
func (a *app) warn(format string, args ...any) {
	fmt.Fprintf(plainWriter{a.stderr}, "lead: "+format+"\n", args...)
}

// plainWriter keeps escape sequences in SPECs, replies and output from the terminal.
type plainWriter struct{ w io.Writer }

func (p plainWriter) Write(b []byte) (int, error) {
	_, err := io.WriteString(p.w, text.Plain(string(b)))
	return len(b), err
}

// printTable aligns the lines that rows writes, whose cells end in tabs, under a header of that form.
func printTable(w io.Writer, header string, rows func(table io.Writer)) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	rows(table)
	_ = table.Flush() // As for every other line, a closed stdout is no failure.
}
