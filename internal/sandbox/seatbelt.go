package sandbox

import (
	"fmt"
	"strings"
)

// seatbelt is the sandbox of macOS, reached through sandbox-exec. It is built
// on every system so that its profile can be tested on any.
type seatbelt struct{}

// In a profile the last rule that matches decides. The services denied here
// would start a program outside the sandbox.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write*)
(allow file-write-data (regex #"^/dev/(null|zero|u?random|tty|ttys[0-9]+|ptmx|dtracehelper|fd/[0-9]+)$"))
(deny signal)
(allow signal (target same-sandbox))
(deny appleevent-send lsopen job-creation)
`

const seatbeltOffline = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
`

func (seatbelt) name() string { return SandboxExec }

func (seatbelt) guarantees() Guarantees {
	return Guarantees{Files: true, Metadata: true, Offline: true, Sockets: true, Signals: true}
}

// confine passes paths as parameters, so that no name can be read as a rule.
func (seatbelt) confine(p Policy, _ *job) ([]string, error) {
	args := []string{"/usr/bin/sandbox-exec"}
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if p.Offline {
		profile.WriteString(seatbeltOffline)
	}
	for i, r := range p.rules() {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, r.Path))
		read, write := "allow", "deny"
		if r.Access == hidden {
			read = "deny"
		}
		if r.Access == writable {
			write = "allow"
		}
		path := fmt.Sprintf(`(subpath (param "P%d"))`, i)
		fmt.Fprintf(&profile, "(%[1]s file-read-data %[3]s)\n(%[1]s network-outbound (remote unix-socket %[3]s))\n(%[2]s file-write* %[3]s)\n",
			read, write, path)
	}
	return append(args, "-p", profile.String()), nil
}
