package schema

import (
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/schema/internal/role"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// maskedKey returns the key that an ignored cell had, if a [cell.Mask] has taken its place.
func (f *field) maskedKey(row int) (key learner.Key, masked bool) {
	if f.role != role.Ignored || len(f.cells.Text) == 0 {
		return key, false
	}
	mask, masked := cell.Masked(f.cells.Text[row])
	return learner.Key{Column: uint32(f.column.hash), Cell: mask.Key}, masked
}

// IgnoredKeys calls use with the key of each filled cell of c, in a model that ignores it by this name.
func IgnoredKeys(name string, c *table.Column, use func(row int, key uint32)) {
	f := field{cells: c, column: &column{hash: hashName(name)}, role: role.Ignored}
	for row := range c.Len() {
		key, filled := f.maskedKey(row)
		if !filled {
			key, filled = f.key(row)
		}
		if filled {
			use(row, key.Cell)
		}
	}
}
