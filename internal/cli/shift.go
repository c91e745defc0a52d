package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/shift"
	"example.com/accrete/tableio"
)

const (
	shiftLevel      = 0.05
	leastShiftRows  = 3
	mostSampledRows = 4000
)

type shiftCommand struct {
	con     *console
	spec    accrete.Spec // only what it says of columns
	options shift.Options
	input   tableio.Options
	asJSON  bool
}

// shiftResult is what shift --json prints.
type shiftResult struct {
	Statistic    float64     `json:"statistic"`
	PValue       float64     `json:"p_value"`
	Global       float64     `json:"global_statistic"`
	GlobalPValue float64     `json:"global_p_value"`
	Permutations int         `json:"permutations"`
	Sampled      bool        `json:"sampled"`
	Inputs       []shiftSide `json:"inputs"`
	Columns      []movement  `json:"columns"`
}

type shiftSide struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"`
	Used int    `json:"rows_used"`
}

func newShiftCommand(con *console) *cobra.Command {
	c := &shiftCommand{con: con, options: shift.Options{Permutations: 199, MaxRows: 500}}
	cmd := &cobra.Command{
		Use:   "shift A B",
		Short: "Test whether two files come from one distribution",
		Long: `Shift tests whether the rows of two files come from one distribution, and names
the columns that moved most. Columns are matched by name, and large files are
sampled. The p-value assumes independent rows. Either file may be -, for standard input.`,
		Example: "  accrete shift january.csv june.csv --ignore date",
		Args:    exactArgs(2, "name the two files to compare"),
		RunE:    func(cmd *cobra.Command, paths []string) error { return c.run(cmd.Context(), paths) },
	}
	flags := cmd.Flags()
	addJSONFlag(flags, &c.asJSON)
	flags.Var(countValue(&c.options.Permutations, 1), "permutations", "base the p-value on `N` random splits")
	flags.Var(countValue(&c.options.MaxRows, leastShiftRows), "sample", "use at most `N` rows of each file; time grows with the square")
	addSeedFlag(flags, &c.options.Seed)
	addColumnFlags(flags, &c.spec)
	addInputFlags(flags, &c.input)
	return cmd
}

func (c *shiftCommand) run(ctx context.Context, paths []string) error {
	if c.options.MaxRows > mostSampledRows {
		return misuse("--sample is %d; use at most %d", c.options.MaxRows, mostSampledRows)
	}
	samples, err := c.sample(ctx, paths)
	if err != nil {
		return err
	}
	measures, err := c.measure(samples[0], samples[1])
	if err != nil {
		return err
	}
	result, err := c.test(measures, samples)
	if err != nil {
		return err
	}
	if c.asJSON {
		return c.con.printJSON(result)
	}
	return summariseShift(result).print(c.con.out)
}

func (c *shiftCommand) sample(ctx context.Context, paths []string) ([]*reservoir, error) {
	in, err := findInputs(c.con, paths, c.input)
	if err != nil {
		return nil, err
	}
	defer in.close()
	in.showProgress(nil)
	var samples []*reservoir
	for _, file := range in.files {
		r := newReservoir(file.name, c.options.MaxRows, c.options.Seed)
		if err := r.fill(ctx, file); err != nil {
			return nil, err
		}
		if r.seen < leastShiftRows {
			return nil, fmt.Errorf("%s has only %s; the test needs at least %d", r.name, counted(r.seen, "row"), leastShiftRows)
		}
		samples = append(samples, r)
	}
	return samples, nil
}

// measure returns the numbers to compare, and notes what it leaves out.
func (c *shiftCommand) measure(a, b *reservoir) ([]measure, error) {
	for _, name := range slices.Concat(c.spec.Ignore, c.spec.Categorical, c.spec.Numeric, c.spec.Text) {
		if !a.has(name) && !b.has(name) {
			return nil, fmt.Errorf("neither %s nor %s has a column named %q; correct its spelling in the options", a.name, b.name, name)
		}
	}
	columns := c.sharedColumns(a, b)
	tableA, tableB := a.table(columns), b.table(columns)
	e, err := encodeTables(c.spec, tableA, tableB)
	if err != nil {
		return nil, err
	}
	if ids := columnsByType(&e.summary)["id"]; len(ids) > 0 {
		c.con.note("left out as ids: " + listed(ids))
	}
	c.con.note(slices.Concat(describeFindings(e.dirty), e.summary.Doubts)...)
	measures := measuresOf(e, tableA, tableB)
	if len(measures) == 0 {
		return nil, fmt.Errorf("%s and %s have no column to compare; give them headers with the same names", a.name, b.name)
	}
	return measures, nil
}

// sharedColumns returns the columns that both samples have. A sparse one has all.
func (c *shiftCommand) sharedColumns(a, b *reservoir) []accrete.Column {
	var shared []accrete.Column
	for _, pair := range [][2]*reservoir{{a, b}, {b, a}} {
		own, other := pair[0], pair[1]
		var alone []string
		for _, column := range own.columns {
			switch {
			case slices.ContainsFunc(c.spec.Ignore, func(name string) bool { return cell.SameName(name, column.Name) }):
			case own == b && a.has(column.Name): // taken from a
			case other.sparse || other.has(column.Name):
				shared = append(shared, column)
			default:
				alone = append(alone, column.Name)
			}
		}
		if len(alone) > 0 {
			c.con.note(fmt.Sprintf("left out, as only %s has them: %s", own.name, listed(alone)))
		}
	}
	return shared
}

func (c *shiftCommand) test(measures []measure, samples []*reservoir) (*shiftResult, error) {
	split := len(samples[0].rows)
	found, err := shift.Test(rowsOf(measures, 0, split), rowsOf(measures, split, len(measures[0].values)), c.options)
	if err != nil {
		return nil, err
	}
	r := &shiftResult{
		Statistic: found.Statistic, PValue: found.PValue, Global: found.Global, GlobalPValue: found.GlobalPValue,
		Permutations: c.options.Permutations, Columns: movements(measures, &found),
	}
	for _, s := range samples {
		r.Inputs = append(r.Inputs, shiftSide{s.name, s.seen, len(s.rows)})
		if s.seen > int64(len(s.rows)) {
			r.Sampled = true
			c.con.note(fmt.Sprintf("%s: sampled %s of %s at random; --sample sets how many", s.name, whole(len(s.rows)), counted(s.seen, "row")))
		}
	}
	return r, nil
}

func summariseShift(r *shiftResult) *page {
	const mostColumns = 5
	a, b := r.Inputs[0], r.Inputs[1]
	verdict := "No shift was found"
	if r.PValue <= shiftLevel {
		verdict = "There is a shift"
	}
	p := new(page)
	p.line("%s between %s and %s, at the %g%% level.", verdict, oneLine(a.Name), oneLine(b.Name), 100*shiftLevel)
	p.paragraph("  p-value\t%.3g, from %s", r.PValue, counted(r.Permutations, "permutation"))
	p.line("  Statistic\t%.4f (multiscale graph correlation)", r.Statistic)
	p.line("  Rows used\t%s of %s, and %s of %s", whole(a.Used), whole(a.Rows), whole(b.Used), whole(b.Rows))
	p.paragraph("Moved most\tdistance\tp-value\tchange")
	for _, m := range r.Columns[:min(len(r.Columns), mostColumns)] {
		p.line("  %s\t%.3f\t%.2g\t%s", shown(m.Column), m.Distance, m.PValue, m.Change)
	}
	return p
}
