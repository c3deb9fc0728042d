package record

import (
	"strings"

	"lead/internal/git"
)

// IntegrationBranch is where the board merges finished cards.
const IntegrationBranch = "lead/integration"

// AllRefs is the folder of refs that has a folder for each SPEC.
const AllRefs = "refs/lead/"

// Branch returns the short name of the branch to which the SPEC with this id is carried.
func Branch(id string) string { return "lead/" + id }

// IsLeadBranch reports whether a short name is that of a run's branch or the board's.
func IsLeadBranch(name string) bool { return strings.HasPrefix(name, Branch("")) }

// BranchRef returns the full name of the SPEC's branch.
func BranchRef(id string) string { return git.BranchPrefix + Branch(id) }

// Refs returns the folder of the SPEC's other refs, with its closing slash.
func Refs(id string) string { return AllRefs + id + "/" }

// WorkRefs returns the folder of refs that keep the attempts of the latest run.
func WorkRefs(id string) string { return Refs(id) + "work/" }

// Past returns the folder of refs that keep what was discarded. The lead pushes none of them.
func Past(id string) string { return Refs(id) + "past/" }

// Squashes returns the folder of refs that remember squashed landings. Each is
// named after the tip that was squashed, and points to the commit that holds it.
func Squashes(id string) string { return Refs(id) + "squashed/" }

// EvidenceRef returns the name of the SPEC's evidence ref.
func EvidenceRef(id string) string { return Refs(id) + "evidence" }

// TextsRef returns the ref that holds the milestones' texts for a run whose folds were stored without them.
func TextsRef(id, session string) string { return Refs(id) + "texts/" + safeName(session) }
