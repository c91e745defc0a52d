package cli

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/outputs"
	"example.com/accrete/internal/cli/remote"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/learners"
)

type pushCommand struct {
	con      *terminal.Console
	hub      remote.Model
	site     string
	withdraw bool
	rowFree  accrete.RowFreeOptions
}

func newPushCommand(con *terminal.Console) *cobra.Command {
	c := &pushCommand{con: con}
	cmd := &cobra.Command{
		Use:   "push MODEL --to URL --name NAME --site SITE",
		Short: "Send a site's model, without its rows, to be merged on a server",
		Long: `Push sends a copy of the model that stores no training rows, in place of what this
site sent before. The server merges it with those of the other sites.

Such a copy names no category, word or task that fewer than five rows had. It is
still not private: what a model has learned still says much about its rows.`,
		Example: `  accrete push north.acc --to https://hub:8080 --name risk --site north
  accrete push --withdraw --to https://hub:8080 --name risk --site north`,
		Args: func(cmd *cobra.Command, args []string) error {
			if c.withdraw {
				return cmdline.ExactArgs(0, "--withdraw needs no model")(cmd, args)
			}
			return cmdline.ExactArgs(1, "name the model's file")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.withdraw {
				return c.runWithdraw(cmd.Context())
			}
			return c.run(cmd.Context(), args[0])
		},
	}
	c.hub.AddFlags(cmd, "to")
	cmd.Flags().StringVar(&c.site, "site", "", "this `SITE`'s name (required)")
	cmd.Flags().BoolVar(&c.withdraw, "withdraw", false, "take this site out of the model instead")
	addRowFreeFlags(cmd, &c.rowFree)
	cobra.CheckErr(cmd.MarkFlagRequired("site"))
	cmdline.AddSections(con, cmd)
	return cmd
}

func (c *pushCommand) run(ctx context.Context, path string) error {
	model, err := loadModel(path)
	if err == nil && (!model.Summary().RowFree || !c.rowFree.KeepRare) {
		model, err = model.WithoutRowsWith(c.rowFree)
	}
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := model.Encode(&file); err != nil {
		return err
	}
	if _, err := c.hub.Call(ctx, http.MethodPut, file.Bytes(), "sites", c.site); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.con.Out, "Pushed what %s has learned from %s (%s, with no rows) to %s, as site %s.\n",
		phrase.OneLine(path), phrase.Counted(model.Rows(), "row"), humanize.IBytes(uint64(file.Len())),
		phrase.Shown(c.hub.Name), phrase.Shown(c.site))
	return err
}

func (c *pushCommand) runWithdraw(ctx context.Context) error {
	if _, err := c.hub.Call(ctx, http.MethodDelete, nil, "sites", c.site); err != nil {
		return err
	}
	_, err := fmt.Fprintf(c.con.Out, "Withdrew site %s from %s.\n", phrase.Shown(c.site), phrase.Shown(c.hub.Name))
	return err
}

type pullCommand struct {
	con    *terminal.Console
	hub    remote.Model
	output string
}

func newPullCommand(con *terminal.Console) *cobra.Command {
	c := &pullCommand{con: con}
	cmd := &cobra.Command{
		Use:     "pull --from URL --name NAME --output MODEL",
		Short:   "Fetch a model from a server",
		Long:    "Pull saves a server's model. One that sites push to has every push so far.",
		Example: "  accrete pull --from https://hub:8080 --name risk --output all.acc",
		Args:    cmdline.ExactArgs(0, "give the model's name to --name"),
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	c.hub.AddFlags(cmd, "from")
	outputs.AddFileFlag(cmd, &c.output, "the `MODEL` file to write (required)")
	cmdline.AddSections(con, cmd)
	return cmd
}

func (c *pullCommand) run(ctx context.Context) error {
	lock, err := outputs.LockFlag(c.output, frontend.ModelFile, "")
	if err != nil {
		return err
	}
	defer lock.Release()
	file, err := c.hub.Call(ctx, http.MethodGet, nil, "file")
	if err != nil {
		return err
	}
	model, err := accrete.Decode(bytes.NewReader(file), int64(len(file)), learners.All()...)
	if err != nil {
		return fmt.Errorf("the server's answer: %w", err)
	}
	err = checkReplaced(c.output, func(old *accrete.Model) bool {
		if model.Summary().RowFree { // as is whatever sites have pushed to, and no site's own model
			return sameJob(old, model) && old.Summary().RowFree
		}
		return sameJob(old, model) && old.Rows() <= model.Rows()
	})
	if err != nil {
		return err
	}
	p := new(display.Page)
	p.Line("Pulled %s: the %s learner after %s.",
		phrase.Shown(c.hub.Name), model.Kind().Name, phrase.Counted(model.Rows(), "row"))
	return saveModel(c.con, model, c.output, p)
}
