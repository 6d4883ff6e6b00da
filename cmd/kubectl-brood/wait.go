package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/cmd/kubectl-brood/internal/show"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// doubtTime is how long a wait is stuck on a lagging or Unknown status before it says why.
const doubtTime = 5 * time.Second

var errTimedOut = errors.New("timed out")

func newWaitCommand(c cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait ([KIND/]NAME | -l SELECTOR | -f FILE)",
		Short: "Show progress until a parent, or any other objects, are Ready, Succeeded or Failed",
		Long: `Show progress until a parent, or any other objects, are Ready, Succeeded or Failed.

The exit status is 0 for Ready and Succeeded, 1 for Failed or any error, and 2 if
--timeout passes first. Unless it is 0, the causes are printed. A round that is
under way or asked for is waited for, and the status is 1 if the latest has failed.`,
		Example: `  kubectl apply -f nightly.yaml && kubectl brood wait nightly --timeout 30m
  helm get manifest shop | kubectl brood wait -f - --fail-after 2m`,
	}
	subject, format := addAnySubject(cmd, c), addFormatFlag(cmd, "text", "json")
	timeout := cmd.Flags().Duration("timeout", 0, "give up after this long, such as 90s or 30m; 0 is never")
	failAfter := cmd.Flags().Duration("fail-after", 0, "fail once something has been Degraded for this long; by default, never")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if *timeout < 0 {
			return errors.New("--timeout is negative: give 0 to wait without a limit")
		} else if *timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, *timeout)
			defer cancel()
		}
		w := &waiter{out: &screen{Writer: cmd.OutOrStdout()}, notes: cmd.ErrOrStderr(), json: format.json()}
		if *failAfter < 0 {
			return errors.New("--fail-after is negative: give 0s to fail as soon as something is Degraded")
		} else if cmd.Flags().Changed("fail-after") {
			w.failAfter = failAfter
		}
		err := subject.follow(ctx, args, w.see)
		if err != nil && ctx.Err() != nil {
			err = fmt.Errorf("%w after %s", errTimedOut, *timeout)
		}
		if w.sight == nil || w.json {
			return err
		}
		if errors.Is(err, errTimedOut) || w.failed {
			fmt.Fprint(w.out, "\n", show.Why(w.sight, w.out.style()))
		} else {
			cmd.PrintErr(show.NotParent(w.sight, w.out.style()))
		}
		if !w.noted {
			cmd.PrintErr(show.Notes(w.sight, w.out.style()))
		}
		return err
	}
	return cmd
}

type waiter struct {
	referee
	out   *screen
	notes io.Writer
	json  bool

	sight *inspect.Sight
	said  progress
	// sure is when the wait was last not in doubt, or else began.
	sure   time.Time
	noted  bool
	failed bool
}

// progress is a line of the JSON output, whose names are public.
type progress struct {
	inspect.Ref
	Phase    v1alpha1.State `json:"phase"`
	Progress string         `json:"progress"`
	Message  string         `json:"message"`
}

func (w *waiter) see(sight *inspect.Sight) (done bool, err error) {
	if w.sight == nil || (sight.Family == nil || !sight.Family.Lagging) && sight.State != v1alpha1.StateUnknown {
		w.sure, w.noted = sight.Now, false
	}
	w.sight = sight
	if err := w.say(); err != nil {
		return false, err
	}
	done, err = w.verdict(sight)
	w.failed = err != nil
	return done, err
}

func (w *waiter) say() (err error) {
	sight, style := w.sight, w.out.style()
	now := progress{Ref: sight.Ref, Phase: sight.State}
	now.Progress, now.Message = show.ProgressOf(sight.Node)
	notes := ""
	if sight.Now.Sub(w.sure) > doubtTime {
		notes = show.Notes(sight, style)
	}
	if style.Width > 0 && !w.json {
		w.noted = notes != ""
		return w.out.redraw(show.Tree(sight, style, false) + notes)
	}
	if notes != "" && !w.noted {
		w.noted = true
		fmt.Fprint(w.notes, notes)
	}
	switch {
	case now == w.said:
	case w.json:
		err = output.JSONLine(w.out, now)
	default:
		_, err = io.WriteString(w.out, show.Progress(sight.Node, style))
	}
	w.said = now
	return err
}
