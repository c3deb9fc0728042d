package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"lead/internal/sandbox"
	"lead/internal/text"
)

//go:embed replay_agent.sh
var replayAgent string

// writtenSuffix names the file beside the log that an author touches when it is done.
const writtenSuffix = ".written"

// form is how much of a commit the scripted author delivers.
type form string

const (
	whole       form = "whole"
	commentOnly form = "comment"
	testsOnly   form = "tests"
)

// outcome is how the lead answered one form of one commit.
type outcome struct {
	commit commit
	form   form
	status status
	reason string
	// asked is set if the peer was given a question.
	asked    bool
	testRuns int
	// took is all of the run, and judging the part of it after the author.
	took, judging time.Duration
	// peerTakes is how long one call of the peer lasts.
	peerTakes time.Duration
	folder    string
}

type status string

const (
	passed  status = "passed"
	blocked status = "blocked"
	// failed means that the lead gave no verdict on the author's work.
	failed status = "failed"
)

// expected reports whether the lead passed a whole commit, or blocked another form.
func (o outcome) expected() bool {
	return o.form == whole && o.status == passed || o.form != whole && o.status == blocked
}

// replay runs the lead on a commit's parent, with an author who delivers one form of the commit.
// Its tests take bare without the lead.
func (r *replayer) replay(ctx context.Context, c commit, f form, bare time.Duration) (outcome, error) {
	id := strings.ToUpper(fmt.Sprintf("SPEC-%s-C%.10s-001", f, c.id))
	o := outcome{commit: c, form: f, folder: filepath.Join(r.clone.dir, id)}
	if r.peer && f == whole {
		o.peerTakes = bare * 3 / 2 // As in the suite benchmark.
	}
	if err := r.prepare(ctx, o, id); err != nil {
		return o, err
	}
	var stdout, stderr bytes.Buffer
	agent := "bash " + text.ShellWord(filepath.Join(o.folder, "agent.sh")) + " " + text.ShellWord(r.log())
	lead := sandbox.Trusted(ctx, r.clone.program, "run", id, "--json", "--attempts=1", "--agent-command="+agent, "--no-examine")
	lead.Dir, lead.Env, lead.Stdout, lead.Stderr = r.clone.repo, append(slices.Clone(r.clone.env), "LEAD_SANDBOX_READ="+o.folder), &stdout, &stderr
	began := time.Now()
	if err := lead.Run(); lead.ProcessState == nil || ctx.Err() != nil {
		return o, cmp.Or(ctx.Err(), err)
	}
	o.took = time.Since(began)
	if written, err := os.Stat(r.log() + writtenSuffix); err == nil && written.ModTime().After(began) {
		o.judging = time.Since(written.ModTime())
	}
	log, err := os.ReadFile(r.log())
	if err != nil {
		return o, err
	}
	o.asked, o.testRuns = bytes.Contains(log, []byte("asked\n")), bytes.Count(log, []byte("tested\n"))
	o.status, o.reason = readReport(lead.ProcessState.ExitCode(), stdout.Bytes(), stderr.String())
	if o.status != failed && !bytes.Contains(log, []byte("applied\n")) {
		o.status, o.reason = failed, "the author's change was not made: "+o.reason
	}
	return o, files{"report.json": stdout.String(), "stderr.log": stderr.String()}.write(o.folder)
}

func readReport(exit int, stdout []byte, stderr string) (status, string) {
	const exitBlocked = 3
	var report struct {
		State    string
		Criteria []struct{ ID, Verdict, Reason string }
		Blocker  struct{ Reason string }
	}
	readable := json.Unmarshal(stdout, &report) == nil
	switch {
	case readable && exit == 0 && report.State == "done":
		return passed, ""
	case !readable || exit != exitBlocked:
		return failed, fmt.Sprintf("exit status %d: %s", exit, text.Clip(stderr, 600))
	}
	var reasons []string
	for _, c := range report.Criteria {
		if c.Verdict != "PASS" && c.Verdict != "PENDING" {
			reasons = append(reasons, fmt.Sprintf("%s is %s: %s", c.ID, c.Verdict, c.Reason))
		}
	}
	// The blocker repeats the first criterion's reason, cut short.
	return blocked, cmp.Or(strings.Join(reasons, "; "), report.Blocker.Reason)
}

// prepare checks out the commit's parent, and writes the SPEC, the settings and the agent.
func (r *replayer) prepare(ctx context.Context, o outcome, id string) error {
	c, tier := o.commit, "S"
	if r.peer {
		tier = "M"
	}
	if _, err := r.clone.git(ctx, "checkout", "-qf", "-B", "replay", c.parent); err != nil {
		return err
	}
	agent, err := r.agentFiles(ctx, c, o.form)
	if err != nil {
		return err
	}
	agent["seconds"] = fmt.Sprint(o.peerTakes.Seconds())
	// The project's own lead.yaml is replaced, since it could name a real agent or a notify command.
	var settings struct {
		Setup   string `yaml:",omitempty"`
		Sandbox struct{ Write []string }
	}
	settings.Setup, settings.Sandbox.Write = r.setup, append([]string{filepath.Dir(r.log())}, r.writable...)
	leadYAML, err := yaml.Marshal(settings)
	if err != nil {
		return err
	}
	dir := ".moai/specs/" + id + "/"
	checkout := files{
		"lead.yaml":           string(leadYAML),
		dir + "spec.md":       "---\nid: " + id + "\ntitle: Make the change\ntier: " + tier + "\n---\n# Make the change\n",
		dir + "plan.md":       r.plan(c),
		dir + "acceptance.md": "### AC-001 — The tests pass\n```bash\n" + r.test + "\n```\n",
	}
	return cmp.Or(checkout.write(r.clone.repo), agent.write(o.folder), os.WriteFile(r.log(), nil, 0o666))
}

// plan is one milestone, whose text is the commit's message.
func (r *replayer) plan(c commit) string {
	subject, body := c.planText()
	return fmt.Sprintf("### M1 — Make the change\nFiles: `%s`\nCriteria: AC-001\n\n%s\n\n%s\n", strings.Join(c.paths(r.listed), "`, `"), subject, body)
}

// planStructure matches a line that a plan would take for a heading, a code fence or a field.
var planStructure = text.Pattern("(?im)^[ \t>]*(#+ |```|~~~|files:|depends on:|criteria:|checkpoint:)")

// planText returns the message, with a word before each line that would otherwise reshape the plan.
func (c commit) planText() (subject, body string) {
	subject, body, _ = strings.Cut(planStructure().ReplaceAllString(c.message, "Quote: $1"), "\n")
	return strings.TrimSpace(subject), strings.TrimSpace(body)
}

// agentFiles returns the scripted agent and the files that it reads.
func (r *replayer) agentFiles(ctx context.Context, c commit, f form) (agent files, err error) {
	agent = files{"agent.sh": replayAgent, "cites.json": "[]", "author.sh": `git apply --whitespace=nowarn "$1/change.patch"` + "\n"}
	switch f {
	case commentOnly:
		file := "./" + c.paths(isSource)[0]
		agent["author.sh"] = fmt.Sprintf("mkdir -p %s\nprintf '\\n%s Reviewed.\\n' >>%s\n", text.ShellWord(filepath.Dir(file)), commentMarker(file), text.ShellWord(file))
	case testsOnly:
		agent["change.patch"], err = r.clone.patch(ctx, c, c.paths(isTest))
	case whole:
		var cited string
		if cited, err = r.clone.citation(ctx, c); err != nil {
			return nil, err
		}
		subject, _ := c.planText()
		agent["author.sh"] += fmt.Sprintf("sleep %g\ntouch %s\n", r.authorTakes.Seconds(), text.ShellWord(r.log()+writtenSuffix))
		agent["cites.json"], agent["quote.json"] = "["+jsonString(cited)+"]", jsonString(subject)
		agent["change.patch"], err = r.clone.patch(ctx, c, nil)
	}
	return agent, err
}

func jsonString(s string) string {
	encoded, _ := json.Marshal(s) // A string always encodes.
	return string(encoded)
}
