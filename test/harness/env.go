package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/node"
)

// Env is one test's view of a cluster: an administrator's clients and a namespace.
//
// When the test ends, its processes are killed, and its namespaces and the
// cluster-scoped objects that it made are deleted.
type Env struct {
	Namespace string
	Client    kubernetes.Interface
	Dynamic   dynamic.Interface
	// Plane is shared by the package, unless the Env comes from [NewIsolated] or [NewBare].
	Plane *controlplane.ControlPlane

	t      testing.TB
	mapper *restmapper.DeferredDiscoveryRESTMapper
	keep   *atomic.Bool
	// owner is the same in all the namespaces of one test.
	owner string
}

var (
	serial     atomic.Int64
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
)

// New returns an Env with a new namespace on the package's control plane.
func New(t testing.TB) *Env {
	t.Helper()
	if shared.plane == nil {
		t.Fatal("no control plane: call harness.Main from TestMain")
	}
	return newEnv(t, shared.plane)
}

// NewIsolated is like [New] on a control plane of the test's own, which it may
// stop or break. That costs seconds of CPU; a test that does not call
// t.Parallel has the shared one to itself for free.
func NewIsolated(t testing.TB, opts controlplane.Options) *Env {
	t.Helper()
	e := NewBare(t, opts)
	e.Must(e.Plane.InstallCRDs(t.Context()))
	return e
}

// NewBare is [NewIsolated] without Brood's CRDs.
func NewBare(t testing.TB, opts controlplane.Options) *Env {
	t.Helper()
	plane, err := controlplane.Start(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := plane.Stop(); err != nil {
			t.Error(err)
		}
	})
	e := newEnv(t, plane)
	e.SkipCleanup()
	return e
}

func newEnv(t testing.TB, plane *controlplane.ControlPlane) *Env {
	t.Helper()
	client := kubernetes.NewForConfigOrDie(plane.Config())
	e := &Env{
		Client:  client,
		Dynamic: dynamic.NewForConfigOrDie(plane.Config()),
		Plane:   plane,
		t:       t,
		mapper:  restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(client.Discovery())),
		keep:    new(atomic.Bool),
		owner:   fmt.Sprint("test-", serial.Add(1)),
	}
	return e.NewNamespace()
}

// NewNamespace returns an Env for one more new namespace.
func (e *Env) NewNamespace() *Env {
	e.t.Helper()
	words := notInNames.ReplaceAllString(strings.ToLower(strings.TrimPrefix(e.t.Name(), "Test")), "-")
	name := fmt.Sprintf("%.24s-%d", words, serial.Add(1))
	e.Create(NewObject("v1", "Namespace", name))
	return e.In(name)
}

// In returns an Env for a namespace that exists.
func (e *Env) In(namespace string) *Env {
	other := *e
	other.Namespace = namespace
	return &other
}

// SkipCleanup leaves the test's objects until the control plane stops.
// Deleting thousands takes as long as making them.
func (e *Env) SkipCleanup() { e.keep.Store(true) }

// Must fails the test if err is not nil.
func (e *Env) Must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// StartNode simulates a node for this namespace until the test ends. Without
// it, Pods keep whatever status the test gives them. script may be nil.
func (e *Env) StartNode(script node.Script) {
	done := make(chan error, 1)
	go func() { done <- node.Simulate(e.t.Context(), e.Client, e.Namespace, script) }()
	e.t.Cleanup(func() {
		if err := <-done; err != nil {
			e.t.Error(err)
		}
	})
}

// ServiceAccount returns a client configuration for an account in this
// namespace, which is made if it does not exist. The test grants its rights.
func (e *Env) ServiceAccount(name string) *rest.Config {
	e.t.Helper()
	accounts := e.Client.CoreV1().ServiceAccounts(e.Namespace)
	_, err := accounts.Create(e.ctx(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		e.Must(err)
	}
	token, err := accounts.CreateToken(e.ctx(), name, &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(7 * 24 * 3600))},
	}, metav1.CreateOptions{})
	e.Must(err)
	config := e.Plane.Config()
	config.BearerToken = token.Status.Token
	return config
}

// Kubeconfig saves config as a kubeconfig that defaults to this namespace, and returns its path.
func (e *Env) Kubeconfig(config *rest.Config) string {
	e.t.Helper()
	path := filepath.Join(e.t.TempDir(), "kubeconfig")
	e.Must(controlplane.WriteKubeconfig(path, config, e.Namespace))
	return path
}

// WriteFile saves content in a temporary file and returns its path.
func (e *Env) WriteFile(name, content string) string {
	e.t.Helper()
	path := filepath.Join(e.t.TempDir(), name)
	e.Must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// ctx outlasts the test, so that an Env works in clean-up functions too.
func (e *Env) ctx() context.Context { return context.WithoutCancel(e.t.Context()) }
