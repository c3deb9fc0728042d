package judges

import (
	"path"

	"lead/internal/text"
)

// dependencyPath matches the names that package managers have fixed. Any other file is data, also if it ends in .lock.
var dependencyPath = text.Pattern(`(^|/)(go\.(work\.)?sum|(package-lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml|requirements[^/]*\.txt|` +
	`(yarn|bun|deno|Cargo|poetry|uv|pdm|pixi|Pipfile|Gemfile|composer|mix|pubspec|Podfile|flake|mise)\.lockb?)$`)

// isDependencyList reports whether a file only names what the project installs.
func isDependencyList(name string) bool { return dependencyPath().MatchString(name) }

// IsLockFile reports whether a tool wrote the file to pin the project's dependencies.
func IsLockFile(name string) bool { return isDependencyList(name) && path.Ext(name) != ".txt" }
