// Command brood is the controller. It holds flags and wiring only.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"brood.dev/brood/cmd/internal/version"
	"brood.dev/brood/index/gcpace"
	"brood.dev/brood/reconcile"
)

func main() {
	gcpace.Start()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	if err := newCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "brood:", err)
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:               "brood",
		Short:             "Keep the status of parents true to their children",
		Version:           version.String(),
		Args:              cobra.NoArgs,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE:              func(cmd *cobra.Command, _ []string) error { return run(cmd.Context(), &f) },
	}
	f.register(cmd.Flags())
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	cmd.AddCommand(newReplayCommand())
	return cmd
}

func run(ctx context.Context, f *flags) error {
	logger, err := newLogger(os.Stderr, f.logFormat, f.verbosity)
	if err != nil {
		return err
	}
	klog.SetLoggerWithOptions(logger, klog.ContextualLogger(true))
	options, kinds, err := f.options()
	if err != nil {
		return err
	}
	config, namespace, err := loadKubeconfig(f.kubeconfig, f.context)
	if err != nil {
		return err
	}
	options.Lease = f.lease(namespace)

	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	var synced atomic.Bool
	options.Registerer, options.OnSynced = registry, func() {
		synced.Store(true)
		logger.V(1).Info("The index is filled", "version", version.String(), "server", config.Host)
	}
	stopServing, err := serve(ctx, endpoints(f, registry, synced.Load))
	if err != nil {
		return err
	}
	defer stopServing()
	return reconcile.Run(klog.NewContext(ctx, logger), config, options, kinds...)
}
