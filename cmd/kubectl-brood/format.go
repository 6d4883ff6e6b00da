package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// format is the value of -o.
type format struct {
	name    string
	choices []string
}

// addFormatFlag makes the first choice the default.
func addFormatFlag(cmd *cobra.Command, choices ...string) *format {
	f := &format{choices[0], choices}
	cmd.Flags().VarP(f, "output", "o", strings.Join(choices, " or "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *format) json() bool { return f.name == "json" }

func (f *format) String() string { return f.name }
func (f *format) Type() string   { return "format" }

func (f *format) Set(name string) error {
	if !slices.Contains(f.choices, name) {
		return fmt.Errorf("use %s", strings.Join(f.choices, " or "))
	}
	f.name = name
	return nil
}
