package hooks

import (
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
)

func TestAHookSeesASelectedObjectAndCannotDeleteIt(t *testing.T) {
	f := start(t, `{selector: {app: theirs}}`, says(`{"children": []}`))
	f.Create(harness.NewObject("v1", "ConfigMap", "theirs").Label("app", "theirs").With(`data: {colour: teal}`).ControlledBy(f.waitObserved()))
	f.waitCall("with the selected object whole", func(c call) bool { return strings.Contains(string(c.body), "teal") })
	f.brood.Settle()
	f.Get("configmap/theirs")
}
