//go:build linux || darwin || freebsd

package disk

import "golang.org/x/sys/unix"

// Measure returns the space of the folder's file system.
func Measure(folder string) (Space, error) {
	var s unix.Statfs_t
	err := unix.Statfs(folder, &s)
	block := float64(s.Bsize) // the fields' types differ between systems
	return Space{Total: int64(float64(s.Blocks) * block), Free: int64(float64(s.Bavail) * block)}, err
}
