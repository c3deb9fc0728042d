package site

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/sandbox"
	"lead/internal/site/secret"
	"lead/internal/text"
)

// toolchains are the parts of a home folder that programs on PATH need in order
// to run. A private home links to them, and the policy keeps them read-only.
const toolchains = `.rustup .pyenv .python-version .nvm .volta .asdf .tool-versions .rbenv .sdkman .goenv sdk
	.local/lib Library/Python .local/share/mise .config/mise .local/share/uv/python .local/share/fonts
	.cache/ms-playwright Library/Caches/ms-playwright`

// Tests that make commits need an identity, and must not sign with the user's key.
const gitConfig = "[user]\n\tname = lead\n\temail = lead@localhost\n"

// homeFile is an entry of a private home: a link to target, or else content.
type homeFile struct{ name, target, content string }

func (h *host) planHome() []homeFile {
	var files []homeFile
	add := func(file homeFile) {
		// Nothing may be made beneath a link: that would be in the user's own home.
		if !slices.ContainsFunc(files, func(f homeFile) bool { return sandbox.Within(file.name, f.name) || sandbox.Within(f.name, file.name) }) {
			files = append(files, file)
		}
	}
	link := func(path string) {
		if name, ok := strings.CutPrefix(path, h.home+"/"); ok && exists(path) {
			add(homeFile{name: name, target: path})
		}
	}
	for _, path := range slices.Concat(h.write, h.read) {
		link(path)
	}
	for name := range strings.FieldsSeq(toolchains) {
		link(filepath.Join(h.home, name))
	}

	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(h.home, ".config"))
	for name, source := range map[string]string{
		".npmrc":                       h.npmrc(),
		".yarnrc":                      filepath.Join(h.home, ".yarnrc"),
		".yarnrc.yml":                  filepath.Join(h.home, ".yarnrc.yml"),
		".bunfig.toml":                 filepath.Join(h.home, ".bunfig.toml"),
		".config/pypoetry/config.toml": filepath.Join(config, "pypoetry/config.toml"),
		".pip/pip.conf":                filepath.Join(h.home, ".pip/pip.conf"),
		".config/pip/pip.conf":         filepath.Join(config, "pip/pip.conf"),
		".config/uv/uv.toml":           filepath.Join(config, "uv/uv.toml"),
		h.goEnv.homeName:               h.goEnv.file,
	} {
		if data, err := os.ReadFile(source); err == nil {
			add(homeFile{name: name, content: secret.ScrubSettings(text.Decode(data))})
		}
	}
	if mirrors := mavenMirrors(filepath.Join(h.home, ".m2", "settings.xml")); mirrors != "" {
		add(homeFile{name: ".m2/settings.xml", content: mirrors})
	}
	if h.cargoConfig != "" {
		add(homeFile{name: ".cargo/config.toml", target: h.cargoConfig})
	}
	add(homeFile{name: ".gitconfig", content: gitConfig})
	// In a new home every go command would otherwise start a telemetry process.
	add(homeFile{name: filepath.Join(filepath.Dir(h.goEnv.homeName), "telemetry", "mode"), content: "off"})
	return files
}

// linked returns what a private home links to.
func (h *host) linked() (targets []string) {
	for _, file := range h.homeFiles {
		if file.target != "" {
			targets = append(targets, file.target)
		}
	}
	return targets
}

func (h *host) npmrc() string {
	path := cmp.Or(os.Getenv("npm_config_userconfig"), os.Getenv("NPM_CONFIG_USERCONFIG"))
	if !filepath.IsAbs(path) || path == os.DevNull {
		return filepath.Join(h.home, ".npmrc")
	}
	return path
}

func (h *host) makeHome(home string) error {
	for _, file := range h.homeFiles {
		path := filepath.Join(home, file.name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		switch {
		case err != nil:
		case file.target != "":
			err = os.Symlink(file.target, path)
		default:
			err = os.WriteFile(path, []byte(file.content), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
