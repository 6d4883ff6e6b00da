package v1alpha1

import (
	"bytes"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Declaration holds the children that Brood creates for a parent.
type Declaration struct {
	// Suspend starts nothing new, and leaves what runs. The annotation
	// brood.dev/suspend: "true" does the same for one parent of any kind.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// SuspendWhen is a CEL expression over `parent` that suspends it while true.
	// A missing field counts as false.
	// +optional
	SuspendWhen string `json:"suspendWhen,omitempty"`

	// Adopt takes over the history and the children that an earlier parent of this
	// kind and name has left without an owner, as after a restore or an orphaning delete.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// Schedule starts a round, one pass over the steps that run once, at each
	// firing. Without it there is one round, which starts at once.
	// +optional
	Schedule *Schedule `json:"schedule,omitempty"`

	// RoundTimeout cancels a round that takes longer, not counting the time for
	// which the parent is suspended. It may hold ${= CEL } over `parent`.
	// +optional
	RoundTimeout Duration `json:"roundTimeout,omitempty"`

	// Defaults are inherited by every child that has a `job`.
	// +optional
	Defaults *Job `json:"defaults,omitempty"`

	// Groups give several children one name, dependencies and defaults.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Groups []Group `json:"groups,omitempty"`

	// Children are created in the parent's namespace, each once its dependencies
	// are met. Children and groups share one set of names.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Children []Child `json:"children,omitempty"`
}

// StepName is the name of a declared child or group.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
type StepName = string

// Group gives several children one name, dependencies and defaults.
type Group struct {
	// Name is what children give as their `group`, or list in `dependsOn`.
	Name StepName `json:"name"`

	// DependsOn lists the children and groups that every member waits for.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=512
	DependsOn []StepName `json:"dependsOn,omitempty"`

	// Defaults are inherited by every member that has a `job`, and override the parent's.
	// +optional
	Defaults *Job `json:"defaults,omitempty"`
}

// Child declares one object, or one for each item of forEach.
//
// +kubebuilder:validation:XValidation:rule="has(self.job) != has(self.template)",message="give either job or template"
// +kubebuilder:validation:XValidation:rule="!has(self.updatePolicy) || !(has(self.job) || has(self.repeat) || has(self.runOnce) && self.runOnce) || self.updatePolicy == 'Never'",message="a run-once child is never updated: remove updatePolicy"
// +kubebuilder:validation:XValidation:rule="!has(self.repeat) || !has(self.runOn) || self.runOn == 'Success'",message="runOn is for steps that do not repeat: remove runOn or repeat"
// +kubebuilder:validation:XValidation:rule="!has(self.repeat) || !has(self.rerun)",message="a step that repeats gets changes at its next run: remove rerun"
type Child struct {
	// Name identifies the child. Under another name it would run again.
	Name StepName `json:"name"`

	// Group names the group that the child belongs to.
	// +optional
	Group StepName `json:"group,omitempty"`

	// DependsOn lists the children and groups that must be Ready or Succeeded
	// first, unless runOn says otherwise. A PersistentVolumeClaim need only exist.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=512
	DependsOn []StepName `json:"dependsOn,omitempty"`

	// RunOn says how the dependencies of a step that runs once must have ended:
	// all well (Success, the default), in any way (Always), or at least one
	// badly (Failure).
	// +optional
	RunOn RunOn `json:"runOn,omitempty"`

	// Approval holds the child, once its dependencies are met, until `kubectl brood approve`.
	// +optional
	Approval bool `json:"approval,omitempty"`

	// Rerun, if OnChange, runs the step again whenever its rendered object
	// changes, and then the steps that depend on it.
	// +optional
	Rerun Rerun `json:"rerun,omitempty"`

	// When is a CEL expression over `parent`, `steps`, `round`, and `item` under forEach.
	// Where it is false the child is left out.
	// +optional
	When string `json:"when,omitempty"`

	// ForEach makes one instance of the child for each item.
	// +optional
	ForEach *ForEach `json:"forEach,omitempty"`

	// Parallelism is the most instances that may be under way at once. The
	// default is all of them.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Parallelism int32 `json:"parallelism,omitempty"`

	// Retries is the number of further tries after a failure. Raising it resumes
	// failed and aborted work. A child that repeats is always tried again.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Retries int32 `json:"retries,omitempty"`

	// Repeat runs each instance of a run-once child again and again.
	// +optional
	Repeat *Repeat `json:"repeat,omitempty"`

	// Job is shorthand for a Job with one container.
	// +optional
	Job *Job `json:"job,omitempty"`

	// Template is a whole object, whose strings may hold ${= CEL } over `parent`,
	// `item`, `steps` and `round`. Its name is optional.
	// +optional
	// +kubebuilder:validation:Type=object
	Template *Value `json:"template,omitempty"`

	// RunOnce treats the template like a Job: each try is a new object, whose
	// result is stored. Jobs, and Pods that do not always restart, need not say so.
	// +optional
	RunOnce bool `json:"runOnce,omitempty"`

	// UpdatePolicy says whether a long-lived child is kept as declared (Apply,
	// the default), or left alone once it exists (Never).
	// +optional
	// +kubebuilder:validation:Enum=Apply;Never
	UpdatePolicy UpdatePolicy `json:"updatePolicy,omitempty"`

	// Seed gives the results of runs from before Brood, so that they are not
	// repeated. It counts only for instances that have no history yet.
	// +optional
	Seed *Seed `json:"seed,omitempty"`
}

// RunOn says how a step's dependencies must have ended for it to run.
// +kubebuilder:validation:Enum=Success;Failure;Always
type RunOn string

// The values of runOn.
const (
	RunOnSuccess RunOn = "Success"
	RunOnFailure RunOn = "Failure"
	RunOnAlways  RunOn = "Always"
)

// Rerun says when a step that has ended runs again within its round.
// +kubebuilder:validation:Enum=OnChange
type Rerun string

// RerunOnChange runs a step again when its rendered object changes.
const RerunOnChange Rerun = "OnChange"

// UpdatePolicy says how an existing child follows what is wanted of it.
type UpdatePolicy string

// The update policies.
const (
	UpdateApply UpdatePolicy = "Apply"
	UpdateNever UpdatePolicy = "Never"
	// UpdateRecreate is for the children of a hook only.
	UpdateRecreate UpdatePolicy = "Recreate"
)

// ForEach gives the items of a child, by either items or expression. Equal
// items are one instance.
//
// +structType=atomic
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type ForEach struct {
	// Items are values of any type. Each instance sees its own as `item`.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2000
	Items []Value `json:"items,omitzero"`

	// Expression is a CEL expression over `parent`, `steps` and `round` that gives the list of items.
	// +optional
	Expression string `json:"expression,omitempty"`
}

// Duration is a span of time such as 90m, 1.5h or "2 weeks 3 days", or ${= CEL } that gives one.
// +kubebuilder:validation:MaxLength=1024
// +kubebuilder:validation:XValidation:rule=`self.contains('${=') || self.matches('(?i)^ *[+]?(0|([0-9]*[.]?[0-9]* *([nuµμm]s|s(ec(ond)?s?)?|m(in(ute)?s?)?|h((ou)?rs?)?|d(a?ys?)?|w((ee)?ks?)?)[ ,]*)+) *$')`,messageExpression=`'"' + self + '" is not a duration: give each number a unit, as in 90m, 1h 30m or 2 weeks 3 days'`
type Duration = string

// Repeat says how often each instance runs.
type Repeat struct {
	// Every is the time from an instance's last success to its next run, at
	// least 1s: for example 90m, 1.5h or "2 weeks 3 days". It may hold ${= CEL }.
	Every Duration `json:"every"`

	// FailureCoolOff is the time from a failure to the next try. By default it
	// doubles from 10s up to `every`. It may hold ${= CEL }.
	// +optional
	FailureCoolOff Duration `json:"failureCoolOff,omitempty"`
}

// Job is shorthand for a Job with one container. Any string may hold ${= CEL }
// over `parent`, `item`, `steps` and `round`, and one expression may stand for a whole list or map.
//
// +structType=atomic
type Job struct {
	// Image is the container's image.
	// +optional
	Image string `json:"image,omitempty"`
	// Command is a list that replaces the image's entry point. The innermost wins.
	// +optional
	Command *Value `json:"command,omitempty"`
	// Args is a list of arguments. The innermost wins.
	// +optional
	Args *Value `json:"args,omitempty"`
	// Env is a list as in a container, merged with inherited entries by name.
	// +optional
	Env *Value `json:"env,omitempty"`
	// EnvFrom is a list as in a container, appended to the inherited one.
	// +optional
	EnvFrom *Value `json:"envFrom,omitempty"`
	// Resources holds requests and limits as in a container, merged with inherited ones.
	// +optional
	Resources *Value `json:"resources,omitempty"`
	// ImagePullPolicy is Always, IfNotPresent or Never.
	// +optional
	// +kubebuilder:validation:Pattern=`^(Always|IfNotPresent|Never)$|\$\{=`
	ImagePullPolicy string `json:"imagePullPolicy,omitempty"`
	// Volumes is a list as in a Pod, merged with inherited entries by name.
	// +optional
	Volumes *Value `json:"volumes,omitempty"`
	// VolumeMounts is a list as in a container, merged with inherited entries by mountPath.
	// +optional
	VolumeMounts *Value `json:"volumeMounts,omitempty"`
	// ServiceAccountName is the Pod's service account.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// ImagePullSecrets is a list as in a Pod, merged with inherited entries by name.
	// +optional
	ImagePullSecrets *Value `json:"imagePullSecrets,omitempty"`
	// NodeSelector is a map as in a Pod, merged with the inherited one.
	// +optional
	NodeSelector *Value `json:"nodeSelector,omitempty"`
	// Tolerations is a list as in a Pod, appended to the inherited one.
	// +optional
	Tolerations *Value `json:"tolerations,omitempty"`
	// RestartPolicy is Never, the default, or OnFailure.
	// +optional
	// +kubebuilder:validation:Pattern=`^(Never|OnFailure)$|\$\{=`
	RestartPolicy string `json:"restartPolicy,omitempty"`
	// Labels is a map for the Job and its Pod, merged with the inherited one.
	// +optional
	Labels *Value `json:"labels,omitempty"`
	// Annotations is a map for the Job and its Pod, merged with the inherited one.
	// +optional
	Annotations *Value `json:"annotations,omitempty"`
	// Timeout fails a try that takes longer, for example 90m or "1h 30m".
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
	// TTLSecondsAfterFinished deletes the Job that long after it has ended. Its result remains.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`\$\{=`
	TTLSecondsAfterFinished *intstr.IntOrString `json:"ttlSecondsAfterFinished,omitempty"`
	// Pod holds any fields of a Pod's spec but containers, merged with inherited
	// ones at every depth. The job's other fields win over it.
	// +optional
	Pod *Value `json:"pod,omitempty"`
	// Container holds any fields of a container, merged with inherited ones at
	// every depth. The job's other fields win over it.
	// +optional
	Container *Value `json:"container,omitempty"`
}

// Seed gives the results of runs from before Brood. It is part of the spec, so
// that it cannot arrive after the work that it is meant to prevent.
//
// +structType=atomic
// +kubebuilder:validation:XValidation:rule="!(has(self.runs) && has(self.expression))",message="give either runs or expression"
type Seed struct {
	// Runs has one entry for each instance that has run. A step that has finished
	// needs only lastSuccess.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2000
	Runs []SeedRun `json:"runs,omitempty"`

	// Expression is a CEL expression over `parent` that gives such a list, for
	// example from the status that another operator left.
	// +optional
	Expression string `json:"expression,omitempty"`
}

// SeedRun is the past of one instance.
type SeedRun struct {
	// Item is the instance's item. A child without forEach has none.
	// +optional
	Item *Value `json:"item,omitempty"`
	// LastSuccess is when it last ended well.
	// +optional
	LastSuccess *metav1.Time `json:"lastSuccess,omitempty"`
	// LastFailure is when it last ended badly.
	// +optional
	LastFailure *metav1.Time `json:"lastFailure,omitempty"`
	// FailuresInARow is the number of failures since the last success.
	// +optional
	// +kubebuilder:validation:Minimum=0
	FailuresInARow int32 `json:"failuresInARow,omitempty"`
}

// Value is any JSON value.
// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields
type Value struct {
	// Raw is the value's JSON.
	Raw []byte `json:"-"`
}

// ValueOf encodes v.
func ValueOf(v any) (*Value, error) {
	raw, err := json.Marshal(v)
	return &Value{Raw: raw}, err
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	if len(v.Raw) == 0 {
		return []byte("null"), nil
	}
	return v.Raw, nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(raw []byte) error {
	v.Raw = bytes.Clone(raw)
	return nil
}
