package ledger

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"pgregory.net/rapid"
)

type rig struct {
	*Ledger
	t        interface{ Fatal(...any) }
	position uint64
	counts   Counts
	model    map[string]string // the label with which each row is learned
}

func newRig(t interface{ Fatal(...any) }, folder string) *rig {
	l := &Ledger{Store: &Store{Folder: folder}, Retention: time.Hour}
	l.Now = 1
	return &rig{Ledger: l, t: t, model: map[string]string{}}
}

func (r *rig) must(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}

// entry does what a shard would, some time after the last.
func (r *rig) entry(after time.Duration, add func(*Change)) {
	r.position, r.Now = r.position+1, r.Now.Add(after)
	c := r.Begin(r.position)
	add(c)
	c.AddDue()
	ready, err := c.Ready()
	r.must(err)
	for _, k := range ready {
		if _, learned := r.model[k.Row]; learned {
			r.t.Fatal("a row is learned twice: ", k)
		}
		r.model[k.Row] = k.Latest().Value
	}
	c.Commit()
	r.counts.Add(c.Counts)

	c = r.Begin(r.position)
	corrections, err := c.Corrections()
	r.must(err)
	for _, k := range corrections {
		if r.model[k.Row] != k.Learned.Value {
			r.t.Fatal("the model lacks what is corrected: ", k, r.model)
		}
		r.model[k.Row] = k.Latest().Value
	}
	c.Commit()
}

func (r *rig) predict(after time.Duration, id string) {
	r.entry(after, func(c *Change) { c.AddPrediction(id, Prediction{Row: id, Time: r.Now}) })
}

func (r *rig) label(after time.Duration, id, value string) {
	r.entry(after, func(c *Change) { c.AddLabel(id, Label{Value: value, Time: r.Now}) })
}

func TestALabelWaitsOnlyBrieflyForItsPrediction(t *testing.T) {
	r := newRig(t, "")
	for _, id := range []string{"raced", "reused", "stale"} {
		r.label(0, id, "early")
	}
	r.predict(time.Second, "raced")
	r.predict(0, "reused")
	r.label(time.Second, "reused", "own")
	r.predict(Grace, "stale")
	r.label(0, "unread", "later")
	r.entry(2*Grace, func(c *Change) { c.AddPrediction("unread", Prediction{Row: "unread", Time: 1}) })
	r.label(2*time.Hour, "stale", "too late")
	got, wanted := fmt.Sprint(r.model, r.counts), fmt.Sprint("map[raced:early reused:own unread:later]",
		" ", Counts{Matched: 1, Unknown: 5, Reversed: 2})
	if got != wanted {
		t.Errorf("got %s, want %s", got, wanted)
	}
}

// Whatever is rolled back or stored, each row that the model has is there once, with its latest label.
func TestTheModelHasTheLatestLabels(t *testing.T) {
	r := newRig(t, t.TempDir())
	_, err := r.Open(func(Mark) bool { return true })
	r.must(err)
	defer r.Close()
	rapid.Check(t, func(t *rapid.T) {
		type snapshot struct {
			position uint64
			lacks    Spans
			model    map[string]string
		}
		r.t, r.model, r.Now = t, map[string]string{}, r.Now.Add(2*r.Retention)
		snapshots, latest := []snapshot{{r.position, nil, map[string]string{}}}, map[string]string{}
		r.Lacks = nil
		r.predict(0, "a")
		r.predict(0, "b")
		t.Repeat(map[string]func(*rapid.T){
			"predict": func(t *rapid.T) { r.predict(time.Second, rapid.SampledFrom([]string{"a", "b"}).Draw(t, "id")) },
			"label": func(t *rapid.T) {
				id := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "id")
				latest[id] = rapid.SampledFrom([]string{"p", "q", "r"}).Draw(t, "label")
				if r.label(time.Second, id, latest[id]); r.model[id] == "" {
					t.Fatal("the label is not learned")
				}
			},
			"snapshot": func(*rapid.T) { snapshots = append(snapshots, snapshot{r.position, r.Lacks, maps.Clone(r.model)}) },
			"roll back": func(t *rapid.T) {
				s := snapshots[rapid.IntRange(0, len(snapshots)-1).Draw(t, "snapshot")]
				r.model = maps.Clone(s.model)
				r.position++
				r.must(r.RollBack(s.lacks.With(s.position, r.position)))
				r.entry(time.Second, func(*Change) {})
			},
			"store": func(*rapid.T) {
				for _, chunk := range r.Chunks(100) {
					r.must(r.Absorb(Mark{}, chunk))
				}
				r.DropChanges()
			},
			"": func(t *rapid.T) {
				for id, label := range r.model {
					if label != latest[id] {
						t.Fatalf("the model has %v, and the labels are %v", r.model, latest)
					}
				}
			},
		})
	})
}

func FuzzChunks(f *testing.F) {
	r := newRig(f, "")
	r.predict(0, "a")
	r.label(0, "a", "p")
	f.Add(r.Chunks(100)[0])
	f.Fuzz(func(_ *testing.T, packed []byte) {
		if size, err := snappy.DecodedLen(packed); err != nil || size > 1<<20 {
			return
		}
		k, _ := decodeChunk(packed) // neither may panic
		for _, it := range k {
			_, _ = decodeCase(it.key, []byte(it.value))
		}
	})
}
