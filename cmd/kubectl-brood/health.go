package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
	"brood.dev/brood/watch"
)

type healthOptions struct {
	files     *files
	config    []string
	as        *format
	decidedBy bool
}

func newHealthCommand() *cobra.Command {
	var o healthOptions
	cmd := &cobra.Command{
		Use:   "health -f FILE",
		Short: "Judge the objects in files, with no cluster",
		Long: `Print the state that Brood would give each object, and why.

The exit status is 1 if a file or document cannot be read; the others are judged
all the same. Unhealthy objects alone do not change it.`,
		Example: `  kubectl get pods,certificates -o yaml | kubectl brood health -f -
  kubectl brood health -f backup.yaml --config rules.yaml -o json`,
		RunE: o.run,
	}
	o.files = addFileFlags(cmd)
	cmd.Flags().StringArrayVar(&o.config, "config", nil, "file or folder of HealthRules to try out; may be repeated")
	cmd.Flags().BoolVar(&o.decidedBy, "decided-by", false, "add a column that says what decided: a HealthRule, a shipped rule or the built-in rules")
	o.as = addFormatFlag(cmd, "table", "json")
	return cmd
}

// judged is a line of the JSON output, whose names are public.
type judged struct {
	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Namespace  string          `json:"namespace"`
	Name       string          `json:"name"`
	State      health.State    `json:"state"`
	Reason     string          `json:"reason"`
	Message    string          `json:"message"`
	DecidedBy  inspect.Decider `json:"decidedBy,omitempty"`
}

func (o *healthOptions) run(cmd *cobra.Command, args []string) error {
	out, warnings := cmd.OutOrStdout(), cmd.ErrOrStderr()
	write := o.writeTable
	if o.as.json() {
		write = writeHealthLines
	}
	_, rules, err := manifest.Config(o.config)
	if err != nil {
		return err
	}
	documents, readErr := o.files.read(cmd, args)
	known := kindsAmong(documents)
	ruleFor, err := inspect.HealthRules(rules, known)
	if err != nil {
		return fmt.Errorf("%s: %w", strings.Join(o.config, ", "), err)
	}
	if len(documents) == 0 {
		return readErr
	}
	results := make([]judged, len(documents))
	for i, d := range documents {
		obj := d.Object
		resource := known[slices.IndexFunc(known, func(r watch.Resource) bool { return r.GroupVersionKind() == obj.GroupVersionKind() })]
		v, decider := inspect.Health(obj, resource, ruleFor(resource.GroupKind()))
		results[i] = judged{obj.GetAPIVersion(), obj.GetKind(), obj.GetNamespace(), obj.GetName(), v.State, v.Reason, v.Message, decider}
	}
	if len(o.config) > 0 && len(rules) == 0 {
		fmt.Fprintln(warnings, "warning: --config holds no HealthRule")
	}
	warnOfIdleRules(warnings, rules, documents, known)
	return errors.Join(write(out, results), readErr)
}

// warnOfIdleRules keeps a misspelt spec.kind from passing for a rule that does not match.
func warnOfIdleRules(warnings io.Writer, rules []v1alpha1.HealthRule, documents []manifest.Document, known []watch.Resource) {
	for i, rule := range rules {
		ruleFor, err := inspect.HealthRules(rules[i:i+1], known)
		if err != nil || slices.ContainsFunc(documents, func(d manifest.Document) bool { return ruleFor(d.Object.GroupVersionKind().GroupKind()) != nil }) {
			continue
		}
		text := fmt.Sprintf("HealthRule %s: no object is of kind %q", rule.Name, rule.Spec.Kind)
		if at := slices.IndexFunc(documents, func(d manifest.Document) bool { return strings.EqualFold(d.Object.GetKind(), rule.Spec.Kind) }); at >= 0 {
			text += fmt.Sprintf(": another group has that name too, so write %s", documents[at].Object.GroupVersionKind().GroupKind())
		}
		fmt.Fprintln(warnings, "warning:", output.Printable(text))
	}
}

func writeHealthLines(out io.Writer, results []judged) error {
	for _, r := range results {
		if err := output.JSONLine(out, r); err != nil {
			return err
		}
	}
	return nil
}

func (o *healthOptions) writeTable(out io.Writer, results []judged) error {
	rows := [][]string{{"NAMESPACE", "KIND", "NAME", "STATE", "REASON", "MESSAGE"}}
	for _, r := range results {
		rows = append(rows, []string{r.Namespace, r.Kind, cmp.Or(r.Name, "<none>"), string(r.State), r.Reason, r.Message})
	}
	if o.decidedBy {
		const beforeMessage = 5
		rows[0] = slices.Insert(rows[0], beforeMessage, "DECIDED BY")
		for i, r := range results {
			rows[i+1] = slices.Insert(rows[i+1], beforeMessage, cmp.Or(string(r.DecidedBy), "BuiltIn"))
		}
	}
	if !slices.ContainsFunc(results, func(r judged) bool { return r.Namespace != "" }) {
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	return output.Table(out, rows)
}
