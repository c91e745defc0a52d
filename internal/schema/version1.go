package schema

import (
	"iter"

	"example.com/accrete/internal/schema/internal/profile"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

// Reopen lets the verdicts of a schema from a file of version 1 be revised, given the
// model's rows, and how many of them had each label as far as that is known.
func (s *Schema) Reopen(rows int64, labels iter.Seq2[float64, int64]) {
	if !s.lacksEvidence {
		return
	}
	if s.lacksEvidence = false; rows > 0 {
		s.early.close()
	}
	for _, c := range s.columns[len(New(s.Declared).columns):] {
		// Only a file's own types make a category of many numbers.
		typed := c.role == role.Category && len(c.categories.values) > max(profile.MostCodes, len(c.categories.names)/2)
		if c.profile == nil && !typed {
			c.profile = profile.Standing(c.name, int(rows))
		}
	}
	if s.Goal != "" && (rows == 0 || s.Goal != learner.Classify && rows >= profile.SampleCells) {
		s.tally = nil
	}
	for label, n := range labels {
		s.tallyLabel(label, int(n))
	}
}
