package cli

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/atomicfile"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/outputs"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/frontend"
)

type exportCommand struct {
	con            *terminal.Console
	output, format string
	noRows         bool
	rowFree        accrete.RowFreeOptions
}

const modelFormat = "acc"

func newExportCommand(con *terminal.Console) *cobra.Command {
	c := &exportCommand{con: con}
	cmd := &cobra.Command{
		Use:   "export MODEL --output FILE",
		Short: "Write a model without its training rows, or for other tools",
		Long: `Export with --no-rows writes a copy of the model that stores no training rows,
and names no category, word or task that fewer than five rows had. It predicts,
learns and merges. It is not private: what a model has learned still says much
about its rows.

It also writes for other tools, in the format that the output's extension names:
safetensors or npz for a network, and txt for word embeddings.`,
		Example: `  accrete export m.acc --no-rows --output site.acc
  accrete export net.acc --output net.safetensors`,
		Args: cmdline.ExactArgs(1, "name the model's file"),
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args[0]) },
	}
	outputs.AddFileFlag(cmd, &c.output, "the `FILE` to write (required)")
	cmd.Flags().BoolVar(&c.noRows, "no-rows", false, "leave out the stored training rows")
	addRowFreeFlags(cmd, &c.rowFree)
	cmd.Flags().StringVar(&c.format, "output-format", "",
		"write in `FORMAT`, such as safetensors or npz (default: the output's extension)")
	cmdline.AddSections(con, cmd)
	return cmd
}

func addRowFreeFlags(cmd *cobra.Command, opts *accrete.RowFreeOptions) {
	cmd.Flags().BoolVar(&opts.KeepRare, "keep-rare", false, "name even the categories and tasks of fewer than five rows")
}

func (c *exportCommand) run(path string) error {
	format := cmp.Or(c.format, outputs.Extension(c.output), modelFormat)
	if format == modelFormat && !c.noRows {
		return cmdline.Misuse("add --no-rows to write a model without its rows, or give the output another extension")
	}
	kind, forOthers := frontend.Exports[format]
	if !forOthers {
		kind = frontend.ModelFile
	}
	lock, err := outputs.LockFlag(c.output, kind, "the model", path)
	if err != nil {
		return err
	}
	defer lock.Release()
	model, err := loadModel(path)
	if err != nil {
		return err
	}
	if c.noRows {
		if model, err = model.WithoutRowsWith(c.rowFree); err != nil {
			return err
		}
	}
	if format != modelFormat {
		err := atomicfile.Write(c.output, func(w io.Writer) error { return model.Export(w, format) })
		if justAName := c.noRows && c.format == "" && errors.Is(err, accrete.ErrSpec); !justAName {
			return err
		}
	}
	isEarlier := func(old *accrete.Model) bool { return sameJob(old, model) && old.Summary().RowFree }
	if err := checkReplaced(c.output, isEarlier); err != nil {
		return err
	}
	return saveModel(c.con, model, c.output, new(display.Page))
}
