package accrete

import (
	"fmt"
	"math"
	"slices"

	"example.com/accrete/internal/entity"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/train"
)

// hasHistories reports whether a model keeps a history for each name in its column of sequences.
func (s *Spec) hasHistories(kind *Kind) bool { return kind.Histories && s.Sequence != "" }

// recall gives row i of a block that is being learned its history, and adds the row to that.
func (m *Model) recall(block *Batch, i int, r entity.Row, pass *train.Pass) {
	if block.Weight(i) == 0 {
		r.Label = math.NaN()
	}
	// Without times, the history of a repeat would hold its own label.
	if r.Repeat = block.Notes(i).Origin.Again; r.Time == train.Never || r.Repeat && m.spec.Time == "" {
		r.Time = math.NaN()
	}
	pass.Latest = append(pass.Latest, m.entities.Pass(block, i, r))
}

// numbered returns an unlabelled row whose number stands for its time.
func numbered(row int64) entity.Row {
	at := float64(row)
	return entity.Row{Number: row, Time: at, Wall: at, Due: at, Label: math.NaN()}
}

// A recollection gives histories to the rows of one input that is only predicted. Each row's
// includes the earlier rows of that input, less their labels.
type recollection struct {
	draft  *entity.Store
	rows   int64
	latest []entity.Latest // by row of the last table

	ahead   *lookahead // for sequences; nil if each table is answered alone
	watcher *Watcher   // which is shown the rows, unless it is nil
}

func (c *recollection) recall(m *Model, bound *schema.Binding, b *Batch, from int) {
	if m.entities == nil {
		return
	}
	if c.draft == nil {
		c.draft = m.entities.Draft()
	}
	c.latest = c.latest[:from]
	for i := range b.Len() {
		c.rows++
		r := numbered(m.trainer.Rows + c.rows)
		r.Entity = bound.Entity(from + i)
		if t := b.Time(i); !t.IsZero() {
			r.Time, r.Wall = t.Value, t.Wall()
		} else if m.spec.Time != "" {
			r.Time, r.Wall = math.Inf(1), math.NaN()
		}
		c.latest = append(c.latest, c.draft.Pass(b, i, r))
	}
}

func (c *recollection) latestOf(row int) entity.Latest {
	if c.latest == nil {
		return entity.Latest{Label: math.NaN()}
	}
	return c.latest[row]
}

func (m *Model) summariseEntities(s *Summary) {
	if m.entities == nil {
		return
	}
	s.Bytes, s.Entities = s.Bytes+m.entities.Size(), m.entities.Len()
	if dropped := m.entities.Dropped; dropped > 0 {
		s.Doubts = append(s.Doubts, fmt.Sprintf("to keep to the budget, the history of the %s that had been away longest "+
			"was dropped %s; to keep more, start again with a larger `max_memory`",
			fault.Quote(m.spec.Sequence), phrase.Counted(dropped, "time")))
	}
}

// mergeEntities gives a merged model the histories of its sites.
func (m *Model) mergeEntities(models []namedModel, sites []Site) {
	if m.entities == nil {
		return
	}
	var stores []entity.Site
	for i, s := range models {
		behind := m.trainer.Rows - s.trainer.Rows
		stores = append(stores, entity.Site{Store: s.entities, Classes: sites[i].Classes, Behind: behind})
	}
	m.entities.Fit(m.schema)
	m.entities.Merge(stores, m.spec.Time != "")
}

func (m *Model) entityColumn() string {
	if m.entities == nil {
		return ""
	}
	return m.spec.Sequence
}

// entitiesIn returns the entities whose rows opts names, if it names whole entities and nothing else.
func (m *Model) entitiesIn(opts ForgetOptions) (entities []uint64) {
	if m.entities == nil || len(opts.Where) != 1 || opts.From != 0 || opts.To != 0 || opts.Since+opts.Until != "" {
		return nil
	}
	for column, names := range opts.Where {
		entities = m.schema.EntitiesNamed(column, names)
	}
	return entities
}

// inheritEntities gives a model that has been made anew the histories of the old one, but for some.
func (m *Model) inheritEntities(old *Model, but []uint64) {
	site := entity.Site{Store: old.entities}
	for _, class := range old.schema.Classes() {
		site.Classes = append(site.Classes, slices.Index(m.schema.Classes(), class))
	}
	m.entities.Merge([]entity.Site{site}, true)
	for _, name := range but {
		m.entities.Delete(name, old.schema.Tasks())
	}
}
