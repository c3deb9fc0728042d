package load_test

import (
	"slices"
	"strings"
	"testing"

	"lead/internal/spec"
)

func TestACommandThatIsMeantForAnotherFolderIsNotRunFromTheRoot(t *testing.T) {
	const task = "### Task 1: A\n"
	for name, c := range map[string]struct {
		plan, files string
		want        string
	}{
		"said before it":            {task + "Verify: from ´web/´, run ´npm test´\n", "", "web"},
		"said after it":             {task + "Verify: ´pytest´ (in the api directory)\n", "api/main.py", "api"},
		"said above a list":         {task + "## Verification\nIn ´web/´:\n\n1. ´pytest -q´\n", "", "web"},
		"said of all commands":      {"# T\nAll commands are run from ´api/´.\n" + task + "Verify: ´pytest´\n", "", "api"},
		"said once of the tool":     {"# T\nRun (from ´web/´): ´npx tsc´\n" + task + "Verify: ´npx vitest run´\n", "package.json", "web"},
		"a cd of its own":           {task + "Verify: ´cd web´, then ´npm test´\n", "", "web"},
		"a manifest further down":   {task + "Verify: ´npm test´\n", "site/package.json", "site"},
		"a planned manifest":        {task + "Files: ´core/Cargo.toml´\n\nVerify: ´cargo test´\n", "", "core"},
		"a wrapper's manifest":      {task + "Verify: ´uv run pytest´\n", "api/pyproject.toml", "api"},
		"a short path":              {task + "Files: ´api/tests/test_box.py´\n\nVerify: ´pytest tests/test_box.py´\n", "", "api"},
		"a manifest at the root":    {task + "Verify: ´npm test´\n", "package.json site/package.json", ""},
		"a root that is to get one": {task + "Files: ´go.mod´\n\nVerify: ´go test ./...´\n", "tools/go.mod", ""},
		"it goes there itself":      {"# T\nAll commands are run from ´web/´.\n" + task + "Verify: ´cd web && npm test´\n", "web/package.json", ""},
		"an option goes there":      {task + "Verify: ´make -C site test´\n", "site/Makefile", ""},
		"a folder in its result":    {task + "Verify: ´go vet ./...´ finds nothing in ´box/´\n", "", ""},
		"the root, in words":        {task + "Verify: from the project directory, run ´pytest´\n", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			project := files{"p.md": c.plan}
			for file := range strings.FieldsSeq(c.files) {
				project[file] = ""
			}
			all := project.read(t, "p.md").Criteria
			last := all[len(all)-1]
			folders := each(last.Omitted, func(o spec.Omission) string {
				_, folder, _ := strings.Cut(o.Why, "`cd ")
				return strings.Split(folder, " ")[0]
			})
			equal(t, folders, c.want)
			equal(t, len(last.Scripts) == 0, c.want != "")
		})
	}
}

func TestAFenceThatIsMeantForAnotherFolderRunsButIsNamed(t *testing.T) {
	s := moai("", "### AC-1 — It packs\nIn ´box/´:\n"+bash("go test ./...")).read(t, specID)
	equal(t, len(s.Criteria[0].Scripts), 1)
	equal(t, each(s.Warnings, func(d spec.Doubt) string { return d.Text }), "this check will run in the project's root, but seems to be meant for the folder box")
}

func TestASecondCDThatCountsOnTheRootIsNamed(t *testing.T) {
	for fence, stray := range map[string]bool{
		"cd api && pytest\ncd web && npm test":          true,
		"cd web && npm run lint\ncd web && npm test":    true,
		"cd api && pytest\ncd tests && pytest":          false,
		"cd api && pytest && cd ..\ncd web && npm test": false,
		"(cd api && pytest)\n(cd web && npm test)":      false,
	} {
		project := files{"api/tests/test_a.py": "", "tests/a.py": "", "web/package.json": "", "p.md": "### Task 1: A\nDo it.\n## Verification\n" + bash(fence)}
		all := project.read(t, "p.md").Criteria
		last := all[slices.IndexFunc(all, func(c spec.Criterion) bool { return c.ID == "VERIFICATION" })]
		if omitted := len(last.Omitted) == 1 && strings.Contains(last.Omitted[0].Why, "`cd web` would start from"); omitted != stray || (len(last.Scripts) == 0) != stray {
			t.Errorf("%q: %d scripts, and omitted %v", fence, len(last.Scripts), last.Omitted)
		}
	}
	s := moai("", "### AC-1 — It builds\n"+bash("cd web && make lint\ncd web && make test")).read(t, specID)
	equal(t, len(s.Criteria[0].Scripts), 1)
	equal(t, each(s.Warnings, func(d spec.Doubt) string { return d.Text }),
		"this check will run as one script, so its `cd web` would start from web, where an earlier line went; put each line in parentheses")
}
