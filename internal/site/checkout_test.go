package site_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/site"
	"lead/internal/testkit"
	"lead/internal/text"
)

func TestCheckCannotReadUncommittedFiles(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{".worktreeinclude": "local.txt"})
		main := f.root
		f.root = filepath.Join(f.home, "linked")
		f.write(main, files{"out.txt": "canary"})
		(&fixture{TB: t, root: main}).user(`git worktree add -q ~/linked; git worktree add -q ~/other; echo canary >~/other/out.txt`)
		f.user(`ln -s "$PWD/out.txt" link`)
		f.commit(nil)
		f.write(f.root, files{"out.txt": "canary", "local.txt": "copied", "data/a": "allowed"})
		f.cfg.Sandbox.Read = []string{"data"}
		author := f.open(site.Write)
		f.run(author, "echo canary >unsaved")

		check := f.open(site.Check)
		for _, path := range []string{text.ShellWord(f.root + "/out.txt"), text.ShellWord(main + "/out.txt"), "~/linked/out.txt", f.home + "/other/out.txt", "link"} {
			f.contains(check.Hint(f.denied(check, "cat "+path)), "a check sees only the commit")
		}
		f.denied(check, "cat "+text.ShellWord(author.Dir+"/unsaved"))
		f.equal(check.Hint(f.denied(check, "cat absent.txt")), "")
		f.equal(check.Hint(f.denied(check, `cat "$PWD/absent.txt" "$TMPDIR/absent.txt"`)), "")
		f.equal(f.run(check, "cat local.txt "+f.root+"/data/a; git show HEAD~:README; git diff --stat"), "copiedallowedhello")
	})
}

func TestToolchainsInTheCheckoutKeepWorking(t *testing.T) {
	eachSandbox(t, func(t *testing.T, use string) {
		const script = "#!/bin/sh\n"
		f := setup(t, use, files{".gitignore": "node_modules\n/bin/fetched\n", "web/index.js": "", "bin/own": script + "echo committed"})
		f.write(f.root, files{
			"node_modules/linter/cli": script + "echo linter", "bin/fetched": script + "echo fetched", "bin/own": script + "echo canary", "bin/draft": script,
			".tools/sdk/bin/sdk": script + `cat "${0%/*}/../../lib" "$SDK_HOME/version"`, ".tools/lib": "sdk ", ".sdk/version": "1\n",
		})
		f.user("mkdir -p web/node_modules/.bin; ln -s ../../../node_modules/linter/cli web/node_modules/.bin/linter")
		t.Setenv("SDK_HOME", f.root+"/.sdk")
		t.Setenv("PATH", strings.Join([]string{f.root + "/bin", f.root + "/web/node_modules/.bin", f.root + "/.tools/sdk/bin", os.Getenv("PATH")}, ":"))

		check := f.open(site.Check)
		f.equal(f.run(check, "linter; sdk; fetched; own"), "linter\nsdk 1\nfetched\ncommitted")
		f.denied(check, "draft")

		f.attempt(f.head, files{"bin/grep": script, "bin/added": script + "echo added"})
		f.equal(f.once(site.Check, "added; ! grep absent README"), "added")
	})
}

func TestEditableInstallImportsTheCommit(t *testing.T) {
	testkit.Need(t, "/usr/bin/python3")
	eachSandbox(t, func(t *testing.T, use string) {
		f := setup(t, use, files{"src/shop.py": "STATE = 'committed'\n", "flat/tax.py": ""})
		f.write(f.root, files{"src/shop.py": "STATE = 'canary'\n"})
		f.user(`/usr/bin/python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages; echo "$OLDPWD/src" >__editable__.shop.pth
			echo "import sys; sys.path.append('$OLDPWD/flat')" >__editable___tax_finder.py; echo 'import __editable___tax_finder' >__editable__.tax.pth`)
		t.Setenv("PATH", f.root+"/.venv/bin:"+os.Getenv("PATH"))

		check := f.open(site.Check)
		f.equal(f.run(check, "python -c 'import shop, sys; print(shop.STATE, sys.prefix)'"), "committed "+f.root+"/.venv")
		f.contains(check.Hint(f.denied(check, "python -c 'import tax'")), "a check sees only the commit")
	})
}

func TestAHomeFolderThatIsTheCheckoutKeepsItsToolchains(t *testing.T) {
	f := setup(t, "", files{".gitignore": ".cache\n.rustup\n"})
	f.home = f.root
	t.Setenv("HOME", f.root)
	f.write(f.root, files{".rustup/settings.toml": "toolchain", "README": "canary"})
	check := f.open(site.Check)
	f.equal(f.run(check, "cat README ~/.rustup/settings.toml; cat "+text.ShellWord(f.root+"/README")+" 2>/dev/null || true"), "hello\ntoolchain")
}
