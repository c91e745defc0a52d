// Package cli is the accrete command. Unlike the library, it owns its process: it
// handles signals and sets the memory limit.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/fault"
	"example.com/accrete/tableio"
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
	con := terminal.New(os.Stdin, os.Stdout, os.Stderr)
	root := newRootCommand(con)
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(cmdline.CheckValues(cmd), cmdline.CheckRequired(cmd))
		parsed = err == nil
		return err
	}

	cmd, err := root.ExecuteC()
	switch {
	case err == nil, isClosedOutput(err):
		return exitOK
	case !parsed, errors.Is(err, accrete.ErrSpec):
		con.Tell("accrete: %v\nRun '%s --help' for usage.", fault.AsFlags(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	if errors.Is(err, tableio.ErrNotUTF8) { // the server and Python have no such remedy
		err = fmt.Errorf("%w, or name its encoding with `encoding`, such as windows-1252, shift_jis or utf-16le", err)
	}
	con.Tell("accrete: %v", fault.AsFlags(err.Error()))
	return exitFailure
}

// version is set by the wheel's build, which has no commit for Go to name.
var version string

func newRootCommand(con *terminal.Console) *cobra.Command {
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
	root.Version = version
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		root.Version = info.Main.Version
	}
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v
	root.SetFlagErrorFunc(cmdline.ExplainFlag)
	root.SetOut(con.Out)
	root.SetErr(con.Messages)
	root.AddCommand(
		newDemoCommand(con), newLearnCommand(con), newPredictCommand(con), newForecastCommand(con),
		newEvalCommand(con), newForgetCommand(con),
		newInspectCommand(con), newReportCommand(con), newMergeCommand(con), newExportCommand(con), newImportCommand(con),
		newSuggestCommand(con), newShiftCommand(con), newMatchCommand(con), newGenerateCommand(con),
		newServeCommand(con), newPushCommand(con), newPullCommand(con),
	)
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
		addCompletions(cmd)
	}
	cmdline.AddHelpCommands(root)
	return root
}

// isClosedOutput reports whether the reader of standard output has had enough, as
// head does. A broken connection or another broken pipe is a failure.
func isClosedOutput(err error) bool {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	write, ok := errors.AsType[*fs.PathError](err)
	if !ok || write.Path != os.Stdout.Name() {
		return false
	}
	if runtime.GOOS == "windows" {
		return errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData)
	}
	return errors.Is(err, syscall.EPIPE)
}
