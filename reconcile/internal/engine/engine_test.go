package engine

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/watch"
)

func TestAForbiddenSelectionOfAnyUseIsAnUnreadableKind(t *testing.T) {
	for use, want := range map[string]int{index.ForSelection: 1, index.ForWholeSelection: 1, index.ForSecretData: 1, index.ForCauses: 0} {
		e := &Engine{index: index.New()}
		e.current.Store(&current{})
		e.reporter = newReporter(e)
		t.Cleanup(e.reporter.queue.ShutDown)
		e.index.Apply(index.Event{Source: watch.Source{Kind: schema.GroupKind{Kind: "Secret"}, Namespace: "home", Use: use}, State: watch.Forbidden})
		if got := e.reading().UnreadableKinds; got != want {
			t.Errorf("%s: %d kinds are unreadable, want %d", use, got, want)
		}
	}
}
