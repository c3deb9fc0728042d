package site_test

import (
	"strings"
	"testing"

	"lead/internal/site"
)

func TestMavenGetsTheUsersMirrorsAndNoPassword(t *testing.T) {
	f := setup(t, "", nil)
	f.write(f.home, files{".m2/settings.xml": `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
		<servers><server><id>ours</id><password>hunter2</password></server></servers>
		<mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>https://me:hunter2@maven.example/all</url></mirror></mirrors>
	</settings>`})
	settings := f.once(site.Check, "cat ~/.m2/settings.xml")
	f.contains(settings, "<url>https://maven.example/all</url>")
	if strings.Contains(settings, "hunter2") {
		t.Errorf("the settings hold a password: %s", settings)
	}
}
