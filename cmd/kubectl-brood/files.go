package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/inspect"
)

// files are the -f and -R of every command that reads manifests.
type files struct {
	paths     []string
	recursive bool
}

func addFileFlags(cmd *cobra.Command) *files {
	f := &files{}
	cmd.Flags().StringSliceVarP(&f.paths, "filename", "f", nil, "YAML or JSON file, folder, or - for standard input; may be repeated")
	cmd.Flags().BoolVarP(&f.recursive, "recursive", "R", false, "read folders within folders too")
	return f
}

// read returns the good documents beside the errors of the bad. With no document
// there is always an error.
func (f *files) read(cmd *cobra.Command, args []string) ([]manifest.Document, error) {
	if len(f.paths) == 0 {
		return nil, errors.New("name the objects with -f FILE, or -f - for standard input")
	}
	// A shell turns -f *.yaml into one flag and many arguments.
	documents, err := manifest.Read(append(f.paths, args...), cmd.InOrStdin(), f.recursive)
	if len(documents) == 0 {
		return nil, cmp.Or(err, errors.New("the input holds no objects"))
	}
	return documents, err
}

// refs names the objects of the files. One bad document fails them all, or a
// wait could end well with an object unseen.
func (f *files) refs(cmd *cobra.Command, args []string, namespace string) (refs []inspect.Ref, _ error) {
	documents, err := f.read(cmd, args)
	for _, d := range documents {
		kind := d.Object.GroupVersionKind()
		if d.Object.GetName() == "" {
			err = errors.Join(err, fmt.Errorf("%s: this %s has no metadata.name: give what kubectl create -o yaml printed", d.Position, kind.Kind))
		}
		refs = append(refs, inspect.Ref{APIGroup: kind.Group, Kind: kind.Kind, Namespace: cmp.Or(d.Object.GetNamespace(), namespace), Name: d.Object.GetName()})
	}
	return refs, err
}

// name is a short one for all the files.
func (f *files) name(args []string) string {
	name := filepath.Base(f.paths[0])
	if f.paths[0] == "-" {
		name = "stdin"
	}
	if more := len(f.paths) + len(args) - 1; more > 0 {
		name += fmt.Sprint("+", more)
	}
	return name
}

func describe(d manifest.Document) string {
	return fmt.Sprintf("%s: %s %s", d.Position, d.Object.GetKind(), d.Object.GetName())
}

func warn(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("warning:", output.Printable(fmt.Sprintf(format, args...)))
}

// writeManifest writes an object so that kubectl can read many in a row.
func writeManifest(cmd *cobra.Command, as *format, comment string, object any) error {
	if as.json() {
		return output.JSONLine(cmd.OutOrStdout(), object)
	}
	return output.YAMLDocument(cmd.OutOrStdout(), comment, object)
}
