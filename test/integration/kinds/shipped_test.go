package kinds

import (
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
)

func TestShippedRuleStandsBehindTheUsersOwn(t *testing.T) {
	f := prepare(t)
	backups := harness.Kind{Group: "velero.io", Kind: "Backup"}
	monitors := harness.Kind{Group: "monitoring.coreos.com", Kind: "ServiceMonitor"}
	f.Create(backups.PlainCRD(), monitors.CRD())
	f.brood.Args = []string{"--child-kinds=" + backups.String() + "," + monitors.String()}
	f.brood.Start()

	// The conventions would take the Backup for ready, and wait for the monitor's status.
	f.Create(harness.Parent("p"), backups.New("b").ChildOf("p"), monitors.New("m").ChildOf("p"))
	f.WaitProgress("p", "Pending", "1/2")
	f.Patch(backups.Ref("b"), `status: {phase: PartiallyFailed, errors: 9}`)
	f.WaitPhase("p", "Failed")

	f.Create(f.HealthRule("lenient", backups.String()).With(`spec: {rules: [{when: object.status.errors < 3, state: Succeeded}]}`))
	f.Patch(backups.Ref("b"), `status: {errors: 1}`)
	f.WaitPhase("p", "Succeeded")
	f.Patch(backups.Ref("b"), `status: {errors: 5}`)
	if got := f.WaitPhase("p", "Failed").Problems[0].Message; got != "it ended with 5 errors" {
		t.Errorf("the message is %q", got)
	}
	f.brood.ExpectNoWrites(f.brood.Restart)
}

func TestShippedRulesCanBeApplied(t *testing.T) {
	f := prepare(t)
	if got := f.Kubectl("create", "--dry-run=server", "-f", "reconcile/healthrules"); !strings.Contains(got, "restore.velero.io") {
		t.Errorf("kubectl says %s", got)
	}
}
