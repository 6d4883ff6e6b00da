package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/plan"
)

// ErrNoHistory says that a request would be right, but that Brood has yet to
// create the history that is to hold it.
var ErrNoHistory = errors.New("has no history yet: check that Brood runs and watches its namespace")

// Request is something asked of a parent's workflow.
type Request struct {
	// History holds the request.
	History *v1alpha1.RunHistory
	// Steps are the instances that it concerns.
	Steps []string
	// Round is the round that it concerns.
	Round int32
	// Again is true of a cancel that stops the runOn steps too.
	Again bool
}

// Store writes the request to a client of RunHistories. It fails with a conflict if the history has changed.
func (r *Request) Store(ctx context.Context, histories dynamic.ResourceInterface, fieldManager string) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(r.History)
	if err != nil {
		return err
	}
	history := &unstructured.Unstructured{Object: content}
	_, err = histories.Update(ctx, history, metav1.UpdateOptions{FieldManager: fieldManager, FieldValidation: kube.Validation(history)})
	if apierrors.IsBadRequest(err) {
		return fmt.Errorf("RunHistory %s cannot hold the request: apply the CRDs of this release: %w", r.History.Name, err)
	}
	return err
}

// Retry asks for one more try of the failed steps among those that [Sight.Named] gives.
func (s *Sight) Retry(name string) (*Request, error) {
	return s.request(func(r *Request, ledger *v1alpha1.Ledger) error {
		named, err := s.Named(name)
		if err != nil {
			return err
		}
		switch r.Steps = namesOf(s.planned.RequestRetry(ledger, among(named))); {
		case len(r.Steps) > 0:
			return nil
		case name == "":
			return fmt.Errorf("%s has no failed step to retry: it is %s", s.Ref, s.State)
		case len(named) == 0:
			return fmt.Errorf("%s has no failed try to retry: it is skipped", name)
		case named[0].State == v1alpha1.StateAborted:
			return fmt.Errorf("%s has not run, and %s: retry that", name, named[0].Message)
		}
		return fmt.Errorf("%s has no failed try to retry: %s is %s", name, named[0].Step, named[0].State)
	})
}

// Rerun asks for a new round or, given a name, makes items of a rotation due.
func (s *Sight) Rerun(name string) (*Request, error) {
	return s.request(func(r *Request, ledger *v1alpha1.Ledger) (err error) {
		if name == "" {
			r.Round, err = s.planned.RequestRound(ledger, s.Now)
			return s.explain(err)
		}
		named, err := s.Named(name)
		if err != nil {
			return err
		}
		switch r.Steps = namesOf(s.planned.RequestRun(ledger, among(named))); {
		case len(r.Steps) > 0:
			return nil
		case len(named) == 0 || !named[0].Step.Repeats:
			return fmt.Errorf("%s is no item of a rotation: give no child to start a round, or use kubectl brood retry", name)
		}
		return fmt.Errorf("%s is running or due already", named[0].Step)
	})
}

// Cancel asks for the round under way to be stopped.
func (s *Sight) Cancel() (*Request, error) {
	return s.request(func(r *Request, ledger *v1alpha1.Ledger) (err error) {
		r.Again, err = s.planned.RequestCancel(ledger)
		if !s.planned.RoundUnderWay() && !s.planned.Ledger.Requests.Start.IsZero() {
			r.Round++
		}
		return s.explain(err)
	})
}

// Approve lets a child go on that is waiting for that.
func (s *Sight) Approve(child string) (*Request, error) {
	return s.request(func(r *Request, ledger *v1alpha1.Ledger) error {
		r.Steps = []string{child}
		return s.explain(s.planned.RequestApproval(ledger, child))
	})
}

// Rounds returns the rounds that have begun, oldest first. The plan may be ahead
// of those, and is asked only for a first round, which needs no record.
func (s *Sight) Rounds() ([]v1alpha1.Round, error) {
	if err := s.checkWorkflow(); err != nil {
		return nil, err
	}
	if history := s.declared.History; history != nil && len(history.Rounds) > 0 {
		return history.Rounds, nil
	}
	return s.planned.Rounds[:min(len(s.planned.Rounds), 1)], nil
}

func (s *Sight) request(add func(*Request, *v1alpha1.Ledger) error) (*Request, error) {
	if err := s.checkWorkflow(); err != nil {
		return nil, err
	}
	if s.declared.Err != nil {
		return nil, fmt.Errorf("%s can start nothing: %w", s.Ref, s.declared.Err)
	}
	r := &Request{History: s.declared.History.DeepCopy()}
	if latest := s.planned.LatestRound(); latest != nil {
		r.Round = latest.Number
	}
	if r.History == nil {
		if err := add(r, &v1alpha1.Ledger{}); err != nil {
			return nil, err
		}
		return nil, s.explain(ErrNoHistory)
	}
	if err := add(r, &r.History.Ledger); err != nil {
		return nil, err
	}
	r.History.FormatVersion = plan.FormatOf(&r.History.Ledger)
	return r, nil
}

func (s *Sight) checkWorkflow() error {
	switch at := slices.IndexFunc(s.Unreadable, func(u Unreadable) bool { return u.Kind == family.HistoryKind.GroupKind().String() }); {
	case s.declared == nil:
		return fmt.Errorf("%s declares no children, so it has no steps or rounds", s.Ref)
	case at >= 0 && s.declared.History == nil:
		return fmt.Errorf("cannot read the history of %s: %s", s.Ref, s.Unreadable[at].Cause)
	}
	return nil
}

// explain completes an error of the plan's, which lacks its subject.
func (s *Sight) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %w", s.Ref, err)
}

func among(nodes []*Node) func(declare.Key) bool {
	keys := map[declare.Key]bool{}
	for _, n := range nodes {
		if n.Step != nil {
			keys[n.Step.key()] = true
		}
	}
	return func(key declare.Key) bool { return keys[key] }
}

func namesOf(keys []declare.Key) (names []string) {
	for _, key := range keys {
		names = append(names, key.String())
	}
	return names
}
