package accrete

import (
	"fmt"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/order"
	"example.com/accrete/internal/phrase"
)

// Progress is what one call of [Model.LearnFrom] or [Model.LearnWith] did.
type Progress struct {
	Rows      int64 // taken in
	Skipped   int64 // left out, as they were taken in before
	Relearned int64 // of Rows, those that were taken in before, and so were not scored

	// Unreported counts rows that have been learned out of order, and have yet to be given
	// to [LearnOptions.OnRows]. Resuming a model that is saved meanwhile loses their predictions.
	Unreported int64

	Reordered []Reordering
	Findings  Findings
}

// A Reordering says that an input was not learned in the order it had.
type Reordering struct {
	Source string `json:"source,omitempty"`
	Rows   int64  `json:"rows"`

	// Method is "reversed" for rows that came newest first. For rows that were sorted
	// by their target it is "sorted", if Column gave their natural order, or else "shuffled".
	// It is "timed" for rows that were put in the order of [Spec.Time].
	Method string `json:"method"`
	Column string `json:"column,omitempty"`
}

// String says what was found and done.
func (r Reordering) String() string {
	found, done := "are sorted by the target", "in a shuffled order"
	switch order.Method(r.Method) {
	case order.Sort:
		done = "in order of " + fault.Quote(r.Column)
	case order.ByTime:
		found, done = "are not all in order of "+fault.Quote(r.Column), "earliest first"
	case order.Reverse:
		found, done = "come newest first by "+fault.Quote(r.Column), "oldest first"
	}
	text := fmt.Sprintf("the %s %s, so they were learned %s", phrase.Counted(r.Rows, "row"), found, done)
	if r.Source == "" {
		return text
	}
	return phrase.OneLine(r.Source) + ": " + text
}

func (p *Progress) noteOrder(source string, rows int64, plan order.Plan) {
	if plan.Method != "" {
		p.Reordered = append(p.Reordered, Reordering{source, rows, string(plan.Method), plan.Column})
	}
}

// Notes returns what the user should be told of rows that were reordered or skipped.
func (p *Progress) Notes() []string {
	const most = 4
	var notes []string
	for _, r := range p.Reordered[:min(most, len(p.Reordered))] {
		notes = append(notes, r.String())
	}
	if more := len(p.Reordered) - most; more > 0 {
		notes = append(notes, fmt.Sprintf("the order was also changed in %s", phrase.Counted(more, "other input")))
	}
	if p.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s that the model had learned; to learn such rows anyway, use `again`",
			phrase.Counted(p.Skipped, "row")))
	}
	return notes
}
