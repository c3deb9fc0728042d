package main

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

var (
	consoleFence = regexp.MustCompile("(?s)```console\n(.*?)```")
	shellPrompt  = regexp.MustCompile(`(?m)^\$ `)
	// clockOrCommit is the part of the output that differs from run to run.
	clockOrCommit = regexp.MustCompile(`\d\d:\d\d:\d\d|\b[0-9a-f]{7}\b`)
	imageSource   = regexp.MustCompile(`<img src="([^"]+)"`)
	notInAnchor   = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestTheFirstRunPageDoesWhatItShows(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/first-run.md")
	if err != nil {
		t.Fatal(err)
	}
	m := newHelloProject(t)
	for _, fence := range consoleFence.FindAllStringSubmatch(string(page), -1) {
		for _, step := range shellPrompt.Split(fence[1], -1)[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			if got := m.run("bash", "-c", command); !outputPattern(shown).MatchString(got) {
				t.Errorf("the page shows for %s:\n%s\nbut it printed:\n%s", command, shown, got)
			}
		}
	}
	if got := m.run("git", "ls-files", "hello.sh"); got == "" {
		t.Error("the page's commands did not land the change")
	}
}

func newHelloProject(t *testing.T) *machine {
	archive, err := txtar.ParseFile("testdata/fixture/hello.txtar")
	if err != nil {
		t.Fatal(err)
	}
	m := newMachine(t)
	for _, file := range archive.Files {
		if err := unpack(m.dir, file); err != nil {
			t.Fatal(err)
		}
	}
	m.dir = filepath.Join(m.dir, "repo")
	m.run("sh", "-c", "git init -q -b main && git add -A && git commit -q -m Start")
	return m
}

// outputPattern matches the whole of an output, in which a line "…" stands for any lines.
func outputPattern(shown string) *regexp.Regexp {
	pattern := clockOrCommit.ReplaceAllLiteralString(regexp.QuoteMeta(shown), `[0-9a-f:]+`)
	return regexp.MustCompile("^" + strings.ReplaceAll(pattern, "…\n", `(?:.*\n)*`) + "$")
}

func TestTheManualHasNoDeadLinkAndNoLostPage(t *testing.T) {
	t.Parallel()
	root := os.DirFS("../..")
	manual, _ := fs.Glob(root, "docs/*.md") // The patterns are valid.
	others, _ := fs.Glob(root, "*.md")
	for _, name := range slices.Concat(manual, others) {
		links, _ := readPage(t, root, name)
		for _, link := range links {
			to, err := url.Parse(link)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if to.IsAbs() {
				continue
			}
			target := name
			if to.Path != "" {
				target = path.Join(path.Dir(name), to.Path)
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s links to %s: %v", name, link, err)
			} else if to.Fragment != "" {
				if _, anchors := readPage(t, root, target); !slices.Contains(anchors, to.Fragment) {
					t.Errorf("%s links to %s, but %s has no such heading", name, link, target)
				}
			}
		}
	}
	listed, _ := readPage(t, root, "README.md")
	for _, name := range manual {
		if !slices.Contains(listed, name) {
			t.Errorf("README.md does not list %s", name)
		}
	}
}

// readPage returns a page's links, and the anchors that GitHub gives its headings.
func readPage(t *testing.T, root fs.FS, name string) (links, anchors []string) {
	source, err := fs.ReadFile(root, name)
	if err != nil {
		t.Fatal(err)
	}
	for _, image := range imageSource.FindAllSubmatch(source, -1) {
		links = append(links, string(image[1]))
	}
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			anchors = append(anchors, strings.ReplaceAll(title, " ", "-"))
		}
		return ast.WalkContinue, nil
	}
	if err := ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), visit); err != nil {
		t.Fatal(err)
	}
	return links, anchors
}
