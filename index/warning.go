package index

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index/health"
	"brood.dev/brood/watch"
)

// EventKind is the kind whose objects become Warnings.
var EventKind = schema.GroupKind{Kind: "Event"}

// ReasonFailedCreate is that of the Event by which a workload says that its Pods are refused.
const ReasonFailedCreate = "FailedCreate"

// Warning is a Warning Event about an object.
type Warning struct {
	// Namespace and Name are the Event's own.
	Namespace, Name string
	About           types.UID
	Reason, Message string
	// First and Last are when it was seen, in Unix seconds.
	First, Last int64
	// Combined marks the Event in which a sender merges others. Each repeat may reword it.
	Combined bool `json:",omitempty"`
}

// Equal reports whether other is the same record.
func (w *Warning) Equal(other Row) bool {
	o, ok := other.(*Warning)
	return ok && *w == *o
}

func (w *Warning) table() string { return warningTable }
func (w *Warning) key() []byte   { return key(w.Namespace, string(w.About), w.Name) }

// Compare puts first the Warning that explains an object best. It ignores Last,
// so that Events which repeat in turn do not take each other's place.
func (w *Warning) Compare(o *Warning) int {
	rank := func(w *Warning) (rank int) {
		if w.Reason != ReasonFailedCreate {
			rank += 2
		}
		if w.Combined {
			rank++
		}
		return rank
	}
	return cmp.Or(cmp.Compare(rank(w), rank(o)), cmp.Compare(o.First, w.First), cmp.Compare(o.Name, w.Name))
}

// Warnings returns those that a namespace has about an object.
func (s Snapshot) Warnings(namespace string, about types.UID) iter.Seq[*Warning] {
	return rows[*Warning](s.txn, warningTable, byKey, namespace, string(about))
}

// WarningSpec returns the watch of Warning Events. Where a namespace has many,
// it calls needed for the objects whose Warning must stay.
func WarningSpec(resource watch.Resource, namespace string, needed func() map[types.UID]bool) watch.Spec[Row] {
	return watch.Spec[Row]{
		Resource: resource, Namespace: namespace, Use: ForCauses, Form: watch.Typed,
		Fields:  fields.OneTermEqualSelector("type", corev1.EventTypeWarning).String(),
		Project: func(obj watch.Object) Row { return warningOf(typed[corev1.Event](obj)) },
		Trim:    func(rows map[types.NamespacedName]Row, size int) { trimWarnings(rows, size, needed()) },
	}
}

const combinedPrefix = "(combined from similar events): "

// generatedName matches the name of a Pod that was never made, which is another at each try.
var generatedName = regexp.MustCompile(`((?:pods|Pod) "[^"]*)[bcdfghjklmnpqrstvwxz2456789]{5}"`)

// warningOf leaves out Brood's own Events, and those of the scheduler, whose
// word is in the Pod's status for exactly as long as it holds.
func warningOf(event *corev1.Event) Row {
	about := event.InvolvedObject.UID
	own := event.Source.Component == fieldManager || event.ReportingController == fieldManager
	if own || event.Reason == "FailedScheduling" || about == "" || len(about) > 64 || strings.ContainsRune(string(about), 0) {
		return nil
	}
	message, combined := strings.CutPrefix(event.Message, combinedPrefix)
	if event.Reason == ReasonFailedCreate && event.InvolvedObject.Kind != "StatefulSet" {
		message = generatedName.ReplaceAllString(message, `$1*"`)
	}
	w := &Warning{
		Namespace: event.Namespace, Name: event.Name, About: about, Combined: combined,
		Reason: cmp.Or(health.ClipReason(event.Reason), corev1.EventTypeWarning), Message: health.ClipChain(message),
	}
	w.First = cmp.Or(event.FirstTimestamp, metav1.Time(event.EventTime), event.LastTimestamp, event.CreationTimestamp).Unix()
	if w.Last = max(w.First, event.LastTimestamp.Unix()); event.Series != nil {
		w.Last = max(w.Last, event.Series.LastObservedTime.Unix())
	}
	return w
}

// trimWarnings leaves one Warning for each object, and then drops the oldest of
// those that nobody needs, until no more than size of them remain.
func trimWarnings(rows map[types.NamespacedName]Row, size int, needed map[types.UID]bool) {
	best := map[types.UID]*Warning{}
	for _, row := range rows {
		if w, ok := row.(*Warning); ok && (best[w.About] == nil || w.Compare(best[w.About]) < 0) {
			best[w.About] = w
		}
	}
	clear(rows)
	var spare []*Warning
	for about, w := range best {
		if rows[types.NamespacedName{Namespace: w.Namespace, Name: w.Name}] = w; !needed[about] {
			spare = append(spare, w)
		}
	}
	slices.SortFunc(spare, func(a, b *Warning) int { return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(b.Name, a.Name)) })
	for _, w := range spare[min(size, len(spare)):] {
		delete(rows, types.NamespacedName{Namespace: w.Namespace, Name: w.Name})
	}
}
