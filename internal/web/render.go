package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"lead/internal/event"
	"lead/internal/text"
)

var (
	//go:embed assets/*.html
	templateFiles embed.FS
	//go:embed assets/page.css
	style string
	//go:embed assets/page.js
	pageScript string
	//go:embed assets/forms.js
	formsScript string
	//go:embed assets/comments.js
	commentsScript string
)

// script is the page's one module.
func script() string { return pageScript + formsScript + commentsScript }

// page is what the layout needs, around Content for the template that it names.
type page struct {
	template string
	Title    string
	Content  any
	// Needs counts what waits for the operator, for the tab's title.
	Needs int
	// Follows is the SPEC whose events change the page, or empty for all events.
	Follows string
	// Still marks a live page whose content cannot change.
	Still bool
	// Base and ProofKey are empty in a report.
	Base, ProofKey string
}

func (p page) render(root string) ([]byte, error) {
	var html bytes.Buffer
	frame := struct {
		page
		Project, Policy string
		Style           template.CSS
		Script          template.JS
	}{p, filepath.Base(root), filePolicy(), template.CSS(style), template.JS(script())}
	if err := templates().ExecuteTemplate(&html, "top", frame); err != nil {
		return nil, err
	}
	if err := templates().ExecuteTemplate(&html, p.template, p.Content); err != nil {
		return nil, err
	}
	err := templates().ExecuteTemplate(&html, "bottom", frame)
	return html.Bytes(), err
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"ago":        ago,
		"clock":      clock,
		"count":      text.Count,
		"duration":   duration,
		"line":       text.Line,
		"plain":      text.Plain,
		"segment":    url.PathEscape,
		"short":      func(commit string) string { return fmt.Sprintf("%.7s", commit) },
		"spent":      spent,
		"cardStatus": cardStatus,
		"cardTone":   cardTone,
		"join":       strings.Join,
		"heldOut":    heldOut,
		"tokens":     tokens,
		"tone":       toneOf,
	}).ParseFS(templateFiles, "assets/*.html"))
})

// filePolicy allows the page's own style sheet, and nothing else.
func filePolicy() string {
	return "default-src 'none'; base-uri 'none'; img-src data:; style-src " + sourceHash(style)
}

// livePolicy adds the page's own script, which may talk to this server alone.
var livePolicy = sync.OnceValue(func() string {
	return filePolicy() + "; script-src " + sourceHash(script()) + "; connect-src 'self'; form-action 'self'; frame-ancestors 'none'"
})

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func clock(t time.Time) string { return t.Local().Format("Jan 2, 15:04 MST") }

func ago(t time.Time) string {
	switch d := time.Since(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%d min ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h ago", d/time.Hour)
	default:
		return fmt.Sprintf("%d days ago", d/(24*time.Hour))
	}
}

// duration leaves out what is too small to matter beside the rest.
func duration(d time.Duration) string {
	switch {
	case d >= 10*time.Minute:
		d = d.Round(time.Minute)
	case d >= 10*time.Second:
		d = d.Round(time.Second)
	}
	return text.Duration(d)
}

func tokens(n int64) string {
	switch {
	case n >= 1e6:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/1e6), ".0") + "M"
	case n >= 1e4:
		return fmt.Sprintf("%dk", n/1e3)
	case n >= 1e3:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/1e3), ".0") + "k"
	default:
		return fmt.Sprint(n)
	}
}

// spent gives the cost, or the tokens where an agent program reports no cost.
func spent(u event.Usage) string {
	switch {
	case u.USD > 0:
		return fmt.Sprintf("$%.2f", u.USD)
	case u.Tokens() > 0:
		return tokens(u.Tokens()) + " tokens"
	default:
		return "—"
	}
}
