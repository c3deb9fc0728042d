package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// profileAllows evaluates the path rules of a profile as the kernel does: the last that matches decides.
func profileAllows(args []string, operation, path string) bool {
	parameters := map[string]string{}
	for _, arg := range args[:len(args)-1] {
		if name, value, ok := strings.Cut(arg, "="); ok {
			parameters[name] = value
		}
	}
	rule := regexp.MustCompile(`(?m)^\((allow|deny) ([^()]+?)(?: (?:\(remote unix-socket )?\((subpath|literal|regex) (?:\(param "(\w+)"\)|#?"([^"]+)")\)+)?\)$`)
	allowed := true
	for _, m := range rule.FindAllStringSubmatch(args[len(args)-1], -1) {
		applies := slices.ContainsFunc(strings.Fields(m[2]), func(name string) bool { ok, _ := filepath.Match(name, operation); return ok })
		operand := parameters[m[4]] + m[5]
		if applies && (m[3] == "" || m[3] == "subpath" && Within(path, operand) || m[3] == "literal" && path == operand ||
			m[3] == "regex" && regexp.MustCompile(operand).MatchString(path)) {
			allowed = m[1] == "allow"
		}
	}
	return allowed
}

func TestSeatbeltProfileOpensOnlyWhatThePolicyNames(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	tree, tools := filepath.Join(home, `")(allow default)`), filepath.Join(home, "tools")
	for _, dir := range []string{tree, tools + "/login"} {
		must(t, os.MkdirAll(dir, 0o700))
	}
	args, err := seatbelt{}.confine(Policy{Write: []string{tree}, Read: []string{tools}, Hide: []string{"/", tools + "/login"}}, &job{Dir: tree})
	must(t, err)
	if profile := args[len(args)-1]; strings.Contains(profile, home) || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("got\n%s", profile)
	}
	for path, want := range map[string]string{
		tree + "/a": "rxsw", tools + "/a": "rxs", tools + "/login/a": "", home + "/a": "", home: "r", "/": "r", "/dev/null": "rw",
		"/private/tmp/com.apple.launchd.x/Listeners": "", "/private/var/tmp/sh-thd-1798888126": "rw", "/private/var/tmp/other": "",
	} {
		got := ""
		for i, operation := range []string{"file-read-data", "process-exec", "network-outbound", "file-write-data"} {
			if profileAllows(args, operation, path) {
				got += "rxsw"[i : i+1]
			}
		}
		if got != want {
			t.Errorf("%s allows %q, want %q", path, got, want)
		}
	}
}

// preparedOnly is sandbox-exec's preparation with no confinement.
type preparedOnly struct {
	unconfined
	preparer
}

func TestSeatbeltGivesEachCommandItsOwnUserFoldersAndPs(t *testing.T) {
	user := t.TempDir()
	must(t, os.Mkdir(user+"/T", 0o700))
	must(t, os.WriteFile(user+"/T/xcrun_db", []byte("table "), 0o600))
	self, err := os.Executable()
	must(t, err)
	b := newBench(t, &Sandbox{preparedOnly{preparer: seatbelt{func() string { return user }}}, self})
	out, _ := b.run(`cd ` + user + `/T/${DIRHELPER_USER_DIR_SUFFIX:?}; cat xcrun_db; : >xcrun_db; ps -o ppid= -p $$ | grep -x $PPID >/dev/null && echo found; ps -o env`)
	if want := "table found\nps: the sandbox's ps has no column \"env\"\n"; out != want {
		t.Errorf("got %q, want %q", out, want)
	}
	if left, _ := filepath.Glob(user + "/*/*"); !slices.Equal(left, []string{user + "/T/xcrun_db"}) {
		t.Errorf("left %q", left)
	}
	if table, _ := os.ReadFile(user + "/T/xcrun_db"); string(table) != "table " {
		t.Errorf("the user's table is now %q", table)
	}
}

func TestPsListsWhatItIsAskedFor(t *testing.T) {
	table := []process{{pid: 1, name: "launchd"}, {pid: 7, parent: 1, name: "node", zombie: true}}
	for line, want := range map[string]string{
		"-A -o ppid,pid": "PPID PID\n0 1\n1 7\n", "-axo pid=,comm=": "1 launchd\n7 node\n", "-p7 -o stat=": "Z\n", "-p 9": "PID STAT COMM\n",
	} {
		var out strings.Builder
		if status := ps(strings.Fields(line), table, &out, &out); out.String() != want || (status != 0) != (line == "-p 9") {
			t.Errorf("ps %s: %d, %q", line, status, &out)
		}
	}
}

func TestOnlyTheSandboxsOwnProcessesAreEnded(t *testing.T) {
	const lead, reaper, daemon, editor, late = 10, 20, 30, 40, 50
	for name, c := range map[string]struct{ present, reachable, want []int }{
		"a daemon that forks as it is killed": {[]int{lead, reaper, daemon, editor}, []int{daemon, late}, []int{daemon, late}},
		"no sandbox":                          {[]int{reaper, daemon, editor, lead}, []int{lead, daemon, editor}, nil},
		"nothing shows that there is one":     {[]int{reaper, daemon, editor}, []int{daemon, editor}, nil},
	} {
		var killed []int
		list := func() (table []process) {
			for _, pid := range c.present {
				table = append(table, process{pid: pid, started: time.Unix(int64(pid), 0), zombie: slices.Contains(killed, pid)})
			}
			return table
		}
		endSandboxed(reaper, list, func(pid int, sig syscall.Signal) error {
			if !slices.Contains(c.reachable, pid) {
				return syscall.EPERM
			}
			if sig == syscall.SIGKILL {
				if killed = append(killed, pid); pid == daemon {
					c.present = append(c.present, late)
				}
			}
			return nil
		})
		if !slices.Equal(killed, c.want) {
			t.Errorf("%s: killed %v, want %v", name, killed, c.want)
		}
	}
}
