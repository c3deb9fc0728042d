package site_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/site"
	"lead/internal/testkit"
	"lead/internal/text"
	"lead/internal/worktree"
)

func TestAuthorWritesOnlyItsOwnPlaces(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{".moai/state/verify/M1.log": "PASS"})
		bin := filepath.Join(f.home, "bin")
		f.write(bin, files{"tool": "#!/bin/sh\necho from the tool\n"})
		t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
		author, check := f.open(site.Write), f.open(site.Check)

		f.run(author, `echo x >new; echo x >$TMPDIR/a; echo x >$HOME/a; mv $TMPDIR/a moved; test -w "$XDG_CACHE_HOME"`)
		f.equal(f.run(author, "tool; git log --format=%s"), "from the tool\nchange")
		for _, path := range []string{
			f.root + "/README", f.root + "/.moai/state/verify/M1.log", f.root + "/.git/config", f.root + "/.git/hooks/pre-commit",
			f.root + "/.git/refs/heads/main", f.repo.StateDir + "/lead.db", bin + "/go", f.home + "/.profile",
			check.Dir + "/README", check.Temp + "/planted", check.Home + "/.npmrc", author.Tree.Private + "/installed.json",
			filepath.Dir(f.run(check, "echo $GOCACHE")) + "/planted",
		} {
			f.denied(author, "echo x >"+text.ShellWord(path))
		}
		f.denied(author, "git commit --allow-empty -m mine")
	})
}

func TestReaderCannotWriteItsWorktree(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, nil)
		reader := f.open(site.Read)
		f.equal(f.run(reader, "cat README; touch $TMPDIR/notes; git status --short"), "hello")
		f.denied(reader, "echo x >>README")
		f.denied(reader, "mkdir new")
	})
}

func TestCheckGetsSettingsAndNoCredentials(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, nil)
		secrets := files{
			".ssh/id_ed25519": "canary", ".aws/credentials": "canary", ".config/gh/hosts.yml": "canary", ".netrc": "canary",
			".git-credentials": "canary", ".claude/.credentials.json": "canary", ".codex/auth.json": "canary",
			".npmrc": "registry=https://npm.example/\r\n//npm.example/:_authToken=canary\r\n",
		}
		f.write(f.home, secrets)
		f.write(f.home, files{".rustup/settings.toml": "toolchain"})
		f.write(f.root, files{".env": "canary", ".git/lead/web-token": "canary"})
		for _, name := range []string{"GITHUB_TOKEN", "LEAD_STORE", "MOAI_KANBAN_ID", "ANTHROPIC_API_KEY", "DB_PASSWORD"} {
			t.Setenv(name, "canary")
		}
		t.Setenv("GOPROXY", "https://me:canary@go.example")
		t.Setenv("NODE_ENV", "kept")
		agent, check := f.open(site.Write), f.open(site.Check)
		f.write(agent.Home, files{"login": "canary"})

		places := []string{f.root + "/.env", f.root + "/.git/lead/web-token", agent.Home + "/login"}
		for name := range secrets {
			places = append(places, f.home+"/"+name, check.Home+"/"+name)
		}
		line := "env; cat /proc/*/environ || true"
		for _, path := range places {
			line += "; cat " + text.ShellWord(path) + " || true"
		}
		if out := f.run(check, line); strings.Contains(out, "canary") {
			t.Errorf("a credential got through:\n%s", out)
		}
		f.equal(f.run(check, "echo $GOPROXY $NODE_ENV; cat ~/.npmrc ~/.rustup/settings.toml"),
			"https://go.example kept\nregistry=https://npm.example/\ntoolchain")
		f.denied(check, "echo x >~/.rustup/settings.toml")
	})
}

func TestHintNamesTheSettingThatLiftsADenial(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, nil)
		f.write(f.home, files{".aws/credentials": "key", "out/old": ""})
		t.Setenv("SHOP_TOKEN", "token-of-the-shop")
		attempts := map[string]string{
			"sandbox.read":  "cat ~/.aws/credentials",
			"sandbox.write": "echo x >" + f.home + "/out/new",
			"sandbox.env":   `: "${SHOP_TOKEN:?}"`,
		}
		check := f.open(site.Check)
		for setting, line := range attempts {
			f.contains(check.Hint(f.denied(check, line)), setting)
		}
		f.equal(check.Hint(f.denied(check, "touch plain; ./plain")), "")

		f.sites = nil
		f.cfg.Sandbox.Read, f.cfg.Sandbox.Write, f.cfg.Sandbox.Env = []string{"~/.aws"}, []string{"~/out"}, []string{"SHOP_*"}
		check = f.open(site.Check)
		for _, line := range attempts {
			f.run(check, line)
		}
		f.equal(string(f.sites.Redact([]byte(f.run(check, "echo $SHOP_TOKEN")))), "[redacted]")
	})
}

func TestAllowingTheCheckoutKeepsTheStateHidden(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{"out/keep": ""})
		f.write(f.root, files{".git/lead/web-token": "canary"})
		f.cfg.Sandbox.Write = []string{"."}
		check := f.open(site.Check)
		f.run(check, "touch "+text.ShellWord(f.root+"/out/new"))
		f.denied(check, "cat "+text.ShellWord(f.root+"/.git/lead/web-token"))
		f.denied(check, "touch "+text.ShellWord(f.root+"/.git/hooks/pre-commit"))
	})
}

func TestSitesHaveTheirOwnPortAndFolders(t *testing.T) {
	f := setup(t, "", nil)
	a, b := f.open(site.Check), f.open(site.Check)
	for _, name := range []string{"PORT", "TMPDIR", "HOME"} {
		if got := f.run(a, "echo $"+name); got == "" || got == f.run(b, "echo $"+name) {
			t.Errorf("both sites have %s=%s", name, got)
		}
	}
	f.run(a, "touch $TMPDIR/left ~/left left")
	must(t, a.Close())
	f.once(site.Check, "test ! -e $TMPDIR/left -a ! -e ~/left -a ! -e left")
}

func TestIncludedAndExtraFilesArriveAndAreNeverSaved(t *testing.T) {
	f := setup(t, "", files{".gitignore": ".env\nnode_modules\n", ".worktreeinclude": "\ufeff# local settings\r\n.env\r\n", "spec/plan.md": "old"})
	f.write(f.root, files{
		".env": "MODE=development\nSHOP=\"k9-x7-secret-value\"\n", "api/.env": "A=1", "node_modules/x/.env": "", "other": "",
		"spec/plan.md": "edited", "spec/acceptance.md": "new",
	})
	author := f.open(site.Write, "spec", "gone.md")
	f.equal(f.run(author, "cat api/.env spec/*; test ! -e other -a ! -e node_modules"), "A=1newedited")
	f.equal(string(f.sites.Redact([]byte(f.run(author, "cat .env")))), "MODE=development\nSHOP=\"[redacted]\"")

	f.run(author, "rm .gitignore; echo weaker >spec/acceptance.md; echo A=2 >api/.env")
	work, err := author.Tree.Snapshot(t.Context(), worktree.Snapshot{Parent: f.head, Message: "work"})
	must(t, err)
	f.equal(f.user("git diff --name-only HEAD "+work), ".gitignore")
	f.head = work
	f.equal(f.once(site.Check, "cat api/.env"), "A=1")
}

func TestCommittedLinkDoesNotLeadACopyOutOfTheTree(t *testing.T) {
	f := setup(t, "", nil)
	f.user(`ln -s "$HOME/.profile" notes.md`)
	f.commit(nil)
	f.user("rm notes.md; echo mine >notes.md")
	f.equal(f.run(f.open(site.Check, "notes.md"), "cat notes.md"), "mine")
	f.equal(f.user("cat ~/.profile"), "")
}

func BenchmarkOpenAndRun(b *testing.B) {
	for _, use := range append(testkit.Sandboxes(), "none") {
		f := setup(b, use, nil)
		b.Run(use+"/open", func(b *testing.B) {
			for b.Loop() {
				must(b, f.open(site.Check).Close())
			}
		})
		b.Run(use+"/worktree alone", func(b *testing.B) {
			for b.Loop() {
				tree, err := f.pool.Acquire(b.Context(), "check", f.head)
				must(b, err)
				must(b, tree.Release())
			}
		})
		b.Run(use+"/run", func(b *testing.B) {
			check := f.open(site.Check)
			for b.Loop() {
				f.run(check, "true")
			}
		})
	}
}
