// Command demo shows Brood at work on a throw-away local cluster. It never
// touches the user's kubeconfig, and leaves nothing behind but cached programs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/internal/checkout"
	"brood.dev/brood/test/internal/process"
	"brood.dev/brood/test/node"
)

const (
	missingImage = "busybox:no-such-tag"
	jobDuration  = 3 * time.Second
	// interrupted is the exit status that shells give to Ctrl-C.
	interrupted = 130
)

func main() {
	stay := flag.Bool("stay", false, "keep the cluster and Brood running until Ctrl-C")
	brood := flag.String("brood", "", "path of the controller (default: bin/brood in the repository)")
	flag.Parse()

	// SIGPIPE is caught so that `make demo | head` cleans up too.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, *brood, *stay)
	signalled := ctx.Err() != nil
	stop()
	switch {
	case err != nil && signalled:
		os.Exit(interrupted)
	case err != nil:
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

type demo struct {
	root, program string
	plane         *controlplane.ControlPlane
	brood         *process.Process
}

func run(ctx context.Context, program string, stay bool) (err error) {
	d := &demo{program: program}
	if d.root, err = checkout.Root(); err != nil {
		return err
	}
	if d.program == "" {
		d.program = filepath.Join(d.root, "bin", "brood")
	}

	say("Starting a real etcd, kube-apiserver and kube-controller-manager. Only the node is simulated.")
	if d.plane, err = controlplane.Start(ctx, controlplane.Options{}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var simulating sync.WaitGroup
	defer func() {
		cancel(nil)
		simulating.Wait()
		d.brood.Kill()
		err = errors.Join(err, d.plane.Stop())
		say("The cluster is stopped and removed.")
	}()
	client, err := kubernetes.NewForConfig(d.plane.Config())
	if err != nil {
		return err
	}
	simulating.Go(func() { cancel(node.Simulate(ctx, client, "", behave)) })

	for _, step := range d.story() {
		if err := step(ctx); err != nil {
			return errors.Join(err, context.Cause(ctx))
		}
	}
	if !stay {
		say("To try it yourself, run `make demo-up`.")
		return nil
	}
	return d.stay(ctx)
}

// behave is what the simulated node does with a Pod that has no annotation for it.
func behave(pod *corev1.Pod) node.Behaviour {
	if pod.Spec.Containers[0].Image == missingImage {
		return node.Behaviour{Action: node.PullError}
	}
	return node.Behaviour{After: jobDuration}
}

func (d *demo) stay(ctx context.Context) error {
	say("The cluster stays up until you press Ctrl-C. In another terminal:")
	fmt.Printf(`
    export KUBECONFIG=%q
    export PATH=%q:%q:"$PATH"
    kubectl get parents --watch

  No container runs: servers become ready, and Jobs succeed after %s. To change a Pod's course:

    kubectl annotate --overwrite pods -l app=web %s=crash-loop    # or run, pull-error, succeed, fail

  To have a declared step fail, write: job: {annotations: {%[5]s: fail}}

  Brood's log is %[6]s
`, d.plane.Kubeconfig, filepath.Dir(d.program), filepath.Dir(d.plane.Binaries.Kubectl), jobDuration, node.Annotation, d.log())

	select {
	case <-ctx.Done():
		return nil
	case <-d.brood.Done():
		return fmt.Errorf("the controller ended:\n%s", process.Tail(d.log(), 20))
	}
}

func (d *demo) log() string { return filepath.Join(d.plane.Dir, "brood.log") }

func say(text string) { fmt.Printf("\n# %s\n", text) }
