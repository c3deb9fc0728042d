package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// suiteWorkload is milestones in order, each judged by its own test and then the
// whole suite. Its times are in seconds.
type suiteWorkload struct {
	milestones          int
	author, peer, suite float64
}

// suite counts the runs of a test suite and the installs, and holds the wall time
// against the floor: the agents, and one run of the suite for each milestone.
func suite(ctx context.Context, h *harness) error {
	if _, err := exec.LookPath("python3"); err != nil {
		fmt.Fprintln(h.out, "Skipped: python3 is not installed.")
		return nil
	}
	w := pick(h, suiteWorkload{6, 6, 3, 2}, suiteWorkload{milestones: 2})
	floor := time.Duration(float64(w.milestones) * (w.author + w.peer + w.suite) * float64(time.Second))
	row := h.table("Commands", "Wall", "Floor", "Runs of the suite", "Installs")
	stages := [][]string{{"run"}}
	for _, label := range []string{"`lead run`", "`lead run --until` three times, then `lead sync`"} {
		p, err := w.newProject(ctx, h)
		if err != nil {
			return err
		}
		var wall time.Duration
		for _, args := range stages {
			t, err := p.run(ctx, p.program, append(args, specID, w.agent())...)
			if wall += t.wall; err != nil {
				return err
			}
		}
		log, err := os.ReadFile(filepath.Join(p.dir, "log", "calls"))
		if err != nil {
			return err
		}
		row(label, span(wall), span(floor), fmt.Sprint(strings.Count(string(log), "suite")), fmt.Sprint(strings.Count(string(log), "install")))
		until := func(n int) []string { return []string{"run", fmt.Sprint("--until=M", max(1, n))} }
		stages = [][]string{until(w.milestones / 3), until(2 * w.milestones / 3), until(w.milestones), {"sync"}}
	}
	return nil
}

func (w suiteWorkload) newProject(ctx context.Context, h *harness) (*project, error) {
	var milestones, criteria strings.Builder
	for n := 1; n <= w.milestones; n++ {
		fmt.Fprintf(&milestones, "### M%d — Write part %[1]d\nAdd part %[1]d.\n\nFiles: `part%[1]d.py`, `test_part%[1]d.py`, `package-lock.json`\nCriteria: AC-%03[1]d\n\n", n)
		fmt.Fprintf(&criteria, "### AC-%03d — Part %[1]d works\n```bash\npython3 -m unittest test_part%[1]d\npython3 -m unittest\n```\n\n", n)
	}
	dir := ".moai/specs/" + specID + "/"
	p, err := h.newProject(ctx, files{
		dir + "spec.md": "---\nid: " + specID + "\ntitle: Write the parts\ntier: M\n---\n", dir + "plan.md": milestones.String(), dir + "acceptance.md": criteria.String(),
		".gitignore": "__pycache__/\nnode_modules/\n", "README.md": "# Parts\n",
		"package.json": "{}\n", "package-lock.json": "{}\n",
		"test_slow.py": fmt.Sprintf(`import os, time, unittest

class Slow(unittest.TestCase):
    def test_slow(self):
        with open(os.environ["BENCH_LOG"], "a") as log:
            log.write("suite\n")
        time.sleep(%g)
`, w.suite),
	})
	if err != nil {
		return nil, err
	}
	log := filepath.Join(p.dir, "log")
	p.env = append(p.env, "BENCH_LOG="+filepath.Join(log, "calls"))
	return p, files{
		"log/calls":      "",
		"repo/lead.yaml": fmt.Sprintf("setup: mkdir -p node_modules && echo install >>$BENCH_LOG\nsandbox:\n  write: [%q]\n  env: [BENCH_LOG]\n", log),
	}.write(p.dir)
}

// agent returns the flag for authors of whom the one in the middle also changes the lock file.
func (w suiteWorkload) agent() string {
	return fmt.Sprintf(`--agent-command=n=${LEAD_MILESTONE#M}
case $LEAD_ROLE-$n in
author-sync) echo 'All parts are there.' >>README.md ;;
author-*)
	sleep %g
	echo "def part(): return $n" >part$n.py
	printf 'import unittest, part%%s\n\nclass Part(unittest.TestCase):\n    def test_part%%s(self):\n        self.assertEqual(part%%s.part(), %%s)\n' $n $n $n $n >test_part$n.py
	[ $n != %d ] || echo '{"lockfileVersion": 3}' >package-lock.json ;;
peer-*) sleep %g; echo '{"verdicts": [{"criterion": "'$LEAD_CRITERIA'", "verdict": "PASS"}]}' ;;
auditor-*) echo '{"scores": {"functionality": 1, "security": 1, "craft": 1, "consistency": 1}}' ;;
esac`, w.author, w.milestones/2, w.peer)
}
