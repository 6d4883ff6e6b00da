package strict

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestAValueThatDoesNotFitIsNamedWithWhatItsFieldTakes(t *testing.T) {
	const containers = "spec: {containers: [{name: a}, {name: b, %s}]}"
	for _, c := range []struct{ text, path, problem string }{
		{fmt.Sprintf(containers, "command: echo hi"), "spec.containers[1].command", `found "echo hi", want a list of strings, such as [a, b]`},
		{fmt.Sprintf(containers, "args: [a, 5]"), "spec.containers[1].args[1]", "found 5, want a string (put it in quotes)"},
		{fmt.Sprintf(containers, "env: {A: b}"), "spec.containers[1].env", "found object, want a list"},
		{fmt.Sprintf(containers, "resources: []"), "spec.containers[1].resources", "found array, want a mapping"},
		{fmt.Sprintf(containers, "resources: {limits: {cpu: 1, memory: 2 GB}}"), "spec.containers[1].resources.limits.memory", `found "2 GB", want a quantity such as 500m or 2Gi`},
		{fmt.Sprintf(containers, "livenessProbe: {httpGet: {port: true}}"), "spec.containers[1].livenessProbe.httpGet.port", "found true, want a whole number or a string"},
		{`spec: {priority: "2"}`, "spec.priority", `found "2", want a whole number, without quotes`},
		{`spec: {priority: 1.5}`, "spec.priority", "found 1.5, want a whole number of at most 32 bits"},
		{`spec: {hostPID: "true"}`, "spec.hostPID", `found "true", want true or false, without quotes`},
		{`spec: {volumes: [{name: v, emptyDir: 1}]}`, "spec.volumes[0].emptyDir", "found 1, want a mapping"},
		{`status: {startTime: 2025/01/31}`, "status.startTime", `found "2025/01/31", want a time such as 2025-01-31T09:00:00Z`},
		{`status: {startTime: 2025}`, "status.startTime", "found 2025, want a time such as 2025-01-31T09:00:00Z"},
	} {
		var value any
		if err := yaml.Unmarshal([]byte(c.text), &value); err != nil {
			t.Fatal(err)
		}
		err, _ := errors.AsType[*FieldError](Check("pod", value, &corev1.Pod{}))
		if path := "pod." + c.path; err == nil || err.Path != path || err.Error() != path+": "+c.problem {
			t.Errorf("%s\n got %v\nwant %s: %s", c.text, err, path, c.problem)
		}
	}
}

func TestUnknownFieldsAreListedAndTheRestIsDecoded(t *testing.T) {
	var secret corev1.Secret
	unknown, err := Decode("a", map[string]any{"Type": "x", "dta": 1, "type": "y"}, &secret)
	if got := fmt.Sprint(unknown); err != nil || secret.Type != "y" || got != `[a: unknown field "Type" a: unknown field "dta"]` || unknown[1].Path != "a.dta" {
		t.Errorf("got %s, %v and the type %q", got, err, secret.Type)
	}
}

func TestTheFirstFaultOfAListIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		list := make([]any, 1+random.IntN(40))
		first := random.IntN(len(list))
		list[first], list[first+random.IntN(len(list)-first)] = "?", "?"
		want := fmt.Sprintf(`[%d]: found "?", want base64 text`, first)
		if err := Check("", list, new([][]byte)); err == nil || err.Error() != want {
			t.Fatalf("got %v, want %s", err, want)
		}
	}
}
