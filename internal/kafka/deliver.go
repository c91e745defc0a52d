package kafka

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/cluster/refusal"
)

// take adds records to those that wait, and returns what is left after delivering those that are cleared.
func (r *reader) take(ctx context.Context, waiting []*record, fetched []*kgo.Record, paused bool) ([]*record, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	served, err := r.served(ctx)
	if err != nil {
		return nil, err
	}
	records, err := r.decode(ctx, served.Model, fetched)
	for waiting = append(waiting, records...); err == nil && len(waiting) > 0; waiting = waiting[len(records):] {
		if records, err = r.newJudge(served.Model).cleared(waiting, paused); len(records) == 0 {
			break
		}
		err = r.deliver(ctx, served, records)
	}
	return waiting, err
}

// served returns the model that answers requests, which may be pinned, or else the one that learns.
func (r *reader) served(ctx context.Context) (s cluster.Served, err error) {
	if r.role == cluster.RequestsRole {
		return r.model.Answering(ctx, "")
	}
	s.Model, err = r.model.Serving(ctx)
	return s, err
}

// deliver hands records to the model in their order. If it refuses some together, they are
// offered in halves, until the one at fault is alone and becomes a dead letter.
func (r *reader) deliver(ctx context.Context, served cluster.Served, records []*record) error {
	most := len(records)
	if kind := served.Kind(); r.role == cluster.RequestsRole && kind.Sequences && !kind.Text {
		most = 1 // or each answer would depend on the requests that happened to come with it
	}
	for size := most; len(records) > 0; {
		part := leading(records, size)
		switch err := r.offer(ctx, served, part); {
		case err == nil:
			records, size = records[len(part):], min(2*size, most)
		case !blamesRows(err) || rowsOf(part) == nil:
			return err
		case len(rowsOf(part)) > 1:
			size = len(rowsOf(part)) / 2
		default:
			part[slices.IndexFunc(part, func(r *record) bool { return r.row != nil })].reject(err)
		}
	}
	return nil
}

func blamesRows(err error) bool {
	return errors.Is(err, refusal.ErrUnfit) || errors.Is(err, refusal.ErrMalformed) ||
		errors.Is(err, refusal.ErrTooLarge)
}

// leading returns the longest start of the records that has no more than so many rows.
func leading(records []*record, rows int) []*record {
	for i, r := range records {
		if r.row != nil {
			if rows--; rows < 0 {
				return records[:i]
			}
		}
	}
	return records
}

// offer has the model take all of some records, or none.
func (r *reader) offer(ctx context.Context, served cluster.Served, records []*record) error {
	b, rows := r.batchOf(records), rowsOf(records)
	request := r.request(rows)
	switch request.Batch = b; {
	case rows == nil:
		return r.skip(ctx, b)
	case r.role == cluster.RequestsRole:
		return r.answer(ctx, served, request, records)
	case r.role == cluster.LabelsRole:
		_, err := r.model.Label(ctx, request)
		return r.advance(b, err)
	}
	_, found, err := r.model.Learn(ctx, request)
	if err == nil {
		r.note(found)
	}
	return r.advance(b, err)
}

func (r *reader) note(found accrete.Findings) {
	if r.dirty == 0 && found.DirtyCells > 0 {
		r.log.Warn("a cell counts as missing; dirty_cells counts any more", "first", found.Examples[0])
	}
	r.dirty += found.DirtyCells
}

func (r *reader) batchOf(records []*record) *cluster.Batch {
	b, cursors, now := new(cluster.Batch), map[int32]int{}, time.Now()
	for _, record := range records {
		p := record.Partition
		if _, seen := cursors[p]; !seen {
			cursors[p] = len(b.Cursors)
			b.Cursors = append(b.Cursors, cluster.Cursor{Feed: r.feed(p), From: r.position(p)})
		}
		b.Cursors[cursors[p]].To = record.Offset + 1
		switch at := record.Timestamp; {
		case record.fault != nil:
			b.Dead++
		case record.row == nil:
		case at.Unix() > 0 && at.Before(now):
			b.Times = append(b.Times, at)
		default: // it has no timestamp, or its producer's clock is wrong
			b.Times = append(b.Times, now)
		}
	}
	b.Publish = func(ctx context.Context) error { return r.sendDeadLetters(ctx, records...) }
	return b
}
