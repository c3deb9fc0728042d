package claude

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"lead/internal/agent"
	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/wait"
)

const credentialsFile = ".credentials.json"

// storedLogin is what `claude auth login` left in the user's files or keychain.
type storedLogin struct {
	program, dir string
}

// credentials is the part of the credentials file that agents get. It has no
// field for the refresh token, so that this cannot be passed on by mistake.
type credentials struct {
	OAuth struct {
		AccessToken      string   `json:"accessToken"`
		ExpiresAt        int64    `json:"expiresAt,omitempty"`
		Scopes           []string `json:"scopes"`
		SubscriptionType string   `json:"subscriptionType,omitempty"`
		RateLimitTier    string   `json:"rateLimitTier,omitempty"`
	} `json:"claudeAiOauth"`
}

// fetch returns the subscription's access token.
func (s storedLogin) fetch(ctx context.Context) (agent.Credential, error) {
	credential, ok := s.subscription(ctx)
	if !ok {
		if s.managed(ctx) {
			return agent.Credential{}, nil
		}
		return credential, problem.Input("Claude Code is not logged in").Fix("claude auth login   (or set ANTHROPIC_API_KEY)")
	}
	if !credential.Expiring() {
		return credential, nil
	}
	// Of several that are asked at once, one can end before the new token is stored.
	unlock, err := wait.LockFolder(ctx, s.dir, wait.Other, "waiting while another agent renews the login")
	if err != nil {
		return credential, err
	}
	defer unlock()
	if credential, ok = s.subscription(ctx); ok && !credential.Expiring() {
		return credential, nil
	}
	// Asked for its status, Claude Code renews the token, under the lock that
	// the user's other sessions take too. The new expiry tells how that went.
	_ = s.status(ctx)
	if credential, ok = s.subscription(ctx); !ok || time.Until(credential.Expires) <= 0 {
		return credential, problem.Input("Claude Code is not logged in: its login has expired and could not be renewed").Fix("claude auth login")
	}
	return credential, nil
}

// managed reports whether Claude Code can log in without the user's files, as
// it can where an administrator's settings provide the key.
func (s storedLogin) managed(ctx context.Context) bool {
	empty, err := os.MkdirTemp("", "lead-claude-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(empty)
	return s.status(ctx, "CLAUDE_CONFIG_DIR="+empty, "ANTHROPIC_CONFIG_DIR="+empty) == nil
}

func (s storedLogin) status(ctx context.Context, env ...string) error {
	status := sandbox.Trusted(ctx, s.program, "auth", "status")
	// Outside any project, so that no repository's settings are read.
	status.Dir, status.Env = "/", append(append(os.Environ(), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"), env...)
	return status.Run()
}

func (s storedLogin) subscription(ctx context.Context) (agent.Credential, bool) {
	data := []byte(s.keychain(ctx, "Claude Code-credentials"))
	if len(data) == 0 {
		data, _ = os.ReadFile(filepath.Join(s.dir, credentialsFile))
	}
	var c credentials
	if json.Unmarshal(data, &c) != nil || c.OAuth.AccessToken == "" {
		return agent.Credential{}, false
	}
	// With more scopes, each agent would also query the user's profile and plan.
	c.OAuth.Scopes = []string{"user:inference"}
	var credential agent.Credential
	credential.Data, _ = json.Marshal(c)
	if c.OAuth.ExpiresAt > 0 {
		credential.Expires = time.UnixMilli(c.OAuth.ExpiresAt)
	}
	return credential, true
}

// consoleKey returns the API key of a Console login, unless there is a subscription.
func (s storedLogin) consoleKey() string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if _, subscribed := s.subscription(ctx); subscribed {
		return ""
	}
	var config struct{ PrimaryAPIKey string }
	// A file that cannot be read holds no login, and fetch says so.
	_ = agent.ReadSettings(filepath.Join(agent.UserDir("CLAUDE_CONFIG_DIR"), ".claude.json"), json.Unmarshal, &config)
	if config.PrimaryAPIKey != "" {
		return config.PrimaryAPIKey
	}
	return s.keychain(ctx, "Claude Code")
}

// keychain returns a secret from the macOS keychain, or nothing.
func (s storedLogin) keychain(ctx context.Context, service string) string {
	if runtime.GOOS != "darwin" {
		return ""
	}
	if os.Getenv("CLAUDE_CONFIG_DIR") != "" {
		sum := sha256.Sum256([]byte(s.dir))
		service += fmt.Sprintf("-%x", sum[:4])
	}
	secret, _ := sandbox.Trusted(ctx, "security", "find-generic-password", "-a", os.Getenv("USER"), "-s", service, "-w").Output()
	return strings.TrimSpace(string(secret))
}
