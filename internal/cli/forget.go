package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/inputs"
	"example.com/accrete/internal/cli/outputs"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/tableio"
)

type forgetCommand struct {
	con             *terminal.Console
	modelPath, rows string
	where           []string
	opts            accrete.ForgetOptions
	input           tableio.Options
	asJSON          bool
}

func newForgetCommand(con *terminal.Console) *cobra.Command {
	c := &forgetCommand{con: con}
	cmd := &cobra.Command{
		Use:   "forget [FILE...] --model MODEL",
		Short: "Remove rows from a model, with all that it learned from them",
		Long: `Forget removes the rows in the files, or else those that meet all the conditions,
and saves the model in place. A file named - is standard input.

It makes the model anew from the other rows that it stores. A model that has
learned more rows than it stores goes on from its sample of them; --dry-run says
how many that leaves. To correct rows, forget them and learn the mended file.`,
		Example: `  accrete forget tuesday.csv --model m.acc
  accrete forget --model m.acc --since 2025-03-04 --until 2025-03-04
  accrete forget --model m.acc --where customer=C1042 --dry-run`,
		SuggestFor: []string{"unlearn", "delete", "remove", "erase", "undo"},
		RunE: func(cmd *cobra.Command, paths []string) error {
			for _, name := range []string{"model", "rows", "since", "until"} {
				// As from an unset variable. Without its condition, the others would name more rows.
				if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
					return cmdline.Misuse("--%s is empty; give it a value", name)
				}
			}
			return c.run(cmd.Context(), paths)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.modelPath, "model", "", "the `MODEL` file to change (required)")
	flags.StringVar(&c.rows, "rows", "", "the rows numbered `A..B`, from 1 and with both ends; either may be left out")
	flags.StringVar(&c.opts.Since, "since", "", "the rows from this `TIME` on")
	flags.StringVar(&c.opts.Until, "until", "", "the rows up to this `TIME`; a date includes all of its day")
	flags.StringArrayVar(&c.where, "where", nil,
		"the rows in which `COLUMN=VALUE`; name a column again for each further value")
	flags.BoolVar(&c.opts.DryRun, "dry-run", false, "say what would be removed, and change nothing")
	cmdline.AddJSONFlag(flags, &c.asJSON)
	cobra.CheckErr(cmd.MarkFlagRequired("model"))
	cmdline.AddSections(con, cmd, inputs.Section(&c.input))
	return cmd
}

func (c *forgetCommand) run(ctx context.Context, paths []string) error {
	if err := c.readConditions(); err != nil {
		return err
	}
	if !c.opts.DryRun {
		lock, err := outputs.LockModel(c.modelPath)
		if err != nil {
			return err
		}
		defer lock.Release()
	}
	model, err := loadModel(c.modelPath)
	if err != nil {
		return err
	}
	var sources []accrete.Source
	if len(paths) > 0 {
		in, err := inputs.Find(c.con, paths, c.input)
		if err != nil {
			return err
		}
		defer in.Close()
		in.Expect(model)
		sources = in.Sources()
	}
	done, err := model.Forget(ctx, c.opts, sources...)
	if err != nil {
		return err
	}
	page, changed := describeForgotten(done, c.opts.DryRun), done.Rebuilt && !c.opts.DryRun
	if changed {
		if err := model.Save(c.modelPath); err != nil {
			return err
		}
		page.AddSaved(c.modelPath, model.Summary().RowFree)
	}
	if c.asJSON {
		return c.con.PrintJSON(done)
	}
	return page.Print(c.con.Out)
}

func (c *forgetCommand) readConditions() error {
	c.opts.Where = map[string][]string{}
	for _, condition := range c.where {
		column, value, ok := strings.Cut(condition, "=")
		if !ok {
			return cmdline.Misuse("--where is %q; give a column and its value, as in customer=C1042", condition)
		}
		c.opts.Where[column] = append(c.opts.Where[column], value)
	}
	from, to, isRange := strings.Cut(c.rows, "..")
	if !isRange {
		to = from
	}
	if c.rows == ".." {
		from = c.rows // which is no number
	}
	for end, text := range map[*int64]string{&c.opts.From: from, &c.opts.To: to} {
		var err error
		if *end, err = strconv.ParseInt(strings.TrimSpace(text), 10, 64); text != "" && (err != nil || *end < 1) {
			return cmdline.Misuse("--rows is %q; give the first and last row, counted from 1, as in 1001..2000", c.rows)
		}
	}
	return nil
}

func describeForgotten(done accrete.Forgotten, dryRun bool) *display.Page {
	p, removed, is := new(display.Page), "Removed", "is"
	if dryRun {
		removed, is = "Would remove", "would be"
	}
	rows := phrase.Counted(done.Removed, "row")
	switch {
	case !done.Rebuilt:
		p.Line("%s %s: none meets the conditions. The model is as it was.", removed, rows)
		return p
	case done.AtLeast:
		p.Line("%s %s that the model stores, and what it learned from any others that you named.", removed, rows)
	default:
		p.Line("%s %s.", removed, rows)
	}
	if done.Unmatched > 0 {
		p.Line("It does not know %s of those given: it never learned them, or has forgotten them.",
			phrase.Whole(done.Unmatched))
	}
	if done.Copies > 0 {
		p.Line("It keeps %s equal to some of those, as it learned them more often than they are given.",
			phrase.Counted(done.Copies, "row"))
	}
	rest := ""
	if done.Unstored > 0 {
		rest = fmt.Sprintf(", without %s more that it had learned but not stored", phrase.Whole(done.Unstored))
	}
	p.Line("The model %s made anew from the %s left%s.", is, phrase.Counted(done.Kept, "stored row"), rest)
	return p
}
