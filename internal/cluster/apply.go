package cluster

import (
	"encoding/json"
	"errors"
	"hash/crc64"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
)

// An Outcome is what came of a request.
type Outcome struct {
	Learned   int64    // of the request's rows, by all shards together
	Skipped   int64    // of the same, as learned before
	Notes     []string // of rows that were reordered or skipped
	Rows      int64    // in all, by the first shard
	Duplicate bool     // the request had been applied before, with this outcome
	Labels    LabelCounts
	Goal      accrete.Goal // the model's, once it is known
}

// An applier makes one shard's state follow its log. It does nothing else, and
// depends on nothing else, so every replay ends alike.
type applier struct {
	*state
	def   *definition
	index int // of the shard
	kinds []accrete.Kind

	forgetting *unfinished // set by an entry that forgets
}

var (
	digestTable    = crc64.MakeTable(crc64.ECMA)
	errReusedKey   = refuse(ErrRefused, "the Idempotency-Key was used before, for another request; give each its own")
	errOldSnapshot = refuse(ErrConflict, "the model has forgotten rows since the snapshot was read; try again")
)

// apply takes the next entry. If it gives an error, the model is as it was.
func (a *applier) apply(e *entry) (Outcome, error) {
	a.position = e.last
	var digest uint64
	if e.Key != "" {
		digest = e.digest()
		if earlier, ok := a.keys.get(e.Key); ok && !earlier.isFor(digest) {
			return Outcome{}, errReusedKey
		} else if ok {
			a.counts.Duplicates++
			return Outcome{Learned: earlier.learned, Labels: earlier.labels, Duplicate: true}, nil
		}
	}
	var o Outcome
	if err := a.dispatch(e, &o); err != nil {
		return Outcome{}, err
	}
	a.counts.Labels.add(o.Labels)
	if e.Key != "" {
		if a.keys.put(e.Key, receipt{digest, o.Learned, o.Labels}); a.keys.len() > rememberedKeys {
			a.keys.dropOldest()
		}
	}
	return o, nil
}

func (e *entry) digest() uint64 {
	if e.Digest != nil {
		return *e.Digest
	}
	return crc64.Checksum(e.data, digestTable)
}

// errUnknownOperation stops the shard, so that a node of a later release can go on.
var errUnknownOperation = errors.New("the log has an entry that a newer release wrote; upgrade this node")

func (a *applier) dispatch(e *entry, o *Outcome) error {
	switch e.Operation {
	case opTable, opRows:
		return a.learnRows(e, o)
	case opRemember:
		return a.remember(e, o)
	case opLabels:
		return a.label(e, o)
	case opRestore:
		return a.restore(e)
	case opForget:
		return a.forget(e, o)
	case opGap:
		a.counts.Gaps += int64(e.last - e.first + 1)
	case opCheckpoint:
	default:
		return errUnknownOperation
	}
	return nil
}

// parse sets e.parsed, for an entry of rows.
func (e *entry) parse(model *accrete.Model) (err error) {
	switch {
	case e.parsed != nil:
	case e.Operation == opTable:
		e.parsed, err = decodeTable(e.data)
	default:
		e.parsed, err = parseLogged(e, model)
	}
	return err
}

func (a *applier) learnRows(e *entry, o *Outcome) error {
	if err := e.parse(a.model); err != nil {
		return err
	}
	return a.learn(e.parsed, nil, e, o)
}

func (a *applier) learn(t *accrete.Table, predicted *accrete.Prediction, e *entry, o *Outcome) error {
	if t.Len() == 0 {
		return nil
	}
	rows, err := a.def.partition(t, a.index, e.first)
	if err != nil {
		return err
	}
	var done accrete.Progress
	err = a.model.LearnWith(withoutMasks(a.model, t), accrete.TableOptions{
		Rows: rows, Shared: true, Predicted: predicted, Again: e.Again, KeepOrder: e.KeepOrder, Progress: &done,
		Vetted: true,
	})
	if err != nil {
		return refuse(ErrRefused, "%v", err)
	}
	o.Learned, o.Skipped, o.Notes = done.Rows, done.Skipped, done.Notes()
	return nil
}

// partition returns the rows of a table that fall to a shard, or nil for all.
func (d *definition) partition(t *accrete.Table, shard int, sequence uint64) ([]int, error) {
	if d.Shards == 1 {
		return nil, nil
	}
	key, err := d.keyColumn(t)
	if err != nil {
		return nil, err
	}
	rows, shards := []int{}, uint64(d.Shards)
	for row := range uint64(t.Len()) {
		// Each round-robin starts at a random shard, lest the rows have a period.
		slot := row + cell.Mix(sequence<<32+row/shards)%shards
		if key != nil {
			slot = hashKey(key.Cell(int(row)))
		}
		if slot%shards == uint64(shard) {
			rows = append(rows, int(row))
		}
	}
	return rows, nil
}

func (d *definition) keyColumn(t *accrete.Table) (*accrete.Column, error) {
	if d.ShardKey == "" {
		return nil, nil
	}
	if key := t.Column(d.ShardKey); key != nil {
		return key, nil
	}
	return nil, refuse(ErrRefused, "no column is named %q; add it, as it says which shard learns each row", d.ShardKey)
}

// hashKey is the same for a number however it is spelled.
func hashKey(key string) uint64 {
	if mask, ok := cell.Masked(key); ok {
		return mask.Shard
	}
	key = cell.Trim(key)
	if v, _, ok := cell.Number(key, false); ok {
		key = cell.FormatNumber(v)
	}
	return cell.Mix(cell.Hash(key))
}

func (a *applier) remember(e *entry, o *Outcome) error {
	var predictions []prediction
	if err := json.Unmarshal(e.data, &predictions); err != nil {
		return refuse(ErrMalformed, "%v", err)
	}
	if e.Model != a.def.ID {
		if err := a.predictAnew(predictions); err != nil {
			return err
		}
	}
	var complete []pendingRow
	var undo []func()
	for _, p := range predictions {
		id := e.storedID(p.ID)
		undo = append(undo, a.ledger.mark(id))
		guess, _ := json.Marshal(p.Guess) // its numbers are finite
		if c, ok := a.ledger.addPrediction(id, string(p.Row), string(guess), &o.Labels); ok {
			complete = append(complete, c)
		}
	}
	return a.learnPending(complete, undo, e, o)
}

// predictAnew replaces the guesses of another model that shares the log.
func (a *applier) predictAnew(predictions []prediction) error {
	var rows []byte
	for _, p := range predictions {
		rows = append(rows, p.Row...)
	}
	t, err := (&Rows{Data: rows, Format: "json"}).Parse(a.model)
	if err != nil {
		return err
	}
	own, err := a.model.PredictWith(withoutMasks(a.model, t), accrete.Query{Accept: everyColumn})
	if err != nil || own.Len() != len(predictions) {
		return refuse(ErrRefused, "the rows cannot be predicted: %v", err)
	}
	for i := range predictions {
		predictions[i].Guess = predictedAt(own, i)
	}
	return nil
}

func (a *applier) label(e *entry, o *Outcome) error {
	var labels []label
	if err := json.Unmarshal(e.data, &labels); err != nil {
		return refuse(ErrMalformed, "%v", err)
	}
	var complete []pendingRow
	var undo []func()
	for _, l := range labels {
		id := e.storedID(l.ID)
		undo = append(undo, a.ledger.mark(id))
		if c, ok := a.ledger.addLabel(id, string(l.Value), &o.Labels); ok {
			complete = append(complete, c)
		}
	}
	return a.learnPending(complete, undo, e, o)
}

// learnPending undoes the entry's changes to the ledger if the model refuses the rows.
func (a *applier) learnPending(cases []pendingRow, undo []func(), e *entry, o *Outcome) error {
	if len(cases) == 0 {
		return nil
	}
	t, predicted, err := joinPending(cases)
	if err == nil {
		err = a.learn(t, predicted, e, o)
	}
	if err == nil {
		return nil
	}
	for _, step := range slices.Backward(undo) {
		step()
	}
	return refuse(ErrRefused, "%v", err)
}

// restore gives what the file has learned to the first shard. The others start
// again, unless it has learned no rows that would then count twice.
func (a *applier) restore(e *entry) error {
	if e.Model != a.def.ID {
		return nil
	}
	if e.Forgot != nil && *e.Forgot < a.Forgot {
		return errOldSnapshot
	}
	m, err := decodeModel(e.data, a.kinds)
	if err == nil && a.index > 0 && m.Summary().Rows > 0 {
		m, err = newShardModel(m.Kind(), m.Spec(), a.index)
	}
	if errors.Is(err, accrete.ErrNewer) {
		return errUnknownOperation
	}
	if err != nil {
		return refuse(ErrRefused, "%v", err)
	}
	a.model, a.Restored = m, e.last
	return nil
}

func newShardModel(kind accrete.Kind, spec accrete.Spec, shard int) (*accrete.Model, error) {
	spec.Seed += uint64(shard)
	return accrete.New(kind, spec)
}
