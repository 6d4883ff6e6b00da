// Package health judges one Kubernetes object: what state it is in, and why.
//
// A verdict is a function of the object alone. The package has no clock and no
// client, and never changes or retains what it is given. The text of a verdict
// leaves out whatever ticks (heartbeats, restart counts), so that an object
// whose health is unchanged causes no write.
//
// Built-in kinds are judged on their own types. Every other kind is judged by
// the conventions that operators share, and is never Failed on a guess.
//
// It is no part of Brood's library, and may change in any release.
package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// State is how an object is doing.
type State string

// The states. Only Succeeded, Failed and Aborted are final.
const (
	Pending   State = "Pending"   // not yet as desired
	Running   State = "Running"   // work that will end is under way
	Ready     State = "Ready"     // long-lived and as desired
	Succeeded State = "Succeeded" // ended well
	Degraded  State = "Degraded"  // broken now, may recover
	Failed    State = "Failed"    // ended badly
	Suspended State = "Suspended" // paused on purpose
	Unknown   State = "Unknown"   // cannot tell
	Aborted   State = "Aborted"   // declared, and will not start
)

var worstFirst = []State{Failed, Aborted, Degraded, Unknown, Pending, Suspended, Running, Ready, Succeeded}

// Compare orders states, the worst first.
func (s State) Compare(other State) int {
	return slices.Index(worstFirst, s) - slices.Index(worstFirst, other)
}

func (s State) valid() bool { return slices.Contains(worstFirst, s) }

func (s State) final() bool { return s == Succeeded || s == Failed || s == Aborted }

// Nature says whether an object does work, and whether that work ends.
type Nature uint8

const (
	// Passive objects only serve others: ConfigMaps, Services, claims.
	Passive Nature = iota
	// LongLived objects are workloads, Parents and custom resources with a status.
	LongLived
	// RunOnce objects are Jobs, and Pods that do not always restart.
	RunOnce
)

// Verdict is all that is kept of an object's health. It shares no memory with
// the object.
type Verdict struct {
	State State
	// Reason names what decided the state. It is never empty.
	Reason string
	// Message is one line of valid UTF-8, of at most 256 bytes.
	Message string
	Nature  Nature
	// Replaced marks leftovers that are never counted: a Deployment's ReplicaSet
	// at zero replicas, and a Failed Pod whose controller makes another.
	Replaced bool
	// Guessed marks a Ready that the conventions took from a side sign, such as
	// Synced=True or phase: Running. It does not show that any work is done.
	Guessed bool `json:",omitempty"`
	// Killed marks a Pod that exited with 0 because it was told to stop, which its
	// Job would take for a success. Uncounted adds that the Job has yet to count it.
	Killed    bool `json:",omitempty"`
	Uncounted bool `json:",omitempty"`
	// Crashed marks a Pod that has not ended, and whose Message names a failed exit.
	Crashed bool `json:",omitempty"`
	// Since is when the state began, in Unix seconds; 0 if the object does not tell.
	Since int64 `json:",omitempty"`
	// Started and Ended are Unix seconds, for RunOnce objects; 0 when not known.
	Started, Ended int64
	// Probation is set on a Pod that looks well, but may only be between crashes,
	// and on one that has just crashed again.
	Probation Probation `json:",omitzero"`
}

// Probation says for how long a Pod still counts as Degraded. A container with
// no readiness probe is ready whenever it runs, so only time tells its recovery
// from its next short run.
type Probation struct {
	// Since and Until are in Unix seconds. Since is that of the crash loop.
	Since int64 `json:",omitempty"`
	Until int64
	// Message is that of the crash loop.
	Message string
}

// At returns the verdict that holds at a moment. Its Probation is kept only
// while that lasts.
func (v Verdict) At(now time.Time) Verdict {
	if v.Probation.Until > 0 && now.Unix() < v.Probation.Until {
		v.State, v.Reason, v.Message, v.Since = Degraded, crashLoopBackOff, v.Probation.Message, v.Probation.Since
		return v
	}
	if v.State != Degraded {
		v.Since = max(v.Since, v.Probation.Until)
	}
	v.Probation = Probation{}
	return v
}

// AsTry returns the verdict on an object that is a try of a step. There Ready
// means success, which is stored for ever, so a guess is not enough.
func (v Verdict) AsTry() Verdict {
	if v.State == Ready && v.Guessed {
		v.State = Running
		v.Message = "its status does not say Ready or Succeeded; a HealthRule can say when it is done"
	}
	return v
}

// Rule overrides the built-in rules. It sets State, Reason and Message, or
// returns false if it does not match. It must not change the object.
type Rule func(*unstructured.Unstructured) (Verdict, bool)

// Judge judges the objects of one kind.
type Judge struct {
	Kind schema.GroupKind
	// HasStatus says that the kind has a status subresource, so that a custom
	// resource with no status is still waiting for its controller.
	HasStatus bool
	// Rule is optional.
	Rule Rule
}

// Verdict judges obj, which is unstructured, metadata only, or, where Typed
// allows it, of its k8s.io/api type. It never panics: what cannot be judged is
// Unknown.
func (j Judge) Verdict(obj runtime.Object) (v Verdict) {
	defer func() {
		if p := recover(); p != nil {
			v.State, v.Reason, v.Message = Unknown, "Panicked", Clip(fmt.Sprint(p))
		}
	}()
	v = j.builtIn(obj)
	ruled := j.Rule != nil && j.override(&v, obj)

	if meta, ok := obj.(metav1.Object); ok {
		// A rule that reports trouble may be about the deletion itself.
		keep := v.State.final() || ruled && v.State != Ready && v.State != Running
		// What ended after its deletion was stopped by it. The known kinds have their own tests for that.
		_, known := kindRules[j.Kind]
		stopped := (ruled || !known) && v.State == Succeeded && v.Since > deletedAt(meta)
		if (!keep || stopped) && meta.GetDeletionTimestamp() != nil {
			v.terminate(meta)
		}
		if v.Since == 0 && firstReasons[v.Reason] {
			v.Since = unix(new(meta.GetCreationTimestamp()))
		}
	}
	if ruled || v.State != Ready && v.State != Running && !v.inCrashLoop() {
		v.Probation = Probation{}
	}
	if v.Reason = clip(v.Reason, maxReason); v.Reason == "" {
		v.Reason = string(v.State)
	}
	v.Message = Clip(v.Message)
	return v
}

// firstReasons are those that an object has from its creation.
var firstReasons = set(`Exists NoStatus Unscheduled Unbound NoAddress NotStarted`)

// terminate keeps the words on a crash: a Job deletes the Pod that made it fail.
func (v *Verdict) terminate(obj metav1.Object) {
	v.State, v.Reason, v.Guessed, v.Since = terminating.State, terminating.Reason, false, deletedAt(obj)
	if !v.Crashed {
		v.Message = terminating.Message
	}
}

// deletedAt returns when an object's deletion was asked for, or last hastened.
func deletedAt(obj metav1.Object) int64 {
	return unix(obj.GetDeletionTimestamp()) - ptr.Deref(obj.GetDeletionGracePeriodSeconds(), 0)
}

// noStatusExpected is the reason by which a rule says that a custom resource is
// only configuration, and so passive.
const noStatusExpected = "NoStatusExpected"

// override applies the injected rule to v, and reports whether it matched.
func (j Judge) override(v *Verdict, obj runtime.Object) bool {
	var ruled Verdict
	u, err := j.unstructured(obj)
	if err != nil {
		ruled = malformed(err)
	} else if match, ok := j.Rule(u); !ok {
		return false
	} else if ruled = match; !match.State.valid() {
		ruled = verdict(Unknown, "InvalidState", fmt.Sprintf("a rule gave %q, which is not a state", match.State))
	}
	if err == nil && ruled.State != v.State {
		status := fields(u.Object).child("status")
		v.Since = cmp.Or(sinceByConditions(conditionsOf(status), ruled), sinceByEnd(status, ruled))
	}
	v.State, v.Reason, v.Message = ruled.State, ruled.Reason, ruled.Message
	v.Guessed, v.Killed, v.Uncounted, v.Crashed = false, false, false, false
	if !builtInGroups[j.Kind.Group] {
		v.Nature = LongLived
		if v.State == Ready && v.Reason == noStatusExpected {
			v.Nature = Passive
		}
	}
	return true
}

func (j Judge) unstructured(obj runtime.Object) (*unstructured.Unstructured, error) {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return u, nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, err
	}
	// Metadata arrives as kind PartialObjectMetadata, and protobuf with none.
	content["kind"] = j.Kind.Kind
	return &unstructured.Unstructured{Object: content}, nil
}

func verdict(state State, reason, message string) Verdict {
	return Verdict{State: state, Reason: reason, Message: message}
}

// since returns v with the time at which its state began.
func (v Verdict) since(t metav1.Time) Verdict {
	v.Since = unix(&t)
	return v
}

func unix(t *metav1.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

// Verdicts that many kinds share.
var (
	exists      = verdict(Ready, "Exists", "")
	available   = verdict(Ready, "ReplicasAvailable", "")
	noStatus    = verdict(Pending, "NoStatus", "its controller has not reported yet")
	unobserved  = verdict(Pending, "GenerationNotObserved", "its controller has not yet seen the latest spec")
	terminating = verdict(Pending, "Terminating", "being deleted")
)

func longLived(v Verdict) Verdict {
	v.Nature = LongLived
	return v
}

func malformed(err error) Verdict { return verdict(Unknown, "Malformed", err.Error()) }

const (
	maxMessage = 256
	maxReason  = 128
	ellipsis   = "…"
)

// Clip makes message one line of valid UTF-8 with no control characters, of at
// most 256 bytes. A cut is marked with an ellipsis, and is a copy, so that a
// huge message is not kept alive.
func Clip(message string) string { return clip(message, maxMessage) }

func clip(s string, limit int) string {
	if len(s) <= limit && plain(s) {
		return s
	}
	out := make([]byte, 0, maxMessage+2*utf8.UTFMax)
	gap := false
	for _, r := range s {
		if unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			gap = len(out) > 0
			continue
		}
		if gap {
			out, gap = append(out, ' '), false
		}
		if out = utf8.AppendRune(out, r); len(out) > limit {
			end := limit - len(ellipsis)
			for !utf8.RuneStart(out[end]) {
				end--
			}
			return strings.TrimSuffix(string(out[:end]), " ") + ellipsis
		}
	}
	return string(out)
}

// plain reports whether s is printable ASCII words with single spaces between.
func plain(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return false
		}
	}
	return true
}
