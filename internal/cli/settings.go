package cli

import (
	"net/url"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/text"
)

// settingFlag marks a flag that stands for a lead.yaml key.
const settingFlag = "setting"

// checkFlags are the settings of every command that runs checks.
func checkFlags(cfg *config.Config) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.DurationVar(&cfg.CheckTimeout, "check-timeout", cfg.CheckTimeout, "time limit of one check (default: derived from what the base took)")
	flags.BoolVar(&cfg.AllowKnownFailures, "allow-known-failures", cfg.AllowKnownFailures, "record tests that already fail on the base as debt")
	flags.StringVar(&cfg.Sandbox.Use, "sandbox", cfg.Sandbox.Use, "bubblewrap, landlock or sandbox-exec (default: the best that works)")
	switchFlag(flags, "no-sandbox", "run agents and checks with all of your rights", func() { cfg.Sandbox.Use = "none" })
	return flags
}

// crewFlags are the further settings of every command that starts agents.
func crewFlags(cfg *config.Config) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringVar(&cfg.Agent.Name, "agent", cfg.Agent.Name, "claude, codex, opencode, gemini, glm or acp (default: the first on PATH)")
	flags.StringVar(&cfg.Agent.Command, "agent-command", cfg.Agent.Command, "a shell line to run as the agent, with the prompt on stdin")
	flags.StringVar(&cfg.Agent.Model, "model", cfg.Agent.Model, "the model (default: the agent's own)")
	flags.IntVar(&cfg.Attempts, "attempts", cfg.Attempts, "author calls for one milestone")
	flags.IntVar(&cfg.Parallel, "parallel", cfg.Parallel, "milestones at once, up to 5 (default: the mode's choice)")
	flags.DurationVar(&cfg.AgentTimeout, "agent-timeout", cfg.AgentTimeout, "time limit of one agent")
	flags.DurationVar(&cfg.StallTimeout, "stall-timeout", cfg.StallTimeout, "end an agent that shows no sign of work for this long")
	flags.DurationVar(&cfg.MaxWait, "max-wait", cfg.MaxWait, "longest wait for a rate limit to reset")
	flags.Float64Var(&cfg.Budget, "budget", cfg.Budget, "spending limit of a run, in `USD` (default 50)")
	flags.StringVar((*string)(&cfg.Mode), "mode", string(cfg.Mode), "autopilot, loop or team")
	switchFlag(flags, "no-recon", "send no scouts before the first milestone", func() { cfg.Recon = false })
	switchFlag(flags, "no-examine", "have no examiner write held-out tests", func() { cfg.Examine = false })
	return flags
}

func storeFlag(cfg *config.Config) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringVar(&cfg.Store, "store", cfg.Store, "`URL` of a Postgres database, or set LEAD_STORE (default: SQLite)")
	return flags
}

func switchFlag(flags *pflag.FlagSet, name, usage string, set func()) {
	flags.BoolFunc(name, usage, func(value string) error {
		if value != "true" {
			return problem.Input("it takes no value")
		}
		set()
		return nil
	})
}

// addSettings gives a command flags whose values settings reads later, once lead.yaml is known.
func addSettings(flags *pflag.FlagSet, sets ...func(*config.Config) *pflag.FlagSet) {
	for _, set := range sets {
		set(new(config.Default())).VisitAll(func(flag *pflag.Flag) {
			flag.Annotations = map[string][]string{settingFlag: nil}
			flags.AddFlag(flag)
		})
	}
}

// addCheckFlags lets a command that runs checks take their settings as flags.
func addCheckFlags(cmd *cobra.Command) { addSettings(cmd.Flags(), checkFlags) }

// addAgentFlags lets a command that starts agents take their settings as flags.
func addAgentFlags(cmd *cobra.Command) { addSettings(cmd.Flags(), crewFlags, checkFlags) }

// givenSettings returns the setting flags on the command line, with their values.
func givenSettings(cmd *cobra.Command) (args [][]string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch _, ok := flag.Annotations[settingFlag]; {
		case !ok:
		case flag.NoOptDefVal == "":
			args = append(args, []string{"--" + flag.Name, flag.Value.String()})
		case flag.Value.String() == "false":
			args = append(args, []string{"--" + flag.Name + "=false"})
		default:
			args = append(args, []string{"--" + flag.Name})
		}
	})
	return args
}

// settingsLine returns the setting flags as a user would type them again.
func settingsLine(cmd *cobra.Command) string {
	var words []string
	for _, flag := range givenSettings(cmd) {
		if flag[0] == "--store" {
			if address, err := url.Parse(flag[1]); err != nil || address.Redacted() != flag[1] || address.RawQuery != "" {
				continue // It may hold a password.
			}
		}
		for _, word := range flag {
			words = append(words, text.ShellWord(word))
		}
	}
	return strings.Join(words, " ")
}

// settings returns lead.yaml with the command's flags laid over it.
func settings(cmd *cobra.Command, root string) (config.Config, error) {
	cfg, err := config.Load(root)
	if err != nil {
		return cfg, err
	}
	named := cfg.Agent.Name != "" || cfg.Agent.Command != ""
	if cmd.Flags().Changed("agent") && cmd.Flag("agent").Value.String() != cfg.Agent.Name {
		cfg.Agent = config.Agent{} // The file's command and model are another program's.
		if author := cfg.Roles[event.Author]; author.Name == "" && author.Command == "" && named {
			cfg.Escalate = nil
		}
	} else if cmd.Flags().Changed("agent-command") && cfg.Agent.Name != "acp" {
		cfg.Agent.Name = ""
	}
	flags := storeFlag(&cfg)
	flags.AddFlagSet(crewFlags(&cfg))
	flags.AddFlagSet(checkFlags(&cfg))
	for _, flag := range givenSettings(cmd) {
		if err := flags.Parse(flag); err != nil {
			return cfg, err
		}
	}
	return cfg, cfg.Validate()
}
