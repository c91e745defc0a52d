package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/inputs"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/tableio"
)

type evalCommand struct {
	con       *terminal.Console
	modelPath string
	table     tableFlags
	query     accrete.Query
	input     tableio.Options
	asJSON    bool
}

func newEvalCommand(con *terminal.Console) *cobra.Command {
	c := &evalCommand{con: con}
	cmd := &cobra.Command{
		Use:   "eval [FILE...] --model MODEL",
		Short: "Score a model on labelled rows, without learning",
		Long: `Eval scores a model on the labelled rows of the input, and leaves the model as it
was. A model without a target is scored by hiding a tenth of the numbers and
imputing them. No file, or -, means standard input.`,
		Example:    "  accrete eval held-out.csv --model m.acc",
		SuggestFor: []string{"score", "test", "evaluate"},
		RunE:       func(cmd *cobra.Command, paths []string) error { return c.run(cmd.Context(), paths) },
	}
	addQueryFlags(cmd, &c.modelPath, &c.query)
	cmd.Flags().StringVar(&c.query.RowWeight, "row-weight", "",
		"the `COLUMN` that says how much each row counts (default: the model's)")
	c.table.add(cmd.Flags(), "print this `TABLE` in place of the scores, such as thresholds")
	cmdline.AddJSONFlag(cmd.Flags(), &c.asJSON)
	cmdline.AddSections(con, cmd, inputs.Section(&c.input))
	return cmd
}

func (c *evalCommand) run(ctx context.Context, paths []string) error {
	in, err := inputs.Find(c.con, paths, c.input)
	if err != nil {
		return err
	}
	defer in.Close()
	model, err := loadModel(c.modelPath)
	if err != nil {
		return err
	}
	in.Expect(model)
	in.ShowProgress(nil)
	result, err := model.Evaluate(ctx, c.query, in.Sources()...)
	if err != nil {
		return err
	}
	in.ClearProgress()
	c.con.Note(display.DescribeFindings(result.Findings)...)
	c.con.Note(frontend.Faults(result.Changes, result.Absent)...)
	switch {
	case result.Rows == 0 && !model.Kind().HasTarget():
		return fmt.Errorf("%s has no answer for these rows; learn more rows first", c.modelPath)
	case result.Rows == 0 && result.RowWeight != "":
		return fmt.Errorf("no row has a label in column %q and a weight above 0 in column %q; scoring needs some",
			model.Spec().Target, result.RowWeight)
	case result.Rows == 0:
		return fmt.Errorf("no row has a label in column %q; scoring needs some", model.Spec().Target)
	case c.table.name != "":
		return c.table.print(c.con, result.Tables, c.asJSON)
	case c.asJSON:
		return c.con.PrintJSON(result)
	}
	return summariseEvaluation(result).Print(c.con.Out)
}

func summariseEvaluation(e *accrete.Evaluation) *display.Page {
	headline := fmt.Sprintf("Scored the %s learner on %s", e.Learner, phrase.Counted(e.Rows, "row"))
	if e.RowWeight != "" {
		headline += " weighted by " + phrase.OneLine(e.RowWeight)
	}
	if e.Unlabelled > 0 {
		headline += fmt.Sprintf(", leaving out %s with no label", phrase.Whole(e.Unlabelled))
	}
	p := new(display.Page)
	p.Line("%s.\n", headline)
	p.AddScores(display.AllScores, e.Metrics)
	return p
}
