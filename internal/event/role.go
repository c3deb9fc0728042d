package event

// Role is the job that an agent was started for.
type Role string

// The roles, as agents read them in LEAD_ROLE.
const (
	Author   Role = "author"
	Peer     Role = "peer"
	Scout    Role = "scout"
	Binder   Role = "binder"
	Examiner Role = "examiner"
	Planner  Role = "planner"
	Auditor  Role = "auditor"
)

// Writes reports whether the role may change its worktree.
func (r Role) Writes() bool { return r == Author || r == Planner || r == Examiner }
