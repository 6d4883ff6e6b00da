package harness

import (
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Timeout bounds every wait. It is generous because it is only reached by a test that fails.
const Timeout = 2 * time.Minute

// Eventually calls check until it returns nil, and fails the test with its last error after [Timeout].
func (e *Env) Eventually(check func() error) {
	e.t.Helper()
	e.Must(poll(check))
}

// Until waits for a condition; what completes the sentence "waiting until".
func (e *Env) Until(what string, condition func() bool) {
	e.t.Helper()
	e.Eventually(func() error {
		if !condition() {
			return fmt.Errorf("still waiting until %s", what)
		}
		return nil
	})
}

func poll(check func() error) error {
	deadline := time.Now().Add(Timeout)
	for pause := 10 * time.Millisecond; ; pause = min(pause*3/2, 250*time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", Timeout, err)
		}
		time.Sleep(pause)
	}
}

// WaitFor waits until an object exists and passes check, and returns it.
func (e *Env) WaitFor(ref string, check func(Object) bool) (o Object) {
	e.t.Helper()
	e.Eventually(func() (err error) {
		if o, err = e.TryGet(ref); err == nil && !check(o) {
			err = fmt.Errorf("%s is not as wanted: generation %d, status %.4000s", ref, o.GetGeneration(), o.Field("status"))
		}
		return err
	})
	return o
}

// WaitField waits until [Object.Field] gives want.
func (e *Env) WaitField(ref, path, want string) Object {
	e.t.Helper()
	return e.WaitFor(ref, func(o Object) bool { return o.Field(path) == want })
}

// WaitGone waits until an object does not exist.
func (e *Env) WaitGone(ref string) {
	e.t.Helper()
	e.Until(ref+" is gone", func() bool {
		_, err := e.TryGet(ref)
		return apierrors.IsNotFound(err)
	})
}

// Status is a Parent's status as users read it. It is declared apart from the
// product's type, so that a renamed field fails the tests.
type Status struct {
	ObservedGeneration int64              `json:"observedGeneration"`
	Phase              string             `json:"phase"`
	Progress           string             `json:"progress"`
	Message            string             `json:"message"`
	Counts             map[string]int     `json:"counts"`
	Kinds              []string           `json:"kinds"`
	Problems           []Problem          `json:"problems"`
	Conditions         []metav1.Condition `json:"conditions"`
}

// Problem is an entry of a status's problems.
type Problem struct {
	APIGroup  string `json:"apiGroup"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	State     string `json:"state"`
	Reason    string `json:"reason"`
	Message   string `json:"message"`
}

// Status reads the object as a Parent.
func (o Object) Status() Status {
	var parent struct{ Status Status }
	o.Into(&parent)
	return parent.Status
}

// Status returns a Parent's status as it is now.
func (e *Env) Status(parent string) Status {
	e.t.Helper()
	return e.Get(Parent(parent).Ref()).Status()
}

// WaitStatus waits until a Parent's status is of its current generation and passes check.
func (e *Env) WaitStatus(parent string, check func(Status) bool) Status {
	e.t.Helper()
	return e.WaitFor(Parent(parent).Ref(), func(o Object) bool {
		s := o.Status()
		return s.ObservedGeneration == o.GetGeneration() && check(s)
	}).Status()
}

// WaitPhase waits until a Parent has a phase.
func (e *Env) WaitPhase(parent, phase string) Status {
	e.t.Helper()
	return e.WaitStatus(parent, func(s Status) bool { return s.Phase == phase })
}

// WaitProgress waits until a Parent has a phase and a progress, such as "2/3".
func (e *Env) WaitProgress(parent, phase, progress string) Status {
	e.t.Helper()
	return e.WaitStatus(parent, func(s Status) bool { return s.Phase == phase && s.Progress == progress })
}

// WaitPodsRefused waits until admission, which reads from caches, refuses a Pod with an error that has the words.
func (e *Env) WaitPodsRefused(words string) {
	e.t.Helper()
	probe := Pod("probe", "nobody")
	e.Until("Pods are refused", func() bool {
		_, err := e.Resource("pods").Create(e.ctx(), probe.Unstructured, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err != nil && strings.Contains(err.Error(), words)
	})
}
