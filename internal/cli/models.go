package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"lead/internal/run/state"
	"lead/internal/text"
)

func (a *app) reportModels(runs ...*state.Run) error {
	models := state.Models(runs...)
	return a.report(models, func(w io.Writer) { printModelTable(w, models) })
}

// printModels leaves out a table that would neither name a model, compare two agents nor give a cost.
func printModels(w io.Writer, models []state.ModelReport) {
	if len(models) > 1 || slices.ContainsFunc(models, func(m state.ModelReport) bool { return m.Model != "" || m.Usage.Tokens() > 0 }) {
		fmt.Fprintln(w)
		printModelTable(w, models)
	}
}

func printModelTable(w io.Writer, models []state.ModelReport) {
	printTable(w, "MODEL\tATTEMPTS\tPASSED\tFIRST TRY\tAS AUTHOR\tIN ALL ROLES", func(table io.Writer) {
		for _, m := range models {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d of %d\t%s\t%s\n",
				text.Line(strings.TrimSpace(m.Agent+" "+m.Model), 60), m.Attempts, m.Passes, m.FirstTryPasses, m.FirstTries, m.AuthorUsage, m.Usage)
		}
	})
}
