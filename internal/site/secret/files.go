package secret

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Files returns the usual places of the user's credentials, and the sockets
// through which a program could act as the user. Most do not exist.
func Files(home string, getenv func(string) string) []string {
	var paths []string
	under := func(dir, names string) {
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	under(home, `.ssh .gnupg .aws .azure .kube .oci .docker/config.json .docker/run .vault-token .terraformrc
		.terraform.d/credentials.tfrc.json .netrc .git-credentials .pgpass .pg_service.conf .my.cnf .env .Xauthority
		.npmrc .yarnrc .yarnrc.yml .bunfig.toml .pypirc .pip .gem/credentials .m2/settings.xml .gradle/gradle.properties
		.cache/huggingface/token .cache/git/credential .git-credential-cache .password-store .mozilla
		.bash_history .zsh_history .claude.json .moai .gemini .local/share/keyrings
		Library/Keychains Library/Cookies`)
	under(cmp.Or(getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "credentials credentials.toml")
	under(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")),
		`gh hub glab-cli gcloud doctl op rclone git/credentials containers/auth.json pip uv/uv.toml pypoetry/auth.toml
		github-copilot anthropic opencode google-chrome chromium`)
	under(cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")), "opencode/auth.json uv/credentials")
	// These two folders may also hold the agent's own program.
	under(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")),
		".credentials.json .claude.json settings.json settings.local.json history.jsonl projects backups shell-snapshots ide")
	under(cmp.Or(getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "auth.json config.toml .env history.jsonl sessions")

	under(cmp.Or(getenv("XDG_RUNTIME_DIR"), fmt.Sprintf("/run/user/%d", os.Getuid())), "bus systemd gnupg keyring docker.sock podman")
	under("/", fmt.Sprintf("var/run/docker.sock run/podman run/containerd run/dbus run/systemd/private run/secrets tmp/tmux-%d", os.Getuid()))

	for name := range strings.FieldsSeq(`SSH_AUTH_SOCK GNUPGHOME NETRC KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR PGPASSFILE
		AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG`) {
		for _, path := range filepath.SplitList(getenv(name)) {
			if filepath.IsAbs(path) && path != os.DevNull {
				paths = append(paths, filepath.Clean(path))
			}
		}
	}
	return paths
}

// ProjectFiles returns the files of a checkout that usually hold credentials.
func ProjectFiles(dir string) []string {
	paths := []string{filepath.Join(dir, ".claude", "settings.local.json")}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		// A folder named .env is a Python environment.
		if name := entry.Name(); !entry.IsDir() && (name == ".env" || name == ".envrc" || strings.HasPrefix(name, ".env.")) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}
