package mixture

// Half of the budget is for the clusters, and a third for the pool.
const (
	leastRows      = 5    // that make a cluster
	keptRows       = 512  // of a cluster, or outliers, that stay in the pool after upkeep
	mostFreshRows  = 8192 // between two upkeeps
	leastPoolRows  = 64
	leastClusters  = 16      // for which the budget should have room
	widestBlock    = 256     // dimensions whose correlations are modelled together
	mostCovariance = 1 << 16 // numbers in one cluster's covariance
)

// clusterBytes counts two sets of moments, a factor and its inverse.
func clusterBytes(width, block int) int64 { return 512 + 8*int64(width)*int64(4*block+6) }

func rowBytes(width int) int64 { return 8 * int64(width+1) }

// blockFor returns the size of the diagonal blocks in a covariance. More dimensions
// only ever halve the blocks, so what is kept is a part of what was.
func (s *settings) blockFor(width int) int {
	block := widestBlock
	for ; block > 1; block /= 2 {
		if b := min(block, width); width*b <= mostCovariance && leastClusters*clusterBytes(width, b) <= s.budget/2 {
			break
		}
	}
	return max(1, min(block, width))
}

func (s *settings) clusterCap(width int) int {
	return int(max(1, min(int64(s.maxClusters), s.budget/2/clusterBytes(width, s.blockFor(width)))))
}

func (s *settings) poolCap(width int) int {
	return int(max(leastPoolRows, min(s.budget/3/rowBytes(width), 1<<20)))
}

// widthCap leaves room for the least pool and the least clusters.
func (s *settings) widthCap() int { return int(max(1, min(s.budget/2560, 1<<20))) }

func (l *learner) Size() int64 {
	width := len(l.dimensions)
	clusters := int64(len(l.clusters)) * clusterBytes(width, l.blockFor(width))
	if l.sketch != nil {
		clusters += clusterBytes(width, l.block())/4 + int64(l.sketch.groups.len())*rowBytes(width)
	}
	return 64*int64(width) + l.tally.Size() + clusters + int64(l.pool.len())*rowBytes(width)
}
