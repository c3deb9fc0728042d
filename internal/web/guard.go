package web

import (
	"crypto/subtle"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	tokenCookie = "lead"
	// largestForm has room for a card's text and check, percent-encoded.
	largestForm = 128 << 10
)

// guard lets only the operator's browser through to the pages.
type guard struct {
	access Access
	pages  http.Handler
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", livePolicy())
	header.Set("Cache-Control", "no-store")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	r.Body = http.MaxBytesReader(w, r.Body, largestForm)

	base := g.access.base()
	entering := r.Method == http.MethodGet && r.URL.Path == "/" && g.isToken(r.URL.Query().Get("token"))
	switch {
	case !namesLoopback(r.Host):
		http.Error(w, "This page answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
	case fromElsewhere(r, entering):
		http.Error(w, "This page takes no requests from other pages. Paste its link into the address bar.", http.StatusForbidden)
	case entering:
		const year = 365 * 24 * 60 * 60
		http.SetCookie(w, &http.Cookie{Name: tokenCookie, Value: g.access.Token, Path: base, MaxAge: year, HttpOnly: true, SameSite: http.SameSiteStrictMode})
		g.pages.ServeHTTP(w, r)
	case r.URL.Path == "/proof":
		_, _ = io.WriteString(w, sign(g.access.proofKey(), r.URL.Query().Get("nonce")))
	case strings.HasPrefix(r.URL.Path, base+"/") && g.hasCookie(r):
		http.StripPrefix(base, g.pages).ServeHTTP(w, r)
	default:
		http.Error(w, "This page needs its token. Run `lead web` in the repository, and open the link that it prints.", http.StatusUnauthorized)
	}
}

func (g guard) isToken(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(g.access.Token)) == 1
}

// hasCookie tries each, since a server on another port can add one of the same name.
func (g guard) hasCookie(r *http.Request) bool {
	for _, cookie := range r.CookiesNamed(tokenCookie) {
		if g.isToken(cookie.Value) {
			return true
		}
	}
	return false
}

// namesLoopback defeats DNS rebinding. Any port will do, for an SSH tunnel's sake.
func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "127.0.0.1" || name == "localhost"
}

// fromElsewhere reports whether another page made the request. Following the
// link with the token is allowed from anywhere, such as a terminal in a browser.
func fromElsewhere(r *http.Request, entering bool) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return !entering && site != "" && site != "none" && site != "same-origin"
}
