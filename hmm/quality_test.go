//go:build quality

package hmm_test

import (
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/datasets"
)

func TestQualityMocap(t *testing.T) {
	takes := mocap(t)
	for seed := range uint64(3) {
		var sites, bare []*accrete.Model
		for _, take := range takes {
			site := learnWith(accrete.Spec{Seed: seed}, take)
			sites, bare = append(sites, site), append(bare, must(site.WithoutRows()))
		}
		wantAgreement(t, merged(sites...), 0.55, takes...)
		wantAgreement(t, merged(bare...), 0.55, takes...)
		pooled := learnWith(accrete.Spec{Seed: seed}, takes...)
		wantAgreement(t, pooled, 0.57, takes...)
		wantNear(t, "the number of states", float64(states(pooled)), 12, 2)
	}
}

// mocap returns a table for each sequence of mocap6.
func mocap(t *testing.T) []*accrete.Table {
	file, err := os.Open(datasets.Path(t, "mocap6.csv"))
	records := must(csv.NewReader(must(file, err)).ReadAll())
	must(0, file.Close())
	var takes []*accrete.Table
	var actions []string
	last := len(records[0]) - 1
	for _, record := range records[1:] {
		if must(strconv.Atoi(record[0])) == len(takes) {
			take := &accrete.Table{Columns: []accrete.Column{{Name: "take"}, {Name: "truth"}}}
			for _, name := range records[0][1:last] {
				take.Columns = append(take.Columns, accrete.Column{Name: name})
			}
			takes = append(takes, take)
		}
		if !slices.Contains(actions, record[last]) {
			actions = append(actions, record[last])
		}
		c := takes[len(takes)-1].Columns
		c[0].Text = append(c[0].Text, record[0])
		c[1].Numbers = append(c[1].Numbers, float64(slices.Index(actions, record[last])))
		for j, cell := range record[1:last] {
			c[2+j].Numbers = append(c[2+j].Numbers, must(strconv.ParseFloat(cell, 64)))
		}
	}
	return takes
}
