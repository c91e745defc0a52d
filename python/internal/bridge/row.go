package bridge

import (
	"sync"

	"example.com/accrete"
)

// A Verb is what to do with one row.
type Verb int

// The verbs.
const (
	Learn Verb = iota
	PredictFar
	PredictNext
)

var (
	rowTables = sync.Pool{New: func() any { return new(accrete.Table) }}
	firstRow  = []int{0}
)

// Row serves a table of one row at once. Its reply is empty if there is nothing to tell.
func Row(id int64, verb Verb, data []byte) []byte {
	var r reply
	r.guard(func() error {
		t := rowTables.Get().(*accrete.Table)
		defer rowTables.Put(t)
		decodeTable(t, data)
		t.Lines = firstRow
		return lookup[model](id).use(func(m *accrete.Model) error { return r.serveRow(m, verb, t) })
	})
	if r.Error == "" && r.Notes == nil && r.parts == nil {
		return nil
	}
	return r.encode()
}

func (r *reply) serveRow(m *accrete.Model, verb Verb, t *accrete.Table) error {
	if verb == Learn {
		found, err := m.Check(t)
		if err != nil {
			return err
		}
		r.noteDirty(&found)
		return m.Learn(t)
	}
	horizon := accrete.Far
	if verb == PredictNext {
		horizon = accrete.Next
	}
	p, err := m.PredictWith(t, accrete.Query{Horizon: horizon})
	if err != nil {
		return err
	}
	r.noteDirty(&p.Findings)
	r.attach(answers(p))
	return nil
}
