package cli

import "example.com/accrete/internal/cell"

// A nameIndex finds columns as a model does: exactly if possible, else ignoring case.
type nameIndex struct{ exact, folded map[string]int }

func newNameIndex() nameIndex { return nameIndex{map[string]int{}, map[string]int{}} }

func (n nameIndex) add(name string, column int) {
	n.exact[name] = column
	if _, taken := n.folded[cell.FoldName(name)]; !taken {
		n.folded[cell.FoldName(name)] = column
	}
}

func (n nameIndex) find(name string) (column int, ok bool) {
	if column, ok = n.exact[name]; !ok {
		column, ok = n.folded[cell.FoldName(name)]
	}
	return column, ok
}
