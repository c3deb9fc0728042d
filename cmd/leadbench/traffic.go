package main

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"lead/internal/fakemodel"
)

// What MoAI-ADK 3.1.2 sent on this workload, as manager-lead with a verifier.
// It is a stated baseline: this benchmark does not run MoAI.
const moaiTotal, moaiLargest = 31_730_000, 421_000

// Each author reads four files, writes two, and runs a script. Sizes are in bytes.
const (
	readsEach, readSize = 4, 12 << 10
	writeSize           = 4 << 10
	printSize           = 3 << 10
	// testSize is what the examiner writes for each milestone.
	testSize = 2 << 10
)

// traffic counts what the real Claude Code sends to a scripted model.
func traffic(ctx context.Context, h *harness) error {
	claude, found := h.find("claude", "@anthropic-ai/claude-code@2.1.358")
	if !found {
		return nil
	}
	counts := pick(h, []int{6, 60}, []int{1})
	row := h.table("Claude Code, `--model sonnet`", "Milestones", "Requests", "Total", "Largest request", "A perfect cache misses")
	row("MoAI-ADK 3.1.2 with a verifier (stated, not run here)", 6, "", volume(moaiTotal), volume(moaiLargest), "")
	report := func(label string, count int, requests []fakemodel.Request) error {
		total, largest := 0, 0
		for _, r := range requests {
			total, largest = total+len(r.Body), max(largest, len(r.Body))
		}
		missed, err := cacheMisses(requests)
		if err == nil {
			row(label, count, len(requests), volume(total), volume(largest), volume(missed))
		}
		return err
	}

	var version timing
	requests, err := converse(ctx, h, counts[0], plainSession(counts[0]), func(p *project, _ plan) (err error) {
		if version, err = p.run(ctx, claude, "--version"); err == nil {
			_, err = p.run(ctx, claude, "--print", "Carry out "+specID+".", "--model=sonnet", "--permission-mode=acceptEdits", "--allowedTools=Bash")
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := report("One plain session, no verifier", counts[0], requests); err != nil {
		return err
	}
	for _, count := range counts {
		requests, err := converse(ctx, h, count, everyRole, func(p *project, s plan) error {
			ran, err := p.runSpec(ctx, s, "--agent=claude", "--model=sonnet")
			if upheld := bytes.Count(ran.stdout, []byte(`"outcome": "passed"`)); err == nil && upheld != count {
				return fmt.Errorf("held-out tests uphold %d of %d criteria", upheld, count)
			}
			return err
		})
		if err != nil {
			return err
		}
		if err := report("`lead run`, with a peer and an examiner", count, requests); err != nil {
			return err
		}
	}
	h.note("Measured with %s.", strings.TrimSpace(string(version.stdout)))
	return nil
}

// converse has work done in a new project against a scripted model, and returns
// the requests once they show that every file was read and the script was run.
func converse(ctx context.Context, h *harness, count int, model fakemodel.Script, work func(*project, plan) error) ([]fakemodel.Request, error) {
	s := plan{id: specID, milestones: count, outputs: outputsOf}
	project := files{"report.sh": "cat report.txt\n", "report.txt": source("report.txt", printSize)}
	wanted := []string{project["report.txt"]}
	for n := 1; n <= count; n++ {
		for _, name := range inputsOf(n) {
			project[name] = source(name, readSize)
			wanted = append(wanted, project[name])
		}
	}
	p, err := h.newProject(ctx, s.addTo(project))
	if err != nil {
		return nil, err
	}
	api := fakemodel.Start(model)
	defer api.Close()
	// The proxy refuses whatever the program would send anywhere else.
	p.env = append(p.env, "ANTHROPIC_BASE_URL="+api.URL, "ANTHROPIC_API_KEY=dummy-key", "HTTPS_PROXY="+api.URL, "NO_PROXY=127.0.0.1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	if err := work(p, s); err != nil {
		return nil, err
	}
	requests := api.Requests()
	for _, content := range wanted {
		lastWholeLine := strings.Split(content, "\n")[strings.Count(content, "\n")-2]
		if !slices.ContainsFunc(requests, func(r fakemodel.Request) bool {
			return len(r.Results) > 0 && strings.Contains(r.Results[len(r.Results)-1], lastWholeLine)
		}) {
			return nil, fmt.Errorf("the model never got to see %q", lastWholeLine)
		}
	}
	return requests, nil
}

func inputsOf(n int) []string {
	names := make([]string, readsEach)
	for i := range names {
		names[i] = fmt.Sprintf("src/in%d-%d.txt", n, i+1)
	}
	return names
}

func outputsOf(n int) []string {
	return []string{fmt.Sprintf("src/out%d-1.txt", n), fmt.Sprintf("src/out%d-2.txt", n)}
}

func reading(names []string) []fakemodel.Reply {
	var turns []fakemodel.Reply
	for _, name := range names {
		turns = append(turns, fakemodel.Read(name))
	}
	return turns
}

// writing returns the turns that do one milestone.
func writing(n int) []fakemodel.Reply {
	turns := reading(inputsOf(n))
	for _, name := range outputsOf(n) {
		turns = append(turns, fakemodel.Write(name, fmt.Sprintf("part %d\n", n)+source(name, writeSize)))
	}
	return append(turns, fakemodel.Shell("sh report.sh"))
}

func plainSession(count int) fakemodel.Script {
	var turns []fakemodel.Reply
	for n := 1; n <= count; n++ {
		turns = append(turns, writing(n)...)
	}
	return fakemodel.Steps(append(turns, fakemodel.Say("All parts are written."))...)
}

var ownPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Part (\d+) is written`) })

// examining reads as many files as an author does, writes a test for each milestone that it is asked about, and tries them all.
func examining(r fakemodel.Request) fakemodel.Reply {
	turns := reading(inputsOf(1))
	var checks []string
	for _, match := range ownPart().FindAllStringSubmatch(r.Prompt, -1) {
		n, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
		name := fmt.Sprintf("heldout/part%d.sh", n)
		test := fmt.Sprintf("grep -q 'keep the order' %s\nexit\n", outputsOf(n)[0]) + source(name, testSize)
		turns = append(turns, fakemodel.Write(name, test))
		checks = append(checks, fmt.Sprintf(`{"criterion": "AC-%03d", "script": "sh %s", "files": [%[2]q]}`, n, name))
	}
	turns = append(turns, fakemodel.Shell("for test in heldout/*.sh; do sh $test; done; true"), fakemodel.Say(`{"checks": [`+strings.Join(checks, ", ")+"]}"))
	return fakemodel.Steps(turns...)(r)
}

// everyRole plays the lead's examiners, and its authors and peers, who know their milestone by its criterion.
func everyRole(r fakemodel.Request) fakemodel.Reply {
	if strings.Contains(r.System, `{"checks"`) {
		return examining(r)
	}
	match := ownPart().FindStringSubmatch(r.Prompt)
	if match == nil {
		return fakemodel.Say("The prompt names no criterion.")
	}
	n, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
	if !slices.Contains(r.Tools, "Write") {
		verdict := fmt.Sprintf(`{"verdicts": [{"criterion": "AC-%03d", "verdict": "PASS", "reason": "Both files hold the part."}]}`, n)
		return fakemodel.Steps(append(reading(outputsOf(n)), fakemodel.Say(verdict))...)(r)
	}
	done := fmt.Sprintf(`{"status": "done", "summary": "Wrote part %d.", "handoff": %q}`, n, source("handoff", 400))
	return fakemodel.Steps(append(writing(n), fakemodel.Say(done))...)(r)
}

func volume(bytes int) string {
	if bytes < 1_000_000 {
		return fmt.Sprintf("%.1f KB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.2f MB", float64(bytes)/1e6)
}
