package cli

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/accrete"
	"example.com/accrete/internal/report"
	"example.com/accrete/learners"
)

type inspectCommand struct {
	con                 *console
	table, outputFormat string
	asJSON              bool
}

func newInspectCommand(con *console) *cobra.Command {
	c := &inspectCommand{con: con}
	cmd := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Show what a model has learned",
		Long:  "Inspect summarises a model and lists its tables, or prints one of them.",
		Example: `  accrete inspect m.acc
  accrete inspect m.acc --table events`,
		Args:              exactArgs(1, "name the model's file"),
		ValidArgsFunction: completeModels,
		RunE:              func(_ *cobra.Command, args []string) error { return c.run(args[0]) },
	}
	cmd.Flags().StringVar(&c.table, "table", "", "print this `TABLE`, one of those that the summary lists")
	addOutputFlag(cmd.Flags(), &c.outputFormat)
	addJSONFlag(cmd.Flags(), &c.asJSON)
	addSections(con, cmd)
	return cmd
}

func (c *inspectCommand) run(path string) error {
	model, err := loadModel(path)
	if err != nil {
		return err
	}
	tables := model.Tables()
	r := report.Inspect(model, tables)
	switch table := tables[c.table]; {
	case table != nil:
		return c.printTable(table)
	case c.table != "":
		return misuse("%s has no table called %q; choose from %s", path, c.table, strings.Join(r.Tables, ", "))
	case c.asJSON:
		return c.con.printJSON(r)
	}
	return summariseModel(&r, path).print(c.con.out)
}

func (c *inspectCommand) printTable(t *accrete.Table) error {
	if !c.asJSON {
		return writeTable(c.con.out, c.outputFormat, t)
	}
	var lines bytes.Buffer
	if err := writeTable(&lines, formatJSONL, t); err != nil {
		return err
	}
	rows := []json.RawMessage{}
	for line := range bytes.Lines(lines.Bytes()) {
		rows = append(rows, line)
	}
	return c.con.printJSON(map[string]any{c.table: rows})
}

func summariseModel(r *report.Inspection, path string) *page {
	p := new(page)
	p.line("%s: the %s learner after %s, using %s of its %s.",
		oneLine(path), r.Learner, counted(r.Rows, "row"), byteSize(r.Bytes), byteSize(r.Spec.MaxMemory))
	p.addColumns(&r.Summary)
	p.addRunningScores(&r.Summary, allScores)
	p.addEvents(r.Events, path)
	p.addNotes(r.Doubts)
	p.paragraph("Settings:")
	made := newRecipe(learners.All(), r.Learner, r.Spec)
	made.flags.VisitAll(func(flag *pflag.Flag) {
		if setting := made.setting(flag.Name); setting != "" {
			p.line("  --%s\t%s", flag.Name, oneLine(setting))
		}
	})
	p.paragraph("Tables, for --table: %s", strings.Join(r.Tables, ", "))
	return p
}
