package cli

import (
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/specflags"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
)

type inspectCommand struct {
	con    *terminal.Console
	table  tableFlags
	asJSON bool
}

func newInspectCommand(con *terminal.Console) *cobra.Command {
	c := &inspectCommand{con: con}
	cmd := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Show what a model has learned",
		Long:  "Inspect summarises a model and lists its tables, or prints one of them.",
		Example: `  accrete inspect m.acc
  accrete inspect m.acc --table events`,
		Args: cmdline.ExactArgs(1, "name the model's file"),
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args[0]) },
	}
	c.table.add(cmd.Flags(), "print this `TABLE`, one of those that the summary lists")
	cmdline.AddJSONFlag(cmd.Flags(), &c.asJSON)
	cmdline.AddSections(con, cmd)
	return cmd
}

func (c *inspectCommand) run(path string) error {
	model, err := loadModel(path)
	if err != nil {
		return err
	}
	tables := model.Tables()
	if c.table.name != "" {
		return c.table.print(c.con, tables, c.asJSON)
	}
	r := frontend.Inspect(model, tables)
	if c.asJSON {
		return c.con.PrintJSON(r)
	}
	return summariseModel(&r, path).Print(c.con.Out)
}

func summariseModel(r *frontend.Inspection, path string) *display.Page {
	p, rows := new(display.Page), phrase.Counted(r.Rows, "row")
	if r.Forgotten > 0 {
		rows += ", " + phrase.Whole(r.Forgotten) + " of them forgotten"
	}
	p.Line("%s: the %s learner after %s, using %s of its %s.",
		phrase.OneLine(path), r.Learner, rows,
		humanize.IBytes(uint64(r.Bytes)), humanize.IBytes(uint64(r.Spec.MaxMemory)))
	p.AddColumns(&r.Summary)
	if r.Forecast != nil {
		p.AddOutlook(r.Forecast)
	}
	p.AddRunningScores(&r.Summary, display.AllScores)
	p.AddEvents(r.Events, path)
	p.AddNotes(r.Doubts)
	p.Paragraph("Settings:")
	made := specflags.Of(r.Learner, r.Spec)
	made.Flags.VisitAll(func(flag *pflag.Flag) {
		if value := made.Value(flag.Name); value != "" {
			p.Line("  --%s\t%s", flag.Name, phrase.OneLine(value))
		}
	})
	p.Paragraph("Tables, for --table: %s", strings.Join(r.Tables, ", "))
	return p
}
