package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/inputs"
	"example.com/accrete/internal/cli/outputs"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/tableio"
)

type predictCommand struct {
	con   *terminal.Console
	query accrete.Query
	input tableio.Options
	keep  []string

	modelPath, costsPath, outputFormat string

	// Set by run.
	model   *accrete.Model
	costs   *accrete.Table // nil without --costs
	out     *tableio.Writer
	dirty   accrete.Findings
	written map[string]bool // the output's columns so far, by folded name
}

func newPredictCommand(con *terminal.Console) *cobra.Command {
	c := &predictCommand{con: con, written: map[string]bool{}}
	cmd := &cobra.Command{
		Use:   "predict [FILE...] --model MODEL",
		Short: "Predict for each row, without learning",
		Long: `Predict writes a row for each row of the input, as it arrives: the likeliest class
and each class's probability, a number with its interval, or the row's features
and anomaly score. Columns are matched by name. No file, or -, means standard
input.`,
		Example: `  accrete predict new.csv --model m.acc --keep id
  accrete predict new.csv --model m.acc --costs costs.csv --output-format jsonl
  accrete predict gappy.csv --model features.acc --impute`,
		RunE: func(cmd *cobra.Command, paths []string) error { return c.run(cmd.Context(), paths) },
	}
	addQueryFlags(cmd, &c.modelPath, &c.query)
	flags := cmd.Flags()
	flags.StringSliceVar(&c.keep, "keep", nil, "copy these comma-separated `COLUMNS` of the input to the output")
	flags.StringVar(&c.costsPath, "costs", "",
		"choose the action of least expected cost; `FILE` has a row per action and a column per class")
	addQuantilesFlag(flags, &c.query.Quantiles)
	flags.BoolVar(&c.query.Explain, "explain", false, "add a baseline and each column's effect, which sum to the answer")
	flags.BoolVar(&c.query.Impute, "impute", false,
		"write the input with its blanks filled in; needs a model without a target")
	outputs.AddFormatFlag(flags, &c.outputFormat)
	cmdline.AddSections(con, cmd, inputs.Section(&c.input))
	return cmd
}

func (c *predictCommand) run(ctx context.Context, paths []string) error {
	if c.query.Impute && (len(c.keep) > 0 || c.costsPath != "" || c.query.Explain) {
		return cmdline.Misuse("--impute writes every column of the input and no other; " +
			"leave out --keep, --costs and --explain")
	}
	in, err := inputs.Find(c.con, paths, c.input)
	if err != nil {
		return err
	}
	defer in.Close()
	if err := c.open(); err != nil {
		return err
	}
	in.Expect(c.model, c.keep...)
	in.KeepBlank()
	in.AllowEmpty = true
	if !terminal.IsTerminal(c.con.Stdout) {
		in.ShowProgress(nil)
	}
	for _, file := range in.Files {
		if err := c.answerAll(ctx, in, file); err != nil {
			return err
		}
	}
	in.ClearProgress()
	c.con.Note(display.DescribeFindings(c.dirty)...)
	return nil
}

func (c *predictCommand) open() (err error) {
	if c.model, err = loadModel(c.modelPath); err != nil {
		return err
	}
	if c.costsPath != "" {
		expected := append(c.model.Summary().Classes, "column1") // the unnamed column of classes is no index
		c.costs, err = tableio.ReadFile(c.costsPath, tableio.Options{Expect: expected, SkipBlank: true})
		if err != nil {
			return cmdline.ExplainPath(err, "check the name given to --costs")
		}
	}
	// Answering for no rows finds a wrong flag without waiting for a slow pipe.
	none := new(accrete.Table)
	p, err := c.model.PredictWith(none, c.query)
	if err != nil {
		return err
	}
	if _, err := c.output(none, p); err != nil {
		return err
	}
	c.out, err = outputs.NewWriter(c.con.Out, c.outputFormat)
	return err
}

func (c *predictCommand) answerAll(ctx context.Context, in *inputs.Set, file *inputs.File) error {
	var watcher accrete.Watcher
	var absent []string
	first, told := true, map[string]bool{}
	newFaults := func(changes []accrete.Change) (notes []string) {
		for _, note := range frontend.Faults(changes, absent) {
			if !told[note] {
				told[note], notes = true, append(notes, file.Name+": "+note)
			}
		}
		return notes
	}
	err := watcher.PredictFrom(ctx, c.model, c.query, file, func(t *accrete.Table, p *accrete.Prediction) error {
		answers, err := c.output(t, p)
		if err != nil {
			return err
		}
		found, notes := &p.Findings, in.TakeNotes()
		if first {
			if err := cmp.Or(frontend.CheckColumns(c.model, t, found.Absent), frontend.CheckKept(t, c.keep)); err != nil {
				return err
			}
			if len(found.Absent) > 0 {
				notes = append(notes, display.DescribeAbsent(file.Name, found.Absent))
			}
			first, absent = false, found.Absent
		}
		c.note(in, slices.Concat(notes, c.noteDropped(answers), newFaults(watcher.Changes())))
		frontend.AddFindings(&c.dirty, found)
		return c.out.Write(answers)
	})
	c.note(in, newFaults(watcher.Conclude(c.model)))
	return err
}

func (c *predictCommand) note(in *inputs.Set, notes []string) {
	if len(notes) > 0 {
		in.ClearProgress()
		c.con.Note(notes...)
	}
}

// noteDropped names, once, each column that comes too late for the header of CSV.
func (c *predictCommand) noteDropped(answers *accrete.Table) []string {
	var late []string
	first := len(c.written) == 0
	for _, name := range frontend.ColumnNames(answers) {
		if key := cell.FoldName(name); !c.written[key] {
			c.written[key], late = true, append(late, name)
		}
	}
	if first || len(late) == 0 || c.outputFormat == outputs.JSONL {
		return nil
	}
	return []string{fmt.Sprintf("columns that the first rows lacked are left out (--output-format jsonl keeps them): %s",
		phrase.Listed(late))}
}

// output returns what is written for t.
func (c *predictCommand) output(t *accrete.Table, p *accrete.Prediction) (*accrete.Table, error) {
	if c.query.Impute {
		return p.Imputed, nil
	}
	answers := p.Table()
	if c.costs != nil {
		decisions, err := p.Decide(c.costs)
		if err != nil {
			return nil, err
		}
		answers.Columns = append(answers.Columns, decisions.Columns...)
	}
	for i, name := range c.keep {
		if slices.Contains(frontend.ColumnNames(answers), name) {
			return nil, cmdline.Misuse("the output would have two columns named %q; leave one out of --keep", name)
		}
		answers.Columns = slices.Insert(answers.Columns, i, frontend.KeptColumn(t, name))
	}
	return answers, nil
}
