//go:build !amd64 || purego

package boost

func (f *fit) setSlopes(output int) sums { return f.setSlopesGo(output, 0, sums{}) }
