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

// Door is the way into a repository's page. It is kept in the state folder,
// which no sandbox can read, so that a link outlives the server.
type Door struct {
	Port  int    `json:"port"`
	Token string `json:"token"`
}

// Origin is the page's address without the token.
func (d Door) Origin() string { return "http://" + loopback(d.Port) }

// Link lets whoever holds it act as the operator.
func (d Door) Link() string { return d.Origin() + "/?token=" + d.Token }

// base is the path below which the page lives. A browser sends a host's cookies
// to all of its ports, an agent's dev server included, but only on their path.
func (d Door) base() string { return "/" + sign(d.Token, "path")[:16] }

// proofKey lets an open page tell this server from another on the same port.
func (d Door) proofKey() string { return sign(d.Token, "proof") }

func sign(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return hex.EncodeToString(mac.Sum(nil))
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func doorPath(stateDir string) string { return filepath.Join(stateDir, "web.json") }

// lastDoor returns the zero Door if none can be read: a new one costs only a new link.
func lastDoor(stateDir string) Door {
	var d Door
	data, err := os.ReadFile(doorPath(stateDir))
	if err != nil || json.Unmarshal(data, &d) != nil || d.Token == "" {
		return Door{}
	}
	return d
}

// openDoor listens on the port that was asked for, else on the last one, else on any.
func openDoor(stateDir string, o Options) (Door, net.Listener, error) {
	door := lastDoor(stateDir)
	port := door.Port
	if o.Port != 0 {
		port = o.Port
	}
	listener, err := net.Listen("tcp4", loopback(port))
	if err != nil && o.Port == 0 {
		listener, err = net.Listen("tcp4", loopback(0))
	}
	if err != nil {
		return Door{}, nil, problem.Failure("cannot serve the page: %w", err).Fix("name another port with --port, or leave it out")
	}
	// Whoever has the old port now may be handed the old token.
	if port = listener.Addr().(*net.TCPAddr).Port; port != door.Port || o.NewToken {
		door = Door{Port: port, Token: rand.Text()}
	}
	data, err := json.Marshal(door)
	if err == nil {
		err = renameio.WriteFile(doorPath(stateDir), data, 0o600)
	}
	if err != nil {
		_ = listener.Close()
		return Door{}, nil, fmt.Errorf("keep the page's token: %w", err)
	}
	return door, listener, nil
}
