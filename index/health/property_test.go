package health

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

type protobufObject interface {
	runtime.Object
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// choices holds the strings that the rules look for, by the name of their field.
var choices = map[string][]string{
	"Phase":         {"", "Pending", "Running", "Running", "Succeeded", "Failed", "Bound", "Lost", "Terminating"},
	"RestartPolicy": {"", "Always", "Never", "OnFailure"},
	"Type":          {"Ready", "PodScheduled", "Complete", "Failed", "Progressing", "ReplicaFailure", "OnDelete", "LoadBalancer", "AbleToScale"},
	"Status":        {"True", "False", "Unknown"},
	"Reason":        {"", "", "CrashLoopBackOff", "ErrImagePull", "OOMKilled"},
	"Message":       {"", "two\nlines é"},
	"APIVersion":    {"apps/v1"},
	"Kind":          {"Deployment", "ReplicaSet"},
}

// fill gives v small random values, down to the given depth.
func fill(r *rand.Rand, name string, v reflect.Value, depth int) {
	switch {
	case depth == 0 || !v.CanSet() || slices.Contains([]string{"TypeMeta", "ManagedFields", "Template", "JobTemplate"}, name):
	case v.Type() == reflect.TypeFor[metav1.Time]():
		v.Set(reflect.ValueOf(metav1.Unix(1+r.Int63n(2000), 0)))
	case v.Kind() == reflect.Struct && v.Type().Name() != "IntOrString":
		for i := range v.NumField() {
			fill(r, v.Type().Field(i).Name, v.Field(i), depth-1)
		}
	case v.Kind() == reflect.Pointer && r.Intn(3) == 0:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, name, v.Elem(), depth)
	case v.Kind() == reflect.Slice:
		n := r.Intn(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(r, name, v.Index(i), depth)
		}
	case v.Kind() == reflect.String && choices[name] != nil:
		v.SetString(choices[name][r.Intn(len(choices[name]))])
	case v.Kind() == reflect.Bool:
		v.SetBool(r.Intn(2) == 0)
	case v.CanInt():
		v.SetInt(r.Int63n(3))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newScheme(t testing.TB) *runtime.Scheme {
	t.Helper()
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme,
		networkingv1.AddToScheme, autoscalingv2.AddToScheme, policyv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	return scheme
}

func TestProtobufAndJSONGetTheSameVerdict(t *testing.T) {
	scheme := newScheme(t)
	for kind, rule := range kindRules {
		gvk := kind.WithVersion(rule.typedVersion)
		if !Typed(gvk) {
			continue
		}
		t.Run(kind.String(), func(t *testing.T) {
			r, j, states := rand.New(rand.NewSource(1)), Judge{Kind: kind}, map[State]bool{}
			for range 200 {
				original, typed := must(scheme.New(gvk)).(protobufObject), must(scheme.New(gvk)).(protobufObject)
				fill(r, "", reflect.ValueOf(original).Elem(), 6)
				text, loose := must(json.Marshal(original)), &unstructured.Unstructured{}
				if err := errors.Join(typed.Unmarshal(must(original.Marshal())), kjson.Unmarshal(text, &loose.Object)); err != nil {
					t.Fatal(err)
				}
				a, b := j.Verdict(typed), j.Verdict(loose)
				if a != b || a.State == Unknown {
					t.Fatalf("protobuf gives %+v, and JSON %+v, for %s", a, b, text)
				}
				states[a.State] = true
			}
			if len(states) < 2 {
				t.Errorf("the random objects reached only %v", states)
			}
		})
	}
}

var (
	oddKeys = []string{"", "conditions", "conditions", "type", "status", "phase", "state", "reason", "message", "ready", "error",
		"replicas", "readyReplicas", "observedGeneration", "active", "paused", "part", "é"}
	oddWords = append(slices.Sorted(maps.Keys(wordTones)), "", " ", "True", "False", "Ready", "NotReady", "1/0", "\xff\x1b")
)

func oddValue(r *rand.Rand, depth int) any {
	switch n := r.Intn(3 + 4*min(depth, 1)); n {
	case 0:
		return []any{nil, true, false, int64(-1), int64(2), 1.5, 1e300}[r.Intn(7)]
	case 1:
		return oddWords[r.Intn(len(oddWords))]
	case 2:
		return oddWords[len(oddWords)-1-r.Intn(8)]
	case 3:
		return []any{oddValue(r, depth-1), oddValue(r, depth-1)}
	}
	m := map[string]any{}
	for range r.Intn(8) {
		m[oddKeys[r.Intn(len(oddKeys))]] = oddValue(r, depth-1)
	}
	return m
}

func TestAnyCustomStatusGetsOneVerdictThatIsNeverFailed(t *testing.T) {
	r, j := rand.New(rand.NewSource(1)), Judge{Kind: schema.ParseGroupKind(widget), HasStatus: true}
	for range 3000 {
		obj := &unstructured.Unstructured{Object: map[string]any{"spec": oddValue(r, 1), "status": oddValue(r, 4)}}
		before := obj.DeepCopy()
		v := j.Verdict(obj)
		checkText(t, v.Reason)
		checkText(t, v.Message)
		if v.State == Failed || v.State == Unknown || v.Reason == "" || v != j.Verdict(obj) || !reflect.DeepEqual(before, obj) {
			t.Fatalf("%+v, then %+v, for %v", v, j.Verdict(obj), before)
		}
	}
}

func FuzzVerdict(f *testing.F) {
	kinds := append(slices.SortedFunc(maps.Keys(kindRules), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) }),
		schema.ParseGroupKind(widget))
	r, scheme := rand.New(rand.NewSource(1)), newScheme(f)
	for i, kind := range kinds {
		for range 4 {
			seed := any(map[string]any{"spec": oddValue(r, 1), "status": oddValue(r, 4)})
			if typed, err := scheme.New(kind.WithVersion(kindRules[kind].typedVersion)); err == nil {
				fill(r, "", reflect.ValueOf(typed).Elem(), 6)
				seed = typed
			}
			f.Add(uint8(i), must(json.Marshal(seed)))
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, text []byte) {
		obj := &unstructured.Unstructured{}
		if kjson.Unmarshal(text, &obj.Object) != nil {
			return
		}
		j, before := Judge{Kind: kinds[int(kind)%len(kinds)], HasStatus: true}, obj.DeepCopy()
		v := j.Verdict(obj)
		checkText(t, v.Reason)
		checkText(t, v.Message)
		checkText(t, v.Probation.Message)
		guessed := j.Kind.String() == widget && (v.State == Failed || v.State == Unknown)
		if !v.State.valid() || guessed || v.Reason == "" || v.Reason == "RulePanicked" || v != j.Verdict(obj) || !reflect.DeepEqual(before, obj) {
			t.Errorf("as a %s: %+v, then %+v", j.Kind, v, j.Verdict(obj))
		}
	})
}
