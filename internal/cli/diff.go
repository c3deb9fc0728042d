package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"lead/internal/git"
	"lead/internal/land"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/text"
)

func (a *app) diffCommand() *cobra.Command {
	var stat bool
	cmd := &cobra.Command{
		Use:   "diff SPEC [MILESTONE]",
		Short: "Show the work of a run, or of one milestone",
		Long: `Show what a run has put on its branch. With a milestone, show all that it did: each
of its folds, and its latest attempt if that has not folded.`,
		Example: `  lead diff SPEC-CART-001
  lead diff SPEC-CART-001 M2 --stat`,
		Args: usage(1, 2),
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "show only how much each file changed")
	return a.specCommand(cmd, func(cmd *cobra.Command, p *project.Project, s *spec.Spec, milestone []string) error {
		ctx := cmd.Context()
		work, err := land.Work(ctx, p, s, strings.Join(milestone, ""))
		if err != nil {
			return err
		}
		if a.json {
			files, err := work.Files(ctx, p.Repo, land.Limits{File: 1 << 20, Generated: 1 << 20, Total: 16 << 20})
			if err != nil {
				return err
			}
			var patch strings.Builder
			for _, file := range files {
				patch.WriteString(file.String())
			}
			return a.report(struct {
				Spec string `json:"spec"`
				land.Range
				Patch string `json:"patch"`
			}{s.ID, work, patch.String()}, nil)
		}
		if len(work.Changes) == 0 {
			a.warn("no file has changed; lead status %s says where the run stands", run.Arg(s))
			return nil
		}
		format := git.Patch
		if stat {
			format = git.Stat
		}
		diff, sink := io.Pipe()
		defer diff.Close()
		go func() { sink.CloseWithError(work.Write(ctx, p.Repo, sink, format)) }()
		return printDiff(a.stdout, diff)
	})
}

func printDiff(w io.Writer, diff io.Reader) error {
	file, isFile := w.(*os.File)
	colour := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == ""
	in, out := bufio.NewReader(diff), bufio.NewWriter(w)
	for {
		line, err := in.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return out.Flush() // Git ends every line.
		}
		if err != nil {
			return err
		}
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		shown := text.ShowControls(body)
		if colour {
			shown = diffStyle(body).Styled(shown)
		}
		if _, err := out.WriteString(shown + line[len(body):]); err != nil {
			return err
		}
	}
}

func diffStyle(line string) (style ansi.Style) {
	switch {
	case strings.HasPrefix(line, "diff "):
		return style.Bold()
	case strings.HasPrefix(line, "@@"):
		return style.ForegroundColor(ansi.Cyan)
	case strings.HasPrefix(line, "+"):
		return style.ForegroundColor(ansi.Green)
	case strings.HasPrefix(line, "-"):
		return style.ForegroundColor(ansi.Red)
	}
	return style
}
