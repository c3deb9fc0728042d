package main

import (
	"fmt"
	"strings"
)

// plan is a SPEC at tier M, so that a peer reads every milestone. Milestone n
// writes its outputs, and its one criterion looks for "part n" in them.
type plan struct {
	id         string
	milestones int
	// independent frees the milestones from each other.
	independent bool
	outputs     func(n int) []string
}

const specID = "SPEC-BENCH-001"

// partFile is the output of a plan with one domain.
func partFile(n int) []string { return []string{fmt.Sprintf("parts/part%d.txt", n)} }

// addTo puts the SPEC among a project's files.
func (s plan) addTo(project files) files {
	var milestones, criteria strings.Builder
	for n := 1; n <= s.milestones; n++ {
		outputs := s.outputs(n)
		fmt.Fprintf(&milestones, "### M%d — Write part %[1]d\nAdd part %[1]d, in the manner of the code around it.\n\nFiles: `%s`\n", n, strings.Join(outputs, "`, `"))
		if s.independent {
			milestones.WriteString("Depends on: none\n")
		}
		fmt.Fprintf(&milestones, "Criteria: AC-%03d\n\n", n)
		fmt.Fprintf(&criteria, "### AC-%03d — Part %[1]d is written\n```bash\n", n)
		for _, name := range outputs {
			fmt.Fprintf(&criteria, "grep -qx 'part %d' %s\n", n, name)
		}
		criteria.WriteString("```\n\n")
	}
	dir := ".moai/specs/" + s.id + "/"
	project[dir+"spec.md"] = "---\nid: " + s.id + "\ntitle: Write the parts\ntier: M\n---\n# Write the parts\n\nThe project lacks some parts. Add them.\n"
	project[dir+"plan.md"] = milestones.String()
	project[dir+"acceptance.md"] = criteria.String()
	return project
}

// work returns the shell commands that do milestone $n after a pause.
func (s plan) work(seconds func(n int) float64) string {
	script := "case $n in\n"
	for n := 1; n <= s.milestones; n++ {
		script += fmt.Sprintf("%d) seconds=%g file=%s ;;\n", n, seconds(n), s.outputs(n)[0])
	}
	return script + `esac
[ "$seconds" = 0 ] || sleep "$seconds"
[ -d "${file%/*}" ] || mkdir -p "${file%/*}"
echo "part $n" >"$file"
`
}

// agent returns the flag for an agent whose author does the work, and whose
// peer and scouts answer at once.
func (s plan) agent(seconds func(n int) float64) string {
	return `--agent-command=case $LEAD_ROLE in
peer) echo '{"verdicts": [{"criterion": "'$LEAD_CRITERIA'", "verdict": "PASS"}]}'; exit ;;
scout) echo '{"findings": []}'; exit ;;
examiner) echo '{"checks": []}'; exit ;;
esac
n=${LEAD_MILESTONE#M}
` + s.work(seconds) + `echo '{"status": "done"}'`
}

func every(seconds float64) func(int) float64 { return func(int) float64 { return seconds } }

// codebase returns files of 4 KB, ten to a folder.
func codebase(count int) files {
	project := files{}
	for i := range count {
		name := fmt.Sprintf("src/p%d/q%d/f%d.txt", i/400, i/10, i)
		project[name] = source(name, 4000)
	}
	return project
}

// source returns about size bytes that look like code, and differ from name to name.
func source(name string, size int) string {
	var content strings.Builder
	for line := 0; content.Len() < size; line++ {
		fmt.Fprintf(&content, "total = combine(total, load(%s, %d), limit) # keep the order\n", name, line)
	}
	return content.String()[:size-1] + "\n"
}
