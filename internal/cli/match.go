package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/accrete"
	"example.com/accrete/internal/atomicfile"
	"example.com/accrete/match"
	"example.com/accrete/tableio"
)

// The columns that match prints before the parameters.
const (
	componentColumn = "component"
	sitesColumn     = "sites"
)

type matchCommand struct {
	con     *console
	reader  siteReader
	options match.Options
	input   tableio.Options

	assignments, outputFormat string
}

func newMatchCommand(con *console) *cobra.Command {
	c := &matchCommand{con: con}
	cmd := &cobra.Command{
		Use:   "match FILE... [--site COLUMN]",
		Short: "Match the parameters of models trained at separate sites",
		Long: `Match works out which rows of different sites are the same thing, and how many
things there are. Each row is a vector of parameters from any tool, such as a
cluster's centre. Each file is a site, unless --site names a column that tells
them apart.

It prints each component's number, how many sites hold it, and their rows' mean.`,
		Example: `  accrete match north.csv south.csv east.npy
  accrete match centres.csv --site hospital --assignments rows.csv`,
		RunE: func(cmd *cobra.Command, paths []string) error { return c.run(cmd.Context(), expandPatterns(paths)) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.reader.siteColumn, "site", "", "the `COLUMN` that names each row's site (default: each file is one)")
	flags.StringVar(&c.assignments, "assignments", "", "write the component of each input row to `FILE`")
	flags.Float64SliceVar(&c.options.Prior.Noise, "noise", nil,
		"the standard deviation `SD` of a row about its component: one, or one for each column (default: learned)")
	flags.Lookup("noise").DefValue = ""
	flags.Var(positiveValue(&c.options.Mass), "mass", "a larger `NUMBER` makes new components more likely (default 1)")
	flags.Var(countValue(&c.options.Width, 1), "width", "aim for `N` components")
	flags.BoolVar(&c.options.EitherSign, "either-sign", false, "treat a row and its negative as the same thing")
	flags.StringSliceVar(&c.reader.ignore, "ignore", nil, "leave out these comma-separated `COLUMNS`")
	flags.Var(choiceValue(&c.reader.decimal, decimalPoint, decimalComma), "decimal", "the decimal `MARK`: point or comma (default: inferred)")
	addSeedFlag(flags, &c.options.Seed)
	addOutputFlag(flags, &c.outputFormat)
	addSections(con, cmd, inputSection(&c.input))
	return cmd
}

func positiveValue(target *float64) pflag.Value {
	return value[float64]{target: target, parse: func(text string) (float64, error) {
		if v, err := strconv.ParseFloat(text, 64); err == nil && isPositive(v) {
			return v, nil
		}
		return 0, errors.New("use a positive number, such as 0.5")
	}}
}

func isPositive(v float64) bool { return v >= 1/match.MaxValue && v <= match.MaxValue }

func (c *matchCommand) run(ctx context.Context, paths []string) error {
	if err := c.read(ctx, paths); err != nil {
		return err
	}
	if noise, columns := c.options.Prior.Noise, c.reader.columns; len(noise) > 1 && len(noise) != len(columns) {
		return misuse("--noise has %d values; give one, or one for each of %s", len(noise), listed(columns))
	}
	matching, err := match.Fit(c.reader.sites, c.options)
	if err != nil {
		return err
	}
	components := matching.Components()
	c.noteDoubts(matching.Prior(), len(components))
	if err := c.writeAssignments(components); err != nil {
		return err
	}
	return writeTable(c.con.out, c.outputFormat, componentTable(components, c.reader.columns))
}

func (c *matchCommand) read(ctx context.Context, paths []string) error {
	if c.reader.siteColumn != "" {
		c.input.Expect = []string{c.reader.siteColumn}
	}
	in, err := findInputs(c.con, paths, c.input)
	if err != nil {
		return err
	}
	defer in.close()
	if err := c.checkFlags(in); err != nil {
		return err
	}
	in.allowEmpty = true
	in.showProgress(nil)
	return c.reader.readAll(ctx, in)
}

func (c *matchCommand) checkFlags(in *inputs) error {
	if slices.ContainsFunc(c.options.Prior.Noise, func(sd float64) bool { return !isPositive(sd) }) {
		return misuse("--noise is a standard deviation; use a positive number, such as 0.5")
	}
	if c.assignments == standardStream {
		return misuse("the components go to standard output; give --assignments the name of a file")
	}
	if target, err := os.Stat(c.assignments); err == nil {
		for _, file := range in.files {
			if os.SameFile(target, file.info) {
				return misuse("--assignments would overwrite %s; name another file", file.name)
			}
		}
	}
	return nil
}

func (c *matchCommand) noteDoubts(prior match.Prior, components int) {
	switch sites := len(c.reader.sites); {
	case sites == 1:
		c.con.note("there is one site, so each row is its own component; name more files, or the sites' column with --site")
	case len(c.options.Prior.Noise) == 0 && c.options.Width == 0 && isNoisy(prior):
		c.con.note("matched rows differ nearly as much as unmatched ones; if the sites share little, set --noise")
	}
	if width := c.options.Width; width > 0 && components != width {
		c.con.note(fmt.Sprintf("found no way to form exactly %s, and formed %s", counted(width, "component"), whole(components)))
	}
}

// isNoisy reports whether no column tells components apart well.
func isNoisy(prior match.Prior) (noisy bool) {
	const clearRatio = 2
	for column, noise := range prior.Noise {
		if prior.Spread[column] > clearRatio*noise {
			return false
		}
		noisy = noisy || noise > 0
	}
	return noisy
}

func componentTable(components []match.Component, columns []string) *accrete.Table {
	t := new(accrete.Table)
	for _, name := range slices.Concat([]string{componentColumn, sitesColumn}, columns) {
		t.Columns = append(t.Columns, accrete.Column{Name: name})
	}
	for _, c := range components {
		for i, v := range slices.Concat([]float64{float64(c.ID), float64(len(c.Members))}, c.Mean) {
			t.Columns[i].Numbers = append(t.Columns[i].Numbers, v)
		}
	}
	return t
}

func (c *matchCommand) writeAssignments(components []match.Component) error {
	if c.assignments == "" {
		return nil
	}
	err := atomicfile.Write(c.assignments, func(w io.Writer) error {
		return writeTable(w, formatOfFile(c.assignments, c.outputFormat), c.assignmentTable(components))
	})
	return explainPath(err, "check the folder named in --assignments")
}

// assignmentTable has a row for each input row, in the same order.
func (c *matchCommand) assignmentTable(components []match.Component) *accrete.Table {
	count := len(c.reader.rows)
	sites, rows, ids, signs := make([]string, count), make([]float64, count), make([]float64, count), slices.Repeat([]float64{1}, count)
	for _, component := range components {
		for _, member := range component.Members {
			at := c.reader.rows[siteRow{member.Site, member.Atom}]
			sites[at], rows[at], ids[at] = member.Site, float64(member.Atom+1), float64(component.ID)
			if member.Flipped {
				signs[at] = -1
			}
		}
	}
	columns := []accrete.Column{{Name: "site", Text: sites}, {Name: "row", Numbers: rows}, {Name: componentColumn, Numbers: ids}}
	if c.options.EitherSign {
		columns = append(columns, accrete.Column{Name: "sign", Numbers: signs})
	}
	return &accrete.Table{Columns: columns}
}
