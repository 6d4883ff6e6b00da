package harness_test

import (
	"testing"

	"brood.dev/brood/test/harness"
)

func TestBroodServesOnlyItsOwnTestsConfiguration(t *testing.T) {
	t.Parallel()
	e, neighbour := harness.New(t), harness.New(t)
	b := e.StartBrood("--child-kinds=Pod")

	// The kinds do not exist, so a Brood that sees one of these says so at once.
	for _, document := range []string{
		`{apiVersion: brood.dev/v1alpha1, kind: ParentKind, metadata: {name: %[1]s}, spec: {parent: {apiVersion: %[1]s.example.com/v1, kind: Missing}}}`,
		`{apiVersion: brood.dev/v1alpha1, kind: HealthRule, metadata: {name: %[1]s}, spec: {kind: Missing.%[1]s.example.com, rules: [{state: Ready}]}}`,
	} {
		theirs, ours := neighbour.Apply(document, neighbour.Namespace), e.Apply(document, e.Namespace)
		e.WaitVerdict(ours.Ref(), "UnknownKind")
		b.Settle()
		if status := e.Get(theirs.Ref()).Status(); len(status.Conditions) > 0 {
			t.Errorf("Brood judged another test's %s: %v", theirs.GetKind(), status.Conditions)
		}
	}
}
