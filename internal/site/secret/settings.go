package secret

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lead/internal/text"
)

// systemSettings are the patterns of variables that describe the user's locale,
// terminal and identity, or the mode that a program runs in.
const systemSettings = `LANG LANGUAGE LC_* TZ TERM COLORTERM NO_COLOR FORCE_COLOR CLICOLOR* COLUMNS LINES USER LOGNAME SHELL SHLVL HOSTNAME
	CI NO_PROXY SOURCE_DATE_EPOCH __CF_USER_TEXT_ENCODING COMMAND_MODE LEAD_* GIT_AUTHOR_* GIT_COMMITTER_*
	NODE_ENV APP_ENV RAILS_ENV RACK_ENV MIX_ENV FLASK_ENV DJANGO_SETTINGS_MODULE *_REGION`

// toolSettings are the patterns of variables by which compilers, version managers
// and package managers find their files, their registries and whom to trust.
const toolSettings = `SSL_CERT_* *_SSL_CERT_FILE *_CA_BUNDLE *_CA_CERTS *_CA_CERTS_FILE GIT_SSL_CA* GRPC_DEFAULT_SSL_ROOTS_FILE_PATH OPENSSL_*
	CC CXX AR LD FC CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS CPATH *_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH DYLD_*_PATH PKG_CONFIG* CMAKE_* VCPKG_*
	SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET ARCHFLAGS LOCALE_ARCHIVE* TZDIR TERMINFO* FONTCONFIG_* NIX_CC* NIX_BINTOOLS* NIX_CFLAGS* NIX_LD* NIX_HARDENING_ENABLE
	GOROOT GOFLAGS GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB GOINSECURE GOVCS GOTOOLCHAIN GOOS GOARCH GOAMD64 GOARM GOARM64 GOEXPERIMENT GODEBUG
	GOFIPS140 GOGC GOMEMLIMIT GOMAXPROCS GOTRACEBACK GORACE GOWORK GOCOVERDIR GO111MODULE CGO_* GOENV_* CARGO_* RUST_* RUSTC* RUSTUP_* RUSTFLAGS RUSTDOCFLAGS
	NODE_* NODEJS_* NPM_CONFIG_* YARN_* PNPM_* COREPACK_* BUN_* DENO_* NVM_* FNM_* VOLTA_* NODENV_* PLAYWRIGHT_* PUPPETEER_* CYPRESS_*_BINARY CYPRESS_DOWNLOAD_* CHROME_BIN CHROME_PATH
	PYTHON* PYTEST_* PIP_* PIPENV_* UV_* POETRY_* PDM_* PYENV_* VIRTUAL_ENV CONDA* MAMBA_*
	JAVA_* _JAVA_OPTIONS JDK_* CLASSPATH MAVEN_* MVNW_* M2_HOME GRADLE_* SBT_OPTS SDKMAN_* JENV_* ANDROID_HOME ANDROID_SDK_ROOT ANDROID_NDK*
	RUBYOPT RUBYLIB RBENV_* GEM_HOME GEM_PATH BUNDLE_PATH BUNDLE_WITHOUT BUNDLE_MIRROR__* PERL5LIB DOTNET_* NUGET_PACKAGES HEX_MIRROR MISE_* ASDF_*
	*_MIRROR *_REGISTRY *_INDEX_URL`

// IsToolSetting reports whether a variable tells a toolchain where its files or its registry are.
func IsToolSetting(name string) bool { return matchesAny(strings.ToUpper(name), toolSettings) }

func isKnownSetting(upper string) bool {
	return matchesAny(upper, systemSettings) || IsToolSetting(upper)
}

func matchesAny(name, patterns string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// smallNumber is too short for a key, and long enough for a port.
var smallNumber = text.Pattern(`^\d{1,5}$`)

// isHarmless reports whether a value cannot be a secret, whatever its name: a switch, a small
// number, paths that exist, or the address of a server on this machine with no login in it.
func isHarmless(value string) bool {
	if isSwitch(value) || smallNumber().MatchString(value) || isLoopback(value) {
		return true
	}
	if u, err := url.Parse(value); err == nil && isLoopback(u.Hostname()) {
		_, hasPassword := u.User.Password()
		return !hasPassword && u.Fragment == "" && (u.RawQuery == "" || u.RawQuery == "sslmode=disable")
	}
	return !slices.ContainsFunc(filepath.SplitList(value), func(name string) bool {
		_, err := os.Lstat(name)
		return err != nil || !filepath.IsAbs(name)
	})
}

func isLoopback(host string) bool { return host == "localhost" || host == "127.0.0.1" || host == "::1" }
