package cell

// A NameIndex finds columns as a model does: exactly if possible, else ignoring case.
type NameIndex struct{ exact, folded map[string]int }

// NewNameIndex returns an index of no names.
func NewNameIndex() NameIndex { return NameIndex{map[string]int{}, map[string]int{}} }

// Add records the place of a column.
func (n NameIndex) Add(name string, column int) {
	n.exact[name] = column
	if _, taken := n.folded[FoldName(name)]; !taken {
		n.folded[FoldName(name)] = column
	}
}

// Exact returns the place of the column with just this name.
func (n NameIndex) Exact(name string) (column int, ok bool) {
	column, ok = n.exact[name]
	return column, ok
}

// Find returns the place of the column that the name stands for.
func (n NameIndex) Find(name string) (column int, ok bool) {
	if column, ok = n.exact[name]; !ok {
		column, ok = n.folded[FoldName(name)]
	}
	return column, ok
}
