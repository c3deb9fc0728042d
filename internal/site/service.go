package site

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"lead/internal/config"
	"lead/internal/problem"
	"lead/internal/sandbox"
	"lead/internal/text"
	"lead/internal/wait"
)

const (
	readyTimeout = 2 * time.Minute
	stopTimeout  = 10 * time.Second
	// After Ctrl-C the lead has two seconds in all.
	interruptedStopTimeout = 300 * time.Millisecond
)

//go:embed service.sh
var serviceScript string

var variable = text.Pattern(`\$(\w+)|\$\{(\w+)\}`)

// service is a running server of one site.
type service struct {
	// env is what it adds to the site's commands.
	env   []string
	lease *lease
	// input is closed to have the stop line run.
	input *os.File
	kill  context.CancelFunc
	ended chan struct{}
	// interrupted is closed when the work that needed the service is cancelled.
	interrupted <-chan struct{}
}

// startServices starts them in order, so that each sees the variables of those before it.
func (s *Site) startServices(ctx context.Context) error {
	if s.use == Read || len(s.sites.cfg.Services) == 0 {
		return nil
	}
	start := func() error {
		for _, settings := range s.sites.cfg.Services {
			if err := s.startService(ctx, settings); err != nil {
				return s.ignoreForAuthor(err)
			}
		}
		return nil
	}
	if s.use == Check {
		s.warm(ctx)
		return start()
	}
	// The logs and data that they put in the tree are no part of an author's work.
	made, err := s.madeBy(ctx, start)
	if err != nil {
		return err
	}
	return s.Tree.Omit(made...)
}

func (s *Site) startService(ctx context.Context, settings config.Service) error {
	defer wait.Announce(ctx, wait.Other, "starting the service "+settings.Name)()
	name := cmp.Or(settings.Name, text.Line(settings.Start, 40))
	if !s.sites.cfg.Sandbox.Network && mentionsPort(settings.Start) && s.sites.box.Name() != sandbox.SandboxExec {
		return problem.Input("the service %q listens on a port, which nothing can reach while sandbox.network is off", name).
			Fix("set sandbox.network to true in %s, or have it listen on a Unix socket in $LEAD_SERVICE_DIR", config.FileName)
	}
	lease, err := takeLease(s.sites.host().scratch)
	if err != nil {
		return err
	}
	input, inputEnd, err := os.Pipe()
	if err != nil {
		return errors.Join(err, lease.release())
	}
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	svc := &service{lease: lease, input: inputEnd, kill: kill, ended: make(chan struct{}), interrupted: ctx.Done()}

	// A server whose variables do not tell its port is found at the worktree's.
	port := s.lease.port
	if slices.ContainsFunc(slices.Collect(maps.Values(settings.Env)), mentionsPort) {
		port = lease.port
	}
	dir := filepath.Join(lease.dir, "data")
	own := []string{"PORT=" + strconv.Itoa(port), "LEAD_SERVICE_DIR=" + dir}
	svc.env = expand(settings.Env, slices.Concat(s.environment(nil), s.serviceEnv(), own))
	s.services = append(s.services, svc)

	ready, output := make(signal, 1), text.NewTail(keptOutput)
	command := s.confined(Command{
		Args: []string{"bash", "-c", serviceScript, "service", settings.Start, settings.Ready, settings.Stop},
		Env:  slices.Concat(own, svc.env), Stdin: input, Stdout: ready, Stderr: output,
	}, s.workCaches())
	var exit int
	go func() {
		defer close(svc.ended)
		defer input.Close()
		if err = os.Mkdir(dir, 0o700); err == nil {
			exit, err = s.sites.box.Run(running, command)
		}
	}()

	how := fmt.Sprintf("was not ready within %v", readyTimeout)
	select {
	case <-ready:
		return nil
	case <-svc.ended:
		if err != nil {
			return err
		}
		how = fmt.Sprintf("ended with status %d before it was ready", exit)
	case <-time.After(readyTimeout):
	case <-ctx.Done():
	}
	kill()
	<-svc.ended
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return s.setupError(fmt.Sprintf("the service %q %s", name, how), output, "mend its start and ready lines under services in "+config.FileName)
}

func (s *Site) stopServices() {
	for _, svc := range slices.Backward(s.services) {
		svc.input.Close()
		select {
		case <-svc.ended:
		case <-time.After(stopTimeout):
		case <-svc.interrupted:
			select {
			case <-svc.ended:
			case <-time.After(interruptedStopTimeout / time.Duration(len(s.services))):
			}
		}
		svc.kill()
		<-svc.ended
		_ = svc.lease.release()
	}
	s.services = nil
}

func (s *Site) serviceEnv() (env []string) {
	for _, svc := range s.services {
		env = append(env, svc.env...)
	}
	return env
}

func (s *Site) serviceDirs() (dirs []string) {
	for _, svc := range s.services {
		dirs = append(dirs, svc.lease.dir)
	}
	return dirs
}

func mentionsPort(line string) bool {
	return slices.ContainsFunc(variable().FindAllStringSubmatch(line, -1), func(match []string) bool { return match[1]+match[2] == "PORT" })
}

// expand fills in $NAME and ${NAME} from the entries of env, and then from the
// service's own variables. A name that neither has stays as it is written.
func expand(variables map[string]string, env []string) []string {
	known := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		known[name] = value
	}
	fill := func(value string, from map[string]string) string {
		return variable().ReplaceAllStringFunc(value, func(reference string) string {
			match := variable().FindStringSubmatch(reference)
			return cmp.Or(from[match[1]+match[2]], reference)
		})
	}
	own := map[string]string{}
	for name, value := range variables {
		own[name] = fill(value, known)
	}
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(own)) {
		entries = append(entries, name+"="+fill(own[name], own))
	}
	return entries
}

// signal is a writer that tells when it has been written to.
type signal chan struct{}

func (s signal) Write(p []byte) (int, error) {
	select {
	case s <- struct{}{}:
	default:
	}
	return len(p), nil
}
