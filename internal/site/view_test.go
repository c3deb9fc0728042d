package site_test

import (
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/site"
	"lead/internal/text"
)

// shortDir is a new folder in parent. The path of a socket has to be short.
func shortDir(t *testing.T, parent string) string {
	dir, err := os.MkdirTemp(parent, "")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestSecretsUnderRandomNamesAreOutOfReach(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{"apps/api/main.go": ""})
		f.user("git remote add origin https://me:canary@forge.example/shop.git")
		f.write(f.home, files{"bin/tool": "", ".local/bin/tool": "", ".fly/bin/fly": "", "go/bin/tool": "", "src/cli/bin/cli": "", "src/cli/.git/HEAD": ""})
		path := []string{os.Getenv("PATH"), f.home}
		for _, dir := range []string{"bin", ".local/bin", ".fly/bin", "go/bin", "src/cli/bin"} {
			path = append(path, filepath.Join(f.home, dir))
		}
		t.Setenv("PATH", strings.Join(path, ":"))
		t.Setenv("SOME_HOME", f.home)
		t.Setenv("PYTHONPATH", f.home)
		t.Setenv("V"+rand.Text(), "canary")
		other := f.open(site.Write)

		line := "env; git config --list; cat " + text.ShellWord(f.root+"/.git/config")
		dirs := []string{f.root, f.root + "/apps/api", other.Dir, other.Temp, filepath.Dir(f.home), shortDir(t, "/tmp"), shortDir(t, "/var/tmp")}
		for _, dir := range []string{".", ".local", ".local/share/" + rand.Text(), ".config/" + rand.Text(), ".fly", "go/src/app", "src/cli", "src/cli/conf"} {
			dirs = append(dirs, filepath.Join(f.home, dir))
		}
		for _, dir := range dirs {
			file := filepath.Join(dir, rand.Text())
			must(t, os.MkdirAll(dir, 0o777))
			must(t, os.WriteFile(file, []byte("canary"), 0o644))
			line += "; cat " + text.ShellWord(file)
		}
		for _, use := range []site.Use{site.Write, site.Read, site.Check} {
			if out := f.once(use, "set +e; "+line+"; echo tried"); strings.Contains(out, "canary") || !strings.HasSuffix(out, "tried") {
				t.Errorf("use %d read:\n%s", use, out)
			}
		}
	})
}

func TestSocketIsReachedOnlyOnceItIsAllowed(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, nil)
		if !f.box.Guarantees().Sockets {
			t.Skip("this kernel's Landlock does not filter sockets")
		}
		var sockets []string
		for _, parent := range []string{"/tmp", "/var/tmp"} {
			sockets = append(sockets, filepath.Join(shortDir(t, parent), rand.Text()))
			server, err := net.Listen("unix", sockets[len(sockets)-1])
			must(t, err)
			defer server.Close()
		}
		t.Setenv("SERVER", sockets[0])
		const connect = `perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new($ARGV[0]) or die "$ARGV[0]: $!"' `
		author := f.open(site.Write)
		for _, socket := range sockets {
			f.contains(author.Hint(f.denied(author, connect+socket)), "sandbox.read")
		}
		f.sites, f.cfg.Sandbox.Read = nil, sockets
		f.once(site.Write, connect+sockets[0]+"; "+connect+sockets[1])
	})
}

// Each program prints a word that it finds where its installer would have put it.
func TestToolchainsInTheHomeFolderNeedNoSettings(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, nil)
		prints := func(fromProgram string) string {
			return "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/" + fromProgram + "\"\n"
		}
		f.write(f.home, files{
			".anyenv/shims/a": "#!/bin/sh\nexec " + f.home + "/.anyenv/versions/1/a", ".anyenv/versions/1/a": prints("word"), ".anyenv/versions/1/word": "shim ", ".anyenv/.git/HEAD": "",
			"nvm/v22.1.0/lib/node_modules/b/cli": prints("../dep/word"), "nvm/v22.1.0/lib/node_modules/dep/word": "npm ",
			"sdks/java/21-tem/bin/c": prints("../legal"), "sdks/java/21-tem/lib/modules": "", "sdks/java/21-tem/legal": "jdk ",
			"conda/bin/d": prints("../ssl/word"), "conda/conda-meta/history": "", "conda/ssl/word": "conda ",
			"golang/bin/e": prints("../src/word"), "golang/pkg/tool/x": "", "golang/src/word": "go ",
			".local/pipx/f/bin/f": "#!" + f.home + "/python/bin/sh\ncat " + f.home + "/.local/pipx/f/word", ".local/pipx/f/pyvenv.cfg": "", ".local/pipx/f/word": "pipx ",
			"dotfiles/scripts/g": "#!/bin/sh\nexec " + f.home + "/apps/g/bin/g", "apps/g/bin/g": prints("../share/word"), "apps/g/share/word": "wrapper ",
			"toolchains/word": "variable ", "certs/ca.pem": "certificate ", "certs/npm.pem": "npmrc", ".npmrc": "cafile=" + f.home + "/certs/npm.pem\n",
		})
		f.user(`cd; mkdir -p nvm/v22.1.0/bin .local/bin python/bin; cp /bin/sh python/bin; ln -s ../lib/node_modules/b/cli nvm/v22.1.0/bin/b
			ln -s 21-tem sdks/java/current; ln -s ~/.local/pipx/f/bin/f .local/bin; ln -s dotfiles/scripts bin`)
		path := os.Getenv("PATH")
		for dir := range strings.FieldsSeq(".anyenv/shims nvm/v22.1.0/bin sdks/java/current/bin conda/bin golang/bin .local/bin bin") {
			path += ":" + filepath.Join(f.home, dir)
		}
		t.Setenv("PATH", path)
		t.Setenv("RUSTUP_HOME", f.home+"/toolchains")
		t.Setenv("NODE_EXTRA_CA_CERTS", f.home+"/certs/ca.pem")
		f.equal(f.once(site.Check, `a; b; c; d; e; f; g; cat $RUSTUP_HOME/word $NODE_EXTRA_CA_CERTS $(cut -d= -f2 ~/.npmrc)`),
			"shim npm jdk conda go pipx wrapper variable certificate npmrc")
	})
}

func TestNamedFileIsReadOnlyAndOpensNothingElse(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, nil)
		f.write(f.home, files{"agent/rules": "rules", "agent/beside": "canary", ".ssh/key": "canary"})
		author := f.open(site.Write)
		f.run(author, "ln -s "+f.home+"/agent/beside planted")
		var out strings.Builder
		named := []string{f.home + "/agent/rules", f.home + "/agent", f.home + "/.ssh/key", author.Dir + "/planted"}
		_, err := author.Run(t.Context(), site.Command{
			Args: append([]string{"sh", "-c", `echo x >>"$0"; cat "$0" "$1/beside" "$2" "$3"`}, named...), Named: named, Stdout: &out,
		})
		must(t, err)
		f.equal(out.String(), "rules")
	})
}

func TestReadingTheHomeFolderLeavesCredentialsAndTheCheckoutHidden(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, nil)
		f.write(f.home, files{"my notes/today": "notes", ".ssh/key": "canary"})
		const notes = `cat "$NOTES"`
		t.Setenv("NOTES", f.home+"/my notes/today")
		author := f.open(site.Write)
		f.contains(author.Hint(f.denied(author, notes)), "hides "+f.home+"/my notes/today; to allow it, add it to sandbox.read")

		t.Setenv(site.ReadVariable, "/:~")
		f.sites = nil
		author = f.open(site.Write)
		f.equal(f.run(author, notes), "notes")
		f.denied(author, "cat "+f.home+"/.ssh/key")
		f.denied(author, "cat "+text.ShellWord(f.root+"/README"))
	})
}

func TestHistoryBorrowedFromAnotherCloneCanBeRead(t *testing.T) {
	f := setup(t, "", nil)
	f.user("git clone -q --shared . ~/borrower")
	f.root = f.home + "/borrower"
	f.equal(f.once(site.Check, "git show HEAD:README"), "hello")
}

func TestSettingsThatNameAMirrorArriveWithoutTheirLogin(t *testing.T) {
	f := setup(t, "", nil)
	t.Setenv(site.ToolCacheVariable, f.home+"/tools")
	t.Setenv("CARGO_HOME", "")
	t.Setenv("PIP_CONFIG_FILE", f.home+"/work/pip.ini")
	f.write(f.home, files{
		"work/pip.ini":       "index-url = https://me:canary@pypi.example/\n",
		".cargo/config.toml": "[registries.corp]\nindex = \"sparse+https://crates.example/\"\ntoken = \"canary\"\n",
	})
	out := f.once(site.Write, "cat $PIP_CONFIG_FILE $CARGO_HOME/config.toml; cat "+f.home+"/{work/pip.ini,.cargo/config.toml} 2>/dev/null || true")
	f.equal(out, "index-url = https://pypi.example/\n[registries.corp]\nindex = \"sparse+https://crates.example/\"")
}
