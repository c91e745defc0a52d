package cluster

import (
	"example.com/accrete"
	"example.com/accrete/internal/cell"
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
			slot = hashKey(key.Cell(int(row)))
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
	return nil, refuse(ErrRefused, "no column is named %q; add it, as it says which shard learns each row", d.ShardKey)
}

// hashKey is the same for a number however it is spelled.
func hashKey(key string) uint64 {
	if mask, ok := cell.Masked(key); ok {
		return mask.Shard
	}
	key = cell.Trim(key)
	if v, _, ok := cell.Number(key, false); ok {
		key = cell.FormatNumber(v)
	}
	return cell.Mix(cell.Hash(key))
}
