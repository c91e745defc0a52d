package cli

import (
	"os"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/learners"
)

// loadModel reads the one model that the process will hold.
func loadModel(path string) (*accrete.Model, error) {
	model, err := readModel(path)
	if err == nil {
		limitMemory(model)
	}
	return model, err
}

func readModel(path string) (*accrete.Model, error) {
	if path == "" {
		return nil, cmdline.Misuse("the model's name is empty; name its .acc file")
	}
	model, err := learners.Load(path)
	if err != nil {
		return nil, cmdline.ExplainPath(err, "name a model that accrete learn has saved")
	}
	return model, nil
}

// limitMemory has the collector keep the process under twice the model's budget
// plus 100 MiB. The limit is soft and leaves out the program's code, so it aims lower.
func limitMemory(model *accrete.Model) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(model.Spec().MaxMemory/4*7 + 56*humanize.MiByte)
	}
}

// saveModel saves the model, and then prints the page with a last line that says so.
func saveModel(con *terminal.Console, model *accrete.Model, path string, p *display.Page) error {
	if err := model.Save(path); err != nil {
		return err
	}
	p.AddSaved(path, model.Summary().RowFree)
	return p.Print(con.Out)
}

// addQueryFlags adds what the commands take that ask a saved model about rows.
func addQueryFlags(cmd *cobra.Command, model *string, q *accrete.Query) {
	addAskingFlags(cmd, model, q)
	cmd.Flags().Var(cmdline.Choice(&q.Horizon, string(accrete.Far), string(accrete.Next)), "horizon",
		"`WHEN` the rows come: far (default) from the last one learned, or next after it")
}

// addAskingFlags adds what every command that asks a saved model takes.
func addAskingFlags(cmd *cobra.Command, model *string, q *accrete.Query) {
	flags := cmd.Flags()
	flags.StringVar(model, "model", "", "the `MODEL` file to ask (required)")
	flags.Var(cmdline.Share(&q.Level), "level", "the `SHARE` that intervals cover (default: the model's)")
	addStrictFlag(flags, &q.Strict)
	addAcceptFlag(flags, &q.Accept)
	flags.Var(cmdline.Choice(&q.Decimal, cmdline.DecimalPoint, cmdline.DecimalComma), "decimal",
		"the decimal `MARK`: point or comma (default: inferred)")
	flags.Var(cmdline.Choice(&q.DateOrder, "dmy", "mdy"), "date-order",
		"the `ORDER` in dates: dmy or mdy (default: inferred)")
	cobra.CheckErr(cmd.MarkFlagRequired("model"))
}

func addQuantilesFlag(flags *pflag.FlagSet, shares *[]float64) {
	flags.Var(cmdline.Shares(shares), "quantiles",
		"add a column for each of these `SHARES` of a number's distribution, as in 0.1,0.5,0.9")
}

func addStrictFlag(flags *pflag.FlagSet, strict *bool) {
	flags.BoolVar(strict, "strict", false, "stop at a cell that does not fit its column, rather than count it as missing")
}

func addAcceptFlag(flags *pflag.FlagSet, accept *[]string) {
	flags.StringSliceVar(accept, "accept", nil, "take these `COLUMNS` as they are, though they look unlike the model's")
}
