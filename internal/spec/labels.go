package spec

// Labels are what a SPEC's front matter says for the names of its branch, commits and pull request.
type Labels struct {
	// Type is that of Conventional Commits, such as "fix".
	Type string
	// Ticket is a key in a tracker, such as "SHOP-12".
	Ticket string
	// Issue is the number or URL of the issue that the pull request closes.
	Issue string
}
