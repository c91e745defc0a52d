package server

import (
	"cmp"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
)

// dialect returns how to write the answers to a file that began with a table, which may be nil.
func (in *QuestionRequest) dialect(model *accrete.Model, t *accrete.Table) (delimiter byte, decimalComma bool) {
	if in.LikeFile && t != nil && strings.ContainsRune(",;\t|", t.Delimiter) {
		return byte(t.Delimiter), cmp.Or(in.Decimal, decimalIn(model, t), t.Decimal, model.Spec().Decimal,
			map[rune]string{';': "comma"}[t.Delimiter]) == "comma"
	}
	if in.Semicolons {
		return ';', true
	}
	return ',', false
}

// decimalIn returns the mark that most of a table's numbers prove, if any do.
func decimalIn(model *accrete.Model, t *accrete.Table) string {
	marks := map[cell.Mark]int{}
	for _, known := range model.Columns() {
		if c := t.Column(known.Name); c != nil && known.Type == "number" {
			for _, text := range c.Text {
				if _, mark, _, ok := cell.Amount(cell.Trim(text), false); ok {
					marks[mark]++
				}
			}
		}
	}
	return []string{"point", "", "comma"}[1+cmp.Compare(marks[cell.Comma], marks[cell.Point])]
}
