package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/outputs"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/synth"
	"example.com/accrete/table"
)

type generateCommand struct {
	con          *terminal.Console
	rows         int
	seed         uint64
	outputFormat string
}

func newGenerateCommand(con *terminal.Console) *cobra.Command {
	c := &generateCommand{con: con, rows: 10_000}
	var names []string
	var help display.Page
	help.Line("Generate writes a synthetic stream. Its target, if it has one, is the last")
	help.Line("column. The streams are:\n")
	for _, g := range synth.All() {
		names = append(names, g.Name)
		help.Line("  %s\t%s", g.Name, g.Doc)
	}
	var long strings.Builder
	cobra.CheckErr(help.Print(&long))

	cmd := &cobra.Command{
		Use:       "generate NAME",
		Short:     "Write a synthetic stream whose true concept is known",
		Long:      strings.TrimSpace(long.String()),
		Example:   "  accrete generate customers > monday.csv\n  accrete generate sea | accrete learn --target label",
		Args:      cmdline.ExactArgs(1, "choose from "+strings.Join(names, ", ")),
		ValidArgs: names,
		RunE:      func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().Var(cmdline.Count(&c.rows, 1), "rows", "write `N` rows")
	cmdline.AddSeedFlag(cmd.Flags(), &c.seed)
	outputs.AddFormatFlag(cmd.Flags(), &c.outputFormat)
	cmdline.AddSections(con, cmd)
	return cmd
}

func (c *generateCommand) run(ctx context.Context, name string) error {
	generator, err := synth.Lookup(name)
	if err != nil {
		return cmdline.Misuse("%v", err)
	}
	out, err := outputs.NewWriter(c.con.Out, c.outputFormat)
	if err != nil {
		return err
	}
	return table.Each(ctx, generator.Stream(c.rows, c.seed), out.Write)
}
