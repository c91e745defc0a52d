package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/accrete"
	"example.com/accrete/internal/atomicfile"
	"example.com/accrete/internal/report"
)

func newReportCommand(con *console) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "report MODEL --output FILE.html",
		Short: "Draw what a model has learned, as one HTML file",
		Long: `Report draws a model's score over time and what it has learned. The file works
offline. It names columns, classes, tasks and sites, but lists no training rows.`,
		Example:           "  accrete report m.acc --output m.html",
		Args:              exactArgs(1, "name the model's file"),
		ValidArgsFunction: completeModels,
		RunE:              func(_ *cobra.Command, args []string) error { return runReport(con, args[0], output) },
	}
	addOutputFileFlag(cmd, &output, "the HTML `FILE` to write, or - for standard output (required)")
	addSections(con, cmd)
	return cmd
}

func runReport(con *console, path, output string) error {
	switch {
	case output == "":
		return misuse("--output needs the name of a file")
	case sameFile(path, output):
		return misuse("--output %s would overwrite the model; name another file", output)
	}
	model, err := loadModel(path)
	if err != nil {
		return err
	}
	if output == standardStream {
		return report.Write(con.out, filepath.Base(path), model)
	}
	return reportFile(output).write(con, filepath.Base(path), model)
}

// A reportFile is where --report asks for a report; empty if it does not.
type reportFile string

func (f *reportFile) addFlag(flags *pflag.FlagSet) {
	flags.StringVar((*string)(f), "report", "", "at the end, draw the model in the HTML `FILE`")
}

// check finds out, before a long run, whether the report can be written without
// harm to the run's other files.
func (f reportFile) check(others ...string) error {
	path := string(f)
	switch path {
	case "":
		return nil
	case standardStream:
		return misuse("--report needs the name of a file")
	}
	for _, other := range others {
		if other != "" && sameFile(path, other) {
			return misuse("--report %s would overwrite another of this command's files; name a new one", path)
		}
	}
	return f.failure(tryWriting(path))
}

func (f reportFile) write(con *console, title string, model *accrete.Model) error {
	if f == "" {
		return nil
	}
	if err := atomicfile.Write(string(f), func(w io.Writer) error { return report.Write(w, title, model) }); err != nil {
		return f.failure(err)
	}
	con.tell("Wrote %s. Open it in a browser.", oneLine(string(f)))
	return nil
}

func (f reportFile) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: cannot write the report (%w); name a file in a folder that exists, is writable and has room", f, withoutPath(err))
}

func (c *learnCommand) checkReport(in *inputs) error {
	existing, err := os.Stat(string(c.reportFile))
	for _, file := range in.files {
		if err == nil && os.SameFile(existing, file.info) {
			return misuse("--report %s would overwrite an input; name another file", c.reportFile)
		}
	}
	return c.reportFile.check(c.modelPath, c.predictions, c.start.path)
}

func (t *training) writeReport() error {
	name := t.modelPath
	if name == "" {
		name = t.in.files[0].path
	}
	if name == standardStream {
		name = "Standard input"
	}
	return t.reportFile.write(t.con, filepath.Base(name), t.model)
}
