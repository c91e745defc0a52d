package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/history"
)

// usualID is the column in which requests have their ids, unless they say otherwise.
const usualID = "id"

// among returns the ids of the ledger's rows that q names. They have no numbers yet. The model
// may not know their columns, so their cells are compared as they are written.
func (q *selection) among(l *ledger, model *accrete.Model) ([]string, error) {
	var ids []string
	var lines []byte
	for id, c := range l.cases.all() {
		if text := cmp.Or(c.row, c.label); text != "" {
			ids, lines = append(ids, id), append(append(lines, text...), '\n')
		}
	}
	if len(ids) == 0 || q.byNumber() {
		return nil, nil
	}
	t, err := parsePending(lines)
	if err != nil || t.Len() != len(ids) {
		return nil, fmt.Errorf("the remembered predictions cannot be read (%v); please report it", err)
	}
	var named []bool
	if q.rows != nil {
		named = listedIn(spelledOut(model, q.rows), t, ids, model)
	} else {
		named = q.meeting(t, ids, model)
	}
	var chosen []string
	for row, id := range ids {
		if named[row] {
			chosen = append(chosen, id)
		}
	}
	return chosen, nil
}

// listedIn marks the waiting rows that equal listed ones, but for the label. If the list has ids
// that the model does not keep, those must agree too.
func listedIn(list, t *accrete.Table, ids []string, model *accrete.Model) []bool {
	type identity struct {
		inputs uint64
		id     string
	}
	listedIDs := list.Column(usualID)
	byID := listedIDs != nil && !hasColumn(model, usualID)
	wanted := map[identity]int{}
	for row, inputs := range inputPrints(list, model) {
		if byID {
			wanted[identity{inputs, hashText(cell.Trim(listedIDs.Cell(row)))}]++
		} else {
			wanted[identity{inputs: inputs}]++
		}
	}
	named := make([]bool, len(ids))
	for row, inputs := range inputPrints(t, model) {
		key := identity{inputs: inputs}
		if byID {
			key.id = ids[row]
		}
		named[row] = wanted[key] > 0
		wanted[key]--
	}
	return named
}

// inputPrints returns fingerprints of the rows' cells in the model's columns, but for those of the label.
func inputPrints(t *accrete.Table, model *accrete.Model) []uint64 {
	inputs, labelTime := accrete.Table{Lines: make([]int, t.Len())}, model.Spec().LabelTime
	for _, known := range model.Columns() {
		if c := t.Column(known.Name); c != nil && known.Type != "target" && known.Name != labelTime {
			inputs.Columns = append(inputs.Columns, *c)
		}
	}
	var prints history.Prints
	prints.Read(&inputs, func(int) (comma, dayFirst bool) { return false, false })
	return prints.Rows
}

func hasColumn(model *accrete.Model, name string) bool {
	return slices.ContainsFunc(model.Columns(), func(c accrete.ColumnInfo) bool { return cell.SameName(c.Name, name) })
}

// meeting marks the waiting rows that meet all the conditions.
func (q *selection) meeting(t *accrete.Table, ids []string, model *accrete.Model) []bool {
	named := slices.Repeat([]bool{true}, len(ids))
	for name, values := range q.Where {
		holds := make([]bool, len(ids))
		if c := t.Column(name); c != nil {
			markOneOf(holds, c, values, model)
		}
		for row, id := range ids {
			isID := func(value string) bool { return hashText(cell.Trim(value)) == id }
			named[row] = named[row] && (holds[row] || cell.SameName(name, usualID) && slices.ContainsFunc(values, isID))
		}
	}
	if q.Since != "" || q.Until != "" {
		times := timeColumn(t, model)
		for row := range named {
			named[row] = named[row] && times != nil && isBetween(times.Cell(row), q.Since, q.Until)
		}
	}
	return named
}

// markOneOf compares hashes, as the cells may be masked.
func markOneOf(holds []bool, c *accrete.Column, values []string, model *accrete.Model) {
	name := c.Name
	if at := slices.IndexFunc(model.Spec().Ignore, func(n string) bool { return cell.SameName(n, name) }); at >= 0 {
		name = model.Spec().Ignore[at]
	}
	keys, prints := map[uint32]bool{}, map[uint64]bool{}
	eachMask(name, &accrete.Column{Name: c.Name, Text: values}, false, func(_ int, value cell.Mask) {
		keys[value.Key], prints[value.Print] = true, true
	})
	days := slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		moment, ok := cell.Time(cell.Trim(value), false)
		return !ok || !moment.HasDate
	})
	eachMask(name, c, false, func(row int, has cell.Mask) {
		holds[row] = keys[has.Key] || prints[has.Print] ||
			slices.ContainsFunc(days, func(day string) bool { return isBetween(c.Cell(row), day, day) })
	})
}

func timeColumn(t *accrete.Table, model *accrete.Model) *accrete.Column {
	if name := model.Spec().Time; name != "" {
		return t.Column(name)
	}
	for _, known := range model.Columns() {
		if c := t.Column(known.Name); c != nil && known.Type == "time" {
			return c
		}
	}
	return nil
}

// isBetween reports whether a time is within the ends, of which either may be empty, with the
// day or else the month first.
func isBetween(text, since, until string) bool {
	return slices.ContainsFunc([]bool{false, true}, func(dayFirst bool) bool {
		at, _, ok := span(text, dayFirst)
		first, _, hasFirst := span(since, dayFirst)
		_, last, hasLast := span(until, dayFirst)
		return ok && (since == "" || hasFirst && at >= first) && (until == "" || hasLast && at <= last)
	})
}

// span returns the first and last seconds that a time stands for, or else a number twice.
func span(text string, dayFirst bool) (first, last float64, ok bool) {
	moment, ok := cell.Time(cell.Trim(text), dayFirst)
	if !ok {
		v, _, ok := cell.Number(cell.Trim(text), false)
		return v, v, ok
	}
	if first = float64(moment.Time.Unix()); strings.Contains(text, ":") {
		return first, first, true
	}
	return first, first + (24*time.Hour - time.Second).Seconds(), true
}

// keepClasses drops from the guesses the name of any other class.
func (l *ledger) keepClasses(classes []string) {
	known := map[string]bool{}
	for _, class := range classes {
		known[class] = true
	}
	for _, c := range l.cases.all() {
		var g guess
		if json.Unmarshal([]byte(c.guess), &g) != nil {
			continue // it has none
		}
		maps.DeleteFunc(g.Probabilities, func(class string, _ float64) bool { return !known[class] })
		kept, _ := json.Marshal(g) // its numbers are finite
		l.bytes, c.guess = l.bytes+len(kept)-len(c.guess), string(kept)
	}
}
