package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"lead/internal/text"
)

// replayOptions are the arguments of `leadbench replay`.
type replayOptions struct {
	options
	repo, from  string
	commits     int
	test, setup string
	parsedTest  *syntax.File
	// listed accepts the changed files that the plan's Files: line names.
	listed   func(path string) bool
	writable []string
	// timeout limits the run of a commit's tests outside the lead.
	timeout time.Duration
	// authorTakes lets the lead check the base meanwhile, as it can beside a real agent.
	authorTakes time.Duration
	// peer makes each SPEC one of tier M, whose work a peer reads.
	peer bool
}

const replayUsage = "go run ./cmd/leadbench replay REPO -test COMMAND [flags]"

// parseReplay reads the arguments, and prints the usage to stderr if they are wrong.
func parseReplay(args []string, stderr io.Writer) (replayOptions, error) {
	o := replayOptions{listed: isSource}
	flags := flag.NewFlagSet("replay", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprintf(stderr, "Usage: %s\n\nFlags:\n", replayUsage)
		flags.PrintDefaults()
	}
	flags.StringVar(&o.test, "test", "", "the shell `command` that runs the project's tests")
	flags.StringVar(&o.setup, "setup", "", "the shell `command` that installs the project's dependencies")
	flags.IntVar(&o.commits, "n", 12, "the `number` of commits to replay")
	flags.StringVar(&o.from, "from", "HEAD", "the `commit` to go back from")
	flags.StringVar(&o.lead, "lead", "", "measure this `program` instead of building one")
	flags.BoolVar(&o.keep, "keep", false, "keep the folder of each replay that went wrong")
	flags.DurationVar(&o.timeout, "timeout", 10*time.Minute, "skip a commit whose setup and tests take longer than this")
	flags.DurationVar(&o.authorTakes, "author-takes", 0, "how long the author takes over a whole commit")
	flags.BoolVar(&o.peer, "peer", false, "have a peer read each commit, for 1.5 times as long as its tests take")
	flags.Func("files", "what the plan's Files: line names: `source` (the default) or all", func(value string) error {
		o.listed = map[string]func(string) bool{"source": isSource, "all": anyFile}[value]
		if o.listed == nil {
			return errors.New("give source or all")
		}
		return nil
	})
	flags.Func("write", "a `folder` that the tests may write in the sandbox; may be repeated", func(value string) error {
		folder, err := filepath.Abs(value)
		o.writable = append(o.writable, folder)
		return err
	})
	// The flag package stops at REPO, so the flags after it are parsed in a second call.
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.repo = flags.Arg(0)
	if err := flags.Parse(flags.Args()[min(1, flags.NArg()):]); err != nil {
		return o, err
	}
	var err error
	switch {
	case o.repo == "" || flags.NArg() > 0:
		err = errors.New("name one repository")
	case strings.TrimSpace(o.test) == "":
		err = errors.New("give the project's test command with -test")
	case o.commits < 1:
		err = errors.New("-n must be at least 1")
	default:
		o.parsedTest, err = syntax.NewParser().Parse(strings.NewReader(o.test), "-test")
	}
	if err != nil {
		fmt.Fprintln(stderr, err)
		flags.Usage()
	}
	return o, err
}

// replayer replays the commits of one repository.
type replayer struct {
	replayOptions
	// clone is where the lead runs. All replays share it, so that its worktrees keep their dependencies.
	clone *project
	// plain is a second clone, where a commit's tests run without the lead.
	plain *project
	// counting is set if the test command's runs can be counted.
	counting bool
}

// log is the file to which the agent and the test counter add lines.
func (r *replayer) log() string { return filepath.Join(r.clone.dir, "log", "lines") }

// replayHistory replays a repository's last commits, and prints how the lead answered.
func replayHistory(ctx context.Context, o replayOptions, out io.Writer) (err error) {
	h, err := newHarness(o.options, out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.close()) }()
	h.keep = false // Until a replay goes wrong, there is nothing to keep.
	r, commits, err := newReplayer(ctx, h, o)
	if err != nil {
		return err
	}
	// The worktrees lie in the user's cache folder, which removing the clone does not reach.
	defer func() {
		_, cleanErr := r.clone.run(context.WithoutCancel(ctx), r.clone.program, "clean")
		err = errors.Join(err, cleanErr)
	}()
	var outcomes []outcome
	var bare time.Duration
	for _, c := range slices.Backward(commits) {
		if o.authorTakes > 0 {
			// The lead's time leaves out what the base compiles and downloads, so the bare run must too.
			_, _ = r.testPlainly(ctx, c.parent)
		}
		took, failure := r.testPlainly(ctx, c.id)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if failure != nil {
			fmt.Fprintf(out, "- Skipped %s: its own tests do not pass: %s\n", c.label(), text.Line(text.Clip(failure.Error(), 400), 500))
			continue
		}
		bare += took
		for _, f := range []form{whole, commentOnly, testsOnly} {
			result, err := r.replay(ctx, c, f, took)
			if err != nil {
				return fmt.Errorf("replaying %s: %w", c.label(), err)
			}
			outcomes = append(outcomes, result)
			if err := r.report(h, result); err != nil {
				return err
			}
		}
	}
	r.summarize(h, len(commits), bare, outcomes)
	return nil
}

// newReplayer clones the repository, which is only ever read, and chooses the commits.
func newReplayer(ctx context.Context, h *harness, o replayOptions) (*replayer, []commit, error) {
	// The user's environment has their toolchains. GIT_DIR or LEAD_STORE would lead back to their own data.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") || strings.HasPrefix(entry, "LEAD_STORE=")
	})
	original := &project{repo: o.repo, env: env}
	found, err := original.git(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--verify", "--end-of-options", o.from+"^{commit}")
	if err != nil {
		return nil, nil, fmt.Errorf("%s is not a git repository with the commit %s: %w", o.repo, o.from, err)
	}
	gitDir, from, _ := strings.Cut(strings.TrimSpace(found), "\n")
	commits, err := original.lastCommits(ctx, from, o.commits)
	if err != nil {
		return nil, nil, err
	}
	if len(commits) == 0 {
		return nil, nil, fmt.Errorf("no commit of %s up to %s changes both source and tests", o.repo, o.from)
	}
	if err := h.build(ctx); err != nil {
		return nil, nil, err
	}
	bin := filepath.Join(h.dir, "bin")
	r := &replayer{replayOptions: o, plain: &project{repo: filepath.Join(h.dir, "plain"), env: env}, clone: &project{
		program: h.lead, dir: h.dir, repo: filepath.Join(h.dir, "repo"),
		env: append(slices.Clone(env), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH")),
	}}
	for _, clone := range []*project{r.plain, r.clone} {
		_, err := original.git(ctx, "clone", "-q", "--no-hardlinks", "--no-checkout", "--origin=origin",
			"-c", "user.name=bench", "-c", "user.email=bench@example.com", gitDir, clone.repo)
		if err != nil {
			return nil, nil, err
		}
		if _, err := clone.git(ctx, "remote", "remove", "origin"); err != nil {
			return nil, nil, err
		}
	}
	wrapper := counter(o.parsedTest, r.log())
	r.counting = len(wrapper) > 0
	return r, commits, cmp.Or(wrapper.write(bin), os.Mkdir(filepath.Dir(r.log()), 0o777))
}

// testPlainly runs the setup and the tests on a clean checkout of a commit, and returns how long the tests took.
func (r *replayer) testPlainly(ctx context.Context, commit string) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	if _, err := r.plain.git(ctx, "checkout", "-qf", "--detach", commit); err != nil {
		return 0, err
	}
	if _, err := r.plain.git(ctx, "clean", "-qffdx"); err != nil {
		return 0, err
	}
	if _, err := r.plain.run(ctx, "bash", "-eo", "pipefail", "-c", r.setup); err != nil {
		return 0, cmp.Or(ctx.Err(), err)
	}
	tests, err := r.plain.run(ctx, "bash", "-eo", "pipefail", "-c", r.test)
	return tests.wall, cmp.Or(ctx.Err(), err)
}

func (c commit) label() string { return fmt.Sprintf("%.10s %q", c.id, text.Line(c.subject(), 72)) }

// report prints a replay that went wrong, and removes the folder and the SPEC of any other.
func (r *replayer) report(h *harness, o outcome) error {
	if o.form == whole && o.asked {
		fmt.Fprintf(h.out, "- Question on %s\n", o.commit.label())
	}
	if o.expected() {
		return errors.Join(os.RemoveAll(o.folder), os.RemoveAll(filepath.Join(r.clone.repo, ".moai/specs", filepath.Base(o.folder))))
	}
	heading := map[status]string{blocked: "Blocked", passed: "False pass of", failed: "No verdict on"}[o.status]
	fmt.Fprintln(h.out, text.WithDetail(fmt.Sprintf("- %s %s (%s)", heading, o.commit.label(), o.form), text.Line(o.reason, 1000)))
	if r.keep {
		h.keep = true
		fmt.Fprintf(h.out, "  Kept in %s\n", o.folder)
	}
	return nil
}

func (r *replayer) summarize(h *harness, commits int, bare time.Duration, outcomes []outcome) {
	var replayed, blocks, questions, testRuns, noVerdict int
	var took, judging time.Duration
	falsePasses := map[form]int{}
	for _, o := range outcomes {
		switch {
		case o.status == failed:
			noVerdict++
		case o.expected():
		case o.form == whole:
			blocks++
		default:
			falsePasses[o.form]++
		}
		if o.form == whole {
			replayed++
			testRuns += o.testRuns
			took, judging = took+o.took-r.authorTakes-o.peerTakes, judging+o.judging-o.peerTakes
			if o.asked {
				questions++
			}
		}
	}
	runs := "not counted"
	if r.counting {
		runs = fmt.Sprint(testRuns)
	}
	row := h.table("Repository", "Replayed", "Skipped", "Blocked", "Raised a question", "Test runs", "Passed as a comment", "Passed as tests only", "No verdict",
		"Bare tests", "The lead", "After the author")
	row(text.Line(r.repo, 200), replayed, commits-replayed, blocks, questions, runs, falsePasses[commentOnly], falsePasses[testsOnly], noVerdict,
		span(bare), span(took), span(judging))
}
