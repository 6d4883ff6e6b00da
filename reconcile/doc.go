// Package reconcile keeps parents' statuses true to their children.
//
// An [Operator] does so for a kind of yours, by one function from a parent and
// all its children to its status. [Run] is the whole of Brood, as the brood
// command runs it. Either way, the watches, the debounce, the retries and safety
// through restarts come with it. Logs go to the context's klog logger.
package reconcile
