// Package controlplane runs a real etcd, kube-apiserver and
// kube-controller-manager for tests, benchmarks and the demo.
//
// A control plane listens on loopback only, keeps everything in a temporary
// directory of its own, and never reads the user's kubeconfig. It enforces
// RBAC and owner-reference permissions. It has no scheduler, kubelet or volume
// binder: package node stands in for those.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"brood.dev/brood/test/internal/process"
)

const startTimeout = 3 * time.Minute

// Options adjusts a control plane. The zero value runs all three servers.
type Options struct {
	// NoControllerManager leaves out Kubernetes' own controllers, garbage
	// collection and role aggregation among them.
	NoControllerManager bool
	// APIServerFlags follow the defaults, and so override them.
	APIServerFlags []string
}

// ControlPlane is a running cluster. Its Stop and Start methods are for one goroutine at a time.
type ControlPlane struct {
	// Dir holds the servers' data and their logs, NAME.log.
	Dir string
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// Binaries are the programs in use.
	Binaries Binaries

	opts                        Options
	config                      *rest.Config
	client                      kubernetes.Interface
	apiAddr, etcdAddr, peerAddr netip.AddrPort
	etcd, apiServer, manager    *process.Process
}

// Start returns a control plane that is ready for requests. ctx bounds the
// start only; the servers run until [ControlPlane.Stop].
func Start(ctx context.Context, opts Options) (*ControlPlane, error) {
	bin, err := FindBinaries(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "brood-cluster-")
	if err != nil {
		return nil, err
	}
	c := &ControlPlane{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), Binaries: bin, opts: opts}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context) (err error) {
	for _, addr := range []*netip.AddrPort{&c.apiAddr, &c.etcdAddr, &c.peerAddr} {
		if *addr, err = process.FreeAddress(); err != nil {
			return err
		}
	}
	if err := c.writeCredentials(); err != nil {
		return err
	}
	if c.client, err = kubernetes.NewForConfig(c.config); err != nil {
		return err
	}
	if err := c.StartEtcd(ctx); err != nil {
		return err
	}
	if err := c.StartAPIServer(ctx); err != nil {
		return err
	}
	if c.opts.NoControllerManager {
		return nil
	}
	return c.startControllerManager(ctx)
}

// Config returns a copy of an administrator's client configuration, which has no rate limit.
func (c *ControlPlane) Config() *rest.Config { return rest.CopyConfig(c.config) }

// Stop kills the servers and removes their directory.
func (c *ControlPlane) Stop() error {
	c.manager.Kill()
	c.apiServer.Kill()
	c.etcd.Kill()
	return os.RemoveAll(c.Dir)
}

// StopAPIServer kills the API server.
func (c *ControlPlane) StopAPIServer() { c.apiServer.Kill() }

// StartAPIServer starts the API server, always at the same address, and waits until it is ready.
func (c *ControlPlane) StartAPIServer(ctx context.Context) (err error) {
	flags := []string{
		"--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none",
		fmt.Sprint("--secure-port=", c.apiAddr.Port()),
		"--etcd-servers=" + c.etcdURL(),
		"--cert-dir=" + c.Dir,
		"--tls-cert-file=" + c.path(servingCert),
		"--tls-private-key-file=" + c.path(servingKey),
		"--token-auth-file=" + c.path(tokenFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=" + c.config.Host,
		"--service-account-key-file=" + c.path(signingKey),
		"--service-account-signing-key-file=" + c.path(signingKey),
		"--service-cluster-ip-range=10.96.0.0/16",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		// It would refuse Pods until a controller has made their account.
		"--disable-admission-plugins=ServiceAccount",
	}
	c.apiServer, err = c.run(ctx, c.Binaries.APIServer, slices.Concat(flags, c.opts.APIServerFlags), func(ctx context.Context) error {
		return c.client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
	return err
}

// RestartAPIServer kills the API server and starts it again. Its watch cache
// starts afresh, so watches from before the last write cannot resume.
func (c *ControlPlane) RestartAPIServer(ctx context.Context) error {
	c.StopAPIServer()
	return c.StartAPIServer(ctx)
}

func (c *ControlPlane) startControllerManager(ctx context.Context) (err error) {
	flags := []string{
		"--kubeconfig=" + c.Kubeconfig,
		"--secure-port=0",
		"--leader-elect=false",
		"--kube-api-qps=1000",
		"--kube-api-burst=2000",
		"--root-ca-file=" + c.path(servingCert),
		"--service-account-private-key-file=" + c.path(signingKey),
		// Its default is a directory of the machine's, which the program would create.
		"--flex-volume-plugin-dir=" + c.path("volume-plugins"),
		// These would undo the work of a simulated node, which sends no heartbeat and has no volumes or metrics.
		"--controllers=*,-node-lifecycle-controller,-persistentvolume-binder-controller,-persistentvolume-attach-detach-controller," +
			"-horizontal-pod-autoscaler-controller",
	}
	c.manager, err = c.run(ctx, c.Binaries.ControllerManager, flags, func(ctx context.Context) error {
		// It serves no probe, but one of its first acts is to make this account.
		return c.client.CoreV1().RESTClient().Get().Namespace("default").Resource("serviceaccounts").Name("default").Do(ctx).Error()
	})
	return err
}

// run starts a server and waits until it is ready. On failure no process is left.
func (c *ControlPlane) run(ctx context.Context, program string, flags []string, ready func(context.Context) error) (*process.Process, error) {
	p, err := process.Start(c.path(filepath.Base(program)+".log"), nil, program, flags...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := p.Await(ctx, ready); err != nil {
		p.Kill()
		return nil, err
	}
	return p, nil
}

func (c *ControlPlane) path(name string) string { return filepath.Join(c.Dir, name) }

// APIServerPID returns the process ID of the API server, which must be running.
func (c *ControlPlane) APIServerPID() int { return c.apiServer.PID() }
