package stored

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/history"
	"example.com/accrete/internal/order"
	"example.com/accrete/internal/schema"
)

// Hash is what is stored of an idempotency key or a prediction's id.
func Hash(text string) string {
	hash := sha256.Sum256([]byte(text))
	return hex.EncodeToString(hash[:12])
}

// A Masker replaces the cells of ignored columns by their hashes, before rows are stored.
type Masker struct {
	Ignored, ShardKeys []string
}

// ignoredColumn returns the column of t that a model takes for one that it ignores, or nil.
func ignoredColumn(model *accrete.Model, t *accrete.Table, name string) *accrete.Column {
	c := t.Column(name)
	if c != nil && c.Name != name && slices.ContainsFunc(model.Columns(), func(known accrete.ColumnInfo) bool {
		return known.Name == c.Name && known.Type != "ignored"
	}) {
		return nil
	}
	return c
}

// Mask returns t itself if it has none of the columns.
func (k Masker) Mask(model *accrete.Model, t *accrete.Table) *accrete.Table {
	masked := t
	for _, name := range k.Ignored {
		wider := masked.Expand(func(entry string) bool { return cell.SameName(entry, name) })
		if ignoredColumn(model, wider, name) == nil {
			continue
		}
		masked = wider.Slice(0, t.Len())
		c := masked.Column(name)
		picksShard := slices.ContainsFunc(k.ShardKeys, func(key string) bool { return masked.Column(key) == c })
		text := make([]string, t.Len())
		eachMask(name, c, t.Sparse, func(row int, mask cell.Mask) {
			if picksShard {
				mask.Shard = HashKey(c.Cell(row))
			}
			text[row] = mask.String()
		})
		*c = accrete.Column{Name: c.Name, Text: text}
	}
	return masked
}

// eachMask calls use for each filled cell of a column that a model knows by this name.
func eachMask(name string, c *accrete.Column, sparse bool, use func(row int, mask cell.Mask)) {
	terms := history.Terms(c, sparse)
	schema.IgnoredKeys(name, c, func(row int, key uint32) {
		use(row, cell.Mask{Key: key, Print: terms.Rows[row], Dated: terms.Dated, Measured: terms.Measured})
	})
}

func isMasked(text string) bool {
	_, is := cell.Masked(text)
	return is
}

// WithoutMasks blanks the masks in any column that the model uses. It meets them in rows that
// were on their way when it was created or uploaded.
func WithoutMasks(model *accrete.Model, t *accrete.Table) *accrete.Table {
	plain := t
	for j := range t.Columns {
		c := &t.Columns[j]
		if !slices.ContainsFunc(c.Text, isMasked) ||
			slices.ContainsFunc(model.Spec().Ignore, func(name string) bool { return ignoredColumn(model, t, name) == c }) {
			continue
		}
		plain = plain.Slice(0, t.Len())
		plain.Columns[j].Text = slices.Clone(c.Text)
		for row, text := range c.Text {
			if isMasked(text) {
				plain.Columns[j].Text[row] = ""
			}
		}
	}
	return plain
}

// OrderLost returns how t should be ordered, and whether that shows only in the columns that
// have been masked, as when they hold the rows' dates.
func OrderLost(model *accrete.Model, t, masked *accrete.Table) (plan order.Plan, lost bool) {
	spec := model.Spec()
	opts := order.Options{DateOrder: cmp.Or(t.DateOrder, spec.DateOrder), InRuns: func() bool { return false }}
	if !model.Kind().Sequences && spec.Sequence == "" {
		opts.Target = spec.Target
	}
	planOf := func(t *accrete.Table) order.Plan {
		survey := order.Survey{Options: opts}
		survey.Add(t)
		return survey.Plan()
	}
	plan, blind := planOf(t), planOf(masked)
	return plan, plan.Method != blind.Method || plan.Column != blind.Column
}

// HashKey is the same for a number however it is spelled.
func HashKey(key string) uint64 {
	if mask, ok := cell.Masked(key); ok {
		return mask.Shard
	}
	key = cell.Trim(key)
	if v, _, ok := cell.Number(key, false); ok {
		key = cell.FormatNumber(v)
	}
	return cell.Mix(cell.Hash(key))
}
