package cli

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/atomicfile"
)

type exportCommand struct {
	con            *console
	output, format string
	noRows         bool
}

const modelFormat = "acc"

func newExportCommand(con *console) *cobra.Command {
	c := &exportCommand{con: con}
	cmd := &cobra.Command{
		Use:   "export MODEL --output FILE",
		Short: "Write a model without its training rows, or for other tools",
		Long: `Export with --no-rows writes a copy of the model that stores no training rows.
It predicts, learns and merges. It is not private: what a model has learned still
says much about its rows.

Without --no-rows, it writes the format that the output's extension names, such
as safetensors or npz for a network.`,
		Example: `  accrete export m.acc --no-rows --output site.acc
  accrete export net.acc --output net.safetensors`,
		Args: exactArgs(1, "name the model's file"),
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args[0]) },
	}
	addOutputFileFlag(cmd, &c.output, "the `FILE` to write (required)")
	cmd.Flags().BoolVar(&c.noRows, "no-rows", false, "leave out the stored training rows")
	cmd.Flags().StringVar(&c.format, "format", "", "write in `FORMAT` (default: the output's extension)")
	return cmd
}

func (c *exportCommand) run(path string) error {
	if c.format == "" && !c.noRows {
		c.format = strings.ToLower(strings.TrimPrefix(filepath.Ext(c.output), "."))
	}
	asModel := c.format == "" || c.format == modelFormat
	switch {
	case asModel && !c.noRows:
		return misuse("add --no-rows to write a model without its rows, or give the output another format's extension")
	case sameFile(path, c.output):
		return misuse("--output %s would overwrite the model; name another file", c.output)
	}
	model, err := loadModel(path)
	if err != nil {
		return err
	}
	lock, err := lockOutput(c.output)
	if err != nil {
		return err
	}
	defer lock.release()
	if !asModel {
		return atomicfile.Write(c.output, func(w io.Writer) error { return model.Export(w, c.format) })
	}
	return c.saveWithoutRows(model)
}

func (c *exportCommand) saveWithoutRows(model *accrete.Model) error {
	model, err := model.WithoutRows()
	if err != nil {
		return err
	}
	if err := model.Save(c.output); err != nil {
		return err
	}
	p, summary := new(page), model.Summary()
	p.addSaved(c.output, &summary)
	return p.print(c.con.out)
}
