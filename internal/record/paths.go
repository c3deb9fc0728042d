package record

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"strings"
	"unicode"
)

// Where the record lies, from the project's root.
const (
	stateDir    = ".moai/state"
	reportsDir  = ".moai/reports/kanban"
	blockersDir = ".moai/reports/blockers"
	attemptsDir = "attempts"
)

// These stand where a milestone's id does, in the files and the line of the
// final check and of the user's amendments to it.
const (
	finalStage   = "final"
	signoffStage = "signoff"
)

// SessionDir returns the folder of a run's evidence files, from the project's root.
func SessionDir(session string) string { return path.Join(stateDir, "verify", safeName(session)) }

func reportPath(dir, specID, milestone string) string {
	return path.Join(dir, safeName(specID)+"-"+safeName(milestone)+".md")
}

// safeName returns an id as part of a file's name. An id that cannot be one as
// it stands gets a digest, so that different ids keep different names.
func safeName(id string) string {
	const longest = 96
	safe := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r) {
			return r
		}
		return '_'
	}, strings.TrimLeft(id, "."))
	if safe == id && id != "" && len(id) <= longest {
		return id
	}
	kept := strings.ToValidUTF8(safe[max(0, len(safe)-longest/2):], "")
	return digest([]byte(id))[:8] + "-" + kept
}

// safePath applies safeName to each part of a path with forward slashes.
func safePath(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = safeName(part)
	}
	return path.Join(parts...)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
