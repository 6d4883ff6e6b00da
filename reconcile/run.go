package reconcile

import (
	"context"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/engine"
	"brood.dev/brood/reconcile/internal/lease"
)

// Run serves Parents, the given ParentKinds and those in the cluster, until ctx
// ends. It returns once its goroutines have ended, with an error if it could
// not start or lost its Lease.
func Run(ctx context.Context, config *rest.Config, options Options, kinds ...v1alpha1.ParentKind) error {
	settings := options.engine()
	settings.ParentKinds = kinds
	return run(ctx, config, options, settings)
}

func run(ctx context.Context, config *rest.Config, options Options, settings engine.Options) error {
	if err := options.validate(); err != nil {
		return err
	}
	var elector *lease.Elector
	if options.Lease.Name != "" {
		var err error
		if elector, err = lease.New(config, options.Lease); err != nil {
			return err
		}
		config = rest.CopyConfig(config)
		config.Wrap(elector.Fence)
		// An outage costs a leader its Lease, and so restarts it. Were each start
		// to fail, the kubelet's back-off would outlast the outage by minutes.
		settings.AwaitServer = true
		// Deferred, so that it follows the last write of the last worker.
		defer func() {
			if err := elector.Release(ctx); err != nil {
				klog.FromContext(ctx).Error(err, "Cannot hand the Lease over, so it must run out")
			}
		}()
	}
	e, err := engine.New(config, settings)
	if err != nil {
		return err
	}

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return e.Run(running) })
	group.Go(func() error {
		if elector == nil {
			e.Lead()
		}
		select {
		case <-running.Done():
			return nil
		case <-e.Synced():
		}
		if options.OnSynced != nil {
			options.OnSynced()
		}
		if elector == nil {
			return nil
		}
		// Only now, so that a cold process never takes the Lease from a warm one.
		return elector.Run(running, e.Lead)
	})
	return group.Wait()
}
