package agent

import (
	"bytes"
	"context"
	"sync"
	"time"
)

const (
	// RenewWithin is how long before its end a credential is renewed. It lies
	// inside the five minutes in which the programs themselves agree to renew.
	RenewWithin = 4 * time.Minute
	// refetchAfter spaces out the tries to renew a credential that will not.
	refetchAfter = 20 * time.Second
	fetchTimeout = time.Minute
)

// Credential is a file by which an agent program logs in.
type Credential struct {
	Data []byte
	// Expires is zero for a credential that lasts.
	Expires time.Time
}

// Expiring reports whether it is time to renew the credential.
func (c Credential) Expiring() bool {
	return !c.Expires.IsZero() && time.Until(c.Expires) < RenewWithin
}

// SharedLogin gives agents a copy of the user's login.
//
// A subscription's refresh token works once: if an agent's copy were used, the
// user's would die and log them out. So agents get only the short-lived access
// token. The user's own program renews it in the user's own files, as it always
// does, and running agents are handed the new one.
type SharedLogin struct {
	// File is the credential's name in a state folder.
	File string
	// Fetch reads the credential, having it renewed first if it is Expiring. Its
	// context outlasts an interrupt, since a renewal cut off halfway is a lost
	// login. There is one call at a time.
	Fetch func(context.Context) (Credential, error)

	mu      sync.Mutex
	current Credential
	fetched time.Time
}

// Current fetches the credential anew.
func (l *SharedLogin) Current(ctx context.Context) (Credential, error) { return l.get(ctx, true) }

func (l *SharedLogin) get(ctx context.Context, anew bool) (Credential, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !anew && (!l.current.Expiring() || time.Since(l.fetched) < refetchAfter) {
		return l.current, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
	defer cancel()
	credential, err := l.Fetch(ctx)
	if l.fetched = wallClock(); err == nil {
		l.current = credential
	}
	return credential, err
}

// Install puts the credential in a state folder. Calling refresh often keeps it
// valid there; with refused, it looks for a newer one whatever the clock says.
func (l *SharedLogin) Install(ctx context.Context, state *State) (refresh func(refused bool), err error) {
	var mu sync.Mutex
	var written []byte
	write := func(anew bool) error {
		mu.Lock()
		defer mu.Unlock()
		credential, err := l.get(ctx, anew)
		if err != nil || bytes.Equal(written, credential.Data) {
			return err
		}
		written = credential.Data
		return state.Write(l.File, written)
	}
	// If a renewal fails, the provider's refusal ends the agent as LoggedOut.
	return func(refused bool) { _ = write(refused) }, write(true)
}
