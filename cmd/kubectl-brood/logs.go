package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/inspect"
)

// startPoll is how often a container that is not running is looked at, to follow its log.
const startPoll = 500 * time.Millisecond

func newLogsCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs [KIND/]NAME [CHILD]",
		Short: "Print the logs of a parent's Pods, each line after the name of its step",
		Long: `Print the logs of each step's latest try, in the order of the steps. CHILD is a
declared child, a group, or one item as in shard[eu].`,
		Example: `  kubectl brood logs nightly -f
  kubectl brood logs nightly 'shard[eu]'`,
	}
	subject := addSubject(cmd, c)
	subject.completeChild(cmd, func(*inspect.Node) bool { return true })
	follow := cmd.Flags().BoolP("follow", "f", false, "go on with new lines and new Pods, until the parent's work has ended")
	tail := cmd.Flags().Int64("tail", -1, "lines to show of the end of each log; -1 is all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := c.pods()
		if err != nil {
			return err
		}
		p := &logPrinter{client: client, out: cmd.OutOrStdout(), follow: *follow, seen: map[inspect.Ref]bool{}}
		if *tail >= 0 {
			p.tail = tail
		}
		ctx, cancel := context.WithCancel(cmd.Context())
		defer cancel()
		err = subject.follow(ctx, args[:1], func(sight *inspect.Sight) (bool, error) {
			children, err := sight.Named(strings.Join(args[1:], ""))
			for _, child := range children {
				p.add(ctx, child)
			}
			return !*follow || ended(sight, children), err
		})
		if err != nil {
			cancel()
		}
		p.readers.Wait()
		if err == nil && len(p.seen) == 0 {
			cmd.PrintErrln("note: there is no Pod to read: none has been created yet, or they have been deleted")
		}
		return errors.Join(append(p.errs, err)...)
	}
	return cmd
}

// ended reports whether the children will have no more Pods.
func ended(sight *inspect.Sight, children []*inspect.Node) bool {
	goesOn := func(n *inspect.Node) bool { return !n.Over() }
	return !sight.Family.Lagging && (sight.Over() || len(children) > 0 && !slices.ContainsFunc(children, goesOn))
}

// logPrinter prints the logs of Pods: in turn, or side by side if it follows them.
type logPrinter struct {
	client  corev1client.PodsGetter
	follow  bool
	tail    *int64
	seen    map[inspect.Ref]bool
	readers sync.WaitGroup

	mu   sync.Mutex
	out  io.Writer
	errs []error
}

// add prints the Pods of a child that are new to the printer.
func (p *logPrinter) add(ctx context.Context, child *inspect.Node) {
	pods := slices.DeleteFunc(slices.Collect(child.All()), func(n *inspect.Node) bool { return !n.IsPod() || n.Created.IsZero() })
	for _, pod := range pods {
		prefix := child.String()
		if child.Step != nil {
			prefix = child.Step.String()
		}
		if len(pods) > 1 {
			prefix += " " + pod.Name
		}
		if !p.seen[pod.Ref] {
			p.seen[pod.Ref] = true
			p.addPod(ctx, pod.Ref, prefix)
		}
	}
}

func (p *logPrinter) addPod(ctx context.Context, ref inspect.Ref, prefix string) {
	pod, err := p.client.Pods(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		p.note(ctx, prefix, ignoreNotFound(err))
		return
	}
	containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	for _, container := range containers {
		prefix := prefix
		if len(containers) > 1 {
			prefix += "/" + container.Name
		}
		read := func() { p.note(ctx, prefix, p.printContainer(ctx, ref, pod, container.Name, output.Printable(prefix))) }
		if p.follow {
			p.readers.Go(read)
		} else {
			read()
		}
	}
}

// printContainer prints a container's latest run, and if it follows, each later one.
func (p *logPrinter) printContainer(ctx context.Context, ref inspect.Ref, pod *corev1.Pod, name, prefix string) (err error) {
	options := &corev1.PodLogOptions{Container: name, Follow: p.follow, TailLines: p.tail}
	for printed := int32(-1); ; {
		if restarts := lastRun(pod, name); restarts > printed {
			printed = restarts
			err = readLog(ctx, p.client, ref, options, func(line string) {
				p.mu.Lock()
				defer p.mu.Unlock()
				fmt.Fprintf(p.out, "%s: %s\n", prefix, line)
			})
		}
		if err != nil || !p.follow || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
			return err
		}
		time.Sleep(startPoll)
		if pod, err = p.client.Pods(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{}); err != nil {
			return ignoreNotFound(err)
		}
	}
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// lastRun returns the number of restarts before a container's latest run, or -1 if it has not run.
func lastRun(pod *corev1.Pod, name string) int32 {
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if c.Name == name && (c.State.Running != nil || c.State.Terminated != nil || c.LastTerminationState.Terminated != nil) {
			return c.RestartCount
		}
	}
	return -1
}

// note keeps an error for the end, so that one log that is lost hides no other.
func (p *logPrinter) note(ctx context.Context, prefix string, err error) {
	if err != nil && ctx.Err() == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.errs = append(p.errs, fmt.Errorf("cannot read the log of %s: %w", prefix, err))
	}
}
