package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// term drives a shell in a tmux server of the script's own.
//
//	term open WIDTH HEIGHT   start the shell in the current folder
//	term run LINE            type a command, which ends by printing "exit=N."
//	term keys KEY...         press keys, named as tmux names them
//	term type TEXT           type text
//	term see REGEX...        wait until one screen matches all, and make it stdout
//	term tmux ARG...         ask or tell tmux anything else
func term(ts *testscript.TestScript, _ bool, args []string) {
	socket := fmt.Sprintf("lead-%d-%s", os.Getpid(), ts.Name())
	tmux := func(args ...string) { ts.Check(ts.Exec("tmux", append([]string{"-u", "-L", socket}, args...)...)) }
	switch verb, args := args[0], args[1:]; verb {
	case "open":
		needs(ts, false, []string{"tmux"})
		ts.Defer(func() { _ = exec.Command("tmux", "-L", socket, "kill-server").Run() })
		tmux("-f", os.DevNull, "new-session", "-d", "-x", args[0], "-y", args[1], "env", "PS1=ready> ", "bash", "--norc", "--noediting")
		awaitScreen(ts, socket, []string{"ready>"})
	case "run":
		tmux("send-keys", "-l", `printf '\033[H\033[2J'; `+args[0]+`; echo "exit=$?."`)
		tmux("send-keys", "Enter")
	case "keys":
		tmux(append([]string{"send-keys"}, args...)...)
	case "type":
		tmux("send-keys", "-l", args[0])
	case "see":
		fmt.Fprint(ts.Stdout(), awaitScreen(ts, socket, args))
	case "tmux":
		tmux(args...)
	default:
		ts.Fatalf("term has no verb %q", verb)
	}
}

func awaitScreen(ts *testscript.TestScript, socket string, patterns []string) string {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		screen, err := exec.Command("tmux", "-u", "-L", socket, "capture-pane", "-p", "-J").Output()
		ts.Check(err)
		var missing []string
		for _, pattern := range patterns {
			if !regexp.MustCompile("(?m)" + pattern).Match(screen) {
				missing = append(missing, pattern)
			}
		}
		if len(missing) == 0 {
			return string(screen)
		}
		if time.Now().After(deadline) {
			ts.Fatalf("the screen never showed %s:\n%s", strings.Join(missing, " and "), screen)
		}
	}
}
