package node

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Annotation sets a Pod's [Behaviour]: an action, then optionally a duration
// and the words "linger" and "graceful", as in "succeed 2s" or "run linger". It can
// be changed while the Pod lives. On a claim, "hold" keeps it Pending.
const Annotation = "node.brood.dev/behaviour"

// OutputAnnotation sets a Pod's [Behaviour.Output].
const OutputAnnotation = "node.brood.dev/output"

// An Action is what becomes of a Pod.
type Action string

// The actions.
const (
	Run       Action = "run"        // Running and ready, for good.
	Succeed   Action = "succeed"    // Ends with status 0.
	Fail      Action = "fail"       // Ends with status 1.
	CrashLoop Action = "crash-loop" // Running, in CrashLoopBackOff.
	PullError Action = "pull-error" // Pending, in ImagePullBackOff.
	Restart   Action = "restart"    // Running again, after one exit with status 1.
	Hold      Action = "hold"       // Left as it is, so the test may set its status.
)

// Behaviour is the course of one Pod.
type Behaviour struct {
	// Action defaults to Run for a Pod that always restarts, and to Succeed for others.
	Action Action
	// After is how long the Pod runs before it succeeds, fails or starts to crash.
	After time.Duration
	// Linger keeps the Pod terminating once it is deleted.
	Linger bool
	// Graceful makes work exit with 0 when it is deleted, as a server does.
	Graceful bool
	// Output is the termination message of its first container, if it succeeds.
	Output string
}

// A Script gives the behaviour of Pods that lack the annotation. It is called
// several times for each Pod, concurrently, and must not change the Pod.
type Script func(*corev1.Pod) Behaviour

func behaviourOf(pod *corev1.Pod, script Script) (b Behaviour, err error) {
	if text, ok := pod.Annotations[Annotation]; ok {
		b, err = parseBehaviour(text)
	} else if script != nil {
		b = script(pod)
	}
	if output, ok := pod.Annotations[OutputAnnotation]; ok {
		b.Output = output
	}
	if b.Action == "" {
		b.Action = Succeed
		if pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
			b.Action = Run
		}
	}
	return b, err
}

func parseBehaviour(text string) (Behaviour, error) {
	actions := []Action{Run, Succeed, Fail, CrashLoop, PullError, Restart, Hold}
	var b Behaviour
	for word := range strings.FieldsSeq(text) {
		switch after, err := time.ParseDuration(word); {
		case err == nil:
			b.After = after
		case word == "linger":
			b.Linger = true
		case word == "graceful":
			b.Graceful = true
		case slices.Contains(actions, Action(word)):
			b.Action = Action(word)
		default:
			return Behaviour{}, fmt.Errorf("annotation %s: %q is not a duration, linger, graceful or one of %v", Annotation, word, actions)
		}
	}
	return b, nil
}
