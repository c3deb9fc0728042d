package site

import (
	"context"
	"encoding/xml"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/site/deps"
	"lead/internal/wait"
)

// toolSettings are the variables without which some tool would not work in a worktree.
func (s *Site) toolSettings() []string {
	env := []string{
		// mise refuses the settings of a folder that the user has not approved.
		"MISE_TRUSTED_CONFIG_PATHS=" + s.Tree.Top,
		// Poetry would name an environment in the home folder after the worktree's path.
		"POETRY_VIRTUALENVS_CREATE=true", "POETRY_VIRTUALENVS_IN_PROJECT=true", "POETRY_KEYRING_ENABLED=false",
		// A daemon would serve the builds of other worktrees from inside this sandbox.
		s.extended("GRADLE_OPTS", "-Dorg.gradle.daemon=false "+s.javaFolders()),
	}
	// Only this variable reaches the JVMs that run tests. Each prints a line about it, so other projects go without.
	if s.installsWith(deps.Maven, deps.Gradle) {
		env = append(env, s.extended("JAVA_TOOL_OPTIONS", s.javaFolders()))
	}
	return env
}

// javaFolders stands in for HOME and TMPDIR, which Java ignores.
func (s *Site) javaFolders() string { return "-Duser.home=" + s.Home + " -Djava.io.tmpdir=" + s.Temp }

// extended returns the user's setting of a variable, with more options.
func (s *Site) extended(name, options string) string {
	for _, entry := range s.sites.host().env {
		if strings.HasPrefix(entry, name+"=") {
			return entry + " " + options
		}
	}
	return name + "=" + options
}

// javaCachesIn has Maven and Gradle keep their downloads in dir.
func (s *Site) javaCachesIn(dir string) []string {
	host := s.sites.host()
	theirsOrOurs := func(inHome, ours string) string {
		if withinAny(filepath.Join(host.home, inHome), host.write) {
			return filepath.Join(s.Home, inHome) // It leads to the user's, which lead.yaml opens.
		}
		return filepath.Join(dir, ours)
	}
	maven := theirsOrOurs(".m2", "maven")
	if strings.ContainsAny(maven, " \t") {
		// Maven splits its options at spaces, which the site's own folders lack.
		link := filepath.Join(s.Home, ".maven")
		_, _ = os.MkdirAll(maven, 0o700), os.Symlink(maven, link) // The link may be there already.
		maven = link
	}
	return []string{
		s.extended("MAVEN_OPTS", s.javaFolders()+" -Dmaven.repo.local="+filepath.Join(maven, "repository")),
		"MAVEN_USER_HOME=" + maven,
		"GRADLE_USER_HOME=" + theirsOrOurs(".gradle", "gradle"),
	}
}

// linkJavaDownloads fills a check's home folder with links to the archives that the
// install downloaded, and copies of the files around them. Maven and Gradle's wrapper
// write beside what they read, and may add what the install did not foresee.
func (s *Site) linkJavaDownloads(ctx context.Context) {
	if s.use != Check || !s.installsWith(deps.Maven, deps.Gradle) {
		return
	}
	defer wait.Announce(ctx, wait.Install, "linking the downloads of Maven and Gradle")()
	shared, err := os.OpenRoot(s.downloads())
	if err != nil {
		return
	}
	defer shared.Close()
	home, err := os.OpenRoot(s.Home)
	if err != nil {
		return
	}
	defer home.Close()
	for _, folder := range []string{"maven", "gradle/wrapper"} {
		// The tools download again whatever is missing.
		_ = fs.WalkDir(shared.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
			switch extension := filepath.Ext(name); {
			case err != nil || extension == ".lastUpdated" || extension == ".sha1": // The first would repeat a failed download's error.
				return err
			case entry.IsDir():
				return home.MkdirAll(name, 0o700)
			case slices.Contains([]string{".jar", ".pom", ".zip"}, extension):
				return home.Symlink(filepath.Join(shared.Name(), name), name)
			case !entry.Type().IsRegular():
				return nil
			}
			return copyFile(home, name, filepath.Join(shared.Name(), name))
		})
	}
}

// mavenMirrors returns the user's Maven settings with nothing but their mirrors,
// since any other part may hold a password. It is empty if they name none.
func mavenMirrors(file string) string {
	var settings struct {
		XMLName xml.Name `xml:"settings"`
		Mirrors []struct {
			ID      string `xml:"id"`
			URL     string `xml:"url"`
			Of      string `xml:"mirrorOf"`
			Blocked bool   `xml:"blocked,omitempty"`
		} `xml:"mirrors>mirror"`
	}
	if data, err := os.ReadFile(file); err != nil || xml.Unmarshal(data, &settings) != nil || len(settings.Mirrors) == 0 {
		return ""
	}
	for i, mirror := range settings.Mirrors {
		if address, err := url.Parse(strings.TrimSpace(mirror.URL)); err != nil {
			settings.Mirrors[i].URL = ""
		} else if address.User != nil {
			address.User = nil
			settings.Mirrors[i].URL = address.String()
		}
	}
	data, _ := xml.Marshal(settings) // Strings and booleans always can be.
	return string(data)
}
