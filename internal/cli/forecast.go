package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/inputs"
	"example.com/accrete/internal/cli/outputs"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/tableio"
)

type forecastCommand struct {
	con   *terminal.Console
	query accrete.Query
	input tableio.Options

	modelPath, outputFormat string
}

func newForecastCommand(con *terminal.Console) *cobra.Command {
	c := &forecastCommand{con: con}
	cmd := &cobra.Command{
		Use:   "forecast [FILE] --model MODEL",
		Short: "Forecast the next steps of every series",
		Long: `Forecast writes a row for each series and step: its time, the prediction and an
interval. The model must have been learned with --time and --ahead.

FILE gives the inputs that are known in advance, such as a planned price, in rows
like those that were learned. - means standard input.`,
		Example: `  accrete learn sales.csv --time date --sequence store --target sales --ahead 14 --model m.acc
  accrete forecast --model m.acc
  accrete forecast prices.csv --model m.acc --steps 7 --quantiles 0.1,0.9`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) > 1 {
				return cmdline.Misuse("forecast reads one file of inputs; join them, or name their folder")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error { return c.run(cmd.Context(), paths) },
	}
	addAskingFlags(cmd, &c.modelPath, &c.query)
	flags := cmd.Flags()
	flags.Var(cmdline.Count(&c.query.Steps, 1), "steps", "forecast `N` steps (default: the model's --ahead)")
	addQuantilesFlag(flags, &c.query.Quantiles)
	outputs.AddFormatFlag(flags, &c.outputFormat)
	cmdline.AddSections(con, cmd, inputs.Section(&c.input))
	return cmd
}

func (c *forecastCommand) run(ctx context.Context, paths []string) error {
	model, err := loadModel(c.modelPath)
	if err != nil {
		return err
	}
	out, err := outputs.NewWriter(c.con.Out, c.outputFormat)
	if err != nil {
		return err
	}
	f, err := c.ask(ctx, model, paths)
	if err != nil {
		return err
	}
	c.con.Note(append(display.DescribeFindings(f.Findings), f.Notes...)...)
	return out.Write(f.Table())
}

func (c *forecastCommand) ask(ctx context.Context, model *accrete.Model, paths []string) (*accrete.Forecast, error) {
	if len(paths) == 0 {
		return model.Forecast(nil, c.query)
	}
	in, err := inputs.Find(c.con, paths, c.input)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	in.Expect(model)
	in.AllowEmpty = true
	var sources []accrete.Source
	for _, file := range in.Files {
		sources = append(sources, file)
	}
	f, err := model.ForecastFrom(ctx, c.query, sources...)
	c.con.Note(in.TakeNotes()...)
	return f, err
}
