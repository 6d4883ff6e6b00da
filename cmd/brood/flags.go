package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/reconcile"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

type flags struct {
	kubeconfig, context string
	config              []string
	reconcile           reconcile.Options
	journalMaxSize      string
	explain             bool

	leaderElect               bool
	leaseName, leaseNamespace string

	metricsAddress, probeAddress, pprofAddress string
	logFormat                                  string
	verbosity                                  int
}

func (f *flags) register(set *pflag.FlagSet) {
	set.SortFlags = false
	o := &f.reconcile
	set.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default: $KUBECONFIG, else the Pod's service account)")
	set.StringVar(&f.context, "context", "", "`name` of the kubeconfig's context to use")
	set.StringSliceVar(&o.Namespaces, "namespaces", nil, "watch only these namespaces (default: all)")
	set.StringSliceVar(&o.ChildKinds, "child-kinds", nil, "watch only these kinds for children, as Kind.group (default: every kind)")
	set.StringSliceVar(&o.SelectorKinds, "selector-kinds", nil, "kinds that a Parent's selector covers, or none (default: those that the ClusterRole view can list)")
	set.BoolVar(&f.explain, "explain", true, "watch Pods and Warning Events, once a child is in trouble, to name its cause")
	set.StringArrayVar(&f.config, "config", nil, "`file` or folder of ParentKinds and HealthRules, read at start; may be repeated")
	set.DurationVar(&o.Debounce, "debounce", reconcile.DefaultDebounce, "gather a parent's changes until they pause for this long")
	set.DurationVar(&o.MaxWait, "max-wait", reconcile.DefaultMaxWait, "gather a parent's changes for at most this long")
	set.IntVar(&o.Workers, "workers", reconcile.DefaultWorkers, "parents of one kind to rebuild at a time")
	set.Float32Var(&o.QPS, "kube-api-qps", reconcile.DefaultQPS, "requests a second, each for statuses, children and Events")
	set.BoolVar(&f.leaderElect, "leader-elect", false, "write only while holding a Lease")
	set.StringVar(&f.leaseName, "leader-election-id", "brood", "`name` of the Lease")
	set.StringVar(&f.leaseNamespace, "leader-election-namespace", "", "`namespace` of the Lease (default: the Pod's, or the context's)")
	set.StringVar(&f.metricsAddress, "metrics-bind-address", "127.0.0.1:8080", "`address` of /metrics; 0 turns it off")
	set.BoolVar(&o.ParentMetrics, "parent-metrics", false, "add series for each parent: its phase, its last run, and when work is due")
	set.StringVar(&f.probeAddress, "health-probe-bind-address", "127.0.0.1:8081", "`address` of /healthz and /readyz; 0 turns them off")
	set.StringVar(&f.pprofAddress, "pprof-bind-address", off, "`address` of /debug/pprof; 0 turns it off")
	set.StringVar(&o.Journal, "journal", "", "append the event stream to this `file`, for brood replay")
	set.StringVar(&f.journalMaxSize, "journal-max-size", resource.NewQuantity(reconcile.DefaultJournalMaxSize, resource.BinarySI).String(),
		"`size` at which the journal becomes FILE.1 and begins again")
	set.StringVar(&f.logFormat, "log-format", "text", "`format` of the log: text or json")
	set.IntVarP(&f.verbosity, "v", "v", 0, "`level` of detail in the log; 0 is silent when all is well")
}

func (f *flags) options() (reconcile.Options, []v1alpha1.ParentKind, error) {
	o := f.reconcile
	size, err := resource.ParseQuantity(f.journalMaxSize)
	switch {
	case err != nil || size.Value() <= 0:
		return o, nil, fmt.Errorf("--journal-max-size %q is no size: write it like 128Mi", f.journalMaxSize)
	case o.Debounce < 0 || o.MaxWait < 0:
		return o, nil, errors.New("--debounce and --max-wait cannot be negative: use 0 to write every change at once")
	case o.Workers < 1:
		return o, nil, errors.New("--workers must be at least 1")
	case o.QPS <= 0:
		return o, nil, errors.New("--kube-api-qps must be more than 0")
	case f.leaderElect && f.leaseName == "":
		return o, nil, errors.New("--leader-election-id is empty: name the Lease")
	}
	o.JournalMaxSize, o.DisableExplain = size.Value(), !f.explain
	// To the library, 0 means the default.
	o.Debounce, o.MaxWait = max(o.Debounce, time.Nanosecond), max(o.MaxWait, time.Nanosecond)
	for i, namespace := range o.Namespaces {
		o.Namespaces[i] = strings.TrimSpace(namespace)
	}
	var kinds []v1alpha1.ParentKind
	if len(f.config) > 0 {
		kinds, o.HealthRules, err = manifest.Config(f.config)
	}
	return o, kinds, err
}

func (f *flags) lease(ownNamespace string) types.NamespacedName {
	if !f.leaderElect {
		return types.NamespacedName{}
	}
	return types.NamespacedName{Namespace: cmp.Or(f.leaseNamespace, ownNamespace), Name: f.leaseName}
}
