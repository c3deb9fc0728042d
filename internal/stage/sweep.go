package stage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/crew"
	"lead/internal/event"
	"lead/internal/problem"
	"lead/internal/project"
	"lead/internal/run"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/prose"
	"lead/internal/text"
	"lead/internal/verify"
)

const (
	// shardSize is the most files that one writer gets.
	shardSize = 25
	// filesMark stands for a shard's files in a check.
	filesMark = "{}"
)

// Rule is one mechanical change.
type Rule struct {
	Text string
	// Globs choose the files. One without a slash matches in every folder.
	Globs []string
	// Check must pass once all is done. With filesMark in it, it also judges each shard.
	Check string
}

// Sweep returns the SPEC that shards a rule over writers, for run.Run to carry.
// The same rule finds its SPEC again, until its run is done and HEAD has moved on.
func Sweep(ctx context.Context, p *project.Project, r Rule) (*spec.Spec, error) {
	if strings.TrimSpace(r.Text) == "" || len(r.Globs) == 0 || r.Check == "" {
		return nil, problem.Input("a sweep needs a rule, --files and --check").
			Fix(`lead sweep "Replace ioutil with io and os" --files '**/*.go' --check '! grep -rn ioutil --include=*.go .'`)
	}
	head, err := p.Repo.Refs.Head(ctx)
	if err != nil {
		return nil, err
	}
	name := strings.ToUpper(spec.Digest(slices.Concat([]string{r.Text, r.Check}, r.Globs)...)[:6])
	for n := 1; ; n++ {
		id := fmt.Sprintf("SPEC-SWEEP-R%s-%03d", name, n)
		if used, err := taken(ctx, p, id); err != nil {
			return nil, err
		} else if !used {
			return r.write(ctx, p, id, head)
		}
		if _, err := os.Stat(filepath.Join(p.Root, spec.Home, id)); err != nil {
			continue // The user has removed that sweep's SPEC.
		}
		state, err := run.Logged(ctx, p, id)
		if err != nil {
			return nil, err
		}
		if state.Status != event.StatusDone || state.Start.Base == head {
			return load.Spec(p.Root, id)
		}
	}
}

func (r Rule) write(ctx context.Context, p *project.Project, id, head string) (*spec.Spec, error) {
	script, err := prose.Parse(strings.ReplaceAll(r.Check, filesMark, "file"))
	if err != nil {
		return nil, problem.Input("--check cannot be run: %w", err).Fix("give a shell command that succeeds once the rule holds")
	}
	if flaws := script.Flaws(); len(flaws) > 0 {
		return nil, problem.Input("--check is not fit: %s", flaws[0].Text).Fix("%s", flaws[0].Fix)
	}
	tracked, err := p.Repo.Files.ListFiles(ctx, head)
	if err != nil {
		return nil, err
	}
	files, err := r.match(tracked)
	if err != nil {
		return nil, err
	}
	writers := cmp.Or(p.Config.Parallel, config.MaxParallel)
	shards := slices.Collect(slices.Chunk(files, min(shardSize, (len(files)+writers-1)/writers)))
	if len(shards) >= spec.MaxMilestones {
		return nil, problem.Input("%d files are more than one sweep takes", len(files)).Fix("sweep one folder at a time")
	}
	if _, err := crew.New(p, crew.Options{}).Ready(ctx, event.Author); err != nil {
		return nil, err
	}
	if r.judgesShards() {
		if shards, err = r.unmet(ctx, p, head, shards); err != nil {
			return nil, err
		}
	}
	return r.draft(id, shards).publish(p, id)
}

func (r Rule) judgesShards() bool {
	return strings.Contains(r.Check, filesMark) && !strings.Contains(r.Check, "-exec")
}

func (r Rule) checkOf(files []string) string {
	words := make([]string, len(files))
	for i, file := range files {
		words[i] = text.ShellWord("./" + file)
	}
	return strings.ReplaceAll(r.Check, filesMark, strings.Join(words, " "))
}

// unmet leaves out the shards that pass the check already. If all do, the check
// cannot tell where there is work, and none is left out.
func (r Rule) unmet(ctx context.Context, p *project.Project, head string, shards [][]string) ([][]string, error) {
	sites, err := p.Sites(ctx)
	if err != nil {
		return nil, err
	}
	verifier := verify.New(p.Repo, sites, p.Config)
	var failing [][]string
	for _, files := range shards {
		script, err := prose.Parse(r.checkOf(files))
		if err != nil {
			return nil, err
		}
		tried, err := verifier.Try(ctx, &spec.Spec{Root: p.Root, Path: p.Root}, script, head)
		if err != nil {
			return nil, err
		}
		if tried.Verdict != check.Pass {
			failing = append(failing, files)
		}
	}
	if len(failing) == 0 {
		return shards, nil
	}
	return failing, nil
}

func (r Rule) match(tracked []string) ([]string, error) {
	var files []string
	for _, glob := range r.Globs {
		pattern := strings.TrimPrefix(glob, "./")
		if !strings.Contains(glob, "/") {
			pattern = "**/" + pattern
		}
		if !doublestar.ValidatePattern(pattern) {
			return nil, problem.Input("--files %s is no glob", text.ShellWord(glob)).Fix("use one such as 'src/**/*.ts'")
		}
		before := len(files)
		for _, name := range tracked {
			if doublestar.MatchUnvalidated(pattern, name) && !strings.HasPrefix(name, "../") && !strings.HasPrefix(name, ".moai/") {
				files = append(files, name)
			}
		}
		if len(files) == before {
			return nil, problem.Input("--files %s matches no committed file", text.ShellWord(glob)).Fix("globs are from the project's root; see what is there with: git ls-files")
		}
	}
	if i := slices.IndexFunc(files, func(name string) bool { return strings.ContainsAny(name, "`\n") }); i >= 0 {
		return nil, problem.Input("a plan cannot name the file %q", files[i]).Fix("leave it out of --files, or rename it")
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// draft gives each shard a milestone, and adds a last one that checks the whole.
func (r Rule) draft(id string, shards [][]string) draft {
	var plan, acceptance strings.Builder
	rule := text.Fence("text", text.Plain(r.Text))
	perShard := r.judgesShards()
	var shardIDs []string
	for i, files := range shards {
		n := i + 1
		shardIDs = append(shardIDs, fmt.Sprintf("M%d", n))
		fmt.Fprintf(&plan, "### M%d — Sweep shard %d of %d\nApply this rule to the files below and to no others. Other writers have the rest.\n%s\n\nFiles: `%s`\nDepends on: none\n",
			n, n, len(shards), rule, strings.Join(files, "`, `"))
		if perShard {
			fmt.Fprintf(&plan, "Criteria: AC-%03d\n", n)
			fmt.Fprintf(&acceptance, "### AC-%03d — The rule holds in shard %d\n%s\n\n", n, n, text.Fence("bash", r.checkOf(files)))
		}
		plan.WriteString("\n")
	}
	fmt.Fprintf(&plan, "### M%d — Finish the sweep\nOther writers have applied this rule to the files that match %s. Mend what they missed.\n%s\n\nDepends on: %s\n",
		len(shards)+1, text.Cell(strings.Join(r.Globs, ", ")), rule, strings.Join(shardIDs, ", "))
	if !perShard {
		plan.WriteString("Criteria: AC-001\n")
		fmt.Fprintf(&acceptance, "### AC-001 — The rule holds everywhere\n%s\n", text.Fence("bash", r.Check))
	}
	title := "Sweep: " + text.Line(r.Text, 80)
	return draft{
		"spec.md":       frontMatter(id, title, "lead_mode: "+string(spec.Sweep)) + fmt.Sprintf("# %s\n\nOne mechanical rule, applied by several writers at once.\n", text.Cell(title)),
		"plan.md":       plan.String(),
		"acceptance.md": acceptance.String(),
	}
}
