package site

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/disk"
	"lead/internal/site/secret"
	"lead/internal/text"
)

// cargoToken matches a registry's token, which Cargo also takes from its settings.
var cargoToken = text.Pattern(`(?m)^\s*[\w."-]*\btoken\s*=.*$`)

// copySettingsWithLogins points Cargo, and variables such as PIP_CONFIG_FILE, at
// copies of their files that still name the registry and no longer log in to it.
func (h *host) copySettingsWithLogins(passed []string, checkout string) {
	copyOf := func(file, name string, scrub func(string) string) string {
		info, err := os.Stat(file)
		if err != nil || !filepath.IsAbs(file) || !info.Mode().IsRegular() || h.allows(file, checkout) {
			return file
		}
		data, _ := os.ReadFile(file)
		scrubbed := scrub(text.Decode(data))
		if scrubbed == text.Decode(data) {
			return file
		}
		// If this fails the tool finds no settings, which is better than a leak.
		file = filepath.Join(h.tools, "settings", name, filepath.Base(file))
		_ = disk.ReplaceFile(file, []byte(scrubbed))
		return file
	}
	h.cargoConfig = copyOf(h.cargoConfig, "cargo", func(settings string) string { return cargoToken().ReplaceAllString(settings, "") })
	for i, entry := range h.env {
		name, file, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		namesSettings := strings.HasSuffix(upper, "CONFIG") || strings.HasSuffix(upper, "CONFIG_FILE") || upper == "CONDARC"
		if namesSettings && secret.IsToolSetting(name) && !slices.Contains(passed, name) {
			h.env[i] = name + "=" + copyOf(file, name, secret.ScrubSettings)
		}
	}
}
