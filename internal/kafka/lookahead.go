package kafka

import (
	"errors"
	"fmt"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
)

// A change of unit shows only in some dozens of rows, and only to a model that has learned none
// of them. So a row waits for those that follow it, however they are batched, unless the topic pauses.
const (
	windowRows   = 100 // compared with the model together
	strideRows   = 20  // between windows, so that the first to hold a change is mostly of new rows
	waitingBytes = 8 << 20
)

// cleared returns the start of the waiting records that the model may take now. At a column that has
// become unlike the model's, it stops the reading, as dead letters would take the whole stream.
func (j judge) cleared(waiting []*record, paused bool) ([]*record, error) {
	rows, bytes := rowsOf(waiting), 0
	for _, r := range waiting {
		bytes += sizeOf(r.Record)
	}
	ready := max(0, len(rows)-windowRows+strideRows) / strideRows * strideRows
	switch {
	case j.role == cluster.RequestsRole || rows == nil:
		return waiting, nil
	case paused || bytes > waitingBytes:
		ready = len(rows)
	case ready == 0:
		return nil, nil
	}
	t, err := j.request(rows).Parse(j.model)
	for from := 0; from < ready && err == nil; from += strideRows { // handing them over finds any other fault
		switch err := j.check(t.Slice(from, min(from+windowRows, t.Len()))); {
		case !errors.Is(err, accrete.ErrUnlike):
		case from > 0: // the rows before may yet show that it is drift
			return leading(waiting, from), nil
		default:
			return nil, j.stopped(waiting[0], err)
		}
	}
	return leading(waiting, ready), nil
}

// stopped leaves the evidence to the log, as it quotes cells, and forgetting does not reach a status.
func (j judge) stopped(at *record, evidence error) error {
	if j.fault == nil {
		j.log.Warn("a column is unlike the model's", "evidence", evidence)
	}
	remedy := evidence.Error()[max(0, strings.LastIndex(evidence.Error(), "; ")):]
	return fmt.Errorf("stopped at offset %d of partition %d, after which a column is unlike the model's "+
		"(the server's log has the evidence)%s", at.Offset, at.Partition, remedy)
}
