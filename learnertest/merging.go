package learnertest

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"example.com/accrete"
)

func merges(kind accrete.Kind, _ accrete.Goal) bool { return kind.Merge != nil }

func dropsRows(kind accrete.Kind, goal accrete.Goal) bool {
	params := accrete.Params{}
	for _, p := range kind.Params {
		params[p.Name] = p.Default
	}
	learner, _ := kind.New(accrete.Config{Goal: goal, Params: params, MaxMemory: 64 << 20}) // other rules report an error
	_, drops := learner.(accrete.RowDropper)
	return drops
}

// merged returns the merge of the sites, once it has been through a file.
func (t *trial) merged(sites ...*accrete.Model) *accrete.Model {
	t.Helper()
	var files [2][]byte
	for i := range files {
		m, _, err := accrete.Merge(sites, accrete.MergeOptions{})
		t.must(err)
		files[i] = t.encode(m)
	}
	t.wantBytes(files[1], files[0], "merging again")
	m := t.decode(files[0])
	t.must(checkTables(m))
	return m
}

func (t *trial) withoutRows(m *accrete.Model) *accrete.Model {
	t.Helper()
	bare, err := m.WithoutRows()
	t.must(err)
	return t.decode(t.encode(bare))
}

// mergesUnlikeSites gives the second site its columns in another order and one
// more of them. Its first rows are the reverse of the first site's, so that it
// numbers the classes and categories differently.
func mergesUnlikeSites(t *trial) {
	first := t.rowsOf(append([]int{0, 1, 2}, t.draw(400, groups)...))
	second := t.rowsOf(append([]int{2, 1, 0}, t.draw(400, groups)...))
	second = with(second, t.numbers("extra", make([]int, second.Len()), 0, 1000))
	slices.Reverse(second.Columns)
	m, unseen := t.merged(t.trained(first), t.trained(second)), t.rows(300)
	t.wantSkill(t.guess(m, unseen, accrete.Far), unseen, goodSkill, "after a merge")

	for _, rows := range []int{5, 200} {
		t.must(m.Learn(t.rows(rows)))
		t.wantSkill(t.guess(m, unseen, accrete.Far), unseen, goodSkill, "after a merge and more rows")
	}
}

// mergesRoughSites has sites of one row and of no inputs, and a merge of merges.
func mergesRoughSites(t *trial) {
	m := t.merged(t.trained(t.rows(1)), t.trained(t.roughRows(150)))
	t.answersByHorizon(m, t.roughRows(10))
	blanks := t.blankRows(20)
	if t.kind.HasTarget() {
		*blanks.Column(target) = *t.rows(20).Column(target)
	}
	m = t.merged(t.trained(blanks), m, t.trained(t.rows(3)))
	t.predictThenLearn(m, t.roughRows(50))
}

func worksWithoutRows(t *trial) {
	rows, unseen := t.rows(400), t.rows(300)
	m := t.withoutRows(t.trained(rows))
	t.wantNoRows(t.encode(m), rows)
	t.wantSkill(t.guess(m, unseen, accrete.Far), unseen, goodSkill, "without rows")
	if t.kind.Merge != nil {
		other := t.trained(t.rows(200))
		for _, site := range []*accrete.Model{other, t.withoutRows(other)} {
			t.wantSkill(t.guess(t.merged(m, site), unseen, accrete.Far), unseen, goodSkill, "after a merge without rows")
		}
	}
	t.must(m.Learn(t.rowsOf(make([]int, 10))))
	t.wantSkill(t.guess(m, unseen, accrete.Far), unseen, fairSkill, "without rows, after ten more of one group")
}

// wantNoRows looks for rows' numbers as they were given. Single cells may remain,
// as a column's range or a threshold, and so a few rows may show by chance.
func (t *trial) wantNoRows(file []byte, rows *accrete.Table) {
	t.Helper()
	shown := 0
	for i := range rows.Len() {
		cells, found := 0, 0
		for _, c := range rows.Columns {
			if c.Numbers == nil {
				continue
			}
			cells++
			if bytes.Contains(file, binary.LittleEndian.AppendUint64(nil, math.Float64bits(c.Numbers[i]))) ||
				bytes.Contains(file, binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(c.Numbers[i])))) {
				found++
			}
		}
		if cells > 0 && found == cells {
			shown++
		}
	}
	if shown > rows.Len()/100 {
		t.Fatalf("without its rows, the model's file still has every number of %d rows", shown)
	}
}
