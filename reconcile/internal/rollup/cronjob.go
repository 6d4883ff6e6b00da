package rollup

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

var cronJobs = schema.GroupKind{Group: "batch", Kind: "CronJob"}

// cronJobRef has the Job's namespace, since an owner reference counts only within that.
type cronJobRef struct {
	namespace string
	uid       types.UID
}

// finishedJobOf returns the CronJob of a row that is one of its finished Jobs.
func finishedJobOf(row *index.Child) (cronJobRef, bool) {
	owner, ok := row.Controller()
	return cronJobRef{row.Namespace, owner.UID}, ok && owner.GroupKind() == cronJobs && (row.State == health.Succeeded || row.State == health.Failed)
}

func newestFinishedJobs(rows []*index.Child) map[cronJobRef]*index.Child {
	newest := map[cronJobRef]*index.Child{}
	for _, row := range rows {
		cronJob, finished := finishedJobOf(row)
		if !finished {
			continue
		}
		if best := newest[cronJob]; best == nil || cmp.Or(cmp.Compare(row.Created, best.Created), cmp.Compare(row.Name, best.Name)) > 0 {
			newest[cronJob] = row
		}
	}
	return newest
}
