package cluster

import (
	"bytes"
	"cmp"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/codec"
	"example.com/accrete/tableio"
)

// parseLogged reads the rows of an entry. Those of a request were readable when they were
// stored, so if they no longer are, they date from the first release, which guessed encodings.
func parseLogged(e *entry, model *accrete.Model) (*accrete.Table, error) {
	t, err := (&Rows{Data: e.data, Format: e.Format}).Parse(model)
	if err != nil && e.Model != "" {
		return (&Rows{Data: migrateText(e.data), Format: e.Format}).Parse(model)
	}
	return t, err
}

// migrateText returns as UTF-8 what is UTF-16 with no byte-order mark, or has lines in Windows-1252.
// Neither decoder can fail.
func migrateText(data []byte) (text []byte) {
	if nul := bytes.IndexByte(data, 0); nul >= 0 {
		text, _ = unicode.UTF16(nul%2 == 1, unicode.IgnoreBOM).NewDecoder().Bytes(data)
		return text
	}
	for line := range bytes.Lines(data) {
		if !utf8.Valid(line) {
			line, _ = charmap.Windows1252.NewDecoder().Bytes(line)
		}
		text = append(text, line...)
	}
	return text
}

// storedID returns an id of an entry as the ledger has it. The first release logged ids as they came.
func (e *entry) storedID(id string) string {
	if e.Hashed {
		return id
	}
	return stored.Hash(id)
}

// timeOf returns when an entry's prediction or label happened. Those of the first release count
// from the upgrade, as do the ones in its checkpoints.
func (a *applier) timeOf(e *entry, own ledger.Time) ledger.Time {
	if !e.Hashed {
		a.ledger.Now = max(a.ledger.Now, ledger.TimeOf(time.Now()))
	}
	return cmp.Or(own, a.ledger.Now)
}

// migrateRow returns a predicted row of the first release as it would be stored now, so that forgetting
// finds it: with its id if the model has that column, and with its ignored cells masked.
func (a *applier) migrateRow(row, id string) string {
	masker := stored.Masker{Ignored: a.model.Spec().Ignore, ShardKeys: []string{a.def.ShardKey}}
	hasIDs := stored.HasColumn(a.model, stored.UsualID)
	if row == "" || !hasIDs && len(masker.Ignored) == 0 {
		return row
	}
	t, _, err := tableio.Parse([]byte(row), "", tableio.Options{Format: "jsonl"})
	if err != nil || t.Len() != 1 {
		return row
	}
	if hasIDs && t.Column(stored.UsualID) == nil {
		t.Columns = append(t.Columns, accrete.Column{Name: stored.UsualID, Text: []string{id}})
	}
	lines, err := stored.JSONRows(1, masker.Mask(a.model, t).Columns...)
	if err != nil {
		return row
	}
	return string(bytes.TrimSpace(lines[0]))
}

// migrateCases puts those of a checkpoint of the first release in the ledger.
func (a *applier) migrateCases() {
	for _, k := range a.migrated {
		k.ID, k.Row, a.ledger.Now = stored.Hash(k.ID), a.migrateRow(k.Row, k.ID), k.Time
		a.ledger.Put(k)
	}
	a.migrated = nil
}

// decodeFirstLedger reads the cases that the first release kept in its checkpoints.
func decodeFirstLedger(c *codec.Coder) (cases []*ledger.Case) {
	now, place := ledger.TimeOf(time.Now()), 0
	codec.Slice(c, &cases, func(into **ledger.Case) {
		k, early := &ledger.Case{Prediction: ledger.Prediction{Time: now, Place: place}}, ledger.Label{Time: now}
		for _, text := range []*string{&k.ID, &k.Row, &k.Guess, &early.Value} {
			c.String(text)
		}
		if k.Closed = k.Row == "" && early.Value == ""; early.Value != "" {
			k.Early = &early
		}
		*into, place = k, place+1
	})
	return cases
}
