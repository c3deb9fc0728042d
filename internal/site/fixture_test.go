package site_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/config"
	"lead/internal/disk"
	"lead/internal/git"
	"lead/internal/sandbox"
	"lead/internal/site"
	"lead/internal/testkit"
	"lead/internal/worktree"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

// fixture is a user with a fresh home folder and one repository, both under the temporary folder.
type fixture struct {
	testing.TB
	home, root string
	cfg        config.Config
	box        *sandbox.Sandbox
	repo       *git.Repo
	pool       *worktree.Pool
	sites      *site.Sites
	head       string
}

type files map[string]string

func setup(t testing.TB, use string, committed files) *fixture {
	box, err := sandbox.Choose(t.Context(), use)
	if err != nil {
		testkit.Lack(t, err.Error())
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, disk.RemoveAll(dir)) })
	f := &fixture{TB: t, home: filepath.Join(dir, "home"), root: filepath.Join(dir, "my 저장소"), cfg: config.Default(), box: box}
	t.Setenv(site.ToolCacheVariable, testkit.ToolCache())
	t.Setenv("HOME", f.home)
	t.Setenv("XDG_CACHE_HOME", filepath.Join(dir, "cache"))
	for _, name := range []string{"XDG_CONFIG_HOME", "GOPATH", "GOMODCACHE"} {
		t.Setenv(name, "")
	}
	testkit.Export()
	f.write(f.home, files{".profile": ""})
	f.write(f.root, files{"README": "hello\n"})
	f.user("git init -q -b main")
	f.commit(committed)
	return f
}

// eachSandbox runs a test under every mechanism of this system.
func eachSandbox(t *testing.T, test func(t *testing.T, use string)) {
	for _, use := range testkit.Sandboxes() {
		t.Run(use, func(t *testing.T) { test(t, use) })
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) write(dir string, content files) {
	for name, data := range content {
		path := filepath.Join(dir, name)
		must(f.TB, os.MkdirAll(filepath.Dir(path), 0o777))
		must(f.TB, os.WriteFile(path, []byte(data), 0o777))
	}
}

// user runs a line in the checkout, outside any sandbox.
func (f *fixture) user(line string) string {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), "bash", "-ec", line)
	cmd.Dir = f.root
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f *fixture) commit(content files) {
	f.write(f.root, content)
	f.head = f.user("git add -A && git commit -q --allow-empty -m change && git rev-parse HEAD")
}

func (f *fixture) tryOpen(use site.Use, extra ...string) (*site.Site, error) {
	if f.sites == nil {
		var err error
		f.repo, err = git.Open(f.Context(), f.root)
		must(f.TB, err)
		f.pool = worktree.NewPool(f.repo)
		f.sites = site.New(f.pool, f.cfg, f.box)
		f.Cleanup(func() { must(f.TB, f.sites.Close()) })
	}
	s, err := f.sites.Open(f.Context(), site.Request{Use: use, Commit: f.head, Extra: extra})
	if err == nil {
		f.Cleanup(func() { must(f.TB, s.Close()) })
	}
	return s, err
}

func (f *fixture) open(use site.Use, extra ...string) *site.Site {
	f.Helper()
	s, err := f.tryOpen(use, extra...)
	must(f.TB, err)
	return s
}

func (f *fixture) try(s *site.Site, line string) (output string, exit int) {
	f.Helper()
	var out strings.Builder
	exit, err := s.Run(f.Context(), site.Command{Args: []string{"bash", "-ec", line}, Stdout: &out, Stderr: &out})
	must(f.TB, err)
	return strings.TrimSpace(out.String()), exit
}

// run requires a line to succeed in the site.
func (f *fixture) run(s *site.Site, line string) string {
	f.Helper()
	out, exit := f.try(s, line)
	if exit != 0 {
		f.Fatalf("%s: exit %d\n%s", line, exit, out)
	}
	return out
}

// denied requires a line to fail in the site.
func (f *fixture) denied(s *site.Site, line string) string {
	f.Helper()
	out, exit := f.try(s, line)
	if exit == 0 {
		f.Errorf("%s succeeded\n%s", line, out)
	}
	return out
}

// once runs a line in a site of its own.
func (f *fixture) once(use site.Use, line string) string {
	f.Helper()
	s := f.open(use)
	out := f.run(s, line)
	must(f.TB, s.Close())
	return out
}

func (f *fixture) equal(got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("got %q, want %q", got, want)
	}
}

func (f *fixture) contains(got, want string) {
	f.Helper()
	if !strings.Contains(got, want) {
		f.Errorf("%q lacks %q", got, want)
	}
}

// useSandbox has later sites opened as another process would, under this mechanism.
func (f *fixture) useSandbox(use string) {
	var err error
	if f.box, err = sandbox.Choose(f.Context(), use); err != nil {
		testkit.Lack(f.TB, err.Error())
	}
	f.sites = nil
}
