package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"lead/internal/problem"
	"lead/internal/text"
)

// action does what a form asks, and answers with one sentence for the operator.
type action func(ctx context.Context, r *http.Request) (string, error)

func (do action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		said := "cannot read the form: " + err.Error()
		if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
			said = fmt.Sprintf("That is too long: a form takes up to %d KB. Shorten it, or put it in a file of the project and name that.", largestForm>>10)
		}
		http.Error(w, said, http.StatusBadRequest)
		return
	}
	// Closing the tab must not leave a decision half recorded.
	said, err := do(context.WithoutCancel(r.Context()), r)
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, said)
	case problem.KindOf(err) == problem.KindFailure:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	}
}

// commandAdvice is the line of an error that tells a user of the command line what to type.
var commandAdvice = text.Pattern(`\n  (lead |.*\s--[a-z]).*$`)

// withoutCommands is for an action whose refusals are mended on the page itself.
func withoutCommands(do action) action {
	return func(ctx context.Context, r *http.Request) (string, error) {
		said, err := do(ctx, r)
		if err != nil && problem.KindOf(err) == problem.KindInput {
			err = problem.Input("%s", commandAdvice().ReplaceAllString(err.Error(), ""))
		}
		return said, err
	}
}

// typed returns a field without the CRLF line ends that forms use.
func typed(r *http.Request, name string) string {
	return strings.ReplaceAll(r.PostForm.Get(name), "\r\n", "\n")
}

// feedback joins a review's note and its comments on lines. It does not quote
// the lines: feedback counts as the user's own words, and an agent wrote those.
func feedback(r *http.Request) (string, error) {
	all := strings.TrimSpace(typed(r, "note"))
	places, comments := r.PostForm["at"], r.PostForm["comment"]
	for i, comment := range comments[:min(len(comments), len(places))] {
		if comment = strings.TrimSpace(text.Decode([]byte(comment))); comment != "" {
			all += "\n\n" + text.Line(places[i], 1000) + ": " + comment
		}
	}
	if all == "" {
		return "", problem.Input("say what should change, in the box or on a line of the diff")
	}
	return strings.TrimSpace(all), nil
}
