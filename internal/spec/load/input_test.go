package load_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"lead/internal/problem"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/spec/view"
	"lead/internal/testkit"
)

func canonical() files {
	return files{
		specFolder + "spec.md":       "---\nid: SPEC-CART-001\ntitle: Cart: 한도\ntier: S\n---\n# Cart\n",
		specFolder + "plan.md":       "### M1 — Cap\nFiles: ´a/b.go´\nCriteria: AC-1\n\n### M2 — Tidy\nDepends on: none\n",
		specFolder + "acceptance.md": "### AC-1 — 한도\n" + bash("grep -rn old src\n# expect: no matches"),
	}
}

func TestSavedVariantsReadAlike(t *testing.T) {
	want := view.Of(canonical().read(t, specID))
	equal(t, fmt.Sprint(want.Title, want.Tier), "Cart: 한도S")
	for name, save := range map[string]func(string) string{
		"crlf":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"bom":             func(s string) string { return "\uFEFF" + s },
		"no-break spaces": strings.NewReplacer(" —", "\u00a0—", "old ", "old\u00a0").Replace,
		"no final break":  strings.TrimSpace,
		"trailing spaces": func(s string) string { return strings.ReplaceAll(s, "\n", "  \n") },
		"other case":      strings.NewReplacer("tier: S", "Tier: 's' # small", "Depends on: none", "DEPENDS ON: None", "Files", "files").Replace,
		"title above":     func(s string) string { return strings.Replace(s, "---\nid", "# Cart\n\n---\nid", 1) },
		"utf-16": func(s string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "´", "`"))
			return saved
		},
	} {
		project := canonical()
		for path, content := range project {
			project[path] = save(content)
		}
		if got := view.Of(project.read(t, specID)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestASpecIsFoundByIDOrPathFromAnyFolder(t *testing.T) {
	project := canonical()
	project["a/b.go"] = ""
	root := project.write(t, t.TempDir())
	for _, c := range [][2]string{
		{"a", specID}, {"a", "spec-cart-001"}, {"", specFolder}, {"a", "../" + specFolder + "plan.md"}, {specFolder, "."}, {"..", filepath.Join(root, specFolder)},
	} {
		s := mustLoad(t, filepath.Join(root, c[0]), c[1])
		equal(t, s.ID+" "+s.Root, specID+" "+root)
	}
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	with := func(name, content string) files {
		project := moai("", "### AC-1 a")
		project[name] = content
		return project
	}
	for want, project := range map[string]files{
		"plan.md:1: milestones depend on each other in a cycle: M1 → M2 → M1": moai("### M1 a\nDepends on: M2\n### M2 b", ""),
		"plan.md:2: M2 depends on M9":               moai("### M1 a\n### M2 b\nDepends on: M9", ""),
		"the id AC-X-1A is already used":            moai("", "### AC-X-1a\n### AC-X-1A"),
		"cannot name a file":                        moai("", "### AC-"+strings.Repeat("1", 200)),
		"more than 2000 milestones":                 moai(repeat(2001, "### M%d a\n"), ""),
		"more than 20000 criteria":                  moai("", repeat(20001, "### AC-%d\n")),
		"larger than 4 MiB":                         moai(strings.Repeat("a", 4<<20+1), ""),
		"nested too deeply":                         moai(strings.Repeat("> ", 5000), ""),
		"plan.md:2: the file is not text":           moai("a\n\x00", ""),
		"merge conflict":                            moai("<<<<<<< HEAD\n", ""),
		"checks.md:3: the check of AC-1 cannot run": with(checksFile, "### AC-1\n"+bash("cat <file>")),
		"is not a SPEC":                             {specFolder + "notes.md": ""},
		"Did you mean SPEC-CART-002":                {".moai/specs/SPEC-CART-002/spec.md": ""},
	} {
		_, err := load.Spec(project.write(t, t.TempDir()), specID)
		if err == nil || problem.KindOf(err) != problem.KindInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want bad input: %s", err, want)
		}
	}
}

func repeat(n int, format string) string {
	var all strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func large(n int) files {
	return moai(repeat(n, "### M%d — a\nFiles: ´d/f%[1]d.go´\nCriteria: AC-%[1]d\n\n"), repeat(5*n, "### AC-%d — a\n"+bash("test -f f%[1]d")))
}

func TestALargeSpecIsRead(t *testing.T) {
	s := large(600).read(t, specID)
	equal(t, fmt.Sprint(len(s.Milestones), len(s.Criteria), s.Shape().Files, " ", owner(s.Criteria[299])), "600 3000 600 AC-300@M300")
}

func BenchmarkLargeSpec(b *testing.B) {
	for _, n := range []int{200, 2000} {
		root := large(n).write(b, b.TempDir())
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				mustLoad(b, root, specID)
			}
		})
	}
}

func TestAnyNameGivesAnIDThatGitAccepts(t *testing.T) {
	git := testkit.Need(t, "git")
	for _, name := range []string{"a b", "-x", "a..b", "x.lock", "장바구니", "a@{1}", ".hidden", "a.", strings.Repeat("x", 300)} {
		if err := exec.CommandContext(t.Context(), git, "check-ref-format", "refs/lead/"+spec.SafeID(name)+"/evidence").Run(); err != nil {
			t.Errorf("%q gives %q: %v", name, spec.SafeID(name), err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.String().Draw(t, "a"), rapid.String().Draw(t, "b")
		id := spec.SafeID(a)
		if spec.SafeID(id) != id || strings.ReplaceAll(a, " ", "-") != strings.ReplaceAll(b, " ", "-") && spec.SafeID(b) == id {
			t.Fatalf("%q gives %q", a, id)
		}
	})
}

// FuzzRead gives two texts to the files of one format. They must be refused as
// bad input, or give a SPEC that holds together. Pass -fuzzminimizetime 20x, or
// the time goes into shrinking each new input.
func FuzzRead(f *testing.F) {
	// Each is a folder, two files in it, and the file to load if not the folder.
	layouts := [][4]string{
		{specFolder, "plan.md", "acceptance.md"}, {specFolder, "acceptance.md", "checks.md"}, {"specs/1-s/", "spec.md", "tasks.md"},
		{".kiro/specs/k/", "requirements.md", "tasks.md"}, {".kiro/specs/k/", "bugfix.md", "tasks.md"},
		{"openspec/changes/o/", "tasks.md", "specs/c/spec.md"}, {"docs/plans/", "p.md", "p.checks.md", "p.md"},
	}
	for _, seed := range []string{
		canonical()[specFolder+"plan.md"] + canonical()[specFolder+"acceptance.md"],
		kiroTasks + "### Requirement 1\n1. WHEN a THEN b\n´´´json\n{\"waves\":[{\"tasks\":[\"2\"]}]}\n´´´",
		"| AC | Command | Expected |\n|-|-|-|\n| AC-1 (M1) | Run CMD-1 + ´grep -c a f´ | 0 |\n| M1 | AC-1..3 |\n" + bash("D=a\n# CMD-1\nls $D <x>\n\n# AC-1\ngit push"),
		"---\ntier: M\n---\n## Validation\n- ´make´\n## Phase 1: a\n- [ ] T001 [US1]\n### User Story 1\n- **AC-1a**: Given a, When ´ls -l´ Then b\n### Requirement: x\n#### Scenario: y",
		"## Phase 1: Setup\n## Phase 2: US1\n## Phase 3: a\n## Dependencies\n- Phases 2-3 depend on Setup → US1\n### Task 1: a\nVerify:\n- ´ls a´",
	} {
		for format := range layouts {
			f.Add(uint8(format), seed, seed)
		}
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, format uint8, first, second string) {
		layout := layouts[int(format)%len(layouts)]
		files{layout[0] + layout[1]: first, layout[0] + layout[2]: second}.write(t, filepath.Join(root, layout[1]+layout[2]))
		s, err := load.At(root, filepath.Join(root, layout[1]+layout[2], layout[0], layout[3]))
		if err != nil {
			equal(t, problem.KindOf(err), problem.KindInput)
			return
		}
		owned := 0
		for _, m := range s.Work() {
			owned += len(s.CriteriaOf(m.ID))
			equal(t, spec.SafeID(m.ID), m.ID)
		}
		equal(t, owned, len(view.Of(s).Criteria))
	})
}
