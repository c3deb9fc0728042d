package agent

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/text"
)

var versionNumber = text.Pattern(`(\d+)\.(\d+)\.(\d+)`)

// NeedVersion reports a program that is older than the first version to take the lead's
// flags and settings. One that tells no version, as a build from source may, is let through.
func NeedVersion(ctx context.Context, program, least, npmPackage string) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	ask := sandbox.Trusted(ctx, program, "--version")
	ask.Dir = "/" // outside any project
	out, _ := ask.Output()
	found := versionNumber().FindString(string(out))
	if found == "" || found == "0.0.0" || slices.Compare(versionParts(found), versionParts(least)) >= 0 {
		return nil
	}
	return problem.Input("%s %s is too old: the lead needs %s or later", filepath.Base(program), found, least).
		Fix("npm install -g %s@latest", npmPackage)
}

func versionParts(version string) (parts []int) {
	for _, digits := range versionNumber().FindStringSubmatch(version)[1:] {
		part, _ := strconv.Atoi(digits) // Too many digits give the largest number.
		parts = append(parts, part)
	}
	return parts
}
