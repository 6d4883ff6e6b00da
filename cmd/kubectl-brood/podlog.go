package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"regexp"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

const (
	// tailTimeout keeps a node that does not answer from holding up an explanation.
	tailTimeout = 3 * time.Second
	// longestTailLine is in characters, and longestLogLine, where a line is broken, in bytes.
	longestTailLine = 300
	longestLogLine  = 64 << 10
)

// colourCodes are dropped from logs, where they would otherwise show as litter.
var colourCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

func (c cluster) pods() (corev1client.PodsGetter, error) {
	config, _, err := c.config()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	return corev1client.NewForConfig(config)
}

// readLog gives visit each line of a log, made safe for a terminal.
func readLog(ctx context.Context, client corev1client.PodsGetter, pod inspect.Ref, options *corev1.PodLogOptions, visit func(line string)) error {
	stream, err := client.Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	for lines := bufio.NewReaderSize(stream, longestLogLine); ; {
		line, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(output.Printable(colourCodes.ReplaceAllString(string(line), "")))
	}
}

// addLogs gives each of the nodes that is a Pod with a failed container the end of its log.
func addLogs(ctx context.Context, c cluster, nodes []*inspect.Node, lines int64) error {
	client, err := c.pods()
	if err != nil || lines == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, tailTimeout)
	defer cancel()
	var reads sync.WaitGroup
	for _, n := range nodes {
		if n.IsPod() && !n.Created.IsZero() && (n.State == v1alpha1.StateFailed || n.State == v1alpha1.StateDegraded) {
			reads.Go(func() { n.Log = tailOf(ctx, client, n.Ref, lines) })
		}
	}
	reads.Wait()
	return nil
}

// tailOf returns nil if no container has failed, or the Pod is gone.
func tailOf(ctx context.Context, client corev1client.PodsGetter, ref inspect.Ref, lines int64) *inspect.Log {
	pod, err := client.Pods(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return &inspect.Log{Error: err.Error()}
	}
	options := &corev1.PodLogOptions{TailLines: &lines}
	if options.Container, options.Previous = health.FailedContainer(pod); options.Container == "" {
		return nil
	}
	log := &inspect.Log{Container: options.Container}
	err = readLog(ctx, client, ref, options, func(line string) {
		if text := []rune(line); len(text) > longestTailLine {
			line = string(text[:longestTailLine]) + "…"
		}
		log.Lines = append(log.Lines, line)
		log.Lines = log.Lines[max(0, len(log.Lines)-int(lines)):]
	})
	if err != nil {
		log.Error = err.Error()
	}
	return log
}
