package deps

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"lead/internal/text"
)

func (p Project) goStep(dir string) Step {
	if !p.has(dir, "go.mod") || !p.has(dir, "go.sum") || p.has(dir, "vendor/modules.txt") {
		return Step{}
	}
	return Step{Tool: Go, Line: "go mod download"}
}

// buildCrates leaves in target only the crates from outside the repository. Cargo
// judges the others by their files' times, which say nothing in another worktree.
// A build that holds a path into this worktree is of no use there either.
const buildCrates = ` &&
{ cargo test --workspace --no-run || true
own=$(cargo tree --workspace --prefix none) && own=$(awk '/ \(\// { print "-p", $1 }' <<<"$own" | sort -u) && cargo clean $own &&
! grep -qs "rustc-env=.*$PWD" target/debug/build/*/output && rm -rf target/.rustc_info.json || rm -rf target; }`

var crateTable = text.Pattern(`(?m)^\[.*dependencies\b.*\]\s*\n\s*[\w"]|^\[workspace\]`)

func (p Project) cargoStep(dir string) Step {
	var step Step
	switch {
	case !p.has(dir, "Cargo.toml"):
		return step
	case strings.Contains(p.read(dir, "Cargo.lock"), "\nsource = "): // Only outside packages have a source.
		step = Step{Tool: Cargo, Line: "cargo fetch --locked"}
	case dir == p.Root && !p.has(dir, "Cargo.lock") && !p.hasAbove(dir, "Cargo.toml") && crateTable().MatchString(p.read(dir, "Cargo.toml")):
		step = Step{Tool: Cargo, Line: "cargo fetch", Dispensable: true}
	default:
		return step
	}
	if within(p.Root, dir) && !p.Tracks(path.Join(dir, "target")) {
		step.Line += buildCrates
	}
	return step
}

// CargoDefaults returns the variables that spare a build work which only a developer
// would use: a cache for the next build, and a debugger's view of variables.
func (p Project) CargoDefaults(buildFolders map[string]Tool) []string {
	var dirs []string
	for folder, tool := range buildFolders {
		if dir := path.Dir(folder); tool == Cargo && p.concerns(dir) {
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	defaults := []string{"CARGO_INCREMENTAL=0"}
	for _, dir := range dirs {
		for _, name := range []string{"Cargo.toml", ".cargo/config.toml"} {
			var settings struct {
				Profile struct{ Dev struct{ Debug any } }
			}
			// A variable would overrule the project's own choice.
			if toml.Unmarshal([]byte(p.read(dir, name)), &settings) != nil || settings.Profile.Dev.Debug != nil {
				return defaults
			}
		}
	}
	return append(defaults, "CARGO_PROFILE_DEV_DEBUG=1")
}

// Maven and Gradle fetch a test framework only when they are about to use it, so
// these steps ask for a test that no project has.
const (
	mavenArguments  = " -B -q --fail-never test '-Dtest=*Test*#leadRunsNoTest' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
	gradleArguments = " -q --continue test --tests leadRunsNoTest || [ $? = 1 ]"
)

func (p Project) javaStep(dir string) Step {
	gradleFiles := []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}
	program := func(tool Tool, wrapper string) string {
		if p.has(dir, wrapper) {
			return "sh " + wrapper
		}
		return string(tool)
	}
	switch {
	case p.has(dir, "pom.xml") && !p.hasAbove(dir, "pom.xml"):
		return Step{Tool: Maven, Line: program(Maven, "mvnw") + mavenArguments, Dispensable: true}
	// The Android folder of an app in another language is built only on demand.
	case p.hasAny(dir, gradleFiles...) && !p.hasAbove(dir, gradleFiles...) && !slices.Contains(strings.Split(dir, "/"), "android"):
		return Step{Tool: Gradle, Line: program(Gradle, "gradlew") + gradleArguments, Dispensable: true}
	}
	return Step{}
}
