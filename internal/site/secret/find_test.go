package secret

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// random returns the same characters on each run, so that no source file holds a token.
func random(alphabet string, n int) string {
	source, out := rand.New(rand.NewPCG(uint64(n), 7)), make([]byte, n)
	for i := range out {
		out[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(out)
}

const (
	hexDigits = "0123456789abcdef"
	base62    = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
)

func find(t *testing.T, f *Finder, content string) []Found {
	t.Helper()
	found, err := f.Find(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestFinderTellsSecretsFromSettings(t *testing.T) {
	secrets := []string{
		"STRIPE_KEY=" + random(base62, 24), "export DB_PASSWORD='swordfish'", "SIGNING=" + random(hexDigits, 32), "SMTP_PASS=Tr0ub4dor&3",
		"DATABASE_URL=postgres://app:correcthorse@db/app", "SLACK_WEBHOOK=https://hooks.test/T0/" + random(base62, 20), "APP_SECRET=all_my_own_long_words_here",
	}
	settings := []string{
		"REGION=eu-central-1", "HOST=localhost:3000", "MODEL=claude-sonnet-4-5-20250929", "ADMIN=admin@shop.test", "POSTGRES_PASSWORD=postgres",
		"JWT_SECRET=changeme", "TOKEN_TTL=3600000", "TOKEN_URL=https://login.test/oauth/token", "NEXT_PUBLIC_ID=" + random(base62, 21),
		"API_KEY=your-api-key-here", "DB=postgres://postgres:password@db", "BUCKET=shop_uploads_2027_eu", "TLS_KEY=./certs/dev.key",
	}
	var r Redactor
	r.LearnFile(strings.Join(append(settings, secrets...), "\r\n"))
	f := NewFinder(&r)
	for _, line := range secrets {
		if found := find(t, f, "first\n"+line); len(found) == 0 || found[0].Line != 2 || !found[0].Known || strings.Contains(found[0].What, found[0].Value) {
			t.Errorf("%s: got %+v", line, found)
		}
	}
	for _, line := range append(settings, "The swordfish is a fish.") {
		if found := find(t, f, line); len(found) > 0 {
			t.Errorf("%s: got %+v", line, found)
		}
	}
	madeUp := " eu-central-1 postgres://u:hunter2@db ghp_" + random(base62, 36)
	if got := string(f.RedactKnown([]byte("Tr0ub4dor&3" + madeUp))); got != Mark+madeUp {
		t.Errorf("a test became %q", got)
	}
	if found := find(t, f, "\x00pass: VHIwdWI0ZG9yJjM="); len(found) != 1 {
		t.Errorf("base64 in a binary file: got %+v", found)
	}
}

func TestFinderTellsTokensFromPlaceholders(t *testing.T) {
	begin, end := "-----BEGIN RSA "+"PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
	for _, token := range []string{
		"ghp_" + random(base62, 36), "AKIA" + random("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16), "sk_live_" + random(base62, 24),
		"sk-ant-oat01-" + random(base62, 50), "shpat_" + random(hexDigits, 32), "SG." + random(base62, 66), "hf_" + random(base62[:52], 34),
		begin + "\n" + random(base62, 64) + "\n" + random(base62, 63) + "\n" + end,
	} {
		for _, content := range []string{token, `const k = "` + token + "\";\r\n", strings.Repeat("İ key ", 900) + token + " " + strings.Repeat("x", 3000)} {
			if found := find(t, NewFinder(), content); len(found) != 1 || found[0].Value != token {
				t.Errorf("%.20s: got %+v", token, found)
			}
			if got := string(new(Redactor).Redact([]byte(content))); strings.Contains(got, token) {
				t.Errorf("%.20s is not redacted", token)
			}
		}
	}
	for _, harmless := range []string{
		"AKIAIOSFODNN7EXAMPLE", "ghp_" + strings.Repeat("x", 36), "sk_test_" + "placeholder", `password = "` + random(base62, 20) + `"`,
		`curl -H "Authorization: Bearer my-own-token" shop.test`, "task-proj-" + random(base62, 30), "integrity sha512-" + random(base62, 86),
		`if !strings.HasPrefix(pem, "` + begin + `") { return errors.New("the file does not start as a key does") } // ` + end,
	} {
		if found := find(t, NewFinder(), harmless); len(found) > 0 {
			t.Errorf("%s: got %+v", harmless, found)
		}
	}
}

func TestFinderReadsAcrossChunks(t *testing.T) {
	token := "ghp_" + random(base62, 36)
	for _, lines := range []int{chunkSize/2 - 30, chunkSize/2 - 10, chunkSize/2 + 1} {
		if found := find(t, NewFinder(), strings.Repeat("x\n", lines)+token+"\n"); len(found) != 1 || found[0].Line != lines+1 {
			t.Errorf("after %d lines: got %+v", lines, found)
		}
	}
}

func TestEveryTokenRuleCompiles(t *testing.T) {
	rules := map[string]bool{}
	for _, keywords := range loadTokenRules().keywords {
		for _, k := range keywords {
			rules[k.rule.ID] = k.rule.pattern() != nil
		}
	}
	if len(rules) < 150 {
		t.Errorf("only %d rules were read", len(rules))
	}
}
