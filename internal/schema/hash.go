package schema

import (
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/table"
)

// HashRows hashes what each row says, leaving out what depends on the rows around
// it: the order of the columns, and cells that a table might omit.
func HashRows(t *table.Table) []uint64 {
	hashes := make([]uint64, t.Len())
	for j := range t.Columns {
		addHashes(hashes, &t.Columns[j], hashName(t.Columns[j].Name), t.Sparse)
	}
	for row, entries := range t.Entries {
		for _, e := range entries {
			if e.Value != 0 && !math.IsNaN(e.Value) {
				hashes[row] += cell.Mix(hashName(e.Name) ^ math.Float64bits(e.Value))
			}
		}
	}
	return hashes
}

// HashRows is the function of that name for a committed table, reusing dst.
func (b *Binding) HashRows(dst []uint64) []uint64 {
	if b.wide || b.leftOut != nil {
		return HashRows(b.given)
	}
	dst = slices.Grow(dst[:0], b.table.Len())[:b.table.Len()]
	clear(dst)
	for i := range b.fields {
		addHashes(dst, b.fields[i].cells, b.fields[i].column.hash, b.table.Sparse)
	}
	return dst
}

func addHashes(rows []uint64, c *table.Column, name uint64, sparse bool) {
	for i := range rows {
		if hash, ok := hashCell(c, i); ok && (hash != 0 || !sparse) {
			rows[i] += cell.Mix(name ^ hash)
		}
	}
}

func hashName(name string) uint64 { return cell.Hash(cell.FoldName(name)) }

// hashCell returns a hash that is the same for a number and for its usual
// spelling, and reports whether the cell holds anything.
func hashCell(c *table.Column, i int) (uint64, bool) {
	if len(c.Numbers) > 0 {
		return math.Float64bits(c.Numbers[i]), !math.IsNaN(c.Numbers[i])
	}
	text := cell.Trim(c.Cell(i))
	if cell.Blank(text) {
		return 0, false
	}
	if text[0]-'0' <= 9 || text[0] == '-' {
		if v, _, ok := cell.Number(text, false); ok {
			return math.Float64bits(v), true
		}
	}
	return cell.Hash(text), true
}
