package schema

import (
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
)

const (
	// keyedIgnored is how many of the ignored columns have keys. More would crowd out stored rows.
	keyedIgnored = 8

	// From these on, single and double precision take whole numbers for their neighbours.
	leastInexact, leastInexactDouble = 1 << 24, 1 << 53
)

// hasKeys reports whether any of the cells of c, when it has this role, are given keys.
func (s *Schema) hasKeys(c *column, r role.Role) bool {
	switch r {
	case role.Ignored: // these are declared in a run, after the target
		return c.index-count(s.Declared.Target != "") < keyedIgnored
	case role.ID, role.Text, role.Sequence, role.Category, role.Number:
		return true
	}
	return false
}

// appendKeys appends a key for each cell of a row that x, its encoding, does not spell out.
func (b *Binding) appendKeys(keys []learner.Key, row int, x []float64) []learner.Key {
	for i := range b.fields {
		f := &b.fields[i]
		if f.column == nil || !b.schema.hasKeys(f.column, f.role) || f.spelledBy(x) {
			continue
		}
		if key, masked := f.maskedKey(row); masked {
			keys = append(keys, key)
			continue
		}
		if key, filled := f.key(row); filled {
			keys = append(keys, key)
			if f == b.sequence { // half a hash would confuse some of a million entities
				keys = append(keys, learner.Key{Column: ^key.Column, Cell: uint32(b.Entity(row) >> 32)})
			}
		}
	}
	slices.SortFunc(keys, func(a, b learner.Key) int { return int(int64(a.Column) - int64(b.Column)) })
	return keys
}

func (f *field) spelledBy(x []float64) bool {
	switch cells := f.column.cells(x); {
	case cells == nil:
		return false
	case f.role == role.Number:
		return !(math.Abs(cells[0]) >= leastInexact) || cells[0] != math.Trunc(cells[0])
	default:
		return f.role == role.Category && !math.IsNaN(cells[0])
	}
}

func (f *field) key(row int) (key learner.Key, filled bool) {
	hash, filled := f.identity(row)
	return learner.Key{Column: uint32(f.column.hash), Cell: uint32(hash)}, filled
}

// identity is the same for all spellings that a person might take for one id.
func (f *field) identity(row int) (hash uint64, filled bool) {
	if f.role == role.Number || len(f.cells.Numbers) > 0 {
		v, _ := f.number(row)
		hash, filled = math.Float64bits(v+0), !math.IsNaN(v)
		if v >= leastInexactDouble && len(f.cells.Text) > 0 && cell.AllDigits(cell.Trim(f.cells.Text[row])) {
			hash = cell.HashFolded(cell.Trim(f.cells.Text[row]), false)
		}
	} else if text := cell.Trim(f.cells.Cell(row)); !cell.Blank(text) {
		v, isNumber := cell.NameNumber(text)
		if hash, filled = math.Float64bits(v), true; !isNumber {
			hash = cell.HashFolded(text, false)
		}
	}
	return cell.Mix(f.column.hash + hash), filled
}

// Entity returns a hash of a row's cell in the column of sequences, or 0 if it has none.
func (b *Binding) Entity(row int) uint64 {
	if b.sequence != nil {
		if hash, filled := b.sequence.identity(row); filled {
			return hash
		}
	}
	return 0
}

// EntityOf is [Binding.Entity] for a stored row.
func (s *Schema) EntityOf(r *Row) uint64 {
	c := s.named(cell.Trim(s.Declared.Sequence))
	low, _ := r.key(c)
	high, _ := r.key(&column{hash: ^c.hash})
	return uint64(high.Cell)<<32 | uint64(low.Cell)
}

// EntitiesNamed is [Binding.Entity] for some cells. It returns nil if the column is not that of sequences.
func (s *Schema) EntitiesNamed(column string, names []string) (entities []uint64) {
	for _, name := range names {
		if b, _, err := s.bindCell(column, name); err == nil && b.sequence != nil {
			entities = append(entities, b.Entity(0))
		}
	}
	return entities
}

// key returns that of r's cell in a column, if it has one.
func (r *Row) key(c *column) (learner.Key, bool) {
	if at := slices.IndexFunc(r.Origin.Keys, func(k learner.Key) bool { return k.Column == uint32(c.hash) }); at >= 0 {
		return r.Origin.Keys[at], true
	}
	return learner.Key{}, false
}
