package kafka

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/internal/kafka/serde"
	"example.com/accrete/tableio"
)

// A record has a row or a fault, unless it is a tombstone or marks the end of a transaction.
type record struct {
	*kgo.Record
	row   []byte // one JSON object
	fault error  // which makes it a dead letter
	sent  bool   // as a dead letter
}

func (r *record) reject(fault error) { r.row, r.fault = nil, fault }

// mostEchoBytes is for a request's key and headers, which must fit in a record beside its prediction.
const mostEchoBytes = 64 << 10

// decode judges each record alone, so that its fate does not depend on its batch.
func (r *reader) decode(ctx context.Context, model *accrete.Model, fetched []*kgo.Record) ([]*record, error) {
	records, j := make([]*record, len(fetched)), r.newJudge(model)
	for i, raw := range fetched {
		if records[i] = (&record{Record: raw}); raw.Value == nil || raw.Attrs.IsControl() {
			continue
		}
		row, t, err := r.rowOf(ctx, raw)
		if errors.Is(err, serde.ErrUnavailable) {
			return nil, err
		} else if err == nil {
			records[i].row, err = row, j.alone(t)
		}
		if err != nil {
			records[i].reject(err)
		}
	}
	return records, nil
}

// rowOf gives a label or a request its key as its id, if it has none. A row gets no id, since
// keys are often those of customers or devices, and rows with the same one are still two rows.
func (r *reader) rowOf(ctx context.Context, raw *kgo.Record) (row []byte, t *accrete.Table, err error) {
	if r.role == cluster.RequestsRole && len(raw.Key)+headerBytes(raw) > mostEchoBytes {
		return nil, nil, fmt.Errorf("the key and headers are over %d bytes, which is the limit; shorten them", mostEchoBytes)
	}
	registry := r.service.config.Registry
	if row, err = registry.Value(ctx, raw); err != nil {
		return nil, nil, err
	}
	if row, t, err = parseRow(row); err != nil || r.role == cluster.RowsRole {
		return row, t, err
	}
	name := r.idColumn()
	if ids := t.Column(name); ids != nil && cell.Trim(ids.Cell(0)) != "" {
		return row, t, nil
	} else if ids != nil {
		name = ids.Name
	}
	key, err := registry.Key(ctx, raw)
	if err != nil || key == "" {
		return row, t, err
	}
	return parseRow(withMember(row, name, key))
}

func (r *reader) idColumn() string { return cmp.Or(r.settings.ID, "id") }

func headerBytes(r *kgo.Record) (n int) {
	for _, h := range r.Headers {
		n += len(h.Key) + len(h.Value) + 2
	}
	return n
}

// parseRow returns a value that is one object, trimmed so that it can be joined to others.
func parseRow(value []byte) (row []byte, t *accrete.Table, err error) {
	row = bytes.TrimSpace(bytes.TrimPrefix(value, []byte("\uFEFF")))
	if !bytes.HasPrefix(row, []byte("{")) || !bytes.HasSuffix(row, []byte("}")) {
		return nil, nil, errors.New("the value is not a JSON object or an Avro record; send one of those for each row")
	}
	if t, _, err = tableio.Parse(row, "", tableio.Options{Format: "json", MaxCells: cluster.MaxCells}); err != nil {
		return nil, nil, err
	}
	if t.Len() != 1 {
		return nil, nil, fmt.Errorf("the value has %d rows; send a record for each", t.Len())
	}
	return row, t, nil
}

// withMember returns an object with one more member, which replaces any of that name.
func withMember(object []byte, name, text string) []byte {
	member, _ := json.Marshal(map[string]string{name: text}) // no string fails
	open := bytes.TrimRight(object[:len(object)-1], ", \t\r\n")
	if len(open) == 1 {
		return member
	}
	return slices.Concat(open, []byte(","), member[1:])
}

func rowsOf(records []*record) (rows [][]byte) {
	for _, r := range records {
		if r.row != nil {
			rows = append(rows, r.row)
		}
	}
	return rows
}

// A judge says whether a model would take some rows of a reader.
type judge struct {
	*reader
	model  *accrete.Model
	accept []string
}

func (r *reader) newJudge(model *accrete.Model) judge {
	j := judge{reader: r, model: model}
	if len(r.settings.Accept) > 0 { // a model refuses names that it has yet to meet
		known := model.Columns()
		j.accept = slices.DeleteFunc(slices.Clone(r.settings.Accept), func(name string) bool {
			return name != "*" && !slices.ContainsFunc(known, func(c accrete.ColumnInfo) bool {
				return cell.SameName(c.Name, name)
			})
		})
	}
	return j
}

// request returns rows as the body of a request.
func (r *reader) request(rows [][]byte) *cluster.Rows {
	s := &r.settings
	return &cluster.Rows{
		Data: bytes.Join(rows, []byte{'\n'}), Format: "json", KeepBlank: true, KeepOrder: true,
		ID: r.idColumn(), Strict: s.Strict, Decimal: s.Decimal, DateOrder: s.DateOrder,
		Accept: []string{"*"}, // as cleared has compared them, whatever their batch
	}
}

func (j judge) check(t *accrete.Table) (err error) {
	if t.Decimal, t.DateOrder = j.settings.Decimal, j.settings.DateOrder; j.role == cluster.LabelsRole {
		return cluster.CheckLabels(j.model, t, j.accept)
	}
	_, err = j.model.CheckWith(t, accrete.TableOptions{Accept: j.accept})
	return err
}

// alone finds what is wrong with one row.
func (j judge) alone(t *accrete.Table) error {
	if j.role == cluster.RequestsRole {
		if j.model.Rows() > 0 && !frontend.SharesColumn(j.model, t) {
			return errors.New("the request has none of the model's columns; check its names, and that the model is right")
		}
	} else if err := j.check(t); !errors.Is(err, accrete.ErrAmbiguous) { // the rows before may yet show what is meant
		return err
	}
	return nil
}
