// Package secret knows where credentials live, keeps them out of environments
// and settings files, and takes them out of text.
package secret

import (
	"path"
	"slices"
	"strings"

	"lead/internal/text"
)

// urlPassword matches the user and password in a URL. Its group is the password.
var urlPassword = text.Pattern(`://[^\s/:@"']*:([^\s/@"']+)@`)

// assignedSecret matches a password among other words, as in a connection string or a list of options.
var assignedSecret = text.Pattern(`(?i)(passw(or)?d|pwd|secret|token|api_?-?key|_auth)["']?\s*[=:]|authorization:`)

// urlUser matches a URL's user where it has no password, which is how registries take a token.
var urlUser = text.Pattern(`(https?://)[^\s/:@"']+@`)

// Scrub splits an environment into the entries that may pass and the names of
// the others. What passes is a setting of the system or of a toolchain, a value
// that cannot be a secret, or a name that matches a pattern in allow. The
// address of a package registry passes without its login.
func Scrub(environ, allow []string) (kept, withheld []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		switch {
		case slices.ContainsFunc(allow, func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }):
		case isProxy(upper):
			// Without its password there would be no network at all.
		case !isKnownSetting(upper) && !isHarmless(value), IsCredential(name, withoutLogins(value)):
			withheld = append(withheld, name)
			continue
		case withoutLogins(value) != value:
			withheld, entry = append(withheld, name), withoutLogins(entry)
		}
		kept = append(kept, entry)
	}
	return kept, withheld
}

// IsCredential reports whether a variable plainly holds a credential, or leads to one.
func IsCredential(name, value string) bool {
	return namesSecret(name) && !isSwitch(value) || leadsToSecret(strings.ToUpper(name)) ||
		holdsToken(value) || urlPassword().MatchString(value) || assignedSecret().MatchString(value)
}

// ScrubSettings returns a package manager's settings without the lines that
// log in to a registry.
func ScrubSettings(settings string) string {
	var kept strings.Builder
	for line := range strings.Lines(settings) {
		// Yarn 1 puts only a space between a name and its value.
		name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name, _, _ = strings.Cut(name, "="); !namesSecret(name) {
			kept.WriteString(withoutLogins(line))
		}
	}
	return kept.String()
}

func withoutLogins(s string) string {
	return urlUser().ReplaceAllString(urlPassword().ReplaceAllString(s, "://"), "$1")
}

// namesSecret reports whether the name of a variable or setting says that its
// value is a credential.
func namesSecret(name string) bool {
	upper := strings.ToUpper(name)
	if containsAny(upper, "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "ACCESSKEY", "PRIVATEKEY", "AUTHIDENT", "CONNECTION_STRING", "WEBHOOK") {
		return true
	}
	words := strings.FieldsFunc(upper, func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') })
	if len(words) == 0 || slices.Contains(words, "PUBLIC") {
		return false
	}
	last := words[len(words)-1]
	// FIRST_PASS_FAILS and KEY_PREFIX are ordinary; DB_PASS and STRIPE_KEY are not.
	return slices.Contains([]string{"KEY", "PASS", "PAT", "DSN", "JWT", "AUTH", "AUTHORIZATION", "COOKIE"}, last) ||
		(last == "PWD" && len(words) > 1) ||
		containsAny(upper, "API_KEY", "ACCESS_KEY", "PRIVATE_KEY") ||
		slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "TOKEN") })
}

// leadsToSecret reports whether a variable belongs to a tool that acts in the
// user's name, or points at one of its sockets or files.
func leadsToSecret(upper string) bool {
	if strings.Contains(upper, "CA_") || strings.HasSuffix(upper, "_REGION") {
		return false
	}
	return strings.HasSuffix(upper, "ASKPASS") || slices.ContainsFunc([]string{
		"LEAD_STORE", "MOAI_", "ANTHROPIC_", "CLAUDE", "CODEX_", "OPENCODE_", "GEMINI_CLI", "GLM_",
		"AWS_", "AZURE_", "CLOUDSDK_", "KUBECONFIG", "DOCKER_", "GH_CONFIG_DIR", "OP_SESSION", "BW_SESSION", "ACTIONS_",
		"SSH_", "GPG_", "GNUPGHOME", "KRB5CC", "NETRC", "PGPASSFILE", "PGSERVICEFILE", "GIT_CONFIG_", "GIT_SSH",
		"DBUS_", "TMUX", "XAUTHORITY", "OTEL_EXPORTER_OTLP_HEADERS",
	}, func(prefix string) bool { return strings.HasPrefix(upper, prefix) && upper != "GIT_CONFIG_NOSYSTEM" })
}

func isProxy(upper string) bool {
	return slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}, upper)
}

// isSwitch reports whether a value only turns something on or off, as in SKIP_AUTH=1.
func isSwitch(value string) bool {
	return slices.Contains([]string{"", "0", "1", "true", "false", "yes", "no", "on", "off"}, strings.ToLower(value))
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
