package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"

	"example.com/accrete/internal/codec"
)

// Counts says what became of predictions with ids, and of their labels.
type Counts struct {
	Matched     int64 `json:"matched" doc:"Labels that were joined to a prediction, scored and learned"`
	Repeated    int64 `json:"repeated" doc:"Labels that an id already had; they are ignored"`
	Corrected   int64 `json:"corrected" doc:"Labels that replaced an id's earlier one"`
	Uncorrected int64 `json:"uncorrected" doc:"Of those, the ones that the model could not take, as it cannot forget"`
	Unknown     int64 `json:"unknown" doc:"Labels for an id that is not remembered"`
	Reversed    int64 `json:"reversed" doc:"Unknown labels whose prediction followed within a minute; they were learned"`
	Replaced    int64 `json:"replaced" doc:"Predictions that gave way to a later one with the same id"`
	Expired     int64 `json:"expired" doc:"Predictions that had no label within the retention"`
}

// fields begins with those of the first release.
func (c *Counts) fields() []*int64 {
	return []*int64{
		&c.Matched, &c.Repeated, &c.Unknown, &c.Reversed, &c.Replaced, &c.Expired, &c.Corrected, &c.Uncorrected,
	}
}

// Add adds more to c.
func (c *Counts) Add(more Counts) {
	sums := c.fields()
	for i, n := range more.fields() {
		*sums[i] += *n
	}
}

// Code encodes or decodes the counts, for a version of the checkpoint.
func (c *Counts) Code(coder *codec.Coder, version int) {
	fields := c.fields()
	if version == 1 {
		fields = fields[:6]
	}
	for _, n := range fields {
		coder.Count(n)
	}
}

// A Change is what one entry does to a ledger. Nothing happens until it is committed, so the model
// may yet refuse the entry.
type Change struct {
	Counts Counts
	Closed int // of the repeated labels, those for closed cases

	ledger    *Ledger
	position  uint64
	cases     map[string]*Case // that have changed
	ready     []*Case
	delivered map[string]bool
	owed      []string
	awaited   []awaited
	err       error
}

// Begin starts the change of the entry at a position.
func (l *Ledger) Begin(position uint64) *Change {
	return &Change{ledger: l, position: position, cases: map[string]*Case{}, delivered: map[string]bool{}}
}

func (c *Change) find(id string) *Case {
	if k := c.cases[id]; k != nil {
		return k
	}
	k, err := c.ledger.Find(id, c.ledger.Now)
	c.err = cmp.Or(c.err, err)
	return k
}

// AddPrediction starts an id's case anew, unless the same row has had its label.
func (c *Change) AddPrediction(id string, p Prediction) {
	old := c.find(id)
	if len(old.Labels) > 0 && isSame(old.Row, p.Row, old.Print, p.Print) {
		return
	}
	if old.IsWaiting() {
		c.Counts.Replaced++
	}
	k := &Case{ID: id, Prediction: p}
	switch c.cases[id] = k; {
	case old.Early == nil || p.Time > old.Early.Time.Add(Grace):
	case p.Time < old.Early.Time: // they came in order, and were only read out of step
		c.Counts.Reversed++
		c.take(k, *old.Early)
	default:
		k.Early, c.awaited = old.Early, append(c.awaited, awaited{id, c.ledger.Now.Add(Grace)})
	}
}

// AddLabel gives an id a label, or corrects the one that it has.
func (c *Change) AddLabel(id string, l Label) {
	k := c.find(id)
	switch latest := k.Latest(); {
	case k.Row != "" && l.Time.Add(Grace) < k.Time: // it is for an earlier use of the id
		c.Counts.Unknown++
		return
	case k.Closed:
		c.Counts.Repeated, c.Closed = c.Counts.Repeated+1, c.Closed+1
		return
	case c.ledger.Learned(k) != nil && (l.is(latest) || l.Time < latest.Time):
		c.Counts.Repeated++
		return
	case k.Row == "":
		c.Counts.Unknown++
		k.Early = &l
	case c.ledger.Learned(k) == nil:
		c.Counts.Matched++
		c.take(k, l)
	case latest.Position == c.position: // the model has yet to see the wrong one
		c.Counts.Corrected++
		l.Position = c.position
		*latest = l
	default:
		c.Counts.Corrected++
		k.add(l)
		c.owed = append(c.owed, id)
	}
	c.cases[id] = k
}

func (c *Change) take(k *Case, l Label) {
	l.Position, k.Early = c.position, nil
	k.add(l)
	c.cases[k.ID], c.ready = k, append(c.ready, k)
}

// AddDue takes the early labels that have waited for long enough. They are due only once.
func (c *Change) AddDue() {
	l := c.ledger
	for ; len(l.awaited) > 0 && l.awaited[0].due <= l.Now; l.awaited = l.awaited[1:] {
		if k := c.find(l.awaited[0].id); k.Early != nil && k.IsWaiting() {
			c.Counts.Reversed++
			c.take(k, *k.Early)
		}
	}
}

// Ready returns the cases that the model must now learn. They are in the order of their
// predictions, since labels often come sorted by what they say.
func (c *Change) Ready() ([]*Case, error) {
	slices.SortStableFunc(c.ready, func(a, b *Case) int { return cmp.Or(cmp.Compare(a.Time, b.Time), a.Place-b.Place) })
	return c.ready, c.err
}

// AddRow takes a row that is sent to be learned, with the print of its inputs and any label. It
// reports whether the model has it already. It also stands for the label of the same row's prediction.
func (c *Change) AddRow(id string, inputs uint64, l *Label) (isRepeat bool) {
	whole := inputs
	if l != nil {
		whole += l.Print
	}
	key := string(binary.BigEndian.AppendUint64([]byte(deliveredKeys+id), whole))
	it, err := c.ledger.get(key)
	c.err = cmp.Or(c.err, err)
	at, _ := binary.Uvarint(it.value)
	if c.delivered[key] || c.ledger.isLive(it, c.ledger.Now) && at > c.ledger.cleared && !c.ledger.Lacks.Has(at) {
		return true
	}
	if k := c.find(id); l != nil && k.Row != "" && k.Print == inputs {
		if learned := c.ledger.Learned(k); learned == nil {
			c.Counts.Matched++
			c.take(k, *l)
		} else if learned.Position > c.ledger.cleared && k.Latest().is(l) {
			return true
		}
	}
	c.delivered[key] = true
	return false
}

// A Correction is a case whose row the model has with another label than the latest.
type Correction struct {
	*Case
	Learned Label
}

// Corrections returns all that the model is owed. It is owed them no more, even if the change is dropped.
func (c *Change) Corrections() (all []Correction, err error) {
	l := c.ledger
	for _, id := range slices.Compact(slices.Sorted(slices.Values(l.owed))) {
		k := c.find(id)
		learned := l.Learned(k)
		if learned == nil || learned.is(k.Latest()) {
			continue
		}
		all = append(all, Correction{k, *learned})
		if k.Latest().Position > 0 { // where an earlier state of the model took it
			k.add(*k.Latest())
		}
		k.Latest().Position, k.Latest().Number = c.position, all[len(all)-1].Learned.Number
		c.cases[id] = k
	}
	l.owed = nil
	return all, c.err
}

// Commit makes the change.
func (c *Change) Commit() {
	l := c.ledger
	for _, k := range c.cases {
		l.Put(k)
	}
	for key := range c.delivered {
		l.put(key, item{l.Now, binary.AppendUvarint(nil, c.position)})
	}
	l.owed, l.awaited = append(l.owed, c.owed...), append(l.awaited, c.awaited...)
}
