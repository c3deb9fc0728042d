package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/google/renameio/v2"

	"lead/internal/problem"
)

// Access is the port and the token of a repository's page. It is kept in the state folder,
// which no sandbox can read, so that a link outlives the server.
type Access struct {
	Port  int    `json:"port"`
	Token string `json:"token"`
}

// Origin is the page's address without the token.
func (a Access) Origin() string { return "http://" + loopback(a.Port) }

// Link lets whoever holds it act as the operator.
func (a Access) Link() string { return a.Origin() + "/?token=" + a.Token }

// base is the path below which the page lives. A browser sends a host's cookies
// to all of its ports, an agent's dev server included, but only on their path.
func (a Access) base() string { return "/" + sign(a.Token, "path")[:16] }

// proofKey lets an open page tell this server from another on the same port.
func (a Access) proofKey() string { return sign(a.Token, "proof") }

func sign(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return hex.EncodeToString(mac.Sum(nil))
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func accessPath(stateDir string) string { return filepath.Join(stateDir, "web.json") }

// lastAccess returns the zero Access if none can be read: a new one costs only a new link.
func lastAccess(stateDir string) Access {
	var d Access
	data, err := os.ReadFile(accessPath(stateDir))
	if err != nil || json.Unmarshal(data, &d) != nil || d.Token == "" {
		return Access{}
	}
	return d
}

// listen listens on the port that was asked for, else on the last one, else on any.
func listen(stateDir string, o Options) (Access, net.Listener, error) {
	access := lastAccess(stateDir)
	port := access.Port
	if o.Port != 0 {
		port = o.Port
	}
	listener, err := net.Listen("tcp4", loopback(port))
	if err != nil && o.Port == 0 {
		listener, err = net.Listen("tcp4", loopback(0))
	}
	if err != nil {
		return Access{}, nil, problem.Failure("cannot serve the page: %w", err).Fix("name another port with --port, or leave it out")
	}
	// A browser with an old link would send the old token to whatever now listens on the old port.
	if port = listener.Addr().(*net.TCPAddr).Port; port != access.Port || o.NewToken {
		access = Access{Port: port, Token: rand.Text()}
	}
	data, err := json.Marshal(access)
	if err == nil {
		err = renameio.WriteFile(accessPath(stateDir), data, 0o600)
	}
	if err != nil {
		_ = listener.Close()
		return Access{}, nil, fmt.Errorf("keep the page's token: %w", err)
	}
	return access, listener, nil
}
