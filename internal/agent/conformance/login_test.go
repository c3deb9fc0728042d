package conformance

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"lead/internal/agent"
	"lead/internal/agent/pick"
	"lead/internal/config"
	"lead/internal/event"
	"lead/internal/fakemodel"
	"lead/internal/problem"
	"lead/internal/testkit"
)

func TestNoLoginIsReportedBeforeAnyRequest(t *testing.T) {
	for _, p := range programs() {
		if p.choice.Name == "acp" {
			continue
		}
		t.Run(p.choice.Name, func(t *testing.T) {
			testkit.Need(t, p.binary)
			r := setup(t, nil)
			serve(t, func(fakemodel.Request) fakemodel.Reply { t.Error("a request"); return fakemodel.Say("") })
			a, err := pick.Agent(r.root, p.choice)
			if err == nil {
				err = a.Ready(t.Context())
			}
			if err == nil || problem.KindOf(err) != problem.KindInput || !strings.Contains(err.Error(), "not logged in") {
				t.Error(err)
			}
		})
	}
}

// claudeUser is a user whose Claude Code talks to the script.
func claudeUser(t *testing.T, script fakemodel.Script) (*rig, *fakemodel.Server) {
	testkit.Need(t, "claude")
	r, api := setup(t, nil), serve(t, script)
	t.Setenv("ANTHROPIC_BASE_URL", api.URL)
	return r, api
}

func credential(r fakemodel.Request) string {
	return r.Header.Get("X-Api-Key") + "|" + r.Header.Get("Authorization")
}

func TestClaudeLogins(t *testing.T) {
	for name, c := range map[string]struct {
		variable, file, content string
		choice, sent            string
	}{
		"API key":        {variable: "ANTHROPIC_API_KEY", sent: "dummy|"},
		"gateway token":  {variable: "ANTHROPIC_AUTH_TOKEN", sent: "|Bearer dummy"},
		"setup-token":    {variable: "CLAUDE_CODE_OAUTH_TOKEN", sent: "|Bearer dummy"},
		"Console login":  {file: ".claude.json", content: `{"primaryApiKey": "dummy"}`, sent: "dummy|"},
		"key helper":     {file: ".claude/settings.json", content: "\ufeff{\"apiKeyHelper\": \"echo dummy\"}\r\n", sent: "dummy|Bearer dummy"},
		"GLM beside key": {variable: "ANTHROPIC_API_KEY", file: ".moai/.env.glm", content: "export GLM_API_KEY=glm", choice: "glm", sent: "|Bearer glm"},
	} {
		t.Run(name, func(t *testing.T) {
			r, api := claudeUser(t, fakemodel.Steps(fakemodel.Say("Done.")))
			t.Setenv("GLM_BASE_URL", api.URL)
			if c.variable != "" {
				t.Setenv(c.variable, "dummy")
			}
			if c.file != "" {
				write(t, filepath.Join(r.home, c.file), c.content)
			}
			r.job(t, event.Peer, "", "Look.").run(t.Context(), t, r.agent(t, config.Agent{Name: c.choice}).Run, agent.Finished)
			if got := credential(api.Requests()[0]); got != c.sent {
				t.Errorf("sent %q, want %q", got, c.sent)
			}
		})
	}
}

func TestClaudeTakesUpATokenThatTheUserRenewedMeanwhile(t *testing.T) {
	var r *rig
	login := func(token string) {
		write(t, filepath.Join(r.home, ".claude/.credentials.json"), fmt.Sprintf(`{"claudeAiOauth": {"accessToken": %q}}`, token))
	}
	r, _ = claudeUser(t, func(request fakemodel.Request) fakemodel.Reply {
		if credential(request) == "|Bearer second" {
			return fakemodel.Say("Done.")
		}
		login("second")
		return fakemodel.Reply{Fault: fakemodel.Unauthorized}
	})
	login("first")
	r.job(t, event.Peer, "", "Look.").run(t.Context(), t, r.agent(t, config.Agent{}).Run, agent.Finished)
}

// tokenServer honours each refresh token once, as the vendors' do.
type tokenServer struct {
	t      *testing.T
	access string

	mu       sync.Mutex
	renewals int
}

func (s *tokenServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(r.URL.Path, "/oauth/token") {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), s.refreshToken()) {
		s.t.Errorf("a spent token would log the user out: %s", body)
	}
	s.renewals++
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token": %q, "refresh_token": %q, "expires_in": 28800, "scope": "user:inference"}`, s.access, s.refreshToken())
}

func (s *tokenServer) refreshToken() string { return fmt.Sprintf("refresh-%d", s.renewals) }

// renews runs three leads' agents at once on a login that has expired. Each
// prints the login that it was lent.
func renews(t *testing.T, r *rig, api *fakemodel.Server, choice config.Agent, file string, tokens *tokenServer) {
	var agents sync.WaitGroup
	for range 3 {
		a, j := r.agent(t, choice), r.job(t, event.Author, "", "Work.")
		agents.Go(func() {
			if result, err := a.Run(t.Context(), j.Task); err != nil || result.Stop != agent.Finished {
				t.Errorf("%+v, %v", result, err)
			}
		})
	}
	agents.Wait()
	for _, request := range api.Requests() {
		if got := credential(request); got != "|Bearer "+tokens.access {
			t.Errorf("sent %q", got)
		}
		if lent := strings.Join(request.Results, ""); lent != "" && (strings.Contains(lent, "refresh-") || !strings.Contains(lent, tokens.access)) {
			t.Errorf("an agent was lent %s", lent)
		}
	}
	tokens.mu.Lock()
	defer tokens.mu.Unlock()
	if kept, _ := os.ReadFile(filepath.Join(r.home, file)); !strings.Contains(string(kept), tokens.refreshToken()) {
		t.Errorf("the user is left with %s", kept)
	}
}

func TestClaudeRenewalKeepsTheUserLoggedIn(t *testing.T) {
	const file = ".claude/.credentials.json"
	r, api := claudeUser(t, fakemodel.Steps(fakemodel.Shell(`cat "$CLAUDE_CONFIG_DIR/.credentials.json"`), fakemodel.Say("Done.")))
	write(t, filepath.Join(r.home, file), `{"claudeAiOauth": {"accessToken": "expired", "refreshToken": "refresh-0", "expiresAt": 1000, "scopes": ["user:inference"]}}`)
	tokens := &tokenServer{t: t, access: "renewed"}
	standIn(t, "platform.claude.com", tokens)
	renews(t, r, api, config.Agent{Name: "claude"}, file, tokens)
}

func TestCodexRenewalKeepsTheUserLoggedIn(t *testing.T) {
	const file = ".codex/auth.json"
	testkit.Need(t, "codex")
	r, api := setup(t, nil), serve(t, fakemodel.Steps(fakemodel.Shell(`cat "$CODEX_HOME/auth.json"`), fakemodel.Say("Done.")))
	token := func(life time.Duration) string {
		claims, _ := json.Marshal(map[string]any{"exp": time.Now().Add(life).Unix(), "email": "test@example.com"})
		return "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".c2ln"
	}
	tokens := &tokenServer{t: t, access: token(48 * time.Hour)}
	server := httptest.NewServer(tokens)
	defer server.Close()
	t.Setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", server.URL+"/oauth/token")
	write(t, filepath.Join(r.home, ".codex/config.toml"), fmt.Sprintf(
		"model_provider = 'scripted'\n[model_providers.scripted]\nname = 'scripted'\nbase_url = '%s/v1'\nrequires_openai_auth = true\n", api.URL))
	write(t, filepath.Join(r.home, file), fmt.Sprintf(
		`{"auth_mode": "chatgpt", "last_refresh": "2020-01-01T00:00:00Z", "tokens": {"id_token": %[1]q, "access_token": %[1]q, "refresh_token": "refresh-0", "account_id": "a"}}`, token(-time.Hour)))
	renews(t, r, api, config.Agent{Name: "codex"}, file, tokens)
}
