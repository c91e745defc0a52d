package schema

import (
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/running"
	"example.com/accrete/internal/schema/internal/leak"
	"example.com/accrete/internal/schema/internal/profile"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

// wordBuckets is how many inputs the words of a text are hashed into.
const wordBuckets = 512

var timeParts = [...]string{"hour", "weekday", "month"}

// width returns how many inputs a column in this role gives.
func width(r role.Role) int {
	return [role.Count]int{
		role.Number: 1, role.Boolean: 1, role.Category: 1, role.Time: len(timeParts), role.Text: wordBuckets,
	}[r]
}

// A column is what the schema knows of one named column.
type column struct {
	index   int // in Schema.columns
	name    string
	hash    uint64 // of the folded name
	role    role.Role
	profile *profile.Profile // the evidence for role; nil if that is not inferred
	axis    bool             // it holds the rows' own times, in the role of a time or a number
	seen    bool             // false if so far only the spec has named it
	late    bool             // the first table lacked it

	// inputAt holds, for each role that the column has had, one more than the
	// index of its first input. Inputs of an outgrown role stay missing.
	inputAt [role.Count]int

	decimal, dateOrder spelling
	categories         categorySet
	rarity             rarity // of its own name, if it is sparse

	clock  clock
	unit   *cell.Unit    // of its numbers; nil if none has had one
	dated  bool          // it has been given its measures
	births bool          // by its name
	order  running.Dates // of those learned, until they prove scattered
	sample *sample
	leak   *leak.Watch
}

// cells returns the part of an encoded row that c fills, if any.
func (c *column) cells(row []float64) []float64 {
	at := c.inputAt[c.role] - 1
	if at < 0 {
		return nil
	}
	return row[at : at+width(c.role)]
}

func (c *column) code(coder *codec.Coder, inputs []learner.Input, version int) {
	coder.String(&c.name)
	coder.Index((*int)(&c.role), 0, int(role.Count))
	codec.Optional(coder, &c.profile, func(p *profile.Profile) { p.Code(coder, version) })
	coder.Bool(&c.seen)
	for r := range role.Count {
		if width(r) > 0 {
			coder.Index(&c.inputAt[r], 0, max(1, len(inputs)-width(r)+2))
			coder.Check(c.inputAt[r] == 0 || inputs[c.inputAt[r]-1].Categorical == (r == role.Category), "input")
		}
	}
	c.decimal.code(coder)
	c.dateOrder.code(coder)
	c.categories.code(coder, version)
	c.rarity.code(coder, version)
	if version >= 2 {
		coder.Bool(&c.late)
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
