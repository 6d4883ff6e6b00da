package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// requester is a command that stores a request in a parent's history.
type requester struct {
	// ask makes the request. The child may be empty.
	ask func(sight *inspect.Sight, child string) (*inspect.Request, error)
	// tell says what was asked, in words and for JSON.
	tell func(parent inspect.Ref, r *inspect.Request) (text string, asJSON any)
	// suits says which children to complete. It is nil if the command takes none.
	suits func(*inspect.Node) bool
}

func (r requester) command(c cluster, cmd *cobra.Command) *cobra.Command {
	subject, format := addSubject(cmd, c), addFormatFlag(cmd, "text", "json")
	if r.suits != nil {
		subject.completeChild(cmd, r.suits)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		child, began := "", time.Now()
		if r.suits != nil {
			args, child = args[:1], strings.Join(args[1:], "")
		}
		return subject.follow(cmd.Context(), args, func(sight *inspect.Sight) (bool, error) {
			request, err := r.ask(sight, child)
			if err == nil {
				err = store(cmd.Context(), c, request)
			}
			if apierrors.IsConflict(err) || errors.Is(err, inspect.ErrNoHistory) && time.Since(began) < doubtTime {
				return false, nil // the newer history is on its way
			} else if err != nil {
				return false, err
			}
			if sight.Family.Suspended {
				warn(cmd, "%s is suspended, so nothing starts before kubectl brood resume", sight.Ref)
			}
			text, asJSON := r.tell(sight.Ref, request)
			if format.json() {
				return true, output.JSONLine(cmd.OutOrStdout(), asJSON)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), output.Printable(sight.String()+": "+text))
			return true, err
		})
	}
	return cmd
}

func store(ctx context.Context, c cluster, request *inspect.Request) error {
	client, err := c.client(v1alpha1.GroupVersion.WithResource("runhistories"), request.History.Namespace)
	if err != nil {
		return err
	}
	return request.Store(ctx, client, fieldManager)
}
