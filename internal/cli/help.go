package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A section is some flags that help lists under a heading of their own.
type section struct {
	heading string
	*pflag.FlagSet
}

func newSection(heading string) section {
	flags := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	flags.SortFlags = false
	return section{heading, flags}
}

// addSections gives a command these flags besides its own. Sections that share a
// name share the first one's flag.
func addSections(con *console, cmd *cobra.Command, sections ...section) {
	for _, s := range sections {
		cmd.Flags().AddFlagSet(s.FlagSet)
	}
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		_, err := fmt.Fprint(cmd.OutOrStderr(), describeUsage(cmd, sections, con.width()))
		return err
	})
}

// describeUsage wraps the flags' lines to the width, unless that is 0.
func describeUsage(cmd *cobra.Command, sections []section, width int) string {
	own := newSection("Flags")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.Lookup(flag.Name) != nil }) {
			own.AddFlag(flag)
		}
	})
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
	for _, s := range append([]section{own}, sections...) {
		if s.HasFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", s.heading, s.FlagUsagesWrapped(width))
		}
	}
	return text.String()
}

// addHelpCommands adds cobra's help and completion, which would otherwise take an
// unknown argument for success.
func addHelpCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}
