package stored

import (
	"slices"
	"strconv"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
)

// EveryColumn is accepted of rows that are only predicted, or were vetted when they came.
var EveryColumn = []string{"*"}

// SpelledOut returns t with its ambiguous cells rewritten as its own Decimal and DateOrder
// say, for rows that wait to be learned without them.
func SpelledOut(model *accrete.Model, t *accrete.Table) *accrete.Table {
	if t.Decimal == "" && t.DateOrder == "" {
		return t
	}
	plain := t.Slice(0, t.Len())
	for _, known := range model.Columns() {
		c, rewrite := plain.Column(known.Name), spellNumber
		switch numeric := known.Type == "number" || known.Type == "target" && model.Spec().Goal.Numeric(); {
		case c == nil:
			continue
		case known.Type == "time" && t.DateOrder != "":
			rewrite = spellDate
		case !numeric || t.Decimal == "":
			continue
		}
		c.Text = slices.Clone(c.Text)
		for row, text := range c.Text {
			c.Text[row] = rewrite(cell.Trim(text), t)
		}
	}
	return plain
}

func spellNumber(text string, t *accrete.Table) string {
	v, mark, unit, ok := cell.Amount(text, t.Decimal == "comma")
	if !ok || mark != cell.MaybePoint && mark != cell.MaybeComma {
		return text
	}
	if text = strconv.FormatFloat(v, 'f', 4, 64); unit != nil { // four decimals cannot be thousands
		text += " " + unit.Name
	}
	return text
}

func spellDate(text string, t *accrete.Table) string {
	moment, ok := cell.Time(text, t.DateOrder == "dmy")
	switch {
	case !ok || moment.Order != cell.EitherOrder:
		return text
	case moment.Zoned:
		return moment.Time.Format("2006-01-02T15:04:05Z07:00")
	}
	return moment.Time.Format("2006-01-02T15:04:05")
}
