// Package cli is the accrete command. Unlike the library, it owns its process: it
// handles signals and sets the memory limit.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/accrete"
)

// Exit statuses.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// Main runs the process's command line and returns its exit status.
func Main() int {
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error like any other
	con := newConsole(os.Stdin, os.Stdout, os.Stderr)
	root := newRootCommand(con)
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		parsed = err == nil
		return err
	}

	cmd, err := root.ExecuteC()
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return exitOK
	case !parsed, errors.Is(err, accrete.ErrSpec):
		con.tell("accrete: %v\nRun '%s --help' for usage.", err, cmd.CommandPath())
		return exitUsage
	}
	con.tell("accrete: %v", err)
	return exitFailure
}

func newRootCommand(con *console) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "accrete",
		Short: "Learn from streams of rows, in one pass and in bounded memory",
		Example: `  accrete demo
  accrete learn monday.csv --target label --model m.acc
  accrete learn tuesday.csv --model m.acc
  accrete predict new.csv --model m.acc`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = info.Main.Version
	}
	root.SetOut(con.out)
	root.SetErr(con.messages)
	root.AddCommand(
		newDemoCommand(con), newLearnCommand(con), newPredictCommand(con), newEvalCommand(con),
		newInspectCommand(con), newReportCommand(con), newMergeCommand(con), newExportCommand(con), newImportCommand(con),
		newSuggestCommand(con), newShiftCommand(con), newMatchCommand(con), newGenerateCommand(con),
		newServeCommand(con), newPushCommand(con), newPullCommand(con),
	)
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
	}
	return root
}

// A usageError is a command line that asks for something impossible.
type usageError string

func (e usageError) Error() string { return string(e) }
func (e usageError) Unwrap() error { return accrete.ErrSpec }

func misuse(format string, args ...any) error {
	return usageError(fmt.Sprintf(format, args...))
}

// exactArgs is [cobra.ExactArgs] with a message that says what they are.
func exactArgs(n int, remedy string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != n {
			return misuse("%s takes %s, not %d; %s", cmd.Name(), counted(n, "argument"), len(args), remedy)
		}
		return nil
	}
}
