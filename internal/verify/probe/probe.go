// Package probe learns which tests a check ran, however quiet its command is
// and whatever stands between it and the runner: make, npm or a script.
//
// Stand-ins on PATH and hooks in PYTHONPATH and NODE_OPTIONS keep a log beside
// each runner, and leave what the command prints as it was.
package probe

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"lead/internal/check/testrun"
	"lead/internal/text"
)

//go:embed kit
var embedded embed.FS

// maxLog bounds what is read of one process's log: some 300,000 tests.
const maxLog = 32 << 20

// Kit is the folder that holds the probes. Checks must not be able to write it.
type Kit struct{ Dir string }

// Install unpacks the probes under parent, unless this version of them is there.
func Install(parent string) (Kit, error) {
	files, err := kitFiles()
	if err != nil {
		return Kit{}, err
	}
	// fmt prints a map in the order of its keys.
	kit := Kit{Dir: filepath.Join(parent, fmt.Sprintf("probes-%.8x", sha256.Sum256(fmt.Append(nil, files))))}
	if _, err := os.Stat(kit.Dir); err == nil {
		return kit, nil
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return Kit{}, err
	}
	draft, err := os.MkdirTemp(parent, "probes-draft-")
	if err != nil {
		return Kit{}, err
	}
	defer os.RemoveAll(draft)
	for name, content := range files {
		target := filepath.Join(draft, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return Kit{}, err
		}
		if err := os.WriteFile(target, []byte(content), 0o755); err != nil {
			return Kit{}, err
		}
	}
	if err := os.Rename(draft, kit.Dir); err != nil && !os.IsExist(err) {
		return Kit{}, err
	}
	return kit, nil
}

// kitFiles returns the probes, with a stand-in only for the programs that this
// machine has, so that `command -v` still tells the truth.
func kitFiles() (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(embedded, "kit", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := embedded.ReadFile(name)
		files[strings.TrimPrefix(name, "kit/")] = string(content)
		return err
	})
	// The reporter says why it has to lie there.
	files["node/node_modules/vitest-reporter.mjs"] = files["node/vitest-reporter.mjs"]
	delete(files, "node/vitest-reporter.mjs")
	files["bin/python3"], files["bin/pytest"] = files["bin/python"], files["bin/python"]
	files["bin/gradle"] = files["bin/mvn"]
	for _, program := range []string{"go", "cargo", "mvn", "gradle", "python", "python3", "pytest"} {
		if _, err := exec.LookPath(program); err != nil {
			delete(files, "bin/"+program)
		}
	}
	return files, err
}

// Bin is the folder to put first on PATH.
func (k Kit) Bin() string { return filepath.Join(k.Dir, "bin") }

// QuickStart is shell text for a trial, which is over before the JVM's second compiler
// pays. It affects only Maven itself, since tests run in a JVM of their own.
const QuickStart = `export MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS-}"; `

// Preamble returns the shell text after which the probes log into the folder
// logs, and name suites from the current folder. With lenient, pytest passes
// over the tests that its command names and that are not there, as other runners do.
func (k Kit) Preamble(logs string, lenient bool, only Selection) string {
	preload := "--require " + strconv.Quote(filepath.Join(k.Dir, "node", "preload.cjs"))
	// A project's wrappers are not on PATH, but bash lets a function have such a name.
	var wrappers string
	for _, name := range []string{"./mvnw", "./gradlew"} {
		wrappers += fmt.Sprintf(`function %[1]s { %[2]s %[1]s "$@"; }; `, name, text.ShellWord(filepath.Join(k.Dir, "junit-reports")))
	}
	return wrappers + fmt.Sprintf(`cd -P . && export LEAD_PROJECT=$PWD LEAD_TESTS=%s LEAD_TESTS_LENIENT=%t %s PYTHONPATH=%s${PYTHONPATH:+:$PYTHONPATH} NODE_OPTIONS=%s" ${NODE_OPTIONS-}"`+"\n",
		text.ShellWord(logs), lenient, only.variables(), text.ShellWord(filepath.Join(k.Dir, "python")), text.ShellWord(preload))
}

// Collect reads the logs, and returns a report for each of a script's
// statements. The check can write that folder, so whatever is not a readable
// log is passed over, and its tests count as not run.
func Collect(logs string, statements int) []testrun.Report {
	parsers := map[string]func(string) testrun.Report{
		".go": testrun.ParseGoLog, ".cargo": testrun.ParseCargo, ".events": testrun.ParseEvents, ".nextest": testrun.ParseNextest,
		".xml": func(log string) testrun.Report {
			report, _ := testrun.ParseJUnit([]byte(log))
			return report
		},
	}
	reports := make([]testrun.Report, statements)
	entries, _ := os.ReadDir(logs)
	for _, entry := range entries {
		prefix, _, _ := strings.Cut(entry.Name(), ".")
		statement, err := strconv.Atoi(prefix)
		parse := parsers[filepath.Ext(entry.Name())]
		if err != nil || statement < 0 || statement >= statements || parse == nil || !entry.Type().IsRegular() {
			continue
		}
		if log, err := readLog(filepath.Join(logs, entry.Name())); err == nil {
			reports[statement].Add(parse(log))
		}
	}
	return reports
}

func readLog(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxLog))
	return string(data), err
}
