package secret

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestScrubTellsCredentialsFromSettings(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1", 18)
	passes := []string{
		"TOOLS=/bin:/usr", "LANG=ko_KR.UTF-8", "DB_PORT=5432", "GOFLAGS=-mod=mod -tags=db", "npm_config_registry=https://npm.example/", "GOPROXY=https://proxy.example,direct", "GOPRIVATE=corp.example", "NODE_EXTRA_CA_CERTS=/ca.pem",
		"AWS_CA_BUNDLE=/ca.pem", "AWS_REGION=eu-west-1", "HTTPS_PROXY=http://me:secret@proxy:3128", "GIT_AUTHOR_NAME=Me",
		"MAX_TOKENS=4000", "TOKENIZERS_PARALLELISM=false", "SKIP_AUTH=1", "JAVA_TOOL_OPTIONS=-Xmx1g",
		"DATABASE_URL=postgres://me@localhost:5432/shop", "RUSTUP_HOME=/opt/rustup", "SHOP_TOKEN=allowed",
	}
	withheld := []string{
		"GITHUB_TOKEN=x1", "npm_config__authToken=x1", "OPENAI_API_KEY=x1", "STRIPE_KEY=x1", "PGPASSWORD=x1", "MYSQL_PWD=x1",
		"AWS_ACCESS_KEY_ID=x1", "AWS_PROFILE=prod", "SSH_AUTH_SOCK=/s", "GIT_ASKPASS=/s", "SENTRY_DSN=x1", "LEAD_STORE=postgres://db",
		"MOAI_KANBAN=1", "CLAUDECODE=1", "MONGO=mongodb://me:secret@db", "CACHE=redis://:secret@db", "INNOCENT=" + token,
		"CONN=Server=x;Password=y", "DOCKER_AUTH_CONFIG=x1", "DOCKER_HOST=tcp://localhost:2375", "BLAND=hunter2", "CODE=493817", "SLASH=/9j/4AAQSk",
		"MAVEN_OPTS=-Dhttps.proxyPassword=x1", "CARGO_REGISTRIES_CORP_TOKEN=x1", "NODE_SIGNING=" + token, "LOCAL=http://localhost/?key=x1",
	}
	kept, names := Scrub(slices.Concat(passes, withheld, []string{"PIP_INDEX_URL=https://me:secret@pypi.example/simple"}), []string{"SHOP_*"})
	if want := append(passes, "PIP_INDEX_URL=https://pypi.example/simple"); !slices.Equal(kept, want) {
		t.Errorf("kept %q\nwant %q", kept, want)
	}
	if len(names) != len(withheld)+1 {
		t.Errorf("withheld %q", names)
	}
}

func TestScrubSettingsKeepsRegistriesAndDropsLogins(t *testing.T) {
	got := ScrubSettings(`@corp:registry=https://npm.example/
//npm.example/:_authToken=abc
//npm.example/:_password = abc
_auth=abc
index-url = https://me:abc@pypi.example/simple
extra-index-url = https://abc@fury.example/
npmRegistryServer: "https://npm.example"
  npmAuthToken: abc
"//npm.example/:_authToken" "abc"
`)
	want := "@corp:registry=https://npm.example/\nindex-url = https://pypi.example/simple\nextra-index-url = https://fury.example/\nnpmRegistryServer: \"https://npm.example\"\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestRedact(t *testing.T) {
	var r Redactor
	r.LearnEnvironment([]string{"API_TOKEN=from-the-env", "KEY_FILE_TOKEN=/etc/shop.key", "EDITOR=vim-for-ever", "DB=postgres://postgres:postgres@db"})
	r.LearnFile(`# settings-for-2027
export PASSWORD='swordfish' # old
SHOP=k9-x7-random
MODE=production
HOST=127.0.0.1:8080
  "client_secret": "in the json",
c2VjcmV0IGxpbmUgb2YgYSBrZXk=
`)
	key := "-----BEGIN OPENSSH PRIVATE KEY-----\n" + strings.Repeat("Ab1/", 16) + "\n"
	for text, want := range map[string]string{
		"from-the-env, swordfish, k9-x7-random, in the json": "[redacted], [redacted], [redacted], [redacted]",
		"c2VjcmV0IGxpbmUgb2YgYSBrZXk=":                       "[redacted]",
		"from-the-envfrom-the-env":                           "[redacted]",
		"postgres://postgres:postgres@db postgres":           "postgres://postgres:[redacted]@db postgres",
		"key=sk-ant-" + strings.Repeat("x", 30) + "!":        "key=[redacted]!",
		key + "AA==\n-----END OPENSSH PRIVATE KEY-----\nok":  "[redacted]\nok",
		key + "--- FAIL: TestKey":                            "[redacted]\n--- FAIL: TestKey",
	} {
		if got := string(r.Redact([]byte(text))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	const plain = "production 127.0.0.1:8080 vim-for-ever /etc/shop.key task-runner-for-the-checkout-service http://localhost:3000/a@b # settings-for-2027"
	if got := string(r.Redact([]byte(plain))); got != plain {
		t.Errorf("got %q", got)
	}
}

func TestOverlappingSecretsLeaveNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[xy]{6,9}`), 1, 3).Draw(t, "secrets")
		text := rapid.StringMatching(`[xy ]{0,60}`).Draw(t, "text") + secrets[0]
		var r Redactor
		for _, value := range secrets {
			r.LearnEnvironment([]string{"TOKEN=" + value})
		}
		got := r.Redact([]byte(text))
		for _, value := range secrets {
			if bytes.Contains(got, []byte(value)) {
				t.Fatalf("%q is still in %q", value, got)
			}
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	var r Redactor
	r.LearnEnvironment([]string{"TOKEN=from-the-env"})
	text := bytes.Repeat([]byte("--- PASS: TestHighWater/through_http://localhost:80 (0.00s)\n"), 1<<16)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r.Redact(text)
	}
}
