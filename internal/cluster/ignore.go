package cluster

import (
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/internal/stored"
)

// masker returns one for the columns that no model of the log uses.
func (m *Model) masker(model *accrete.Model) stored.Masker {
	k := stored.Masker{Ignored: model.Spec().Ignore}
	if len(k.Ignored) == 0 {
		return k
	}
	for _, def := range m.node.readersOf(m.def.Log) {
		theirs := m.node.ignoredBy(&def)
		k.Ignored = slices.DeleteFunc(k.Ignored, func(name string) bool {
			return !slices.ContainsFunc(theirs, func(other string) bool { return cell.FoldName(other) == cell.FoldName(name) })
		})
		k.ShardKeys = append(k.ShardKeys, def.ShardKey)
	}
	return k
}

// ignoredBy returns the columns that a model ignores now, as an upload may change them.
func (n *Node) ignoredBy(def *definition) []string {
	if s := n.localShard(shardKey(def.ID, 0)); s != nil {
		if served := s.serving.Load(); served != nil {
			return served.Spec().Ignore
		}
	}
	if record := n.store.shards.Get(shardKey(def.ID, 0)); record.Restored > 0 {
		return record.Ignore
	}
	return def.Spec.Ignore
}
