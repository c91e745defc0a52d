package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"example.com/accrete"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/display"
	"example.com/accrete/internal/cli/inputs"
	"example.com/accrete/internal/cli/outputs"
	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/phrase"
)

// A training is one run of learn, once its files are open.
type training struct {
	*learnCommand
	in          *inputs.Set
	model       *accrete.Model
	written     *outputs.Predictions // nil without --predictions
	checkpoints *checkpointer
	before      *outputs.Backup // of the model, from before the first checkpoint
	unguided    bool            // the model is new, and no flag said what it should learn
	told        []string        // doubts that earlier runs have shown
}

// learnResult is what learn --json prints.
type learnResult struct {
	accrete.Summary
	accrete.Findings
	Learned     int64                `json:"learned"` // in this run
	Skipped     int64                `json:"skipped"`
	Relearned   int64                `json:"relearned"`
	Reordered   []accrete.Reordering `json:"reordered,omitempty"`
	Interrupted bool                 `json:"interrupted"`
	Events      []frontend.Event     `json:"events"`  // of this run
	Changes     []accrete.Change     `json:"changes"` // likewise, and largest first
	Forecast    *frontend.Outlook    `json:"forecast,omitempty"`
	Notes       []string             `json:"notes,omitempty"`
}

func (t *training) learn(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	opts := accrete.LearnOptions{
		Resume: t.resume, Again: t.again, KeepOrder: t.keepOrder, Strict: t.strict, OnProgress: t.advance,
		Accept: t.accept, Decimal: t.options.Spec.Decimal, DateOrder: t.options.Spec.DateOrder,
	}
	if t.written != nil {
		opts.OnRows = func(rows *accrete.Table, p *accrete.Prediction) error { return t.written.Add(rows.Len(), p) }
	}
	if t.model.Kind().Forecasts { // its doubts count rows of the past, which no later file mends
		t.told = t.model.Summary().Doubts
	}
	defer func() { t.before.Close() }()
	progress, err := t.learnPromptly(ctx, opts)
	t.in.ClearProgress()
	interrupted := errors.Is(err, context.Canceled)
	if interrupted && progress.Rows == 0 {
		// Saving would cut the predictions of rows that are yet to be skipped.
		return t.interruption()
	}
	if interrupted && progress.Unreported > 0 {
		return t.withCheckpoint(errors.New("interrupted while learning rows out of order; " +
			"the model was not saved, as their predictions could not yet be written"))
	}
	if err == nil || interrupted {
		err = t.save() // even if a checkpoint has every row, as the end completes a batch
	}
	if err != nil {
		return t.withCheckpoint(err)
	}
	err = t.report(progress, interrupted)
	err = cmp.Or(t.writeReport(), err)
	if interrupted {
		return t.interruption()
	}
	return err
}

// sources prepares the inputs to be learned.
func (t *training) sources() []accrete.Source {
	t.in.Expect(t.model)
	if t.written != nil {
		t.in.KeepBlank()
	}
	if t.predictions != cmdline.Stdio || !terminal.IsTerminal(t.con.Stdout) {
		t.in.ShowProgress(func() string {
			if t.model.Kind().Forecasts { // its summary takes a copy of the learner
				return ""
			}
			return display.RecentScore(t.model.Summary())
		})
	}
	if t.checkpoints = newCheckpointer(t.checkpoint, t.saveCheckpoint); t.modelPath == "" {
		t.checkpoints.every = 0
	}
	sources := t.in.Sources()
	for i, source := range sources {
		sources[i] = t.checkpoints.watch(source)
	}
	return sources
}

func (t *training) advance(progress accrete.Progress) error {
	t.in.ShowLearned(progress.Rows + progress.Skipped)
	return t.checkpoints.advance(progress)
}

// save writes the predictions first, so that resuming finds all that it skips.
func (t *training) save() error {
	if t.written != nil {
		if err := t.written.Sync(); err != nil {
			return err
		}
	}
	if t.modelPath == "" {
		return nil
	}
	return t.model.Save(t.modelPath)
}

// saveCheckpoint first keeps the model as it was, in case a later row shows that an input
// should not have been learned. The rows of a stream cannot be had again, so they stay.
func (t *training) saveCheckpoint() (err error) {
	if t.before == nil && !t.readsStream() {
		if t.before, err = outputs.BackUp(t.modelPath); err != nil {
			return fmt.Errorf("cannot keep a copy of %s: %w; make room in the temporary folder, or give --checkpoint 0",
				t.modelPath, err)
		}
	}
	return t.save()
}

func (t *training) readsStream() bool {
	return slices.ContainsFunc(t.in.Files, func(f *inputs.File) bool { return !f.Stored() })
}

// withCheckpoint adds to a failure what the timer had saved before it, unless that is undone.
func (t *training) withCheckpoint(err error) error {
	if t.checkpoints.saved == 0 {
		return err
	}
	if t.before != nil && (errors.Is(err, accrete.ErrUnlike) || errors.Is(err, accrete.ErrAmbiguous)) {
		return errors.Join(err, t.before.Restore())
	}
	return fmt.Errorf("%w\nA checkpoint in %s holds the first %s of this run; "+
		"after fixing the fault, run it again with --resume",
		err, t.modelPath, phrase.Counted(t.checkpoints.saved, "row"))
}

func (t *training) interruption() error {
	learned := t.checkpoints.learned
	if t.modelPath == "" || learned == 0 {
		return fmt.Errorf("interrupted after %s", phrase.Counted(learned, "row"))
	}
	return fmt.Errorf("interrupted after %s, saved in %s; to continue, run it again with --resume",
		phrase.Counted(learned, "row"), t.modelPath)
}

func (t *training) report(progress accrete.Progress, interrupted bool) error {
	r := learnResult{
		Summary: t.model.Summary(), Findings: progress.Findings, Learned: progress.Rows, Skipped: progress.Skipped,
		Relearned: progress.Relearned, Reordered: progress.Reordered, Interrupted: interrupted,
	}
	if t.resume {
		progress.Skipped = 0 // as was asked, so it needs no note
	}
	r.Notes = append(t.in.TakeNotes(), progress.Notes()...)
	tables := t.model.Tables()
	r.Events, r.Forecast = frontend.EventsAfter(tables, r.Rows-r.Learned), frontend.OutlookOf(t.model, tables)
	r.Changes = frontend.ChangesAfter(t.model, r.Rows-r.Learned)
	for _, revision := range r.Revisions {
		if revision.Row > r.Rows-r.Learned && !t.asJSON {
			r.Notes = append(r.Notes, revision.String()) // later events may crowd it out
		}
	}
	if t.unguided && !t.model.Kind().HasTarget() {
		r.Notes = append(r.Notes, t.targetHint())
	}
	if t.written != nil {
		r.Notes = append(r.Notes, t.written.Notes()...)
	}
	doubts := slices.DeleteFunc(slices.Clone(r.Doubts), func(doubt string) bool { return slices.Contains(t.told, doubt) })
	notes := slices.Concat(display.DescribeFindings(r.Findings), doubts, r.Notes)
	switch {
	case t.asJSON:
		t.con.Note(notes...)
		return t.con.PrintJSON(r)
	case t.predictions == cmdline.Stdio:
		return t.summarise(&r, notes).Print(t.con.Messages)
	}
	return t.summarise(&r, notes).Print(t.con.Out)
}

// targetHint is for those who forgot --target, or mistyped the model to continue.
func (t *training) targetHint() string {
	if t.modelPath == "" {
		return "no target was named, so this run looked for features; to predict a column, add --target COLUMN"
	}
	return fmt.Sprintf("no target was named, so %s is a new model of features; "+
		"to predict a column, delete it and add --target COLUMN", phrase.OneLine(t.modelPath))
}

func (t *training) summarise(r *learnResult, notes []string) *display.Page {
	headline := fmt.Sprintf("Learned %s with the %s learner", phrase.Counted(r.Learned, "row"), r.Learner)
	if r.Skipped > 0 {
		headline += fmt.Sprintf(", skipping %s learned before", phrase.Whole(r.Skipped))
	}
	if r.Relearned > 0 {
		headline += fmt.Sprintf(", %s of them again and unscored", phrase.Whole(r.Relearned))
	}
	if r.Rows != r.Learned {
		headline += fmt.Sprintf(" (%s in all)", phrase.Whole(r.Rows))
	}
	p := new(display.Page)
	p.Line("%s.", headline)
	p.AddColumns(&r.Summary)
	if r.Forecast != nil {
		p.AddOutlook(r.Forecast)
	} else {
		p.AddRunningScores(&r.Summary, display.MainScores)
	}
	p.AddChanges(r.Changes, t.modelPath)
	noted := func(e frontend.Event) bool {
		return slices.Contains(notes, e.Detail) ||
			slices.ContainsFunc(r.Changes, func(c accrete.Change) bool { return c.Detail == e.Detail })
	}
	p.AddEvents(slices.DeleteFunc(slices.Clone(r.Events), noted), t.modelPath)
	p.AddNotes(notes)
	if t.modelPath == "" {
		p.Paragraph("Nothing was saved; add --model FILE to keep the model.")
	} else {
		p.AddSaved(t.modelPath, r.RowFree)
	}
	return p
}

func (t *training) writeReport() error {
	name := cmp.Or(t.modelPath, t.in.Files[0].Path)
	if name == cmdline.Stdio {
		name = "Standard input"
	}
	return t.reportFile.write(t.con, filepath.Base(name), t.model)
}
