package cluster

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/accrete"
)

func TestShardsAreSharedEvenly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := rapid.SliceOfNDistinct(rapid.StringN(1, 5, -1), 1, 9, rapid.ID).Draw(t, "nodes")
		held := map[string]int{}
		for _, node := range append(assign("log", rapid.IntRange(1, MaxShards).Draw(t, "shards"), nodes), nodes...) {
			held[node]++
		}
		if counts := slices.Collect(maps.Values(held)); len(held) != len(nodes) || slices.Max(counts)-slices.Min(counts) > 1 {
			t.Fatalf("the nodes hold one less than %v", held)
		}
	})
}

func TestEveryRowFallsToOneShard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b", "1", "2"}), 1, 200).Draw(t, "keys")
		table := &accrete.Table{Columns: []accrete.Column{{Name: "k", Text: keys}}}
		shards := rapid.IntRange(2, 7).Draw(t, "shards")
		key := rapid.SampledFrom([]string{"", "k"}).Draw(t, "key")
		def := definition{Plan: Plan{Shards: shards, ShardKey: key}}
		sequence, homes := rapid.Uint64().Draw(t, "sequence"), map[string]int{}
		var all []int
		for shard := range def.Shards {
			rows, _ := def.partition(table, shard, sequence)
			if all = append(all, rows...); def.ShardKey == "" && len(rows) > len(keys)/def.Shards+1 {
				t.Fatalf("shard %d has %d rows", shard, len(rows))
			}
			for _, row := range rows {
				if home, ok := homes[keys[row]]; ok && home != shard && def.ShardKey != "" {
					t.Fatalf("key %q is at two shards", keys[row])
				}
				homes[keys[row]] = shard
			}
		}
		if slices.Sort(all); len(all) != len(keys) || len(slices.Compact(all)) != len(keys) {
			t.Fatalf("the shards have rows %v of %d", all, len(keys))
		}
	})
}

func TestScoresArePooledByRows(t *testing.T) {
	got := pool(Scores{Metrics: accrete.Metrics{}, Recent: accrete.Metrics{}}, []Scores{
		{Scored: 1, Metrics: accrete.Metrics{"mae": 7, "rmse": 7, "r2": 1}}, {},
		{Scored: 1, Metrics: accrete.Metrics{"mae": 1, "rmse": 1}},
	})
	want(t, "pooled", fmt.Sprintf("%.6f", got.Metrics["rmse"]), "5.000000")
	want(t, "scores", []any{got.Scored, got.Metrics["mae"], len(got.Metrics)}, "[2 4 2]")
}
