package v1alpha1

// Labels that tie a child to its parent.
const (
	// LabelParent holds the name or UID of a Parent.
	LabelParent = "brood.dev/parent"
	// LabelParentNamespace holds the parent's namespace, where it is not the child's.
	LabelParentNamespace = "brood.dev/parent-namespace"
	// LabelChild holds the name under which a child was declared.
	LabelChild = "brood.dev/child"
	// LabelPrefixParentKind, followed by a ParentKind's name, is its default label.
	LabelPrefixParentKind = "parent.brood.dev/"
)

// Labels by which Brood knows the objects that it has created.
const (
	// LabelInstance holds a digest of the parent's UID, the child's name and the item.
	LabelInstance = "brood.dev/instance"
	// LabelTry holds the number of a try, from 1.
	LabelTry = "brood.dev/try"
	// LabelRound holds the number of a try's round, where rounds are recorded.
	LabelRound = "brood.dev/round"
	// LabelApplied holds a digest of what was last applied to a long-lived child.
	LabelApplied = "brood.dev/applied"
)

// LabelHistoryOf holds, on a RunHistory, the UID of its parent.
const LabelHistoryOf = "brood.dev/history-of"

// LabelHeldByHook is on a parent that has FinalizerHook, so that it can be found
// and released once its ParentKind is gone.
const LabelHeldByHook = "brood.dev/held-by-hook"

// AnnotationSuspend acts like spec.suspend when it is "true" on a parent of any kind.
const AnnotationSuspend = "brood.dev/suspend"

// AnnotationWithheldTTL holds a Job's ttlSecondsAfterFinished until its output is stored.
const AnnotationWithheldTTL = "brood.dev/withheld-ttl"

// Finalizers that Brood sets.
const (
	// FinalizerResult holds a try until its result is stored.
	FinalizerResult = "brood.dev/result"
	// FinalizerHook holds a parent until its finalize hook lets it go.
	FinalizerHook = "brood.dev/hook"
)

// Condition types.
const (
	// ConditionReady is true of a parent that is Ready or Succeeded, and of a
	// ParentKind or HealthRule that works.
	ConditionReady = "Ready"
	// ConditionComplete is true of a parent that is Succeeded.
	ConditionComplete = "Complete"
	// ConditionStalled is true of a parent that is Failed.
	ConditionStalled = "Stalled"
)
