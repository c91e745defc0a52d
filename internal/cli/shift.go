package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/inputs"
	"example.com/accrete/internal/cli/specflags"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/contrast"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/shift"
	"example.com/accrete/tableio"
)

const shiftLevel = 0.05

type shiftCommand struct {
	con     *terminal.Console
	spec    accrete.Spec // only what it says of columns
	options shift.Options
	input   tableio.Options
	asJSON  bool
}

func newShiftCommand(con *terminal.Console) *cobra.Command {
	c := &shiftCommand{con: con, options: shift.Options{Permutations: 199, MaxRows: 500}}
	c.input.Dense = true
	cmd := &cobra.Command{
		Use:   "shift A B",
		Short: "Test whether two files come from one distribution",
		Long: `Shift tests whether the rows of two files come from one distribution, and names
the columns that moved most. Columns are matched by name, and large files are
sampled. The p-value assumes independent rows. Either file may be -, for
standard input.`,
		Example: "  accrete shift january.csv june.csv --ignore date",
		Args:    cmdline.ExactArgs(2, "name the two files to compare"),
		RunE:    func(cmd *cobra.Command, paths []string) error { return c.run(cmd.Context(), paths) },
	}
	flags := cmd.Flags()
	cmdline.AddJSONFlag(flags, &c.asJSON)
	flags.Var(cmdline.Count(&c.options.Permutations, 1), "permutations", "base the p-value on `N` random splits")
	flags.Var(cmdline.Count(&c.options.MaxRows, contrast.LeastRows), "sample",
		"use at most `N` rows of each file; time grows with the square")
	cmdline.AddSeedFlag(flags, &c.options.Seed)
	specflags.AddColumnFlags(flags, &c.spec)
	cmdline.AddSections(con, cmd, inputs.Section(&c.input))
	return cmd
}

func (c *shiftCommand) run(ctx context.Context, paths []string) error {
	if c.options.MaxRows > contrast.MostRows {
		return cmdline.Misuse("--sample is %d; use at most %d", c.options.MaxRows, contrast.MostRows)
	}
	result, err := c.compare(ctx, paths)
	if err != nil {
		return err
	}
	if c.asJSON {
		return c.con.PrintJSON(result)
	}
	return summariseShift(result).Print(c.con.Out)
}

func (c *shiftCommand) compare(ctx context.Context, paths []string) (*contrast.Result, error) {
	in, err := inputs.Find(c.con, paths, c.input)
	if err != nil {
		return nil, err
	}
	if len(in.Files) != len(paths) {
		return nil, cmdline.Misuse("a pattern matches several files; name the two to compare")
	}
	in.ShowProgress(nil)
	var notes []string
	var dirty accrete.Findings
	comparison := contrast.Comparison{
		Spec: c.spec, Options: c.options,
		Note:  func(more ...string) { notes = append(notes, more...) },
		Dirty: func(found *accrete.Findings) { frontend.AddFindings(&dirty, found) },
	}
	a, b := in.Files[0], in.Files[1]
	result, err := comparison.Run(ctx, contrast.Input{Name: a.Name, Source: a}, contrast.Input{Name: b.Name, Source: b})
	in.Close()
	c.con.Note(append(notes, display.DescribeFindings(dirty)...)...)
	return result, err
}

func summariseShift(r *contrast.Result) *display.Page {
	const mostColumns = 5
	a, b := r.Inputs[0], r.Inputs[1]
	verdict := "No shift was found"
	if r.PValue <= shiftLevel {
		verdict = "There is a shift"
	}
	p := new(display.Page)
	p.Line("%s between %s and %s, at the %g%% level.",
		verdict, phrase.OneLine(a.Name), phrase.OneLine(b.Name), 100*shiftLevel)
	p.Paragraph("  p-value\t%.3g, from %s", r.PValue, phrase.Counted(r.Permutations, "permutation"))
	p.Line("  Statistic\t%.4f (multiscale graph correlation)", r.Statistic)
	p.Line("  Rows used\t%s of %s, and %s of %s",
		phrase.Whole(a.Used), phrase.Whole(a.Rows), phrase.Whole(b.Used), phrase.Whole(b.Rows))
	p.Paragraph("Moved most\tdistance\tp-value\tchange")
	for _, m := range r.Columns[:min(len(r.Columns), mostColumns)] {
		p.Line("  %s\t%.3f\t%.2g\t%s", phrase.Shown(m.Column), m.Distance, m.PValue, m.Change)
	}
	return p
}
