package cluster

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/phrase"
)

// Corrections make the model anew from the rows that it stores, which are seldom more than
// mostRelearned. Each of those puts the next corrections off by correctionPause, which is several
// times what it takes to learn one, so that a trickle of them cannot take up the shard's time.
// They wait only once that adds up to more than correctionCredit.
const (
	mostRelearned    = 20_000
	correctionPause  = 500 * time.Microsecond
	correctionCredit = 2 * time.Minute
)

func (a *applier) remember(e *entry, o *Outcome) error {
	var predictions []stored.Prediction
	if err := json.Unmarshal(e.data, &predictions); err != nil {
		return refusal.Malformed("%v", err)
	}
	var err error
	switch {
	case len(predictions) == 0:
	case e.Model != a.def.ID:
		err = a.predictAnew(predictions)
	case e.Stored && a.model.Kind().HasTarget():
		err = a.renewBaselines(predictions)
	}
	if err != nil {
		return err
	}
	return a.change(e, o, func(c *ledger.Change) {
		for i, p := range predictions {
			row := string(p.Row)
			if !e.Hashed {
				row = a.migrateRow(row, p.ID)
			}
			c.AddPrediction(e.storedID(p.ID), ledger.Prediction{
				Row: row, Guess: string(p.Guess), Version: p.Version, Print: p.Print, Place: i,
				Time: a.timeOf(e, p.Time),
			})
		}
	})
}

// predictAnew replaces the guesses of another model that shares the log.
func (a *applier) predictAnew(predictions []stored.Prediction) error {
	var rows []byte
	for _, p := range predictions {
		rows = append(rows, p.Row...)
	}
	t, err := (&Rows{Data: rows, Format: "json", KeepBlank: true}).Parse(a.model)
	if err != nil {
		return err
	}
	own, err := a.model.PredictWith(stored.WithoutMasks(a.model, t), accrete.Query{Accept: stored.EveryColumn})
	if err != nil || own.Len() != len(predictions) {
		return refusal.Unfit("the rows cannot be predicted: %v", err)
	}
	guesses, err := stored.GuessesOf(own)
	version := Served{generation: a.def.generation(a.progress())}.Version(own)
	for i := range guesses {
		predictions[i].Guess, predictions[i].Version = guesses[i], version
	}
	return err
}

// renewBaselines replaces those of a merge, which has none, or of a snapshot, whose are old.
func (a *applier) renewBaselines(predictions []stored.Prediction) error {
	own := slices.Clone(predictions)
	if a.model.Spec().Sequence == "" { // and so all rows have the same
		own = own[:1]
	}
	err := a.predictAnew(own)
	for i := 0; i < len(predictions) && err == nil; i++ {
		predictions[i].Guess, err = stored.WithBaselines(predictions[i].Guess, own[i%len(own)].Guess)
	}
	return err
}

func (a *applier) label(e *entry, o *Outcome) error {
	var labels []stored.Label
	if err := json.Unmarshal(e.data, &labels); err != nil {
		return refusal.Malformed("%v", err)
	}
	return a.change(e, o, func(c *ledger.Change) {
		for _, l := range labels {
			c.AddLabel(e.storedID(l.ID), ledger.Label{Value: string(l.Value), Print: l.Print, Time: a.timeOf(e, l.Time)})
		}
	})
}

// change learns the cases that a change to the ledger completes, and makes it unless the model refuses them.
func (a *applier) change(e *entry, o *Outcome, add func(*ledger.Change)) error {
	if err := a.openLedger(); err != nil {
		return err
	}
	c := a.ledger.Begin(e.last)
	add(c)
	cases, err := c.Ready()
	if err == nil && len(cases) > 0 {
		err = a.learnCases(e, cases, o)
	}
	if err != nil {
		return err
	}
	c.Commit()
	if o.Labels.Add(c.Counts); c.Closed > 0 {
		o.Notes = append(o.Notes, "ignored "+phrase.Counted(c.Closed, "label")+" for ids whose rows have been forgotten, or "+
			"had their labels under the first release; to correct such a row, forget it and send it to learn")
	}
	return nil
}

func (a *applier) learnCases(e *entry, cases []*ledger.Case, o *Outcome) error {
	t, err := stored.JoinLabels(cases, func(row int) *ledger.Label { return cases[row].Latest() })
	if err != nil {
		return err
	}
	guesses := make([]string, len(cases))
	for row, k := range cases {
		guesses[row] = k.Guess
	}
	predicted, err := stored.PredictionOf(guesses...)
	if err != nil {
		return refusal.Unfit("%v", err)
	}
	numbers, err := a.learn(e, lesson{t, predicted, func(row int) uint64 { return cell.Hash(cases[row].ID) }}, o)
	for row, number := range numbers {
		cases[row].Latest().Number = number
	}
	return err
}

// nextDue returns when settle next has work, or 0.
func (s *state) nextDue() ledger.Time {
	due, waits := s.ledger.NextDue()
	if corrections := max(1, s.busy.Add(-correctionCredit)); s.ledger.Owes() && (!waits || corrections < due) {
		return corrections
	}
	return due
}

// settle does what has become due by the time of an entry. Nobody can be told if the model refuses
// it, so that counts as a dead letter.
func (a *applier) settle(e *entry, o *Outcome) error {
	if due := a.nextDue(); due == 0 || due > a.ledger.Now || a.forgetting != nil {
		return nil
	}
	var early Outcome
	err := a.change(e, &early, (*ledger.Change).AddDue)
	if a.counts.Labels.Add(early.Labels); refusal.Is(err) {
		a.countDead(1)
	} else if err != nil {
		return err
	}
	if a.ledger.Owes() && a.busy.Add(-correctionCredit) <= a.ledger.Now {
		return a.correct(e, o)
	}
	return nil
}

func (a *applier) correct(e *entry, o *Outcome) error {
	c := a.ledger.Begin(e.last)
	all, err := c.Corrections()
	if err != nil || len(all) == 0 {
		return err
	}
	a.busy = max(a.busy, a.ledger.Now).Add(time.Duration(min(a.taken, mostRelearned)) * correctionPause)
	own := slices.DeleteFunc(slices.Clone(all), func(k ledger.Correction) bool { return !a.hasRowOf(&k.Learned) })
	if err := a.relabel(own); refusal.Is(err) || errors.Is(err, accrete.ErrSpec) {
		o.Labels.Uncorrected += int64(len(all))
		o.Notes = append(o.Notes, "the model keeps the earlier labels: "+err.Error())
		return nil
	} else if err != nil {
		return err
	}
	c.Commit()
	a.changed = e.last
	return nil
}

// hasRowOf reports whether this shard learned a label's row. Restoring gives all rows to the first.
func (a *applier) hasRowOf(l *ledger.Label) bool {
	if l.Position < a.Restored {
		return a.index == 0
	}
	return l.Number > 0
}

// relabel works on a copy, so that the model being served goes on answering as its version says.
func (a *applier) relabel(corrections []ledger.Correction) error {
	if len(corrections) == 0 {
		return nil
	}
	cases := make([]*ledger.Case, len(corrections))
	for row, k := range corrections {
		cases[row] = k.Case
	}
	was, err := stored.JoinLabels(cases, func(row int) *ledger.Label { return &corrections[row].Learned })
	if err != nil {
		return err
	}
	is, err := stored.JoinLabels(cases, func(row int) *ledger.Label { return cases[row].Latest() })
	if err != nil {
		return err
	}
	model, err := a.model.Clone()
	if err != nil {
		return err
	}
	labels := is.Column(model.Spec().Target)
	if labels == nil {
		return refusal.Unfit("they are for another target than the model's")
	}
	unknown, err := model.Correct(stored.WithoutMasks(model, was), *labels)
	if err == nil && len(unknown) > 0 { // as when the model has been uploaded since
		rows := stored.WithoutMasks(model, is.Pick(unknown))
		err = model.LearnWith(rows, accrete.TableOptions{Vetted: true, KeepOrder: true})
	}
	if err != nil {
		return refusal.Unfit("%v", err)
	}
	a.model, a.corrected = model, a.position
	return nil
}
