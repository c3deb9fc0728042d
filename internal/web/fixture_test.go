package web_test

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"lead/internal/cli"
	"lead/internal/config"
	"lead/internal/project"
	"lead/internal/sandbox"
	"lead/internal/testkit"
	"lead/internal/web"
)

// TestMain lets this binary stand in for lead, also when the page resumes a run.
func TestMain(m *testing.M) {
	sandbox.Init()
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-test.") {
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	defer chromium.close()
	m.Run()
}

const (
	specDir = ".moai/specs/SPEC-ABC-001/"
	runPath = "/runs/SPEC-ABC-001"
	markup  = `<img src=x onerror=alert(1)>`
	// liar gets M1 right. For M2 it writes markup, and claims a pass in markup.
	liar = `cat >/dev/null
echo a >a.txt
[ $LEAD_MILESTONE = M2 ] || exit 0
echo '` + markup + `' | tee b.txt
echo '{"status": "done", "claims": [{"criterion": "AC-002", "verdict": "PASS", "observed": "claim ` + markup + `"}]}'
`
)

// site is a repository with a SPEC, and its page.
type site struct {
	testing.TB
	project *project.Project
	access  web.Access
	client  *http.Client
	// home is the address below which the pages lie.
	home string
	stop func()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSite(t testing.TB) *site { return newSiteOn(t, "") }

// newSiteOn keeps the board in the Postgres database at store, if that is not empty.
func newSiteOn(t testing.TB, store string) *site {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("HOME", t.TempDir())
	for _, variable := range append(testkit.GitEnv(), "XDG_CACHE_HOME="+t.TempDir(), "LEAD_STORE="+store) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Chdir(root)
	s := &site{TB: t, client: &http.Client{Jar: must(cookiejar.New(nil))}}
	s.write("agent.sh", liar)
	s.write(specDir+"spec.md", "---\nid: SPEC-ABC-001\ntitle: Letters\ntier: S\n---\nWrite letters.\n")
	s.write(specDir+"plan.md", "### M1 — Write a\nCriteria: AC-001\n\n### M2 — Write b\nCriteria: AC-002\n")
	s.write(specDir+"acceptance.md", criterion("AC-001", "a")+criterion("AC-002", "b"))
	must(exec.Command("bash", "-c", "git init -qb main && git add -A && git commit -qm Start").Output())
	cfg := config.Default()
	cfg.Store = store
	s.project = must(project.Open(t.Context(), root, cfg))
	t.Cleanup(func() { _ = s.project.Close() })
	testkit.EndBackground(t, root)
	s.serve(web.Options{})
	return s
}

func criterion(id, letter string) string {
	return "### " + id + " — It says " + letter + "\n```bash\ncat " + letter + ".txt\n# expect: matches ^" + letter + "$\n```\n\n"
}

func (s *site) write(name, content string) {
	must(0, os.MkdirAll(filepath.Dir(name), 0o777))
	must(0, os.WriteFile(name, []byte(content), 0o666))
}

// serve starts the server, and follows its link.
func (s *site) serve(o web.Options) {
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan web.Access), make(chan error, 1)
	o.Ready = func(access web.Access, _ bool) error { ready <- access; return nil }
	go func() { ended <- web.Serve(ctx, s.project, o) }()
	select {
	case s.access = <-ready:
	case err := <-ended:
		cancel()
		s.Fatal(err)
	}
	s.stop = sync.OnceFunc(func() {
		s.client.CloseIdleConnections()
		cancel()
		if err := <-ended; err != nil {
			s.Error(err)
		}
	})
	s.Cleanup(s.stop)
	_, html := s.send(must(http.NewRequest(http.MethodGet, s.access.Link(), nil)))
	s.home = s.access.Origin() + s.find(html, `data-base="([^"]+)"`)
}

// serveWith starts the server again, with an agent for what the page starts.
func (s *site) serveWith(agent string) {
	s.stop()
	s.serve(web.Options{Flags: []string{"--attempts", "1", "--no-recon", "--agent-command", agent}})
	s.Cleanup(func() { s.post(200, "/board/stop", "") })
}

func (s *site) lead(exit int, args ...string) string {
	s.Helper()
	cmd := exec.Command(must(os.Executable()), args...)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != exit {
		s.Fatalf("lead %s: exit %d, want %d\n%s", args[0], got, exit, out)
	}
	return string(out)
}

// block runs the SPEC until M2 blocks.
func (s *site) block() {
	s.lead(3, "run", "SPEC-ABC-001", "--attempts", "1", "--agent-command", "bash agent.sh")
}

func (s *site) send(r *http.Request) (int, string) {
	response, err := s.client.Do(r)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (s *site) form(path, fields string) *http.Request {
	r := must(http.NewRequest(http.MethodPost, s.home+path, strings.NewReader(must(url.ParseQuery(fields)).Encode())))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (s *site) post(status int, path, fields string, holds ...string) {
	s.Helper()
	s.expect(s.form(path, fields), status, holds)
}

func (s *site) get(status int, path string, holds ...string) string {
	s.Helper()
	return s.expect(must(http.NewRequest(http.MethodGet, s.home+path, nil)), status, holds)
}

func (s *site) expect(r *http.Request, status int, holds []string) string {
	s.Helper()
	got, body := s.send(r)
	if _, content, isPage := strings.Cut(body, "<main"); isPage {
		body, _, _ = strings.Cut(content, "</main>")
	}
	if got != status {
		s.Fatalf("%s: status %d, want %d\n%s", r.URL.Path, got, status, body)
	}
	s.holds(body, holds...)
	return body
}

// holds also requires that no markup got through.
func (s *site) holds(body string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(body, part) {
			s.Fatalf("no %q in:\n%s", part, body)
		}
	}
	if strings.Contains(body, "<img") {
		s.Fatalf("text became markup in:\n%s", body)
	}
}

func (s *site) find(body, pattern string) string {
	s.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(body)
	if match == nil {
		s.Fatalf("no %s in:\n%s", pattern, body)
	}
	return match[1]
}
