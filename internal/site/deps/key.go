package deps

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
)

// Key changes whenever running the step could install something else: with its
// lock files, manifests, patches and local packages, and with the files that
// its line or a package's install scripts name.
func (p Project) Key(s Step) string {
	var manifests []string
	inputs := p.named(s.Dir, s.Line)
	for _, file := range p.Files {
		base := path.Base(file)
		if (s.Tool != Setup && !within(file, s.Dir)) || !s.reads(file) {
			continue
		}
		// The user's own line may run any script or tool that a manifest sets up.
		if s.Tool != Setup && RunnerSettings(base) != nil {
			manifests = append(manifests, file)
		} else {
			inputs = append(inputs, file)
		}
		switch {
		case base == "package.json":
			inputs = append(inputs, p.named(path.Dir(file), parsePackageJSON(p.read(".", file)).installText())...)
		case isRequirements(file):
			inputs = append(inputs, p.named(path.Dir(file), copiedRequirements(p.read(".", file)))...)
		}
	}
	slices.Sort(inputs)

	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", s.Dir, s.Line)
	if s.Tool == UV || s.Tool == Poetry || s.Tool == Pip && strings.Contains(s.Line, " -e ") {
		fmt.Fprintf(sum, "%q\n", p.topPackages(s.Dir))
	}
	for _, file := range slices.Compact(inputs) {
		data, _ := fs.ReadFile(p.FS, file)
		fmt.Fprintf(sum, "%q %x\n", file, sha256.Sum256(data))
	}
	for _, file := range manifests {
		fmt.Fprintf(sum, "%q %q\n", file, installPart(path.Base(file), p.read(".", file)))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func isManifest(base string) bool {
	return base == "go.mod" || base == "Cargo.toml" || base == "package.json" || base == "pyproject.toml" || base == "pom.xml" ||
		isGradleScript(base) || isRequirements(base)
}

func isGradleScript(base string) bool {
	return strings.HasSuffix(strings.TrimSuffix(base, ".kts"), ".gradle")
}

func isRequirements(file string) bool {
	return strings.HasSuffix(file, ".txt") && (strings.Contains(file, "requirements") || strings.Contains(file, "constraints"))
}

// reads reports whether the step's tool reads a file of this name.
func (s Step) reads(file string) bool {
	base := path.Base(file)
	is := func(names string) bool { return slices.Contains(strings.Fields(names), base) }
	switch s.Tool {
	case Go:
		return is("go.mod go.sum go.work go.work.sum")
	case Cargo:
		return is("Cargo.toml Cargo.lock rust-toolchain rust-toolchain.toml") || strings.Contains("/"+file, "/.cargo/")
	case Maven:
		return base == "pom.xml" || strings.Contains("/"+file, "/.mvn/")
	case Gradle:
		return isGradleScript(base) || strings.HasSuffix(base, ".versions.toml") || is("gradle.properties gradle.lockfile gradle-wrapper.properties")
	case NPM, PNPM, Yarn, Bun:
		return strings.HasSuffix(base, ".patch") || strings.Contains(file, ".yarn/") ||
			is(nodeLocks) || is("package.json .npmrc pnpm-workspace.yaml .pnpmfile.cjs .yarnrc .yarnrc.yml bunfig.toml")
	case UV, Poetry, Pip:
		return isRequirements(file) || is("pyproject.toml uv.lock uv.toml poetry.lock poetry.toml setup.py setup.cfg .python-version")
	}
	return strings.HasSuffix(base, ".lock") || strings.HasSuffix(base, ".lockb") ||
		slices.ContainsFunc([]Tool{Go, Cargo, Maven, Gradle, NPM, Pip}, func(tool Tool) bool { return Step{Tool: tool}.reads(file) }) ||
		(base == "Makefile" && strings.Contains(s.Line, "make"))
}

// named returns the commit's files that the words of a shell line name. A word
// that starts with "file:" may name a folder, which a tool would copy.
func (p Project) named(dir, line string) []string {
	var files []string
	for word := range wordsOf(line) {
		local, isPackage := strings.CutPrefix(word, "file:")
		name := path.Join(dir, local)
		switch {
		case p.has(".", name):
			files = append(files, name)
		case p.has(".", name+".js"):
			files = append(files, name+".js")
		case isPackage:
			files = append(files, slices.DeleteFunc(slices.Clone(p.Files), func(file string) bool { return !within(file, name) })...)
		}
	}
	return files
}

func wordsOf(line string) iter.Seq[string] {
	return strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>=,'\"", r) })
}

// copiedRequirements rewrites the local entries of a pip list as named takes them.
// An editable one is linked, not copied, and so cannot go stale.
func copiedRequirements(list string) string {
	var words []string
	for line := range strings.Lines(list) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, ".") {
			line, _, _ = strings.Cut("file:"+line, "[")
		}
		words = append(words, line)
	}
	return strings.Join(words, " ")
}
