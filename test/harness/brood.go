package harness

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/rest"

	"brood.dev/brood/test/internal/process"
	"brood.dev/brood/test/proxy"
)

// ListFallback is an entry of [Brood.Env] that makes Brood read with LIST instead of streamed lists.
const ListFallback = "KUBE_FEATURE_WatchListClient=false"

// Brood is a controller that can be started and stopped any number of times.
// Its fields take effect at the next start. Its log is shown if the test fails.
type Brood struct {
	// Program is the path of the binary.
	Program string
	// Namespaces is the value of --namespaces, at first the test's own. Empty
	// means the whole cluster, which only a test that runs alone may use.
	Namespaces []string
	// Args are further flags.
	Args []string
	// Env is added to the environment.
	Env []string
	// User is who Brood acts as, at first the administrator: see [Env.ServiceAccount].
	User *rest.Config
	// Direct bypasses the proxy, which then records and hides nothing.
	Direct bool

	// Proxy carries this Brood's requests, and nobody else's, across its restarts.
	Proxy *proxy.Proxy
	// MetricsURL and HealthURL are where it listens, with no path.
	MetricsURL, HealthURL string

	e       *Env
	log     string
	process *process.Process
}

// StartBrood starts a Brood for this namespace, and waits until it is ready.
func (e *Env) StartBrood(args ...string) *Brood {
	e.t.Helper()
	b := e.NewBrood(args...)
	b.Start()
	return b
}

// NewBrood returns a Brood for this namespace that has not been started.
// Of the cluster's ParentKinds and HealthRules, it sees only those that this
// test has made with [Env.Create] or [Env.Apply].
func (e *Env) NewBrood(args ...string) *Brood {
	e.t.Helper()
	p, err := proxy.Start(e.Plane.Config())
	e.Must(err)
	e.hideOthers(p)
	metrics, err := process.FreeAddress()
	e.Must(err)
	health, err := process.FreeAddress()
	e.Must(err)
	b := &Brood{
		Program:    Binary(e.t, "brood"),
		Namespaces: []string{e.Namespace},
		Args:       args,
		User:       e.Plane.Config(),
		Proxy:      p,
		MetricsURL: "http://" + metrics.String(),
		HealthURL:  "http://" + health.String(),
		e:          e,
		log:        filepath.Join(e.t.TempDir(), "brood.log"),
	}
	e.t.Cleanup(func() {
		if b.process != nil && !b.Running() {
			e.t.Errorf("Brood ended by itself with status %d", b.process.ExitCode())
		}
		b.Kill()
		p.Close()
		if e.t.Failed() {
			e.t.Logf("the end of Brood's log:\n%s", process.Tail(b.log, 60))
		}
	})
	return b
}

// Start starts the process and waits until it is ready.
func (b *Brood) Start() {
	b.e.t.Helper()
	b.Launch()
	b.WaitReady()
}

// Launch starts the process and does not wait.
func (b *Brood) Launch() {
	b.e.t.Helper()
	if b.process != nil {
		b.e.t.Fatal("Brood has been started already")
	}
	config := b.User
	if !b.Direct {
		config = b.Proxy.Route(config)
	}
	args := []string{
		"--kubeconfig=" + b.e.Kubeconfig(config),
		"--metrics-bind-address=" + strings.TrimPrefix(b.MetricsURL, "http://"),
		"--health-probe-bind-address=" + strings.TrimPrefix(b.HealthURL, "http://"),
	}
	if len(b.Namespaces) > 0 {
		args = append(args, "--namespaces="+strings.Join(b.Namespaces, ","))
	}
	var err error
	b.process, err = process.Start(b.log, b.Env, b.Program, slices.Concat(args, b.Args)...)
	b.e.Must(err)
}

// WaitReady waits until /readyz answers 200.
func (b *Brood) WaitReady() {
	b.e.t.Helper()
	ctx, cancel := context.WithTimeout(b.e.ctx(), Timeout)
	defer cancel()
	b.e.Must(b.process.Await(ctx, process.Answers(b.HealthURL+"/readyz")))
}

// Probe reports whether "/readyz" or "/healthz" answers 200 now.
func (b *Brood) Probe(path string) bool { return process.Answers(b.HealthURL+path)(b.e.ctx()) == nil }

// Kill sends SIGKILL, if the process runs, and waits for it to end.
func (b *Brood) Kill() {
	b.process.Kill()
	b.process = nil
}

// Restart is [Brood.Kill] and then [Brood.Start].
func (b *Brood) Restart() {
	b.e.t.Helper()
	b.Kill()
	b.Start()
}

// Terminate sends SIGTERM and returns the exit status.
func (b *Brood) Terminate() int {
	b.e.t.Helper()
	b.e.Must(b.process.Signal(syscall.SIGTERM))
	return b.WaitExit()
}

// WaitExit waits for the process to end and returns its exit status. A Brood
// that ends while nobody waits for it fails the test.
func (b *Brood) WaitExit() int {
	b.e.t.Helper()
	select {
	case <-b.process.Done():
	case <-time.After(Timeout):
		b.e.t.Fatalf("Brood still runs after %s", Timeout)
	}
	code := b.process.ExitCode()
	b.process = nil
	return code
}

// Freeze sends SIGSTOP.
func (b *Brood) Freeze() {
	b.e.t.Helper()
	b.e.Must(b.process.Signal(syscall.SIGSTOP))
}

// Thaw sends SIGCONT.
func (b *Brood) Thaw() {
	b.e.t.Helper()
	b.e.Must(b.process.Signal(syscall.SIGCONT))
}

// Running reports whether the process has been started and has not ended.
func (b *Brood) Running() bool {
	if b.process == nil {
		return false
	}
	select {
	case <-b.process.Done():
		return false
	default:
		return true
	}
}

// PID returns the ID of the running process.
func (b *Brood) PID() int { return b.process.PID() }

// Log returns the output of every run so far.
func (b *Brood) Log() string {
	b.e.t.Helper()
	data, err := os.ReadFile(b.log)
	b.e.Must(err)
	return string(data)
}
