package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
)

const (
	// home is the namespace of the observed parents and of every Pod.
	home = "default"
	// ownAgent tells the benchmark's writes from the subject's.
	ownAgent = "bench"
	// senders is how many requests the benchmark has in flight.
	senders = 4
)

var (
	//go:embed manifests/audit.yaml
	auditPolicy []byte
	//go:embed manifests/parentkind.yaml
	parentKind string

	crds = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
)

// cluster is a control plane without controllers, and the workload in it.
type cluster struct {
	options
	dir, version string
	plane        *controlplane.ControlPlane
	typed        kubernetes.Interface
	dynamic      dynamic.Interface
	audit        *auditLog
	pods         *podStore

	families []*family
	// labelled is the label that the stored children carry.
	labelled string
}

func startCluster(ctx context.Context, o options) (*cluster, error) {
	dir, err := os.MkdirTemp("", "brood-bench-")
	if err != nil {
		return nil, err
	}
	c := &cluster{options: o, dir: dir, audit: &auditLog{path: filepath.Join(dir, "audit.log")}}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(err, c.stop())
	}
	return c, nil
}

func (c *cluster) start(ctx context.Context) (err error) {
	policy := filepath.Join(c.dir, "audit.yaml")
	if err := os.WriteFile(policy, auditPolicy, 0o600); err != nil {
		return err
	}
	if c.pods, err = startPodStore(ctx, c.dir); err != nil {
		return err
	}
	c.plane, err = controlplane.Start(ctx, controlplane.Options{NoControllerManager: true, APIServerFlags: []string{
		"--etcd-servers-overrides=/pods#" + c.pods.url + ",/events#" + c.pods.url,
		"--audit-policy-file=" + policy,
		"--audit-log-path=" + c.audit.path,
		"--audit-log-maxsize=100000", // MB: the log is read by offset, so it must not rotate.
	}})
	if err != nil {
		return err
	}
	config := c.plane.Config()
	config.UserAgent = ownAgent
	c.typed, c.dynamic = kubernetes.NewForConfigOrDie(config), dynamic.NewForConfigOrDie(config)
	version, err := c.typed.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	c.version = version.GitVersion
	if err := c.installKind(ctx, custom); err != nil {
		return err
	}
	if err := c.plane.InstallCRDs(ctx); err != nil {
		return err
	}
	return c.pods.learn(ctx, c.typed.CoreV1().Pods(home))
}

func (c *cluster) stop() (err error) {
	if c.plane != nil {
		err = c.plane.Stop()
	}
	if c.pods != nil {
		c.pods.etcd.Kill()
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}

// installKind installs a kind that accepts any fields, and waits until it is served.
func (c *cluster) installKind(ctx context.Context, p parentType) error {
	crd := harness.Kind{Group: p.resource.Group, Kind: p.kind}.CRD().
		With(`{metadata: {name: %s}, spec: {names: {plural: %s}}}`, p.resource.GroupResource(), p.resource.Resource)
	if _, err := c.dynamic.Resource(crds).Create(ctx, crd.Unstructured, metav1.CreateOptions{}); err != nil {
		return err
	}
	return c.awaitServed(ctx, p.resource)
}

// installKinds installs kinds that have no objects, ten to an API group.
func (c *cluster) installKinds(ctx context.Context, kinds int) error {
	log.Printf("installing %d CRDs", kinds)
	return each(ctx, kinds, func(i int) error {
		resource := schema.GroupVersionResource{Group: fmt.Sprintf("g%d.example.com", i/10), Version: "v1", Resource: fmt.Sprintf("thing%ds", i)}
		return c.installKind(ctx, parentType{resource: resource, kind: fmt.Sprint("Thing", i)})
	})
}

func (c *cluster) awaitServed(ctx context.Context, resource schema.GroupVersionResource) error {
	return c.retry(ctx, func() error {
		_, err := c.dynamic.Resource(resource).List(ctx, metav1.ListOptions{Limit: 1})
		return err
	})
}

func (c *cluster) create(ctx context.Context, resource schema.GroupVersionResource, namespace string, obj harness.Object) error {
	_, err := c.dynamic.Resource(resource).Namespace(namespace).Create(ctx, obj.Unstructured, metav1.CreateOptions{})
	return err
}

func (c *cluster) kubectl(ctx context.Context, input string, args ...string) error {
	cmd := c.plane.Kubectl(ctx, args...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

func (c *cluster) retry(ctx context.Context, try func() error) error {
	policy := backoff.NewExponentialBackOff(backoff.WithInitialInterval(20*time.Millisecond),
		backoff.WithMaxInterval(time.Second), backoff.WithMaxElapsedTime(c.timeout))
	return backoff.Retry(try, backoff.WithContext(policy, ctx))
}

// each calls do for 0 to n-1, in order and a few at a time, until one fails.
func each(ctx context.Context, n int, do func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(senders)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
