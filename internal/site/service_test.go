package site_test

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"

	"lead/internal/config"
	"lead/internal/site"
	"lead/internal/testkit"
	"lead/internal/worktree"
)

const (
	// server answers each connection with the folder in which it runs.
	server = `exec perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$ENV{PORT}", Listen => 5) or die;
		while ($c = $s->accept) { print $c $ENV{PWD}; close $c }'`
	ask = "cat </dev/tcp/127.0.0.1/"
)

func TestEachWorktreeGetsItsOwnService(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, nil)
		log := filepath.Join(f.home, "log")
		must(t, os.Mkdir(log, 0o700))
		f.cfg.Sandbox.Write = []string{log}
		f.cfg.Services = []config.Service{{
			Name:  "db",
			Start: "(" + server + `) & echo $! >"$LEAD_SERVICE_DIR/pid"`,
			Ready: ask + "$DB_PORT",
			Stop:  `kill "$(cat "$LEAD_SERVICE_DIR/pid")" && echo $DB_URL >>` + log + "/stopped",
			Env:   map[string]string{"DB_PORT": "$PORT", "DB_URL": "db://localhost:${DB_PORT}/a$b"},
		}, {Name: "web", Start: ask + "$DB_PORT && " + server}}

		author, check := f.open(site.Write), f.open(site.Check)
		for _, s := range []*site.Site{author, check} {
			f.equal(f.run(s, ask+"$DB_PORT; "+ask+"$PORT; test $PORT != $DB_PORT"), s.Dir+s.Dir)
		}
		f.equal(f.once(site.Read, "echo ${DB_PORT-none}"), "none")

		db, web := f.run(check, "echo $DB_PORT"), f.run(check, "echo $PORT")
		must(t, check.Close())
		f.equal(f.user("cat ~/log/stopped"), "db://localhost:"+db+"/a$b")
		// By now the port may serve another test, but not this folder.
		f.denied(author, "test \"$("+ask+web+")\" = '"+check.Dir+"'")
	})
}

func TestServiceFilesReachNoSnapshot(t *testing.T) {
	f := setup(t, "", nil)
	f.cfg.Services = []config.Service{{Start: "mkdir data; touch data/1 server.log"}}
	author := f.open(site.Write)
	f.run(author, "touch data/2 work.c")
	work, err := author.Tree.Snapshot(t.Context(), worktree.Snapshot{Parent: f.head, Message: "work"})
	must(t, err)
	f.equal(f.user("git diff --name-only HEAD "+work), "work.c")
}

func TestServiceThatDiesIsReportedWithItsOutput(t *testing.T) {
	f := setup(t, "", nil)
	f.cfg.Services = []config.Service{{Name: "db", Start: "echo no such database; exit 4", Ready: "false"}}
	_, err := f.tryOpen(site.Check)
	if _, ok := errors.AsType[*site.SetupError](err); !ok {
		t.Fatalf("got %v", err)
	}
	f.contains(err.Error(), "the service \"db\" ended with status 4 before it was ready:\nno such database")
}

func TestNetworkOffSparesInstallsAndAgentsThatAsk(t *testing.T) {
	f := setup(t, "", nil)
	registry, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer registry.Close()
	if !f.box.Guarantees().Offline || f.box.Name() == "sandbox-exec" {
		testkit.Lack(t, "this sandbox does not cut the loopback")
	}
	_, port, _ := net.SplitHostPort(registry.Addr().String())
	connect := ": <>/dev/tcp/127.0.0.1/" + port
	f.cfg.Sandbox.Network, f.cfg.Setup = false, connect

	check := f.open(site.Check)
	f.contains(check.Hint(f.denied(check, connect)), "sandbox.network")
	if exit, err := check.Run(t.Context(), site.Command{Args: []string{"bash", "-c", connect}, Online: true}); exit != 0 || err != nil {
		t.Errorf("got %d, %v", exit, err)
	}

	f.sites, f.cfg.Services = nil, []config.Service{{Start: "serve --port $PORT"}}
	if _, err = f.tryOpen(site.Check); err == nil {
		t.Fatal("a service that nothing can reach was accepted")
	}
	f.contains(err.Error(), "Unix socket")
}
