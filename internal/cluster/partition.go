package cluster

import (
	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/internal/stored"
	"example.com/accrete/internal/cluster/refusal"
)

// partition returns the rows of a table that fall to a shard, or nil for all.
func (d *definition) partition(t *accrete.Table, shard int, sequence uint64) ([]int, error) {
	if d.Shards == 1 {
		return nil, nil
	}
	key, err := d.keyColumn(t)
	if err != nil {
		return nil, err
	}
	rows, shards := []int{}, uint64(d.Shards)
	for row := range uint64(t.Len()) {
		// Each round-robin starts at a random shard, lest the rows have a period.
		slot := row + cell.Mix(sequence<<32+row/shards)%shards
		if key != nil {
			slot = stored.HashKey(key.Cell(int(row)))
		}
		if slot%shards == uint64(shard) {
			rows = append(rows, int(row))
		}
	}
	return rows, nil
}

func (d *definition) keyColumn(t *accrete.Table) (*accrete.Column, error) {
	if d.ShardKey == "" {
		return nil, nil
	}
	if key := t.Column(d.ShardKey); key != nil {
		return key, nil
	}
	return nil, refusal.Unfit("no column is named %q; add it, as it says which shard learns each row", d.ShardKey)
}
