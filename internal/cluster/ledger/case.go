package ledger

import (
	"bytes"
	"time"

	"example.com/accrete/internal/codec"
)

// A Time is microseconds since 1970.
type Time int64

// TimeOf converts a time.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// UTC converts it back.
func (t Time) UTC() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Add returns a later time.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

func (t *Time) code(c *codec.Coder) { c.Int64((*int64)(t)) }

// A Case is all that is known of one id.
type Case struct {
	ID         string
	Prediction         // zero until one comes
	Labels     []Label // the first, and then its corrections
	Early      *Label  // one that came before the prediction
	Closed     bool    // nothing is known but that the id needs no label
}

// A Prediction is a row, and what was predicted for it. The ledger does not read the texts.
type Prediction struct {
	Row, Guess, Version string

	Print uint64 // of the row's cells however they are spelled, or 0 if that is not known
	Time  Time
	Place int // among the rows of its request
}

// A Label is a row's target.
type Label struct {
	Value string
	Print uint64 // as in a prediction
	Time  Time

	Position uint64 // of the entry at which the model took it, or 0 if it has not
	Number   int64  // of its row in the model, or 0 if another shard learned that
}

func isSame(a, b string, printA, printB uint64) bool {
	return a == b || printA != 0 && printA == printB
}

func (l *Label) is(other *Label) bool { return isSame(l.Value, other.Value, l.Print, other.Print) }

// IsWaiting reports whether the case is a prediction that has had no label.
func (k *Case) IsWaiting() bool { return k.Row != "" && len(k.Labels) == 0 }

// Latest returns the label that is now believed, or nil.
func (k *Case) Latest() *Label {
	if len(k.Labels) == 0 {
		return nil
	}
	return &k.Labels[len(k.Labels)-1]
}

// mostLabels bounds the cost of a label that keeps changing.
const mostLabels = 32

func (k *Case) add(l Label) {
	if len(k.Labels) == mostLabels {
		k.Labels = append(k.Labels[:1], k.Labels[2:]...)
	}
	k.Labels = append(k.Labels, l)
}

func (k *Case) code(c *codec.Coder) {
	c.Version(1)
	c.Bool(&k.Closed)
	c.String(&k.Row)
	c.String(&k.Guess)
	c.String(&k.Version)
	c.Uint64(&k.Print)
	k.Time.code(c)
	c.Int(&k.Place)
	label := func(l *Label) {
		c.String(&l.Value)
		c.Uint64(&l.Print)
		l.Time.code(c)
		c.Uint64(&l.Position)
		c.Count(&l.Number)
	}
	codec.Slice(c, &k.Labels, label)
	codec.Optional(c, &k.Early, label)
}

func (k *Case) encode() []byte {
	data := bytes.NewBuffer(make([]byte, 0, len(k.Row)+len(k.Guess)+128))
	_ = codec.Encode(data, k.code) // a buffer takes anything
	return data.Bytes()
}

func decodeCase(id string, value []byte) (*Case, error) {
	k := &Case{ID: id}
	return k, codec.Decode(bytes.NewReader(value), int64(len(value)), k.code)
}
