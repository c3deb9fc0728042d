package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"lead/internal/testkit"
)

// lease is short, yet outlasts the pauses of a loaded machine.
const lease = "--lease=5s"

func TestCardsSurviveTheirSessions(t *testing.T) {
	t.Parallel()
	server, remote := testkit.StartPostgres(t), newRemote(t)

	t.Run("a frozen lane in the lead's clone", func(t *testing.T) {
		t.Parallel()
		home := clone(t, remote, "")
		first := stallAtSecondMilestone(home, home)
		lead := home.start("lead", "factory", "2", lease)
		first.await("M2 +attempt 1")
		freezeBetweenWrites(home, first)
		second := home.lane("lane-2", "")
		lead.await("sync -> done")
		first.signal(syscall.SIGCONT)
		first.await("locked out")
		expectTakeover(home, second)
		if refs := home.run("git", "ls-remote", "origin", "refs/lead*"); refs != "" {
			t.Errorf("a board in one clone pushed:\n%s", refs)
		}
	})

	t.Run("a killed lane, a killed lead and a restarted Postgres", func(t *testing.T) {
		t.Parallel()
		server, remote := testkit.StartPostgres(t), newRemote(t)
		store := server.NewDatabase()
		home := clone(t, remote, store)
		first := stallAtSecondMilestone(home, clone(t, remote, store))
		lead := home.start("lead", "factory", "2", lease)
		first.await("M2 +attempt 1")
		server.Stop()
		server.Start()
		first.kill()
		second := clone(t, remote, store).lane("lane-2", "")
		second.await("started: run")
		lead.kill()
		server.Stop()
		server.Start()
		second.await("reports: ")
		home.start("lead", "factory", "2", lease).await("sync -> done")
		expectTakeover(home, second)

		// What a finished card leaves on the remote is enough for anyone to audit it.
		reader := clone(t, remote, "")
		reader.run("git", "fetch", "-q", "origin", "refs/lead/*:refs/lead/*")
		reader.run("git", "cat-file", "-e", "origin/lead/integration:out/SPEC-T1-001.M2")
		reader.run("lead", "audit", "SPEC-T1-001")
	})

	t.Run("a blocker in another clone", func(t *testing.T) {
		t.Parallel()
		remote, store := newRemote(t), server.NewDatabase()
		home := clone(t, remote, store)
		home.run("lead", "card", "add", "Write a word", "--class", "A", "--check", "grep -x left out/SPEC-T1-001.M1")
		home.run("lead", "card", "pick", "t1")
		clone(t, remote, store).lane("lane-1", "")
		lead := home.start("lead", "factory", "1", lease).await("held in run")
		home.run("sh", "-c", "grep -q AC-001 .moai/reports/blockers/SPEC-T1-001-M1.md && grep -q FAIL .moai/state/verify/*/M1.AC-001.log")
		home.run("lead", "resolve", "SPEC-T1-001", "accept", "--criterion", "AC-001", "--note", "Right will do")
		lead.await("sync -> done")
		home.run("grep", "-q", "status: completed", ".moai/specs/SPEC-T1-001/spec.md")
	})

	t.Run("a cut link", func(t *testing.T) {
		t.Parallel()
		remote, store := newRemote(t), server.NewDatabase()
		home, far := clone(t, remote, store), clone(t, remote, store)
		setLink := connectByCable(far, server, store, remote)
		first := stallAtSecondMilestone(home, far)
		lead := home.start("lead", "factory", "2", lease)
		first.await("M2 +attempt 1")
		setLink("down")
		second := home.lane("lane-2", "")
		second.await("started: run")
		setLink("up")
		first.await("locked out")
		lead.await("sync -> done")
		expectTakeover(home, second)
	})
}

// stallAtSecondMilestone picks a card, and starts a lane that will fold M1 and never finish M2.
func stallAtSecondMilestone(home, laneMachine *machine) *process {
	home.run("lead", "card", "add", "Write two files")
	home.run("lead", "card", "pick", "t1", "--approve")
	return laneMachine.lane("lane-1", "STALL=M2")
}

// freezeBetweenWrites stops a process at a moment when it does not hold SQLite's one write lock.
func freezeBetweenWrites(m *machine, p *process) {
	for {
		p.signal(syscall.SIGSTOP)
		if m.command("timeout", "5", "lead", "card", "move", "t1", "--top").Run() == nil {
			return
		}
		p.signal(syscall.SIGCONT)
	}
}

func expectTakeover(home *machine, successor *process) {
	home.t.Helper()
	home.expectDone("t1")
	if log := successor.text(); strings.Contains(log, "M1 attempt") || !strings.Contains(log, "M2 folded") {
		home.t.Error("the second lane did not go on from the last fold")
	}
}

// connectByCable moves a machine into a network namespace of its own, from
// which one virtual cable leads to the database and the remote. It returns a
// function that sets the cable up or down.
func connectByCable(m *machine, server *testkit.Postgres, store, remote string) (setLink func(state string)) {
	for _, program := range []string{"unshare", "nsenter", "ip"} {
		testkit.Need(m.t, program)
	}
	unshare, nsenter := []string{"unshare", "--net"}, []string{"nsenter", "--net"}
	if os.Getuid() != 0 {
		unshare, nsenter = append(unshare, "--map-root-user"), append(nsenter, "--user", "--preserve-credentials")
	}
	hub := newMachine(m.t)
	if out, err := hub.command(append(unshare, "ip", "link", "add", "hub", "type", "veth", "peer", "name", "far")...).CombinedOutput(); err != nil {
		testkit.Lack(m.t, "cannot make network namespaces: "+string(out))
	}
	inside := func(p *process) []string {
		return append(nsenter[:len(nsenter):len(nsenter)], fmt.Sprint("--target=", p.cmd.Process.Pid))
	}

	hub.enter = inside(hub.start(append(unshare, "relay", server.Socket())...).await("listening"))
	holder := hub.start("unshare", "--net", "sh", "-c", "echo ready; exec sleep 3600").await("ready")
	m.enter = inside(holder)
	hub.run("sh", "-c", fmt.Sprintf("ip link add hub type veth peer name far netns %d && ip address add 192.0.2.1/24 dev hub && ip link set hub up", holder.cmd.Process.Pid))
	m.run("sh", "-c", "ip address add 192.0.2.2/24 dev far && ip link set far up && ip link set lo up")
	daemon := filepath.Join(strings.TrimSpace(hub.run("git", "--exec-path")), "git-daemon")
	hub.start(daemon, "--verbose", "--export-all", "--enable=receive-pack", "--base-path="+filepath.Dir(remote)).await("Ready")

	database, _, _ := strings.Cut(strings.TrimPrefix(store, "postgres://lead@/"), "?")
	m.env = append(m.env, "LEAD_STORE=postgres://lead@192.0.2.1/"+database+"?sslmode=disable")
	m.run("git", "remote", "set-url", "origin", "git://192.0.2.1/"+filepath.Base(remote))
	return func(state string) { hub.run("ip", "link", "set", "hub", state) }
}

// relay is a program that offers the Unix socket in its argument on Postgres's TCP port.
func relay() {
	listener, err := net.Listen("tcp", ":5432")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening")
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // Either end may go away.
		_ = to.Close()
	}
	for {
		client, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		server, err := net.Dial("unix", os.Args[1])
		if err != nil {
			log.Fatal(err)
		}
		go pipe(client, server)
		go pipe(server, client)
	}
}
